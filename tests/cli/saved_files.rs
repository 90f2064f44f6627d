//! Files as people and their editors save them give the same result as clean ones, or a message with the cause.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{NONE, Project, tsx};

type Save = fn(&str) -> Vec<u8>;

const SAVES: [(&str, Save); 4] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
    ("blank lines at the ends", |text| {
        format!("\n\n{text}\n \n").into()
    }),
    ("no last newline", |text| text.trim_end().into()),
];
/// Ruby and Python do not read these themselves, so they are for the files that cutline reads.
const RARER_SAVES: [(&str, Save); 2] = [
    ("CR", |text| text.replace('\n', "\r").into()),
    ("UTF-16", |text| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    }),
];

/// Saves a starter's files in each way, in a folder with an awkward name.
fn plays_the_same(language: &str, files: &[&str], saves: &[(&str, Save)]) {
    let project = Project::with(&[(
        "cutline.toml",
        "[wording]\nrules = '''\n- Sé breve.\n- 簡潔に。\n'''\n",
    )]);
    project
        .run(&["new", "My (1): café/recepción", "--lang", language])
        .exits(0);
    let play = || {
        project
            .run(&["run", ".", "first-call", "--json"])
            .exits(0)
            .each("/texts")
    };
    let clean = play();
    let files = [
        "../../cutline.toml",
        "knowledge.md",
        "calls/first-call.json",
    ]
    .iter()
    .chain(files);
    let files: Vec<_> = files
        .map(|name| format!("My (1): café/recepción/{name}"))
        .collect();
    let originals: Vec<_> = files
        .iter()
        .map(|name| project.read(name).unwrap())
        .collect();
    for (how, save) in saves {
        for (name, text) in files.iter().zip(&originals) {
            project.write(name, save(text));
        }
        assert_eq!(play(), clean, "{how}");
    }
}

#[test]
fn tsx_files() {
    plays_the_same("tsx", &["agent.tsx"], &[&SAVES[..], &RARER_SAVES].concat());
}

#[test]
fn stof_files() {
    plays_the_same(
        "stof",
        &["agent.stof"],
        &[&SAVES[..], &RARER_SAVES].concat(),
    );
}

#[test]
#[ignore = "needs Ruby"]
fn ruby_files() {
    plays_the_same("ruby", &["agent.rb", "views/recepción.erb"], &SAVES);
}

#[test]
#[ignore = "needs Python with pinecall"]
fn python_files() {
    plays_the_same("python", &["agent.py", "views/recepción.jinja"], &SAVES);
}

#[test]
fn a_fault_is_placed_whatever_the_folder_is_called() {
    let project = Project::with(&[(
        "a:1:2 (é) \"q\"/agent.tsx",
        &tsx("", "render() {\nreturn this.pet.name; }"),
    )]);
    assert_eq!(
        project.play(json!([])).problems(),
        ["0 error render-failed agent.tsx:3"]
    );
}

#[test]
fn a_linked_folder_is_the_folder_behind_it() {
    let project = Project::with(&[
        (
            "real/desk/agent.tsx",
            &tsx(
                "import { word } from '../word.js';",
                "render() { return word; }",
            ),
        ),
        ("real/desk/calls/a.json", "{}"),
        ("real/package.json", "{}"),
        ("real/word.ts", "export const word = 'Linked.';"),
    ]);
    symlink(project.path("real/desk"), project.path("link")).unwrap();
    symlink(project.path(""), project.path("real/loop")).unwrap();
    assert_eq!(
        project.run(&["prompt", "link", "--block", "view"]).stdout,
        "Linked.\n"
    );
    project
        .run(&["check"])
        .exits(0)
        .prints(&["desk: 1 call", "0 errors"]);
}

#[test]
fn what_a_folder_above_the_repository_ignores_is_still_found() {
    let project = Project::with(&[
        (".gitignore", "*"),
        ("repo/.git/HEAD", ""),
        ("repo/.gitignore", "/old"),
    ]);
    for folder in ["repo/agents/desk", "repo/old", "loose"] {
        project
            .write(&format!("{folder}/agent.tsx"), tsx("", ""))
            .write(&format!("{folder}/calls/a.json"), "{}");
    }
    assert!(
        !project
            .run(&["check", "repo"])
            .prints(&["desk: 1 call"])
            .stdout
            .contains("old")
    );
    project.run(&["check", "repo/old"]).prints(&["old: 1 call"]);
    project.run(&["check", "loose"]).prints(&["loose: 1 call"]);
}

#[test]
fn names_are_read_in_any_case() {
    let project = Project::viewing("this.call.channel");
    project.write("cutline.toml", "layout = 'One-Prompt'\nmodel = 'GPT-4.1'");
    let step = json!({"channel": " WhatsApp ", "expect": {"resent": ["Identity", "VIEW"]}});
    let ran = project
        .play(json!({"version": 1.0, "channel": "Phone", "medium": "Voice", "steps": [step]}));
    assert_eq!(
        (ran.problems(), ran.each("/texts/view")),
        (vec![], json!(["phone", "whatsapp"]))
    );
    assert_eq!(project.block("View", &["--channel", "WEB"]), "web");
}

#[test]
fn a_stage_that_is_only_typed_differently_is_named() {
    let project = Project::tsx("stage = 'ask'; /** 1 */ @tool({ stage: 'book' }) hold() {}");
    for (typed, meant) in [
        ("Book", "`book`"),
        (" book ", "`book`"),
        ("book.", "`book`"),
        ("ａｓｋ", "`ask`"),
    ] {
        let ran = project.play(json!({"state": {"stage": typed}}));
        assert_eq!(
            ran.says(&[meant]).problems(),
            ["0 error unknown-field call.json:1"]
        );
    }
    assert_eq!(
        project
            .play(json!({"state": {"stage": "booked"}}))
            .problems(),
        NONE
    );
}

#[test]
fn what_pasting_leaves_behind_is_named() {
    let cases = [
        ("call.json", "{“steps”: []}", "curly quote"),
        ("call.json", "{\"steps\":\u{a0}[]}", "no-break space"),
        ("call.json", "// A call\n{}", "no comments"),
        ("call.json", "```json\n{}\n```", "Markdown fence"),
        ("cutline.toml", "model =\u{a0}'gpt-4.1'", "no-break space"),
    ];
    for (name, text, cause) in cases {
        let project = Project::tsx("");
        project
            .write("call.json", "{}")
            .write(name, text)
            .run(&["run", ".", "call.json"])
            .is_refused(&[name, cause]);
    }
}

#[test]
fn a_trace_is_read_however_its_lines_end_and_its_counts_are_written() {
    let line = |total, read| {
        let usage =
            json!({"prompt_tokens": total, "prompt_tokens_details": {"cached_tokens": read}});
        json!({"request": {"model": "gpt-4.1", "messages": [{"role": "user", "content": "Hi"}]}, "response": {"usage": usage}})
    };
    let log = format!(
        "\u{feff}{}\r\n \r\n{}",
        line(json!(1200.0), json!(1024.0)),
        line(json!("1200"), json!("1024"))
    );
    let traced = Project::with(&[("log.jsonl", &log)])
        .run(&["trace", "log.jsonl", "--json"])
        .exits(0)
        .json();
    for index in [0, 1] {
        assert_eq!(
            traced["requests"][index]["recorded"],
            json!({"total": 1200, "read": 1024, "written": 0, "output": null})
        );
    }
}
