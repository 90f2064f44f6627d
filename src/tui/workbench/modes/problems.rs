//! The call's problems in full, the gravest first.

use ratatui::layout::{Position, Rect};

use super::mode::{Listing, Mode, Room};
use crate::base::{Problem, words};
use crate::tui::keymap::{Binding, KeyAction};
use crate::tui::shell::Effect;
use crate::tui::theme;
use crate::tui::widgets::hints::Hint;
use crate::tui::widgets::{Anchor, Passage, Passages, Viewport, chrome};
use crate::tui::workbench::panes::{Canvas, PROBLEMS_KEY};
use crate::tui::workbench::state::Workbench;
use crate::tui::workbench::update::{cursor, looking};

pub const LISTING: Listing = Listing {
    binding: Binding::own(PROBLEMS_KEY, "problems", "problems and warnings"),
    open,
};

struct Problems {
    viewport: Viewport,
}

/// It opens on the problem that the cursor's step shows in one row.
fn open(bench: &mut Workbench) -> Box<dyn Mode> {
    let mut viewport = Viewport::default();
    let pressing = bench.pressing_problem();
    viewport.selected = listed(bench)
        .iter()
        .position(|(_, problem)| Some(problem) == pressing)
        .unwrap_or(0);
    Box::new(Problems { viewport })
}

fn listed(bench: &Workbench) -> &[(usize, Problem)] {
    bench.scene().map_or(&[], |scene| &scene.problems)
}

impl Mode for Problems {
    fn draw(&mut self, bench: &Workbench, canvas: &mut Canvas, area: Rect) {
        let problems = listed(bench);
        let count = words::grouped(problems.len() as u64);
        let inside = chrome::frame(canvas.buffer, area, "Problems", &count, true);
        if problems.is_empty() && bench.scene().is_some() && !bench.is_behind() {
            let none = Passage::new("None in this call.", theme::FAINT).after(" ✓ ", theme::GOOD);
            return chrome::prose(canvas.buffer, inside, &[none]);
        }
        self.viewport.select_by(0, problems.len());
        let selected = self.viewport.selected;
        let row = |index: usize| passage(bench, &problems[index], index == selected);
        let rows = Passages(problems.len(), &row);
        canvas.show(&mut self.viewport, inside, &rows, Anchor::Selection);
    }

    fn room(&self) -> Room {
        Room::Drawer
    }

    fn hints(&self, _: &Workbench) -> Vec<Hint> {
        vec![
            Hint::up_down("choose"),
            Hint::new(KeyAction::Choose.key(), "go to it"),
            Hint::of(KeyAction::Edit),
        ]
    }

    fn act(&mut self, bench: &mut Workbench, action: KeyAction) -> bool {
        if let Some(rows) = action.rows(self.viewport.page()) {
            self.viewport.select_by(rows, listed(bench).len());
            return true;
        }
        let Some((step, problem)) = listed(bench).get(self.viewport.selected).cloned() else {
            return false;
        };
        match (action, &problem.file) {
            (KeyAction::Choose, _) => go_to(bench, step, &problem),
            (KeyAction::Edit, Some(file)) => {
                bench.effect = Some(Effect::Edit(file.clone(), problem.line))
            }
            _ => return false,
        }
        true
    }

    fn click(&mut self, _: &mut Workbench, position: Position) -> bool {
        if let Some(clicked) = self.viewport.passage_at(position) {
            self.viewport.selected = clicked;
        }
        true
    }
}

fn go_to(bench: &mut Workbench, step: usize, problem: &Problem) {
    cursor::go_to(bench, step);
    bench.mode = None;
    if let Some(file) = &problem.file
        && bench.playback.sources.contains_key(file)
    {
        looking::show_source_at(bench, file, problem.line);
    }
}

fn passage<'p>(
    bench: &Workbench,
    (step, problem): &(usize, Problem),
    is_selected: bool,
) -> Passage<'p> {
    let (glyph, style) = theme::severity(problem.severity);
    let mut row = Passage::default()
        .after(if is_selected { "▸" } else { " " }, theme::FOCUS)
        .after(format!("{glyph} "), style)
        .then(
            &problem.rule.to_string(),
            if is_selected { style.reversed() } else { style },
        )
        .then(&format!(" step {step}: "), theme::FAINT)
        .then(&problem.message, theme::PLAIN);
    if let Some(location) = problem.location() {
        let line = bench.playback.line_of(problem).unwrap_or_default();
        row = row
            .then(&format!("\n{location}  "), theme::FAINT)
            .then(&words::clip(line, 120), theme::PLAIN);
    }
    if let Some(hint) = &problem.hint {
        row = row.then(&format!("\nhint: {hint}"), theme::FAINT);
    }
    row
}
