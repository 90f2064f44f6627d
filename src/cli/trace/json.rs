//! The output of `trace --json`. Its fields are a promise.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::api::{Tier, Usage};
use crate::base::Problem;
use crate::billing::{Bill, Entry};
use crate::cli::findings::{self, FindingsJson};
use crate::cli::output::JSON_VERSION;
use crate::log::LogTotals;
use crate::log::records::{Loss, PassedOver};
use crate::simulate::Trace;

/// A traced log as JSON.
#[derive(Serialize)]
pub struct TraceJson<'t> {
    version: u32,
    #[serde(flatten)]
    findings: FindingsJson<'t>,
    requests: Vec<RequestJson<'t>>,
    totals: LogTotals,
    passed_over: &'t BTreeMap<PassedOver, usize>,
    lost: Vec<LossJson>,
    problems: &'t [Problem],
}

#[derive(Serialize)]
struct RequestJson<'t> {
    line: Option<u32>,
    model: &'t str,
    price_date: &'t str,
    tiers: &'t [Tier],
    predicted: &'t Bill,
    recorded: Option<Usage>,
    partial: bool,
    compared_with: Option<usize>,
    remark: Option<&'static str>,
}

#[derive(Serialize)]
struct LossJson {
    what: Loss,
    sentence: &'static str,
}

pub fn of(trace: &Trace) -> TraceJson<'_> {
    let loss = |loss: &Loss| LossJson {
        what: *loss,
        sentence: loss.sentence(),
    };
    TraceJson {
        version: JSON_VERSION,
        findings: findings::as_json(&trace.findings),
        requests: trace.log.ledger.sent().map(request).collect(),
        totals: trace.log.totals(),
        passed_over: &trace.log.passed_over,
        lost: trace.log.lost.iter().map(loss).collect(),
        problems: &trace.log.problems,
    }
}

fn request(entry: &Entry) -> RequestJson<'_> {
    RequestJson {
        line: entry.exchange.line,
        model: &entry.model.name,
        price_date: &entry.model.price_date,
        tiers: &entry.model.tiers,
        predicted: &entry.bill,
        recorded: entry.usage(),
        partial: entry.exchange.is_partial,
        compared_with: entry.compared_with,
        remark: entry.remark,
    }
}
