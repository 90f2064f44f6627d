//! Nothing that was typed or paid for is lost, to a kill or to another editor.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::Signal;

use crate::stand_in::{StandIn, Turn};
use crate::terminal::{END, Folder, Terminal};
use crate::{agent, desk, signal};

const CALL: &str = "desk/calls/call.json";
const OFFER: &str = "Restore the unsaved call?";

fn drafts(folder: &Folder) -> Vec<PathBuf> {
    let entries = folder.path(".home/cutline/unsaved").read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn after_a_reply(folder: &Folder, keys: &str, shown: &str) -> Terminal {
    let server = StandIn::replying([Turn::says("Paid for.")]);
    let mut terminal = folder.open(&["desk", "--base-url", &server.url()]);
    terminal
        .shows("forecast")
        .press(END)
        .press(keys)
        .shows(shown);
    terminal
}

fn kill(mut terminal: Terminal) {
    signal(terminal.pid(), Signal::KILL);
    terminal.exit_code();
}

#[test]
fn a_reply_outlives_a_kill_and_is_offered_until_it_is_saved() {
    // The second reply still stands beside the old one.
    for (keys, shown) in [("iHello\r", "3/3"), ("R", "keep new")] {
        let folder = desk();
        folder.write(CALL, r#"{"made_up": true, "steps": [{"caller": "Hi"}]}"#);
        if keys == "R" {
            folder.write(
                CALL,
                r#"{"made_up": true, "steps": [{"caller": "Hi"}, {"agent": "Old"}]}"#,
            );
        }
        let first = after_a_reply(&folder, keys, shown);
        let second = folder
            .open(&["desk"])
            .wait_until("a play", |screen| screen.contents().contains("First words"));
        assert!(!second.contents().contains(OFFER));
        kill(first);
        let mode = drafts(&folder)[0].metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);

        let mut terminal = folder.open(&["desk"]);
        terminal
            .shows(OFFER)
            .press("r")
            .shows("Paid for.")
            .press("w")
            .shows("Saved");
        let saved = folder.read(CALL);
        assert!(
            saved.contains("Paid for.") && saved.contains("made_up"),
            "{saved}"
        );
        assert!(drafts(&folder).is_empty());
    }
}

#[test]
fn a_draft_of_a_file_that_has_changed_since_is_a_new_call() {
    let folder = desk();
    kill(after_a_reply(&folder, "iHello\r", "5/5"));
    folder.write(CALL, "{}");
    let mut terminal = folder.open(&["desk"]);
    terminal.shows(OFFER).press("r").shows("Paid for.");
    terminal
        .press("w")
        .shows("Save the call as")
        .press("kept\r")
        .shows("Saved");
    assert_eq!(folder.read(CALL), "{}");
    assert!(folder.read("desk/calls/kept.json").contains("Paid for."));
}

#[test]
fn a_discarded_reply_is_not_kept() {
    let folder = desk();
    let mut terminal = after_a_reply(&folder, "iHello\r", "5/5");
    terminal
        .press("\x1b")
        .loses("caller ›")
        .press("qd")
        .exit_code();
    assert!(drafts(&folder).is_empty());
}

#[test]
fn a_form_keeps_to_its_step_while_the_file_changes() {
    let theirs = r#"{"steps": [{"caller": "One"}, {"caller": "Theirs"}, {"agent": "Two"}]}"#;
    for is_edited in [true, false] {
        let folder = desk();
        folder.write(CALL, r#"{"steps": [{"caller": "One"}, {"agent": "Two"}]}"#);
        let mut terminal = folder.open(&["desk"]);
        terminal
            .shows("First words")
            .press(END)
            .press("\r")
            .shows("Step 2: agent");
        folder.save(CALL, theirs);
        // Once this later save shows, the workbench has heard of the first.
        folder.save("desk/agent.tsx", &agent("Words").replace("A desk.", "Seen"));
        terminal.shows("Seen");
        if is_edited {
            terminal
                .press(" more\r")
                .shows("2/2")
                .press("w")
                .shows("Overwrite the file?");
        } else {
            terminal.press("\x1b").shows("Theirs");
        }
        assert_eq!(folder.read(CALL), theirs);
    }
}

#[test]
fn a_pinned_step_passes_check_and_a_fork_is_not_called_made_up() {
    let folder = desk();
    folder.write(
        "desk/agent.tsx",
        &agent("{this.rings ? `Rang on ${this.call.today}` : 'Quiet'}"),
    );
    folder.write(CALL, r#"{"made_up": true, "steps": [{"tool": "ring"}]}"#);
    let mut terminal = folder.open(&["desk"]);
    terminal.shows("Quiet").press(END).shows("Rang on");
    terminal
        .press("x")
        .shows("Pinned")
        .press("w")
        .shows("Saved");
    terminal.press("fwfork\r").shows("fork.json");
    assert!(folder.read(CALL).contains("made_up"));
    let fork = folder.read("desk/calls/fork.json");
    assert!(
        fork.contains("Rang on") && !fork.contains("made_up"),
        "{fork}"
    );
    assert_eq!(folder.open(&["check", "desk"]).exit_code(), 0);
}
