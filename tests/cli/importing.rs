//! `cutline import`, and what becomes of the calls that it writes.

mod logs;
mod traffic;

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Project, Ran, assert_has, gzip, list};

const DESK: &str = "name = 'nobody'; stage = 'greet';
/** Notes a name. */ @tool({ stage: 'greet' }) note(name: string) { this.name = name; this.stage = 'help'; return 'Today.'; }
/** Looks. */ @tool({}) look() { throw new TypeError('no database'); }
render() { return <>
  {this.stage === 'greet' && <p>Ask for a name.</p>}
  {this.stage === 'help' && <p>You are talking to {this.name}, so offer two times.</p>}
</>; }";

const TUTORIALS_EXPORT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/tuesday.jsonl");

fn said(role: &str, text: &str) -> Value {
    json!({"role": role, "content": text})
}

fn called(id: &str, name: &str, arguments: &str) -> Value {
    let call =
        json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}});
    json!({"role": "assistant", "content": null, "tool_calls": [call]})
}

fn answered(id: &str, text: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": text})
}

fn call_of(name: &str) -> Value {
    json!([
        said("user", &format!("I am {name}.")),
        called("a", "note", &json!({"name": name}).to_string()),
        answered("a", "Then."),
        said("assistant", "Hello."),
    ])
}

impl Project {
    fn import(&self, file: &str, export: impl AsRef<[u8]>) -> Ran {
        self.write(file, export)
            .run(&["import", ".", file, "--json"])
    }

    #[track_caller]
    fn imported(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(&format!("calls/imported/{name}.json")).unwrap()).unwrap()
    }
}

#[test]
fn an_untidy_call_imports_whole_and_what_is_left_out_is_named() {
    let project = Project::tsx(DESK);
    let messages = json!([
        said("system", "You run a desk."),
        said("user", "I am"),
        {"role": "user", "content": [{"type": "text", "text": "Ana."}, {"type": "image_url", "image_url": {"url": "x"}}]},
        called("a", "note", "{\"name\": "),
        answered("a", "Bad arguments."),
        called("a", "gone", "{}"),
        answered("a", "It was there."),
        answered("nobody's", "Stray."),
        called("b", "look", ""),
        said("system", "Hurry."),
        said("robot", "My secret."),
        said("assistant", "Bye."),
    ]);
    let ran = project.import("c.json", serde_json::to_string_pretty(&messages).unwrap());
    let report = ran.exits(1).json();
    assert_eq!(
        project.imported("c")["steps"],
        json!([
            {"caller": "I am"},
            {"caller": "Ana."},
            {"tool": "note", "broken_args": "{\"name\": ", "recorded_result": "Bad arguments."},
            {"tool": "gone", "recorded_result": "It was there."},
            {"tool": "look", "note": "The export has no result for this call."},
            {"agent": "Bye."},
        ])
    );
    assert_eq!(
        report["left_out"],
        json!({"missing-result": 1, "stray-result": 1, "system-message": 1, "not-text": 1})
    );
    let export = project.read("c.json").unwrap();
    let line = export.lines().position(|line| line.contains("robot"));
    assert_eq!(report["problems"][0]["line"], json!(line));
    assert_eq!(
        report["calls"][0]["misfits"],
        json!(["bad-argument", "closed-tool", "tool-failed"])
    );
    project
        .run(&["check", "--strict"])
        .exits(0)
        .prints(&["note[closed-tool]"]);
}

#[test]
fn a_body_moves_the_state_and_the_model_reads_what_it_read_then() {
    let project = Project::tsx(DESK);
    let blocks = json!({"system": "You run a desk.", "messages": [
        said("user", "I am Ana."),
        {"role": "assistant", "content": [
            {"type": "text", "text": "One moment."},
            {"type": "tool_use", "id": "a", "name": "note", "input": {"name": "Ana"}},
            {"type": "tool_use", "id": "b", "name": "look", "input": {}},
        ]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "b", "content": "[1, 2]"},
            {"type": "tool_result", "tool_use_id": "a", "content": "Then."},
        ]},
        said("assistant", "Hello."),
    ]});
    project
        .import("c.json.gz", gzip(&blocks.to_string()))
        .exits(0);
    let played = project.run(&["run", ".", "c", "--json"]);
    assert_eq!(played.exits(0).results(), ["Then.", "[1, 2]"]);
    assert_eq!(played.json()["totals"]["requests"], 2);
    let steps = played.steps();
    assert_eq!(
        (&steps[3]["state"]["name"], &steps[3]["problems"]),
        (&json!("Ana"), &json!([]))
    );
    assert_has(
        &steps[4]["problems"].to_string(),
        &["no database", "from here on may differ"],
    );
}

