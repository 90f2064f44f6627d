//! The one table of cases that every adapter passes.

use std::net::TcpListener;

use serde_json::{Value, json};

use super::{App, HERE, command, edit, line_with, run};
use crate::live::stand_in::{StandIn, Turn};
use crate::support::{Ran, assert_has, list, text};

macro_rules! every_case_for {
    ($($framework:ident: $app:ident),* $(,)?) => {$(
        mod $framework {
            every_case_for!(@ $app:
                a_call_gives_the_requests_that_the_framework_builds,
                nothing_is_reached_and_no_real_key_is_held,
                a_second_play_gives_the_same_transcript,
                a_mistake_is_an_error_at_its_line,
                a_real_model_gets_the_apps_own_body
            );
        }
    )*};
    (@ $app:ident: $($case:ident),*) => {$(
        #[test]
        #[ignore = "needs the frameworks"]
        fn $case() {
            super::$case(&crate::apps::$app);
        }
    )*};
}

every_case_for! {
    livekit: LIVEKIT,
    pipecat: PIPECAT,
    langgraph: LANGGRAPH,
    pydantic_ai: PYDANTIC_AI,
    openai_agents: OPENAI_AGENTS,
    vercel_ai: VERCEL_AI,
}

fn steps_where(ran: &Ran, holds: impl Fn(&Value) -> bool) -> Vec<usize> {
    let steps = ran.steps();
    Vec::from_iter((0..steps.len()).filter(|index| holds(&steps[*index])))
}

fn a_call_gives_the_requests_that_the_framework_builds(app: &App) {
    let project = app.project();
    let ran = run(
        &project,
        &["run", app.file, &format!("{HERE}/call.json"), "--json"],
    );
    let steps = ran.exits(1).steps();

    let asking = steps_where(&ran, |step| !list(&step["requests"]).is_empty());
    assert_eq!(asking, [1, 2, 4, 5, 9, 10, 11, 15, 16, 17, 19]);
    assert_eq!(steps[1]["request"]["model"], "gpt-5.4");
    assert!(steps[2]["request"]["read"].as_u64() > Some(1024));
    assert_eq!(steps[5]["request"]["read"], 0);
    assert_eq!(
        steps[1]["open_tools"].as_array().unwrap().len(),
        ["note", "look", "transfer_to_repairs"].len()
    );

    let names = [1, 5, 7, 11].map(|step| text(&steps[step]["state"]["name"]));
    assert_eq!(names, ["Ana", "Bo", "Cy", "Di"]);
    let served = |step: usize| steps[step]["texts"]["system"].as_str()?.lines().next();
    assert_eq!(served(1), Some("You are serving Ana at the desk."));
    assert_eq!(served(2), None);
    assert_eq!(served(5), Some("You are serving Bo at the desk."));
    let after_the_stub = Some("You are serving Di at the desk.");
    assert_eq!(served(11), after_the_stub.filter(|_| app.follows_the_state));
    assert_eq!(served(17), Some("You mend what is broken."));
    assert_eq!(
        app.results(&ran)[..4],
        [
            "Ana at 2026-03-10 12:00:00",
            "Noted Bo.",
            "Cy at 2026-03-10 12:01:30",
            "Scripted."
        ]
    );
    assert_eq!(
        [16, 17, 20].map(|step| text(&steps[step]["speaker"])),
        ["front", "repairs", "repairs"]
    );

    let mut problems = vec![
        "13 warning unused-reply call.json:17",
        "14 error unsupported-step call.json:18",
        "15 warning unscripted-request call.json:19",
    ];
    if !app.follows_the_state {
        problems.insert(0, "11 note skipped call.json:15");
    }
    assert_eq!(ran.problems(), problems);

    let finding = &ran.json()["findings"][0];
    assert_eq!(finding["kind"], "context-first");
    assert!(text(&finding["file"]).ends_with(app.shared));
    assert_eq!(
        finding["line"],
        line_with(&project, app.shared, "You are serving")
    );
}

