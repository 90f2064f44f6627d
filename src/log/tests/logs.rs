//! Reading logs: their shapes, their recorded usage and their faults.

use serde_json::{Value, json};

use super::{chat, claude, last_bill, log_text, marked, page, plus, read_bytes, text, trace, why};
use crate::api::Usage;
use crate::base::{Rule, limits};
use crate::billing::segment::Segment;
use crate::billing::{Cause, Section};
use crate::log::Log;

fn messages(trace: &Log) -> Vec<(u32, &str)> {
    trace
        .problems
        .iter()
        .map(|problem| (problem.line.unwrap(), &*problem.message))
        .collect()
}

#[test]
fn a_bom_crlf_and_blank_lines_change_nothing() {
    let request = chat("gpt-4o", &page(100), &["Où sont les cartes ?"]);
    let clean = log_text(&[request.clone(), request]);
    let untidy = format!("\u{feff}{}", clean.replace('\n', "\r\n \r\n"));
    let [clean, untidy] = [clean, untidy].map(|log| read_bytes(log.as_bytes()).unwrap());
    assert_eq!(
        (
            untidy.totals(),
            untidy.ledger.entries[1].exchange.line.unwrap()
        ),
        (clean.totals(), 3)
    );
    assert_eq!(untidy.problems, []);
}

#[test]
fn bad_lines_are_named_and_skipped() {
    let good = chat("gpt-4o", "Be brief.", &["Maps?"]);
    let five_markers = claude(
        marked(text("Be brief.")),
        &["a", "b", "c", "d"].map(|words| marked(text(words))),
    );
    let mut log = log_text(&[
        json!(1),
        json!({ "level": "info" }),
        json!({ "model": "gpt-4o", "messages": [{ "content": "Maps?" }] }),
        json!({ "request": good, "time": "yesterday" }),
        five_markers,
    ])
    .into_bytes();
    log.extend(b"{\"model\": \nnot json\n\xff\xfd\n");
    log.extend(format!("{}\n{good}", "[".repeat(200)).bytes());
    let trace = read_bytes(&log).unwrap();
    let causes = [
        "object",
        "no `messages`",
        "`messages[0]`",
        "`time`",
        "5 cache",
        "ends",
        "not JSON",
        "UTF-8",
        "128",
    ];
    assert_eq!(trace.problems.len(), causes.len());
    for ((line, message), (expected_line, cause)) in
        messages(&trace).into_iter().zip((1..).zip(causes))
    {
        assert!(
            line == expected_line && message.contains(cause),
            "line {line}: {message}"
        );
    }
    assert_eq!(
        trace
            .ledger
            .entries
            .iter()
            .map(|entry| entry.exchange.line.unwrap())
            .collect::<Vec<_>>(),
        [10]
    );
}

#[test]
fn a_line_over_the_limit_is_skipped() {
    let log = format!(
        "{}\n{}",
        "x".repeat(limits::TRACE_LINE.bytes + 9),
        chat("gpt-4o", "Be brief.", &["Maps?"])
    );
    let trace = read_bytes(log.as_bytes()).unwrap();
    assert_eq!(
        messages(&trace),
        [(
            1,
            "the line is over the limit of 32 MB for a trace line; line skipped"
        )]
    );
    assert_eq!(trace.ledger.entries[0].exchange.line.unwrap(), 2);
}

#[test]
fn an_empty_log_is_refused() {
    assert_eq!(read_bytes(b"\n\n").unwrap_err().message, "the log is empty");
}

#[test]
fn a_log_in_utf_16_reads_as_one_in_utf_8() {
    let request = chat("gpt-4o", &page(100), &["Où sont les cartes ? 🗺"]);
    let requests = [request.clone(), request];
    let clean = trace(&requests).totals();
    for text in [log_text(&requests), format!("{:#}", json!(requests))] {
        for in_order in [u16::to_le_bytes, u16::to_be_bytes] {
            let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            let bytes: Vec<u8> = saved.encode_utf16().flat_map(in_order).collect();
            let read = read_bytes(&bytes).unwrap();
            assert_eq!((read.totals(), read.problems), (clean.clone(), Vec::new()));
        }
    }
}

