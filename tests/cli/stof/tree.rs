//! Finding the agent, and where its tree lands.

use serde_json::json;

use super::{agent, play, view};
use crate::support::Project;

const FERRY: &str = r#"
Ferry: {
    brief: "You sell ferry tickets."
    notes: ["Asked about bicycles.", "Travels on Friday."]

    #[tool]
    fn timetable(day: str) -> str { `sailings on ${day}` }
    #[tool]
    fn sell(seats: int) -> str { `${seats} sold` }
    // more

    fn render() -> prompt {
        const all = prompt(tag = 'desk');
        for (const note: str in self.notes) all.push(prompt(note, 'memory'));
        for (const each: fn in self.funcs('tool')) all.push(prompt(each.name(), 'tool'));
        all.push(prompt(self.brief, 'role'));
        all
    }
}

#[main]
fn main() { pln('main ran'); }
"#;

fn block(source: &str, name: &str) -> String {
    let ran = Project::with(&[("agent.stof", source)]).run(&["prompt", ".", "--block", name]);
    assert_eq!((ran.code, &*ran.stderr), (Some(0), ""));
    ran.stdout
}

#[test]
fn raw_is_the_tree_as_stof_prints_it_and_main_does_not_run() {
    let ran = Project::with(&[("agent.stof", FERRY)]).run(&["prompt", ".", "--raw"]);
    let expected = "<desk><memory>Asked about bicycles.</memory><memory>Travels on Friday.</memory>\
                    <tool>timetable</tool><tool>sell</tool><role>You sell ferry tickets.</role></desk>\n";
    assert_eq!((&*ran.stdout, &*ran.stderr), (expected, ""));
}

#[test]
fn a_new_tool_joins_the_tools_block() {
    assert_eq!(
        block(FERRY, "tools"),
        "<tool>timetable</tool>\n<tool>sell</tool>\n"
    );
    let grown = FERRY.replace("// more", "#[tool] fn refund() {}");
    assert_eq!(
        block(&grown, "tools"),
        "<tool>timetable</tool>\n<tool>sell</tool>\n<tool>refund</tool>\n"
    );
}

#[test]
fn children_go_to_blocks_by_tag_with_no_wording_added() {
    let source = agent(
        "",
        "ctx.set_text('own');
         for (const tag in ['rules', 'tools', 'knowledge', 'role', 'memory', 'policy', 'tool', 'identity'])
             ctx.push('x', tag);
         ctx.push('bare'); ctx.push(''); ctx.push(prompt('a', 'task', prompt('b', 'role')));",
    );
    let ran = Project::with(&[("agent.stof", &source), ("knowledge.md", "The page.\n")])
        .run(&["prompt", ".", "--json"]);
    let texts: Vec<_> = ran.json()["blocks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|block| block["text"].clone())
        .collect();
    let expected = [
        "<rules>x</rules>\n<role>x</role>\n<policy>x</policy>\n<identity>x</identity>",
        "The page.\n\n<knowledge>x</knowledge>",
        "<tools>x</tools>\n<tool>x</tool>",
        "own\n<memory>x</memory>\nbare\n<task>a<role>b</role></task>",
    ];
    assert_eq!(texts, expected);
}

#[test]
fn mapping_the_view_leaves_its_text_as_stof_makes_it() {
    let code = "let p = prompt('t', 'context'); let s = 'a' + 1; s += `${2.5}é${[1, 'b']}`; s.push('!');
                p.push(s); p.push(7, 'n'); p += 'plus'; p.push(prompt(prompt('in', 'i'), 'o'));
                p.push(prompt(null, 'z'));
                const l = ['x']; l.push_back(`${1 + 2}`); p.push(l.join(', ')); p.push(prompt('q', 'c') as str);";
    // Only what `render` calls is mapped, so the tool runs the code untouched.
    let source = format!(
        "#[tool] fn plain() -> str {{ {code} p as str }}\nfn render() -> prompt {{ {code} p }}"
    );
    let project = super::project(&source, &json!({"steps": [{"tool": "plain"}]}));
    let steps = play(&source, json!([{"tool": "plain"}]));
    assert_eq!(
        super::result(&steps[1]),
        (
            project.run(&["prompt", ".", "--raw"]).stdout.trim_end(),
            false
        )
    );
}

#[test]
fn the_agent_is_told_from_its_parts_and_inherits_from_its_prototype() {
    let source = "#[type] Desk: {
            #[tool] fn who() -> str { self.name }
            fn render() -> prompt { prompt(tag = 'all', text = `${self.name} ${self.sign.render()}`) }
        }
        Desk Kiosk: { name: 'kiosk', sign: { fn render() -> prompt { prompt('open', 'sign') } } }
        Banner: { fn render() -> prompt { prompt('not me') } }";
    let steps = play(source, json!([{"tool": "who"}]));
    assert_eq!(view(&steps[0]), "kiosk <sign>open</sign>");
    assert_eq!(super::result(&steps[1]), ("kiosk", false));
}

#[test]
fn a_tool_is_defined_by_its_comment_and_its_parameters() {
    let source = "/// Sells seats\n/// on a sailing.\n#[tool] fn sell(seats: int, fare: float = 2, name?: str) {}
                  #[tool('Lists sailings.')] fn sailings(days: list, late: bool) {}
                  fn render() -> prompt { prompt('Go.') }";
    let project = super::project(source, &json!({"steps": [{"caller": "Hi"}]}));
    let body = project
        .run(&["run", ".", "calls/call.json", "--request", "1"])
        .json();
    let [sell, sailings] = [&body["tools"][0], &body["tools"][1]];
    assert_eq!(
        [&sell["description"], &sailings["description"]],
        ["Sells seats on a sailing.", "Lists sailings."]
    );
    assert_eq!(sell["input_schema"]["required"], json!(["seats"]));
    let types = json!({"seats": {"type": "integer"}, "fare": {"type": "number"}, "name": {"type": "string"}});
    assert_eq!(sell["input_schema"]["properties"], types);
}

#[test]
fn the_library_renders_in_its_own_process() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-agents/parcel-desk");
    let prompt = cutline::render(
        sample,
        &cutline::Situation::default().field("safe_place", "in the shed"),
    )
    .unwrap();
    assert!(
        prompt
            .block("view")
            .unwrap()
            .contains("it goes in the shed")
    );
}
