//! `cutline check`: its verdict, coverage and transcripts.

use serde_json::json;

use crate::support::{NONE, Project, Ran, tsx};

const DESK: &str = "stage = 'ask';
/** Books. */ @tool({ stage: 'book' }) book() {}
render() { return <>
  <p>It is {this.call.today}.</p>
  {this.stage === 'book' && <p>
    Offer two times,
    and no more.
  </p>}
  {this.remembers('cat') ? <Cat /> : null}
</>; }";

fn desk() -> Project {
    Project::with(&[
        ("agent.tsx", &tsx("import { Cat } from './cat.js';", DESK)),
        (
            "cat.tsx",
            "export const Cat = () => (\n<p>Ask after the cat.</p>\n);",
        ),
    ])
}

const BOOKING: &str = r#"{"steps": [{"caller": "Hi"}, {"set": {"stage": "book"}}]}"#;

#[test]
fn coverage_adds_up_over_calls_and_goldens() {
    let project = desk();
    let missed = || {
        project
            .run(&["check", "--json", "--strict"])
            .exits(0)
            .findings()
    };
    assert_eq!(
        missed(),
        [
            "note never-rendered agent.tsx:7",
            "note never-rendered cat.tsx:2",
            "note never-open agent.tsx:3"
        ]
    );
    project
        .write("calls/book.json", BOOKING)
        .run(&["check"])
        .prints(&["1 call, 3 of 4 view lines rendered, 1 of 1 tools"]);
    assert_eq!(missed(), ["note never-rendered cat.tsx:2"]);
    project.write(
        "test/goldens/cat.json",
        r#"{"input": ["Hi"], "memory": ["Has a cat"]}"#,
    );
    assert_eq!(missed(), NONE);
}

#[test]
fn warnings_fail_only_a_strict_check() {
    let project = Project::viewing("`Hello ${this.gone}`");
    let printed = "agent.tsx:2: warning[bad-text]: a value put `undefined` into `view` (step 0)\n    2 | render()";
    project
        .run(&["check"])
        .exits(0)
        .prints(&[printed, "= hint: ", "0 errors, 1 warning"]);
    assert_eq!(
        project
            .run(&["check", "--strict", "--json"])
            .exits(1)
            .json()["version"],
        1
    );
}

#[test]
fn one_bad_agent_or_call_does_not_stop_the_others() {
    let project = Project::with(&[
        ("agents/a/agent.tsx", "export default ;"),
        ("agents/b/agent.tsx", &tsx("", "")),
        ("agents/b/calls/1.json", "{"),
        (
            "agents/b/calls/2.json",
            "{\"steps\": [\n{\"tool\": \"book\"}]}",
        ),
    ]);
    let found = project.run(&["check", "--json"]).exits(2).findings();
    assert_eq!(
        found,
        [
            "error load-failed agent.tsx:1",
            "error bad-file 1.json:1",
            "error closed-tool 2.json:2"
        ]
    );
}

#[test]
fn a_transcript_holds_what_was_resent_on_a_fixed_day() {
    let project = desk();
    project
        .write(
            "cutline.toml",
            "[wording]\nrules = ''\nprotocols = ''\nspoken = ''",
        )
        .write("calls/book.json", BOOKING);
    project.run(&["check"]).exits(0);
    assert_eq!(project.read("calls/book.transcript.txt"), None);
    let mut elsewhere = project.command(&["check", "--update"]);
    elsewhere
        .env("TZ", "Pacific/Kiritimati")
        .env("LC_ALL", "tr_TR.ISO-8859-9");
    Ran::from(elsewhere.output().unwrap())
        .exits(0)
        .prints(&["wrote calls/book.transcript.txt"]);
    let expected = "cutline transcript, version 2

== step 0: open
-- definitions
| book: Books.
-- identity resent
| You run a desk.
-- tools resent
open:
| <tools>
| - book: Books.
| </tools>
-- view resent
| It is 2026-01-05.

== step 1: caller Hi
-- history
| caller: Hi

== step 2: set stage
-- tools resent
open: book
-- view resent
| It is 2026-01-05.
|
| Offer two times, and no more.
";
    assert_eq!(project.read("calls/book.transcript.txt").unwrap(), expected);
    project.write(
        "calls/book.transcript.txt",
        format!("\u{feff}{}", expected.replace('\n', "\r\n")),
    );
    assert_eq!(
        project.run(&["check", "--update", "--json"]).json()["written"],
        json!([])
    );
}

#[test]
fn drift_fails_with_a_diff_until_it_is_accepted() {
    let project = desk();
    project
        .write("calls/book.json", BOOKING)
        .run(&["check", "--update"])
        .exits(0);
    let source = project.read("agent.tsx").unwrap();
    project
        .write("agent.tsx", format!("// Only a comment.\n{source}"))
        .run(&["check"])
        .exits(0);
    let drifted = project
        .write("agent.tsx", source.replace("two", "three"))
        .run(&["check"]);
    drifted.exits(1).prints(&[
        "error[transcript-drift]",
        "first at step 2",
        "-| Offer two",
        "+| Offer three",
    ]);
    project.run(&["check", "--update"]).exits(0);
    project.run(&["check"]).exits(0);
}

#[test]
fn a_broken_view_never_replaces_a_good_transcript() {
    let project = Project::viewing("'Fine.'");
    project
        .write("calls/a.json", "{}")
        .run(&["check", "--update"])
        .exits(0);
    let good = project.read("calls/a.transcript.txt").unwrap();
    project
        .write("agent.tsx", tsx("", "render() { return gone; }"))
        .run(&["check", "--update"])
        .exits(1);
    assert_eq!(project.read("calls/a.transcript.txt").unwrap(), good);
}

#[test]
fn chance_and_the_clock_leave_a_transcript_the_same() {
    let members = "id = ''; onCall() { this.id = [Math.random(), crypto.randomUUID(), Date.now()].join(); } render() { return this.id; }";
    let transcript = || {
        let project = Project::tsx(members);
        project
            .write("calls/a.json", "{}")
            .run(&["check", "--update"])
            .exits(0);
        project.read("calls/a.transcript.txt").unwrap()
    };
    assert_eq!(transcript(), transcript());
}

#[test]
fn no_two_calls_share_a_transcript() {
    let project = Project::tsx("n = 0; render() { return this.n; }");
    project.write(
        "calls/a.json",
        r#"[{"state": {"n": 1}}, {"state": {"n": 2}}]"#,
    );
    project
        .write("calls/a.1.json", r#"{"state": {"n": 3}}"#)
        .run(&["check", "--update"])
        .exits(0);
    project.run(&["check"]).exits(0);
}

#[test]
fn a_share_that_falls_short_is_given_as_it_was_written() {
    Project::tsx("")
        .play(json!([{"caller": "Hi", "expect": {"min_read_share": 0.57}}]))
        .exits(1)
        .says(&["expected 57% or more to be read from the cache, and 0.0% is"]);
}
