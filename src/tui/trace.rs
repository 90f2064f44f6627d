//! `cutline trace --open`: steps through a log of real requests.

use std::path::Path;

use crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::keymap::{self, Action, Binding};
use super::shell::Screen;
use super::theme;
use super::widgets::bill::{self, BillRows, main_price, split_of};
use super::widgets::chart::Chart;
use super::widgets::chrome::{self, take_bottom, take_left, take_top};
use super::widgets::hints::Hint;
use super::widgets::{Anchor, Passage, Passages, Viewport};
use crate::base::words::{cell, counted, grouped, shown_path};
use crate::billing::Section;
use crate::trace::{Trace, TracePart, Traced};

pub struct TraceViewer<'t> {
    log: &'t Path,
    /// It has a request.
    trace: &'t Trace,
    list: Viewport,
    parts: Viewport,
    shows_whole_texts: bool,
}

impl<'t> TraceViewer<'t> {
    pub fn new(log: &'t Path, trace: &'t Trace) -> Self {
        TraceViewer {
            log,
            trace,
            list: Viewport::default(),
            parts: Viewport::default(),
            shows_whole_texts: false,
        }
    }

    fn current(&self) -> &'t Traced {
        &self.trace.requests[self.list.selected]
    }

    fn go_to(&mut self, request: usize) {
        self.list.selected = request;
        self.parts.follow_anchor();
    }

    fn draw_header(&self, buffer: &mut Buffer, area: Rect) {
        let skipped = self
            .trace
            .problems
            .iter()
            .filter(|problem| problem.is_error())
            .count();
        let skipped = (skipped > 0).then(|| {
            Span::styled(
                format!("✗ {} skipped ", counted(skipped, "line")),
                theme::ERROR,
            )
        });
        let left = vec![
            Span::styled(format!(" {}", shown_path(self.log)), theme::STRONG),
            Span::raw(format!(
                "   {}",
                counted(self.trace.requests.len(), "request")
            )),
        ];
        chrome::row(buffer, area, left, skipped.into_iter().collect());
    }

    fn draw_list(&mut self, buffer: &mut Buffer, area: Rect) {
        let inside = chrome::frame(buffer, area, "Requests", "by line", true);
        let (requests, selected) = (&self.trace.requests, self.list.selected);
        let digits = requests
            .last()
            .map_or(1, |last| last.line.to_string().len());
        let row = |index: usize| {
            let Traced {
                line, predicted, ..
            } = &requests[index];
            let (verdict, style) = predicted
                .miss
                .as_ref()
                .map_or(("hit".to_owned(), theme::GOOD), |miss| {
                    (miss.cause.to_string(), theme::ERROR)
                });
            let mut row = Passage::new(
                verdict,
                if index == selected {
                    style.reversed()
                } else {
                    style
                },
            )
            .clipped(true);
            row = row
                .after(if index == selected { "▸" } else { " " }, theme::FOCUS)
                .after(format!("{line:digits$} "), theme::FAINT);
            row.gutter.extend(bill::bar(
                split_of(predicted),
                usize::from(inside.width).saturating_sub(digits + 16),
            ));
            row.after(" ", theme::PLAIN)
        };
        self.list.draw(
            buffer,
            inside,
            &Passages(requests.len(), &row),
            Anchor::Selection,
            "",
        );
    }

    fn draw_parts(&mut self, buffer: &mut Buffer, area: Rect) {
        let inside = chrome::frame(
            buffer,
            area,
            "The request",
            "in the provider's order · ◆ marker",
            false,
        );
        let (parts, model) = (
            self.trace.parts(self.list.selected),
            self.current().model.clone(),
        );
        let is_whole = self.shows_whole_texts;
        let row = |index: usize| {
            let TracePart {
                section,
                label,
                text,
                tokens,
                read,
                written,
                fresh,
                marked,
            } = &parts[index];
            let (glyph, style) = main_price([*read, *written, *fresh])
                .map_or((" ", theme::PLAIN), |price| (price.glyph(), price.style()));
            let row = Passage::new(
                &**text,
                if *section == Section::Definitions {
                    theme::FAINT
                } else {
                    theme::PLAIN
                },
            )
            .clipped(!is_whole)
            .after(format!(" {glyph}"), style);
            let row = row
                .after(if *marked { "◆" } else { " " }, theme::WARNING)
                .after(format!("{:>7} ", model.tokens(*tokens)), theme::FAINT);
            row.after(cell(label, 12) + " ", theme::STRONG)
        };
        let first_unread = parts
            .iter()
            .position(|part| part.read < part.tokens)
            .unwrap_or(0);
        self.parts.draw(
            buffer,
            inside,
            &Passages(parts.len(), &row),
            Anchor::Passage(first_unread),
            "",
        );
    }

    /// What the provider recorded, and where the request first differs from the one that it is held against.
    fn findings(&self) -> Vec<Passage<'_>> {
        let traced = self.current();
        let mut rows = Vec::new();
        let quotes = traced
            .predicted
            .miss
            .as_ref()
            .and_then(|miss| Some((miss.at?, miss.before.as_deref()?, miss.after.as_deref()?)));
        if let Some(((at, before, after), earlier)) = quotes.zip(traced.compared_with) {
            rows.push(Passage::new(
                format!(
                    "The first difference from line {}, in {at}:",
                    self.trace.requests[earlier].line
                ),
                theme::STRONG,
            ));
            rows.extend(
                [("- ", before, theme::REMOVED), ("+ ", after, theme::ADDED)].map(
                    |(mark, text, style)| {
                        Passage::new(text.replace('\n', "↵"), style).after(mark, style)
                    },
                ),
            );
        }
        rows.push(match traced.recorded {
            Some(usage) => {
                let [total, read, written] = [usage.total, usage.read, usage.written].map(grouped);
                Passage::new(
                    format!(
                        "The provider recorded {total} tokens: {read} read, {written} written."
                    ),
                    theme::PLAIN,
                )
            }
            None => Passage::new("The log has no recorded usage for it.", theme::FAINT),
        });
        rows.extend(
            traced
                .surprise()
                .map(|surprise| Passage::new(surprise, theme::WARNING.not_bold())),
        );
        rows.extend(traced.partial.then(|| {
            Passage::new(
                "The count is partial: it leaves out images and unknown parts.",
                theme::WARNING.not_bold(),
            )
        }));
        rows
    }
}

