//! A request taken apart, so that a remedy can edit it.

use std::sync::Arc;

use serde_json::Value;

use crate::api::Role;
use crate::billing::meter::Meter;
use crate::billing::segment::{Segment, SegmentKind};
use crate::billing::weighed::{Strip, WeighedRequest};
use crate::billing::{Counter, Entry, Model, Section};
use crate::timeline::Part;

/// A request's segments in lists that can be edited.
#[derive(Clone)]
pub struct Draft {
    pub model: Arc<Model>,
    pub time: f64,
    /// What the provider adds ahead of the tools.
    pub preamble: Option<ContentBlock>,
    pub tools: Vec<ContentBlock>,
    pub system: Vec<ContentBlock>,
    /// What the provider adds ahead of the messages.
    pub interlude: Option<ContentBlock>,
    pub messages: Vec<ContentBlock>,
    /// Text that a remedy has put after the history. It is never marked.
    pub moved: Vec<ContentBlock>,
    /// Whether it asks for the longer lifetime.
    pub long: bool,
    pub skips_cache: bool,
    /// How often the request is sent again, only to keep its cache alive.
    pub refreshes: u64,
    /// Turns off the breakpoint that a provider would place by itself.
    pub explicit_only: bool,
    /// It borrows a conversation's prefix, and is none of its turns.
    pub is_side_call: bool,
    /// It is never sent.
    pub is_dropped: bool,
    /// Tokens that the provider billed in full, against the prediction, and that a remedy wins back.
    pub regained: u64,
}

/// One segment of a request.
#[derive(Clone)]
pub struct ContentBlock {
    /// A strip, and the segment's index in it.
    stored: (Arc<Strip>, usize),
    /// Its index in the original request. A block that a remedy made has 0.
    pub position: usize,
    /// Whether its marker, if it has one, asks for the longer lifetime.
    pub marker: Option<bool>,
}

impl ContentBlock {
    pub fn new(segment: Segment) -> ContentBlock {
        ContentBlock {
            stored: (Strip::of([segment]), 0),
            position: 0,
            marker: None,
        }
    }

    /// A text for the end of the request.
    pub fn after_history(text: &str, model: &Model, counter: &mut Counter) -> ContentBlock {
        let mut meter = Meter { model, counter };
        ContentBlock::new(meter.text(
            Role::System,
            true,
            text.into(),
            Part::History,
            Section::Messages,
        ))
    }

    /// The same message with other words. Only for a block that is a text or a result.
    pub fn reworded(&self, text: &str, model: &Model, counter: &mut Counter) -> ContentBlock {
        let mut meter = Meter { model, counter };
        ContentBlock::new(match &self.kind {
            SegmentKind::Continuation => meter.continuation(text.into(), self.part),
            SegmentKind::Result { id, name, error } => meter.result(id, name, text, *error),
            SegmentKind::Text { role, opens } => {
                meter.text(*role, *opens, text.into(), self.part, self.section)
            }
            _ => meter.text(Role::User, true, text.into(), self.part, self.section),
        })
    }

    pub fn is_text_of(&self, speaker: Role) -> bool {
        matches!(self.kind, SegmentKind::Text { role, .. } if role == speaker)
    }

    /// Tells blocks apart across a log. One text weighs differently on two models.
    pub fn key(&self) -> (u64, u64) {
        (self.fingerprint, self.weight)
    }

    /// Takes another block's content, and keeps its own marker.
    pub fn replace(&mut self, other: &ContentBlock) {
        self.stored = other.stored.clone();
    }
}

impl std::ops::Deref for ContentBlock {
    type Target = Segment;

    fn deref(&self) -> &Segment {
        self.stored.0.segment(self.stored.1)
    }
}

impl Draft {
    /// With the request's settings, and none of its blocks.
    pub fn bare(entry: &Entry) -> Draft {
        let request = &entry.sent.request;
        Draft {
            model: entry.model.clone(),
            time: entry.sent.time,
            preamble: None,
            tools: Vec::new(),
            system: Vec::new(),
            interlude: None,
            messages: Vec::new(),
            moved: Vec::new(),
            long: request.long,
            skips_cache: request.skips_cache,
            refreshes: 0,
            explicit_only: request.explicit_only,
            is_side_call: false,
            is_dropped: false,
            regained: 0,
        }
    }

