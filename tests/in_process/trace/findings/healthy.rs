//! Ordinary events, which are no findings. Each is tried on every kind of cache.

use serde_json::{Value, json};

use super::{at, chat, five, is_quiet, only_finding, rules, talk, tools, well_marked, with};
use crate::cli::tests::trace::bodies::{asking, lines, page, text, traced};

/// Makes a well-cached body from a system text and some turns.
type Asker<'a> = &'a dyn Fn(&str, &[String]) -> Value;

#[track_caller]
fn is_always_quiet(log: impl Fn(Asker) -> Vec<Value>) {
    let claude = |system: &str, turns: &[String]| well_marked(&[system], turns);
    let older = |system: &str, turns: &[String]| chat("gpt-5.4", system, turns);
    let newer = |system: &str, turns: &[String]| {
        let mut body = chat("gpt-6-sol", system, turns);
        let part = with(
            text(system),
            "prompt_cache_breakpoint",
            json!({ "mode": "explicit" }),
        );
        body["messages"][0]["content"] = json!([part]);
        body
    };
    for ask in [&claude as Asker, &older, &newer] {
        let timed = log(ask)
            .into_iter()
            .zip(0..)
            .map(|(body, n)| at(f64::from(n) * 5.0, body));
        is_quiet(&Vec::from_iter(timed));
    }
}

fn then(turns: &[String], last: &str) -> Vec<String> {
    [turns, &[last.to_owned()]].concat()
}

#[test]
fn callers_who_get_the_same_greeting() {
    let turns = |caller: &str, n: usize| {
        let own = talk(n)
            .into_iter()
            .map(|turn| turn.replace("atlas", caller).replace("Turn", caller));
        Vec::from_iter(
            ["(rings)", "Map desk, good morning."]
                .map(String::from)
                .into_iter()
                .chain(own),
        )
    };
    is_always_quiet(|ask| {
        let round =
            |n| ["globe", "chart", "street plan"].map(|caller| ask(&page(100), &turns(caller, n)));
        (1..=3).flat_map(round).collect()
    });
}

#[test]
fn callers_who_follow_one_script_at_once() {
    let request = |n: usize, caller: usize| {
        let name = ["Ines", "Piotr", "Wen"][caller];
        at(
            n as f64 * 20.0 + caller as f64 * 0.2,
            well_marked(&[&page(100), name], &talk(n + 1)),
        )
    };
    is_quiet(
        &[0, 1, 2]
            .map(|caller| five(|n| request(n, caller)))
            .concat(),
    );
}

#[test]
fn side_calls_with_the_history_or_without() {
    type SideCall = fn(Asker, usize) -> Value;
    let sides: [SideCall; 3] = [
        |ask, n| ask("Give the talk a title.", &talk(n)[2 * n - 2..]),
        |ask, n| ask("Say whether the last turn is rude.", &talk(n)),
        |ask, n| {
            ask(
                &page(100),
                &then(&talk(n + 1)[..2 * n], "Suggest a next question."),
            )
        },
    ];
    for (side, after_which) in sides.into_iter().zip([1..6, 1..6, 3..4]) {
        is_always_quiet(|ask| {
            let mut log = Vec::new();
            for n in 1..=5 {
                log.push(with(ask(&page(100), &talk(n)), "tools", tools(&["find"])));
                log.extend(after_which.contains(&n).then(|| side(ask, n)));
            }
            log
        });
    }
}

#[test]
fn a_short_side_call_is_not_to_be_padded_however_often_it_is_made() {
    let request = |n| chat("gpt-5.4", &rules(12), &[format!("Is shelf {n} rude?")]);
    is_quiet(&Vec::from_iter((0..60).map(request)));
}

#[test]
fn a_sub_agent_with_fewer_tools() {
    let errand = ["Count the globes.", "Looking.", "Go on."].map(String::from);
    is_always_quiet(|ask| {
        let mut log = five(|n| {
            with(
                ask(&page(100), &talk(n)),
                "tools",
                tools(&["find", "delegate"]),
            )
        });
        log.splice(
            2..2,
            [1, 3].map(|count| with(ask(&page(100), &errand[..count]), "tools", tools(&["find"]))),
        );
        log
    });
}

