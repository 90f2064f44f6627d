//! What the page knows of the call as a whole.

use serde::Serialize;

use super::mask::{self, MASK, Mask};
use super::step::{Step, steps};
use crate::base::Problem;
use crate::billing::{Counter, Layout, Ledger, Totals};
use crate::call::Timeline;
use crate::check::Review;

pub struct Report<'r> {
    /// `agent · call`
    pub title: &'r str,
    pub timeline: &'r Timeline,
    pub ledger: &'r Ledger,
    pub review: &'r Review,
    pub with_pii: bool,
}

#[derive(Serialize)]
pub struct Page {
    title: String,
    model: String,
    price_label: String,
    /// What goes before an estimated count.
    approx: &'static str,
    layout: Layout,
    warm: bool,
    lower_bound: bool,
    assumptions: Vec<String>,
    pii: Pii,
    mask: &'static str,
    totals: Totals,
    /// The largest request's tokens, which the chart is scaled to.
    peak: u64,
    layouts: Vec<Compared>,
    tools: Vec<String>,
    /// Who speaks and what they say. Steps point into it.
    history: Vec<(&'static str, String)>,
    steps: Vec<Step>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Pii {
    Unmarked,
    Masked,
    Shown,
}

#[derive(Serialize)]
struct Compared {
    layout: Layout,
    about: &'static str,
    cold: Totals,
    warm: Totals,
}

impl Page {
    pub fn of(report: &Report, counter: &mut Counter) -> Result<Page, Problem> {
        let Report {
            title,
            timeline,
            ledger,
            review,
            with_pii,
        } = *report;
        let (model, mask) = (&ledger.model, Mask::new(timeline, with_pii)?);
        let layouts = Layout::ALL.map(|layout| {
            let [cold, warm] =
                [false, true].map(|warm| Ledger::of(timeline, model, layout, warm, counter).totals);
            Compared {
                layout,
                about: layout.about(),
                cold,
                warm,
            }
        });
        Ok(Page {
            title: mask.name(title),
            model: model.name.clone(),
            price_label: model.price_label(),
            approx: model.approx(),
            layout: ledger.layout,
            warm: ledger.warm,
            lower_bound: ledger.lower_bound,
            assumptions: model.assumptions(),
            pii: match (mask::marks_pii(&timeline.agent), with_pii) {
                (false, _) => Pii::Unmarked,
                (true, false) => Pii::Masked,
                (true, true) => Pii::Shown,
            },
            mask: MASK,
            totals: ledger.totals.clone(),
            peak: ledger
                .steps
                .iter()
                .filter_map(|entry| Some(entry.request()?.total))
                .max()
                .unwrap_or_default(),
            layouts: layouts.into(),
            tools: timeline
                .agent
                .tools
                .iter()
                .map(|tool| mask.name(&tool.name))
                .collect(),
            history: timeline
                .all_items()
                .0
                .iter()
                .map(|item| (item.label(), mask.item(item)))
                .collect(),
            steps: steps(timeline, ledger, review, &mask),
        })
    }
}
