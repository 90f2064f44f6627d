//! A tool step. A call that is admitted is scripted or run, and one that is refused gives the model an error.
//!
//! A golden names the tools that a model should call, with only some of their arguments. So where a call file's step
//! would be an error, a golden's is often just skipped.

use serde_json::Value;

use super::Play;
use crate::agent::host::protocol::{FaultKind, HostRequest};
use crate::base::{Problem, Rule};
use crate::script::ToolCall;
use crate::timeline::{State, Tool, ToolUse, result_text};

/// What the model reads: a result, or an error.
type ToolResult = Result<String, String>;

impl Play {
    pub fn call_tool(&mut self, call: &ToolCall) {
        let (agent, name) = (self.timeline.agent.clone(), &call.name);
        let tool = agent.tool(name);
        let is_golden = self.timeline.script.is_golden();
        if is_golden && tool.is_none() && is_supplied_by_pinecall(name) {
            return self.skip_tool(&format!("Pinecall supplies `{name}` in a real call"));
        }
        let is_the_runtimes =
            self.timeline.script.is_imported() && tool.is_none() && is_supplied_by_pinecall(name);
        let admitted = self.admit(call, tool);
        // A call that is refused as it stands has a problem of its own, and no body that could have run.
        let is_refused = admitted
            .as_ref()
            .is_err_and(|problem| problem.rule != Rule::ToolHeld);
        let result = match admitted {
            Ok(tool) => self.carry_out(tool, call),
            Err(_) if is_the_runtimes => Ok(result_text(
                call.result.as_ref().unwrap_or(&Value::Null),
                None,
            )),
            Err(problem) => {
                let is_surely_closed =
                    problem.rule == Rule::ClosedTool && !self.gate_lags(call, &problem);
                if is_golden && !is_surely_closed {
                    self.has_skipped_code = true;
                    return self.skip_tool(&problem.message);
                }
                Err(self.refuse(call, problem))
            }
        };
        let result = self.recorded_in_place_of(result, call, is_refused);
        let tool_use = ToolUse {
            id: self.next_call_id(),
            name: call.name.clone(),
            args: call.args.clone(),
            is_error: result.is_err(),
            result: result.unwrap_or_else(|error| error),
        };
        self.add_reply(None, vec![tool_use]);
    }

    /// The model reads what it read in the real call, whatever the body has come to today.
    fn recorded_in_place_of(
        &mut self,
        own: ToolResult,
        call: &ToolCall,
        is_refused: bool,
    ) -> ToolResult {
        let Some(recorded) = &call.recorded_result else {
            return own;
        };
        let text = result_text(recorded, None);
        // Most exports do not mark an error, which then shows only in the result's words.
        let fails_anew = |error: &String| !call.recorded_error && !text.contains(error);
        let was_left_out = !self.options.run_code && !call.is_scripted();
        if !is_refused && (was_left_out || own.as_ref().is_err_and(fails_anew)) {
            self.report(Problem::of_a_body_cut_short(&call.name));
        }
        if call.recorded_error {
            Err(text)
        } else {
            Ok(text)
        }
    }

    fn skip_tool(&mut self, why: &str) {
        self.frame.skipped = true;
        let message = format!("this step is skipped: {why}");
        self.report(Problem::new(Rule::Skipped, message));
    }

    /// The tool is closed, and code that was skipped might have opened it.
    fn gate_lags(&self, call: &ToolCall, problem: &Problem) -> bool {
        problem.rule == Rule::ClosedTool
            && self.has_skipped_code
            && self.timeline.agent.tool(&call.name).is_some()
    }

    /// Reports why the tool does not run, and gives the error that the model reads.
    fn refuse(&mut self, call: &ToolCall, problem: Problem) -> String {
        if self.gate_lags(call, &problem) {
            self.report(problem.as_note());
        } else {
            self.report(problem.clone());
        }
        self.has_skipped_code |= problem.rule == Rule::ToolHeld;
        match problem.rule {
            Rule::ClosedTool => format!("{} is not available now", call.name),
            _ => problem.message,
        }
    }

    fn carry_out(&mut self, tool: &Tool, call: &ToolCall) -> ToolResult {
        if call.is_scripted() {
            self.set(&call.set.clone().unwrap_or_default());
            let result = call.result.as_ref().unwrap_or(&Value::Null);
            return Ok(result_text(result, tool.preview));
        }
        if !self.options.run_code {
            self.has_skipped_code = true;
            self.log(format!("the body of {} was not run", call.name));
            return Ok(String::new());
        }
        if tool.confirm {
            self.run_confirm_body(tool, call)
        } else {
            self.run_body(tool, call)
        }
    }

    /// Runs a tool that is marked `confirm`, unless an earlier play has.
    fn run_confirm_body(&mut self, tool: &Tool, call: &ToolCall) -> ToolResult {
        let Some(cache) = self.session.cache.clone() else {
            return self.run_body(tool, call);
        };
        let uses = self.confirm_uses.entry(tool.name.clone()).or_default();
        *uses += 1;
        let this_use = (tool.name.clone(), *uses);
        if !self.session.has_run(self.start) && cache.borrow_mut().confirmations.hold(&this_use) {
            self.frame.awaits_confirmation = true;
            // Later steps start from another state than they will once it has run.
            self.start = self.start.then(&"held");
            let message = format!(
                "`{}` is marked confirm and may have run before, so it was not run again",
                tool.name
            );
            return Err(self.refuse(call, Problem::new(Rule::ToolHeld, message)));
        }
        let result = self.run_body(tool, call);
        if self.session.has_run(self.start) {
            cache.borrow_mut().confirmations.note_run(this_use);
        }
        result
    }

    fn run_body(&mut self, tool: &Tool, call: &ToolCall) -> ToolResult {
        let before = self.frame.state.clone();
        let request = HostRequest::Tool {
            name: call.name.clone(),
            args: call.args.clone(),
        };
        let answer = self.session.run(self.start, &request);
        self.take_outcome(&answer);
        if answer.assigned.is_empty() {
            self.report_a_change_in_place(tool, &before);
        }

        let Some(mut fault) = answer.error else {
            return Ok(result_text(&answer.result, tool.preview));
        };
        let message = fault.message.clone();
        if fault.kind == FaultKind::Meant {
            self.log(format!("{} threw: {message}", tool.name));
        } else {
            fault.message = format!("`{}` failed: {message}", tool.name);
            self.report(
                fault
                    .into_problem(Rule::ToolFailed)
                    .or_at(tool.place().as_ref()),
            );
        }
        Err(message)
    }

    /// A framework renders again only when a field is assigned, so it misses a list that is pushed to.
    fn report_a_change_in_place(&mut self, tool: &Tool, before: &State) {
        let fields = &self.timeline.agent.fields;
        let is_stored = |name: &&str| fields.iter().any(|own| own.name == *name && !own.derived);
        let Some(field) = self.frame.state.differences_from(before).find(is_stored) else {
            return;
        };
        let message = format!(
            "`{}` changed `{field}` in place and assigned no field, so the view was not rendered again",
            tool.name
        );
        let problem = Problem::new(Rule::UnseenWrite, message)
            .hint(format!("assign `{field}` a new value instead"));
        self.report(problem.or_at(tool.place().as_ref()));
    }
}

/// Pinecall's runtime offers the model these tools beside the agent's own, so a golden may expect them.
pub fn is_supplied_by_pinecall(name: &str) -> bool {
    ["recall", "search", "end_call", "current_date"].contains(&name)
        || name.starts_with("transfer_to_")
}
