//! What the page knows of a problem.

use serde::Serialize;

use super::mask::Mask;
use crate::base::{Problem, Rule, Severity};

#[derive(Serialize)]
pub struct ProblemOnPage {
    rule: Rule,
    severity: Severity,
    message: String,
    hint: Option<String>,
    place: Option<String>,
}

impl ProblemOnPage {
    pub fn new(problem: &Problem, mask: &Mask) -> ProblemOnPage {
        let mut place = problem.file.as_ref().and_then(|file| mask.file_name(file));
        if let (Some(place), Some(line)) = (&mut place, problem.line) {
            place.push_str(&format!(":{line}"));
        }
        // A message or a hint may quote any value.
        let message = mask.aside(Some(&problem.message));
        ProblemOnPage {
            rule: problem.rule,
            severity: problem.severity,
            message: message.unwrap_or_else(|| in_general(problem.rule).to_owned()),
            hint: mask.aside(problem.hint.as_deref()),
            place,
        }
    }
}

fn in_general(rule: Rule) -> &'static str {
    match rule {
        Rule::RenderFailed => "the view failed",
        Rule::ToolFailed => "the tool failed",
        Rule::HookFailed => "a hook failed",
        Rule::ClosedTool => "the tool cannot be used at this step",
        Rule::ToolHeld => "the tool was not run",
        Rule::BadArgument => "the arguments do not fit the tool",
        Rule::UnknownField => "the agent has no such field",
        Rule::UnknownEvent => "the agent takes no such event",
        Rule::Expectation => "the step did not come to what the call expects",
        Rule::Always => "a rule that must always hold is broken",
        Rule::OutsideText => "text from outside has reached the view",
        Rule::BadText => "the prompt has text that looks like a mistake",
        Rule::StaticChanged => "a static block changed during the call",
        Rule::UnstableRender => "the same state renders differently at another time",
        Rule::BelowMinimum => "the prompt is too short to be cached",
        Rule::OutdatedReply => "the reply was to a prompt that has changed since",
        Rule::UnknownModel => "a model is not known, so its requests have no price",
        _ => "its words are left out, as they may quote personal data",
    }
}
