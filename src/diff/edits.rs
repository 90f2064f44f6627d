//! The edits to an agent's files that the changes in its calls do not account for.
//!
//! The calls show only what they render. So each edited line is either traced to a change in one
//! of them, or is a change of its own, given as its source. In doubt it is the second.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::changes::{Change, Line, LinePair, Topic, differing_lines};
use super::comments;
use super::source::{Role, SourceFile, words_of};
use crate::base::Place;
use crate::script::BlockName;

/// A file that differs from the base's.
pub struct EditedFile {
    /// As it is named today.
    pub path: PathBuf,
    pub before: SourceFile,
    pub after: SourceFile,
}

/// One line that was added, removed or reworded.
struct Edit<'f> {
    file: &'f EditedFile,
    lines: LinePair<'f>,
    /// Neighbouring edits have the same number.
    hunk: usize,
    words: WordDiff<'f>,
}

/// The words that one of two texts has more often than the other, each with whether it was added.
type WordDiff<'t> = BTreeSet<(&'t str, bool)>;

/// The edits that no change accounts for.
#[derive(Default)]
pub struct Untraced {
    pub changes: Vec<Change>,
    /// The tools whose bodies they are in.
    pub tools: BTreeSet<String>,
}

/// `gates` has the change of each tool that opens at other steps. It is given the line of its edit.
pub fn untraced(
    files: &[EditedFile],
    changes: &[Change],
    gates: &mut [(String, Change)],
) -> Untraced {
    let edits = edits_in(files);
    let tracer = Tracer::new(&edits, changes);
    let mut untraced = Untraced::default();
    for hunk in edits.chunk_by(|one, next| one.hunk == next.hunk) {
        let mut left = tracer.untraced_in(hunk);
        left.retain(|edit| !edit.moves_a_gate(gates));
        for edit in &left {
            if let Some(Role::ToolBody(tool) | Role::Gate(tool)) = edit.role() {
                untraced.tools.insert(tool.clone());
            }
        }
        untraced.changes.extend(as_change(&left));
    }
    untraced
}

/// The edits that these changes account for, as the author's own source.
pub fn behind(files: &[EditedFile], changes: &[Change]) -> Vec<Change> {
    let edits = edits_in(files);
    let tracer = Tracer::new(&edits, changes);
    let traced = edits
        .chunk_by(|one, next| one.hunk == next.hunk)
        .filter_map(|hunk| {
            let left = tracer.untraced_in(hunk);
            let is_traced = |edit: &&Edit| !left.iter().any(|other| std::ptr::eq(*other, *edit));
            as_change(&Vec::from_iter(hunk.iter().filter(is_traced)))
        });
    traced.collect()
}

fn edits_in(files: &[EditedFile]) -> Vec<Edit<'_>> {
    let mut edits = Vec::new();
    for file in files {
        for run in differing_lines(&file.before.lines, &file.after.lines) {
            let hunk = edits.len();
            edits.extend(run.into_iter().map(|lines| Edit::new(file, lines, hunk)));
        }
    }
    edits
}

/// What is known of the changes that the calls show.
struct Tracer<'c> {
    /// The changes that each line took part in, on either side.
    at_line: HashMap<&'c Place, Vec<&'c Change>>,
    /// The words that the changes add or remove, and that an edit may have put there.
    words: WordDiff<'c>,
    /// How many edits add or remove each word.
    edits_with_word: HashMap<(&'c str, bool), usize>,
}

