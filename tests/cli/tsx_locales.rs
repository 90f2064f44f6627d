//! In the sandbox, locale calls and dates give the text that Node gives, or fail at their line.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{NONE, Project, Ran, SAMPLES};

/// Step N's result is the Nth expression, which stands on line N + 2.
fn evaluate(expressions: &[&str], flags: &[&str]) -> Ran {
    let thunks: String = expressions
        .iter()
        .map(|expression| format!("\n() => {expression},"))
        .collect();
    let day = "const day = new Date('2026-09-03T23:05:00Z');";
    let tool =
        format!("/** 1 */ @tool({{}}) pick(n: number) {{ {day} return String([{thunks}][n]()); }}");
    Project::tsx(&tool).play_with(
        (0..expressions.len())
            .map(|n| json!({"tool": "pick", "args": {"n": n}}))
            .collect(),
        flags,
    )
}

#[test]
#[ignore = "needs Node"]
fn known_calls_give_the_text_that_node_gives() {
    let cases = [
        (
            "['Zoe', 'ángel', 'Angel', 'ñu', 'nz', 'a10', 'a2'].sort((a, b) => a.localeCompare(b))",
            "a10,a2,Angel,ángel,ñu,nz,Zoe",
        ),
        (
            "['ñu', 'nz', 'a10', 'a2'].sort(new Intl.Collator('es', { numeric: true }).compare)",
            "a2,a10,nz,ñu",
        ),
        ("'a'.localeCompare('Á', 'en', { sensitivity: 'base' })", "0"),
        ("(-1234567.8912).toLocaleString('en-US')", "-1,234,567.891"),
        (
            "(0.1 + 0.2).toLocaleString('en-US', { minimumFractionDigits: 2 })",
            "0.30",
        ),
        (
            "new Intl.NumberFormat('en-US', { style: 'currency', currency: 'EUR' }).format(1234.5)",
            "€1,234.50",
        ),
        ("day.toLocaleDateString('en-US')", "9/3/2026"),
        (
            "day.toLocaleDateString('en-US', { weekday: 'long', month: 'short', day: 'numeric' })",
            "Thursday, Sep 3",
        ),
        (
            "`${day}`",
            "Thu Sep 03 2026 23:05:00 GMT+0000 (Coordinated Universal Time)",
        ),
        ("'i'.toLocaleUpperCase('tr')", "İ"),
        (
            "day.toLocaleDateString('en-GB', { weekday: 'long', timeZone: 'Asia/Tokyo' })",
            "Friday",
        ),
        ("(0.4).toLocaleString('en-US', { style: 'percent' })", "40%"),
    ];
    let ran = evaluate(&cases.map(|(expression, _)| expression), &[]);
    assert_eq!(ran.results(), cases.map(|(_, text)| text));
    assert_eq!(ran.problems(), NONE);
}

