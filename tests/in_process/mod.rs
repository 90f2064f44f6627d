//! Rules, findings and log formats, tested through the functions behind `run` and `trace`.
//!
//! These are part of the library's test build, so they start no process and load the tokenizer once.

mod rules_tsx;
#[path = "../cli/support.rs"]
#[allow(dead_code, reason = "the tests of the binary use the rest")]
mod support;
mod trace;

use std::path::Path;

use anstream::adapter::strip_str;
use serde_json::json;

use self::support::{Project, Ran};
use crate::agent::call::PlayOptions;
use crate::agent::host::{HostOptions, on_a_deep_stack};
use crate::base::Problem;
use crate::billing::Overrides;
use crate::cli;
use crate::files::agent::AgentFile;
use crate::files::call_file::CallFile;
use crate::simulate::Simulator;

/// What a command prints, and the problems that it reports.
type Printed = (String, Vec<Problem>);

impl Project {
    /// Takes `run AGENT CALL --json`, and `trace` with its files and flags.
    fn run(&self, args: &[&str]) -> Ran {
        let (flags, files): (Vec<&str>, Vec<&str>) =
            args[1..].iter().partition(|arg| arg.starts_with("--"));
        let files: Vec<_> = files.iter().map(|name| self.path(name)).collect();
        let printed = match (args[0], &files[..], &flags[..]) {
            ("run", [agent, call], ["--json"]) => on_a_deep_stack(|| played(agent, call)),
            ("trace", [log], _) => traced(log, None, &flags),
            ("trace", [log, results], _) => traced(log, Some(results), &flags),
            _ => panic!("{args:?} needs the binary"),
        };
        let (code, (stdout, problems)) = match printed {
            Ok(printed) => (printed.1.iter().any(Problem::is_error).into(), printed),
            Err(refusal) => (2, (String::new(), vec![refusal])),
        };
        let mut stderr = Vec::new();
        cli::trace::print_problems(&mut stderr, &problems).unwrap();
        Ran {
            code: Some(code),
            stdout,
            stderr: plain(&stderr),
        }
    }
}

fn played(agent: &Path, call: &Path) -> Result<Printed, Problem> {
    let options = PlayOptions {
        run_code: true,
        probe: true,
        ..PlayOptions::default()
    };
    let mut simulator = Simulator::new(AgentFile::at(agent)?, HostOptions::default());
    let script = CallFile::case(call, 0)?;
    let call = simulator.simulate_afresh(script, &options, &Overrides::default())?;
    let json = cli::run::as_json(&call.timeline, call.ledger.as_ref().unwrap(), &call.review);
    Ok((json!(json).to_string(), call.review.steps.concat()))
}

fn traced(log: &Path, results: Option<&Path>, flags: &[&str]) -> Result<Printed, Problem> {
    let trace = cli::trace::read(log, results)?;
    let mut out = Vec::new();
    match flags {
        ["--json"] => serde_json::to_writer(&mut out, &cli::trace::json::of(&trace)).unwrap(),
        _ => cli::trace::text::print(&mut out, log, &trace, flags == ["--all"]).unwrap(),
    }
    Ok((plain(&out), trace.log.problems))
}

fn plain(styled: &[u8]) -> String {
    strip_str(str::from_utf8(styled).unwrap()).to_string()
}
