//! Requests that name an earlier reply in place of their history.

use serde_json::{Value, json};

use super::{causes, counts, each, plus};
use crate::cli::tests::trace::bodies::{lines, page, traced};

fn said(role: &str, text: &str) -> Value {
    json!({ "role": role, "content": text })
}

fn asked(input: &[Value]) -> Value {
    json!({ "model": "gpt-4.1", "input": input })
}

fn after(id: &str, input: &[Value]) -> Value {
    plus(asked(input), "previous_response_id", json!(id))
}

#[test]
fn the_earlier_items_and_the_reply_are_put_back_in_any_order_of_lines() {
    let call =
        json!({ "type": "function_call", "call_id": "c", "name": "find", "arguments": "{}" });
    let result = json!({ "type": "function_call_output", "call_id": "c", "output": "Upstairs." });
    let items = [
        said("system", &page(100)),
        said("user", "Maps?"),
        call,
        result,
        said("assistant", "Upstairs."),
        said("user", "Thanks."),
    ];
    let first = plus(
        asked(&items[..2]),
        "instructions",
        json!("Greet the caller."),
    );
    let mut log = vec![
        json!({ "time": 1, "request": first, "response": { "id": "a", "output": [items[2]] } }),
        json!({ "time": 2, "request": after("a", &items[2..4]), "response": { "id": "b", "output": [items[4]] } }),
        json!({ "time": 3, "request": after("b", &items[5..]) }),
    ];
    let whole = [first, asked(&items[..4]), asked(&items)];
    for _ in 0..2 {
        assert_eq!(counts(&log, "total"), counts(&whole, "total"));
        assert_eq!(counts(&log, "read"), counts(&whole, "read"));
        assert_eq!(each(&log, "/partial"), [false; 3]);
        log.reverse();
    }
}

#[test]
fn a_log_without_ids_is_followed_in_order_and_says_so() {
    let log = [
        asked(&[said("system", &page(100))]),
        after("a", &[said("user", "Maps?")]),
    ];
    assert!(counts(&log, "read")[1] > 1024);
    assert_eq!(each(&log, "/partial"), [false, true]);
    assert_eq!(traced(lines(&log))["lost"][1]["what"], "reply-ids");
}

#[test]
fn a_reply_that_the_log_lacks_leaves_a_partial_count_which_is_not_below_the_minimum() {
    let other =
        json!({ "request": asked(&[said("system", &page(100))]), "response": { "id": "a" } });
    let log = [other, after("z", &[said("user", "Maps?")])];
    assert!(counts(&log, "total")[1] < 20);
    assert_eq!(causes(&log), json!(["cold", "unknown"]));
}

#[test]
fn an_interaction_goes_on_from_the_steps_of_the_one_before() {
    let step = |kind: &str, text: &str| json!({ "type": kind, "content": [{ "type": "text", "text": text }] });
    let steps = [
        step("user_input", "Maps?"),
        step("model_output", "Upstairs."),
        step("user_input", "Thanks."),
    ];
    let asked = |input: Value| json!({ "model": "gemini-3.5-flash", "system_instruction": page(20), "input": input });
    let log = [
        json!({ "request": asked(json!("Maps?")), "response": { "id": "a", "steps": [steps[1]] } }),
        plus(
            asked(json!("Thanks.")),
            "previous_interaction_id",
            json!("a"),
        ),
        asked(json!(steps)),
    ];
    let totals = counts(&log, "total");
    assert!(totals[0] > 300 && totals[1] == totals[2], "{totals:?}");
}
