//! Findings in how a request is cached: its markers, their lifetime and the minimum.

use serde_json::{Value, json};

use super::{cost, finds, five, mark_message, misses, talk, then_says, well_marked};
use crate::cli::tests::support::{Project, list};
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
