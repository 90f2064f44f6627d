//! What the page knows of each step. `assets/report/data.ts` has the same shapes.

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;

use super::Report;
use super::edit::{BlockEdit, edits};
use super::mask::Mask;
use super::measure::Measure;
use super::problem::ProblemOnPage;
use super::request::RequestOnPage;
use crate::base::words;
use crate::script::{Action, BlockName, Channel, Kind, Medium};
use crate::timeline::{Part, State, Timeline};

/// Enough for any spoken turn. The history has the whole of a longer one.
const GIST_CELLS: usize = 400;
/// A list that grows at every step would otherwise be stored at every length.
const VALUE_CELLS: usize = 120;
/// Of the messages that a request adds. The history has the rest.
const MOST_MESSAGES: usize = 3;

#[derive(Serialize)]
pub struct StepOnPage {
    kind: Kind,
    /// What kind of step it is, in words.
    happening: &'static str,
    gist: String,
    /// Who says what, for a step that is only a request.
    messages: Vec<(&'static str, String)>,
    conversation: usize,
    /// Where a log has its request.
    line: Option<u32>,
    note: Option<String>,
    same_reply: bool,
    /// It is part of a real model's reply to a prompt that has changed since.
    outdated: bool,
    channel: Channel,
    medium: Medium,
    resent: Vec<Resent>,
    /// Places in the list of tools, if the tools were resent.
    open_tools: Option<Vec<usize>>,
    /// The items that the model reads, from the first to just past the last.
    history: [usize; 2],
    added: usize,
    /// The fields that changed, and their new values. A field that is gone has none.
    pub state: Vec<(String, Option<String>)>,
    stale: bool,
    pub requests: Vec<RequestOnPage>,
    problems: Vec<ProblemOnPage>,
}

#[derive(Serialize)]
struct Resent {
    part: &'static str,
    why: String,
    text_changed: bool,
    edits: Vec<BlockEdit>,
}

/// `histories` has, for each step, the items of the page's history that the model reads.
pub fn steps(
    report: &Report,
    histories: &[Range<usize>],
    measure: Measure,
    mask: &Mask,
) -> Vec<StepOnPage> {
    let timeline = report.timeline;
    // Each part's masked text, as the page's script will have it after the step before.
    let mut shown: HashMap<Part, String> = HashMap::new();
    let mut steps = Vec::new();
    for (index, frame) in timeline.frames.iter().enumerate() {
        let sent = report
            .ledger
            .all_at(index)
            .filter(|entry| entry.number.is_some());
        let requests = sent.map(|entry| RequestOnPage::new(entry, timeline, measure, mask));
        let line = report
            .ledger
            .all_at(index)
            .find_map(|entry| entry.exchange.line);
        let mut resent_parts = Vec::new();
        for part in timeline.parts() {
            let shown = shown.entry(part).or_default();
            if timeline.is_resent(index, part) {
                resent_parts.push(resent(timeline, index, part, shown, mask));
            } else if frame.kind == Kind::Open {
                shown.clear();
            }
        }
        let newest = &frame.added[frame.added.len().saturating_sub(MOST_MESSAGES)..];
        let messages = newest.iter().filter(|_| line.is_some());
        let action = timeline.script.step(index).map(|step| &step.action);
        let problems = report.review.steps[index].iter();
        steps.push(StepOnPage {
            kind: frame.kind,
            happening: happening(frame.kind),
            gist: action.map(|action| gist(action, mask)).unwrap_or_default(),
            messages: messages
                .map(|item| (item.label(), words::clip(&mask.item(item), VALUE_CELLS)))
                .collect(),
            conversation: frame.conversation,
            line,
            note: timeline.script.note_of(index).map(|note| mask.text(note)),
            same_reply: frame.same_reply,
            outdated: frame.is_outdated,
            channel: frame.channel,
            medium: frame.medium,
            resent: resent_parts,
            open_tools: open_tools(timeline, index),
            history: [histories[index].start, histories[index].end],
            added: timeline.added_at(index).len(),
            state: changed_fields(timeline, index, mask),
            stale: frame.stale,
            requests: requests.collect(),
            problems: problems
                .map(|problem| ProblemOnPage::new(problem, mask))
                .collect(),
        });
    }
    steps
}

fn happening(kind: Kind) -> &'static str {
    match kind {
        Kind::Open => "The call opens",
        Kind::Caller => "Caller",
        Kind::Agent => "Agent",
        Kind::Tool => "The agent uses a tool",
        Kind::Recall => "Memory recalls",
        Kind::Search => "A search finds",
        Kind::Channel => "The call moves to",
        Kind::Claim => "A page claims the call",
        Kind::Event => "An event arrives",
        Kind::Set => "The state is set",
        Kind::Collapse => "The history is summed up",
        Kind::Wait => "Time passes",
        Kind::Hangup => "The call ends",
    }
}

fn gist(action: &Action, mask: &Mask) -> String {
    let gist = action.gist();
    let masked = match action {
        Action::Tool(_) => mask.tool_name(&gist),
        Action::Event { .. } => mask.event_name(&gist),
        Action::Set { set } => {
            Vec::from_iter(set.keys().map(|name| mask.field_name(name))).join(", ")
        }
        Action::Channel { .. } | Action::Wait { .. } => gist,
        _ => mask.text(&gist),
    };
    words::clip(&masked, GIST_CELLS)
}

fn open_tools(timeline: &Timeline, index: usize) -> Option<Vec<usize>> {
    let frame = &timeline.frames[index];
    if !frame.resent.contains(&BlockName::Tools) {
        return None;
    }
    let tools = &timeline.agent.tools;
    let is_open = |place: &usize| frame.open_tools.contains(&tools[*place].name);
    Some((0..tools.len()).filter(is_open).collect())
}

/// Texts are masked before they are compared, as a diff would cut a value into words.
fn resent(
    timeline: &Timeline,
    index: usize,
    part: Part,
    shown: &mut String,
    mask: &Mask,
) -> Resent {
    let text_changed = timeline.text_changed(index, part);
    let mut changes = Vec::new();
    if text_changed {
        let masked = mask.block(part, &timeline.frames[index].blocks[part]);
        changes = edits(shown, &masked);
        *shown = masked;
    }
    // A reason has only the names of tools and fields.
    let mut why = timeline.why_resent(index, part).unwrap_or_default();
    let mut fields = timeline.frames[index].state.fields();
    if fields.any(|(name, _)| why.contains(name) && !mask.shows_field(name)) {
        why = "the state changed".to_owned();
    }
    Resent {
        part: part.name(),
        why: words::printable(&why).into_owned(),
        text_changed,
        edits: changes,
    }
}

fn changed_fields(timeline: &Timeline, index: usize, mask: &Mask) -> Vec<(String, Option<String>)> {
    let empty = State::default();
    let now = &timeline.frames[index].state;
    let before = timeline
        .before(index)
        .map_or(&empty, |before| &before.state);
    let mut fields = Vec::new();
    for name in now.differences_from(before) {
        let value = now.get(name).map(|value| mask.field_value(name, value));
        fields.push((
            mask.field_name(name),
            value.map(|value| words::clip(&value, VALUE_CELLS)),
        ));
    }
    fields
}
