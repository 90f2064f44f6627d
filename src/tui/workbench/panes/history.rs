//! What stands between the two regions, with what this step added.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Shown;
use super::heading::Heading;
use crate::base::words::{counted, grouped};
use crate::billing::Part;
use crate::prompt::Item;
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, rows_needed};
use crate::tui::workbench::seen::{Pane, Seen};

pub struct HistoryView<'s> {
    shown: &'s Shown<'s>,
    at: (&'s Scene, usize),
    items: Vec<Item>,
    added: usize,
}

impl<'s> HistoryView<'s> {
    pub fn new(shown: &'s Shown<'s>, at @ (scene, step): (&'s Scene, usize)) -> Self {
        HistoryView {
            shown,
            at,
            items: scene.timeline.frames[step].history.items(),
            added: scene.timeline.added_at(step).len(),
        }
    }

    pub fn heading(&self, width: u16) -> Heading {
        let count = match self.added {
            0 => Span::styled(
                format!("{} ", counted(self.items.len(), "item")),
                theme::FAINT,
            ),
            added => Span::styled(format!("+{} ", grouped(added as u64)), theme::ADDED.bold()),
        };
        let heading = Heading::new(Part::History, self.shown.focus == Pane::History, count);
        if self.items.is_empty() {
            heading
        } else {
            heading.billed(self.at, Part::History, false, width)
        }
    }

    pub fn rows_wanted(&self, width: u16, most: u16) -> u16 {
        rows_needed(
            &Passages(self.items.len(), &|index| self.passage(index, width)),
            width,
            most,
        )
    }

    pub fn draw_items(&self, seen: &mut Seen, buffer: &mut Buffer, area: Rect) {
        let passages = Passages(self.items.len(), &|index| self.passage(index, area.width));
        seen.viewport(Pane::History).draw(
            buffer,
            area,
            &passages,
            Anchor::End,
            &self.shown.search.query,
        );
    }

    fn passage(&self, index: usize, width: u16) -> Passage<'s> {
        let item = &self.items[index];
        let is_new = index + self.added >= self.items.len();
        let is_spoken = matches!(
            item,
            Item::Caller { .. } | Item::Agent { .. } | Item::Summary { .. }
        );
        let style = match () {
            () if is_new => theme::ADDED,
            () if is_spoken && !self.shown.is_behind => theme::PLAIN,
            () => theme::FAINT,
        };
        let label_style = if matches!(item, Item::ToolResult { error: true, .. }) {
            theme::ERROR
        } else {
            style.bold()
        };
        let is_roomy = width >= 40;
        let passage = Passage::default().after(if is_new { "+ " } else { "  " }, style);
        let passage = match is_roomy {
            true => passage.after(format!("{:8}", item.label()), label_style),
            false => passage.then(item.label(), label_style).then(" ", style),
        };
        let is_whole = self.shown.focus == Pane::History
            || is_roomy && (is_new || is_spoken)
            || is_new && is_spoken;
        Passage {
            style,
            ..passage.then(&item.body(), style).clipped(!is_whole)
        }
    }
}
