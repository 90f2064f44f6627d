//! Names the first part in which a request differs from an earlier one.

use std::collections::HashSet;

use super::fork::is_edit_of;
use super::{Cause, Difference, Miss, MissFinder};
use crate::billing::cache::Sent;
use crate::billing::segment::{Section, Segment, SegmentKind};
use crate::billing::weighed::{WeighedRequest, tokens};
use crate::script::BlockName;
use crate::timeline::Part;

impl MissFinder<'_> {
    /// How much of what the earlier request left cached this one still has. Where the history was rewritten, its new
    /// messages, such as a summary, were never in the cache.
    pub(super) fn still_sent(&self, earlier: &Sent) -> u64 {
        let (ours, theirs) = (self.request, &*earlier.request);
        let shared = ours.shared_segments(theirs);
        if shared < ours.start_of(Section::Messages) {
            return earlier.cached;
        }
        let cached: HashSet<u64> = (shared..theirs.len())
            .take_while(|index| theirs.tokens_at(*index) < earlier.cached)
            .filter_map(|index| Some(theirs.segment(index)?.fingerprint))
            .collect();
        let kept_weight = |index: usize| {
            let segment = ours.segment(index)?;
            if cached.contains(&segment.fingerprint) {
                return Some(segment.weight);
            }
            let old = theirs.segment(index)?;
            let is_edited = old.kind == segment.kind
                && cached.contains(&old.fingerprint)
                && is_edit_of(&segment.text, &old.text);
            is_edited.then_some(segment.weight)
        };
        let kept: u64 = (shared..ours.len()).filter_map(kept_weight).sum();
        tokens(ours.weight_at(shared) + kept).min(earlier.cached)
    }

    pub(super) fn changed(&self, earlier: &WeighedRequest, loss: &str) -> Miss {
        let position = self.request.shared_segments(earlier);
        let (before, after) = (visible(earlier, position), visible(self.request, position));
        // Where one side has a segment that the other lacks, that segment belongs earlier than the one opposite it.
        let first = before
            .into_iter()
            .chain(after)
            .min_by_key(|segment| (segment.section, segment.part));
        let (part, section) = first.map_or((Part::History, Section::Messages), |segment| {
            (segment.part, segment.section)
        });
        let is_view = |segment: Option<&Segment>| {
            segment.is_some_and(|segment| segment.part == Part::Block(BlockName::View))
        };
        // A composed request knows its blocks. A captured one has only the provider's sections.
        let is_composed = self.exchange.composed.is_some();
        let what = match (part, section) {
            _ if first.is_some_and(|segment| segment.kind == SegmentKind::Hidden) => {
                "a setting changed".to_owned()
            }
            (_, Section::Definitions) => "the tool definitions changed".to_owned(),
            (_, Section::System) if !is_composed => "the system text changed".to_owned(),
            (_, Section::Messages) if !is_composed => "a message changed".to_owned(),
            (Part::Block(BlockName::Identity), _) if self.exchange.has_new_channel_note() => {
                "the channel note changed".to_owned()
            }
            (Part::Block(BlockName::View), Section::Messages)
                if is_view(before) != is_view(after) =>
            {
                "the view moved".to_owned()
            }
            (Part::Block(BlockName::View) | Part::History, _) => format!("the {part} changed"),
            _ => format!("the {part} block changed"),
        };
        let difference = Difference::between(before, after);
        Miss {
            at: Some(if is_composed {
                part.name()
            } else {
                section.into()
            }),
            before: Some(difference.before),
            after: Some(difference.after),
            ..Miss::new(Cause::Changed, format!("{what}, so {loss}"))
        }
    }
}

/// The first segment from here on that has words of the user's, unlike a provider's own prompt or a blank line.
fn visible(request: &WeighedRequest, position: usize) -> Option<&Segment> {
    let is_filler = |segment: &&Segment| {
        matches!(
            segment.kind,
            SegmentKind::Hidden | SegmentKind::Continuation
        ) && segment.text.trim().is_empty()
    };
    (position..request.len())
        .filter_map(|index| request.segment(index))
        .find(|segment| !is_filler(segment))
}
