//! Every text of these calls has `quill` in it, and the page has that word for no other reason.

use serde_json::{Value, json};

use super::{a_live_order, bakery, command, data_of, report, sample_report};
use crate::support::{Project, assert_has};

fn real_call(project: &Project, call: Value) -> &Project {
    project.write("call.json", call.to_string())
}

#[track_caller]
fn assert_no_trace(html: &str) {
    let html = html.to_lowercase();
    let around = |at: usize| html[at..].chars().take(80).collect::<String>();
    assert_eq!(html.find("quill").map(around), None);
}

/// A block as the opening has it.
fn opening_block(html: &str, name: &str) -> String {
    let page = data_of(html);
    let mut resent = page["steps"][0]["resent"].as_array().unwrap().iter();
    let block = resent.find(|sent| sent["part"] == name).unwrap();
    let lines = block["edits"][0]["added"].as_array().unwrap().iter();
    let line = |words: &Value| -> String {
        let words = words.as_array().unwrap().iter();
        words.filter_map(Value::as_str).collect()
    };
    Vec::from_iter(lines.map(line)).join("\n")
}

fn every_kind_of_step() -> Value {
    let tuned = json!({"model": "ft:gpt-4.1:quill", "usage": {"total": 9}});
    json!({"note": "Quill rings.", "from": "quill", "metadata": {"quill": "quill"}, "steps": [
        {"caller": "I'm Quill.", "note": "Quill gives a card."},
        {"tool": "checkCard", "args": {"card": "quill-1", "quill": 1}},
        {"tool": "checkCard", "args": {"card": "quill-1"}},
        {"tool": "add", "args": {"item": "quill bun"}},
        {"tool": "add", "broken_args": "{quill"},
        {"tool": "add", "args": {"item": "x"}, "result": {"quill": "quill"}, "set": {"quill": 1}},
        {"set": {"customer": {"quill": "Quill"}, "quill_too": 2}},
        {"agent": "Thanks, Quill.", "live": tuned, "expect": {"view_has": ["Quill Road"]}},
        {"recall": ["Lives at Quill Road"]},
        {"search": [{"path": "quill.md", "heading": "Quill", "text": "Quill"}]},
        {"event": "quill", "data": {"quill": 1}},
        {"claim": "quill"},
        {"channel": "whatsapp"},
        {"caller": "Quill again."},
        {"tool": "quill", "args": {"quill": "quill"}},
        {"collapse": "It was Quill."},
        {"caller": "Bye from Quill."},
    ]})
}

#[test]
fn no_text_of_the_call_is_in_the_file() {
    let project = bakery(json!([]));
    project.write("quill.json", every_kind_of_step().to_string());
    // In the second layout a miss quotes the view.
    for layout in ["regions", "one-prompt"] {
        project
            .run(&[
                "report",
                ".",
                "quill.json",
                "-o",
                "page.html",
                "--layout",
                layout,
            ])
            .exits(1)
            .says(&["only the agent's own text", "--with-pii"]);
        assert_no_trace(&project.read("page.html").unwrap());
    }
    let page = data_of(&project.read("page.html").unwrap());
    assert_eq!(page["history"][0], json!(["caller", "░░░░ ░░░░"]));
    assert_eq!(page["history"][3][1], "checkCard {card: ░░░░ ░░░░}");
    assert_eq!(page["steps"][15]["problems"][0]["place"], "the call file:1");

    let html = report(real_call(&project, json!({"steps": a_live_order()})), &[]);
    assert_no_trace(&html);
    assert!(
        !html.contains("double oh") && html.contains("<strong>claude-sonnet-5-5</strong> answered")
    );
}

#[test]
fn with_pii_or_made_up_shows_it_all_and_changes_no_figure() {
    let project = bakery(json!([]));
    let mut call = every_kind_of_step();
    let blanked = report(real_call(&project, call.clone()), &[]);
    let asked_for = report(&project, &["--with-pii"]);
    call["made_up"] = json!(true);
    let made_up = report(real_call(&project, call), &[]);
    assert_has(&asked_for, &["This page shows personal data"]);
    assert_has(&made_up, &["This call is made up"]);
    for html in [asked_for, made_up] {
        assert_has(&html, &["Lives at Quill Road", "quill bun", "Quill rings."]);
        assert!(!data_of(&html)["steps"].to_string().contains('░'));
        assert_eq!(data_of(&html)["totals"], data_of(&blanked)["totals"]);
    }
}

