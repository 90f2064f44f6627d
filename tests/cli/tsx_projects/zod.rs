//! A tool's `params`, with zod 3, zod 4 and no zod at all.

use serde_json::{Value, json};

use super::ENGINES;
use crate::support::{Project, tsx};

const MEMBERS: &str = "/** Quotes. */ @tool({ params: z.object({
        seats: z.number().int().min(1).max(9).default(4),
        day: z.string().date().describe('Pick-up'),
        code: z.string().regex(/^[A-Z]+$/).length(3).optional(),
        rate: z.number().positive().lt(1).multipleOf(0.25).nullable(),
        cover: z.union([z.literal('basic'), z.literal('full')]).default(() => 'basic'),
        extras: z.array(z.object({ name: z.enum(['seat', 'rack']), count: z.number().default(1) })).max(2),
        note: z.string().transform((text) => text).optional(),
    }) }) quote(...all) { return all; }";

fn describes_and_fills_in(project: &Project, flags: &[&str]) {
    let extra = json!({
        "type": "object",
        "properties": {"name": {"type": "string", "enum": ["seat", "rack"]}, "count": {"type": "number", "default": 1}},
        "required": ["name"],
        "additionalProperties": false,
    });
    let properties = json!({
        "seats": {"type": "integer", "minimum": 1, "maximum": 9, "default": 4},
        "day": {"type": "string", "format": "date", "description": "Pick-up"},
        "code": {"type": "string", "pattern": "^[A-Z]+$", "minLength": 3, "maxLength": 3},
        "rate": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1, "multipleOf": 0.25},
        "cover": {"type": "string", "enum": ["basic", "full"], "default": "basic"},
        "extras": {"type": "array", "items": extra, "maxItems": 2},
        "note": {"type": "string"},
    });
    let args = json!({"day": "2026-03-10", "extras": [{"name": "rack"}]});
    let ran = project.play_with(
        json!([{"caller": "Hi"}, {"tool": "quote", "args": args}]),
        flags,
    );
    let given: Value = serde_json::from_str(&ran.exits(0).results()[0]).unwrap();
    assert_eq!(
        given["items"],
        json!([4, "2026-03-10", null, null, "basic", [{"name": "rack", "count": 1}], null])
    );

    let body = project
        .run(&[&["run", ".", "call.json", "--request", "1"], flags].concat())
        .json();
    let schema = &body["tools"][0]["input_schema"];
    assert_eq!(schema["properties"], properties);
    assert_eq!(schema["required"], json!(["day", "extras"]));
}

#[test]
fn our_stand_in_keeps_bounds_and_defaults() {
    let project = Project::with(&[("agent.tsx", &tsx("import { z } from 'zod';", MEMBERS))]);
    describes_and_fills_in(&project, &[]);
}

#[test]
#[ignore = "needs Node and the packages that tests/run installs"]
fn an_installed_zod_gives_the_same_schema_and_really_validates() {
    let validates = "render() { return String(z.number().safeParse('x').success); }";
    for (package, from) in [("zod3", "zod"), ("zod", "@pinecall/agents")] {
        let agent = tsx(
            &format!("import {{ z }} from '{from}';"),
            &format!("{MEMBERS}\n{validates}"),
        );
        let project = Project::with(&[("agent.tsx", &agent)]);
        project.install(package, "zod");
        for engine in ENGINES {
            let flags = [engine, &["--timeout", "60"]].concat();
            describes_and_fills_in(&project, &flags);
            assert_eq!(project.block("view", &flags), "false");
        }
    }
}

#[test]
#[ignore = "needs the packages that tests/run installs"]
fn checking_the_empty_environment_at_load_does_not_stop_the_view() {
    let preamble =
        "import { z } from 'zod'; const env = z.object({ KEY: z.string() }).parse(process.env);";
    for package in ["zod3", "zod"] {
        let project =
            Project::with(&[("agent.tsx", &tsx(preamble, "render() { return 'Here.'; }"))]);
        let ran = project.install(package, "zod").prompt(&["--timeout", "60"]);
        ran.exits(0)
            .prints(&["Here."])
            .says(&["agent.tsx:1: note[sandbox-limit]", "KEY"]);
    }
}

#[test]
fn parsing_with_no_zod_says_to_install_it() {
    let members = "/** 1 */ @tool({}) act() { return z.string().parse('a'); }";
    Project::with(&[("agent.tsx", &tsx("import { z } from 'zod';", members))])
        .play(json!([{"tool": "act"}]))
        .says(&["agent.tsx:2:", "zod is not installed", "npm install zod"]);
}

#[test]
fn a_type_that_the_sdk_cannot_read_is_a_note_at_its_tool() {
    let members = "/** 1 */ @tool({}) clear(cover: 'basic' | 'full') {}
                   /** 2 */ @tool({}) pick(trip: { covers: Cover[] }) {}";
    let project = Project::with(&[(
        "agent.tsx",
        &tsx("import type { Cover } from './types';", members),
    )]);
    let ran = project.play(json!([]));
    assert_eq!(
        ran.exits(0).problems(),
        ["0 note vague-parameter agent.tsx:3"]
    );
    ran.says(&["`trip.covers[]` of `pick`", "`Cover`"]);
}
