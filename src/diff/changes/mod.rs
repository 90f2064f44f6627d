//! Each distinct change to what the model reads, said once with the steps where it shows.
//!
//! One edited sentence of a view shows at many steps of many calls, with other names and numbers
//! around it each time. So two differences count as one change when they come from the same line of
//! the author's and the same words differ.

mod alignment;
mod marks;
mod reading;
mod source;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use self::alignment::paired_steps;
pub use self::alignment::{LinePair, differing_lines};
pub use self::marks::marked_lines;
pub use self::reading::{Line, Reading, StepReading, Topic};
pub use self::source::source_of_change;
use crate::base::diff::diff;
use crate::base::{Place, words};

/// Neighbouring lines that differ between two versions of a prompt.
#[derive(Clone, Debug)]
pub struct Change {
    pub topic: Topic,
    /// The lines as they first showed. One side is empty where lines came or went.
    pub before: String,
    pub after: String,
    pub source: Option<Place>,
    /// Every line of the author's that took part in it, on either side.
    pub places: BTreeSet<Place>,
    /// Its first line in the transcript of its first call, if it was held against one.
    pub kept_at: Option<u32>,
    /// Empty for an edit that no call shows, whose lines are those of the source.
    pub showings: Vec<StepRange>,
    /// It first showed on the line after the change before it.
    follows_the_last: bool,
}

/// A run of steps of one call.
#[derive(Clone, Debug, PartialEq)]
pub struct StepRange {
    pub call: CallName,
    pub steps: Range<usize>,
}

/// Which call a change shows in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallName {
    /// Then neither its text nor its name goes into a pull request. Such calls come after the others.
    pub is_imported: bool,
    pub name: Arc<str>,
}

impl CallName {
    pub fn written(name: &str) -> CallName {
        CallName {
            is_imported: false,
            name: name.into(),
        }
    }
}

/// Gathers the changes of an agent's calls.
#[derive(Default)]
pub struct Changes {
    found: Vec<Change>,
    by_identity: HashMap<Identity, usize>,
}

/// What two differences have in common if they are the same change.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    topic: Topic,
    source: Option<Place>,
    removed: Vec<String>,
    added: Vec<String>,
    /// Tells apart equal lines of one text, such as the rules of two tables.
    repeat: usize,
}

impl Changes {
    /// Compares two readings of one call on these topics. Steps are numbered as in `after`.
    pub fn add_call(
        &mut self,
        call: &CallName,
        before: &Reading,
        after: &Reading,
        topics: &[Topic],
    ) {
        let steps = paired_steps(before, after);
        for &topic in topics {
            let mut old: &[Line] = &[];
            let mut new: &[Line] = &[];
            let mut since = 0;
            for step in &steps {
                let [old_lines, new_lines] =
                    [step.before, step.after].map(|side| side?.lines_of(topic));
                if topic == Topic::History {
                    let (old, new) = (old_lines.unwrap_or_default(), new_lines.unwrap_or_default());
                    self.add_texts(topic, old, new, call, step.index..step.index + 1);
                } else if old_lines.is_some() || new_lines.is_some() {
                    // The two texts have stood since then, so they are compared once for all those steps.
                    self.add_texts(topic, old, new, call, since..step.index);
                    old = old_lines.unwrap_or(old);
                    new = new_lines.unwrap_or(new);
                    since = step.index;
                }
            }
            self.add_texts(topic, old, new, call, since..after.steps.len());
        }
        for step in steps
            .iter()
            .filter(|step| step.before.is_none() || step.after.is_none())
        {
            // A step that came or went is a change even if the topics say nothing of it.
            let sides = [step.before, step.after];
            let is_said = topics.contains(&Topic::History)
                && sides
                    .iter()
                    .flatten()
                    .any(|side| side.lines_of(Topic::History).is_some());
            if !is_said {
                let [old, new] = sides.map(|side| Vec::from_iter(side.map(title_line)));
                self.add_texts(Topic::History, &old, &new, call, step.index..step.index + 1);
            }
        }
    }

    /// The changes in the order of a request. Neighbouring lines that always show together are one.
    pub fn finish(self) -> Vec<Change> {
        let mut changes: Vec<Change> = Vec::new();
        for change in self.found {
            match changes.last_mut() {
                Some(last) if change.follows_the_last && last.showings == change.showings => {
                    append_line(&mut last.before, &change.before);
                    append_line(&mut last.after, &change.after);
                    last.places.extend(change.places);
                }
                _ => changes.push(change),
            }
        }
        changes.sort_by_key(|change| change.topic.position());
        changes
    }

    fn add_texts(
        &mut self,
        topic: Topic,
        old: &[Line],
        new: &[Line],
        call: &CallName,
        steps: Range<usize>,
    ) {
        if steps.is_empty() {
            return;
        }
        let mut repeats: HashMap<Identity, usize> = HashMap::new();
        for run in differing_lines(old, new) {
            let mut last = None;
            for pair in run {
                let mut identity = Identity::of(topic, pair, call);
                let repeat = repeats.entry(identity.clone()).or_default();
                identity.repeat = *repeat;
                *repeat += 1;

                let next = self.found.len();
                let index = *self.by_identity.entry(identity).or_insert(next);
                if index == next {
                    let follows_the_last = last.is_some_and(|last| last + 1 == index);
                    self.found.push(Change::of(topic, pair, follows_the_last));
                }
                let places = pair.before.into_iter().chain(pair.after);
                let places = places.flat_map(|line| line.places.iter().cloned());
                self.found[index].places.extend(places);
                self.found[index].shows_at(call, steps.clone());
                last = Some(index);
            }
        }
    }
}

