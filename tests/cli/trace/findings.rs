//! Each kind of finding. A saving is checked against a second log, in which the remedy has been applied by hand.

use serde_json::{Value, json};

use super::bodies::{asking, lines, marked, page, text, traced};
use crate::support::{Project, list};

/// The first `requests` turns of a conversation, of some 200 tokens each.
fn talk(requests: usize) -> Vec<String> {
    (0..2 * requests - 1)
        .map(|turn| {
            format!(
                "Turn {turn}. {}",
                format!("Tell me more of atlas {turn}, please. ").repeat(20)
            )
        })
        .collect()
}

/// A request with markers on its first system block and on its last message.
fn well_marked(system: &[&str], turns: &[String]) -> Value {
    let mut blocks: Vec<Value> = system.iter().map(|block| text(block)).collect();
    blocks[0] = marked(blocks[0].take());
    let mut body = asking(&blocks, turns);
    mark_message(&mut body, turns.len() - 1);
    body
}

fn mark_message(body: &mut Value, index: usize) {
    body["messages"][index]["content"][0]["cache_control"] = json!({ "type": "ephemeral" });
}

fn then_says(mut body: Value, block: Value) -> Value {
    body["messages"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "role": "user", "content": [block] }));
    body
}

fn five(request: impl Fn(usize) -> Value) -> Vec<Value> {
    (1..=5).map(request).collect()
}

fn cost(trace: &Value) -> f64 {
    trace["totals"]["cost"].as_f64().unwrap()
}

/// The log has this one finding, whose saving is what the mended log costs less. Returns the finding.
#[track_caller]
fn finds(log: &[Value], kind: &str, place: &str, requests: &[usize], mended: &[Value]) -> Value {
    let (trace, mended) = (traced(lines(log)), traced(lines(mended)));
    let [finding] = list(&trace["findings"]) else {
        panic!("{:#}", trace["findings"]);
    };
    assert_eq!(
        (&finding["kind"], &finding["where"], &finding["requests"]),
        (&json!(kind), &json!(place), &json!(requests))
    );
    let (saving, by_hand) = (
        finding["saving"].as_f64().unwrap(),
        cost(&trace) - cost(&mended),
    );
    assert!(
        by_hand != 0.0 && (saving - by_hand).abs() <= by_hand.abs() * 0.01,
        "{saving} against {by_hand}"
    );
    finding.clone()
}

#[test]
fn a_log_with_nothing_wrong_has_no_findings() {
    let mut log = five(|n| well_marked(&[&page(100)], &talk(n)));
    log.push(well_marked(&[&page(100)], &["Another caller.".to_owned()]));
    log.push(well_marked(
        &[&"Tyres are changed on Mondays. ".repeat(300)],
        &talk(1),
    ));
    assert_eq!(traced(lines(&log))["findings"], json!([]));
}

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
}

