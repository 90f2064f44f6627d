//! Decides which tools are open, in the same way for every language.
//!
//! A tool is open when the agent is in one of its stages and its `when` gate agrees. A host only says what the
//! stage is and evaluates the gates that it is asked about, so a gate never runs outside its tool's stages.

use std::collections::BTreeMap;

use super::Host;
use super::protocol::{Answer, Fault, FaultKind, GateVerdict, HostRequest, Notice, Render};
use crate::base::{Cancel, Rule};
use crate::timeline::Tool;

const NO_STAGE: &str = "the host's render has no `stage`, so the open tools cannot be worked out. \
                        A host must send `stage` and answer `gates`, and not send `open_tools`";

/// Stands in front of a host, and fills in `open_tools` when it renders.
pub struct Gatekeeper {
    host: Box<dyn Host>,
    tools: Vec<Tool>,
}

impl Gatekeeper {
    pub fn before(host: Box<dyn Host>) -> Box<dyn Host> {
        Box::new(Gatekeeper {
            host,
            tools: Vec::new(),
        })
    }

    fn open_tools(&mut self, stage: &str, render: &mut Answer) -> Vec<String> {
        let in_stage: Vec<&Tool> = self
            .tools
            .iter()
            .filter(|tool| tool.stages.is_empty() || tool.stages.iter().any(|own| own == stage))
            .collect();
        let gated: Vec<String> = in_stage
            .iter()
            .filter(|tool| tool.when)
            .map(|tool| tool.name.clone())
            .collect();
        let mut answer = if gated.is_empty() {
            Answer::default()
        } else {
            self.host.ask(&HostRequest::Gates { tools: gated })
        };

        let mut open = Vec::new();
        for tool in in_stage {
            let verdict = if tool.when {
                answer.gates.remove(&tool.name)
            } else {
                Some(GateVerdict::Open(true))
            };
            match verdict {
                Some(GateVerdict::Open(true)) => open.push(tool.name.clone()),
                Some(GateVerdict::Failed(fault)) => report_failed_gate(tool, fault, render),
                Some(GateVerdict::Open(false)) | None => {}
            }
        }
        add_side_effects(answer, render);
        open
    }
}

impl Host for Gatekeeper {
    fn ask(&mut self, request: &HostRequest) -> Answer {
        let mut answer = self.host.ask(request);
        if let Some(agent) = &answer.agent {
            self.tools.clone_from(&agent.tools);
        }
        // A render for another channel or time is only after the text.
        let is_the_calls_own = *request == HostRequest::Render(Render::default());
        match answer.stage.take() {
            Some(stage) if is_the_calls_own => {
                answer.open_tools = Some(self.open_tools(&stage, &mut answer));
            }
            None if is_the_calls_own && answer.error.is_none() => {
                answer.error = Some(Fault::new(NO_STAGE));
            }
            _ => {}
        }
        answer
    }

    fn heed(&mut self, cancel: &Cancel) {
        self.host.heed(cancel);
    }

    fn is_alive(&self) -> bool {
        self.host.is_alive()
    }
}

/// Answers a `gates` request, for the hosts that are written in Rust.
pub fn evaluate(
    tools: &[String],
    mut gate_agrees: impl FnMut(&str) -> Result<bool, Fault>,
) -> BTreeMap<String, GateVerdict> {
    let mut verdicts = BTreeMap::new();
    for name in tools {
        let outcome = gate_agrees(name);
        let is_out_of_time = matches!(&outcome, Err(fault) if fault.kind == FaultKind::Timeout);
        verdicts.insert(
            name.clone(),
            outcome.map_or_else(GateVerdict::Failed, GateVerdict::Open),
        );
        if is_out_of_time {
            break;
        }
    }
    verdicts
}

fn report_failed_gate(tool: &Tool, mut fault: Fault, render: &mut Answer) {
    fault.message = format!("the gate of `{}` failed: {}", tool.name, fault.message);
    if fault.file.is_none() {
        fault.file.clone_from(&tool.file);
        fault.line = tool.line;
    }
    if fault.kind == FaultKind::Timeout {
        // This fails the whole render, so that the play stops trying a state that hangs.
        render.error.get_or_insert(fault);
    } else {
        let rule = Rule::RenderFailed;
        render.notices.push(Notice { rule, fault });
    }
}

/// To the caller there was one request, so what the gates read and printed goes with the render.
fn add_side_effects(gates: Answer, render: &mut Answer) {
    render.files.extend(gates.files);
    render.printed.extend(gates.printed);
    render.log.extend(gates.log);
    render.notices.extend(gates.notices);
    render.error = render.error.take().or(gates.error);
}
