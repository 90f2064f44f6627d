//! What a remedy is worth: the requests' cost, less their cost with the remedy applied.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use super::pairs::Evidence;
use super::{Edit, Fault, Finding, Findings};
use crate::base::Rule;
use crate::billing::cache::Cache;
use crate::billing::meter::Meter;
use crate::billing::{Bill, Cause, Counter, Entry};

/// Each fault costs a replay or two. Past this many, those that strike the fewest requests are left out.
const MOST_FAULTS: usize = 24;
/// A fault that causes no miss of its own is worth a word only if it costs this share of its requests' price.
const WORTH_SAYING: f64 = 0.01;

/// What a remedy saves, in dollars and in tokens.
#[derive(Clone, Copy, Default)]
pub struct Saving {
    /// On the requests that have a price.
    pub dollars: f64,
    /// Tokens that are no longer billed in full or written.
    tokens: i64,
}

pub fn saving_of(evidence: &Evidence, edits: &[&Edit], counter: &mut Counter) -> Saving {
    let mut caches: HashMap<String, Cache> = HashMap::new();
    let mut saving = Saving::default();
    for (index, entry) in evidence
        .requests
        .iter()
        .enumerate()
        .filter(|(_, entry)| !entry.exchange.markers_lost)
    {
        let mut draft = evidence.drafts[index].clone();
        for edit in edits {
            edit(index, &mut draft, counter);
        }
        let (model, request) = (&draft.model, Arc::new(draft.weighed(&entry.sent.request)));
        let cache = caches
            .entry(model.name.clone())
            .or_insert_with(|| Cache::new(model));
        let quote = cache.quote(&request, draft.time, &mut Meter { model, counter });
        let (logged, remedied) = (&entry.bill, Bill::new(model, &request, &quote, None));
        cache.send(&request, draft.time, &quote);

        saving.tokens +=
            (logged.total - logged.read) as i64 - (remedied.total - remedied.read) as i64;
        if let (Some(before), Some(after), Some(price)) = (
            logged.cost,
            remedied.cost,
            model.prices.per_token(remedied.total),
        ) {
            let refresh =
                quote.cached as f64 * model.prices.read + (remedied.total - quote.cached) as f64;
            saving.dollars += before - after - draft.refreshes as f64 * refresh * price;
        }
    }
    // Binary fractions leave noise, which would show as a saving.
    saving.dollars = (saving.dollars * 1e9).round() / 1e9 + 0.0;
    saving
}

pub fn price(evidence: &Evidence, mut faults: Vec<Fault>, counter: &mut Counter) -> Findings {
    for fault in &mut faults {
        fault
            .occurrences
            .sort_by_key(|occurrence| occurrence.request);
        fault
            .occurrences
            .dedup_by_key(|occurrence| occurrence.request);
    }
    let faults = most_frequent(faults, |fault| fault.occurrences.len());
    let alone: Vec<Saving> = faults
        .iter()
        .map(|fault| saving_of(evidence, &[&fault.edit], counter))
        .collect();
    let added = added_by_each(evidence, &faults, &alone, counter);

    let approx = evidence.requests.iter().map(|entry| entry.model.approx());
    let approx = approx.max().unwrap_or_default();
    let mut list = Vec::new();
    let mut paying = Vec::new();
    for ((fault, alone), added) in faults.into_iter().zip(alone).zip(added) {
        let requests: Vec<&Entry> = fault
            .occurrences
            .iter()
            .map(|occurrence| evidence.requests[occurrence.request])
            .collect();
        if !is_worth_saying(fault.rule, &requests, alone, added) {
            continue;
        }
        if alone.dollars > 0.0 || added.dollars > 0.0 {
            paying.push(fault.edit);
        }
        let is_priced = requests.iter().any(|entry| entry.bill.cost.is_some());
        list.push(Finding {
            rule: fault.rule,
            source: None,
            approx,
            occurrences: fault.occurrences,
            place: fault.place,
            sentence: fault.sentence,
            remedy: fault.remedy,
            saving: is_priced.then_some(alone.dollars),
            saving_with_others: (added.dollars > 0.0).then_some(added.dollars),
            tokens_saved: requests
                .iter()
                .any(|entry| !entry.exchange.markers_lost)
                .then_some(alone.tokens),
        });
    }
    list.sort_by(|one, other| {
        let dollars = |finding: &Finding| finding.saving.unwrap_or(0.0);
        dollars(other)
            .total_cmp(&dollars(one))
            .then(other.tokens_saved.cmp(&one.tokens_saved))
    });
    let paying: Vec<&Edit> = paying.iter().collect();
    let saving_together = (paying.len() > 1).then(|| saving_of(evidence, &paying, counter).dollars);
    Findings {
        list,
        saving_together,
        of_the_first: None,
    }
}

