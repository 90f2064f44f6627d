//! One agent's calls before and after: the changes, the bills, and the static cache.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::base::{Base, BaseAgent, slug_of};
use super::changes::{Change, Changes, Reading, Topic, source_of_change};
use super::gates::BothSides;
use super::source;
use crate::agent::call::PlayOptions;
use crate::base::{Cancel, Problem, words};
use crate::billing::{Ledger, Model, Overrides, Totals};
use crate::files::agent::AgentFile;
use crate::script::BlockName;
use crate::simulate::{Figures, Simulation, keep_traffic};
use crate::timeline::{Frame, Layout, Part};

/// What has become of one agent since the base.
pub struct Comparison {
    pub agent: String,
    /// The agent's file, or where it was.
    pub file: PathBuf,
    /// Its file at the base, if it was there.
    pub base_file: Option<PathBuf>,
    pub status: Status,
    /// Those that the calls show come first, and then the edits that none does.
    pub changes: Vec<Change>,
    pub before: Option<CallsBill>,
    pub after: Option<CallsBill>,
    /// The first calls after a deploy find nothing cached.
    pub static_cache_lost: bool,
    /// The base was given the states that today's hooks and tools left.
    pub shares_outcomes: bool,
    /// What could not be compared, in sentences. With any of these, no cost is known to be within a limit.
    pub gaps: BTreeSet<String>,
    /// What else the reader should know before trusting the rest, in sentences.
    pub caveats: Vec<String>,
}

/// Which of the two sides have the agent.
#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Compared,
    Added,
    Removed,
    Renamed { from: String },
    BaseFailed(Problem),
}

/// The bill of an agent's traffic on one side.
#[derive(Serialize)]
pub struct CallsBill {
    #[serde(serialize_with = "name_of")]
    pub model: Arc<Model>,
    /// An app has none.
    pub layout: Option<Layout>,
    pub calls: usize,
    #[serde(flatten)]
    pub totals: Totals,
    /// Input and output, for 1,000 calls like these.
    pub cost_all_per_1000: Option<f64>,
}

/// Plays each of today's calls on the base too. They come with their names, and must have bills.
pub fn compare(
    base: &mut Base,
    agent: &AgentFile,
    calls: &[(String, Simulation)],
    options: &PlayOptions,
    overrides: &Overrides,
) -> Comparison {
    let mut comparison = Comparison::of(&agent.file, Status::Added);
    comparison.agent = words::printable(&agent.slug).into_owned();
    comparison.after = CallsBill::of(calls.iter().map(|(_, today)| today));
    let Some(mut then) = base.counterpart(agent) else {
        if let Some(gap) = base.gap_at(&agent.file) {
            comparison.status = Status::BaseFailed(Problem::usage(gap));
        }
        return comparison;
    };
    comparison.base_file = Some(then.file.clone());
    comparison.status = if then.file.parent() == agent.file.parent() {
        Status::Compared
    } else {
        Status::Renamed { from: then.slug() }
    };
    if let Err(problem) = comparison.play_base(base, &mut then, agent, calls, options, overrides) {
        comparison.status = Status::BaseFailed(problem);
    }
    comparison
}

impl Comparison {
    pub fn of(agent_file: &Path, status: Status) -> Comparison {
        Comparison {
            agent: slug_of(agent_file),
            file: agent_file.to_owned(),
            base_file: None,
            status,
            changes: Vec::new(),
            before: None,
            after: None,
            static_cache_lost: false,
            shares_outcomes: false,
            gaps: BTreeSet::new(),
            caveats: Vec::new(),
        }
    }

