//! What the page knows of the call as a whole.

use serde::Serialize;

use super::blank::BLANK_WORD;
use super::layouts::{self, LayoutRow};
use super::mask::{Disclosure, Mask};
use super::measure::Measure;
use super::recorded::{Answered, BilledBesidePredicted};
use super::step::{StepOnPage, steps};
use crate::base::{Problem, words};
use crate::billing::{Catalog, Counter, Ledger, Totals};
use crate::review::Review;
use crate::timeline::{Layout, Timeline};

pub struct Report<'r> {
    /// `agent · call`
    pub title: &'r str,
    pub timeline: &'r Timeline,
    pub ledger: &'r Ledger,
    pub review: &'r Review,
    pub disclosure: Disclosure,
}

#[derive(Serialize)]
pub struct Page {
    title: String,
    model: String,
    price_label: String,
    /// What goes before an estimated count.
    approx: &'static str,
    layout: Option<Layout>,
    warm: bool,
    lower_bound: bool,
    assumptions: Vec<String>,
    disclosure: Disclosure,
    blank: &'static str,
    totals: Totals,
    measure: Measure,
    /// The figure that the page leads with, and the same with no cache.
    cost: Option<f64>,
    cost_uncached: Option<f64>,
    /// The step of the request with the longest bar.
    dearest: Option<usize>,
    recorded: Option<BilledBesidePredicted>,
    layouts: Vec<LayoutRow>,
    tools: Vec<String>,
    /// Who speaks and what they say. Steps point into it.
    history: Vec<(&'static str, String)>,
    steps: Vec<StepOnPage>,
}

impl Page {
    pub fn of(report: &Report, mask: &Mask, counter: &mut Counter) -> Result<Page, Problem> {
        let (timeline, ledger) = (report.timeline, report.ledger);
        let model = &ledger.model;
        let measure = Measure::of(model);
        let catalog = Catalog::new(&timeline.config)?;
        let answered = Answered::new(timeline, ledger, &catalog, mask);

        let (items, read_at_each_step) = timeline.all_items();
        let steps = steps(report, &read_at_each_step, &answered, mask);
        // A call file may be named after its caller.
        let title = match report.title.split_once(" · ") {
            Some((agent, _)) if !mask.shows_all() => words::printable(agent).into_owned(),
            _ => mask.text(report.title),
        };
        let tools = timeline.agent.tools.iter();
        Ok(Page {
            title,
            model: model.name.clone(),
            price_label: model.price_label(),
            approx: model.approx(),
            layout: ledger.layout,
            warm: ledger.warm,
            lower_bound: ledger.lower_bound,
            assumptions: model.assumptions(),
            disclosure: report.disclosure,
            blank: BLANK_WORD,
            totals: ledger.totals.clone(),
            measure,
            cost: measure.cost(&ledger.totals),
            cost_uncached: measure.cost_uncached(&ledger.totals),
            dearest: dearest(&steps),
            recorded: answered.in_all(),
            layouts: layouts::compare(timeline, ledger, counter),
            tools: tools.map(|tool| mask.tool_name(&tool.name)).collect(),
            history: items
                .iter()
                .map(|item| (item.label(), mask.item(item)))
                .collect(),
            steps,
        })
    }
}

/// The first, where several cost the same.
fn dearest(steps: &[StepOnPage]) -> Option<usize> {
    let mut dearest = None;
    let mut longest = 0.0;
    for (index, step) in steps.iter().enumerate() {
        if let Some(request) = &step.request
            && (dearest.is_none() || request.bar.length > longest)
        {
            dearest = Some(index);
            longest = request.bar.length;
        }
    }
    dearest
}
