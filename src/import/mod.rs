//! Turns real calls into scripts.
//!
//! `exports` reads what a platform keeps of a finished call, and `logs` pieces calls together from logged requests. Both
//! tell a `builder` what happened. `folder` writes the files, and `evidence` holds today's prompts against the real ones.

mod builder;
mod call;
mod evidence;
mod exports;
mod folder;
mod left_out;
mod logs;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use self::call::RealCall;
pub use self::evidence::Agreement;
use self::exports::Exports;
pub use self::folder::PrivateFolder;
pub use self::left_out::LeftOut;
use crate::base::{Problem, limits};
use crate::billing::Catalog;
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::script::Kind;

/// All that some files held.
#[derive(Default)]
pub struct Import {
    pub calls: Vec<RealCall>,
    pub left_out: BTreeMap<LeftOut, usize>,
    /// A record or a file that was skipped, with its place.
    pub problems: Vec<Problem>,
}

impl Import {
    /// The calls are made for this agent, as an app cannot take every step that a composed agent can.
    pub fn read(files: &[PathBuf], agent: &AgentFile) -> Result<Import, Problem> {
        let catalog = Catalog::new(&Config::nearest(agent.folder())?)?;
        let mut import = Import::default();
        let mut exports = Exports::default();
        for file in files {
            if !exports.read(file, &mut import)
                && let Err(problem) = logs::read(file, &catalog, &mut import)
            {
                import.problems.push(problem);
            }
        }
        exports.finish(&mut import);
        for mut call in std::mem::take(&mut import.calls) {
            if agent.app.is_some() {
                call.fit_to_an_app();
            }
            import.keep(call);
        }
        Ok(import)
    }

    fn keep(&mut self, call: RealCall) {
        let is_a_turn = |kind: Kind| kind == Kind::Caller || kind.is_the_models();
        let steps = &call.script.steps;
        if steps.len() > limits::CALL_STEPS {
            self.skip(&call.file, call.line, &limits::too_many_steps());
        } else if steps.iter().any(|step| is_a_turn(step.action.kind())) {
            for (what, count) in &call.left_out {
                self.leave_out(*what, *count);
            }
            self.calls.push(call);
        } else {
            self.leave_out(LeftOut::EmptyCall, 1);
        }
    }

    fn leave_out(&mut self, what: LeftOut, count: usize) {
        *self.left_out.entry(what).or_default() += count;
    }

    /// The cause must quote nothing that a person said.
    fn skip(&mut self, file: &Path, line: u32, cause: &str) {
        let message = format!("{cause}, so it is skipped");
        self.problems
            .push(Problem::bad_file(file, Some(line), message));
    }
}
