//! A host in a child process, so that no loop, crash or print of an agent's can reach the workbench.
//!
//! Whatever becomes of the process, the caller gets an answer: silence and death are turned into faults.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::Host;
use super::process::kill_group;
use super::protocol::{Answer, Fault, HostRequest};
use super::wire::{NoAnswer, Wire};
use crate::base::Cancel;

/// A host times its own answers, so that it can name the line. It is killed if it takes this much longer.
const GRACE: Duration = Duration::from_secs(1);

/// A host that is asked over a socket, and killed if it takes too long.
pub struct ChildHost {
    wire: Rc<RefCell<Wire>>,
    /// The process that an interpreter forked for this play. Without one, the wire's own process serves it.
    forked: Option<i32>,
    timeout: Duration,
    cancel: Cancel,
    is_alive: bool,
}

impl ChildHost {
    pub fn new(
        wire: Rc<RefCell<Wire>>,
        forked: Option<i32>,
        timeout: Duration,
        cancel: Cancel,
    ) -> Self {
        ChildHost {
            wire,
            forked,
            timeout,
            cancel,
            is_alive: true,
        }
    }

    /// Ends the play's process, and says how it ended.
    fn end(&mut self) -> String {
        self.is_alive = false;
        let mut wire = self.wire.borrow_mut();
        let Some(forked) = self.forked else {
            return wire.process.end();
        };
        kill_group(forked);
        let deadline = Instant::now() + GRACE;
        loop {
            match wire.exchange(&[], deadline, &Cancel::default()) {
                Ok(Answer {
                    exited: Some(how), ..
                }) => return how,
                Ok(_) | Err(NoAnswer::Garbled(_)) => {}
                Err(_) => return wire.process.end(),
            }
        }
    }
}

impl Host for ChildHost {
    fn ask(&mut self, request: &HostRequest) -> Answer {
        if !self.is_alive {
            return Fault::new("the agent's process has ended").into();
        }
        let heard = self
            .wire
            .borrow_mut()
            .ask(request, self.timeout + GRACE, &self.cancel);
        let printed = self.wire.borrow_mut().take_printed();
        let mut answer = match heard {
            Ok(mut answer) => {
                if let Some(how) = answer.exited.take() {
                    self.is_alive = false;
                    // The host on Node outlives its Node, and can say more.
                    answer.error.get_or_insert_with(|| death(&how, &printed));
                }
                answer
            }
            Err(silence) => {
                let how = self.end();
                Answer::from(match silence {
                    NoAnswer::Ended | NoAnswer::Cancelled => death(&how, &printed),
                    NoAnswer::TimedOut => Fault::timeout(self.timeout),
                    NoAnswer::Garbled(why) => {
                        Fault::new(format!("the agent's answer cannot be read: {why}"))
                    }
                })
            }
        };
        answer.printed.extend(printed);
        answer
    }

    fn heed(&mut self, cancel: &Cancel) {
        self.cancel = cancel.clone();
    }

    fn is_alive(&self) -> bool {
        self.is_alive
    }
}

impl Drop for ChildHost {
    fn drop(&mut self) {
        if self.is_alive {
            self.end();
        }
    }
}

/// Rust's runtime says why it aborts, and that is the better message.
fn death(how: &str, last_words: &[String]) -> Fault {
    let said = |words: &str| last_words.iter().any(|line| line.contains(words));
    if said("memory allocation of") || said("out of memory") {
        Fault::out_of_memory()
    } else if said("overflowed its stack") {
        Fault::new("the code is nested too deeply to be read")
    } else {
        Fault::new(format!("the agent's process ended with {how}"))
    }
}
