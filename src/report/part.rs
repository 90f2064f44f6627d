//! The parts of a request, as the page names them.

use std::collections::HashSet;

use serde::Serialize;

use crate::billing::{Bill, Ledger};
use crate::timeline::{Part, Timeline};

/// A row in the table of a request's parts.
#[derive(Serialize)]
pub struct PartOnPage {
    name: &'static str,
    about: &'static str,
    /// The region that shows its text. A part that has none is billed, but never resent.
    region: Option<&'static str>,
}

/// A part's name, and its tokens read, written and at the full price.
pub type ShareOnPage = (&'static str, u64, u64, u64);

/// The bill counts it with the definitions. It comes after the system text, so it is cached apart from them.
const HIDDEN_PROMPT: PartOnPage = PartOnPage {
    name: "provider's own text",
    about: "a hidden prompt about tools",
    region: None,
};

/// In the order of a request.
pub fn parts(timeline: &Timeline, ledger: &Ledger) -> Vec<PartOnPage> {
    let row = |part| PartOnPage::new(part, timeline);
    let mut parts = vec![row(Part::Definitions)];
    parts.extend(timeline.static_parts().iter().copied().map(row));
    parts.push(HIDDEN_PROMPT);
    parts.extend([Part::History, timeline.dynamic_part()].map(row));
    parts.dedup_by_key(|part| part.name);

    // Many calls never have these, and a row and a tab that stay empty would only be in the way.
    let billed = ledger.sent().flat_map(|entry| shares(&entry.bill));
    let mut used: HashSet<&str> = billed.map(|(name, ..)| name).collect();
    for frame in timeline.frames.iter() {
        let with_text = timeline
            .parts()
            .filter(|part| !frame.blocks[*part].text.is_empty());
        used.extend(with_text.map(Part::name));
    }
    let optional = [
        Part::Definitions.name(),
        HIDDEN_PROMPT.name,
        Part::Tail.name(),
    ];
    parts.retain(|part| used.contains(part.name) || !optional.contains(&part.name));
    parts
}

/// Each part that has tokens, once.
pub fn shares(bill: &Bill) -> Vec<ShareOnPage> {
    let mut shares: Vec<ShareOnPage> = Vec::new();
    for (index, share) in bill.shares().enumerate() {
        let (name, share) = match share.part {
            Part::Definitions if index > 0 => (HIDDEN_PROMPT.name, *share),
            Part::Definitions => (share.part.name(), *share),
            part => (part.name(), bill.share(part)),
        };
        if share.total() > 0 && shares.iter().all(|(listed, ..)| *listed != name) {
            shares.push((name, share.read, share.written, share.fresh));
        }
    }
    shares
}

impl PartOnPage {
    fn new(part: Part, timeline: &Timeline) -> Self {
        let region = if part.is_static() {
            "static"
        } else {
            "dynamic"
        };
        PartOnPage {
            name: part.name(),
            about: match part {
                Part::Definitions => "each tool's parameters",
                Part::System => "the standing instructions",
                Part::IDENTITY => "who it is, and its rules",
                Part::KNOWLEDGE => "what it knows by heart",
                Part::TOOLS => "what it can do",
                Part::History => "the conversation so far",
                Part::VIEW => "what matters right now",
                Part::Tail => "what the next request drops",
            },
            region: timeline.parts().any(|text| text == part).then_some(region),
        }
    }
}
