//! `cutline explore`

mod languages;
mod saving;
mod types;

use serde_json::{Value, json};

use crate::support::{Project, assert_has, list, text};

impl Project {
    /// `explore --json`, which must succeed.
    #[track_caller]
    fn explore(&self, flags: &[&str]) -> Value {
        self.run(&[&["explore", ".", "--json"], flags].concat())
            .exits(0)
            .json()
    }
}

/// The `line` of each entry of a list in the JSON.
fn lines(entries: &Value) -> Vec<u64> {
    list(entries)
        .iter()
        .map(|entry| entry["line"].as_u64().unwrap())
        .collect()
}

/// The call that was found for a line, without its version.
#[track_caller]
fn call_for(explored: &Value, line: u64) -> Value {
    let found = list(&explored["found"])
        .iter()
        .find(|found| found["line"] == line);
    let mut call =
        found.unwrap_or_else(|| panic!("line {line} is not in {explored}"))["call"].clone();
    call.as_object_mut().unwrap().shift_remove("version");
    call
}

/// Each problem as `severity rule line`.
fn problems(explored: &Value) -> Vec<String> {
    let in_brief = |found: &Value| {
        format!(
            "{} {} {}",
            text(&found["severity"]),
            text(&found["rule"]),
            found["line"]
        )
    };
    list(&explored["problems"]).iter().map(in_brief).collect()
}

const LOCKS: &str = "a = 0; b = ''; c = 0; tags: string[] = []; unused = 5;
    render() { return <>
      {this.a === 37 && this.b === 'gold' && this.c > 1200 && <p>All three.</p>}
      {this.tags.length > 6 && this.tags.includes('vip') && <p>Many.</p>}
      {(this.a > 99 || (this.c > 0 && this.b)) && <p>Either.</p>}
      {this.a > 5 && this.a < 3 && <p>Never.</p>}
    </>; }";

#[test]
fn it_passes_several_conditions_at_once_with_the_smallest_call() {
    let explored = Project::tsx(LOCKS).explore(&["--tries", "800"]);
    assert_eq!(
        call_for(&explored, 4),
        json!({"steps": [{"set": {"a": 37, "b": "gold", "c": 1201}}]})
    );
    let tags = &call_for(&explored, 5)["steps"][0]["set"]["tags"];
    assert!(
        list(tags).len() == 7 && list(tags).contains(&json!("vip")),
        "{tags}"
    );
    assert_eq!(
        call_for(&explored, 6),
        json!({"steps": [{"set": {"a": 100}}]})
    );
    assert_eq!(lines(&explored["unreached"]), [7]);
}

#[test]
fn it_is_bounded_says_what_it_did_not_reach_and_gives_the_same_answer_again() {
    let project = Project::tsx(LOCKS);
    let ran = project.run(&["explore", ".", "--tries", "60"]);
    ran.exits(0).prints(&[
        "did not reach these lines",
        "agent.tsx:7:",
        "--tries raises it",
    ]);
    assert!(!ran.stdout.contains("dead"));
    assert_eq!(
        project.run(&["explore", ".", "--tries", "60"]).stdout,
        ran.stdout
    );
    // Making a find small may go a little past the bound.
    assert!(
        project.explore(&["--tries", "60"])["tries"]
            .as_u64()
            .unwrap()
            < 120
    );
    project
        .run(&["explore", ".", "--tries", "0"])
        .is_refused(&["--tries"]);
}

#[test]
fn it_varies_what_only_an_opening_can_give() {
    let explored = Project::tsx(
        "render() { const { call } = this; return <>
           {call.resumed && <p>Again.</p>}
           {call.metadata.plan === 'gold' && <p>Gold.</p>}
           {new Date(call.today).getUTCDay() === 6 && <p>Saturday.</p>}
           {call.from?.startsWith('+44') && <p>British.</p>}
         </>; }",
    )
    .explore(&[]);
    assert_eq!(
        call_for(&explored, 3),
        json!({"resumed": true, "steps": []})
    );
    assert_eq!(
        call_for(&explored, 4),
        json!({"metadata": {"plan": "gold"}, "steps": []})
    );
    assert_eq!(
        call_for(&explored, 5),
        json!({"today": "2026-01-10", "steps": []})
    );
    assert_has(text(&call_for(&explored, 6)["from"]), &["+44"]);
}

const TOOLED: &str = "stage = 'ask'; token = '';
    /** Goes on. */ @tool({}) next() { this.stage = 'book'; }
    render() { return <>
      {this.stage === 'ask' && <p>Ask.</p>}
      {this.stage === 'book' && <p>Book.</p>}
      {this.stage === 'book' && btoa(this.token) === 'cXVpbmNl' && <p>Secret.</p>}
    </>; }";

#[test]
fn existing_calls_give_states_and_their_lines_are_left_out() {
    let project = Project::tsx(TOOLED);
    project.write(
        "calls/a.json",
        r#"{"steps": [{"set": {"token": "quince"}}, {"set": {"token": ""}}, {"tool": "next"}]}"#,
    );
    project.write("calls/broken.json", "{");
    assert_eq!(lines(&project.explore(&[])["found"]), [6, 7]);
    assert_eq!(lines(&project.explore(&["--run-calls"])["found"]), [7]);
    let ran = project.run(&["explore", "."]);
    ran.exits(0)
        .prints(&["1 in its calls, 2 found", "--run-calls"])
        .says(&["broken.json", "left out"]);
}

#[test]
fn an_agent_that_does_not_load_is_refused() {
    Project::tsx("render( {")
        .run(&["explore", "."])
        .is_refused(&["agent.tsx:", "load-failed"]);
}

#[test]
fn it_aims_at_a_line_when_the_opening_renders_nothing() {
    let explored = Project::tsx(
        "known = false; gold = false;
         render() { return <>{this.known && this.gold && <p>Both.</p>}</>; }",
    )
    .explore(&[]);
    assert_eq!(
        call_for(&explored, 3),
        json!({"steps": [{"set": {"known": true, "gold": true}}]})
    );
}

#[test]
fn many_fields_take_a_few_states_each() {
    let members = String::from_iter((0..40).map(|n| format!("f{n} = '';")));
    let view = String::from_iter((0..40).map(|n| format!("\n{{this.f{n} && <p>Line {n}.</p>}}")));
    let project = Project::tsx(&format!("{members} render() {{ return <>{view}</>; }}"));
    let explored = project.explore(&["--tries", "200"]);
    assert_eq!(list(&explored["found"]).len(), 40);
    let tries = explored["tries"].as_u64().unwrap();
    assert!(tries <= 240, "{tries}");
}
