//! Stored files whose meaning no command's output shows.

use std::fs;

use crate::{copy_of_project, releases, root_of, run};

#[test]
fn an_old_transcript_still_finds_drift() {
    for release in releases() {
        let project = copy_of_project(&release);
        let edited = project
            .read("lodge/agent.tsx")
            .replace("a kennel", "a basket");
        project.write("lodge/agent.tsx", &edited);
        let ran = run(&project, "check lodge --json");
        let stdout = String::from_utf8(ran.stdout).unwrap();
        assert_eq!(ran.status.code(), Some(1), "{stdout}");
        assert!(stdout.contains("transcript-drift"), "{stdout}");
    }
}

#[test]
fn a_stored_reply_is_outdated_only_once_its_prompt_changes() {
    let mut releases = releases();
    releases.retain(|release| release.join("project/lodge/calls/answered.json").exists());
    assert!(!releases.is_empty());
    for release in releases {
        let project = copy_of_project(&release);
        let is_outdated = || {
            let ran = run(&project, "run lodge answered --json");
            assert!(ran.status.success());
            String::from_utf8_lossy(&ran.stdout).contains("outdated-reply")
        };
        assert!(!is_outdated());
        let edited = project.read("lodge/agent.tsx").replace("Spell", "Read");
        project.write("lodge/agent.tsx", &edited);
        assert!(is_outdated());
    }
}

#[test]
#[ignore = "needs Ruby, and Python with pinecall"]
fn the_workbench_keeps_to_old_answers_about_running_code() {
    for release in releases() {
        let project = copy_of_project(&release);
        let answers = fs::read_to_string(release.join("projects.json")).unwrap();
        let answers = answers.replace("{project}", &root_of(&project));
        project.write(".home/cutline/projects.json", &answers);

        // The answer for the café was yes, so its tool runs and notes the order.
        let mut allowed = project.open(&["cafe", "--call", "cafe/calls/find.json"]);
        allowed
            .shows("Order none")
            .press(crate::terminal::END)
            .shows("Order A1");

        let mut refused = project.open(&["inn", "--call", "inn/calls/find.json"]);
        refused.shows("tools off");
        assert_eq!(project.read(".home/cutline/projects.json"), answers);
    }
}
