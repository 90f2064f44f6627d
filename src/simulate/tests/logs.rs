//! What must hold for any log. The seeds are fixed, so a failure repeats.

use fastrand::Rng;
use serde_json::{Value, json};

use super::for_random_calls;
use crate::agent::testing::random_call;
use crate::base::Rule;
use crate::billing::tests::MODELS;
use crate::billing::{Bill, Counter, Ledger};
use crate::log::tests::{at, log_text, read_bytes, trace};
use crate::log::timeline_of;
use crate::review::findings_in;
use crate::timeline::Layout;

fn log_of(ledger: &Ledger) -> Vec<Value> {
    ledger
        .sent()
        .map(|entry| at(entry.exchange.time, &entry.body()))
        .collect()
}

#[test]
fn a_calls_bodies_read_as_a_log_come_to_its_ledger() {
    for_random_calls(20..40, |_, ledger, case| {
        let log = log_of(ledger);
        if log.is_empty() {
            return;
        }
        let figures = |bill: &Bill| (bill.total, bill.read, bill.written, bill.cost);
        let traced: Vec<_> = trace(&log)
            .ledger
            .entries
            .iter()
            .map(|entry| figures(&entry.bill))
            .collect();
        let billed: Vec<_> = ledger.sent().map(|entry| figures(&entry.bill)).collect();
        assert_eq!(traced, billed, "{case}");
    });
}

#[test]
fn an_unchanged_request_inside_its_lifetime_never_reads_less() {
    for_random_calls(40..46, |_, ledger, case| {
        let mut log = log_of(ledger);
        let Some(last) = log.last() else { return };
        log.push(at(last["time"].as_f64().unwrap() + 299.0, &last["request"]));
        let requests = Vec::from_iter(trace(&log).ledger.entries);
        let [.., first, again] = &requests[..] else {
            panic!("{case}: lines were skipped")
        };
        assert!(
            again.bill.read >= first.bill.read + first.bill.written,
            "{case}"
        );
    });
}

/// Replaces one value somewhere inside.
fn mutate(value: &mut Value, random: &mut Rng) {
    let mut children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && random.u8(..8) > 0 {
        return mutate(children.swap_remove(random.usize(..children.len())), random);
    }
    let odd = [
        json!(null),
        json!(-1e308),
        json!(u64::MAX),
        json!(""),
        json!("é\u{1b}"),
        json!([]),
        json!([[]]),
        json!({}),
    ];
    *value = odd[random.usize(..odd.len())].clone();
}

#[test]
fn each_line_of_a_mutated_log_ends_in_a_request_or_an_error() {
    let mut random = Rng::with_seed(80);
    for round in 0..150 {
        let call = random_call(&mut random).turn();
        let mut log = log_of(&call.ledger(
            MODELS[round % MODELS.len()],
            Layout::ALL[round % Layout::ALL.len()],
        ));
        log.iter_mut().for_each(|line| mutate(line, &mut random));
        let mut bytes = log_text(&log).into_bytes();
        let spoiled = random.usize(..bytes.len());
        if bytes[spoiled] != b'\n' {
            bytes[spoiled] = random.u8(33..);
        }
        // A file in which no line can be read is refused whole, so one line stays sound.
        log.push(json!({ "model": "gpt-4o", "input": "Maps?" }));
        bytes.extend(log_text(&log[log.len() - 1..]).bytes());
        let trace = read_bytes(&bytes).unwrap();
        let errors = trace
            .problems
            .iter()
            .filter(|problem| problem.is_error())
            .count();
        assert_eq!(
            trace.ledger.entries.len() + errors,
            log.len(),
            "round {round}"
        );
        // Every request is in one conversation, whatever its shape.
        assert_eq!(
            timeline_of(&trace.ledger).0.frames.len(),
            trace.ledger.requests.len()
        );
    }
}

#[test]
fn of_too_many_faults_those_that_strike_the_most_requests_stay() {
    let asking = |model: &str, system: &str| {
        let system =
            json!([{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}]);
        let messages = json!([{"role": "user", "content": "Where are the maps?"}]);
        json!({"model": model, "system": system, "messages": messages})
    };
    // Each of these agents has a clock of its own.
    let mut log = Vec::new();
    for agent in 0..31 {
        let blocks = vec![json!({"type": "text", "text": format!("Desk {agent}.")}); agent];
        for minute in 0..if agent == 30 { 3 } else { 2 } {
            let text = format!(
                "It is 09:1{minute}. {}",
                format!("Desk {agent} lends maps. ").repeat(300)
            );
            let mut body = asking("claude-sonnet-4-6", &text);
            body["system"]
                .as_array_mut()
                .unwrap()
                .splice(..0, blocks.clone());
            log.push(body);
        }
    }
    let log = trace(&log);
    let findings = findings_in(
        log.ledger.sent().collect(),
        None,
        &|_, _| true,
        &mut Counter::default(),
    )
    .list;
    assert!((20..=24).contains(&findings.len()), "{}", findings.len());
    assert_eq!(
        (findings[0].rule, &*findings[0].place),
        (Rule::Clock, "system[30]")
    );
}
