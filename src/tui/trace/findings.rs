//! The pane of findings: a row for each, and below them what the selected one says.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::state::{Focus, Viewing};
use crate::base::words::counted;
use crate::billing::dollars;
use crate::tui::theme;
use crate::tui::widgets::chrome::{self, take_top};
use crate::tui::widgets::{Anchor, Passage, Passages};

const MOST_ROWS_OF_WORDS: u16 = 4;

/// Takes its rows from the top of the area.
pub fn draw(viewing: &mut Viewing, buffer: &mut Buffer, area: &mut Rect) {
    let findings = &viewing.trace.findings;
    if findings.list.is_empty() {
        let fine = Passage::new(
            "No findings: nothing that this log shows is losing the cache.",
            theme::FAINT,
        );
        return chrome::prose(buffer, chrome::padded(take_top(area, 1)), &[fine]);
    }
    let words_of = |index: usize| {
        let finding = &findings.list[index];
        [
            Passage::new(finding.full_sentence(), theme::PLAIN),
            Passage::new(format!("{}.", finding.remedy), theme::PLAIN)
                .after("Remedy: ", theme::STRONG),
        ]
    };
    // The pane is as tall as the longest finding needs, so that the screen keeps still.
    let rows_of = |index| {
        chrome::prose_rows(
            &words_of(index),
            area.width.saturating_sub(4),
            MOST_ROWS_OF_WORDS,
        )
    };
    let word_rows = (0..findings.list.len()).map(rows_of).max().unwrap_or(0);
    let list_rows = (findings.list.len() as u16).min((area.height / 7).max(1));
    let aside = match findings.saving_together {
        Some(saving) => format!(
            "dearest first · together they save {}{}",
            viewing.trace.approx(),
            dollars(saving)
        ),
        None => "dearest first".to_owned(),
    };
    let pane = take_top(area, list_rows + word_rows + 2);
    let mut inside = chrome::frame(
        buffer,
        pane,
        "Findings",
        &aside,
        viewing.focus == Focus::Findings,
    );

    let selected = viewing.findings.selected;
    let row = |index: usize| {
        let finding = &findings.list[index];
        let name_style = if index == selected {
            theme::WARNING.reversed()
        } else {
            theme::WARNING
        };
        Passage::default()
            .then(&finding.kind.to_string(), name_style)
            .then(&format!(" at {} · ", finding.place), theme::PLAIN)
            .then(
                &viewing.verdicts[index],
                if finding.pays() {
                    theme::GOOD
                } else {
                    theme::FAINT
                },
            )
            .then(
                &format!(" · {}", counted(finding.sightings.len(), "request")),
                theme::FAINT,
            )
            .after(if index == selected { "▸" } else { " " }, theme::FOCUS)
            .clipped(true)
    };
    let list = take_top(&mut inside, list_rows);
    viewing.findings.draw(
        buffer,
        list,
        &Passages(findings.list.len(), &row),
        Anchor::Selection,
        "",
    );
    chrome::prose(buffer, chrome::padded(inside), &words_of(selected));
}
