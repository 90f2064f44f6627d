//! What the answer that the workbench stored means for commands.

use serde_json::{Value, json};

use super::{every_command, ruby, take_marks};
use crate::support::{Project, Ran, tsx};

fn answer(project: &Project, answer: Value) {
    let root = project.path("desk").canonicalize().unwrap();
    let answers = json!({ root.to_str().unwrap(): answer });
    project.write(".home/cutline/projects.json", answers.to_string());
}

fn run(project: &Project, words: &[&str]) -> Ran {
    let mut command = project.command(words);
    command.env("XDG_CONFIG_HOME", project.path(".home"));
    command.output().unwrap().into()
}

#[test]
#[ignore = "needs Ruby"]
fn a_stored_no_holds_for_every_command() {
    let project = ruby();
    let commands = every_command(&project);
    project.write("desk/calls/c.json", r#"{"steps": [{"tool": "look"}]}"#);
    run(&project, &["check", "--update"]).exits(0);
    assert_eq!(take_marks(&project), "cl");

    answer(&project, json!(false));
    for command in commands {
        let ran = run(&project, &[command, &["--network"]].concat());
        ran.exits(0).says(&["no hook and no tool of desk runs"]);
        assert_eq!(take_marks(&project), "", "{command:?}");
    }
    // A transcript of a call whose tools did not run would replace the true one.
    run(&project, &["check", "--update"]).exits(2);

    project.write(".home/cutline/projects.json", "{");
    run(&project, &["check"]).is_refused(&["projects.json:1"]);
    assert_eq!(take_marks(&project), "");
}

#[test]
#[ignore = "needs Ruby"]
fn no_stored_answer_gives_a_command_the_network_or_the_keys() {
    let project = Project::ruby("", "<%= ENV['OPENAI_API_KEY'] %>");
    for stored in [json!(true), json!({"network": true})] {
        answer(&project, stored);
        let ran = run(&project, &["prompt", ".", "--block", "view"]);
        assert_eq!(ran.exits(0).stdout, "made-up-by-cutline\n");
    }
}

#[test]
#[ignore = "needs Node"]
fn a_project_is_on_node_only_with_the_flag_or_the_stored_answer() {
    let marks = "import fs from 'node:fs'; fs.writeFileSync('ran.txt', 'top');";
    let project = Project::with(&[
        ("desk/agent.tsx", &tsx(marks, "")),
        ("desk/cutline.toml", "runtime = \"node\""),
    ]);
    for command in every_command(&project) {
        for flag in ["--no-run", "--network"] {
            run(&project, &[command, &[flag]].concat()).is_refused(&["cutline.toml", "--node"]);
        }
    }
    let situation = cutline::Situation::default();
    let error = cutline::render(project.path("desk"), &situation).unwrap_err();
    assert!(error.to_string().contains("on_node"), "{error}");
    assert_eq!(take_marks(&project), "");

    cutline::render(project.path("desk"), &situation.on_node()).unwrap();
    assert_eq!(take_marks(&project), "top");
    run(&project, &["check", "--node"]).exits(0);
    assert_eq!(take_marks(&project), "top");
    answer(&project, json!(true));
    run(&project, &["check"]).exits(0);
    assert_eq!(take_marks(&project), "top");
}
