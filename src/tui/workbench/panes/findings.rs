//! The findings: a row for each and, with the focus, what the selected one says.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use crate::base::words::counted;
use crate::billing::dollars;
use crate::review::findings::{Finding, Findings};
use crate::tui::theme;
use crate::tui::widgets::chrome::{self, take_top};
use crate::tui::widgets::{Anchor, Passage, Passages};
use crate::tui::workbench::state::{Pane, Workbench};

const MOST_ROWS_OF_WORDS: u16 = 4;

/// Takes its rows from the top of the area.
pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: &mut Rect) {
    let (Some(scene), Some(selected)) = (bench.scene(), bench.selected_finding()) else {
        if let Some(log) = bench.log.as_ref().filter(|_| bench.scene().is_some()) {
            let fine = Passage::new(log.without_findings.clone(), theme::FAINT).clipped(true);
            chrome::prose(canvas.buffer, chrome::padded(take_top(area, 1)), &[fine]);
        }
        return;
    };
    let findings = &scene.review.findings;
    let list = &findings.list;
    let has_focus = bench.has_focus(Pane::Findings);
    let list_rows = (list.len() as u16).min((area.height / 7).max(1));
    let mut inside = if has_focus {
        // The pane is as tall as the longest finding needs, so that the screen keeps still.
        let width = area.width.saturating_sub(4);
        let rows_of = |finding| chrome::prose_rows(&words_of(finding), width, MOST_ROWS_OF_WORDS);
        let rows = list_rows + list.iter().map(rows_of).max().unwrap_or(0) + 2;
        let pane = take_top(area, if bench.is_zoomed { area.height } else { rows });
        canvas.frame(Pane::Findings, pane, "Findings", &aside(findings))
    } else {
        let rows = take_top(area, list_rows);
        canvas.drawn.places.push((Pane::Findings, rows));
        rows
    };
    let row = |index: usize| {
        let is_selected = std::ptr::eq(&list[index], selected);
        row_of(
            &list[index],
            is_selected && (has_focus || bench.is_narrowed),
        )
    };
    let rows = take_top(&mut inside, list_rows);
    canvas
        .drawn
        .viewport(Pane::Findings)
        .select_by(0, list.len());
    canvas.scrolled(
        Pane::Findings,
        rows,
        &Passages(list.len(), &row),
        Anchor::Selection,
    );
    chrome::prose(canvas.buffer, chrome::padded(inside), &words_of(selected));
}

fn aside(findings: &Findings) -> String {
    let mut aside = "gravest first".to_owned();
    if let Some(saving) = findings.saving_together {
        aside += &format!(
            " · together they save {}{}",
            findings.list[0].approx,
            dollars(saving)
        );
    }
    if let Some(first) = findings.of_the_first {
        aside += &format!(" · in the first {first} requests");
    }
    aside
}

fn row_of(finding: &Finding, is_selected: bool) -> Passage<'static> {
    let name_style = if is_selected {
        theme::WARNING.reversed()
    } else {
        theme::WARNING
    };
    let worth_style = if finding.pays() {
        theme::GOOD
    } else {
        theme::FAINT
    };
    let requests = counted(finding.occurrences.len(), "request");
    let source = finding.short_source().map(|source| format!(", {source}"));
    Passage::default()
        .then(&finding.rule.to_string(), name_style)
        .then(
            &format!(" at {}{} · ", finding.place, source.unwrap_or_default()),
            theme::PLAIN,
        )
        .then(&finding.verdict(), worth_style)
        .then(&format!(" · {requests}"), theme::FAINT)
        .after(if is_selected { "▸" } else { " " }, theme::FOCUS)
        .clipped(true)
}

fn words_of(finding: &Finding) -> [Passage<'static>; 2] {
    let remedy = Passage::new(format!("{}.", finding.remedy), theme::PLAIN);
    [
        Passage::new(finding.full_sentence(), theme::PLAIN),
        remedy.after("Remedy: ", theme::STRONG),
    ]
}
