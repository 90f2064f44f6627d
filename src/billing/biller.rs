//! Bills exchanges one by one, so that one added at the end costs the same however many came before it.
//!
//! A call's last exchange may yet turn from a forecast into a request, or back. So the last is only quoted, and stays
//! out of the cache until another follows it.

use std::collections::HashMap;
use std::sync::Arc;

use imbl::Vector;

use super::cache::{Cache, Sent};
use super::closest::Index;
use super::meter::Meter;
use super::miss::MissFinder;
use super::weigh::Weigher;
use super::{Bill, Counter, Entry, Ledger, Miss, Model, Totals};
use crate::api::{Tier, Tiers};
use crate::timeline::Exchange;

/// Keeps the ledger of one timeline as it grows.
#[derive(Default)]
pub struct Biller {
    /// By the model's name.
    accounts: HashMap<String, Account>,
    captured: Index,
    /// The exchanges that have another after them. The totals lack the newest request, whose reply may still grow.
    settled: Ledger,
}

/// What is kept for one model.
struct Account {
    weigher: Weigher,
    cache: Cache,
    /// The model at the prices of the tiers that its requests have had.
    at_tiers: HashMap<Vec<Tier>, Arc<Model>>,
}

impl Biller {
    /// The exchanges are in the order of their times, and start with those of the last time that this was called.
    pub fn bill(
        &mut self,
        exchanges: &Vector<Arc<Exchange>>,
        model_named: impl Fn(&str) -> Arc<Model>,
        counter: &mut Counter,
    ) -> Ledger {
        if let Some(&newest) = self.settled.requests.last() {
            self.settled.entries[newest].set_exchange(&exchanges[newest], counter);
        }
        let mut last = None;
        for index in self.settled.entries.len()..exchanges.len() {
            let exchange = &exchanges[index];
            let is_settled = index + 1 < exchanges.len();
            let entry = self.entry(exchange, &model_named(&exchange.model), is_settled, counter);
            if is_settled {
                add(&mut self.settled, entry);
            } else {
                last = Some(entry);
            }
        }
        let mut ledger = self.settled.clone();
        if let Some(last) = last {
            add(&mut ledger, last);
        }
        count_newest_request(&mut ledger);
        ledger
    }

    fn entry(
        &mut self,
        exchange: &Arc<Exchange>,
        model: &Arc<Model>,
        is_settled: bool,
        counter: &mut Counter,
    ) -> Entry {
        let account = self
            .accounts
            .entry(model.name.clone())
            .or_insert_with(|| Account {
                weigher: Weigher::default(),
                cache: Cache::new(model),
                at_tiers: HashMap::new(),
            });
        let model = &account.priced_at(exchange.request.settings.tiers, model);
        let meter = &mut Meter { model, counter };
        let other_call = account.send_other_call(exchange, meter);
        let request = Arc::new(account.weigher.weigh(&exchange.request, meter));
        let quote = account.cache.quote(&request, exchange.time, meter);

        let requests_before = self.settled.requests.len();
        let compared_with = match exchange.composed {
            Some(_) => requests_before.checked_sub(1),
            None => self.captured.closest(&request, &model.name),
        };
        let earlier = compared_with.map(|index| &self.settled.request(index).sent);
        let finder = MissFinder {
            model,
            exchange,
            request: &request,
            quote: &quote,
        };
        let miss = finder.miss(earlier.or(other_call.as_ref()), meter);
        let mut bill = Bill::new(model, &request, &quote, miss);
        if exchange.markers_lost {
            bill.miss = Some(Miss::unknown());
            bill.cost = None;
        }

        let is_kept = is_settled && !exchange.is_forecast;
        let sent = match is_kept {
            true => account.cache.send(&request, exchange.time, &quote),
            false => account.cache.pass_over(&request, exchange.time, &quote),
        };
        if is_kept && exchange.composed.is_none() {
            self.captured.add(&sent);
        }
        let mut entry = Entry {
            exchange: exchange.clone(),
            model: model.clone(),
            number: (!exchange.is_forecast).then_some(requests_before + 1),
            bill,
            compared_with,
            remark: finder.remark(earlier),
            sent,
        };
        entry.set_exchange(exchange, counter);
        entry
    }
}

impl Account {
    fn priced_at(&mut self, tiers: Tiers, model: &Arc<Model>) -> Arc<Model> {
        let tiers = tiers.priced();
        if tiers.is_empty() {
            return model.clone();
        }
        let known = self.at_tiers.entry(tiers);
        known
            .or_insert_with_key(|tiers| Arc::new(model.at_tiers(tiers.clone())))
            .clone()
    }

    fn send_other_call(&mut self, exchange: &Exchange, meter: &mut Meter) -> Option<Sent> {
        let theirs = exchange.composed.as_ref()?.other_call.as_ref()?;
        let request = Arc::new(self.weigher.weigh_static_region(theirs, meter));
        let quote = self.cache.quote(&request, exchange.time, meter);
        Some(self.cache.send(&request, exchange.time, &quote))
    }
}

fn add(ledger: &mut Ledger, entry: Entry) {
    if ledger.entries.is_empty() {
        ledger.model = entry.model.clone();
        ledger.totals = Totals::none();
    }
    ledger.approx = ledger.approx.max(entry.model.approx());
    if entry.number.is_some() {
        count_newest_request(ledger);
        ledger.requests.push_back(ledger.entries.len());
    }
    ledger.entries.push_back(entry);
}

fn count_newest_request(ledger: &mut Ledger) {
    if let Some(&newest) = ledger.requests.last() {
        ledger.totals.add(&ledger.entries[newest].bill);
    }
}