#[test]
fn tools_changed() {
    let all = five(|n| with_tools(n, &["find", "renew"]));
    let log = five(|n| with_tools(n, if n < 3 { &["find"] } else { &["find", "renew"] }));
    finds(&log, "tools-changed", "tools[1]", &[2], &all);
    let log = five(|n| with_tools(n, if n < 5 { &["find", "renew"] } else { &[] }));
    finds(&log, "tools-changed", "tools", &[4], &all);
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
    let request = &traced(lines(&log))["requests"][4];
    assert_eq!(
        (
            &request["compared_with"],
            &request["predicted"]["miss"]["cause"]
        ),
        (&json!(3), &json!("changed"))
    );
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
fn marker_on_passing_text() {
    for reminder in ["Reminder: # tasks are open.", "Reminder: be brief."] {
        let reminder = |n: usize| text(&reminder.replace('#', &n.to_string()));
        let log = five(|n| {
            then_says(
                asking(&[marked(text(&page(100)))], &talk(n)),
                marked(reminder(n)),
            )
        });
        let mended = five(|n| then_says(well_marked(&[&page(100)], &talk(n)), reminder(n)));
        finds(
            &log,
            "marker-on-passing-text",
            "messages[1]",
            &[1, 2, 3, 4],
            &mended,
        );
    }
}

#[test]
fn a_marker_only_on_each_callers_question() {
    let question = |n: usize| [format!("Shelf {n}?")];
    let log = five(|n| {
        let mut body = asking(&[text(&page(100))], &question(n));
        mark_message(&mut body, 0);
        body
    });
    finds(
        &log,
        "marker-on-passing-text",
        "messages[0]",
        &[1, 2, 3, 4],
        &five(|n| well_marked(&[&page(100)], &question(n))),
    );
}

#[test]
fn unmarked_tail_and_no_marker() {
    let mended = five(|n| well_marked(&[&page(100)], &talk(n)));
    let log = five(|n| asking(&[marked(text(&page(100)))], &talk(n)));
    finds(&log, "unmarked-tail", "messages[0]", &[1, 2, 3, 4], &mended);
    let log = five(|n| asking(&[text(&page(100))], &talk(n)));
    finds(&log, "no-marker", "system[0]", &[0, 1, 2, 3, 4], &mended);
}

#[test]
fn out_of_reach_and_parallel_calls_that_are_not() {
    let first = well_marked(&[&page(100)], &talk(3));
    let far = well_marked(&[&page(100)], &talk(14));
    let mut bridged = far.clone();
    mark_message(&mut bridged, 4);
    let finding = finds(
        &[first.clone(), far],
        "out-of-reach",
        "messages[4]",
        &[1],
        &[first.clone(), bridged],
    );
    assert!(
        finding["sentence"].as_str().unwrap().contains("22 blocks"),
        "{finding}"
    );

    let mut parallel = well_marked(&[&page(100)], &talk(4));
    parallel["messages"][5]["content"] = (0..14)
        .map(|id| json!({ "type": "tool_use", "id": id.to_string(), "name": "find", "input": {} }))
        .collect();
    parallel["messages"][6]["content"] = (0..14)
        .map(
            |id| json!({ "type": "tool_result", "tool_use_id": id.to_string(), "content": "Due." }),
        )
        .collect();
    parallel["cache_control"] = json!({ "type": "ephemeral" });
    let project = Project::with(&[("log", &lines(&[first, parallel]))]);
    project.run(&["trace", "log"]).prints(&[
        "No findings",
        "On line 2",
        "counts as one block",
        "not measured",
    ]);
}

#[test]
fn expired_where_the_longer_lifetime_pays_and_where_it_does_not() {
    for (pause, verdict) in [(600, "saves ≈$"), (7200, "would not pay")] {
        let log =
            five(|n| json!({ "time": n * pause, "request": well_marked(&[&page(100)], &talk(n)) }));
        let for_an_hour = |line: &Value| {
            line.to_string()
                .replace("\"ephemeral\"", "\"ephemeral\",\"ttl\":\"1h\"")
                .parse()
                .unwrap()
        };
        let mended: Vec<Value> = log.iter().map(for_an_hour).collect();
        finds(&log, "expired", "messages[0]", &[1, 2, 3, 4], &mended);

        let unpaused = traced(lines(&five(|n| well_marked(&[&page(100)], &talk(n)))));
        let lost = format!(
            "that cost ≈${:.4}",
            cost(&traced(lines(&log))) - cost(&unpaused)
        );
        Project::with(&[("log", &lines(&log))])
            .run(&["trace", "log"])
            .prints(&[verdict, &lost]);
    }
}

#[test]
fn below_minimum_pays_only_near_the_minimum() {
    let finding = |shelves: usize| {
        let trace = traced(lines(&five(|n| {
            well_marked(&[&page(shelves)], &[format!("Shelf {n}?")])
        })));
        assert_eq!(
            (
                list(&trace["findings"]).len(),
                &trace["findings"][0]["kind"]
            ),
            (1, &json!("below-minimum"))
        );
        (
            trace["findings"][0]["saving"].as_f64().unwrap(),
            cost(&trace),
        )
    };
    // At the minimum, the system text is written once and read four times.
    let padded = 1025.0 * (1.25 + 4.0 * 0.1) * 3.0 / 1e6;
    for (saving, cost) in [finding(45), finding(3)] {
        assert!(
            (cost - saving - padded).abs() < padded * 0.05,
            "{saving} of {cost}"
        );
    }
    assert!(finding(45).0 > 0.0 && finding(3).0 < 0.0);
}

#[test]
fn setting() {
    let steady = five(|n| with_tools(n, &["find"]));
    for (field, value) in [
        ("tool_choice", json!({ "type": "none" })),
        ("model", json!("claude-opus-4-8")),
    ] {
        let mut log = steady.clone();
        for body in &mut log[3..] {
            body[field] = value.clone();
        }
        finds(&log, "setting", field, &[3], &steady);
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

#[test]
fn a_fault_behind_another_is_found_and_priced_with_it() {
    let log = five(|n| asking(&[text(&format!("It is 09:1{n}.\n{}", page(100)))], &talk(n)));
    let mended = five(|n| {
        then_says(
            well_marked(&[&page(100)], &talk(n)),
            text(&format!("It is 09:1{n}.")),
        )
    });
    let trace = traced(lines(&log));
    let kinds: Vec<_> = list(&trace["findings"])
        .iter()
        .map(|finding| &finding["kind"])
        .collect();
    assert_eq!(kinds, ["clock", "no-marker"]);
    let by_hand = cost(&trace) - cost(&traced(lines(&mended)));
    assert!((trace["saving_together"].as_f64().unwrap() - by_hand).abs() < by_hand * 0.01);
    Project::with(&[("log", &lines(&log))])
        .run(&["trace", "log"])
        .prints(&["would not pay alone", "Together"]);
}

#[test]
fn the_dearest_comes_first_and_a_fault_in_every_request_is_said_once() {
    let mut log: Vec<Value> = (0..120)
        .map(|n| {
            well_marked(
                &[&format!("Request {n}.\n{}", page(100))],
                &["Maps?".to_owned()],
            )
        })
        .collect();
    let garage = "Tyres are changed on Mondays. ".repeat(300);
    log.splice(..0, five(|n| asking(&[marked(text(&garage))], &talk(n))));
    let project = Project::with(&[("log", &lines(&log))]);
    let ran = project.run(&["trace", "log"]);
    let place = |part: &str| {
        ran.stdout
            .find(part)
            .unwrap_or_else(|| panic!("{part}: {}", ran.stdout))
    };
    assert!(
        place("1. clock") < place("2. unmarked-tail")
            && place("2. unmarked-tail") < place("line  model")
    );
    assert!(ran.stdout.lines().count() < 50, "{}", ran.stdout);
    assert!(
        project
            .run(&["trace", "log", "--all"])
            .stdout
            .lines()
            .count()
            > 125
    );
}

#[test]
fn with_no_price_the_saving_is_null_and_given_in_tokens() {
    let mut log = five(|n| well_marked(&[&format!("It is 09:1{n}.\n{}", page(100))], &talk(n)));
    log.iter_mut()
        .for_each(|body| body["model"] = json!("vllm"));
    let finding = &traced(lines(&log))["findings"][0];
    assert_eq!(
        (&finding["kind"], &finding["saving"]),
        (&json!("clock"), &Value::Null)
    );
    assert!(finding["tokens_saved"].as_u64() > Some(4 * 1500));
}
