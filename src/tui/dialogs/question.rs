//! A question that one key answers.

use crossterm::event::{Event, KeyCode, KeyModifiers};
use ratatui::buffer::Buffer;

use super::entered::Entered;
use crate::tui::theme;
use crate::tui::widgets::hints::{self, Hint};
use crate::tui::widgets::{Passage, chrome};

const WIDTH: u16 = 68;

/// A dialog with a text, and a key for each choice.
pub struct Question<T> {
    pub title: &'static str,
    text: String,
    /// Each key, with its word and its answer.
    choices: Vec<(char, &'static str, T)>,
}

impl<T: Clone> Question<T> {
    pub fn new(title: &'static str, text: String) -> Self {
        Question {
            title,
            text,
            choices: Vec::new(),
        }
    }

    pub fn choice(mut self, key: char, word: &'static str, answer: T) -> Self {
        self.choices.push((key, word, answer));
        self
    }

    pub fn input(&self, event: &Event) -> Entered<T> {
        let Some(pressed) = event.as_key_event() else {
            return Entered::NotYet;
        };
        if pressed.code == KeyCode::Esc {
            return Entered::Cancelled;
        }
        let is_plain = !pressed
            .modifiers
            .intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        match self
            .choices
            .iter()
            .find(|(key, ..)| pressed.code.is_char(*key))
        {
            Some((.., answer)) if is_plain => Entered::Given(answer.clone()),
            _ => Entered::NotYet,
        }
    }

    pub fn draw(&self, buffer: &mut Buffer) {
        let text = [Passage::new(&*self.text, theme::PLAIN)];
        let width = WIDTH.min(buffer.area.width.saturating_sub(4));
        let rows = chrome::prose_rows(&text, width, 20) + 2;
        let mut area = chrome::dialog(buffer, self.title, "", width, rows);
        let mut keys: Vec<_> = self
            .choices
            .iter()
            .map(|(key, word, _)| Hint::new(*key, word))
            .collect();
        keys.push(Hint::new("Esc", "not now"));
        hints::draw_below(buffer, &mut area, &keys);
        chrome::prose(buffer, area, &text);
    }
}
