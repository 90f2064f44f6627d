//! Asks the model at a step of a call, and turns its reply into ordinary steps.

use std::sync::Arc;

use super::request::LiveRequest;
use super::{AskError, AskEvent, Client};
use crate::agent::arrange::ToolNames;
use crate::api::{Reply, Stop};
use crate::base::{Cancel, Problem, Rule, limits, words};
use crate::billing::Ledger;
use crate::script::{Action, Kind, Live, LiveCall, Step, ToolCall};
use crate::timeline::Timeline;

/// One reply of the model.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelReply {
    /// Its words, then its tool calls. There is at least one step. The first has `live`, and the rest `same_reply`.
    pub steps: Vec<Step>,
    /// Says so if the reply is empty, or did not end by itself.
    pub warning: Option<Problem>,
}

impl ModelReply {
    /// Whether the model must be asked again once these steps have been played.
    pub fn calls_tools(&self) -> bool {
        self.steps
            .iter()
            .any(|step| step.action.kind() == Kind::Tool)
    }
}

impl Client {
    /// Sends the request that follows `step`, on the ledger's model and layout, and waits for the whole reply. The
    /// steps of the answer go right after `step`. Setting `cancel` makes it return at once.
    pub fn ask(
        &self,
        timeline: &Timeline,
        ledger: &Ledger,
        step: usize,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(AskEvent),
    ) -> Result<ModelReply, AskError> {
        if timeline.frames[step].stale {
            return Err(AskError::view_failed());
        }
        let LiveRequest {
            body,
            model,
            dialect,
            fingerprint,
            tool_names,
        } = LiveRequest::after(timeline, ledger, step);
        let (reply, recorded) = self.send_body(body, &dialect, &model, cancel, on_event)?;
        if reply.calls.len() > limits::CALLS_IN_A_REPLY {
            let most = limits::CALLS_IN_A_REPLY;
            return Err(AskError::model_failed(format!(
                "the reply is over the limit of {most} tool calls"
            )));
        }
        let live = Live {
            model: dialect.model_id.clone(),
            api: dialect.api.name.to_owned(),
            usage: recorded.usage,
            first_token_ms: recorded.first_token_ms,
            total_ms: recorded.total_ms,
            prompt: Some(fingerprint),
            ..Live::default()
        };
        Ok(ModelReply {
            warning: warning_of(&reply),
            steps: steps_of(reply, live, &tool_names),
        })
    }
}

fn steps_of(reply: Reply, mut live: Live, names: &ToolNames) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    // An empty reply is a step too, as its request was made and billed.
    if !reply.words.trim().is_empty() || reply.calls.is_empty() {
        steps.push(Action::Agent { agent: reply.words }.into());
        live.echo = reply.echo;
    }
    for call in reply.calls {
        let tool_call = ToolCall::written(names.declared(call.name.trim()), &call.arguments);
        live.calls.push(LiveCall {
            tool: tool_call.name.clone(),
            id: call.id,
            echo: call.echo,
        });
        steps.push(Step {
            same_reply: !steps.is_empty(),
            ..Action::Tool(tool_call).into()
        });
    }
    steps[0].live = Some(Arc::new(live));
    steps
}

fn warning_of(reply: &Reply) -> Option<Problem> {
    let warning = |message: &str| Some(Problem::new(Rule::UnfinishedReply, message));
    match &reply.stop {
        Stop::Length => {
            let problem = warning("the reply stops short, as it reached the limit on its tokens")?;
            Some(problem.hint("set `reply_limit` for the model in cutline.toml"))
        }
        Stop::Other(reason) => warning(&format!(
            "the model stopped for the reason `{}`",
            words::clip(reason, 60)
        )),
        Stop::Finished if reply.words.trim().is_empty() && reply.calls.is_empty() => {
            warning("the model replied with nothing")
        }
        Stop::Finished => None,
    }
}
