//! What the commands make of an app. That is the same for every framework, so the samples stand for all.

use serde_json::{Value, json};

use super::{copy_of, edit, line_with, run};
use crate::git;
use crate::support::{NONE, Project, SAMPLES, assert_has, list};

const CALL: &str = "boots-too-small";

fn returns_desk() -> Project {
    copy_of(format!("{SAMPLES}/returns-desk"))
}

fn cost(totals: &Value) -> f64 {
    totals["cost_all"].as_f64().unwrap()
}

#[test]
#[ignore = "needs the frameworks"]
fn the_samples_pass_a_strict_check() {
    for (sample, notes) in [("table-booking", 0), ("returns-desk", 1)] {
        let project = copy_of(format!("{SAMPLES}/{sample}"));
        let checked = run(&project, &["check", "--strict", "--json"]);
        assert_eq!(
            checked.exits(0).findings().len(),
            notes,
            "{}",
            checked.stdout
        );
        assert_eq!(checked.json()["agents"][0]["calls"], 2);
    }
}

#[test]
#[ignore = "needs the frameworks"]
fn a_greetings_cue_is_dynamic_and_a_handoff_resends_the_static_region() {
    let project = copy_of(format!("{SAMPLES}/table-booking"));
    let ran = run(&project, &["run", ".", "a-table-for-friday", "--json"]);
    let steps = ran.exits(0).steps();
    assert_eq!(steps[0]["resent"], json!(["definitions", "system", "tail"]));
    assert!(!list(&steps[2]["resent"]).contains(&json!("system")));
    assert_eq!(steps[6]["resent"], json!(["definitions", "system"]));
    assert_eq!(ran.json()["findings"], json!([]));
}

#[test]
#[ignore = "needs the frameworks"]
fn the_mended_sample_saves_what_the_finding_and_compare_promise() {
    let project = returns_desk();
    let faulty = run(&project, &["run", ".", CALL, "--json"]).exits(0).json();
    let mended = run(&project, &["run", "mended.py", CALL, "--json"]);
    assert_eq!(mended.exits(0).problems(), NONE);
    assert_eq!(mended.json()["findings"], json!([]));

    let [finding] = list(&faulty["findings"]) else {
        panic!("{}", faulty["findings"]);
    };
    assert_eq!(finding["kind"], "clock");
    assert_eq!(
        finding["line"],
        line_with(&project, "agent.py", "It is now")
    );
    let saved = cost(&faulty["totals"]) - cost(&mended.json()["totals"]);
    assert!((finding["saving"].as_f64().unwrap() / saved - 1.0).abs() < 0.05);

    let args = ["compare", ".", CALL, "--models", "gpt-5.4,gpt-5.4-mini"];
    let compared = run(&project, &[&args[..], &["--json"]].concat()).json();
    let [own, smaller] = list(&compared["models"]) else {
        panic!("{compared}");
    };
    assert_eq!(cost(own), cost(&faulty["totals"]));
    assert!(cost(smaller) < cost(own));
    assert!((cost(&compared["remedies"][0]) / cost(&mended.json()["totals"]) - 1.0).abs() < 0.05);
}

