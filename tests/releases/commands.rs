//! Runs each release's commands again, and compares them with what that release printed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::terminal::Folder;
use crate::{copy_of_project, files_of, json, releases, root_of, run};

const HOST: &str = "toy/host.py";

#[test]
fn commands_that_need_only_the_binary() {
    hold_to_their_records(|name| !needs_ruby(name) && !needs_python(name));
}

#[test]
#[ignore = "needs Ruby"]
fn commands_on_ruby_agents() {
    hold_to_their_records(needs_ruby);
}

#[test]
#[ignore = "needs Python with pinecall"]
fn commands_on_python_agents_and_another_host() {
    hold_to_their_records(needs_python);
}

#[test]
#[ignore = "needs Python"]
fn a_host_that_lists_its_own_open_tools_is_told_what_to_send() {
    for release in releases() {
        let command = format!("prompt toy --ruby {HOST}");
        let ran = run(&copy_of_project(&release), &command);
        let stderr = String::from_utf8_lossy(&ran.stderr);
        assert!(stderr.contains("must send `stage`"), "{stderr}");
        assert!(!ran.status.success());
        assert!(!String::from_utf8_lossy(&ran.stdout).contains("Stage ask"));
    }
}

/// Takes the changelog's upgrade step, and gives the host's new text: it sends its stage, and each tool declares its own.
fn upgrade_the_host(project: &Folder) -> String {
    let edits = [
        (
            r#""open_tools": ["book"] if state["stage"] == "ask" else ["pay"]"#,
            r#""stage": state["stage"]"#,
        ),
        (r#"["ask"], "when": True"#, r#"["ask"]"#),
        (r#""name": "pay","#, r#""name": "pay", "stages": ["pay"],"#),
    ];
    let mut upgraded = project.read(HOST);
    for (old, new) in edits {
        upgraded = upgraded.replace(old, new);
    }
    project.write(HOST, &upgraded);
    upgraded
}

fn needs_ruby(name: &str) -> bool {
    name.ends_with("-ruby")
}

fn needs_python(name: &str) -> bool {
    name.ends_with("-python")
}

fn hold_to_their_records(is_chosen: fn(&str) -> bool) {
    let mut broken = Vec::new();
    for release in releases() {
        let listed = fs::read_to_string(release.join("commands.toml")).unwrap();
        let by_kind: BTreeMap<String, BTreeMap<String, String>> = toml::from_str(&listed).unwrap();
        let mut tried = 0;
        for (kind, commands) in &by_kind {
            for (name, command) in commands.iter().filter(|(name, _)| is_chosen(name)) {
                let found = broken_promises(&release, kind, name, command);
                broken.extend(
                    found
                        .iter()
                        .map(|what| format!("cutline {command}: {what}")),
                );
                tried += 1;
            }
        }
        assert!(tried > 0, "{}", release.display());
    }
    assert!(broken.is_empty(), "\n{}", broken.join("\n"));
}

fn broken_promises(release: &Path, kind: &str, name: &str, command: &str) -> Vec<String> {
    let record = fs::read(release.join(format!("recorded/{name}.json"))).unwrap();
    let record: Value = serde_json::from_slice(&record).unwrap();
    let project = copy_of_project(release);
    let upgraded = upgrade_the_host(&project);
    let ran = run(&project, command);
    if json!(ran.status.code()) != record["exit"] {
        let stderr = String::from_utf8_lossy(&ran.stderr);
        return vec![format!(
            "{} and not {}: {stderr}",
            ran.status, record["exit"]
        )];
    }

    let then = &record["output"];
    let now = String::from_utf8(ran.stdout)
        .unwrap()
        .replace(&root_of(&project), "{project}");
    let parsed = || serde_json::from_str::<Value>(&now).unwrap();
    let mut broken = match kind {
        "json" => json::broken_promises(then, &parsed(), &prices_of(release)),
        "text" if *then == now => Vec::new(),
        "text" => vec![format!("it printed {then}, and now prints {now:?}")],
        "body" => lost_from_a_body(then, &parsed()),
        "schema" => lost(&property_names(then), &property_names(&parsed())),
        "flags" => lost(
            &texts_in(then),
            &now.split_whitespace().map(str::to_owned).collect(),
        ),
        "exit" => Vec::new(),
        _ => panic!("there is no kind of pin named {kind}"),
    };
    for file in files_of(release) {
        let before = if file == Path::new(HOST) {
            upgraded.clone().into_bytes()
        } else {
            fs::read(release.join("project").join(&file)).unwrap()
        };
        if fs::read(project.path(&file)).ok() != Some(before) {
            broken.push(format!("it changed {}", file.display()));
        }
    }
    broken
}

/// The `[models]` of the project's own settings.
fn prices_of(release: &Path) -> toml::Value {
    let settings = fs::read_to_string(release.join("project/cutline.toml")).unwrap();
    toml::from_str::<toml::Table>(&settings).unwrap()["models"].clone()
}

fn lost(then: &BTreeSet<String>, now: &BTreeSet<String>) -> Vec<String> {
    assert!(!then.is_empty());
    then.difference(now)
        .map(|name| format!("`{name}` is gone"))
        .collect()
}

/// How a provider wants the texts framed may be corrected. The model must still be sent them.
fn lost_from_a_body(then: &Value, now: &Value) -> Vec<String> {
    let mut broken = Vec::new();
    if then["model"] != now["model"] {
        broken.push(format!("the model is {}", now["model"]));
    }
    for list in ["messages", "contents", "tools"] {
        if then[list].is_array() && !now[list].is_array() {
            broken.push(format!("`{list}` is gone"));
        }
    }
    let sent = Vec::from_iter(texts_in(now)).join("\n");
    for text in texts_in(then) {
        // Roles, types and ids are single words, and a tool's arguments and result are JSON.
        let is_prose = text.contains(' ') && !text.starts_with(['{', '(']);
        if is_prose && !text.lines().all(|line| sent.contains(line)) {
            broken.push(format!("{text:?} is no longer sent"));
        }
    }
    broken
}

fn texts_in(value: &Value) -> BTreeSet<String> {
    match value {
        Value::String(text) => BTreeSet::from([text.clone()]),
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => BTreeSet::new(),
    }
}

fn property_names(schema: &Value) -> BTreeSet<String> {
    match schema {
        Value::Array(items) => items.iter().flat_map(property_names).collect(),
        Value::Object(fields) => {
            let mut names: BTreeSet<String> = fields.values().flat_map(property_names).collect();
            if let Some(properties) = schema["properties"].as_object() {
                names.extend(properties.keys().cloned());
            }
            names
        }
        _ => BTreeSet::new(),
    }
}
