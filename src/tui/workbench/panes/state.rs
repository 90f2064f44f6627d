//! The agent's fields, with what this step changed.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::Shown;
use crate::base::words::{cell, clip, counted};
use crate::files::call_file::spaced;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::seen::{Pane, Seen};

pub fn draw(shown: &Shown, seen: &mut Seen, buffer: &mut Buffer, area: Rect) {
    let inside = shown.frame(buffer, area, Pane::State, "State", "");
    let Some((scene, step)) = shown.at() else {
        return;
    };
    let state = &scene.timeline.frames[step].state;
    let before = scene
        .timeline
        .before(step)
        .map_or(state, |before| &before.state);
    let fields: Vec<_> = state.fields().collect();
    let changed: Vec<_> = state.changed_since(before).collect();
    if fields.is_empty() {
        return chrome::prose(buffer, inside, &[Passage::new(" No fields.", theme::FAINT)]);
    }
    let name_width = fields
        .iter()
        .map(|(name, _)| name.width())
        .max()
        .unwrap_or(0)
        .min(usize::from(inside.width) * 2 / 5);
    let room = usize::from(inside.width).saturating_sub(name_width + 2);
    let is_focused = shown.focus == Pane::State;
    let selected = seen.selected(Pane::State).min(fields.len() - 1);

    let row = |index: usize| {
        let (name, value) = fields[index];
        let in_words = |value| {
            if shown.is_filled {
                spaced(value)
            } else {
                brief(value)
            }
        };
        let is_changed = changed.contains(&name);
        let name_style = match () {
            () if is_focused && index == selected => theme::SELECTED,
            () if is_changed => theme::STRONG,
            () => theme::FAINT,
        };
        let row = Passage::default().after(if is_changed { "*" } else { " " }, theme::ADDED);
        let row = row
            .after(cell(name, name_width), name_style)
            .after(" ", theme::PLAIN)
            .clipped(!shown.is_filled);
        let now = in_words(value);
        if !is_changed {
            return row.then(&now, theme::PLAIN);
        }
        let was = before.get(name).map(in_words).unwrap_or_default();
        // The new value matters more, so the old one gives way.
        let was = if shown.is_filled {
            was
        } else {
            clip(&was, room.saturating_sub(now.width() + 3).max(room / 4))
        };
        row.then(&format!("{was} → "), theme::FAINT)
            .then(&now, theme::ADDED.bold())
    };
    let first_change = fields
        .iter()
        .position(|(name, _)| changed.first() == Some(name));
    let anchor = if is_focused {
        Anchor::Selection
    } else {
        Anchor::Passage(first_change.unwrap_or(0))
    };
    seen.viewport(Pane::State).draw(
        buffer,
        inside,
        &Passages(fields.len(), &row),
        anchor,
        &shown.search.query,
    );
}

fn brief(value: &Value) -> String {
    match value {
        Value::String(text) if !text.is_empty() => clip(text, 200),
        Value::Array(items)
            if items.iter().any(|item| item.is_object() || item.is_array()) || items.len() > 8 =>
        {
            format!("[{}]", counted(items.len(), "item"))
        }
        _ => spaced(value),
    }
}
