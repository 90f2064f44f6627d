//! The top row, which says what is open, and the bottom row, which says what to press.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::Workbench;
use super::seen::{Main, Pane};
use crate::base::Severity;
use crate::base::words::{clip, counted};
use crate::script::Kind;
use crate::tui::keymap::Action;
use crate::tui::theme;
use crate::tui::widgets::Passage;
use crate::tui::widgets::chrome::{self, Hint, hint};

impl Workbench {
    pub(super) fn title(&self) -> String {
        self.agent.as_ref().map_or("cutline".to_owned(), |agent| {
            format!("{} · {}", agent.slug, self.draft.name())
        })
    }

    pub(super) fn draw_header(&self, buffer: &mut Buffer, area: Rect) {
        let right = self.alerts(area.width >= 120);
        let unsaved = Span::styled(
            if self.draft.is_unsaved {
                " (unsaved)"
            } else {
                ""
            },
            theme::WARNING,
        );
        let taken = right
            .iter()
            .chain([&unsaved])
            .map(Span::width)
            .sum::<usize>()
            + 3;
        let title = Span::styled(
            format!(
                " {}",
                clip(&self.title(), usize::from(area.width).saturating_sub(taken))
            ),
            theme::STRONG,
        );
        let mut room = usize::from(area.width).saturating_sub(taken + title.width());
        let mut left = vec![title, unsaved];
        for (index, fact) in self.facts().into_iter().enumerate() {
            let fact = Span::raw(format!(
                "{}{}",
                if index == 0 { "   " } else { " · " },
                clip(&fact, 40)
            ));
            let Some(rest) = room.checked_sub(fact.width()) else {
                break;
            };
            room = rest;
            left.push(fact);
        }
        chrome::row(buffer, area, left, right);
    }

    /// The most wanted first.
    fn facts(&self) -> Vec<String> {
        let Some(scene) = &self.replay.scene else {
            return Vec::new();
        };
        let frame = &scene.timeline.frames[self.step()];
        let mut facts = vec![format!("{}/{}", frame.channel, frame.medium)];
        facts.extend(frame.state.stage().map(|stage| format!("stage {stage}")));
        if let Some(ledger) = &scene.ledger {
            facts.extend([ledger.layout.to_string(), ledger.model.name.clone()]);
            facts.extend(ledger.warm.then(|| "warm".to_owned()));
        }
        facts
    }

    fn alerts(&self, is_wide: bool) -> Vec<Span<'static>> {
        let mut alerts = Vec::new();
        let problems = self
            .replay
            .scene
            .as_ref()
            .map_or(&[][..], |scene| &scene.problems);
        for severity in [Severity::Error, Severity::Warning] {
            let up_to = |is_counted: fn(&Severity, &Severity) -> bool| {
                problems.partition_point(|(_, problem)| is_counted(&problem.severity, &severity))
            };
            let (count, (glyph, style)) = (
                up_to(Severity::le) - up_to(Severity::lt),
                theme::severity(severity),
            );
            alerts.extend((count > 0).then(|| Span::styled(format!("{glyph} {count}  "), style)));
        }
        if self.agent.is_some() && !(self.options.run_code && self.is_trusted) {
            alerts.push(Span::styled("tools off  ", theme::WARNING));
        }
        alerts.push(match &self.replay.watching {
            _ if self.agent.is_none() => Span::raw(""),
            _ if self.replay.is_slow() => Span::styled("◌ playing… ", theme::WARNING),
            Err(_) => Span::styled("○ not watching ", theme::ERROR),
            Ok(count) if is_wide => Span::styled(
                format!("● watching {} ", counted(*count, "file")),
                theme::GOOD,
            ),
            Ok(_) => Span::styled("● watching ", theme::GOOD),
        });
        alerts
    }

    /// Takes its rows from the bottom of the area.
    pub(super) fn draw_footer(&self, buffer: &mut Buffer, area: &mut Rect) {
        let keys = chrome::take_bottom(area, 1);
        match &self.toast {
            Some((message, style)) => chrome::prose(
                buffer,
                keys.inner(Margin::new(1, 0)),
                &[Passage::new(message, *style).clipped(true)],
            ),
            None => chrome::footer(buffer, keys, &self.hints()),
        }
        if let Err(why) = &self.replay.watching {
            let advice = format!(
                "Saves are not seen ({why}). Press {} after one, or start with --poll.",
                Action::Rerun.key()
            );
            let advice = [Passage::new(advice, theme::ERROR).after(" ✗ ", theme::ERROR)];
            let rows = chrome::prose_rows(&advice, area.width, 3);
            chrome::prose(buffer, chrome::take_bottom(area, rows), &advice);
        }
    }

    fn hints(&self) -> Vec<Hint> {
        use Action::*;
        if self.agent.is_none() {
            return vec![hint(Open)];
        }
        let enter = |word| (Choose.key(), word);
        let lines = (Up.key() + &Down.key(), "line");
        let mut hints = vec![hint(Next)];
        hints.extend(self.draft.is_unsaved.then(|| hint(Save)));
        hints.extend(self.is_stale().then(|| hint(Edit)));
        let gravest = self
            .replay
            .scene
            .as_ref()
            .and_then(|scene| Some(scene.problems.first()?.1.severity));
        hints.extend(
            gravest
                .filter(|severity| *severity != Severity::Note && self.focus == Pane::Call)
                .map(|_| hint(Problems)),
        );
        hints.extend((self.seen.is_filled || self.main != Main::Regions).then(|| hint(Back)));
        let adding = [
            Kind::Caller,
            Kind::Agent,
            Kind::Tool,
            Kind::Recall,
            Kind::Channel,
        ]
        .map(Add);
        let usual = [
            Source,
            Add(Kind::Set),
            Edit,
            Open,
            FocusNext,
            Present,
            Model,
            Layout,
            Channels,
            Body,
            Pin,
            AddAny,
        ];
        match self.focus {
            _ if self.main == Main::Presenter => hints.extend([Model, Layout, Warm].map(hint)),
            Pane::Call => hints.extend(adding.into_iter().chain(usual).map(hint)),
            Pane::State => hints.extend([
                enter("edit the field"),
                hint(FocusNext),
                hint(Zoom),
                hint(CopyPane),
            ]),
            Pane::Problems => {
                hints.extend([enter("go to it"), hint(Edit), hint(FocusNext), hint(Zoom)])
            }
            Pane::Source => hints.extend([
                enter("next render"),
                hint(Edit),
                hint(Coverage),
                hint(NextFile),
                hint(FocusNext),
            ]),
            Pane::Rendered => hints.extend([
                lines,
                hint(Edit),
                hint(FocusNext),
                hint(Coverage),
                hint(NextFile),
            ]),
            Pane::Chart | Pane::Body => {
                hints.extend([Model, Layout, Warm, CopyPane, Zoom].map(hint))
            }
            _ => hints.extend([
                lines,
                hint(FocusNext),
                hint(Zoom),
                hint(CopyPane),
                hint(Search),
                hint(Edit),
            ]),
        }
        let mut listed = std::collections::HashSet::new();
        hints.retain(|(key, _)| listed.insert(key.clone()));
        hints
    }
}
