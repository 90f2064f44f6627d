//! `cutline check --live`: plays every call that expects something of the model against fresh replies.

use super::checked::{CallProblem, Checked};
use super::kept::KeptRuns;
use super::live_results::{CallResult, LiveResults, once_each};
use super::{Calls, CheckArgs};
use crate::base::{Problem, Rule};
use crate::cli::trials::Trials;
use crate::files::agent::AgentFile;
use crate::live::AskError;

/// The calls that are to be checked against a real model.
pub struct LiveCheck<'a> {
    trials: Trials<'a>,
    repeat: usize,
    kept: Option<KeptRuns>,
}

impl<'a> LiveCheck<'a> {
    /// Finds the calls to play, and refuses a missing key before any of the agents' code has run.
    pub fn plan(
        args: &'a CheckArgs,
        agents: &[AgentFile],
        calls: &[Calls],
    ) -> Result<LiveCheck<'a>, Problem> {
        let mut trials = Trials::new(&args.live, &args.play, args.overrides());
        for (agent, calls) in agents.iter().zip(calls) {
            let readable = calls.iter().filter_map(|(call, script)| {
                let script = script.as_ref().ok()?;
                Some((call.name(Some(script)), script))
            });
            trials.add(agent, readable)?;
        }
        Ok(LiveCheck {
            trials,
            repeat: args.live.repeat.unwrap_or(1).into(),
            kept: args.keep.as_deref().map(KeptRuns::in_folder).transpose()?,
        })
    }

    pub fn run(self, checked: &mut Checked) {
        let played = self.trials.run(self.repeat, &|call, run| match &self.kept {
            Some(kept) => kept.keep_if_failed(call, run),
            None => Ok(()),
        });
        let mut results = Vec::new();
        for (call, sides) in self.trials.calls.iter().zip(&played.runs) {
            for problem in once_each(&sides[0]) {
                checked.could_not_run |= problem.rule == Rule::NotJudged;
                checked.add(CallProblem {
                    call: Some(call.name.clone()),
                    ..problem.into()
                });
            }
            results.push(CallResult::of(call, &sides[0], self.repeat));
        }
        match &played.halt {
            Some(AskError::Failed(problem)) if problem.rule == Rule::OverBudget => {
                checked.add(Problem::clone(problem).into());
            }
            Some(AskError::Failed(problem)) => checked.cannot_run(Problem::clone(problem)),
            Some(AskError::Cancelled) | None => {}
        }
        let spent = played.spent;
        checked.live = Some(LiveResults {
            calls: results,
            kept: self.kept.map(KeptRuns::into_paths).unwrap_or_default(),
            requests: spent.requests,
            spent: spent.dollars_if_known(),
            spent_in_words: spent.to_string(),
            was_cancelled: played.halt == Some(AskError::Cancelled),
        });
    }
}
