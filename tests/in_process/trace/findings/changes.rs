//! Findings in what a request says: its text, its tools and its settings.

use serde_json::{Value, json};

use super::{finds, five, mark_message, misses, quotes, talk, then_says, well_marked};
use crate::cli::tests::support::list;
use crate::cli::tests::trace::bodies::{lines, page, text, traced};

#[test]
fn clock() {
    for (what, line) in [
        ("a time", "It is 09:1#."),
        ("a date", "Today is 2026-03-0#."),
        ("a counter or an id", "Session ab#f."),
    ] {
        let line = |n: usize| line.replace('#', &n.to_string());
        let log = five(|n| well_marked(&[&format!("{}\n{}", line(n), page(100))], &talk(n)));
        let mended = five(|n| then_says(well_marked(&[&page(100)], &talk(n)), text(&line(n))));
        let finding = finds(&log, "clock", "system[0]", &[1, 2, 3, 4], &mended);
        let predicted = misses(&log, 1, "system");
        quotes(&predicted, &line(1), &line(2));
        assert_eq!(predicted["read"], 0);
        assert!(
            finding["sentence"].as_str().unwrap().starts_with(what),
            "{finding}"
        );
    }
}

#[test]
fn a_clock_on_a_model_that_needs_no_markers() {
    let chat = |system: String, last: String| json!({ "model": "gpt-4.1", "messages": [{ "role": "system", "content": system }, { "role": "user", "content": last }] });
    let log = five(|n| {
        chat(
            format!("It is 09:1{n}.\n{}", page(200)),
            format!("Shelf {n}?"),
        )
    });
    let mended = five(|n| chat(page(200), format!("Shelf {n}?\nIt is 09:1{n}.")));
    finds(&log, "clock", "messages[0]", &[1, 2, 3, 4], &mended);
    assert_eq!(misses(&log, 1, "system")["read"], 0);
}

#[test]
fn context_first() {
    let memory = |n: usize| format!("You remember:{}", "\n- Likes sea charts.".repeat(1 + n / 3));
    let log = five(|n| well_marked(&[&page(100), &memory(n)], &talk(n)));
    let mended = five(|n| then_says(well_marked(&[&page(100)], &talk(n)), text(&memory(n))));
    assert_eq!(
        finds(&log, "context-first", "system[1]", &[2], &mended)["remedy"],
        "put system[1] after the history"
    );

    let mood = |n: usize| {
        format!(
            "The reader is {}.",
            ["calm", "brisk", "lost", "cross", "glad"][n - 1]
        )
    };
    let log = five(|n| {
        let mut body = well_marked(&[&page(100)], &talk(n));
        body["messages"]
            .as_array_mut()
            .unwrap()
            .insert(0, json!({ "role": "user", "content": mood(n) }));
        body
    });
    let mended = five(|n| then_says(well_marked(&[&page(100)], &talk(n)), text(&mood(n))));
    finds(&log, "context-first", "messages[0]", &[1, 2, 3, 4], &mended);
    quotes(&misses(&log, 1, "messages"), "calm", "brisk");
}

fn with_tools(n: usize, names: &[&str]) -> Value {
    let mut body = well_marked(&[&page(100)], &talk(n));
    body["tools"] = names
        .iter()
        .map(|name| json!({ "name": name, "input_schema": { "type": "object", "properties": {} } }))
        .collect();
    body
}

#[test]
fn tool_order_even_where_an_older_request_had_the_same_order() {
    let log = five(|n| {
        with_tools(
            n,
            if n % 2 == 0 {
                &["renew", "find"]
            } else {
                &["find", "renew"]
            },
        )
    });
    let finding = finds(
        &log,
        "tool-order",
        "tools[0]",
        &[1, 2, 3, 4],
        &five(|n| with_tools(n, &["find", "renew"])),
    );
    assert_eq!(
        (&finding["before"], &finding["after"]),
        (&json!("find, renew"), &json!("renew, find"))
    );
    let predicted = misses(&log, 1, "definitions");
    quotes(&predicted, "find", "renew");
    assert_eq!(predicted["read"], 0);
}

