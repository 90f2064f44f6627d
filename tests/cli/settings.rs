//! `cutline.toml`, and where the knowledge page comes from.

use serde_json::json;

use crate::support::{Project, assert_has, tsx};

/// Adds each source of knowledge in turn, from the weakest to the strongest.
fn the_strongest_source_wins(project: impl Fn(bool) -> Project) {
    let plain = project(false);
    assert_eq!(plain.block("knowledge", &[]), "");
    assert_eq!(
        plain
            .write("desk/knowledge.md", "Usual.")
            .block("knowledge", &[]),
        "Usual."
    );

    let declaring = project(true);
    declaring
        .write("desk/knowledge.md", "Usual.")
        .write("desk/declared.md", "Declared.");
    assert_eq!(declaring.block("knowledge", &[]), "Declared.");
    declaring
        .write("cutline.toml", "knowledge = 'pages/set.md'")
        .write("pages/set.md", "Set.");
    assert_eq!(declaring.block("knowledge", &[]), "Set.");
    assert_eq!(
        declaring
            .write("flag.md", "Flag.")
            .block("knowledge", &["--knowledge", "flag.md"]),
        "Flag."
    );
}

#[test]
fn knowledge_has_an_order_in_tsx() {
    the_strongest_source_wins(|declares| {
        Project::with(&[(
            "desk/agent.tsx",
            &tsx(
                "",
                if declares {
                    "static knowledge = { path: 'declared.md' };"
                } else {
                    ""
                },
            ),
        )])
    });
}

#[test]
#[ignore = "needs Ruby"]
fn knowledge_has_an_order_in_ruby() {
    the_strongest_source_wins(|declares| {
        Project::ruby(
            if declares {
                "knowledge path: 'declared.md'"
            } else {
                ""
            },
            "",
        )
    });
}

#[test]
#[ignore = "needs Python with pinecall"]
fn knowledge_has_an_order_in_python() {
    the_strongest_source_wins(|declares| {
        let decorator = if declares {
            "@knowledge(path='declared.md', text='Declared.')"
        } else {
            ""
        };
        let agent = format!(
            "from pinecall import Agent, knowledge\n{decorator}\nclass Desk(Agent):\n    'A desk.'\n"
        );
        Project::with(&[("desk/agent.py", &agent)])
    });
}

#[test]
fn a_page_that_is_named_and_missing_is_reported() {
    let project = Project::tsx("static knowledge = 'gone.md';");
    project.prompt(&[]).exits(0).says(&["note", "gone.md"]);
    project
        .prompt(&["--knowledge", "lost.md"])
        .is_refused(&["lost.md", "no such file"]);
    project
        .write("cutline.toml", "\nknowledge = 'away.md'")
        .prompt(&[])
        .is_refused(&["cutline.toml:2:", "away.md"]);
}

#[test]
fn flags_beat_the_nearest_settings() {
    let project = Project::with(&[
        ("desk/agent.tsx", &tsx("", "")),
        ("cutline.toml", "model = 'gpt-4.1'\nlayout = 'pinecall'"),
    ]);
    let terms = |flags: &[&str]| {
        let ran = project.play_with(json!([]), flags).json();
        json!([ran["model"], ran["layout"]])
    };
    assert_eq!(terms(&[]), json!(["gpt-4.1", "pinecall"]));
    assert_eq!(
        terms(&["--model", "claude-haiku-4-5", "--layout", "one-prompt"]),
        json!(["claude-haiku-4-5", "one-prompt"])
    );
    project.write("desk/cutline.toml", "model = 'gpt-4.1-mini'");
    assert_eq!(terms(&[]), json!(["gpt-4.1-mini", "regions"]));
}

#[test]
fn each_piece_of_wording_can_be_replaced() {
    let project = Project::tsx("");
    let wording = "[wording]\nrules = '- Ours.'\nprotocols = ''\nspoken = 'Say.'\nweb = 'Type.'\nwhatsapp = '<channel>Chat.</channel>'";
    project.write("cutline.toml", wording);
    assert_eq!(
        project.block("identity", &[]),
        "You run a desk.\n\n<rules>\n- Ours.\n</rules>\n\n<channel>\nSay.\n</channel>"
    );
    assert_has(
        &project.block("identity", &["--channel", "web", "--medium", "text"]),
        &["\nType.\n"],
    );
    assert_has(
        &project.block("identity", &["--channel", "whatsapp"]),
        &["</rules>\n\n<channel>Chat.</channel>"],
    );
}

#[test]
fn a_model_of_ones_own_has_its_own_price() {
    let project = Project::tsx("");
    project.write(
        "cutline.toml",
        "model = 'ours'\n[models.ours]\nlike = 'gpt-4.1'\ninput = 1000000",
    );
    let totals = &project.play(json!([{"caller": "Hi"}])).json()["totals"];
    assert_eq!(totals["cost"].as_f64(), totals["total"].as_f64());
}

#[test]
fn a_wrong_setting_is_refused_at_its_line() {
    let cases = [
        ("\nmodle = 'gpt-4.1'", "the nearest is `model`"),
        ("[wording]\nrule = 'x'", "the nearest is `rules`"),
        ("\nlayout = 'region'", "the nearest is `regions`"),
        ("\nmodel = 'gpt-4.1-mimi'", "the nearest is `gpt-4.1-mini`"),
        ("\nmodel = 4", "string"),
        ("\nmodel = gpt", "quoted"),
    ];
    for (settings, cause) in cases {
        Project::tsx("")
            .write("cutline.toml", settings)
            .play(json!([]))
            .is_refused(&["cutline.toml:2:", cause]);
    }
}