impl Screen for TraceViewer<'_> {
    fn bindings(&self) -> Vec<Binding> {
        keymap::bindings_with(|action| {
            matches!(action, Action::Zoom | Action::Choose) || action.rows(1).is_some()
        })
    }

    fn hints(&self) -> Vec<Hint> {
        vec![
            Hint::left_right("request"),
            Hint::up_down("scroll"),
            Hint::new(Action::Zoom.key(), "whole texts"),
        ]
    }

    fn draw(&mut self, buffer: &mut Buffer, mut area: Rect) {
        self.draw_header(buffer, take_top(&mut area, 1));
        let Traced {
            predicted,
            model,
            partial,
            ..
        } = self.current();
        let label = "predicted".to_owned();
        BillRows {
            label,
            bill: predicted,
            model,
            caveat: None,
            is_lower_bound: *partial,
        }
        .draw(buffer, &mut area);
        if area.height >= 28 {
            let inside = chrome::frame(
                buffer,
                take_bottom(&mut area, 8),
                "Tokens",
                "request by request",
                false,
            );
            let split = |request: usize| split_of(&self.trace.requests[request].predicted);
            Chart {
                count: self.trace.requests.len(),
                split: &split,
                current: Some(self.list.selected),
                approx: model.approx(),
            }
            .draw(buffer, inside);
        }
        let columns = (area.width * 3 / 10).min(44);
        self.draw_list(buffer, take_left(&mut area, columns));
        let findings = self.findings();
        let rows = chrome::prose_rows(&findings, area.width.saturating_sub(4), area.height / 2);
        let inside = chrome::frame(
            buffer,
            take_bottom(&mut area, rows + 2),
            &format!("Line {}", self.current().line),
            "",
            false,
        );
        chrome::prose(
            buffer,
            inside.inner(ratatui::layout::Margin::new(1, 0)),
            &findings,
        );
        self.draw_parts(buffer, area);
    }

    fn act(&mut self, action: Action) {
        let last = self.trace.requests.len() - 1;
        if let Some(rows) = action.rows(self.parts.page()) {
            self.parts.scroll(rows);
        } else if let Some(request) = action.step_from(self.list.selected, last) {
            self.go_to(request);
        } else if matches!(action, Action::Zoom | Action::Choose) {
            self.shows_whole_texts = !self.shows_whole_texts;
            self.parts.follow_anchor();
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let pointed = self.list.passage_at(Position::new(mouse.column, mouse.row));
        match (mouse.kind, pointed) {
            (MouseEventKind::ScrollUp, Some(_)) => self.act(Action::Previous),
            (MouseEventKind::ScrollDown, Some(_)) => self.act(Action::Next),
            (MouseEventKind::ScrollUp, None) => self.act(Action::Up),
            (MouseEventKind::ScrollDown, None) => self.act(Action::Down),
            (MouseEventKind::Down(_), Some(request)) => self.go_to(request),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::billing::Catalog;
    use crate::files::config::Config;
    use crate::tui::shell::Shell;
    use crate::tui::testing::{key, random_event, text_of};

    fn trace() -> Trace {
        let line = |time: &str| {
            let text = format!("It is {time}. {}", "Be brief. ".repeat(300));
            let system =
                json!([{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]);
            let request = json!({"model": "claude-sonnet-5-5", "system": system, "messages": [{"role": "user", "content": "Hi\u{1b}[2J"}]});
            json!({"request": request, "response": {"usage": {"input_tokens": 9, "cache_creation_input_tokens": 1290}}})
        };
        let log = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(
            &log,
            format!("{}\n{}\nnot JSON\n", line("10:00"), line("10:01")),
        )
        .unwrap();
        Trace::read(
            log.path(),
            &Catalog::new(&Config::default()).unwrap(),
            &mut |_| {},
        )
        .unwrap()
    }

    #[test]
    fn a_miss_shows_the_first_text_that_differs() {
        let trace = trace();
        let mut viewer = Shell::new(TraceViewer::new(Path::new("requests.jsonl"), &trace));
        viewer.input(&key('→'));
        insta::assert_snapshot!(text_of(&mut viewer, (100, 24)));
    }

    #[test]
    fn random_keys_and_sizes_never_panic() {
        let (trace, mut random, mut size) = (trace(), fastrand::Rng::with_seed(4), (80, 24));
        let mut viewer = Shell::new(TraceViewer::new(Path::new("requests.jsonl"), &trace));
        for _ in 0..400 {
            viewer.input(&random_event(&mut random, &mut size));
            assert!(!text_of(&mut viewer, size).contains('\x1b'));
        }
    }
}
