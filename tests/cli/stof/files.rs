//! Imports, encodings and the sandbox.

use serde_json::json;

use super::{agent, play, problems, result};
use crate::support::{Project, Ran};

fn view_of(files: &[(&str, &str)]) -> Ran {
    Project::with(files).run(&["prompt", ".", "--block", "view"])
}

fn importing(import: &str, view: &str) -> String {
    format!("{import}\n{}", agent("", view))
}

#[test]
fn imports_are_relative_to_the_file_that_names_them() {
    let ran = view_of(&[
        (
            "agent.stof",
            &importing("import './lib/fares'", "ctx.push(root.Fares.line());"),
        ),
        (
            "lib/fares.stof",
            "Fares: { import './fares.json'\n fn line() -> str { `${self.adult} dollars` } }",
        ),
        ("lib/fares.json", r#"{"adult": 9}"#),
    ]);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("9 dollars\n", ""));
}

#[test]
fn a_fault_in_an_import_is_placed_in_that_file() {
    let cases = [
        (
            "fares.stof",
            "a: 1\nfn line() -> str { let = ; }",
            "fares.stof:2",
        ),
        (
            "fares.stof",
            "\nfn line() -> str {\n self.nobody.upper() }",
            "fares.stof:3",
        ),
        (
            "fares.stof",
            "\nfn line() -> str {\n `${self.nobody}` }",
            "fares.stof:3: warning[bad-text]",
        ),
        ("fares.json", "{\n\"adult\": }", "fares.json:2"),
    ];
    for (name, text, expected) in cases {
        let source = importing(&format!("import './{name}'"), "ctx.push(root.line());");
        let ran = view_of(&[("agent.stof", &source), (name, text)]);
        assert!(
            ran.stderr.starts_with(expected),
            "{expected} does not start {}",
            ran.stderr
        );
    }
}

/// The rule reads the files that the host reports, which are also the ones that are watched.
#[test]
fn an_imported_files_words_are_the_authors_own() {
    let source = importing("import './terms.json'", "ctx.push(root.terms);");
    let ran = view_of(&[
        ("agent.stof", &source),
        (
            "terms.json",
            r#"{"terms": "A torn ticket is null and void."}"#,
        ),
    ]);
    assert_eq!(
        (&*ran.stdout, &*ran.stderr),
        ("A torn ticket is null and void.\n", "")
    );
}

#[test]
fn a_missing_import_is_placed_at_its_statement() {
    let ran = view_of(&[("agent.stof", &importing("\nimport './gone.stof'", ""))]);
    assert!(
        ran.stderr.starts_with("agent.stof:2") && ran.stderr.contains("no such file"),
        "{}",
        ran.stderr
    );
}

#[test]
fn an_import_cycle_ends() {
    let back = view_of(&[
        ("agent.stof", &importing("import './a'", "ctx.push('Go.');")),
        ("a.stof", "import './agent'"),
    ]);
    assert_eq!(back.stdout, "Go.\n");
    let deeper = view_of(&[(
        "agent.stof",
        &importing("import './agent' as self.a.b.c", ""),
    )]);
    assert!(
        deeper.code == Some(2) && deeper.stderr.contains("is it a cycle?"),
        "{}",
        deeper.stderr
    );
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let source = importing(
        "import './a.json'",
        "ctx.push(`One\n${root.word}\n${self.nobody}`);",
    );
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let data = "{\n\"word\": \"two\"}";
    let plain = view_of(&[("agent.stof", &source), ("a.json", data)]);
    let marked = view_of(&[
        ("agent.stof", &windows(&source)),
        ("a.json", &windows(data)),
    ]);
    assert_eq!(plain.stdout, "One\ntwo\nnull\n");
    assert_eq!((marked.stdout, marked.stderr), (plain.stdout, plain.stderr));
}

#[test]
fn only_sources_and_json_can_be_imported() {
    for import in [
        "import './note.txt'",
        "import text './note.txt'",
        "import json './note.txt'",
        "import './note.key'",
    ] {
        let note = r#"{"text": "private words"}"#;
        let source = importing(import, "ctx.push(root.text);");
        let ran = view_of(&[
            ("agent.stof", &source),
            ("note.txt", note),
            ("note.key", note),
        ]);
        assert!(
            ran.code == Some(2) && ran.stderr.contains("only .stof and .json"),
            "{import}: {}",
            ran.stderr
        );
    }
}

#[test]
fn a_tool_has_no_files_environment_or_network() {
    let folder = tempfile::tempdir().unwrap();
    let (data, written) = (
        folder.path().join("data.json"),
        folder.path().join("written"),
    );
    std::fs::write(&data, r#"{"word": "private words"}"#).unwrap();
    let bodies = [
        format!("fs.read_string('{}')", data.display()),
        format!("fs::write('{}', 'x'); ''", written.display()),
        format!("parse(\"import '{}'\"); self.word", data.display()),
        "env('PATH')".to_owned(),
        "Http::fetch('')".to_owned(),
    ];
    for body in bodies {
        let steps = play(
            &agent(&format!("#[tool] fn reach() -> str {{ {body} }}"), ""),
            json!([{"tool": "reach"}]),
        );
        assert_eq!(problems(&steps[1]), ["error tool-failed 2"], "{body}");
        assert!(!result(&steps[1]).0.contains("private words"));
    }
    assert!(!written.exists());
}
