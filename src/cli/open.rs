//! From a command's arguments to a played call.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::CallArgs;
use crate::agent::call::PlayOptions;
use crate::base::{Cancel, Problem};
use crate::billing::{Counter, Ledger, Overrides};
use crate::files::agent::AgentFile;
use crate::files::call_file::CallFile;
use crate::files::project::{self, CallRef};
use crate::files::read::tidy_path;
use crate::review::Review;
use crate::script::Script;
use crate::simulate::{Simulation, Simulator};
use crate::timeline::Timeline;

/// The file as given, or else the agent's own call of that name.
pub fn call_path(agent: &AgentFile, given: &Path) -> PathBuf {
    let is_named =
        |path: &PathBuf| path.ends_with(given) || path.with_extension("").ends_with(given);
    if !given.exists()
        && let Some(own) = project::call_files(agent).into_iter().find(is_named)
    {
        return own;
    }
    tidy_path(given)
}

/// The name and the script of the call that the user gave.
pub fn read_call(
    agent: &AgentFile,
    given: &Path,
    case: usize,
) -> Result<(String, Script), Problem> {
    let path = call_path(agent, given);
    let script = CallFile::case(&path, case)?;
    Ok((CallRef { path, case }.name(Some(&script)), script))
}

/// A call that the arguments name, read and ready to be played.
pub struct Chosen {
    pub simulator: Simulator,
    pub script: Arc<Script>,
    options: PlayOptions,
    /// `agent · call`
    pub title: String,
}

/// A call that has been played and billed.
pub struct Billed {
    pub timeline: Arc<Timeline>,
    pub ledger: Ledger,
    pub review: Review,
}

impl Chosen {
    /// Runs none of the agent's code, so that a command can still refuse its other arguments.
    pub fn read(args: &CallArgs) -> Result<Chosen, Problem> {
        std::thread::spawn(Counter::load_tokenizer);
        let agent = args.play.one_agent(&args.agent)?;
        let simulator = Simulator::new(agent, args.play.host_options());
        let (name, script) = read_call(simulator.agent(), &args.call, args.case)?;
        Ok(Chosen {
            title: format!("{} · {name}", simulator.agent().slug),
            simulator,
            script: Arc::new(script),
            options: args.play.play_options(),
        })
    }

    pub fn bill(&mut self, overrides: &Overrides) -> Result<Billed, Problem> {
        let script = Script::clone(&self.script);
        let Simulation {
            timeline,
            ledger,
            review,
            ..
        } = self
            .simulator
            .simulate_afresh(script, &self.options, overrides)?;
        let ledger = ledger.expect("a bill was asked for");
        Ok(Billed {
            timeline,
            ledger,
            review,
        })
    }

    /// Plays the call with no hook and no tool's body, to learn what can be learnt without them.
    pub fn rehearse(&mut self) -> Result<Simulation, Problem> {
        let options = PlayOptions {
            run_code: false,
            probe: false,
            ..self.options.clone()
        };
        self.simulator
            .simulate(self.script.clone(), &options, None, &Cancel::default())
    }
}
