use crate::terminal::{END, Folder, LEFT, RIGHT, Terminal};
use crate::{agent, desk};

#[test]
fn with_no_agent_around_the_samples_open_and_the_arrows_step() {
    let folder = Folder::with(&[]);
    let mut terminal = Terminal::run(folder.command(&[]), (80, 24));
    let resent =
        |count| move |screen: &vt100::Screen| screen.contents().matches("RESENT").count() == count;
    terminal
        .shows("vet-clinic")
        .shows("No agent here")
        .shows("Ask which day");
    terminal
        .press(RIGHT)
        .shows("1/16")
        .wait_until("no block", resent(0));
    terminal
        .press(RIGHT)
        .shows("memory recalled a fact")
        .wait_until("the view", resent(1));
    terminal
        .press(END)
        .shows("16/16")
        .press(LEFT)
        .shows("15/16")
        .press("obroadband\r")
        .shows("dead-line")
        .press("q");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn what_was_looked_for_is_said_on_leaving_the_samples() {
    let folder = Folder::with(&[("notes.py", "import os")]);
    let mut terminal = folder.open(&[]);
    terminal.shows("No agent here").press("q");
    terminal.shows("cutline looked for agent.tsx");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn an_app_in_a_subfolder_is_found() {
    let folder = Folder::with(&[
        ("server/bot.py", "import pipecat"),
        ("web/package.json", "{}"),
    ]);
    folder
        .open(&[])
        .shows("server ·")
        .shows("Run this project's code?");
}

#[test]
fn of_several_agents_none_runs_until_it_is_chosen() {
    let folder = Folder::with(&[
        ("agents/a/agent.tsx", "while (true) {}"),
        ("agents/b/agent.tsx", &agent("From b")),
    ]);
    let mut terminal = folder.open(&["."]);
    terminal.shows("Open an agent");
    assert_eq!(crate::terminal::descendants(terminal.pid()), [0_u32; 0]);
    terminal.press("b\r").shows("From b");
}

#[test]
fn an_agent_that_does_not_load_opens_on_its_error_and_recovers() {
    let folder = Folder::with(&[("desk/agent.tsx", "const a = ;\n")]);
    let mut terminal = folder.open(&["desk"]);
    terminal.shows("desk/agent.tsx:1").shows("const a = ;");
    folder.save("desk/agent.tsx", &agent("Mended"));
    terminal.shows("Mended").loses("agent.tsx:1");
}

#[test]
fn what_cannot_open_says_why_and_exits_2() {
    let folder = desk();
    folder.write("empty/notes.txt", "");
    let cases: [(&[&str], &str); 5] = [
        (&["empty"], "there is no agent"),
        (&["desk", "--call", "gone.json"], "gone.json"),
        (&["desk", "gone.json"], "gone.json: error"),
        (&["chek", "desk"], "did you mean `cutline check`?"),
        (
            &["desk", "--model", "claude-sonet-5-5"],
            "claude-sonnet-5-5",
        ),
    ];
    for (args, cause) in cases {
        assert_eq!(folder.open(args).shows(cause).exit_code(), 2);
    }
    let piped = std::process::Command::new(env!("CARGO_BIN_EXE_cutline"))
        .arg(folder.path("desk"))
        .output()
        .unwrap();
    assert_eq!(piped.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&piped.stderr).contains("cutline run"));
}

#[test]
fn a_trace_opens_and_its_bad_lines_are_named_on_leaving() {
    let request =
        r#"{"model": "gpt-5.4", "messages": [{"role": "user", "content": "Hello there"}]}"#;
    let folder = Folder::with(&[("log.jsonl", &format!("{request}\n{{\n"))]);
    let mut terminal = folder.open(&["trace", "log.jsonl", "--open"]);
    terminal
        .shows("Hello there")
        .shows("No findings")
        .press("q")
        .shows("log.jsonl:2");
    assert_eq!(terminal.exit_code(), 1);
}
