//! Several findings in one log, and how they are priced and ordered.

use serde_json::{Value, json};

use super::{cost, five, talk, then_says, tools, well_marked, with};
use crate::cli::tests::support::{Project, list};
use crate::cli::tests::trace::bodies::{asking, lines, marked, page, text, traced};

#[track_caller]
fn assert_none_saves_more_than_all(trace: &Value) {
    let together = trace["saving_together"].as_f64().unwrap();
    for finding in list(&trace["findings"]) {
        let shown = finding["saving_with_others"]
            .as_f64()
            .or(finding["saving"].as_f64());
        assert!(
            shown > Some(0.0) && shown <= Some(together),
            "{finding} against {together}"
        );
    }
}

/// The log has findings of these kinds, which together save what the mended log costs less.
#[track_caller]
fn finds_together(log: &[Value], kinds: &[&str], mended: &[Value]) {
    let trace = traced(lines(log));
    let mut found = Vec::from_iter(
        list(&trace["findings"])
            .iter()
            .map(|finding| finding["kind"].as_str().unwrap()),
    );
    found.sort_unstable();
    assert_eq!(found, kinds);
    assert_none_saves_more_than_all(&trace);
    let by_hand = cost(&trace) - cost(&traced(lines(mended)));
    let together = trace["saving_together"].as_f64().unwrap();
    assert!(
        (together - by_hand).abs() < by_hand * 0.02,
        "{together} against {by_hand}"
    );
}

#[test]
fn remedies_that_pay_only_together_are_all_listed() {
    let stages = [
        ("find", "Ask what is wanted."),
        ("renew", "Offer a renewal."),
        ("fine", "Collect the fine."),
    ];
    let log = five(|n| {
        let (tool, task) = stages[n / 2];
        with(
            well_marked(&[&format!("{}\n{task}", page(100))], &talk(n)),
            "tools",
            tools(&[tool]),
        )
    });
    let mended = five(|n| {
        let body = then_says(well_marked(&[&page(100)], &talk(n)), text(stages[n / 2].1));
        with(body, "tools", tools(&["find", "renew", "fine"]))
    });
    finds_together(&log, &["context-first", "tools-changed"], &mended);

    let window = |n: usize| {
        asking(
            &[marked(text(&page(100)))],
            &talk(n)[2 * n.saturating_sub(3)..],
        )
    };
    let whole = |n: usize| well_marked(&[&page(100)], &talk(n));
    let [log, mended] = [&window as &dyn Fn(usize) -> Value, &whole]
        .map(|request| Vec::from_iter((1..9).map(request)));
    finds_together(&log, &["history-rewritten", "unmarked-tail"], &mended);
}

#[test]
fn a_window_is_followed_though_the_tools_and_the_system_text_change_too() {
    let request = |n: usize| {
        let mut names = ["find", "renew", "fine"];
        names.rotate_left(n % 3);
        let system = format!("It is 09:1{n}.\n{}", page(100));
        with(
            well_marked(&[&system], &talk(n)[2 * n.saturating_sub(5)..]),
            "tools",
            tools(&names),
        )
    };
    let trace = traced(lines(&Vec::from_iter((1..9).map(request))));
    let mut findings = list(&trace["findings"]).iter();
    let reordered = findings
        .find(|finding| finding["kind"] == "tool-order")
        .unwrap();
    assert_eq!(reordered["requests"], json!([1, 2, 3, 4, 5, 6, 7]));
}

#[test]
fn two_flaws_of_one_text_are_mended_together() {
    let log = |hours: &str| {
        five(|n| well_marked(&[&format!("{}\n{}", page(100), hours.repeat(30))], &talk(n)))
    };
    finds_together(
        &log(r"&quot;\u5348\u524d&quot; "),
        &["bad-text", "bad-text"],
        &log("\"午前\" "),
    );
}

#[test]
fn a_wrong_text_is_listed_ahead_of_what_only_costs() {
    let log = five(|n| {
        well_marked(
            &[&format!("It is 09:1{n}.\nGreet {{reader}}.\n{}", page(100))],
            &talk(n),
        )
    });
    let findings = traced(lines(&log))["findings"].take();
    assert_eq!(
        [&findings[0]["kind"], &findings[1]["kind"]],
        ["bad-text", "clock"]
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
    assert_none_saves_more_than_all(&trace);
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
