//! One turn of the history as the elements of a request.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::json;

use super::names::nine_character_id;
use super::{ToolNames, is_blank};
use crate::api::json::string;
use crate::api::{Content, Dialect, Echo, Element, Role};
use crate::script::Live;
use crate::timeline::{ModelTurn, ToolUse, Turn};

/// Writes turns as one model takes them, and remembers which call each id belongs to.
pub struct TurnWriter {
    dialect: Dialect,
    names: Arc<ToolNames>,
    /// The turn and the call that has each id. Providers refuse an id that comes twice, and some servers repeat theirs.
    id_owners: HashMap<String, (usize, usize)>,
}

impl TurnWriter {
    pub fn new(dialect: Dialect, names: Arc<ToolNames>) -> TurnWriter {
        TurnWriter {
            dialect,
            names,
            id_owners: HashMap::new(),
        }
    }

    /// `number` is the turn's place in the history. Blank words are left out, as providers refuse them.
    pub fn elements(&mut self, turn: &Turn, number: usize) -> Vec<Element> {
        match turn {
            Turn::Caller(text) | Turn::Summary(text) if is_blank(text) => Vec::new(),
            Turn::Caller(text) | Turn::Summary(text) => {
                vec![Content::message(Role::User, text.as_str()).into()]
            }
            Turn::Lookup(lookup) => {
                let contents = self.call_and_result(lookup, None, (number, 0));
                contents.map(Element::from).into()
            }
            Turn::Model(reply) => self.reply(reply, number),
            Turn::Captured(_) => unreachable!("a play captures no turn"),
        }
    }

    /// The words, then every call, then every result.
    fn reply(&mut self, reply: &ModelTurn, number: usize) -> Vec<Element> {
        let live = reply.live.as_deref().filter(|live| self.is_own(live));
        let mut elements = Vec::new();
        if let Some(words) = reply.words.as_deref().filter(|words| !is_blank(words)) {
            let words = Content::message(Role::Assistant, words);
            self.push(words, live.map(|live| &live.echo), &mut elements);
        }
        let mut results = Vec::new();
        for (index, tool_use) in reply.calls.iter().enumerate() {
            // The steps may have been edited since they were recorded.
            let recorded = live
                .and_then(|live| live.calls.get(index))
                .filter(|call| call.tool == tool_use.name);
            let id = recorded.map(|call| &*call.id).filter(|id| !id.is_empty());
            let [call, result] = self.call_and_result(tool_use, id, (number, index));
            self.push(call, recorded.map(|call| &call.echo), &mut elements);
            results.push(result.into());
        }
        elements.append(&mut results);
        elements
    }

    /// Signatures and encrypted reasoning mean nothing to another model, or in another API.
    fn is_own(&self, live: &Live) -> bool {
        live.model == self.dialect.model_id && live.api == self.dialect.api.name
    }

    fn push(&self, content: Content, echo: Option<&Echo>, elements: &mut Vec<Element>) {
        let Echo { ahead, fields } = echo.cloned().unwrap_or_default();
        // A block that is bound to the view before it would be refused. With none at all, the request is accepted.
        if !self.dialect.binds_thinking {
            for json in ahead.into_iter().filter(|json| json.is_object()) {
                elements.push(Element::from(Content::Opaque {
                    role: Role::Assistant,
                    kind: string(&json["type"]).to_owned(),
                    json,
                }));
            }
        }
        elements.push(Element {
            echoed_fields: fields,
            ..content.into()
        });
    }

    /// An id of our own making, in a shape that the model takes.
    fn acceptable_id(&self, id: String) -> String {
        if self.dialect.one_system_message {
            nine_character_id(&id)
        } else {
            id
        }
    }

    /// `given` is the id that this model gave the call, if it gave one.
    fn call_and_result(
        &mut self,
        used: &ToolUse,
        given: Option<&str>,
        owner: (usize, usize),
    ) -> [Content; 2] {
        let mut id = given.map_or_else(|| self.acceptable_id(used.id.clone()), str::to_owned);
        if *self.id_owners.entry(id.clone()).or_insert(owner) != owner {
            id = self.acceptable_id(format!("{id}_{}_{}", owner.0, owner.1));
        }
        let name = self.names.sent(&used.name);
        let text = if is_blank(&used.result) {
            ""
        } else {
            &used.result
        };
        let call = Content::Call {
            id: id.clone(),
            name: name.clone(),
            arguments: json!(used.args).to_string(),
        };
        let result = Content::Result {
            id,
            name,
            text: text.into(),
            error: used.is_error,
        };
        [call, result]
    }
}
