//! What a caller's step expects of the replies to it: the tools that are called, and the words that are said.

use serde_json::json;

use super::expectation::{holds, quoted};
use crate::base::{Problem, Rule, words};
use crate::billing::Ledger;
use crate::script::{Action, ExpectedCall, Kind, ReplyExpect, Step, ToolCall};
use crate::timeline::Timeline;

/// The model's side of some steps.
pub struct Replies<'a> {
    words: Vec<&'a str>,
    pub calls: Vec<&'a ToolCall>,
}

pub fn find(timeline: &Timeline, _: Option<&Ledger>) -> Vec<(usize, Problem)> {
    let steps = &timeline.script.steps;
    let mut problems = Vec::new();
    let mut first_to_judge = None;
    for (index, step) in steps.iter().enumerate() {
        let expect = step.expect.as_ref().map(|expect| &expect.replies);
        let Some(expect) = expect.filter(|expect| !expect.is_empty()) else {
            continue;
        };
        let later = steps[index + 1..].iter();
        let replies = Replies::among(later.take_while(|step| step.action.kind() != Kind::Caller));
        if replies.words.is_empty() && replies.calls.is_empty() {
            let message = "no reply follows this turn, so what it expects of one is not checked";
            let hint = "write the reply, or have a model give it with `cutline check --live`";
            problems.push((index + 1, Problem::new(Rule::Skipped, message).hint(hint)));
            continue;
        }
        if !expect.judge.is_empty() {
            first_to_judge.get_or_insert(index + 1);
        }
        for message in replies.unmet(expect) {
            let problem = Problem::new(Rule::Expectation, message).hint(replies.in_short(expect));
            problems.push((index + 1, problem));
        }
    }
    if let Some(step) = first_to_judge {
        let note = Problem::new(Rule::Skipped, "`judge` needs a model, so it is not checked");
        problems.push((step, note.hint("run `cutline check --live`")));
    }
    problems
}

impl<'a> Replies<'a> {
    pub fn among(steps: impl Iterator<Item = &'a Step>) -> Replies<'a> {
        let mut replies = Replies {
            words: Vec::new(),
            calls: Vec::new(),
        };
        for step in steps {
            match &step.action {
                Action::Agent { agent } => replies.words.push(agent),
                Action::Tool(call) => replies.calls.push(call),
                _ => {}
            }
        }
        replies
    }

    /// A sentence for each expectation that does not hold. The sentences do not quote the replies, so that the same
    /// fault reads the same in every run.
    pub fn unmet(&self, expect: &ReplyExpect) -> Vec<String> {
        let said = comparable(&self.words.join("\n"));
        let is_said = |phrase: &String| said.contains(&comparable(phrase));
        let is_called = |tool: &String| self.calls.iter().any(|call| call.name == tool.trim());
        let mut unmet = self.calls_not_made(&expect.tools);
        for tool in expect.not_tools.iter().filter(|tool| is_called(tool)) {
            unmet.push(format!(
                "expected `{}` not to be called",
                words::clip(tool, 60)
            ));
        }
        for phrase in expect.says.iter().filter(|phrase| !is_said(phrase)) {
            unmet.push(format!("expected the agent to say {}", quoted(phrase)));
        }
        if !expect.says_any.is_empty() && !expect.says_any.iter().any(is_said) {
            let phrases: Vec<_> = expect.says_any.iter().map(|one| quoted(one)).collect();
            unmet.push(format!(
                "expected the agent to say one of {}",
                phrases.join(", ")
            ));
        }
        for phrase in expect.not.iter().filter(|phrase| is_said(phrase)) {
            unmet.push(format!("expected the agent not to say {}", quoted(phrase)));
        }
        unmet
    }

    fn calls_not_made(&self, expected: &[ExpectedCall]) -> Vec<String> {
        let mut unmet = Vec::new();
        let mut rest = &self.calls[..];
        for wanted in expected {
            let name = wanted.tool();
            let mut message = format!("expected `{}` to be called", words::clip(name, 60));
            let ExpectedCall::InOrder { args, .. } = wanted else {
                if self.calls.iter().all(|call| call.name != name) {
                    unmet.push(message);
                }
                continue;
            };
            let fits =
                |call: &&ToolCall| call.name == name && holds(&json!(call.args), &json!(args));
            if let Some(position) = rest.iter().position(fits) {
                rest = &rest[position + 1..];
                continue;
            }
            if !args.is_empty() {
                message += &format!(" with {}", words::clip(&json!(args).to_string(), 100));
            }
            if self.calls.iter().any(fits) {
                message += ", after the tools that are listed before it";
            }
            unmet.push(message);
        }
        unmet
    }

    /// What was called and said, on one line. A call has its arguments where some were expected.
    pub fn in_short(&self, expect: &ReplyExpect) -> String {
        let shown = |call: &&ToolCall| {
            let is_about_its_arguments = |wanted: &ExpectedCall| {
                matches!(wanted, ExpectedCall::InOrder { args, .. } if !args.is_empty())
                    && wanted.tool() == call.name
            };
            if expect.tools.iter().any(is_about_its_arguments) {
                format!("{} {}", call.name, json!(call.args))
            } else {
                call.name.clone()
            }
        };
        let names: Vec<_> = self.calls.iter().map(shown).collect();
        let called = match names[..] {
            [] => "no tool".to_owned(),
            _ => words::clip(&names.join(", "), 200),
        };
        let said = words::clip(&self.words.join(" "), 200);
        format!("the agent called {called}, and said \"{said}\"")
    }
}

/// Case, the form of an accent, the shape of an apostrophe and the amount of white space make no difference.
fn comparable(text: &str) -> String {
    words::folded_on_one_line(text).replace('’', "'")
}
