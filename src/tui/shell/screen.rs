//! What a screen gives the shell. Only the first four methods have to be written.

use std::path::PathBuf;
use std::time::Instant;

use crossterm::event::{Event, MouseEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use crate::tui::keymap::{Binding, KeyAction};
use crate::tui::widgets::Passage;
use crate::tui::widgets::hints::Hint;

/// A full-screen view that the shell draws and sends actions to.
pub trait Screen {
    /// The keys that it answers to.
    fn bindings(&self) -> Vec<Binding>;

    /// The few keys that matter now, for the footer. The most wanted come first.
    fn hints(&self) -> Vec<Hint>;

    /// Draws all that is above the footer.
    fn draw(&mut self, buffer: &mut Buffer, area: Rect);

    fn act(&mut self, action: KeyAction);

    /// The keys that apply to what is open. The help and the `:` list show just these.
    fn offered(&self) -> Vec<Binding> {
        self.bindings()
    }

    fn point(&mut self, _mouse: MouseEvent) {}

    /// Sees each event before the keymap does. True if it has used the event up, as an open form does.
    fn intercept(&mut self, _event: &Event) -> bool {
        false
    }

    /// Letters are text now, so the footer does not offer them as keys.
    fn is_typing(&self) -> bool {
        false
    }

    /// Draws a dialog over the whole screen, and gives the place of the text cursor if there is one.
    fn draw_over(&mut self, _buffer: &mut Buffer) -> Option<Position> {
        None
    }

    /// A message to show in place of the footer.
    fn notice(&self) -> Option<Passage<'_>> {
        None
    }

    /// False if it has a question first. It can quit later with [`Effect::Quit`].
    fn may_quit(&mut self) -> bool {
        true
    }

    /// What the last event has left for the shell to do.
    fn take_effect(&mut self) -> Option<Effect> {
        None
    }

    fn effect_failed(&mut self, _why: String) {}

    /// Takes in what other threads have sent, and what time has brought.
    fn catch_up(&mut self) {}

    /// When `catch_up` is due even if nothing else happens.
    fn due(&self) -> Option<Instant> {
        None
    }
}

/// What only the owner of the terminal can do.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Quit,
    Suspend,
    /// Opens a file in the user's editor, at a line.
    Edit(PathBuf, Option<u32>),
    Copy(String),
}
