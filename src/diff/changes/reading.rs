//! All that the model reads in a call, as lines: what transcripts keep, and what changes are found in.

use std::ops::Range;
use std::sync::Arc;

use regex::Regex;
use serde_json::{Value, json};

use crate::base::diff::line_ranges;
use crate::base::{Place, words};
use crate::files::call_file::spaced;
use crate::script::BlockName;
use crate::timeline::{Item, Part, PieceKind, Text, Timeline, Tool};

/// What stands in the place of masked text. It has no letter, so that no mask matches it again.
const MASKED: &str = "•••";
const WIDEST_TITLE: usize = 80;

/// What the model reads in one call, step by step.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub steps: Vec<StepReading>,
}

/// What is new to the model at one step.
#[derive(Clone, Debug, Default)]
pub struct StepReading {
    /// The step's kind and gist, such as `tool findSlots`.
    pub title: String,
    /// The topics that this step changed, and what it added to the history.
    pub topics: Vec<(Topic, Vec<Line>)>,
}

/// What a line is a part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Definitions,
    Block(BlockName),
    /// The system text or the tail of an app's request.
    Captured(Part),
    /// One line, with the tools that are open.
    OpenTools,
    History,
    /// The agent's code or data, where it is not known what part of a prompt that makes.
    Source,
}

/// One line of a prompt or of a source file, without what steers a terminal.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub text: String,
    /// The author's line that made it.
    pub source: Option<Place>,
    /// Every line of the author's that took part in it.
    pub places: Vec<Place>,
    /// The bytes that were put in from the state, where that is known.
    pub values: Vec<Range<usize>>,
    /// Its line in a transcript, if it was read from one.
    pub kept_at: Option<u32>,
}

impl Topic {
    /// In the order of a request.
    pub const ALL: [Topic; 9] = [
        Topic::Definitions,
        Topic::Captured(Part::System),
        Topic::Block(BlockName::Identity),
        Topic::Block(BlockName::Knowledge),
        Topic::OpenTools,
        Topic::Block(BlockName::Tools),
        Topic::History,
        Topic::Block(BlockName::View),
        Topic::Captured(Part::Tail),
    ];

    /// The part of the prompt that it belongs to, as users know it.
    pub fn part(self) -> &'static str {
        match self {
            Topic::Definitions => "definitions",
            Topic::Block(name) => name.into(),
            Topic::Captured(part) => part.name(),
            Topic::OpenTools => BlockName::Tools.into(),
            Topic::History => "history",
            Topic::Source => "source",
        }
    }

    /// Its place in a request.
    pub fn position(self) -> Option<usize> {
        Topic::ALL.iter().position(|topic| *topic == self)
    }
}

impl StepReading {
    pub fn lines_of(&self, topic: Topic) -> Option<&[Line]> {
        let found = self.topics.iter().find(|(own, _)| *own == topic);
        found.map(|(_, lines)| lines.as_slice())
    }
}

impl Reading {
    pub fn of(timeline: &Timeline) -> Reading {
        let steps = (0..timeline.frames.len()).map(|index| step_reading(timeline, index));
        Reading {
            steps: steps.collect(),
        }
    }

    /// Blanks whatever the patterns match, a line at a time.
    pub fn masked(mut self, masks: &[Regex]) -> Reading {
        for mask in masks {
            for step in &mut self.steps {
                step.title = mask.replace_all(&step.title, MASKED).into_owned();
                let lines = step.topics.iter_mut().flat_map(|(_, lines)| lines);
                for line in lines.filter(|line| mask.is_match(&line.text)) {
                    line.text = mask.replace_all(&line.text, MASKED).into_owned();
                    line.values.clear();
                }
            }
        }
        self
    }
}

impl Line {
    pub fn new(text: &str, source: Option<Place>) -> Line {
        Line {
            text: words::printable(text).trim_end().to_owned(),
            source,
            ..Line::default()
        }
    }
}

