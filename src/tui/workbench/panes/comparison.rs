//! A reply that stands in the call, beside the one that the model gives now.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::talk;
use crate::base::words::clip;
use crate::script::{Action, Step};
use crate::tui::theme;
use crate::tui::turns::brief;
use crate::tui::widgets::recorded::seconds;
use crate::tui::widgets::{Passage, chrome};
use crate::tui::workbench::state::{PendingReply, Phase, Workbench};

/// Takes its rows from the bottom of the area, if there is a comparison. Zoomed, it takes them all.
pub fn draw(bench: &Workbench, buffer: &mut Buffer, area: &mut Rect) {
    let Some(asking) = bench.talk.comparison() else {
        return;
    };
    let width = (area.width / 2).saturating_sub(4);
    let most = if bench.is_zoomed {
        area.height
    } else {
        area.height / 2
    };
    let old = passages_of(&asking.old);
    let mut new = match &asking.phase {
        Phase::Choosing(answer) => passages_of(&answer.steps),
        // Words that wrap fill about two thirds of their rows at the worst.
        phase => vec![talk::with_incoming(
            Passage::default(),
            phase,
            usize::from(width) * usize::from(most.saturating_sub(2)) * 2 / 3,
        )],
    };
    if matches!(&asking.phase, Phase::Choosing(answer) if answer.calls_tools()) {
        new.push(Passage::new(
            "If you keep it, its tools run and the model goes on.",
            theme::FAINT.italic(),
        ));
    }
    let wanted = chrome::prose_rows(&old, width, most)
        .max(chrome::prose_rows(&new, width, most))
        .max(4)
        + 2;
    let rows = if bench.is_zoomed {
        most
    } else {
        wanted.min(most)
    };
    let [left, right] =
        chrome::take_bottom(area, rows).layout(&Layout::horizontal([Constraint::Fill(1); 2]));

    let inside = chrome::frame(buffer, left, "Old", &about_old(bench, asking), false);
    chrome::prose(buffer, chrome::padded(inside), &old);
    let about_new = match &asking.phase {
        Phase::Choosing(answer) => origin_of(&answer.steps),
        _ => "coming in".to_owned(),
    };
    let inside = chrome::frame(buffer, right, "New", &about_new, true);
    chrome::prose(buffer, chrome::padded(inside), &new);
    if bench.talk.is_choosing() && wanted > rows {
        let border = Rect {
            y: right.bottom().saturating_sub(1),
            height: 1,
            ..chrome::padded(right)
        };
        chrome::row(buffer, border, Vec::new(), vec![" z shows more ".into()]);
    }
}

fn about_old(bench: &Workbench, asking: &PendingReply) -> String {
    let first = asking.after + 1;
    let frame = bench
        .scene()
        .and_then(|scene| scene.timeline.frames.get(first));
    let is_outdated = frame.is_some_and(|frame| frame.is_outdated);
    let origin = if is_outdated {
        "outdated".to_owned()
    } else {
        origin_of(&asking.old)
    };
    format!("step {first} · {origin}")
}

fn origin_of(reply: &[Step]) -> String {
    let Some(live) = reply.first().and_then(|step| step.live.as_ref()) else {
        return "written by hand".to_owned();
    };
    match live.first_token_ms {
        Some(milliseconds) => format!("first token {}", seconds(milliseconds)),
        None => clip(&live.model, 30),
    }
}

fn passages_of(reply: &[Step]) -> Vec<Passage<'_>> {
    let mut passages = Vec::new();
    for step in reply {
        passages.push(match &step.action {
            Action::Tool(call) => {
                let called = format!("{}({})", call.name, brief::of_fields(&call.args));
                Passage::new(called, theme::PLAIN).after("tool ", theme::FAINT)
            }
            Action::Agent { agent } => Passage::new(agent.trim(), theme::PLAIN),
            other => Passage::new(other.gist(), theme::PLAIN),
        });
    }
    passages
}
