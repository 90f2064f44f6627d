//! Several findings in one log, and how they are priced and ordered.

use serde_json::{Value, json};

use super::{cost, five, talk, then_says, well_marked};
use crate::cli::tests::support::{Project, list};
use crate::cli::tests::trace::bodies::{asking, lines, marked, page, text, traced};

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
