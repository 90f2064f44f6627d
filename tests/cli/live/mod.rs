//! A model takes the agent's side. Every request goes to a stand-in on loopback.

mod apis;
mod before_and_after;
mod checks;
mod faults;
mod forms;
pub mod judge;
mod saving;
#[expect(dead_code, reason = "the workbench's tests use the rest")]
#[path = "../../stand_in/mod.rs"]
pub mod stand_in;
mod trust;

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Project, Ran};
use stand_in::StandIn;

/// One model for each API.
const MODELS: [&str; 4] = [
    "claude-sonnet-5-5",
    "gpt-6-sol",
    "gpt-6.2-sol",
    "gemini-3.8-flash",
];

const KEY: &str = "sk-made-up-0123456789";

/// `find` moves the stage on, which changes the view and opens `renew`.
const DESK: &str = "stage: 'who' | 'help' = 'who'; card = '';
/** Finds a reader. */ @tool({ stage: 'who' })
find(card: string) { this.card = card; this.stage = 'help'; return `Reader ${card}`; }
/** Renews a loan. */ @tool({ stage: 'help' })
renew(title: string) { return `Renewed ${title}`; }
/** Gives the opening hours. */ @tool()
hours() { return 'Nine to five'; }
render() { return <p>{this.card ? `Help reader ${this.card}.` : 'Ask for the card.'}</p>; }";

/// The desk, with this call as `call.json`.
fn desk(steps: Value) -> Project {
    let project = Project::tsx(DESK);
    project.write("call.json", json!({ "steps": steps }).to_string());
    project
}

fn callers(turns: &[&str]) -> Value {
    turns.iter().map(|turn| json!({ "caller": turn })).collect()
}

/// The command, pointed at the stand-in, with a made-up key in place of any real one.
fn asking(project: &Project, server: &StandIn, args: &[&str]) -> Command {
    let mut command = project.command(args);
    command.args(["--base-url", &server.url()]);
    for provider in ["ANTHROPIC", "OPENAI", "GOOGLE", "DEEPSEEK"] {
        command.env(format!("{provider}_API_KEY"), KEY);
    }
    command
}

fn ask(project: &Project, server: &StandIn, args: &[&str]) -> Ran {
    asking(project, server, args).output().unwrap().into()
}

/// `cutline live` on `call.json`, written to `out.json`.
fn live(project: &Project, server: &StandIn, flags: &[&str]) -> Ran {
    let args = ["live", ".", "call.json", "-o", "out.json", "--force"];
    ask(project, server, &[&args, flags].concat())
}

fn saved_steps(project: &Project) -> Vec<Value> {
    let call: Value = serde_json::from_str(&project.read("out.json").unwrap()).unwrap();
    call["steps"].as_array().unwrap().clone()
}

/// Each saved step as `kind text`, with a `+` before one that goes on with a reply.
fn saved(project: &Project) -> Vec<String> {
    let in_brief = |step: &Value| {
        let (kind, text) = step.as_object().unwrap().iter().next().unwrap();
        let joined = if step["same_reply"] == true { "+" } else { "" };
        let text = text.as_str().map_or(text.to_string(), str::to_owned);
        format!("{joined}{kind} {text}")
    };
    saved_steps(project).iter().map(in_brief).collect()
}
