//! Sends a log's requests, one by one, to the cache of each one's model.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::closest::Index;
use super::exchange::Exchange;
use super::{Trace, Traced};
use crate::base::words::clip;
use crate::base::{Problem, Rule};
use crate::billing::cache::Cache;
use crate::billing::meter::Meter;
use crate::billing::miss::{Inquiry, Naming};
use crate::billing::weigh::{Pool, weigh};
use crate::billing::{Bill, Catalog, Counter, Model};

/// Stands for the name where a line gives none.
const UNNAMED: &str = "(unnamed)";

pub(super) struct Replay<'a> {
    pub trace: Trace,
    path: &'a Path,
    catalog: &'a Catalog,
    /// By the names that lines give, so that each is looked up and warned of once.
    models: HashMap<Vec<String>, Arc<Model>>,
    caches: HashMap<String, Cache>,
    counter: Counter,
    pool: Pool,
    index: Index,
    clock: Clock,
}

impl<'a> Replay<'a> {
    pub fn new(path: &'a Path, catalog: &'a Catalog) -> Self {
        Replay {
            trace: Trace::default(),
            path,
            catalog,
            models: HashMap::new(),
            caches: HashMap::new(),
            counter: Counter::default(),
            pool: Pool::default(),
            index: Index::default(),
            clock: Clock::default(),
        }
    }

    pub fn add(&mut self, line: u32, text: &str) -> Result<(), String> {
        let exchange = Exchange::parse(text)?;
        let time = exchange.time()?;
        let model = self.model_of(&exchange, line);
        let read = exchange.api.read(exchange.body())?;
        let partial = read.is_partial();
        let mut meter = Meter {
            model: &model,
            counter: &mut self.counter,
        };
        let request = weigh(&read, &mut meter, &mut self.pool)?;

        let now = self.clock.advance(time);
        let requests = &mut self.trace.requests;
        let cache = self
            .caches
            .entry(model.name.clone())
            .or_insert_with(|| Cache::new(&model));
        let quote = cache.quote(&request, now, &mut meter);
        let compared_with = self.index.closest(&request, &model.name, requests);
        let inquiry = Inquiry {
            model: &model,
            request: &request,
            quote: &quote,
            now,
            naming: Naming::Sections,
            partial,
        };
        let miss = inquiry.miss(compared_with.map(|index| &requests[index].sent), &mut meter);
        let mut predicted = Bill::new(&model, &request, &quote, miss);
        predicted.set_output(&model, exchange.counts().and_then(|usage| usage.output));
        let sent = cache.send(request, now, &quote);
        self.index.add(&sent.request, requests.len());
        requests.push(Traced {
            line,
            model,
            predicted,
            recorded: exchange.usage(),
            partial,
            compared_with,
            sent,
        });
        Ok(())
    }

    fn model_of(&mut self, exchange: &Exchange, line: u32) -> Arc<Model> {
        let names: Vec<String> = exchange.model_names().map(|name| clip(name, 200)).collect();
        let found = self.models.entry(names).or_insert_with_key(|names| {
            if let Some(model) = names.iter().find_map(|name| self.catalog.known(name)) {
                return model.clone();
            }
            let family = self.catalog.guess(names, exchange.api.vendor);
            let model = Model {
                name: names.first().map_or(UNNAMED, String::as_str).to_owned(),
                ..family.clone()
            };
            if !self.caches.contains_key(&model.name) {
                let message = format!(
                    "unknown model `{}`: the rules of `{}` are used, with no price",
                    model.name, family.name
                );
                let problem = Problem::new(Rule::UnknownModel, message).at(self.path, Some(line));
                self.trace
                    .problems
                    .push(problem.hint("describe it under [models.NAME] in cutline.toml"));
            }
            Arc::new(model)
        });
        found.clone()
    }
}

/// Seconds into the log. A line without a time comes a second after the one before it.
#[derive(Default)]
struct Clock {
    now: f64,
    /// The epoch time at which `now` was 0, once a line has given one.
    start: Option<f64>,
}

impl Clock {
    fn advance(&mut self, time: Option<f64>) -> f64 {
        let next = self.now + 1.0;
        self.now = time.map_or(next, |time| time - *self.start.get_or_insert(time - next));
        self.now
    }
}
