//! The selected request: its parts, the text that differs, and what the provider recorded.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::state::{Focus, Viewing};
use crate::base::words::{cell, grouped};
use crate::billing::Section;
use crate::billing::miss::fork::differing_middles;
use crate::trace::Traced;
use crate::tui::theme;
use crate::tui::widgets::bill::main_price;
use crate::tui::widgets::chrome::{self, take_bottom};
use crate::tui::widgets::{Anchor, Passage, Passages};

/// In a lower area, each side of a difference gets one row.
const ROOM_TO_WRAP: u16 = 14;
/// A frame around one row of parts.
const LEAST_FOR_PARTS: u16 = 3;

pub fn draw(viewing: &mut Viewing, buffer: &mut Buffer, mut area: Rect) {
    let Some(traced) = viewing.current() else {
        return;
    };
    let mut title = format!("Line {}", traced.line);
    let mut passages = Vec::new();
    if let Some((before, after)) = differing_texts(viewing, traced) {
        if let Some(earlier) = traced.compared_with.filter(|_| !before.is_empty()) {
            title += &format!(" against line {}", viewing.trace.requests[earlier].line);
        }
        passages
            .extend(difference(before, after).map(|side| side.clipped(area.height < ROOM_TO_WRAP)));
    }
    passages.extend(notes(viewing, traced));
    let most = (area.height / 2)
        .max(3)
        .min(area.height.saturating_sub(LEAST_FOR_PARTS + 2))
        .max(1);
    let rows = chrome::prose_rows(&passages, area.width.saturating_sub(4), most);
    let inside = chrome::frame(buffer, take_bottom(&mut area, rows + 2), &title, "", false);
    chrome::prose(buffer, chrome::padded(inside), &passages);
    draw_parts(viewing, buffer, area);
}

/// The chosen finding's texts in this request, or else those of its own miss.
fn differing_texts<'v>(viewing: &'v Viewing, traced: &'v Traced) -> Option<(&'v str, &'v str)> {
    if let Some(difference) = viewing
        .sighting()
        .and_then(|sighting| sighting.difference.as_ref())
    {
        return Some((&difference.before, &difference.after));
    }
    let miss = traced.predicted.miss.as_ref()?;
    miss.before.as_deref().zip(miss.after.as_deref())
}

/// The sides that have any text, with what differs marked.
fn difference(before: &str, after: &str) -> impl Iterator<Item = Passage<'static>> {
    let (before, after) = (before.replace('\n', "↵"), after.replace('\n', "↵"));
    let (removed, added) = differing_middles(&before, &after);
    let sides = [
        ("- ", before, removed, theme::REMOVED),
        ("+ ", after, added, theme::ADDED),
    ];
    sides
        .into_iter()
        .filter(|(_, text, ..)| !text.is_empty())
        .map(|(sign, text, differing, style)| {
            let is_all = differing.len() == text.len();
            let mut side = Passage::new(text, style).after(sign, style);
            side.marks
                .extend((!is_all).then_some((differing, theme::CHANGED_WORDS)));
            side
        })
}

fn notes(viewing: &Viewing, traced: &Traced) -> Vec<Passage<'static>> {
    let mut notes = vec![match traced.recorded {
        Some(usage) => {
            let counts = [
                (usage.total, "in"),
                (usage.read, "read"),
                (usage.written, "written"),
                (usage.output, "out"),
            ];
            let counts = counts
                .iter()
                .filter_map(|(count, word)| Some(format!("{} {word}", grouped((*count)?))));
            Passage::new(
                format!("Recorded: {}.", counts.collect::<Vec<_>>().join(", ")),
                theme::PLAIN,
            )
        }
        None => Passage::new("The log has no recorded usage for it.", theme::FAINT),
    }];
    let partial = traced
        .partial
        .then_some("the count is partial: it leaves out images and unknown parts");
    let doubts = [traced.surprise(), traced.remark, partial]
        .into_iter()
        .flatten();
    notes.extend(doubts.map(|doubt| Passage::new(doubt, theme::PLAIN).after("! ", theme::WARNING)));
    notes.extend(
        viewing
            .trace
            .lost
            .iter()
            .map(|loss| Passage::new(loss.sentence(), theme::FAINT)),
    );
    notes
}

fn draw_parts(viewing: &mut Viewing, buffer: &mut Buffer, area: Rect) {
    let Some(traced) = viewing.current() else {
        return;
    };
    let is_focused = viewing.focus == Focus::Request;
    let inside = chrome::frame(
        buffer,
        area,
        "The request",
        "in the provider's order · ◆ marker",
        is_focused,
    );
    let (parts, model, is_predicted) = (traced.parts(), traced.model.clone(), !traced.markers_lost);
    let at_fault = viewing.sighting().and_then(|sighting| sighting.segment);
    let is_whole = viewing.shows_whole_texts;
    let longest_label = parts.iter().map(|part| part.label.width()).max();
    let label_width = longest_label
        .unwrap_or(0)
        .min(usize::from(inside.width) / 4);
    let row = |index: usize| {
        let part = &parts[index];
        let price = main_price([part.read, part.written, part.fresh]).filter(|_| is_predicted);
        let (glyph, price_style) =
            price.map_or((" ", theme::PLAIN), |price| (price.glyph(), price.style()));
        let text_style = if part.section == Section::Definitions {
            theme::FAINT
        } else {
            theme::PLAIN
        };
        let is_at_fault = at_fault == Some(index);
        Passage::new(&*part.text, text_style)
            .clipped(!is_whole)
            .after(if is_at_fault { "!" } else { " " }, theme::WARNING)
            .after(glyph, price_style)
            .after(if part.marked { "◆" } else { " " }, theme::WARNING)
            .after(format!("{:>7} ", model.tokens(part.tokens)), theme::FAINT)
            .after(
                cell(&part.label, label_width) + " ",
                if is_at_fault {
                    theme::WARNING
                } else {
                    theme::STRONG
                },
            )
    };
    let first_unread = parts.iter().position(|part| part.read < part.tokens);
    let anchor = Anchor::Passage(at_fault.or(first_unread).unwrap_or(0));
    viewing
        .parts
        .draw(buffer, inside, &Passages(parts.len(), &row), anchor, "");
}
