//! `cutline diff`, in repositories that the tests make.

mod edits;
mod repositories;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::git;
use crate::support::{Project, assert_has, list, text, tsx};

const DESK: &str = "name = 'nobody';
/** Notes a name. */ @tool({}) note(name: string) { this.name = name; return 'Noted.'; }
render() { return <>
  <p>You are talking to {this.name}, so offer two times.</p>
  <p>Be brief.</p>
</>; }";

fn call_of(name: &str) -> String {
    json!({"steps": [{"caller": "Hi"}, {"tool": "note", "args": {"name": name}}, {"agent": "Hello."}]}).to_string()
}

fn commit(project: Project) -> Project {
    git::commit_all(&project.path(""));
    project
}

fn desk() -> Project {
    commit(Project::with(&[
        ("agents/desk/agent.tsx", &tsx("", DESK)),
        ("agents/desk/knowledge.md", "# Hours\n\nOpen on weekdays.\n"),
        ("agents/desk/calls/ana.json", &call_of("Ana")),
        ("agents/desk/calls/bo.json", &call_of("Bo")),
    ]))
}

fn edit(project: &Project, file: &str, old: &str, new: &str) {
    let before = project.read(file).unwrap();
    assert_has(&before, &[old]);
    project.write(file, before.replace(old, new));
}

fn agents(project: &Project, flags: &[&str]) -> Vec<Value> {
    list(
        &project
            .run(&[&["diff", "--json"], flags].concat())
            .exits(0)
            .json()["agents"],
    )
    .to_vec()
}

/// Each change as `part: before => after`.
fn changes(agent: &Value) -> Vec<String> {
    let in_brief = |change: &Value| {
        format!(
            "{}: {} => {}",
            text(&change["part"]),
            text(&change["before"]),
            text(&change["after"])
        )
    };
    list(&agent["changes"]).iter().map(in_brief).collect()
}

