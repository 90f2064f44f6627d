//! A logged request taken apart, so that a remedy can edit it.

use std::sync::Arc;

use crate::api::Role;
use crate::billing::meter::Meter;
use crate::billing::segment::{Segment, SegmentKind};
use crate::billing::weighed::{Strip, WeighedRequest};
use crate::billing::{Counter, Model, Part, Section};
use crate::trace::Traced;

#[derive(Clone)]
pub struct Row {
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
}

/// One segment of a request.
#[derive(Clone)]
pub struct ContentBlock {
    strip: Arc<Strip>,
    /// Its index in the logged request. A block that a remedy made has 0.
    pub position: usize,
    /// Whether its marker, if it has one, asks for the longer lifetime.
    pub marker: Option<bool>,
}

impl ContentBlock {
    pub fn new(segment: Segment) -> ContentBlock {
        ContentBlock {
            strip: Strip::of([segment]),
            position: 0,
            marker: None,
        }
    }

    /// A text for the end of the request.
    pub fn after_history(text: &str, model: &Model, counter: &mut Counter) -> ContentBlock {
        ContentBlock::new(Meter { model, counter }.text(
            Role::System,
            true,
            text.into(),
            Part::History,
            Section::Messages,
        ))
    }

    /// The same message with other words. Only for a block that is a text.
    pub fn reworded(&self, text: &str, model: &Model, counter: &mut Counter) -> ContentBlock {
        let (role, opens) = match self.kind {
            SegmentKind::Text { role, opens } => (role, opens),
            _ => (Role::User, true),
        };
        ContentBlock::new(Meter { model, counter }.text(
            role,
            opens,
            text.into(),
            self.part,
            self.section,
        ))
    }

    /// Tells blocks apart across a log. One text weighs differently on two models.
    pub fn key(&self) -> (u64, u64) {
        (self.fingerprint, self.weight)
    }

    /// Takes another block's content, and keeps its own marker.
    pub fn replace(&mut self, other: &ContentBlock) {
        self.strip = other.strip.clone();
    }
}

impl std::ops::Deref for ContentBlock {
    type Target = Segment;

    fn deref(&self) -> &Segment {
        self.strip.segment(0)
    }
}

impl Row {
    pub fn of(traced: &Traced) -> Row {
        let request = &traced.sent.request;
        let mut row = Row {
            model: traced.model.clone(),
            time: traced.sent.time,
            preamble: None,
            tools: Vec::new(),
            system: Vec::new(),
            interlude: None,
            messages: Vec::new(),
            moved: Vec::new(),
            long: request.long,
            skips_cache: request.skips_cache,
            refreshes: 0,
        };
        let mut markers = request.markers.iter().peekable();
        // A logged request has a strip for each segment.
        for (position, strip) in request.strips().enumerate() {
            let marker = markers.next_if(|marker| marker.position == position + 1);
            let block = ContentBlock {
                strip: strip.clone(),
                position,
                marker: marker.map(|marker| marker.long),
            };
            match (block.section, block.kind == SegmentKind::Hidden) {
                (Section::Definitions, true) => row.preamble = Some(block),
                (Section::Definitions, false) => row.tools.push(block),
                (Section::System, _) => row.system.push(block),
                (Section::Messages, true) => row.interlude = Some(block),
                (Section::Messages, false) => row.messages.push(block),
            }
        }
        row
    }

    /// Puts the request together again. `logged` gives the settings that no remedy changes.
    pub fn weighed(&self, logged: &WeighedRequest) -> WeighedRequest {
        let mut request = WeighedRequest::default();
        request.explicit_only = logged.explicit_only;
        request.stored_tokens = logged.stored_tokens;
        request.has_server_tool = logged.has_server_tool;
        request.skips_cache = self.skips_cache;
        request.long = self.long;
        request.short = logged.short && !self.long;
        request.reply_tokens = self.model.framing.reply;
        let ahead = self.preamble.iter().chain(&self.tools).chain(&self.system);
        for block in ahead
            .chain(&self.interlude)
            .chain(&self.messages)
            .chain(&self.moved)
        {
            request.push(&block.strip);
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
