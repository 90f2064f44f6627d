//! Simulated calls: when the model is asked, and what each layout comes to.

use serde_json::Value;

use crate::agent::testing::{Call, identity};
use crate::billing::tests::{model, why};
use crate::billing::{AgainstMinimum, Cause, Counter, DEFAULT_MODEL};
use crate::script::{BlockName, Kind};
use crate::simulate::bill_again;
use crate::timeline::{Layout, Part};

fn asked_at(call: &Call) -> Vec<usize> {
    let ledger = call.ledger(DEFAULT_MODEL, Layout::Regions);
    ledger.sent().map(|entry| entry.exchange.step).collect()
}

/// The last step's messages on Claude, each block in a word or two.
fn outline(call: &Call, layout: Layout) -> Vec<String> {
    let body = call
        .ledger(DEFAULT_MODEL, layout)
        .at(call.0.frames.len() - 1)
        .body();
    let blocks = body["messages"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|message| message["content"].as_array().unwrap());
    let word = |block: &Value| {
        Some(
            block["name"]
                .as_str()
                .or(block["text"].as_str())?
                .lines()
                .next()?
                .to_owned(),
        )
    };
    blocks.filter_map(word).collect()
}

#[test]
fn the_model_is_asked_before_it_acts_and_for_what_is_left_unanswered() {
    let call = Call::open(0)
        .agent("Hello.")
        .caller("Renew it.")
        .tool("recall", "{}")
        .tool("renewLoan", "Renewed.");
    assert_eq!(asked_at(&call), [0, 3, 4]);
    let call = Call::open(0)
        .caller("Hello?")
        .wait(5.0)
        .caller("Anyone?")
        .step(Kind::Hangup, None);
    assert_eq!(asked_at(&call), [2, 3]);
    let mut call = Call::open(0).turn().step(Kind::Tool, None);
    call.last().skipped = true;
    assert_eq!(asked_at(&call), [1]);
}

#[test]
fn a_new_view_costs_only_itself_unless_it_comes_before_the_history() {
    let call = Call::open(100)
        .turn()
        .with(BlockName::View, "Offer a renewal.")
        .turn();
    let [first, second] = call
        .bills(DEFAULT_MODEL, Layout::Regions)
        .try_into()
        .unwrap();
    assert_eq!(
        (why(&first), why(&second), second.read),
        (Some((Cause::Cold, "")), None, first.written)
    );
    assert_eq!(
        second.fresh,
        second.share(Part::Block(BlockName::View)).total()
    );

    let second = &call.bills(DEFAULT_MODEL, Layout::OnePrompt)[1];
    assert_eq!(
        (why(second), second.read),
        (Some((Cause::Changed, "view")), 0)
    );
}

#[test]
fn a_channel_switch_bills_everything_after_the_note_again() {
    let call = Call::open(100)
        .turn()
        .with(BlockName::Identity, &identity("written"))
        .turn();
    let second = &call.bills(DEFAULT_MODEL, Layout::Regions)[1];
    assert_eq!(
        (why(second), second.read),
        (Some((Cause::Changed, "identity")), 0)
    );
    assert!(
        second
            .miss
            .as_ref()
            .unwrap()
            .sentence()
            .starts_with("the channel note changed, so ≈")
    );
}

#[test]
fn opening_a_tool_costs_what_the_layout_puts_after_it() {
    let call = Call::open(100).turn().opening(2).turn();
    let [regions, lines, definitions] =
        [Layout::Regions, Layout::OpenTools, Layout::OpenDefinitions]
            .map(|layout| call.bills(DEFAULT_MODEL, layout).remove(1));
    assert_eq!(why(&regions), None);
    let knowledge = lines.share(Part::Block(BlockName::Knowledge));
    assert_eq!(
        (why(&lines), knowledge.read),
        (Some((Cause::Changed, "tools")), knowledge.total())
    );
    assert_eq!(
        (why(&definitions), definitions.read),
        (Some((Cause::Changed, "definitions")), 0)
    );
}

#[test]
fn a_collapse_keeps_the_static_region() {
    let call = Call::open(100).turn().turn().collapse().turn();
    let ledger = call.ledger(DEFAULT_MODEL, Layout::Regions);
    let entry = ledger.at(6);
    assert_eq!(
        (why(&entry.bill), entry.bill.read),
        (Some((Cause::Changed, "history")), entry.static_tokens())
    );
}

#[test]
fn a_forecast_renews_nothing() {
    let call = Call::open(100).turn().wait(200.0).wait(200.0).turn();
    let steps = call.ledger(DEFAULT_MODEL, Layout::Regions).entries;
    assert_eq!((steps[3].number, why(&steps[3].bill)), (None, None));
    assert_eq!(
        (steps[5].number, why(&steps[5].bill)),
        (Some(2), Some((Cause::Expired, "")))
    );
}

