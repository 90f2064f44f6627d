//! Draws the gallery: the lines on the left, and on the right the chosen one's view and steps.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::exhibits::{Exhibit, Exhibits};
use crate::base::{Problem, words};
use crate::explore::{FoundLine, Recipe};
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, Viewport, chrome};
use crate::tui::workbench::state::Workbench;

/// A narrower list has no room in its title for more than a count.
const WIDTH_FOR_DETAILS: u16 = 56;

pub fn gallery(
    exhibits: Option<&Exhibits>,
    [list, view]: [&mut Viewport; 2],
    bench: &Workbench,
    buffer: &mut Buffer,
    area: Rect,
) {
    let failure = bench
        .failure()
        .or(exhibits.and_then(|exhibits| exhibits.outcome.as_ref()?.as_ref().err()));
    let Some(exhibits) = exhibits.filter(|exhibits| failure.is_none() && exhibits.len() > 0) else {
        let inside = chrome::padded(chrome::frame(buffer, area, "Explore", "", true));
        return match failure {
            Some(problem) => chrome::prose(buffer, inside, &[Passage::error(problem.to_string())]),
            None => chrome::placeholder(buffer, inside, why_empty(exhibits, bench)),
        };
    };
    let [left, right] = area.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
    let query = &bench.search.query;

    let inside = chrome::frame(
        buffer,
        left,
        "Explore",
        &progress(exhibits, left.width),
        true,
    );
    list.select_by(0, exhibits.len());
    let selected = list.selected;
    let row = |index| list_row(exhibits, index, index == selected, bench);
    list.draw(
        buffer,
        inside,
        &Passages(exhibits.len(), &row),
        Anchor::Selection,
        query,
    );

    let Some(chosen) = exhibits.get(selected) else {
        return;
    };
    let (title, passages) = match chosen {
        Exhibit::Shown(finding) => (finding.block.to_string(), marked_text(finding)),
        Exhibit::NotShown(_) => ("view".to_owned(), vec![not_shown(exhibits)]),
        Exhibit::Broken(breakage) => ("warning".to_owned(), warning(&breakage.problem)),
    };
    let place = chosen.place().map(|place| {
        let file = place.file.file_name().unwrap_or_default().display();
        format!("{file}:{}", place.line)
    });
    let mut inside = chrome::padded(chrome::frame(
        buffer,
        right,
        &title,
        &place.unwrap_or_default(),
        false,
    ));
    if let Some(recipe) = chosen.recipe() {
        let most = inside.height / 2;
        chrome::prose_below(buffer, &mut inside, &steps_of(recipe), most);
    }
    let first_marked = passages
        .iter()
        .position(|passage| !passage.marks.is_empty());
    let passage = |index: usize| passages[index].clone();
    let anchor = Anchor::Passage(first_marked.unwrap_or(0));
    view.draw(
        buffer,
        inside,
        &Passages(passages.len(), &passage),
        anchor,
        query,
    );
}

fn why_empty(exhibits: Option<&Exhibits>, bench: &Workbench) -> &'static str {
    if bench.playback.needs_permission {
        "Exploring loads the agent's code, which has not been allowed."
    } else if exhibits.is_some_and(|exhibits| exhibits.outcome.is_some()) {
        "This view has no lines."
    } else {
        "Searching…"
    }
}

fn progress(exhibits: &Exhibits, width: u16) -> String {
    if width < WIDTH_FOR_DETAILS {
        let state = if exhibits.outcome.is_some() {
            "done"
        } else {
            "searching"
        };
        return format!(
            "{}/{} · {state}",
            exhibits.findings.len(),
            exhibits.lines.len()
        );
    }
    let found = format!(
        "{} of {} lines",
        exhibits.findings.len(),
        exhibits.lines.len()
    );
    match (&exhibits.outcome, exhibits.breakages().len()) {
        (None, _) => format!(
            "{found} · searching, {} tried",
            words::grouped(exhibits.tries as u64)
        ),
        (Some(Ok(exploration)), 1..) => {
            format!("{found} · done, {}", exploration.breakages_in_words())
        }
        (Some(_), _) => format!("{found} · done"),
    }
}

