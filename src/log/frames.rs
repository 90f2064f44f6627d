//! Gives each of a log's requests a frame, with its two regions worked out.
//!
//! The definitions and the system text are static. Then comes the history, and the dynamic region is the tail that the
//! next request of the conversation does not keep.

use std::collections::HashMap;
use std::sync::Arc;

use super::conversations::{conversations, messages_of};
use crate::api::Role;
use crate::billing::miss::fork::{Fork, Relation};
use crate::billing::segment::{Segment, SegmentKind};
use crate::billing::{Entry, Ledger, Section};
use crate::script::Kind;
use crate::timeline::{Frame, Item, JOINT, Part, Text, Timeline, Turn};

/// The log as a timeline of one conversation after another, and its ledger with the entries in that order. It has a
/// request.
pub fn timeline_of(in_time: &Ledger) -> (Timeline, Ledger) {
    let mut timeline = Timeline::default();
    let mut ledger = Ledger {
        entries: Default::default(),
        ..in_time.clone()
    };
    let mut texts = Texts::default();
    for (conversation, requests) in conversations(in_time).into_iter().enumerate() {
        let entries: Vec<&Entry> = requests
            .iter()
            .map(|index| in_time.request(*index))
            .collect();
        let mut frame = Frame {
            conversation,
            ..Frame::default()
        };
        let mut tail = 0;
        for (place, index) in requests.into_iter().enumerate() {
            let mut entry = entries[place].clone();
            tail = tail_of(&entry, entries.get(place + 1).copied(), tail);
            let before = place.checked_sub(1).map(|before| entries[before]);
            frame = next_frame(frame, before, &entry, tail, &mut texts);

            let step = timeline.frames.len();
            let request = entry.sent.request.clone();
            if tail > 0 {
                entry
                    .bill
                    .split_off_tail(request.tokens_at(request.len() - tail));
            }
            Arc::make_mut(&mut entry.exchange).step = step;
            timeline.frames.push_back(frame.clone());
            timeline.exchanges.push_back(entry.exchange.clone());
            ledger.entries.push_back(entry);
            ledger.requests[index] = step;
        }
    }
    (timeline, ledger)
}

/// How many messages at the request's end the next one drops. The last request is taken to end as the one before it did.
fn tail_of(entry: &Entry, next: Option<&Entry>, tail_before: usize) -> usize {
    let messages = messages_of(entry).len();
    let Some(next) = next else {
        return tail_before.min(messages);
    };
    let fork = Fork::of_messages(&entry.sent.request, &next.sent.request);
    match fork.relation(false) {
        Relation::DropsTail => messages - fork.shared,
        _ => 0,
    }
}

/// `frame` is that of the request `before`, or an empty one.
fn next_frame(
    mut frame: Frame,
    before: Option<&Entry>,
    entry: &Entry,
    tail: usize,
    texts: &mut Texts,
) -> Frame {
    let request = &entry.sent.request;
    let messages = messages_of(entry);
    let (history, tail) = messages.split_at(messages.len() - tail);
    let of_section = |section| {
        let segments = request
            .segments()
            .take_while(move |segment| segment.section <= section);
        let own = segments
            .filter(|segment| segment.section == section && segment.kind != SegmentKind::Hidden);
        own.collect::<Vec<_>>()
    };
    frame.blocks[Part::Definitions] = texts.of(&of_section(Section::Definitions), "\n");
    frame.blocks[Part::System] = texts.of(&of_section(Section::System), JOINT);
    frame.blocks[Part::Tail] = texts.of(tail, JOINT);

    // A history that was rewritten is new as a whole.
    let shared = before.map_or(0, |before| {
        Fork::of_messages(&before.sent.request, request).shared
    });
    let known = frame.history.turns().len();
    let kept = if shared.min(history.len()) >= known {
        known
    } else {
        0
    };
    frame.history = frame.history.first(kept);
    frame.added = history[kept..].iter().copied().map(item).collect();
    for item in &frame.added {
        frame.history.push(Turn::Captured(item.clone()));
    }
    frame.elapsed = entry.exchange.time;
    frame.kind = match history.last().map(|last| &last.kind) {
        _ if before.is_none() => Kind::Open,
        Some(SegmentKind::Result { .. }) => Kind::Tool,
        _ => Kind::Caller,
    };
    frame
}

fn item(segment: &Segment) -> Item {
    let mut text = segment.text.clone();
    let label = match (&segment.kind, segment.role()) {
        (SegmentKind::Call { name, .. }, _) => {
            text = format!("{name} {text}").into();
            "tool"
        }
        (SegmentKind::Result { error: true, .. }, _) => "error",
        (SegmentKind::Result { .. }, _) => "result",
        (SegmentKind::Opaque { kind, .. }, _) => {
            text = format!("({kind})").into();
            "other"
        }
        (_, Some(Role::User)) => "caller",
        (_, Some(Role::Assistant)) => "agent",
        (_, Some(Role::System) | None) => "system",
    };
    Item::Captured { label, text }
}

/// Each distinct region's text, kept once, by the addresses of the texts that it joins.
#[derive(Default)]
struct Texts(HashMap<Vec<usize>, Arc<Text>>);

impl Texts {
    fn of(&mut self, segments: &[&Segment], joint: &str) -> Arc<Text> {
        let addresses = segments.iter().map(|segment| segment.text.as_ptr().addr());
        let known = self.0.entry(addresses.collect()).or_insert_with(|| {
            let texts: Vec<&str> = segments.iter().map(|segment| &*segment.text).collect();
            Arc::new(match segments {
                [only] => Text::plain(only.text.clone()),
                _ => Text::plain(texts.join(joint)),
            })
        });
        known.clone()
    }
}