#[test]
fn every_providers_usage_is_read_and_none_changes_the_prediction() {
    let request = chat("gpt-4o", "Be brief.", &["Maps?"]);
    let details = json!({ "cached_tokens": 60, "cache_write_tokens": 30 });
    let apart = json!({ "input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30 });
    for (response, written) in [
        (json!({ "usage": apart }), 30),
        (
            json!({ "usage": { "prompt_tokens": 100, "prompt_tokens_details": details } }),
            30,
        ),
        (
            json!({ "usage": { "input_tokens": 100, "input_tokens_details": details } }),
            30,
        ),
        (
            json!({ "usage": { "prompt_tokens": 100, "prompt_cache_hit_tokens": 60 } }),
            0,
        ),
        (
            json!({ "usageMetadata": { "promptTokenCount": 100, "cachedContentTokenCount": 60 } }),
            0,
        ),
    ] {
        let entry = trace(&[json!({ "request": request, "response": response })])
            .ledger
            .entries
            .remove(0);
        assert_eq!(
            entry.usage(),
            Some(Usage {
                total: Some(100),
                read: Some(60),
                written: Some(written),
                output: None
            })
        );
        assert_eq!(entry.bill, last_bill(std::slice::from_ref(&request)));
    }
}

#[test]
fn an_unknown_model_gets_its_familys_rules_one_warning_and_no_cost() {
    let request = plus(
        &claude(marked(text(&page(100))), &[text("Maps?")]),
        "model",
        json!("claude-verse-9"),
    );
    let trace = trace(&[request.clone(), request]);
    assert_eq!(
        trace
            .problems
            .iter()
            .map(|problem| problem.rule)
            .collect::<Vec<_>>(),
        [Rule::UnknownModel]
    );
    let bill = &trace.ledger.entries[1].bill;
    assert_eq!((bill.read > 0, bill.cost), (true, None));
}

#[test]
fn images_are_compared_but_not_counted() {
    let showing = |data| {
        let image = json!({ "type": "image", "source": { "type": "base64", "data": data } });
        claude(
            text(&page(100)),
            &[image, text("A map."), marked(text("Of where?"))],
        )
    };
    let trace = trace(&[showing("AAAA"), showing("AAAA"), showing("BBBB")]);
    assert!(
        trace
            .ledger
            .entries
            .iter()
            .all(|entry| entry.exchange.is_partial)
    );
    let causes = [1, 2].map(|index| why(&trace.ledger.entries[index].bill));
    assert_eq!(causes, [None, Some((Cause::Changed, "messages"))]);
}

#[test]
fn responses_and_gemini_bodies_come_apart_into_the_same_parts() {
    let responses = json!({
        "model": "gpt-5", "instructions": "Be brief.",
        "tools": [{ "type": "function", "name": "renew", "parameters": {} }],
        "input": [
            { "role": "user", "content": [{ "type": "input_text", "text": "Renew it." }] },
            { "type": "function_call", "call_id": "c1", "name": "renew", "arguments": "{}" },
            { "type": "function_call_output", "call_id": "c1", "output": "Renewed." },
        ],
    });
    let answer = json!({ "name": "renew", "response": { "result": "Renewed." } });
    let gemini = json!({ "response": { "modelVersion": "gemini-2.5-flash" }, "request": {
        "system_instruction": { "parts": { "text": "Be brief." } },
        "tools": [{ "function_declarations": [{ "name": "renew" }] }],
        "contents": [
            { "role": "user", "parts": [{ "text": "Renew it." }] },
            { "role": "model", "parts": [{ "functionCall": { "name": "renew", "args": {} } }] },
            { "role": "user", "parts": [{ "functionResponse": answer }] },
        ],
    } });
    let trace = trace(&[responses, gemini]);
    assert_eq!(trace.problems, []);
    for index in 0..2 {
        let parts = Vec::from_iter(trace.ledger.entries[index].sent.request.segments());
        let (tools, rest): (Vec<&&Segment>, Vec<_>) = parts
            .iter()
            .partition(|part| part.section == Section::Definitions);
        assert_eq!(tools.last().unwrap().label(), "tool renew");
        assert_eq!(
            rest.iter().map(|part| &*part.text).collect::<Vec<_>>(),
            ["Be brief.", "Renew it.", "{}", "Renewed."]
        );
    }
}

#[test]
fn a_change_of_role_alone_is_shown_with_both_roles() {
    let request = chat("gpt-6-sol", &page(100), &["Maps?", "Upstairs.", "Thanks."]);
    let mut changed: Value = request.clone();
    changed["messages"][2]["role"] = json!("user");
    let miss = last_bill(&[request, changed]).miss.unwrap();
    assert_eq!(
        (miss.before.unwrap(), miss.after.unwrap()),
        ("[assistant] Upstairs.".into(), "[user] Upstairs.".into())
    );
}
