//! What the hooks and tools of an agent outside the sandbox came to.
//!
//! They act on real systems, so each runs once for the steps that lead to it. Any later play with
//! the same code and the same start takes the outcome from here.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::PlayOptions;
use super::confirmations::Confirmations;
use crate::agent::host::protocol::Answer;
use crate::files::agent::AgentFile;
use crate::files::snapshot::{Contents, Snapshot};
use crate::script::Script;
use crate::timeline::LineRange;

/// A hash of how a call opens and of every step up to one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StepsHash(u64);

impl StepsHash {
    pub fn then(self, next: &impl Serialize) -> StepsHash {
        let mut hasher = DefaultHasher::new();
        (self.0, serde_json::to_vec(next).ok()).hash(&mut hasher);
        StepsHash(hasher.finish())
    }
}

/// What a play leaves for others to replay. Cloning shares it.
#[derive(Clone, Debug, Default)]
pub struct Outcomes {
    /// A step runs at most one hook or tool, so its start is enough of a key.
    pub(super) answers: imbl::HashMap<StepsHash, Answer>,
    /// What the views rendered after each step.
    pub(super) renders: imbl::HashMap<StepsHash, Arc<Answer>>,
    /// The steps whose restored state renders differently from the played one.
    pub(super) lost: imbl::HashSet<StepsHash>,
    /// The agent that was played, with its code and views. Only a timeline's copy has it.
    pub(super) source: Option<(AgentFile, Snapshot)>,
}

impl Outcomes {
    pub fn is_empty(&self) -> bool {
        self.answers.is_empty()
    }

    pub fn has_lost_state(&self) -> bool {
        !self.lost.is_empty()
    }
}

/// The outcomes of an agent's hooks and tools, with the sources that they hold for.
#[derive(Default)]
pub struct OutcomeCache {
    /// The agent's code and data when the outcomes came about. Views are not among them.
    pub code: Snapshot,
    /// The views that the outcomes' renders are of.
    pub views: Snapshot,
    pub inline_view: Option<LineRange>,
    pub outcomes: Outcomes,
    /// The calls in which code has run since the views were last saved. Each is rehearsed at the next save.
    pub unrehearsed: Vec<(Arc<Script>, PlayOptions)>,
    /// The play at hand has other code or views than the outcomes' renders.
    pub has_other_sources: bool,
    /// A saved view reads something outside the fields, which no earlier view could show to be lost.
    pub has_unrehearsed_reads: bool,
    /// A view reads the clock or chance.
    pub is_unstable: bool,
    /// The outcomes are those of other code, and what is not among them must not run.
    pub is_borrowed: bool,
    /// These outlast the outcomes.
    pub confirmations: Confirmations,
}

impl OutcomeCache {
    pub fn borrowed(outcomes: Outcomes) -> OutcomeCache {
        OutcomeCache {
            outcomes,
            is_borrowed: true,
            ..OutcomeCache::default()
        }
    }

    /// Keeps the outcomes only if the code and data are what they were, and says whether they are.
    pub fn follow(&mut self, now: &Snapshot, inline_view: Option<&LineRange>) -> bool {
        if self.is_borrowed {
            return true;
        }
        let is_same = self.code.files().all(|file| {
            let before = code_lines(file, self.code.get(file), self.inline_view.as_ref());
            before == code_lines(file, now.get(file), inline_view)
        });
        let files: Vec<_> = self.code.files().cloned().collect();
        if is_same {
            // An inline view may have changed, and with it the lines that it takes.
            for file in files {
                self.code.set(&file, now.get(&file).cloned().flatten());
            }
        } else {
            self.forget_outcomes();
        }
        self.inline_view = inline_view.cloned();
        is_same && !self.outcomes.is_empty()
    }

    pub fn forget_outcomes(&mut self) {
        self.code = Snapshot::default();
        self.outcomes = Outcomes::default();
        self.is_unstable = false;
        self.has_unrehearsed_reads = false;
        self.forget_renders();
    }

    pub fn forget_renders(&mut self) {
        self.views = Snapshot::default();
        self.outcomes.renders.clear();
        self.unrehearsed.clear();
    }

    /// The outcomes, for another copy of this agent to replay.
    pub fn lend(&self, agent: &AgentFile) -> Outcomes {
        let mut sources = self.code.clone();
        for file in self.views.files() {
            sources.set(file, self.views.get(file).cloned().flatten());
        }
        Outcomes {
            source: Some((agent.clone(), sources)),
            ..self.outcomes.clone()
        }
    }
}

/// The file's lines, without a template that is written among them.
fn code_lines<'c>(
    file: &Path,
    contents: Option<&'c Contents>,
    inline_view: Option<&LineRange>,
) -> Option<Vec<&'c [u8]>> {
    let bytes = contents?.as_ref()?;
    let view = inline_view.filter(|view| view.file == file);
    let is_view = |line: u32| view.is_some_and(|view| (view.first..=view.last).contains(&line));
    let numbered = bytes.split(|byte| *byte == b'\n').zip(1..);
    Some(
        numbered
            .filter(|(_, line)| !is_view(*line))
            .map(|(text, _)| text)
            .collect(),
    )
}
