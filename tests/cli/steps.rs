//! What each kind of step does, and how `run` and `prompt` print it.

use serde_json::{Value, json};

use crate::support::{NONE, Project, list};

const DESK: &str = "stage = 'ask'; name?: string;
    /** Notes a name. */ @tool({ stage: 'ask' }) note(name: string) { this.name = name; this.stage = 'help'; return 'Noted.'; }
    /** Helps. */ @tool({ stage: 'help' }) help() { throw new TypeError('It ran.'); }
    render() {
      const { channel, medium, claimed, history, resumed } = this.call;
      return [this.name ?? 'nobody', channel, medium, claimed, history.length, this.remembers('cat'), resumed].join(' ');
    }";

fn keys(object: &Value) -> Vec<&str> {
    object
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

#[test]
fn each_kind_resends_what_it_changed_and_adds_its_history() {
    let ran = Project::tsx(DESK).play(json!([
        {"caller": "Hi"}, {"agent": "Hello"}, {"search": [{"path": "a.md", "heading": "A", "text": "Open"}]},
        {"recall": ["Has a cat"]}, {"tool": "note", "args": {"name": "Ana"}}, {"channel": "whatsapp"}, {"claim": "4821"},
        {"event": "paid"}, {"set": {"name": "Bo"}}, {"collapse": "So far."}, {"wait": 1}, {"hangup": true}
    ]));
    let pair = |name, args, text| json!([{"role": "tool_call", "name": name, "args": args}, {"role": "tool_result", "name": name, "text": text, "error": false}]);
    let query = json!({"query": "Hi"});
    let chunks = r#"{"chunks":[{"path":"a.md","heading":"A","text":"Open"}]}"#;
    let expected = json!([
        ["open", ["identity", "tools", "view"], "nobody phone voice  0 false false", []],
        ["caller", ["view"], "nobody phone voice  1 false false", [{"role": "caller", "text": "Hi"}]],
        ["agent", [], null, [{"role": "agent", "text": "Hello"}]],
        ["search", [], null, pair("search", query.clone(), chunks)],
        ["recall", ["view"], "nobody phone voice  2 true false", pair("recall", query, r#"{"facts":[{"text":"Has a cat"}]}"#)],
        ["tool", ["tools", "view"], "Ana phone voice  2 true false", pair("note", json!({"name": "Ana"}), "Noted.")],
        ["channel", ["identity", "view"], "Ana whatsapp text  2 true false", []],
        ["claim", ["view"], "Ana whatsapp text 4821 2 true false", []],
        ["event", [], null, []],
        ["set", ["view"], "Bo whatsapp text 4821 2 true false", []],
        ["collapse", [], null, [{"role": "summary", "text": "<!-- collapsed: {\"seq\":10} -->\nSo far."}]],
        ["wait", [], null, []],
        ["hangup", [], null, []],
    ]);
    let found = ran.steps().into_iter().map(|step| {
        json!([
            step["kind"],
            step["resent"],
            step["texts"]["view"],
            step["history"]
        ])
    });
    assert_eq!(found.collect::<Value>(), expected);
    assert_eq!(ran.exits(0).problems(), NONE);
}

#[test]
fn the_opening_state_is_laid_over_the_call_hook_which_prompt_does_not_run() {
    let project = Project::tsx(
        "a = 0; b = 0; onCall() { this.a = this.b = 1; } render() { return `${this.a}${this.b}`; }",
    );
    assert_eq!(
        project.play(json!({"state": {"b": 2}})).each("/texts/view"),
        json!(["12"])
    );
    assert_eq!(project.view(), "00");
    assert_eq!(project.block("view", &["--state", "call.json"]), "02");
    assert_eq!(project.block("view", &["--call", "call.json"]), "12");
}

#[test]
fn a_step_is_compared_as_a_whole() {
    let project = Project::tsx(
        "n = 0; /** 1 */ @tool({}) flip() { this.n = 1; this.n = 0; } render() { return this.n; }",
    );
    assert_eq!(
        project.play(json!([{"tool": "flip"}])).steps()[1]["resent"],
        json!([])
    );
}

#[test]
fn a_view_that_becomes_empty_is_resent() {
    let ran = Project::tsx("on = true; render() { return this.on && 'On.'; }")
        .play(json!([{"set": {"on": false}}]));
    assert_eq!(
        (&ran.steps()[1]["resent"], &ran.steps()[1]["texts"]),
        (&json!(["view"]), &json!({"view": ""}))
    );
}

#[test]
fn a_scripted_step_skips_the_body_but_not_the_gate() {
    let ran = Project::tsx(DESK).play(json!([
        {"tool": "help", "result": "Early."}, {"tool": "note", "set": {"stage": "help"}}, {"tool": "help", "result": [1]}
    ]));
    assert_eq!(
        ran.results(),
        ["help is not available now", "", r#"{"items":[1]}"#]
    );
    assert_eq!(ran.exits(1).problems(), ["1 error closed-tool call.json:1"]);
    assert_eq!(
        ran.steps()[3]["state"],
        json!({"stage": "help", "name": null})
    );
}

#[test]
fn a_request_belongs_to_the_step_before_the_model_is_asked() {
    let ran = Project::tsx(DESK).play(json!([
        {"caller": "Hi"}, {"recall": ["Cat"]}, {"tool": "note", "args": {"name": "Ana"}}, {"agent": "Hello"},
        {"caller": "One"}, {"caller": "Two"}, {"hangup": true}
    ]));
    let asked: Vec<_> = list(&ran.each("/request"))
        .iter()
        .map(Value::is_object)
        .collect();
    assert_eq!(asked, [false, false, true, true, false, true, true, false]);
    assert_eq!(ran.json()["totals"]["requests"], 4);
}

#[test]
fn run_prints_the_documented_json() {
    let ran = Project::tsx(DESK).play(json!([{"caller": "Hi"}, {"tool": "nope"}]));
    let (all, step) = (ran.json(), &ran.steps()[1]);
    assert_eq!(
        (&all["version"], &all["layout"], &step["index"]),
        (&json!(1), &json!("regions"), &json!(1))
    );
    let shapes = [
        (&all, "version model layout steps totals"),
        (
            step,
            "index kind channel medium state open_tools resent texts history request problems",
        ),
        (
            &step["request"],
            "total read written fresh cost cost_uncached miss",
        ),
        (&step["request"]["miss"], "cause"),
        (
            &all["steps"][2]["problems"][0],
            "rule severity message file line",
        ),
        (
            &all["totals"],
            "requests total read written fresh cost cost_uncached",
        ),
    ];
    for (object, wanted) in shapes {
        assert!(
            wanted.split(' ').all(|key| keys(object).contains(&key)),
            "{wanted}: {object}"
        );
    }
}

#[test]
fn the_schema_and_completions_know_the_steps_and_commands() {
    let project = Project::with(&[]);
    assert!(
        keys(&project.run(&["schema"]).prints(&["\"hangup\""]).json()["properties"])
            .contains(&"steps")
    );
    for shell in ["bash", "zsh", "fish"] {
        project
            .run(&["completions", shell])
            .exits(0)
            .prints(&["compare", "show-machine"]);
    }
}

#[test]
fn run_prints_a_line_for_each_step() {
    let project = Project::tsx(DESK);
    project.write(
        "calls/hello.json",
        r#"{"steps": [{"caller": "Hi"}, {"channel": "web", "medium": "text"}]}"#,
    );
    let ran = project.run(&["run", "agent.tsx", "hello"]);
    let rows: Vec<_> = ran
        .exits(0)
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(
        rows[3..5],
        ["0 open identity tools view", "1 caller Hi view"]
    );
    assert!(
        rows[5].starts_with("2 channel web/text identity view 0 "),
        "{}",
        ran.stdout
    );
    project
        .run(&["run", ".", "hello", "--request", "1"])
        .is_refused(&["no request belongs to step 1", "have one: 2"]);
}

#[test]
fn prompt_prints_the_page_at_any_step() {
    let project = Project::tsx(DESK);
    project.write("knowledge.md", "# Hours\n").write(
        "call.json",
        r#"{"steps": [{"caller": "Hi"}, {"agent": "Hello"}]}"#,
    );
    let rest = "</channel>\n\n── knowledge (static) ──\n# Hours\n\n── tools (static) ──\n<tools>\n- note: Notes a name.\n\
                - help: Helps.\n</tools>\n\n── history ──\ncaller: Hi\n\n── view (dynamic) ──\nnobody phone voice  1 false true\n";
    let page = project
        .prompt(&["--call", "call.json", "--step", "1", "--resumed"])
        .stdout;
    assert!(
        page.starts_with("── identity (static) ──\nYou run a desk.") && page.ends_with(rest),
        "{page}"
    );
    project
        .prompt(&["--call", "call.json", "--step", "3"])
        .is_refused(&["no step 3"]);

    let printed = project.prompt(&["--json"]).json();
    let regions: Vec<_> = list(&printed["blocks"])
        .iter()
        .map(|block| json!([block["name"], block["region"]]))
        .collect();
    assert_eq!(
        json!(regions),
        json!([
            ["identity", "static"],
            ["knowledge", "static"],
            ["tools", "static"],
            ["view", "dynamic"]
        ])
    );
    assert_eq!(
        (&printed["version"], &printed["blocks"][1]["text"]),
        (&json!(1), &json!("# Hours"))
    );
}

#[test]
fn steps_of_one_reply_make_one_request() {
    let project = Project::tsx(
        "/** Looks. */ @tool({}) look() { return 'seen'; } render() { return 'Go on.'; }",
    );
    let ran = project.play(json!([
        {"caller": "Hello"},
        {"agent": "One moment."},
        {"tool": "look", "same_reply": true},
        {"tool": "look", "same_reply": true},
        {"agent": "Done."},
    ]));
    let has_request: Vec<_> = ran
        .exits(0)
        .steps()
        .iter()
        .map(|step| !step["request"].is_null())
        .collect();
    assert_eq!(has_request, [false, true, false, false, true, false]);

    let stray = project.play(json!([{"caller": "Hello"}, {"agent": "Hi.", "same_reply": true}]));
    assert_eq!(stray.exits(1).problems(), ["2 error bad-file call.json:1"]);
}

#[test]
fn a_request_keeps_numbers_as_written_and_escapes_what_a_terminal_would_obey() {
    let project = Project::tsx("/** Pays. */ @tool({}) pay() {} render() { return 'Go on.'; }");
    let call = r#"{"steps": [{"caller": "a\u009bb"},
        {"tool": "pay", "args": {"ref": 123456789012345678901234, "sum": 7.10}, "result": {"left": 0.50}}]}"#;
    let ran = project
        .write("call.json", call)
        .run(&["run", ".", "call.json", "--request", "2"]);
    ran.exits(0)
        .prints(&["123456789012345678901234", "7.10", "0.50", "a\\u009bb"]);
    crate::support::assert_has(&ran.json().to_string(), &["a\u{9b}b"]);
}
