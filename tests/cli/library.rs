//! The library's public functions.

use cutline::{Channel, Medium, Situation, render};

use crate::support::{Project, assert_has};

const DESK: &str = "stage = 'ask'; onCall() { this.stage = 'hooked'; }
    /** Books. */ @tool({}) book() {}
    render() { return [this.stage.trim(), this.call.channel, this.call.medium, this.remembers('cat')].join(); }";

#[test]
fn a_prompt_is_rendered_for_a_situation_and_no_hook_runs() {
    let project = Project::tsx(DESK);
    let view = |situation| {
        render(project.path("agent.tsx"), &situation)
            .unwrap()
            .block("view")
            .unwrap()
            .to_owned()
    };
    assert_eq!(view(Situation::default()), "ask,phone,voice,false");
    assert_eq!(
        view(Situation::default().channel(Channel::Whatsapp)),
        "ask,whatsapp,text,false"
    );
    let situation = Situation::default()
        .field("stage", "book")
        .channel(Channel::Web)
        .medium(Medium::Text);
    assert_eq!(
        view(situation.remembering("Has a Cat")),
        "book,web,text,true"
    );
}

#[test]
fn a_prompt_is_read_by_block_by_region_and_whole() {
    let project = Project::tsx(DESK);
    let prompt = render(project.path(""), &Situation::default()).unwrap();
    assert_eq!(
        prompt
            .static_blocks()
            .map(|block| block.name)
            .collect::<Vec<_>>(),
        ["identity", "knowledge", "tools"]
    );
    assert_eq!(
        (prompt.block("knowledge"), prompt.block("history")),
        (Some(""), None)
    );
    assert_eq!(
        prompt.instructions(),
        format!(
            "{}\n\n<tools>\n- book: Books.\n</tools>",
            prompt.block("identity").unwrap()
        )
    );
    assert_eq!(prompt.page() + "\n", project.prompt(&[]).stdout);
}

#[test]
fn an_error_names_its_place_and_cause() {
    let project = Project::tsx(DESK);
    let error = |path, situation| {
        render(project.path(path), &situation)
            .unwrap_err()
            .to_string()
    };
    assert_has(
        &error("", Situation::default().field("stage", 3)),
        &["agent.tsx:4: the view failed"],
    );
    assert_has(
        &error("", Situation::default().field("stge", "")),
        &["the nearest is `stage`"],
    );
    assert_has(
        &error("gone", Situation::default()),
        &["gone: ", "no such file"],
    );
}

#[test]
#[ignore = "needs Ruby"]
fn an_interpreted_agent_needs_no_binary_either() {
    let project = Project::ruby("state :name", "Hello <%= name %>.");
    let prompt = render(
        project.path("desk"),
        &Situation::default().field("name", "Ana"),
    )
    .unwrap();
    assert_eq!(prompt.block("view"), Some("Hello Ana."));
}
