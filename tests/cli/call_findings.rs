//! A call's findings, and its requests as a log.

use serde_json::{Value, json};

use crate::support::{Project, SAMPLES, assert_has, list, text};

const PAGE: &str = "'Maps are lent for two weeks. '.repeat(400)";

/// The knowledge page is on line 2, and the part of the view that may change on line 4.
fn desk(ahead_of_page: &str, in_view: &str) -> Project {
    let project = Project::tsx(&format!(
        "knowledge = {{ text: {ahead_of_page} + {PAGE} }};
         basket = 'nothing'; render() {{ return <><p>Hello.</p>
         <p>The basket has {{{in_view}}} in it.</p></>; }}"
    ));
    let turn = |basket| {
        let words = "Tell me more about that. ".repeat(30);
        [
            json!({"caller": words}),
            json!({"agent": "Certainly."}),
            json!({"set": {"basket": basket}}),
        ]
    };
    let steps = Value::from_iter(
        ["a pear", "some rye bread", "cheese"]
            .into_iter()
            .flat_map(turn),
    );
    project.write("calls/visit.json", json!({"steps": steps}).to_string());
    project
}

fn run_json(project: &Project, flags: &[&str]) -> Value {
    project
        .run(&[&["run", ".", "visit", "--json"], flags].concat())
        .exits(0)
        .json()
}

fn cost(ran: &Value) -> f64 {
    ran["totals"]["cost"].as_f64().unwrap()
}

/// The one finding must be at this line, and save what mending it does, within 2%. Gives the saving as it is printed.
#[track_caller]
fn assert_one_finding(ran: &Value, kind: &str, line: u32, truly_saved: f64) -> String {
    let [finding] = list(&ran["findings"]) else {
        panic!("{}", ran["findings"]);
    };
    assert_eq!(
        (text(&finding["kind"]), &finding["line"]),
        (kind, &json!(line))
    );
    assert!(text(&finding["file"]).ends_with("agent.tsx"));
    let saving = finding["saving"].as_f64().unwrap();
    assert!(
        (saving / truly_saved - 1.0).abs() < 0.02,
        "{saving}, not {truly_saved}"
    );
    format!("saves ≈${saving:.4}")
}

#[test]
fn a_clock_in_a_static_block_is_priced_at_its_line_and_stays_a_warning() {
    let project = desk("`It is ${new Date().toISOString()}. `", "this.basket");
    let mended = desk("'It is 2026-01-05T12:00:00.000Z. '", "this.basket");
    let saved = cost(&run_json(&project, &["--warm"])) - cost(&run_json(&mended, &["--warm"]));
    let saves = assert_one_finding(&run_json(&project, &[]), "clock", 2, saved);
    assert_eq!(run_json(&mended, &[])["findings"], json!([]));

    project.run(&["run", ".", "visit"]).prints(&[
        "agent.tsx:2",
        &saves,
        "follows another",
        "Remedy: ",
    ]);
    let checked = project.run(&["check", "--json"]);
    assert_eq!(checked.findings(), ["warning unstable-render agent.tsx:2"]);
    assert_has(text(&checked.json()["problems"][0]["hint"]), &[&saves]);
}

#[test]
fn a_view_that_loses_the_cache_is_a_priced_note_at_its_line() {
    let project = desk("''", "this.basket");
    let in_regions = run_json(&project, &[]);
    assert_eq!(in_regions["findings"], json!([]));
    project.write("cutline.toml", "layout = 'one-prompt'");
    let ran = run_json(&project, &[]);
    let saves = assert_one_finding(&ran, "context-first", 4, cost(&ran) - cost(&in_regions));
    assert_eq!(ran["findings"][0]["requests"], json!([1, 2]));

    project.run(&["run", ".", "visit"]).prints(&[
        "at view, agent.tsx:4",
        &saves,
        "`regions` layout",
    ]);
    project
        .run(&["run", ".", "visit", "--warm"])
        .prints(&[&saves, "from a cold start"]);
    let checked = project.run(&["check", "--strict", "--json"]);
    assert_eq!(
        checked.exits(0).findings(),
        ["note context-first agent.tsx:4"]
    );
    assert_has(text(&checked.json()["problems"][0]["hint"]), &[&saves]);

    // The page has no text of the call, and so not the finding's quotes.
    project
        .run(&["report", ".", "visit", "-o", "page.html"])
        .exits(0);
    let page = project.read("page.html").unwrap();
    assert_has(&page, &["view, agent.tsx:4", &saves, "Remedy:"]);
    assert!(!page.contains("pear"));

    project.write(
        "cutline.toml",
        "layout = 'one-prompt'\nallow = ['context-first']",
    );
    assert_eq!(run_json(&project, &[])["findings"], json!([]));
}

