//! What the page knows of each step. `assets/report/data.ts` has the same shapes.

use std::ops::Range;

use serde::Serialize;

use super::edit::{BlockEdit, edits};
use super::mask::Mask;
use super::page::Report;
use super::problem::ProblemOnPage;
use super::recorded::Answered;
use super::request::RequestOnPage;
use crate::base::words;
use crate::script::{Action, BlockName, Channel, Kind, Medium};
use crate::timeline::{State, Timeline};

/// Enough for any spoken turn. The history has the whole of a longer one.
const GIST_CELLS: usize = 400;
/// A list that grows at every step would otherwise be stored at every length.
const VALUE_CELLS: usize = 120;

#[derive(Serialize)]
pub struct StepOnPage {
    kind: Kind,
    /// What kind of step it is, in words.
    happening: &'static str,
    gist: String,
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
    state: Vec<(String, Option<String>)>,
    stale: bool,
    pub request: Option<RequestOnPage>,
    problems: Vec<ProblemOnPage>,
}

#[derive(Serialize)]
struct Resent {
    block: BlockName,
    why: String,
    text_changed: bool,
    edits: Vec<BlockEdit>,
}

/// `histories` has, for each step, the items of the page's history that the model reads.
pub fn steps(
    report: &Report,
    histories: &[Range<usize>],
    answered: &Answered,
    mask: &Mask,
) -> Vec<StepOnPage> {
    let timeline = report.timeline;
    // Each block's masked text, as the page's script will have it after the step before.
    let mut shown: [String; 4] = Default::default();
    let mut steps = Vec::new();
    for (index, frame) in timeline.frames.iter().enumerate() {
        let entry = report.ledger.at(index);
        let request = entry.number.map(|number| {
            let mut request = RequestOnPage::new(number, &entry.bill, &report.ledger.model, mask);
            request.recorded = answered.at(index);
            request
        });
        let mut resent_blocks = Vec::new();
        for &block in &frame.resent {
            resent_blocks.push(resent(
                timeline,
                index,
                block,
                &mut shown[block as usize],
                mask,
            ));
        }
        let action = timeline.script.step(index).map(|step| &step.action);
        let problems = report.review.steps[index].iter();
        steps.push(StepOnPage {
            kind: frame.kind,
            happening: happening(frame.kind),
            gist: action.map(|action| gist(action, mask)).unwrap_or_default(),
            note: timeline.script.note_of(index).map(|note| mask.text(note)),
            same_reply: frame.same_reply,
            outdated: frame.is_outdated,
            channel: frame.channel,
            medium: frame.medium,
            resent: resent_blocks,
            open_tools: open_tools(timeline, index),
            history: [histories[index].start, histories[index].end],
            added: timeline.added_at(index).len(),
            state: changed_fields(timeline, index, mask),
            stale: frame.stale,
            request,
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
    block: BlockName,
    shown: &mut String,
    mask: &Mask,
) -> Resent {
    let text_changed = timeline.text_changed(index, block);
    let mut changes = Vec::new();
    if text_changed {
        let masked = mask.block(block, &timeline.frames[index].blocks[block]);
        changes = edits(shown, &masked);
        *shown = masked;
    }
    // A reason has only the names of tools and fields.
    let mut why = timeline.why_resent(index, block).unwrap_or_default();
    let mut fields = timeline.frames[index].state.fields();
    if fields.any(|(name, _)| why.contains(name) && !mask.shows_field(name)) {
        why = "the state changed".to_owned();
    }
    Resent {
        block,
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
