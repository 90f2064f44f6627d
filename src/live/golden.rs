//! Holds a golden's `expect` and `then` against a model's replies.
//!
//! Pinecall's format keeps growing, so both are read leniently. Whatever needs a real call, one of Pinecall's named
//! judges or a newer cutline is listed as not checked, and never passes.

use std::sync::OnceLock;

use serde_json::Value;

use super::Conversation;
use super::judge::Claim;
use crate::agent::call::is_supplied_by_pinecall;
use crate::api::json::{items, string};
use crate::base::{Problem, Rule, words};
use crate::review::Replies;
use crate::script::{ExpectedCall, Golden, ReplyExpect, Script};
use crate::timeline::Description;

/// What a golden asks, as far as it can be checked here.
#[derive(Default)]
pub struct GoldenChecks {
    turns: Vec<TurnChecks>,
    /// For a judge, each with its turn's step.
    pub claims: Vec<(usize, Claim)>,
    /// The keys that are not checked, each once.
    not_checked: Vec<String>,
    /// The tools that it names and that only a real call offers. They are known once an agent has loaded.
    not_offered: OnceLock<Vec<String>>,
}

#[derive(Default)]
struct TurnChecks {
    /// The golden's caller's step, or its event. Step 0 stands for the whole call.
    step: usize,
    replies: ReplyExpect,
    no_other_call: bool,
}

impl GoldenChecks {
    pub fn of(golden: &Golden) -> GoldenChecks {
        let mut checks = GoldenChecks::default();
        if let Some(expect) = &golden.expect {
            let mut whole_call = TurnChecks::default();
            checks.read_phrases(expect, &mut whole_call);
            checks.turns.push(whole_call);
        }
        for then in &golden.then {
            let mut turn = TurnChecks {
                step: then.step,
                ..TurnChecks::default()
            };
            for item in &then.items {
                checks.read_then(item, &mut turn);
            }
            checks.turns.push(turn);
        }
        checks.not_checked.sort();
        checks.not_checked.dedup();
        checks
    }

    fn read_then(&mut self, item: &Value, turn: &mut TurnChecks) {
        for (key, value) in item.as_object().into_iter().flatten() {
            match key.as_str() {
                "tool" => turn.replies.tools.push(ExpectedCall::InOrder {
                    tool: string(value).to_owned(),
                    args: item["args"].as_object().cloned().unwrap_or_default(),
                }),
                "args" => {}
                "reply" => self.read_phrases(value, turn),
                "no_tool" | "nothing_else" if value.is_boolean() => {
                    turn.no_other_call |= *value == true
                }
                "no_tool" if texts(value).is_some() => turn
                    .replies
                    .not_tools
                    .extend(texts(value).unwrap_or_default()),
                _ => self.not_checked.push(key.clone()),
            }
        }
    }

    fn read_phrases(&mut self, object: &Value, turn: &mut TurnChecks) {
        let Some(fields) = object.as_object() else {
            return self.not_checked.push(words::clip(&object.to_string(), 40));
        };
        let expect = &mut turn.replies;
        for (key, value) in fields {
            match (key.as_str(), texts(value)) {
                ("tools", Some(names)) => expect
                    .tools
                    .extend(names.into_iter().map(ExpectedCall::Named)),
                ("not_tools", Some(names)) => expect.not_tools.extend(names),
                ("says", Some(texts)) => expect.says.extend(texts),
                ("says_any", Some(texts)) => expect.says_any.extend(texts),
                ("not", Some(texts)) => expect.not.extend(texts),
                ("grounded", _) if *value == false => {}
                _ if value.is_null() => {}
                _ => match claim_of(key, value) {
                    Some(claim) => self.claims.push((turn.step, claim)),
                    None => self.not_checked.push(key.clone()),
                },
            }
        }
    }

    pub fn not_checked(&self) -> Vec<String> {
        let tools = self.not_offered.get().into_iter().flatten();
        self.not_checked.iter().chain(tools).cloned().collect()
    }

    fn not_offered_by(&self, agent: &Description) -> &[String] {
        self.not_offered.get_or_init(|| {
            let mut names = Vec::new();
            for TurnChecks { replies, .. } in &self.turns {
                names.extend(replies.tools.iter().map(|call| call.tool().to_owned()));
                names.extend(replies.not_tools.iter().cloned());
            }
            names.retain(|name| is_supplied_by_pinecall(name) && agent.tool(name).is_none());
            names.sort();
            names.dedup();
            names
        })
    }

    /// Whether there is anything to ask a model for.
    pub fn is_empty(&self) -> bool {
        let is_empty = |turn: &TurnChecks| turn.replies.is_empty() && !turn.no_other_call;
        self.claims.is_empty() && self.turns.iter().all(is_empty)
    }

    /// All but the claims. `played` is the golden `source` with the model's replies.
    pub fn unmet(&self, source: &Script, played: &Conversation) -> Vec<Problem> {
        let not_offered = self.not_offered_by(&played.simulation.timeline.agent);
        let mut problems = Vec::new();
        for turn in &self.turns {
            let steps = played.replies_to(turn.step);
            let replies = Replies::among(steps.filter_map(|index| played.script.step(index)));
            for message in turn.unmet(&replies, not_offered) {
                let problem =
                    Problem::new(Rule::Expectation, message).hint(replies.in_short(&turn.replies));
                problems.push(problem.or_at(source.place_of(turn.step).as_ref()));
            }
        }
        problems
    }
}

impl TurnChecks {
    fn unmet(&self, replies: &Replies, not_offered: &[String]) -> Vec<String> {
        let mut expect = self.replies.clone();
        expect
            .tools
            .retain(|call| not_offered.iter().all(|name| name != call.tool()));
        let mut unmet = replies.unmet(&expect);
        if self.no_other_call && replies.calls.len() > expect.tools.len() {
            let other = if expect.tools.is_empty() {
                ""
            } else {
                " other"
            };
            unmet.push(format!("expected no{other} tool to be called"));
        }
        unmet
    }
}

fn claim_of(key: &str, value: &Value) -> Option<Claim> {
    let text = value
        .as_str()
        .map(str::trim)
        .filter(|text| !text.is_empty());
    match key {
        "intent" => Some(Claim::Intent(text?.to_owned())),
        "register" => text?.parse().ok().map(Claim::Register),
        "grounded" if *value == true => Some(Claim::Grounded),
        _ => None,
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
