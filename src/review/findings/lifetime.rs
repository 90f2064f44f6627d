//! `expired`: a pause outlasted the cache. The remedy is the longer lifetime, or else requests that keep the cache alive.

use std::collections::{BTreeMap, HashMap};

use super::pairs::Evidence;
use super::replay::Replay;
use super::{Edit, Fault, Occurrence, pricing};
use crate::base::Rule;
use crate::base::words::counted;
use crate::billing::cache::Sent;
use crate::billing::model::{CacheKind, duration};
use crate::billing::{Cause, Counter};

/// A request that found its cache expired.
struct Pause<'e> {
    request: usize,
    earlier: usize,
    sent: &'e Sent,
    seconds: f64,
}

pub fn find(evidence: &Evidence, counter: &mut Counter) -> Vec<Fault> {
    let mut by_model: BTreeMap<&str, Vec<Pause>> = BTreeMap::new();
    for (request, entry) in evidence.requests.iter().enumerate() {
        if let Some(earlier) = entry
            .compared_with
            .filter(|_| entry.cause() == Some(Cause::Expired))
        {
            let sent = &evidence.requests[earlier].sent;
            let pause = Pause {
                request,
                earlier,
                sent,
                seconds: entry.sent.time - sent.time,
            };
            // Where there is a longer lifetime, a pause that outlasts that too has no remedy.
            let longer = entry.model.lifetime_of(true);
            if pause.seconds <= longer || longer <= (sent.expires - sent.time).round() {
                by_model.entry(&entry.model.name).or_default().push(pause);
            }
        }
    }
    pricing::most_frequent(by_model.into_values(), Vec::len)
        .into_iter()
        .map(|pauses| fault(evidence, &pauses, counter))
        .collect()
}

fn fault(evidence: &Evidence, pauses: &[Pause], counter: &mut Counter) -> Fault {
    let first = &pauses[0];
    let model = &first.sent.model;
    let lifetime = (first.sent.expires - first.sent.time).round().max(1.0);
    let longest = pauses.iter().map(|pause| pause.seconds).fold(0.0, f64::max);
    let mut sentence = format!(
        "{} of {}{} outlasted the cache, which lasts {}",
        counted(pauses.len(), "pause"),
        if pauses.len() > 1 { "up to " } else { "" },
        duration(longest),
        duration(lifetime)
    );
    if model.prices.input.is_some() {
        let never_expiring = keep_alive(model.name.clone(), HashMap::new());
        let cost = Replay::of(&evidence.requests, counter)
            .saving(&[&never_expiring], counter)
            .dollars;
        sentence += &format!("; expiry cost {}", model.cost(Some(cost)));
    }

    let longer = model.lifetime_of(true);
    let (remedy, edit): (String, Edit) = if longer > lifetime {
        let setting = match model.cache {
            CacheKind::Markers => "`ttl` on each marker",
            CacheKind::Breakpoints => "`prompt_cache_options.ttl`",
            CacheKind::Prefix | CacheKind::Units => "`prompt_cache_retention`",
        };
        let name = model.name.clone();
        (
            format!(
                "ask for the lifetime of {}, with {setting}",
                duration(longer)
            ),
            Box::new(move |_, draft, _| draft.long |= draft.model.name == name),
        )
    } else {
        let refreshes = pauses
            .iter()
            .map(|pause| (pause.earlier, (pause.seconds / lifetime) as u64));
        (
            format!(
                "during a pause, send the last request again every {}",
                duration(lifetime)
            ),
            keep_alive(model.name.clone(), refreshes.collect()),
        )
    };
    let request = &first.sent.request;
    let end = request
        .markers
        .last()
        .map_or(request.len(), |marker| marker.position);
    Fault {
        rule: Rule::Expired,
        occurrences: pauses
            .iter()
            .map(|pause| Occurrence::of(pause.request))
            .collect(),
        place: evidence.path(first.earlier, end - 1),
        sentence,
        remedy,
        edit,
    }
}

/// Stops the model's clock, so that nothing expires, and bills these requests for being sent again so many times.
fn keep_alive(model: String, refreshes: HashMap<usize, u64>) -> Edit {
    Box::new(move |index, draft, _| {
        if draft.model.name == model {
            draft.time = 0.0;
            draft.refreshes = refreshes.get(&index).copied().unwrap_or(0);
        }
    })
}