impl Change {
    pub fn new(topic: Topic) -> Change {
        Change {
            topic,
            before: String::new(),
            after: String::new(),
            source: None,
            places: BTreeSet::new(),
            kept_at: None,
            showings: Vec::new(),
            follows_the_last: false,
        }
    }

    fn of(topic: Topic, pair: LinePair, follows_the_last: bool) -> Change {
        // A blank line must not look like no line.
        let text = |line: Option<&Line>| match line {
            Some(line) if line.text.is_empty() => "\n".to_owned(),
            Some(line) => line.text.clone(),
            None => String::new(),
        };
        Change {
            before: text(pair.before),
            after: text(pair.after),
            source: pair.after.and_then(|line| line.source.clone()),
            kept_at: pair.before.and_then(|line| line.kept_at),
            follows_the_last,
            ..Change::new(topic)
        }
    }

    pub fn shows_at(&mut self, call: &CallName, steps: Range<usize>) {
        match self.showings.last_mut() {
            Some(last) if last.call == *call && last.steps.end >= steps.start => {
                last.steps.end = steps.end.max(last.steps.end)
            }
            _ => self.showings.push(StepRange {
                call: call.clone(),
                steps,
            }),
        }
    }

    /// Whether it is an edit to the source that no call shows.
    pub fn is_edit(&self) -> bool {
        self.showings.is_empty()
    }

    /// Whether its lines are those of an imported call, as no other shows it.
    pub fn is_from_an_imported_call(&self) -> bool {
        self.showings
            .first()
            .is_some_and(|first| first.call.is_imported)
    }

    /// The calls that it shows in, the imported ones or the others, each with its runs of steps.
    pub fn calls(&self, imported: bool) -> impl Iterator<Item = &[StepRange]> {
        let calls = self.showings.chunk_by(|one, next| one.call == next.call);
        calls.filter(move |runs| runs[0].call.is_imported == imported)
    }

    /// `ten-turns steps 3-7, 12; 37 imported calls`. It names no imported call.
    pub fn steps_in_words(&self) -> String {
        if self.is_edit() {
            return "the source, and traced to no call".to_owned();
        }
        let mut parts = vec![self.some_calls_in_words(false)];
        parts.retain(|part| !part.is_empty());
        match self.calls(true).count() {
            0 => {}
            count => parts.push(words::counted(count, "imported call")),
        }
        parts.join("; ")
    }

    /// `ten-turns steps 3-7, 12; a-moved-visit step 2`, for at most a few of the imported calls or of the others.
    pub fn some_calls_in_words(&self, imported: bool) -> String {
        const MOST_CALLS: usize = 4;
        const MOST_RUNS: usize = 5;
        let mut calls = Vec::new();
        for runs in self.calls(imported).take(MOST_CALLS) {
            let mut numbers: Vec<_> = runs
                .iter()
                .take(MOST_RUNS)
                .map(StepRange::numbers)
                .collect();
            if runs.len() > MOST_RUNS {
                numbers.push("…".to_owned());
            }
            let noun = if runs.len() == 1 && runs[0].steps.len() == 1 {
                "step"
            } else {
                "steps"
            };
            calls.push(format!(
                "{} {noun} {}",
                words::clip(&runs[0].call.name, 60),
                numbers.join(", ")
            ));
        }
        let count = self.calls(imported).count();
        if count > MOST_CALLS {
            calls.push(format!(
                "and {}",
                words::counted(count - MOST_CALLS, "more call")
            ));
        }
        calls.join("; ")
    }
}

impl StepRange {
    fn numbers(&self) -> String {
        match self.steps.len() {
            1 => self.steps.start.to_string(),
            _ => format!("{}-{}", self.steps.start, self.steps.end - 1),
        }
    }
}

impl Identity {
    fn of(topic: Topic, pair: LinePair, call: &CallName) -> Identity {
        let source = pair
            .after
            .or(pair.before)
            .and_then(|line| line.source.clone());
        // Without a source, only the rest of the line tells two edits of the same word apart.
        let mut changed_words = [Vec::new(), Vec::new()];
        if let (Some(before), Some(after), Some(_)) = (pair.before, pair.after, &source)
            && let [removed, added] = &diff(&before.text, &after.text)[..]
        {
            changed_words = [removed.words.clone(), added.words.clone()];
        }
        let is_reworded = changed_words.iter().any(|words| !words.is_empty());
        // Each real call has other values, and a line that prints them in another way is still one change.
        let own_words = |line: &Line, bytes: Range<usize>| match without_values(line, bytes.clone())
        {
            own if own.trim().is_empty() && !call.is_imported => line.text[bytes].to_owned(),
            own => own,
        };
        let wording = |line: Option<&Line>, words: &[Range<usize>]| match line {
            Some(line) if is_reworded => words
                .iter()
                .map(|range| own_words(line, range.clone()))
                .collect(),
            Some(line) => vec![own_words(line, 0..line.text.len())],
            None => Vec::new(),
        };
        Identity {
            topic,
            source,
            removed: wording(pair.before, &changed_words[0]),
            added: wording(pair.after, &changed_words[1]),
            repeat: 0,
        }
    }
}

/// The author's own words among these bytes.
fn without_values(line: &Line, bytes: Range<usize>) -> String {
    let is_value = |at: usize| {
        line.values
            .iter()
            .any(|value| value.contains(&(bytes.start + at)))
    };
    line.text[bytes.clone()]
        .char_indices()
        .filter(|(at, _)| !is_value(*at))
        .map(|(_, character)| character)
        .collect()
}

fn title_line(step: &StepReading) -> Line {
    Line {
        text: format!("step: {}", step.title),
        ..Line::default()
    }
}

fn append_line(text: &mut String, line: &str) {
    if !text.is_empty() && !line.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}
