//! How TSX tools are described, gated and run.

use serde_json::{Value, json};

use crate::support::{Project, tsx};

fn schema(preamble: &str, options: &str, parameters: &str) -> Value {
    let agent = tsx(
        preamble,
        &format!("/** Does it. */ @tool({{{options}}}) act({parameters}) {{}}"),
    );
    let project = Project::with(&[
        ("agent.tsx", &agent),
        ("call.json", r#"{"steps": [{"caller": "Hi"}]}"#),
    ]);
    project
        .run(&["run", ".", "call.json", "--request", "1"])
        .json()["tools"][0]["input_schema"]
        .clone()
}

fn closed(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

#[test]
fn schemas_come_from_parameter_types() {
    let preamble = "import type { Far } from './far.js'; interface Pet { name: string; age?: number } \
                    type Size = 'small' | 'large'; type Tree = { next: Tree };";
    let parameters = "a: string, b: number[], c: 'x', d: Size, e: Pet, f: Far, g, h: { on: boolean }, t: Tree, \
                      { skipped }: Pet, i: string | null, j = 3, k = -1, l = `x`, m?: boolean";
    let properties = json!({
        "a": {"type": "string"},
        "b": {"type": "array", "items": {"type": "number"}},
        "c": {"type": "string", "enum": ["x"]},
        "d": {"type": "string", "enum": ["small", "large"]},
        "e": closed(json!({"name": {"type": "string"}, "age": {"type": "number"}}), &["name"]),
        "f": {"type": "object", "description": "Far"},
        "g": {"type": "object"},
        "h": closed(json!({"on": {"type": "boolean"}}), &["on"]),
        "t": closed(json!({"next": {"type": "object", "description": "Tree"}}), &["next"]),
        "i": {"type": "string"},
        "j": {"type": "number"},
        "k": {"type": "number"},
        "l": {"type": "string"},
        "m": {"type": "boolean"},
    });
    assert_eq!(
        schema(preamble, "", parameters),
        closed(properties, &["a", "b", "c", "d", "e", "f", "g", "h", "t"])
    );
}

#[test]
fn params_take_zod_from_either_package() {
    let params = "params: z.object({ day: z.string().min(3).describe('A weekday'), n: z.number().int().optional() })";
    let properties = json!({"day": {"type": "string", "minLength": 3, "description": "A weekday"}, "n": {"type": "integer"}});
    for import in [
        "{ z } from 'pinecall'",
        "{ z } from 'zod'",
        "* as z from 'zod'",
        "z from 'zod/v4'",
    ] {
        assert_eq!(
            schema(&format!("import {import};"), params, "day, n"),
            closed(properties.clone(), &["day"])
        );
    }
}

#[test]
fn zod_objects_can_be_built_from_one_another() {
    let preamble =
        "import { z } from 'zod'; const Base = z.object({ a: z.string(), b: z.boolean() });";
    let (string, boolean) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let cases = [
        (
            "Base.omit({ b: true }).extend({ c: Base.shape.b })",
            closed(json!({"a": string, "c": boolean}), &["a", "c"]),
        ),
        (
            "Base.strict().pick({ a: true }).partial()",
            closed(json!({"a": string}), &[]),
        ),
        (
            "z.object({}).describe('x').merge(Base)",
            closed(json!({"a": string, "b": boolean}), &["a", "b"]),
        ),
        (
            "z.object({ e: z.enum({ A: 'a' }) })",
            closed(json!({"e": {"type": "string", "enum": ["a"]}}), &["e"]),
        ),
    ];
    for (params, expected) in cases {
        assert_eq!(
            schema(preamble, &format!("params: {params}"), ""),
            expected,
            "{params}"
        );
    }
}

#[test]
fn the_tools_block_lists_every_tool_with_its_flattened_comment() {
    let base =
        "export class Base extends Agent { /** From the parent. */ @tool({}) inherited() {} }";
    let members = "stage = 'a';
        /**
         * Finds a slot,
         *
         * on any *day*.
         * @param day not for the model
         */
        @tool({ stage: 'b' })
        find() {}
        /** No tool. */
        helper() {}
        /** Ends in **bold** */ @tool({}) async last() {}";
    let agent = tsx(base, members).replace("Desk extends Agent", "Desk extends Base");
    let expected = "<tools>\n- find: Finds a slot, on any *day*.\n- last: Ends in **bold**\n- inherited: From the parent.\n</tools>";
    assert_eq!(
        Project::with(&[("agent.tsx", &agent)]).block("tools", &[]),
        expected
    );
}

const GATED: &str = "stage = 'a'; slots: string[] = [];
    get any() { return this.slots.length > 0; }
    /** 1 */ @tool({}) always() {}
    /** 2 */ @tool({ stage: ['a', 'b'] }) early() {}
    /** 3 */ @tool({ stage: 'b', when: (state) => state.any }) both() {}
    /** 4 */ @tool({ when: ({ slots }) => slots.length }) whenever() {}";

#[test]
fn a_tool_is_open_in_its_stage_and_when_its_gate_agrees() {
    let ran = Project::tsx(GATED)
        .play(json!([{"set": {"stage": "b"}}, {"set": {"slots": ["x"]}}, {"set": {"stage": "c"}}]));
    let open = json!([
        ["always", "early"],
        ["always", "early"],
        ["always", "early", "both", "whenever"],
        ["always", "whenever"]
    ]);
    assert_eq!(ran.each("/open_tools"), open);
    assert_eq!(
        ran.each("/resent"),
        json!([["identity", "tools"], [], ["tools"], ["tools"]])
    );
    assert_eq!(ran.steps()[2]["texts"], json!({}));
}

#[test]
fn the_machine_names_each_gate() {
    let project = Project::tsx(GATED);
    let ran = project
        .write("b.json", r#"{"state": {"stage": "b"}}"#)
        .prompt(&["--show-machine", "--state", "b.json"]);
    let footer = "\n\n── tools ── stage: b\n\n  ● always    always\n  ● early     a · b\n  \
                  ○ both      b · when(state) says no\n  ○ whenever  when(state)\n";
    assert!(ran.stdout.ends_with(footer), "{}", ran.stdout);
}

#[test]
fn results_reach_the_model_as_text() {
    let project = Project::tsx(
        "/** 1 */ @tool({ preview: 2 }) async give(value) { await new Promise((done) => setTimeout(done, 9000)); return value; }
         /** 2 */ @tool({}) odd() { return { on: new Date(0), gone: undefined, n: NaN }; }
         /** 3 */ @tool({}) order(b: string, valueOf = 'default') { return b + valueOf; }
         /** 4 */ @tool({}) refuse() { throw new ToolFailed('No such day.'); }",
    );
    let give = |value| json!({"tool": "give", "args": {"value": value}});
    let ran = project.play(json!([
        give(json!("text")), give(json!(null)), give(json!([1, 2, 3])), give(json!({"a": 1.5})), {"tool": "odd"},
        {"tool": "order", "args": {"valueOf": "2", "extra": 0, "b": "1"}}, {"tool": "order", "args": {"b": "1"}}, {"tool": "refuse"}
    ]));
    let odd = r#"{"on":"1970-01-01T00:00:00.000Z","n":null}"#;
    assert_eq!(
        ran.results(),
        [
            "text",
            "",
            r#"{"items":[1,2]}"#,
            r#"{"a":1.5}"#,
            odd,
            "12",
            "1default",
            "No such day."
        ]
    );
    assert_eq!(
        ran.each("/history/1/error"),
        json!([null, false, false, false, false, false, false, false, true])
    );
    // `give` takes anything, as its parameter has no type.
    assert_eq!(
        ran.exits(0).problems(),
        ["0 note vague-parameter agent.tsx:2"]
    );
}

#[test]
fn an_argument_that_is_missing_or_of_another_type_is_named() {
    let project =
        Project::tsx("ran = false; /** 1 */ @tool({}) find(day: string) { this.ran = true; }");
    let ran = project.play(json!([
        {"tool": "find"}, {"tool": "find", "args": {"day": 3}}, {"tool": "find", "args": {"day": null}}
    ]));
    ran.exits(1).says(&[
        "`day` of `find` is missing",
        "must be a string, not 3",
        "must be a string, not null",
    ]);
    assert_eq!(ran.each("/state/ran"), json!([false, false, false, false]));
}

#[test]
fn a_tool_that_outlasts_its_timeout_fails_without_waiting() {
    let project = Project::tsx(
        "/** 1 */ @tool({ timeout: 60 }) slow() { return new Promise((done) => setTimeout(done, 61_000)); }",
    );
    assert_eq!(
        project.play(json!([{"tool": "slow"}])).problems(),
        ["1 error tool-failed agent.tsx:2"]
    );
}

#[test]
fn a_collapse_in_a_tool_comes_before_its_own_call_and_result() {
    let project =
        Project::tsx("n = 1; /** 1 */ @tool({}) sum() { this.collapse('So far.'); return 'ok'; }");
    let ran = project.play(json!([{"caller": "Hello"}, {"tool": "sum"}]));
    assert_eq!(ran.each("/state"), json!([{"n": 1}, {"n": 1}, {"n": 1}]));
    let history =
        "── history ──\n<!-- collapsed: {\"seq\":2} -->\nSo far.\ntool: sum {}\nresult: ok\n\n";
    project.prompt(&["--call", "call.json"]).prints(&[history]);
}
