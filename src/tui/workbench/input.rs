//! What each key and click does.

use crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::Workbench;
use super::dialogs::{Dialog, Intent};
use super::seen::{Main, Pane};
use crate::base::words;
use crate::prompt::page;
use crate::script::BlockName;
use crate::tui::keymap::{self, Action};
use crate::tui::shell::Effect;
use crate::tui::widgets::help::Help;

const WHEEL_ROWS: isize = 3;

impl Workbench {
    pub(super) fn take_input(&mut self, event: &Event) -> Option<Effect> {
        if matches!(event, Event::Key(_) | Event::Paste(_)) {
            self.toast = None;
        }
        match event {
            Event::Key(key) if keymap::urgent_action_of(*key).is_some() => {
                match keymap::action_of(*key)? {
                    // A second Ctrl-C does not wait for an answer. The steps are still kept, in the user's own folder.
                    Action::Quit
                        if self
                            .dialog
                            .as_ref()
                            .is_some_and(Dialog::asks_before_quitting) =>
                    {
                        Some(Effect::Quit)
                    }
                    action => self.act(action),
                }
            }
            _ if self.dialog.is_some() => self.answer_dialog(event),
            Event::Key(key) => self.act(keymap::action_of(*key)?),
            Event::Mouse(mouse) => self.point(*mouse).and(None),
            Event::Paste(_) => {
                self.say(format!(
                    "To paste a caller's turn, press {} first.",
                    Action::Add(crate::script::Kind::Caller).key()
                ));
                None
            }
            _ => None,
        }
    }

    fn act(&mut self, action: Action) -> Option<Effect> {
        match action {
            Action::Quit => return self.leave_call(Intent::Quit),
            Action::Suspend => return Some(Effect::Suspend),
            Action::Help => {
                self.dialog = Some(Dialog::Help(Help::of(|action| action != Action::Autoplay)))
            }
            Action::Open => self.pick_what_to_open(),
            _ if self.agent.is_none() => self.pick_what_to_open(),
            Action::Next | Action::Previous | Action::First | Action::Last => {
                self.go_to(action.step_from(self.cursor, self.draft.script.steps.len())?);
            }
            Action::Up | Action::Down | Action::PageUp | Action::PageDown => {
                let rows = action.rows(self.seen.viewport(self.focus).page())?;
                self.move_in(self.focus, rows);
            }
            Action::FocusNext => self.focus_by(1),
            Action::FocusPrevious => self.focus_by(-1),
            Action::Zoom => self.is_zoomed = !self.is_zoomed,
            Action::Choose => self.choose(),
            Action::Back => self.back_out(),
            Action::Search => self.ask_what_to_find(),
            Action::NextMatch => self.next_match(true),
            Action::PreviousMatch => self.next_match(false),

            Action::Add(kind) => self.ask_for_step(kind),
            Action::AddAny => self.pick_kind(),
            Action::Delete => self.delete_step(),
            Action::MoveUp => self.move_step(self.cursor.saturating_sub(1)),
            Action::MoveDown => self.move_step(self.cursor + 1),
            Action::Pin => self.pin(),
            Action::Undo => self.travel(true),
            Action::Redo => self.travel(false),
            Action::Save => return self.save(None),
            Action::Fork => return self.leave_call(Intent::Fork),
            Action::NewCall => return self.leave_call(Intent::OpenCall(None)),

            Action::Source => self.toggle(Main::Source),
            Action::NextFile => self.turn_file(1),
            Action::PreviousFile => self.turn_file(-1),
            Action::Coverage => self.toggle_coverage(),
            Action::Channels => self.toggle(Main::Channels),
            Action::Body => self.toggle(Main::Body),
            Action::Present => self.toggle(Main::Presenter),
            Action::Problems => self.visit(Pane::Problems),
            Action::Log => self.visit(Pane::Log),
            Action::Chart => self.visit(Pane::Chart),

            Action::Model => self.pick_model(),
            Action::Layout => self.pick_layout(),
            Action::Warm => {
                self.wishes.warm = !self.wishes.warm;
                self.say(if self.wishes.warm {
                    "Warm: an earlier call left the static region cached."
                } else {
                    "Cold: nothing is cached when the call opens."
                });
                self.play();
            }

            Action::Edit => {
                return self
                    .place_to_edit()
                    .map(|(file, line)| Effect::Edit(file, line));
            }
            Action::EditCall => return self.edit_call_file(),
            Action::CopyPane => return self.copy(Some(self.focus)),
            Action::CopyPage => return self.copy(None),
            Action::Rerun => {
                self.replay.reruns += 1;
                self.follow_files();
            }
            Action::Trust => self.ask_for_trust(),
            Action::Autoplay => {}
        }
        None
    }

