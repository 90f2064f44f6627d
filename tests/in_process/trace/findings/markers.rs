//! Findings in how a request is cached: its markers, their lifetime and the minimum.

use serde_json::{Value, json};

use super::{
    at, chat, cost, finds, five, is_quiet, mark_message, misses, only_finding, rules, says, talk,
    then_says, well_marked, with,
};
use crate::cli::tests::support::Project;
use crate::cli::tests::trace::bodies::{asking, lines, marked, page, text, traced};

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
    assert_eq!(misses(&log, 1, "messages")["read"], 0);
}

#[test]
fn unmarked_tail_and_no_marker() {
    let mended = five(|n| well_marked(&[&page(100)], &talk(n)));
    let log = five(|n| asking(&[marked(text(&page(100)))], &talk(n)));
    finds(&log, "unmarked-tail", "messages[0]", &[1, 2, 3, 4], &mended);
    let log = five(|n| asking(&[text(&page(100))], &talk(n)));
    finds(&log, "no-marker", "system[0]", &[0, 1, 2, 3, 4], &mended);
    let predicted = misses(&log, 1, "no-marker");
    assert_eq!(predicted["fresh"], predicted["total"]);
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
    let log = [first, parallel];
    assert_eq!(
        traced(lines(&log))["requests"][1]["predicted"]["miss"],
        Value::Null
    );
    let project = Project::with(&[("log", &lines(&log))]);
    project.run(&["trace", "log"]).prints(&[
        "No findings",
        "On line 2",
        "counts as one block",
        "not measured",
    ]);
}

#[test]
fn expired_only_where_the_longer_lifetime_bridges_the_pause() {
    let log = five(|n| at(n as f64 * 600.0, well_marked(&[&page(100)], &talk(n))));
    let for_an_hour = |line: &Value| {
        let line = line
            .to_string()
            .replace("\"ephemeral\"", "\"ephemeral\",\"ttl\":\"1h\"");
        line.parse().unwrap()
    };
    let mended: Vec<Value> = log.iter().map(for_an_hour).collect();
    let finding = finds(&log, "expired", "messages[0]", &[1, 2, 3, 4], &mended);
    let unpaused = traced(lines(&five(|n| well_marked(&[&page(100)], &talk(n)))));
    let lost = cost(&traced(lines(&log))) - cost(&unpaused);
    says(&finding, "sentence", &format!("cost ≈${lost:.4}"));

    is_quiet(&five(|n| {
        at(
            if n < 4 { 0.0 } else { 9000.0 },
            well_marked(&[&page(100)], &talk(n)),
        )
    }));
}

#[test]
fn below_minimum_is_listed_only_where_the_padding_pays() {
    let asking = |n: usize, system: &str| asking(&[marked(text(system))], &[format!("Shelf {n}?")]);
    let log = five(|n| asking(n, &page(45)));
    let remedy = only_finding(&log)["remedy"].to_string();
    let tokens: usize = remedy
        .replace(|sign: char| !sign.is_ascii_digit(), "")
        .parse()
        .unwrap();
    let padded = format!("{}{}", "map ".repeat(tokens + 1), page(45));
    finds(
        &log,
        "below-minimum",
        "system[0]",
        &[0, 1, 2, 3, 4],
        &five(|n| asking(n, &padded)),
    );
    is_quiet(&five(|n| asking(n, &page(3))));
}

#[test]
fn a_marker_that_comes_too_early_is_moved_and_nothing_is_padded() {
    let question = |n: usize| [format!("Shelf {n}?")];
    let log = five(|n| asking(&[marked(text(&rules(10))), text(&page(100))], &question(n)));
    let mended = five(|n| asking(&[text(&rules(10)), marked(text(&page(100)))], &question(n)));
    let finding = finds(
        &log,
        "below-minimum",
        "system[0]",
        &[0, 1, 2, 3, 4],
        &mended,
    );
    says(&finding, "remedy", "system[1] in front of the marker");
}

#[test]
fn never_read() {
    let everything = [0, 1, 2, 3, 4];
    let seldom = |n: usize, system: Value| {
        at(
            n as f64 * 9000.0,
            asking(&[system], &[format!("Shelf {n}?")]),
        )
    };
    let log = five(|n| seldom(n, marked(text(&page(100)))));
    finds(
        &log,
        "never-read",
        "system[0]",
        &everything,
        &five(|n| seldom(n, text(&page(100)))),
    );

    let document = |n: usize| {
        [
            rules(120).replace("globe", ["map", "chart", "plan", "print", "book"][n - 1])
                + &n.to_string(),
        ]
    };
    let log = five(|n| well_marked(&[&page(100)], &document(n)));
    let mended = five(|n| asking(&[marked(text(&page(100)))], &document(n)));
    says(
        &finds(&log, "never-read", "messages[0]", &everything, &mended),
        "remedy",
        "keep the one on the system text",
    );

    let log = five(|n| chat("gpt-6-sol", "File this.", &document(n)));
    let explicit = |body: &Value| {
        with(
            body.clone(),
            "prompt_cache_options",
            json!({ "mode": "explicit" }),
        )
    };
    finds(
        &log,
        "never-read",
        "messages[1]",
        &everything,
        &Vec::from_iter(log.iter().map(explicit)),
    );
}

#[test]
fn no_all_clear_is_given_where_caching_costs_more_than_none() {
    let log = [well_marked(&[&page(100)], &talk(1))];
    let ran = Project::with(&[("log", &lines(&log))]).run(&["trace", "log"]);
    assert!(!ran.stdout.contains("No findings"), "{}", ran.stdout);
    ran.prints(&["more than none"]);
}

#[test]
fn cache_key() {
    let keyed = |model: &str, n: usize, key: usize| {
        with(
            chat(model, &page(100), &talk(n)),
            "prompt_cache_key",
            json!(format!("desk-{key}")),
        )
    };
    let log = five(|n| keyed("gpt-6-sol", n, n));
    let finding = finds(
        &log,
        "cache-key",
        "prompt_cache_key",
        &[1, 2, 3, 4],
        &five(|n| keyed("gpt-6-sol", n, 0)),
    );
    says(&finding, "after", "desk-2");

    // On an older model only the provider's own counts show the loss.
    let unread = |request: Value| {
        let total = &traced(lines(std::slice::from_ref(&request)))["totals"]["total"];
        let usage = json!({ "prompt_tokens": total, "completion_tokens": 0, "prompt_tokens_details": { "cached_tokens": 0 } });
        json!({ "request": request, "response": { "usage": usage } })
    };
    let log = five(|n| unread(keyed("gpt-5.4", n, n)));
    let totals = traced(lines(&log))["totals"].take();
    let uncached = totals["cost_uncached"].as_f64().unwrap();
    let finding = only_finding(&log);
    assert_eq!(finding["kind"], "cache-key");
    assert!(
        (uncached - totals["cost"].as_f64().unwrap() - finding["saving"].as_f64().unwrap()).abs()
            < 1e-6
    );
    let run = |log: &[Value]| Project::with(&[("log", &lines(log))]).run(&["trace", "log"]);
    run(&log).prints(&[&format!("${uncached:.4} in all as recorded")]);

    let ran = run(&five(|n| unread(keyed("gpt-5.4", n, 0))));
    assert!(!ran.stdout.contains("No findings"), "{}", ran.stdout);
    ran.prints(&["the provider read less", "lines 2, 3, 4 and 5"]);
}
