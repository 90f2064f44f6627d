//! What opens over the workbench: forms, pickers, questions and the help. In them, letters are text.

mod form;
mod lists;
mod picker;
mod question;
mod steps;
mod text_box;

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

pub use self::form::{Field, Form, Purpose};
use self::picker::Picker;
pub use self::question::{Intent, Question, Reply};
use super::Workbench;
use crate::tui::shell::Effect;
use crate::tui::widgets::help::Help;

pub enum Dialog {
    Form(Form),
    Picker(Picker),
    Question(Question),
    Help(Help),
}

impl Dialog {
    /// Gives the place of the text cursor, if it has one.
    pub fn draw(&mut self, buffer: &mut Buffer) -> Option<Position> {
        match self {
            Dialog::Form(form) => return form.draw(buffer),
            Dialog::Picker(picker) => return picker.draw(buffer),
            Dialog::Question(question) => question.draw(buffer),
            Dialog::Help(help) => help.draw(buffer),
        }
        None
    }

    pub fn asks_before_quitting(&self) -> bool {
        let quits = |reply: &Reply| matches!(reply, Reply::Discard(Intent::Quit));
        matches!(self, Dialog::Question(question) if question.replies.iter().any(|(.., reply)| quits(reply)))
    }
}

impl Workbench {
    pub(super) fn answer_dialog(&mut self, event: &Event) -> Option<Effect> {
        let mut dialog = self.dialog.take()?;
        if event
            .as_key_event()
            .is_some_and(|key| key.code == KeyCode::Esc)
        {
            return None;
        }
        match &mut dialog {
            Dialog::Form(form) => {
                if form.input(event) {
                    match self.submit(form) {
                        Ok(effect) => return effect,
                        Err(reason) => form.refuse(reason),
                    }
                }
            }
            Dialog::Picker(picker) => {
                if let Some(choice) = picker.input(event) {
                    return self.take_choice(choice);
                }
            }
            Dialog::Question(question) => {
                if let Some(reply) = question.input(event) {
                    return self.take_reply(reply);
                }
            }
            Dialog::Help(help) => {
                if !help.input(event) {
                    return None;
                }
            }
        }
        self.dialog = Some(dialog);
        None
    }
}
