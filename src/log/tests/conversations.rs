//! Telling conversations apart, and working out each request's regions.

use serde_json::{Value, json};

use super::{chat, trace};
use crate::log::timeline_of;
use crate::timeline::Part;

/// The lines of each conversation.
fn conversations(log: &[Value]) -> Vec<Vec<u32>> {
    let (timeline, _) = timeline_of(&trace(log).ledger);
    let mut lines = vec![Vec::new(); timeline.last().conversation + 1];
    for (frame, exchange) in timeline.frames.iter().zip(&timeline.exchanges) {
        lines[frame.conversation].push(exchange.line.unwrap());
    }
    lines
}

fn asking(turns: &[&str]) -> Value {
    chat("gpt-4.1", "You work at a library.", turns)
}

#[test]
fn interleaved_conversations_are_kept_apart_even_where_they_start_alike() {
    let maps = ["Hello", "How can I help?", "Maps?", "Upstairs.", "Thanks."];
    let fines = ["Hello", "How can I help?", "A fine.", "Two euros.", "Paid."];
    let log = [1, 3, 5]
        .map(|turns| [asking(&maps[..turns]), asking(&fines[..turns])])
        .concat();
    let found = conversations(&log);
    let later: Vec<_> = found.iter().map(|lines| &lines[1..]).collect();
    assert!(
        later == [[3, 5], [4, 6]] || later == [[4, 6], [3, 5]],
        "{found:?}"
    );
}

#[test]
fn a_retry_and_a_trimmed_history_stay_in_their_conversation_and_a_side_call_does_not() {
    let turns = [
        "Maps?",
        "Upstairs.",
        "And atlases?",
        "Beside them.",
        "May I borrow one?",
    ];
    let log = [
        asking(&turns[..1]),
        asking(&turns[..3]),
        asking(&turns[..3]),
        chat("gpt-4.1-mini", "Give the talk a title.", &["Maps?"]),
        asking(&turns[2..]),
    ];
    assert_eq!(conversations(&log), [vec![1, 2, 3, 5], vec![4]]);
}

#[test]
fn the_tail_is_what_the_next_request_drops_and_a_part_is_resent_when_it_differs() {
    let request = |system: &str, turns: &[&str], tail: &str| {
        let mut body = chat("gpt-4.1", system, turns);
        let messages = body["messages"].as_array_mut().unwrap();
        messages.push(json!({ "role": "system", "content": tail }));
        body
    };
    let turns = ["Maps?", "Upstairs.", "Thanks.", "Welcome.", "Bye."];
    let log = [
        request("Be brief.", &turns[..1], "Ask for a card."),
        request("Be brief.", &turns[..3], "Ask for a card."),
        request("Be kind.", &turns, "Say goodbye."),
    ];
    let (timeline, ledger) = timeline_of(&trace(&log).ledger);
    let resent = |step| {
        Vec::from_iter(
            timeline
                .parts()
                .filter(|part| timeline.is_resent(step, *part)),
        )
    };
    assert_eq!(
        [resent(1), resent(2)],
        [vec![], vec![Part::System, Part::Tail]]
    );
    let last = timeline.last();
    assert_eq!(
        (last.blocks.text(Part::Tail), last.history.turns().len()),
        ("Say goodbye.", 5)
    );

    let bill = &ledger.at(2).bill;
    let tokens = [Part::System, Part::History, Part::Tail].map(|part| bill.share(part).total());
    assert!(tokens.iter().all(|tokens| *tokens > 0), "{tokens:?}");
    assert_eq!(tokens.iter().sum::<u64>(), bill.total);
}
