//! What is the Vercel AI SDK's own: routes, call options, the gateway, and what is out of reach.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use super::{edit, line_with, run};
use crate::support::{NONE, Project, Ran, assert_has, text};

const PACKAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/packages/node_modules");
const MANIFEST: (&str, &str) = ("package.json", r#"{"dependencies": {"ai": "*"}}"#);
const ROUTE: &str = "src/app/(shop)/api/chat/route.ts";

const AGENT: &str = r#"import { ToolLoopAgent, tool } from "ai";
import { z } from "zod";
const hours = tool({ description: "Gives the opening hours.", inputSchema: z.object({}),
  execute: async () => "Nine to five",
});
export const shop = new ToolLoopAgent({ model: "openai/gpt-5.4", instructions: "You sell kettles.", tools: { hours } });
"#;

const STREAMING: &str = r#"import "server-only";
import { convertToModelMessages, stepCountIs, streamText } from "ai";
import { z } from "zod";
import { RULES } from "@/rules";
export async function POST(request) {
  const { messages, branch } = await request.json();
  return streamText({
    model: "openai/gpt-5.4",
    system: `${RULES} You are in ${branch}, at ${request.nextUrl.pathname}.`,
    messages: await convertToModelMessages(messages),
    stopWhen: stepCountIs(5),
    tools: { hours: { inputSchema: z.object({}), execute: async () => "Nine to five" } },
  }).toUIMessageStreamResponse();
}
"#;

pub fn install_packages(project: &Project) {
    assert!(
        Path::new(PACKAGES).join("ai").is_dir(),
        "tests/run installs it"
    );
    symlink(PACKAGES, project.path("node_modules")).unwrap();
}

fn with_agent(source: &str) -> Project {
    let project = Project::with(&[MANIFEST, ("lib/shop.ts", source)]);
    install_packages(&project);
    project
}

/// As Next.js lays one out. It also exports an agent, which its route wins over.
fn with_route(source: &str) -> Project {
    let project = with_agent(AGENT);
    let aliases = r#"{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}"#;
    project.write("tsconfig.json", aliases).write(ROUTE, source);
    project.write("src/rules.ts", "export const RULES = 'You mend kettles.';");
    project
}

fn play_with(project: &Project, call: Value, flags: &[&str]) -> Ran {
    project.write("call.json", call.to_string());
    run(project, &[&["run", ".", "call.json"], flags].concat())
}

fn play(project: &Project, call: Value) -> Ran {
    play_with(project, call, &["--json"])
}

fn two_turns() -> Value {
    json!({"metadata": {"branch": "Leeds"}, "steps": [
        {"caller": "When are you open?"},
        {"tool": "hours"},
        {"agent": "Until five."},
        {"caller": "And on Sunday?"},
        {"tool": "hours", "result": "Shut"},
        {"agent": "Not at all."},
    ]})
}

fn last_body(project: &Project) -> Value {
    let log = play_with(project, two_turns(), &["--requests"]);
    let last = log.exits(0).stdout.lines().last().unwrap();
    serde_json::from_str::<Value>(last).unwrap()["request"].take()
}

#[test]
#[ignore = "needs the frameworks"]
fn a_projects_route_is_found_and_its_own_tools_run_or_are_scripted() {
    let ran = play(&with_route(STREAMING), two_turns());
    assert_eq!(ran.exits(0).problems(), NONE);
    assert_eq!(ran.results(), ["Nine to five", "Shut"]);
    assert_eq!(
        ran.steps()[1]["texts"]["system"],
        "You mend kettles. You are in Leeds, at /api/chat."
    );
}

#[test]
#[ignore = "needs the frameworks"]
fn each_provider_gets_the_whole_history_streamed_and_not() {
    let providers = [
        ("openai", "openai('gpt-5.4')", "input"),
        ("openai", "openai.chat('gpt-5.4')", "messages"),
        ("anthropic", "anthropic('claude-sonnet-4-5')", "messages"),
        ("google", "google('gemini-2.5-flash')", "contents"),
        ("openai", "'anthropic/claude-sonnet-4.5'", "messages"),
    ];
    for (package, model, history) in providers {
        let on_it = |source: &str| {
            let source = source.replace("\"openai/gpt-5.4\"", model);
            format!("import {{ {package} }} from '@ai-sdk/{package}';\n{source}")
        };
        for project in [with_agent(&on_it(AGENT)), with_route(&on_it(STREAMING))] {
            let history = last_body(&project)[history].to_string();
            assert_has(&history, &["Nine to five", "Until five.", "Sunday", "Shut"]);
            assert!(!history.contains("item_reference"), "{history}");
        }
    }
}

#[test]
#[ignore = "needs the frameworks"]
fn versions_5_and_6_play_on_the_oldest_node() {
    let projects = [
        ("ai6", with_agent(AGENT)),
        ("ai6", with_route(STREAMING)),
        ("ai5", with_route(STREAMING)),
    ];
    for (version, project) in projects {
        std::fs::remove_file(project.path("node_modules")).unwrap();
        std::fs::create_dir(project.path("node_modules")).unwrap();
        for (package, name) in [(version, "ai"), ("zod", "zod")] {
            let installed = Path::new(PACKAGES).join(package);
            symlink(installed, project.path("node_modules").join(name)).unwrap();
        }
        project.write("call.json", two_turns().to_string());
        let ran = project.run(&["run", ".", "call.json", "--json", "--node"]);
        assert_eq!(ran.exits(0).results(), ["Nine to five", "Shut"]);
    }
}

#[test]
#[ignore = "needs the frameworks"]
fn a_marker_that_goes_through_the_gateway_is_billed() {
    let source = AGENT.replace("openai/gpt-5.4", "anthropic/claude-sonnet-4.5");
    let project = with_agent(&source.replace("kettles.\"", "kettles. \".repeat(900)"));
    let read = || play(&project, two_turns()).exits(0).steps()[2]["request"]["read"].as_u64();
    assert_eq!(read(), Some(0));
    let caching = "providerOptions: { gateway: { caching: 'auto' } }, tools:";
    edit(&project, "lib/shop.ts", "tools:", caching);
    assert!(read() > Some(1024));
}

#[test]
#[ignore = "needs the frameworks"]
fn the_state_is_an_agents_call_options() {
    let options = "callOptionsSchema: z.object({ name: z.string() }),
        prepareCall: ({ options, ...call }) => ({ ...call, instructions: `You serve ${options.name}.` }), tools:";
    let project = with_agent(&AGENT.replace("tools:", options));
    let steps = json!([{"caller": "Hi"}, {"agent": "Yes?"}, {"set": {"name": "Bo"}}, {"caller": "Hm"}, {"agent": "Oh."}]);
    let ran = play(&project, json!({"state": {"name": "Ana"}, "steps": steps}));
    let played = ran.exits(0).steps();
    let systems = [1, 4].map(|step| text(&played[step]["texts"]["system"]));
    assert_eq!(systems, ["You serve Ana.", "You serve Bo."]);
    assert_eq!(played[3]["state"], json!({"name": "Bo"}));
    assert_eq!(played[4]["speaker"], "shop");

    let ran = play(&project, json!({"steps": [{"caller": "Hi"}]}));
    assert_eq!(ran.exits(1).problems(), ["1 error render-failed shop.ts:6"]);
    ran.prints(&["`callOptionsSchema` (`name`", "give `state` these fields"]);
}

#[test]
#[ignore = "needs the frameworks"]
fn state_that_is_out_of_reach_is_said_at_its_step() {
    let steps = json!([{"caller": "Hi"}, {"agent": "Yes?"}, {"set": {"name": "Bo"}}]);
    let project = with_route(STREAMING);
    let ran = play(&project, json!({"steps": steps}));
    assert_eq!(
        ran.exits(1).problems(),
        ["3 error unknown-field route.ts:7"]
    );
    assert_eq!(
        ran.prints(&["`name` is out of reach"]).steps()[3]["state"],
        json!({})
    );

    // A context that the route makes for each turn is in reach, and the text that it has built by then is not.
    let context = "runtimeContext: { name: 'nobody', key: process.env.SHOP_SECRET, client: new Headers() }, tools:";
    edit(&project, ROUTE, "tools:", context);
    project.write(".env.local", "SHOP_SECRET=0123456789");
    let steps = json!([{"caller": "Hi"}, {"agent": "Yes?"}, {"caller": "Hm"}, {"agent": "Oh."}]);
    let ran = play(&project, json!({"state": {"name": "Ana"}, "steps": steps}));
    assert_eq!(ran.exits(0).problems(), ["1 note skipped route.ts:7"]);
    let state = json!({"name": "Ana", "key": "[a key]", "client": "<Headers>"});
    assert_eq!(ran.steps()[3]["state"], state);
}

#[test]
#[ignore = "needs the frameworks"]
fn a_tool_is_approved_and_one_that_the_page_answers_needs_a_result() {
    let body = "execute: async () => \"Nine to five\"";
    for (project, file) in [
        (with_agent(AGENT), "lib/shop.ts"),
        (with_route(STREAMING), ROUTE),
    ] {
        edit(
            &project,
            file,
            body,
            &format!("needsApproval: true, {body}"),
        );
        let ran = play(&project, two_turns());
        assert_eq!(ran.exits(0).results(), ["Nine to five", "Shut"]);

        edit(
            &project,
            file,
            &format!("needsApproval: true, {body}"),
            "title: 'Hours'",
        );
        let ran = play(&project, two_turns());
        assert_eq!(ran.exits(0).results(), ["(the tool did not run)", "Shut"]);
        let [note] = &ran.problems()[..] else {
            panic!("{}", ran.stdout);
        };
        assert!(note.starts_with("2 note skipped"), "{note}");
    }
}

#[test]
#[ignore = "needs the frameworks"]
fn a_scripted_tool_that_is_out_of_reach_does_not_run() {
    // CommonJS is loaded by Node, as another package that builds on the SDK would be.
    let source = AGENT.replace("from \"ai\"", "from \"./kit.cjs\"");
    let project = with_agent(&source.replace("\"Nine to five\"", "console.log('ran')"));
    project.write("lib/kit.cjs", "module.exports = { ...require('ai') };");
    let ran = play(&project, two_turns());
    assert_eq!(
        ran.exits(1).problems()[0],
        "5 error render-failed shop.ts:6"
    );
    ran.prints(&["`hours` must not run here"]);
    assert_eq!(ran.stderr.matches("ran\n").count(), 1, "{}", ran.stderr);
}

#[test]
#[ignore = "needs the frameworks"]
fn a_tools_fetch_is_answered_by_its_step_and_its_sleep_takes_no_time() {
    let body = "{ await new Promise((done) => setTimeout(done, 3_600_000));
        return `${await (await fetch('https://shop.invalid/hours')).json()} at ${new Date().getHours()}`; }";
    let project = with_agent(&AGENT.replace("\"Nine to five\"", body));
    let http = json!({"GET https://shop.invalid/hours": {"json": "Open"}});
    let steps = json!([{"caller": "Hi"}, {"tool": "hours", "http": http}, {"tool": "hours"}, {"agent": "Oh."}]);
    let ran = play(&project, json!({ "steps": steps }));
    assert_eq!(ran.results()[0], "Open at 13");
    assert_eq!(ran.problems(), ["3 error network-refused shop.ts:5"]);
}

