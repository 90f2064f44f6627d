//! Findings in which the model reads something wrong, whatever that costs.

use serde_json::{Value, json};

use super::{
    at, chat, finds, five, is_quiet, mark_message, only_finding, rules, says, talk, tools,
    well_marked, with,
};
use crate::cli::tests::trace::bodies::{asking, marked, page, text};

fn with_result(result: &str) -> [Value; 1] {
    let mut body = well_marked(&[&page(100)], &talk(2));
    body["messages"][1]["content"] =
        json!([{ "type": "tool_use", "id": "t1", "name": "find", "input": {} }]);
    body["messages"][2]["content"] =
        json!([{ "type": "tool_result", "tool_use_id": "t1", "content": result }]);
    mark_message(&mut body, 2);
    [body]
}

#[test]
fn bad_text_in_the_system_text_a_description_and_a_result() {
    let system = format!(
        "{}\nThey live in {{{{TOWN}}}}. Their name is undefined. Never write `{{{{this}}}}`.",
        page(100)
    );
    let finding = only_finding(&five(|n| well_marked(&[&system], &talk(n))));
    assert_eq!(
        (&finding["kind"], &finding["where"], &finding["saving"]),
        (&json!("bad-text"), &json!("system[0]"), &json!(0.0))
    );
    says(&finding, "sentence", "`{{TOWN}}`, `undefined`");

    let mut described = tools(&["find"]);
    described[0]["input_schema"]["properties"]["room"] =
        json!({ "description": "A room of {branch}." });
    let finding = only_finding(&[with(
        well_marked(&[&page(100)], &talk(1)),
        "tools",
        described,
    )]);
    says(&finding, "sentence", "tools[0]: `{branch}`");

    let finding = only_finding(&with_result("Due: [object Promise]"));
    says(&finding, "sentence", "messages[2]: `[object Promise]`");
}

#[test]
fn entities_escapes_and_base64_are_priced() {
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

    let (escaped, plain) = (r"\u5730\u56f3\u306f\u4e8c\u968e ", "地図は二階 ");
    finds(
        &with_result(&escaped.repeat(40)),
        "bad-text",
        "messages[2]",
        &[0],
        &with_result(&plain.repeat(40)),
    );

    let scan = format!("Cover: {} (front)", "R0lGODlh+A9/".repeat(300));
    finds(
        &with_result(&scan),
        "bad-text",
        "messages[2]",
        &[0],
        &with_result("Cover:  (front)"),
    );
}

#[test]
fn duplicate_turns_and_history() {
    let sound = five(|n| well_marked(&[&page(100)], &talk(n)));
    let again = |n: usize, repeated: std::ops::Range<usize>| {
        let mut body = asking(&[marked(text(&page(100)))], &talk(n));
        let messages = body["messages"].as_array_mut().unwrap();
        messages.splice(repeated.end..repeated.end, messages[repeated].to_vec());
        let last = messages.len() - 1;
        mark_message(&mut body, last);
        body
    };
    let finding = finds(
        &five(|n| again(n, 2 * n - 2..2 * n - 1)),
        "duplicate",
        "messages[1]",
        &[0, 1, 2, 3, 4],
        &sound,
    );
    says(
        &finding,
        "sentence",
        "the last user message repeats the one before it, in 5 of 5",
    );
    let finding = finds(
        &five(|n| again(n, 0..2 * n - 2)),
        "duplicate",
        "messages[2]",
        &[1, 2, 3, 4],
        &sound,
    );
    says(&finding, "sentence", "up to 8 earlier messages");
}

