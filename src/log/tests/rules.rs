//! Each provider's cache rules and prices.

use serde_json::{Value, json};

use super::{at, chat, claude, last_bill, marked, page, plus, text, trace, why};
use crate::billing::Cause;

fn reads(log: &[Value]) -> Vec<u64> {
    trace(log)
        .ledger
        .entries
        .iter()
        .map(|entry| entry.bill.read)
        .collect()
}

fn for_an_hour(block: Value) -> Value {
    plus(
        &block,
        "cache_control",
        json!({ "type": "ephemeral", "ttl": "1h" }),
    )
}

#[test]
fn a_read_renews_an_entry() {
    let request = claude(marked(text(&page(100))), &[text("Maps?")]);
    let hits = reads(&[0.0, 250.0, 500.0, 801.0].map(|time| at(time, &request)))
        .into_iter()
        .map(|read| read > 0);
    assert_eq!(hits.collect::<Vec<_>>(), [false, true, true, false]);
}

#[test]
fn mixed_lifetimes_are_billed_and_expire_apart() {
    let request = claude(for_an_hour(text(&page(100))), &[marked(text(&page(30)))]);
    let trace = trace(&[at(0.0, &request), at(1800.0, &request)]);
    let (first, second) = (&trace.ledger.entries[0].bill, &trace.ledger.entries[1].bill);
    let long = trace.ledger.entries[0].sent.request.tokens_at(1);
    let expected =
        long as f64 * 6.0 + (first.written - long) as f64 * 3.75 + first.fresh as f64 * 3.0;
    assert!((first.cost.unwrap() - expected / 1e6).abs() < 1e-9);
    assert_eq!(
        (second.read, second.written, why(second)),
        (long, first.written - long, Some((Cause::Expired, "")))
    );
}

#[test]
fn a_tool_choice_loses_only_the_messages() {
    let tools = json!([{ "name": "renew", "input_schema": { "type": "object" } }]);
    let request = plus(
        &claude(marked(text(&page(100))), &[marked(text("Renew it."))]),
        "tools",
        tools,
    );
    let choosing = |choice| plus(&request, "tool_choice", json!({ "type": choice }));
    let trace = trace(&[request.clone(), choosing("auto"), choosing("any")]);
    let [_, same, forced] = [0, 1, 2].map(|index| &trace.ledger.entries[index].bill);
    assert_eq!(
        (why(same), why(forced)),
        (None, Some((Cause::Changed, "messages")))
    );
    assert!(forced.read > 1024);
    assert_eq!(forced.total - same.total, 589 - 497);
}

#[test]
fn older_openai_models_read_into_a_text_in_steps_of_128() {
    let ending = |words| chat("gpt-4.1", &format!("{} {words}", page(100)), &["Maps?"]);
    let bill = last_bill(&[ending("Be brief."), ending("Speak up.")]);
    assert_eq!((bill.read, bill.written), (bill.total / 128 * 128, 0));
}

#[test]
fn newer_openai_models_need_a_breakpoint_to_share_a_system_text() {
    let asking = |question| chat("gpt-6-sol", &page(100), &[question]);
    assert_eq!(reads(&[asking("Maps?"), asking("Fines?")]), [0, 0]);

    let with_breakpoint = |mut body: Value| {
        let part = plus(
            &text(&page(100)),
            "prompt_cache_breakpoint",
            json!({ "mode": "explicit" }),
        );
        body["messages"][0]["content"] = json!([part]);
        body
    };
    assert!(reads(&[asking("Maps?"), asking("Fines?")].map(with_breakpoint))[1] > 1024);

    let explicit_only = plus(
        &asking("Maps?"),
        "prompt_cache_options",
        json!({ "mode": "explicit" }),
    );
    assert_eq!(
        why(&last_bill(&[explicit_only])),
        Some((Cause::NoMarker, ""))
    );
}

#[test]
fn newer_openai_models_read_up_to_the_last_input_under_the_same_key() {
    let first = chat("gpt-6-sol", &page(100), &["Maps?"]);
    let second = chat("gpt-6-sol", &page(100), &["Maps?", "Upstairs.", "Thanks."]);
    let other_key = plus(&second, "prompt_cache_key", json!("branch-2"));
    let total = last_bill(std::slice::from_ref(&first)).total;
    assert_eq!(reads(&[first, second, other_key]), [0, total - 3, 0]);
}

#[test]
fn deepseek_reads_a_prefix_once_two_requests_have_shown_it() {
    let reads = reads(
        &["Maps?", "Fines?", "Hours?"]
            .map(|question| chat("deepseek-flash", &page(100), &[question])),
    );
    assert_eq!((reads[1], reads[2] > 1024, reads[2] % 128), (0, true, 0));
}

#[test]
fn self_hosted_servers_read_by_block_or_by_token_and_never_expire() {
    for (server, step) in [("vllm", 16), ("llama.cpp", 1)] {
        let request = chat(server, &page(5), &["Maps?"]);
        let bill = last_bill(&[at(0.0, &request), at(1e6, &request)]);
        assert_eq!(
            (bill.read, bill.cost),
            ((bill.total - 1) / step * step, None)
        );
    }
}

#[test]
fn a_long_request_pays_the_surcharge() {
    let per_million = |shelves| {
        let bill = last_bill(&[plus(
            &claude(text(&page(shelves)), &[text("Maps?")]),
            "model",
            json!("claude-haiku-5-5"),
        )]);
        (bill.cost.unwrap() / bill.total as f64 * 1e8).round() / 100.0
    };
    assert_eq!((per_million(100), per_million(5000)), (0.1, 0.5));
}
