//! A transcript's text. Version 2 is version 1 with the definitions and the history added.

use std::path::Path;

use crate::base::{Problem, words};
use crate::diff::changes::{Line, Reading, StepReading, Topic};
use crate::script::BlockName;
use crate::timeline::Part;

pub const VERSION: u32 = 2;
const HEADER: &str = "cutline transcript, version ";

pub fn write(reading: &Reading) -> String {
    let mut lines = vec![format!("{HEADER}{VERSION}")];
    for (index, step) in reading.steps.iter().enumerate() {
        lines.push(format!("\n== step {index}: {}", step.title));
        for (topic, text) in &step.topics {
            match topic {
                // The open tools come first, and their heading serves the block too.
                Topic::Block(BlockName::Tools) | Topic::Source => {}
                Topic::Definitions | Topic::History => lines.push(format!("-- {}", topic.part())),
                Topic::Block(_) | Topic::Captured(_) | Topic::OpenTools => {
                    lines.push(format!("-- {} resent", topic.part()))
                }
            }
            let margin = if *topic == Topic::OpenTools { "" } else { "| " };
            lines.extend(
                text.iter()
                    .map(|line| format!("{margin}{}", line.text).trim_end().to_owned()),
            );
        }
    }
    lines.join("\n") + "\n"
}

/// Whether the file has the heading of a transcript, in a version up to ours. A merge may have left marks above it.
pub fn is_known(file: &[u8]) -> bool {
    let (text, ..) = encoding_rs::UTF_8.decode(file);
    let mut lines = text.lines().map(str::trim_end);
    lines
        .find(|line| !line.is_empty() && !line.starts_with("<<<<<<<"))
        .and_then(|line| line.strip_prefix(HEADER)?.parse::<u32>().ok())
        .is_some_and(|version| version <= VERSION)
}

/// The reading that a transcript holds, and the version of its format.
pub fn read(path: &Path, text: &str) -> Result<(Reading, u32), Problem> {
    let unreadable = |number: u32, cause: String| {
        Problem::bad_file(path, Some(number), cause)
            .hint("`cutline check --update` writes the transcript anew")
    };
    let mut lines = (1..)
        .zip(text.lines().map(str::trim_end))
        .filter(|(_, line)| !line.is_empty());
    let version = lines
        .next()
        .and_then(|(_, line)| line.strip_prefix(HEADER)?.parse().ok());
    let version = version.ok_or_else(|| {
        Problem::bad_file(path, Some(1), "this is not a transcript")
            .hint("move it away, and `cutline check --update` writes one")
    })?;
    if version > VERSION {
        let message =
            format!("this transcript is of version {version}, and the newest known is {VERSION}");
        return Err(
            Problem::bad_file(path, Some(1), message).hint("a newer cutline may have written it")
        );
    }

    let mut reader = Reader::default();
    for (number, line) in lines {
        if reader.take(line, number).is_none() {
            return Err(unreadable(
                number,
                format!(
                    "a transcript has no such line here: {}",
                    words::clip(line, 60)
                ),
            ));
        }
    }
    Ok((reader.reading, version))
}

#[derive(Default)]
struct Reader {
    reading: Reading,
    /// What the last heading named.
    topic: Option<Topic>,
}

impl Reader {
    /// `None` if the line cannot stand here.
    fn take(&mut self, line: &str, number: u32) -> Option<()> {
        if let Some(heading) = line.strip_prefix("== step ") {
            let title = heading.split_once(": ")?.1.to_owned();
            self.reading.steps.push(StepReading {
                title,
                topics: Vec::new(),
            });
            self.topic = None;
            return Some(());
        }
        let topics = &mut self.reading.steps.last_mut()?.topics;
        if let Some(heading) = line.strip_prefix("-- ") {
            let topic = match heading {
                "definitions" => Topic::Definitions,
                "history" => Topic::History,
                "system resent" => Topic::Captured(Part::System),
                "tail resent" => Topic::Captured(Part::Tail),
                _ => Topic::Block(heading.strip_suffix(" resent")?.parse().ok()?),
            };
            self.topic = Some(topic);
            // The tools block is resent with no text when only its open tools change.
            if topic != Topic::Block(BlockName::Tools) {
                topics.push((topic, Vec::new()));
            }
            return Some(());
        }
        let (topic, text) = match line.strip_prefix('|') {
            Some(text) => (self.topic?, text.strip_prefix(' ').unwrap_or(text)),
            None => (
                Topic::OpenTools,
                Some(line).filter(|line| line.starts_with("open:"))?,
            ),
        };
        if topics.last().is_none_or(|(last, _)| *last != topic) {
            topics.push((topic, Vec::new()));
        }
        topics.last_mut()?.1.push(Line {
            text: text.to_owned(),
            kept_at: Some(number),
            ..Line::default()
        });
        Some(())
    }
}
