//! Every shipped sample and starter passes a strict check.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{self, Project, Ran, SAMPLES, list};

fn entries(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

fn samples(agent_file: &str) -> Vec<PathBuf> {
    let found: Vec<_> = entries(SAMPLES.as_ref())
        .into_iter()
        .filter(|folder| folder.join(agent_file).is_file())
        // Other frameworks' samples have no view, and are checked in `apps`.
        .filter(|folder| agent_file != "agent.py" || folder.join("views").is_dir())
        .collect();
    assert!(!found.is_empty(), "no sample has {agent_file}");
    found
}

fn calls(agent: &Path) -> Vec<PathBuf> {
    entries(&agent.join("calls"))
        .into_iter()
        .filter(|file| file.extension().is_some_and(|end| end == "json"))
        .collect()
}

fn passes(agent: &Path) {
    let checked = Project::with(&[])
        .run(&["check", "--strict", "--json", agent.to_str().unwrap()])
        .exits(0)
        .json();
    let played = checked["agents"][0]["calls"].as_u64().unwrap() as usize;
    assert!(played >= calls(agent).len().max(1), "{}", agent.display());
}

fn all_pass(language: &str, agent_file: &str) {
    samples(agent_file).iter().for_each(|sample| passes(sample));
    let project = Project::with(&[]);
    project
        .run(&["new", "my café", "--lang", language])
        .exits(0)
        .prints(&[agent_file, "cutline 'my café'"]);
    passes(&project.path("my café"));
    assert_ne!(project.view(), "");
}

#[test]
fn tsx() {
    all_pass("tsx", "agent.tsx");
}

#[test]
fn stof() {
    all_pass("stof", "agent.stof");
}

#[test]
#[ignore = "needs Ruby"]
fn ruby() {
    all_pass("ruby", "agent.rb");
}

#[test]
#[ignore = "needs Python with pinecall"]
fn python() {
    all_pass("python", "agent.py");
}

#[test]
fn new_that_runs_out_of_room_leaves_nothing_in_the_way_of_the_next_try() {
    let project = Project::with(&[]);
    // The first files fit under this limit, and the SDK's types do not.
    let limited = std::process::Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 4; exec \"$0\" new desk"])
        .arg(env!("CARGO_BIN_EXE_cutline"))
        .current_dir(project.path("."))
        .output();
    crate::support::Ran::from(limited.unwrap()).is_refused(&["pinecall.d.ts", "too large"]);
    project.run(&["new", "desk"]).exits(0);
}

#[test]
fn new_overwrites_nothing() {
    let project = Project::with(&[("desk/knowledge.md", "Mine."), ("other/agent.rb", "")]);
    project
        .run(&["new", "desk"])
        .is_refused(&["knowledge.md", "nothing was written"]);
    assert_eq!(
        (
            project.read("desk/knowledge.md").unwrap().as_str(),
            project.read("desk/agent.tsx")
        ),
        ("Mine.", None)
    );
    project
        .run(&["new", "other"])
        .is_refused(&["agent.rb", "nothing was written"]);
}

#[test]
#[ignore = "needs Python with pinecall"]
fn python_texts_are_those_that_the_sdks_own_gateway_gets() {
    const UNPLAYABLE: i32 = 3;
    let walker = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/hosts/python/gateway_walk.py"
    );
    let project = Project::with(&[]);
    project
        .run(&["new", "starter", "--lang", "python"])
        .exits(0);
    let mut compared = 0;
    for agent in samples("agent.py")
        .into_iter()
        .chain([project.path("starter")])
    {
        for call in calls(&agent) {
            let walk = std::process::Command::new(support::python())
                .arg(walker)
                .arg(agent.join("agent.py"))
                .arg(&call)
                .output();
            let walk = Ran::from(walk.unwrap());
            if walk.code == Some(UNPLAYABLE) {
                walk.says(&["another channel"]);
                continue;
            }
            let steps = project
                .run(&[
                    "run",
                    agent.to_str().unwrap(),
                    call.to_str().unwrap(),
                    "--json",
                ])
                .steps();
            let mut sent = serde_json::json!({"identity": "", "tools": "", "view": ""});
            let ours = steps.iter().map(|step| {
                let texts = step["texts"]
                    .as_object()
                    .unwrap()
                    .iter()
                    .filter(|(name, _)| *name != "knowledge");
                texts.for_each(|(name, text)| sent[name] = text.clone());
                sent["open_tools"] = step["open_tools"].clone();
                sent.clone()
            });
            assert_eq!(
                ours.collect::<Vec<Value>>(),
                list(&walk.exits(0).json()),
                "{}",
                call.display()
            );
            compared += 1;
        }
    }
    assert!(compared >= 3, "only {compared} calls were compared");
}
