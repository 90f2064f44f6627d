//! Branches, submodules, filters and links.

use super::{agents, changes, commit, desk, edit};
use crate::git;
use crate::support::{Project, tsx};

const PAGE: &str = "agents/desk/knowledge.md";
const GATE: [&str; 3] = ["diff", "--max-increase", "5"];

fn git_in(project: &Project, folder: &str, args: &[&str]) {
    git::run(&project.path(folder), args);
}

#[test]
fn a_branch_is_compared_with_where_it_left_the_base() {
    let project = desk();
    git_in(&project, "", &["branch", "topic"]);
    git_in(&project, "", &["checkout", "-qb", "later"]);
    edit(&project, PAGE, "weekdays.", "weekdays.\nNo dogs.");
    let project = commit(project);
    git_in(&project, "", &["checkout", "-q", "topic"]);
    edit(&project, "agents/desk/agent.tsx", "Be brief.", "Be kind.");
    let project = commit(project);
    assert_eq!(
        changes(&agents(&project, &["--base", "later"])[0]),
        ["view: Be brief. => Be kind."]
    );
    project
        .run(&["diff", "--base", "later"])
        .prints(&["where this branch left later"]);
}

#[test]
fn a_submodule_is_read_at_the_bases_commit_or_fails_the_limit() {
    let project = Project::with(&[
        ("desk/agent.tsx", &tsx("", "")),
        ("desk/cutline.toml", "knowledge = '../pages/hours.md'"),
        ("desk/calls/a.json", r#"{"steps": [{"caller": "Hi"}]}"#),
        ("pages/hours.md", "Open on weekdays.\n"),
        ("pages/inner/agent.tsx", &tsx("", "")),
    ]);
    git::commit_all(&project.path("pages"));
    let project = commit(project);
    project.run(&GATE).exits(0);
    assert_eq!(agents(&project, &[])[1]["status"], "compared");

    project.write("pages/hours.md", "A long policy.\n".repeat(500));
    git::commit_all(&project.path("pages"));
    let project = commit(project);
    let gate = [&GATE[..], &["--base", "HEAD~1"]].concat();
    project
        .run(&gate)
        .exits(1)
        .prints(&["- Open on weekdays.", "is past the limit"]);

    std::fs::remove_dir_all(project.path("pages/.git")).unwrap();
    git::commit_all(&project.path("pages"));
    let ran = project.run(&gate);
    ran.exits(1).prints(&["submodule pages", "may be past"]);
    assert!(!ran.stdout.contains("no change"));
}

#[test]
fn a_filter_is_undone_or_fails_the_limit() {
    let project = desk();
    let swap = "tr a-mn-z n-za-m";
    git_in(&project, "", &["config", "filter.turn.clean", swap]);
    git_in(&project, "", &["config", "filter.turn.smudge", swap]);
    project.write(".gitattributes", "knowledge.md filter=turn\n");
    git_in(&project, "", &["add", "--renormalize", "."]);
    let project = commit(project);
    project.run(&GATE).exits(0).prints(&["no change"]);
    edit(&project, PAGE, "weekdays", "Sundays");
    assert_eq!(
        changes(&agents(&project, &[])[0]),
        ["knowledge: Open on weekdays. => Open on Sundays."]
    );

    git_in(&project, "", &["config", "filter.turn.smudge", "false"]);
    project.run(&GATE).exits(1).prints(&["filter `turn`"]);
    project.run(&["diff"]).exits(0);
    edit(&project, PAGE, "Sundays", "weekdays");
    project.run(&GATE).exits(0).prints(&["no change"]);
}

#[test]
fn a_folder_that_poses_as_a_repository_gets_no_command_run() {
    let project = desk();
    let mark = project.path("ran");
    let folder = "agents/desk";
    git_in(&project, folder, &["init", "-q"]);
    project.write("agents/desk/.gitattributes", "* filter=own\n");
    git::commit_all(&project.path(folder));
    let command = format!("touch {}; cat", mark.display());
    git_in(&project, folder, &["config", "filter.own.smudge", &command]);
    let path = project.path(folder).display().to_string();
    git_in(&project, folder, &["config", "core.worktree", &path]);
    // A clone has no `.git` below its root, but it can have these.
    for name in ["HEAD", "config", "objects", "refs"] {
        let [from, to] = [".git/", ""].map(|at| project.path(&format!("{folder}/{at}{name}")));
        std::fs::rename(from, to).unwrap();
    }
    std::fs::remove_dir_all(project.path("agents/desk/.git")).unwrap();
    edit(&project, PAGE, "weekdays", "Sundays");
    project.run(&["diff", folder]);
    assert!(!mark.exists());
}

#[test]
fn a_page_behind_a_link_is_the_bases() {
    let project = Project::with(&[
        ("desk/agent.tsx", &tsx("", "")),
        ("pages/hours.md", "Open on weekdays."),
    ]);
    std::os::unix::fs::symlink("../pages/hours.md", project.path("desk/knowledge.md")).unwrap();
    let project = commit(project);
    project.write("pages/hours.md", "Open on Sundays.");
    assert_eq!(
        changes(&agents(&project, &[])[0]),
        ["knowledge: Open on weekdays. => Open on Sundays."]
    );
}

#[test]
fn a_page_that_git_ignores_is_not_known_to_be_the_same() {
    let project = commit(Project::with(&[
        (".gitignore", "knowledge.md"),
        ("agent.tsx", &tsx("", "")),
        ("knowledge.md", "Open on weekdays."),
    ]));
    project.run(&GATE).exits(1).prints(&[
        "not all of it could be compared",
        "does not track knowledge.md",
    ]);
}
