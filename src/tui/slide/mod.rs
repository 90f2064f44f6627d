//! A step for an audience: a caption, the conversation beside the bill of its request, and one point.
//!
//! The tour and the workbench's presenter mode both draw these. A pane's place depends on the screen's
//! size and on the call, and never on the step, so that nothing moves from one slide to the next.

pub mod columns;
mod conversation;
pub mod meters;
mod point;
mod prompt;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

pub use self::point::Point;
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::widgets::Passage;
use crate::tui::widgets::chrome::{self, take_bottom, take_left, take_top};

const CAPTION_ROWS: u16 = 3;
/// A longer line of prose is hard to read.
const CAPTION_WIDTH: u16 = 120;
/// From this size the conversation has the whole height, and the point stands under the prompt.
const ROOMY: (u16, u16) = (110, 22);
const LEAST_CHART_ROWS: u16 = 7;
const MOST_BLANK_ROWS: u16 = 2;

/// All that one slide shows.
pub struct Slide<'s> {
    pub title: &'s str,
    pub position: String,
    /// Without one, the slide says what was resent.
    pub caption: Option<&'s str>,
    pub scene: &'s Scene,
    pub step: usize,
    pub point: &'s Point,
}

/// Takes the rows of a slide's title and caption from the top of the area.
pub fn draw_heading(
    buffer: &mut Buffer,
    area: &mut Rect,
    title: &str,
    position: &str,
    caption: &str,
) {
    chrome::row(
        buffer,
        chrome::padded(take_top(area, 1)),
        vec![chrome::shown(title, theme::FOCUS)],
        vec![Span::styled(position, theme::FAINT)],
    );
    let mut rows = chrome::padded(take_top(area, CAPTION_ROWS));
    let rows = take_left(&mut rows, CAPTION_WIDTH);
    chrome::prose(buffer, rows, &[Passage::new(caption, theme::STRONG)]);
}

impl Slide<'_> {
    pub fn draw(&self, buffer: &mut Buffer, mut area: Rect) {
        let caption = self
            .caption
            .map_or_else(|| self.what_was_resent(), str::to_owned);
        draw_heading(buffer, &mut area, self.title, &self.position, &caption);

        let (scene, step) = (self.scene, self.step);
        let Some(ledger) = &scene.ledger else {
            return;
        };
        let panes = Panes::in_area(area, scene);
        conversation::draw(buffer, panes.conversation, scene, step);
        prompt::draw(buffer, panes.prompt, scene, ledger, step);
        self.point.draw(buffer, panes.point, scene, step);
        if !panes.chart.is_empty() {
            columns::draw_pane(buffer, panes.chart, scene, ledger, step);
        }
    }

    fn what_was_resent(&self) -> String {
        if self.step == 0 && !self.scene.timeline.is_captured() {
            return "The call opens, and the app sends each block once.".to_owned();
        }
        let mut reasons = Vec::new();
        for name in self.scene.timeline.parts() {
            if let Some(why) = self.scene.timeline.why_resent(self.step, name) {
                reasons.push(format!("{name} ({why})"));
            }
        }
        if reasons.is_empty() {
            return "The app resends nothing at this step.".to_owned();
        }
        format!("The app resends {}.", reasons.join(" and "))
    }
}

struct Panes {
    conversation: Rect,
    prompt: Rect,
    point: Rect,
    /// Empty where there is no room for it.
    chart: Rect,
}

impl Panes {
    fn in_area(mut area: Rect, scene: &Scene) -> Panes {
        let left_width = area.width * 42 / 100;
        if area.width < ROOMY.0 || area.height < ROOMY.1 {
            // A changed sentence needs the whole width.
            let top_rows = prompt::height(1).max(area.height * 55 / 100);
            let mut top = take_top(&mut area, top_rows);
            return Panes {
                conversation: take_left(&mut top, left_width),
                prompt: top,
                point: area,
                chart: Rect::default(),
            };
        }

        let prompt_rows = prompt::height(if area.height >= 40 { 2 } else { 1 });
        let beside_the_prompt = Rect {
            width: left_width,
            ..area
        };
        let left_over = area.height - conversation::height(scene, beside_the_prompt);
        let below_the_prompt = area.height.saturating_sub(prompt_rows);
        let spare = below_the_prompt
            .saturating_sub(12)
            .min(below_the_prompt / 2);

        // The chart takes what a short conversation leaves, or else what the point can spare. Where
        // that would leave a gap under the conversation, it runs under both.
        let mut left = take_left(&mut area, left_width);
        let chart = if left_over >= LEAST_CHART_ROWS + 3 {
            take_bottom(&mut left, left_over)
        } else if spare < LEAST_CHART_ROWS {
            Rect::default()
        } else if left_over > MOST_BLANK_ROWS {
            take_bottom(&mut left, spare).union(take_bottom(&mut area, spare))
        } else {
            take_bottom(&mut area, spare)
        };
        let prompt = take_top(&mut area, prompt_rows);
        Panes {
            conversation: left,
            prompt,
            point: area,
            chart,
        }
    }
}
