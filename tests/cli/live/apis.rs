//! Each API, from the body that is sent to the steps that are saved.

use serde_json::{Value, json};

use super::stand_in::{Api, INPUT, OUTPUT, READ, StandIn, Turn};
use super::{DESK, KEY, MODELS, callers, desk, live, saved};
use crate::support::{NONE, Project, assert_has, list, tsx};

/// Words with two calls at once, then a call that the first has opened, then words, in two turns.
fn a_renewal() -> StandIn {
    let turns = [
        Turn::says("Un moment, 予約 🙂")
            .calls("find", json!({ "card": "É-7" }))
            .calls("hours", ""),
        Turn::default().calls("renew", json!({ "title": "Atlas" })),
        Turn::says("Renewed."),
        Turn::says("Goodbye."),
    ];
    StandIn::replying(turns.map(|turn| turn.thinking().byte_by_byte()))
}

const RENEWAL: [&str; 8] = [
    "caller Renew my atlas",
    "agent Un moment, 予約 🙂",
    "+tool find",
    "+tool hours",
    "tool renew",
    "agent Renewed.",
    "caller Thanks",
    "agent Goodbye.",
];

fn renewal_desk() -> Project {
    desk(callers(&["Renew my atlas", "Thanks"]))
}

#[test]
fn a_reply_becomes_steps_that_replay_offline_and_what_was_sent_is_what_request_prints() {
    let apis = [Api::Messages, Api::Chat, Api::Responses, Api::Gemini];
    for (model, api) in MODELS.into_iter().zip(apis) {
        let (project, server) = (renewal_desk(), a_renewal());
        let ran = live(&project, &server, &["--model", model, "--json"]);
        assert_eq!(
            ran.exits(0).results(),
            ["Reader É-7", "Nine to five", "Renewed Atlas"]
        );
        assert_eq!(saved(&project), RENEWAL, "{model}");
        if api == Api::Responses {
            assert!(
                server
                    .asked()
                    .iter()
                    .all(|asked| asked.body["store"] == false)
            );
        }

        let replay = ["run", ".", "out.json", "--model", model];
        let replayed = project.run(&[&replay[..], &["--json"]].concat());
        assert_eq!(replayed.exits(0).problems(), NONE);
        assert_eq!(replayed.each("/request"), ran.each("/request"));
        let totals = replayed.each("/request/recorded/total");
        assert_eq!(
            totals,
            json!([null, INPUT, null, null, INPUT, INPUT, null, INPUT, null])
        );
        let request = &replayed.steps()[1]["request"];
        let recorded = &request["recorded"];
        assert_eq!(
            json!([recorded["read"], recorded["written"], request["output"]]),
            json!([READ, null, OUTPUT])
        );
        assert!(
            recorded["first_token_ms"].as_u64().unwrap() <= recorded["total_ms"].as_u64().unwrap()
        );

        let asked = server.asked();
        assert_eq!(asked.len(), 4);
        for (mut sent, step) in asked.into_iter().zip(["1", "4", "5", "7"]) {
            let key = sent
                .headers
                .get("authorization")
                .or(sent.headers.get("x-goog-api-key"));
            assert!(sent.api == api && key.unwrap().ends_with(KEY), "{sent:?}");
            sent.body
                .as_object_mut()
                .unwrap()
                .retain(|field, _| !field.starts_with("stream"));
            assert_eq!(
                sent.body,
                project
                    .run(&[&replay[..], &["--request", step]].concat())
                    .json()
            );
        }
    }
}

#[test]
fn every_family_of_models_accepts_its_bodies_in_every_layout() {
    let call = json!([
        { "agent": "Hello" }, { "caller": "Renew it" }, { "recall": ["Likes maps"] }, { "caller": "Please" },
    ]);
    let others = ["claude-opus-5-5", "gpt-4.1", "deepseek-flash", "qwen3.6:8b"];
    let project = desk(call);
    for model in MODELS.into_iter().chain(others) {
        for layout in ["regions", "open-definitions", "one-prompt", "pinecall"] {
            let finds = Turn::says("One moment.")
                .calls("find", json!({ "card": "7" }))
                .thinking();
            let server = StandIn::replying([Turn::says("Hello."), finds]);
            live(&project, &server, &["--model", model, "--layout", layout]).exits(0);
            assert_eq!(server.asked().len(), 4, "{model}, {layout}");
        }
    }
}