#[test]
fn a_wrong_text_is_a_note_at_the_line_that_wrote_it() {
    let project = Project::tsx(
        "opened = new Date().toISOString();
         /** Finds a map. */ @tool({}) find() { return `Shelf ${{}}, due ${undefined}`; }
         render() { return <><p>Hello.</p>
         <p>Today is {this.opened}.</p></>; }",
    );
    let steps = json!([
        {"caller": "Maps?"}, {"tool": "find"}, {"agent": "Upstairs."},
        {"wait": 200_000}, {"caller": "Still there?"}, {"agent": "Yes."},
    ]);
    project.write("calls/visit.json", json!({"steps": steps}).to_string());
    let mut found = project.run(&["check", "--json"]).findings();
    found.retain(|problem| problem.starts_with("note"));
    found.sort();
    assert_eq!(
        found,
        [
            "note bad-text agent.tsx:3",
            "note bad-text agent.tsx:3",
            "note stale-date agent.tsx:5"
        ]
    );
}

#[test]
fn a_long_call_says_how_many_requests_its_findings_cover() {
    let project = desk("''", "this.basket");
    let turn = |turn| {
        [
            json!({"set": {"basket": format!("{turn} figs")}}),
            json!({"caller": "More."}),
        ]
    };
    let steps = Value::from_iter((0..203).flat_map(turn));
    project.write("calls/visit.json", json!({"steps": steps}).to_string());
    project.write("cutline.toml", "layout = 'one-prompt'");
    assert_eq!(run_json(&project, &[])["findings_of_the_first"], 200);
    project
        .run(&["check"])
        .prints(&["in the first 200 requests"]);
}

#[test]
fn the_requests_of_a_call_are_traced_to_the_same_bill() {
    let project = Project::with(&[]);
    let mut call: Value = serde_json::from_str(
        &std::fs::read_to_string(format!("{SAMPLES}/vet-clinic/calls/a-moved-visit.json")).unwrap(),
    )
    .unwrap();
    let pause = [
        json!({"wait": 200_000}),
        json!({"caller": "Still there?"}),
        json!({"agent": "Yes."}),
    ];
    let steps = call["steps"].as_array_mut().unwrap();
    // They were written for one model.
    for step in steps.iter_mut() {
        step.as_object_mut().unwrap().remove("expect");
    }
    steps.splice(3..3, pause);
    project.write("call.json", call.to_string());
    let agent = format!("{SAMPLES}/vet-clinic");
    for model in [
        &["claude-sonnet-5-5"][..],
        &["gpt-4.1", "--api", "openai"],
        &["gpt-5.4", "--api", "responses"],
        &["gemini-2.5-flash"],
    ] {
        let run =
            |flag| project.run(&[&["run", &agent, "call.json", flag, "--model"], model].concat());
        let ran = run("--json").json();
        project.write("log.jsonl", &run("--requests").exits(0).stdout);
        let traced = project
            .run(&["trace", "log.jsonl", "--json"])
            .exits(0)
            .json();

        let mut requests = Vec::new();
        for step in list(&ran["steps"]) {
            assert_eq!(step["requests"][0], step["request"]);
            requests.extend(list(&step["requests"]));
        }
        assert_eq!(requests.len(), list(&traced["requests"]).len());
        assert!(
            requests
                .iter()
                .any(|request| request["miss"]["cause"] == "expired"),
            "{model:?}"
        );
        for (index, request) in requests.into_iter().enumerate() {
            let logged = &traced["requests"][index];
            assert_eq!(request["model"], logged["model"]);
            for figure in ["total", "read", "written", "output", "cost_all"] {
                assert_eq!(
                    request[figure], logged["predicted"][figure],
                    "{model:?}: {figure} of {index}"
                );
            }
        }
        assert_eq!(ran["totals"]["cost_all"], traced["totals"]["cost_all"]);
    }
}
