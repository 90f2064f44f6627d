//! The findings of a call: those that pay, each at the author's line.

use super::findings::{Finding, Findings, Occurrence};
use super::findings_in;
use crate::agent::call::cause::place_of_difference;
use crate::base::diff::shared_start;
use crate::base::{Place, Problem, Rule, limits};
use crate::billing::segment::SegmentKind;
use crate::billing::{Counter, Ledger};
use crate::script::Kind;
use crate::timeline::{Part, Timeline};

/// The place of the one finding that is not within a call.
const BETWEEN_CALLS: &str = "static region";

/// The ledger is from a cold start, as a log's is.
pub fn find(timeline: &Timeline, ledger: &Ledger, counter: &mut Counter) -> Findings {
    let requests: Vec<_> = ledger.sent().take(limits::REQUESTS_WITH_FINDINGS).collect();
    let of_the_first = Some(requests.len()).filter(|first| *first < ledger.requests.len());
    let mut findings = Findings {
        of_the_first,
        ..findings_in(requests, counter)
    };
    findings
        .list
        .retain(|finding| finding.pays() || finding.rule == Rule::BadText);
    let priced_together = findings.list.len();
    findings.list.retain(|finding| {
        !timeline.config.allow.contains(&finding.rule) && is_the_authors(finding, timeline, ledger)
    });
    // The sum is that of all the remedies that pay, so it holds only while they are all listed.
    if findings.list.len() < priced_together.max(2) {
        findings.saving_together = None;
    }
    for finding in &mut findings.list {
        finding.source = source_of(finding, timeline, ledger);
        // An author chooses the layout, and cannot move the view in any other way.
        if !timeline.is_captured() && finding.remedy == "put view after the history" {
            finding.remedy =
                "put the view after the history, as the `regions` layout does".to_owned();
        }
    }
    findings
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
fn is_the_authors(finding: &Finding, timeline: &Timeline, ledger: &Ledger) -> bool {
    let follows_a_switch = |occurrence: &Occurrence| {
        let entry = ledger.request(occurrence.request);
        let before = entry.compared_with.map(|index| ledger.request(index));
        let steps = before.map_or(0, |before| before.exchange.step + 1)..=entry.exchange.step;
        steps
            .into_iter()
            .any(|step| timeline.frames[step].kind == Kind::Channel)
    };
    match finding.rule {
        _ if timeline.is_captured() => true,
        Rule::UnmarkedTail => false,
        Rule::ContextFirst => !finding.occurrences.iter().all(follows_a_switch),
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
    match (
        finding.rule,
        segment.map(|segment| (segment.part, &segment.kind)),
    ) {
        (Rule::BelowMinimum, _) => timeline.knowledge_place.clone(),
        (Rule::Expired, _) => timeline.script.place_of(step_of(Kind::Wait)?),
        (Rule::HistoryRewritten, _) => timeline
            .script
            .place_of(step_of(Kind::Collapse).unwrap_or(step)),
        (_, Some((_, SegmentKind::Definition { name }))) => timeline.agent.tool(name)?.place(),
        (Rule::Clock | Rule::ContextFirst, Some((Part::Block(name), _))) => {
            let texts = [step, step_before].map(|step| &*timeline.frames[step].blocks[name]);
            place_of_difference(name, texts, &timeline.agent_file, &timeline.files)
        }
        (_, Some((Part::System, _))) => {
            let [text, before] =
                [step, step_before].map(|step| &timeline.frames[step].blocks[Part::System]);
            // A value has no line of its own, and the words that lead up to it do.
            let differs_at = shared_start(&text.text, &before.text).len();
            let quoted = occurrence
                .difference
                .as_ref()
                .and_then(|quote| text.text.find(quote.after.trim_matches('…')));
            let at = if differs_at < text.text.len() {
                differs_at
            } else {
                quoted?
            };
            let earlier = text
                .spans
                .iter()
                .rev()
                .filter(|span| span.range.start <= at);
            earlier
                .chain(&text.spans)
                .find_map(|span| span.place.clone())
        }
        // The layout decides the rest, and no line of the author's.
        _ => None,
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
        problem
            .hint(format!("{}: that {}{when}", self.remedy, self.verdict()))
            .as_note()
    }

    /// Whether a rule that reads the source has said the same.
    pub fn is_said_by(&self, problem: &Problem) -> bool {
        match (self.rule, problem.rule) {
            (Rule::Clock | Rule::ContextFirst, Rule::StaticChanged | Rule::UnstableRender) => {
                problem.place() == self.source
            }
            (ours, theirs) => ours == theirs,
        }
    }
}
