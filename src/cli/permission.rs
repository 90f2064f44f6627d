//! What a command may run of an agent outside the sandbox, by the user's stored answer.

use std::io::{self, IsTerminal, Write};

use super::{diagnostic, output};
use crate::base::{Problem, words};
use crate::files::agent::AgentFile;
use crate::files::trust::{self, Permission};

/// The agent as the answer lets it run. The network is not part of that: a command has it only by its flag.
pub fn admit(mut agent: AgentFile, has_node_flag: bool) -> Result<AgentFile, Problem> {
    if agent.is_sandboxed() {
        return Ok(agent);
    }
    match trust::answer_for(&agent.root)? {
        Permission::NotAsked if agent.runs_on_node() && !has_node_flag => {
            if !agrees_to_node(&agent).unwrap_or(false) {
                let hint = "if you trust its code, pass --node, or answer the question that the workbench asks";
                return Err(trust::node_not_allowed(&agent).hint(hint));
            }
            trust::keep_answer(&agent.root, Permission::Run)?;
        }
        Permission::OnlyRender => {
            agent.runs_tools = false;
            let note = tools_are_off(&agent).as_note();
            let _ = diagnostic::Printer::default().print(&mut output::stderr(), &note, None);
        }
        _ => {}
    }
    Ok(agent)
}

pub fn tools_are_off(agent: &AgentFile) -> Problem {
    let message = format!(
        "no hook and no tool of {} runs, as you answered for its project",
        agent.slug
    );
    Problem::usage(message).hint("T in the workbench changes the answer")
}

/// With no terminal there is nobody to ask.
fn agrees_to_node(agent: &AgentFile) -> io::Result<bool> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Ok(false);
    }
    let why = match agent.app {
        Some(_) => "cutline has to",
        None => "cutline.toml asks to",
    };
    write!(
        io::stderr(),
        "{why} run {} on Node, outside the sandbox, where it can read and write your files.\n\
         Run this project's code, now and from now on? [y/N] ",
        words::printable(&agent.shown())
    )?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
