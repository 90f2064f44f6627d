//! For each framework, the body that `record` logs is the one that the workbench captures for the same turns.

use serde_json::{Value, json};

use super::provider::{Provider, Says};
use super::upstream::record_alone;
use crate::apps::{self, App};
use crate::support::{Project, Ran};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/record");
const OPENAI: &str = "api.openai.com";
const TURNS: [&str; 2] = ["It is Bo.", "Thank you."];
const REPLIES: &[Says] = &[
    Says::Tool("note", r#"{"name":"bo"}"#),
    Says::Words("Hello, Bo."),
    Says::Words("Goodbye."),
];

fn call() -> Value {
    json!({ "medium": "text", "steps": [
        { "caller": TURNS[0] },
        { "tool": "note", "args": { "name": "bo" } },
        { "agent": "Hello, Bo." },
        { "caller": TURNS[1] },
        { "agent": "Goodbye." },
    ] })
}

fn bodies(log: &str) -> Vec<Value> {
    let mut lines: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    // A line is written when its exchange ends.
    lines.sort_by_key(|line| line["time"].as_str().map(str::to_owned));
    lines.iter().map(|line| line["request"].clone()).collect()
}

/// As text, since the order of keys counts. A key that is drawn by chance becomes the number of its first request.
fn comparable(bodies: &[Value]) -> Vec<String> {
    let text = |body: &Value| {
        let mut body = body.clone();
        if let Some(key) = body.get_mut("prompt_cache_key") {
            *key = json!(
                bodies
                    .iter()
                    .position(|other| other["prompt_cache_key"] == *key)
            );
        }
        body.to_string()
    };
    bodies.iter().map(text).collect()
}

/// Runs the app under `record` behind a shell and in the workbench, and gives the bodies that they agree on.
fn agreed_bodies(app: &App, project: &Project, host: &str) -> Vec<Value> {
    let provider = Provider::start(project, REPLIES);
    let python = std::env::var("CUTLINE_APP_PYTHON").expect("tests/run sets it");
    let driver = [python, format!("{HERE}/talk.py")];
    let shell = ["-o", "log.jsonl", "--", "sh", "-c", r#""$@""#, "sh"];
    let ran: Ran = record_alone(project, &shell)
        .args(driver)
        .arg(app.file)
        .args(TURNS)
        .env("HTTPS_PROXY", format!("http://{}", provider.address))
        .env("SSL_CERT_FILE", project.path("trusted/authority.pem"))
        .envs(
            ["OPENAI_API_KEY", "LIVEKIT_API_KEY", "LIVEKIT_API_SECRET"]
                .map(|name| (name, "SECRET-key")),
        )
        .envs(
            [
                "OPENAI_AGENTS_DISABLE_TRACING",
                "PYDANTIC_AI_NO_VERSION_CHECK",
            ]
            .map(|name| (name, "1")),
        )
        .output()
        .unwrap()
        .into();
    ran.exits(0).says(&["recorded 3 exchanges"]);
    let logged = bodies(&project.read("log.jsonl").unwrap());
    let sent = logged.iter().map(|body| (host.to_owned(), body.clone()));
    assert_eq!(*provider.asked.lock().unwrap(), Vec::from_iter(sent));

    project.write("call.json", call().to_string());
    let mut workbench = apps::command(project, &["run", app.file, "call.json", "--requests"]);
    let captured = bodies(&Ran::from(workbench.output().unwrap()).exits(0).stdout);
    assert_eq!(comparable(&logged), comparable(&captured));
    logged
}

#[test]
#[ignore = "needs Python with the frameworks, and openssl"]
fn livekit_inference() {
    let app = apps::LIVEKIT;
    agreed_bodies(&app, &app.project(), "agent-gateway.livekit.cloud");
}

#[test]
#[ignore = "needs Python with the frameworks, and openssl"]
fn livekit_keeps_the_breakpoint_that_only_openais_host_gets() {
    let (app, plugin) = (apps::LIVEKIT, r#"openai.LLM(model="gpt-6-luna")"#);
    let project = app.project();
    let source = project
        .read(app.file)
        .unwrap()
        .replace(r#""openai/gpt-5.4""#, plugin);
    project.write(
        app.file,
        format!("from livekit.plugins import openai\n{source}"),
    );
    for body in agreed_bodies(&app, &project, OPENAI) {
        assert!(body.to_string().contains("prompt_cache_breakpoint"));
    }
}

#[test]
#[ignore = "needs Python with the frameworks, and openssl"]
fn pydantic_ai() {
    let app = apps::PYDANTIC_AI;
    agreed_bodies(&app, &app.project(), OPENAI);
}

#[test]
#[ignore = "needs Python with the frameworks, and openssl"]
fn openai_agents_keeps_the_cache_key_that_only_openais_host_gets() {
    let app = apps::OPENAI_AGENTS;
    for body in agreed_bodies(&app, &app.project(), OPENAI) {
        assert!(body["prompt_cache_key"].is_string());
    }
}
