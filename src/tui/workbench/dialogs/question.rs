//! A question that one key answers.

use crossterm::event::Event;
use ratatui::buffer::Buffer;

use crate::files::agent::AgentFile;
use crate::files::project::CallRef;
use crate::tui::theme;
use crate::tui::widgets::{Passage, chrome};

const WIDTH: u16 = 68;

/// Something that closes the open call.
#[derive(Clone)]
pub enum Intent {
    Quit,
    OpenAgent(AgentFile),
    /// `None` starts a new one.
    OpenCall(Option<CallRef>),
    Fork,
}

#[derive(Clone)]
pub enum Reply {
    Save(Intent),
    Discard(Intent),
    Overwrite(Option<Intent>),
    SaveAs(Option<Intent>),
    TakeTheirs,
    Trust(bool),
}

pub struct Question {
    pub title: &'static str,
    pub text: String,
    pub replies: Vec<(char, &'static str, Reply)>,
}

impl Question {
    pub fn input(&self, event: &Event) -> Option<Reply> {
        let typed = event.as_key_event()?.code.as_char()?;
        self.replies
            .iter()
            .find(|(key, ..)| *key == typed)
            .map(|(.., reply)| reply.clone())
    }

    pub fn draw(&self, buffer: &mut Buffer) {
        let text = [Passage::new(&*self.text, theme::PLAIN)];
        let width = WIDTH.min(buffer.area.width.saturating_sub(4));
        let mut area = chrome::dialog(
            buffer,
            self.title,
            "",
            width,
            chrome::prose_rows(&text, width, 20) + 2,
        );
        let replies = self
            .replies
            .iter()
            .map(|(key, word, _)| (key.to_string(), *word));
        let hints: Vec<_> = replies.chain([("Esc".to_owned(), "not now")]).collect();
        chrome::row(
            buffer,
            chrome::take_bottom(&mut area, 1),
            Vec::new(),
            chrome::hint_spans(&hints),
        );
        chrome::prose(buffer, area, &text);
    }
}