#[test]
fn the_files_are_private_and_ignored_and_none_is_replaced() {
    let project = Project::tsx(DESK);
    project
        .import("c.json", call_of("Ana").to_string())
        .exits(0);
    let mode = |name: &str| project.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(
        [mode("calls/imported"), mode("calls/imported/c.json")],
        [0o700, 0o600]
    );
    assert!(
        project
            .read("calls/imported/.gitignore")
            .unwrap()
            .ends_with("\n*\n")
    );

    assert_eq!(
        project.import("c.json", call_of("Ana").to_string()).json()["calls"][0]["new"],
        false
    );
    project.import("c.json", call_of("Bo").to_string()).exits(0);
    let first_turns = ["c", "c-2"].map(|name| project.imported(name)["steps"][0]["caller"].clone());
    assert_eq!(first_turns, ["I am Ana.", "I am Bo."]);

    project.write("mine/own.json", "{}");
    project
        .run(&["import", ".", "c.json", "-o", "mine"])
        .exits(0)
        .says(&["keep them out of git"]);
    assert_eq!(project.read("mine/.gitignore"), None);

    project
        .run(&["check", "--update"])
        .exits(0)
        .prints(&["2 calls"]);
    assert_eq!(
        project.path("calls/imported").read_dir().unwrap().count(),
        3
    );
    project
        .run(&["report", ".", "c", "-o", "page.html"])
        .exits(0);
    assert!(!project.read("page.html").unwrap().contains("Ana"));
}

#[test]
fn a_transcript_keeps_its_pauses_and_loses_only_its_bad_line() {
    let project = Project::tsx(DESK);
    let lines = [
        r#"{"timestamp": "2026-03-01T22:00:00Z", "role": "assistant", "content": "Hello."}"#,
        r#"{"timestamp": "2026-03-01T22:00:04Z", "role": "user", "content": "My card is 4111"#,
        r#"{"timestamp": "2026-03-01T22:07:00Z", "role": "user", "content": " Still there? "}"#,
    ];
    project.write("t.jsonl", lines.join("\n"));
    let ran = project.run(&["import", ".", "t.jsonl"]);
    ran.exits(1).says(&["t.jsonl:2", "skipped"]);
    assert!(!ran.stderr.contains("4111"));
    let call = project.imported("t");
    assert_eq!(call["today"], "2026-03-01");
    assert_eq!(
        call["steps"],
        json!([{"agent": "Hello."}, {"wait": 420}, {"caller": "Still there?"}])
    );
}

#[test]
fn the_history_of_livekits_node_sdk_and_pipecats_evals_have_their_own_names() {
    let project = Project::tsx(DESK);
    let history = json!({"items": [
        {"type": "message", "role": "user", "content": ["Hi"], "createdAt": 1_773_144_000_000_u64},
        {"type": "function_call", "callId": "a", "name": "look", "args": "{}"},
        {"type": "function_call_output", "callId": "a", "name": "look", "output": "Down.", "isError": true},
    ]});
    project.import("node.json", history.to_string()).exits(0);
    assert_eq!(project.imported("node")["today"], "2026-03-10");
    assert_eq!(
        project.imported("node")["steps"][1],
        json!({"tool": "look", "recorded_result": "Down.", "recorded_error": true})
    );

    let call = |cancelled: bool| json!({"role": "tool_call", "name": "note", "arguments": {"name": "Bo"}, "cancelled": cancelled});
    let eval = json!([
        said("user", "Hi"),
        call(true),
        call(false),
        said("assistant", "Hello.")
    ]);
    let report = project
        .import("eval.json", eval.to_string())
        .exits(0)
        .json();
    assert_eq!(
        report["left_out"],
        json!({"missing-result": 1, "cancelled-call": 1})
    );
    assert_eq!(
        project.imported("eval")["steps"][2],
        json!({"agent": "Hello."})
    );
}

