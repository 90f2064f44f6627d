//! What the hooks and tools of a Ruby or Python agent came to, so that saving a view runs none of them again.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::Timeline;
use crate::files::agent::AgentFile;
use crate::files::watch::changed_at;
use crate::host::protocol::{Answer, Description, LineRange};
use crate::script::{Action, Opening, Script};

/// By step. A step runs at most one hook or tool.
pub type Outcomes = HashMap<usize, Answer>;

pub struct Recording {
    code: Code,
    script: Arc<Script>,
    inline_view: Option<LineRange>,
    pub outcomes: Arc<Outcomes>,
}

/// The agent's code and data, views aside.
pub struct Code(BTreeMap<PathBuf, Vec<u8>>);

impl Code {
    /// Read first, so that a save during the load leaves a recording that looks old, never one that looks new.
    pub fn read_before_loading(agent: &AgentFile, last: Option<&Recording>) -> Code {
        let known = last.into_iter().flat_map(|last| last.code.0.keys());
        let mut code = Code(BTreeMap::new());
        code.add(known.chain([&agent.file]));
        code
    }

    fn add<'p>(&mut self, files: impl Iterator<Item = &'p PathBuf>) {
        for file in files {
            self.0
                .entry(file.clone())
                .or_insert_with(|| std::fs::read(file).unwrap_or_default());
        }
    }

    /// Each file's lines, without a template that is written among them.
    fn lines(&self, inline_view: Option<&LineRange>) -> Vec<Vec<&[u8]>> {
        let files = self.0.iter().map(|(file, bytes)| {
            let view = inline_view.filter(|view| view.file == *file);
            let lines = bytes.split(|byte| *byte == b'\n').zip(1..);
            lines
                .filter(|(_, line)| {
                    !view.is_some_and(|view| (view.first..=view.last).contains(line))
                })
                .map(|(text, _)| text)
                .collect()
        });
        files.collect()
    }
}

/// A data file that changed during a play is one that the agent itself writes. If it counted as an input, each play
/// would set off the next, and run the tools again, for ever.
pub fn is_output(file: &Path, agent: &AgentFile, play_started: SystemTime) -> bool {
    file.extension() != agent.file.extension()
        && changed_at(file).is_some_and(|time| time >= play_started)
}

impl Recording {
    pub fn new(
        mut code: Code,
        agent: &AgentFile,
        files: &BTreeSet<PathBuf>,
        timeline: &Timeline,
        outcomes: Outcomes,
    ) -> Recording {
        code.add(files.iter());
        code.0
            .retain(|file, _| files.contains(file) || file.extension() == agent.file.extension());
        let inline_view = timeline.agent.inline_view.clone();
        Recording {
            code,
            script: timeline.script.clone(),
            inline_view,
            outcomes: Arc::new(outcomes),
        }
    }

    /// True if the code is the same, and so is the call up to its last step that runs any.
    pub fn serves(&self, code: &Code, script: &Script, agent: &Description) -> bool {
        let played = |script: &Script| Opening {
            schema: None,
            note: None,
            expect: None,
            ..script.opening.clone()
        };
        let needed = script
            .steps
            .iter()
            .rposition(|step| runs_code(&step.action, agent))
            .map_or(0, |last| last + 1);
        let same_steps = self.script.steps.get(..needed).is_some_and(|recorded| {
            recorded
                .iter()
                .zip(&script.steps)
                .all(|(old, new)| old.action == new.action)
        });
        same_steps
            && played(script) == played(&self.script)
            && code.lines(agent.inline_view.as_ref()) == self.code.lines(self.inline_view.as_ref())
    }
}

fn runs_code(action: &Action, agent: &Description) -> bool {
    match action {
        Action::Tool(call) => !call.is_scripted(),
        Action::Recall { .. } => agent.has_hook("memory"),
        Action::Event { .. } => agent.has_hook("event"),
        Action::Hangup { .. } => agent.has_hook("end"),
        _ => false,
    }
}
