//! Models against layouts: what a month of calls costs on each.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::layouts::{STATIC_DIFFERS, print_legend, print_tie_rule};
use crate::base::words;
use crate::billing::{DAYS_A_MONTH, Rank, Volume, rank};
use crate::cli::output::{BOLD, DIM, GREEN};
use crate::simulate::{LayoutCosts, ModelCosts};
use crate::timeline::Layout;

const WIDEST_NAME: usize = 32;

/// A month's cost for each model and layout, with their ranks.
pub struct Grid<'c> {
    models: &'c [ModelCosts],
    volume: Volume,
    /// One for each layout of each model, row by row.
    ranks: Vec<Option<Rank>>,
}

impl<'c> Grid<'c> {
    pub fn new(models: &'c [ModelCosts], volume: Volume) -> Grid<'c> {
        let mut grid = Grid {
            models,
            volume,
            ranks: Vec::new(),
        };
        let ranked = grid.cells().map(|(costs, cell)| {
            grid.monthly(costs, cell)
                .filter(|_| cell.does_not_apply.is_none())
        });
        grid.ranks = rank(&ranked.collect::<Vec<_>>());
        grid
    }

    pub fn as_json(&self) -> Value {
        let rows = self.rows().map(|(costs, ranks)| {
            let layouts = costs.layouts.iter().zip(ranks).map(|(cell, rank)| {
                json!({
                    "layout": cell.layout,
                    "applies": cell.does_not_apply.is_none(),
                    "monthly": self.monthly(costs, cell),
                    "rank": rank.map(Rank::name),
                    "cold": cell.cold,
                    "warm": cell.warm,
                })
            });
            json!({
                "model": costs.model.name,
                "price_date": costs.model.price_date,
                "warm_share": costs.warm_share(self.volume),
                "layouts": layouts.collect::<Value>(),
            })
        });
        rows.collect()
    }

    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let calls = words::counted(self.volume.calls_a_month as usize, "call");
        writeln!(out, "What {calls} a month cost, input and output:\n")?;
        self.print_table(out)?;
        if let Some(((costs, cell), _)) = self
            .cells()
            .zip(&self.ranks)
            .find(|(_, rank)| **rank == Some(Rank::Cheapest))
        {
            let (name, cost) = (
                words::printable(&costs.model.name),
                self.figure(costs, cell),
            );
            writeln!(
                out,
                "\n{BOLD}* The cheapest is {name} in the {} layout, at {cost} a month.{BOLD:#}",
                cell.layout
            )?;
        }
        if self
            .ranks
            .iter()
            .any(|rank| matches!(rank, Some(Rank::Tie(_))))
        {
            write!(out, "= ")?;
            print_tie_rule(out, &self.ranks)?;
        }
        writeln!(out, "{DIM}")?;
        print_legend(out)?;
        self.print_assumptions(out)?;
        write!(out, "{DIM:#}")
    }

    fn print_table(&self, out: &mut impl Write) -> io::Result<()> {
        let names = self.models.iter().map(|costs| costs.model.name.width());
        let name_width = names.max().unwrap_or(0).clamp("model".len(), WIDEST_NAME);
        let figures = self
            .cells()
            .map(|(costs, cell)| self.figure(costs, cell).width());
        let figure_width = figures.max().unwrap_or(0);
        let width_of = |layout: Layout| layout.to_string().len().max(figure_width);

        write!(out, "{DIM}{:name_width$}  warm", "model")?;
        for layout in Layout::ALL {
            write!(out, " {:>1$} ", layout.to_string(), width_of(layout))?;
        }
        writeln!(out, "{DIM:#}")?;
        for (costs, ranks) in self.rows() {
            let warm = costs.warm_share(self.volume) * 100.0;
            write!(
                out,
                "{} {warm:>4.0}%",
                words::cell(&costs.model.name, name_width)
            )?;
            for (cell, rank) in costs.layouts.iter().zip(ranks) {
                let (style, mark) = match rank {
                    Some(Rank::Cheapest) => (GREEN.bold(), '*'),
                    Some(Rank::Tie(_)) => (GREEN, '='),
                    _ => (anstyle::Style::new(), ' '),
                };
                let figure = self.figure(costs, cell);
                write!(
                    out,
                    " {style}{figure:>0$}{mark}{style:#}",
                    width_of(cell.layout)
                )?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn print_assumptions(&self, out: &mut impl Write) -> io::Result<()> {
        let models = || self.models.iter().map(|costs| &costs.model);
        let dates: BTreeSet<_> = models().map(|model| model.price_date.as_str()).collect();
        let mut assumptions = vec![
            format!("Calls come at random, {} hours a day, {DAYS_A_MONTH} days a month.", self.volume.hours_a_day),
            "A call is warm if another came within the cache's lifetime. It then reads the static region, after a pause too.".to_owned(),
            "Every model gives the replies in the call files. Tokens spent on thinking would come on top.".to_owned(),
            format!("Prices are those of {}, with no discount.", Vec::from_iter(dates).join(" and ")),
        ];
        if models().any(|model| !model.approx().is_empty()) {
            assumptions.push("≈ marks a model whose token counts are estimates.".to_owned());
        }
        let mut remarks = BTreeSet::new();
        for costs in self.models.iter().filter(|costs| costs.is_below_minimum) {
            let (name, minimum) = (&costs.model.name, words::grouped(costs.model.minimum));
            remarks.insert(format!(
                "{name} caches nothing under {minimum} tokens, and the static region is shorter."
            ));
        }
        for (costs, cell) in self.cells() {
            let model = &costs.model;
            remarks.extend(costs.static_differs.then(|| STATIC_DIFFERS.to_owned()));
            remarks.extend(
                cell.does_not_apply
                    .map(|why| format!("{} does not apply: {why}.", cell.layout)),
            );
            remarks.extend(model.caveat().map(str::to_owned));
            remarks.extend(
                model
                    .is_retired()
                    .then(|| format!("{} has been retired.", model.name)),
            );
        }
        writeln!(out)?;
        for sentence in assumptions.into_iter().chain(remarks) {
            writeln!(out, "{}", words::printable(&sentence))?;
        }
        Ok(())
    }

    fn rows(&self) -> impl Iterator<Item = (&'c ModelCosts, &[Option<Rank>])> {
        self.models.iter().zip(self.ranks.chunks(Layout::ALL.len()))
    }

    fn cells(&self) -> impl Iterator<Item = (&'c ModelCosts, &'c LayoutCosts)> + use<'c> {
        self.models
            .iter()
            .flat_map(|costs| costs.layouts.iter().map(move |cell| (costs, cell)))
    }

    fn monthly(&self, costs: &ModelCosts, cell: &LayoutCosts) -> Option<f64> {
        costs.monthly(cell, self.volume, |call| call.cost_all)
    }

    fn figure(&self, costs: &ModelCosts, cell: &LayoutCosts) -> String {
        match cell.does_not_apply {
            Some(_) => "-".to_owned(),
            None => costs.model.cost(self.monthly(costs, cell)),
        }
    }
}
