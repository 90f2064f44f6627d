//! `outdated-reply`: a real model's reply answers a prompt that has changed since. It is said once for a call.

use crate::base::{Problem, Rule};
use crate::billing::Ledger;
use crate::timeline::Timeline;

pub fn find(timeline: &Timeline, _: Option<&Ledger>) -> Vec<(usize, Problem)> {
    let replies = timeline.frames.iter().enumerate().filter(|(index, frame)| {
        let is_live = timeline
            .script
            .step(*index)
            .is_some_and(|step| step.live.is_some());
        is_live && !frame.same_reply
    });
    let (outdated, current): (Vec<_>, Vec<_>) = replies.partition(|(_, frame)| frame.is_outdated);
    let Some(&(first, _)) = outdated.first() else {
        return Vec::new();
    };
    let mut message = "the prompt has changed since the model gave this reply".to_owned();
    if outdated.len() > 1 {
        message += &format!(" and {} more", outdated.len() - 1);
    }
    // A call file keeps one hash of the whole prompt, so only which replies still hold tells where the change is.
    message += match current.last() {
        None if outdated.len() == 1 => "",
        None => {
            ", so most likely in what they all read: a static block, a tool's definition or the date"
        }
        Some((last, _)) if *last < first => {
            ", in the view or the history at this step, as earlier replies still hold"
        }
        Some(_) => ", in the view or the open tools, as later replies still hold",
    };
    let hint = "ask again, with `R` in the workbench or with `cutline live`";
    vec![(first, Problem::new(Rule::OutdatedReply, message).hint(hint))]
}