    fn move_in(&mut self, pane: Pane, rows: isize) {
        let source_lines = self.seen.source.lines.len();
        let Some(scene) = self.scene() else {
            return self.seen.viewport(pane).select_by(rows, source_lines);
        };
        let count = match pane {
            Pane::Call | Pane::Chart => return self.go_to(self.cursor.saturating_add_signed(rows)),
            Pane::Channels => {
                return self
                    .seen
                    .channels
                    .iter_mut()
                    .for_each(|viewport| viewport.scroll(rows));
            }
            Pane::Rendered => return self.move_in_rendered(rows),
            Pane::State => scene.timeline.frames[self.step()].state.fields().count(),
            Pane::Problems => scene.problems.len(),
            Pane::Source => source_lines,
            _ => return self.seen.viewport(pane).scroll(rows),
        };
        self.seen.viewport(pane).select_by(rows, count);
    }

    fn focus_by(&mut self, by: isize) {
        let placed = &self.seen.placed;
        let at = placed
            .iter()
            .position(|(pane, _)| *pane == self.focus)
            .map_or(0, |at| at as isize + by);
        if let Some((pane, _)) = placed.get(at.rem_euclid(placed.len().max(1) as isize) as usize) {
            self.focus = *pane;
        }
    }

    fn choose(&mut self) {
        match self.focus {
            Pane::Call => self.ask_to_edit_step(),
            Pane::State => self.ask_to_edit_field(),
            Pane::Problems => self.go_to_problem(),
            Pane::Source => self.go_to_next_render(),
            Pane::Rendered => self.focus = Pane::Source,
            _ => self.is_zoomed = !self.is_zoomed,
        }
    }

    fn back_out(&mut self) {
        if std::mem::take(&mut self.is_zoomed) {
            return;
        }
        if !self.search.query.is_empty() {
            self.search = Default::default();
        } else if self.main != Main::Regions
            && !matches!(self.focus, Pane::Problems | Pane::Log | Pane::Chart)
        {
            self.show(Main::Regions);
        } else {
            self.focus = self.main_pane();
            self.replay.clear_edit_marks();
        }
    }

    fn toggle(&mut self, main: Main) {
        self.show(if self.main == main {
            Main::Regions
        } else {
            main
        });
    }

    pub(super) fn show(&mut self, main: Main) {
        let was = std::mem::replace(&mut self.main, main);
        (self.focus, self.is_zoomed) = (self.main_pane(), false);
        if main == Main::Source && was != Main::Source {
            self.show_source_of_the_view();
            self.move_in_rendered(0);
        }
        if (was == Main::Channels) != (main == Main::Channels) {
            self.play();
        }
    }

    fn main_pane(&self) -> Pane {
        match self.main {
            Main::Regions | Main::Presenter => Pane::Call,
            Main::Source if self.replay.scene.is_some() => Pane::Rendered,
            Main::Source => Pane::Source,
            Main::Channels => Pane::Channels,
            Main::Body => Pane::Body,
        }
    }

