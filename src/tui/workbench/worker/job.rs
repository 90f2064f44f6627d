//! What goes to the worker, and what comes back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use crate::agent::call::PlayOptions;
use crate::base::{Cancel, Problem};
use crate::billing::Overrides;
use crate::files::agent::AgentFile;
use crate::files::project::CallRef;
use crate::files::trust::Permission;
use crate::review::coverage::Coverage;
use crate::script::Script;
use crate::tui::highlight::Colours;
use crate::tui::scene::Scene;
use crate::tui::shell::Waker;

/// All that a timeline is a function of.
///
/// Events are counted, not flagged, because the worker skips a job when a newer one is waiting.
#[derive(Clone)]
pub struct Inputs {
    pub agent: AgentFile,
    pub permission: Permission,
    pub call: Option<CallRef>,
    pub script: Arc<Script>,
    pub options: PlayOptions,
    /// How many times the files have changed.
    pub saves: u64,
    /// How many times the user has asked for hooks and tools to run again.
    pub reruns: u64,
    /// How many times the user has let `confirm` tools run again.
    pub confirmations: u64,
}

impl Inputs {
    pub fn play_alike(&self, other: &Inputs) -> bool {
        self.agent == other.agent
            && self.permission == other.permission
            && self.call == other.call
            && Arc::ptr_eq(&self.script, &other.script)
            && self.options == other.options
            && self.saves == other.saves
            && self.reruns == other.reruns
            && self.confirmations == other.confirmations
    }
}

/// A request to the worker to play and bill a call.
pub struct Job {
    pub id: u64,
    pub inputs: Inputs,
    pub overrides: Overrides,
    /// The step that is shown first.
    pub cursor: usize,
    pub wants_coverage: bool,
    pub cancel: Cancel,
}

/// The text of each file that the play read.
pub type SourceTexts = BTreeMap<PathBuf, Arc<str>>;

/// What came of a job.
pub struct JobResult {
    pub job: u64,
    /// As in the job's inputs.
    pub saves: u64,
    pub scene: Result<Arc<Scene>, Problem>,
    pub sources: Arc<SourceTexts>,
}

/// What another thread tells the workbench.
pub enum WorkerMessage {
    Played(JobResult),
    /// Nothing was run, as the agent is not sandboxed and the user has not been asked.
    NeedsPermission {
        job: u64,
    },
    Covered {
        job: u64,
        coverage: Coverage,
    },
    /// How many files are watched, or why they have to be polled.
    Watching(Result<usize, String>),
    FilesChanged,
    Coloured(Colours),
}

/// Sends a message to the workbench, and wakes it.
#[derive(Clone)]
pub struct Mailbox {
    pub sender: mpsc::Sender<WorkerMessage>,
    pub waker: Waker,
}

impl Mailbox {
    pub fn post(&self, message: WorkerMessage) {
        let _ = self.sender.send(message);
        self.waker.wake();
    }
}
