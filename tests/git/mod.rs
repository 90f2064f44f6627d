//! Repositories for the tests and the benchmarks, whatever the user's own git settings are.

use std::path::Path;
use std::process::Command;

const SETTINGS: [&str; 4] = [
    "user.name=cutline",
    "user.email=",
    "commit.gpgsign=false",
    // It would go on in the background, and change the repository.
    "maintenance.auto=false",
];

#[track_caller]
pub fn run(folder: &Path, args: &[&str]) {
    let mut git = Command::new("git");
    for setting in SETTINGS {
        git.args(["-c", setting]);
    }
    let output = git.args(args).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "git {args:?}: {output:?}");
}

/// Commits all that is in the folder, which becomes a repository if it is none.
#[track_caller]
pub fn commit_all(folder: &Path) {
    run(folder, &["init", "-q"]);
    run(folder, &["add", "-A"]);
    run(folder, &["commit", "-qm", "A version"]);
}
