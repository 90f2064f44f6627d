//! What a TSX view renders.

use serde_json::json;

use crate::support::{Project, assert_has, tsx};

const CLINIC: &str = r#"
  stage = "identify";
  patient?: { name: string };
  get identified() { return this.patient !== undefined; }
  override render() {
    return (
      <>
        {this.stage === "identify" && <p>Ask for a name.</p>}
        {this.identified && <p>You are talking to {this.patient!.name}.</p>}
        {this.remembers("usual médico") && <p>Offer the same doctor.</p>}
        {this.call.channel === "phone" ? <p>Two slots.</p> : <p>Five slots, by {this.call.medium}.</p>}
      </>
    );
  }"#;

#[test]
fn a_view_reads_fields_getters_the_call_and_memory() {
    let project = Project::tsx(CLINIC);
    assert_eq!(project.view(), "Ask for a name.\n\nTwo slots.");
    project.write(
        "state.json",
        r#"{"state": {"stage": "book", "patient": {"name": "Ana"}}}"#,
    );
    let flags = [
        "--state",
        "state.json",
        "--channel",
        "whatsapp",
        "--remember",
        "Their USUAL me\u{301}dico is Ruiz",
    ];
    assert_eq!(
        project.block("view", &flags),
        "You are talking to Ana.\n\nOffer the same doctor.\n\nFive slots, by text."
    );
}

#[test]
fn remembers_trims_says_no_to_blank_and_keeps_earlier_recalls() {
    let project =
        Project::viewing("[' cat ', 'dog', ' '].map((word) => this.remembers(word)).join()");
    let ran = project.play(json!([{"recall": ["Has a cat"]}, {"recall": ["Has a dog"]}]));
    assert_eq!(
        ran.each("/texts/view"),
        json!(["false,false,false", "true,false,false", "true,true,false"])
    );
}

#[test]
fn a_class_with_no_render_has_an_empty_view_that_is_never_sent() {
    let project = Project::tsx("");
    assert_eq!(project.view(), "");
    assert_eq!(
        project.play(json!([{"caller": "Hi"}])).each("/resent"),
        json!([["identity"], []])
    );
}

const BESIDE: &str = r#"import { Agent, render, type Stages } from "@pinecall/agents";
const Prompt = ({ stage, order, late }: Support) => <p>{stage}, {order?.id ?? "no order"}, {late ? "late" : "on time"}</p>;
@render(Prompt)
export default class Support extends Agent {
  stage: Stages<"identify" | "resolve"> = "identify";
  order?: { id: string } | undefined;
  get late() { return this.order !== undefined; }
  MORE
}"#;

#[test]
fn a_view_beside_the_class_destructures_fields_and_getters() {
    let ran = Project::with(&[("agent.tsx", &BESIDE.replace("MORE", ""))])
        .play(json!([{"set": {"order": {"id": "A1"}}}]));
    assert_eq!(
        ran.exits(0).each("/texts/view"),
        json!(["identify, no order, on time", "identify, A1, late"])
    );
}

#[test]
fn both_spellings_at_once_are_refused() {
    let project = Project::with(&[(
        "agent.tsx",
        &BESIDE.replace("MORE", "render() { return null; }"),
    )]);
    project
        .prompt(&[])
        .is_refused(&["agent.tsx:8", "both @render"]);
}

