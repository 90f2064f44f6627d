//! `cutline run --requests`: a call's requests, as `cutline record` would have logged them.

use std::io::{self, Write};

use jiff::tz::Offset;
use serde_json::json;

use crate::billing::Ledger;
use crate::cli::output;
use crate::timeline::Timeline;

pub fn print(timeline: &Timeline, ledger: &Ledger) -> io::Result<()> {
    let mut out = output::plain_stdout();
    let midnight = Offset::UTC.to_timestamp(timeline.today.into());
    let start = midnight.map_or(0, |midnight| midnight.as_second());
    for entry in ledger.sent() {
        let mut line = json!({
            "time": start as f64 + entry.exchange.time,
            "step": entry.exchange.step,
            // Gemini's bodies do not name it.
            "model": entry.model.name,
            "request": entry.body(),
            // The reply's length, which is counted where no model gave it.
            "output_tokens": entry.bill.output,
        });
        if let Some(recorded) = entry.usage().filter(|usage| usage.total.is_some()) {
            line["recorded"] = json!(recorded);
        }
        writeln!(out, "{line}")?;
    }
    out.flush()
}
