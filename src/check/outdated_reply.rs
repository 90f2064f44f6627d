//! `outdated-reply`: a real model's reply answers a prompt that has changed since.

use crate::base::{Problem, Rule};
use crate::billing::Ledger;
use crate::call::Timeline;

pub fn find(timeline: &Timeline, ledger: Option<&Ledger>) -> Vec<(usize, Problem)> {
    let Some(ledger) = ledger else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for (index, entry) in ledger.steps.iter().enumerate() {
        if entry.outdated && !timeline.frames[index].same_reply {
            let message = "the prompt has changed since the model gave this reply";
            let hint = "ask again, with `R` in the workbench or with `cutline live`";
            problems.push((index, Problem::new(Rule::OutdatedReply, message).hint(hint)));
        }
    }
    problems
}
