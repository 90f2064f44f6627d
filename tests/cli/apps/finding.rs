//! Which app a path stands for, and what is said when it cannot be opened.

use serde_json::json;

use super::run;
use crate::support::Project;

const TWO_AGENTS: &str = "from agents import Agent
sales = Agent(name='Sales', instructions='You sell kettles.')
repairs = Agent(name='Repairs', instructions='You mend kettles.')
";

#[test]
#[ignore = "needs the frameworks"]
fn one_of_several_agents_is_named_in_the_path_or_the_settings() {
    let project = Project::with(&[("src/shop.py", TWO_AGENTS), ("pyproject.toml", "")]);
    run(&project, &["prompt", "."]).is_refused(&[
        "shop.py:2",
        "`sales`, `repairs`",
        "shop.py:sales",
    ]);
    run(&project, &["prompt", "src/shop.py:sales"]).prints(&["You sell kettles."]);
    project.write("cutline.toml", "[app]\nentry = 'src/shop.py:repairs'");
    run(&project, &["prompt", "."]).prints(&["You mend kettles."]);
}

#[test]
#[ignore = "needs the frameworks"]
fn an_app_that_hangs_as_it_starts_is_stopped_at_its_line() {
    let source = "from agents import Agent\nwhile True:\n    pass\n";
    let project = Project::with(&[("main.py", source), ("call.json", &json!({}).to_string())]);
    run(&project, &["run", ".", "call.json", "--timeout", "1"])
        .is_refused(&["main.py:", "--timeout"]);
}

#[test]
#[ignore = "needs Python with pinecall"]
fn a_missing_framework_names_its_own_package() {
    let project = Project::with(&[("agent.py", "import os\nfrom livekit.agents import Agent\n")]);
    let ran = project.prompt(&[]);
    ran.is_refused(&["pip install", "livekit-agents"]);
    assert!(!ran.stderr.contains("install pinecall"));
}

#[test]
fn a_framework_that_cannot_be_driven_is_named_with_the_way_out() {
    Project::with(&[("agent.py", "import os\nfrom crewai import Agent\n")])
        .prompt(&[])
        .is_refused(&["agent.py:2", "`crewai`", "cutline record"]);
}

const TWO_GRAPHS: &str = "from langchain.agents import create_agent
sales = create_agent('openai:gpt-4.1', system_prompt='You sell kettles.')
def repairs():
    return create_agent('openai:gpt-4.1', system_prompt='You mend kettles.')
";

#[test]
#[ignore = "needs the frameworks"]
fn langgraph_json_names_the_entry() {
    let project = Project::with(&[
        ("shop/graphs.py", TWO_GRAPHS),
        ("shop/entry.py", "from shop.graphs import repairs\n"),
        (
            "langgraph.json",
            r#"{"graphs": {"a": "./shop/entry.py:repairs"}}"#,
        ),
        (
            "calls/one.json",
            r#"{"steps": [{"caller": "Hi"}, {"agent": "Hello."}]}"#,
        ),
    ]);
    for path in [".", "shop/entry.py"] {
        run(&project, &["prompt", path]).prints(&["You mend kettles."]);
    }
    run(&project, &["run", ".", "one"]).exits(0);
}

#[test]
fn several_graphs_are_refused_with_the_name_of_each() {
    let graphs = r#"{"graphs": {"a": "agent.py:sales", "b": "agent.py:repairs"}}"#;
    let project = Project::with(&[("agent.py", TWO_GRAPHS), ("langgraph.json", graphs)]);
    for command in ["prompt", "check"] {
        let words = [
            "langgraph.json:1",
            "agent.py:sales",
            "agent.py:repairs",
            "[app]",
        ];
        project.run(&[command, "."]).is_refused(&words);
    }
}

#[test]
#[ignore = "needs Python with pinecall"]
fn a_bot_is_the_entry_beside_a_module_named_agent() {
    let files = [
        ("agent.py", "RULES = 'Be brief.'\n"),
        ("bot.py", "import pipecat\n"),
    ];
    let ran = Project::with(&files).run(&["prompt", "."]);
    ran.is_refused(&["bot.py", "pip install pipecat-ai"]);
}