#[test]
fn each_node_becomes_its_text() {
    let cases = [
        ("<>{null}{undefined}{true}{false}{'  '}</>", ""),
        (
            "<>{'  one  '}{0}{[['a'], 'b']}<div>c<span>d</span></div>{() => 'e'}</>",
            "one\n\n0\n\na\n\nb\n\nc\n\nd\n\ne",
        ),
        (
            "<p>a{null}{true}{0}{['b', 'c']}<b>d</b><>e</>{() => 'f'}</p>",
            "a0bcdef",
        ),
        ("<p>{' a \\n b  \\t c\\td '}</p>", "a b c\td"),
        ("<p>{'a\\u00a0\\n b\\u00a0c'}</p>", "a b\u{a0}c"),
        ("<p>Fish &amp; chips{' '}\n now</p>", "Fish & chips now"),
        (
            "<><p></p><p> </p><Rules></Rules><Protocols><Rule /></Protocols><Example /><Section /></>",
            "",
        ),
        (
            "<Rules><Rule>One.</Rule><Rule>Two {2}.</Rule></Rules>",
            "<rules>\n- One.\n- Two 2.\n</rules>",
        ),
        (
            "<Protocols><Rule>One.</Rule><p>Two.</p></Protocols>",
            "<protocols>\n- One.\nTwo.\n</protocols>",
        ),
        (
            "<Example><p>One.</p><p>Two.</p></Example>",
            "<example>\nOne.\n\nTwo.\n</example>",
        ),
        (
            "<Section title='Now'><p>One.</p><p>Two.</p></Section>",
            "## Now\n\nOne.\n\nTwo.",
        ),
        (
            "<><Section title='Alone' /><Section><p>Body.</p></Section></>",
            "## Alone\n\nBody.",
        ),
        (
            "<>{[1, 2].map((n) => <p {...{}} key={n}>Slot {n}</p>)}</>",
            "Slot 1\n\nSlot 2",
        ),
        ("`line one\\nline two`", "line one\nline two"),
        ("<p>{'👍🏽'.slice(0, 1)}</p>", "\u{fffd}"),
    ];
    for (expression, expected) in cases {
        assert_eq!(
            Project::viewing(expression).view(),
            expected,
            "{expression}"
        );
    }
}

#[test]
fn components_in_other_files_take_props_and_children() {
    let note = "export function Note({ to, children }: { to: string; children?: unknown }) {
        return <><p>For {to}:</p>{children}</>;
    }";
    let agent = tsx(
        "import { Note } from './parts/note.js';",
        "render() { return <Note to='you'><p>Hi.</p></Note>; }",
    );
    assert_eq!(
        Project::with(&[("agent.tsx", &agent), ("parts/note.tsx", note)]).view(),
        "For you:\n\nHi."
    );
}

#[test]
fn identity_ends_in_the_note_of_the_channel() {
    let project = Project::tsx("");
    let on = |flags: &[&str]| project.block("identity", flags);
    let phone = on(&[]);
    assert!(
        phone.starts_with("You run a desk.\n\n<rules>\n") && phone.ends_with("\n</channel>"),
        "{phone}"
    );
    assert_has(
        &phone,
        &["</rules>\n\n<protocols>\n", "</protocols>\n\n<channel>\n"],
    );
    assert_eq!(on(&["--channel", "web"]), phone);
    assert_has(
        &on(&["--channel", "web", "--medium", "text"]),
        &["Markdown"],
    );
    assert_has(&on(&["--channel", "whatsapp"]), &["WhatsApp"]);
}

#[test]
fn channel_rules_can_be_turned_off_or_replaced() {
    for members in [
        "channelRules = false;",
        "static channelRules = false;",
        "get channelRules() { return false; }",
    ] {
        assert!(
            Project::tsx(members)
                .block("identity", &[])
                .ends_with("</protocols>"),
            "{members}"
        );
    }
    let project = Project::tsx("channelRules = { chat: 'Use lists.' };");
    let chat = project.block("identity", &["--channel", "web", "--medium", "text"]);
    assert!(
        chat.ends_with("<channel>\nUse lists.\n</channel>"),
        "{chat}"
    );
    assert_eq!(
        project.block("identity", &[]),
        Project::tsx("").block("identity", &[])
    );
}

#[test]
fn a_view_may_not_write_state_or_wait() {
    let writes = Project::tsx("count = 0;\nrender() { this.count++; return 'x'; }").prompt(&[]);
    writes.exits(1).says(&[
        "agent.tsx:3",
        "`count` was written outside a tool or a hook",
    ]);
    Project::tsx("async render() { return 'x'; }")
        .prompt(&[])
        .exits(1)
        .says(&["agent.tsx:2", "synchronous"]);
}
