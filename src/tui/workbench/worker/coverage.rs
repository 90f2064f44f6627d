//! Which lines and tools the agent's other calls reach.

use std::sync::Arc;

use super::job::Job;
use crate::agent::call::PlayOptions;
use crate::agent::host::HostOptions;
use crate::files::project;
use crate::review::CHECK_DATE;
use crate::review::coverage::Coverage;
use crate::script::{Action, Script};
use crate::simulate::Simulator;

/// `None` if the job was cancelled.
pub fn of_other_calls(job: &Job, options: &PlayOptions, hosts: &HostOptions) -> Option<Coverage> {
    let agent = &job.inputs.agent;
    // A simulator of its own, so that the open call's play is kept.
    let mut simulator = Simulator::new(agent.clone(), hosts.clone());
    let options = PlayOptions {
        probe: false,
        every_channel: false,
        today: Some(CHECK_DATE),
        ..options.clone()
    };
    let mut coverage = Coverage::default();
    for (call, script) in project::calls(agent) {
        let Ok(mut script) = script else { continue };
        if Some(&call) == job.inputs.call.as_ref() {
            continue;
        }
        hold_confirm_tools(&mut script);
        let other = simulator.simulate(Arc::new(script), &options, None, &job.cancel);
        if job.cancel.is_set() {
            return None;
        }
        if let Ok(other) = other {
            coverage.add(&other.timeline);
        }
    }
    Some(coverage)
}

/// Outside the sandbox they act for real, and a look at coverage is no reason to book anything.
fn hold_confirm_tools(script: &mut Script) {
    for step in &mut script.steps {
        if let Action::Tool(call) = &mut step.action {
            call.run = false;
        }
    }
}
