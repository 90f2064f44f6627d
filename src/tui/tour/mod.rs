//! `cutline demo`: a tour of prompt caching, on one played call.
//!
//! `programme` picks the slides: the `lessons` that the call can show, the `race` of two layouts and the
//! `month`'s cost. This file moves between them, by key or by the clock.

mod billed_call;
mod lessons;
mod month;
mod programme;
mod race;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub use self::programme::TourSetup;
use self::programme::TourStop;
use super::keymap::{self, Binding, KeyAction};
use super::scene::Scene;
use super::shell::{Effect, Screen};
use super::slide::{Slide, draw_heading};
use super::widgets::hints::Hint;
use crate::billing::Counter;

const LAP: Duration = Duration::from_millis(350);
/// Time to read a caption and then look at the bars.
const PER_WORD: Duration = Duration::from_millis(330);
const TO_LOOK: Duration = Duration::from_secs(4);

const MORE_CALLS: Binding = Binding::own("m", "more calls", "ten times the calls");
const FEWER_CALLS: Binding = Binding::own("f", "fewer calls", "a tenth of the calls");

const WORKBENCH_CAPTION: &str = "This is the workbench, on the same call. Run cutline in your agent's folder to \
                                 open it. It shows all of this at every step, and follows each file that you save.";

/// The tour's screen: its slides, and which is shown.
pub struct Tour {
    scene: Arc<Scene>,
    /// There is always at least one.
    stops: Vec<TourStop>,
    cursor: usize,
    laps_run: usize,
    shown_since: Instant,
    plays_by_itself: bool,
    effect: Option<Effect>,
}

impl Tour {
    pub fn new(setup: &TourSetup, counter: &mut Counter, plays_by_itself: bool) -> Tour {
        let scene = setup.scene(&setup.ledger);
        Tour {
            stops: setup.stops(&scene, counter),
            scene,
            cursor: 0,
            laps_run: 0,
            shown_since: Instant::now(),
            plays_by_itself,
            effect: None,
        }
    }

    /// Adds a slide of the workbench after the lessons. It must be open on the tour's call, at step 0.
    pub fn show_workbench(&mut self, mut workbench: impl Screen + 'static) {
        let lessons = self
            .stops
            .partition_point(|stop| matches!(stop, TourStop::Lesson(..)));
        if let Some(TourStop::Lesson(last, _)) = self.stops[..lessons].last() {
            for _ in 0..last.step {
                workbench.act(KeyAction::Next);
            }
        }
        self.stops
            .insert(lessons, TourStop::Workbench(Box::new(workbench)));
    }

    fn title_and_caption(&self) -> (&'static str, String) {
        match &self.stops[self.cursor] {
            TourStop::Lesson(lesson, _) => (lesson.title, lesson.caption.clone()),
            TourStop::Workbench(_) => ("The workbench", WORKBENCH_CAPTION.to_owned()),
            TourStop::Race(_) => (race::TITLE, race::CAPTION.to_owned()),
            TourStop::Month(month) => (month::TITLE, month.caption()),
        }
    }

    fn laps_left(&self) -> usize {
        match &self.stops[self.cursor] {
            TourStop::Race(race) => race.laps() - self.laps_run,
            _ => 0,
        }
    }

    /// Moving on from a race that is still running first shows its end.
    fn go(&mut self, action: KeyAction) {
        if action == KeyAction::Next && self.laps_left() > 0 {
            self.laps_run += self.laps_left();
        } else if let Some(stop) = action.step_from(self.cursor, self.stops.len() - 1)
            && stop != self.cursor
        {
            self.cursor = stop;
            self.laps_run = 0;
        }
        self.shown_since = Instant::now();
    }
}

