//! The findings of a call: each at the author's line.

use jiff::tz::Offset;

use super::findings::{Finding, Findings, Occurrence};
use super::findings_in;
use super::source::{source_of_text, tool_of};
use crate::agent::call::cause::place_of_difference;
use crate::base::diff::shared_start;
use crate::base::{Place, Problem, Rule, limits};
use crate::billing::segment::SegmentKind;
use crate::billing::{Counter, Ledger};
use crate::script::{Action, Kind};
use crate::timeline::{Part, Text, Timeline};

/// The place of the one finding that is not within a call.
const BETWEEN_CALLS: &str = "static region";

/// The ledger is from a cold start, as a log's is.
pub fn find(timeline: &Timeline, ledger: &Ledger, counter: &mut Counter) -> Findings {
    let requests: Vec<_> = ledger.sent().take(limits::REQUESTS_WITH_FINDINGS).collect();
    let of_the_first = Some(requests.len()).filter(|first| *first < ledger.requests.len());
    let is_wanted = |rule: Rule, occurrences: &[Occurrence]| {
        !timeline.config.allow.contains(&rule)
            && is_the_authors(rule, occurrences, timeline, ledger)
    };
    let mut findings = Findings {
        of_the_first,
        ..findings_in(requests, start_of(timeline), &is_wanted, counter)
    };
    for finding in &mut findings.list {
        finding.source = source_of(finding, timeline, ledger);
    }
    findings
}

/// When the call opens on the agent's clock. A composed agent in Ruby, Python or Stof reads the real one, which no
/// `wait` moves.
fn start_of(timeline: &Timeline) -> Option<f64> {
    let ending = timeline.agent_file.extension().unwrap_or_default();
    if !timeline.is_captured() && ["rb", "py", "stof"].iter().any(|real| ending == *real) {
        return None;
    }
    let noon = Offset::UTC
        .to_timestamp(timeline.today.at(12, 0, 0, 0))
        .ok()?;
    Some(noon.as_second() as f64)
}

/// For a static region that differs from call to call. `ledger` is a warm one, and `shared` the same if it did not differ.
pub fn between_calls(timeline: &Timeline, ledger: &Ledger, shared: &Ledger) -> Option<Finding> {
    let cause = timeline.other_calls.problems.first()?;
    let saving = crate::billing::tidy(ledger.totals.cost? - shared.totals.cost?);
    let (ours, mended) = (ledger.sent().next()?, shared.sent().next()?);
    let is_lost = |part: &&Part| ours.bill.share(**part).read < mended.bill.share(**part).read;
    let part = [Part::Definitions]
        .iter()
        .chain(timeline.static_parts())
        .find(is_lost)?;
    let rule = match cause.rule {
        Rule::UnstableRender => Rule::Clock,
        _ => Rule::ContextFirst,
    };
    let finding = Finding {
        rule,
        occurrences: vec![Occurrence::of(0)],
        place: BETWEEN_CALLS.to_owned(),
        source: cause.place(),
        sentence: format!(
            "the static region differs from call to call, so a call that follows another finds nothing cached from {part} on"
        ),
        remedy: "move the text that changes into the view".to_owned(),
        saving: Some(saving),
        saving_with_others: None,
        tokens_saved: Some(shared.totals.read as i64 - ledger.totals.read as i64),
        approx: ledger.approx,
    };
    (finding.pays() && !timeline.config.allow.contains(&rule)).then_some(finding)
}

/// A composed agent's markers are its layout's, and its static text is meant to change with the channel.
fn is_the_authors(
    rule: Rule,
    occurrences: &[Occurrence],
    timeline: &Timeline,
    ledger: &Ledger,
) -> bool {
    let follows_a_switch = |occurrence: &Occurrence| {
        let entry = ledger.request(occurrence.request);
        let before = entry.compared_with.map(|index| ledger.request(index));
        let steps = before.map_or(0, |before| before.exchange.step + 1)..=entry.exchange.step;
        steps
            .into_iter()
            .any(|step| timeline.frames[step].kind == Kind::Channel)
    };
    match rule {
        _ if timeline.is_captured() => true,
        Rule::UnmarkedTail => false,
        Rule::ContextFirst => !occurrences.iter().all(follows_a_switch),
        _ => true,
    }
}

