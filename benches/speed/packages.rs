//! A save in a project that imports date-fns and zod: in the sandbox against a plain agent, and with `--node`
//! against what Node itself needs.

use std::path::Path;
use std::process::Command;

use crate::measure::{Target, alternating, row, whole_process};
use crate::peer::Editor;
use crate::terminal::{Folder, Terminal};

const ROUNDS: usize = 15;
const AGENT: &str = "vet-clinic/agent.tsx";

/// Each package is imported whole, by its main entry, and used as the agent loads.
const USE_OF_PACKAGES: &str = "import { format, parseISO } from 'date-fns'; import { z } from 'zod'; \
    z.object({ day: z.string().min(3) }).parse({ day: format(parseISO('2026-03-03'), 'EEEE') });";

fn clinic_with_packages() -> Folder {
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/packages/node_modules");
    assert!(
        installed.is_dir(),
        "run tests/run once: it installs the packages"
    );
    let folder = Folder::with_sample("vet-clinic");
    std::os::unix::fs::symlink(installed, folder.path("vet-clinic/node_modules")).unwrap();
    folder.write(AGENT, &format!("{USE_OF_PACKAGES}\n{}", folder.read(AGENT)));
    folder
}

fn editor(flags: &[&str]) -> Editor {
    let folder = clinic_with_packages();
    let args = [&["vet-clinic", "--call", "ten-turns"], flags].concat();
    let mut terminal = Terminal::run(folder.command(&args), (140, 40));
    if flags.contains(&"--node") {
        terminal.shows("Run this project's code?").press("y");
    }
    Editor::at(folder, terminal, AGENT.to_owned(), "Greet the")
}

pub fn run() {
    let (mut plain, mut sandboxed, mut on_node) =
        (Editor::vet_clinic(), editor(&[]), editor(&["--node"]));
    let folder = clinic_with_packages();
    let mut node = Command::new(std::env::var_os("CUTLINE_NODE").unwrap_or("node".into()));
    node.args(["--input-type=module", "-e", USE_OF_PACKAGES])
        .current_dir(folder.path("vet-clinic"));
    let [plain, sandboxed, on_node, node_alone] = alternating(
        ROUNDS,
        [
            &mut || plain.save_after_a_pause(),
            &mut || sandboxed.save_after_a_pause(),
            &mut || on_node.save_after_a_pause(),
            &mut || whole_process(&mut node)[0],
        ],
    );
    row(
        "save to screen with date-fns and zod, against a plain agent",
        [sandboxed, plain],
        "ms",
        Target::AtMostTimes(4.0),
    );
    row(
        "the same with `--node`, against Node starting and importing them",
        [on_node, node_alone],
        "ms",
        Target::AtMostTimes(2.0),
    );
}
