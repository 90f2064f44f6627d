//! What the page knows of each step. `assets/report/data.ts` has the same shapes.

use serde::Serialize;

use super::edit::{Edit, edits};
use super::mask::Mask;
use crate::base::{Problem, Rule, Severity, words};
use crate::billing::{Cause, Ledger, Part};
use crate::call::{State, Timeline};
use crate::check::Review;
use crate::script::{BlockName, Channel, Kind, Medium};

const GIST_CELLS: usize = 140;
/// A list that grows at every step would otherwise be stored at every length.
const VALUE_CELLS: usize = 120;

const PARTS: [Part; 6] = [
    Part::Definitions,
    Part::Block(BlockName::Identity),
    Part::Block(BlockName::Knowledge),
    Part::Block(BlockName::Tools),
    Part::History,
    Part::Block(BlockName::View),
];

#[derive(Serialize)]
pub struct Step {
    kind: Kind,
    gist: String,
    note: Option<String>,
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
    request: Option<Request>,
    problems: Vec<Finding>,
}

#[derive(Serialize)]
struct Resent {
    block: BlockName,
    why: String,
    text_changed: bool,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Request {
    number: usize,
    total: u64,
    read: u64,
    written: u64,
    fresh: u64,
    cost: Option<f64>,
    cost_uncached: Option<f64>,
    /// The same two, as every command prints them.
    shown_costs: [String; 2],
    /// Each part's name, and its tokens read, written and at the full price.
    parts: Vec<(&'static str, u64, u64, u64)>,
    miss: Option<Miss>,
}

#[derive(Serialize)]
struct Miss {
    cause: Cause,
    sentence: String,
    before: Option<String>,
    after: Option<String>,
}

#[derive(Serialize)]
struct Finding {
    rule: Rule,
    severity: Severity,
    message: String,
    hint: Option<String>,
    place: Option<String>,
}

pub fn steps(timeline: &Timeline, ledger: &Ledger, review: &Review, mask: &Mask) -> Vec<Step> {
    let (_, ranges) = timeline.all_items();
    let mut shown: [String; 4] = Default::default();
    let steps = timeline.frames.iter().enumerate().map(|(index, frame)| {
        let gist = timeline
            .script
            .step(index)
            .map(|step| mask.text(&step.action.gist()))
            .unwrap_or_default();
        let tools = timeline.agent.tools.iter().enumerate();
        let open_tools = tools
            .filter(|(_, tool)| frame.open_tools.contains(&tool.name))
            .map(|(place, _)| place);
        let resend =
            |&name: &BlockName| resent(timeline, index, name, &mut shown[name as usize], mask);
        Step {
            kind: frame.kind,
            gist: words::clip(&gist, GIST_CELLS),
            note: timeline.script.note_of(index).map(|note| mask.text(note)),
            channel: frame.channel,
            medium: frame.medium,
            resent: frame.resent.iter().map(resend).collect(),
            open_tools: frame
                .resent
                .contains(&BlockName::Tools)
                .then(|| open_tools.collect()),
            history: [ranges[index].start, ranges[index].end],
            added: timeline.added_at(index).len(),
            state: changed_fields(timeline, index, mask),
            stale: frame.stale,
            request: request(ledger, index, mask),
            problems: review.steps[index]
                .iter()
                .map(|problem| finding(problem, mask))
                .collect(),
        }
    });
    steps.collect()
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
    let old = text_changed.then(|| {
        std::mem::replace(
            shown,
            mask.block(block, &timeline.frames[index].blocks[block]),
        )
    });
    Resent {
        block,
        why: mask.name(&timeline.why_resent(index, block).unwrap_or_default()),
        text_changed,
        edits: old.map(|old| edits(&old, shown)).unwrap_or_default(),
    }
}

fn changed_fields(timeline: &Timeline, index: usize, mask: &Mask) -> Vec<(String, Option<String>)> {
    let (now, empty) = (&timeline.frames[index].state, State::default());
    let before = timeline
        .before(index)
        .map_or(&empty, |before| &before.state);
    let gone = before
        .fields()
        .map(|(name, _)| name)
        .filter(|name| now.get(name).is_none());
    let shown = |name| {
        now.get(name)
            .map(|value| words::clip(&mask.field(name, value), VALUE_CELLS))
    };
    now.changed_since(before)
        .chain(gone)
        .map(|name| (mask.name(name), shown(name)))
        .collect()
}

fn request(ledger: &Ledger, index: usize, mask: &Mask) -> Option<Request> {
    let entry = &ledger.steps[index];
    let (number, bill) = (entry.number?, &entry.bill);
    let shares = PARTS
        .into_iter()
        .map(|part| bill.share(part))
        .filter(|share| share.total() > 0);
    Some(Request {
        number,
        total: bill.total,
        read: bill.read,
        written: bill.written,
        fresh: bill.fresh,
        cost: bill.cost,
        cost_uncached: bill.cost_uncached,
        shown_costs: [bill.cost, bill.cost_uncached].map(|cost| ledger.model.cost(cost)),
        parts: shares
            .map(|share| (share.part.name(), share.read, share.written, share.fresh))
            .collect(),
        miss: bill.miss.as_ref().map(|miss| Miss {
            cause: miss.cause,
            sentence: miss.sentence(),
            before: miss.before.as_deref().map(|text| mask.text(text)),
            after: miss.after.as_deref().map(|text| mask.text(text)),
        }),
    })
}

fn finding(problem: &Problem, mask: &Mask) -> Finding {
    // The folders of the writer's machine are nothing to the reader.
    let file = problem
        .file
        .as_ref()
        .and_then(|file| file.file_name())
        .map(|name| mask.name(&name.to_string_lossy()));
    Finding {
        rule: problem.rule,
        severity: problem.severity,
        message: mask.text(&problem.message),
        hint: problem.hint.as_deref().map(|hint| mask.text(hint)),
        place: file.map(|file| {
            problem
                .line
                .map_or(file.clone(), |line| format!("{file}:{line}"))
        }),
    }
}