#[test]
#[ignore = "needs the frameworks"]
fn each_finding_points_at_the_line_that_wrote_its_text() {
    let project = returns_desk();
    let faulty = r#"rooms = ["The stock room is shut.", "The repair bench is open.", "The yard is for vans."]
    random.shuffle(rooms)
    head = f"Today is {OPENED:%Y-%m-%d}."
    sign = "Sign off as {clerk}, please."
    return "\n".join([head, sign, *rooms, POLICY, POLICY])"#;
    let returned = r#"return f"It is now {datetime.now():%A %d %B %Y, %H:%M:%S}.\n\n{POLICY}""#;
    edit(&project, "agent.py", returned, faulty);
    edit(
        &project,
        "agent.py",
        "\nPOLICY =",
        "\nimport random\nOPENED = datetime(2026, 1, 1)\nPOLICY =",
    );
    edit(
        &project,
        "shop.py",
        "Items: {items}.",
        "Items: {iter(items)}.",
    );

    let ran = run(&project, &["run", ".", "a-cracked-pole", "--json"])
        .exits(0)
        .json();
    let place = |finding: &Value| {
        let file = finding["file"]
            .as_str()
            .unwrap_or_default()
            .rsplit('/')
            .next()
            .unwrap();
        format!(
            "{} {file}:{}",
            finding["kind"].as_str().unwrap(),
            finding["line"]
        )
    };
    let found = Vec::from_iter(list(&ran["findings"]).iter().map(place)).join("\n");
    let at = |kind: &str, file: &str, words: &str| {
        format!("{kind} {file}:{}", line_with(&project, file, words))
    };
    assert_has(
        &found,
        &[
            &at("stale-date", "agent.py", "Today is"),
            &at("bad-text", "agent.py", "Sign off"),
            &at("line-order", "agent.py", "The stock room"),
            &at("bad-text", "shop.py", "Finds an order"),
            "duplicate policy.md:",
        ],
    );
}

#[test]
#[ignore = "needs the frameworks"]
fn its_requests_are_traced_to_the_same_bill() {
    let project = returns_desk();
    let ran = run(&project, &["run", ".", CALL, "--json"]).json();
    let log = run(&project, &["run", ".", CALL, "--requests"]);
    project.write("log.jsonl", &log.exits(0).stdout);
    let traced = project.run(&["trace", "log.jsonl", "--json"]).json();
    assert_eq!(cost(&traced["totals"]), cost(&ran["totals"]));
    assert_eq!(traced["findings"][0]["kind"], "clock");
}

#[test]
#[ignore = "needs the frameworks"]
fn diff_lists_each_edit_once_at_its_line() {
    let project = returns_desk();
    git::commit_all(&project.path("."));
    edit(&project, "policy.md", "30 days", "45 days");
    let diff = run(&project, &["diff", "--json"]).exits(0).json();
    let agent = &diff["agents"][0];
    let lines = Vec::from_iter(list(&agent["changes"]).iter().map(|change| &change["line"]));
    let edited = ["within 45 days", "until 45 days"];
    assert_eq!(
        json!(lines),
        json!(edited.map(|words| line_with(&project, "policy.md", words)))
    );
    assert_eq!(agent["source_edits"], json!([]));
    assert_eq!(agent["static_cache_lost"], true);
}

#[test]
#[ignore = "needs the frameworks"]
fn its_page_holds_the_authors_text_and_no_callers() {
    let project = super::OPENAI_AGENTS.project();
    let call = json!({"state": {"name": "Quill"}, "steps": [
        {"caller": "It is Quill."},
        {"tool": "note", "args": {"name": "quill rao"}},
        {"agent": "Hello, Quill."},
    ]});
    project.write("call.json", call.to_string());
    let args = [
        "report",
        "on_openai_agents.py",
        "call.json",
        "-o",
        "page.html",
    ];
    run(&project, &args).exits(0);
    let page = project.read("page.html").unwrap();
    assert_has(&page, &["serving", "guess", "context-first", "- note:"]);
    assert!(!page.to_lowercase().contains("quill"));
}

#[test]
#[ignore = "needs the frameworks"]
fn prompt_prints_the_first_request() {
    run(&returns_desk(), &["prompt", "."]).exits(0).prints(&[
        "definitions (static)",
        "- find_order: ",
        "You are the returns desk",
    ]);
}

#[test]
#[ignore = "needs the frameworks"]
fn a_call_with_no_request_names_no_model() {
    let project = returns_desk();
    project.write("empty.json", "{}");
    run(&project, &["run", ".", "empty.json"]).prints(&["0 requests", "no model was asked"]);
}

#[test]
fn what_needs_a_composed_agent_is_refused_before_anything_runs() {
    let project = returns_desk();
    let refused = |args: &[&str], why| project.run(args).is_refused(&[why]);
    refused(&["explore", "."], "needs a composed agent");
    refused(&["run", ".", CALL, "--layout", "one-prompt"], "--layout");
    refused(&["run", ".", CALL, "--warm"], "--warm");
}
