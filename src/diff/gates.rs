//! The tools that are open at other steps than they were: one change for each tool.

use super::changes::{CallName, Change, Topic};
use crate::timeline::Timeline;

/// Gathers what has become of each tool, call by call. An app's tools are known only from the calls that are offered them.
#[derive(Default)]
pub struct Gates(Vec<Gate>);

struct Gate {
    tool: String,
    /// Whether the base has the tool, and whether today's agent does.
    is_declared: [bool; 2],
    /// Where it is open at the base only, and where today only.
    open_only: [Change; 2],
    change: Change,
}

impl Gates {
    pub fn add_call(&mut self, call: &CallName, [then, today]: [&Timeline; 2]) {
        let removed = then.agent.tools.iter();
        let removed = removed.filter(|tool| today.agent.tool(&tool.name).is_none());
        for tool in today.agent.tools.iter().chain(removed) {
            let name = &tool.name;
            let gate = self.of(name);
            gate.is_declared[0] |= then.agent.tool(name).is_some();
            if let Some(tool) = today.agent.tool(name) {
                gate.is_declared[1] = true;
                gate.change.source = tool.place();
            }
            for (step, (then, today)) in then.frames.iter().zip(&today.frames).enumerate() {
                let is_open = today.open_tools.contains(name);
                if then.open_tools.contains(name) != is_open {
                    gate.open_only[usize::from(is_open)].shows_at(call, step..step + 1);
                    gate.change.shows_at(call, step..step + 1);
                }
            }
        }
    }

    fn of(&mut self, tool: &str) -> &mut Gate {
        let known = self.0.iter().position(|gate| gate.tool == tool);
        let index = known.unwrap_or(self.0.len());
        if known.is_none() {
            self.0.push(Gate {
                tool: tool.to_owned(),
                is_declared: [false; 2],
                open_only: [Topic::OpenTools; 2].map(Change::new),
                change: Change::new(Topic::OpenTools),
            });
        }
        &mut self.0[index]
    }

    /// Each change comes with its tool's name.
    pub fn changes(self) -> Vec<(String, Change)> {
        let mut changes = Vec::new();
        for mut gate in self.0 {
            if !gate.change.showings.is_empty() {
                (gate.change.before, gate.change.after) = (gate.in_words(0), gate.in_words(1));
                changes.push((gate.tool, gate.change));
            }
        }
        changes
    }
}

impl Gate {
    fn in_words(&self, side: usize) -> String {
        let (name, only_here) = (&self.tool, &self.open_only[side]);
        if !self.is_declared[side] {
            String::new()
        } else if only_here.showings.is_empty() {
            format!("{name} is closed")
        } else if only_here.showings == self.change.showings {
            format!("{name} is open")
        } else {
            format!("{name} is open in {}", only_here.steps_in_words())
        }
    }
}