#[test]
#[ignore = "needs the frameworks"]
fn an_app_that_hangs_is_stopped_at_its_line() {
    for hang in [
        "await new Promise(() => {});",
        "for (;;) await new Promise((done) => setTimeout(done, 10));",
        "for (;;);",
    ] {
        let project = with_agent(&AGENT.replace("\"Nine to five\"", &format!("{{\n{hang} }}")));
        let ran = play_with(&project, two_turns(), &["--json", "--timeout", "2"]);
        let problem = &ran.exits(1).problems()[0];
        assert_eq!(problem, "2 error render-failed shop.ts:5", "{hang}");
        ran.prints(&["--timeout"]);
    }
    let project = with_agent(&format!("{AGENT}await new Promise(() => {{}});"));
    play(&project, two_turns()).is_refused(&["shop.ts:7", "--timeout"]);
}

#[test]
#[ignore = "needs the frameworks"]
fn a_route_that_fails_is_an_error_at_its_line_with_what_it_was_sent() {
    let failures = [
        (
            "return new Response('Log in', { status: 401 });",
            "status 401: Log in",
            "function POST",
        ),
        ("branch.of.nothing();", "TypeError", "nothing"),
    ];
    for (failure, words, at) in failures {
        let project = with_route(
            &STREAMING.replace("  return stream", &format!("{failure}\n  return stream")),
        );
        let ran = play(&project, two_turns());
        let line = line_with(&project, ROUTE, at);
        assert_eq!(
            ran.exits(1).problems()[0],
            format!("1 error render-failed route.ts:{line}")
        );
        ran.prints(&[words, "`useChat`", "setup"]);
    }
    // A stream keeps its errors to itself.
    let project = with_route(&STREAMING.replace(
        "    stopWhen",
        "prepareStep: (step) => step.no.such,\n stopWhen",
    ));
    let ran = play(&project, two_turns());
    assert_eq!(
        ran.exits(1).problems()[0],
        "1 error render-failed route.ts:11"
    );
}

