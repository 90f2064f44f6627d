//! The three forms of `cutline live`, the model's tool calls, and the file that is written.

use std::fs::File;

use serde_json::json;

use super::stand_in::{Fault, StandIn, Turn};
use super::{ask, asking, callers, desk, live, saved, saved_steps};
use crate::support::{Project, Ran, assert_has};

#[test]
fn the_model_takes_the_place_of_the_agents_steps_and_answers_after_the_lookups() {
    let project = desk(json!([
        { "agent": "Welcome." },
        { "caller": "Hello", "note": "Kept" }, { "recall": ["Likes maps"] }, { "tool": "hours" }, { "agent": "Old." },
        { "wait": 5 }, { "caller": "Bye" }, { "hangup": true },
    ]));
    let server = StandIn::replying([Turn::says("Library."), Turn::says("New.")]);
    let ran = live(&project, &server, &[]);
    ran.exits(0).prints(&[
        "caller   Hello\nrecall   Likes maps\nagent    New.\n",
        "input 1,000 (predicted ≈",
        "$0.0032 in 3 requests · saved as out.json",
    ]);
    let wanted = [
        "agent Library.",
        "caller Hello",
        "recall [\"Likes maps\"]",
        "agent New.",
        "wait 5",
        "caller Bye",
        "agent Goodbye.",
        "hangup true",
    ];
    assert_eq!(saved(&project), wanted);
    assert_eq!(saved_steps(&project)[1]["note"], "Kept");
    assert_has(
        &server.asked()[1].body.to_string(),
        &["Library.", "Likes maps"],
    );
}

#[test]
fn the_callers_turns_may_be_lines_of_standard_input() {
    let (project, server) = (desk(json!([])), StandIn::replying([Turn::says("Hi.")]));
    project.write("typed.txt", "\u{feff}Hello\r\n\r\n  Adiós");
    let mut command = asking(&project, &server, &["live", ".", "-o", "out.json"]);
    command.stdin(File::open(project.path("typed.txt")).unwrap());
    Ran::from(command.output().unwrap()).exits(0);
    assert_eq!(
        saved(&project),
        [
            "caller Hello",
            "agent Hi.",
            "caller Adiós",
            "agent Goodbye."
        ]
    );
}

#[test]
fn a_model_plays_the_caller_and_hears_only_what_is_spoken() {
    let project = desk(json!([]));
    let server = StandIn::replying([
        Turn::says("My card is 7."),
        Turn::says("One moment.").calls("find", json!({ "card": "7" })),
        Turn::says("Found you."),
        Turn::says("Thanks! [Hangs up]"),
    ]);
    let args = [
        "live",
        ".",
        "--caller",
        "get found",
        "--caller-model",
        "gpt-6-luna",
        "-o",
        "out.json",
    ];
    ask(&project, &server, &args).exits(0);
    let wanted = [
        "caller My card is 7.",
        "agent One moment.",
        "+tool find",
        "agent Found you.",
        "caller Thanks!",
        "hangup true",
    ];
    assert_eq!(saved(&project), wanted);

    let asked = server.asked();
    let heard = &asked[3].body;
    assert_eq!(
        (&heard["model"], heard.get("tools")),
        (&json!("gpt-6-luna"), None)
    );
    assert_has(&heard["messages"][0].to_string(), &["get found"]);
    assert_eq!(
        heard["messages"][3],
        json!({ "role": "user", "content": "One moment.\n\nFound you." })
    );
    assert!(
        !heard.to_string().contains("Reader 7") && !heard.to_string().contains("You run a desk")
    );
    assert!(!asked[1].body.to_string().contains("get found"));
}

#[test]
fn a_caller_who_never_hangs_up_stops_after_its_turns() {
    let (project, server) = (desk(json!([])), StandIn::replying([]));
    ask(
        &project,
        &server,
        &["live", ".", "--caller", "chat", "--turns", "2"],
    )
    .exits(0);
    assert_eq!(server.asked().len(), 4);
}

