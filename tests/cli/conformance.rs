//! One table of cases that every host passes. Each file in `tests/hosts/cases/` is a case, and the README there
//! has the format.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Project, list, text};

#[test]
fn tsx() {
    passes_every_case("tsx", &[]);
}

#[test]
#[ignore = "needs Node"]
fn tsx_on_node() {
    passes_every_case("tsx", &["--node"]);
}

#[test]
fn stof() {
    passes_every_case("stof", &[]);
}

#[test]
#[ignore = "needs Ruby"]
fn ruby() {
    passes_every_case("ruby", &[]);
}

#[test]
#[ignore = "needs Python with pinecall"]
fn python() {
    passes_every_case("python", &[]);
}

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hosts/cases");
const LANGUAGES: [&str; 4] = ["tsx", "stof", "ruby", "python"];

/// Plays the agents that are written in `language`, with `flags` to choose their host.
fn passes_every_case(language: &str, flags: &[&str]) {
    let mut failures = Vec::new();
    let mut played = 0;
    for entry in std::fs::read_dir(CASES).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|end| end != "txt") {
            continue;
        }
        let sections = sections_of(&std::fs::read_to_string(&path).unwrap());
        if sections.contains_key(&format!("{language}/why-not")) {
            continue;
        }
        let name = path.file_stem().unwrap().display();
        let project = project_in(language, &sections);
        let plays: Value = serde_json::from_str(&sections["plays.json"])
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        for (index, play) in list(&plays).iter().enumerate() {
            let mut play = play.clone();
            if let Some(own) = play.get(language).cloned() {
                merge(&mut play, own);
            }
            let found = mismatches(&project, &play, flags);
            failures.extend(
                found
                    .iter()
                    .map(|why| format!("{name}, play {index}: {why}")),
            );
            played += 1;
        }
    }
    assert!(played > 0, "there is no case in {CASES}");
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

/// The text under each `-- name --` line.
fn sections_of(case: &str) -> BTreeMap<String, String> {
    let mut sections: Vec<(String, String)> = Vec::new();
    for line in case.lines() {
        let heading = line
            .strip_prefix("-- ")
            .and_then(|rest| rest.strip_suffix(" --"));
        if let Some(name) = heading {
            sections.push((name.to_owned(), String::new()));
        } else if let Some((_, content)) = sections.last_mut() {
            content.extend([line, "\n"]);
        }
    }
    sections.into_iter().collect()
}

/// A folder `desk` with the language's files, and those that belong to no language.
fn project_in(language: &str, sections: &BTreeMap<String, String>) -> Project {
    let project = Project::with(&[]);
    for (name, content) in sections {
        let name = match name.split_once('/') {
            Some((folder, rest)) if folder == language => rest,
            Some((folder, _)) if LANGUAGES.contains(&folder) => continue,
            _ => name,
        };
        if let Some(name) = name.strip_suffix(" in UTF-16") {
            let bytes: Vec<u8> = content.encode_utf16().flat_map(u16::to_le_bytes).collect();
            project.write(&format!("desk/{name}"), bytes);
        } else {
            project.write(&format!("desk/{name}"), content);
        }
    }
    project
}

fn merge(base: &mut Value, over: Value) {
    match over {
        Value::Object(fields) if base.is_object() => {
            for (key, value) in fields {
                merge(&mut base[&key], value);
            }
        }
        other => *base = other,
    }
}

fn mismatches(project: &Project, play: &Value, host_flags: &[&str]) -> Vec<String> {
    let own_flags = play["flags"].as_array().into_iter().flatten().map(text);
    let flags: Vec<&str> = own_flags.chain(host_flags.iter().copied()).collect();
    let ran = project.play_with(play["call"].clone(), &flags);

    let mut found = Vec::new();
    if json!(ran.code) != play["exit"] {
        found.push(format!("it exits with {:?}: {}", ran.code, ran.stderr));
    }
    if let Some(words) = play["says"].as_str()
        && !ran.stderr.contains(words)
    {
        found.push(format!("it does not say {words:?}: {}", ran.stderr));
    }
    if ran.code == Some(2) {
        return found;
    }

    let steps = summaries(project, &ran.steps());
    for index in play["steps"].as_object().expect("the steps").keys() {
        assert!(
            index.parse::<usize>().unwrap() < steps.len(),
            "no step {index}"
        );
    }
    for (index, step) in steps.iter().enumerate() {
        let mut expected = json!({"problems": []});
        if let Some(stated) = play["steps"].get(index.to_string()) {
            merge(&mut expected, stated.clone());
        }
        for (key, wanted) in expected.as_object().unwrap() {
            if !holds(step, key, wanted) {
                let got = &step[key.trim_end_matches("_has").trim_end_matches("_lacks")];
                let messages = &step["messages"];
                found.push(format!(
                    "step {index}: `{key}` should be {wanted}, but it is {got} ({messages})"
                ));
            }
        }
    }
    found
}

fn holds(step: &Value, key: &str, wanted: &Value) -> bool {
    if let Some(name) = key.strip_suffix("_has") {
        text(&step[name]).contains(text(wanted))
    } else if let Some(name) = key.strip_suffix("_lacks") {
        !text(&step[name]).contains(text(wanted))
    } else {
        step.get(key) == Some(wanted)
    }
}

/// Each step of `run --json`, without what languages may differ in: white space, file names and line numbers.
fn summaries(project: &Project, steps: &[Value]) -> Vec<Value> {
    let mut blocks = json!({"identity": "", "knowledge": "", "tools": "", "view": ""});
    let mut summaries = Vec::new();
    for step in steps {
        for (name, changed) in step["texts"].as_object().unwrap() {
            let words: Vec<&str> = text(changed).split_whitespace().collect();
            blocks[name] = words.join(" ").into();
        }
        let mut summary = blocks.clone();
        for key in ["resent", "open_tools", "state", "stale"] {
            summary[key] = step[key].clone();
        }
        summary["history"] = list(&step["history"]).iter().map(item_in_brief).collect();

        let mut problems = list(&step["problems"]).to_vec();
        // Every agent here is too small to be cached.
        problems.retain(|problem| problem["rule"] != "below-minimum");
        let messages: Vec<&str> = problems
            .iter()
            .map(|found| text(&found["message"]))
            .collect();
        summary["messages"] = messages.join("\n").into();
        summary["problems"] = problems
            .iter()
            .map(|found| problem_in_brief(project, found))
            .collect();
        summaries.push(summary);
    }
    summaries
}

fn item_in_brief(item: &Value) -> String {
    match text(&item["role"]) {
        "tool_call" => format!("call {}", text(&item["name"])),
        "tool_result" if item["error"] == true => "error".to_owned(),
        "tool_result" => format!("result {}", text(&item["text"])),
        // A summary's first line is a marker.
        "summary" => format!("summary {}", text(&item["text"]).lines().last().unwrap()),
        role => format!("{role} {}", text(&item["text"])),
    }
}

/// The severity and the rule, and `HERE` if the line that it points at holds that word.
fn problem_in_brief(project: &Project, problem: &Value) -> String {
    let file = Path::new(problem["file"].as_str().unwrap_or_default());
    let source = std::fs::read_to_string(project.path("").join(file)).unwrap_or_default();
    let number = problem["line"].as_u64().unwrap_or(1) as usize;
    let line = source.lines().nth(number - 1).unwrap_or_default();
    let mark = if line.contains("HERE") { " HERE" } else { "" };
    format!(
        "{} {}{mark}",
        text(&problem["severity"]),
        text(&problem["rule"])
    )
}
