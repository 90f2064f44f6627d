//! What a TSX agent can import and use, and what the sandbox keeps from it.

use serde_json::json;

use crate::support::{NONE, Project, tsx};

#[test]
fn helper_modules_and_json_are_imported_as_a_bundler_would() {
    let imports = "import { a } from './a.js'; import b from '../../lib'; import { c } from './c'; \
                   import data, { rooms } from './data.json' with { type: 'json' };";
    let project = Project::with(&[
        (
            "agents/desk/agent.tsx",
            &tsx(
                imports,
                "render() { return [a, b, c, data.name, rooms].join(); }",
            ),
        ),
        (
            "agents/desk/a.ts",
            "export const a: string = await Promise.resolve('a');",
        ),
        ("agents/desk/c.js", "export * from './d.mjs';"),
        ("agents/desk/d.mjs", "export const c = 'c';"),
        (
            "agents/desk/data.json",
            r#"{"name": "d", "rooms": 3, "default": 0, "not a name": 1}"#,
        ),
        ("lib/index.ts", "export default 'b';"),
    ]);
    assert_eq!(project.view(), "a,b,c,d,3");
}

#[test]
fn a_broken_import_is_named_at_its_line() {
    let importing =
        |import: &str| Project::with(&[("agent.tsx", &tsx(&format!("\n{import}"), "field = x;"))]);
    importing("import { x } from './gone.js';")
        .prompt(&[])
        .is_refused(&["agent.tsx:2:", "./gone.js", "no such file"]);
    let project = importing("import { x } from './lib.js';");
    project
        .write("lib.ts", "export const y = 1;")
        .prompt(&[])
        .is_refused(&["agent.tsx:2:", "`x`", "./lib.js"]);
    project
        .write("lib.ts", "\n\nexport const x = ;")
        .prompt(&[])
        .is_refused(&["lib.ts:3:", "syntax error"]);
    project
        .write(
            "lib.ts",
            "\nthrow new Error('No key.'); export const x = 1;",
        )
        .prompt(&[])
        .is_refused(&["lib.ts:2:", "No key."]);
    let project = importing("import x from './data.json';");
    project
        .write("data.json", "{\n\"a\": }")
        .prompt(&[])
        .is_refused(&["data.json:2:", "not valid JSON"]);
}

#[test]
fn a_package_is_inert_while_modules_load_and_fails_by_name_in_a_tool() {
    let preamble = "import pg, { Pool } from 'pg'; import * as fs from 'node:fs'; import 'dotenv/config'; \
        class Store extends pg.Client {} const { readFileSync } = fs; \
        const pool = await new Pool({ url: process.env.URL }).connect(), store = new Store(); \
        const settings = JSON.parse(readFileSync(new URL('./x.json', import.meta.url), 'utf8')); \
        process.on('exit', () => pool.end());";
    let members = "/** 1 */ @tool({}) query() { return pool.query('select 1'); }
        /** 2 */ @tool({}) read() { return fs.readFileSync('x'); }
        /** 3 */ @tool({}) async late() { return (await import('node:os')).hostname(); }
        /** 4 */ @tool({}) call_out() { return fetch('https://example.invalid'); }
        /** 5 */ @tool({}) subclass() { return store.query(); }
        render() { return 'Still here.'; }";
    let project = Project::with(&[("agent.tsx", &tsx(preamble, members))]);
    let ran = project.play(
        ["query", "read", "late", "call_out", "subclass"]
            .map(|name| json!({"tool": name}))
            .into(),
    );
    assert_eq!(ran.steps()[0]["texts"]["view"], "Still here.");
    ran.says(&[
        "`Pool` from \"pg\" is not",
        "\"node:fs\" is not",
        "\"node:os\" is not",
        "fetch is not",
    ]);
    assert_eq!(
        ran.problems(),
        [1, 2, 3, 4, 5].map(|n| format!("{n} error tool-failed agent.tsx:{}", n + 1))
    );
}

#[test]
fn text_made_from_a_package_at_load_does_not_reach_the_view_unnoticed() {
    let agent = tsx(
        "import { hostname } from 'node:os'; const HOST = `on ${hostname()}`;",
        "render() { return <p>{HOST}</p>; }",
    );
    assert_eq!(
        Project::with(&[("agent.tsx", &agent)])
            .play(json!([]))
            .problems(),
        ["0 error render-failed agent.tsx:1"]
    );
}

