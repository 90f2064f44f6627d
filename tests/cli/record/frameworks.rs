//! For each framework, the body that `record` logs is the one that the workbench captures for the same turns.

use serde_json::{Value, json};

use super::provider::{Provider, Says, output_item};
use super::upstream::record_alone;
use crate::apps::{self, App};
use crate::support::{Project, Ran};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/record");
const OPENAI: &str = "api.openai.com";
const VERCEL: &str = "ai-gateway.vercel.sh";
const TURNS: [&str; 2] = ["It is Bo.", "Thank you."];
const REPLIES: &[Says] = &[
    Says::Tool("note", r#"{"name":"bo"}"#),
    Says::Words("Hello, Bo."),
    Says::Words("Goodbye."),
];

/// These run the file that follows them, and take the turns from standard input.
const PYTHON: &str = r#""$CUTLINE_APP_PYTHON""#;
const PYTHON_DRIVER: &str = r#""$CUTLINE_APP_PYTHON" "$HERE/talk.py""#;
const NODE_DRIVER: &str = r#""$CUTLINE_APP_NODE" --experimental-strip-types "$HERE/talk.mjs""#;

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

/// The workbench wrote the replies, so it shows one where a body has only its id. A log holds no reply.
fn with_what_is_referred_to(mut body: Value) -> Value {
    let replies = REPLIES
        .iter()
        .zip(1..)
        .map(|(says, number)| output_item(*says, number));
    let input = body.get_mut("input").and_then(Value::as_array_mut);
    for item in input
        .into_iter()
        .flatten()
        .filter(|item| item["type"] == "item_reference")
    {
        *item = replies
            .clone()
            .find(|reply| reply["id"] == item["id"])
            .unwrap();
    }
    body
}

/// Runs the app under `record` behind a shell and in the workbench, and gives the bodies that they agree on.
fn agreed_bodies(app: &App, project: &Project, runner: &str, host: &str) -> Vec<Value> {
    let provider = Provider::start(project, REPLIES);
    project.write("turns", TURNS.join("\n"));
    let line = format!("{runner} {} <turns", app.file);
    let ran: Ran = record_alone(project, &["-o", "log.jsonl", "--", "sh", "-c", &line])
        .envs(std::env::vars().filter(|(name, _)| name.starts_with("CUTLINE_APP_")))
        .env("HERE", HERE)
        .env("HTTPS_PROXY", format!("http://{}", provider.address))
        .envs(
            ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"]
                .map(|name| (name, project.path("trusted/authority.pem"))),
        )
        .envs(
            [
                "OPENAI_API_KEY",
                "AI_GATEWAY_API_KEY",
                "LIVEKIT_API_KEY",
                "LIVEKIT_API_SECRET",
            ]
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
    let (hosts, sent): (Vec<_>, Vec<_>) = provider.asked.lock().unwrap().drain(..).unzip();
    assert_eq!(hosts, [host; 3]);
    // What goes to that gateway is logged in Chat's shape.
    assert_eq!(sent == logged, host != VERCEL);
    let trace = project
        .run(&["trace", "log.jsonl", "--json"])
        .exits(0)
        .json();
    assert_eq!(trace["totals"]["recorded"]["total"], 27);

    project.write("call.json", call().to_string());
    let mut workbench = apps::command(project, &["run", app.file, "call.json", "--requests"]);
    let captured = bodies(&Ran::from(workbench.output().unwrap()).exits(0).stdout);
    let whole = Vec::from_iter(logged.iter().cloned().map(with_what_is_referred_to));
    assert_eq!(comparable(&whole), comparable(&captured));
    logged
}

#[test]
#[ignore = "needs Python with the frameworks, and openssl"]
fn livekit_inference() {
    let app = apps::LIVEKIT;
    agreed_bodies(
        &app,
        &app.project(),
        PYTHON_DRIVER,
        "agent-gateway.livekit.cloud",
    );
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
    for body in agreed_bodies(&app, &project, PYTHON_DRIVER, OPENAI) {
        assert!(body.to_string().contains("prompt_cache_breakpoint"));
    }
}

#[test]
#[ignore = "needs Python with the frameworks, and openssl"]
fn pipecat() {
    let app = apps::PIPECAT;
    agreed_bodies(&app, &app.project(), PYTHON_DRIVER, OPENAI);
}

#[test]
#[ignore = "needs Python with the frameworks, and openssl"]
fn langgraph() {
    let app = apps::LANGGRAPH;
    agreed_bodies(&app, &app.project(), PYTHON_DRIVER, OPENAI);
}

#[test]
#[ignore = "needs Python with the frameworks, and openssl"]
fn langchain_keeps_the_cache_key_that_only_openais_host_gets() {
    let app = apps::LANGGRAPH;
    let project = app.project();
    let source = project.read(app.file).unwrap();
    let source = source.replace(
        "[instructions]",
        "[instructions, OpenAIPromptCachingMiddleware(prompt_cache_key=lambda _: 'desk')]",
    );
    let import = "from langchain_openai.middleware import OpenAIPromptCachingMiddleware";
    project.write(app.file, format!("{import}\n{source}"));
    for body in agreed_bodies(&app, &project, PYTHON_DRIVER, OPENAI) {
        assert!(body["prompt_cache_key"].is_string());
    }
}

#[test]
#[ignore = "needs Python with the frameworks, and openssl"]
fn pydantic_ai() {
    let app = apps::PYDANTIC_AI;
    agreed_bodies(&app, &app.project(), PYTHON_DRIVER, OPENAI);
}

#[test]
#[ignore = "needs Python with the frameworks, and openssl"]
fn openai_agents_keeps_the_cache_key_that_only_openais_host_gets() {
    let app = apps::OPENAI_AGENTS;
    for body in agreed_bodies(&app, &app.project(), PYTHON_DRIVER, OPENAI) {
        assert!(body["prompt_cache_key"].is_string());
    }
}

#[test]
#[ignore = "needs Python with the frameworks, and openssl"]
fn openai_agents_in_a_loop_of_the_apps_own_has_a_new_cache_key_for_each_run() {
    const LOOP: &str = "
if __name__ == '__main__':
    import agents, contextlib
    visit, history = desk.Visit(), []
    with contextlib.suppress(EOFError):
        while True:
            history.append({'role': 'user', 'content': input()})
            history = agents.Runner.run_sync(front, history, context=visit).to_input_list()
";
    let app = apps::OPENAI_AGENTS;
    let project = app.project();
    project.write(app.file, project.read(app.file).unwrap() + LOOP);
    let bodies = agreed_bodies(&app, &project, PYTHON, OPENAI);
    let key = |index: usize| &bodies[index]["prompt_cache_key"];
    assert!(key(0) == key(1) && key(1) != key(2));
}

#[test]
#[ignore = "needs Node 22 with the packages, and openssl"]
fn vercel_ai() {
    let app = apps::VERCEL_AI;
    agreed_bodies(&app, &app.project(), NODE_DRIVER, OPENAI);
}

#[test]
#[ignore = "needs Node 22 with the packages, and openssl"]
fn vercel_ai_through_its_gateway() {
    let app = apps::VERCEL_AI;
    let project = app.project();
    let source = project.read(app.file).unwrap();
    project.write(
        app.file,
        source.replace(r#"openai("gpt-5.4")"#, r#""openai/gpt-5.4""#),
    );
    agreed_bodies(&app, &project, NODE_DRIVER, VERCEL);
}
