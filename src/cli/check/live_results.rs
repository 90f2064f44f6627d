//! What `cutline check --live` reports of its runs.

use serde::Serialize;

use crate::base::{Problem, words};

/// The `live` key of the command's JSON.
#[derive(Serialize)]
pub struct LiveResults {
    pub calls: Vec<CallResult>,
    pub requests: usize,
    /// Null if a model had no price.
    pub spent: Option<f64>,
    #[serde(skip)]
    pub spent_in_words: String,
    #[serde(skip)]
    pub was_cancelled: bool,
}

/// How many live runs of one call passed.
#[derive(Serialize)]
pub struct CallResult {
    pub agent: String,
    pub call: String,
    pub passed: usize,
    /// The runs that came to an end. A budget or a fault may have left others out.
    pub runs: usize,
    /// The runs that were asked for, or 0 if nothing of the call can be checked.
    pub repeat: usize,
    pub not_checked: Vec<String>,
}

impl LiveResults {
    /// A line for each call, and one for what was spent.
    pub fn lines(&self) -> Vec<String> {
        if self.calls.is_empty() {
            return vec!["live: no call or golden expects anything of the model".to_owned()];
        }
        let mut lines = Vec::new();
        for result in &self.calls {
            let mut parts = Vec::new();
            if result.runs > 0 {
                parts.push(format!("{} of {} passed", result.passed, result.runs));
            }
            if result.runs < result.repeat {
                parts.push(format!(
                    "{} of {} not run",
                    result.repeat - result.runs,
                    result.repeat
                ));
            }
            if !result.not_checked.is_empty() {
                parts.push(format!("not checked: {}", result.not_checked.join(", ")));
            }
            lines.push(format!(
                "{} · {}: {}",
                result.agent,
                result.call,
                parts.join("; ")
            ));
        }
        lines.push(format!("live: {}", self.spent_in_words));
        lines
    }
}

/// Each fault of a call's runs once, with the number of runs that had it.
pub fn once_each(runs: &[Vec<Problem>]) -> Vec<Problem> {
    let is_same =
        |one: &Problem, other: &Problem| one.message == other.message && one.line == other.line;
    let mut distinct: Vec<&Problem> = Vec::new();
    for problem in runs.iter().flatten() {
        if !distinct.iter().any(|known| is_same(known, problem)) {
            distinct.push(problem);
        }
    }
    let counted = |problem: &Problem| {
        let having = runs
            .iter()
            .filter(|run| run.iter().any(|other| is_same(other, problem)));
        let share = format!(
            "{} of {}",
            having.count(),
            words::counted(runs.len(), "live run")
        );
        Problem {
            message: format!("{}, in {share}", problem.message),
            ..problem.clone()
        }
    };
    distinct.into_iter().map(counted).collect()
}
