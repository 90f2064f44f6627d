//! Which packages load in the sandbox, and what is said about those that do not.

use serde_json::json;

use super::{ENGINES, viewing};
use crate::support::{NONE, Project, tsx};

#[test]
fn an_es_module_package_loads_with_its_own_dependencies() {
    let project = Project::with(&[
        ("agent.tsx", &viewing("import { shout } from 'loud/words';", "shout('hi')")),
        (
            "node_modules/loud/package.json",
            r#"{"exports": {"./words": {"require": "./words.cjs", "import": "./esm/words.js"}}}"#,
        ),
        ("node_modules/loud/esm/words.js", "export * from './shout.js';"),
        (
            "node_modules/loud/esm/shout.js",
            "import { mark } from 'marks'; import { readFileSync } from 'node:fs';
             export const shout = (text) => text.toUpperCase() + mark; export const load = () => readFileSync('x');",
        ),
    ]);
    project.with_package("marks", "export const mark = '!';");
    assert_eq!(project.view(), "HI!");
}

#[test]
fn a_package_that_cannot_load_is_a_stand_in_that_says_why() {
    let cases = [
        ("module.exports = { work() {} };", "CommonJS"),
        ("export const work = ;", "does not load in the sandbox"),
        (
            "export const work = () => 1; throw new Error('No GPU.');",
            "No GPU.",
        ),
        ("export { work } from './gone.js';", "no such file"),
    ];
    for (source, why) in cases {
        let members =
            "/** 1 */ @tool({}) act() { return work(); } render() { return 'Still here.'; }";
        let project = Project::with(&[("agent.tsx", &tsx("import { work } from 'kit';", members))]);
        let ran = project
            .with_package("kit", source)
            .play(json!([{"tool": "act"}]));
        assert_eq!(ran.steps()[0]["texts"]["view"], "Still here.");
        assert_eq!(ran.problems(), ["1 error tool-failed agent.tsx:2"]);
        ran.says(&["`work` from \"kit\" is not available", why, "--node"]);
    }
}

#[test]
fn a_client_that_wants_its_key_at_load_does_not_stop_the_view() {
    let preamble = "import { Client } from 'kit'; import { word } from 'fine';\n\
                    const client = new Client(process.env.KEY), base = new URL(process.env.API!);";
    let project = Project::with(&[("agent.tsx", &viewing(preamble, "word"))]);
    let client =
        "export class Client { constructor(key) { if (!key) throw new Error('Set KEY.'); } }";
    project.with_package("kit", client);
    let ran = project
        .with_package("fine", "export const word = 'Real.';")
        .play(json!([]));
    assert_eq!(ran.exits(0).steps()[0]["texts"]["view"], "Real.");
    assert_eq!(ran.problems(), ["0 note sandbox-limit agent.tsx:2"]);
    ran.says(&["the package kit", "Set KEY.", "--node"]);
}

#[test]
fn a_fault_inside_a_package_is_placed_at_the_users_own_line() {
    let members = "/** 1 */ @tool({}) deep() {\n return descend(30); }
                   /** 2 */ @tool({}) read() { return read(); }";
    let project = Project::with(&[(
        "agent.tsx",
        &tsx("import { descend, read } from 'kit';", members),
    )]);
    let kit = "import fs from 'node:fs'; export const read = () => fs.readFileSync('/x');
               export const descend = (n) => (n ? [descend(n - 1)] : null.field);";
    let ran = project
        .with_package("kit", kit)
        .play(json!([{"tool": "deep"}, {"tool": "read"}]));
    assert_eq!(
        ran.problems(),
        [
            "1 error tool-failed agent.tsx:3",
            "2 error tool-failed agent.tsx:4"
        ]
    );
    ran.says(&["\"node:fs\" is not available", "--node"]);
}

#[test]
fn what_only_node_has_is_named_with_its_line_even_if_the_agent_catches_it() {
    let project = Project::tsx(
        "/** 1 */ @tool({}) form() { return new FormData(); }
         /** 2 */ @tool({}) quiet() { try { return Buffer.from('a'); } catch { return 'Fell back.'; } }",
    );
    let ran = project.play(json!([{"tool": "form"}, {"tool": "quiet"}]));
    assert_eq!(
        ran.problems(),
        [
            "1 error tool-failed agent.tsx:2",
            "2 error tool-failed agent.tsx:3"
        ]
    );
    ran.says(&["FormData", "Buffer is not available"]);
    assert_eq!(ran.stderr.matches("--node").count(), 2, "{}", ran.stderr);
}

const ON_A_KIT: &str =
    "import { Guide } from 'kit';\n\n/** You guide. */\nexport default class Desk extends Guide {}";

#[test]
fn a_base_class_from_a_missing_package_is_named() {
    Project::with(&[("agent.ts", ON_A_KIT)])
        .prompt(&[])
        .is_refused(&["agent.ts:4:", "`Guide` from \"kit\"", "not installed"]);
}

#[test]
#[ignore = "needs Node"]
fn a_base_class_from_an_installed_package_builds_on_our_sdk() {
    let project = Project::with(&[
        ("agent.ts", ON_A_KIT),
        (
            "node_modules/kit/package.json",
            r#"{"type": "module", "main": "index.js", "peerDependencies": {"@pinecall/agents": "*"}}"#,
        ),
        (
            "node_modules/kit/index.js",
            "import { Agent } from '@pinecall/agents'; import { jsx } from '@pinecall/agents/views/jsx-runtime';
             export class Guide extends Agent { render() { return jsx('p', { children: 'From the kit.' }); } }",
        ),
    ]);
    for engine in ENGINES {
        assert_eq!(project.block("view", engine), "From the kit.");
    }
}

#[test]
#[ignore = "needs Node and the packages that tests/run installs"]
fn date_fns_gives_the_same_text_in_every_play_and_engine() {
    let imports = "import { addDays, format, parseISO } from 'date-fns'; import { es } from 'date-fns/locale/es';";
    let view = "<p>{format(addDays(parseISO(this.call.today), 2), 'PPPP', { locale: es })}</p>";
    let call = json!({"today": "2026-03-03", "steps": [], "expect_open": {"view_has": ["jueves, 5 de marzo de 2026"]}});
    // The second call is played from the compiled modules that the first left.
    let project = Project::with(&[
        ("agent.tsx", &viewing(imports, view)),
        ("calls/first.json", &call.to_string()),
        ("calls/second.json", &call.to_string()),
    ]);
    project.install("date-fns", "date-fns");
    for engine in ENGINES {
        let ran = project.run(&[&["check", "--json", "--timeout", "60"], engine].concat());
        assert_eq!(ran.exits(0).findings(), NONE);
        assert_eq!(ran.json()["agents"][0]["calls"], 2);
    }
}
