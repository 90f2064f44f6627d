//! Ruby and Python tools write to real systems. Here a hook and a tool each add a letter to a file.

use crate::terminal::{END, Folder};

const CALL: &str = r#"{"steps": [{"caller": "Hi"}, {"tool": "ring"}]}"#;

const RUBY: &str = r#"require "pinecall"
SEEN = File.read(File.join(__dir__, "ran.txt"))
# A desk.
class Desk < Pinecall::Agent
  state :rings, 0
  def on_call(_call) = File.write(File.join(__dir__, "ran.txt"), "H", mode: "a")

  # Rings.
  tool
  def ring
    File.write(File.join(__dir__, "ran.txt"), "T", mode: "a")
    system("printf '\\033[2Jstray'")
    self.rings = 41 + 1
  end
end
"#;

const PYTHON: &str = r#"import os
from pathlib import Path
from pinecall import Agent, tool
RAN = Path(__file__).with_name("ran.txt")
SEEN = RAN.read_text()
class Desk(Agent):
    """A desk."""
    rings: int = 0
    def on_call(self, call):
        RAN.write_text(RAN.read_text() + "H")

    @tool()
    def ring(self):
        """Rings."""
        RAN.write_text(RAN.read_text() + "T")
        os.write(2, b"\033[2Jstray")
        self.rings = 41 + 1
"#;

fn code_runs_only_with_leave_and_never_for_a_view(agent: (&str, &str), view: &str, rings: &str) {
    let folder = Folder::with(&[
        agent,
        (view, &format!("First {rings}")),
        ("desk/calls/call.json", CALL),
        ("desk/ran.txt", ""),
    ]);
    let ran = || folder.read("desk/ran.txt");
    let mut terminal = folder.open(&["desk"]);
    terminal
        .shows("Run this project's code?")
        .press("n")
        .press(END)
        .shows("2/2")
        .shows("First 0")
        .shows("tools off");
    assert_eq!(ran(), "");
    terminal
        .press("Ty")
        .shows("First 42")
        .press("l")
        .shows("␛[2Jstray")
        .press("l");
    assert_eq!(ran(), "HT");

    folder.save(view, &format!("Second {rings}"));
    terminal.shows("Second 42");
    folder.write("desk/knowledge.md", "A new page.");
    terminal
        .shows("A new page.")
        .press("H")
        .shows("WhatsApp")
        .shows("≠")
        .press("HMgpt-5.4\r")
        .shows("gpt-5.4, prices");
    terminal.press("aBye\r").shows("3/3").shows("for the reply");
    assert_eq!(ran(), "HT");

    folder.save(agent.0, &agent.1.replace("41 + 1", "41 + 2"));
    terminal.shows("Second 43");
    folder.save(view, &format!("Third {rings}"));
    terminal.shows("Third 43");
    assert_eq!(ran(), "HTHT");
    terminal.leaves_no_child();

    folder
        .open(&["desk"])
        .shows("Third 0")
        .press(END)
        .shows("Third 43");
    assert!(folder.read(".home/cutline/projects.json").contains("true"));
}

#[test]
#[ignore = "needs Ruby"]
fn ruby() {
    code_runs_only_with_leave_and_never_for_a_view(
        ("desk/agent.rb", RUBY),
        "desk/views/desk.erb",
        "<%= rings %>",
    );
}

#[test]
#[ignore = "needs Python with pinecall"]
fn python() {
    code_runs_only_with_leave_and_never_for_a_view(
        ("desk/agent.py", PYTHON),
        "desk/views/desk.jinja",
        "{{ rings }}",
    );
}

#[test]
#[ignore = "needs Ruby"]
fn the_network_is_an_answer_of_its_own() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let port = server.local_addr().unwrap().port();
    let connects = format!("require 'socket'; TCPSocket.new('127.0.0.1', {port}); self.rings =");
    let folder = Folder::with(&[
        ("desk/agent.rb", &RUBY.replace("self.rings =", &connects)),
        ("desk/views/desk.erb", "Rung <%= rings %>"),
        ("desk/calls/call.json", CALL),
        ("desk/ran.txt", ""),
    ]);
    let mut terminal = folder.open(&["desk"]);
    terminal.shows("Run this project's code?").press("y");
    terminal.shows("Rung 0").press(END).shows("has no network");
    assert!(server.accept().is_err());

    terminal.press("Tw").shows("Rung 42").shows("network on");
    assert!(server.accept().is_ok());
    let mut reopened = folder.open(&["desk"]);
    reopened.shows("Rung 0").press(END).shows("Rung 42");
    reopened.press("Ty").shows("has no network");
}

#[test]
#[ignore = "needs Ruby"]
fn a_confirm_tool_runs_on_reopening_only_after_a_question() {
    let folder = Folder::with(&[
        (
            "desk/agent.rb",
            &RUBY.replace("  tool\n", "  tool confirm: true\n"),
        ),
        ("desk/views/desk.erb", "Rung <%= rings %>"),
        (
            "desk/calls/call.json",
            r#"{"steps": [{"tool": "ring", "run": true}]}"#,
        ),
        ("desk/ran.txt", ""),
    ]);
    let rings = || folder.read("desk/ran.txt").matches('T').count();
    let mut first = folder.open(&["desk"]);
    first.shows("Run this project's code?").press("y");
    first.shows("Rung 0").press(END).shows("Rung 42");
    drop(first);

    let mut terminal = folder.open(&["desk"]);
    terminal.shows("Run a confirm tool again?");
    assert_eq!(rings(), 1);
    terminal.press("y").press(END).shows("Rung 42");
    assert_eq!(rings(), 2);
}

#[test]
#[ignore = "needs Node"]
fn a_command_on_a_terminal_asks_before_it_leaves_the_sandbox() {
    let agent = "import { Agent } from '@pinecall/agents'; import fs from 'node:fs'; fs.writeFileSync('ran.txt', 'top');
        /** A desk. */ export default class Desk extends Agent { render() { return 'The view'; } }";
    let folder = Folder::with(&[
        ("desk/agent.tsx", agent),
        ("desk/cutline.toml", "runtime = \"node\""),
    ]);
    let prompt = || folder.open(&["prompt", "desk", "--block", "view"]);
    prompt().shows("[y/N]").press("\r").shows("pass --node");
    assert_eq!(folder.read("desk/ran.txt"), "");
    prompt().shows("[y/N]").press("y\r").shows("The view");
    prompt().shows("The view");
}
