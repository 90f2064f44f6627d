//! What `cutline check` has found, which is also its JSON.

mod imported;

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Serialize;

use self::imported::ImportedCalls;
use super::live_results::LiveResults;
use crate::base::{Place, Problem, Severity, words};
use crate::diff::changes::Change;
use crate::diff::transcript::Drift;
use crate::review::coverage::CoverageCounts;

/// The result of a whole `cutline check`.
#[derive(Default, Serialize)]
pub struct Checked {
    pub version: u32,
    pub problems: Vec<CallProblem>,
    pub agents: Vec<AgentSummary>,
    /// The transcripts that `--update` changed.
    pub written: Vec<PathBuf>,
    /// With `--live`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<LiveResults>,
    #[serde(skip)]
    pub could_not_run: bool,
    #[serde(skip)]
    pub imported: ImportedCalls,
    #[serde(skip)]
    seen: HashSet<(Problem, Option<String>)>,
}

/// A problem, with the first call and step that have it.
#[derive(Serialize)]
pub struct CallProblem {
    #[serde(flatten)]
    pub problem: Problem,
    pub call: Option<String>,
    pub step: Option<usize>,
    /// How many imported calls have it, if the first is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported_calls: Option<usize>,
    /// This and the next two come with drift from a transcript.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(skip)]
    pub change: Option<Change>,
    #[serde(skip)]
    pub source: Option<Place>,
}

/// How many calls one agent has, and what they cover.
#[derive(Serialize)]
pub struct AgentSummary {
    pub agent: String,
    pub calls: usize,
    pub coverage: CoverageCounts,
}

impl From<Problem> for CallProblem {
    fn from(problem: Problem) -> Self {
        CallProblem {
            problem,
            call: None,
            step: None,
            imported_calls: None,
            diff: None,
            change: None,
            source: None,
        }
    }
}

impl From<Drift> for CallProblem {
    fn from(drift: Drift) -> Self {
        let first = &drift.change.showings[0];
        CallProblem {
            call: Some(first.call.name.to_string()),
            step: Some(first.steps.start),
            imported_calls: None,
            diff: Some(drift.diff()),
            problem: drift.problem,
            change: Some(drift.change),
            source: drift.source,
        }
    }
}

impl CallProblem {
    /// Where in which call it arose, such as `a-moved-visit, step 3`.
    pub fn context(&self) -> Option<String> {
        if let Some(change) = &self.change {
            return Some(change.steps_in_words());
        }
        let step = self.step.map(|step| format!("step {step}"));
        let mut parts: Vec<_> = self.call.iter().cloned().chain(step).collect();
        match (self.imported_calls, &self.call) {
            (Some(count), None) => parts.push(words::counted(count, "imported call")),
            (Some(count @ 2..), _) => parts.push(format!(
                "and {}",
                words::counted(count - 1, "more imported call")
            )),
            _ => {}
        }
        Some(parts.join(", ")).filter(|context| !context.is_empty())
    }
}

impl Checked {
    /// Adds the finding, unless an earlier call had the same.
    pub fn add(&mut self, finding: CallProblem) {
        if self.imported.is_repeat(&finding, &mut self.problems) {
            return;
        }
        // A hint may have the price in one call.
        let fault = Problem {
            hint: None,
            ..finding.problem.clone()
        };
        if self.seen.insert((fault, finding.diff.clone())) {
            self.problems.push(finding);
            self.imported.note_last(&mut self.problems);
        }
    }

    pub fn cannot_run(&mut self, problem: Problem) {
        self.could_not_run = true;
        self.add(problem.into());
    }

    pub fn count(&self, severity: Severity) -> usize {
        let severities = self.problems.iter().map(|finding| finding.problem.severity);
        severities.filter(|own| *own == severity).count()
    }

    pub fn live_lines(&self, has_details: bool) -> Vec<String> {
        let lines = self.live.as_ref().map(|live| live.lines(has_details));
        lines.unwrap_or_default()
    }

    /// `1 error, 0 warnings, 2 notes`
    pub fn counts_in_words(&self) -> String {
        let severities = [Severity::Error, Severity::Warning, Severity::Note];
        severities
            .map(|severity| words::counted(self.count(severity), &severity.to_string()))
            .join(", ")
    }
}

impl AgentSummary {
    /// `1 call, 3 of 4 view lines rendered, 1 of 1 tools opened`
    pub fn in_words(&self) -> String {
        let coverage = &self.coverage;
        let mut parts = vec![words::counted(self.calls, "call")];
        if coverage.view_lines > 0 {
            parts.push(format!(
                "{} of {} view lines rendered",
                coverage.rendered, coverage.view_lines
            ));
        }
        parts.push(format!(
            "{} of {} tools opened",
            coverage.opened, coverage.tools
        ));
        parts.join(", ")
    }
}
