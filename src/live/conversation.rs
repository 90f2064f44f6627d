//! A call in which a real model takes the agent's side: play, ask, play its tools, and ask again until it only speaks.

use std::sync::Arc;

use super::{AskEvent, Client, Cue, Halt, ScriptedTools};
use crate::base::{Problem, Rule, limits};
use crate::billing::{Ledger, Wishes};
use crate::call::PlayOptions;
use crate::check::{Simulation, Simulator};
use crate::host::Cancel;
use crate::script::{Script, Step};

/// What a conversation plays with and asks through.
pub struct Equipment<'a> {
    pub simulator: &'a mut Simulator,
    pub options: &'a PlayOptions,
    pub wishes: &'a Wishes,
    pub client: &'a Client,
    pub cancel: &'a Cancel,
}

pub struct Conversation<'a> {
    equipment: Equipment<'a>,
    source: &'a Script,
    scripted: ScriptedTools,
    /// The call so far. After a cancellation it may have steps that `simulation` lacks.
    pub script: Script,
    pub simulation: Simulation,
    /// The problems of the model's replies that no replay would show, each with its step.
    pub problems: Vec<(usize, Problem)>,
    /// For each step of the source that was played, its number there and its number here.
    pub source_steps: Vec<(usize, usize)>,
}

pub enum Happening<'a> {
    Asking(AskEvent),
    /// The steps from `first` to the simulation's end have been played.
    Played {
        simulation: &'a Simulation,
        first: usize,
    },
}

pub type Listener<'a> = &'a mut dyn FnMut(Happening);

impl Equipment<'_> {
    fn simulate(&mut self, script: &Script) -> Result<Simulation, Halt> {
        let script = Arc::new(script.clone());
        let played = self
            .simulator
            .simulate(script, self.options, Some(self.wishes), self.cancel);
        match played {
            Err(_) if self.cancel.is_set() => Err(Halt::Cancelled),
            played => Ok(played?),
        }
    }
}

impl<'a> Conversation<'a> {
    /// Opens the call as `source` does, and plays none of its steps.
    pub fn open(
        mut equipment: Equipment<'a>,
        source: &'a Script,
    ) -> Result<Conversation<'a>, Halt> {
        let mut script = Script {
            steps: Vec::new(),
            ..source.clone()
        };
        // A golden's tool steps are forgiven what they lack. A model's are not.
        script.origin.golden = None;
        // On another day a view that names the date would differ, and every reply would be outdated.
        let today = equipment.options.today.unwrap_or_else(crate::base::today);
        script.opening.today.get_or_insert(today);
        Ok(Conversation {
            simulation: equipment.simulate(&script)?,
            equipment,
            source,
            scripted: ScriptedTools::of(source),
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
    pub fn follow(&mut self, cue: Cue, listener: Listener) -> Result<(), Halt> {
        match cue {
            Cue::Play(number) => {
                self.source_steps
                    .push((number, self.script.steps.len() + 1));
                self.play(vec![self.source.steps[number - 1].clone()], listener)
            }
            Cue::Answer { after } => self.answer(after, listener),
        }
    }

    pub fn play(&mut self, steps: Vec<Step>, listener: Listener) -> Result<(), Halt> {
        if self.script.steps.len() + steps.len() > limits::CALL_STEPS {
            return Err(Problem::usage(limits::too_many_steps()).into());
        }
        let first = self.script.steps.len() + 1;
        self.script.steps.extend(steps);
        self.simulation = self.equipment.simulate(&self.script)?;
        let simulation = &self.simulation;
        listener(Happening::Played { simulation, first });
        Ok(())
    }

    /// Asks the model until it only speaks. `after` is the source's step that it answers.
    pub fn answer(&mut self, after: usize, listener: Listener) -> Result<(), Halt> {
        for _ in 0..limits::TOOL_ROUNDS {
            let last = self.script.steps.len();
            let mut answer = self.equipment.client.ask(
                &self.simulation.timeline,
                self.ledger(),
                last,
                self.equipment.cancel,
                &mut |event| listener(Happening::Asking(event)),
            )?;
            self.scripted.answer(&mut answer.steps, after);
            if let Some(warning) = answer.warning.take() {
                self.problems.push((last + 1, warning));
            }
            let is_done = !answer.calls_tools();
            self.play(answer.steps, listener)?;
            if is_done {
                return Ok(());
            }
        }
        self.problems
            .push((self.script.steps.len(), too_many_rounds()));
        Ok(())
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

/// For a turn in which the model still calls tools after the last round that it is allowed.
pub fn too_many_rounds() -> Problem {
    let rounds = limits::TOOL_ROUNDS;
    let message = format!(
        "the model called tools for {rounds} rounds in one turn, so it was not asked again"
    );
    Problem::new(Rule::ToolRounds, message)
}