impl<'c> Tracer<'c> {
    fn new(edits: &[Edit<'c>], changes: &'c [Change]) -> Self {
        let mut tracer = Tracer {
            at_line: HashMap::new(),
            words: WordDiff::new(),
            edits_with_word: HashMap::new(),
        };
        for change in changes {
            for place in &change.places {
                tracer.at_line.entry(place).or_default().push(change);
            }
            // The page's words are its own, as are those of a line that a condition lets through.
            let has_own_words = match change.topic {
                Topic::Block(BlockName::Knowledge) => change.places.is_empty(),
                Topic::Block(BlockName::View) => came_or_went(change),
                _ => false,
            };
            if !has_own_words {
                tracer
                    .words
                    .extend(word_diff(&change.before, &change.after));
            }
        }
        for word in edits.iter().flat_map(|edit| &edit.words) {
            *tracer.edits_with_word.entry(*word).or_default() += 1;
        }
        tracer
    }

    fn untraced_in<'e>(&self, hunk: &'e [Edit<'c>]) -> Vec<&'e Edit<'c>> {
        let is_text = |edit: &&Edit| edit.role() == Some(&Role::ViewText);
        let mut texts = hunk.iter().filter(is_text).peekable();
        let text_shows = texts.peek().is_some() && texts.all(|edit| self.shows_at_its_line(edit));
        let is_traced = |edit: &&Edit<'c>| {
            if is_text(edit) {
                return self.shows_at_its_line(edit);
            }
            // Tags and conditions come and go with the text that they are around.
            (text_shows && !edit.is_rewording())
                || (self.is_in_an_apps_request(edit) && self.shows_at_its_line(edit))
                || self.is_condition_of_a_change(edit)
                || self.has_the_words_of_a_change(edit)
        };
        hunk.iter().filter(|edit| !is_traced(edit)).collect()
    }

    fn shows_at_its_line(&self, edit: &Edit) -> bool {
        let changes = Vec::from_iter(edit.sides().flat_map(|(_, line)| self.changes_at(line)));
        if changes.is_empty() || !edit.is_rewording() {
            return !changes.is_empty();
        }
        // One line can hold two texts, of which the calls render only one.
        let diffs = changes.iter().map(|one| word_diff(&one.before, &one.after));
        let shown: WordDiff = diffs.flatten().collect();
        if edit.words.is_disjoint(&shown) {
            changes.iter().any(|change| came_or_went(change))
        } else {
            edit.words.is_subset(&shown)
        }
    }

    /// An app has no view whose lines are known ahead.
    fn is_in_an_apps_request(&self, edit: &Edit) -> bool {
        let mut changes = edit.sides().flat_map(|(_, line)| self.changes_at(line));
        changes.any(|change| matches!(change.topic, Topic::Captured(_)))
    }

    fn is_condition_of_a_change(&self, edit: &Edit) -> bool {
        let conditions = edit.sides().filter(|(_, line)| is_condition(&line.text));
        let below = conditions.filter_map(|(file, line)| file.view_text_below(line));
        let mut changes = below.flat_map(|line| self.changes_at(line));
        edit.role().is_none() && changes.any(came_or_went)
    }

    /// A constant or a docstring shows far from its line. If another edit has the same words, either may be the one.
    fn has_the_words_of_a_change(&self, edit: &Edit<'c>) -> bool {
        let is_its_own = |word| self.edits_with_word[word] == 1;
        edit.words.is_subset(&self.words) && edit.words.iter().any(is_its_own)
    }

    fn changes_at(&self, line: &Line) -> Vec<&'c Change> {
        let changes = line.source.as_ref().and_then(|at| self.at_line.get(at));
        changes.cloned().unwrap_or_default()
    }
}

impl<'f> Edit<'f> {
    fn new(file: &'f EditedFile, lines: LinePair<'f>, hunk: usize) -> Self {
        let [before, after] =
            [lines.before, lines.after].map(|line| line.map_or("", |line| line.text.as_str()));
        Edit {
            file,
            lines,
            hunk,
            words: word_diff(before, after),
        }
    }

    /// Today's line first.
    fn sides(&self) -> impl Iterator<Item = (&'f SourceFile, &'f Line)> {
        let after = self.lines.after.map(|line| (&self.file.after, line));
        let before = self.lines.before.map(|line| (&self.file.before, line));
        after.into_iter().chain(before)
    }

