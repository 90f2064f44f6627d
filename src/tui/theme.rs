//! Styles by meaning. They use the terminal's own palette, so they suit dark and light themes alike, and each has a
//! word or a glyph beside it, so nothing relies on colour.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};

use crate::base::Severity;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const FOCUS: Style = Style::new().cyan().bold();
pub const SELECTED: Style = Style::new().reversed();
pub const MATCH: Style = Style::new().reversed().bold().not_dim();

pub const RESENT: Style = Style::new().magenta().bold();
pub const ADDED: Style = Style::new().green();
pub const REMOVED: Style = Style::new().red();
pub const CHANGED_WORDS: Style = Style::new().reversed();
/// What a save changed, as opposed to what a step changed.
pub const EDITED: Style = Style::new().cyan();
pub const EDITED_WORDS: Style = Style::new().cyan().bold().underlined();

/// Who speaks, in the conversation.
pub const CALLER: Style = Style::new().cyan().bold();
pub const AGENT: Style = Style::new().bold();
/// Says that requests go to a real model.
pub const LIVE: Style = Style::new().red().bold().reversed();

/// A line that one channel has and another lacks.
pub const DIFFERS: Style = Style::new().magenta();
/// Text that came from a value, not from the author's own words.
pub const VALUE: Style = Style::new().cyan().underlined();

pub const GOOD: Style = Style::new().green();
pub const WARNING: Style = Style::new().yellow().bold();
pub const ERROR: Style = Style::new().red().bold();

/// The three prices of a token, in a provider's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Price {
    Read,
    Written,
    Full,
}

impl Price {
    pub const ALL: [Price; 3] = [Price::Read, Price::Written, Price::Full];

    pub fn glyph(self) -> &'static str {
        ["█", "▒", "░"][self as usize]
    }

    pub fn word(self) -> &'static str {
        ["read", "written", "full price"][self as usize]
    }

    pub fn style(self) -> Style {
        [
            Style::new().green(),
            Style::new().yellow(),
            Style::new().red(),
        ][self as usize]
    }
}

pub fn severity(severity: Severity) -> (&'static str, Style) {
    match severity {
        Severity::Error => ("✗", ERROR),
        Severity::Warning => ("!", WARNING),
        Severity::Note => ("i", FAINT),
    }
}

/// For `NO_COLOR`. Bold and reverse stay, which they would not if the backend dropped the colours.
pub fn remove_colour(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        cell.fg = Color::Reset;
        cell.bg = Color::Reset;
    }
}
