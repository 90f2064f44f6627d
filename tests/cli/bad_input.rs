//! Bad input gets a message that names the file, the line and the cause.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Project, Ran};

#[test]
fn an_agent_that_cannot_be_found_or_loaded_exits_2() {
    let project = Project::with(&[("notes.txt", "")]);
    project
        .prompt(&[])
        .is_refused(&["no agent in this folder", "cutline new"]);
    project
        .run(&["prompt", "gone"])
        .is_refused(&["gone", "no such file"]);
    project
        .run(&["prompt", "notes.txt"])
        .is_refused(&["notes.txt", ".tsx"]);
    project
        .write("agent.tsx", "")
        .prompt(&[])
        .is_refused(&["agent.tsx", "no agent"]);
    project
        .write("agent.tsx", b"//\n// caf\xe9")
        .prompt(&[])
        .is_refused(&["agent.tsx:2:", "not UTF-8"]);
    Project::tsx("\nrender() { return <p>Hi</b>; }")
        .prompt(&[])
        .is_refused(&["agent.tsx:3:", "syntax error", "3 | render()"]);
    Project::tsx("\nfield = gone();")
        .prompt(&[])
        .is_refused(&["agent.tsx:3:", "gone is not defined"]);
}

#[test]
fn a_throw_in_a_view_is_placed_in_the_authors_own_lines() {
    let project = Project::tsx(
        "\n\nrender(): unknown {\n  type A = 1;\n  return <>\n<p>é</p>\n<p>{this.pet.name}</p></>;\n}",
    );
    project
        .prompt(&[])
        .exits(1)
        .says(&["agent.tsx:8: error[render-failed]", "'name' of undefined"])
        .prints(&["You run a desk."]);
    for read in [
        "this.pet.name",
        "[...this.pets]",
        "this.pet!.name.first",
        "`${this.pet.name}`",
    ] {
        Project::viewing(&format!("<p>\n{{String(1)}}\n{{{read}}}\n</p>"))
            .prompt(&[])
            .exits(1)
            .says(&["agent.tsx:4:"]);
    }
    Project::viewing("<>\n<Gone /></>")
        .prompt(&[])
        .exits(1)
        .says(&["agent.tsx:3:", "Gone is not defined"]);
}

