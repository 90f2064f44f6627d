//! Stands between the terminal and a screen: it turns keys into actions, and owns the footer, the
//! help, the `:` list and quitting, so that these are the same on every screen.

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};

use super::screen::{Effect, Screen};
use crate::tui::dialogs::{Entered, Help, Picker, PickerEntry};
use crate::tui::keymap::{self, Group, KeyAction};
use crate::tui::theme;
use crate::tui::widgets::{Passage, chrome, hints};

const LEAST_WIDTH: u16 = 30;
const LEAST_HEIGHT: u16 = 10;

/// A screen, with the overlay that may be open over it.
pub struct Shell<S> {
    pub screen: S,
    overlay: Option<Overlay>,
}

enum Overlay {
    Help(Help),
    Commands(Picker<KeyAction>),
}

impl<S: Screen> Shell<S> {
    pub fn new(screen: S) -> Self {
        Shell {
            screen,
            overlay: None,
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let buffer = frame.buffer_mut();
        let mut area = buffer.area;
        if area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT {
            let notice = format!("Too small: {LEAST_WIDTH}x{LEAST_HEIGHT} is the least.");
            return chrome::prose(buffer, area, &[Passage::new(notice, theme::PLAIN)]);
        }
        let footer = chrome::take_bottom(&mut area, 1);
        self.screen.draw(buffer, area);
        self.draw_footer(buffer, footer);
        let text_cursor = match &mut self.overlay {
            Some(Overlay::Help(help)) => {
                help.draw(buffer);
                None
            }
            Some(Overlay::Commands(picker)) => picker.draw(buffer),
            None => self.screen.draw_over(buffer),
        };
        if let Some(position) = text_cursor {
            frame.set_cursor_position(position);
        }
    }

    fn draw_footer(&self, buffer: &mut Buffer, area: Rect) {
        match self.screen.notice() {
            Some(notice) => chrome::prose(
                buffer,
                area.inner(Margin::new(1, 0)),
                &[notice.clipped(true)],
            ),
            None => hints::draw_footer(buffer, area, &self.screen.hints(), self.screen.is_typing()),
        }
    }

    pub fn input(&mut self, event: &Event) -> Option<Effect> {
        match self.action_of(event) {
            Some(KeyAction::Quit) if self.screen.may_quit() => return Some(Effect::Quit),
            Some(KeyAction::Quit) | None => {}
            Some(KeyAction::Suspend) => return Some(Effect::Suspend),
            Some(action) => {
                self.open_overlay_for(action);
                self.screen.act(action);
            }
        }
        self.screen.take_effect()
    }

    /// Hands the event to whatever is on top, and gives the action that it comes to, if any.
    fn action_of(&mut self, event: &Event) -> Option<KeyAction> {
        if let Some(urgent) = event.as_key_event().and_then(keymap::urgent_action_of) {
            self.overlay = None;
            return Some(urgent);
        }
        let answer = match &mut self.overlay {
            Some(Overlay::Help(help)) => help.input(event),
            Some(Overlay::Commands(picker)) => picker.input(event),
            None => return self.offer_to_screen(event),
        };
        match answer {
            Entered::NotYet => None,
            Entered::Cancelled => {
                self.overlay = None;
                None
            }
            Entered::Given(action) => {
                self.overlay = None;
                Some(action)
            }
        }
    }

    fn offer_to_screen(&mut self, event: &Event) -> Option<KeyAction> {
        if self.screen.intercept(event) {
            return None;
        }
        if let Event::Mouse(mouse) = event {
            self.screen.point(*mouse);
        }
        keymap::action_of(event.as_key_event()?, self.screen.bindings())
    }

    fn open_overlay_for(&mut self, action: KeyAction) {
        self.overlay = match action {
            KeyAction::Help => Some(Overlay::Help(Help::of(self.screen.offered()))),
            KeyAction::Commands => Some(Overlay::Commands(self.commands())),
            _ => None,
        };
    }

    /// Every action by its name, beside its keys, so that using the list teaches them.
    fn commands(&self) -> Picker<KeyAction> {
        let mut bindings = self.screen.offered();
        bindings.retain(|binding| binding.action != KeyAction::Commands);
        // Nobody looks up the arrows.
        bindings.sort_by_key(|binding| (binding.group == Group::Move, binding.group));
        let mut entries = Vec::new();
        for binding in bindings {
            let entry = PickerEntry::new(binding.meaning, binding.keys, binding.action);
            entries.push(entry.also_called(binding.word));
        }
        Picker::new("Commands", entries)
    }
}