fn nothing_is_reached_and_no_real_key_is_held(app: &App) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = format!("http://{}", server.local_addr().unwrap());
    let project = app.project();
    project.write(
        ".env",
        format!("SHOP=Corner\nOPENAI_API_KEY=sk-from-the-file\nOPENAI_BASE_URL={address}/v1\n"),
    );
    let steps = json!([
        {"caller": "Hello"},
        {"tool": "look", "args": {"at": "keys"}},
        {"tool": "look", "args": {"at": address}},
        {"agent": "It is shut."},
    ]);
    project.write("call.json", json!({ "steps": steps }).to_string());
    let mut command = command(&project, &["run", app.file, "call.json", "--json"]);
    let ran = Ran::from(
        command
            .env("OPENAI_API_KEY", "sk-from-the-shell")
            .output()
            .unwrap(),
    );

    assert_eq!(app.results(ran.exits(1))[0], "Corner made-up-by-cutline");
    let line = line_with(&project, app.shared, "(at)");
    let refused = format!("3 error network-refused {}:{line}", app.shared);
    assert!(ran.problems().contains(&refused), "{:?}", ran.problems());
    assert_has(&ran.stdout, &["127.0.0.1", "--network"]);
    assert!(!(ran.stdout + &ran.stderr).contains("sk-from-the"));
    assert!(server.accept().is_err());
}

fn a_second_play_gives_the_same_transcript(app: &App) {
    let project = app.project();
    let call = json!({"steps": [
        {"caller": "Roll.", "expect": {"view_has": ["nobody at the desk"]}},
        {"tool": "look", "args": {"at": "dice"}},
        {"tool": "look", "args": {"at": "clock"}},
        {"agent": "Done."},
    ]});
    for name in ["one", "two"] {
        project.write(&format!("calls/{name}.json"), call.to_string());
    }
    run(&project, &["check", app.file, "--update"])
        .exits(0)
        .prints(&["2 calls, 3 of 3 tools opened"]);
    let [one, two] = ["one", "two"].map(|name| {
        project
            .read(&format!("calls/{name}.transcript.txt"))
            .unwrap()
    });
    assert_has(&one, &["nobody at 2026-01-05 12:00:00"]);
    assert_eq!(one.replace("two", "one"), two.replace("two", "one"));

    edit(&project, app.shared, "at the desk", "at the till");
    let mut rules = run(&project, &["check", app.file, "--json"])
        .exits(1)
        .findings();
    rules.sort();
    let rules = Vec::from_iter(rules.iter().map(|found| found.split(' ').nth(1).unwrap()));
    assert_eq!(rules, ["expectation", "expectation", "transcript-drift"]);
}

fn a_mistake_is_an_error_at_its_line(app: &App) {
    let project = app.project();
    edit(&project, app.shared, "visit.name =", "visit.lost.name =");
    let steps =
        json!([{"caller": "Hi"}, {"tool": "note", "args": {"name": "bo"}}, {"agent": "Oh."}]);
    let ran = app.play(&project, steps.clone(), &[]);
    let line = line_with(&project, app.shared, "visit.lost");
    let failed = format!("2 error tool-failed {}:{line}", app.shared);
    assert!(ran.exits(1).problems().contains(&failed), "{}", ran.stderr);

    edit(&project, app.shared, "dotenv", "no_such_package");
    let line = line_with(&project, app.shared, "no_such_package");
    app.play(&project, steps, &[]).is_refused(&[
        &format!("{}:{line}", app.shared),
        "no_such_package",
        "install",
    ]);
}

fn a_real_model_gets_the_apps_own_body(app: &App) {
    let server = StandIn::replying([
        Turn::default().calls("note", json!({"name": "bo"})),
        Turn::says("Hello, Bo."),
    ]);
    let project = app.project();
    project.write("call.json", r#"{"steps": [{"caller": "It is Bo."}]}"#);
    let args = ["live", app.file, "call.json", "-o", "out.json"];
    let mut live = command(&project, &args);
    live.args(["--base-url", &server.url()]);
    Ran::from(
        live.env("OPENAI_API_KEY", "sk-made-up-0123456789")
            .output()
            .unwrap(),
    )
    .exits(0);

    let log = run(&project, &["run", app.file, "out.json", "--requests"]);
    assert!(!log.exits(0).stderr.contains("outdated"), "{}", log.stderr);
    let logged = Vec::from_iter(
        log.stdout
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["request"].take()),
    );
    let asked = server.asked();
    assert_eq!((logged.len(), asked.len()), (2, 2));
    for (mut logged, asked) in logged.into_iter().zip(&asked) {
        // A provider does not know the ids that cutline gave its replies.
        for item in logged["input"].as_array_mut().into_iter().flatten() {
            item.as_object_mut().unwrap().shift_remove("id");
        }
        for field in ["tools", "instructions", "input", "messages"] {
            assert_eq!(logged[field], asked.body[field], "{field}");
        }
    }
    assert_has(&asked[1].body.to_string(), &["serving Bo", "Noted Bo."]);
}
