//! A gallery of the views that the agent can produce: each line of the view beside a view that shows it.

mod draw;
mod exhibits;

use ratatui::layout::{Position, Rect};

use self::exhibits::Exhibits;
use super::mode::{Listing, Mode};
use crate::base::words;
use crate::explore::Recipe;
use crate::files::call_file::spaced;
use crate::tui::keymap::{Binding, KeyAction};
use crate::tui::shell::Effect;
use crate::tui::widgets::Viewport;
use crate::tui::widgets::hints::Hint;
use crate::tui::workbench::panes::Canvas;
use crate::tui::workbench::state::Workbench;
use crate::tui::workbench::update::editing;

pub const LISTING: Listing = Listing {
    binding: Binding::own("X", "explore", "a view for each line"),
    open: |_| Box::<Gallery>::default(),
};

#[derive(Default)]
struct Gallery {
    /// `None` until the agent has loaded and may run.
    exhibits: Option<Exhibits>,
    list: Viewport,
    view: Viewport,
}

impl Mode for Gallery {
    fn draw(&mut self, bench: &Workbench, canvas: &mut Canvas, area: Rect) {
        draw::gallery(
            self.exhibits.as_ref(),
            [&mut self.list, &mut self.view],
            bench,
            canvas.buffer,
            area,
        );
    }

    fn hints(&self, _: &Workbench) -> Vec<Hint> {
        vec![
            Hint::up_down("choose"),
            Hint::new(KeyAction::Choose.key(), "add the steps"),
            Hint::of(KeyAction::Edit),
        ]
    }

    fn act(&mut self, bench: &mut Workbench, action: KeyAction) -> bool {
        let Some(exhibits) = &self.exhibits else {
            return false;
        };
        // The arrows choose a line, and the page keys scroll its view.
        if let Some(rows) = action.rows(self.view.page()) {
            if matches!(action, KeyAction::Up | KeyAction::Down) {
                self.list.select_by(rows, exhibits.len());
                self.view.follow_anchor();
            } else {
                self.view.scroll(rows);
            }
            return true;
        }
        let Some(chosen) = exhibits.get(self.list.selected) else {
            return false;
        };
        match (action, chosen.recipe()) {
            (KeyAction::Choose, Some(recipe)) => add_steps(bench, recipe),
            (KeyAction::Choose, None) => bench.say("No state that shows this line has been found."),
            (KeyAction::Edit, _) => {
                let place = chosen.place();
                bench.effect =
                    place.map(|place| Effect::Edit(place.file.to_path_buf(), Some(place.line)));
            }
            _ => return false,
        }
        true
    }

    fn click(&mut self, _: &mut Workbench, position: Position) -> bool {
        if let Some(clicked) = self.list.passage_at(position) {
            self.list.selected = clicked;
            self.view.follow_anchor();
        }
        true
    }

    fn catch_up(&mut self, bench: &mut Workbench) {
        // Dropping the old search cancels it.
        self.exhibits = self
            .exhibits
            .take()
            .filter(|exhibits| exhibits.is_current(bench));
        if self.exhibits.is_none() && !bench.playback.needs_permission && bench.scene().is_some() {
            self.exhibits = Exhibits::search(bench);
        }
        if let Some(exhibits) = &mut self.exhibits {
            exhibits.take_news();
        }
    }
}

fn add_steps(bench: &mut Workbench, recipe: &Recipe) {
    let Some(scene) = bench.scene().filter(|_| !bench.is_behind()) else {
        return bench.say("The call is still being played.");
    };
    let steps = recipe.steps_after(&scene.timeline, bench.step());
    let lacking = recipe.opening_lacked_by(&bench.call.script.opening);
    let (at, count) = (bench.cursor, steps.len());
    bench.mode = None;
    if count > 0 {
        editing::splice(bench, at..at, steps, at + count);
    }
    match lacking {
        Some(opening) => bench.complain(format!(
            "This also needs the call's file to open with {}",
            spaced(&opening)
        )),
        None if count == 0 => bench.say("This step is in that state already."),
        None => bench.say(format!("Added {}.", words::counted(count, "step"))),
    }
}
