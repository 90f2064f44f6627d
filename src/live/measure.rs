//! Sends a written call's requests in one layout, to see what is really billed and how long the first token takes.
//!
//! The replies are thrown away, so that every layout sends the same call.

use serde::Serialize;

use super::client::dialect_of;
use super::{AskError, AskEvent, Client};
use crate::agent::arrange::request_after;
use crate::api::{Content, Request, Usage};
use crate::base::Cancel;
use crate::billing::{Ledger, Model};
use crate::script::MeasuredUsage;
use crate::timeline::Timeline;

/// The recorded usage, cost and times of a call's requests in one layout.
#[derive(Clone, Debug, Serialize)]
pub struct Measured {
    /// The counts are sums, each null if any request's is. The times are medians.
    #[serde(flatten)]
    pub whole: MeasuredUsage,
    /// What the provider's counts come to: for the input, and with the replies.
    pub cost: Option<f64>,
    pub cost_all: Option<f64>,
    pub requests: Vec<MeasuredRequest>,
}

/// The recorded usage and times of one of them.
#[derive(Clone, Debug, Serialize)]
pub struct MeasuredRequest {
    /// The step that the request belongs to.
    pub index: usize,
    #[serde(flatten)]
    pub recorded: MeasuredUsage,
}

impl Client {
    /// Sends each of the ledger's requests, one after another, starting from a cold cache.
    pub fn measure(
        &self,
        timeline: &Timeline,
        ledger: &Ledger,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(AskEvent),
        on_reply: &mut dyn FnMut(),
    ) -> Result<Measured, AskError> {
        if timeline.frames.iter().any(|frame| frame.stale) {
            return Err(AskError::view_failed());
        }
        let tag = format!("{:09}", fastrand::u32(..1_000_000_000));
        let dialect = dialect_of(&ledger.model);
        let mut requests = Vec::new();
        for index in ledger.sent().map(|entry| entry.exchange.step) {
            let mut request =
                request_after(timeline, index, &dialect, ledger.layout.unwrap_or_default());
            make_cold(&mut request, &tag);
            let (_, recorded) = self.send(&request, &ledger.model, cancel, on_event)?;
            requests.push(MeasuredRequest { index, recorded });
            on_reply();
        }
        Ok(Measured::of(requests, &ledger.model))
    }
}

/// No provider can be told to empty its cache. So a number that it has never seen goes at the very start. Some put the
/// tools first and some the system text, so it goes in both.
fn make_cold(request: &mut Request, tag: &str) {
    let firsts = [request.tools.first_mut(), request.system.first_mut()];
    for element in firsts.into_iter().flatten() {
        match &mut element.content {
            Content::Tool { description, .. } => *description = format!("{tag} {description}"),
            Content::Text { text, .. } => *text = format!("{tag}\n{text}").into(),
            _ => {}
        }
    }
}

impl Measured {
    fn of(requests: Vec<MeasuredRequest>, model: &Model) -> Measured {
        let all = |figure: fn(&MeasuredUsage) -> Option<u64>| -> Option<Vec<u64>> {
            requests
                .iter()
                .map(|request| figure(&request.recorded))
                .collect()
        };
        let sum = |figure| Some(all(figure)?.into_iter().fold(0, u64::saturating_add));
        let whole = MeasuredUsage {
            usage: Usage {
                total: sum(|recorded| recorded.usage.total),
                read: sum(|recorded| recorded.usage.read),
                written: sum(|recorded| recorded.usage.written),
                output: sum(|recorded| recorded.usage.output),
            },
            first_token_ms: median(
                requests
                    .iter()
                    .filter_map(|one| one.recorded.first_token_ms),
            ),
            total_ms: median(requests.iter().filter_map(|one| one.recorded.total_ms)),
        };
        let usages = || requests.iter().map(|request| request.recorded.usage);
        let input_only = |usage| Usage {
            output: Some(0),
            ..usage
        };
        Measured {
            whole,
            cost: usages()
                .map(|usage| model.recorded_cost(&input_only(usage)))
                .sum(),
            cost_all: usages().map(|usage| model.recorded_cost(&usage)).sum(),
            requests,
        }
    }
}

pub fn median(times: impl Iterator<Item = u64>) -> Option<u64> {
    let mut times: Vec<u64> = times.collect();
    times.sort_unstable();
    let upper = *times.get(times.len() / 2)?;
    Some(upper.midpoint(times[(times.len() - 1) / 2]))
}
