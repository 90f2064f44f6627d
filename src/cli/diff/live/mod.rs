//! `cutline diff --live`: asks the model on both sides, and shows each call's passes before and after.

mod print;

use serde::Serialize;
use serde_json::{Value, json};

use super::DiffArgs;
use crate::base::{Problem, words};
use crate::cli::asking;
use crate::cli::format::Format;
use crate::cli::output::{Outcome, Verdict};
use crate::cli::trials::{Side, TrialCall, Trials};
use crate::diff::{Base, Comparison, Status};
use crate::files::agent::AgentFile;
use crate::files::project;
use crate::files::read::tidy_path;
use crate::live::{AskError, Passes, Run, Shift, Spent, TestedShift, faults_of, shifts};

/// With 3 runs a side no result is beyond chance, and with 4 only none against all.
const DEFAULT_REPEAT: u16 = 5;
const WIDEST_NAME: usize = 44;

/// The calls that are to be played on both sides.
pub struct LiveDiff<'a> {
    args: &'a DiffArgs,
    trials: Trials<'a>,
}

/// What the runs came to.
pub struct LiveComparison {
    /// The clearest news first.
    calls: Vec<CallShift>,
    /// The agents whose calls were not sent, as there is nothing to compare them with.
    not_asked: Vec<String>,
    repeat: usize,
    spent: Spent,
    halt: Option<AskError>,
}

#[derive(Serialize)]
struct CallShift {
    agent: String,
    call: String,
    before: SideResult,
    after: SideResult,
    #[serde(flatten)]
    tested: TestedShift,
    not_checked: Vec<String>,
}

#[derive(Serialize)]
struct SideResult {
    #[serde(flatten)]
    passes: Passes,
    faults: Vec<Fault>,
}

/// Why some runs did not pass. It has no place, as the base's files are gone when it is read.
#[derive(Serialize)]
struct Fault {
    message: String,
    hint: Option<String>,
    runs: usize,
}

impl<'a> LiveDiff<'a> {
    /// `None` without `--live`. A missing key is refused before any of the agents' code has run.
    pub fn plan(args: &'a DiffArgs, agents: &[AgentFile]) -> Result<Option<LiveDiff<'a>>, Problem> {
        if !args.live.live {
            return Ok(None);
        }
        let mut trials = Trials::new(&args.live, &args.play, args.overrides());
        for agent in agents {
            let calls = project::calls(agent);
            // The comparison refuses a file that cannot be read.
            let mut imported = 0;
            let readable = calls.iter().filter_map(|(call, script)| {
                let script = script.as_ref().ok()?;
                // A real call's file may be named after its caller.
                if script.is_imported() && args.output.format != Format::Text {
                    imported += 1;
                    return Some((format!("imported call {imported}"), script));
                }
                Some((call.name(Some(script)), script))
            });
            trials.add(agent, readable)?;
        }
        trials.calls.retain(|call| call.trial.needs_the_model());
        Ok(Some(LiveDiff { args, trials }))
    }

    pub fn run(
        mut self,
        base: &mut Base,
        comparisons: &[Comparison],
    ) -> Result<LiveComparison, Problem> {
        let mut not_asked = Vec::new();
        for comparison in comparisons {
            if !self.add_base_side(base, comparison)? {
                not_asked.push(comparison.agent.clone());
            }
        }
        self.trials.calls.retain(|call| call.sides.len() == 2);

        let repeat = self.args.live.repeat.unwrap_or(DEFAULT_REPEAT).into();
        let played = self.trials.run(repeat, &|_, _| Ok(()));
        let passes = |sides: &Vec<Vec<Run>>| [Passes::of(&sides[1]), Passes::of(&sides[0])];
        let tested = shifts(&Vec::from_iter(played.runs.iter().map(passes)));
        let mut calls = Vec::new();
        for ((call, sides), tested) in self.trials.calls.iter().zip(&played.runs).zip(tested) {
            calls.push(CallShift {
                agent: call.sides[0].agent.slug.clone(),
                call: call.name.clone(),
                before: SideResult::of(&sides[1]),
                after: SideResult::of(&sides[0]),
                tested,
                not_checked: call.trial.not_checked(),
            });
        }
        calls.sort_by_key(|call| call.tested.shift);
        Ok(LiveComparison {
            calls,
            not_asked,
            repeat,
            spent: played.spent,
            halt: played.halt,
        })
    }

    /// False if the agent has calls to play, and no base to play them on.
    fn add_base_side(&mut self, base: &mut Base, comparison: &Comparison) -> Result<bool, Problem> {
        let is_its = |call: &TrialCall| call.sides[0].agent.file == comparison.file;
        let Some(call) = self.trials.calls.iter().find(|call| is_its(call)) else {
            return Ok(true);
        };
        let today = &call.sides[0];
        let has_loaded = matches!(comparison.status, Status::Compared | Status::Renamed { .. });
        let Some(then) = base.counterpart(&today.agent).filter(|_| has_loaded) else {
            return Ok(false);
        };
        let page = today.knowledge.as_ref();
        let side = Side {
            agent: base.on_its_own(&then)?,
            knowledge: page
                .map(|page| base.version_of(&tidy_path(page)))
                .transpose()?,
        };
        self.trials.announce_model_of(&side.agent)?;
        for call in self.trials.calls.iter_mut().filter(|call| is_its(call)) {
            call.sides.push(side.clone());
            // An app may have changed its model, and both sides must have one judge.
            let todays_model = comparison.after.as_ref().map(|bill| bill.model.clone());
            call.trial.judge = call.trial.judge.take().or(todays_model);
        }
        Ok(true)
    }
}

impl SideResult {
    fn of(runs: &[Run]) -> SideResult {
        let errors = faults_of(runs).into_iter();
        let errors = errors.filter(|(problem, _)| problem.is_error());
        let fault = |(problem, runs): (&Problem, usize)| Fault {
            message: problem.message.clone(),
            hint: problem.hint.clone(),
            runs,
        };
        SideResult {
            passes: Passes::of(runs),
            faults: errors.map(fault).collect(),
        }
    }

