//! What must hold for any call. The seeds are fixed, so a failure repeats.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{MODELS, for_random_calls, model};
use crate::api::request_body;
use crate::api::tests::call::random_call;
use crate::billing::{Biller, Counter, Layout, Ledger, Part, Terms};
use crate::script::BlockName;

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
fn billing_step_by_step_comes_to_the_same_as_billing_at_once() {
    for_random_calls(90..96, |call, cold, case| {
        let mut counter = Counter::default();
        for warm in [false, true] {
            let terms = Terms {
                model: cold.model.clone(),
                layout: cold.layout,
                warm,
            };
            let mut biller = Biller::default();
            let mut timeline = call.0.clone();
            for length in 1..=call.0.frames.len() {
                timeline.frames = call.0.frames.take(length);
                let stepped = biller.bill(&timeline, &terms, &mut counter);
                let whole = Ledger::of(&timeline, &terms.model, terms.layout, warm, &mut counter);
                assert_eq!(stepped.totals, whole.totals, "{case}");
                for (ours, theirs) in stepped.steps.iter().zip(&whole.steps) {
                    assert_eq!(
                        (ours.number, &ours.bill),
                        (theirs.number, &theirs.bill),
                        "{case}"
                    );
                }
            }
        }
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
            let body = request_body(&call.0, index, &model.dialect, layout);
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
            let mut awaited: Vec<&Value> = Vec::new();
            for (message, role) in messages
                .iter()
                .zip(["user", "assistant"].into_iter().cycle())
            {
                let blocks = message["content"].as_array().unwrap();
                let answered = blocks.iter().map_while(|block| block.get("tool_use_id"));
                assert_eq!(message["role"], json!(role), "{body}");
                assert_eq!(answered.collect::<Vec<_>>(), awaited, "{body}");
                awaited = blocks.iter().filter_map(|block| block.get("id")).collect();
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
