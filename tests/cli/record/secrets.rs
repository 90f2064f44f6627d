//! No secret is logged, and no prompt is altered.

use serde_json::{Value, json};

use super::upstream::{Recorder, record};
use super::{POST, answering};
use crate::support::Project;

/// The body as it is logged.
fn logged(variables: &[(&str, &str)], headers: &str, body: &Value) -> Value {
    let project = Project::with(&[]);
    let mut command = record(&project, &answering(), &["-o", "log.jsonl"]);
    command.envs(variables.iter().copied());
    let recorder = Recorder::of(project, command);
    let mut app = recorder.connect();
    app.send_whole(&format!("{POST}\r\n{headers}"), body.to_string());
    app.receive().unwrap();
    recorder.logged(1)[0]["request"].take()
}

#[test]
fn credentials_are_hidden_at_any_depth_in_urls_and_where_a_prompt_quotes_them() {
    let body = |[one, two, three, four, five]: [&str; 5], url: &str, hidden: Value| {
        json!({
            "model": "gpt-6-sol",
            "messages": [{ "role": "user", "content": format!("I have {one}, {two}, {three} and {four}.") }],
            "tools": [{ "type": "mcp", "server_url": url }, { "mcpServers": [{ "transport": { "headers": hidden } }] }],
            "data_sources": [{ "parameters": { "index": "shelves", "connectionString": five, "login": { "key": five } } }],
            "extra_headers": hidden,
            "metadata": { "aws_secret_access_key": five },
        })
    };
    let secrets = [
        "or-1234567",
        "anthropic-7654321",
        "ghp_0123456789abcdefghij",
        "hl-0000001",
        "s3",
    ];
    let variables = [
        ("OPENROUTER_API_KEY", secrets[0]),
        ("ANTHROPIC_AUTH_TOKEN", secrets[1]),
        ("GITHUB_TOKEN", secrets[2]),
    ];
    let url = "https://me:word@tools.example/s/0123456789abcdefghijkl/mcp?k=7";
    let sent = body(secrets, url, json!({ "X-Any": "thing" }));
    let wanted = body(
        ["[key]"; 5],
        "https://[key]@tools.example/s/[key]/mcp?[key]",
        json!("[key]"),
    );
    assert_eq!(
        logged(&variables, "Helicone-Auth: Bearer hl-0000001", &sent),
        wanted
    );
}

#[test]
fn placeholders_plain_headers_and_the_names_of_parameters_alter_nothing() {
    let schema = json!({ "type": "object", "properties": { "token": { "type": "string" }, "headers": { "type": "array" } } });
    let body = json!({
        "model": "anthropic/claude-opus-5-5",
        "prompt_cache_key": "reader-0007",
        "max_tokens": 9,
        "messages": [
            { "role": "user", "content": "Is anything not-needed by created_at? Ring 12345678." },
            { "role": "user", "content": "https://library.example/find?shelf=7" },
            { "role": "assistant", "content": [{ "type": "tool_use", "input": { "key": "C major" } }] },
        ],
        "tools": [{ "function": { "parameters": schema } }, { "parameters": schema }, { "input_schema": schema }],
    });
    let variables = [
        ("OPENAI_API_KEY", "not-needed"),
        ("GEMINI_API_KEY", "12345678"),
        ("SORT_KEY", "created_at"),
    ];
    let headers = "Authorization: Bearer anything\r\nX-Portkey-Provider: anthropic/claude\r\nX-Cache-Key: reader-0007";
    assert_eq!(logged(&variables, headers, &body), body);
}
