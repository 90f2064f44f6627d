//! The view lines that no call renders, and the tools that no call opens.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::Serialize;

use crate::base::{Place, Problem, Rule};
use crate::call::Timeline;
use crate::host::protocol::Description;
use crate::script::BlockName;

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    agent: Arc<Description>,
    view_lines: BTreeSet<Place>,
    rendered: HashSet<Place>,
    opened: HashSet<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Tally {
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
            if frame.resent.contains(&BlockName::Tools) {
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

    pub fn tally(&self) -> Tally {
        Tally {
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

    pub fn problems(&self) -> Vec<Problem> {
        let missed: Vec<_> = self
            .view_lines
            .iter()
            .filter(|place| !self.rendered.contains(place))
            .collect();
        let lines = missed
            .chunk_by(|a, b| a.file == b.file && a.line + 1 == b.line)
            .map(|run| {
                let which = match run {
                    [first, .., last] => format!("lines {} to {}", first.line, last.line),
                    _ => "this line".to_owned(),
                };
                let problem = Problem::new(Rule::NeverRendered, format!("no call renders {which}"));
                problem
                    .hint("add a call that takes this branch, or remove it")
                    .or_at(Some(run[0]))
            });
        let tools = self
            .agent
            .tools
            .iter()
            .filter(|tool| !self.opened.contains(&tool.name))
            .map(|tool| {
                let problem =
                    Problem::new(Rule::NeverOpen, format!("no call opens `{}`", tool.name));
                problem
                    .hint("add a call that passes its gate, or remove it")
                    .or_at(tool.place().as_ref())
            });
        lines.chain(tools).collect()
    }
}
