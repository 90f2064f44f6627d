//! A request that a real model answered: what was billed, under what was predicted.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::bill::{self, BillRows, split_of};
use super::chrome;
use super::passage::Passage;
use crate::api::Usage;
use crate::base::words::{clip, grouped, grouped_if_known};
use crate::billing::dollars;
use crate::script::MeasuredUsage;
use crate::tui::theme;

/// Takes its rows from the bottom of the area. `other_model` is the one that answered, if it is not the predicted one.
pub fn draw(
    buffer: &mut Buffer,
    area: &mut Rect,
    predicted: &BillRows,
    recorded: &MeasuredUsage,
    other_model: Option<&str>,
) {
    let Usage {
        total,
        read,
        written,
        output,
    } = recorded.usage;
    let cached = read.unwrap_or(0).saturating_add(written.unwrap_or(0));
    let billed = [
        read,
        written,
        total.map(|total| total.saturating_sub(cached)),
    ];
    // A count that the server did not give is not 0.
    let billed_figures = billed.map(|tokens| tokens.map_or("–".to_owned(), grouped));
    let predicted_figures = split_of(predicted.bill).map(|tokens| predicted.model.tokens(tokens));
    let [predicted_figures, billed_figures] = aligned([predicted_figures, billed_figures]);
    let width = area.width.saturating_sub(2);
    let bars = vec![
        bill::bar_row(
            "predicted",
            split_of(predicted.bill),
            bill::legend_of(predicted_figures),
            width,
        ),
        bill::bar_row(
            "billed",
            billed.map(|tokens| tokens.unwrap_or(0)),
            bill::legend_of(billed_figures),
            width,
        ),
    ];

    let mut facts =
        Vec::from_iter(other_model.map(|model| format!("billed by {}", clip(model, 30))));
    // The counts of one model say nothing at the prices of another.
    let cost = predicted
        .model
        .recorded_cost(&recorded.usage)
        .filter(|_| other_model.is_none());
    if let Some(predicted_cost) = predicted.bill.cost_all {
        facts.extend(cost.map(|cost| format!("billed {}", dollars(cost))));
        facts.push(format!(
            "predicted {}",
            predicted.model.cost(Some(predicted_cost))
        ));
    }
    facts.extend(
        recorded
            .first_token_ms
            .map(|time| format!("first token {}", seconds(time))),
    );
    let mut summary = Passage::default()
        .then(&format!("{:<10} ", predicted.label), theme::STRONG)
        .then(&facts.join(" · "), theme::PLAIN);
    if let Some(tokens) = output {
        summary = summary.then(&format!(" · reply {} tok", grouped(tokens)), theme::FAINT);
    }
    if predicted.bill.cost_all.is_some() {
        summary = summary.then(
            &format!(" · {}", predicted.model.price_label()),
            theme::FAINT,
        );
    }
    let mut verdict = predicted.verdict();
    if predicted.caveat.is_none() {
        verdict.gutter.insert(0, "predicted ".into());
    }
    bill::draw_bars_and_words(buffer, area, bars, &[summary.clipped(true), verdict]);
}

/// For a request whose hits cannot be predicted.
pub fn draw_alone(buffer: &mut Buffer, area: &mut Rect, recorded: Option<&MeasuredUsage>) {
    let usage = recorded.map(|recorded| recorded.usage).unwrap_or_default();
    let [total, read, written, output] =
        [usage.total, usage.read, usage.written, usage.output].map(grouped_if_known);
    let counts = format!("{total} in · {read} read · {written} written · {output} out");
    let row = Passage::new(counts, theme::PLAIN).after(" billed     ", theme::STRONG);
    chrome::prose_below(buffer, area, &[row], 1);
}

/// Makes each figure as wide as the one above or below it.
fn aligned(mut rows: [[String; 3]; 2]) -> [[String; 3]; 2] {
    for column in 0..3 {
        let width = rows[0][column]
            .chars()
            .count()
            .max(rows[1][column].chars().count());
        for row in &mut rows {
            row[column] = format!("{:>width$}", row[column]);
        }
    }
    rows
}

/// `0.42 s`
pub fn seconds(milliseconds: u64) -> String {
    format!("{:.2} s", milliseconds as f64 / 1000.0)
}
