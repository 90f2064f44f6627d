//! The same call in every layout, ranked.

use serde::Serialize;

use super::measure::{Bar, Measure};
use crate::billing::{Counter, Ledger, Rank, Totals, rank};
use crate::simulate::ModelCosts;
use crate::timeline::{Layout, Timeline};

#[derive(Serialize)]
pub struct LayoutRow {
    layout: Layout,
    title: &'static str,
    about: &'static str,
    /// Why the layout does not apply to this call, if it does not.
    idle: Option<&'static str>,
    cold: Totals,
    warm: Totals,
    cold_cost: Option<f64>,
    warm_cost: Option<f64>,
    /// For the start, cold or warm, that the page is about. So is the verdict.
    bar: Bar,
    verdict: Option<String>,
    is_cheapest: bool,
}

pub fn compare(timeline: &Timeline, ledger: &Ledger, counter: &mut Counter) -> Vec<LayoutRow> {
    let model = &ledger.model;
    let measure = Measure::of(ledger);
    let mut rows = Vec::new();
    for costs in ModelCosts::of(&[timeline], model.clone(), counter).layouts {
        let layout = costs.layout;
        let shown = &costs.chosen(ledger.warm).ledgers[0];
        let (cold, warm) = (&costs.cold, &costs.warm);
        let (title, about) = in_plain_words(layout);
        rows.push(LayoutRow {
            layout,
            title,
            about,
            idle: costs.does_not_apply,
            bar: Bar::of(shown.sent(), measure),
            cold_cost: measure.cost(&cold.totals),
            warm_cost: measure.cost(&warm.totals),
            cold: cold.totals.clone(),
            warm: warm.totals.clone(),
            verdict: None,
            is_cheapest: false,
        });
    }
    if measure != Measure::Tokens {
        give_verdicts(&mut rows);
    }
    rows
}

fn give_verdicts(rows: &mut [LayoutRow]) {
    let cost = |row: &LayoutRow| row.idle.is_none().then_some(row.bar.length);
    let ranks = rank(&rows.iter().map(cost).collect::<Vec<_>>());
    let is_tie = ranks.iter().any(|rank| matches!(rank, Some(Rank::Tie(_))));
    for (row, rank) in rows.iter_mut().zip(ranks) {
        row.is_cheapest = matches!(rank, Some(Rank::Cheapest | Rank::Tie(_)));
        row.verdict = rank.map(|rank| match rank {
            Rank::Dearer(percent) => format!("{percent:.0}% more"),
            _ if is_tie => "tied for cheapest".to_owned(),
            _ => "cheapest".to_owned(),
        });
    }
}

/// For a reader who has never used cutline.
fn in_plain_words(layout: Layout) -> (&'static str, &'static str) {
    match layout {
        Layout::Regions => (
            "Steady text first",
            "What never changes comes first, then the conversation, and last what changes at each turn.",
        ),
        Layout::OpenTools => (
            "List only usable tools",
            "The same, but the prompt lists only the tools that may be used now, so it changes when they do.",
        ),
        Layout::OpenDefinitions => (
            "Define only usable tools",
            "The model is given only the tools that may be used now. They come first, so a change loses the whole cache.",
        ),
        Layout::OnePrompt => (
            "Everything in one prompt",
            "The changing text comes ahead of the conversation, as most prompts are written.",
        ),
        Layout::Pinecall => (
            "As Pinecall sends it",
            "Steady text first, in the order of Pinecall's runtime. Where it asks for caching is assumed, not measured.",
        ),
    }
}
