//! `cache-key`: `prompt_cache_key` differs on each request. The remedy keeps the first for the whole conversation.
//!
//! From GPT-5.6 the key divides the cache, so the loss is predicted. Before that it only routes a request, and the loss
//! is what the provider recorded.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::draft::ContentBlock;
use super::pairs::{Evidence, Pair, Tie};
use super::{Fault, Occurrence};
use crate::base::Rule;
use crate::base::words::counted;
use crate::billing::miss::Difference;
use crate::billing::model::CacheKind;
use crate::billing::segment::Segment;
use crate::billing::{Counter, Entry};

const FIELD: &str = "prompt_cache_key";

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    let key_of = |request: usize| {
        let settings = &evidence.requests[request].exchange.request.settings;
        settings.partition.join("\n")
    };
    let differs = |pair: &&Pair| key_of(pair.earlier) != key_of(pair.later);
    let pairs = Vec::from_iter(evidence.in_one_job().map(|(pair, ..)| pair));
    // For each app, how many of its pairs there are, and in how many the key differs.
    let mut apps: HashMap<usize, (usize, usize)> = HashMap::new();
    for pair in &pairs {
        let (all, differing) = apps.entry(evidence.origins[pair.later]).or_default();
        *all += 1;
        *differing += usize::from(differs(pair));
    }
    let is_at_fault = |pair: &&Pair| {
        let (all, differing) = apps[&evidence.origins[pair.later]];
        2 * differing > all
    };
    let pairs = Vec::from_iter(pairs.into_iter().filter(is_at_fault));
    let changes = Vec::from_iter(pairs.iter().copied().filter(differs));
    let Some(first) = changes.first() else {
        return Vec::new();
    };

    let mut keys: HashMap<usize, String> = HashMap::new();
    for pair in &pairs {
        let first = keys
            .entry(pair.earlier)
            .or_insert_with(|| key_of(pair.earlier));
        let first = first.clone();
        keys.insert(pair.later, first);
    }
    let changed: HashSet<usize> = changes.iter().map(|pair| pair.later).collect();
    let regained: HashMap<usize, u64> = changed
        .iter()
        .map(|request| (*request, recorded_loss(evidence.requests[*request])))
        .collect();
    let effect = match evidence.requests[first.later].model.cache {
        CacheKind::Breakpoints => "each key has a cache of its own",
        _ => {
            "the provider, which routes requests by it, recorded misses where the bodies allow hits"
        }
    };
    let scope = match first.tie {
        Tie::OneShots => "all the requests that start alike",
        _ => "the whole conversation",
    };
    let occurrence = |pair: &&Pair| Occurrence {
        difference: Some(Difference::of_texts(
            &key_of(pair.earlier),
            &key_of(pair.later),
        )),
        ..Occurrence::of(pair.later).with_clue(FIELD)
    };
    vec![Fault {
        rule: Rule::CacheKey,
        occurrences: changes.iter().map(occurrence).collect(),
        place: FIELD.to_owned(),
        sentence: format!(
            "`{FIELD}` differs from the one before in {}, and {effect}",
            counted(changes.len(), "request")
        ),
        remedy: format!("keep one key for {scope}"),
        edit: Box::new(move |index, draft, _| {
            draft.regained = regained.get(&index).copied().unwrap_or(0);
            if let Some(key) = keys.get(&index)
                && draft.model.cache == CacheKind::Breakpoints
                && let Some(preamble) = &draft.preamble
            {
                draft.preamble = Some(with_key(preamble, key));
            }
        }),
    }]
}

/// The tokens that were predicted to be read, and that the provider billed in full.
fn recorded_loss(entry: &Entry) -> u64 {
    match entry.usage().and_then(|usage| usage.read) {
        Some(read) if read < entry.bill.read / 2 && !entry.model.takes_markers() => {
            entry.bill.read - read
        }
        _ => 0,
    }
}

/// What the provider puts first has a line for each setting that the cache depends on.
fn with_key(preamble: &ContentBlock, key: &str) -> ContentBlock {
    let others = preamble
        .text
        .lines()
        .filter(|line| !line.starts_with(FIELD));
    let text = Vec::from_iter(others.chain([key])).join("\n");
    let mut hasher = DefaultHasher::new();
    (&text, preamble.weight).hash(&mut hasher);
    ContentBlock::new(Segment {
        text: text.into(),
        fingerprint: hasher.finish(),
        ..Segment::clone(preamble)
    })
}
