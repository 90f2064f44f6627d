//! A call that expects something of the model, and one run of it against fresh replies.

use std::ops::Range;
use std::sync::Arc;

use super::golden::GoldenChecks;
use super::judge::{Claim, Judge, Judgement};
use super::{AskError, AskEvent, Conversation, ConversationContext, ConversationEvent, cues_of};
use crate::base::{Place, Problem, Rule, words};
use crate::billing::Model;
use crate::files::always::Always;
use crate::review::always;
use crate::script::{Expect, Script};

/// The rules that the model's own conduct can break. The rest were checked on the call as it is written.
const OF_THE_PLAY: [Rule; 5] = [
    Rule::ClosedTool,
    Rule::BadArgument,
    Rule::ToolFailed,
    Rule::ToolHeld,
    Rule::RenderFailed,
];
const OF_THE_REVIEW: [Rule; 3] = [Rule::Expectation, Rule::ToolRounds, Rule::UnfinishedReply];

/// A call with only its expectations of the model, ready to be run against fresh replies.
pub struct Trial {
    source: Script,
    golden: GoldenChecks,
    /// The trial has them, and not the agent that it runs on, so that two revisions are held to the same.
    rules: Vec<Always>,
    /// Each with the source's step whose replies it is about. Step 0 stands for the whole call.
    claims: Vec<(usize, Claim)>,
    /// Without one, the model that gave the replies judges them.
    pub judge: Option<Arc<Model>>,
}

/// One run of a trial.
pub struct Run {
    /// The call with the model's replies.
    script: Script,
    pub problems: Vec<Problem>,
    /// One for each of the trial's claims, unless the run ended before the call did.
    pub judged: Vec<Judged>,
    /// What stopped the judge, such as the budget. The replies had all come by then.
    pub halt: Option<AskError>,
}

/// One claim about one run.
pub struct Judged {
    /// As the author wrote it.
    pub claim: String,
    pub place: Option<Place>,
    pub judgement: Judgement,
    /// The step of the run that the replies follow.
    step: usize,
}

/// What a run came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunOutcome {
    Passed,
    Failed,
    /// Nothing is known to be wrong, and some claim has no verdict.
    NotChecked,
}

impl Trial {
    pub fn of(script: &Script, rules: &[Always]) -> Trial {
        let mut source = script.clone();
        let golden = script.origin.golden.as_ref().map(GoldenChecks::of);
        let golden = golden.unwrap_or_default();
        let mut claims = golden.claims.clone();
        // What a step expects of the prompt and the state was written for the replies in the file.
        source.opening.expect = None;
        for (index, step) in source.steps.iter_mut().enumerate() {
            let replies = step.expect.take().map(|expect| expect.replies);
            let Some(replies) = replies.filter(|replies| !replies.is_empty()) else {
                continue;
            };
            let sentences = replies.judge.iter().cloned();
            claims.extend(sentences.map(|sentence| (index + 1, Claim::Sentence(sentence))));
            step.expect = Some(Box::new(Expect {
                replies,
                ..Expect::default()
            }));
        }
        Trial {
            source,
            golden,
            rules: rules.to_vec(),
            claims,
            judge: None,
        }
    }

    pub fn needs_the_model(&self) -> bool {
        !self.golden.is_empty() || self.source.steps.iter().any(|step| step.expect.is_some())
    }

    pub fn needs_a_judge(&self) -> bool {
        !self.claims.is_empty()
    }

    /// The keys of a golden that need a real call, or a judge of Pinecall's.
    pub fn not_checked(&self) -> Vec<String> {
        self.golden.not_checked()
    }

