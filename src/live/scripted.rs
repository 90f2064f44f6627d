//! The tools that a call scripts. When a model calls one of them, the script answers, and the body does not run.

use std::cmp::Reverse;

use crate::script::{Action, Http, Script, Step, ToolCall};

/// A call's scripted tool steps, and which of them have been used.
#[derive(Clone, Debug, Default)]
pub struct ScriptedTools(Vec<Scripted>);

#[derive(Clone, Debug)]
struct Scripted {
    step: usize,
    call: ToolCall,
    http: Http,
    is_used: bool,
}

impl ScriptedTools {
    pub fn of(source: &Script) -> ScriptedTools {
        let mut scripted = Vec::new();
        for (index, step) in source.steps.iter().enumerate() {
            if let Action::Tool(call) = &step.action
                && (call.is_scripted() || !step.http.is_empty())
            {
                scripted.push(Scripted {
                    step: index + 1,
                    call: call.clone(),
                    http: step.http.clone(),
                    is_used: false,
                });
            }
        }
        ScriptedTools(scripted)
    }

    /// Gives each tool step its scripted `result`, `set` and `http`, if it has any. `after` is the source's step that the
    /// model answers. `run` is never passed on: it allowed one call with known arguments, and not the model's.
    pub fn answer(&mut self, steps: &mut [Step], after: usize) {
        for step in steps {
            let Action::Tool(call) = &mut step.action else {
                continue;
            };
            // A tool may be scripted several times. The best has the same arguments, is unused, and comes next.
            let candidates = self.0.iter_mut().filter(|one| one.call.name == call.name);
            let best = candidates.max_by_key(|one| {
                let nearness = Reverse(one.step.abs_diff(after));
                (
                    one.call.args == call.args,
                    !one.is_used,
                    one.step > after,
                    nearness,
                )
            });
            if let Some(best) = best {
                best.is_used = true;
                call.result.clone_from(&best.call.result);
                call.set.clone_from(&best.call.set);
                step.http.clone_from(&best.http);
            }
        }
    }
}
