//! `diff --live`

use serde_json::{Value, json};

use super::judge::{is_for_the_judge, verdict};
use super::stand_in::{StandIn, Turn};
use super::{DESK, ask};
use crate::git;
use crate::support::{Project, tsx};

const POLITE: &str = "Ask for the card politely.";

/// The desk is committed with one view, and now has the other.
fn edited(then: &str, now: &str, expect: Value) -> Project {
    let desk = |view: &str| tsx("", &DESK.replace("Ask for the card.", view));
    let project = Project::with(&[("agent.tsx", &desk(then))]);
    git::commit_all(&project.path("."));
    project.write("agent.tsx", desk(now));
    let steps = json!([{ "caller": "Hello", "expect": expect }]);
    project.write("calls/first.json", json!({ "steps": steps }).to_string());
    project.write(
        "calls/expects-nothing.json",
        r#"{"steps": [{"caller": "Hi"}]}"#,
    );
    project
}

/// A model that is polite when it is told to be, and a judge that can tell.
fn obedient() -> StandIn {
    StandIn::with(|asked| {
        let body = asked.body.to_string();
        match (is_for_the_judge(asked), body.contains(POLITE)) {
            (true, _) => verdict(body.contains("Card, please."), "It is in the words."),
            (false, true) => Turn::says("Card, please."),
            (false, false) => Turn::says("Card, Quill."),
        }
    })
}

#[test]
fn it_shows_the_passes_on_both_sides_and_fails_only_on_a_real_fall() {
    let expect = json!({ "says": "please" });
    let (mended, server) = (edited("Ask.", POLITE, expect.clone()), obedient());
    let offline = ask(&mended, &server, &["diff", "--json"]);
    assert!(server.asked().is_empty() && offline.json().get("live").is_none());

    let live = &ask(&mended, &server, &["diff", "--live", "--json"])
        .exits(0)
        .json()["live"];
    let call = &live["calls"][0];
    assert_eq!(
        json!([
            call["before"]["passed"],
            call["after"]["passed"],
            call["shift"],
            live["requests"]
        ]),
        json!([0, 5, "better", 10])
    );
    assert_eq!(call["before"]["faults"][0]["runs"], 5);

    let broken = edited(POLITE, "Ask.", expect);
    ask(&broken, &server, &["diff", "--live"])
        .exits(1)
        .prints(&[
            "5 of 5       0 of 5  worse (p = 0.008)",
            "now, in 5 runs: expected the agent to say \"please\"",
            "Card, Quill.",
        ]);
    ask(&broken, &server, &["diff", "--live", "--repeat", "3"])
        .exits(0)
        .prints(&[
            "3 of 3       0 of 3  could be chance (p = 0.100)",
            "Under 4 runs a side",
        ]);
    for format in ["markdown", "github"] {
        let ran = ask(&broken, &server, &["diff", "--live", "--format", format]);
        ran.exits(1).prints(&["5 of 5", "worse (p = 0.008)"]);
        assert!(!ran.stdout.contains("Quill"), "{format}");
    }
}

#[test]
fn both_sides_have_todays_judge_and_todays_rules() {
    let project = edited("Ask.", POLITE, json!({ "judge": "The agent is polite." }));
    let settings = "model = 'claude-haiku-4-5'\n[[always]]\nview_lacks = 'Ask.'";
    project.write("cutline.toml", settings);
    let server = obedient();
    let ran = ask(
        &project,
        &server,
        &["diff", "--live", "--repeat", "1", "--jobs", "1"],
    );
    ran.exits(0).prints(&[
        "before, in 1 run: the view must not have \"Ask.\"",
        "its reason: It is in the words.",
    ]);
    let (haiku, sonnet) = ("claude-haiku-4-5", "claude-sonnet-5-5");
    let models = server
        .asked()
        .into_iter()
        .map(|asked| asked.body["model"].clone());
    assert_eq!(Vec::from_iter(models), [haiku, haiku, sonnet, haiku]);
}

#[test]
fn the_sides_share_one_budget_and_take_turns_at_it() {
    let (project, server) = (
        edited("Ask.", POLITE, json!({ "says": "please" })),
        obedient(),
    );
    let args = ["diff", "--live", "--jobs", "1", "--budget", "0.004"];
    let ran = ask(&project, &server, &args);
    ran.exits(1).says(&["error[over-budget]"]);
    ran.prints(&["0 of 2       2 of 2  could be chance", "6 runs not played"]);
}

#[test]
fn runs_with_no_verdict_are_not_compared() {
    let project = edited("Ask.", POLITE, json!({ "judge": "The agent is polite." }));
    let ran = ask(
        &project,
        &StandIn::replying([]),
        &["diff", "--live", "--repeat", "2"],
    );
    ran.exits(2).prints(&["not compared; 4 runs not checked"]);
}

#[test]
fn nothing_is_spent_on_an_agent_that_has_no_base() {
    let (project, server) = (edited("'", POLITE, json!({ "says": "please" })), obedient());
    let ran = ask(&project, &server, &["diff", "--live"]);
    ran.exits(0)
        .prints(&["does not load at the base, were not sent"]);
    assert!(server.asked().is_empty());
}

#[test]
#[ignore = "needs Python"]
fn outside_the_sandbox_each_side_runs_its_own_tools() {
    let members = "@tool\ndef hours(self) -> str:\n    '''Gives the hours.'''\n    import data.hours\n    return data.hours.TEXT";
    let project = Project::python(members, "Help.");
    project.write("desk/data/hours.py", "TEXT = 'Nine to five'");
    git::commit_all(&project.path("."));
    project.write("desk/data/hours.py", "TEXT = 'Ten to six'");
    let steps = json!([{ "caller": "When?", "expect": { "says": "ten" } }]);
    project.write(
        "desk/calls/when.json",
        json!({ "steps": steps }).to_string(),
    );
    let server = StandIn::with(|asked| {
        let body = asked.body.to_string();
        let result = ["Nine to five", "Ten to six"]
            .into_iter()
            .find(|one| body.contains(one));
        result.map_or(Turn::default().calls("hours", json!({})), Turn::says)
    });
    let ran = ask(&project, &server, &["diff", "--live", "--repeat", "1"]);
    ran.exits(0)
        .prints(&["0 of 1       1 of 1", "said \"Nine to five\""]);
}
