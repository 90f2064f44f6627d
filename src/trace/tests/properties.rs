//! What must hold for any call and any log. The seeds are fixed, so a failure repeats.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Call, at, identity, log_text, model, page, read_bytes, trace};
use crate::billing::{Bill, Counter, Layout, Ledger, Part, request_body};
use crate::script::BlockName;

/// One of each API and each kind of cache.
const MODELS: [&str; 6] = [
    "claude-sonnet-5-5",
    "gpt-6-sol",
    "gpt-4.1",
    "gemini-2.5-flash",
    "deepseek-flash",
    "llama.cpp",
];

fn random_call(random: &mut Rng) -> Call {
    let mut call = Call::open([0, 25, 130][random.usize(..3)]);
    for _ in 0..random.usize(1..25) {
        let words = [
            "",
            " ",
            "Yes.",
            "No such loan.",
            "Où est l'atlas ?\n\nAu premier.",
            &page(9),
        ][random.usize(..6)]
        .to_owned();
        call = match random.u8(..14) {
            0..3 => call.caller(&words),
            3..6 => call.agent(&words),
            6 => call.tool("findLoan", &words),
            7 => call.tool("not a tool?", &words),
            8 => call.tool(["recall", "search"][random.usize(..2)], &words),
            9 => call.collapse(),
            10 => call.wait([10.0, 280.0, 2000.0][random.usize(..3)]),
            11 => call.wait(0.0).with(
                BlockName::Identity,
                &identity(["spoken", "written"][random.usize(..2)]),
            ),
            12 => call.wait(0.0).opening(random.usize(..=3)),
            _ => call.wait(0.0).with(BlockName::View, &words),
        };
    }
    call
}

/// Checks random calls on every model in every layout.
fn for_random_calls(seeds: std::ops::Range<u64>, check: impl Fn(&Call, &Ledger, &str)) {
    let mut counter = Counter::default();
    let models = MODELS.map(model);
    for seed in seeds {
        let call = random_call(&mut Rng::with_seed(seed));
        for (model, layout) in models
            .iter()
            .flat_map(|model| Layout::ALL.map(|layout| (model, layout)))
        {
            let ledger = Ledger::of(&call.0, model, layout, false, &mut counter);
            check(
                &call,
                &ledger,
                &format!("seed {seed}, {}, {layout}", model.name),
            );
        }
    }
}

fn log_of(call: &Call, ledger: &Ledger) -> Vec<Value> {
    let sent = (0..ledger.steps.len()).filter(|index| ledger.steps[*index].number.is_some());
    sent.map(|index| {
        at(
            call.0.frames[index].elapsed,
            &request_body(&call.0, index, &ledger.model, ledger.layout),
        )
    })
    .collect()
}

#[test]
fn the_three_parts_and_the_shares_sum_to_the_total() {
    for_random_calls(0..20, |_, ledger, case| {
        for bill in ledger.steps.iter().map(|entry| &entry.bill) {
            assert_eq!(bill.read + bill.written + bill.fresh, bill.total, "{case}");
            let sums = bill.shares().fold((0, 0, 0), |sum, share| {
                (
                    sum.0 + share.read,
                    sum.1 + share.written,
                    sum.2 + share.fresh,
                )
            });
            assert_eq!(sums, (bill.read, bill.written, bill.fresh), "{case}");
        }
    });
}

#[test]
fn a_calls_bodies_read_as_a_log_come_to_its_ledger() {
    for_random_calls(20..40, |call, ledger, case| {
        let log = log_of(call, ledger);
        if log.is_empty() {
            return;
        }
        let figures = |bill: &Bill| (bill.total, bill.read, bill.written, bill.cost);
        let traced: Vec<_> = trace(&log)
            .requests
            .iter()
            .map(|traced| figures(&traced.predicted))
            .collect();
        let billed: Vec<_> = ledger
            .steps
            .iter()
            .filter_map(|entry| entry.request().map(figures))
            .collect();
        assert_eq!(traced, billed, "{case}");
    });
}

