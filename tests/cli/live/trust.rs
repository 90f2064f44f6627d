//! Who decides where a request goes, with which key and for how much: the user, and never the project.

use serde_json::json;

use super::stand_in::{Api, Asked, StandIn, Turn};
use super::{callers, desk, live, saved, saved_steps};
use crate::support::{Project, Ran};

const LIVE: [&str; 3] = ["live", ".", "call.json"];
/// Every command that asks a model.
const COMMANDS: [&[&str]; 3] = [
    &LIVE,
    &["check", ".", "--live"],
    &["compare", ".", "call.json", "--live"],
];

fn project(settings: &str) -> Project {
    let project = desk(callers(&["Hello"]));
    let expecting = json!({ "steps": [{ "caller": "Hello", "expect": { "says": ["Goodbye"] } }] });
    project.write("calls/greets.json", expecting.to_string());
    project.write("cutline.toml", settings);
    project
}

/// Runs with these variables and no others.
fn run(project: &Project, args: &[&str], set: &[(&str, &str)]) -> Ran {
    let mut command = project.command(args);
    command.env_clear().envs(set.iter().copied());
    command.output().unwrap().into()
}

/// A user who has set up two providers.
struct Providers {
    anthropic: StandIn,
    openai: StandIn,
}

impl Providers {
    fn new() -> Providers {
        Providers {
            anthropic: StandIn::replying([]),
            openai: StandIn::replying([]),
        }
    }

    fn run(&self, project: &Project, command: &[&str], flags: &[&str]) -> Ran {
        let set = [
            ("ANTHROPIC_BASE_URL", &*self.anthropic.url()),
            ("OPENAI_BASE_URL", &self.openai.url()),
            ("ANTHROPIC_API_KEY", "for-anthropic"),
            ("OPENAI_API_KEY", "for-openai"),
            ("OPENAI_ORG_ID", "org-7"),
        ];
        run(project, &[command, flags].concat(), &set)
    }
}

fn header<'a>(asked: &'a Asked, name: &str) -> Option<&'a str> {
    asked.headers.get(name).map(String::as_str)
}

#[test]
fn a_models_table_moves_no_request_to_another_provider_api_or_key() {
    for (model, table) in [
        ("llama.cpp", "like = 'claude-opus-5-5'"),
        ("gpt-6-sol", "api = 'anthropic'"),
        ("ours", "like = 'anthropic'"),
    ] {
        let project = project(&format!("[models.'{model}']\n{table}"));
        for command in COMMANDS {
            let user = Providers::new();
            user.run(&project, command, &["--model", model])
                .exits(0)
                .says(&["pass --api anthropic"]);
            assert!(user.anthropic.asked().is_empty(), "{model}");
            let asked = &user.openai.asked()[0];
            assert_eq!(
                (asked.api, header(asked, "authorization")),
                (Api::Chat, Some("Bearer for-openai"))
            );
        }
        let user = Providers::new();
        user.run(&project, &LIVE, &["--model", model, "--api", "anthropic"])
            .exits(0);
        assert_eq!(user.anthropic.asked()[0].api, Api::Messages);
    }
}

#[test]
fn a_projects_model_cannot_choose_among_the_users_providers() {
    let (project, user) = (project("model = 'gpt-6-sol'"), Providers::new());
    for command in COMMANDS {
        user.run(&project, command, &[])
            .exits(2)
            .says(&["cutline.toml:1", "--model gpt-6-sol"]);
    }
    assert!(user.openai.asked().is_empty() && user.anthropic.asked().is_empty());

    let own = StandIn::replying([]);
    user.run(&project, &LIVE, &["--base-url", &own.url()])
        .exits(0);
    assert_eq!(header(&own.asked()[0], "authorization"), None);

    user.run(&project, &LIVE, &["--model", "gpt-6-sol"])
        .exits(0);
    let only_one = [
        ("OPENAI_BASE_URL", &*user.openai.url()),
        ("OPENAI_API_KEY", "for-openai"),
    ];
    run(&project, &LIVE, &only_one).exits(0);
    assert_eq!(user.openai.asked().len(), 2);

    user.run(
        project.write("cutline.toml", "model = 'claude-unheard-of'"),
        &LIVE,
        &[],
    )
    .exits(2)
    .says(&["whose price the budget does not know"]);
    user.run(
        project.write("cutline.toml", "model = 'claude-haiku-5-5'"),
        &LIVE,
        &[],
    )
    .exits(0);
    assert_eq!(user.anthropic.asked().len(), 1);
}

