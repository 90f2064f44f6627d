//! Names the first part in which a request differs from an earlier one.

use super::{Cause, Difference, Inquiry, Miss, Naming};
use crate::billing::Part;
use crate::billing::segment::{Section, Segment, SegmentKind, shared_start};
use crate::billing::weighed::WeighedRequest;
use crate::script::BlockName;

impl Inquiry<'_> {
    pub(super) fn changed(&self, earlier: &WeighedRequest, loss: &str) -> Miss {
        let position = self.request.shared_segments(earlier);
        let (before, after) = (visible(earlier, position), visible(self.request, position));
        let shared = before.zip(after).map_or("", |(before, after)| {
            shared_start(&before.text, &after.text)
        });
        // Where one side has a segment that the other lacks, that segment belongs earlier than the one opposite it.
        let first = before
            .into_iter()
            .chain(after)
            .min_by_key(|segment| (segment.section, segment.part));
        let (part, section) = first.map_or((Part::History, Section::Messages), |segment| {
            (segment.part, segment.section)
        });
        let in_note = |segment: &Segment| {
            let tag = segment.text.rfind("<channel>");
            tag.is_some_and(|tag| segment.text[..tag].trim_end().len() <= shared.len())
        };
        let is_view = |segment: Option<&Segment>| {
            segment.is_some_and(|segment| segment.part == Part::Block(BlockName::View))
        };
        let what = match (self.naming, part, section) {
            _ if first.is_some_and(|segment| segment.kind == SegmentKind::Hidden) => {
                "a setting changed".to_owned()
            }
            (_, _, Section::Definitions) => "the tool definitions changed".to_owned(),
            (Naming::Sections, _, Section::System) => "the system text changed".to_owned(),
            (Naming::Sections, _, Section::Messages) => "a message changed".to_owned(),
            (_, Part::Block(BlockName::Identity), _)
                if before.into_iter().chain(after).any(in_note) =>
            {
                "the channel note changed".to_owned()
            }
            (_, Part::Block(BlockName::View), Section::Messages)
                if is_view(before) != is_view(after) =>
            {
                "the view moved".to_owned()
            }
            (_, Part::Block(BlockName::View) | Part::History, _) => format!("the {part} changed"),
            _ => format!("the {part} block changed"),
        };
        let difference = Difference::between(before, after);
        Miss {
            at: Some(match self.naming {
                Naming::Parts => part.name(),
                Naming::Sections => section.into(),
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
