//! One model's layouts, side by side.

use std::io::{self, Write};

use serde::Serialize;

use crate::base::words;
use crate::billing::{NEAR_TIE_PERCENT, Rank, rank};
use crate::cli::output::{DIM, GREEN};
use crate::simulate::{Figures, LayoutCosts, ModelCosts};
use crate::timeline::Layout;

pub const STATIC_DIFFERS: &str =
    "This static region differs from call to call, so none reads past the first difference.";

/// One layout in `compare --json`.
#[derive(Serialize)]
pub struct LayoutJson<'c> {
    layout: Layout,
    applies: bool,
    /// The cold figures, or the warm ones with `--warm`.
    #[serde(flatten)]
    chosen: &'c Figures,
    cold: &'c Figures,
    warm: &'c Figures,
}

pub fn as_json(costs: &ModelCosts, warm: bool) -> Vec<LayoutJson<'_>> {
    let rows = costs.layouts.iter().map(|row| LayoutJson {
        layout: row.layout,
        applies: row.does_not_apply.is_none(),
        chosen: row.chosen(warm),
        cold: &row.cold,
        warm: &row.warm,
    });
    rows.collect()
}

pub fn print(out: &mut impl Write, costs: &ModelCosts, warm: bool) -> io::Result<()> {
    let model = &costs.model;
    let cost_to_rank = |row: &LayoutCosts| {
        row.chosen(warm)
            .totals
            .cost_all
            .filter(|_| row.does_not_apply.is_none())
    };
    let ranks = rank(&costs.layouts.iter().map(cost_to_rank).collect::<Vec<_>>());

    let tokens = if warm { "tokens, warm" } else { "tokens, cold" };
    writeln!(
        out,
        "{DIM}{:16} {tokens:>29} {:>21} {:>21}",
        "", "per call", "per 1,000 calls"
    )?;
    let heads = line(
        "layout",
        ["read", "written", "full price"],
        ["cold", "warm", "cold", "warm"],
    );
    writeln!(out, "{heads}{DIM:#}")?;
    for (row, rank) in costs.layouts.iter().zip(&ranks) {
        if let Some(why) = row.does_not_apply {
            writeln!(
                out,
                "{:16} {DIM}does not apply: {why}{DIM:#}",
                row.layout.to_string()
            )?;
            continue;
        }
        let totals = &row.chosen(warm).totals;
        let tokens = [totals.read, totals.written, totals.fresh].map(words::grouped);
        let dollars = [
            row.cold.totals.cost_all,
            row.warm.totals.cost_all,
            row.cold.cost_all_per_1000,
            row.warm.cost_all_per_1000,
        ];
        let verdict = match rank {
            Some(Rank::Cheapest) => format!("  {GREEN}cheapest{GREEN:#}"),
            Some(rank) => format!("  {rank}"),
            None => String::new(),
        };
        writeln!(
            out,
            "{}{verdict}",
            line(
                &row.layout.to_string(),
                tokens,
                dollars.map(|sum| model.cost(sum))
            )
        )?;
    }

    writeln!(out, "{DIM}")?;
    print_legend(out)?;
    writeln!(out)?;
    let first = &costs.layouts[0];
    let totals = &first.chosen(warm).totals;
    if let Some(uncached) = totals.cost_all_uncached() {
        writeln!(
            out,
            "Each cost includes {} for the replies' {} tokens.",
            model.cost(totals.cost_output),
            model.tokens(totals.output.unwrap_or_default())
        )?;
        writeln!(
            out,
            "With no cache, a call in the {} layout costs {}.",
            first.layout,
            model.cost(Some(uncached))
        )?;
    } else if totals.cost.is_some() {
        writeln!(
            out,
            "Its input costs {}. For the whole cost, give it an `output` price in cutline.toml.",
            model.cost(totals.cost)
        )?;
    }
    writeln!(
        out,
        "A warm call finds the static region kept cached by other calls."
    )?;
    if costs.static_differs {
        writeln!(out, "{STATIC_DIFFERS}")?;
    }
    print_tie_rule(out, &ranks)?;
    if let Some(caveat) = model.caveat() {
        writeln!(out, "{}", words::printable(caveat))?;
    }
    writeln!(
        out,
        "{} · {}{DIM:#}",
        words::printable(&model.price_label()),
        model.what_costs_cover()
    )
}

pub fn print_legend(out: &mut impl Write) -> io::Result<()> {
    for layout in Layout::ALL {
        writeln!(out, "{:16} {}", layout.to_string(), layout.about())?;
    }
    Ok(())
}

pub fn print_tie_rule(out: &mut impl Write, ranks: &[Option<Rank>]) -> io::Result<()> {
    if ranks.iter().any(|rank| matches!(rank, Some(Rank::Tie(_)))) {
        writeln!(
            out,
            "A tie is within {NEAR_TIE_PERCENT}% of the cheapest, which is closer than the counts can tell apart."
        )?;
    }
    Ok(())
}

fn line<T: AsRef<str>>(layout: &str, tokens: [T; 3], dollars: [T; 4]) -> String {
    let [read, written, fresh] = tokens.each_ref().map(AsRef::as_ref);
    let dollars: String = dollars
        .iter()
        .map(|sum| format!(" {:>10}", sum.as_ref()))
        .collect();
    format!("{layout:16} {read:>9} {written:>8} {fresh:>10}{dollars}")
}
