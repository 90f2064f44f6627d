//! Imports are found as a bundler finds them.

use serde_json::json;

use super::{ENGINES, viewing};
use crate::support::{Project, list};

/// A monorepo that uses every way to name a file.
fn monorepo() -> Project {
    let imports = "import { a } from '@/lib/a'; import { b } from 'shared/b.js'; import { c } from '#config'; \
                   import { d } from '@/parts'; import { Notice } from '@acme/ui/notice';";
    let project = Project::with(&[
        (
            "tsconfig.base.json",
            "\u{feff}{\r\n  // Shared.\r\n  \"compilerOptions\": {\"baseUrl\": \"app\", \"paths\": {\"@/*\": [\"gone/*\", \"src/*\"],},},\r\n}",
        ),
        (
            "app/tsconfig.json",
            r#"{"extends": ["@tsconfig/not-installed", "../tsconfig.base.json"] /* ours */}"#,
        ),
        (
            "app/package.json",
            r##"{"imports": {"#config": {"import": "./src/config.ts"}}}"##,
        ),
        (
            "app/agent.tsx",
            &viewing(imports, "<><p>{[a, b, c, d].join()}</p><Notice /></>"),
        ),
        ("app/src/lib/a.ts", "export const a = 'paths';"),
        ("app/shared/b.ts", "export const b = 'baseUrl';"),
        ("app/src/config.ts", "export const c = 'imports';"),
        ("app/src/parts/index.tsx", "export const d = 'index';"),
        (
            "ui/package.json",
            r#"{"exports": {"./notice": "./src/Notice.tsx"}}"#,
        ),
        (
            "ui/src/Notice.tsx",
            "export const Notice = () => <p>From the workspace.</p>;\nexport const Unused = () => <p>Never.</p>;",
        ),
    ]);
    project.link(&project.path("ui"), "node_modules/@acme/ui");
    project
}

const MONOREPO_VIEW: &str = "paths,baseUrl,imports,index\n\nFrom the workspace.";

#[test]
fn aliases_package_imports_and_workspaces_are_followed() {
    assert_eq!(monorepo().view(), MONOREPO_VIEW);
}

#[test]
#[ignore = "needs Node"]
fn node_finds_the_same_files() {
    assert_eq!(monorepo().block("view", ENGINES[1]), MONOREPO_VIEW);
}

#[test]
fn a_packages_lines_do_not_count_towards_coverage() {
    let project = monorepo();
    project.write("app/calls/c.json", json!({"steps": []}).to_string());
    let ran = project.run(&["check", "app"]);
    ran.exits(0).prints(&["1 of 1 view lines"]);
    let checked = project.run(&["check", "app", "--json"]).json();
    assert!(
        list(&checked["problems"])
            .iter()
            .all(|found| found["rule"] != "never-rendered")
    );
}

#[test]
fn an_alias_that_leads_nowhere_is_an_error_at_its_import_and_not_a_package() {
    let importing =
        |specifier: &str| viewing(&format!("\nimport {{ x }} from '{specifier}';"), "x");
    let project = Project::with(&[
        (
            "tsconfig.json",
            r#"{"compilerOptions": {"paths": {"@lib/*": ["./src/*"]}}}"#,
        ),
        ("package.json", "{}"),
    ]);
    for (specifier, why) in [
        ("@lib/gone", "no such file"),
        ("@/gone", "the `paths` of tsconfig.json"),
        ("#gone", "the `imports` of package.json"),
    ] {
        project
            .write("agent.tsx", importing(specifier))
            .prompt(&[])
            .is_refused(&["agent.tsx:2:", specifier, why]);
    }
}

#[test]
fn broken_settings_are_named_at_their_line() {
    let project = Project::with(&[
        ("agent.tsx", &viewing("import { x } from '@/x';", "x")),
        ("x.ts", "export const x = 'found';"),
        (
            "tsconfig.json",
            "{\n\"compilerOptions\": {\n\"paths\": oops}}",
        ),
    ]);
    project
        .prompt(&[])
        .is_refused(&["tsconfig.json:3:", "not valid JSON"]);
    project
        .write("tsconfig.json", r#"{"extends": "./base.json"}"#)
        .write("base.json", "{\n\"compilerOptions\" 1}")
        .prompt(&[])
        .is_refused(&["base.json:2:", "not valid JSON"]);
    project.write(
        "base.json",
        r#"{"compilerOptions": {"paths": {"@/*": ["./*"]}}}"#,
    );
    assert_eq!(project.view(), "found");
}

/// Each file of settings, with a text that lets an agent import `x.ts` by a name of its own.
const SETTINGS: [(&str, &str, &str); 2] = [
    (
        "tsconfig.json",
        "{\"author\": \"José\", // Ours.\n\"compilerOptions\": {\"paths\": {\"@lib/x\": [\"./x.ts\"]}}}",
        "@lib/x",
    ),
    (
        "package.json",
        "{\"author\": \"José\",\n\"imports\": {\"#x\": \"./x.ts\"}}",
        "#x",
    ),
];

fn importing_x(specifier: &str) -> Project {
    let agent = viewing(&format!("import {{ x }} from '{specifier}';"), "x");
    Project::with(&[("agent.tsx", &agent), ("x.ts", "export const x = 'found';")])
}

#[test]
fn settings_are_read_as_any_source_file_is() {
    for (name, text, specifier) in SETTINGS {
        let project = importing_x(specifier);
        let marked = format!("\u{feff}{text}");
        let utf_16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(project.write(name, utf_16).view(), "found");
        assert_eq!(
            project.write(name, text.replace('\n', "\r")).view(),
            "found"
        );

        let latin_1: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
        project
            .write(name, latin_1)
            .prompt(&[])
            .is_refused(&[&format!("{name}:1:"), "not UTF-8"]);
        project
            .write(name, text.to_owned() + &" ".repeat(2 * 1024 * 1024))
            .prompt(&[])
            .is_refused(&[name, "limit of 2 MB"]);
    }
}

#[test]
fn a_missing_base_and_a_setting_of_the_wrong_type_are_named() {
    let project = importing_x("@/x");
    project
        .write("tsconfig.json", r#"{"extends": "./generated/base.json"}"#)
        .prompt(&[])
        .is_refused(&["agent.tsx:1:", "generated/base.json is not there"]);
    project
        .write(
            "tsconfig.json",
            r#"{"compilerOptions": {"paths": {"@/*": "./*"}}}"#,
        )
        .prompt(&[])
        .is_refused(&["tsconfig.json:1:", "wrong type", "./*"]);
}