/// Those that stay keep their order, which is that in which their remedies are applied.
pub fn most_frequent<T>(
    faults: impl IntoIterator<Item = T>,
    requests_struck: impl Fn(&T) -> usize,
) -> Vec<T> {
    let mut numbered: Vec<(usize, T)> = faults.into_iter().enumerate().collect();
    numbered.sort_by_key(|(_, fault)| Reverse(requests_struck(fault)));
    numbered.truncate(MOST_FAULTS);
    numbered.sort_by_key(|(number, _)| *number);
    numbered.into_iter().map(|(_, fault)| fault).collect()
}

/// One fault can hide another: a marker is of no use behind a clock. So each remedy that does not pay alone is tried
/// again on top of the others.
fn added_by_each(
    evidence: &Evidence,
    faults: &[Fault],
    alone: &[Saving],
    counter: &mut Counter,
) -> Vec<Saving> {
    // These spend money to get more hits, so they are part of the background only if they pay.
    let is_a_trade = |rule| {
        matches!(
            rule,
            Rule::Expired | Rule::BelowMinimum | Rule::HistoryRewritten
        )
    };
    let in_background =
        |index: usize| alone[index].dollars > 0.0 || !is_a_trade(faults[index].rule);
    let edits_where = |is_in: &dyn Fn(usize) -> bool| -> Vec<&Edit> {
        (0..faults.len())
            .filter(|index| is_in(*index))
            .map(|index| &faults[index].edit)
            .collect()
    };
    let mut added = vec![Saving::default(); faults.len()];
    for index in (0..faults.len()).filter(|index| alone[*index].dollars <= 0.0) {
        let others = edits_where(&|other| other != index && in_background(other));
        if others.is_empty() || faults[index].rule == Rule::BadText {
            continue;
        }
        let without = saving_of(evidence, &others, counter);
        let with = saving_of(
            evidence,
            &edits_where(&|other| other == index || in_background(other)),
            counter,
        );
        if with.dollars >= 0.0 {
            added[index] = Saving {
                dollars: with.dollars - without.dollars,
                tokens: with.tokens - without.tokens,
            };
        }
    }
    added
}

fn is_worth_saying(rule: Rule, requests: &[&Entry], alone: Saving, added: Saving) -> bool {
    use Rule::*;
    let explains_a_miss = match rule {
        NoMarker | OutOfReach | Expired | BelowMinimum | BadText => true,
        UnmarkedTail | MarkerOnPassingText => false,
        _ => requests.iter().any(|entry| {
            matches!(
                entry.cause(),
                Some(Cause::Changed | Cause::ModelChanged | Cause::TurnedOff | Cause::Unknown)
            )
        }),
    };
    let cost: f64 = requests.iter().filter_map(|entry| entry.bill.cost).sum();
    let tokens: u64 = requests.iter().map(|entry| entry.bill.total).sum();
    explains_a_miss
        || match cost > 0.0 {
            true => alone.dollars.max(added.dollars) >= cost * WORTH_SAYING,
            false => alone.tokens.max(added.tokens) as f64 >= tokens as f64 * WORTH_SAYING,
        }
}