#[test]
#[ignore = "needs the frameworks"]
fn one_of_several_agents_is_named_or_built_by_a_setup_function() {
    let second = "export const repairs = new ToolLoopAgent({ model: 'openai/gpt-5.4', instructions: 'You mend them.' });";
    let project = with_agent(&format!("{AGENT}{second}"));
    run(&project, &["prompt", "."]).is_refused(&[
        "shop.ts:7",
        "`repairs`, `shop`",
        "shop.ts:repairs",
    ]);
    run(&project, &["prompt", "lib/shop.ts:repairs"]).prints(&["You mend them."]);
    run(&project, &["prompt", "lib/shop.ts:mend"]).is_refused(&["does not export `mend`"]);

    project.write(
        "fixtures.js",
        "import { shop } from './lib/shop';\nexport const build = async () => shop;",
    );
    project.write("cutline.toml", "[app]\nsetup = 'fixtures.js:build'");
    run(&project, &["prompt", "."]).prints(&["You sell kettles."]);
}

#[test]
fn nothing_runs_before_the_user_has_agreed() {
    Project::with(&[MANIFEST, ("lib/shop.ts", AGENT)])
        .run(&["prompt", "."])
        .is_refused(&["lib/shop.ts", "outside the sandbox", "--node"]);
}

#[test]
fn a_project_with_an_agent_of_pinecalls_still_stands_for_that() {
    let agent = crate::support::tsx("", "render() { return 'You run the clinic.'; }");
    Project::with(&[
        MANIFEST,
        (ROUTE, STREAMING),
        ("agents/clinic/agent.tsx", &agent),
    ])
    .run(&["prompt", "."])
    .exits(0)
    .prints(&["You run the clinic."]);
}

#[test]
fn several_routes_and_an_unknown_framework_are_named() {
    let routes = ["app/api/buy/route.ts", "app/api/mend/route.js"];
    Project::with(&[MANIFEST, (routes[0], STREAMING), (routes[1], STREAMING)])
        .run(&["prompt", "."])
        .is_refused(&["2 routes or agents", routes[0], routes[1]]);
    Project::with(&[("agent.ts", "\nimport { Agent } from '@mastra/core';")])
        .prompt(&["--node"])
        .is_refused(&["agent.ts:2", "`@mastra/core`", "cutline record"]);
}

#[test]
#[ignore = "needs Node"]
fn a_missing_sdk_is_named_at_its_import() {
    Project::with(&[MANIFEST, ("lib/shop.ts", AGENT)])
        .run(&["prompt", ".", "--node"])
        .is_refused(&["shop.ts:1", "\"ai\"", "npm install"]);
}