impl Screen for Tour {
    fn bindings(&self) -> Vec<Binding> {
        use KeyAction::*;
        let mut bindings = keymap::bindings_with(|action| {
            matches!(
                action,
                Up | Down | PageUp | PageDown | Choose | Back | Autoplay
            )
        });
        for binding in &mut bindings {
            binding.meaning = match binding.action {
                Next | Down | PageDown | Choose => "next slide",
                Previous | Up | PageUp => "previous slide",
                First => "first slide",
                Last => "last slide",
                Back => "leave the tour",
                _ => binding.meaning,
            };
        }
        if let TourStop::Month(_) = self.stops[self.cursor] {
            bindings.extend([MORE_CALLS, FEWER_CALLS]);
        }
        bindings
    }

    fn hints(&self) -> Vec<Hint> {
        let mut hints = vec![Hint::left_right("slide")];
        if let TourStop::Month(_) = self.stops[self.cursor] {
            hints.extend([MORE_CALLS, FEWER_CALLS].map(Hint::of_binding));
        } else {
            let autoplay = if self.plays_by_itself {
                "pause"
            } else {
                "play by itself"
            };
            hints.push(Hint::new(KeyAction::Autoplay.key(), autoplay));
        }
        hints
    }

    fn draw(&mut self, buffer: &mut Buffer, mut area: Rect) {
        let (title, caption) = self.title_and_caption();
        let position = format!("{} of {}", self.cursor + 1, self.stops.len());
        let stop = &mut self.stops[self.cursor];
        if !matches!(stop, TourStop::Lesson(..)) {
            draw_heading(buffer, &mut area, title, &position, &caption);
        }
        match stop {
            TourStop::Lesson(lesson, scene) => {
                let slide = Slide {
                    title,
                    position,
                    caption: Some(&caption),
                    scene,
                    step: lesson.step,
                    point: &lesson.point,
                };
                slide.draw(buffer, area);
            }
            TourStop::Workbench(workbench) => workbench.draw(buffer, area),
            TourStop::Race(race) => race.draw(buffer, area, &self.scene, self.laps_run),
            TourStop::Month(month) => month.draw(buffer, area),
        }
    }

    fn act(&mut self, action: KeyAction) {
        match (action, &mut self.stops[self.cursor]) {
            (_, TourStop::Month(month)) if action == MORE_CALLS.action => month.more_calls(),
            (_, TourStop::Month(month)) if action == FEWER_CALLS.action => month.fewer_calls(),
            (KeyAction::Back, _) => self.effect = Some(Effect::Quit),
            (KeyAction::Help | KeyAction::Commands, _) => self.plays_by_itself = false,
            (KeyAction::Autoplay, _) => {
                self.plays_by_itself = !self.plays_by_itself;
                self.shown_since = Instant::now();
            }
            // A presenter's remote control sends these.
            (KeyAction::Down | KeyAction::PageDown | KeyAction::Choose, _) => {
                self.go(KeyAction::Next)
            }
            (KeyAction::Up | KeyAction::PageUp, _) => self.go(KeyAction::Previous),
            _ => self.go(action),
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        if matches!(mouse.kind, MouseEventKind::Down(_)) {
            self.go(KeyAction::Next);
        }
    }

    fn take_effect(&mut self) -> Option<Effect> {
        self.effect.take()
    }

    fn catch_up(&mut self) {
        for stop in &mut self.stops {
            if let TourStop::Workbench(workbench) = stop {
                workbench.catch_up();
            }
        }
        if self.due().is_none_or(|due| due > Instant::now()) {
            return;
        }
        if self.laps_left() > 0 {
            self.laps_run += 1;
            self.shown_since = Instant::now();
        } else {
            self.go(KeyAction::Next);
        }
    }

    fn due(&self) -> Option<Instant> {
        if self.laps_left() > 0 {
            return Some(self.shown_since + LAP);
        }
        if !self.plays_by_itself || self.cursor + 1 == self.stops.len() {
            return None;
        }
        let words = self.title_and_caption().1.split_whitespace().count() as u32;
        Some(self.shown_since + PER_WORD * words + TO_LOOK)
    }
}