fn list_row(
    exhibits: &Exhibits,
    index: usize,
    is_selected: bool,
    bench: &Workbench,
) -> Passage<'static> {
    let Some(exhibit) = exhibits.get(index) else {
        return Passage::default();
    };
    let place = exhibit.place();
    let source = || {
        let line = place
            .as_ref()
            .and_then(|place| bench.playback.line_at(&place.file, place.line));
        without_the_condition(line.unwrap_or_default()).to_owned()
    };
    let (glyph, glyph_style, text, style) = match &exhibit {
        Exhibit::Shown(found) => {
            let words = words_of(found).unwrap_or_else(source);
            ("✓", theme::GOOD, words, theme::PLAIN)
        }
        Exhibit::NotShown(_) if exhibits.outcome.is_none() => {
            ("·", theme::FAINT, source(), theme::FAINT)
        }
        Exhibit::NotShown(_) => ("?", theme::FAINT, source(), theme::FAINT),
        Exhibit::Broken(breakage) => {
            let (glyph, style) = theme::severity(breakage.problem.severity);
            (glyph, style, breakage.problem.message.clone(), theme::PLAIN)
        }
    };
    let number = place
        .map(|place| place.line.to_string())
        .unwrap_or_default();
    Passage::new(text, if is_selected { theme::SELECTED } else { style })
        .after(if is_selected { "▸" } else { " " }, theme::FOCUS)
        .after(glyph, glyph_style)
        .after(format!("{number:>4} "), theme::FAINT)
        .clipped(true)
}

/// What the line put in the prompt, from its first word to its last.
fn words_of(found: &FoundLine) -> Option<String> {
    let spans = found.text.spans.iter();
    let mut own = spans.filter(|span| span.place.as_ref() == Some(&found.line));
    let first = own.next()?;
    let end = own.next_back().unwrap_or(first).range.end;
    let words = found.text.text[first.range.start..end].trim();
    (!words.is_empty()).then(|| words::clip(words, 400))
}

/// A line of JSX or ERB from its first tag's end on, where a condition comes before its words.
fn without_the_condition(line: &str) -> &str {
    let after_tag = || {
        let opened = line.split_once("&& <").map(|(_, rest)| rest);
        opened.or(line.strip_prefix("<p"))?.split_once('>')
    };
    let after_code = || line.strip_prefix("<% ")?.split_once("%>");
    let rest = after_tag().or_else(after_code).map(|(_, rest)| rest.trim());
    let words = rest.map(|rest| rest.rsplit_once("</").map_or(rest, |(words, _)| words));
    words.filter(|words| !words.is_empty()).unwrap_or(line)
}

/// The block's text, with the words that the line gave marked.
fn marked_text(finding: &FoundLine) -> Vec<Passage<'_>> {
    let mut passages = Vec::new();
    let mut start = 0;
    for line in finding.text.text.split('\n') {
        let end = start + line.len();
        let mut passage = Passage::new(line, theme::PLAIN);
        for span in finding.text.spans_in(start..end) {
            if span.place.as_ref() == Some(&finding.line) {
                let inside = span.range.start.max(start) - start..span.range.end.min(end) - start;
                passage.marks.push((inside, theme::EDITED_WORDS));
            }
        }
        let gutter = if passage.marks.is_empty() {
            "  "
        } else {
            "▌ "
        };
        passage.repeats_gutter = true;
        passages.push(passage.after(gutter, theme::FOCUS));
        start = end + 1;
    }
    passages
}

fn not_shown(exhibits: &Exhibits) -> Passage<'static> {
    let words = match exhibits.outcome {
        None => "No state that shows this line has been found yet.",
        Some(_) => "The search did not reach this line. That does not show that nothing can.",
    };
    Passage::new(words, theme::FAINT)
}

fn warning(problem: &Problem) -> Vec<Passage<'_>> {
    let (glyph, style) = theme::severity(problem.severity);
    let message =
        Passage::new(problem.message.as_str(), theme::PLAIN).after(format!("{glyph} "), style);
    let hint = problem
        .hint
        .iter()
        .map(|hint| Passage::new(hint.as_str(), theme::FAINT).after("  ", theme::PLAIN));
    [message].into_iter().chain(hint).collect()
}

fn steps_of(recipe: &Recipe) -> Vec<Passage<'static>> {
    let row = |(word, json): (&str, String)| {
        Passage::new(json, theme::FAINT).after(format!("{word} "), theme::STRONG)
    };
    recipe.rows().into_iter().map(row).collect()
}
