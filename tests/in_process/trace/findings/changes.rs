//! Findings in what a request says: its text, its tools and its settings.

use serde_json::{Value, json};

use super::{
    chat, finds, five, is_quiet, mark_message, misses, only_finding, quotes, rules, says, talk,
    then_says, tools, well_marked, with,
};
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
fn a_record_of_reading_past_a_clock_hides_no_fault() {
    let with_a_note = |n: usize| {
        let mut turns = talk(n);
        turns.last_mut().unwrap().push_str(&format!(" Note {n}."));
        well_marked(&[&format!("It is 09:1{n}.\n{}", page(100))], &turns)
    };
    let recorded = |n: usize| {
        let usage = json!({ "input_tokens": 10, "cache_read_input_tokens": 1700 + 400 * n });
        json!({ "request": with_a_note(n), "response": { "usage": usage } })
    };
    let kinds = |log: Vec<Value>| {
        let findings = traced(lines(&log))["findings"].take();
        let findings = findings.as_array().unwrap().iter();
        Vec::from_iter(findings.map(|finding| finding["kind"].clone()))
    };
    let unrecorded = kinds(five(with_a_note));
    assert!(unrecorded.len() > 1, "{unrecorded:?}");
    assert_eq!(kinds(five(recorded)), unrecorded);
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
    with(well_marked(&[&page(100)], &talk(n)), "tools", tools(names))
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
    let finding = finds(&log, "tools-changed", "tools", &[4], &all);
    // On Claude it would lose the history.
    assert!(!finding["remedy"].to_string().contains("tool_choice"));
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
fn line_order_in_the_system_text_and_in_a_description() {
    let shuffled = |n: usize, joint: &str| {
        let mut rooms = ["attic", "cellar", "gallery", "porch", "tower"];
        rooms.rotate_left(n % 5);
        rooms.join(joint)
    };
    for joint in ["\n", ", "] {
        let asking = |n, order| {
            well_marked(
                &[&format!(
                    "Rooms: {}.\n{}",
                    shuffled(order, joint),
                    page(100)
                )],
                &talk(n),
            )
        };
        let finding = finds(
            &five(|n| asking(n, n)),
            "line-order",
            "system[0]",
            &[1, 2, 3, 4],
            &five(|n| asking(n, 0)),
        );
        says(&finding, "after", "gallery");

        let asking = |n, order| {
            let mut body = with_tools(n, &["find"]);
            body["tools"][0]["description"] =
                json!(format!("Searches\n{}", shuffled(order, joint)));
            body
        };
        finds(
            &five(|n| asking(n, n)),
            "line-order",
            "tools[0]",
            &[1, 2, 3, 4],
            &five(|n| asking(n, 0)),
        );
    }
}

#[test]
fn notes_that_pile_up_in_the_system_text_are_one_finding() {
    let note = |n: usize| {
        format!(
            "The reader has moved to the {} room.",
            ["red", "blue", "green", "grey"][n - 2]
        )
    };
    let mended = five(|n| {
        let mut body = well_marked(&[&page(100)], &talk(n));
        for turn in 2..=n {
            let parts = body["messages"][2 * turn - 2]["content"]
                .as_array_mut()
                .unwrap();
            parts.insert(0, text(&note(turn)));
        }
        body
    });
    let blocks = |n: usize| Vec::from_iter([page(100)].into_iter().chain((2..=n).map(note)));
    let apart = five(|n| {
        well_marked(
            &Vec::from_iter(blocks(n).iter().map(String::as_str)),
            &talk(n),
        )
    });
    let finding = finds(&apart, "context-first", "system[1]", &[1, 2, 3, 4], &mended);
    says(&finding, "remedy", "where it was said");
    let joined = five(|n| well_marked(&[&blocks(n).join("\n")], &talk(n)));
    finds(
        &joined,
        "context-first",
        "system[0]",
        &[1, 2, 3, 4],
        &mended,
    );
}

#[test]
fn several_blocks_of_context_are_one_finding() {
    let found = |n: usize| {
        ["maps", "globes"].map(|what| {
            format!(
                "{} on {what}.",
                ["Little", "Much", "More", "Less", "Nothing"][n - 1]
            )
        })
    };
    let log = five(|n| well_marked(&[&page(100), &found(n)[0], &found(n)[1]], &talk(n)));
    let mended = five(|n| {
        found(n)
            .iter()
            .map(|one| text(one))
            .fold(well_marked(&[&page(100)], &talk(n)), then_says)
    });
    finds(&log, "context-first", "system[1]", &[1, 2, 3, 4], &mended);
}

#[test]
fn context_that_dwarfs_the_instructions_is_no_handoff() {
    let found =
        |n: usize| rules(8).replace("Rule", ["Clause", "Item", "Point", "Term", "Note"][n - 1]);
    let turns = |n| {
        Vec::from_iter(
            talk(n)
                .iter()
                .map(|turn| format!("{turn}{}", "Go on. ".repeat(300))),
        )
    };
    let log = five(|n| {
        well_marked(
            &[&format!(
                "You answer from these passages alone.\n{}",
                found(n)
            )],
            &turns(n),
        )
    });
    assert_eq!(only_finding(&log)["kind"], "context-first");
}

#[test]
fn words_that_are_sent_with_a_turn_and_not_stored() {
    let asking = |n: usize, is_stored: bool| {
        let mut turns = talk(n);
        let first = if is_stored { 0 } else { turns.len() - 1 };
        turns[first..]
            .iter_mut()
            .step_by(2)
            .for_each(|turn| *turn += "\nAnswer in one line.");
        chat("gpt-6-sol", &page(100), &turns)
    };
    let finding = finds(
        &five(|n| asking(n, false)),
        "history-rewritten",
        "messages[1]",
        &[1, 2, 3, 4],
        &five(|n| asking(n, true)),
    );
    says(&finding, "before", "Answer in one line.");
    says(&finding, "remedy", "as it was sent");
}

#[test]
fn a_callers_data_goes_last_in_the_system_text() {
    let calls = |request: &dyn Fn(&str, &[String]) -> Value| {
        let call = |name: &str| {
            let turns = Vec::from_iter(
                talk(2)
                    .iter()
                    .map(|turn| format!("{name} {turn}").replace("atlas", name)),
            );
            [1, 3].map(|count| request(&format!("The reader is {name}."), &turns[..count]))
        };
        ["Ines", "Piotr", "Wen"].map(call).concat()
    };
    let log = calls(&|reader, turns| well_marked(&[&format!("{reader}\n{}", page(100))], turns));
    let mended = calls(&|reader, turns| well_marked(&[&page(100), reader], turns));
    says(
        &finds(&log, "context-first", "system[0]", &[2, 4], &mended),
        "remedy",
        "last in the system text",
    );
    is_quiet(&mended);
}
