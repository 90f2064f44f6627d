//! `cutline trace` as a command. Its formats, rules and findings are in `tests/in_process`.

use serde_json::json;

use crate::support::Project;

fn request(model: &str, opening: &str) -> String {
    let system = format!("{opening} {}", "Maps are lent for two weeks. ".repeat(200));
    let messages =
        json!([{ "role": "system", "content": system }, { "role": "user", "content": "Hello" }]);
    let usage = json!({ "prompt_tokens": 1420, "prompt_tokens_details": { "cached_tokens": 0 } });
    format!(
        "{}\n",
        json!({ "request": { "model": model, "messages": messages }, "response": { "usage": usage } })
    )
}

#[test]
fn a_miss_is_shown_with_both_texts_beside_the_recorded_usage() {
    let log = request("gpt-4.1", "It is 09:14.") + &request("gpt-4.1", "It is 09:15.\u{1b}[2J");
    let ran = Project::with(&[("log.jsonl", &log)]).run(&["trace", "log.jsonl"]);
    assert_eq!((ran.code, &*ran.stderr), (Some(0), ""));
    for expected in [
        "changed at system since line 1",
        "- It is 09:14.",
        "+ It is 09:15.␛[2J",
        "1,420",
        "prices of 20",
    ] {
        assert!(ran.stdout.contains(expected), "{expected}: {}", ran.stdout);
    }
}

#[test]
fn a_bad_line_is_named_and_the_rest_is_traced() {
    let log = [
        &request("gpt-4.1", "Hello."),
        "{oops\n",
        &request("gpt-4.1", "Hello."),
    ]
    .concat();
    let ran = Project::with(&[("log.jsonl", &log)]).run(&["trace", "log.jsonl", "--json"]);
    assert_eq!(ran.code, Some(1));
    assert!(
        ran.stderr.starts_with("log.jsonl:2: error"),
        "{}",
        ran.stderr
    );
    let second = &ran.json()["requests"][1];
    assert_eq!(
        (&second["line"], &second["compared_with"]),
        (&json!(3), &json!(0))
    );
    assert_eq!(
        (&second["predicted"]["read"], &second["predicted"]["miss"]),
        (&json!(1408), &json!(null))
    );
    assert_eq!(
        second["recorded"],
        json!({ "total": 1420, "read": 0, "written": 0, "output": null })
    );
}

#[test]
fn an_unknown_model_has_no_cost_until_the_settings_describe_it() {
    let log = request("desk-model", "Hello.");
    let ran = Project::with(&[("log.jsonl", &log)]).run(&["trace", "log.jsonl", "--json"]);
    assert_eq!(
        (ran.code, &ran.json()["totals"]["cost"]),
        (Some(0), &json!(null))
    );
    assert!(
        ran.stderr.contains("warning[unknown-model]"),
        "{}",
        ran.stderr
    );

    let settings = "[models.desk-model]\nlike = 'vllm'\ninput = 1000000";
    let ran = Project::with(&[("log.jsonl", &log), ("cutline.toml", settings)]).run(&[
        "trace",
        "log.jsonl",
        "--json",
    ]);
    let totals = &ran.json()["totals"];
    assert_eq!(
        (totals["cost"].as_f64(), &*ran.stderr),
        (totals["total"].as_f64(), "")
    );
}

#[test]
fn a_log_that_cannot_be_read_exits_2() {
    let project = Project::with(&[("logs/empty.jsonl", "")]);
    for (path, cause) in [
        ("gone.jsonl", "no such file"),
        ("logs", "this is a folder"),
        ("logs/empty.jsonl", "empty"),
    ] {
        let ran = project.run(&["trace", path]);
        assert_eq!((ran.code, &*ran.stdout), (Some(2), ""));
        assert!(
            ran.stderr.starts_with(path) && ran.stderr.contains(cause),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_key_in_a_log_is_never_shown() {
    let request =
        r#"{"headers": {"x-api-key": "SECRET"}, "model": "desk-model", "input": "Maps?"}"#;
    for (log, code) in [
        (format!("{request}\n"), 0),
        (format!("[\n{request} oops"), 2),
    ] {
        let ran = Project::with(&[("log", &log)]).run(&["trace", "log"]);
        assert!(
            !ran.exits(code).says(&["log:"]).stderr.contains("SECRET"),
            "{}",
            ran.stderr
        );
    }
}
