//! `cutline demo`, on the sample and on a user's own agent.

use std::process::{Command, Output};

use crate::terminal::{END, Folder, LEFT, RIGHT, Terminal};

/// Its hook and each tool add a letter to a file.
const RUBY: &str = r#"require "pinecall"
# A desk.
class Desk < Pinecall::Agent
  RAN = File.join(__dir__, "ran.txt")
  def on_call(_call) = File.write(RAN, "H", mode: "a")

  # Rings.
  tool
  def ring = File.write(RAN, "T", mode: "a")

  # Pays.
  tool confirm: true
  def pay = File.write(RAN, "P", mode: "a")
end
"#;

/// Runs a command with no terminal.
fn piped(folder: &Folder, args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cutline"));
    command
        .current_dir(folder.path(""))
        .args(args)
        .output()
        .unwrap()
}

fn ruby_desk() -> Folder {
    let call =
        r#"{"steps": [{"caller": "Hi"}, {"tool": "ring"}, {"tool": "pay"}, {"agent": "Done."}]}"#;
    Folder::with(&[
        ("desk/agent.rb", RUBY),
        ("desk/calls/whole.json", call),
        ("desk/calls/brief.json", r#"{"steps": [{"tool": "ring"}]}"#),
        ("desk/calls/silent.json", r#"{"steps": []}"#),
        ("desk/ran.txt", ""),
    ])
}

#[test]
fn the_tour_needs_no_files_and_no_other_program() {
    let folder = Folder::with(&[]);
    let mut command = folder.command(&["demo"]);
    command.env("PATH", "");
    let mut terminal = Terminal::run(command, (80, 24));
    terminal.shows("1 of 12").press(RIGHT).shows("2 of 12");
    terminal.press(END).shows("10,000 calls a month");
    terminal.press("m").shows("100,000 calls a month");
    terminal.press(LEFT).shows("After 14 requests");
    terminal
        .press(LEFT)
        .shows("This is the workbench")
        .shows("before the history");
    terminal.press("q");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn with_no_call_named_the_month_is_that_of_all_the_agents_calls() {
    let folder = Folder::with_sample("parcel-desk");
    let flags = ["parcel-desk", "--model", "gpt-5.4", "--calls", "3,000"];
    let compared = piped(&folder, &[&["compare", "--json"][..], &flags].concat());
    let compared: serde_json::Value = serde_json::from_slice(&compared.stdout).unwrap();
    let monthly = &compared["models"][0]["layouts"][0]["monthly"];

    let mut terminal = folder.open(&[&["demo"][..], &flags].concat());
    terminal.shows("1 of ").press(END).shows("from the mean of");
    terminal.shows(&format!("costs ${:.2}.", monthly.as_f64().unwrap()));
}

#[test]
fn a_team_s_own_tour_ends_on_the_monthly_cost_that_compare_gives() {
    let folder = Folder::with_sample("parcel-desk");
    let flags = [
        "parcel-desk",
        "ten-turns",
        "--model",
        "gpt-5.4",
        "--calls",
        "3,000",
        "--hours",
        "8",
    ];
    let compared = piped(&folder, &[&["compare", "--json"][..], &flags].concat());
    let compared: serde_json::Value = serde_json::from_slice(&compared.stdout).unwrap();
    let monthly = compared["models"][0]["layouts"][0]["monthly"]
        .as_f64()
        .unwrap();

    let mut terminal = folder.open(&[&["demo"][..], &flags].concat());
    terminal
        .shows("1 of ")
        .shows("one of your cards")
        .press(END);
    terminal.shows(&format!(
        "At 3,000 calls a month, this agent costs ${monthly:.2}."
    ));
    terminal.press("q");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
#[ignore = "needs Ruby"]
fn each_hook_and_tool_runs_once_and_a_confirm_tool_is_held() {
    for (flags, ran) in [(&[][..], "HT"), (&["--no-run"], "")] {
        let folder = ruby_desk();
        let mut terminal = folder.open(&[&["demo", "desk"], flags].concat());
        terminal.shows("Done.").shows("1 of ");
        terminal.press(RIGHT).shows("The first request");
        terminal
            .press(END)
            .shows("A month of such calls")
            .press("q");
        let run = piped(&ruby_desk(), &[&["run", "desk", "whole"], flags].concat());
        assert_eq!(Some(terminal.exit_code() as i32), run.status.code());
        assert_eq!(folder.read("desk/ran.txt"), ran);
    }
}

#[test]
#[ignore = "needs Ruby"]
fn what_is_refused_runs_nothing() {
    let folder = ruby_desk();
    for (args, why) in [
        (&["demo", "desk", "silent"][..], "never asks the model"),
        (
            &["demo", "desk", "--model", "no-such-model"],
            "no-such-model",
        ),
        (&["demo", "desk", "missing"], "missing"),
    ] {
        let mut terminal = folder.open(args);
        terminal.shows(why);
        assert_eq!(terminal.exit_code(), 2);
    }
    let refused = piped(&folder, &["demo", "desk"]);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("cutline report"));
    assert_eq!(folder.read("desk/ran.txt"), "");
}
