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
    terminal.press("aBye\r").shows("3/3").shows("3 turns");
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
