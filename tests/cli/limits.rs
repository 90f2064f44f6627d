//! Past each limit comes a refusal that names it.

use serde_json::{Value, json};

use crate::support::{Project, tsx};

const MB: usize = 1024 * 1024;

#[test]
fn a_source_file_may_have_2_mb() {
    let agent = tsx("", "");
    let padded = |bytes: usize| {
        Project::with(&[(
            "agent.tsx",
            &(agent.clone() + &" ".repeat(bytes - agent.len())),
        )])
    };
    padded(2 * MB).prompt(&[]).exits(0);
    padded(2 * MB + 1)
        .prompt(&[])
        .is_refused(&["agent.tsx", "limit of 2 MB"]);
    let importing = Project::with(&[
        ("agent.tsx", &tsx("import './big.js';", "")),
        ("big.ts", &" ".repeat(2 * MB + 1)),
    ]);
    importing
        .prompt(&[])
        .is_refused(&["big.ts", "limit of 2 MB"]);
}

#[test]
fn a_knowledge_page_may_have_4_mb_however_it_is_given() {
    let project = Project::tsx("");
    assert_eq!(
        project
            .write("knowledge.md", "a".repeat(4 * MB))
            .block("knowledge", &[])
            .len(),
        4 * MB
    );
    project
        .write("knowledge.md", "a".repeat(4 * MB + 1))
        .prompt(&[])
        .is_refused(&["knowledge.md", "limit of 4 MB"]);
    project
        .prompt(&["--knowledge", "/dev/zero"])
        .is_refused(&["limit of 4 MB"]);
    let declaring = Project::tsx("static knowledge = { text: 'a'.repeat(5_000_000) };");
    declaring
        .prompt(&[])
        .is_refused(&["agent.tsx", "limit of 4 MB"]);
}

#[test]
fn a_rendered_block_may_have_4_mb() {
    Project::viewing("'a'.repeat(5_000_000)")
        .prompt(&[])
        .exits(1)
        .says(&["render-failed", "limit of 4 MB"]);
    Project::tsx("static doc = 'a'.repeat(5_000_000);")
        .prompt(&[])
        .is_refused(&["agent.tsx", "limit of 4 MB"]);
}

#[test]
fn a_call_may_have_20_000_steps_and_32_mb() {
    let project = Project::tsx("");
    let of = |steps: usize| json!({"steps": vec![json!({"wait": 0}); steps]}).to_string();
    project
        .write("call.json", of(20_000))
        .prompt(&["--call", "call.json", "--step", "1"])
        .exits(0);
    project
        .write("call.json", of(20_001))
        .prompt(&["--call", "call.json"])
        .is_refused(&["limit of 20,000 steps"]);
    project
        .play(json!({"input": vec!["Hi"; 20_001]}))
        .is_refused(&["limit of 20,000 steps"]);
    project
        .write("call.json", " ".repeat(32 * MB + 1))
        .prompt(&["--call", "call.json"])
        .is_refused(&["limit of 32 MB"]);
}

#[test]
fn what_a_call_passes_to_the_agent_may_be_nested_125_deep() {
    let project = Project::viewing("JSON.stringify(this.call.metadata).length");
    let nested = |depth: usize| {
        format!(
            r#"{{"metadata": {}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    assert_eq!(
        project
            .write("call.json", nested(125))
            .block("view", &["--call", "call.json"]),
        "250"
    );
    project
        .write("call.json", nested(126))
        .prompt(&["--call", "call.json"])
        .is_refused(&["call.json:1", "limit of 125 levels"]);
}

#[test]
fn json_may_be_nested_128_deep() {
    let project =
        Project::tsx("deep: unknown = null; render() { return JSON.stringify(this.deep).length; }");
    let nested = |depth: usize| {
        format!(
            r#"{{"state": {{"deep": {}{}}}}}"#,
            "[".repeat(depth - 2),
            "]".repeat(depth - 2)
        )
    };
    assert_eq!(
        project
            .write("call.json", nested(127))
            .block("view", &["--state", "call.json"]),
        "250"
    );
    for depth in [129, 100_000] {
        project
            .write("call.json", nested(depth))
            .prompt(&["--state", "call.json"])
            .is_refused(&["limit of 128 levels"]);
    }
}

#[test]
fn a_trace_line_may_have_32_mb() {
    let request = r#"{"model": "gpt-4.1", "messages": [{"role": "user", "content": "Hi"}]}"#;
    let project = Project::with(&[(
        "log.jsonl",
        &format!("{}\n{request}\n", "a".repeat(32 * MB + 1)),
    )]);
    let ran = project.run(&["trace", "log.jsonl", "--json"]);
    assert_eq!(
        ran.exits(1)
            .says(&["log.jsonl:1:", "limit of 32 MB"])
            .json()["requests"][0]["line"],
        2
    );
}

const QUICK: [&str; 2] = ["--timeout", "1"];

#[test]
fn an_endless_loop_is_stopped_at_its_line() {
    Project::viewing("(() => {\nfor (;;) try { while (true); } catch {} })()")
        .prompt(&QUICK)
        .exits(1)
        .says(&["agent.tsx:3:", "limit of 1 s"]);
    Project::with(&[("agent.tsx", &tsx("while (true);", ""))])
        .prompt(&QUICK)
        .is_refused(&["agent.tsx", "limit of 1 s"]);
}

#[test]
fn the_call_goes_on_after_a_tool_that_hangs() {
    for body in [
        "while (true);",
        "for (;;) await null;",
        "/^(a+)+$/.test('a'.repeat(80) + '!');",
    ] {
        let project = Project::tsx(&format!(
            "n = 0; /** 1 */ @tool({{}}) async hang() {{ this.n += 10; {body} }} /** 2 */ @tool({{}}) add() {{ this.n++; }}"
        ));
        let ran = project.play_with(
            json!([{"tool": "add"}, {"tool": "hang"}, {"tool": "add"}]),
            &QUICK,
        );
        assert_eq!(
            ran.says(&["limit of 1 s"]).problems(),
            ["2 error tool-failed agent.tsx:2"],
            "{body}"
        );
        assert_eq!(ran.each("/state/n"), json!([0, 1, 11, 12]), "{body}");
    }
}

#[test]
fn runaway_memory_is_stopped_at_512_mb() {
    let project = Project::viewing(
        "(() => { const all = []; for (;;) all.push(new ArrayBuffer(2 ** 24)); })()",
    );
    project
        .prompt(&["--timeout", "60"])
        .exits(1)
        .says(&["agent.tsx:2:", "512 MB"]);
    let in_small_parts =
        Project::viewing("(() => { for (let all = {}; ; ) all = [all, 'a'.repeat(400)]; })()");
    in_small_parts
        .prompt(&["--timeout", "60"])
        .exits(1)
        .says(&["agent.tsx:2:", "512 MB"]);
}

#[test]
fn depth_without_end_is_a_problem_and_no_crash() {
    let looping = Project::with(&[(
        "agent.tsx",
        &tsx(
            "const Again = () => <Again />;",
            "render() { return <Again />; }",
        ),
    )]);
    looping
        .prompt(&[])
        .exits(1)
        .says(&["render-failed", "nested"]);
    let circular = Project::tsx("me: any = {}; onCall() { this.me.me = this.me; }")
        .play(Value::Array(Vec::new()));
    assert_eq!(
        circular.exits(0).steps()[0]["state"],
        json!({"me": {"me": "[circular]"}})
    );
    Project::viewing(&"(".repeat(MB))
        .prompt(&["--timeout", "60"])
        .is_refused(&["agent.tsx", "nested too deeply"]);
}
