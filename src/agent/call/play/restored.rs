//! A state that is restored in a new process lacks what the agent kept outside its fields, such as a module's
//! variables, private fields and closures. No host can list those, so the loss is found by its effect: the same
//! view renders differently than it did where the hooks and tools ran.

use std::sync::Arc;

use super::Play;
use crate::agent::call::outcome_cache::OutcomeCache;
use crate::agent::host::protocol::Answer;
use crate::base::{Problem, Rule, limits};
use crate::files::read::read_text;

/// What a render is worth.
pub enum Trust {
    Fresh(Answer),
    /// The state is not the played one. The render, if there is one, is of other sources.
    Stale(Option<Answer>),
}

impl Play {
    /// Where the state was lost, the render of the process that had it takes the place of this one.
    pub fn hold_against_the_played(&mut self, answer: Answer) -> Trust {
        let (mut played, mut has_other_sources) = (None, false);
        if let Some(cache) = self.session.cache.clone() {
            let mut cache = cache.borrow_mut();
            played = cache.outcomes.renders.get(&self.start).cloned();
            has_other_sources = cache.has_other_sources;
            let differs = match &played {
                Some(played) => !has_other_sources && !is_same_render(played, &answer),
                None if cache.has_unrehearsed_reads => true,
                None => !cache.is_unstable && self.view_names_a_drifted_field(),
            };
            let is_lost = differs || cache.outcomes.lost.contains(&self.start);
            self.session.has_lost_state |= self.session.is_restored && is_lost;
            if self.session.has_lost_state && !self.session.was_interrupted {
                cache.outcomes.lost.insert(self.start);
            }
        }
        match played.map(Arc::unwrap_or_clone) {
            _ if !self.session.has_lost_state => Trust::Fresh(answer),
            Some(played) if !has_other_sources => Trust::Fresh(played),
            played => Trust::Stale(played),
        }
    }

    /// Keeps a render for later plays to be held against. One that reads the clock or chance would never match.
    pub fn keep_render(&self, answer: Answer, is_unstable: bool) {
        let Some(cache) = &self.session.cache else {
            return;
        };
        let cache: &mut OutcomeCache = &mut cache.borrow_mut();
        cache.is_unstable |= is_unstable;
        if !cache.is_unstable && !cache.has_other_sources {
            let renders = &mut cache.outcomes.renders;
            renders
                .entry(self.start)
                .or_insert_with(|| Arc::new(answer));
        }
    }

    pub fn lost_state(&self) -> Problem {
        let message = "the view is out of date: its state was restored in a new process, without what hooks and tools \
                       kept outside the agent's fields";
        let hint = "keep what the view reads in plain fields, and not in a module's variables, private fields or \
                    closures. In the workbench, `r` runs the hooks and tools again";
        Problem::new(Rule::RenderFailed, message)
            .hint(hint)
            .or_at(self.timeline.agent.view.as_ref())
    }

    /// A view that has just been saved may read a derived field that the view before it did not.
    fn view_names_a_drifted_field(&self) -> bool {
        let drifted = &self.session.drifted_fields;
        if drifted.is_empty() {
            return false;
        }
        let files = self.session.views.iter().map(|file| (file, 1..=u32::MAX));
        let inline = self.timeline.agent.inline_view.iter();
        files
            .chain(inline.map(|view| (&view.file, view.first..=view.last)))
            .any(|(file, range)| {
                let text = read_text(file, limits::SOURCE).unwrap_or_default();
                let lines = text.lines().zip(1..).filter(|(_, n)| range.contains(n));
                lines
                    .flat_map(|(line, _)| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
                    .any(|word| drifted.iter().any(|name| name == word))
            })
    }
}

fn is_same_render(played: &Answer, now: &Answer) -> bool {
    let texts = played.blocks.as_ref().zip(now.blocks.as_ref());
    texts.is_some_and(|(played, now)| played.texts().eq(now.texts()))
        && played.open_tools == now.open_tools
}