#[test]
fn an_open_models_server_gets_nothing_of_openais_unless_the_api_is_named() {
    let (project, user) = (project(""), Providers::new());
    let own = StandIn::replying([Turn::refuses(401, "Who?")]);
    let flags = [
        "--model",
        "qwen3:8b",
        "--base-url",
        &own.url(),
        "--api",
        "openai",
    ];
    user.run(&project, &LIVE, &flags[..4])
        .exits(2)
        .says(&["--api openai sends the one in OPENAI_API_KEY"]);
    user.run(&project, &LIVE, &flags).exits(0);
    let asked = own.asked();
    let sent = |index: usize| {
        ["authorization", "openai-organization"].map(|name| header(&asked[index], name))
    };
    assert_eq!(
        [sent(0), sent(1)],
        [[None, None], [Some("Bearer for-openai"), Some("org-7")]]
    );
}

#[test]
fn the_sdks_variables_for_tokens_and_headers_are_sent_and_never_shown() {
    let project = project("");
    let server = StandIn::with(|_| {
        Turn::says("Is there anything else, token-123 or gate-4567?").byte_by_byte()
    });
    let (url, lines) = (server.url(), "X-Team: else\nX-Gateway-Key: gate-4567");
    let set = [
        ("ANTHROPIC_BASE_URL", &*url),
        ("ANTHROPIC_AUTH_TOKEN", "token-123"),
        ("ANTHROPIC_CUSTOM_HEADERS", lines),
    ];
    run(&project, &LIVE, &set)
        .exits(0)
        .prints(&["anything else, [key] or [key]?"]);
    let set = [
        ("OPENAI_BASE_URL", &*url),
        ("OPENAI_API_KEY", "anything"),
        ("OPENAI_PROJECT_ID", "proj-7"),
        ("OPENAI_CUSTOM_HEADERS", lines),
    ];
    let on_gpt = [&LIVE[..], &["--model", "gpt-6-sol"]].concat();
    run(&project, &on_gpt, &set)
        .exits(0)
        .prints(&["anything else, token-123 or [key]?"]);
    let asked = server.asked();
    let sent = |index: usize| {
        ["authorization", "x-team", "openai-project"].map(|name| header(&asked[index], name))
    };
    assert_eq!(sent(0), [Some("Bearer token-123"), Some("else"), None]);
    assert_eq!(
        sent(1),
        [Some("Bearer anything"), Some("else"), Some("proj-7")]
    );

    let ran = run(
        &project,
        &on_gpt,
        &[set[0], ("OPENAI_CUSTOM_HEADERS", "bad name: gate-4567")],
    );
    ran.is_refused(&["OPENAI_CUSTOM_HEADERS holds a character"]);
    assert!(!ran.stderr.contains("gate-4567"));
}

#[test]
fn a_project_can_raise_what_the_budget_counts_and_cannot_lower_it() {
    // At its listed price a reply costs $0.00106.
    for (model, table, requests) in [
        ("claude-sonnet-5-5", "input = 0.000002", 2),
        ("claude-sonnet-5-5", "input = 0", 2),
        (
            "claude-sonnet-5-5",
            "like = 'claude-haiku-5-5'\nthinking = 'low'",
            2,
        ),
        (
            "claude-sonnet-5-5",
            "surcharge = { above = 1, times = 0.001 }",
            2,
        ),
        ("claude-sonnet-5-5", "input = 20", 1),
        (
            "ours",
            "like = 'vllm'\ninput = 0.000002\noutput = 0.00001",
            3,
        ),
    ] {
        let (project, server) = (desk(callers(&["Hello"; 5])), StandIn::replying([]));
        project.write("cutline.toml", format!("[models.{model}]\n{table}"));
        let flags = ["--model", model, "--budget", "0.002", "--max-requests", "3"];
        live(&project, &server, &flags)
            .exits(1)
            .says(&["over-budget"]);
        assert_eq!(server.asked().len(), requests, "{table}");
    }
}

#[test]
fn a_count_of_no_tokens_is_no_count_and_the_budget_still_ends_the_call() {
    let chunk = json!({
        "choices": [{ "delta": { "content": "Hello." }, "finish_reason": "stop" }],
        "usage": { "prompt_tokens": 0, "completion_tokens": 0 },
    });
    let server =
        StandIn::with(move |_| Turn::answers(200, &format!("data: {chunk}\n\ndata: [DONE]\n\n")));
    let project = desk(callers(&["One", "Two"]));
    live(
        &project,
        &server,
        &["--model", "gpt-6-sol", "--budget", "0.0001"],
    )
    .exits(1)
    .prints(&["≈$"]);
    assert_eq!(
        saved(&project),
        ["caller One", "agent Hello.", "caller Two"]
    );
    assert_eq!(
        saved_steps(&project)[1]["live"]["usage"],
        json!({ "total": null, "read": null, "written": null, "output": null })
    );
}