    /// Plays the call once, and has its claims judged.
    pub fn run(
        &self,
        context: ConversationContext,
        on_event: &mut dyn FnMut(AskEvent),
    ) -> Result<Run, AskError> {
        let (client, cancel) = (context.client, context.cancel);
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
                    let mut run = self.run_so_far(&conversation);
                    if run.outcome() == RunOutcome::Passed {
                        run.problems.push(*problem);
                    }
                    return Ok(run);
                }
                followed => followed?,
            }
        }
        let mut run = self.run_so_far(&conversation);
        let timeline = &conversation.simulation.timeline;
        run.problems
            .extend(self.golden.unmet(&self.source, &conversation));
        run.problems.extend(self.unanswered(&conversation));

        let judge = Judge {
            model: self.judge.as_ref().unwrap_or(&conversation.ledger().model),
            client,
            cancel,
        };
        for (source_step, claim) in &self.claims {
            let replies = conversation.replies_to(*source_step);
            let mut judgement = Judgement {
                holds: None,
                reason: "the command stopped before the judge had answered".to_owned(),
            };
            if run.halt.is_none() {
                match judge.ask(claim, timeline, replies.clone(), on_event) {
                    Ok(given) => judgement = given,
                    Err(halt) => run.halt = Some(halt),
                }
            }
            run.add(
                claim,
                self.source.place_of(*source_step),
                replies,
                judgement,
            );
        }
        Ok(run)
    }

    /// An app may not ask its model at all, and a turn with no reply must not pass for one that had the right reply.
    fn unanswered(&self, conversation: &Conversation) -> Vec<Problem> {
        let is_unanswered = |number: &usize| {
            if self.source.expect_of(*number).is_none() {
                return false;
            }
            let steps = conversation.replies_to(*number);
            let mut steps = steps.filter_map(|index| conversation.script.step(index));
            !steps.any(|step| step.action.kind().is_the_models())
        };
        let problem = |number| {
            let message = "expected a reply, and the model was not asked for one";
            Problem::new(Rule::Expectation, message).or_at(self.source.place_of(number).as_ref())
        };
        let numbers = 1..=self.source.steps.len();
        numbers.filter(is_unanswered).map(problem).collect()
    }

    fn run_so_far(&self, conversation: &Conversation) -> Run {
        let simulation = conversation.reviewed();
        let mut problems = Vec::new();
        for (step, of_step) in simulation.review.steps.iter().enumerate() {
            // A reply has no line in the file, so its problems go to the step that it answers.
            let place = (0..=step)
                .rev()
                .find_map(|earlier| conversation.script.place_of(earlier));
            // A review may go easy on a written call's steps. A fresh reply is held to what the play found.
            let played = simulation.timeline.frames[step].problems.iter();
            let played = played.filter(|problem| OF_THE_PLAY.contains(&problem.rule));
            let reviewed = of_step.iter();
            let reviewed = reviewed.filter(|problem| OF_THE_REVIEW.contains(&problem.rule));
            for problem in played.chain(reviewed) {
                // To call a `confirm` tool may be just what is expected. It is held all the same.
                let problem = match problem.rule {
                    Rule::ToolHeld => problem.as_note(),
                    _ => problem.clone(),
                };
                problems.push(problem.or_at(place.as_ref()));
            }
            problems.extend(always::broken_at(&simulation.timeline, step, &self.rules));
        }
        Run {
            script: conversation.script.clone(),
            problems,
            judged: Vec::new(),
            halt: None,
        }
    }
}

impl Run {
    pub fn outcome(&self) -> RunOutcome {
        if self.faults().next().is_some() {
            RunOutcome::Failed
        } else if self.judged.iter().any(|one| one.judgement.holds.is_none()) {
            RunOutcome::NotChecked
        } else {
            RunOutcome::Passed
        }
    }

    fn faults(&self) -> impl Iterator<Item = &Problem> {
        let errors = self.problems.iter().filter(|problem| problem.is_error());
        errors.filter(|problem| problem.rule != Rule::NotJudged)
    }

    fn add(
        &mut self,
        claim: &Claim,
        place: Option<Place>,
        replies: Range<usize>,
        judgement: Judgement,
    ) {
        let quoted = format!("\"{}\"", words::clip(&claim.to_string(), 200));
        let problem = match judgement.holds {
            Some(false) => Some(
                Problem::new(
                    Rule::Expectation,
                    format!("expected the judge to find {quoted} true"),
                )
                .hint(format!("its reason: {}", judgement.reason)),
            ),
            // A halt is reported once, for the whole command.
            None if self.halt.is_none() => Some(
                Problem::new(Rule::NotJudged, format!("{quoted} was not checked"))
                    .hint(&judgement.reason),
            ),
            _ => None,
        };
        self.problems
            .extend(problem.map(|problem| problem.or_at(place.as_ref())));
        self.judged.push(Judged {
            claim: claim.to_string(),
            place,
            judgement,
            step: replies.start - 1,
        });
    }

    /// The run as a call of its own. What only a live run can find is written in its notes.
    pub fn as_a_call(&self, name: &str) -> Script {
        let mut call = self.script.derived();
        call.opening.schema = None;
        let mut faults: Vec<&str> = Vec::new();
        for fault in self.faults() {
            if !faults.contains(&fault.message.as_str()) {
                faults.push(&fault.message);
            }
        }
        call.opening.note = Some(format!(
            "A live run of {name} failed: {}.",
            faults.join("; ")
        ));
        for judged in &self.judged {
            if judged.judgement.holds == Some(false) {
                let note = match judged.step.checked_sub(1) {
                    Some(index) => &mut call.steps[index].note,
                    None => &mut call.opening.note,
                };
                let reason = format!("The judge: {}", judged.judgement.reason);
                *note = Some(Vec::from_iter(note.take().into_iter().chain([reason])).join(" "));
            }
        }
        call
    }
}

/// Each problem of a call's runs once, with the number of runs that had it.
pub fn faults_of(runs: &[Run]) -> Vec<(&Problem, usize)> {
    let is_same =
        |one: &Problem, other: &Problem| one.message == other.message && one.line == other.line;
    let mut faults: Vec<(&Problem, usize)> = Vec::new();
    for problem in runs.iter().flat_map(|run| &run.problems) {
        if !faults.iter().any(|(known, _)| is_same(known, problem)) {
            let has_it = |run: &&Run| run.problems.iter().any(|own| is_same(own, problem));
            faults.push((problem, runs.iter().filter(has_it).count()));
        }
    }
    faults
}
