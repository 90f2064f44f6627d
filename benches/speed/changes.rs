//! `diff` against `check`, and the grid of models against one `compare`.

use crate::git;
use crate::measure::{Target, alternating, cutline, row, whole_process};
use crate::terminal::Folder;

const ROUNDS: usize = 9;
const TEN_MODELS: &str = "claude-sonnet-5-5,claude-haiku-4-5,claude-opus-5-5,claude-haiku-5-5,gpt-6-sol,\
                          gpt-6-luna,gpt-5.4,gpt-5.4-mini,gemini-3.8-flash,gemini-3.5-flash-lite";

/// A repository with the sample and this many other files, and one sentence of the view changed.
fn repository(other_files: usize) -> Folder {
    let folder = Folder::with_sample("vet-clinic");
    for index in 0..other_files {
        let name = format!("packages/p{}/src/file{index}.ts", index / 50);
        folder.write(&name, &format!("export const number = {index};\n"));
    }
    git::commit_all(&folder.path(""));
    let agent = folder.read("vet-clinic/agent.tsx");
    let edited = agent.replacen("<p>", "<p>Take your time. ", 1);
    assert_ne!(agent, edited);
    folder.write("vet-clinic/agent.tsx", &edited);
    folder
}

fn against(folder: &Folder, ours: &[&str], other: &[&str]) -> [f64; 2] {
    let time = |args: &[&str]| whole_process(cutline(args).current_dir(folder.path("")))[0];
    alternating(ROUNDS, [&mut || time(ours), &mut || time(other)])
}

pub fn run() {
    for (what, other_files) in [
        ("`diff` against `check`", 0),
        ("the same among 20,000 files", 20_000),
    ] {
        let times = against(
            &repository(other_files),
            &["diff", "vet-clinic"],
            &["check", "vet-clinic"],
        );
        row(what, times, "ms", Target::AtMostTimes(2.5));
    }
    let compare = ["compare", "vet-clinic", "ten-turns"];
    let grid = [&compare[..], &["--models", TEN_MODELS]].concat();
    let times = against(&Folder::with_sample("vet-clinic"), &grid, &compare);
    row(
        "a grid of ten models against one `compare`",
        times,
        "ms",
        Target::AtMostTimes(3.0),
    );
}
