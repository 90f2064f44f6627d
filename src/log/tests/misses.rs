//! The edges of a miss. Each fault that has a finding is tested with it, in `tests/in_process`.

use serde_json::{Value, json};

use super::{at, chat, claude, last_bill, marked, page, text, trace, why};
use crate::billing::Cause;

fn asking(system: &str) -> Value {
    claude(marked(text(system)), &[text("Where are the maps?")])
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
