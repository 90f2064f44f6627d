//! Expectations on replies, `check --live` and `compare --live`.

use std::sync::{Barrier, Condvar, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use super::stand_in::{INPUT, READ, StandIn, Turn};
use super::{DESK, ask, callers, desk};
use crate::support::{Project, Ran, assert_has, list, text};

fn with_call(path: &str, call: Value) -> Project {
    let project = Project::tsx(DESK);
    project.write(path, format!("{call:#}"));
    project
}

fn expecting(expect: Value) -> Project {
    let steps = json!([{ "caller": "Hello", "expect": expect }, { "agent": "Written." }]);
    with_call("calls/first.json", json!({ "steps": steps }))
}

fn errors(ran: &Ran) -> Vec<String> {
    let json = ran.json();
    let errors = list(&json["problems"])
        .iter()
        .filter(|problem| problem["severity"] == "error");
    errors
        .map(|problem| text(&problem["message"]).to_owned())
        .collect()
}

#[test]
fn check_holds_a_callers_expectations_against_the_replies_up_to_the_next_turn() {
    let check = |expect: Value| {
        let steps = json!([
            { "caller": "Hello", "expect": expect },
            { "tool": "hours" }, { "agent": "We’re  OPEN at nine." },
            { "caller": "Card 7" }, { "tool": "find", "args": { "card": "7" } }, { "agent": "Found." },
        ]);
        errors(&with_call("calls/first.json", json!({ "steps": steps })).run(&["check", "--json"]))
    };
    let met = json!({
        "tools": ["hours"], "not_tools": "find", "says": ["we're open"], "says_any": ["ten", "nine"], "not": ["found"],
    });
    assert_eq!(check(met), [""; 0]);
    let unmet = json!({ "tools": ["find"], "not_tools": ["hours"], "says": ["Found"], "says_any": ["a b", "c"], "not": ["nine"] });
    let wanted = [
        "expected `find` to be called",
        "expected `hours` not to be called",
        "expected the agent to say \"Found\"",
        "expected the agent to say one of \"a b\", \"c\"",
        "expected the agent not to say \"nine\"",
    ];
    assert_eq!(check(unmet), wanted);
}

#[test]
fn an_expectation_of_replies_needs_a_callers_step_and_is_not_passed_without_a_reply() {
    let project = desk(json!([]));
    let misplaced = project.play(json!([{ "agent": "Hi", "expect": { "says": ["Hi"] } }]));
    misplaced.is_refused(&["`says` is about the replies to a caller's turn"]);
    let unanswered = project.play(json!([{ "caller": "Hi", "expect": { "says": ["Hi"] } }]));
    unanswered
        .exits(0)
        .says(&["note[skipped]", "is not checked"]);
}

#[test]
fn check_live_reports_k_of_n_and_any_failure_exits_1() {
    let project = expecting(json!({ "says": ["goodbye"] }));
    project.write(
        "calls/expects-nothing.json",
        json!({ "steps": callers(&["Hello"]) }).to_string(),
    );
    let server = StandIn::replying([]);
    ask(&project, &server, &["check"]).exits(1);
    assert!(server.asked().is_empty(), "nothing is sent unasked");
    ask(&project, &server, &["check", "--live"])
        .exits(0)
        .prints(&["first: 1 of 1 passed"]);

    let server = StandIn::replying([Turn::says("No."), Turn::says("Never.")]);
    let ran = ask(
        &project,
        &server,
        &["check", "--live", "--repeat", "5", "--json"],
    );
    assert_eq!(
        errors(ran.exits(1)),
        ["expected the agent to say \"goodbye\", in 2 of 5 live runs"]
    );
    let live = &ran.json()["live"];
    assert_eq!(
        json!([
            live["calls"][0]["passed"],
            live["calls"][0]["runs"],
            live["requests"]
        ]),
        json!([3, 5, 5])
    );
}

#[test]
fn calls_are_played_four_at_a_time() {
    // No request is answered until four are waiting.
    let four = Barrier::new(4);
    let server = StandIn::with(move |_| {
        four.wait();
        Turn::says("Goodbye.")
    });
    let project = expecting(json!({ "says": ["goodbye"] }));
    let ran = ask(
        &project,
        &server,
        &["check", "--live", "--repeat", "8", "--stall", "6"],
    );
    ran.exits(0).prints(&["8 of 8 passed"]);
}

#[test]
#[ignore = "needs Ruby"]
fn an_agent_that_is_not_sandboxed_plays_one_call_at_a_time_unless_asked() {
    let project = Project::ruby("", "Help.");
    let call = json!({ "steps": [{ "caller": "Hello", "expect": { "says": "one" } }] });
    project.write("desk/calls/first.json", call.to_string());
    // Each request is held for a while, and told whether another came in the meantime.
    let waiting = Mutex::new(0);
    let arrived = Condvar::new();
    let server = StandIn::with(move |_| {
        let mut count = waiting.lock().unwrap();
        *count += 1;
        arrived.notify_all();
        let (mut count, _) = arrived
            .wait_timeout_while(count, Duration::from_secs(2), |count| *count < 2)
            .unwrap();
        let is_alone = *count == 1;
        *count -= i32::from(is_alone);
        Turn::says(if is_alone { "One." } else { "Two." })
    });
    let check = ["check", "--live", "--repeat", "2"];
    ask(&project, &server, &check)
        .exits(0)
        .prints(&["2 of 2 passed"]);

    let two = Barrier::new(2);
    let server = StandIn::with(move |_| {
        two.wait();
        Turn::says("One.")
    });
    ask(
        &project,
        &server,
        &[&check[..], &["--jobs", "2", "--stall", "6"]].concat(),
    )
    .exits(0);
}

#[test]
fn one_budget_holds_across_repeats_and_jobs() {
    let project = expecting(json!({ "says": ["goodbye"] }));
    // The third reply reaches the budget. Each other job may have a request on its way by then.
    for (jobs, most) in [("1", 3), ("4", 6)] {
        let server = StandIn::replying([]);
        let ran = ask(
            &project,
            &server,
            &[
                "check", "--live", "--repeat", "50", "--jobs", jobs, "--budget", "0.003",
            ],
        );
        ran.exits(1)
            .prints(&["error[over-budget]", "of 50 not run"]);
        assert!((3..=most).contains(&server.asked().len()), "{jobs}");
    }
}

#[test]
fn a_provider_that_refuses_stops_the_check_and_is_quoted_once() {
    let server = StandIn::with(|_| Turn::refuses(401, "Wrong key"));
    let ran = ask(
        &expecting(json!({ "not": ["sorry"] })),
        &server,
        &["check", "--live", "--repeat", "20"],
    );
    assert_eq!(ran.exits(2).stdout.matches("Wrong key").count(), 1);
    assert!(server.asked().len() <= 4 && !ran.stdout.contains("passed"));
}

#[test]
fn a_goldens_expect_and_then_are_checked_and_what_needs_a_real_call_is_listed() {
    let golden = json!({
        "name": "renewal",
        "memory": ["Likes maps"],
        "expect": { "tools": ["renew"], "not": ["sorry"], "judges": ["polite"] },
        "turns": [
            { "say": "Card 7", "then": [{ "tool": "find", "args": { "card": "7" } }, { "nothing_else": true }] },
            { "say": "Renew it", "then": [{ "no_tool": "hours" }, { "reply": { "says": "renewed", "within_ms": 900 } }] },
        ],
    });
    let project = with_call("test/goldens/renewal.json", golden);
    let check = |turns: [Turn; 4]| {
        ask(
            &project,
            &StandIn::replying(turns),
            &["check", "--live", "--json"],
        )
    };
    let calls = |tool, args| Turn::default().calls(tool, args);

    let find = calls("find", json!({ "card": "7", "more": 1 }));
    let good = check([
        find,
        Turn::says("Found."),
        calls("renew", json!({ "title": "A" })),
        Turn::says("Renewed."),
    ]);
    let result = &good.exits(0).json()["live"]["calls"][0];
    assert_eq!(
        json!([result["passed"], result["not_checked"]]),
        json!([1, ["judges", "within_ms"]])
    );

    let wrong = calls("find", json!({ "card": "8" })).calls("hours", "");
    let bad = check([
        wrong,
        Turn::says("Renewed."),
        calls("hours", json!({})),
        Turn::says("Sorry."),
    ]);
    let wanted = [
        "expected `renew` to be called",
        "expected the agent not to say \"sorry\"",
        "expected `find` to be called with {\"card\":\"7\"}",
        "expected no other tool to be called",
        "expected `hours` not to be called",
        "expected the agent to say \"renewed\"",
    ];
    assert_eq!(
        errors(bad.exits(1)),
        wanted.map(|message| format!("{message}, in 1 of 1 live run"))
    );
}

#[test]
fn a_tool_that_only_a_real_call_offers_is_not_checked() {
    let golden = json!({
        "turns": [{ "say": "My fine?", "then": [{ "tool": "transfer_to_fines" }, { "no_tool": "hours" }] }],
        "expect": { "tools": ["transfer_to_fines", "end_call"] },
    });
    let project = with_call("test/goldens/fine.json", golden);
    let server = StandIn::replying([Turn::says("One moment.")]);
    let ran = ask(&project, &server, &["check", "--live"]);
    ran.exits(0)
        .prints(&["not checked: end_call, transfer_to_fines"]);
}

#[test]
fn a_golden_that_only_pinecalls_judges_could_check_is_not_asked_and_not_passed() {
    let project = with_call(
        "test/goldens/polite.json",
        json!({ "input": ["Hello"], "expect": { "judges": ["polite"] } }),
    );
    let server = StandIn::replying([]);
    let ran = ask(&project, &server, &["check", "--live"]);
    ran.exits(0).prints(&["polite: not checked: judges"]);
    assert!(server.asked().is_empty() && !ran.stdout.contains("passed"));
}

#[test]
fn compare_live_sends_the_written_call_in_each_layout_from_a_cold_cache() {
    let project = desk(json!([{ "caller": "One" }, { "agent": "Written." }, { "caller": "Two" }]));
    let server = StandIn::replying([]);
    let json = ask(
        &project,
        &server,
        &["compare", ".", "call.json", "--live", "--json"],
    )
    .exits(0)
    .json();
    for layout in list(&json["layouts"]) {
        let recorded = &layout["recorded"];
        assert_eq!(
            json!([recorded["total"], recorded["read"], recorded["written"]]),
            json!([2 * INPUT, 2 * READ, null])
        );
        assert!(recorded["first_token_ms"].is_u64() && layout["total"].is_u64());
    }
    let asked = server.asked();
    let mut starts: Vec<_> = asked
        .iter()
        .map(|asked| &text(&asked.body["system"][0]["text"])[..9])
        .collect();
    starts.dedup();
    assert_eq!(
        (asked.len(), starts.len()),
        (10, 5),
        "a layout's requests start alike, and unlike any other's"
    );
    assert_has(&asked[1].body.to_string(), &["Written."]);

    let ran = ask(
        &project,
        &server,
        &["compare", ".", "call.json", "--live", "--budget", "0.003"],
    );
    ran.exits(1)
        .prints(&["quickest", "2,000", "open-tools       not measured"]);
}
