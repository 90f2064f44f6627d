//! A request that a real model answered: what was billed, under what was predicted.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::bill::{self, BillRows, split_of};
use super::chrome;
use super::passage::Passage;
use crate::base::words::clip;
use crate::simulate::{Answered, Figure};
use crate::tui::theme;

/// Takes its rows from the bottom of the area.
pub fn draw(buffer: &mut Buffer, area: &mut Rect, predicted: &BillRows, answered: &Answered) {
    let verdict = predicted.bad_news().map(|mut verdict| {
        if predicted.caveat.is_none() {
            verdict.gutter.insert(0, "predicted ".into());
        }
        verdict
    });
    let width = area.width.saturating_sub(2);
    let is_a_surprise =
        answered.read.billed.is_some() && (predicted.bill.read > 0) != (answered.split[0] > 0);
    if bill::is_brief(buffer) && !is_a_surprise && !answered.is_other_model {
        let figures = [&answered.read, &answered.written, &answered.fresh];
        let legend = bill::legend_of(figures.map(|figure| or_dash(&figure.billed).to_owned()));
        let cost = answered.cost.billed.as_deref().unwrap_or_default();
        let row = bill::brief_row("billed", answered.split, legend, cost, width);
        return bill::draw_bars_and_words(buffer, area, vec![row], verdict.as_slice());
    }

    let figures = [&answered.read, &answered.written, &answered.fresh].map(aligned);
    let bar = |label, split, side: usize| {
        let legend = bill::legend_of(figures.each_ref().map(|sides| sides[side].clone()));
        bill::bar_row(label, split, legend, width)
    };
    let bars = vec![
        bar("predicted", split_of(predicted.bill), 0),
        bar("billed", answered.split, 1),
    ];

    let mut billed = Vec::from_iter(answered.cost.billed.clone());
    if answered.is_other_model {
        billed.extend(
            answered
                .models
                .iter()
                .map(|model| format!("by {}", clip(model, 30))),
        );
    }
    let mut facts = Vec::new();
    if !billed.is_empty() {
        facts.push(format!("billed {}", billed.join(" ")));
    }
    facts.extend(
        answered
            .cost
            .predicted
            .iter()
            .map(|cost| format!("predicted {cost}")),
    );
    let waits = answered.first_tokens_ms.iter();
    facts.extend(waits.map(|time| format!("first token {}", seconds(*time))));
    let mut summary = Passage::default()
        .then(&format!("{:<10} ", predicted.label), theme::STRONG)
        .then(&facts.join(" · "), theme::PLAIN);
    if let Some(tokens) = &answered.output {
        let joint = if facts.is_empty() { "" } else { " · " };
        summary = summary.then(&format!("{joint}reply {tokens} tok"), theme::FAINT);
    }
    if predicted.bill.cost_all.is_some() {
        summary = summary.then(
            &format!(" · {}", predicted.model.price_label()),
            theme::FAINT,
        );
    }
    let mut words = vec![summary.clipped(true)];
    words.extend(verdict);
    bill::draw_bars_and_words(buffer, area, bars, &words);
}

/// For a request whose hits cannot be predicted.
pub fn draw_alone(buffer: &mut Buffer, area: &mut Rect, answered: &Answered) {
    let [total, read, written] =
        [&answered.total, &answered.read, &answered.written].map(|figure| or_dash(&figure.billed));
    let output = or_dash(&answered.output);
    let counts = format!("{total} in · {read} read · {written} written · {output} out");
    let row = Passage::new(counts, theme::PLAIN).after(" billed     ", theme::STRONG);
    chrome::prose_below(buffer, area, &[row], 1);
}

fn or_dash(figure: &Option<String>) -> &str {
    figure.as_deref().unwrap_or("–")
}

/// What was predicted and what was billed, each as wide as the other.
fn aligned(figure: &Figure) -> [String; 2] {
    let sides = [&figure.predicted, &figure.billed].map(or_dash);
    let width = sides[0].chars().count().max(sides[1].chars().count());
    sides.map(|side| format!("{side:>width$}"))
}

/// `0.42 s`
pub fn seconds(milliseconds: u64) -> String {
    format!("{:.2} s", milliseconds as f64 / 1000.0)
}
