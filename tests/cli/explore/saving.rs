//! `--save`

use serde_json::json;

use super::call_for;
use crate::support::{NONE, Project, list};

/// The hook leaves the first stage, so a call that counts on it must say so.
const DESK: &str = "stage: 'ask' | 'book' = 'ask'; paid = false;
    onCall() { this.stage = 'book'; }
    render() { const { call } = this; return <>
      {this.stage === 'ask' && <p>Ask.</p>}
      {this.stage === 'book' && this.paid && call.channel === 'web' && <p>Link.</p>}
      {this.remembers('cat') && !this.remembers('dog') && <p>Only a cat.</p>}
      {this.remembers('dog') && !this.remembers('cat') && <p>Only a dog.</p>}
      {call.claimed && <p>Claimed.</p>}
      {!call.claimed && this.paid && <p>Unclaimed.</p>}
    </>; }";

#[test]
fn it_writes_the_fewest_calls_overwrites_nothing_and_check_shows_the_coverage() {
    let project = Project::tsx(DESK);
    let mine = r#"{"note": "Mine."}"#;
    project.write("calls/explored.json", mine);
    let explored = project.explore(&["--save"]);
    assert_eq!(
        call_for(&explored, 5)["steps"],
        json!([{"set": {"stage": "ask"}}])
    );

    // A call cannot forget the cat, so the dog needs another.
    let written = list(&explored["written"])
        .iter()
        .map(|path| path.as_str().unwrap().rsplit('/').next().unwrap());
    assert_eq!(
        written.collect::<Vec<_>>(),
        ["explored-2.json", "explored-3.json"]
    );
    assert_eq!(project.read("calls/explored.json").unwrap(), mine);

    let checked = project.run(&["check", "--strict", "--json"]);
    assert_eq!(checked.exits(0).findings(), NONE);
    let coverage = &checked.json()["agents"][0]["coverage"];
    assert_eq!(
        (&coverage["rendered"], &coverage["view_lines"]),
        (&json!(6), &json!(6))
    );

    let again = project.explore(&["--save"]);
    assert_eq!(
        (&again["found"], &again["written"]),
        (&json!([]), &json!([]))
    );
}

#[test]
fn nothing_is_written_without_the_flag() {
    let project = Project::tsx(DESK);
    project
        .run(&["explore", "."])
        .exits(0)
        .prints(&["6 found", "--save writes"]);
    assert!(!project.path("calls").exists());
}
