//! What was resent at each step, as text to commit beside the call.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::TextDiff;

use crate::base::limits::Size;
use crate::base::{Problem, Rule, limits, words};
use crate::call::Timeline;
use crate::files::project::CallRef;
use crate::files::read::read_text;
use crate::script::BlockName;

const HEADER: &str = "cutline transcript, version 1";
const SIZE: Size = Size {
    bytes: 256 * limits::MB,
    of: "a transcript",
};
const MOST_DIFF_LINES: usize = 200;

/// `move.json` has `move.transcript.txt`. A golden's later cases have `move.transcript.1.txt` and so on.
pub fn path_of(call: &CallRef) -> PathBuf {
    let case = if call.case == 0 {
        String::new()
    } else {
        format!("{}.", call.case)
    };
    call.path.with_extension(format!("transcript.{case}txt"))
}

pub fn text_of(timeline: &Timeline) -> String {
    let mut text = format!("{HEADER}\n");
    for (index, frame) in timeline.frames.iter().enumerate() {
        let gist = timeline
            .script
            .step(index)
            .map(|step| words::clip(&step.action.gist(), 80))
            .unwrap_or_default();
        let _ = writeln!(
            text,
            "\n{}",
            format!("== step {index}: {} {gist}", frame.kind).trim_end()
        );
        for &name in &frame.resent {
            let _ = writeln!(text, "-- {name} resent");
            if name == BlockName::Tools {
                let _ = writeln!(
                    text,
                    "{}",
                    format!("open: {}", frame.open_tools.join(", ")).trim_end()
                );
            }
            let lines = words::printable(frame.blocks.text(name));
            for line in lines.lines().filter(|_| timeline.text_changed(index, name)) {
                let _ = writeln!(text, "{}", format!("| {line}").trim_end());
            }
        }
    }
    text
}

/// The problem and its diff, if a transcript is kept at the path and the prompt has drifted from it.
pub fn drift(path: &Path, now: &str) -> Result<Option<(Problem, String)>, Problem> {
    if !path.exists() {
        return Ok(None);
    }
    let kept = read_text(path, SIZE)?;
    let (old, new): (Vec<_>, Vec<_>) = (
        kept.trim_end().lines().map(str::trim_end).collect(),
        now.lines().collect(),
    );
    if old == new {
        return Ok(None);
    }
    let first = old
        .iter()
        .zip(&new)
        .take_while(|(old, new)| old == new)
        .count();
    let step = new[..new.len().min(first + 1)]
        .iter()
        .rev()
        .find_map(|line| line.strip_prefix("== ")?.split(':').next());
    let message = format!(
        "the prompt differs from its transcript, first at {}",
        step.unwrap_or("the top")
    );
    let problem = Problem::new(Rule::TranscriptDrift, message).at(path, Some(first as u32 + 1));

    let kept = old.join("\n") + "\n";
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(kept.as_str(), now);
    let diff = diff.unified_diff().context_radius(3).to_string();
    let mut lines: Vec<_> = diff.lines().map(str::to_owned).collect();
    if lines.len() > MOST_DIFF_LINES {
        let more = format!(
            "… and {} more",
            words::counted(lines.len() - MOST_DIFF_LINES, "line")
        );
        lines.splice(MOST_DIFF_LINES.., [more]);
    }
    Ok(Some((
        problem.hint("if the change is meant, run `cutline check --update` and commit the result"),
        lines.join("\n"),
    )))
}