fn source_of(finding: &Finding, timeline: &Timeline, ledger: &Ledger) -> Option<Place> {
    let occurrence = &finding.occurrences[0];
    let entry = ledger.request(occurrence.request);
    let step = entry.exchange.step;
    let step_before = entry
        .compared_with
        .map_or(0, |index| ledger.request(index).exchange.step);
    let step_of = |kind| (step_before..=step).rfind(|step| timeline.frames[*step].kind == kind);
    let segment = occurrence
        .segment
        .and_then(|index| entry.sent.request.segment(index));
    let by_clue = || {
        let clue = occurrence.clue.as_deref()?;
        // Text that is lost is in an earlier frame.
        let frames = [step, step_before, 0].map(|step| &timeline.frames[step]);
        let mut texts = frames
            .into_iter()
            .flat_map(|frame| timeline.parts().map(|part| &frame.blocks[part]));
        texts
            .find_map(|text| place_near(text, text.text.find(clue)? + clue.len().checked_sub(1)?))
            .or_else(|| source_of_text(clue, timeline))
    };
    match (
        finding.rule,
        segment.map(|segment| (segment.part, &segment.kind)),
    ) {
        (Rule::BelowMinimum, _) => timeline.knowledge_place.clone(),
        (Rule::Expired, _) => timeline.script.place_of(step_of(Kind::Wait)?),
        (Rule::HistoryRewritten, _) => by_clue().or_else(|| {
            let step = step_of(Kind::Collapse).unwrap_or(step);
            timeline.script.place_of(step)
        }),
        (_, Some((_, SegmentKind::Result { .. }))) => {
            source_of_result(tool_of(&entry.sent.request, segment?)?, step, timeline)
        }
        (_, Some((_, SegmentKind::Definition { name }))) => timeline.agent.tool(name)?.place(),
        (Rule::Clock | Rule::ContextFirst, Some((Part::Block(name), _))) => {
            let texts = [step, step_before].map(|step| &*timeline.frames[step].blocks[name]);
            place_of_difference(name, texts, &timeline.agent_file, &timeline.files)
        }
        (_, Some((Part::System, _))) if occurrence.clue.is_none() => {
            let [text, before] =
                [step, step_before].map(|step| &timeline.frames[step].blocks[Part::System]);
            place_near(text, shared_start(&text.text, &before.text).len())
        }
        // With no clue, the layout or the framework decides it, and no line of the author's.
        _ => by_clue(),
    }
}

/// A value has no line of its own, and the words that lead up to it do.
fn place_near(text: &Text, at: usize) -> Option<Place> {
    let earlier = text
        .spans
        .iter()
        .rev()
        .filter(|span| span.range.start <= at);
    earlier
        .chain(&text.spans)
        .find_map(|span| span.place.clone())
}

/// The tool's own line, unless the call gives the result. `step` is that of the first request to have it.
fn source_of_result(tool: &str, step: usize, timeline: &Timeline) -> Option<Place> {
    let scripted = (0..=step)
        .rev()
        .find_map(|step| match &timeline.script.step(step)?.action {
            Action::Tool(call) if call.name == tool => Some(call.result.is_some().then_some(step)),
            _ => None,
        });
    match scripted.flatten() {
        Some(step) => timeline.script.place_of(step),
        None => timeline.agent.tool(tool)?.place(),
    }
}

impl Finding {
    /// Whether it is priced for a call that follows another, and not from a cold start.
    pub fn is_between_calls(&self) -> bool {
        self.place == BETWEEN_CALLS
    }

    /// The finding among a call's problems.
    pub fn as_note(&self) -> Problem {
        let problem = Problem::new(self.rule, &self.sentence).or_at(self.source.as_ref());
        let when = if self.is_between_calls() {
            " in a call that follows another"
        } else {
            ""
        };
        let hint = match self.pays() {
            true => format!("{}: that {}{when}", self.remedy, self.verdict()),
            false => self.remedy.clone(),
        };
        problem.hint(hint).as_note()
    }

    /// Whether a rule that reads the source has said the same.
    pub fn is_said_by(&self, problem: &Problem) -> bool {
        match (self.rule, problem.rule) {
            (Rule::Clock | Rule::ContextFirst, Rule::StaticChanged | Rule::UnstableRender) => {
                problem.place() == self.source
            }
            (Rule::BadText, Rule::BadText) => problem.place() == self.source,
            (ours, theirs) => ours == theirs,
        }
    }
}
