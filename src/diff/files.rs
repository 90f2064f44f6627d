//! What a comparison learns from the two sides' files: the edits, and what could not be compared.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::base::{Base, differ};
use super::edits::{self, EditedFile};
use super::gates::Gates;
use super::source::SourceFile;
use super::{Comparison, comments, shareable};
use crate::base::{Problem, words};
use crate::script::Action;
use crate::timeline::Timeline;

/// What today's calls have done, all together.
#[derive(Default)]
pub struct Footprint {
    /// What they read or looked for.
    pub files: BTreeSet<PathBuf>,
    changed_data: BTreeSet<PathBuf>,
    tools_run: BTreeSet<String>,
}

impl Footprint {
    pub fn add(&mut self, call: &Timeline) {
        let views = call.agent.view_lines.iter();
        self.files.extend(views.map(|line| line.file.to_path_buf()));
        self.files.extend(call.files.iter().cloned());
        self.changed_data.extend(call.changed_data.iter().cloned());
        for step in &call.script.steps {
            if let Action::Tool(call) = &step.action
                && !call.is_scripted()
            {
                self.tools_run.insert(call.name.clone());
            }
        }
    }
}

impl Comparison {
    /// `sides` are any one call's, at the base and today.
    pub(super) fn add_gates_and_edits(
        &mut self,
        base: &mut Base,
        footprint: &Footprint,
        gates: Gates,
        [then, today]: [&Timeline; 2],
    ) -> Result<(), Problem> {
        let (mut edited, mut not_text) = (Vec::new(), Vec::new());
        for file in &footprint.files {
            let earlier = base.version_of(&self.path_at_base(file))?;
            // Every call shows the whole page, and all of the settings but their wording.
            let is_shown = today.knowledge_file.as_ref() == Some(file)
                || (file.ends_with("cutline.toml") && then.config.wording == today.config.wording);
            if is_shown || footprint.changed_data.contains(file) || !differ(&earlier, file) {
                continue;
            }
            let before = SourceFile::read(&earlier, &then.agent);
            match before.zip(SourceFile::read(file, &today.agent)) {
                Some((before, after)) => edited.push(EditedFile {
                    path: file.clone(),
                    before,
                    after,
                }),
                None => not_text.push(edits::whole_file(file)),
            }
        }
        let mut gates = gates.changes();
        let untraced = edits::untraced(&edited, &self.changes, &mut gates);
        self.changes.extend(gates.into_iter().map(|(_, gate)| gate));
        self.changes.sort_by_key(|change| change.topic.position());
        self.changes.extend(untraced.changes);
        self.changes.extend(not_text);
        self.shareable = shareable::changes(&self.changes, &edited, today);

        if self.shares_outcomes {
            for tool in untraced.tools.intersection(&footprint.tools_run) {
                self.gaps.insert(format!(
                    "`{tool}` has been edited and ran on today's side only, so what it gave at the base is not known. Script its steps with \"result\" and \"set\" to compare them."
                ));
            }
        }
        Ok(())
    }

    /// The files of an agent that has moved were in its old folder.
    fn path_at_base(&self, file: &Path) -> PathBuf {
        let base_file = self.base_file.as_ref().unwrap_or(&self.file);
        let folder = self.file.parent();
        match folder.and_then(|folder| file.strip_prefix(folder).ok()) {
            _ if file == self.file => base_file.clone(),
            Some(inside) => base_file.with_file_name(inside),
            None => file.to_owned(),
        }
    }

    pub(super) fn note_gaps(
        &mut self,
        base: &mut Base,
        files: &BTreeSet<PathBuf>,
        [then, today]: [&Timeline; 2],
    ) {
        let read = files.iter().chain(&then.files);
        self.gaps.extend(read.filter_map(|file| base.gap_at(file)));
        for file in base.read_as_today(then) {
            self.gaps.insert(format!(
                "The base read today's {}, so no call shows what changed in that file.",
                words::shown_path(&file)
            ));
        }
        for file in files {
            if !base.shares(file) || base.gap_at(file).is_some() {
                continue;
            }
            let shown = words::shown_path(file);
            let sentence = format!("Git does not track {shown}, so both sides read today's.");
            let is_prompt = today.knowledge_file.as_ref() == Some(file)
                || (today.agent.view_lines.iter()).any(|line| *line.file == **file);
            if is_prompt {
                self.gaps.insert(sentence);
            } else if comments::is_source(file) && !file.ends_with("cutline.toml") {
                self.caveats.push(sentence);
            }
        }
    }
}
