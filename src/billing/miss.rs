//! Why a request did not read what the one before it left cached.

use serde::Serialize;

use super::cache::{Quote, Sent, shared_tokens};
use super::meter::Meter;
use super::model::{CacheKind, Standing, duration};
use super::segment::{Form, Section, Segment, shared_start};
use super::weighed::WeighedRequest;
use super::{Model, Part};
use crate::base::words::{clip, grouped};
use crate::script::BlockName;

/// The characters quoted ahead of a difference, and from it on.
const QUOTED_AHEAD: usize = 24;
const QUOTED_FROM: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    NoMarker,
    BelowMinimum,
    Cold,
    ModelChanged,
    Changed,
    Expired,
    OutOfReach,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Miss {
    pub cause: Cause,
    /// The first part that differs. This and the two texts come with [`Cause::Changed`] alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<&'static str>,
    /// The earlier request's text around the difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    sentence: String,
}

impl Miss {
    pub fn sentence(&self) -> String {
        self.sentence.clone()
    }

    fn new(cause: Cause, sentence: impl Into<String>) -> Miss {
        Miss {
            cause,
            at: None,
            before: None,
            after: None,
            sentence: sentence.into(),
        }
    }
}

/// A simulated call knows its blocks; a log has only the provider's sections.
#[derive(Clone, Copy)]
pub enum Naming {
    Parts,
    Sections,
}

/// A request and the cache's answer to it, to be held against an earlier request.
pub struct Inquiry<'a> {
    pub model: &'a Model,
    pub request: &'a WeighedRequest,
    pub quote: &'a Quote,
    pub now: f64,
    pub naming: Naming,
    /// Some of the request could not be counted.
    pub partial: bool,
}

impl Inquiry<'_> {
    pub fn miss(&self, earlier: Option<&Sent>, meter: &mut Meter) -> Option<Miss> {
        let Quote {
            read,
            offered,
            cached,
            ..
        } = *self.quote;
        if read > 0 && earlier.is_none_or(|earlier| read >= earlier.cached) {
            return None;
        }
        let Some(offered) = offered else {
            return Some(Miss::new(
                Cause::NoMarker,
                "the request has no cache marker, so nothing is cached",
            ));
        };
        if cached == 0 {
            return Some(self.below_minimum(offered));
        }
        let Some(earlier) = earlier.filter(|earlier| earlier.cached > 0) else {
            return Some(Miss::new(Cause::Cold, "nothing was cached yet"));
        };
        let loss = self.loss(earlier);
        Some(if earlier.model.name != self.model.name {
            let from = clip(&earlier.model.name, 60);
            Miss::new(
                Cause::ModelChanged,
                format!("the model changed from {from}, so {loss}"),
            )
        } else if self.differs_inside(earlier, meter) {
            self.changed(&earlier.request, &loss)
        } else if self.now > earlier.expires {
            let (pause, lifetime) = (
                duration(self.now - earlier.time),
                duration(earlier.expires - earlier.time),
            );
            Miss::new(
                Cause::Expired,
                format!("{pause} passed and the cache lasts {lifetime}, so {loss}"),
            )
        } else {
            let why = match self.model.cache {
                CacheKind::Markers => {
                    "no marker is on the cached prefix's last block or the 19 after it"
                }
                CacheKind::Breakpoints => {
                    "the cached prefix ends at no breakpoint that this request tries"
                }
                CacheKind::Prefix | CacheKind::Units => {
                    "the shared prefix is not yet stored as a unit"
                }
            };
            Miss::new(Cause::OutOfReach, format!("{why}, so {loss}"))
        })
    }

    fn below_minimum(&self, offered: u64) -> Miss {
        let prefix = if self.model.takes_markers() {
            "marked prefix"
        } else {
            "request"
        };
        let verdict = match self.model.standing(offered) {
            _ if self.partial => "so it is counted as not cached, though the count is partial",
            Standing::TooClose => "too close to call, and counted as not cached",
            _ => "so nothing is cached",
        };
        let (tokens, minimum) = (self.count(offered), grouped(self.model.minimum));
        Miss::new(
            Cause::BelowMinimum,
            format!("the {prefix} has {tokens} and the minimum is {minimum}, {verdict}"),
        )
    }

    fn loss(&self, earlier: &Sent) -> String {
        let billed = if self.quote.written > 0 {
            "written"
        } else {
            "billed in full"
        };
        match earlier
            .cached
            .min(self.quote.cached)
            .saturating_sub(self.quote.read)
        {
            0 => "less of the cache is of use".to_owned(),
            lost => format!(
                "{} that had been cached are {billed} again",
                self.count(lost)
            ),
        }
    }

    fn count(&self, tokens: u64) -> String {
        format!("{}{} tokens", self.model.approx(), grouped(tokens))
    }

    fn differs_inside(&self, earlier: &Sent, meter: &mut Meter) -> bool {
        if !self.model.takes_markers() {
            return shared_tokens(meter, self.request, &earlier.request) < earlier.cached;
        }
        let last_block_grew = self
            .request
            .segment(earlier.cached_position)
            .is_some_and(|next| next.form == Form::Continuation);
        last_block_grew || self.request.shared_segments(&earlier.request) < earlier.cached_position
    }

    fn changed(&self, earlier: &WeighedRequest, loss: &str) -> Miss {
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
            _ if first.is_some_and(|segment| segment.form == Form::Hidden) => {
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
        let same_text = before
            .zip(after)
            .is_some_and(|(before, after)| before.text == after.text);
        let quoted = |segment: Option<&Segment>| match segment {
            Some(segment) if same_text => {
                format!("[{}] {}", segment.label(), excerpt(&segment.text, 0))
            }
            Some(segment) => excerpt(&segment.text, shared.len()),
            None => String::new(),
        };
        Miss {
            at: Some(match self.naming {
                Naming::Parts => part.name(),
                Naming::Sections => section.into(),
            }),
            before: Some(quoted(before)),
            after: Some(quoted(after)),
            ..Miss::new(Cause::Changed, format!("{what}, so {loss}"))
        }
    }
}

/// The first segment from here on that has words of the user's, unlike a provider's own prompt or a blank line.
fn visible(request: &WeighedRequest, position: usize) -> Option<&Segment> {
    let is_filler = |segment: &&Segment| {
        matches!(segment.form, Form::Hidden | Form::Continuation) && segment.text.trim().is_empty()
    };
    (position..request.len())
        .filter_map(|index| request.segment(index))
        .find(|segment| !is_filler(segment))
}

/// The text around a byte, from the start of a word.
fn excerpt(text: &str, at: usize) -> String {
    let start = text[..at]
        .char_indices()
        .rev()
        .nth(QUOTED_AHEAD)
        .map_or(0, |(start, _)| {
            text[start..at]
                .find([' ', '\n'])
                .map_or(start, |space| start + space + 1)
        });
    let end = text[at..]
        .char_indices()
        .nth(QUOTED_FROM)
        .map_or(text.len(), |(end, _)| at + end);
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    format!(
        "{}{}{}",
        ellipsis(start > 0),
        &text[start..end],
        ellipsis(end < text.len())
    )
}
