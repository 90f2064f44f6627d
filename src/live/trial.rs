//! A call that expects something of the model, and one run of it against fresh replies.

use super::golden::GoldenChecks;
use super::{AskError, AskEvent, Conversation, ConversationContext, ConversationEvent, cues_of};
use crate::base::{Problem, Rule};
use crate::script::{Expect, Script};

/// The rules that the model's own conduct can break. The rest were checked on the call as it is written.
const OF_THE_MODEL: [Rule; 8] = [
    Rule::Expectation,
    Rule::ClosedTool,
    Rule::BadArgument,
    Rule::ToolFailed,
    Rule::ToolHeld,
    Rule::ToolRounds,
    Rule::RenderFailed,
    Rule::UnfinishedReply,
];

/// A call with only its expectations of the model, ready to be run against fresh replies.
pub struct Trial {
    source: Script,
    golden: GoldenChecks,
}

impl Trial {
    pub fn of(script: &Script) -> Trial {
        let mut source = script.clone();
        // What a step expects of the prompt and the state was written for the replies in the file.
        source.opening.expect = None;
        for step in &mut source.steps {
            let replies = step.expect.take().map(|expect| expect.replies);
            step.expect = replies
                .filter(|replies| !replies.is_empty())
                .map(|replies| {
                    Box::new(Expect {
                        replies,
                        ..Expect::default()
                    })
                });
        }
        let golden = script.origin.golden.as_ref().map(GoldenChecks::of);
        Trial {
            source,
            golden: golden.unwrap_or_default(),
        }
    }

    pub fn needs_the_model(&self) -> bool {
        !self.golden.is_empty() || self.source.steps.iter().any(|step| step.expect.is_some())
    }

    /// The keys of a golden that need a judge or a real call.
    pub fn not_checked(&self) -> Vec<String> {
        self.golden.not_checked()
    }

    /// Plays the call once, and gives its problems. It has passed if none is an error.
    pub fn run(
        &self,
        context: ConversationContext,
        on_event: &mut dyn FnMut(AskEvent),
    ) -> Result<Vec<Problem>, AskError> {
        context.simulator.start_afresh();
        let mut conversation = Conversation::open(context, &self.source)?;
        let mut listener = |event: ConversationEvent| {
            if let ConversationEvent::Asking(event) = event {
                on_event(event);
            }
        };
        for cue in cues_of(&self.source) {
            match conversation.follow(cue, &mut listener) {
                // A view that the model's replies broke fails this run, and no other.
                Err(AskError::Failed(problem)) if problem.rule == Rule::RenderFailed => {
                    return Ok(problems_of(&conversation));
                }
                followed => followed?,
            }
        }
        let mut problems = problems_of(&conversation);
        let played = &conversation.script.steps;
        problems.extend(self.golden.unmet(
            &conversation.simulation.timeline.agent,
            &self.source,
            played,
            &conversation.source_steps,
        ));
        Ok(problems)
    }
}

fn problems_of(conversation: &Conversation) -> Vec<Problem> {
    let review = conversation.reviewed().review;
    let mut problems = Vec::new();
    for (step, of_step) in review.steps.iter().enumerate() {
        // A reply has no line in the file, so its problems go to the step that it answers.
        let place = (0..=step)
            .rev()
            .find_map(|earlier| conversation.script.place_of(earlier));
        for problem in of_step
            .iter()
            .filter(|problem| OF_THE_MODEL.contains(&problem.rule))
        {
            // To call a `confirm` tool may be just what is expected. It is held all the same.
            let problem = match problem.rule {
                Rule::ToolHeld => problem.as_note(),
                _ => problem.clone(),
            };
            problems.push(problem.or_at(place.as_ref()));
        }
    }
    problems
}
