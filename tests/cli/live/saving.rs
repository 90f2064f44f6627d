//! What `live -o` writes, and what it leaves alone.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use super::stand_in::{StandIn, Turn};
use super::{ask, asking, callers, desk, live, saved};
use crate::support::Project;

#[test]
fn a_file_that_changes_during_the_talk_stays_and_the_call_goes_beside_it() {
    for (output, beside, flags) in [
        ("out.json", "out-2.json", &[][..]),
        ("call.json", "call-2.json", &["--force"]),
    ] {
        let project = desk(callers(&["One", "Two"]));
        let path = project.path(output);
        let theirs = r#"{"steps": [{"caller": "Precious"}]}"#;
        let server = StandIn::with(move |_| {
            std::fs::write(&path, theirs).unwrap();
            Turn::says("Paid for.")
        });
        let args = [&["live", ".", "call.json", "-o", output], flags].concat();
        ask(&project, &server, &args).exits(0).says(&[beside]);
        assert_eq!(project.read(output).as_deref(), Some(theirs));
        assert_eq!(
            project.read(beside).unwrap().matches("Paid for.").count(),
            2
        );
    }
}

#[test]
fn the_file_is_its_owners_alone_and_is_not_called_made_up() {
    let project = desk(json!([]));
    project.write(
        "call.json",
        r#"{"made_up": true, "steps": [{"caller": "Hi"}]}"#,
    );
    project.write("out.json", "{}");
    live(&project, &StandIn::replying([]), &[]).exits(0);
    let mode = project
        .path("out.json")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o600);
    assert!(!project.read("out.json").unwrap().contains("made_up"));
}

#[test]
fn a_reply_is_on_disk_before_its_tool_has_ended() {
    let project =
        Project::tsx("/** Spins. */ @tool() spin() { for (;;) {} } render() { return 'Hi'; }");
    project.write("call.json", r#"{"steps": [{"caller": "Hi"}]}"#);
    let server = StandIn::replying([Turn::says("Paid for.").calls("spin", json!({}))]);
    let args = [
        "live",
        ".",
        "call.json",
        "-o",
        "out.json",
        "--timeout",
        "600",
    ];
    let mut command = asking(&project, &server, &args);
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while project.read("out.json").is_none() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(
        saved(&project),
        ["caller Hi", "agent Paid for.", "+tool spin"]
    );
}
