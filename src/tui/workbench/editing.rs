//! Changes to the open call.

use super::Workbench;
use crate::base::{Object, limits, words};
use crate::check::outcome_of;
use crate::script::{Action, Opening, Script, Step};
use crate::tui::keymap;

impl Workbench {
    fn change(&mut self, cursor_after: usize, change: impl FnOnce(&mut Script)) {
        self.draft.change(self.cursor, change);
        self.go_to(cursor_after);
        self.play();
    }

    pub(super) fn add_step(&mut self, step: Step) {
        if self.draft.script.steps.len() >= limits::CALL_STEPS {
            return self.complain(format!(
                "a call has at most {}",
                words::counted(limits::CALL_STEPS, "step")
            ));
        }
        let at = self.cursor;
        self.change(at + 1, |script| script.steps.insert(at, step));
    }

    /// Puts an edited step in the place of the cursor's, which keeps what it expects.
    pub(super) fn replace_step(&mut self, step: Step) {
        let Some(index) = self.cursor.checked_sub(1) else {
            return;
        };
        self.change(self.cursor, |script| {
            let old = &mut script.steps[index];
            (old.action, old.note) = (step.action, step.note);
        });
    }

    pub(super) fn replace_opening(&mut self, opening: Opening) {
        self.change(0, |script| script.opening = opening);
    }

    /// Makes the fields hold at the cursor: in the opening, in the `set` step that it is on, or in a new one.
    pub(super) fn set_in_place(&mut self, fields: Object) {
        let cursor = self.cursor;
        match self.draft.script.step(cursor).map(|step| &step.action) {
            None => self.change(0, |script| script.opening.state.extend(fields)),
            Some(Action::Set { set }) => {
                let set = set.clone().into_iter().chain(fields).collect();
                self.change(cursor, |script| {
                    script.steps[cursor - 1].action = Action::Set { set }
                });
            }
            Some(_) => self.add_step(Action::Set { set: fields }.into()),
        }
    }

    pub(super) fn delete_step(&mut self) {
        let Some(index) = self.cursor.checked_sub(1) else {
            return self.say("Step 0 is the opening, which every call has.");
        };
        self.change(self.cursor, |script| drop(script.steps.remove(index)));
        self.say(format!(
            "Deleted step {}. {} brings it back.",
            index + 1,
            keymap::Action::Undo.key()
        ));
    }

    pub(super) fn move_step(&mut self, to: usize) {
        let (from, steps) = (self.cursor, 1..=self.draft.script.steps.len());
        if steps.contains(&from) && steps.contains(&to) {
            self.change(to, |script| script.steps.swap(from - 1, to - 1));
        }
    }

    pub(super) fn pin(&mut self) {
        let is_current = |timeline: &crate::call::Timeline| {
            timeline.script == self.draft.script && !timeline.frames[self.cursor].stale
        };
        let Some(scene) = self
            .scene()
            .filter(|scene| self.failure().is_none() && is_current(&scene.timeline))
        else {
            return self.complain("this step has no fresh outcome to pin");
        };
        let (cursor, outcome) = (self.cursor, Some(outcome_of(&scene.timeline, self.cursor)));
        let unpins = self.draft.script.expect_of(cursor) == outcome.as_ref();
        let expect = outcome.filter(|_| !unpins);
        self.change(cursor, |script| match cursor.checked_sub(1) {
            Some(index) => script.steps[index].expect = expect,
            None => script.opening.expect = expect,
        });
        let saved = format!(
            "Pinned step {cursor}. Save with {}, and `cutline check` holds the agent to it.",
            keymap::Action::Save.key()
        );
        self.say(if unpins {
            format!("Step {cursor} expects nothing now.")
        } else {
            saved
        });
    }

    pub(super) fn travel(&mut self, back: bool) {
        match self.draft.travel(back, self.cursor) {
            Some(cursor) => {
                self.go_to(cursor);
                self.play();
            }
            None => self.say(if back {
                "There is nothing to undo."
            } else {
                "There is nothing to redo."
            }),
        }
    }
}
