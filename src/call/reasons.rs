//! Why a block was resent.

use super::Timeline;
use crate::script::{BlockName, Kind};

impl Timeline {
    /// A few words on why the block was resent at this step, if it was.
    pub fn why_resent(&self, index: usize, name: BlockName) -> Option<String> {
        let frame = &self.frames[index];
        if !frame.resent.contains(&name) {
            return None;
        }
        let Some(before) = self.before(index) else {
            return Some("the call opens".to_owned());
        };
        let mut reasons = Vec::new();
        if name == BlockName::Tools {
            for (verb, now, then) in [("opened", frame, before), ("closed", before, frame)] {
                let names: Vec<_> = now
                    .open_tools
                    .iter()
                    .filter(|tool| !then.open_tools.contains(tool))
                    .cloned()
                    .collect();
                reasons.extend((!names.is_empty()).then(|| format!("{} {verb}", names.join(", "))));
            }
            reasons.push(
                if self.text_changed(index, name) {
                    "its text changed"
                } else {
                    "same text"
                }
                .to_owned(),
            );
            return Some(reasons.join(" · "));
        }
        match frame.kind {
            Kind::Channel => reasons.push(format!(
                "the call moved to {}/{}",
                frame.channel, frame.medium
            )),
            Kind::Recall => reasons.push("memory recalled a fact".to_owned()),
            Kind::Claim => reasons.push("a page claimed the call".to_owned()),
            _ => {}
        }
        // A write in place shows only at the next render, which may be some steps later.
        let mut earlier = (0..index).rev().take(50).map(|step| &self.frames[step]);
        let as_rendered = earlier
            .find(|earlier| earlier.resent.contains(&name))
            .filter(|_| frame.state == before.state && reasons.is_empty());
        let fields: Vec<_> = frame
            .state
            .changed_since(&as_rendered.unwrap_or(before).state)
            .collect();
        reasons.extend((!fields.is_empty()).then(|| format!("{} changed", fields.join(", "))));
        if reasons.is_empty() {
            let turn = if frame.kind == Kind::Caller {
                "the caller's turn landed"
            } else {
                "it was rendered again"
            };
            reasons.push(turn.to_owned());
        }
        Some(reasons.join(" · "))
    }
}
