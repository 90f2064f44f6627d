//! `cutline demo`: a slide for each step of a scene that has a note.

mod scenes;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use self::scenes::Chapter;
use super::keymap::{self, Action, Binding};
use super::shell::{Effect, Screen};
use super::slide::Slide;
use super::widgets::hints::Hint;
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
    effect: Option<Effect>,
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
            effect: None,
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
    fn bindings(&self) -> Vec<Binding> {
        use Action::*;
        keymap::bindings_with(|action| {
            matches!(
                action,
                Up | Down | PageUp | PageDown | Choose | Back | Autoplay
            )
        })
    }

    fn hints(&self) -> Vec<Hint> {
        let autoplay = if self.plays_by_itself {
            "pause"
        } else {
            "play by itself"
        };
        vec![
            Hint::left_right("slide"),
            Hint::new(Action::Autoplay.key(), autoplay),
        ]
    }

    fn draw(&mut self, buffer: &mut Buffer, area: Rect) {
        self.slide().draw(buffer, area);
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Back => self.effect = Some(Effect::Quit),
            Action::Help | Action::Commands => self.plays_by_itself = false,
            Action::Autoplay => {
                self.plays_by_itself = !self.plays_by_itself;
                self.shown_since = Instant::now();
            }
            // A presenter's remote control sends these.
            Action::Down | Action::PageDown | Action::Choose => self.go(Action::Next),
            Action::Up | Action::PageUp => self.go(Action::Previous),
            _ => self.go(action),
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        if matches!(mouse.kind, MouseEventKind::Down(_)) {
            self.go(Action::Next);
        }
    }

    fn take_effect(&mut self) -> Option<Effect> {
        self.effect.take()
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
        let goes_on = self.plays_by_itself && self.cursor + 1 < self.stops.len();
        goes_on.then(|| self.shown_since + PER_WORD * words + TO_LOOK)
    }
}
