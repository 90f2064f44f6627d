//! `cutline run --json`, which `cutline live --json` prints too.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::Problem;
use crate::billing::{Bill, Layout, Ledger, Totals};
use crate::call::{State, Timeline};
use crate::check::Review;
use crate::cli::output::JSON_VERSION;
use crate::prompt::Item;
use crate::script::{BlockName, Channel, Kind, Medium, Recorded};

#[derive(Serialize)]
pub struct RunJson<'r> {
    version: u32,
    model: &'r str,
    layout: Layout,
    warm: bool,
    price_date: String,
    lower_bound: bool,
    steps: Vec<StepJson<'r>>,
    totals: &'r Totals,
}

#[derive(Serialize)]
struct StepJson<'r> {
    index: usize,
    kind: Kind,
    channel: Channel,
    medium: Medium,
    state: &'r State,
    open_tools: &'r [String],
    resent: &'r [BlockName],
    texts: BTreeMap<BlockName, &'r str>,
    history: &'r [Item],
    request: Option<RequestJson<'r>>,
    problems: &'r [Problem],
    stale: bool,
}

#[derive(Serialize)]
struct RequestJson<'r> {
    #[serde(flatten)]
    predicted: &'r Bill,
    recorded: Option<Recorded>,
}

pub fn as_json<'r>(timeline: &'r Timeline, ledger: &'r Ledger, review: &'r Review) -> RunJson<'r> {
    let steps = timeline.frames.iter().enumerate().map(|(index, frame)| {
        let changed = BlockName::ALL
            .into_iter()
            .filter(|name| timeline.text_changed(index, *name));
        let entry = &ledger.steps[index];
        StepJson {
            index,
            kind: frame.kind,
            channel: frame.channel,
            medium: frame.medium,
            state: &frame.state,
            open_tools: &frame.open_tools,
            resent: &frame.resent,
            texts: changed
                .map(|name| (name, frame.blocks.text(name)))
                .collect(),
            history: timeline.added_at(index),
            request: entry.request().map(|predicted| RequestJson {
                predicted,
                recorded: entry.recorded,
            }),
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
    }
}
