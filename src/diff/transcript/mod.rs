//! All that the model reads in a call, as text to commit beside the call, and drift from that text.

mod format;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::changes::{CallName, Change, Changes, Reading, Topic, marked_lines, source_of_change};
use crate::base::{Place, Problem, Rule, limits, words};
use crate::files::agent::{AgentFile, Language};
use crate::files::project::CallRef;
use crate::files::read::read_text;
use crate::files::save::OutputFile;
use crate::timeline::{Frame, Timeline};

const MOST_DIFF_LINES: usize = 40;

/// `move.json` has `move.transcript.txt`. A golden's later cases have `move.transcript.1.txt` and so on.
pub fn path_of(call: &CallRef) -> PathBuf {
    match call.case {
        0 => call.path.with_extension("transcript.txt"),
        case => call.path.with_extension(format!("transcript.{case}.txt")),
    }
}

/// Writes the call's transcript, unless the one at the path says the same. True if it wrote.
pub fn update(path: &Path, timeline: &Timeline) -> Result<bool, Problem> {
    // What a step that failed leaves is not what the model would read, so it never replaces a good transcript.
    let has_failed = |(index, frame): (usize, &Frame)| {
        let is_a_fault =
            |problem: &Problem| problem.is_error() && !timeline.expects(index, problem);
        frame.stale || frame.problems.iter().any(is_a_fault)
    };
    if timeline.frames.iter().enumerate().any(has_failed) {
        return Ok(false);
    }
    let text = format::write(&Reading::of(timeline).masked(&timeline.config.masks.0));
    if let Ok(kept) = read_text(path, limits::TRANSCRIPT)
        && kept.trim_end().lines().map(str::trim_end).eq(text.lines())
    {
        return Ok(false);
    }
    let Some(mut file) = OutputFile::taking(path, format::is_known)? else {
        let message = "this is no transcript that this cutline knows, so it was not written over";
        return Err(Problem::bad_file(path, None, message).hint("move it away, or delete it"));
    };
    file.write(&text).map(|()| true)
}

/// Holds the calls of one agent against their transcripts.
#[derive(Default)]
pub struct DriftFinder {
    changes: Changes,
    /// Each call's transcript and timeline, by its name.
    calls: HashMap<String, (PathBuf, Timeline)>,
    /// The transcripts that are in the first format.
    old: Vec<PathBuf>,
}

/// One distinct change, however many transcripts it differs from.
pub struct Drift {
    pub problem: Problem,
    pub change: Change,
    /// The author's line that made the new text.
    pub source: Option<Place>,
}

impl DriftFinder {
    /// A call with no transcript at the path is passed over.
    pub fn add_call(
        &mut self,
        name: &str,
        path: &Path,
        timeline: &Timeline,
    ) -> Result<(), Problem> {
        if !path.exists() {
            return Ok(());
        }
        let (kept, version) = format::read(path, &read_text(path, limits::TRANSCRIPT)?)?;
        let mut topics = Topic::ALL.to_vec();
        if version < format::VERSION {
            topics.retain(|topic| !matches!(topic, Topic::Definitions | Topic::History));
            self.old.push(path.to_owned());
        }
        // A call and a golden may have the same name.
        let is_taken = self.calls.contains_key(name);
        let name = if is_taken {
            words::shown_path(path)
        } else {
            name.to_owned()
        };
        // The kept text is masked too, so that a new mask needs no `--update`.
        let masks = &timeline.config.masks.0;
        self.changes.add_call(
            &CallName::written(&name),
            &kept.masked(masks),
            &Reading::of(timeline).masked(masks),
            &topics,
        );
        self.calls.insert(name, (path.to_owned(), timeline.clone()));
        Ok(())
    }

    pub fn note_on_old_transcripts(&self) -> Option<Problem> {
        let subject = match self.old.len() {
            1 => "this transcript is in an older format, which leaves".to_owned(),
            count => format!(
                "this transcript and {} more are in an older format, which leaves",
                count.checked_sub(1)?
            ),
        };
        let message = format!("{subject} out the tools' definitions, arguments and results");
        let note = Problem::new(Rule::OldTranscript, message).at(self.old.first()?, Some(1));
        Some(note.hint("run `cutline check --update` and commit the result"))
    }

    pub fn finish(self, agent: &AgentFile) -> Vec<Drift> {
        let mut hint =
            "if the change is meant, run `cutline check --update` and commit the result".to_owned();
        let has_fixed_clock_and_seed =
            agent.app.is_some() || (agent.language == Language::Tsx && agent.is_sandboxed());
        if !has_fixed_clock_and_seed {
            hint += ". If it differs from run to run, blank it with `mask` under [transcript] in cutline.toml, \
                     or script the tool's step with \"result\" and \"set\"";
        }
        let mut drifts = Vec::new();
        for change in self.changes.finish() {
            let first = &change.showings[0];
            let (path, timeline) = &self.calls[&*first.call.name];
            let transcripts = match change.calls(false).count() {
                1 => "its transcript".to_owned(),
                calls => format!("the transcripts of {calls} calls"),
            };
            let message = format!(
                "`{}` differs from {transcripts}, first at step {}",
                change.topic.part(),
                first.steps.start
            );
            drifts.push(Drift {
                problem: Problem::new(Rule::TranscriptDrift, message)
                    .at(path, change.kept_at)
                    .hint(&hint),
                source: source_of_change(&change, timeline),
                change,
            });
        }
        drifts
    }
}

impl Drift {
    /// The lines that differ, as they stand in a transcript, each after `-` or `+`.
    pub fn diff(&self) -> String {
        let marked = marked_lines(&self.change);
        let shown = marked.iter().take(MOST_DIFF_LINES);
        let mut lines: Vec<_> = shown
            .map(|line| format!("{}| {}", line.sign(), line.text()))
            .collect();
        if marked.len() > MOST_DIFF_LINES {
            lines.push(format!(
                "… and {}",
                words::counted(marked.len() - MOST_DIFF_LINES, "more line")
            ));
        }
        lines.join("\n")
    }
}