#[test]
fn a_wrong_call_gives_the_model_an_error_and_the_user_a_problem_and_the_call_goes_on() {
    let project = desk(json!([{ "caller": "Hello" }, { "tool": "find", "result": "Scripted" }]));
    let wrong = Turn::default()
        .calls("renew", json!({ "title": "Atlas" }))
        .calls("fly", "")
        .calls("find", json!({ "name": "Ada" }))
        .calls("find", "{\"card\": ");
    let server = StandIn::replying([wrong]);
    let ran = live(&project, &server, &["--json"]);
    let rules = json!([
        null,
        null,
        "closed-tool",
        "closed-tool",
        "bad-argument",
        "bad-argument",
        null
    ]);
    assert_eq!(
        ran.exits(1).each("/problems/0/rule").as_array().unwrap()[2..],
        rules.as_array().unwrap()[2..]
    );
    assert_has(
        &ran.results().join("\n"),
        &[
            "renew is not available now",
            "`card` of `find` is missing",
            "not a JSON object",
        ],
    );
    assert_eq!(
        server.asked()[1]
            .body
            .to_string()
            .matches("\"is_error\":true")
            .count(),
        4
    );
    assert_eq!(
        project.run(&["run", ".", "out.json", "--json"]).results(),
        ran.results()
    );
}

#[test]
fn a_tool_that_the_source_scripts_is_answered_by_the_script() {
    let project = desk(json!([
        { "caller": "One" }, { "tool": "hours", "result": "Closed today" },
        { "caller": "Two" }, { "tool": "hours", "result": "Open tomorrow", "set": { "card": "9" } },
    ]));
    let hours = || Turn::default().calls("hours", "");
    let server = StandIn::replying([Turn::says("Hm."), hours(), hours()]);
    let ran = live(&project, &server, &["--json"]);
    assert_eq!(ran.exits(0).results(), ["Open tomorrow", "Closed today"]);
    assert_has(&server.asked()[2].body.to_string(), &["Help reader 9."]);
}

#[test]
fn a_turn_has_ten_tool_rounds_at_most() {
    let project = desk(callers(&["Hello"]));
    let server = StandIn::with(|_| Turn::default().calls("hours", ""));
    live(&project, &server, &[])
        .exits(1)
        .says(&["error[tool-rounds]"]);
    assert_eq!(server.asked().len(), 10);
}

#[test]
#[ignore = "needs Ruby"]
fn a_tools_body_runs_once_and_a_confirm_tool_is_held() {
    let members = "# Looks.\ntool\ndef look = File.write('ran.txt', 'l', mode: 'a')
# Books.\ntool confirm: 'Book it?'\ndef book = File.write('ran.txt', 'b', mode: 'a')";
    let project = Project::ruby(members, "Help.");
    let steps = json!([{ "caller": "Hi" }, { "tool": "book", "run": true }, { "caller": "Bye" }]);
    project.write("call.json", json!({ "steps": steps }).to_string());
    let server = StandIn::replying([
        Turn::default().calls("look", ""),
        Turn::default().calls("book", ""),
    ]);
    live(&project, &server, &[])
        .exits(1)
        .says(&["error[tool-held]"]);
    let ran = project.read("ran.txt").or(project.read("desk/ran.txt"));
    assert_eq!(ran.as_deref(), Some("l"));
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_anything_is_sent() {
    let (project, server) = (desk(callers(&["Hello"])), StandIn::replying([]));
    project.write("golden.json", r#"{"input": ["Hello"]}"#);
    for (args, why) in [
        ("call.json -o golden.json", "write over it with --force"),
        ("golden.json -o golden.json --force", "is a golden"),
        ("call.json -o . --force", "is a folder"),
        ("call.json -o call.json/below.json", "cannot save it"),
    ] {
        let line = format!("live . {args}");
        ask(&project, &server, &line.split(' ').collect::<Vec<_>>()).is_refused(&[why]);
    }
    assert!(server.asked().is_empty());
}

#[test]
fn a_call_that_stops_half_way_loses_nothing_of_its_own_file() {
    let steps = json!([
        { "caller": "One" }, { "agent": "Old one." }, { "caller": "Two" }, { "agent": "Old two." }, { "caller": "Three" },
    ]);
    let project = desk(json!([]));
    let original = json!({ "steps": steps }).to_string();
    project.write("out.json", &original);
    let args = ["live", ".", "out.json", "-o", "out.json", "--force"];
    ask(
        &project,
        &StandIn::replying([Turn::refuses(401, "No")]),
        &args,
    )
    .exits(2);
    assert_eq!(project.read("out.json"), Some(original));

    let server = StandIn::replying([Turn::says("New one."), Turn::says("Ne").then(Fault::Cut)]);
    ask(&project, &server, &args).exits(2);
    assert_eq!(
        saved(&project),
        [
            "caller One",
            "agent New one.",
            "caller Two",
            "agent Old two.",
            "caller Three"
        ]
    );
}
