//! Times, usage and each provider's own rules, where a wrong answer would look like a right one.

use serde_json::{Value, json};

use super::bodies::{asking, lines, marked, page, text, traced};
use crate::support::{Project, list};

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
fn a_time_under_any_of_its_names_and_in_any_form() {
    for (key, times) in [
        (
            "timestamp",
            json!(["2026-03-03T09:20:46Z", "2026-03-03T09:30:46Z"]),
        ),
        (
            "startTime",
            json!([1_772_528_400_000_u64, 1_772_529_000_000_u64]),
        ),
        (
            "time",
            json!(["2026-03-03 09:20:46.8", "2026-03-03 09:30:46,812"]),
        ),
    ] {
        let log = [0, 1].map(|index| json!({ "request": claude(&["Maps?"]), key: times[index] }));
        assert_eq!(causes(&log), json!(["cold", "expired"]), "{key}");
    }
}

#[test]
fn a_log_is_replayed_in_the_order_of_its_times() {
    let turns = ["Maps?", "Upstairs.", "Atlases?", "Also.", "Thanks."];
    let line = |time: u32, count: usize| json!({ "time": time, "request": plus(claude(&turns[..count]), "cache_control", json!({})) });
    for (log, order) in [
        ([line(9, 5), line(1, 3), line(1, 1)], [3, 2, 1]),
        ([line(1, 1), line(9, 5), line(5, 3)], [1, 3, 2]),
    ] {
        assert_eq!(
            (causes(&log), each(&log, "/line")),
            (json!(["cold", null, null]), order.map(Value::from).into())
        );
    }
}

#[test]
fn a_log_with_no_times_shows_no_expiry_however_long() {
    let mut log = vec![chat("gpt-4o", "Be brief.", &["Tyres?"]); 400];
    log.insert(0, claude(&["Maps?"]));
    log.push(claude(&["Maps?"]));
    assert_eq!(causes(&log)[401], Value::Null);
}

#[test]
fn a_new_conversation_on_the_same_system_text_is_no_miss() {
    let long = page(30);
    let first = ["Maps?", &long, "Thanks."];
    let auto = |turns: &[&str]| plus(claude(turns), "cache_control", json!({}));
    assert_eq!(
        causes(&[auto(&first), auto(&["Fines?"])]),
        json!(["cold", null])
    );
    for model in ["gpt-4.1", "llama.cpp"] {
        assert_eq!(
            causes(&[
                chat(model, &page(100), &first),
                chat(model, &page(100), &["Fines?"])
            ]),
            json!(["cold", null])
        );
    }
    let unmarked = [
        chat("gpt-6-sol", &page(100), &first),
        chat("gpt-6-sol", &page(100), &["Fines?"]),
    ];
    assert_eq!(causes(&unmarked), json!(["cold", "cold"]));
    assert_eq!(
        traced(lines(&unmarked))["findings"][0]["remedy"],
        "put a marker on messages[0], the last block that conversations share"
    );
}

#[test]
fn passing_text_at_the_end_is_no_miss_where_any_prefix_is_read() {
    let with_view = |turns: &[&str]| {
        let mut body = chat("llama.cpp", &page(20), turns);
        body["messages"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "role": "user", "content": "Ask for their card." }));
        body
    };
    assert_eq!(
        causes(&[
            with_view(&["Maps?"]),
            with_view(&["Maps?", "Upstairs.", "Thanks."])
        ]),
        json!(["cold", null])
    );
}

#[test]
fn a_changed_or_dropped_start_of_the_first_reply_is_a_miss() {
    let long = page(30);
    let auto = |turns: &[&str]| plus(claude(turns), "cache_control", json!({}));
    let mut thinking = auto(&["Maps?", "Upstairs.", &long]);
    thinking["messages"][1]["content"] =
        json!([{ "type": "thinking", "thinking": "Hm.", "signature": "s" }, text("Upstairs.")]);
    for second in [auto(&["Maps?", "Above.", &long]), thinking] {
        let log = [
            auto(&["Maps?"]),
            second,
            auto(&["Maps?", "Upstairs.", &long, "Yes.", "Thanks."]),
        ];
        assert_eq!(
            (causes(&log), each(&log, "/compared_with")[2].clone()),
            (json!(["cold", null, "changed"]), json!(1))
        );
    }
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
fn the_summary_keeps_predicted_and_recorded_apart_and_prices_what_it_can() {
    let usage =
        json!({ "input_tokens": 10, "cache_read_input_tokens": 990, "output_tokens": 1000 });
    let main = json!({ "request": claude(&["Maps?"]), "response": { "usage": usage } });
    let log = lines(&[main.clone(), chat("desk-model", "Name it.", &["Tyres?"])]);
    let (totals, alone) = (
        traced(&log)["totals"].take(),
        traced(lines(&[main]))["totals"].take(),
    );
    assert_eq!(
        (&totals["cost"], &totals["unpriced"], &totals["output"]),
        (&alone["cost"], &json!(1), &json!(1000))
    );
    assert!(
        (totals["cost_all"].as_f64().unwrap() - alone["cost"].as_f64().unwrap() - 0.015).abs()
            < 1e-9
    );
    let ran = Project::with(&[("log", &log)]).run(&["trace", "log"]);
    ran.prints(&[
        "0% predicted, 99% recorded on 1 of them",
        "output $0.0150",
        "without 1 request",
    ]);
}

#[test]
fn a_cached_count_that_is_absent_is_unknown_except_from_gemini() {
    let answered = |response: Value| json!({ "request": chat("vllm", &page(20), &["Maps?"]), "response": response });
    let silent =
        answered(json!({ "usage": { "prompt_tokens": 350, "prompt_tokens_details": null } }));
    let log = [
        silent.clone(),
        silent,
        answered(json!({ "usageMetadata": { "promptTokenCount": 350 } })),
    ];
    assert_eq!(
        each(&log, "/recorded/read"),
        [Value::Null, Value::Null, json!(0)]
    );
    Project::with(&[("log", &lines(&log))])
        .run(&["trace", "log"])
        .prints(&["On line 3, the provider read nothing"]);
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