    /// A pane that the screen has no room for takes the whole of it while it has the focus.
    fn visit(&mut self, pane: Pane) {
        if self.main == Main::Presenter {
            self.main = Main::Regions;
        }
        (self.focus, self.is_zoomed) = (
            if self.focus == pane {
                self.main_pane()
            } else {
                pane
            },
            false,
        );
    }

    fn toggle_coverage(&mut self) {
        if self.main != Main::Source {
            self.show(Main::Source);
        }
        (self.shows_coverage, self.focus) = (!self.shows_coverage, Pane::Source);
        self.play();
    }

    fn point(&mut self, mouse: MouseEvent) -> Option<()> {
        let at = Position::new(mouse.column, mouse.row);
        let under = self
            .seen
            .placed
            .iter()
            .find(|(_, area)| area.contains(at))
            .map(|(pane, _)| *pane);
        let pane = if self.seen.is_filled || self.main == Main::Presenter {
            self.focus
        } else {
            under?
        };
        let rows = if matches!(
            pane,
            Pane::Call | Pane::Chart | Pane::State | Pane::Problems
        ) {
            1
        } else {
            WHEEL_ROWS
        };
        match mouse.kind {
            MouseEventKind::ScrollUp => self.move_in(pane, -rows),
            MouseEventKind::ScrollDown => self.move_in(pane, rows),
            MouseEventKind::Down(MouseButton::Left) if self.main == Main::Presenter => {
                self.go_to(self.cursor + 1)
            }
            MouseEventKind::Down(MouseButton::Left) => {
                self.focus = pane;
                if pane == Pane::Chart {
                    self.go_to(
                        self.seen
                            .chart
                            .iter()
                            .find(|(columns, _)| columns.contains(&at.x))?
                            .1,
                    );
                }
                let viewport = self.seen.viewport(pane);
                viewport.selected = viewport.passage_at(at)?;
                match pane {
                    Pane::Call => self.go_to(self.seen.selected(pane)),
                    Pane::Rendered => self.move_in_rendered(0),
                    _ => {}
                }
            }
            _ => {}
        }
        Some(())
    }

    fn edit_call_file(&mut self) -> Option<Effect> {
        let Some(call) = self.draft.call.as_ref().filter(|_| !self.draft.is_unsaved) else {
            self.say(format!("Save the call first, with {}.", Action::Save.key()));
            return None;
        };
        Some(Effect::Edit(
            call.path.clone(),
            self.draft
                .script
                .place_of(self.cursor)
                .map(|place| place.line),
        ))
    }

    /// Copies a pane's text, or else the whole page.
    fn copy(&mut self, pane: Option<Pane>) -> Option<Effect> {
        let (scene, step) = (self.scene()?, self.step());
        let (blocks, history) = (
            &scene.timeline.frames[step].blocks,
            &scene.timeline.frames[step].history.items(),
        );
        let (what, text) = match pane {
            None => ("the page".to_owned(), page::page(blocks, history)),
            Some(Pane::Block(name)) => (format!("the {name} block"), blocks.text(name).to_owned()),
            Some(Pane::History) => (
                "the history".to_owned(),
                history
                    .iter()
                    .map(page::history_line)
                    .collect::<Vec<_>>()
                    .join("\n"),
            ),
            Some(Pane::State) => (
                "the state".to_owned(),
                serde_json::to_string_pretty(&scene.timeline.frames[step].state).ok()?,
            ),
            Some(Pane::Body) => (
                "the request".to_owned(),
                self.seen.body.as_ref()?.text.clone(),
            ),
            Some(_) => (
                "the view".to_owned(),
                blocks.text(BlockName::View).to_owned(),
            ),
        };
        // A terminal may refuse, and does not say so.
        self.say(format!(
            "Sent {what} to the terminal's clipboard: {}.",
            words::counted(text.chars().count(), "character")
        ));
        Some(Effect::Copy(text))
    }
}
