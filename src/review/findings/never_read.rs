//! `never-read`: tokens are written to the cache, at a surcharge, and no request reads them. The remedy writes none.

use std::collections::{BTreeMap, HashSet};

use super::pairs::Evidence;
use super::{Fault, Occurrence, pricing};
use crate::base::Rule;
use crate::base::words::counted;
use crate::billing::model::CacheKind;
use crate::billing::{Counter, Entry};

/// Fewer writes than this may be the start of traffic that the log does not show.
const FEWEST_WRITES: usize = 3;

/// Which of a request's markers are wasted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Waste {
    All,
    /// The system text is read, but no conversation has a second request.
    InMessages,
}

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    let reads = |entry: &&&Entry| entry.bill.read > 0;
    let reading = evidence.requests.iter().filter(reads);
    let models_read: HashSet<&str> = reading.map(|entry| &*entry.model.name).collect();
    // On a model that never reads, it makes no difference whose requests they are.
    let mut apps: BTreeMap<(&str, Option<usize>), Vec<usize>> = BTreeMap::new();
    for (request, entry) in evidence.requests.iter().enumerate() {
        let model = &*entry.model.name;
        // A composed call's markers are the layout's.
        if entry.model.takes_markers() && !evidence.is_composed(request) {
            let app = models_read
                .contains(model)
                .then(|| evidence.origins[request]);
            apps.entry((model, app)).or_default().push(request);
        }
    }
    let mut wasted: BTreeMap<(&str, Waste), Vec<usize>> = BTreeMap::new();
    for ((model, _), requests) in apps {
        if let Some(waste) = waste_in(evidence, &requests) {
            wasted.entry((model, waste)).or_default().extend(requests);
        }
    }
    pricing::most_frequent(wasted, |(_, requests)| requests.len())
        .into_iter()
        .filter_map(|((_, waste), requests)| fault(evidence, waste, requests))
        .collect()
}

fn waste_in(evidence: &Evidence, requests: &[usize]) -> Option<Waste> {
    let entries = || requests.iter().map(|request| evidence.requests[*request]);
    if entries().filter(|entry| entry.bill.written > 0).count() < FEWEST_WRITES {
        return None;
    }
    if entries().all(|entry| entry.bill.read == 0) {
        return Some(Waste::All);
    }
    let reads_only_static = |entry: &Entry| {
        entry.model.cache == CacheKind::Markers && entry.bill.read <= entry.static_tokens()
    };
    let are_one_shots = requests
        .iter()
        .all(|request| evidence.is_one_shot(*request));
    (are_one_shots && entries().all(reads_only_static)).then_some(Waste::InMessages)
}

fn fault(evidence: &Evidence, waste: Waste, mut requests: Vec<usize>) -> Option<Fault> {
    requests.sort_unstable();
    let unread = |request: usize| {
        let entry = evidence.requests[request];
        match waste {
            Waste::All => entry.bill.written,
            Waste::InMessages => entry.sent.cached.saturating_sub(entry.static_tokens()),
        }
    };
    let writing = Vec::from_iter(requests.iter().copied().filter(|index| unread(*index) > 0));
    let first = evidence.requests[*writing.first()?];
    let model = &first.model;
    let field = model.cache.marker_style()?.field();
    let remedy = match (waste, model.cache) {
        (Waste::InMessages, _) => {
            "remove the markers from the messages, and keep the one on the system text".to_owned()
        }
        (Waste::All, CacheKind::Markers) => format!("remove the markers, `{field}`"),
        (Waste::All, _) => {
            "set `prompt_cache_options.mode` to `explicit`, and remove any markers".to_owned()
        }
    };
    let occurrence = |request: &usize| Occurrence::of(*request).with_clue(field);
    Some(Fault {
        rule: Rule::NeverRead,
        place: evidence.path(writing[0], first.sent.cached_position.saturating_sub(1)),
        sentence: format!(
            "{} write {} tokens to the cache that are never read, and a write costs more than plain input",
            counted(writing.len(), "request"),
            model.tokens(writing.iter().map(|request| unread(*request)).sum())
        ),
        occurrences: writing.iter().map(occurrence).collect(),
        remedy,
        edit: Box::new(move |index, draft, _| {
            if requests.binary_search(&index).is_err() {
                return;
            }
            draft
                .messages
                .iter_mut()
                .for_each(|block| block.marker = None);
            if waste == Waste::All {
                draft.blocks_mut().for_each(|block| block.marker = None);
                draft.explicit_only = true;
            }
        }),
    })
}
