//! Gives each of a log's requests a frame, with its two regions worked out.

use std::sync::Arc;

use super::conversations::Conversations;
use crate::billing::Ledger;
use crate::script::Kind;
use crate::timeline::regions::{self, Regions};
use crate::timeline::{Frame, Item, Text, Timeline};

/// The log as a timeline of one conversation after another, and its ledger with the entries in that order. It has a
/// request.
pub fn timeline_of(in_time: &Ledger) -> (Timeline, Ledger) {
    let mut timeline = Timeline::default();
    let mut ledger = Ledger {
        entries: Default::default(),
        ..in_time.clone()
    };
    let mut regions = Regions::new(&Text::plain);
    let conversations = Conversations::of(&Vec::from_iter(in_time.sent())).lists();
    for (conversation, requests) in conversations.into_iter().enumerate() {
        let sent = requests
            .iter()
            .map(|index| &*in_time.request(*index).exchange.request);
        let tails = regions::tails(&sent.collect::<Vec<_>>());
        let mut frame = Frame {
            conversation,
            ..Frame::default()
        };
        for (place, (index, tail)) in requests.into_iter().zip(tails).enumerate() {
            let mut entry = in_time.request(index).clone();
            frame.added.clear();
            regions.show(&mut frame, &entry.exchange.request, tail);
            frame.elapsed = entry.exchange.time;
            frame.kind = match frame.added.last() {
                _ if place == 0 => Kind::Open,
                Some(Item::ToolResult { .. }) => Kind::Tool,
                _ => Kind::Caller,
            };
            entry.split_off_tail(tail);

            let step = timeline.frames.len();
            Arc::make_mut(&mut entry.exchange).step = step;
            timeline.frames.push_back(frame.clone());
            timeline.exchanges.push_back(entry.exchange.clone());
            ledger.entries.push_back(entry);
            ledger.requests[index] = step;
        }
    }
    (timeline, ledger)
}