    pub fn of(entry: &Entry) -> Draft {
        let request = &entry.sent.request;
        let mut draft = Draft::bare(entry);
        let mut markers = request.markers.iter().peekable();
        for (position, (strip, index)) in request.strips().enumerate() {
            let marker = markers.next_if(|marker| marker.position == position + 1);
            let block = ContentBlock {
                stored: (strip.clone(), index),
                position,
                marker: marker.map(|marker| marker.long),
            };
            match (block.section, block.kind == SegmentKind::Hidden) {
                (Section::Definitions, true) => draft.preamble = Some(block),
                (Section::Definitions, false) => draft.tools.push(block),
                (Section::System, _) => draft.system.push(block),
                (Section::Messages, true) => draft.interlude = Some(block),
                (Section::Messages, false) => draft.messages.push(block),
            }
        }
        draft
    }

    /// Puts the request together again. `original` gives the settings that no remedy changes.
    pub fn weighed(&self, original: &WeighedRequest) -> WeighedRequest {
        let mut request = WeighedRequest::default();
        request.explicit_only = self.explicit_only;
        request.stored_tokens = original.stored_tokens;
        request.has_server_tool = original.has_server_tool;
        request.skips_cache = self.skips_cache;
        request.long = self.long;
        request.short = original.short && !self.long;
        request.reply_tokens = self.model.framing.reply;
        let ahead = self.preamble.iter().chain(&self.tools).chain(&self.system);
        for block in ahead
            .chain(&self.interlude)
            .chain(&self.messages)
            .chain(&self.moved)
        {
            let (strip, index) = &block.stored;
            request.push(strip, *index..index + 1, None);
            if let Some(long) = block.marker {
                request.mark(long || self.long);
            }
        }
        request
    }

    /// The blocks that the app wrote, in order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &ContentBlock> {
        self.tools.iter().chain(&self.system).chain(&self.messages)
    }

    pub fn blocks_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut ContentBlock> {
        self.tools
            .iter_mut()
            .chain(&mut self.system)
            .chain(&mut self.messages)
    }

    /// Where `change` has an answer for a block, that takes its place, or else it goes and leaves its marker behind.
    pub fn rewrite(&mut self, change: impl Fn(&ContentBlock) -> Option<Option<ContentBlock>>) {
        for list in [&mut self.system, &mut self.messages] {
            for mut block in std::mem::take(list) {
                match change(&block) {
                    None => list.push(block),
                    Some(Some(other)) => {
                        block.replace(&other);
                        list.push(block);
                    }
                    Some(None) => {
                        if let Some(before) = list.last_mut() {
                            before.marker = before.marker.or(block.marker);
                        }
                    }
                }
            }
        }
    }

    /// Marks the block that has this many after it, and takes the markers off those.
    pub fn mark_before_last(&mut self, passing: usize) {
        let mut blocks = self.blocks_mut().rev();
        let mut long = false;
        for block in blocks.by_ref().take(passing) {
            long |= block.marker.take().unwrap_or(false);
        }
        if let Some(block) = blocks.next() {
            block.marker.get_or_insert(long);
        }
    }

    /// Marks the end of the tools and the system text.
    pub fn mark_static_end(&mut self) {
        if let Some(block) = self.system.last_mut().or(self.tools.last_mut()) {
            block.marker.get_or_insert(false);
        }
    }
}

/// The blocks, marked as the others are. A marker past their end goes on the last.
pub fn with_markers_of(blocks: &[ContentBlock], marked: &[ContentBlock]) -> Vec<ContentBlock> {
    let mut blocks = blocks.to_vec();
    blocks.iter_mut().for_each(|block| block.marker = None);
    let last = blocks.len().saturating_sub(1);
    for (index, other) in marked.iter().enumerate() {
        if let Some(block) = blocks.get_mut(index.min(last)) {
            block.marker = block.marker.or(other.marker);
        }
    }
    blocks
}

/// Whether both are the same JSON, written differently.
pub fn is_reordered(old: &ContentBlock, new: &ContentBlock) -> bool {
    if old.kind != new.kind || old.fingerprint == new.fingerprint {
        return false;
    }
    // Objects are equal whatever the order of their keys.
    let json = |block: &ContentBlock| serde_json::from_str::<Value>(&block.text).ok();
    json(old).is_some_and(|old| Some(old) == json(new))
}
