//! What a comparison learns from the two sides' files: the edits, and what could not be compared.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::base::{Base, differ};
use super::edits::{self, EditedFile};
use super::gates::{self, BothSides};
use super::source::SourceFile;
use super::{Comparison, comments};
use crate::base::{Problem, words};
use crate::script::Action;

impl Comparison {
    pub(super) fn add_gates_and_edits(
        &mut self,
        base: &mut Base,
        files: &BTreeSet<PathBuf>,
        calls: &[BothSides],
    ) -> Result<(), Problem> {
        let Some((_, [then, today])) = calls.first() else {
            return Ok(());
        };
        let (mut edited, mut not_text) = (Vec::new(), Vec::new());
        for file in files {
            let earlier = base.version_of(&self.path_at_base(file))?;
            // Every call shows the whole page, and all of the settings but their wording.
            let is_shown = today.knowledge_file.as_ref() == Some(file)
                || (file.ends_with("cutline.toml") && then.config.wording == today.config.wording);
            let is_output = |(_, [_, today]): &BothSides| today.changed_data.contains(file);
            if is_shown || calls.iter().any(is_output) || !differ(&earlier, file) {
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
        let mut gates = gates::changes(calls);
        let untraced = edits::untraced(&edited, &self.changes, &mut gates);
        self.changes.extend(gates.into_iter().map(|(_, gate)| gate));
        self.changes.sort_by_key(|change| change.topic.position());
        self.changes.extend(untraced.changes);
        self.changes.extend(not_text);

        let has_run = |tool: &&String| {
            let mut steps = calls.iter().flat_map(|(_, [_, today])| &today.script.steps);
            steps.any(|step| matches!(&step.action, Action::Tool(call) if call.name == **tool && !call.is_scripted()))
        };
        if self.shares_outcomes {
            for tool in untraced.tools.iter().filter(has_run) {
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
        calls: &[BothSides],
    ) {
        let Some((_, [then, today])) = calls.first() else {
            return;
        };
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
