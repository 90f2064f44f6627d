//! The top row: what is open and how it is billed, and at the right whatever is amiss.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::base::Severity;
use crate::base::words::{clip, counted};
use crate::tui::theme;
use crate::tui::widgets::chrome::{self, width_of};
use crate::tui::workbench::state::Workbench;

/// From this width the header says how many files are watched.
const WIDE: u16 = 120;

pub fn draw(bench: &Workbench, buffer: &mut Buffer, area: Rect) {
    let right = alerts(bench, area.width >= WIDE);
    let unsaved = Span::styled(
        if bench.call.is_unsaved {
            " (unsaved)"
        } else {
            ""
        },
        theme::WARNING,
    );
    let room = usize::from(area.width).saturating_sub(width_of(&right) + 1);
    let title = clip(&bench.title(), room.saturating_sub(unsaved.width() + 1));
    let mut left = vec![Span::styled(format!(" {title}"), theme::STRONG), unsaved];
    let mut separator = "   ";
    for fact in facts(bench) {
        left.push(Span::raw(format!("{separator}{}", clip(&fact, 40))));
        if width_of(&left) > room {
            left.pop();
            break;
        }
        separator = " · ";
    }
    chrome::row(buffer, area, left, right);
}

/// The most wanted first.
fn facts(bench: &Workbench) -> Vec<String> {
    let (Some(scene), Some(frame)) = (bench.scene(), bench.frame()) else {
        return Vec::new();
    };
    let mut facts = Vec::new();
    if let (Some(log), Some(ledger)) = (&bench.log, &scene.ledger) {
        facts.push(counted(ledger.requests.len(), "request"));
        facts.extend(log.cost.clone());
        facts.push(ledger.at(bench.step()).model.name.clone());
        return facts;
    }
    // The conversation, which says this otherwise, may be out of sight.
    if bench.mode.is_some() || bench.shows_source || bench.is_zoomed {
        facts.push(format!(
            "step {}/{}",
            bench.cursor,
            bench.call.script.steps.len()
        ));
    }
    facts.extend(frame.speaker.as_deref().map(str::to_owned));
    facts.push(format!("{}/{}", frame.channel, frame.medium));
    facts.extend(frame.state.stage().map(|stage| format!("stage {stage}")));
    if let Some(ledger) = &scene.ledger {
        facts.extend(ledger.layout.map(|layout| layout.to_string()));
        facts.extend(bench.model().map(|model| model.name.clone()));
        if ledger.warm {
            facts.push("warm".to_owned());
        }
    }
    facts
}

fn alerts(bench: &Workbench, is_wide: bool) -> Vec<Span<'static>> {
    let mut alerts = Vec::new();
    if bench.agent.is_none() && bench.log.is_none() {
        return alerts;
    }
    let problems = bench.scene().map_or(&[][..], |scene| &scene.problems);
    for severity in [Severity::Error, Severity::Warning] {
        let graver = problems.partition_point(|(_, problem)| problem.severity < severity);
        let count = problems[graver..].partition_point(|(_, problem)| problem.severity == severity);
        let (glyph, style) = theme::severity(severity);
        if count > 0 {
            alerts.push(Span::styled(format!("{glyph} {count}  "), style));
        }
    }
    if bench.has_network() {
        alerts.push(Span::styled("network on  ", theme::WARNING));
    }
    if let Some(log) = &bench.log {
        let is_following = log.follower.is_some() && bench.failure().is_none();
        alerts.extend(is_following.then(|| Span::styled("● following ", theme::GOOD)));
        return alerts;
    }
    if !bench.runs_code() {
        alerts.push(Span::styled("tools off  ", theme::WARNING));
    }
    alerts.push(match &bench.playback.watching {
        _ if bench.playback.is_slow() => Span::styled("◌ playing… ", theme::WARNING),
        Err(_) => Span::styled("● polling ", theme::WARNING),
        Ok(count) if is_wide => Span::styled(
            format!("● watching {} ", counted(*count, "file")),
            theme::GOOD,
        ),
        Ok(_) => Span::styled("● watching ", theme::GOOD),
    });
    alerts
}