#[test]
#[ignore = "needs Node"]
fn the_sandbox_and_node_agree() {
    let expressions = [
        "day.toLocaleString() + day.toLocaleTimeString('en-US', { timeZone: 'America/Denver' })",
        "[1234.5, day, null, 7n].toLocaleString('de') + new Uint16Array([1000]).toLocaleString('fr')",
        "[-0, NaN, Infinity, 1.005, 12345678901234567890n, '1.10'].map(new Intl.NumberFormat('hi').format)",
        "Intl.NumberFormat('ja', { notation: 'compact' }).formatRange(1e4, 1e9)",
        "new Intl.ListFormat('es', { type: 'disjunction' }).format(new Set(['siete', 'ocho']))",
        "JSON.stringify(new Intl.DateTimeFormat('ar', { dateStyle: 'full' }).formatToParts(day))",
        "JSON.stringify(new Intl.DateTimeFormat().resolvedOptions())",
        "new Intl.RelativeTimeFormat('fr', { numeric: 'auto' }).format(-1, 'day')",
        "new Intl.PluralRules('en', { type: 'ordinal' }).select(22)",
        "new Intl.DisplayNames('de', { type: 'region' }).of('IE')",
        "JSON.stringify([...new Intl.Segmenter('en', { granularity: 'word' }).segment('Hi, 👍🏽')])",
        "new Intl.Locale('zh').maximize().script + day.toLocaleDateString(new Intl.Locale('nl'))",
        "[Intl.getCanonicalLocales('EN-gb'), Intl.Collator.supportedLocalesOf(['sv']), typeof Intl.Nothing]",
        "new Intl.Collator() instanceof Intl.Collator",
        "new Intl.DateTimeFormat('en', { timeZone: 'Mars/Olympus' })",
        "new Date(NaN).toLocaleDateString() + 'a'.localeCompare('\\ud800')",
        "['March 3', '3/4/26', '2026-3-3 9:00', 'Room 2', '10am', '2026-02-31', '2026-13-01'].map((text) => +new Date(text))",
        "[Date.parse('Tue, 3 Mar 2026 6:30 PM PST'), Date.parse('2026-03-03T09:30-08:00'), day.constructor === day.constructor]",
        "[...'badcabdbca'].map((key, n) => key + n).sort((a, b) => (a[0] > b[0] ? 1 : -1))",
        "Array.from({ length: 63 }, (_, n) => [(n * 7) % 5, n]).toSorted((a, b) => (a[0] < b[0] ? -1 : 1))",
        "[3, undefined, 1, 2].sort((a, b) => a > b) + [1, 2, 3, 4, 5].sort(() => Math.random() - 0.5)",
        "Array.from({ length: 99 }, (_, n) => n).sort((a, b) => (a % 7) - (b % 7))",
        "[day.toDateString(), day.toTimeString(), day.toUTCString(), new Date('2026-03-03T09:30')]",
    ];
    let sandboxed = evaluate(&expressions, &[]);
    assert_eq!(sandboxed.problems(), NONE);
    assert_eq!(
        sandboxed.results(),
        evaluate(&expressions, &["--node"]).results()
    );
}

#[test]
fn with_no_node_a_locale_call_fails_at_its_line_even_if_it_is_caught() {
    for view in [
        "(1.5).toLocaleString()",
        "new Intl.ListFormat('en').format(['a'])",
        "String(new Date('3 March'))",
        "(() => { try { return String('a'.localeCompare('b')); } catch { return 'Guessed.'; } })()",
    ] {
        let ran = without_node(&Project::viewing(view), &["prompt", ".", "--block", "view"]);
        ran.exits(1)
            .says(&["agent.tsx:2: error", "needs Node", "--node"]);
        assert_eq!(ran.stdout.trim(), "");
    }
}

fn without_node(project: &Project, args: &[&str]) -> Ran {
    let mut command = project.command(args);
    command.env("CUTLINE_NODE", project.path("no-node"));
    command.output().unwrap().into()
}

#[test]
fn the_samples_need_no_node() {
    for sample in ["box-office", "broadband-support", "vet-clinic"] {
        let sample = format!("{SAMPLES}/{sample}");
        without_node(&Project::with(&[]), &["check", &sample]).exits(0);
    }
}

#[test]
#[ignore = "needs Node"]
fn one_node_serves_every_play_and_loads_nothing_that_the_environment_names() {
    let project = Project::viewing("(1234.5).toLocaleString('de')");
    let node = std::env::var("CUTLINE_NODE").unwrap_or("node".into());
    let starts = project.path("starts");
    let wrapper =
        format!("#!/bin/sh\necho \"[$NODE_OPTIONS]\" >> {starts:?}\nexec {node:?} \"$@\"\n");
    let call = json!({"steps": [], "expect_open": {"view_has": ["1.234,5"]}}).to_string();
    project
        .write("calls/a.json", &call)
        .write("calls/b.json", &call)
        .write("node.sh", wrapper);
    std::fs::set_permissions(project.path("node.sh"), Permissions::from_mode(0o755)).unwrap();
    let mut command = project.command(&["check", "."]);
    command
        .env("CUTLINE_NODE", project.path("node.sh"))
        .env("NODE_OPTIONS", "--require ./hook.cjs");
    Ran::from(command.output().unwrap()).exits(0);
    assert_eq!(project.read("starts").unwrap(), "[]\n");
}

#[test]
fn a_project_may_still_allow_intl_differs() {
    let project = Project::viewing("'Here.'");
    project.write("cutline.toml", "allow = [\"intl-differs\"]");
    assert_eq!(project.view(), "Here.");
}
