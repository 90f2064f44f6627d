//! Locale calls give Node's text, or raise `intl-differs`. The expected texts are those of Node 20 in UTC.

use serde_json::json;

use crate::support::{NONE, Project, Ran};

/// Step N's result is the Nth expression, which stands on line N + 2.
fn evaluate(expressions: &[&str]) -> Ran {
    let thunks: String = expressions
        .iter()
        .map(|expression| format!("\n() => {expression},"))
        .collect();
    let day = "const day = new Date('2026-09-03T23:05:00Z');";
    let tool =
        format!("/** 1 */ @tool({{}}) pick(n: number) {{ {day} return String([{thunks}][n]()); }}");
    Project::tsx(&tool).play(
        (0..expressions.len())
            .map(|n| json!({"tool": "pick", "args": {"n": n}}))
            .collect(),
    )
}

#[test]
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
        ("(-1234567.8912).toLocaleString()", "-1,234,567.891"),
        (
            "(0.1 + 0.2).toLocaleString('en-US', { minimumFractionDigits: 2 })",
            "0.30",
        ),
        (
            "new Intl.NumberFormat('en-US', { style: 'currency', currency: 'EUR' }).format(1234.5)",
            "€1,234.50",
        ),
        ("day.toLocaleDateString()", "9/3/2026"),
        (
            "day.toLocaleDateString('en-US', { weekday: 'long', month: 'short', day: 'numeric' })",
            "Thursday, Sep 3",
        ),
        (
            "`${day}`",
            "Thu Sep 03 2026 23:05:00 GMT+0000 (Coordinated Universal Time)",
        ),
        ("'iß'.toLocaleUpperCase('de')", "ISS"),
    ];
    let ran = evaluate(&cases.map(|(expression, _)| expression));
    assert_eq!(ran.results(), cases.map(|(_, text)| text));
    assert_eq!(ran.problems(), NONE);
}

#[test]
fn any_other_call_is_flagged_at_its_line_and_does_not_fail() {
    let expressions = [
        "(1234.5).toLocaleString('de')",
        "(1.005).toLocaleString('en-US', { maximumFractionDigits: 2 })",
        "day.toLocaleDateString('es-ES', { weekday: 'long' })",
        "day.toLocaleDateString('en-US', { timeZone: 'Asia/Tokyo' })",
        "day.toLocaleTimeString()",
        "'i'.toLocaleUpperCase('tr')",
        "new Intl.ListFormat('en').format(['a', 'b'])",
        "new Intl.DateTimeFormat().formatToParts(day).map((part) => part.value)",
    ];
    let flagged: Vec<_> = (1..=expressions.len())
        .map(|n| format!("{n} warning intl-differs agent.tsx:{}", n + 2))
        .collect();
    assert_eq!(evaluate(&expressions).exits(0).problems(), flagged);
}
