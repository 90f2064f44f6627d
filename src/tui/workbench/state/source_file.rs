//! The file in the source pane, with its colours and what the last save changed in it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use crate::base::diff::{LineChange, diff, line_ranges};
use crate::tui::highlight::{self, Colours};
use crate::tui::workbench::worker::{Mailbox, WorkerMessage};

/// The text of the source pane.
pub struct SourceFile {
    pub path: Option<PathBuf>,
    /// `None` while the file cannot be read.
    text: Option<Arc<str>>,
    text_before_edit: Option<Arc<str>>,
    lines: Vec<Range<usize>>,
    /// The lines that the last save changed, from 0, each with its changed words.
    pub edited: BTreeMap<usize, Vec<Range<usize>>>,
    pub colours: Colours,
    highlighter: mpsc::Sender<(PathBuf, Arc<str>)>,
}

impl SourceFile {
    pub fn new(mailbox: Mailbox) -> SourceFile {
        SourceFile {
            path: None,
            text: None,
            text_before_edit: None,
            lines: Vec::new(),
            edited: BTreeMap::new(),
            colours: Colours::default(),
            highlighter: highlight::start(move |colours| {
                mailbox.post(WorkerMessage::Coloured(colours))
            }),
        }
    }

    pub fn is_readable(&self) -> bool {
        self.text.is_some()
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn line(&self, index: usize) -> &str {
        &self.text.as_deref().unwrap_or_default()[self.lines[index].clone()]
    }

    /// Takes the file's texts, and works on them only if they are new.
    pub fn hold(&mut self, text: Option<&Arc<str>>, before_edit: Option<&Arc<str>>) {
        if self.text.as_ref() == text && self.text_before_edit.as_ref() == before_edit {
            return;
        }
        self.text = text.cloned();
        self.text_before_edit = before_edit.cloned();
        self.lines.clear();
        self.edited.clear();
        let (Some(path), Some(text)) = (&self.path, text) else {
            return;
        };
        self.lines = line_ranges(text).collect();
        let _ = self.highlighter.send((path.clone(), text.clone()));
        if let Some(before) = before_edit.filter(|before| *before != text) {
            self.mark_edits(before, text);
        }
    }

    fn mark_edits(&mut self, before: &str, now: &str) {
        let mut index = 0;
        for line in diff(before, now) {
            match line.change {
                LineChange::Same => index += 1,
                // Lines that were only taken out are marked on the line that closed the gap.
                LineChange::Removed => {
                    self.edited
                        .entry(index.min(self.lines.len().saturating_sub(1)))
                        .or_default();
                }
                LineChange::Added => {
                    let start = line.range.start;
                    let words = line
                        .words
                        .iter()
                        .map(|word| word.start - start..word.end - start);
                    self.edited.insert(index, words.collect());
                    index += 1;
                }
            }
        }
    }
}
