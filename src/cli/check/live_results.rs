//! What `cutline check --live` reports of its runs.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::{Problem, words};
use crate::cli::trials::TrialCall;
use crate::live::{Passes, Run, faults_of};

/// The `live` key of the command's JSON.
#[derive(Serialize)]
pub struct LiveResults {
    pub calls: Vec<CallResult>,
    /// The files that `--keep` wrote.
    pub kept: Vec<PathBuf>,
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
    #[serde(flatten)]
    pub passes: Passes,
    /// The runs that were asked for, or 0 if nothing of the call can be checked.
    pub repeat: usize,
    pub not_checked: Vec<String>,
    pub judged: Vec<ClaimResult>,
}

/// What the judge made of one sentence.
#[derive(Serialize)]
pub struct ClaimResult {
    sentence: String,
    line: Option<u32>,
    /// One for each run that reached the end of the call.
    answers: Vec<JudgesAnswer>,
}

#[derive(Serialize)]
struct JudgesAnswer {
    /// Null if it was not checked.
    holds: Option<bool>,
    reason: String,
}

impl CallResult {
    pub fn of(call: &TrialCall, runs: &[Run], repeat: usize) -> CallResult {
        let mut claims: Vec<ClaimResult> = Vec::new();
        for (index, judged) in runs.iter().flat_map(|run| run.judged.iter().enumerate()) {
            if index == claims.len() {
                claims.push(ClaimResult {
                    sentence: judged.claim.clone(),
                    line: judged.place.as_ref().map(|place| place.line),
                    answers: Vec::new(),
                });
            }
            claims[index].answers.push(JudgesAnswer {
                holds: judged.judgement.holds,
                reason: judged.judgement.reason.clone(),
            });
        }
        CallResult {
            agent: call.sides[0].agent.slug.clone(),
            call: call.name.clone(),
            passes: Passes::of(runs),
            repeat: if call.trial.needs_the_model() {
                repeat
            } else {
                0
            },
            not_checked: call.trial.not_checked(),
            judged: claims,
        }
    }

    fn in_words(&self) -> String {
        let Passes {
            passed,
            runs,
            not_judged,
        } = self.passes;
        let mut parts = Vec::new();
        if runs > not_judged {
            parts.push(format!("{passed} of {runs} passed"));
        }
        if not_judged > 0 {
            parts.push(format!("{not_judged} of {runs} not checked"));
        }
        if runs < self.repeat {
            parts.push(format!("{} of {} not run", self.repeat - runs, self.repeat));
        }
        if !self.not_checked.is_empty() {
            parts.push(format!("not checked: {}", self.not_checked.join(", ")));
        }
        format!("{} · {}: {}", self.agent, self.call, parts.join("; "))
    }
}

impl ClaimResult {
    /// With the reason of the first run in which it held. The other runs' reasons are in their problems.
    fn where_it_held(&self) -> Option<String> {
        let held = || self.answers.iter().filter(|one| one.holds == Some(true));
        Some(format!(
            "✓ \"{}\", in {} of {}: {}",
            words::clip(&self.sentence, 200),
            held().count(),
            self.answers.len(),
            held().next()?.reason
        ))
    }
}

impl LiveResults {
    /// A line for each call, and one for what was spent. The details are for a terminal: reasons and files.
    pub fn lines(&self, has_details: bool) -> Vec<String> {
        if self.calls.is_empty() {
            return vec!["live: no call or golden expects anything of the model".to_owned()];
        }
        let mut lines = Vec::new();
        for result in &self.calls {
            lines.push(result.in_words());
            if has_details {
                lines.extend(result.judged.iter().filter_map(ClaimResult::where_it_held));
            }
        }
        if has_details {
            let kept = self.kept.iter();
            lines.extend(kept.map(|path| format!("kept {}", words::shown_path(path))));
        }
        lines.push(format!("live: {}", self.spent_in_words));
        lines
    }
}

/// Each problem of a call's runs once, with the number of runs that had it in its message.
pub fn once_each(runs: &[Run]) -> Vec<Problem> {
    let all = words::counted(runs.len(), "live run");
    let counted = |(problem, having): (&Problem, usize)| Problem {
        message: format!("{}, in {having} of {all}", problem.message),
        ..problem.clone()
    };
    faults_of(runs).into_iter().map(counted).collect()
}
