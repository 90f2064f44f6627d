//! Why a block was resent, in a few words for the screen and the page.

use super::{Frame, Part, Timeline};
use crate::script::{BlockName, Kind};

/// How far back to look for the render that a change in place came after. It keeps the cost of
/// drawing a step the same in any call.
const STEPS_LOOKED_BACK: usize = 50;

impl Timeline {
    /// `None` if the block was not resent at this step.
    pub fn why_resent(&self, index: usize, part: impl Into<Part>) -> Option<String> {
        let part = part.into();
        if !self.is_resent(index, part) {
            return None;
        }
        let reasons = match (self.before(index), part) {
            (None, Part::Block(_)) => vec!["the call opens".to_owned()],
            (None, _) => vec!["the conversation opens".to_owned()],
            (Some(before), Part::TOOLS) => self.reasons_for_tools(index, before),
            (Some(before), Part::Block(name)) => self.reasons_for_text(index, before, name),
            (Some(_), _) if self.handoff_at(index).is_some() => {
                let speaker = self.handoff_at(index).unwrap_or_default();
                vec![format!("the call was handed to {speaker}")]
            }
            (Some(before), _) if before.blocks.text(part).is_empty() => {
                vec!["it is sent for the first time".to_owned()]
            }
            (Some(_), _) => vec!["it differs from the request before".to_owned()],
        };
        Some(reasons.join(" · "))
    }

    fn reasons_for_tools(&self, index: usize, before: &Frame) -> Vec<String> {
        let frame = &self.frames[index];
        let mut reasons = Vec::new();
        for (verb, with, without) in [("opened", frame, before), ("closed", before, frame)] {
            let mut names = with.open_tools.to_vec();
            names.retain(|tool| !without.open_tools.contains(tool));
            if !names.is_empty() {
                reasons.push(format!("{} {verb}", names.join(", ")));
            }
        }
        if self.text_changed(index, BlockName::Tools) {
            reasons.push("its text changed".to_owned());
        }
        if reasons.is_empty() {
            reasons.push("it was rendered again".to_owned());
        }
        reasons
    }

    fn reasons_for_text(&self, index: usize, before: &Frame, name: BlockName) -> Vec<String> {
        let frame = &self.frames[index];
        let mut reasons = match frame.kind {
            Kind::Channel => vec![format!(
                "the call moved to {}/{}",
                frame.channel, frame.medium
            )],
            Kind::Recall => vec!["memory recalled a fact".to_owned()],
            Kind::Claim => vec!["a page claimed the call".to_owned()],
            _ => Vec::new(),
        };
        let mut earlier = before;
        if reasons.is_empty() && frame.state == before.state {
            // A field that is changed in place shows only at the next render, some steps later.
            earlier = self.last_resent(index, name).unwrap_or(before);
        }
        let fields: Vec<_> = frame.state.changed_since(&earlier.state).collect();
        if !fields.is_empty() {
            reasons.push(format!("{} changed", fields.join(", ")));
        }
        if reasons.is_empty() {
            let reason = match frame.kind {
                Kind::Caller => "the caller's turn landed",
                _ => "it was rendered again",
            };
            reasons.push(reason.to_owned());
        }
        reasons
    }

    fn last_resent(&self, index: usize, name: BlockName) -> Option<&Frame> {
        let steps = (0..index).rev().take(STEPS_LOOKED_BACK);
        steps
            .map(|step| &self.frames[step])
            .find(|frame| frame.resent.contains(&name))
    }
}
