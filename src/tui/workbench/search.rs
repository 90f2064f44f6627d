//! Finds text in the prompt and in the steps.

use std::collections::HashSet;

use super::Workbench;
use super::dialogs::{Dialog, Field, Form, Purpose};
use super::seen::{Main, Pane};
use crate::base::words;
use crate::files::call_file::spaced;
use crate::prompt::diff::line_ranges;
use crate::script::BlockName;
use crate::tui::keymap::Action;
use crate::tui::widgets::find_all;

#[derive(Default)]
pub struct Search {
    pub query: String,
    /// The match that was last gone to.
    pub revealed: Option<Match>,
    /// The step that the search began on. Its whole prompt is searched; of other steps, only what is new.
    home: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Match {
    step: usize,
    /// A block and the byte that starts the line, or else the step itself.
    pub line: Option<(BlockName, usize)>,
}

impl Workbench {
    pub(super) fn ask_what_to_find(&mut self) {
        let field =
            Field::text("find", "in the prompt and the steps, whatever its case").required();
        self.dialog = Some(Dialog::Form(Form::new(
            "Search",
            Purpose::Search,
            vec![field],
        )));
    }

    pub(super) fn find(&mut self, query: String) {
        self.search = Search {
            query,
            revealed: None,
            home: self.step(),
        };
        self.next_match(true);
    }

    pub(super) fn next_match(&mut self, forward: bool) {
        if self.search.query.is_empty() {
            return self.say(format!("Press {} to search.", Action::Search.key()));
        }
        let matches = self.matches();
        if matches.is_empty() {
            return self.say(format!(
                "Nothing in this call has “{}”.",
                words::clip(&self.search.query, 40)
            ));
        }
        let here = self.search.revealed.unwrap_or(Match {
            step: self.step(),
            line: None,
        });
        let earlier = matches.partition_point(|found| *found < here);
        let index = match forward {
            true => {
                earlier
                    + usize::from(
                        self.search.revealed.is_some() && matches.get(earlier) == Some(&here),
                    )
            }
            false => earlier + matches.len() - 1,
        } % matches.len();

        let found = matches[index];
        if self.main != Main::Regions {
            self.show(Main::Regions);
        }
        self.go_to(found.step);
        self.search.revealed = Some(found);
        self.focus = found.line.map_or(Pane::Call, |(name, _)| Pane::Block(name));
        self.seen.viewport(self.focus).follow_anchor();
        let within = found
            .line
            .map_or(String::new(), |(name, _)| format!(", in {name}"));
        let keys = format!(
            "{} next, {} previous",
            Action::NextMatch.key(),
            Action::PreviousMatch.key()
        );
        self.say(format!(
            "Match {} of {}: step {}{within}. {keys}.",
            index + 1,
            matches.len(),
            found.step
        ));
    }

    fn matches(&self) -> Vec<Match> {
        let Some(scene) = &self.replay.scene else {
            return Vec::new();
        };
        let timeline = &scene.timeline;
        let has = |text: &str| find_all(text, &self.search.query).next().is_some();
        let mut matches = Vec::new();
        for (step, frame) in timeline.frames.iter().enumerate() {
            let written = timeline
                .script
                .step(step)
                .map(|written| written.action.gist());
            let result = timeline
                .added_at(step)
                .last()
                .map(crate::prompt::Item::body);
            let arguments = timeline
                .script
                .step(step)
                .and_then(|written| match &written.action {
                    crate::script::Action::Tool(call) => Some(spaced(&call.args)),
                    _ => None,
                });
            if [written, result, arguments]
                .iter()
                .flatten()
                .map(String::as_str)
                .chain(timeline.script.note_of(step))
                .any(has)
            {
                matches.push(Match { step, line: None });
            }
            let is_home = step == self.search.home;
            for name in BlockName::ALL
                .into_iter()
                .filter(|name| is_home || timeline.text_changed(step, *name))
            {
                let known_at = match step {
                    _ if is_home => None,
                    0 => timeline.frames.get(self.search.home),
                    _ => timeline.before(step),
                };
                let known: HashSet<_> = known_at
                    .iter()
                    .flat_map(|frame| frame.blocks.text(name).lines())
                    .collect();
                let text = frame.blocks.text(name);
                let lines = line_ranges(text).filter(|line| {
                    !known.contains(&text[line.clone()]) && has(&text[line.clone()])
                });
                matches.extend(lines.map(|line| Match {
                    step,
                    line: Some((name, line.start)),
                }));
            }
        }
        matches
    }
}
