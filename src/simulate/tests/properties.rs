//! What must hold for any call. The seeds are fixed, so a failure repeats.

use fastrand::Rng;
use serde_json::{Value, json};

use super::for_random_calls;
use crate::agent::testing::random_call;
use crate::billing::tests::MODELS;
use crate::billing::{BillingTerms, Counter};
use crate::script::BlockName;
use crate::simulate::bill_again;
use crate::simulate::billing::CallBiller;
use crate::timeline::{Layout, Part};

#[test]
fn the_three_parts_and_the_shares_sum_to_the_total() {
    for_random_calls(0..20, |_, ledger, case| {
        for bill in ledger.entries.iter().map(|entry| &entry.bill) {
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
            let terms = BillingTerms {
                model: cold.model.clone(),
                layout: cold.layout.unwrap(),
                warm,
            };
            let mut timeline = call.0.clone();
            let mut biller = CallBiller::new(&timeline, terms.clone(), &mut counter);
            for length in 1..=call.0.frames.len() {
                timeline.frames = call.0.frames.take(length);
                let stepped = biller.bill(&mut timeline, &mut counter);
                let whole = bill_again(&timeline, &terms.model, terms.layout, warm, &mut counter);
                assert_eq!(stepped.totals, whole.totals, "{case}");
                for (ours, theirs) in stepped.entries.iter().zip(&whole.entries) {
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
    for (seed, layout) in (50..80).flat_map(|seed| Layout::ALL.map(|layout| (seed, layout))) {
        let call = random_call(&mut Rng::with_seed(seed));
        for entry in &call.ledger(MODELS[0], layout).entries {
            let body = entry.body();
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
