//! What the page knows of the call or the log as a whole.

use serde::Serialize;

use super::Report;
use super::blank::BLANK_WORD;
use super::finding::FindingOnPage;
use super::layouts::{self, LayoutRow};
use super::mask::{Disclosure, Mask};
use super::measure::Measure;
use super::part::{PartOnPage, parts};
use super::recorded::BilledBesidePredicted;
use super::step::{StepOnPage, steps};
use crate::base::words;
use crate::billing::{Counter, Model, Totals};
use crate::log::LogTotals;
use crate::simulate::Answered;
use crate::timeline::Layout;

/// What the templates and the script are given.
#[derive(Serialize)]
pub struct Page {
    title: String,
    /// "call" or "log"
    subject: &'static str,
    conversations: usize,
    /// Each model's name, and what its figures assume.
    models: Vec<(String, Vec<String>)>,
    price_label: String,
    /// What goes before an estimated count.
    approx: &'static str,
    layout: Option<Layout>,
    warm: bool,
    lower_bound: bool,
    markers_lost: bool,
    is_partial: bool,
    caveats: Vec<String>,
    disclosure: Disclosure,
    blank: &'static str,
    totals: Totals,
    /// How many requests the costs leave out, and how many more replies.
    unpriced: usize,
    unknown_replies: usize,
    measure: Measure,
    /// The figure that the page leads with, and the same with no cache.
    cost: Option<f64>,
    cost_uncached: Option<f64>,
    /// The request with the longest bar: its step, and its place among that step's.
    dearest: Option<(usize, usize)>,
    findings: Vec<FindingOnPage>,
    saving_together: Option<f64>,
    findings_of_the_first: Option<usize>,
    recorded: Option<BilledBesidePredicted>,
    layouts: Vec<LayoutRow>,
    parts: Vec<PartOnPage>,
    has_state: bool,
    tools: Vec<String>,
    /// Who speaks and what they say. Steps point into it.
    history: Vec<(&'static str, String)>,
    steps: Vec<StepOnPage>,
}

impl Page {
    pub fn of(report: &Report, mask: &Mask, counter: &mut Counter) -> Page {
        let (timeline, ledger, findings) =
            (report.timeline, report.ledger, &report.review.findings);
        let measure = Measure::of(ledger);
        let sums = LogTotals::of(ledger);
        let (totals, layouts) = match timeline.is_captured() {
            true => (sums.predicted, Vec::new()),
            false => (
                ledger.totals.clone(),
                layouts::compare(timeline, ledger, counter),
            ),
        };
        let masked = |model: &Model| Model {
            name: mask.model_name(&model.name),
            ..model.clone()
        };
        let models = Vec::from_iter(ledger.models().into_iter().map(|model| masked(model)));
        let (items, read_at_each_step) = timeline.all_items();
        let steps = steps(report, &read_at_each_step, measure, mask);
        // A file may be named after its caller.
        let title = match report.title.split_once(" · ") {
            Some((agent, _)) if !mask.shows_all() => words::printable(agent).into_owned(),
            _ => mask.text(report.title),
        };
        let has_lines = ledger.sent().any(|entry| entry.exchange.line.is_some());
        let answered = Answered::of(ledger.sent(), timeline);
        let tools = timeline.agent.tools.iter();
        let on_page = |finding| FindingOnPage::new(finding, ledger, mask);
        Page {
            title,
            subject: if has_lines { "log" } else { "call" },
            conversations: timeline.last().conversation + 1,
            price_label: Vec::from_iter(models.iter().map(Model::price_label)).join(" · "),
            models: models
                .iter()
                .map(|model| (model.name.clone(), model.assumptions()))
                .collect(),
            approx: ledger.approx,
            layout: ledger.layout,
            warm: ledger.warm,
            lower_bound: ledger.lower_bound,
            markers_lost: ledger.sent().any(|entry| entry.exchange.markers_lost),
            is_partial: ledger.sent().any(|entry| entry.exchange.is_partial),
            caveats: report.caveats.to_vec(),
            disclosure: report.disclosure,
            blank: BLANK_WORD,
            unpriced: sums.unpriced,
            unknown_replies: sums.unknown_replies,
            measure,
            cost: measure.cost(&totals),
            cost_uncached: measure.cost_uncached(&totals),
            totals,
            dearest: dearest(&steps),
            findings: findings.list.iter().map(on_page).collect(),
            saving_together: findings.saving_together,
            findings_of_the_first: findings.of_the_first,
            recorded: answered.map(|answered| BilledBesidePredicted::new(answered, mask)),
            layouts,
            parts: parts(timeline, ledger),
            has_state: steps.iter().any(|step| !step.state.is_empty()),
            tools: tools.map(|tool| mask.tool_name(&tool.name)).collect(),
            history: items
                .iter()
                .map(|item| (item.label(), mask.item(item)))
                .collect(),
            steps,
        }
    }
}

/// The first, where several cost the same.
fn dearest(steps: &[StepOnPage]) -> Option<(usize, usize)> {
    let mut dearest = None;
    let mut longest = 0.0;
    for (index, step) in steps.iter().enumerate() {
        for (place, request) in step.requests.iter().enumerate() {
            if dearest.is_none() || request.bar.length > longest {
                dearest = Some((index, place));
                longest = request.bar.length;
            }
        }
    }
    dearest
}
