//! The agent's state, with what this step changed.

use ratatui::layout::Rect;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::canvas::Canvas;
use crate::base::words::{cell, clip, counted};
use crate::files::call_file::spaced;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::state::{Pane, Workbench};

/// With its border.
pub fn rows_wanted(bench: &Workbench) -> u16 {
    let fields = bench
        .frame()
        .map_or(0, |frame| frame.state.fields().count());
    fields.clamp(1, 99) as u16 + 2
}

pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let inside = canvas.frame(Pane::Fields, area, "State", "");
    let (Some(scene), Some(frame)) = (bench.scene(), bench.frame()) else {
        return;
    };
    let before = &scene.timeline.before(bench.step()).unwrap_or(frame).state;
    let fields: Vec<_> = frame.state.fields().collect();
    let changed: Vec<_> = frame.state.changed_since(before).collect();
    if fields.is_empty() {
        return chrome::placeholder(canvas.buffer, inside, "No fields.");
    }
    let widest_name = fields
        .iter()
        .map(|(name, _)| name.width())
        .max()
        .unwrap_or(0);
    let name_width = widest_name.min(usize::from(inside.width) * 2 / 5);
    let room = usize::from(inside.width).saturating_sub(name_width + 2);
    let is_focused = bench.has_focus(Pane::Fields);
    let selected = bench.drawn.selected(Pane::Fields).min(fields.len() - 1);
    let in_words = |value: &Value| {
        if bench.is_zoomed {
            spaced(value)
        } else {
            shortened(value)
        }
    };

    let row = |index: usize| {
        let (name, value) = fields[index];
        let is_changed = changed.contains(&name);
        let name_style = if is_focused && index == selected {
            theme::SELECTED
        } else if is_changed {
            theme::STRONG
        } else {
            theme::FAINT
        };
        let row = Passage::default()
            .after(if is_changed { "*" } else { " " }, theme::ADDED)
            .after(cell(name, name_width), name_style)
            .after(" ", theme::PLAIN)
            .clipped(!bench.is_zoomed);
        let now = in_words(value);
        if !is_changed {
            return row.then(&now, theme::PLAIN);
        }
        let mut was = before.get(name).map(in_words).unwrap_or_default();
        // The new value matters more, so the old one gives way.
        if !bench.is_zoomed {
            was = clip(&was, room.saturating_sub(now.width() + 3).max(room / 4));
        }
        row.then(&format!("{was} → "), theme::FAINT)
            .then(&now, theme::ADDED.bold())
    };
    let first_change = fields.iter().position(|(name, _)| changed.contains(name));
    let anchor = if is_focused {
        Anchor::Selection
    } else {
        Anchor::Passage(first_change.unwrap_or(0))
    };
    canvas.scrolled(Pane::Fields, inside, &Passages(fields.len(), &row), anchor);
}

fn shortened(value: &Value) -> String {
    let is_nested = |item: &Value| item.is_object() || item.is_array();
    match value {
        Value::String(text) if !text.is_empty() => clip(text, 200),
        Value::Array(items) if items.len() > 8 || items.iter().any(is_nested) => {
            format!("[{}]", counted(items.len(), "item"))
        }
        _ => spaced(value),
    }
}