#[test]
fn pinecalls_pages_become_one_scripted_call_with_its_bills() {
    let usage = json!({"prompt_tokens": 900, "prompt_cached_tokens": 100, "completion_tokens": 9, "ttft": 0.25, "metadata": {"model_name": "gpt-5.4"}});
    let state = json!({"stage": "help", "name": "***", "untouched": 1});
    let events = [
        (
            "memory.ops",
            json!({"ops": [{"op": "recall", "facts": [{"text": "Has a cat"}]}]}),
        ),
        (
            "call.started",
            json!({"channel": "web", "medium": "text", "from": "w1", "to": "+15555550100", "today": "2026-03-03"}),
        ),
        // This is the SHA-256 of "abc".
        (
            "prompt.changed",
            json!({"name": "view", "hash": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}),
        ),
        ("turn.user", json!({"text": "I am Ana.", "speech_id": "s"})),
        ("metrics.llm", usage.clone()),
        (
            "tool.call",
            json!({"call_id": "a", "name": "note", "arguments": {"name": "***"}, "speech_id": "s"}),
        ),
        (
            "state.changed",
            json!({"state": state, "changed": ["stage", "name"], "cause": {"kind": "tool", "call_id": "a"}}),
        ),
        (
            "tool.result",
            json!({"call_id": "a", "name": "note", "output": "Then."}),
        ),
        ("tools.changed", json!({"visible": ["look", "gone"]})),
        ("turn.agent", json!({"text": "Hello.", "speech_id": "s"})),
        ("metrics.llm", usage),
        ("call.ended", json!({"reason": "caller_hung_up"})),
        (
            "call.recording",
            json!({"url": "https://example.com/secret.ogg"}),
        ),
    ];
    let entry = |(seq, (kind, data)): (usize, &(&str, Value))| json!({"seq": seq, "ts": 1_772_528_400 + seq, "call": "../8841", "type": kind, "ephemeral": false, "data": data});
    let entries = Vec::from_iter(events.iter().enumerate().map(entry));
    let project = Project::tsx(&DESK.replace("Ask for a name.", "abc"));
    project.write("2.json", json!({"entries": entries[5..]}).to_string());
    project.write("1.json", json!({"entries": entries[..7]}).to_string());
    let report = project
        .run(&["import", ".", "2.json", "1.json", "--json"])
        .exits(0)
        .json();
    assert_eq!(report["same_prompt"], json!({"view": {"same": 1, "of": 2}}));
    assert_eq!(report["input_tokens"]["recorded"], 1800);

    let mut call = project.imported("8841");
    for step in call["steps"].as_array_mut().unwrap() {
        step.as_object_mut().unwrap().shift_remove("live");
    }
    let tool = json!({"tool": "note", "args": {"name": "***"}, "result": "Then.", "set": {"stage": "help", "name": "***"}, "expect": {"open_tools": ["look", "gone"]}});
    let steps = json!([{"recall": ["Has a cat"]}, {"caller": "I am Ana."}, tool, {"agent": "Hello."}, {"hangup": true}]);
    let whole = json!({"version": 1, "imported": true, "channel": "web", "medium": "text", "from": "w1", "today": "2026-03-03", "steps": steps});
    assert_eq!(call, whole);
    let played = project.run(&["run", ".", "8841", "--json"]);
    assert_eq!(
        played.exits(0).problems(),
        ["3 note expectation 8841.json:11"]
    );
    assert_eq!(played.steps()[2]["request"]["recorded"]["read"], 100);
}

#[test]
fn what_an_author_expects_of_an_imported_call_can_still_fail() {
    let project = Project::tsx(DESK);
    let call =
        json!({"imported": true, "steps": [{"caller": "Hi", "expect": {"view_has": ["Zebulon"]}}]});
    project.write("calls/imported/c.json", call.to_string());
    project.run(&["check"]).exits(1).prints(&["Zebulon"]);
    let comment = project.run(&["check", "--format", "markdown"]);
    assert!(
        !comment
            .exits(1)
            .prints(&["expectation"])
            .stdout
            .contains("Zebulon")
    );
}

#[test]
fn a_file_with_no_call_is_refused_and_nothing_is_written() {
    let project = Project::tsx(DESK);
    for text in [
        "",
        "[]",
        "{\"items\": []}",
        "[\n  {\"role\": \"user\",\n",
        "name,age\nAna,3\n",
    ] {
        project
            .write("x.json", text)
            .run(&["import", ".", "x.json"])
            .is_refused(&["no call to import"]);
    }
    project
        .run(&["import", ".", "nowhere.json"])
        .is_refused(&["nowhere.json"]);
    assert!(!project.path("calls").exists());
}

#[test]
fn the_tutorials_export_fits_the_starter() {
    let project = Project::with(&[]);
    project.run(&["new", "front-desk"]).exits(0);
    let report = project
        .run(&["import", "front-desk", TUTORIALS_EXPORT, "--json"])
        .exits(0)
        .json();
    assert_eq!(
        report["same_prompt"],
        json!({"view": {"same": 11, "of": 11}})
    );
    assert_eq!(
        Vec::from_iter(list(&report["calls"]).iter().map(|call| &call["misfits"])),
        [&json!([]); 3]
    );
}
