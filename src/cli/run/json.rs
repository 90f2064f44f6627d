//! `cutline run --json`, which `cutline live --json` prints too.

use serde::Serialize;

use crate::base::{Object, Problem};
use crate::billing::{Bill, Ledger, Totals};
use crate::cli::findings::{self, FindingsJson};
use crate::cli::output::JSON_VERSION;
use crate::review::Review;
use crate::script::{Channel, Kind, MeasuredUsage, Medium};
use crate::timeline::{Item, Layout, Part, State, Timeline};

/// A played call as JSON.
#[derive(Serialize)]
pub struct RunJson<'r> {
    version: u32,
    model: &'r str,
    layout: Option<Layout>,
    warm: bool,
    price_date: String,
    lower_bound: bool,
    steps: Vec<StepJson<'r>>,
    totals: &'r Totals,
    #[serde(flatten)]
    findings: FindingsJson<'r>,
}

#[derive(Serialize)]
struct StepJson<'r> {
    index: usize,
    kind: Kind,
    channel: Channel,
    medium: Medium,
    state: &'r State,
    speaker: Option<&'r str>,
    open_tools: &'r [String],
    resent: Vec<&'static str>,
    texts: Object,
    history: &'r [Item],
    /// The first of `requests`.
    request: Option<RequestJson<'r>>,
    requests: Vec<RequestJson<'r>>,
    problems: &'r [Problem],
    stale: bool,
}

#[derive(Clone, Serialize)]
struct RequestJson<'r> {
    model: &'r str,
    #[serde(flatten)]
    predicted: &'r Bill,
    recorded: Option<MeasuredUsage>,
}

pub fn as_json<'r>(timeline: &'r Timeline, ledger: &'r Ledger, review: &'r Review) -> RunJson<'r> {
    let steps = timeline.frames.iter().enumerate().map(|(index, frame)| {
        let changed = timeline
            .parts()
            .filter(|name| timeline.text_changed(index, *name));
        let sent = ledger.all_at(index).filter(|entry| entry.number.is_some());
        let requests = Vec::from_iter(sent.map(|entry| RequestJson {
            model: &entry.model.name,
            predicted: &entry.bill,
            recorded: entry.exchange.recorded,
        }));
        StepJson {
            index,
            kind: frame.kind,
            channel: frame.channel,
            medium: frame.medium,
            state: &frame.state,
            speaker: frame.speaker.as_deref(),
            open_tools: &frame.open_tools,
            resent: timeline.resent(index).map(Part::name).collect(),
            texts: changed
                .map(|name| (name.to_string(), frame.blocks.text(name).into()))
                .collect(),
            history: timeline.added_at(index),
            request: requests.first().cloned(),
            requests,
            problems: &review.steps[index],
            stale: frame.stale,
        }
    });
    RunJson {
        version: JSON_VERSION,
        model: &ledger.model.name,
        layout: ledger.layout,
        warm: ledger.warm,
        price_date: ledger.model.price_date.to_string(),
        lower_bound: ledger.lower_bound,
        steps: steps.collect(),
        totals: &ledger.totals,
        findings: findings::as_json(&review.findings),
    }
}