#[test]
fn duplicate_system_text_and_passages() {
    for once in [page(100), "Maps are lent for two weeks. ".repeat(200)] {
        let log = five(|n| well_marked(&[&vec![once.clone(); n].join("\n\n")], &talk(n)));
        let finding = finds(
            &log,
            "duplicate",
            "system[0]",
            &[1, 2, 3, 4],
            &five(|n| well_marked(&[&once], &talk(n))),
        );
        says(&finding, "sentence", "holds itself up to 5 times");
    }
    let everything = [0, 1, 2, 3, 4];
    let sound = five(|n| well_marked(&[&page(100)], &talk(n)));
    finds(
        &five(|n| well_marked(&[&page(100), &page(100)], &talk(n))),
        "duplicate",
        "system[1]",
        &everything,
        &sound,
    );

    let once = format!("{}\n{}", rules(20), page(100));
    let log = five(|n| well_marked(&[&format!("{once}\n{}", rules(20))], &talk(n)));
    let finding = finds(
        &log,
        "duplicate",
        "system[0]",
        &everything,
        &five(|n| well_marked(&[&once], &talk(n))),
    );
    says(&finding, "after", "Rule 0 lets");

    let twice = format!("{}\nAlso:\n{}", rules(20), rules(20));
    finds(
        &with_result(&twice),
        "duplicate",
        "messages[2]",
        &[0],
        &with_result(&format!("{}\nAlso:", rules(20))),
    );
}

#[test]
fn instructions_lost_in_a_call() {
    let sound = five(|n| well_marked(&[&page(100), &rules(5)], &talk(n)));
    let log = [
        &sound[..3],
        &five(|n| well_marked(&[&page(100)], &talk(n)))[3..],
    ]
    .concat();
    let finding = finds(&log, "instructions-lost", "system[1]", &[3, 4], &sound);
    says(
        &finding,
        "sentence",
        "55 words of instructions that system[1] had up to line 3 are gone from line 4 on",
    );
    says(&finding, "before", "Rule 0 lets");

    let mut log = five(|n| chat("gpt-5.4", "You work at the map desk.", &talk(n)));
    for body in &mut log[1..] {
        body["messages"].as_array_mut().unwrap().remove(0);
    }
    let finding = only_finding(&log);
    assert_eq!(
        (&finding["kind"], &finding["requests"]),
        (&json!("instructions-lost"), &json!([1, 2, 3, 4]))
    );
}

#[test]
fn instructions_lost_on_the_way_through_a_handoff() {
    let globes = |count: usize, turns: &[String]| well_marked(&[&rules(count)], turns);
    let log = [
        globes(160, &["Have you a globe?".to_owned()]),
        well_marked(&[&page(100)], &talk(1)),
        well_marked(&[&page(100)], &talk(2)),
        globes(100, &talk(3)),
        globes(100, &talk(4)),
    ];
    let finding = only_finding(&log);
    assert_eq!(
        (&finding["kind"], &finding["requests"]),
        (&json!("instructions-lost"), &json!([3, 4]))
    );
    says(&finding, "before", "Rule 100 lets");
}

#[test]
fn replies_missing() {
    let log = five(|n| {
        let mut body = chat("gpt-5.4", &page(100), &talk(n));
        body["messages"]
            .as_array_mut()
            .unwrap()
            .retain(|message| message["role"] != "assistant");
        at(n as f64 * 0.1, body)
    });
    let finding = only_finding(&log);
    assert_eq!(
        (&finding["kind"], &finding["requests"], &finding["saving"]),
        (
            &json!("replies-missing"),
            &json!([1, 2, 3, 4]),
            &Value::Null
        )
    );
    is_quiet(&log[..2]);
}

#[test]
fn stale_date_in_any_time_zone() {
    let on = |hours: f64| {
        let system = format!("Today is 1 June 2027.\n{}", page(100));
        five(|n| {
            at(
                if n < 4 { 0.0 } else { hours * 3600.0 },
                chat("gpt-5.4", &system, &talk(n)),
            )
        })
    };
    let finding = only_finding(&on(60.0));
    assert_eq!(
        (&finding["kind"], &finding["requests"]),
        (&json!("stale-date"), &json!([3, 4]))
    );
    says(
        &finding,
        "sentence",
        "today is 2027-06-01, in a request that was sent on 2027-06-03",
    );
    // It is still the first of June in Hawaii.
    is_quiet(&on(33.0));
    is_quiet(&Vec::from_iter(
        on(60.0).iter().map(|line| line["request"].clone()),
    ));
}
