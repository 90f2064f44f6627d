//! Finds the author's line for text that no host has mapped, such as a docstring or a knowledge page.

use crate::base::{Place, limits};
use crate::billing::segment::{Segment, SegmentKind};
use crate::billing::weighed::WeighedRequest;
use crate::files::read::{line_at, read_text};
use crate::timeline::{Timeline, Tool};

/// Shorter text would be found all over the files.
const FEWEST_CHARACTERS: usize = 4;

/// How far above its function a tool's options may start.
const LONGEST_DECORATOR: usize = 12;

/// The first line of the agent's files that holds this text.
pub fn source_of_text(text: &str, timeline: &Timeline) -> Option<Place> {
    timeline.files.iter().find_map(|file| place_in(file, text))
}

/// The name of the tool that gave a result. Some APIs have it only on the call.
pub fn tool_of<'r>(request: &'r WeighedRequest, result: &'r Segment) -> Option<&'r str> {
    let SegmentKind::Result { id, name, .. } = &result.kind else {
        return None;
    };
    if !name.is_empty() {
        return Some(name);
    }
    request.segments().find_map(|call| match &call.kind {
        SegmentKind::Call { id: its, name } if its == id => Some(&**name),
        _ => None,
    })
}

pub fn place_in(file: &std::path::Path, text: &str) -> Option<Place> {
    let text = Some(text.trim())
        .filter(|text| text.chars().count() >= FEWEST_CHARACTERS && file.is_file())?;
    let source = read_text(file, limits::KNOWLEDGE).ok()?;
    Some(Place {
        file: file.into(),
        line: line_at(&source, source.find(text)?),
    })
}

/// Where the tool's gate is written: its `@tool`, or Ruby's `tool`. Without one, this is the tool's own line.
pub fn place_of_gate(tool: &Tool) -> Option<Place> {
    let own = tool.place()?;
    let source = read_text(&own.file, limits::SOURCE).unwrap_or_default();
    let up_to_it: Vec<&str> = source.lines().take(own.line as usize).collect();
    let opens_a_tool = |line: &&str| {
        let word = line.split([' ', '\t', '(']).find(|word| !word.is_empty());
        line.contains("@tool") || word == Some("tool")
    };
    let mut above = up_to_it.into_iter().rev().take(LONGEST_DECORATOR);
    let distance = above.position(|line| opens_a_tool(&line)).unwrap_or(0);
    Some(Place {
        line: own.line - distance as u32,
        ..own
    })
}
