//! A real call as a script, with what else its export knows.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::evidence::{Agreement, Evidence};
use super::left_out::LeftOut;
use crate::api::Usage;
use crate::billing::Ledger;
use crate::script::{Action, Kind, Script, Step};
use crate::timeline::Timeline;

/// One conversation of an export or a log.
#[derive(Default)]
pub struct RealCall {
    /// What its file is to be called, without the ending.
    pub name: String,
    /// Where it starts.
    pub file: PathBuf,
    pub line: u32,
    pub script: Script,
    /// The model that answered, where that is known.
    pub model: Option<String>,
    /// For an export that has no usage for each request.
    pub whole_usage: Option<Usage>,
    pub left_out: BTreeMap<LeftOut, usize>,
    /// What the model read, each with the index in `script.steps` of the reply that it gave.
    pub(super) evidence: Vec<(usize, Evidence)>,
    /// The indexes of the `agent` steps whose words no model wrote.
    pub(super) unasked: Vec<usize>,
}

impl RealCall {
    /// An app asks its model at each turn, and says its fixed lines by itself.
    pub(super) fn fit_to_an_app(&mut self) {
        let mut kept: Vec<Step> = Vec::new();
        let mut new_indexes = Vec::new();
        for (index, step) in std::mem::take(&mut self.script.steps)
            .into_iter()
            .enumerate()
        {
            new_indexes.push(kept.len());
            let is_a_wait = |step: &&mut Step| step.action.kind() == Kind::Wait;
            let last = kept.iter_mut().rfind(|step| !is_a_wait(step));
            let left_out = match (last.map(|last| &mut last.action), &step.action) {
                _ if self.unasked.contains(&index) => LeftOut::UnaskedWords,
                _ if !step.action.kind().is_for_apps() => LeftOut::NotForApps,
                (Some(Action::Caller { caller: said }), Action::Caller { caller }) => {
                    said.extend([" ", caller]);
                    // The turn lands when its last words do.
                    let turn = kept
                        .iter()
                        .rposition(|step| step.action.kind() == Kind::Caller);
                    kept[turn.unwrap_or(0)..].rotate_left(1);
                    LeftOut::JoinedTurn
                }
                _ => {
                    kept.push(step);
                    continue;
                }
            };
            *self.left_out.entry(left_out).or_default() += 1;
        }
        for (reply, _) in &mut self.evidence {
            *reply = new_indexes.get(*reply).copied().unwrap_or(kept.len());
        }
        self.script.steps = kept;
    }

    /// Adds this call's steps to the counts, which go by the name of the prompt's part.
    pub fn compare_prompts(
        &self,
        timeline: &Timeline,
        ledger: &Ledger,
        counts: &mut BTreeMap<&'static str, Agreement>,
    ) {
        // Steps count from 1, so a reply's index is the number of the step before it, which has its request.
        for (step, evidence) in &self.evidence {
            let count = counts.entry(evidence.part()).or_default();
            count.of += 1;
            count.same += usize::from(
                evidence.holds(&timeline.frames[*step], &ledger.at(*step).exchange.request),
            );
        }
    }
}
