//! Files as people save them, and files that are no log.

use serde_json::json;

use super::{EPOCHS, TIMES, body, both, indented, opens, reply, vcr};
use crate::cli::tests::support::{Project, list};
use crate::cli::tests::trace::bodies::{gzip, lines, traced};

#[test]
fn an_indented_array_or_bodies_in_a_row() {
    let pairs = both(
        |index| json!({ "request": body(), "response": reply(), "timestamp": EPOCHS[index] * 1000 }),
    );
    opens(indented(json!(pairs)), json!("expired"), &[]);
    opens(
        indented(pairs[0].clone()) + "\n" + &indented(pairs[1].clone()),
        json!("expired"),
        &[],
    );
    assert_eq!(list(&traced(indented(body()))["requests"]).len(), 1);
}

#[test]
fn lines_may_end_in_a_return_alone_in_every_syntax() {
    let rows = both(|index| json!({ "request_body": body(), "request_created_at": TIMES[index] }));
    for log in [lines(&rows), indented(json!(rows)), vcr(), table("10")] {
        let clean = traced(&log);
        assert_eq!(list(&clean["requests"]).len(), 2);
        let old_mac = log.replace('\n', "\r");
        assert_eq!(traced(&old_mac), clean);
        assert_eq!(traced(gzip(&old_mac)), clean);
    }
}

/// Helicone's export in CSV, with this count of input tokens in each row.
fn table(input: &str) -> String {
    let quoted = body().to_string().replace('"', "\"\"");
    let rows = both(|index| format!("{};\"{quoted}\";{input}\n", TIMES[index]));
    format!(
        "request_created_at;request_body;prompt_tokens\n{}",
        rows.concat()
    )
}

#[test]
fn a_table_may_have_a_title_and_notes_above_its_header() {
    let trace = traced(format!("Requests;;\nMarch 2026;;\n;;\n{}", table("1200.0")));
    let first = &trace["requests"][0];
    assert_eq!(first["line"], 5);
    assert_eq!(first["recorded"]["total"], 1200);
}

#[test]
fn a_count_that_a_spreadsheet_formatted_is_named_and_never_guessed() {
    for count in ["1.000", "1,200", "1 200"] {
        Project::with(&[("log", &table(count))])
            .run(&["trace", "log"])
            .exits(1)
            .says(&["log:2", "`prompt_tokens` must be plain digits", count]);
    }
}

#[test]
fn an_unknown_format_gets_one_message_that_lists_the_known_ones() {
    for log in [
        "12:00 started\n12:01 stopped\n",
        "{\"level\": \"info\"}\n{\"level\": \"info\"}\n",
        "[\n  1,\n  2\n]",
    ] {
        let ran = Project::with(&[("log", log)]).run(&["trace", "log"]);
        ran.is_refused(&["no format that cutline knows", "HAR", "Langfuse", "VCR"]);
        assert_eq!(ran.stderr.matches("error").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn a_broken_document_is_refused_at_its_line() {
    let project = Project::with(&[
        ("cut.json", "[\n  {\"model\": \"gpt-4o\",\n  oops"),
        ("cut.yaml", "interactions:\n- request:\n    body: 'a\n"),
    ]);
    project
        .run(&["trace", "cut.json"])
        .is_refused(&["cut.json:3", "not valid JSON"]);
    project
        .run(&["trace", "cut.yaml"])
        .is_refused(&["cut.yaml:", "YAML"]);
}
