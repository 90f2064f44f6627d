//! What went wrong in the agent's code, as a host tells it. cutline gives it a rule, which makes it a `Problem`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::{Place, Problem, Rule, limits};

/// An error in the agent's code, with its place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    pub hint: Option<String>,
}

/// Whether a fault is a bug, an error that the author meant, or a limit that was met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    #[default]
    Broken,
    Meant,
    Timeout,
    /// Whatever was running, its rule is `network-refused`.
    NetworkRefused,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Fault {
            message: message.into(),
            ..Fault::default()
        }
    }

    /// One that the agent's author threw on purpose.
    pub fn meant(message: impl Into<String>) -> Self {
        Fault {
            kind: FaultKind::Meant,
            ..Fault::new(message)
        }
    }

    pub fn hint(mut self, hint: &str) -> Self {
        self.hint = Some(hint.to_owned());
        self
    }

    /// Gives the fault a place, unless it has one already.
    pub fn or_at(self, place: Option<Place>) -> Self {
        match place {
            Some(place) if self.file.is_none() => self.at(&place.file, Some(place.line)),
            _ => self,
        }
    }

    pub fn timeout(limit: Duration) -> Self {
        let message = format!(
            "no answer within the limit of {} s: is there an endless loop?",
            limit.as_secs_f64()
        );
        let hint = Some("if it is only slow, raise --timeout".to_owned());
        Fault {
            kind: FaultKind::Timeout,
            hint,
            ..Fault::new(message)
        }
    }

    pub fn out_of_memory() -> Self {
        Fault::new(format!(
            "out of memory: the limit is {} MB",
            limits::HOST_MEMORY / limits::MB
        ))
    }

    pub fn at(self, file: &Path, line: Option<u32>) -> Self {
        Fault {
            file: Some(file.to_owned()),
            line,
            ..self
        }
    }

    pub fn into_problem(self, rule: Rule) -> Problem {
        let rule = match self.kind {
            FaultKind::NetworkRefused => Rule::NetworkRefused,
            _ => rule,
        };
        Problem {
            file: self.file,
            line: self.line,
            hint: self.hint,
            ..Problem::new(rule, self.message)
        }
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Fault {
            kind: FaultKind::Broken,
            message: problem.message,
            file: problem.file,
            line: problem.line,
            hint: problem.hint,
        }
    }
}

/// A fault that did not stop the request, with the rule to report it under.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub rule: Rule,
    #[serde(flatten)]
    pub fault: Fault,
}
