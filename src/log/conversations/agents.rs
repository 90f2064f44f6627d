//! Whether two requests are one agent's. A log names no agents, so that is told from the system text and the tools.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::base::diff::differing_middles;
use crate::billing::miss::fork::sentences;
use crate::billing::segment::{Segment, SegmentKind};
use crate::billing::{Entry, Section};

/// Two texts that share fewer bytes than this do so by chance.
const FEWEST_BYTES_SHARED: usize = 24;

/// How the instructions of two requests compare, from the least alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Other,
    /// The same tools and a little of the same text. That is one agent only within a conversation.
    Related,
    /// Much of the same text.
    Alike,
    Same,
}

/// Compares the instructions of some requests, each two texts once.
pub struct Agents {
    /// For each request, a hash of its system text and one of its tools' names.
    keys: Vec<(u64, u64)>,
    compared: HashMap<[(u64, u64); 2], Likeness>,
}

impl Agents {
    pub fn of(requests: &[&Entry]) -> Agents {
        let keys = requests.iter().map(|entry| {
            let texts = section(entry, Section::System).map(|block| block.fingerprint);
            let tools = section(entry, Section::Definitions);
            let mut names = Vec::from_iter(tools.filter_map(|tool| match &tool.kind {
                SegmentKind::Definition { name } => Some(name),
                _ => None,
            }));
            names.sort_unstable();
            (hash(Vec::from_iter(texts)), hash(names))
        });
        Agents {
            keys: keys.collect(),
            compared: HashMap::new(),
        }
    }

    /// `requests` are those that it was made of.
    pub fn likeness(&mut self, requests: &[&Entry], earlier: usize, later: usize) -> Likeness {
        let (old, new) = (self.keys[earlier], self.keys[later]);
        if requests[earlier].exchange.speaker() != requests[later].exchange.speaker() {
            return Likeness::Other;
        }
        if old.0 == new.0 {
            return Likeness::Same;
        }
        let compare = || compare(requests[earlier], requests[later], old.1 == new.1);
        *self.compared.entry([old, new]).or_insert_with(compare)
    }
}

fn compare(earlier: &Entry, later: &Entry, has_same_tools: bool) -> Likeness {
    let [old, new] = [earlier, later].map(|entry| {
        let texts = section(entry, Section::System).map(|block| &*block.text);
        Vec::from_iter(texts).join("\n")
    });
    let (shorter, longer) = (old.len().min(new.len()), old.len().max(new.len()));
    // An agent with tools of its own may well share a preamble with another.
    let enough = if has_same_tools { shorter } else { longer }.div_ceil(2);
    let mut shared = old.len() - differing_middles(&old, &new).0.len();
    if shared < enough {
        shared = shared.max(bytes_in_common(&old, &new));
    }
    match (shorter > 0 && shared >= enough, has_same_tools) {
        (true, _) => Likeness::Alike,
        (false, true) if shorter == 0 || shared >= FEWEST_BYTES_SHARED => Likeness::Related,
        (false, _) => Likeness::Other,
    }
}

fn bytes_in_common(ours: &str, theirs: &str) -> usize {
    let known: HashSet<&str> = sentences(theirs).map(str::trim).collect();
    let is_shared =
        |sentence: &&str| !sentence.trim().is_empty() && known.contains(sentence.trim());
    sentences(ours).filter(is_shared).map(str::len).sum()
}

fn section(entry: &Entry, section: Section) -> impl Iterator<Item = &Segment> {
    let request = &entry.sent.request;
    let from_start = (request.start_of(section)..).map_while(|index| request.segment(index));
    from_start.take_while(move |segment| segment.section == section)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