#[test]
fn the_sandbox_shows_no_other_file_and_no_environment() {
    let project = Project::viewing(
        "JSON.stringify([process.env.DESK_OTHER, typeof std, typeof os, typeof Deno])",
    );
    let output = project
        .command(&["prompt", ".", "--block", "view"])
        .env("DESK_KEY", "private")
        .output()
        .unwrap();
    assert_eq!(
        output.stdout,
        b"[null,\"undefined\",\"undefined\",\"undefined\"]\n"
    );

    project.write("notes.txt", "export default 'private';");
    std::os::unix::fs::symlink(project.path("notes.txt"), project.path("link.ts")).unwrap();
    let absolute = json!(project.path("notes.txt"));
    for import in [
        "import notes from './notes.txt';".to_owned(),
        "import notes from './notes.txt' with { type: 'text' };".to_owned(),
        "import notes from './link.ts';".to_owned(),
        format!("const notes = (await import({absolute})).default;"),
        format!("const notes = (await (0, eval)('import({absolute})')).default;"),
    ] {
        let ran = project
            .write("agent.tsx", tsx(&import, "render() { return notes; }"))
            .prompt(&[]);
        ran.is_refused(&["only source and JSON files"]);
    }
}

#[test]
fn what_an_agent_prints_goes_to_standard_error() {
    let members = "onCall() { console.log('%s at', 'call', { n: 1 }); process.stdout.write('raw\\n'); console.error('\\x1b[2J'); }";
    let ran = Project::tsx(members).play(json!([]));
    assert_eq!(
        ran.says(&["call at {\"n\":1}\nraw\n␛[2J\n"]).problems(),
        NONE
    );
}

#[test]
fn the_usual_globals_work() {
    let cases = [
        (
            "((a) => structuredClone(a).m.get(1) !== a.m.get(1))({ m: new Map([[1, []]]) }) + ''",
            "true",
        ),
        (
            "[crypto.randomUUID().length, btoa('a'), typeof queueMicrotask, typeof global].join()",
            "36,YQ==,function,object",
        ),
        (
            "Object.keys(Object.groupBy([1, 2], (n) => n % 2)).toSorted().at(-1)",
            "1",
        ),
    ];
    for (expression, expected) in cases {
        assert_eq!(Project::viewing(expression).view(), expected);
    }
    let agent = tsx(
        "import { randomUUID } from 'node:crypto';",
        "render() { return randomUUID().length; }",
    );
    assert_eq!(Project::with(&[("agent.tsx", &agent)]).view(), "36");
}

#[test]
fn the_clock_starts_at_noon_and_moves_with_a_wait_or_an_awaited_timer() {
    let project = Project::tsx(
        "at = ''; fired = 0;
         onCall() { setTimeout(() => this.fired++, 60_000); clearTimeout(setTimeout(() => this.fired = 99, 5)); }
         /** 1 */ @tool({}) async now() {
           await new Promise((done) => setTimeout(done, 2000));
           this.at = `${new Date().toISOString()} ${new Date().getHours()}`;
         }",
    );
    let steps = json!([{"tool": "now"}, {"wait": 30}, {"wait": 60.5}, {"tool": "now"}]);
    project.write(
        "call.json",
        json!({"today": "2026-03-03", "steps": steps}).to_string(),
    );
    let output = project
        .command(&["run", ".", "call.json", "--json"])
        .env("TZ", "Asia/Tokyo")
        .output()
        .unwrap();
    let ran = crate::support::Ran::from(output);
    assert_eq!(ran.each("/state/fired"), json!([0, 0, 0, 1, 1]));
    let at = ran.each("/state/at");
    assert_eq!(
        (&at[1], &at[4]),
        (
            &json!("2026-03-03T12:00:02.000Z 12"),
            &json!("2026-03-03T12:01:34.500Z 12")
        )
    );
}

#[test]
fn a_failure_that_nothing_awaits_is_still_reported() {
    let project = Project::tsx(
        "async save() { await null; this.nowhere.push(1); }
         /** 1 */ @tool({}) forget() { void this.save(); }
         /** 2 */ @tool({}) async handle() { const saving = this.save(); await null; await null; await saving.catch(() => {}); }",
    );
    assert_eq!(
        project
            .play(json!([{"tool": "forget"}, {"tool": "handle"}]))
            .problems(),
        ["1 error tool-failed agent.tsx:2"]
    );
}