    /// Of the runs that have a verdict, so that one without never reads as a failure.
    fn in_words(&self) -> String {
        match self.passes.judged() {
            0 => "?".to_owned(),
            runs => format!("{} of {runs}", self.passes.passed),
        }
    }
}

impl CallShift {
    fn name(&self) -> String {
        words::clip(&format!("{} · {}", self.agent, self.call), WIDEST_NAME)
    }

    fn not_judged(&self) -> usize {
        self.before.passes.not_judged + self.after.passes.not_judged
    }

    fn verdict(&self, repeat: usize) -> String {
        let p = match self.tested.p.unwrap_or(1.0) {
            ..0.001 => "p < 0.001".to_owned(),
            p => format!("p = {p:.3}"),
        };
        let mut parts = vec![match self.tested.shift {
            Shift::Worse => format!("worse ({p})"),
            Shift::Better => format!("better ({p})"),
            Shift::CouldBeChance => format!("could be chance ({p})"),
            Shift::NotCompared => "not compared".to_owned(),
            Shift::NoneSeen => "no difference seen".to_owned(),
        }];
        let not_run = 2 * repeat - self.before.passes.runs - self.after.passes.runs;
        for (count, what) in [(self.not_judged(), "not checked"), (not_run, "not played")] {
            if count > 0 {
                parts.push(format!("{} {what}", words::counted(count, "run")));
            }
        }
        parts.join("; ")
    }
}

impl LiveComparison {
    pub fn json(&self) -> Value {
        json!({
            "calls": self.calls,
            "not_asked": self.not_asked,
            "repeat": self.repeat,
            "requests": self.spent.requests,
            "spent": self.spent.dollars_if_known(),
        })
    }

    /// `otherwise` is the verdict of the rest of the command.
    pub fn outcome(self, otherwise: Verdict) -> Outcome {
        if let Some(halt) = self.halt {
            return asking::halted(halt);
        }
        if self.count(Shift::Worse) > 0 {
            return Ok(Verdict::FoundErrors);
        }
        let is_whole =
            |call: &CallShift| call.not_judged() == 0 && call.tested.shift != Shift::NotCompared;
        if !self.calls.iter().all(is_whole) {
            return Err(Problem::usage("not every live run could be checked").into());
        }
        Ok(otherwise)
    }

    fn count(&self, shift: Shift) -> usize {
        let calls = self.calls.iter();
        calls.filter(|call| call.tested.shift == shift).count()
    }
}
