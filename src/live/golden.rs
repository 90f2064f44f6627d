//! Holds a golden's `expect` and `then` against a model's replies.
//!
//! Pinecall's format keeps growing, so both are read leniently. Whatever needs a judge, a real call or a newer cutline
//! is listed as not checked, and never passes.

use std::sync::OnceLock;

use serde_json::Value;

use crate::agent::call::is_supplied_by_pinecall;
use crate::api::json::{items, string};
use crate::base::{Place, Problem, Rule, words};
use crate::review::{Replies, holds};
use crate::script::{Golden, Kind, ReplyExpect, Script, Step};
use crate::timeline::Description;

/// What a golden asks, as far as it can be checked here.
#[derive(Default)]
pub struct GoldenChecks {
    whole_call: ReplyExpect,
    turns: Vec<TurnChecks>,
    /// The keys that are not checked, each once.
    not_checked: Vec<String>,
    /// The tools that it names and that only a real call offers. They are known once an agent has loaded.
    not_offered: OnceLock<Vec<String>>,
}

struct TurnChecks {
    /// The golden's caller's step, or its event.
    step: usize,
    /// These must be called in this order, each with at least these arguments.
    calls: Vec<(String, Value)>,
    replies: ReplyExpect,
    no_other_call: bool,
}

impl GoldenChecks {
    pub fn of(golden: &Golden) -> GoldenChecks {
        let mut checks = GoldenChecks::default();
        if let Some(expect) = &golden.expect {
            read_phrases(expect, &mut checks.whole_call, &mut checks.not_checked);
        }
        for then in &golden.then {
            let mut turn = TurnChecks {
                step: then.step,
                calls: Vec::new(),
                replies: ReplyExpect::default(),
                no_other_call: false,
            };
            for item in &then.items {
                turn.read(item, &mut checks.not_checked);
            }
            checks.turns.push(turn);
        }
        checks.not_checked.sort();
        checks.not_checked.dedup();
        checks
    }

    pub fn not_checked(&self) -> Vec<String> {
        let tools = self.not_offered.get().into_iter().flatten();
        self.not_checked.iter().chain(tools).cloned().collect()
    }

    fn not_offered_by(&self, agent: &Description) -> &[String] {
        self.not_offered.get_or_init(|| {
            let of_turns = self.turns.iter().map(|turn| &turn.replies);
            let listed = of_turns
                .chain([&self.whole_call])
                .flat_map(|expect| expect.tools.iter().chain(&expect.not_tools));
            let in_order = self
                .turns
                .iter()
                .flat_map(|turn| &turn.calls)
                .map(|(name, _)| name);
            let mut names: Vec<String> = listed.chain(in_order).cloned().collect();
            names.retain(|name| is_supplied_by_pinecall(name) && agent.tool(name).is_none());
            names.sort();
            names.dedup();
            names
        })
    }

    /// Whether there is anything to ask a model for.
    pub fn is_empty(&self) -> bool {
        let is_empty = |turn: &TurnChecks| {
            turn.calls.is_empty() && turn.replies.is_empty() && !turn.no_other_call
        };
        self.whole_call.is_empty() && self.turns.iter().all(is_empty)
    }

    /// `played` is the golden with the model's replies. `source_steps` pairs the golden's steps with its steps.
    pub fn unmet(
        &self,
        agent: &Description,
        source: &Script,
        played: &[Step],
        source_steps: &[(usize, usize)],
    ) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut report = |messages: Vec<String>, replies: &Replies, place: Option<Place>| {
            for message in messages {
                let problem = Problem::new(Rule::Expectation, message).hint(replies.in_short());
                problems.push(problem.or_at(place.as_ref()));
            }
        };
        let not_offered = self.not_offered_by(agent);
        let all = Replies::among(played.iter());
        report(
            all.unmet(&without(not_offered, &self.whole_call)),
            &all,
            source.place_of(0),
        );
        for turn in &self.turns {
            let found = source_steps.iter().find(|(number, _)| *number == turn.step);
            let later = found.map_or(&[][..], |(_, here)| &played[*here..]);
            let is_in_turn =
                |step: &&Step| !matches!(step.action.kind(), Kind::Caller | Kind::Event);
            let replies = Replies::among(later.iter().take_while(is_in_turn));
            report(
                turn.unmet(&replies, not_offered),
                &replies,
                source.place_of(turn.step),
            );
        }
        problems
    }
}

impl TurnChecks {
    fn read(&mut self, item: &Value, not_checked: &mut Vec<String>) {
        for (key, value) in item.as_object().into_iter().flatten() {
            match key.as_str() {
                "tool" => self
                    .calls
                    .push((string(value).to_owned(), item["args"].clone())),
                "args" => {}
                "reply" => read_phrases(value, &mut self.replies, not_checked),
                "no_tool" | "nothing_else" if value.is_boolean() => {
                    self.no_other_call |= *value == true
                }
                "no_tool" if texts(value).is_some() => self
                    .replies
                    .not_tools
                    .extend(texts(value).unwrap_or_default()),
                _ => not_checked.push(key.clone()),
            }
        }
    }

    fn unmet(&self, replies: &Replies, not_offered: &[String]) -> Vec<String> {
        let mut unmet = replies.unmet(&without(not_offered, &self.replies));
        let calls: Vec<_> = self
            .calls
            .iter()
            .filter(|(name, _)| !not_offered.contains(name))
            .collect();
        let mut rest = &replies.calls[..];
        let mut matched = 0;
        for (name, wanted) in &calls {
            let found = rest.iter().position(|call| {
                call.name == *name && (wanted.is_null() || holds(&call.args.clone().into(), wanted))
            });
            if let Some(position) = found {
                rest = &rest[position + 1..];
                matched += 1;
                continue;
            }
            let mut message = format!("expected `{}` to be called", words::clip(name, 60));
            if !wanted.is_null() {
                message += &format!(" with {}", words::clip(&wanted.to_string(), 100));
            }
            if matched > 0 {
                message += ", after the tools that are listed before it";
            }
            unmet.push(message);
        }
        if self.no_other_call && replies.calls.len() > calls.len() {
            let other = if calls.is_empty() { "" } else { " other" };
            unmet.push(format!("expected no{other} tool to be called"));
        }
        unmet
    }
}

fn without(tools: &[String], expect: &ReplyExpect) -> ReplyExpect {
    let mut expect = expect.clone();
    expect.tools.retain(|name| !tools.contains(name));
    expect
}

fn read_phrases(object: &Value, expect: &mut ReplyExpect, not_checked: &mut Vec<String>) {
    let Some(fields) = object.as_object() else {
        return not_checked.push(words::clip(&object.to_string(), 40));
    };
    for (key, value) in fields {
        let list = match key.as_str() {
            "tools" => Some(&mut expect.tools),
            "not_tools" => Some(&mut expect.not_tools),
            "says" => Some(&mut expect.says),
            "says_any" => Some(&mut expect.says_any),
            "not" => Some(&mut expect.not),
            _ => None,
        };
        match (list, texts(value)) {
            (Some(list), Some(texts)) => list.extend(texts),
            _ if value.is_null() => {}
            _ => not_checked.push(key.clone()),
        }
    }
}

/// A text or a list of texts.
fn texts(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::String(text) => Some(vec![text.clone()]),
        Value::Array(_) => items(value)
            .iter()
            .map(|item| Some(item.as_str()?.to_owned()))
            .collect(),
        _ => None,
    }
}
