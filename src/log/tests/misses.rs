//! The ways in which people lose their cache, each as a small log.

use serde_json::{Value, json};

use super::{at, chat, claude, last_bill, marked, page, plus, text, trace, why};
use crate::billing::{Bill, Cause};

fn asking(system: &str) -> Value {
    claude(marked(text(system)), &[text("Where are the maps?")])
}

fn with_tools(names: &[&str]) -> Value {
    let tool = |name| json!({ "name": name, "description": "Looks it up.", "input_schema": { "type": "object" } });
    plus(
        &asking(&page(100)),
        "tools",
        names.iter().map(tool).collect(),
    )
}

fn tool_round(arguments: Value, result: &str, later: &[Value]) -> Value {
    let call = json!({ "type": "tool_use", "id": "t1", "name": "findLoan", "input": arguments });
    let result = json!({ "type": "tool_result", "tool_use_id": "t1", "content": result });
    let blocks = [&[text("Is my atlas due?"), call, result], later].concat();
    plus(
        &claude(marked(text(&page(100))), &blocks),
        "cache_control",
        json!({ "type": "ephemeral" }),
    )
}

fn sides(bill: &Bill) -> (&str, &str) {
    let miss = bill.miss.as_ref().unwrap();
    (
        miss.before.as_deref().unwrap(),
        miss.after.as_deref().unwrap(),
    )
}

#[test]
fn a_clock_time_in_the_system_text() {
    let system = |time| format!("It is {time}.\n{}", page(100));
    let times = ["09:14", "09:15"];
    for log in [
        times.map(|time| asking(&system(time))),
        times.map(|time| chat("gpt-4.1", &system(time), &["Hello"])),
    ] {
        let bill = last_bill(&log);
        assert_eq!(
            (why(&bill), bill.read),
            (Some((Cause::Changed, "system")), 0)
        );
        let (before, after) = sides(&bill);
        assert!(
            before.starts_with("It is 09:14") && after.starts_with("It is 09:15"),
            "{before} {after}"
        );
    }
}

#[test]
fn tools_in_another_order() {
    let bill = last_bill(&[
        with_tools(&["find", "renew"]),
        with_tools(&["renew", "find"]),
    ]);
    assert_eq!(
        (why(&bill), bill.read),
        (Some((Cause::Changed, "definitions")), 0)
    );
    assert!(sides(&bill).0.contains("find") && sides(&bill).1.contains("renew"));
}

#[test]
fn a_tool_added() {
    for before in [&["find"][..], &[]] {
        let bill = last_bill(&[
            with_tools(before),
            with_tools(&[before, &["renew"]].concat()),
        ]);
        assert_eq!(
            (why(&bill), bill.read),
            (Some((Cause::Changed, "definitions")), 0)
        );
        assert!(sides(&bill).1.contains("renew"));
    }
}

#[test]
fn tool_arguments_with_their_keys_reordered() {
    let first = tool_round(
        json!({ "card": 7, "title": "Atlas" }),
        "Due on Friday.",
        &[],
    );
    let second = tool_round(
        json!({ "title": "Atlas", "card": 7 }),
        "Due on Friday.",
        &[text("Friday."), text("Thanks.")],
    );
    let bill = last_bill(&[first, second]);
    assert_eq!(why(&bill), Some((Cause::Changed, "messages")));
    assert_eq!(
        sides(&bill),
        (
            r#"{"card":7,"title":"Atlas"}"#,
            r#"{"title":"Atlas","card":7}"#
        )
    );
    assert!(bill.read > 1024, "the system text is still read");
}

#[test]
fn per_turn_context_ahead_of_the_history() {
    let first = claude(
        marked(text(&page(100))),
        &[text("Loans: 1"), text("Noted."), marked(text("Renew it."))],
    );
    let later = [
        text("Loans: 2"),
        text("Noted."),
        text("Renew it."),
        text("Done."),
        marked(text("And the other?")),
    ];
    let bill = last_bill(&[first, claude(marked(text(&page(100))), &later)]);
    assert_eq!(
        (why(&bill), sides(&bill)),
        (Some((Cause::Changed, "messages")), ("Loans: 1", "Loans: 2"))
    );
}

