//! `cutline trace --open`: a log's findings above its requests, following the log as it grows.

mod detail;
mod findings;
mod requests;
mod state;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use self::state::{Focus, Viewing};
use super::keymap::{self, Binding, KeyAction};
use super::shell::{Screen, Waker};
use super::theme;
use super::widgets::Passage;
use super::widgets::chrome::{self, take_left, take_top};
use super::widgets::hints::Hint;
use crate::base::Problem;
use crate::base::words::{clip, counted, shown_path};
use crate::billing::dollars;
use crate::trace::{Follower, LogReader, Trace};

pub struct TraceViewer {
    log: PathBuf,
    viewing: Viewing,
    follower: Option<Follower>,
    /// Why what is shown may be out of date.
    trouble: Option<Problem>,
}

impl TraceViewer {
    fn new(log: &Path, trace: Trace) -> TraceViewer {
        TraceViewer {
            log: log.to_owned(),
            viewing: Viewing::new(trace),
            follower: None,
            trouble: None,
        }
    }

    /// Shows what the reader has read, and whatever the log gains.
    pub fn following(reader: LogReader, trace: Trace, waker: Waker) -> TraceViewer {
        let mut viewer = TraceViewer::new(reader.path(), trace);
        viewer.follower = Follower::start(reader, move || waker.wake());
        viewer
    }

    pub fn into_trace(self) -> Trace {
        self.viewing.trace
    }

    fn draw_header(&self, buffer: &mut Buffer, area: Rect) {
        let trace = &self.viewing.trace;
        let mut left = vec![
            Span::styled(
                format!(
                    " {}",
                    clip(&shown_path(&self.log), usize::from(area.width) / 3)
                ),
                theme::STRONG,
            ),
            Span::raw(format!("   {}", counted(trace.requests.len(), "request"))),
        ];
        let totals = &self.viewing.totals.predicted;
        match (totals.cost_all, totals.cost) {
            (Some(all), _) => left.push(Span::raw(format!(
                " · {}{} in all",
                trace.approx(),
                dollars(all)
            ))),
            (None, Some(input)) => left.push(Span::raw(format!(
                " · input {}{}",
                trace.approx(),
                dollars(input)
            ))),
            (None, None) => {}
        }
        let skipped = trace
            .problems
            .iter()
            .filter(|problem| problem.is_error())
            .count();
        let mut right = Vec::new();
        if skipped > 0 {
            right.push(Span::styled(
                format!("✗ {} skipped ", counted(skipped, "line")),
                theme::ERROR,
            ));
        }
        if self.follower.is_some() && self.trouble.is_none() {
            right.push(Span::styled("following ", theme::FAINT));
        }
        chrome::row(buffer, area, left, right);
    }
}

impl Screen for TraceViewer {
    fn bindings(&self) -> Vec<Binding> {
        let is_wanted = |action: KeyAction| {
            use KeyAction::*;
            matches!(action, Zoom | Choose | Back | FocusNext | FocusPrevious)
                || action.rows(1).is_some()
        };
        let mut bindings = keymap::bindings_with(is_wanted);
        for binding in &mut bindings {
            binding.meaning = match binding.action {
                KeyAction::Next => "next request",
                KeyAction::Previous => "previous request",
                KeyAction::First => "first request",
                KeyAction::Last => "last request, and new ones",
                KeyAction::Choose => "the finding's requests",
                KeyAction::Back => "show every request",
                KeyAction::Zoom => "whole texts, or a row each",
                _ => binding.meaning,
            };
        }
        bindings
    }

    fn hints(&self) -> Vec<Hint> {
        let viewing = &self.viewing;
        let mut hints = vec![Hint::left_right("request")];
        match viewing.focus {
            Focus::Findings => hints.extend([
                Hint::up_down("finding"),
                Hint::new(KeyAction::Choose.key(), "go to it"),
            ]),
            Focus::Request => hints.extend([
                Hint::up_down("scroll"),
                Hint::new(KeyAction::Zoom.key(), "whole texts"),
            ]),
        }
        if viewing.chosen().is_some() {
            hints.insert(1, Hint::new(KeyAction::Back.key(), "all requests"));
        }
        if !viewing.trace.findings.list.is_empty() {
            hints.push(Hint::of(KeyAction::FocusNext));
        }
        hints
    }

    fn draw(&mut self, buffer: &mut Buffer, mut area: Rect) {
        self.draw_header(buffer, take_top(&mut area, 1));
        if let Some(trouble) = &self.trouble {
            let stale =
                Passage::error(format!("No longer up to date: {}", trouble.message)).clipped(true);
            chrome::prose(buffer, chrome::padded(take_top(&mut area, 1)), &[stale]);
        }
        let viewing = &mut self.viewing;
        if viewing.current().is_none() {
            return chrome::placeholder(
                buffer,
                area,
                "The log has no request to a model yet. They appear here as they are recorded.",
            );
        }
        findings::draw(viewing, buffer, &mut area);
        requests::draw_bill(viewing, buffer, &mut area);
        let columns = (area.width * 3 / 10).min(44);
        requests::draw_list(viewing, buffer, take_left(&mut area, columns));
        detail::draw(viewing, buffer, area);
    }

    fn act(&mut self, action: KeyAction) {
        self.viewing.act(action);
    }

    fn point(&mut self, mouse: MouseEvent) {
        let viewing = &mut self.viewing;
        let position = Position::new(mouse.column, mouse.row);
        let (finding, request) = (
            viewing.findings.passage_at(position),
            viewing.requests.passage_at(position),
        );
        let rows = if mouse.kind == MouseEventKind::ScrollUp {
            -1
        } else {
            1
        };
        match (mouse.kind, finding, request) {
            (MouseEventKind::Down(_), Some(finding), _) => viewing.choose(finding),
            (MouseEventKind::Down(_), _, Some(row)) => viewing.go_to(row),
            (MouseEventKind::ScrollUp | MouseEventKind::ScrollDown, Some(_), _) => {
                viewing.move_among_findings(rows)
            }
            (MouseEventKind::ScrollUp, _, Some(_)) => viewing.act(KeyAction::Previous),
            (MouseEventKind::ScrollDown, _, Some(_)) => viewing.act(KeyAction::Next),
            (MouseEventKind::ScrollUp | MouseEventKind::ScrollDown, ..) => {
                viewing.parts.scroll(rows)
            }
            _ => {}
        }
    }

    fn catch_up(&mut self) {
        match self.follower.as_ref().and_then(Follower::newest) {
            Some(Ok(trace)) => {
                self.viewing.replace(trace);
                self.trouble = None;
            }
            Some(Err(problem)) => self.trouble = Some(problem),
            None => {}
        }
    }
}