fn step_reading(timeline: &Timeline, index: usize) -> StepReading {
    let frame = &timeline.frames[index];
    let mut topics = Vec::new();
    for topic in Topic::ALL {
        let lines = match topic {
            Topic::Definitions if timeline.text_changed(index, Part::Definitions) => {
                block_lines(&frame.blocks[Part::Definitions])
            }
            Topic::Captured(part) if timeline.text_changed(index, part) => {
                block_lines(&frame.blocks[part])
            }
            Topic::Definitions if index == 0 && !timeline.is_captured() => timeline
                .agent
                .tools
                .iter()
                .flat_map(definition_lines)
                .collect(),
            Topic::Block(name) if timeline.text_changed(index, name) => {
                block_lines(&frame.blocks[name])
            }
            Topic::OpenTools if frame.resent.contains(&BlockName::Tools) => {
                vec![Line::new(
                    &format!("open: {}", frame.open_tools.join(", ")),
                    None,
                )]
            }
            Topic::History => timeline
                .added_at(index)
                .iter()
                .flat_map(|item| item_lines(item, timeline))
                .chain(
                    timeline
                        .handoff_at(index)
                        .map(|speaker| Line::new(&format!("handoff to {speaker}"), None)),
                )
                .collect(),
            _ => continue,
        };
        // A block that has become empty is news, and a step that adds nothing is not.
        if !lines.is_empty()
            || !(topic == Topic::History || (topic == Topic::Definitions && index == 0))
        {
            topics.push((topic, lines));
        }
    }
    let gist = timeline.script.step(index).map(|step| step.action.gist());
    let title = format!(
        "{} {}",
        frame.kind,
        words::clip(&gist.unwrap_or_default(), WIDEST_TITLE)
    );
    StepReading {
        title: title.trim_end().to_owned(),
        topics,
    }
}

fn block_lines(block: &Arc<Text>) -> Vec<Line> {
    let mut lines = Vec::new();
    for range in line_ranges(&block.text) {
        let spans = block.spans_in(range.clone());
        let source = spans.iter().find_map(|span| span.place.clone());
        let mut line = Line::new(&block.text[range.clone()], source);
        line.places = spans.iter().filter_map(|span| span.place.clone()).collect();
        line.places.dedup();
        // Once a character has been made printable, the offsets no longer hold.
        if line.text == block.text[range.clone()] {
            for value in spans.iter().filter(|span| span.kind != PieceKind::Literal) {
                let start = value.range.start.max(range.start);
                let end = value.range.end.min(range.end);
                line.values.push(start - range.start..end - range.start);
            }
        }
        lines.push(line);
    }
    lines
}

/// The description, a line for each parameter, and the rest of the schema where it is unusual.
fn definition_lines(tool: &Tool) -> Vec<Line> {
    let name = &tool.name;
    let mut text = format!("{name}: {}", tool.description);
    for (parameter, schema, is_required) in tool.parameters() {
        let optional = if is_required { "" } else { "?" };
        text += &format!("\n{name}({parameter}{optional}): {}", spaced(schema));
    }
    let mut rest = tool.schema.as_object().cloned().unwrap_or_default();
    rest.retain(|key, _| key != "properties" && key != "required");
    let rest = Value::Object(rest);
    if rest != json!({ "type": "object", "additionalProperties": false }) {
        text += &format!("\n{name} takes {}", spaced(&rest));
    }
    text.lines()
        .map(|line| Line::new(line, tool.place()))
        .collect()
}

fn item_lines(item: &Item, timeline: &Timeline) -> Vec<Line> {
    let (text, source) = match item {
        Item::ToolResult { name, text, .. } => {
            let source = timeline.agent.tool(name).and_then(Tool::place);
            (format!("{} of {name}: {text}", item.label()), source)
        }
        _ => (format!("{}: {}", item.label(), item.body()), None),
    };
    text.lines()
        .map(|line| Line::new(line, source.clone()))
        .collect()
}