#[test]
fn a_marker_on_a_block_that_changes() {
    let bill = last_bill(
        &["Maps?", "Fines?"].map(|question| claude(text(&page(100)), &[marked(text(question))])),
    );
    assert_eq!(
        (why(&bill), bill.read),
        (Some((Cause::Changed, "messages")), 0)
    );
}

#[test]
fn no_marker_at_all() {
    let request = claude(text(&page(100)), &[text("Maps?")]);
    let bill = last_bill(&[request.clone(), request]);
    assert_eq!(
        (why(&bill), bill.fresh),
        (Some((Cause::NoMarker, "")), bill.total)
    );
}

#[test]
fn an_old_tool_result_trimmed() {
    let second = tool_round(json!({}), "[trimmed]", &[text("Friday."), text("Thanks.")]);
    let bill = last_bill(&[tool_round(json!({}), &page(20), &[]), second]);
    assert_eq!(
        (why(&bill), sides(&bill).1),
        (Some((Cause::Changed, "messages")), "[trimmed]")
    );
}

#[test]
fn a_pause_past_the_lifetime() {
    for request in [asking(&page(100)), chat("gpt-4o", &page(100), &["Maps?"])] {
        let dated = |time| json!({ "request": request, "time": time });
        let bill = last_bill(&[
            dated("2026-03-03T12:00:00Z"),
            dated("2026-03-03T13:06:00+01:00"),
        ]);
        assert_eq!((why(&bill), bill.read), (Some((Cause::Expired, "")), 0));
        assert!(
            bill.miss
                .unwrap()
                .sentence()
                .starts_with("6 min passed and the cache lasts 5 min")
        );
        assert_eq!(
            why(&last_bill(&[at(1000.0, &request), at(1299.0, &request)])),
            None
        );
    }
}

#[test]
fn twenty_positions_between_markers() {
    let grown_by = |blocks: usize| {
        let mut all: Vec<_> = (0..=blocks)
            .map(|turn| text(&format!("Turn {turn}")))
            .collect();
        all[blocks] = marked(all[blocks].take());
        claude(text(&page(100)), &all)
    };
    assert_eq!(why(&last_bill(&[grown_by(0), grown_by(19)])), None);
    assert_eq!(
        why(&last_bill(&[grown_by(0), grown_by(20)])),
        Some((Cause::OutOfReach, ""))
    );
}

#[test]
fn a_prefix_under_the_minimum() {
    for request in [
        asking(&page(10)),
        chat("gpt-4o", &page(10), &["Maps?"]),
        chat("gpt-6-sol", &page(10), &["Maps?"]),
    ] {
        let bill = last_bill(&[request.clone(), request]);
        assert_eq!(
            (why(&bill), bill.fresh),
            (Some((Cause::BelowMinimum, "")), bill.total)
        );
    }
}

#[test]
fn another_model() {
    let request = asking(&page(100));
    let bill = last_bill(&[
        request.clone(),
        plus(&request, "model", json!("claude-opus-5-5")),
    ]);
    assert_eq!(
        (why(&bill), bill.read),
        (Some((Cause::ModelChanged, "")), 0)
    );
}

#[test]
fn interleaved_conversations_are_each_held_against_their_own() {
    let (library, garage) = (page(100), "Tyres are changed on Mondays. ".repeat(200));
    let talk = |system: &str, texts: &[&str]| chat("gpt-6-sol", system, texts);
    let trace = trace(&[
        talk(&library, &["Maps?"]),
        talk(&garage, &["Tyres?"]),
        talk(&library, &["Maps?", "Upstairs.", "Thanks."]),
        talk(&format!("Today is Friday. {garage}"), &["Brakes?"]),
    ]);
    let found: Vec<_> = trace
        .ledger
        .entries
        .iter()
        .map(|entry| (entry.compared_with, why(&entry.bill)))
        .collect();
    let (cold, changed) = (Some((Cause::Cold, "")), Some((Cause::Changed, "system")));
    assert_eq!(
        found,
        [
            (None, cold),
            (None, cold),
            (Some(0), None),
            (Some(1), changed)
        ]
    );
}