    /// Whether all that the agent reads was compared.
    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty() && !matches!(self.status, Status::BaseFailed(_))
    }

    /// By how many percent the cost has risen, or the tokens where a model has no price.
    pub fn increase(&self) -> Option<f64> {
        let (before, after) = (&self.before.as_ref()?.totals, &self.after.as_ref()?.totals);
        let tokens = |totals: &Totals| (totals.total + totals.output.unwrap_or_default()) as f64;
        let (before, after) = before
            .cost_all
            .zip(after.cost_all)
            .unwrap_or((tokens(before), tokens(after)));
        Some(if before == after {
            0.0
        } else {
            (after / before - 1.0) * 100.0
        })
    }

    fn play_base(
        &mut self,
        base: &mut Base,
        base_agent: &mut BaseAgent,
        agent: &AgentFile,
        calls: &[(String, Simulation)],
        options: &PlayOptions,
        overrides: &Overrides,
    ) -> Result<(), Problem> {
        let mut earlier = Vec::new();
        for (_, today) in calls {
            earlier.push(base.simulate(
                base_agent,
                today,
                options,
                Some(overrides),
                &Cancel::default(),
            )?);
        }
        self.before = CallsBill::of(earlier.iter());

        let mut topics = Topic::ALL.to_vec();
        topics.retain(|topic| *topic != Topic::OpenTools);
        let mut changes = Changes::default();
        let mut sides: Vec<BothSides> = Vec::new();
        for ((name, today), then) in calls.iter().zip(&earlier) {
            let masks = &today.timeline.config.masks.0;
            let [before, after] =
                [then, today].map(|side| Reading::of(&side.timeline).masked(masks));
            changes.add_call(name, &before, &after, &topics);
            sides.push((name.as_str(), [&*then.timeline, &*today.timeline]));
            self.shares_outcomes |= !today.outcomes.is_empty();
            self.static_cache_lost |= loses_static_cache(then, today);
            self.note_failed_views(name, "at the base", then);
            self.note_failed_views(name, "today", today);
        }
        self.changes = changes.finish();
        for change in &mut self.changes {
            let first = calls
                .iter()
                .find(|(name, _)| *name == change.showings[0].call);
            change.source = first.and_then(|(_, today)| source_of_change(change, &today.timeline));
        }
        let files = source::files_of(agent, sides.iter().map(|(_, [_, today])| *today));
        self.add_gates_and_edits(base, &files, &sides)?;
        self.note_gaps(base, &files, &sides);
        Ok(())
    }

    fn note_failed_views(&mut self, call: &str, when: &str, side: &Simulation) {
        if let Some(step) = side.timeline.frames.iter().position(|frame| frame.stale) {
            if side.outcomes.has_lost_state() {
                self.gaps.insert(format!("From step {step} of {call} the view reads what a hook or tool kept outside the agent's fields, so it could not be compared."));
                return;
            }
            self.gaps.insert(format!("The view fails {when} at step {step} of {call}, so an earlier view stands in for it."));
        }
    }
}

impl CallsBill {
    fn of<'s>(calls: impl Iterator<Item = &'s Simulation>) -> Option<CallsBill> {
        let mut calls: Vec<_> = calls.collect();
        keep_traffic(&mut calls, |call| &call.timeline.script);
        let ledgers: Vec<_> = calls
            .iter()
            .filter_map(|call| call.ledger.clone())
            .collect();
        let first = ledgers.first()?;
        Some(CallsBill {
            model: first.model.clone(),
            layout: first.layout,
            calls: ledgers.len(),
            totals: Ledger::sum(&ledgers),
            cost_all_per_1000: Figures::mean(ledgers).cost_all_per_1000,
        })
    }
}

/// Whether anything ahead of the history differs, to the byte, in what the two sides would send.
fn loses_static_cache(then: &Simulation, today: &Simulation) -> bool {
    let terms = |side: &Simulation| {
        side.ledger
            .as_ref()
            .map(|ledger| (ledger.model.name.clone(), ledger.layout.unwrap_or_default()))
    };
    if today.timeline.is_captured() {
        let mut frames = then.timeline.frames.iter().zip(&today.timeline.frames);
        let differs = |(then, today): (&Frame, &Frame)| {
            [Part::Definitions, Part::System]
                .iter()
                .any(|part| !then.blocks[*part].same_words(&today.blocks[*part]))
        };
        return terms(then) != terms(today) || frames.any(differs);
    }
    let definitions = |side: &Simulation| -> Vec<String> {
        let tools = side.timeline.agent.tools.iter();
        tools
            .map(|tool| format!("{} {} {}", tool.name, tool.description, tool.schema))
            .collect()
    };
    let layout = terms(today).map(|(_, layout)| layout).unwrap_or_default();
    let differs = |(then, today): (&Frame, &Frame)| {
        let block_differs = |name: BlockName| !then.blocks[name].same_words(&today.blocks[name]);
        BlockName::STATIC.into_iter().any(block_differs)
            || match layout {
                Layout::OnePrompt => block_differs(BlockName::View),
                Layout::OpenTools | Layout::OpenDefinitions => then.open_tools != today.open_tools,
                Layout::Regions | Layout::Pinecall => false,
            }
    };
    // Only what changed at a step is compared, as a long page is the same at nearly all of them.
    let frames = then.timeline.frames.iter().zip(&today.timeline.frames);
    let mut resending =
        frames.filter(|(then, today)| !then.resent.is_empty() || !today.resent.is_empty());
    terms(then) != terms(today) || definitions(then) != definitions(today) || resending.any(differs)
}

fn name_of<S: serde::Serializer>(model: &Arc<Model>, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&model.name)
}
