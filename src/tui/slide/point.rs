//! The pane that makes a slide's point visible, under the cache's verdict on the request.

use std::borrow::Cow;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::meters::{self, CostMeter};
use crate::base::diff::{LineChange, diff};
use crate::base::words::{cell, clip};
use crate::timeline::{Part, Timeline};
use crate::tui::scene::Scene;
use crate::tui::widgets::Passage;
use crate::tui::widgets::chrome::{self, take_bottom, take_top};
use crate::tui::{schema, theme};

/// No pane has more rows, so no more lines of a block are looked at.
const MOST_LINES: usize = 60;
const ROOMY_ROWS: u16 = 8;

/// What a slide's main pane shows.
pub enum Point {
    /// The words that the step changed.
    Changes,
    /// The first words of each block.
    Blocks,
    Amounts {
        title: &'static str,
        meters: Vec<CostMeter>,
        remark: String,
    },
}

impl Point {
    pub(super) fn draw(&self, buffer: &mut Buffer, mut area: Rect, scene: &Scene, step: usize) {
        let timeline = &scene.timeline;
        let point = match self {
            // At the opening every word is new.
            Point::Changes if step == 0 => &Point::Blocks,
            point => point,
        };
        let title = match point {
            Point::Changes => title_of_changes(timeline, step),
            Point::Blocks => if timeline.is_captured() {
                "The parts"
            } else {
                "The four blocks"
            }
            .to_owned(),
            Point::Amounts { title, .. } => (*title).to_owned(),
        };
        let mut inside = chrome::padded(chrome::frame(buffer, area, &title, "", false));
        if let Some(bill) = scene.bill_rows(step) {
            let terms = chrome::shown(&format!(" {} ", bill.model.price_label()), theme::FAINT);
            let border = chrome::padded(take_bottom(&mut area, 1));
            chrome::row(buffer, border, Vec::new(), vec![terms]);
            if step > 0 {
                // In a small pane, the changed words need every row that there is.
                let is_cramped = matches!(point, Point::Changes) && inside.height < ROOMY_ROWS;
                let verdict = bill.verdict().clipped(is_cramped);
                chrome::prose_below(buffer, &mut inside, &[verdict], 2);
            }
        }
        match point {
            Point::Changes => chrome::prose(buffer, inside, &changes(timeline, step)),
            Point::Blocks => draw_first_words(buffer, inside, timeline, step),
            Point::Amounts { meters, remark, .. } => {
                chrome::prose_below(
                    buffer,
                    &mut inside,
                    &[Passage::new(remark, theme::PLAIN)],
                    3,
                );
                meters::draw(buffer, inside, meters);
            }
        }
    }
}

fn changed_blocks(timeline: &Timeline, step: usize) -> Vec<Part> {
    let has_changed = |name: &Part| timeline.text_changed(step, *name);
    timeline.parts().filter(has_changed).collect()
}

fn title_of_changes(timeline: &Timeline, step: usize) -> String {
    let names: Vec<&str> = changed_blocks(timeline, step)
        .into_iter()
        .map(Part::name)
        .collect();
    if names.is_empty() {
        return "No block's words changed".to_owned();
    }
    format!("What changed in {}", names.join(" and "))
}

/// The changed lines come first, as a small pane shows no more. The whole view fills a large one.
fn changes(timeline: &Timeline, step: usize) -> Vec<Passage<'_>> {
    let blocks = &timeline.frames[step].blocks;
    let mut passages = Vec::new();
    if let Some(why) = timeline.why_resent(step, Part::TOOLS) {
        passages.push(Passage::new(why, theme::RESENT.not_bold()).after("tools: ", theme::STRONG));
    }
    for name in changed_blocks(timeline, step) {
        let before = timeline.before(step);
        let sent = [
            before.map_or("", |before| before.blocks.text(name)),
            blocks.text(name),
        ];
        let [then, now] = Some(sent.map(|text| readable(name, text)))
            .filter(|[then, now]| then != now)
            .unwrap_or(sent.map(Cow::from));
        if !passages.is_empty() {
            passages.push(Passage::new(format!("{name}:"), theme::STRONG));
        }
        let mut lines = diff(&then, &now);
        lines.retain(|line| line.change != LineChange::Same && !line.range.is_empty());
        for line in lines.into_iter().take(MOST_LINES) {
            let (text, mark, style) = match line.change {
                LineChange::Removed => (&then, "- ", theme::REMOVED),
                _ => (&now, "+ ", theme::ADDED),
            };
            let start = line.range.start;
            let mut passage = Passage::new(text[line.range].to_owned(), style).after(mark, style);
            for word in line.words {
                passage
                    .marks
                    .push((word.start - start..word.end - start, theme::CHANGED_WORDS));
            }
            passages.push(passage);
        }
    }
    let authored = timeline.authored_part();
    passages.push(Passage::new(
        format!("The {} now reads:", authored.noun()),
        theme::FAINT.italic(),
    ));
    let lines = blocks
        .text(authored)
        .lines()
        .filter(|line| !line.is_empty());
    for line in lines.take(MOST_LINES) {
        passages.push(Passage::new(line, theme::FAINT).after("  ", theme::PLAIN));
    }
    passages
}

fn readable(part: Part, text: &str) -> Cow<'_, str> {
    match part {
        Part::Definitions => schema::definitions_in_words(text).into(),
        _ => text.into(),
    }
}

fn draw_first_words(buffer: &mut Buffer, mut area: Rect, timeline: &Timeline, step: usize) {
    let longest = timeline.parts().map(|part| part.name().len()).max();
    let name_width = longest.unwrap_or_default() + 2;
    for (index, name) in timeline.parts().enumerate() {
        let blocks_left = (timeline.parts().count() - index) as u16;
        let share = area.height.div_ceil(blocks_left);
        let mut rows = take_top(&mut area, share);
        let label = Span::styled(cell(name.name(), name_width), theme::STRONG);
        chrome::row(
            buffer,
            chrome::take_left(&mut rows, name_width as u16),
            vec![label],
            Vec::new(),
        );

        let text = readable(name, timeline.frames[step].blocks.text(name));
        let words: Vec<_> = text.split_whitespace().take(rows.area() as usize).collect();
        // Wrapping leaves some of each row but the last unused.
        let room = (rows.area() as usize)
            .saturating_sub(10 * usize::from(rows.height).saturating_sub(1) + 1);
        let text = if words.is_empty() {
            "(empty)".to_owned()
        } else {
            clip(&words.join(" "), room)
        };
        chrome::prose(buffer, rows, &[Passage::new(text, theme::PLAIN)]);
    }
}