#[test]
fn tools_changed() {
    let all = five(|n| with_tools(n, &["find", "renew"]));
    let log = five(|n| with_tools(n, if n < 3 { &["find"] } else { &["find", "renew"] }));
    finds(&log, "tools-changed", "tools[1]", &[2], &all);
    quotes(&misses(&log, 2, "definitions"), "", "renew");
    let log = five(|n| with_tools(n, if n < 5 { &["find", "renew"] } else { &[] }));
    finds(&log, "tools-changed", "tools", &[4], &all);
    let first_tool = [with_tools(1, &[]), with_tools(2, &["renew"])];
    quotes(&misses(&first_tool, 1, "definitions"), "", "renew");
}

/// A conversation whose first reply is a tool call.
fn with_call(n: usize, arguments: Value, result: &str) -> Value {
    let mut body = well_marked(&[&page(100)], &talk(n + 1));
    body["messages"][1]["content"] =
        json!([{ "type": "tool_use", "id": "t1", "name": "find", "input": arguments }]);
    body["messages"][2]["content"] =
        json!([{ "type": "tool_result", "tool_use_id": "t1", "content": result }]);
    mark_message(&mut body, 2 * n);
    body
}

#[test]
fn key_order_in_the_first_reply() {
    let (sent, sorted) = (
        json!({ "title": "Atlas", "card": 7 }),
        json!({ "card": 7, "title": "Atlas" }),
    );
    let opening = well_marked(&[&page(100)], &talk(1));
    let log = [
        vec![opening.clone()],
        five(|n| with_call(n, if n < 4 { &sent } else { &sorted }.clone(), "Due.")),
    ]
    .concat();
    let mended = [vec![opening], five(|n| with_call(n, sent.clone(), "Due."))].concat();
    finds(&log, "key-order", "messages[1]", &[4], &mended);
    assert_eq!(traced(lines(&log))["requests"][4]["compared_with"], 3);
    let predicted = misses(&log, 4, "messages");
    quotes(&predicted, &sent.to_string(), &sorted.to_string());
    assert!(predicted["read"].as_u64() > Some(1024));
}

#[test]
fn history_rewritten() {
    let log = five(|n| with_call(n, json!({}), &page(if n < 4 { 10 } else { 1 })));
    let finding = finds(
        &log,
        "history-rewritten",
        "messages[2]",
        &[3],
        &five(|n| with_call(n, json!({}), &page(10))),
    );
    assert!(finding["sentence"].as_str().unwrap().contains("trimmed"));
    quotes(&misses(&log, 3, "messages"), "Shelf 1", "two weeks.");

    let window = five(|n| well_marked(&[&page(100)], &talk(n)[2 * n.saturating_sub(3)..]));
    finds(
        &window,
        "history-rewritten",
        "messages[0]",
        &[3, 4],
        &five(|n| well_marked(&[&page(100)], &talk(n))),
    );
}

#[test]
fn setting() {
    let steady = five(|n| with_tools(n, &["find"]));
    for (field, value, why) in [
        ("tool_choice", json!({ "type": "none" }), "messages"),
        ("model", json!("claude-opus-4-8"), "model-changed"),
    ] {
        let mut log = steady.clone();
        for body in &mut log[3..] {
            body[field] = value.clone();
        }
        finds(&log, "setting", field, &[3], &steady);
        misses(&log, 3, why);
    }
}

#[test]
fn bad_text() {
    let system = format!(
        "{}\nThey live in {{{{TOWN}}}}. Their name is undefined. Never write `{{{{this}}}}`.",
        page(100)
    );
    let trace = traced(lines(&five(|n| well_marked(&[&system], &talk(n)))));
    let [finding] = list(&trace["findings"]) else {
        panic!("{trace}")
    };
    assert_eq!(
        (&finding["kind"], &finding["where"], &finding["saving"]),
        (&json!("bad-text"), &json!("system[0]"), &json!(0.0))
    );
    assert!(
        finding["sentence"]
            .as_str()
            .unwrap()
            .ends_with("`{{TOWN}}`, `undefined`"),
        "{finding}"
    );

    let order = |quote: &str| {
        [well_marked(
            &[&page(100)],
            &[format!("Sum up {{{quote}id{quote}: 1}}. It is undefined.")],
        )]
    };
    finds(
        &order("&quot;"),
        "bad-text",
        "messages[0]",
        &[0],
        &order("\""),
    );
}