    fn role(&self) -> Option<&'f Role> {
        self.sides().find_map(|(file, line)| file.role_of(line))
    }

    fn is_rewording(&self) -> bool {
        self.sides().count() == 2
    }

    fn moves_a_gate(&self, gates: &mut [(String, Change)]) -> bool {
        let is_its = |tool: &String| matches!(self.role(), Some(Role::Gate(own)) if own == tool);
        let Some((_, change)) = gates.iter_mut().find(|(tool, _)| is_its(tool)) else {
            return false;
        };
        if let Some(line) = self.lines.after {
            change.source.clone_from(&line.source);
        }
        true
    }

    fn topic(&self) -> Topic {
        match self.role() {
            Some(Role::ViewText) => Topic::Block(BlockName::View),
            Some(Role::Gate(_)) => Topic::OpenTools,
            _ if comments::is_template(&self.file.path) => Topic::Block(BlockName::View),
            _ => Topic::Source,
        }
    }
}

fn as_change(edits: &[&Edit]) -> Option<Change> {
    let first = edits.first()?;
    let mut topics = edits.iter().map(|edit| edit.topic());
    let topic = topics.find(|topic| *topic != Topic::Source);
    let mut change = Change::new(topic.unwrap_or(Topic::Source));
    // Lines that are gone have their numbers at the base.
    let sides = edits.iter().map(|edit| edit.lines);
    let lines = sides.clone().filter_map(|lines| lines.after);
    let mut lines = lines.chain(sides.clone().filter_map(|lines| lines.before));
    change.source = Some(Place {
        file: first.file.path.as_path().into(),
        line: lines.next()?.source.as_ref()?.line,
    });
    if may_be_quoted(first.file) {
        change.before = unindented(sides.clone().filter_map(|lines| lines.before));
        change.after = unindented(sides.filter_map(|lines| lines.after));
    } else {
        change.after = UNQUOTED.to_owned();
    }
    Some(change)
}

/// For a file whose lines cannot be told apart.
pub fn whole_file(file: &Path) -> Change {
    let mut change = Change::new(Topic::Source);
    change.after = UNQUOTED.to_owned();
    change.source = Some(Place {
        file: file.into(),
        line: 1,
    });
    change
}

const UNQUOTED: &str = "(this data file has changed)";

/// Other files hold records and keys, which must not end up in a pull request's comment.
fn may_be_quoted(edited: &EditedFile) -> bool {
    let file = &edited.path;
    match file.extension().and_then(|ending| ending.to_str()) {
        // A new one may be a key that was never meant for git.
        Some("md" | "txt") => !edited.before.lines.is_empty(),
        Some("toml") => file.ends_with("cutline.toml"),
        _ => comments::is_source(file),
    }
}

fn unindented<'l>(lines: impl Iterator<Item = &'l Line> + Clone) -> String {
    let indent = |line: &Line| line.text.len() - line.text.trim_start_matches([' ', '\t']).len();
    let least = lines.clone().map(indent).min().unwrap_or_default();
    let texts = lines.map(|line| match &line.text[least..] {
        // A blank line must not look like no line.
        "" => "\n",
        text => text,
    });
    Vec::from_iter(texts).join("\n")
}

fn is_condition(line: &str) -> bool {
    let keywords = ["if", "elif", "elsif", "unless", "case", "when"];
    line.contains("&&") || words_of(line).any(|word| keywords.contains(&word))
}

fn came_or_went(change: &Change) -> bool {
    change.before.is_empty() || change.after.is_empty()
}

/// Where the words are the same, it is of the punctuation.
fn word_diff<'t>(before: &'t str, after: &'t str) -> WordDiff<'t> {
    let words = surplus(words_of(before), words_of(after));
    if !words.is_empty() {
        return words;
    }
    let is_mark = |character: char| !character.is_alphanumeric() && !character.is_whitespace();
    surplus(before.matches(is_mark), after.matches(is_mark))
}

fn surplus<'t>(
    before: impl Iterator<Item = &'t str>,
    after: impl Iterator<Item = &'t str>,
) -> WordDiff<'t> {
    let mut gains: HashMap<&str, isize> = HashMap::new();
    before.for_each(|word| *gains.entry(word).or_default() -= 1);
    after.for_each(|word| *gains.entry(word).or_default() += 1);
    gains.retain(|_, gain| *gain != 0);
    gains
        .iter()
        .map(|(word, gain)| (*word, *gain > 0))
        .collect()
}
