//! Finds the steps whose state cannot be restored, before another view is rendered on them. The call is replayed with
//! the sources that it was played with, and `restored.rs` compares the renders. No hook and no tool runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Player;
use crate::agent::call::PlayOptions;
use crate::agent::call::outcome_cache::OutcomeCache;
use crate::base::{Cancel, Problem};
use crate::files::read::with_plain_line_ends;
use crate::files::snapshot::Snapshot;
use crate::script::Script;

/// What has become of the views since the cache's renders were made.
pub enum Views {
    Same,
    /// With the texts that they had.
    Saved(BTreeMap<PathBuf, String>),
    /// One is missing, as it is in the middle of some editors' saves.
    Gone,
}

impl Views {
    pub fn between(before: &Snapshot, now: &Snapshot) -> Views {
        let changed: Vec<_> = before
            .files()
            .filter(|file| before.get(file) != now.get(file))
            .collect();
        if changed.is_empty() {
            return Views::Same;
        }
        if changed.iter().any(|file| now.get(file) == Some(&None)) {
            return Views::Gone;
        }
        let earlier = changed.into_iter().filter_map(|file| {
            let (text, ..) = encoding_rs::UTF_8.decode(before.get(file)?.as_ref()?);
            Some((file.clone(), with_plain_line_ends(&text)))
        });
        Views::Saved(earlier.collect())
    }
}

impl Player {
    /// Rehearses the calls in which code has run, with the views as they were then.
    pub(super) fn rehearse_with(
        &self,
        earlier_texts: BTreeMap<PathBuf, String>,
        cancel: &Cancel,
    ) -> Result<(), Problem> {
        let mut earlier = Player::with_launcher(self.agent.clone(), self.launcher.clone());
        earlier.earlier_texts = earlier_texts;
        let mut cache = self.cache.borrow_mut();
        for (script, options) in cache.unrehearsed.clone() {
            earlier.rehearse(&mut cache, &script, &options, cancel);
        }
        if cancel.is_set() {
            return Err(Problem::cancelled());
        }
        cache.forget_renders();
        Ok(())
    }

    /// Outcomes that were borrowed from other sources are rehearsed on those.
    pub(super) fn rehearse_on_the_lender(
        &mut self,
        script: &Arc<Script>,
        options: &PlayOptions,
        cancel: &Cancel,
    ) {
        let mut cache = self.cache.borrow_mut();
        let Some((agent, sources)) = cache.outcomes.source.take() else {
            return;
        };
        cache.has_other_sources = !is_a_copy(&sources, &agent.file, &self.agent.file);
        if cache.has_other_sources && !cache.outcomes.is_empty() {
            let hosts = self.launcher.borrow().options.clone();
            let lender = self
                .lender
                .get_or_insert_with(|| Box::new(Player::new(agent, hosts)));
            lender.rehearse(&mut cache, script, options, cancel);
        }
    }

    /// Replays the script on this player's agent, and marks in `cache` the steps that came out differently.
    fn rehearse(
        &mut self,
        cache: &mut OutcomeCache,
        script: &Arc<Script>,
        options: &PlayOptions,
        cancel: &Cancel,
    ) {
        self.run_nothing_but_replay(&cache.outcomes);
        self.cache.borrow_mut().confirmations = cache.confirmations.clone();
        let options = PlayOptions {
            probe: false,
            every_channel: false,
            ..options.clone()
        };
        if self.play(script.clone(), &options, cancel).is_ok() {
            cache.outcomes.lost = self.outcomes().lost;
        }
        self.open = None;
    }
}

/// Whether the files of the agent in `theirs` hold the same as those around a copy of it, `ours`.
fn is_a_copy(sources: &Snapshot, theirs: &Path, ours: &Path) -> bool {
    sources.files().all(|file| {
        let mut folders = theirs.ancestors().zip(ours.ancestors()).skip(1);
        let copy = folders.find_map(|(from, to)| Some(to.join(file.strip_prefix(from).ok()?)));
        copy.is_some_and(|copy| Snapshot::of([copy.clone()]).get(&copy) == sources.get(file))
    })
}
