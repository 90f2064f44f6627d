//! Moving between the rendered view, its source and the steps that render it.

use std::path::{Path, PathBuf};

use super::Workbench;
use super::seen::{Main, Pane};
use crate::base::{Place, words};
use crate::prompt::Text;
use crate::prompt::diff::line_ranges;
use crate::script::BlockName;

/// The source line that one line of a block starts on.
fn place_of_line(text: &Text, line: usize) -> Option<&Place> {
    text.spans_in(line_ranges(&text.text).nth(line)?)
        .iter()
        .find_map(|span| span.place.as_ref())
}

impl Workbench {
    /// Moves over the view's lines that have text, and takes the source along.
    pub(super) fn move_in_rendered(&mut self, rows: isize) {
        let Some(scene) = self.scene().filter(|_| self.failure().is_none()) else {
            return;
        };
        let frame = &scene.timeline.frames[self.step()];
        if frame.raw.is_some() {
            return self.seen.viewport(Pane::Rendered).scroll(rows);
        }
        let view = &frame.blocks[BlockName::View];
        let filled: Vec<_> = view
            .text
            .lines()
            .enumerate()
            .filter(|(_, line)| !line.is_empty())
            .map(|(index, _)| index)
            .collect();
        let viewport = self.seen.viewport(Pane::Rendered);
        let at = filled
            .partition_point(|index| *index < viewport.selected)
            .min(filled.len().saturating_sub(1));
        viewport.selected = filled
            .get(at.saturating_add_signed(rows))
            .or(filled.last())
            .copied()
            .unwrap_or(0);
        if let Some(place) =
            place_of_line(view, viewport.selected).or(scene.timeline.agent.view.as_ref())
        {
            self.show_source_at(&place.file, Some(place.line));
        }
    }

    /// Where the view starts, or else where the agent fails to load.
    pub(super) fn show_source_of_the_view(&mut self) {
        let view = self
            .scene()
            .and_then(|scene| scene.timeline.agent.view.clone());
        let failure = self
            .failure()
            .and_then(|problem| Some((problem.file.clone()?, problem.line)));
        let place = failure.or(view.map(|view| (view.file.to_path_buf(), Some(view.line))));
        if let Some((file, line)) = place.or(self.agent.clone().map(|agent| (agent.file, None))) {
            self.show_source_at(&file, line);
        }
    }

    pub(super) fn show_source_at(&mut self, file: &Path, line: Option<u32>) {
        self.seen.source.path = Some(file.to_owned());
        self.seen.viewport(Pane::Source).selected = line.unwrap_or(1).saturating_sub(1) as usize;
    }

    pub(super) fn source_place(&self) -> Option<Place> {
        Some(Place {
            file: self.seen.source.path.as_deref()?.into(),
            line: self.seen.selected(Pane::Source) as u32 + 1,
        })
    }

    pub(super) fn turn_file(&mut self, by: isize) {
        if self.main != Main::Source {
            self.show(Main::Source);
        }
        let files: Vec<_> = self.replay.sources.keys().cloned().collect();
        let at = files
            .iter()
            .position(|file| Some(file) == self.seen.source.path.as_ref())
            .map_or(0, |at| at as isize + by);
        if let Some(file) = files.get(at.rem_euclid(files.len().max(1) as isize) as usize) {
            self.show_source_at(file, None);
            self.focus = Pane::Source;
        }
    }

    pub(super) fn go_to_next_render(&mut self) {
        let (Some(scene), Some(place)) = (self.scene(), self.source_place()) else {
            return;
        };
        let frames = &scene.timeline.frames;
        let mut onward = (1..=frames.len()).map(|ahead| (self.step() + ahead) % frames.len());
        match onward.find(|step| {
            frames[*step].blocks[BlockName::View]
                .places()
                .any(|own| *own == place)
        }) {
            Some(step) => {
                self.go_to(step);
                self.say(format!("Step {step} renders line {}.", place.line));
            }
            None => self.say(format!("No step of this call renders line {}.", place.line)),
        }
    }

    pub(super) fn go_to_problem(&mut self) {
        let Some(scene) = self.scene() else { return };
        let Some((step, problem)) = scene.problems.get(self.seen.selected(Pane::Problems)) else {
            return;
        };
        self.go_to(*step);
        self.is_zoomed = false;
        if let Some(file) = problem
            .file
            .as_ref()
            .filter(|file| self.replay.sources.contains_key(*file))
        {
            self.show(Main::Source);
            self.show_source_at(file, problem.line);
            self.focus = Pane::Source;
        }
        self.say(words::clip(&problem.message, 300));
    }

    /// What the user is looking at: a problem, a line of source, the knowledge page, or else the agent.
    pub(super) fn place_to_edit(&mut self) -> Option<(PathBuf, Option<u32>)> {
        let (agent, scene) = (self.agent.clone()?, self.scene());
        if self.focus == Pane::Rendered {
            self.move_in_rendered(0);
        }
        let frame = scene
            .as_ref()
            .map(|scene| &scene.timeline.frames[self.step()]);
        let chosen = scene
            .as_ref()
            .filter(|_| self.focus == Pane::Problems)
            .and_then(|scene| scene.problems.get(self.seen.selected(Pane::Problems)));
        let problem = chosen
            .map(|(_, problem)| problem)
            .or(self.banner_problem().filter(|_| self.focus != Pane::Source));
        if let Some((file, line)) =
            problem.and_then(|problem| Some((problem.file.clone()?, problem.line)))
        {
            return Some((file, line));
        }
        let place = match self.focus {
            Pane::Source | Pane::Rendered => self.source_place(),
            Pane::Block(BlockName::Knowledge) => {
                let page = self.replay.sources.keys().find(|file| {
                    file.extension()
                        .is_some_and(|end| end == "md" || end == "txt")
                });
                return Some((
                    page.cloned().unwrap_or(agent.folder().join("knowledge.md")),
                    None,
                ));
            }
            Pane::Block(BlockName::Tools) => scene
                .as_ref()
                .and_then(|scene| scene.timeline.agent.tools.first()?.place()),
            Pane::Block(BlockName::Identity) | Pane::State => None,
            _ => {
                let first_line =
                    frame.and_then(|frame| frame.blocks[BlockName::View].places().next().cloned());
                first_line.or(scene
                    .as_ref()
                    .and_then(|scene| scene.timeline.agent.view.clone()))
            }
        };
        Some(place.map_or((agent.file, None), |place| {
            (place.file.to_path_buf(), Some(place.line))
        }))
    }
}
