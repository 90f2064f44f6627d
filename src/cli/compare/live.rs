//! `cutline compare --live`: what each layout is really billed, and how long its first token takes.

use std::io::{self, Write};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::base::words::{self, grouped_if_known};
use crate::billing::{Counter, Ledger, Model, dollars};
use crate::cli::asking;
use crate::cli::output::{BOLD, DIM, GREEN};
use crate::cli::progress::Progress;
use crate::live::{AskError, Client, Measured};
use crate::simulate::bill_again;
use crate::timeline::{Layout, Timeline};

/// What a real model billed in each layout, and how fast it answered.
pub struct Measurements {
    /// `model at address`
    asked: String,
    /// The layouts that were sent to their end, in the order of [`Layout::ALL`].
    layouts: Vec<(Ledger, Measured)>,
    spent: String,
    /// Why the rest were not.
    pub halt: Option<AskError>,
}

impl Measurements {
    pub fn take(
        asked: String,
        client: &Client,
        timeline: &Timeline,
        model: &Arc<Model>,
        counter: &mut Counter,
    ) -> Measurements {
        let ledgers = Layout::ALL.map(|layout| bill_again(timeline, model, layout, false, counter));
        let requests = ledgers.iter().map(|ledger| ledger.totals.requests).sum();
        asking::remark(&format!(
            "sending {} to {asked}",
            words::counted(requests, "request")
        ));
        let cancel = asking::cancel_on_interrupt();
        let progress = Progress::new(requests as u64, "asking");
        let mut on_progress = |waiting| progress.aside(|| asking::show_waiting(waiting));
        let mut on_reply = || progress.set(client.spent().requests as u64);

        let mut layouts = Vec::new();
        let mut halt = None;
        for ledger in ledgers {
            match client.measure(timeline, &ledger, &cancel, &mut on_progress, &mut on_reply) {
                Ok(measured) => layouts.push((ledger, measured)),
                Err(why) => {
                    halt = Some(why);
                    break;
                }
            }
        }
        Measurements {
            asked,
            layouts,
            spent: client.spent().to_string(),
            halt,
        }
    }

    /// Gives each entry of the command's `layouts` its `recorded`, which is null if it was not sent to its end.
    pub fn add_to(&self, layouts: &mut Value) {
        for (index, layout) in layouts.as_array_mut().into_iter().flatten().enumerate() {
            layout["recorded"] = json!(self.layouts.get(index).map(|(_, measured)| measured));
        }
    }

    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(
            out,
            "\n{BOLD}Measured on {}{BOLD:#} · {}\n",
            self.asked, self.spent
        )?;
        let line = |layout: &str, cells: [&str; 7]| {
            let cells: String = cells.iter().map(|cell| format!(" {cell:>10}")).collect();
            format!("{layout:16}{cells}")
        };
        let over = ["input tokens", "read from the cache", "cost of the input"];
        let over: String = over.iter().map(|head| format!(" {head:>21}")).collect();
        writeln!(out, "{DIM}{:16}{over} {:>10}", "", "first")?;
        let heads = [
            "billed",
            "predicted",
            "billed",
            "predicted",
            "billed",
            "predicted",
            "token",
        ];
        writeln!(out, "{}{DIM:#}", line("layout", heads))?;

        let times = self
            .layouts
            .iter()
            .map(|(_, measured)| measured.whole.first_token_ms);
        let quickest = times.flatten().min();
        for (ledger, measured) in &self.layouts {
            let (model, totals, whole) = (&ledger.model, &ledger.totals, &measured.whole);
            let no_cost = if totals.cost.is_some() {
                "?"
            } else {
                "no price"
            };
            let cells = [
                grouped_if_known(whole.usage.total),
                model.tokens(totals.total),
                grouped_if_known(whole.usage.read),
                model.tokens(totals.read),
                measured.cost.map_or(no_cost.to_owned(), dollars),
                model.cost(totals.cost),
                format!("{} ms", grouped_if_known(whole.first_token_ms)),
            ];
            let figures = line(
                &ledger.layout.unwrap_or_default().to_string(),
                cells.each_ref().map(String::as_str),
            );
            if quickest.is_some() && whole.first_token_ms == quickest {
                writeln!(out, "{figures}  {GREEN}quickest{GREEN:#}")?;
            } else {
                writeln!(out, "{figures}")?;
            }
        }
        for layout in &Layout::ALL[self.layouts.len()..] {
            writeln!(out, "{:16} {DIM}not measured{DIM:#}", layout.to_string())?;
        }
        writeln!(
            out,
            "\n{DIM}The time is the median over the call's requests. A `?` is a count that the server did not give.\n\
             Each layout starts cold, as a random number opens its prompt. That adds a few tokens.{DIM:#}"
        )
    }
}