#[test]
fn a_warm_call_reads_its_static_region_at_once() {
    let call = Call::open(100).wait(900.0).turn();
    for name in [DEFAULT_MODEL, "gpt-6-sol", "gpt-4.1", "deepseek-flash"] {
        let ledger = bill_again(
            &call.0,
            &model(name),
            Layout::Regions,
            true,
            &mut Counter::default(),
        );
        let entry = ledger.at(2);
        assert_eq!(why(&entry.bill), None, "{name}");
        assert!(entry.static_tokens() - entry.bill.read < 128, "{name}");
    }
}

#[test]
fn a_short_prompt_is_not_cached() {
    let entry = Call::open(0)
        .turn()
        .ledger("claude-haiku-4-5", Layout::Regions)
        .entries
        .remove(1);
    assert_eq!(
        (entry.against_minimum(), why(&entry.bill)),
        (AgainstMinimum::Under, Some((Cause::BelowMinimum, "")))
    );
    assert_eq!(entry.bill.cost, entry.bill.cost_uncached);
}

#[test]
fn pinecall_keeps_lookups_for_one_turn_and_turns_through_a_collapse() {
    let (start, view) = (["(call connected)", "current_date"], "<instructions>");
    let call = Call::open(0)
        .caller("First")
        .tool("search", "{}")
        .tool("recall", "{}");
    assert_eq!(
        outline(&call, Layout::Pinecall),
        [&start[..], &["recall", "search", "First", view]].concat()
    );
    let call = call.tool("findLoan", "Atlas");
    assert_eq!(
        outline(&call, Layout::Pinecall),
        [&start[..], &["First", view, "findLoan", "recall", "search"]].concat()
    );
    let call = call.agent("Found").collapse().caller("Second");
    assert_eq!(
        outline(&call, Layout::Pinecall),
        [&start[..], &["First", "findLoan", "Found", "Second", view]].concat()
    );
    assert_eq!(
        outline(&call, Layout::Regions),
        [
            r#"<!-- collapsed: {"seq":6} -->"#,
            "Second",
            "Ask for the reader's card."
        ]
    );
}

#[test]
fn ten_thousand_steps_keep_their_cache_in_every_kind_of_cache() {
    let call = (0..5000).fold(Call::open(3000), |call, turn| {
        call.turn().with(BlockName::View, &format!("Turn {turn}."))
    });
    let mut counter = Counter::default();
    for name in [DEFAULT_MODEL, "gpt-6-sol", "gpt-4.1"] {
        let totals = bill_again(&call.0, &model(name), Layout::Regions, false, &mut counter).totals;
        assert!(
            totals.requests == 5000 && totals.read > totals.total / 100 * 99,
            "{name}: {totals:?}"
        );
    }
}

#[test]
fn steps_of_one_reply_make_one_request_whose_output_is_all_of_them() {
    let words = Call::open(0).caller("Renew both.").agent("One moment.");
    let alone = words.bills("gpt-4.1", Layout::Regions).remove(0);
    assert_eq!(alone.output, Some(3));
    let call = words
        .same_reply(None, Some("findLoan"))
        .same_reply(None, Some("renewLoan"));
    assert_eq!(asked_at(&call), [1, 4]);

    let ledger = call.ledger("gpt-4.1", Layout::Regions);
    let (first, last) = (&ledger.at(1).bill, &ledger.at(4).bill);
    let output = first.output.unwrap();
    // Each call is some 7 tokens of arguments, 2 of its name and 5 of framing.
    assert!((25..40).contains(&output), "{output}");
    assert_eq!((last.output, ledger.totals.output), (Some(0), Some(output)));
    let is_near = |sum: Option<f64>, wanted: f64| (sum.unwrap() - wanted).abs() < 1e-9;
    assert!(is_near(first.cost_output, output as f64 * 8e-6));
    assert!(is_near(
        ledger.totals.cost_all,
        (first.total + last.total) as f64 * 2e-6 + output as f64 * 8e-6
    ));
}

#[test]
fn a_model_with_no_price_has_output_and_no_cost() {
    let totals = Call::open(0).turn().ledger("vllm", Layout::Regions).totals;
    assert_eq!(
        (totals.output, totals.cost_output, totals.cost_all),
        (Some(7), None, None)
    );
}

#[test]
fn a_layout_that_changes_nothing_says_so() {
    let idle = |call: &Call, layout| call.ledger(DEFAULT_MODEL, layout).idle_layout;
    let gated = Call::open(0).turn();
    assert_eq!(Layout::ALL.map(|layout| idle(&gated, layout)), [None; 5]);
    let own_block = Call::open(0)
        .with(BlockName::Tools, "Use the tools.")
        .turn();
    assert_eq!(
        idle(&own_block, Layout::OpenTools),
        Some("the agent writes its own tools block")
    );
    assert_eq!(idle(&own_block, Layout::OpenDefinitions), None);
    let all_open = Call::open(0).opening(3).turn();
    assert_eq!(
        idle(&all_open, Layout::OpenDefinitions),
        Some("no tool is ever closed")
    );
}
