//! `cutline demo`: a slide for each step of a scene that has a note.

mod scenes;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use crossterm::event::{Event, MouseEventKind};
use ratatui::Frame;

use self::scenes::Chapter;
use super::keymap::{self, Action};
use super::shell::{Effect, Screen};
use super::widgets::chrome;
use super::widgets::help::Help;
use super::widgets::presenter::Slide;
use crate::base::Problem;
use crate::host::HostOptions;

const LAP: Duration = Duration::from_millis(350);
/// Time to read a caption and then look at the bars.
const PER_WORD: Duration = Duration::from_millis(330);
const TO_LOOK: Duration = Duration::from_secs(4);

pub struct Tour {
    chapters: Vec<Chapter>,
    /// Each slide's chapter and step.
    stops: Vec<(usize, usize)>,
    cursor: usize,
    /// How many of a race's requests have been sent.
    laps: usize,
    shown_since: Instant,
    plays_by_itself: bool,
    help: Option<Help>,
}

impl Tour {
    pub fn new(hosts: &HostOptions, plays_by_itself: bool) -> Result<Tour, Problem> {
        let chapters = scenes::play(hosts)?;
        let stops = chapters.iter().enumerate().flat_map(|(index, chapter)| {
            let is_stop = |step: &usize| {
                if chapter.race.is_some() {
                    *step == 0
                } else {
                    chapter.scene.timeline.script.note_of(*step).is_some()
                }
            };
            (0..=chapter.scene.last_step())
                .filter(is_stop)
                .map(move |step| (index, step))
        });
        Ok(Tour {
            stops: stops.collect(),
            chapters,
            cursor: 0,
            laps: 0,
            shown_since: Instant::now(),
            plays_by_itself,
            help: None,
        })
    }

    fn chapter(&self) -> &Chapter {
        &self.chapters[self.stops[self.cursor].0]
    }

    fn is_racing(&self) -> bool {
        self.chapter().race.is_some() && self.laps < self.chapter().scene.requests.len()
    }

    fn slide(&self) -> Slide<'_> {
        let (Chapter { title, scene, race }, noted) = (self.chapter(), self.stops[self.cursor].1);
        let raced = race
            .as_ref()
            .and_then(|_| scene.requests.get(self.laps.checked_sub(1)?));
        let caption = race.as_ref().map(|race| {
            if self.is_racing() {
                &*race.running
            } else {
                &*race.finished
            }
        });
        Slide {
            title,
            position: format!("{} of {}", self.cursor + 1, self.stops.len()),
            caption: caption.or(scene.timeline.script.note_of(noted)),
            scene,
            step: raced.copied().unwrap_or(noted),
            rival: race.as_ref().map(|race| &race.rival),
        }
    }

    fn go(&mut self, action: Action) {
        if action == Action::Next && self.is_racing() {
            self.laps = self.chapter().scene.requests.len();
        } else if let Some(stop) = action
            .step_from(self.cursor, self.stops.len() - 1)
            .filter(|stop| *stop != self.cursor)
        {
            (self.cursor, self.laps) = (stop, 0);
        }
        self.shown_since = Instant::now();
    }
}

impl Screen for Tour {
    fn draw(&mut self, frame: &mut Frame) {
        let buffer = frame.buffer_mut();
        if chrome::is_too_small(buffer) {
            return;
        }
        let mut area = buffer.area;
        let autoplay = (
            Action::Autoplay.key(),
            if self.plays_by_itself {
                "pause"
            } else {
                "play by itself"
            },
        );
        let slides = (chrome::hint(Action::Next).0, "slide");
        chrome::footer(
            buffer,
            chrome::take_bottom(&mut area, 1),
            &[slides, autoplay],
        );
        self.slide().draw(buffer, area);
        self.help.iter_mut().for_each(|help| help.draw(buffer));
    }

    fn input(&mut self, event: &Event) -> Option<Effect> {
        if Help::takes(&mut self.help, event) {
            return None;
        }
        let action = match event {
            Event::Key(key) => keymap::action_of(*key)?,
            Event::Mouse(mouse) if matches!(mouse.kind, MouseEventKind::Down(_)) => Action::Next,
            _ => return None,
        };
        match action {
            Action::Quit | Action::Back => return Some(Effect::Quit),
            Action::Suspend => return Some(Effect::Suspend),
            Action::Help => {
                self.help = Some(Help::of(|action| {
                    action.is_universal() || action == Action::Autoplay
                }))
            }
            Action::Autoplay => {
                (self.plays_by_itself, self.shown_since) = (!self.plays_by_itself, Instant::now())
            }
            // A presenter's remote control sends these.
            Action::Down | Action::PageDown | Action::Choose => self.go(Action::Next),
            Action::Up | Action::PageUp => self.go(Action::Previous),
            _ => self.go(action),
        }
        None
    }

    fn catch_up(&mut self) {
        match self.due().filter(|due| *due <= Instant::now()) {
            Some(_) if self.is_racing() => {
                (self.laps, self.shown_since) = (self.laps + 1, Instant::now())
            }
            Some(_) => self.go(Action::Next),
            None => {}
        }
    }

    fn due(&self) -> Option<Instant> {
        if self.is_racing() {
            return Some(self.shown_since + LAP);
        }
        let words = self
            .slide()
            .caption
            .unwrap_or_default()
            .split_whitespace()
            .count() as u32;
        let goes_on =
            self.plays_by_itself && self.help.is_none() && self.cursor + 1 < self.stops.len();
        goes_on.then(|| self.shown_since + PER_WORD * words + TO_LOOK)
    }
}
