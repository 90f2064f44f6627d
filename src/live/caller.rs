//! A model that plays the caller. It hears the spoken words only, and knows nothing of the prompt or the tools.

use std::sync::Arc;

use super::{AskError, AskEvent, Client};
use crate::api::{Content, Element, Request, Role};
use crate::base::Cancel;
use crate::billing::Model;
use crate::script::{Action, Script};

/// Words are used and not a tool, so that a model that cannot call tools can hang up too.
const HANG_UP: &str = "[hangs up]";

/// What the caller hears before anyone has spoken, and after a turn in which the agent said nothing.
const PICKED_UP: &str = "(The call is answered. You speak first.)";
const SILENCE: &str = "(silence)";

/// A model that plays a caller with a goal.
pub struct ModelCaller {
    pub goal: String,
    pub model: Arc<Model>,
}

/// What such a caller does next.
pub struct CallerTurn {
    pub words: Option<String>,
    pub hangs_up: bool,
}

impl ModelCaller {
    pub fn next_turn(
        &self,
        call: &Script,
        client: &Client,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(AskEvent),
    ) -> Result<CallerTurn, AskError> {
        let request = Request {
            system: vec![Content::message(Role::System, self.brief()).into()],
            messages: heard(call),
            ..Request::default()
        };
        let (reply, _) = client.send(&request, &self.model, cancel, on_event)?;
        let hang_up = reply.words.to_ascii_lowercase().find(HANG_UP);
        let words = reply.words[..hang_up.unwrap_or(reply.words.len())].trim();
        Ok(CallerTurn {
            words: (!words.is_empty()).then(|| words.to_owned()),
            hangs_up: hang_up.is_some() || words.is_empty(),
        })
    }

    fn brief(&self) -> String {
        format!(
            "You are a person who has called a business, and you are talking to its agent. Your goal: {}\n\n\
             Write only what you say next, in a sentence or two. Make up any detail that you are asked for and the \
             goal does not give. Once the goal is met, or cannot be, say goodbye and end with {HANG_UP}",
            self.goal.trim()
        )
    }
}

/// The call with the sides changed: the caller's words are the model's own, and the agent's are its input.
fn heard(call: &Script) -> Vec<Element> {
    let mut messages: Vec<Element> = Vec::new();
    let mut agents_words: Vec<&str> = Vec::new();
    let input = |words: &[&str], is_first: bool| {
        let text = match words {
            [] if is_first => PICKED_UP.to_owned(),
            [] => SILENCE.to_owned(),
            _ => words.join("\n\n"),
        };
        Element::from(Content::message(Role::User, text))
    };
    for step in &call.steps {
        match &step.action {
            Action::Agent { agent } if !agent.trim().is_empty() => agents_words.push(agent),
            Action::Caller { caller } => {
                messages.push(input(&agents_words, messages.is_empty()));
                messages.push(Content::message(Role::Assistant, caller.as_str()).into());
                agents_words.clear();
            }
            _ => {}
        }
    }
    messages.push(input(&agents_words, messages.is_empty()));
    messages
}
