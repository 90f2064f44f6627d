//! The output of `trace --json`. Its fields are a promise.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::api::Usage;
use crate::base::Problem;
use crate::billing::Bill;
use crate::cli::output::JSON_VERSION;
use crate::trace::log::{Loss, PassedOver};
use crate::trace::{Finding, FindingKind, Trace, TraceTotals, Traced};

#[derive(Serialize)]
pub struct TraceJson<'t> {
    version: u32,
    findings: Vec<FindingJson<'t>>,
    saving_together: Option<f64>,
    requests: Vec<RequestJson<'t>>,
    totals: TraceTotals,
    passed_over: &'t BTreeMap<PassedOver, usize>,
    lost: Vec<LossJson>,
    problems: &'t [Problem],
}

#[derive(Serialize)]
struct FindingJson<'t> {
    kind: FindingKind,
    requests: Vec<usize>,
    #[serde(rename = "where")]
    place: &'t str,
    sentence: &'t str,
    remedy: &'t str,
    saving: Option<f64>,
    saving_with_others: Option<f64>,
    tokens_saved: Option<i64>,
    before: Option<&'t str>,
    after: Option<&'t str>,
}

#[derive(Serialize)]
struct RequestJson<'t> {
    line: u32,
    model: &'t str,
    price_date: &'t str,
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
        findings: trace.findings.list.iter().map(finding).collect(),
        saving_together: trace.findings.saving_together,
        requests: trace.requests.iter().map(request).collect(),
        totals: trace.totals(),
        passed_over: &trace.passed_over,
        lost: trace.lost.iter().map(loss).collect(),
        problems: &trace.problems,
    }
}

fn finding(finding: &Finding) -> FindingJson<'_> {
    let difference = finding.sightings[0].difference.as_ref();
    FindingJson {
        kind: finding.kind,
        requests: finding.requests().collect(),
        place: &finding.place,
        sentence: &finding.sentence,
        remedy: &finding.remedy,
        saving: finding.saving,
        saving_with_others: finding.saving_with_others,
        tokens_saved: finding.tokens_saved,
        before: difference.map(|difference| &*difference.before),
        after: difference.map(|difference| &*difference.after),
    }
}

fn request(traced: &Traced) -> RequestJson<'_> {
    RequestJson {
        line: traced.line,
        model: &traced.model.name,
        price_date: &traced.model.price_date,
        predicted: &traced.predicted,
        recorded: traced.recorded,
        partial: traced.partial,
        compared_with: traced.compared_with,
        remark: traced.remark,
    }
}
