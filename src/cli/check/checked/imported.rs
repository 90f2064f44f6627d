//! The problems of imported calls. Each is said once however many calls have it, and none is quoted in a pull request.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{CallProblem, Checked};
use crate::base::Problem;
use crate::files::project::is_among_imported;

const HIDDEN: &str = "an imported call has this problem, and its words are left out here";

/// The imported calls that have been checked.
#[derive(Default)]
pub struct ImportedCalls {
    names: HashSet<String>,
    files: HashSet<PathBuf>,
    /// By a problem without its place in a call, where it is listed and the last call that had it.
    listed: HashMap<Problem, (usize, Option<String>)>,
}

impl ImportedCalls {
    pub fn add(&mut self, name: &str, file: &Path) {
        self.names.insert(name.to_owned());
        self.files.insert(file.to_owned());
    }

    /// True if an earlier imported call had the same, whose count then goes up.
    pub fn is_repeat(&mut self, finding: &CallProblem, problems: &mut [CallProblem]) -> bool {
        let key = self.key_of(finding);
        let Some((index, last_call)) = key.and_then(|key| self.listed.get_mut(&key)) else {
            return false;
        };
        if *last_call != finding.call {
            last_call.clone_from(&finding.call);
            *problems[*index].imported_calls.get_or_insert(0) += 1;
        }
        true
    }

    /// Takes note of the problem that has just been listed.
    pub fn note_last(&mut self, problems: &mut [CallProblem]) {
        let index = problems.len() - 1;
        if let Some(key) = self.key_of(&problems[index]) {
            problems[index].imported_calls = Some(1);
            self.listed
                .insert(key, (index, problems[index].call.clone()));
        }
    }

    /// An error in a call's file is its author's to mend there, so each keeps its place.
    fn key_of(&self, finding: &CallProblem) -> Option<Problem> {
        let problem = &finding.problem;
        let is_in_the_call = self.is_in_a_call(problem);
        let is_imported = finding
            .call
            .as_ref()
            .is_some_and(|name| self.names.contains(name));
        let keeps_its_place = !is_in_the_call || problem.is_error();
        is_imported.then(|| Problem {
            file: problem.file.clone().filter(|_| keeps_its_place),
            line: problem.line.filter(|_| keeps_its_place),
            hint: None,
            ..problem.clone()
        })
    }

    fn is_in_a_call(&self, problem: &Problem) -> bool {
        let file = problem.file.as_deref();
        file.is_some_and(|file| self.files.contains(file) || is_among_imported(file))
    }
}

impl Checked {
    /// Leaves of an imported call's problem its rule, its line in the agent and a count.
    pub fn hide_imported_calls(&mut self) {
        for finding in &mut self.problems {
            let is_in_the_call = self.imported.is_in_a_call(&finding.problem);
            if !is_in_the_call && finding.imported_calls.is_none() {
                continue;
            }
            let hidden = Problem {
                severity: finding.problem.severity,
                ..Problem::new(finding.problem.rule, HIDDEN)
            };
            let place = finding.problem.place().filter(|_| !is_in_the_call);
            let hidden = hidden
                .or_at(place.as_ref())
                .hint("run `cutline check` where the call is");
            *finding = CallProblem {
                imported_calls: finding.imported_calls.or(Some(1)),
                ..hidden.into()
            };
        }
        let runs = self.live.iter_mut().flat_map(|live| &mut live.calls);
        let runs = runs.filter(|result| self.imported.names.contains(&result.call));
        for (result, number) in runs.zip(1..) {
            result.call = format!("imported call {number}");
            result.not_checked.clear();
        }
    }
}
