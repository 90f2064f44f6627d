//! A tool step: its gate, and whether its body may run.

use serde_json::Value;

use super::Play;
use crate::agent::call::arguments::check_arguments;
use crate::agent::host::protocol::{FaultKind, HostRequest};
use crate::base::{Problem, Rule, words};
use crate::script::ToolCall;
use crate::timeline::{Tool, ToolUse, page, result_text};

/// What the model reads: a result, or an error.
type ToolResult = Result<String, String>;

impl Play {
    pub fn call_tool(&mut self, call: &ToolCall) {
        let agent = self.timeline.agent.clone();
        let tool = agent.tool(&call.name);
        if tool.is_none() && self.timeline.script.is_golden() && is_supplied_by_pinecall(&call.name)
        {
            self.frame.skipped = true;
            let message = format!(
                "this step is skipped: Pinecall supplies `{}` in a real call",
                call.name
            );
            return self.report(Problem::new(Rule::Skipped, message));
        }
        let result = match self.admit(call, tool) {
            Ok(tool) => self.carry_out(tool, call),
            Err(problem) if self.is_no_fault_of_a_golden(call, &problem) => {
                self.has_skipped_code = true;
                self.frame.skipped = true;
                let message = format!("this step is skipped: {}", problem.message);
                return self.report(Problem::new(Rule::Skipped, message));
            }
            Err(problem) => Err(self.refuse(call, problem)),
        };
        let tool_use = ToolUse {
            id: self.next_call_id(),
            name: call.name.clone(),
            args: call.args.clone(),
            is_error: result.is_err(),
            result: result.unwrap_or_else(|error| error),
        };
        self.add_reply(None, vec![tool_use]);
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

    /// A golden names the tools that a model should call, with only some of their arguments.
    fn is_no_fault_of_a_golden(&self, call: &ToolCall, problem: &Problem) -> bool {
        self.timeline.script.is_golden()
            && (problem.rule != Rule::ClosedTool || self.gate_lags(call, problem))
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

    /// Runs a tool that is marked `confirm`, unless an earlier play has.
    fn run_confirm_body(&mut self, tool: &Tool, call: &ToolCall) -> ToolResult {
        let Some(recording) = self.session.recording.clone() else {
            return self.run_body(tool, call);
        };
        let uses = self.confirm_uses.entry(tool.name.clone()).or_default();
        *uses += 1;
        let this_use = (tool.name.clone(), *uses);
        if !self.session.has_run(self.start) && recording.borrow_mut().confirmations.hold(&this_use)
        {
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
            recording.borrow_mut().confirmations.note_run(this_use);
        }
        result
    }

    fn is_in_a_live_reply(&self) -> bool {
        let so_far = &self.timeline.script.steps[..self.index()];
        let first_of_reply = so_far.iter().rev().find(|step| !step.same_reply);
        first_of_reply.is_some_and(|step| step.live.is_some())
    }

    fn admit<'t>(&self, call: &ToolCall, tool: Option<&'t Tool>) -> Result<&'t Tool, Problem> {
        let name = &call.name;
        let Some(tool) = tool else {
            let known = self
                .timeline
                .agent
                .tools
                .iter()
                .map(|tool| tool.name.as_str());
            return Err(Problem::new(
                Rule::ClosedTool,
                words::unknown("tool", name, known),
            ));
        };
        if !self.frame.open_tools.contains(name) {
            let stage = self.frame.state.stage();
            let now = stage
                .map(|stage| format!(", and the stage is {stage}"))
                .unwrap_or_default();
            let problem = Problem::new(
                Rule::ClosedTool,
                format!("`{name}` is closed, so the model gets an error result"),
            );
            return Err(problem.hint(format!(
                "its gate is: {}{now}",
                page::gate(tool, false, stage)
            )));
        }
        if let Some(text) = &call.broken_args {
            let text = words::clip(text, 200);
            let message = format!("the arguments of `{name}` are not a JSON object: {text}");
            return Err(Problem::new(Rule::BadArgument, message));
        }
        // An author may leave out the arguments of a tool that is scripted. A model may not.
        if call.is_scripted() && !self.is_in_a_live_reply() {
            return Ok(tool);
        }
        check_arguments(tool, &call.args, self.agent.language)?;
        let would_run = self.options.run_code && !call.is_scripted();
        if tool.confirm && would_run && !call.run && !self.agent.is_sandboxed() {
            let problem = Problem::new(
                Rule::ToolHeld,
                format!("`{name}` is marked confirm, so it was not run"),
            );
            return Err(
                problem.hint("script the step with \"result\" or \"set\", or add \"run\": true to run it for real")
            );
        }
        Ok(tool)
    }

    fn run_body(&mut self, tool: &Tool, call: &ToolCall) -> ToolResult {
        let before = self.frame.state.clone();
        let answer = self.session.run(
            self.start,
            &HostRequest::Tool {
                name: call.name.clone(),
                args: call.args.clone(),
            },
        );
        self.take_outcome(&answer);
        let place = tool.place();

        let is_own = |name: &&str| {
            self.timeline
                .agent
                .fields
                .iter()
                .any(|field| field.name == *name && !field.derived)
        };
        let unseen = self
            .frame
            .state
            .differences_from(&before)
            .find(is_own)
            .filter(|_| answer.assigned.is_empty());
        if let Some(field) = unseen {
            let message = format!(
                "`{}` changed `{field}` in place and assigned no field, so the view was not rendered again",
                tool.name
            );
            let problem = Problem::new(Rule::UnseenWrite, message)
                .hint(format!("assign `{field}` a new value instead"));
            self.report(problem.or_at(place.as_ref()));
        }

        let Some(mut fault) = answer.error else {
            return Ok(result_text(&answer.result, tool.preview));
        };
        let message = fault.message.clone();
        if fault.kind == FaultKind::Meant {
            self.log(format!("{} threw: {message}", tool.name));
        } else {
            fault.message = format!("`{}` failed: {message}", tool.name);
            self.report(fault.into_problem(Rule::ToolFailed).or_at(place.as_ref()));
        }
        Err(message)
    }
}

/// Pinecall's runtime offers the model these tools beside the agent's own, so a golden may expect them.
pub fn is_supplied_by_pinecall(name: &str) -> bool {
    ["recall", "search", "end_call", "current_date"].contains(&name)
        || name.starts_with("transfer_to_")
}
