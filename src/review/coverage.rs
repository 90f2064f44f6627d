//! The view lines that no call renders, and the tools that no call opens.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::Serialize;

use crate::base::{Place, Problem, Rule};
use crate::script::BlockName;
use crate::timeline::{Description, Timeline};

/// It adds up over the calls of one agent.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    agent: Arc<Description>,
    view_lines: BTreeSet<Place>,
    rendered: HashSet<Place>,
    opened: HashSet<String>,
}

/// How many view lines and tools an agent has, and how many its calls reach.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CoverageCounts {
    pub view_lines: usize,
    pub rendered: usize,
    pub tools: usize,
    pub opened: usize,
}

impl Coverage {
    pub fn add(&mut self, timeline: &Timeline) {
        self.agent = timeline.agent.clone();
        self.view_lines
            .extend(timeline.agent.view_lines.iter().cloned());
        for (index, frame) in timeline.frames.iter().enumerate() {
            for name in BlockName::ALL {
                let block = &frame.blocks[name];
                if !timeline
                    .before(index)
                    .is_some_and(|before| Arc::ptr_eq(&before.blocks[name], block))
                {
                    self.rendered.extend(block.places().cloned());
                }
            }
            if frame.resent.contains(&BlockName::Tools) || timeline.is_captured() {
                self.opened.extend(frame.open_tools.iter().cloned());
            }
        }
    }

    /// Whether any call reaches this line, if it is a view's line or a tool's.
    pub fn reaches(&self, place: &Place) -> Option<bool> {
        if self.view_lines.contains(place) {
            return Some(self.rendered.contains(place));
        }
        let tool = self.agent.tools.iter().find(|tool| {
            tool.line == Some(place.line) && tool.file.as_deref() == Some(&place.file)
        })?;
        Some(self.opened.contains(&tool.name))
    }

    pub fn tally(&self) -> CoverageCounts {
        CoverageCounts {
            view_lines: self.view_lines.len(),
            rendered: self
                .view_lines
                .iter()
                .filter(|place| self.rendered.contains(place))
                .count(),
            tools: self.agent.tools.len(),
            opened: self.opened.len(),
        }
    }

    /// A note for each run of lines that no call renders, and for each tool that none opens.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut missed = Vec::from_iter(&self.view_lines);
        missed.retain(|place| !self.rendered.contains(place));
        for run in missed.chunk_by(|one, next| one.file == next.file && one.line + 1 == next.line) {
            let message = match run {
                [first, .., last] => {
                    format!("no call renders lines {} to {}", first.line, last.line)
                }
                _ => "no call renders this line".to_owned(),
            };
            let hint = "add a call that takes this branch, or remove it. `cutline explore` looks for such a call";
            problems.push(
                Problem::new(Rule::NeverRendered, message)
                    .hint(hint)
                    .or_at(Some(run[0])),
            );
        }
        for tool in &self.agent.tools {
            if !self.opened.contains(&tool.name) {
                let problem =
                    Problem::new(Rule::NeverOpen, format!("no call opens `{}`", tool.name));
                let hint = "add a call that passes its gate, or remove it";
                problems.push(problem.hint(hint).or_at(tool.place().as_ref()));
            }
        }
        problems
    }
}