#[test]
fn an_unchanged_request_inside_its_lifetime_never_reads_less() {
    for_random_calls(40..46, |call, ledger, case| {
        let mut log = log_of(call, ledger);
        let Some(last) = log.last() else { return };
        log.push(at(last["time"].as_f64().unwrap() + 299.0, &last["request"]));
        let requests = trace(&log).requests;
        let [.., first, again] = &requests[..] else {
            panic!("{case}: lines were skipped")
        };
        assert!(
            again.predicted.read >= first.predicted.read + first.predicted.written,
            "{case}"
        );
    });
}

#[test]
fn nothing_after_a_changed_prefix_is_read() {
    let mut random = Rng::with_seed(46);
    for _ in 0..12 {
        let changed = BlockName::STATIC[random.usize(..3)];
        let call = random_call(&mut random)
            .turn()
            .with(changed, "Words never sent before.")
            .caller("Hello?");
        for (name, layout) in MODELS
            .into_iter()
            .flat_map(|name| Layout::ALL.map(|layout| (name, layout)))
        {
            let bill = call.bills(name, layout).pop().unwrap();
            let mut after = bill
                .shares()
                .skip_while(|share| share.part != Part::Block(changed))
                .skip(1)
                .peekable();
            assert!(
                after.peek().is_some() && after.all(|share| share.read == 0),
                "{name}, {layout}: {bill:?}"
            );
        }
    }
}

#[test]
fn anthropic_would_accept_the_body_of_any_step() {
    let model = model(MODELS[0]);
    for (seed, layout) in (50..80).flat_map(|seed| Layout::ALL.map(|layout| (seed, layout))) {
        let call = random_call(&mut Rng::with_seed(seed));
        for index in 0..call.0.frames.len() {
            let body = request_body(&call.0, index, &model, layout);
            assert!(
                body.to_string().matches("cache_control").count() <= 4,
                "{body}"
            );
            let messages = body["messages"].as_array().unwrap();
            assert_eq!(
                messages.len() % 2,
                1,
                "the user has the first word and the last: {body}"
            );
            let mut awaited = &Value::Null;
            for (message, role) in messages
                .iter()
                .zip(["user", "assistant"].into_iter().cycle())
            {
                let blocks = message["content"].as_array().unwrap();
                assert_eq!(
                    (&message["role"], &blocks[0]["tool_use_id"]),
                    (&json!(role), awaited),
                    "{body}"
                );
                awaited = &blocks[blocks.len() - 1]["id"];
                let texts = blocks
                    .iter()
                    .filter_map(|block| block["text"].as_str().or(block["content"].as_str()));
                assert!(
                    texts.into_iter().all(|text| !text.trim().is_empty()),
                    "{body}"
                );
                assert!(
                    blocks
                        .iter()
                        .filter_map(|block| block["name"].as_str())
                        .all(|name| !name.contains([' ', '?']))
                );
            }
        }
    }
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
        let mut log = log_of(
            &call,
            &call.ledger(
                MODELS[round % MODELS.len()],
                Layout::ALL[round % Layout::ALL.len()],
            ),
        );
        log.iter_mut().for_each(|line| mutate(line, &mut random));
        let mut bytes = log_text(&log).into_bytes();
        let spoiled = random.usize(..bytes.len());
        if bytes[spoiled] != b'\n' {
            bytes[spoiled] = random.u8(33..);
        }
        let trace = read_bytes(&bytes).unwrap();
        let errors = trace
            .problems
            .iter()
            .filter(|problem| problem.is_error())
            .count();
        assert_eq!(trace.requests.len() + errors, log.len(), "round {round}");
        for (index, traced) in trace.requests.iter().enumerate() {
            assert_eq!(
                trace
                    .parts(index)
                    .iter()
                    .map(|part| part.tokens)
                    .sum::<u64>(),
                traced.predicted.total
            );
        }
    }
}
