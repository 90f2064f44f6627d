//! The workbench as a user meets it: the real binary, a terminal, and files that change under it.

mod apps;
mod drafts;
mod faults;
mod gallery;
mod live;
mod opening;
mod questions;
mod safety;
mod saves;
mod shell;
#[expect(dead_code, reason = "the tests of the commands use the rest")]
#[path = "../stand_in/mod.rs"]
mod stand_in;
mod terminal;
mod tour;
mod trace;
mod tsx_projects;

use rustix::process::{Pid, Signal, kill_process};
use terminal::{Folder, Terminal, eventually};

const CALL: &str = r#"{"steps": [{"caller": "One"}, {"tool": "ring"}, {"caller": "Three"}]}"#;

/// An agent whose view is one paragraph of JSX.
fn agent(view: &str) -> String {
    format!(
        "import {{ Agent, tool }} from '@pinecall/agents';\n/** A desk. */\nexport default class Desk extends Agent {{\n  \
         rings = 0;\n  /** Rings. */\n  @tool({{}}) ring() {{ this.rings += 1; }}\n  render() {{ return <p>{view}</p>; }}\n}}\n"
    )
}

fn desk() -> Folder {
    Folder::with(&[
        ("desk/agent.tsx", &agent("First words, {this.rings} rings")),
        ("desk/calls/call.json", CALL),
    ])
}

/// Opened on the desk's step 2.
fn open(folder: &Folder, flags: &[&str]) -> Terminal {
    let mut terminal = folder.open(&[&["desk"], flags].concat());
    terminal
        .shows("First words, 0 rings")
        .press(&terminal::RIGHT.repeat(2))
        .shows("First words, 1 rings");
    terminal
}

fn signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

/// The letters that `ps` gives a process, or none if it is gone.
fn state_of(pid: u32) -> String {
    let listed = std::process::Command::new("ps")
        .args(["-o", "stat=", "-p", &pid.to_string()])
        .output()
        .unwrap();
    String::from_utf8_lossy(&listed.stdout).trim().to_owned()
}

/// A process shows as a zombie (Z) while its other threads (l) are still ending.
fn wait_for_the_end_of(pids: &[u32]) {
    let has_ended =
        |state: String| state.is_empty() || state.starts_with('Z') && !state.contains('l');
    eventually("the processes' end", || {
        pids.iter()
            .map(|pid| state_of(*pid))
            .all(has_ended)
            .then_some(())
    });
}

impl Terminal {
    #[track_caller]
    fn loses(&mut self, text: &str) -> &mut Terminal {
        self.wait_until(&format!("the end of {text}"), |screen| {
            !screen.contents().contains(text)
        });
        self
    }

    fn exit_code(&mut self) -> u32 {
        eventually("the exit", || self.child.try_wait().unwrap()).exit_code()
    }

    /// Kills the workbench outright, and waits for all that it started to end.
    fn leaves_no_child(&mut self) {
        let children = eventually("a child", || {
            Some(terminal::descendants(self.pid())).filter(|children| !children.is_empty())
        });
        signal(self.pid(), Signal::KILL);
        wait_for_the_end_of(&children);
    }
}
