//! A log's requests as conversations, and what there is to say of the one at the cursor.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::canvas::Canvas;
use crate::base::diff::differing_middles;
use crate::base::words::clip;
use crate::billing::Entry;
use crate::script::Kind;
use crate::timeline::{Frame, Item};
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::widgets::bill::{self, split_of};
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::state::{Pane, Workbench};

/// Of the messages that a request adds. The history has the rest.
const MOST_MESSAGES: usize = 4;
const BAR_CELLS: usize = 6;
/// In a lower area, each side of a difference gets one row.
const ROOM_TO_WRAP: u16 = 30;

pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let (Some(scene), Some(ledger), Some(frame)) = (bench.scene(), bench.ledger(), bench.frame())
    else {
        return;
    };
    let conversations = scene.timeline.last().conversation + 1;
    let aside = match bench.chosen_finding() {
        Some(finding) => finding.rule.to_string(),
        None => format!("{} of {conversations}", frame.conversation + 1),
    };
    let inside = canvas.frame(Pane::Conversation, area, "Conversation", &aside);
    let row = |step: usize| request_row(bench, scene, ledger.at(step), inside.width);
    canvas.drawn.viewport(Pane::Conversation).selected = bench.step();
    let rows = Passages(scene.last_step() + 1, &row);
    canvas.scrolled(Pane::Conversation, inside, &rows, Anchor::Selection);
}

/// A heading with its line, whether it hits and what it resent, and below that the messages that it adds.
fn request_row(bench: &Workbench, scene: &Scene, entry: &Entry, width: u16) -> Passage<'static> {
    let step = entry.exchange.step;
    let frame = &scene.timeline.frames[step];
    let is_current = step == bench.step();
    let is_near = bench
        .frame()
        .is_some_and(|at| at.conversation == frame.conversation);
    let (verdict, mut style) = match entry.cause() {
        Some(cause) if entry.exchange.markers_lost => (cause.to_string(), theme::FAINT),
        Some(cause) => (cause.to_string(), theme::ERROR),
        None => ("hit".to_owned(), theme::GOOD),
    };
    if is_current {
        style = style.not_dim().reversed();
    }
    let mut row = Passage::default().after(if is_current { "▸" } else { " " }, theme::FOCUS);
    if !entry.exchange.markers_lost {
        row.tail = bill::bar(split_of(&entry.bill), BAR_CELLS);
        row.tail.insert(0, Span::raw(" "));
    }
    if frame.kind == Kind::Open {
        row = row.then(&format!("#{} ", frame.conversation + 1), theme::STRONG);
    }
    let line = entry.exchange.line.unwrap_or_default();
    row = row
        .then(&format!("line {line} "), theme::FAINT)
        .then(&verdict, style);
    let resent = scene
        .timeline
        .parts()
        .filter(|part| scene.timeline.is_resent(step, *part));
    for part in resent.filter(|_| frame.kind != Kind::Open) {
        row = row.then(&format!(" {part}"), theme::RESENT);
    }
    let room = row.room_below(width);
    for item in newest_messages(frame) {
        let label = item.label();
        let (label_style, style) = match label {
            _ if !is_near => (theme::FAINT, theme::FAINT),
            "caller" => (theme::CALLER, theme::PLAIN),
            "agent" => (theme::AGENT, theme::PLAIN),
            _ => (theme::FAINT, theme::FAINT),
        };
        let words = clip(&item.body(), room.saturating_sub(label.len() + 3));
        row = row
            .then(&format!("\n  {label} "), label_style)
            .then(&words, style);
    }
    row
}

fn newest_messages(frame: &Frame) -> &[Item] {
    &frame.added[frame.added.len().saturating_sub(MOST_MESSAGES)..]
}

/// The text that differs from the earlier request's, and the doubts about this one. It takes its rows from the bottom.
pub fn draw_remarks(bench: &Workbench, buffer: &mut Buffer, area: &mut Rect) {
    let Some(ledger) = bench
        .ledger()
        .filter(|_| bench.log.is_some() || bench.is_narrowed)
    else {
        return;
    };
    let entry = ledger.at(bench.step());
    let mut rows = Vec::new();
    if let Some((before, after)) = differing_texts(bench, entry) {
        let earlier = entry.compared_with.map(|index| ledger.request(index));
        let labels =
            [earlier, Some(entry)].map(|entry| match entry.and_then(|entry| entry.exchange.line) {
                Some(line) => format!(" line {line} "),
                None => " ".to_owned(),
            });
        let sides = difference(labels, before, after);
        rows.extend(sides.map(|side| side.clipped(area.height < ROOM_TO_WRAP)));
    }
    if let Some(log) = &bench.log {
        let partial = "the count is partial: it leaves out images and unknown parts";
        let doubts = [
            entry.surprise(),
            entry.remark,
            entry.exchange.is_partial.then_some(partial),
        ];
        for doubt in doubts.into_iter().flatten() {
            rows.push(Passage::new(doubt, theme::PLAIN).after(" ! ", theme::WARNING));
        }
        for loss in &log.trace.log.lost {
            rows.push(Passage::new(loss.sentence(), theme::FAINT).after(" ", theme::PLAIN));
        }
    }
    let most = area.height / 4;
    chrome::prose_below(buffer, area, &rows, most);
}

/// The chosen finding's texts in this request, or else those of its own miss.
fn differing_texts<'b>(bench: &'b Workbench, entry: &'b Entry) -> Option<(&'b str, &'b str)> {
    if let Some(difference) = bench
        .occurrence()
        .and_then(|found| found.difference.as_ref())
    {
        return Some((&difference.before, &difference.after));
    }
    let miss = entry.bill.miss.as_ref()?;
    miss.before.as_deref().zip(miss.after.as_deref())
}

/// The sides that have any text, with what differs marked.
fn difference(
    [earlier, later]: [String; 2],
    before: &str,
    after: &str,
) -> impl Iterator<Item = Passage<'static>> {
    let (before, after) = (before.replace('\n', "↵"), after.replace('\n', "↵"));
    let (removed, added) = differing_middles(&before, &after);
    let sides = [
        (earlier, "- ", before, removed, theme::REMOVED),
        (later, "+ ", after, added, theme::ADDED),
    ];
    let sides = sides
        .into_iter()
        .filter(|(_, _, text, ..)| !text.is_empty());
    sides.map(|(label, sign, text, differing, style)| {
        let is_all = differing.len() == text.len();
        let mut side = Passage::new(text, style)
            .after(label, theme::FAINT)
            .after(sign, style);
        side.marks
            .extend((!is_all).then_some((differing, theme::CHANGED_WORDS)));
        side
    })
}
