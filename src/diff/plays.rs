//! Plays each of an agent's calls today and at the base.

use super::base::{Base, BaseAgent};
use super::changes::CallName;
use super::comparer::{Comparer, PlayedCall, Then};
use super::{Comparison, Status};
use crate::agent::call::PlayOptions;
use crate::agent::host::HostOptions;
use crate::base::{Cancel, Problem, words};
use crate::billing::Overrides;
use crate::files::agent::AgentFile;
use crate::files::call_file::CallFile;
use crate::files::project::{self, CallRef};
use crate::script::Script;
use crate::simulate::{Simulation, Simulator, side_by_side, threads_for};

/// How both sides are played and billed.
pub struct Terms {
    pub hosts: HostOptions,
    pub options: PlayOptions,
    pub overrides: Overrides,
}

/// An agent's calls, all of which can be read. Those that its author wrote come first.
pub struct Calls(Vec<(CallName, Source)>);

enum Source {
    Written(Box<Script>),
    /// There may be thousands, so each is read again at its turn.
    Imported(CallRef),
}

/// One thread's two sides.
struct Players<'t> {
    today: Simulator,
    base: Base,
    then: Option<BaseAgent>,
    /// Why the base does not load, once that is known.
    failure: Option<Problem>,
    terms: &'t Terms,
}

impl Calls {
    /// An agent with none gets an empty call.
    pub fn of(agent: &AgentFile) -> Result<Calls, Problem> {
        let mut calls = Vec::new();
        for (call, script) in project::each_call(agent) {
            let script = script?;
            let name = CallName {
                is_imported: script.is_imported(),
                name: call.name(Some(&script)).into(),
            };
            calls.push(match name.is_imported {
                true => (name, Source::Imported(call)),
                false => (name, Source::Written(Box::new(script))),
            });
        }
        if calls.is_empty() {
            calls.push((
                CallName::written("an empty call"),
                Source::Written(Box::default()),
            ));
        }
        calls.sort_by_key(|(name, _)| name.is_imported);
        Ok(Calls(calls))
    }

    pub fn count(&self) -> u64 {
        self.0.len() as u64
    }
}

/// `on_call` hears of each call that has been compared. The problem is one that keeps today's agent from loading.
pub fn compare(
    base: &mut Base,
    agent: &AgentFile,
    Calls(calls): &Calls,
    terms: &Terms,
    on_call: &dyn Fn(),
) -> Result<Comparison, Problem> {
    let comparison = paired(base, agent);
    let base_file = comparison.base_file.clone();
    let start = || {
        let mut players = Players {
            today: Simulator::new(agent.clone(), terms.hosts.clone()),
            base: base.clone(),
            then: base_file.clone().map(|file| BaseAgent::new(file, agent)),
            failure: None,
            terms,
        };
        move |(_, source): &(CallName, Source)| players.play(source)
    };
    // Outside the sandbox, the calls that an author wrote may count on each other's files, and so on their order.
    let in_turn = match agent.is_sandboxed() {
        true => 0,
        false => calls.partition_point(|(name, _)| !name.is_imported),
    };
    let (in_turn, together) = calls.split_at(in_turn);
    let mut comparer = Comparer::new(comparison);
    for (calls, threads) in [
        (in_turn, 1),
        (together, threads_for(together.len(), &terms.hosts)),
    ] {
        side_by_side(calls, threads, start, |(name, _), played| {
            comparer.add(name, played?);
            on_call();
            Ok::<_, Problem>(())
        })?;
    }
    Ok(comparer.finish(base, agent))
}

/// For a call that has been played today, with a bill.
pub fn compare_one(
    base: &mut Base,
    agent: &AgentFile,
    today: Simulation,
    terms: &Terms,
) -> Comparison {
    let comparison = paired(base, agent);
    let then = match comparison.base_file.clone() {
        Some(file) => match play_base(base, &mut BaseAgent::new(file, agent), &today, terms) {
            Ok(then) => Then::played(then, &today),
            Err(problem) => Then::Failed(problem),
        },
        None => Then::Absent,
    };
    let mut comparer = Comparer::new(comparison);
    comparer.add(
        &CallName::written("this call"),
        Some(PlayedCall { today, then }),
    );
    comparer.finish(base, agent)
}

/// Finds what the agent was at the base.
fn paired(base: &mut Base, agent: &AgentFile) -> Comparison {
    let mut comparison = Comparison::of(&agent.file, Status::Added);
    comparison.agent = words::printable(&agent.slug).into_owned();
    if let Some(then) = base.counterpart(agent) {
        comparison.status = if then.file.parent() == agent.file.parent() {
            Status::Compared
        } else {
            Status::Renamed { from: then.slug() }
        };
        comparison.base_file = Some(then.file);
    } else if let Some(gap) = base.gap_at(&agent.file) {
        comparison.status = Status::BaseFailed(Problem::usage(gap));
    }
    comparison
}

impl Players<'_> {
    /// `None` for an imported call that today's agent does not open.
    fn play(&mut self, source: &Source) -> Result<Option<PlayedCall>, Problem> {
        let script = match source {
            Source::Written(script) => Script::clone(script),
            Source::Imported(call) => CallFile::case(&call.path, call.case)?,
        };
        let Terms {
            options, overrides, ..
        } = self.terms;
        let Ok(today) = self
            .today
            .simulate_if_it_opens(script, options, overrides)?
        else {
            return Ok(None);
        };
        let then = self.at_the_base(&today)?;
        Ok(Some(PlayedCall { today, then }))
    }

    fn at_the_base(&mut self, today: &Simulation) -> Result<Then, Problem> {
        let Some(agent) = &mut self.then else {
            return Ok(Then::Absent);
        };
        if let Some(problem) = &self.failure {
            return Ok(Then::Failed(problem.clone()));
        }
        let mut problem = match play_base(&mut self.base, agent, today, self.terms) {
            Ok(then) => return Ok(Then::played(then, today)),
            Err(problem) => problem,
        };
        // An imported call may be to blame, and the message may quote it. An empty call has neither doubt.
        if today.timeline.script.is_imported() {
            let Terms {
                options, overrides, ..
            } = self.terms;
            let empty = self
                .today
                .simulate_afresh(Script::default(), options, overrides)?;
            problem = match play_base(&mut self.base, agent, &empty, self.terms) {
                Ok(_) => return Ok(Then::Unopened),
                Err(problem) => problem,
            };
        }
        Ok(Then::Failed(self.failure.insert(problem).clone()))
    }
}

fn play_base(
    base: &mut Base,
    agent: &mut BaseAgent,
    today: &Simulation,
    terms: &Terms,
) -> Result<Simulation, Problem> {
    base.simulate(
        agent,
        today,
        &terms.options,
        Some(&terms.overrides),
        &Cancel::default(),
    )
}
