//! `--node`: the same frames as the sandbox, with the user's rights and so under Ruby's and Python's rules.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::viewing;
use crate::support::{NONE, Project, Ran, SAMPLES, tsx};

const NODE: &[&str] = &["--node"];

#[test]
#[ignore = "needs Node"]
fn every_tsx_sample_plays_alike_in_both_engines() {
    let project = Project::with(&[]);
    let calls = [
        ("box-office", "two-for-friday"),
        ("box-office", "a-group-on-whatsapp"),
        ("vet-clinic", "a-moved-visit"),
        ("broadband-support", "dead-line"),
    ];
    for (sample, call) in calls {
        // Outside the sandbox a `confirm` tool is held unless its step lets it run.
        let mut script: serde_json::Value = serde_json::from_str(
            &std::fs::read_to_string(format!("{SAMPLES}/{sample}/calls/{call}.json")).unwrap(),
        )
        .unwrap();
        for step in script["steps"].as_array_mut().unwrap() {
            if step.get("tool").is_some() {
                step["run"] = true.into();
            }
        }
        project.write("call.json", script.to_string());
        let agent = format!("{SAMPLES}/{sample}");
        let steps = |flags: &[&str]| {
            project
                .run(&[&["run", &agent, "call.json", "--json"], flags].concat())
                .exits(0)
                .steps()
        };
        assert_eq!(steps(&[]), steps(NODE), "{sample} {call}");
        // A page holds each span's file and line.
        let page = |flags: &[&str]| {
            project
                .run(&[&["report", &agent, "call.json", "-o", "page.html"], flags].concat())
                .exits(0);
            let page = project.read("page.html");
            std::fs::remove_file(project.path("page.html")).unwrap();
            page
        };
        assert!(
            page(&[]) == page(NODE),
            "the pages of {sample} {call} differ"
        );
    }
}

#[test]
#[ignore = "needs Node"]
fn node_has_exact_locales_the_environment_files_and_commonjs() {
    let imports = "import { readFileSync } from 'node:fs'; import kit, { late } from 'kit'; import own from './own.cjs';";
    let view = "[new Intl.ListFormat('en-IE', { type: 'disjunction' }).format(['a', 'b']), process.env.DESK, \
                readFileSync(new URL('./note.txt', import.meta.url), 'utf8'), kit.early, late, own].join('|')";
    let project = Project::with(&[
        ("agent.tsx", &viewing(imports, view)),
        ("note.txt", "a file"),
        ("own.cjs", "module.exports = 'own';"),
    ]);
    project.with_package(
        "kit",
        "Object.assign(module.exports, { early: 1, late: 2 });",
    );
    let mut command = project.command(&["prompt", ".", "--block", "view", "--node"]);
    let ran = Ran::from(command.env("DESK", "a variable").output().unwrap());
    assert_eq!(ran.exits(0).stdout, "a or b|a variable|a file|1|2|own\n");
}

const WRITES: &str = "/** 1 */ @tool({}) ring() { appendFileSync('ran.txt', 'R'); }
    /** 2 */ @tool({ confirm: true }) book() { appendFileSync('ran.txt', 'B'); }";

#[test]
#[ignore = "needs Node"]
fn the_flag_brings_the_safety_rules_to_every_command() {
    let steps =
        json!({"steps": [{"tool": "ring"}, {"tool": "book"}, {"tool": "book", "run": true}]});
    let commands: [&[&str]; 5] = [
        &["run", ".", "c"],
        &["check"],
        &["compare", ".", "c"],
        &["prompt", ".", "--call", "c"],
        &["report", ".", "c", "-o", "page.html"],
    ];
    for command in commands {
        let project = Project::with(&[
            (
                "agent.tsx",
                &tsx("import { appendFileSync } from 'node:fs';", WRITES),
            ),
            ("calls/c.json", &steps.to_string()),
        ]);
        project.run(&[command, NODE, &["--no-run"]].concat());
        assert_eq!(project.read("ran.txt"), None, "{command:?}");
        let _ = std::fs::remove_file(project.path("page.html"));
        let ran = project.run(&[command, NODE].concat());
        assert!(
            (ran.stdout + &ran.stderr).contains("tool-held"),
            "{command:?}"
        );
        assert_eq!(
            project.read("ran.txt").as_deref(),
            Some("RB"),
            "{command:?}"
        );
    }
}

