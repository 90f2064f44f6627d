//! Keys with a word each, as the footer and the dialogs offer them.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::chrome;
use crate::tui::keymap::{Binding, KeyAction};
use crate::tui::theme;

/// A key, and a word for what it does.
#[derive(Clone)]
pub struct Hint {
    pub keys: String,
    pub word: &'static str,
}

impl Hint {
    pub fn new(keys: impl Into<String>, word: &'static str) -> Hint {
        Hint {
            keys: keys.into(),
            word,
        }
    }

    /// The action's key and word, from the keymap.
    pub fn of(action: KeyAction) -> Hint {
        Hint::new(action.key(), action.word())
    }

    pub fn of_binding(binding: Binding) -> Hint {
        Hint::new(binding.first_key(), binding.word)
    }

    /// `←→ step`
    pub fn left_right(word: &'static str) -> Hint {
        Hint::new(
            [KeyAction::Previous.key(), KeyAction::Next.key()].concat(),
            word,
        )
    }

    /// `↑↓ scroll`
    pub fn up_down(word: &'static str) -> Hint {
        Hint::new([KeyAction::Up.key(), KeyAction::Down.key()].concat(), word)
    }
}

pub fn spans(hints: &[Hint]) -> Vec<Span<'static>> {
    let mut spans = Vec::new();
    for Hint { keys, word } in hints {
        spans.push(Span::styled(format!(" {keys}"), theme::FOCUS));
        spans.push(Span::raw(format!(" {word} ")));
    }
    spans
}

/// Takes the last row of a dialog for its keys.
pub fn draw_below(buffer: &mut Buffer, area: &mut Rect, hints: &[Hint]) {
    chrome::row(
        buffer,
        chrome::take_bottom(area, 1),
        Vec::new(),
        spans(hints),
    );
}

/// As many of the hints as fit, and at the right the keys that every screen has.
pub fn draw_footer(buffer: &mut Buffer, area: Rect, mut hints: &[Hint], letters_are_text: bool) {
    let always = if letters_are_text {
        spans(&[Hint::new("^C", KeyAction::Quit.word())])
    } else {
        spans(&[KeyAction::Commands, KeyAction::Help, KeyAction::Quit].map(Hint::of))
    };
    let room = usize::from(area.width).saturating_sub(chrome::width_of(&always) + 1);
    while chrome::width_of(&spans(hints)) > room {
        hints = &hints[..hints.len() - 1];
    }
    chrome::row(buffer, area, spans(hints), always);
}