#[test]
fn a_literal_stays_and_a_value_goes_though_they_have_the_same_words() {
    let project = Project::tsx(
        "stage: 'ask' | 'done' = 'ask'; refills = 3; who = '';
        get channelRules() { return this.who; }
        /** Ends the call, as Ada would. */ @tool({ stage: 'ask' }) end() { this.stage = 'done'; }
        render() { return <p>Ask Ada by March 3. {this.who} has {this.refills}{`, or ${this.refills} at most`}.</p>; }",
    );
    let steps = json!([{"tool": "end"}, {"set": {"stage": "Ada"}}]);
    let call = json!({"state": {"who": "Ada"}, "steps": steps});
    let html = report(real_call(&project, call), &[]);
    assert_eq!(
        opening_block(&html, "view"),
        "Ask Ada by March 3. ░░░░ has ░░░░, or ░░░░ at most."
    );
    let identity = opening_block(&html, "identity");
    assert!(
        identity.ends_with("<channel>\n░░░░\n</channel>"),
        "{identity}"
    );
    assert_eq!(identity.matches('░').count(), 4, "{identity}");
    assert_has(
        &opening_block(&html, "tools"),
        &["- end: Ends the call, as Ada would."],
    );
    let page = data_of(&html);
    assert_eq!(page["steps"][1]["state"], json!([["stage", "\"done\""]]));
    assert_eq!(page["steps"][2]["state"], json!([["stage", "░░░░"]]));
}

#[test]
fn what_a_class_works_out_from_the_call_is_blank_in_every_block() {
    let project = Project::tsx(
        "get channelRules() { return `You serve people.\\nToday it is ${this.call.from}.`; }
        knowledge = { text: `We open at nine.\\n${this.call.from} owes us.` };
        /** Notes. */ @tool({}) note(name: string) { this[name] = 1; console.log(name); (null as any)[name]; }
        render() { return `Greet ${this.call.from}.` + Object.keys(this); }",
    );
    let steps = json!([{"tool": "note", "args": {"name": "quill"}}, {"caller": "Hi"}]);
    real_call(&project, json!({"from": "quill", "steps": steps}));
    assert_has(
        &report(&project, &["--with-pii"]),
        &["Today it is quill", "quill owes us"],
    );
    let html = report(&project, &[]);
    assert_no_trace(&html);
    assert_has(
        &html,
        &["You serve people.", "We open at nine.", "the tool failed"],
    );
}

#[test]
fn a_value_that_is_spread_into_the_place_of_a_text_is_blank() {
    let project = Project::tsx(
        "render() { return <><p>{...[' ', this.call.from]} and {...[]}</p><p>Q&amp;A &lt;&gt; R&D&nbsp;caf&eacute; &amp;</p></>; }",
    );
    let html = report(real_call(&project, json!({"from": "quill"})), &[]);
    assert_no_trace(&html);
    assert_has(&opening_block(&html, "view"), &["Q&A <> R&D\u{a0}café &"]);
}

#[test]
fn a_stof_value_is_blank_in_a_static_block_and_as_a_tag() {
    let agent = "who: 'nobody'\nfn render() -> prompt {\n prompt('', '', prompt(`You serve ${self.who} well.`, 'role'), prompt('Be brief.', self.who))\n}";
    let project = Project::with(&[("agent.stof", agent)]);
    real_call(&project, json!({"state": {"who": "quill"}}));
    assert_has(
        &report(&project, &["--with-pii"]),
        &["You serve quill", "/quill"],
    );
    let html = report(&project, &[]);
    assert_no_trace(&html);
    assert_eq!(
        opening_block(&html, "identity"),
        "<role>You serve ░░░░ well.</role>"
    );
}

#[test]
fn a_stof_agents_own_list_of_tools_is_shown() {
    let project = Project::with(&[("call.json", "{}")]);
    let agent = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-agents/parcel-desk");
    let args = ["report", agent, "call.json", "-o", "page.html"];
    project.run(&args).says(&["The rest is blank"]);
    let tools = opening_block(&project.read("page.html").unwrap(), "tools");
    assert!(tools.contains("<tool>") && !tools.contains('░'), "{tools}");
}

fn only_the_value_is_blank(project: &Project, view: &str) {
    let html = report(real_call(project, json!({"state": {"who": "quill"}})), &[]);
    assert_no_trace(&html);
    assert_eq!(opening_block(&html, "view"), view);
    assert!(!opening_block(&html, "identity").contains('░'));
}

#[test]
#[ignore = "needs Ruby"]
fn a_ruby_value_is_blank() {
    let project = Project::ruby(
        "state :who, ''",
        "Greet <%= who %> and <% _erbout << who %>.",
    );
    only_the_value_is_blank(&project, "Greet ░░░░ and ░░░░.");
}

#[test]
#[ignore = "needs Python with the Pinecall SDK"]
fn a_python_value_is_blank_after_a_filter_too() {
    let view = "Greet {{ who }} and {% filter reverse %}{{ who|reverse }}{% endfilter %}.";
    only_the_value_is_blank(
        &Project::python("who: str = ''", view),
        "Greet ░░░░ and ░░░░.",
    );
}

#[test]
fn the_samples_and_the_starter_are_shown_whole() {
    let (project, _) = sample_report("vet-clinic", "ten-turns");
    assert_has(
        &project.read("page.html").unwrap(),
        &["one one seven", "is made up"],
    );
    project.run(&["new", "desk"]).exits(0);
    project
        .run(&["report", "desk", "first-call", "-o", "page.html"])
        .says(&["shows all of its text"]);
}

#[test]
fn made_up_is_a_flag() {
    let project = bakery(json!([]));
    real_call(&project, json!({"made_up": "no"}));
    command(&project, "report", &["-o", "page.html"]).is_refused(&["call.json:1", "made_up"]);
}
