//! Turns what a guard or the kernel refused into `network-refused`, whether or not the agent's code caught it.

use super::Attempts;
use crate::agent::host::Host;
use crate::agent::host::protocol::{Answer, Fault, FaultKind, HostRequest, Notice};
use crate::base::{Cancel, Rule, lock};
use crate::timeline::Tool;

const WAY_OUT: &str = "script the step with \"result\" and \"set\", \
                       or allow the network with --network, or with T in the workbench";

/// Stands in front of a host that runs outside the sandbox.
pub struct Reporter {
    host: Box<dyn Host>,
    attempts: Attempts,
    tools: Vec<Tool>,
}

impl Reporter {
    pub fn new(host: Box<dyn Host>, attempts: Attempts) -> Reporter {
        // What is left is from a play that was cut short.
        lock(&attempts).clear();
        Reporter {
            host,
            attempts,
            tools: Vec::new(),
        }
    }

    /// Takes the guard's refusals out of the answer, and adds the kernel's.
    fn refusals(&self, request: &HostRequest, answer: &mut Answer) -> Vec<Fault> {
        let is_refusal = |notice: &mut Notice| notice.rule == Rule::NetworkRefused;
        let of_guard = answer.notices.extract_if(.., is_refusal);
        let mut refusals: Vec<Fault> = of_guard.map(|notice| notice.fault).collect();
        for attempt in lock(&self.attempts).drain(..) {
            let message = format!("the agent has no network, so it cannot {attempt}");
            refusals.push(Fault::new(message));
        }

        // Where no line of the user's was running, the nearest is that of the failure, or else of the tool.
        let failure = answer.error.as_ref();
        let failed_at = failure.and_then(|fault| Some((fault.file.clone()?, fault.line)));
        let nearest = failed_at.or_else(|| {
            let HostRequest::Tool { name, .. } = request else {
                return None;
            };
            let tool = self.tools.iter().find(|tool| tool.name == *name)?;
            Some((tool.file.clone()?, tool.line))
        });
        for refusal in &mut refusals {
            if let (None, Some((file, line))) = (&refusal.file, &nearest) {
                (refusal.file, refusal.line) = (Some(file.clone()), *line);
            }
            refusal.kind = FaultKind::NetworkRefused;
            refusal.hint = Some(match refusal.hint.take() {
                Some(own) => format!("{own}, {WAY_OUT}"),
                None => WAY_OUT.to_owned(),
            });
        }
        refusals
    }
}

impl Host for Reporter {
    fn ask(&mut self, request: &HostRequest) -> Answer {
        let mut answer = self.host.ask(request);
        if let Some(agent) = &answer.agent {
            self.tools.clone_from(&agent.tools);
        }
        for mut refusal in self.refusals(request, &mut answer) {
            match &mut answer.error {
                // It was not caught, and is said once.
                Some(error) if error.message.contains(&refusal.message) => *error = refusal,
                // A failed load has only its error to show.
                Some(error)
                    if matches!(request, HostRequest::Load(_))
                        && error.kind != FaultKind::NetworkRefused =>
                {
                    refusal.message += &format!(", and it did not load: {}", error.message);
                    *error = refusal;
                }
                _ => answer.notices.push(Notice {
                    rule: Rule::NetworkRefused,
                    fault: refusal,
                }),
            }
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
