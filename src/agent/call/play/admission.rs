//! Whether a tool step may go ahead: the tool is open, its arguments fit, and it needs no confirmation.

use super::Play;
use crate::agent::call::arguments::check_arguments;
use crate::base::{Problem, Rule, words};
use crate::script::ToolCall;
use crate::timeline::{Tool, page};

/// How many characters of broken arguments a message quotes.
const LONGEST_QUOTE: usize = 200;

impl Play {
    /// `tool` is the agent's tool of the call's name, if it has one.
    pub fn admit<'t>(&self, call: &ToolCall, tool: Option<&'t Tool>) -> Result<&'t Tool, Problem> {
        let name = &call.name;
        let tool = tool.ok_or_else(|| self.unknown_tool(name))?;
        if !self.frame.open_tools.contains(name) {
            return Err(self.closed_tool(call, tool));
        }
        if let Some(text) = &call.broken_args {
            let text = words::clip(text, LONGEST_QUOTE);
            let message = format!("the arguments of `{name}` are not a JSON object: {text}");
            return Err(Problem::new(Rule::BadArgument, message));
        }
        // An author may leave out the arguments of a tool that is scripted. A model may not, but a log masks the private ones.
        let is_imported = self.timeline.script.is_imported();
        if call.is_scripted() && (is_imported || !self.is_in_a_live_reply()) {
            return Ok(tool);
        }
        check_arguments(tool, &call.args, self.agent.language)?;

        let would_run = self.options.run_code && !call.is_scripted();
        if tool.confirm && would_run && !call.run && !self.agent.is_sandboxed() {
            let message = format!("`{name}` is marked confirm, so it was not run");
            let hint = "script the step with \"result\" or \"set\", or add \"run\": true to run it for real";
            return Err(Problem::new(Rule::ToolHeld, message).hint(hint));
        }
        Ok(tool)
    }

    fn unknown_tool(&self, name: &str) -> Problem {
        let tools = &self.timeline.agent.tools;
        let known = tools.iter().map(|tool| tool.name.as_str());
        Problem::new(Rule::ClosedTool, words::unknown("tool", name, known))
    }

    fn closed_tool(&self, call: &ToolCall, tool: &Tool) -> Problem {
        let (name, stage) = (&tool.name, self.frame.state.stage());
        let mut hint = format!("its gate is: {}", page::gate(tool, false, stage));
        if let Some(stage) = stage {
            hint += &format!(", and the stage is {stage}");
        }
        let message = match call.recorded_result {
            Some(_) => format!("`{name}` is closed, so its body does not run"),
            None => format!("`{name}` is closed, so the model gets an error result"),
        };
        Problem::new(Rule::ClosedTool, message).hint(hint)
    }

    fn is_in_a_live_reply(&self) -> bool {
        let so_far = &self.timeline.script.steps[..self.index()];
        let first_of_reply = so_far.iter().rev().find(|step| !step.same_reply);
        first_of_reply.is_some_and(|step| step.live.is_some())
    }
}
