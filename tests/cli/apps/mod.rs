//! Other frameworks' apps. `cases.rs` holds every adapter to one behaviour, on the apps in `desk/`.

mod cases;
mod commands;
mod expectations;
mod finding;
mod importing;
mod vercel;

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Project, Ran};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/apps");

/// One row of the table: the same desk, written for one framework.
pub struct App {
    pub file: &'static str,
    /// Whether the instructions follow a change of state that no tool's body made.
    follows_the_state: bool,
    /// Whether the framework sends a tool's text as a JSON string.
    quotes_results: bool,
    /// The file that has the instructions and the tools' bodies.
    shared: &'static str,
}

pub const LIVEKIT: App = App {
    file: "on_livekit.py",
    follows_the_state: false,
    ..OPENAI_AGENTS
};

pub const PIPECAT: App = App {
    file: "on_pipecat.py",
    quotes_results: true,
    ..LIVEKIT
};

pub const LANGGRAPH: App = App {
    file: "on_langgraph.py",
    ..OPENAI_AGENTS
};

pub const PYDANTIC_AI: App = App {
    file: "on_pydantic_ai.py",
    ..OPENAI_AGENTS
};

pub const OPENAI_AGENTS: App = App {
    file: "on_openai_agents.py",
    follows_the_state: true,
    quotes_results: false,
    shared: "desk.py",
};

pub const VERCEL_AI: App = App {
    file: "on_vercel_ai.ts",
    shared: "desk.ts",
    ..OPENAI_AGENTS
};

/// A copy of a folder's files, and of its calls.
fn copy_of(folder: impl AsRef<Path>) -> Project {
    let project = Project::with(&[]);
    for inner in ["", "calls"] {
        let entries = folder.as_ref().join(inner).read_dir().into_iter().flatten();
        for entry in entries.flatten().filter(|entry| entry.path().is_file()) {
            let name = Path::new(inner).join(entry.file_name());
            project.write(name.to_str().unwrap(), std::fs::read(entry.path()).unwrap());
        }
    }
    project
}

/// The binary, on the Python that has the frameworks, and with leave to run a project of Node's.
pub fn command(project: &Project, args: &[&str]) -> Command {
    let python = std::env::var_os("CUTLINE_APP_PYTHON").expect("tests/run sets it");
    let mut command = project.command(args);
    command.env("CUTLINE_PYTHON", python);
    if project.path("node_modules").exists() {
        let node = std::env::var_os("CUTLINE_APP_NODE").expect("tests/run sets it");
        command.env("CUTLINE_NODE", node).arg("--node");
    }
    command
}

pub fn run(project: &Project, args: &[&str]) -> Ran {
    command(project, args).output().unwrap().into()
}

impl App {
    pub fn project(&self) -> Project {
        let project = copy_of(format!("{HERE}/desk"));
        if self.file.ends_with(".ts") {
            vercel::install_packages(&project);
        }
        project
    }

    /// What its tools returned.
    fn results(&self, ran: &Ran) -> Vec<String> {
        let unquoted = |result: String| match self.quotes_results {
            true => serde_json::from_str(&result).unwrap_or(result),
            false => result,
        };
        ran.results().into_iter().map(unquoted).collect()
    }

    /// `run --json` on a list of steps.
    fn play(&self, project: &Project, steps: Value, flags: &[&str]) -> Ran {
        project.write("call.json", json!({ "steps": steps }).to_string());
        let args = ["run", self.file, "call.json", "--json"];
        run(project, &[&args, flags].concat())
    }
}

/// The number of the first line of a project's file that has these words.
fn line_with(project: &Project, file: &str, words: &str) -> usize {
    let source = project.read(file).unwrap();
    let found = source.lines().position(|line| line.contains(words));
    1 + found.unwrap_or_else(|| panic!("{file} lacks {words:?}"))
}

fn edit(project: &Project, file: &str, old: &str, new: &str) {
    let source = project.read(file).unwrap();
    assert!(source.contains(old), "{file} lacks {old:?}");
    project.write(file, source.replace(old, new));
}
