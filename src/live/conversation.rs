//! A call in which a real model takes the agent's side: play, ask, play its tools, and ask again until it only speaks.

use std::ops::Range;
use std::sync::Arc;

use super::{AfterReply, AskError, AskEvent, Client, Cue, ToolLoop, can_ask_after};
use crate::agent::call::PlayOptions;
use crate::base::{Cancel, Problem, limits};
use crate::billing::{Ledger, Overrides};
use crate::script::{Kind, Script, Step};
use crate::simulate::{Simulation, Simulator};

/// What a conversation plays with and asks through.
pub struct ConversationContext<'a> {
    pub simulator: &'a mut Simulator,
    pub options: &'a PlayOptions,
    pub overrides: &'a Overrides,
    pub client: &'a Client,
    pub cancel: &'a Cancel,
}

/// A call that grows as a model answers it.
pub struct Conversation<'a> {
    context: ConversationContext<'a>,
    source: &'a Script,
    tool_loop: ToolLoop,
    /// The call so far. After a cancellation it may have steps that `simulation` lacks.
    pub script: Script,
    pub simulation: Simulation,
    /// The problems of the model's replies that no replay would show, each with its step.
    pub problems: Vec<(usize, Problem)>,
    /// For each step of the source that was played, its number there and its number here.
    pub source_steps: Vec<(usize, usize)>,
}

/// What a conversation tells its listener as it goes.
pub enum ConversationEvent<'a> {
    Asking(AskEvent),
    /// The call with a reply that has just come, and has yet to be played.
    Answered(&'a Script),
    /// The steps from `first` to the simulation's end have been played.
    Played {
        simulation: &'a Simulation,
        first: usize,
    },
}

/// Receives a conversation's events.
pub type Listener<'a> = &'a mut dyn FnMut(ConversationEvent);

impl ConversationContext<'_> {
    fn simulate(&mut self, script: &Script) -> Result<Simulation, AskError> {
        let script = Arc::new(script.clone());
        let played =
            self.simulator
                .simulate(script, self.options, Some(self.overrides), self.cancel);
        match played {
            Err(_) if self.cancel.is_set() => Err(AskError::Cancelled),
            played => Ok(played?),
        }
    }
}

impl<'a> Conversation<'a> {
    /// Opens the call as `source` does, and plays none of its steps.
    pub fn open(
        mut context: ConversationContext<'a>,
        source: &'a Script,
    ) -> Result<Conversation<'a>, AskError> {
        let mut script = Script {
            steps: Vec::new(),
            ..source.clone()
        };
        // A golden's tool steps are forgiven what they lack. A model's are not.
        script.origin.golden = None;
        // On another day a view that names the date would differ, and every reply would be outdated.
        let today = context.options.today.unwrap_or_else(crate::base::today);
        script.opening.today.get_or_insert(today);
        let is_app = context.simulator.agent().app.is_some();
        Ok(Conversation {
            simulation: context.simulate(&script)?,
            context,
            source,
            tool_loop: ToolLoop::new(source, is_app),
            script,
            problems: Vec::new(),
            source_steps: Vec::new(),
        })
    }

    pub fn ledger(&self) -> &Ledger {
        self.simulation
            .ledger
            .as_ref()
            .expect("a bill was asked for")
    }

    /// Does what one of the source's cues says.
    pub fn follow(&mut self, cue: Cue, listener: Listener) -> Result<(), AskError> {
        match cue {
            Cue::Play(number) => {
                self.play(vec![self.source.steps[number - 1].clone()], listener)?;
                self.source_steps.push((number, self.script.steps.len()));
                Ok(())
            }
            Cue::Answer { after } => self.answer(after, listener),
        }
    }

    pub fn play(&mut self, steps: Vec<Step>, listener: Listener) -> Result<(), AskError> {
        if self.script.steps.len() + steps.len() > limits::CALL_STEPS {
            return Err(Problem::usage(limits::too_many_steps()).into());
        }
        // An app that greets is answered before the caller speaks.
        let greets = self.simulation.timeline.is_captured() && self.script.steps.is_empty();
        if greets && steps.first().is_some_and(|step| step.live.is_none()) {
            self.answer(0, listener)?;
        }
        let first = self.script.steps.len() + 1;
        let is_reply = steps.iter().any(|step| step.live.is_some());
        self.script.steps.extend(steps);
        if is_reply {
            listener(ConversationEvent::Answered(&self.script));
        }
        self.simulation = self.context.simulate(&self.script)?;
        let simulation = &self.simulation;
        listener(ConversationEvent::Played { simulation, first });
        Ok(())
    }

    /// Asks the model until it only speaks. `after` is the source's step that it answers.
    pub fn answer(&mut self, after: usize, listener: Listener) -> Result<(), AskError> {
        self.tool_loop.start_turn(after);
        loop {
            let last = self.script.steps.len();
            if !can_ask_after(&self.simulation.timeline, self.ledger(), last) {
                return Ok(());
            }
            let mut answer = self.context.client.ask(
                &self.simulation.timeline,
                self.ledger(),
                last,
                self.context.cancel,
                &mut |event| listener(ConversationEvent::Asking(event)),
            )?;
            let next = self.tool_loop.take(&mut answer);
            if let Some(warning) = answer.warning.take() {
                self.problems.push((last + 1, warning));
            }
            self.play(answer.steps, listener)?;
            match next {
                AfterReply::AskAgain => {}
                AfterReply::TurnEnds => return Ok(()),
                AfterReply::GiveUp(problem) => {
                    self.problems.push((self.script.steps.len(), problem));
                    return Ok(());
                }
            }
        }
    }

    /// The steps here that follow this step of the source, up to the next turn. For step 0 they are the whole call.
    pub fn replies_to(&self, source_step: usize) -> Range<usize> {
        let steps = &self.script.steps;
        if source_step == 0 {
            return 1..steps.len() + 1;
        }
        let mut played = self.source_steps.iter();
        let found = played.find(|(number, _)| *number == source_step);
        let here = found.map_or(steps.len(), |(_, here)| *here);
        // A golden's event is a turn of its own.
        let is_in_turn = |step: &&Step| match step.action.kind() {
            Kind::Event => !self.source.is_golden(),
            kind => kind != Kind::Caller,
        };
        here + 1..here + 1 + steps[here..].iter().take_while(is_in_turn).count()
    }

    /// The simulation, with the replies' own problems in its review.
    pub fn reviewed(&self) -> Simulation {
        let mut simulation = self.simulation.clone();
        for (step, problem) in &self.problems {
            if let Some(problems) = simulation.review.steps.get_mut(*step) {
                problems.push(problem.clone());
            }
        }
        simulation
    }
}