#[test]
fn a_wrong_call_file_is_refused_at_its_line() {
    let in_a_step = [
        (
            r#"{"callr": "Hi"}"#,
            "unknown key `callr`; the nearest is `caller`",
        ),
        (r#"{"tool": "a", "arg": {}}"#, "the nearest is `args`"),
        (
            r#"{"caller": "Hi", "agent": "Hi"}"#,
            "both `caller` and `agent`",
        ),
        (r#"{"caller": "Hi", "caller": "Ho"}"#, "written twice"),
        (r#"{"caller": 3}"#, "`caller` must be a text"),
        (
            r#"{"caller": "Hi", "expect": {"view_hass": []}}"#,
            "the nearest is `view_has`",
        ),
        (
            r#"{"caller": "Hi", "expect": {"resent": ["veiw"]}}"#,
            "the nearest is `view`",
        ),
        (
            r#"{"caller": "Hi", "expect": {"min_read_share": 80}}"#,
            "from 0 to 1",
        ),
        (r#"{"channel": "wahtsapp"}"#, "the nearest is `whatsapp`"),
        (r#"{"search": [{"txt": "a"}]}"#, "the nearest is `text`"),
        (r#"{"wait": -1}"#, "seconds"),
        (r#"{"hangup": false}"#, "must be true"),
        ("{}", "does nothing"),
        (r#""Hi""#, "a step is an object"),
        (r#"{"caller": "Hi",}"#, "not valid JSON: trailing comma"),
    ];
    let at_the_top = [
        (r#""chanel": "web""#, "the nearest is `channel`"),
        (r#""today": "03/04/2026""#, "a date such as"),
        (r#""version": 2"#, "newer cutline"),
        (r#""steps": {}"#, "must be a list"),
        (r#""state": []"#, "must be an object"),
    ];
    let steps = in_a_step.map(|(step, cause)| (format!("{{\"steps\": [\n{step}\n]}}"), cause));
    let openings = at_the_top.map(|(key, cause)| (format!("{{\n{key}\n}}"), cause));
    let project = Project::tsx("");
    for (call, cause) in steps.into_iter().chain(openings) {
        project
            .write("call.json", call)
            .run(&["run", ".", "call.json"])
            .is_refused(&["call.json:2:", cause]);
    }
    project
        .write("call.json", " \n")
        .run(&["run", ".", "call.json"])
        .is_refused(&["call.json", "empty"]);
    project
        .run(&["run", ".", "gone.json"])
        .is_refused(&["gone.json", "no such file"]);
}

#[test]
fn wrong_usage_exits_2() {
    let project = Project::tsx("");
    project
        .prompt(&["--channel", "fax"])
        .is_refused(&["fax", "whatsapp"]);
    project.prompt(&["--step", "1"]).is_refused(&["--call"]);
    project.prompt(&["--timeout", "0"]).is_refused(&["seconds"]);
    project.prompt(&["--raw"]).is_refused(&["Stof"]);
    project.run(&["run", "."]).is_refused(&["<CALL>"]);
}

#[test]
fn the_workbench_without_a_terminal_points_to_run() {
    Project::tsx("")
        .run(&[])
        .is_refused(&["terminal", "cutline run"]);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let project = Project::tsx("");
    project
        .write("calls/a.json", "{}")
        .write("knowledge.md", "We are open every day. ".repeat(400));
    for args in [
        &["prompt", "."][..],
        &["run", ".", "a"],
        &["run", ".", "a", "--json"],
        &["check"],
        &["completions", "zsh"],
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let ran = Ran::from(
            project
                .command(args)
                .stdout(Stdio::from(writer))
                .output()
                .unwrap(),
        );
        assert_eq!(ran.exits(0).stderr, "", "{args:?}");
    }
}

#[test]
fn a_closed_pipe_does_not_hide_a_failed_check() {
    let project = Project::viewing("gone");
    let request =
        json!({"model": "claude-sonnet-5-5", "messages": [{"role": "user", "content": "Hi"}]});
    project
        .write("calls/a.json", "{}")
        .write("log.jsonl", format!("{request}\nnot JSON\n"));
    for args in [
        &["check"][..],
        &["check", "--json"],
        &["run", ".", "a"],
        &["prompt", "."],
        &["compare", ".", "a"],
        &["trace", "log.jsonl"],
        &["trace", "log.jsonl", "--json"],
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        Ran::from(
            project
                .command(args)
                .stdout(Stdio::from(writer))
                .output()
                .unwrap(),
        )
        .exits(1);
    }
}

#[test]
fn escape_codes_in_users_text_are_shown_and_never_obeyed() {
    let project = Project::viewing("'view \\x1b[2J'");
    let ran = project.play(json!([{"caller": "caller \u{1b}[2J"}, {"tool": "tool \u{1b}[2J"}]));
    assert_eq!(ran.steps()[0]["texts"]["view"], "view \u{1b}[2J");
    for ran in [
        project.run(&["run", ".", "call.json"]),
        project.prompt(&["--call", "call.json"]),
    ] {
        assert!(
            !ran.prints(&["caller ␛[2J"])
                .says(&["tool ␛[2J"])
                .stdout
                .contains('\u{1b}')
        );
    }
}

#[test]
fn utf_16_with_no_byte_order_mark_is_refused() {
    let page: Vec<u8> = "Open daily."
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    Project::viewing("'Hello'")
        .write("knowledge.md", page)
        .prompt(&[])
        .is_refused(&["knowledge.md:1", "not UTF-8 text"]);
}
