//! The commands and a save, beside the tool that authors have now.

use std::process::Command;

use crate::measure::{Target, alternating, cutline, milliseconds, pause, row, whole_process};
use crate::terminal::{Folder, Terminal};

const ROUNDS: usize = 15;
const PEER_AGENT: &str = "sample-agents/hotel-desk/agent.py";

pub fn python() -> std::path::PathBuf {
    let named = std::env::var_os("CUTLINE_PYTHON");
    let python = std::path::absolute(named.unwrap_or("target/venv/bin/python".into())).unwrap();
    assert!(
        python.exists(),
        "run tests/run once, or set CUTLINE_PYTHON to a Python that has pinecall"
    );
    python
}

fn peer(args: &[&str]) -> f64 {
    whole_process(Command::new(python()).arg("-B").args(args))[0]
}

fn peer_prompt() -> f64 {
    peer(&[
        "-m",
        "pinecall.serve",
        "prompt",
        "--file",
        PEER_AGENT,
        "--slug",
        "hotel-desk",
    ])
}

fn ours(args: &[&str]) -> f64 {
    whole_process(cutline(args).env("CUTLINE_PYTHON", python()))[0]
}

/// A sample in the workbench, on its call of 40 steps.
pub struct Editor {
    pub terminal: Terminal,
    folder: Folder,
    file: String,
    original: String,
    /// Words of the view that are on the screen.
    words: &'static str,
    saves: usize,
}

impl Editor {
    pub fn open(sample: &str, file: &str, words: &'static str) -> Editor {
        let folder = Folder::with_sample(sample);
        let mut command = folder.command(&[sample, "--call", "ten-turns"]);
        if file.ends_with("jinja") {
            command.env("CUTLINE_PYTHON", python());
        }
        let mut terminal = Terminal::run(command, (140, 40));
        if file.starts_with("views") {
            terminal.shows("Run this project's code?").press("y");
        }
        Editor::at(folder, terminal, format!("{sample}/{file}"), words)
    }

    /// A workbench that has been started already. `file` is the one to save.
    pub fn at(folder: Folder, mut terminal: Terminal, file: String, words: &'static str) -> Editor {
        terminal.shows("0/40");
        Editor::on_a_step(folder, terminal, file, words)
    }

    /// The same with the cursor anywhere.
    pub fn on_a_step(
        folder: Folder,
        mut terminal: Terminal,
        file: String,
        words: &'static str,
    ) -> Editor {
        terminal.shows(words).shows("prices of");
        Editor {
            terminal,
            original: folder.read(&file),
            folder,
            file,
            words,
            saves: 0,
        }
    }

    pub fn vet_clinic() -> Editor {
        Editor::open("vet-clinic", "agent.tsx", "Greet the")
    }

    /// From the start of the write until the new words are on the screen, with their bill.
    pub fn save(&mut self) -> f64 {
        self.saves += 1;
        let words = format!("Save {:04}", self.saves);
        let text = self.original.replace(self.words, &words);
        milliseconds(|| {
            self.folder.save(&self.file, &text);
            self.terminal.shows(&words);
        })
    }

    pub fn save_after_a_pause(&mut self) -> f64 {
        pause();
        let time = self.save();
        pause();
        time
    }
}

pub fn run() {
    let prompt = |sample: &str| ours(&["prompt", &format!("sample-agents/{sample}")]);
    let [theirs, tsx, stof, ruby, python] = alternating(
        ROUNDS,
        [
            &mut peer_prompt,
            &mut || prompt("vet-clinic"),
            &mut || prompt("parcel-desk"),
            &mut || prompt("bike-workshop"),
            &mut || prompt("hotel-desk"),
        ],
    );
    row(
        "`prompt`, TSX",
        [tsx, theirs],
        "ms",
        Target::TimesFaster(20.0),
    );
    row(
        "`prompt`, Stof",
        [stof, theirs],
        "ms",
        Target::TimesFaster(20.0),
    );
    row("`prompt`, Ruby", [ruby, theirs], "ms", Target::None);
    row("`prompt`, Python", [python, theirs], "ms", Target::None);

    let mut walk = || {
        peer(&[
            "tests/hosts/python/gateway_walk.py",
            PEER_AGENT,
            "sample-agents/hotel-desk/calls/ten-turns.json",
        ])
    };
    let times = alternating(
        ROUNDS,
        [
            &mut || ours(&["run", "sample-agents/vet-clinic", "ten-turns"]),
            &mut walk,
        ],
    );
    row(
        "`run`, ten turns, TSX, with the ledger",
        times,
        "ms",
        Target::TimesFaster(10.0),
    );

    let editors = [
        ("TSX", 20.0, Editor::vet_clinic()),
        (
            "Stof",
            20.0,
            Editor::open("parcel-desk", "agent.stof", "Ask for the tracking"),
        ),
        (
            "Ruby",
            5.0,
            Editor::open(
                "bike-workshop",
                "views/bike-workshop.erb",
                "You are talking",
            ),
        ),
        (
            "Python",
            5.0,
            Editor::open("hotel-desk", "views/hotel-desk.jinja", "You do not know"),
        ),
    ];
    for (language, target, mut editor) in editors {
        let times = alternating(
            ROUNDS,
            [&mut || editor.save_after_a_pause(), &mut peer_prompt],
        );
        row(
            &format!("save to screen, 40 steps, {language}"),
            times,
            "ms",
            Target::TimesFaster(target),
        );
    }
}
