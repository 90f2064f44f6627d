//! Transcripts hold all that the model reads, and drift from them is said once for each change.

use crate::support::{NONE, Project, assert_has, list};

const DESK: &str = "name = '';
/** Notes a name. */ @tool({}) note(name: string) { this.name = name; return 'Noted.'; }
render() { return <p>Offer {this.name} two times.</p>; }";

fn desk() -> Project {
    let project = Project::tsx(DESK);
    for name in ["Ana", "Bo"] {
        let call = format!(
            r#"{{"steps": [{{"caller": "Hi"}}, {{"tool": "note", "args": {{"name": "{name}"}}}}]}}"#
        );
        project.write(&format!("calls/{name}.json"), call);
    }
    project.run(&["check", "--update"]).exits(0);
    project
}

fn edit(project: &Project, file: &str, old: &str, new: &str) {
    project.write(file, project.read(file).unwrap().replace(old, new));
}

fn diffs(project: &Project) -> Vec<String> {
    let json = project.run(&["check", "--json"]).json();
    list(&json["problems"])
        .iter()
        .filter_map(|problem| Some(problem["diff"].as_str()?.to_owned()))
        .collect()
}

#[test]
fn a_changed_result_and_a_changed_parameter_are_drift() {
    let project = desk();
    edit(
        &project,
        "agent.tsx",
        "'Noted.'",
        "'Noted. Ask for their card.'",
    );
    edit(
        &project,
        "agent.tsx",
        "name: string",
        "name: string, card?: string",
    );
    project.run(&["check"]).exits(1);
    assert_eq!(
        diffs(&project),
        [
            "+| note(card?): {\"type\": \"string\"}",
            "-| result of note: Noted.\n+| result of note: Noted. Ask for their card."
        ]
    );
}

#[test]
fn a_sentence_that_shows_in_many_steps_drifts_once_and_is_annotated_at_its_source() {
    let project = desk();
    edit(&project, "agent.tsx", "two", "three");
    assert_eq!(diffs(&project).len(), 1);
    project
        .run(&["check"])
        .exits(1)
        .prints(&["transcripts of 2 calls", "Ana steps 0-2; Bo steps 0-2"]);
    project
        .run(&["check", "--format", "github"])
        .exits(1)
        .prints(&["::error file=agent.tsx,line=4,title=transcript-drift::"]);
    project
        .run(&["check", "--format", "markdown"])
        .exits(1)
        .prints(&[
            "### cutline check: 1 error",
            "<del>two</del>",
            "<ins>three</ins>",
        ]);
}

#[test]
fn an_added_step_is_the_only_drift() {
    let project = desk();
    edit(
        &project,
        "calls/Ana.json",
        r#"{"caller": "Hi"}"#,
        r#"{"wait": 2}, {"caller": "Hi"}"#,
    );
    assert_eq!(diffs(&project), ["+| step: wait 2 s"]);
}