#[test]
fn thinking_goes_back_as_each_provider_demands_after_the_view_has_changed() {
    for (model, goes_back) in [
        (
            "claude-haiku-4-5",
            Some(r#"{"type":"thinking","thinking":"The caller wants help.","signature":"signed"#),
        ),
        // Its signatures cover the view before them, which is gone.
        ("claude-opus-5-5", None),
        (
            "gpt-6-sol",
            Some(r#""encrypted_content":"signed-by-the-stand-in"}"#),
        ),
        (
            "gemini-3.8-flash",
            Some(r#""thoughtSignature":"signed-by-the-stand-in""#),
        ),
        (
            "deepseek-flash",
            Some(r#""reasoning_content":"The caller wants help.""#),
        ),
    ] {
        let (project, server) = (renewal_desk(), a_renewal());
        let flags = ["--model", model, "--effort", "high"];
        live(&project, &server, &flags).exits(0);
        assert_eq!(saved(&project), RENEWAL, "{model}");
        let last = server.asked()[3].body.to_string();
        match goes_back {
            Some(echo) => assert_has(&last, &[echo, "made_1_0"]),
            None => assert!(!last.contains("signature"), "{last}"),
        }
        let for_another = project.run(&[
            "run",
            ".",
            "out.json",
            "--model",
            "claude-sonnet-4-6",
            "--request",
            "7",
        ]);
        assert!(!for_another.exits(0).stdout.contains("signed"), "{model}");
    }
}

#[test]
fn a_body_names_the_model_as_it_was_typed_and_asks_for_the_least_thinking() {
    let project = renewal_desk();
    for (flags, pointer, wanted) in [
        ("gpt-4o-2024-05-13", "/model", json!("gpt-4o-2024-05-13")),
        (
            "gemini-3.1-pro-preview",
            "/model",
            json!("models/gemini-3.1-pro-preview"),
        ),
        (
            "claude-sonnet-5-5",
            "/thinking",
            json!({ "type": "between_tools" }),
        ),
        (
            "claude-haiku-5-5",
            "/thinking",
            json!({ "type": "disabled" }),
        ),
        (
            "claude-opus-5-5",
            "/output_config",
            json!({ "effort": "low" }),
        ),
        ("claude-opus-5-5", "/max_tokens", json!(16384)),
        ("claude-sonnet-4-6", "/thinking", Value::Null),
        (
            "claude-sonnet-5-5 --effort high",
            "/thinking",
            json!({ "type": "adaptive" }),
        ),
        ("gpt-6-sol", "/reasoning_effort", json!("none")),
        (
            "gpt-6-sol --api responses",
            "/reasoning/effort",
            json!("none"),
        ),
        ("gpt-6-astra", "/reasoning/effort", json!("low")),
        ("gpt-4.1 --effort high", "/reasoning_effort", Value::Null),
        ("deepseek-flash", "/thinking", json!({ "type": "disabled" })),
        (
            "gemini-3.8-flash",
            "/generationConfig/thinkingConfig",
            json!({ "thinkingLevel": "LOW" }),
        ),
        (
            "gemini-2.5-flash",
            "/generationConfig/thinkingConfig",
            json!({ "thinkingBudget": 0 }),
        ),
        (
            "anthropic/claude-opus-5.5 --api openai",
            "/messages/0/content/0/cache_control/type",
            json!("ephemeral"),
        ),
    ] {
        let line = format!("run . call.json --request 1 --model {flags}");
        let body = project.run(&line.split(' ').collect::<Vec<_>>()).json();
        assert_eq!(
            body.pointer(pointer).unwrap_or(&Value::Null),
            &wanted,
            "{flags}"
        );
    }
}

#[test]
fn a_tool_whose_name_a_provider_refuses_is_sent_under_another_and_found_again() {
    let longest = "x".repeat(64);
    let tool =
        |end: &str| format!("/** Looks. */ @tool() {longest}{end}() {{ return '{end}!'; }}\n");
    let project = desk(callers(&["Hello"]));
    project.write("agent.tsx", tsx("", &["One", "Two", ""].map(tool).concat()));
    let sent = [
        format!("{}_2", &longest[2..]),
        format!("{}_3", &longest[2..]),
        longest.clone(),
    ];
    let server = StandIn::replying([Turn::default().calls(&sent[1], "").calls(&sent[2], "")]);
    assert_eq!(
        live(&project, &server, &["--json"]).exits(0).results(),
        ["Two!", "!"]
    );
    let tools = server.asked()[0].body["tools"].clone();
    let names: Vec<_> = list(&tools).iter().map(|tool| &tool["name"]).collect();
    assert_eq!(json!(names), json!(sent));
}

#[test]
fn a_chat_stream_may_lack_its_done_and_give_its_words_as_parts() {
    let parts = json!([{ "type": "thinking", "text": "Hm." }, { "type": "text", "text": "Good" }]);
    let chunks = [
        json!({ "delta": { "content": parts } }),
        json!({ "delta": { "content": " day." }, "finish_reason": "stop" }),
    ];
    let events = chunks.map(|choice| format!("data: {}\n\n", json!({ "choices": [choice] })));
    let project = desk(callers(&["Hello"]));
    let server = StandIn::replying([Turn::answers(200, &events.concat())]);
    live(&project, &server, &["--model", "vllm"]).exits(0);
    assert_eq!(saved(&project), ["caller Hello", "agent Good day."]);
}

#[test]
fn an_open_model_gets_ids_of_nine_letters_and_digits_that_stay_the_same() {
    let project = desk(
        json!([{ "caller": "Hi" }, { "recall": ["Likes maps"] }, { "tool": "hours" }, { "tool": "hours" }, { "agent": "Nine." }]),
    );
    let ids = |step: &str| -> Vec<String> {
        let body = project
            .run(&[
                "run",
                ".",
                "call.json",
                "--model",
                "vllm",
                "--request",
                step,
            ])
            .json();
        let ids = list(&body["messages"])
            .iter()
            .filter_map(|message| message["tool_call_id"].as_str());
        ids.map(str::to_owned).collect()
    };
    let (earlier, later) = (ids("3"), ids("4"));
    assert_eq!((earlier.len(), &earlier[..]), (2, &later[..2]));
    assert_ne!(later[1], later[2]);
    for id in later {
        assert!(
            id.len() == 9 && id.chars().all(char::is_alphanumeric),
            "{id}"
        );
    }
}

#[test]
fn a_count_that_the_server_did_not_give_is_null() {
    for model in MODELS {
        let project = desk(callers(&["Hello"]));
        let server = StandIn::replying([Turn::says("Hello.").without_usage()]);
        let ran = live(&project, &server, &["--model", model, "--json"]);
        let recorded = &ran.exits(0).says(&["≈$"]).steps()[1]["request"]["recorded"];
        for count in ["total", "read", "written", "output"] {
            assert_eq!(recorded.get(count), Some(&Value::Null), "{model}");
        }
    }
}

#[test]
fn a_reply_is_outdated_once_the_prompt_that_it_answered_has_changed() {
    let (project, server) = (renewal_desk(), a_renewal());
    live(&project, &server, &[]).exits(0);
    let outdated = |flags: &[&str]| {
        let ran = project.run(&[&["run", ".", "out.json", "--json"], flags].concat());
        let problems = ran.exits(0).problems();
        assert!(
            problems
                .iter()
                .all(|problem| problem.contains("note outdated-reply out.json"))
        );
        problems
            .iter()
            .map(|problem| problem[..1].to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        outdated(&["--model", "gpt-6-sol", "--layout", "one-prompt"]),
        NONE
    );

    project.write(
        "agent.tsx",
        tsx("", &DESK.replace("Help reader", "Serve reader")),
    );
    assert_eq!(outdated(&[]), ["5"]);
    project.write("agent.tsx", tsx("", DESK));
    project.write(
        "out.json",
        project
            .read("out.json")
            .unwrap()
            .replace("Thanks", "Cheers"),
    );
    assert_eq!(outdated(&[]), ["8"]);
}
