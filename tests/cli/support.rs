//! A project in a folder of its own, and what a command did there.
//!
//! `Project::run` is in `binary.rs`, and for the tests that need no process in `tests/in_process`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde_json::{Value, json};
use tempfile::TempDir;

pub const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-agents");

pub struct Project(TempDir);

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A TSX agent with these members. They start on line 2, or later if there is a preamble of several lines.
pub fn tsx(preamble: &str, members: &str) -> String {
    let imports = "import { Agent, Example, Protocols, Rule, Rules, Section, ToolFailed, tool } from '@pinecall/agents';";
    format!(
        "{imports} {preamble} /** You run a desk. */ export default class Desk extends Agent {{\n{members}\n}}\n"
    )
}

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    pub fn tsx(members: &str) -> Project {
        Project::with(&[("agent.tsx", &tsx("", members))])
    }

    /// A TSX agent whose view is this expression, on line 2.
    pub fn viewing(expression: &str) -> Project {
        Project::tsx(&format!("render() {{ return {expression}; }}"))
    }

    /// A Ruby agent whose members start on line 4.
    pub fn ruby(members: &str, view: &str) -> Project {
        let agent = format!(
            "require 'pinecall'\n# You run a desk.\nclass Desk < Pinecall::Agent\n{members}\nend\n"
        );
        Project::with(&[("desk/agent.rb", &agent), ("desk/views/desk.erb", view)])
    }

    /// A Python agent whose members, written without their indent, start on line 4.
    pub fn python(members: &str, view: &str) -> Project {
        let imports =
            "import os, random, sys, typing; from pinecall import Agent, ToolFailed, tool";
        let members = members.replace('\n', "\n    ");
        let agent =
            format!("{imports}\nclass Desk(Agent):\n    '''You run a desk.'''\n    {members}\n");
        Project::with(&[("desk/agent.py", &agent), ("desk/views/desk.jinja", view)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Project {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.path(name)).ok()
    }

    pub fn prompt(&self, flags: &[&str]) -> Ran {
        self.run(&[&["prompt", "."], flags].concat())
    }

    #[track_caller]
    pub fn block(&self, name: &str, flags: &[&str]) -> String {
        let ran = self.prompt(&[&["--block", name], flags].concat());
        ran.exits(0).stdout.strip_suffix('\n').unwrap().to_owned()
    }

    #[track_caller]
    pub fn view(&self) -> String {
        self.block("view", &[])
    }

    /// `run --json` on a call, or on a list of steps.
    pub fn play(&self, call: Value) -> Ran {
        self.play_with(call, &[])
    }

    pub fn play_with(&self, call: Value, flags: &[&str]) -> Ran {
        let call = if call.is_array() {
            json!({ "steps": call })
        } else {
            call
        };
        self.write("call.json", call.to_string())
            .run(&[&["run", ".", "call.json", "--json"], flags].concat())
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!("{error}: {}{}", self.stdout, self.stderr),
        }
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Ran {
        assert_eq!(
            self.code,
            Some(code),
            "{}\n{:.2000}",
            self.stderr,
            self.stdout
        );
        self
    }

    /// Standard error has each of these.
    #[track_caller]
    pub fn says(&self, parts: &[&str]) -> &Ran {
        assert_has(&self.stderr, parts);
        self
    }

    #[track_caller]
    pub fn prints(&self, parts: &[&str]) -> &Ran {
        assert_has(&self.stdout, parts);
        self
    }

    /// It could not run, printed no result, and said why in these words.
    #[track_caller]
    pub fn is_refused(&self, parts: &[&str]) {
        assert_eq!(self.exits(2).says(parts).stdout, "");
    }

    #[track_caller]
    pub fn steps(&self) -> Vec<Value> {
        list(&self.json()["steps"]).to_vec()
    }

    /// What a JSON pointer finds in each step, as one list.
    #[track_caller]
    pub fn each(&self, pointer: &str) -> Value {
        self.steps()
            .iter()
            .map(|step| step.pointer(pointer).cloned().unwrap_or_default())
            .collect()
    }

    /// What the model read back from each step's tool.
    #[track_caller]
    pub fn results(&self) -> Vec<String> {
        let items = self
            .steps()
            .into_iter()
            .flat_map(|step| list(&step["history"]).to_vec());
        items
            .filter(|item| item["role"] == "tool_result")
            .map(|item| text(&item["text"]).to_owned())
            .collect()
    }

    /// Each problem of `run --json` as `step severity rule file:line`. Small agents are always `below-minimum`.
    #[track_caller]
    pub fn problems(&self) -> Vec<String> {
        let steps = self.steps();
        let all = steps.iter().flat_map(|step| {
            list(&step["problems"])
                .iter()
                .map(|found| (&step["index"], found))
        });
        let others = all.filter(|(_, found)| found["rule"] != "below-minimum");
        others
            .map(|(index, found)| format!("{index} {}", in_brief(found)))
            .collect()
    }

    /// Each problem of `check --json` as `severity rule file:line`, again without `below-minimum`.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        list(&self.json()["problems"])
            .iter()
            .filter(|found| found["rule"] != "below-minimum")
            .map(in_brief)
            .collect()
    }
}

fn in_brief(problem: &Value) -> String {
    let file = Path::new(text(&problem["file"]))
        .file_name()
        .unwrap()
        .display();
    format!(
        "{} {} {file}:{}",
        text(&problem["severity"]),
        text(&problem["rule"]),
        problem["line"]
    )
}

#[track_caller]
pub fn assert_has(whole: &str, parts: &[&str]) {
    for part in parts {
        assert!(whole.contains(part), "{part:?} is not in:\n{whole:.4000}");
    }
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().expect("a text")
}

pub const NONE: [&str; 0] = [];

/// The Python that the binary will use, where no virtual environment is in play.
pub fn python() -> std::ffi::OsString {
    std::env::var_os("CUTLINE_PYTHON").unwrap_or("python3".into())
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}
