//! What is amiss now, above the bill. It takes one row, unless it leaves the prompt stale.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType, Widget};

use super::canvas::Canvas;
use crate::base::Problem;
use crate::tui::keymap::KeyAction;
use crate::tui::theme;
use crate::tui::widgets::hints::{self, Hint};
use crate::tui::widgets::{Passage, chrome};
use crate::tui::workbench::state::Workbench;

/// Opens the list that has each problem in full.
pub const PROBLEMS_KEY: &str = "!";

/// Takes its rows from the bottom of the area.
pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: &mut Rect) {
    let buffer = &mut *canvas.buffer;
    if let Err(why) = &bench.playback.watching {
        let text = format!("as with --poll, since the system cannot report saves: {why}");
        let row = Passage::new(text, theme::PLAIN).after(" ! polling  ", theme::WARNING);
        chrome::prose_below(buffer, area, &[row.clipped(true)], 1);
    }
    if let Some(row) = changed_data(bench) {
        chrome::prose_below(buffer, area, &[row], 1);
    }
    if let Some(row) = about_the_model(bench) {
        chrome::prose_below(buffer, area, &[row], 4);
    }
    match bench.pressing_problem() {
        Some(problem) if bench.failure().is_some() || bench.is_stale() => {
            draw_in_full(bench, problem, buffer, area)
        }
        Some(problem) => chrome::prose_below(buffer, area, &[in_one_row(bench, problem)], 1),
        None => {}
    }
}

/// Why there was no reply, or that a model has no price, or that the cursor's reply is outdated.
fn about_the_model(bench: &Workbench) -> Option<Passage<'_>> {
    let talk = &bench.talk;
    if let Some(problem) = &talk.trouble {
        let (glyph, style) = theme::severity(problem.severity);
        let row = Passage::new(&*problem.message, theme::PLAIN).after(format!(" {glyph} "), style);
        return Some(match &problem.hint {
            Some(hint) => row.then(&format!(" · {hint}"), theme::FAINT),
            None => row,
        });
    }
    let is_about_to_ask = talk.line.is_some() || talk.asking.is_some();
    if is_about_to_ask
        && !talk.knows_of_no_price
        && let Some(notice) = talk.client.notice(&bench.ledger()?.model)
    {
        return Some(Passage::new(notice, theme::FAINT).after(" note  ", theme::FAINT));
    }
    if is_about_to_ask || !bench.is_on_an_outdated_reply() {
        return None;
    }
    let mut row = Passage::new(
        "the prompt has changed since the model gave this reply",
        theme::PLAIN,
    )
    .after(" outdated  ", theme::WARNING)
    .clipped(true);
    row.tail = hints::spans(&[Hint::of(KeyAction::AskAgain)]);
    Some(row)
}

/// Playing again by itself could loop, as it may be a tool that writes the file.
fn changed_data(bench: &Workbench) -> Option<Passage<'static>> {
    let files = &bench.scene()?.timeline.changed_data;
    let names: Vec<_> = files
        .iter()
        .filter_map(|file| Some(file.file_name()?.to_string_lossy()))
        .collect();
    if names.is_empty() {
        return None;
    }
    let text = format!("{} changed while the call played", names.join(", "));
    let mut row = Passage::new(text, theme::PLAIN)
        .after(" ! stale  ", theme::WARNING)
        .clipped(true);
    row.tail = hints::spans(&[Hint::new(KeyAction::Rerun.key(), "play again")]);
    Some(row)
}

fn in_one_row<'p>(bench: &Workbench, problem: &'p Problem) -> Passage<'p> {
    let (glyph, style) = theme::severity(problem.severity);
    let mut keys = Vec::new();
    if bench.tool_needs_a_script() {
        keys.push(Hint::of(KeyAction::ScriptTool));
    }
    keys.push(Hint::new(PROBLEMS_KEY, "more"));
    let mut row = Passage::new(&*problem.message, theme::PLAIN)
        .after(format!(" {glyph} {}  ", problem.rule), style)
        .clipped(true);
    row.tail = hints::spans(&keys);
    row
}

fn draw_in_full(bench: &Workbench, problem: &Problem, buffer: &mut Buffer, area: &mut Rect) {
    let place = problem
        .location()
        .map_or(String::new(), |location| format!("{location}  "));
    let mut passages = vec![
        Passage::default()
            .then(&place, theme::STRONG)
            .then(&problem.message, theme::PLAIN),
    ];
    if let (Some(number), Some(line)) = (problem.line, bench.playback.line_of(problem)) {
        passages.push(
            Passage::new(line, theme::PLAIN)
                .after(format!("{number} │ "), theme::FAINT)
                .clipped(true),
        );
    }
    if let Some(hint) = &problem.hint {
        passages.push(Passage::new(hint, theme::FAINT).after("hint: ", theme::FAINT));
    }

    let rows = chrome::prose_rows(
        &passages,
        area.width.saturating_sub(4),
        (area.height / 4).max(2),
    );
    let place = chrome::take_bottom(area, rows + 2);
    let (glyph, style) = theme::severity(problem.severity);
    let stale = if bench.is_stale() {
        "· the last good prompt is shown, stale "
    } else {
        ""
    };
    let title = Span::raw(format!(" {glyph} {} {stale}", problem.rule));
    Block::bordered()
        .border_type(BorderType::Thick)
        .border_style(style)
        .title(title)
        .render(place, buffer);
    chrome::prose(buffer, place.inner(Margin::new(2, 1)), &passages);
}