#[test]
fn a_first_format_transcript_passes_on_what_it_holds_until_it_is_updated() {
    let project = Project::tsx(
        "/** Notes. */ @tool({}) note() { return 'Noted.'; } render() { return 'Go on.'; }",
    );
    project.write(
        "cutline.toml",
        "[wording]\nrules = ''\nprotocols = ''\nspoken = ''",
    );
    project.write("calls/a.json", r#"{"steps": [{"tool": "note"}]}"#);
    let old = "cutline transcript, version 1\n\n== step 0: open\n-- identity resent\n| You run a desk.\n-- tools resent\n\
               open: note\n| <tools>\n| - note: Notes.\n| </tools>\n-- view resent\n| Go on.\n\n== step 1: tool note\n";
    project.write("calls/a.transcript.txt", old);
    let findings = project
        .run(&["check", "--strict", "--json"])
        .exits(0)
        .findings();
    assert_eq!(findings, ["note old-transcript a.transcript.txt:1"]);

    project.write("calls/a.transcript.txt", old.replace("Go on", "Stop"));
    assert_eq!(diffs(&project), ["-| Stop.\n+| Go on."]);

    project
        .write("calls/a.transcript.txt", old)
        .run(&["check", "--update"])
        .exits(0);
    assert_has(
        &project.read("calls/a.transcript.txt").unwrap(),
        &["version 2", "| result of note: Noted."],
    );
    assert_eq!(project.run(&["check", "--json"]).findings(), NONE);
}

#[test]
fn a_transcript_that_cannot_be_read_names_its_line() {
    let project = desk();
    edit(
        &project,
        "calls/Ana.transcript.txt",
        "\n== step 0",
        "<<<<<<< HEAD\n== step 0",
    );
    project
        .run(&["check"])
        .exits(2)
        .prints(&["Ana.transcript.txt:2", "<<<<<<< HEAD"]);
    edit(
        &project,
        "calls/Bo.transcript.txt",
        "version 2",
        "version 9",
    );
    project
        .run(&["check"])
        .exits(2)
        .prints(&["Bo.transcript.txt:1", "a newer cutline"]);
}

#[test]
#[ignore = "needs Ruby"]
fn chance_is_settled_by_a_mask_or_by_scripting_the_step() {
    let members =
        "state :code\ntool doc: 'Books.'\ndef book = self.code = \"R#{rand(10**8...10**9)}\"";
    let project = Project::ruby(members, "The code is <%= code || 'to come' %>.");
    project
        .write("desk/calls/a.json", r#"{"steps": [{"tool": "book"}]}"#)
        .run(&["check", "--update"])
        .exits(0);
    project
        .run(&["check"])
        .exits(1)
        .prints(&["`mask` under [transcript]", "script the tool's step"]);

    project
        .write("cutline.toml", "[transcript]\nmask = ['R\\d{9}']")
        .run(&["check"])
        .exits(0);
    project.run(&["check", "--update"]).exits(0);
    assert_has(
        &project.read("desk/calls/a.transcript.txt").unwrap(),
        &["| The code is •••."],
    );
    project.run(&["check"]).exits(0);

    project.write("cutline.toml", "");
    project.write(
        "desk/calls/a.json",
        r#"{"steps": [{"tool": "book", "result": "R1", "set": {"code": "R1"}}]}"#,
    );
    project.run(&["check", "--update"]).exits(0);
    project.run(&["check"]).exits(0);
}

#[test]
fn allow_silences_warnings_and_notes_and_never_an_error() {
    let project = Project::tsx(
        "render() { return <><p>{`Hi ${this.gone}`}</p>\n{false && <p>Never.</p>}</>; }",
    );
    project.write("calls/a.json", r#"{"steps": [{"tool": "none"}]}"#);
    project.write(
        "cutline.toml",
        "allow = ['bad-text', 'Never_Rendered', 'closed-tool']",
    );
    assert_eq!(
        project.run(&["check", "--json"]).exits(1).findings(),
        [
            "error bad-file cutline.toml:1",
            "error closed-tool a.json:1"
        ]
    );

    for (settings, cause) in [
        ("\nallow = ['bad-txt']", "the nearest is `bad-text`"),
        ("[transcript]\nmask = ['(']", "unclosed group"),
        ("[transcript]\nmask = ['a*']", "where there is no text"),
    ] {
        project
            .write("cutline.toml", settings)
            .prompt(&[])
            .is_refused(&["cutline.toml:2", cause]);
    }
}

#[test]
fn placeholders_and_entities_that_a_template_left_are_bad_text() {
    let members = "town = 'Go to {{ TOWN }} or ${CITY}.'; item = 'nuts &amp; bolts';
render() { return <>
<p>{this.town}</p>
<p>They want {this.item}.</p>
<p>{'Write `{{name}}` for a name, and'} &amp;lt; for less.</p>
</>; }";
    let project = Project::tsx(members);
    project.write("knowledge.md", "Hours:\n{{HOURS}}");
    let ran = project.run(&["check", "--strict", "--json"]);
    assert_eq!(
        ran.exits(1).findings(),
        [
            "warning bad-text knowledge.md:2",
            "warning bad-text agent.tsx:5",
            "warning bad-text agent.tsx:4",
            "warning bad-text agent.tsx:4"
        ]
    );
}

#[test]
fn update_keeps_the_transcript_of_a_call_that_fails() {
    for (old, new) in [
        ("this.name = name;", "(null as any).down;"),
        ("name = '';", "name = ''; onCall() { (null as any).down; }"),
    ] {
        let project = desk();
        let good = project.read("calls/Ana.transcript.txt");
        edit(&project, "agent.tsx", old, new);
        edit(&project, "agent.tsx", "two", "three");
        project.run(&["check", "--update"]).exits(1);
        assert_eq!(project.read("calls/Ana.transcript.txt"), good);
    }
}

#[test]
fn update_replaces_only_a_transcript_that_it_knows() {
    let project = desk();
    for text in ["What Ana really said", "cutline transcript, version 99\n"] {
        project.write("calls/Ana.transcript.txt", text);
        project.run(&["check", "--update"]).exits(2);
        assert_eq!(
            project.read("calls/Ana.transcript.txt").as_deref(),
            Some(text)
        );
    }
}
