//! Findings in how an app asks: too often, or under a prefix of its own.

use serde_json::{Value, json};

use super::{at, finds, five, is_quiet, only_finding, says, talk, tools, well_marked, with};
use crate::cli::tests::trace::bodies::page;

#[test]
fn asked_twice() {
    let early = |n: usize| {
        let mut turns = talk(n);
        turns[2 * n - 2].truncate(40);
        at(n as f64 * 20.0 - 0.5, well_marked(&[&page(100)], &turns))
    };
    let once = five(|n| at(n as f64 * 20.0, well_marked(&[&page(100)], &talk(n))));
    let log = Vec::from_iter((1..=5).flat_map(|n| [early(n), once[n - 1].clone()]));
    let finding = finds(&log, "asked-twice", "messages[0]", &[0, 2, 4, 6, 8], &once);
    says(
        &finding,
        "sentence",
        "5 of 10 requests are followed within a second",
    );

    let mut interrupted = once.clone();
    interrupted.insert(3, early(4));
    interrupted.insert(1, early(2));
    is_quiet(&interrupted);
}

#[test]
fn own_prefix_with_the_history_as_it_is_or_written_out() {
    const INSTRUCTION: &str = "Summarise this talk for a colleague.";
    let desk =
        |turns: &[String]| with(well_marked(&[&page(100)], turns), "tools", tools(&["find"]));
    let ending_in = |last: Value| [five(|n| desk(&talk(n))), vec![last]].concat();
    let mut turns = talk(6);
    turns[10] = INSTRUCTION.to_owned();
    let mended = ending_in(desk(&turns));

    let written_out = format!("{}\n{INSTRUCTION}", turns[..10].join("\n"));
    let without_tools = well_marked(&[&page(100)], &turns);
    for summary in [
        well_marked(&["Be exact."], &[written_out]),
        well_marked(&["Be exact."], &turns),
        without_tools,
    ] {
        let finding = finds(
            &ending_in(summary),
            "own-prefix",
            "system[0]",
            &[5],
            &mended,
        );
        says(
            &finding,
            "sentence",
            "line 6 asks for a summary, and resends the history of line 5",
        );
    }
    is_quiet(&mended);
    let after_each = |n: usize| {
        [
            desk(&talk(n)),
            well_marked(&[INSTRUCTION], &[talk(n + 1)[..2 * n].join("\n")]),
        ]
    };
    assert_eq!(
        only_finding(&Vec::from_iter((1..6).flat_map(after_each)))["kind"],
        "own-prefix"
    );
    let elsewhere = with(
        well_marked(&["Be exact."], &turns),
        "model",
        json!("claude-haiku-4-5"),
    );
    is_quiet(&ending_in(elsewhere));
}
