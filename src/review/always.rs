//! `always`: the rules of `cutline.toml` that are expected to hold at every step.

use std::collections::BTreeSet;

use serde_json::Value;

use super::expectation::{View, holds, quoted};
use super::source::place_of_gate;
use crate::base::{Problem, Rule, Severity, words};
use crate::files::always::Always;
use crate::files::config::Config;
use crate::files::project;
use crate::timeline::{Description, State, Timeline};

/// What a rule is held against: a step of a call, or a state that a search has rendered.
pub struct Moment<'a> {
    pub agent: &'a Description,
    pub state: &'a State,
    pub view: View<'a>,
    pub open_tools: &'a [String],
}

impl<'a> Moment<'a> {
    /// `None` where the step's prompt is an earlier one, which was not made for its state.
    pub fn at(timeline: &'a Timeline, index: usize) -> Option<Moment<'a>> {
        let frame = &timeline.frames[index];
        let is_current = !frame.stale && (!timeline.is_captured() || app_asks(timeline, index));
        is_current.then(|| Moment {
            agent: &timeline.agent,
            state: &frame.state,
            view: View::of(timeline, frame),
            open_tools: &frame.open_tools,
        })
    }

    /// Each problem stands at the line that is to blame, or else at its rule.
    pub fn broken(&self, rules: &[Always]) -> Vec<Problem> {
        let mut problems = Vec::new();
        for rule in rules.iter().filter(|rule| self.is_under(rule)) {
            let mut faults = Vec::new();
            for text in rule.view_has.iter().filter(|text| !self.view.has(text)) {
                faults.push((format!("the view must have {}", quoted(text)), None));
            }
            for text in &rule.view_lacks {
                let message = || format!("the view must not have {}", quoted(text));
                let places = self.view.places_of(text).into_iter();
                faults.extend(places.map(|place| (message(), place)));
            }
            for name in &rule.closed_tools {
                if self.open_tools.contains(name) {
                    let place = self.agent.tool(name).and_then(place_of_gate);
                    faults.push((format!("`{name}` must be closed"), place));
                }
            }
            for (message, place) in faults {
                let problem = Problem::new(Rule::Always, message + &condition_of(rule));
                problems.push(match place {
                    Some(place) => problem.or_at(Some(&place)).hint(format!(
                        "the rule is at {}:{}",
                        words::shown_path(&rule.place.file),
                        rule.place.line
                    )),
                    None => problem.or_at(Some(&rule.place)),
                });
            }
        }
        problems
    }

    fn is_under(&self, rule: &Always) -> bool {
        let has = |(name, wanted): (&String, &Value)| {
            let found = self.state.get(name);
            found.is_some_and(|found| holds(found, wanted))
        };
        rule.when.iter().all(has)
    }
}

fn app_asks(timeline: &Timeline, index: usize) -> bool {
    let exchanges = &timeline.exchanges;
    let found = exchanges.binary_search_by(|exchange| exchange.step.cmp(&index));
    found.is_ok_and(|position| exchanges[position].captured.is_some())
}

/// `` while `stage` is "verify"``, or nothing for a rule with no `when`.
fn condition_of(rule: &Always) -> String {
    let clause = |(name, value): (&String, &Value)| {
        format!("`{name}` is {}", words::clip(&value.to_string(), 60))
    };
    match Vec::from_iter(rule.when.iter().map(clause)).join(" and ") {
        clauses if clauses.is_empty() => clauses,
        clauses => format!(" while {clauses}"),
    }
}

pub fn broken_at(timeline: &Timeline, index: usize, rules: &[Always]) -> Vec<Problem> {
    if rules.is_empty() {
        return Vec::new();
    }
    Moment::at(timeline, index).map_or_else(Vec::new, |moment| moment.broken(rules))
}

/// The fields and tools that rules name and the agent lacks. Such a rule could never fail.
pub fn misfits(timeline: &Timeline) -> Vec<Problem> {
    // An app declares nothing, so only all of its calls together can tell.
    if timeline.is_captured() {
        return Vec::new();
    }
    let agent = &timeline.agent;
    let fields = || agent.fields.iter().map(|field| field.name.as_str());
    let tools = || agent.tools.iter().map(|tool| tool.name.as_str());
    let mut problems = Vec::new();
    for rule in &timeline.config.always {
        let mut unknown = Vec::new();
        for name in rule.when.keys() {
            if fields().all(|field| field != name) {
                unknown.push(words::unknown("state field", name, fields()));
            }
        }
        for name in &rule.closed_tools {
            if agent.tool(name).is_none() {
                unknown.push(words::unknown("tool", name, tools()));
            }
        }
        let may_be_anothers =
            rule.agent.is_none() && rule.place.file.parent() != timeline.agent_file.parent();
        for message in unknown {
            let message = format!("this rule cannot apply to {}: {message}", agent.name);
            let mut problem = Problem::new(Rule::Always, message).or_at(Some(&rule.place));
            if may_be_anothers {
                problem.severity = Severity::Warning;
                problem = problem.hint("if it is for another agent, add `agent = \"SLUG\"` to it");
            }
            problems.push(problem);
        }
    }
    problems
}

/// The rules whose `agent` is none of those that read their file.
pub fn rules_for_nobody(config: &Config) -> Vec<Problem> {
    let mut agents = None;
    let mut problems = Vec::new();
    for rule in &config.always {
        let Some((slug, folder)) = rule.agent.as_ref().zip(rule.place.file.parent()) else {
            continue;
        };
        let agents = agents.get_or_insert_with(|| project::agents_below(folder, None));
        let slugs = || agents.iter().map(|agent| agent.slug.as_str());
        if slugs().all(|own| own != slug) {
            let message = format!(
                "this rule cannot apply: {}",
                words::unknown("agent", slug, slugs())
            );
            problems.push(Problem::new(Rule::Always, message).or_at(Some(&rule.place)));
        }
    }
    problems
}

/// Adds up which rules an agent's calls have put to the test.
#[derive(Default)]
pub struct RuleCoverage {
    /// By their lines.
    applied: BTreeSet<u32>,
    tools: BTreeSet<String>,
    /// The lines of the rules that have been reported as misfits.
    misfits: BTreeSet<u32>,
}

impl RuleCoverage {
    pub fn add(&mut self, timeline: &Timeline) {
        let tools = timeline.agent.tools.iter();
        self.tools.extend(tools.map(|tool| tool.name.clone()));
        let misfits = misfits(timeline).into_iter();
        self.misfits
            .extend(misfits.filter_map(|problem| problem.line));
        for rule in &timeline.config.always {
            let mut moments = (0..timeline.frames.len()).filter_map(|at| Moment::at(timeline, at));
            if moments.any(|moment| moment.is_under(rule)) {
                self.applied.insert(rule.place.line);
            }
        }
    }

    /// A note for each rule that held only because nothing tested it.
    pub fn problems(&self, rules: &[Always]) -> Vec<Problem> {
        let mut problems = Vec::new();
        for rule in rules {
            let mut note = |why: String| {
                let message = format!("this rule was not put to the test: {why}");
                problems.push(Problem::new(Rule::Skipped, message).or_at(Some(&rule.place)));
            };
            if self.misfits.contains(&rule.place.line) {
                continue;
            }
            if !self.applied.contains(&rule.place.line) {
                note(format!("no call has a prompt{}", condition_of(rule)));
                continue;
            }
            for name in &rule.closed_tools {
                if !self.tools.contains(name) {
                    note(format!("no request of any call offers `{name}`"));
                }
            }
        }
        problems
    }
}
