//! Times, usage and each provider's own rules, where a wrong answer would look like a right one.

mod continued;
mod images;
mod miscounts;
mod order;
mod tiers;
mod usage;

use serde_json::{Value, json};

use super::bodies::{asking, lines, marked, page, text, traced};
use crate::cli::tests::support::list;

fn chat(model: &str, system: &str, turns: &[&str]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    let turns = turns
        .iter()
        .zip(roles)
        .map(|(turn, role)| json!({ "role": role, "content": turn }));
    let messages: Value = [json!({ "role": "system", "content": system })]
        .into_iter()
        .chain(turns)
        .collect();
    json!({ "model": model, "messages": messages })
}

fn claude(turns: &[&str]) -> Value {
    asking(&[marked(text(&page(100)))], turns)
}

fn plus(mut body: Value, key: &str, value: Value) -> Value {
    body[key] = value;
    body
}

/// One field of each request of a log.
fn each(log: &[Value], pointer: &str) -> Vec<Value> {
    let trace = traced(lines(log));
    list(&trace["requests"])
        .iter()
        .map(|request| request.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}

fn counts(log: &[Value], field: &str) -> Vec<u64> {
    each(log, &format!("/predicted/{field}"))
        .iter()
        .map(|count| count.as_u64().unwrap())
        .collect()
}

fn causes(log: &[Value]) -> Value {
    each(log, "/predicted/miss/cause").into()
}

#[test]
fn references_in_a_tools_schema_are_counted_where_they_are_used() {
    let address = json!({ "type": "object", "properties": { "street": { "type": "string", "description": page(3) } } });
    let with = |schema: Value| {
        plus(
            chat("gpt-4.1", "Be brief.", &["Maps?"]),
            "tools",
            json!([{ "function": { "name": "post", "parameters": schema } }]),
        )
    };
    let inline = with(json!({ "properties": { "to": address } }));
    let referred =
        with(json!({ "$defs": { "A": address }, "properties": { "to": { "$ref": "#/$defs/A" } } }));
    let endless = with(
        json!({ "properties": { "a": { "$ref": "#" }, "b": { "$ref": "#" } }, "type": "object" }),
    );
    let totals = counts(&[inline, referred, endless], "total");
    assert!(totals[0] == totals[1] && totals[2] < 200, "{totals:?}");
}

#[test]
fn llama_cpp_with_its_cache_turned_off_reads_nothing() {
    let request = plus(
        chat("llama.cpp", &page(20), &["Maps?"]),
        "cache_prompt",
        json!(false),
    );
    let log = [request.clone(), request];
    assert_eq!(counts(&log, "read"), [0, 0]);
    assert_eq!(traced(lines(&log))["findings"][0]["where"], "cache_prompt");
}

#[test]
fn text_that_the_body_does_not_show_makes_the_count_partial() {
    let log = [
        json!({ "model": "gpt-6-sol", "input": "Maps?", "reasoning": { "mode": "pro" } }),
        json!({ "model": "gemini-3.8-flash", "contents": "Maps?", "config": { "cached_content": "cachedContents/1" } }),
        json!({ "model": "gpt-6-sol", "input": "Maps?" }),
    ];
    assert_eq!(each(&log, "/partial"), [true, true, false]);
    assert_eq!(counts(&log, "read"), [0, 4096, 0]);
}

#[test]
fn short_prefixes_hit_on_the_models_that_were_seen_to() {
    for (model, shelves) in [
        ("x-ai/grok-4.1-fast", 10),
        ("moonshotai/kimi-k2.5", 10),
        ("gemini-2.5-flash", 35),
    ] {
        let request = chat(model, &page(shelves), &["Maps?"]);
        assert!(
            counts(&[request.clone(), request], "read")[1] >= 128,
            "{model}"
        );
    }
}

#[test]
fn bedrocks_names_find_their_models() {
    let log = ["openai.gpt-5.6-luna", "us.anthropic.claude-opus-4-6-v1"]
        .map(|model| chat(model, "Be brief.", &["Maps?"]));
    assert_eq!(each(&log, "/model"), ["gpt-5.6-luna", "claude-opus-4-6"]);
    let totals = counts(
        &["claude-opus-4-6", "claude-opus-4-2"].map(|model| chat(model, &page(20), &["Maps?"])),
        "total",
    );
    assert_eq!(totals[0], totals[1]);
}

#[test]
fn the_newest_openai_models_never_cache_instructions() {
    let log = |model: &str| {
        let turns = [
            ("user", "Maps?"),
            ("assistant", "Upstairs."),
            ("user", "Thanks."),
        ]
        .map(|(role, content)| json!({ "role": role, "content": content }));
        [1, 3].map(
            |count| json!({ "model": model, "instructions": page(100), "input": turns[..count] }),
        )
    };
    assert!(counts(&log("gpt-6.1-sol"), "read")[1] > 1024);
    for model in ["gpt-6.2-sol", "gpt-6.2-astra", "gpt-6.3-astra"] {
        assert_eq!(counts(&log(model), "read"), [0, 0]);
    }
    let finding = &traced(lines(&log("gpt-6.2-sol")))["findings"][0];
    assert!(
        finding["where"] == "instructions" && finding["saving"].as_f64() > Some(0.0),
        "{finding}"
    );
}

#[test]
fn a_day_of_retention_does_not_buy_the_twelve_hour_write() {
    let request = chat("gpt-6-sol", &page(100), &["Maps?"]);
    let cost = |request: Value| each(&[request], "/predicted/cost");
    assert_eq!(
        cost(plus(
            request.clone(),
            "prompt_cache_retention",
            json!("24h")
        )),
        cost(request)
    );
}

#[test]
fn spelling_out_a_models_default_changes_nothing() {
    for (model, field, default, other) in [
        (
            "claude-sonnet-5-5",
            "thinking",
            json!({ "type": "adaptive" }),
            json!({ "type": "between_tools" }),
        ),
        (
            "claude-sonnet-5-5",
            "output_config",
            json!({ "effort": "high" }),
            json!({ "effort": "low" }),
        ),
        (
            "claude-sonnet-4-6",
            "thinking",
            json!({ "type": "disabled" }),
            json!({ "type": "adaptive" }),
        ),
    ] {
        let plain = plus(
            plus(claude(&["Maps?"]), "cache_control", json!({})),
            "model",
            json!(model),
        );
        let log = [
            plain.clone(),
            plus(plain.clone(), field, default),
            plus(plain, field, other),
        ];
        assert_eq!(
            causes(&log),
            json!(["cold", null, "changed"]),
            "{model} {field}"
        );
    }
}

#[test]
fn a_system_message_counts_until_it_is_cleared() {
    let with_view = |at: usize| {
        let mut body = claude(&["Maps?", "Upstairs.", "Thanks."]);
        let view =
            json!({ "role": "system", "content": page(20), "clear_at": "next_user_message" });
        body["messages"].as_array_mut().unwrap().insert(at, view);
        body
    };
    let totals = counts(
        &[
            claude(&["Maps?", "Upstairs.", "Thanks."]),
            with_view(1),
            with_view(3),
        ],
        "total",
    );
    assert!(
        totals[1] == totals[0] && totals[2] > totals[0] + 300,
        "{totals:?}"
    );
}

#[test]
fn the_results_of_a_server_tool_are_cached_by_the_reply_that_fetched_them() {
    let searching = |turns: &[&str]| {
        let body = plus(
            asking(&[text("Be brief.")], turns),
            "tools",
            json!([{ "type": "web_search_20250305", "name": "web_search" }]),
        );
        plus(body, "cache_control", json!({}))
    };
    let mut second = searching(&["Maps?", "Upstairs.", "Thanks."]);
    let found = vec![json!({ "type": "web_search_result", "encrypted_content": "abc" }); 5];
    second["messages"][1]["content"] =
        json!([{ "type": "web_search_tool_result", "content": found }, text("Upstairs.")]);
    let log = [searching(&["Maps?"]), second];
    assert_eq!(counts(&log, "read")[1], counts(&log, "written")[0] + 5000);
    assert_eq!(counts(&log[1..], "read"), [0]);
}