#[test]
fn one_edited_sentence_is_one_change_with_all_its_steps() {
    let project = desk();
    project
        .run(&["diff"])
        .exits(0)
        .prints(&["desk: no change to the prompt"]);
    edit(
        &project,
        "agents/desk/agent.tsx",
        "two times",
        "three or four times",
    );

    let agent = &agents(&project, &[])[0];
    assert_eq!(
        changes(agent),
        [
            "view: You are talking to nobody, so offer two times. => You are talking to nobody, so offer three or four times."
        ]
    );
    let steps = ["ana", "bo"]
        .into_iter()
        .flat_map(|call| (0..4).map(move |index| json!({"call": call, "index": index})));
    assert_eq!(agent["changes"][0]["steps"], steps.collect::<Value>());
    assert_eq!(agent["static_cache_lost"], false);
    assert!(agent["after"]["cost_all"].as_f64() > agent["before"]["cost_all"].as_f64());

    let run_total = |call| {
        project.run(&["run", "agents/desk", call, "--json"]).json()["totals"]["total"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(agent["after"]["total"], run_total("ana") + run_total("bo"));
    project.run(&["diff"]).exits(0).prints(&[
        "agent.tsx:5",
        "offer [-two-] times",
        "offer {+three or four+} times",
        "in ana steps 0-3; bo steps 0-3",
        "per 1,000 calls (+",
        "keeps the static cache",
    ]);
}

#[test]
fn a_page_a_parameter_and_a_result_are_changes_too() {
    let project = desk();
    edit(
        &project,
        "agents/desk/agent.tsx",
        "'Noted.'",
        "'Noted, thanks.'",
    );
    assert_eq!(agents(&project, &[])[0]["static_cache_lost"], false);
    edit(
        &project,
        "agents/desk/agent.tsx",
        "name: string",
        "name: string, card?: number",
    );
    edit(
        &project,
        "agents/desk/knowledge.md",
        "weekdays.\n",
        "weekdays.\n\nClosed at noon.\nNo dogs.\n",
    );
    let agent = &agents(&project, &[])[0];
    assert_eq!(
        changes(agent),
        [
            r#"definitions:  => note(card?): {"type": "number"}"#,
            "knowledge:  => Closed at noon.\nNo dogs.",
            "history: result of note: Noted. => result of note: Noted, thanks.",
        ]
    );
    assert_eq!(agent["changes"][1]["line"], 5);
    assert_eq!(agent["static_cache_lost"], true);
}

#[test]
fn only_a_rise_past_the_limit_fails() {
    let project = desk();
    edit(
        &project,
        "agents/desk/agent.tsx",
        "Be brief.",
        &"Be brief and kind. ".repeat(40),
    );
    project.run(&["diff"]).exits(0);
    project.run(&["diff", "--max-increase", "500"]).exits(0);
    project
        .run(&["diff", "--max-increase", "5%"])
        .exits(1)
        .prints(&["past the limit of 5%"]);
    let unpriced = project.run(&["diff", "--max-increase", "5", "--model", "vllm"]);
    assert!(
        !unpriced
            .exits(1)
            .prints(&["with no price"])
            .stdout
            .contains('$')
    );
}

#[test]
fn a_rise_from_nothing_has_no_percentage() {
    let project = desk();
    let priced = |dollars| {
        format!(
            "model = 'own'\n[models.own]\nlike = 'gpt-5.4'\ninput = {dollars}\noutput = {dollars}"
        )
    };
    project.write("cutline.toml", priced(0));
    let project = commit(project);
    project
        .write("cutline.toml", priced(1))
        .run(&["diff", "--max-increase", "5"])
        .exits(1)
        .prints(&["calls (from nothing)", "The rise from nothing is past"]);
}

#[test]
fn agents_may_be_added_renamed_and_removed() {
    let project = desk();
    project.write("agents/old/agent.stof", "");
    let project = commit(project);
    std::fs::remove_dir_all(project.path("agents/old")).unwrap();
    std::fs::rename(project.path("agents/desk"), project.path("agents/front")).unwrap();
    edit(&project, "agents/front/agent.tsx", "Be brief.", "Be kind.");
    project.write("agents/new/agent.tsx", tsx("", ""));

    let agents = agents(&project, &[]);
    let statuses: Vec<_> = agents
        .iter()
        .map(|agent| format!("{} {}", text(&agent["agent"]), text(&agent["status"])))
        .collect();
    assert_eq!(statuses, ["front renamed", "new added", "old removed"]);
    assert_eq!(changes(&agents[0]), ["view: Be brief. => Be kind."]);
    assert_eq!(
        (&agents[1]["before"], &agents[2]["after"]),
        (&Value::Null, &Value::Null)
    );
}

#[test]
fn the_base_has_its_own_workspace_and_todays_installed_packages() {
    let agent = tsx(
        "import { rule } from '@shop/rules'; import { loud } from 'loud';",
        "render() { return loud(rule); }",
    );
    let project = commit(Project::with(&[
        (".gitignore", "node_modules\n"),
        ("apps/phone/agents/desk/agent.tsx", &agent),
        (
            "packages/rules/package.json",
            r#"{"name": "@shop/rules", "type": "module", "exports": "./index.ts"}"#,
        ),
        (
            "packages/rules/index.ts",
            "export { rule } from './old/rule.js';",
        ),
        (
            "packages/rules/old/rule.ts",
            "export { rule } from '../../texts/first.js';",
        ),
        ("packages/texts/first.ts", "export const rule = 'be brief';"),
        (
            "node_modules/loud/package.json",
            r#"{"name": "loud", "type": "module", "exports": "./index.js"}"#,
        ),
        (
            "node_modules/loud/index.js",
            "export const loud = (text) => text.toUpperCase();",
        ),
    ]));
    std::fs::create_dir(project.path("node_modules/@shop")).unwrap();
    std::os::unix::fs::symlink(
        "../../packages/rules",
        project.path("node_modules/@shop/rules"),
    )
    .unwrap();
    // Today's agent no longer reads the file that the base's does, and that file has changed too.
    project.write("packages/rules/index.ts", "export const rule = 'be kind';");
    project.write(
        "packages/texts/first.ts",
        "export const rule = 'never read';",
    );
    project.write("apps/phone/agents/desk/knowledge.md", "A new page.");
    assert_eq!(
        changes(&agents(&project, &["apps/phone"])[0]),
        ["knowledge:  => A new page.", "view: BE BRIEF => BE KIND"]
    );
}

#[test]
fn the_repository_is_left_as_it_was() {
    fn contents(folder: &Path) -> BTreeMap<PathBuf, (Vec<u8>, std::time::SystemTime)> {
        let walk = ignore::WalkBuilder::new(folder)
            .standard_filters(false)
            .build();
        let facts = |path: &Path| {
            (
                std::fs::read(path).unwrap_or_default(),
                path.metadata().unwrap().modified().unwrap(),
            )
        };
        walk.flatten()
            .map(|entry| (entry.path().to_owned(), facts(entry.path())))
            .collect()
    }
    let project = desk();
    edit(&project, "agents/desk/agent.tsx", "two", "three");
    git::run(&project.path(""), &["add", "-A"]);
    edit(&project, "agents/desk/agent.tsx", "three", "four");
    let before = contents(&project.path(""));
    project
        .run(&["diff"])
        .exits(0)
        .prints(&["[-two-]", "{+four+}"]);
    assert!(contents(&project.path("")) == before);
}

#[test]
fn a_missing_base_is_refused_and_a_broken_one_is_named() {
    Project::tsx("")
        .run(&["diff"])
        .is_refused(&["no git repository"]);
    let project = desk();
    project
        .run(&["diff", "--base", "nowhere"])
        .is_refused(&["unknown revision `nowhere`"]);
    project
        .run(&["diff", "--base=--output=x"])
        .is_refused(&["unknown revision"]);

    edit(
        &project,
        "agents/desk/agent.tsx",
        "name = 'nobody';",
        "name = ;",
    );
    let project = commit(project);
    project
        .run(&["diff"])
        .is_refused(&["agent.tsx:2", "syntax error"]);
    edit(&project, "agents/desk/agent.tsx", "name = ;", "name = '';");
    project.run(&["diff"]).exits(0).prints(&[
        "does not load at HEAD",
        "At HEAD: agents/desk/agent.tsx:2: syntax error",
    ]);
    project.run(&["diff", "--max-increase", "5"]).exits(1);

    let url = format!("file://{}", project.path("").display());
    git::run(
        &project.path(""),
        &["clone", "-q", "--depth", "1", &url, "shallow"],
    );
    project
        .run(&["diff", "shallow", "--base", "HEAD~1"])
        .is_refused(&["shallow clone", "fetch-depth: 0"]);
}

const HOSTILE: &str = "```\n</pre></details><img src=x> @team [a](b)\n::error::gotcha 100%";

#[test]
fn a_prompts_text_stays_text_in_a_comment_and_in_annotations() {
    let project = desk();
    project.write(
        "agents/desk/knowledge.md",
        format!("# Hours\n\nOpen on weekdays.\n{HOSTILE}"),
    );
    let comment = project
        .run(&["diff", "--format", "markdown"])
        .exits(0)
        .stdout
        .clone();
    assert!(
        comment.starts_with("### <code>desk</code>: 1 change, "),
        "{comment}"
    );
    assert_has(
        &comment,
        &["&lt;/pre&gt;&lt;/details&gt;&lt;img src=x&gt; &#64;team &#91;a&#93;(b)"],
    );
    assert_eq!(
        [
            comment.matches('`').count(),
            comment.matches("</details>").count()
        ],
        [0, 1]
    );

    let annotations = project
        .run(&["diff", "agents", "--format", "github"])
        .exits(0)
        .stdout
        .clone();
    let lines: Vec<_> = annotations.lines().collect();
    assert_eq!(lines.len(), 2, "{annotations}");
    assert!(
        lines
            .iter()
            .all(|line| line.starts_with("::notice file=agents/desk/"))
    );
    assert_has(lines[1], &["%0A+ ::error::gotcha 100%25"]);
}

#[test]
fn a_comment_stays_within_githubs_limit() {
    let page = |word: &str| {
        (0..3000)
            .map(|rule| format!("Rule {rule} is <{word}>.\nKept line {rule}.\n"))
            .collect::<String>()
    };
    let project = desk();
    project.write("agents/desk/knowledge.md", page("old"));
    let project = commit(project);
    project.write("agents/desk/knowledge.md", page("new"));
    let ran = project.run(&["diff", "--format", "markdown"]);
    ran.exits(0)
        .prints(&["3,000 changes", "</details>", "did not fit"]);
    assert!(ran.stdout.chars().count() <= 65_536);
}

/// The tool leaves a mark and a value that differs from run to run, and the agent has gained a field.
fn tools_run_once_and_the_base_renders_their_state(
    project: Project,
    edits: [(&str, &str, &str); 2],
) {
    project.write("desk/calls/a.json", r#"{"steps": [{"tool": "book"}]}"#);
    let project = commit(project);
    for (file, old, new) in edits {
        edit(&project, file, old, new);
    }
    let agent = &agents(&project, &[])[0];
    assert_eq!(
        changes(agent),
        ["view: Your code is none. => The code is none."],
        "{agent:#}"
    );
    assert_eq!(list(&agent["changes"][0]["steps"]).len(), 2);
    assert_eq!(project.read("desk/ran.txt").unwrap(), "b");
}

#[test]
#[ignore = "needs Ruby"]
fn ruby_tools_run_once() {
    let members = "state :code, 'none'\ntool doc: 'Books.'\ndef book = (self.code = rand(1e9).to_s) && File.write('ran.txt', 'b', mode: 'a') && code";
    let edits = [
        ("desk/views/desk.erb", "Your", "The"),
        (
            "desk/agent.rb",
            "state :code",
            "state :more, 1\nstate :code",
        ),
    ];
    tools_run_once_and_the_base_renders_their_state(
        Project::ruby(members, "Your code is <%= code %>."),
        edits,
    );
}

#[test]
#[ignore = "needs Python"]
fn python_tools_run_once() {
    let members = "code: str = 'none'\n@tool()\ndef book(self): 'Books.'; self.code = os.urandom(4).hex(); open('ran.txt', 'a').write('b'); return self.code";
    let edits = [
        ("desk/views/desk.jinja", "Your", "The"),
        ("desk/agent.py", "code: str", "more: int = 1\n    code: str"),
    ];
    tools_run_once_and_the_base_renders_their_state(
        Project::python(members, "Your code is {{ code }}."),
        edits,
    );
}
