//! Where each pane goes, at any size.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::Workbench;
use super::panes::{self, Panel, Shown};
use super::seen::{Main, Pane};
use crate::base::{Problem, Rule, Severity};
use crate::tui::widgets::bill;
use crate::tui::widgets::chrome::{self, take_bottom, take_left, take_top};
use crate::tui::widgets::presenter::Slide;

/// The regions stand side by side from this width on.
const SIDE_BY_SIDE: u16 = 80;
/// With fewer rows than this for the panes, the chart, the log and the problems are a key away.
const ROOM_FOR_THE_STRIP: u16 = 26;

impl Workbench {
    pub(super) fn draw_screen(&mut self, buffer: &mut Buffer) {
        if chrome::is_too_small(buffer) {
            return;
        }
        let mut area = buffer.area;
        self.draw_footer(buffer, &mut area);
        if self.main != Main::Presenter {
            self.draw_header(buffer, take_top(&mut area, 1));
            self.draw_bill(buffer, &mut area);
        }
        if let Some(problem) = self.banner_problem() {
            panes::banner::draw(
                problem,
                self.is_stale(),
                &self.replay.sources,
                buffer,
                &mut area,
            );
        }
        if self.main == Main::Presenter {
            self.draw_slide(buffer, area);
        } else if self.agent.is_some() {
            self.draw_panes(buffer, area);
        }
    }

    fn is_behind(&self) -> bool {
        self.failure().is_some() || self.replay.is_slow()
    }

    /// An error has left an earlier prompt on the screen.
    pub(super) fn is_stale(&self) -> bool {
        self.replay.scene.as_ref().is_some_and(|scene| {
            self.failure().is_some() || scene.timeline.frames[self.step()].stale
        })
    }

    /// Why the prompt is stale, or else the gravest problem of the cursor's step.
    pub(super) fn banner_problem(&self) -> Option<&Problem> {
        let (Some(scene), None) = (&self.replay.scene, self.failure()) else {
            return self.failure();
        };
        let mut while_stale = (0..=self.step())
            .map(|step| &scene.timeline.frames[step])
            .rev()
            .take_while(|frame| frame.stale)
            .flat_map(|frame| &frame.problems);
        let own = scene.review.steps[self.step()]
            .iter()
            .filter(|problem| problem.severity != Severity::Note);
        while_stale
            .find(|problem| problem.rule == Rule::RenderFailed)
            .or(own.min_by_key(|problem| problem.severity))
    }

    fn draw_bill(&self, buffer: &mut Buffer, area: &mut Rect) {
        let Some(mut bill) = self
            .replay
            .scene
            .as_ref()
            .and_then(|scene| scene.bill_rows(self.step()))
        else {
            take_bottom(area, bill::LEAST_ROWS);
            return;
        };
        bill.caveat = self
            .is_behind()
            .then_some("stale: these figures are for an earlier prompt")
            .or(bill.caveat);
        bill.draw(buffer, area);
    }

    fn draw_slide(&self, buffer: &mut Buffer, area: Rect) {
        let Some(scene) = &self.replay.scene else {
            return;
        };
        let step = self.step();
        let position = format!("step {step} of {}", scene.last_step());
        let caption = scene.timeline.script.note_of(step);
        Slide {
            title: &self.title(),
            position,
            caption,
            scene,
            step,
            rival: None,
        }
        .draw(buffer, area);
    }

    fn draw_panes(&mut self, buffer: &mut Buffer, area: Rect) {
        let plan = self.plan(area);
        let is_filled = self.is_zoomed || !plan.iter().any(|(panel, _)| panel.holds(self.focus));
        if self.main == Main::Source && self.seen.source.path.is_none() {
            self.show_source_of_the_view();
        }
        let shown = Shown {
            draft: &self.draft,
            cursor: self.cursor,
            replay: &self.replay,
            search: &self.search,
            focus: self.focus,
            is_filled,
            has_failed: self.failure().is_some(),
            is_behind: self.is_behind(),
            shows_coverage: self.shows_coverage,
        };
        self.seen.is_filled = is_filled;
        if is_filled {
            Panel::One(self.focus).draw(&shown, &mut self.seen, buffer, area);
        } else {
            let placed = plan
                .into_iter()
                .flat_map(|(panel, area)| panel.draw(&shown, &mut self.seen, buffer, area));
            self.seen.placed = placed.collect();
        }
    }

    fn plan(&self, mut area: Rect) -> Vec<(Panel, Rect)> {
        let strip_rows = if area.height >= ROOM_FOR_THE_STRIP {
            (area.height / 5).clamp(7, 11)
        } else {
            0
        };
        let is_wide = area.width >= SIDE_BY_SIDE;
        let strip = take_bottom(&mut area, if is_wide { strip_rows } else { 0 });
        let call_from = match self.main {
            Main::Source => 130,
            Main::Channels => 170,
            _ => 56,
        };
        let mut plan = Vec::new();
        if area.width >= call_from {
            let columns = (area.width * 27 / 100).clamp(22, 46);
            let mut left = take_left(&mut area, columns);
            let fields = self.replay.scene.as_ref().map_or(1, |scene| {
                scene.timeline.frames[self.step()].state.fields().count()
            });
            let state_rows = (fields.clamp(1, 99) as u16 + 2).min(left.height * 45 / 100);
            let state = take_bottom(&mut left, state_rows);
            plan.extend([
                (Panel::One(Pane::Call), left),
                (Panel::One(Pane::State), state),
            ]);
        }
        let split = |area: Rect, first: u16| {
            let shares = [Constraint::Percentage(first), Constraint::Fill(1)];
            area.layout::<2>(&if is_wide {
                Layout::horizontal(shares)
            } else {
                Layout::vertical(shares)
            })
        };
        match self.main {
            Main::Source => plan.extend(
                [Panel::One(Pane::Source), Panel::One(Pane::Rendered)]
                    .into_iter()
                    .zip(split(area, 62)),
            ),
            Main::Channels => plan.push((Panel::One(Pane::Channels), area)),
            Main::Body => plan.push((Panel::One(Pane::Body), area)),
            _ => plan.extend(
                [Panel::Static, Panel::Dynamic]
                    .into_iter()
                    .zip(split(area, if is_wide { 47 } else { 40 })),
            ),
        }
        if !strip.is_empty() {
            let thirds = strip.layout::<3>(&Layout::horizontal([Constraint::Fill(1); 3]));
            plan.extend(
                [Pane::Chart, Pane::Log, Pane::Problems]
                    .map(Panel::One)
                    .into_iter()
                    .zip(thirds),
            );
        }
        plan
    }
}
