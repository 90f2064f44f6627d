//! `cutline skill`, followed as a coding agent would follow it.

use crate::git;
use crate::support::{Project, assert_has};

/// The contents of the code blocks of one language.
fn blocks<'t>(text: &'t str, language: &str) -> Vec<&'t str> {
    let fenced = text.split("```").skip(1).step_by(2);
    Vec::from_iter(fenced.filter_map(|block| Some(block.strip_prefix(language)?.trim())))
}

#[test]
fn its_front_matter_names_it_and_each_of_its_commands_runs() {
    let project = Project::with(&[]);
    let skill = project.run(&["skill"]).exits(0).stdout.clone();
    assert!(skill.starts_with("---\nname: cutline\ndescription: "));
    assert_has(&skill, &["Never pass `--network` or `--live`"]);

    project.run(&["new", "desk"]).exits(0);
    project.write("desk/calls/sunday.json", blocks(&skill, "json")[0]);
    git::commit_all(&project.path("."));
    project.write("desk/knowledge.md", "We open on Sundays.");
    let printed = blocks(&skill, "sh").into_iter().map(|command| {
        let command = command.replace("AGENT", "desk").replace("CALL", "sunday");
        let words = Vec::from_iter(command.split(' '));
        assert_eq!(words[0], "cutline");
        if words.len() > 2 {
            project
                .run(&[&words[1..], &["--json"]].concat())
                .exits(0)
                .json();
        }
        project.run(&words[1..]).exits(0).stdout.clone()
    });
    assert_has(
        &printed.collect::<String>(),
        &[
            "2 requests",
            "open on Sunday?",
            "+ We open on Sundays.",
            "0 errors",
            "same_reply",
        ],
    );
}
