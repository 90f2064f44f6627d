//! `cutline compare`

use std::io::{self, Write};

use serde::Serialize;

use super::args::CallArgs;
use super::output::{self, BOLD, DIM, GREEN, JSON_VERSION, Outcome, Verdict};
use super::{diagnostic, open};
use crate::base::words;
use crate::billing::{Layout, Ledger, Model, Totals, Wishes};

#[derive(clap::Args)]
pub struct CompareArgs {
    #[command(flatten)]
    call: CallArgs,
    /// The model whose cache and prices to use [default: claude-sonnet-5-5]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Assume that an earlier call left the static region cached
    #[arg(long)]
    warm: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const MANY_CALLS: f64 = 1000.0;

#[derive(Serialize)]
struct CompareJson<'c> {
    version: u32,
    model: &'c str,
    warm: bool,
    price_date: &'c str,
    lower_bound: bool,
    layouts: &'c [Row],
}

#[derive(Serialize)]
struct Row {
    layout: Layout,
    /// The cold figures, or the warm ones with `--warm`.
    #[serde(flatten)]
    chosen: Figures,
    cold: Figures,
    warm: Figures,
}

#[derive(Clone, Serialize)]
struct Figures {
    #[serde(flatten)]
    totals: Totals,
    cost_per_1000: Option<f64>,
}

pub fn run(args: &CompareArgs) -> Outcome {
    let wishes = Wishes {
        model: args.model.clone(),
        warm: args.warm,
        ..Wishes::default()
    };
    let mut call = open::Chosen::read(&args.call)?;
    let open::Billed {
        timeline,
        ledger,
        review,
    } = call.bill(&wishes)?;
    let rows = Layout::ALL.map(|layout| {
        let [cold, warm] = [false, true].map(|warm| {
            let totals = Ledger::of(
                &timeline,
                &ledger.model,
                layout,
                warm,
                &mut call.simulator.counter,
            )
            .totals;
            Figures {
                cost_per_1000: totals.cost.map(|cost| cost * MANY_CALLS),
                totals,
            }
        });
        Row {
            layout,
            chosen: if args.warm {
                warm.clone()
            } else {
                cold.clone()
            },
            cold,
            warm,
        }
    });
    let comparison = CompareJson {
        version: JSON_VERSION,
        model: &ledger.model.name,
        warm: args.warm,
        price_date: &ledger.model.price_date,
        lower_bound: timeline.is_lower_bound(),
        layouts: &rows,
    };
    if args.json {
        output::print_json(&comparison)?;
    } else {
        print_table(&call.title, &comparison, &ledger.model)?;
    }
    diagnostic::report(&timeline, &review);
    Ok(Verdict::of(review.has_errors()))
}

fn print_table(title: &str, comparison: &CompareJson, model: &Model) -> io::Result<()> {
    let mut out = output::stdout();
    let rows = comparison.layouts;
    let requests = words::counted(rows[0].chosen.totals.requests, "request");
    writeln!(
        out,
        "{BOLD}{}{BOLD:#} · {requests}\n",
        words::printable(title)
    )?;
    let tokens = if comparison.warm {
        "tokens, warm"
    } else {
        "tokens, cold"
    };
    writeln!(
        out,
        "{DIM}{:16} {tokens:>29} {:>21} {:>21}",
        "", "per call", "per 1,000 calls"
    )?;
    let line = |layout: &str, [read, written, fresh]: [&str; 3], costs: [&str; 4]| {
        let costs: String = costs.iter().map(|cost| format!(" {cost:>10}")).collect();
        format!("{layout:16} {read:>9} {written:>8} {fresh:>10}{costs}")
    };
    writeln!(
        out,
        "{}{DIM:#}",
        line(
            "layout",
            ["read", "written", "full price"],
            ["cold", "warm", "cold", "warm"]
        )
    )?;
    let least = rows
        .iter()
        .filter_map(|row| row.chosen.totals.cost)
        .reduce(f64::min);
    for Row {
        layout,
        chosen: Figures { totals, .. },
        cold,
        warm,
    } in rows
    {
        let tokens = [totals.read, totals.written, totals.fresh].map(words::grouped);
        let costs = [
            cold.totals.cost,
            warm.totals.cost,
            cold.cost_per_1000,
            warm.cost_per_1000,
        ];
        let costs = costs.map(|cost| model.cost(cost));
        let figures = line(
            &layout.to_string(),
            tokens.each_ref().map(|t| &**t),
            costs.each_ref().map(|c| &**c),
        );
        let verdict = match totals.cost.zip(least) {
            Some((_, 0.0)) | None => String::new(),
            Some((cost, least)) if cost == least => format!("  {GREEN}cheapest{GREEN:#}"),
            Some((cost, least)) => format!("  +{:.1}%", (cost / least - 1.0) * 100.0),
        };
        writeln!(out, "{figures}{verdict}")?;
    }

    writeln!(out, "{DIM}")?;
    for Row { layout, .. } in rows {
        writeln!(out, "{:16} {}", layout.to_string(), layout.about())?;
    }
    let uncached = model.cost(rows[0].chosen.totals.cost_uncached);
    if least.is_some() {
        writeln!(
            out,
            "\nWith no cache, a call in the {} layout costs {uncached}.",
            rows[0].layout
        )?;
    }
    writeln!(
        out,
        "A warm call finds the static region cached by an earlier one."
    )?;
    if comparison.lower_bound {
        writeln!(
            out,
            "Every figure is a lower bound, as a golden has no replies."
        )?;
    }
    let counts = if model.approx().is_empty() {
        ""
    } else {
        " · counts are estimates"
    };
    if let Some(caveat) = model.caveat() {
        writeln!(out, "{}", words::printable(caveat))?;
    }
    writeln!(
        out,
        "{} · input only{counts}{DIM:#}",
        words::printable(&model.price_label())
    )?;
    out.flush()
}