#[test]
fn a_handoff_and_the_way_back() {
    let preamble = "You are one of several agents at the library. Never mention the others.";
    is_always_quiet(|ask| {
        let request = |n: usize| {
            let (own, tool) = if (3..5).contains(&n) {
                (rules(120), "fine")
            } else {
                (page(100), "find")
            };
            with(
                ask(&format!("{preamble}\n{own}"), &talk(n)),
                "tools",
                tools(&[tool]),
            )
        };
        (1..=6).map(request).collect()
    });
}

#[test]
fn a_handoff_changes_nothing_about_a_fault_before_it() {
    let log = five(|n| {
        chat(
            "gpt-5.4",
            &format!("It is 09:1{n}.\n{}", page(100)),
            &talk(n),
        )
    });
    let handed_over = [6, 7].map(|n| chat("gpt-5.4", "You collect fines.", &talk(n)));
    assert_eq!(
        only_finding(&log),
        only_finding(&[&log[..], &handed_over].concat())
    );
}

#[test]
fn a_retry_a_revised_turn_and_a_regenerated_reply() {
    is_always_quiet(|ask| {
        let mut log = five(|n| ask(&page(100), &talk(n)));
        log.push(ask(
            &page(100),
            &then(&talk(3)[..4], "No, start again from here."),
        ));
        log.insert(3, ask(&page(100), &then(&talk(4)[..6], "I was going to")));
        log.insert(1, log[1].clone());
        log
    });
}

#[test]
fn a_failure_and_a_fallback_to_a_dearer_model() {
    let mut log = five(|n| well_marked(&[&page(100)], &talk(n)));
    let failed = json!({ "request": log[2], "response": { "error": { "type": "api_error" } } });
    log[2]["model"] = json!("claude-opus-4-8");
    log.insert(2, failed);
    is_quiet(&log);
    assert_eq!(traced(lines(&log))["passed_over"], json!({ "failed": 1 }));
}

#[test]
fn one_large_cut_and_a_summary() {
    is_always_quiet(|ask| {
        Vec::from_iter((1..9).map(|n| ask(&page(100), &talk(n)[if n < 7 { 0 } else { 10 }..])))
    });
    is_always_quiet(|ask| {
        let summed_up = |n| [&["So far: atlases.".to_owned()], &talk(n)[9..]].concat();
        Vec::from_iter((1..9).map(|n| ask(&page(100), &if n < 6 { talk(n) } else { summed_up(n) })))
    });
}

#[test]
fn a_caller_and_a_model_who_repeat_themselves() {
    let exchange = [
        "Could you tell me once more where the sea charts are kept?",
        "They are upstairs, in the second room on the left.",
    ];
    is_always_quiet(|ask| {
        five(|n| {
            ask(
                &page(100),
                &Vec::from_iter((0..2 * n - 1).map(|turn| exchange[turn % 2].to_owned())),
            )
        })
    });
}

#[test]
fn a_prompt_that_is_edited_between_calls() {
    is_always_quiet(|ask| {
        let system = |n: usize| {
            format!(
                "Be {}.\n{}",
                if n < 3 { "brief" } else { "kind" },
                page(100)
            )
        };
        five(|n| ask(&system(n), &[format!("Shelf {n}?")]))
    });
}

#[test]
fn a_loss_that_the_providers_counts_deny() {
    let through_a_gateway = |n: usize| {
        let read = if n == 1 { 0 } else { 1700 + 400 * (n - 1) };
        let usage = json!({ "input_tokens": 400, "cache_read_input_tokens": read });
        json!({ "request": asking(&[text(&page(100))], &talk(n)), "response": { "usage": usage } })
    };
    is_quiet(&five(through_a_gateway));
}
