//! The order in which a log is replayed, and which earlier request a miss is held against.

use serde_json::{Value, json};

use super::{causes, chat, claude, each, plus};
use crate::cli::tests::trace::bodies::{lines, page, text, traced};

#[test]
fn a_time_under_any_of_its_names_and_in_any_form() {
    for (key, times) in [
        (
            "timestamp",
            json!(["2026-03-03T09:20:46Z", "2026-03-03T09:30:46Z"]),
        ),
        (
            "startTime",
            json!([1_772_528_400_000_u64, 1_772_529_000_000_u64]),
        ),
        (
            "time",
            json!(["2026-03-03 09:20:46.8", "2026-03-03 09:30:46,812"]),
        ),
    ] {
        let log = [0, 1].map(|index| json!({ "request": claude(&["Maps?"]), key: times[index] }));
        assert_eq!(causes(&log), json!(["cold", "expired"]), "{key}");
    }
}

#[test]
fn a_log_is_replayed_in_the_order_of_its_times() {
    let turns = ["Maps?", "Upstairs.", "Atlases?", "Also.", "Thanks."];
    let line = |time: u32, count: usize| json!({ "time": time, "request": plus(claude(&turns[..count]), "cache_control", json!({})) });
    for (log, order) in [
        ([line(9, 5), line(1, 3), line(1, 1)], [3, 2, 1]),
        ([line(1, 1), line(9, 5), line(5, 3)], [1, 3, 2]),
    ] {
        assert_eq!(
            (causes(&log), each(&log, "/line")),
            (json!(["cold", null, null]), order.map(Value::from).into())
        );
    }
}

#[test]
fn a_log_with_no_times_shows_no_expiry_however_long() {
    let mut log = vec![chat("gpt-4o", "Be brief.", &["Tyres?"]); 400];
    log.insert(0, claude(&["Maps?"]));
    log.push(claude(&["Maps?"]));
    assert_eq!(causes(&log)[401], Value::Null);
}

#[test]
fn a_new_conversation_on_the_same_system_text_is_no_miss() {
    let long = page(30);
    let first = ["Maps?", &long, "Thanks."];
    let auto = |turns: &[&str]| plus(claude(turns), "cache_control", json!({}));
    assert_eq!(
        causes(&[auto(&first), auto(&["Fines?"])]),
        json!(["cold", null])
    );
    for model in ["gpt-4.1", "llama.cpp"] {
        assert_eq!(
            causes(&[
                chat(model, &page(100), &first),
                chat(model, &page(100), &["Fines?"])
            ]),
            json!(["cold", null])
        );
    }
    let unmarked = [
        chat("gpt-6-sol", &page(100), &first),
        chat("gpt-6-sol", &page(100), &["Fines?"]),
    ];
    assert_eq!(causes(&unmarked), json!(["cold", "cold"]));
    assert_eq!(
        traced(lines(&unmarked))["findings"][0]["remedy"],
        "put a marker on messages[0], the last block that conversations share"
    );
}

#[test]
fn passing_text_at_the_end_is_no_miss_where_any_prefix_is_read() {
    let with_view = |turns: &[&str]| {
        let mut body = chat("llama.cpp", &page(20), turns);
        body["messages"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "role": "user", "content": "Ask for their card." }));
        body
    };
    assert_eq!(
        causes(&[
            with_view(&["Maps?"]),
            with_view(&["Maps?", "Upstairs.", "Thanks."])
        ]),
        json!(["cold", null])
    );
}

#[test]
fn a_changed_or_dropped_start_of_the_first_reply_is_a_miss() {
    let long = page(30);
    let auto = |turns: &[&str]| plus(claude(turns), "cache_control", json!({}));
    let mut thinking = auto(&["Maps?", "Upstairs.", &long]);
    thinking["messages"][1]["content"] =
        json!([{ "type": "thinking", "thinking": "Hm.", "signature": "s" }, text("Upstairs.")]);
    for second in [auto(&["Maps?", "Above.", &long]), thinking] {
        let log = [
            auto(&["Maps?"]),
            second,
            auto(&["Maps?", "Upstairs.", &long, "Yes.", "Thanks."]),
        ];
        assert_eq!(
            (causes(&log), each(&log, "/compared_with")[2].clone()),
            (json!(["cold", null, "changed"]), json!(1))
        );
    }
}
