//! Names the first part in which a request differs from an earlier one.

use super::{Cause, Difference, Miss, MissFinder};
use crate::billing::segment::{Section, Segment, SegmentKind};
use crate::billing::weighed::WeighedRequest;
use crate::script::BlockName;
use crate::timeline::Part;

impl MissFinder<'_> {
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
