//! A sandboxed agent names only files of its project. The secret here lies beside the project.

use std::os::unix::fs::symlink;

use super::every_command;
use crate::git;
use crate::support::{Project, assert_has, tsx};

const SECRET: &str = "canary";

fn beside_a_secret() -> Project {
    Project::with(&[
        ("secret.md", SECRET),
        ("secret.json", r#"{"word": "canary"}"#),
        ("secret.ts", "export default { word: 'canary' };"),
        ("desk/agent.tsx", &tsx("", "")),
    ])
}

fn importing(specifier: &str) -> String {
    let import = format!("\nimport found from '{specifier}';");
    tsx(&import, "render() { return found.word; }")
}

fn stof_importing(path: &str) -> String {
    format!(
        "import '{path}' as Found\nAgent: {{ fn render() -> prompt {{ prompt(root.Found.word, 'view') }} }}"
    )
}

/// Each is a file to write, a link to make and its target, and the place that the error names.
fn ways_out(project: &Project) -> Vec<(&'static str, String, [&'static str; 2], &'static str)> {
    let absolute = |name: &str| project.path(name).display().to_string();
    let declares = |path: &str| tsx("", &format!("knowledge = '{path}';"));
    let (agent, no_link) = ("agent.tsx", ["", ""]);
    let toml = "\nknowledge = '../secret.md'".to_owned();
    let by_package = "node_modules/kit/secret.json";
    vec![
        ("cutline.toml", toml, no_link, "cutline.toml:2"),
        (
            agent,
            declares(&absolute("secret.md")),
            no_link,
            "agent.tsx:2",
        ),
        (agent, tsx("", ""), ["knowledge.md", "../secret.md"], agent),
        (agent, importing("../secret.json"), no_link, "agent.tsx:2"),
        (
            agent,
            importing(&absolute("secret.ts")),
            no_link,
            "agent.tsx:2",
        ),
        (agent, importing("@/secret.json"), no_link, "agent.tsx:2"),
        (agent, importing("./up/secret"), ["up", ".."], "agent.tsx:2"),
        (
            agent,
            importing("kit/secret.json"),
            [by_package, "../../../secret.json"],
            "agent.tsx:2",
        ),
        (
            "agent.stof",
            stof_importing("../secret.json"),
            no_link,
            "agent.stof:1",
        ),
        (
            "agent.stof",
            stof_importing("./in.json"),
            ["in.json", "../secret.json"],
            "agent.stof:1",
        ),
        ("unused.txt", String::new(), [agent, "../secret.md"], agent),
    ]
}

#[test]
fn no_way_out_of_the_project_is_read_by_a_command_or_the_library() {
    let project = beside_a_secret();
    for (file, text, [link, target], place) in ways_out(&project) {
        std::fs::remove_dir_all(project.path("desk")).unwrap();
        let paths = r#"{"compilerOptions": {"paths": {"@/*": ["../*"]}}}"#;
        project
            .write("desk/tsconfig.json", paths)
            .write("desk/node_modules/kit/package.json", "{}")
            .write(&format!("desk/{file}"), &text);
        if file == "cutline.toml" {
            project.write("desk/agent.tsx", tsx("", ""));
        }
        if !link.is_empty() {
            symlink(target, project.path("desk").join(link)).unwrap();
        }
        let ran = project.run(&["prompt", "desk"]);
        ran.is_refused(&["outside the project", place]);
        assert!(!ran.stderr.contains(SECRET), "{}", ran.stderr);
        let error = cutline::render(project.path("desk"), &Default::default()).unwrap_err();
        assert_has(&error.to_string(), &["outside the project"]);
    }
}

#[test]
fn the_flag_names_any_page() {
    let project = beside_a_secret();
    project.write("desk/cutline.toml", "knowledge = '../secret.md'");
    let ran = project.run(&["prompt", "desk", "--knowledge", "secret.md"]);
    ran.exits(0).prints(&[SECRET]);
}

#[test]
fn a_project_reaches_as_far_as_its_repository_or_its_settings() {
    for marker in [".git/HEAD", "cutline.toml", "package.json"] {
        let project = beside_a_secret();
        let text = if marker.ends_with("json") { "{}" } else { "" };
        project
            .write(marker, text)
            .write("desk/agent.tsx", importing("../secret.json"));
        project.run(&["prompt", "desk"]).exits(0).prints(&[SECRET]);

        // The home folder is no project, whatever lies in it.
        let mut command = project.command(&["prompt", "desk"]);
        let output = command.env("HOME", project.path("")).output().unwrap();
        crate::support::Ran::from(output).is_refused(&["outside the project"]);
    }
}

#[test]
fn gits_own_files_are_read_by_no_command() {
    let project = beside_a_secret();
    project.write("desk/cutline.toml", "knowledge = '../.git/config'");
    for command in every_command(&project) {
        let ran = project.run(command);
        assert_has(&(ran.stdout + &ran.stderr), &["outside the project"]);
    }
}

#[test]
fn the_base_of_a_diff_has_the_same_bounds() {
    let project = beside_a_secret();
    let secret = project.path("secret.json").display().to_string();
    project.write("desk/lib/own.json", r#"{"word": "then"}"#);
    for (specifier, shown) in [
        ("../lib/own.json", "then"),
        ("../../secret.json", "outside the project"),
        (&secret, "outside the project"),
    ] {
        project.write("desk/front/agent.tsx", importing(specifier));
        git::commit_all(&project.path("desk"));
        project.write(
            "desk/front/agent.tsx",
            tsx("", "render() { return 'now'; }"),
        );
        let ran = project.run(&["diff", "desk/front", "--format", "markdown"]);
        let said = ran.stdout + &ran.stderr;
        assert_has(&said, &[shown]);
        assert!(!said.contains(SECRET), "{said}");
    }
}