#[test]
fn a_missing_or_old_node_is_named() {
    let project = Project::tsx("");
    project.write("old-node", "#!/bin/sh\necho v18.19.0\n");
    std::fs::set_permissions(project.path("old-node"), PermissionsExt::from_mode(0o755)).unwrap();
    for (program, why) in [
        ("./no-node", "not found"),
        ("./old-node", "it is Node v18.19.0"),
    ] {
        let mut command = project.command(&["prompt", ".", "--node"]);
        let ran = Ran::from(command.env("CUTLINE_NODE", program).output().unwrap());
        ran.is_refused(&[why, "Node 20 or later", "CUTLINE_NODE"]);
    }
    project
        .write("cutline.toml", "\nruntime = \"deno\"")
        .prompt(&[])
        .is_refused(&["cutline.toml:2:", "deno", "`node`"]);
}

#[test]
#[ignore = "needs Node"]
fn a_failed_import_is_named_at_its_line() {
    let project = Project::with(&[("lib.ts", "export const y = 1;")]);
    project.with_package("broken", "export const x = 1; throw new Error('No GPU.');");
    for (specifier, why) in [
        ("absent", "not installed"),
        ("broken", "No GPU."),
        ("./lib.js", "does not export `x`"),
        ("./gone.js", "no such file"),
    ] {
        project
            .write(
                "agent.tsx",
                viewing(&format!("\nimport {{ x }} from '{specifier}';"), "x"),
            )
            .prompt(NODE)
            .is_refused(&["agent.tsx:2:", specifier, why]);
    }
}

#[test]
#[ignore = "needs Node"]
fn the_call_goes_on_after_a_hang_or_an_exit_with_its_state_and_types() {
    let members = "cart = new Cart(); on = new Map();
        /** 1 */ @tool({}) add() { this.cart = new Cart(this.cart.n + 1); this.on = new Map([['day', new Date(0)]]); }
        /** 2 */ @tool({}) hang() {
            while (true); }
        /** 3 */ @tool({}) leave() { process.exit(3); }
        /** 4 */ @tool({}) tell() { return `${this.cart.twice()} ${this.on.get('day').getFullYear()}`; }";
    let cart = "class Cart { constructor(public n = 0) {} twice() { return this.n * 2; } }";
    let steps = ["add", "hang", "add", "leave", "tell"].map(|name| json!({"tool": name}));
    let ran = Project::with(&[("agent.tsx", &tsx(cart, members))])
        .play_with(steps.into(), &["--node", "--timeout", "4"]);
    assert_eq!(
        ran.problems(),
        [
            "2 error tool-failed agent.tsx:5",
            "4 error tool-failed agent.tsx:6"
        ]
    );
    ran.says(&["limit of 4 s", "exit status 3"]);
    assert_eq!(ran.results().last().unwrap(), "4 1970");
}

#[test]
#[ignore = "needs Node"]
fn timers_take_no_real_time_but_never_outrun_real_work() {
    let members = "fired = 0;
        /** 1 */ @tool({ timeout: 300 }) async sleep() {
            await new Promise((done) => setTimeout(done, 200_000)); setTimeout(() => this.fired++, 60_000); }
        /** 2 */ @tool({ timeout: 300 }) race() {
            return Promise.race([readFile('call.json').then(() => 'read'), new Promise((done) => setTimeout(done, 200_000, 'late'))]); }";
    let project = Project::with(&[(
        "agent.tsx",
        &tsx("import { readFile } from 'node:fs/promises';", members),
    )]);
    let ran = project.play_with(
        json!([{"tool": "sleep"}, {"tool": "race"}, {"wait": 61}]),
        NODE,
    );
    assert_eq!(ran.exits(0).problems(), NONE);
    assert_eq!(ran.results(), ["", "read"]);
    assert_eq!(ran.each("/state/fired"), json!([0, 0, 0, 1]));
}

#[test]
#[ignore = "needs Node"]
fn what_a_tool_writes_to_either_stream_is_kept_in_order() {
    let members = "/** Talks. */ @tool({}) talk(word: string) {
        process.stderr.write(`${word} 1\\n`); process.stdout.write(`${word} 2\\n`); process.stderr.write(`${word} 3\\n`); }";
    let steps = ["a", "b"].map(|word| json!({"tool": "talk", "args": {"word": word}}));
    let ran = Project::tsx(members).play_with(steps.into(), NODE);
    ran.exits(0).says(&["a 1\na 2\na 3\nb 1\nb 2\nb 3\n"]);
}
