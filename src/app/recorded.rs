//! Gives an app's model the results of a real call, in place of those that the tools' bodies come to today.
//!
//! They are put into each request on its way out, which is the same for every framework.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::api::ReplyCall;
use crate::api::json::string;
use crate::script::{Action, Step};
use crate::timeline::result_text;

/// The tool calls that the stand-in has made, in order.
#[derive(Default)]
pub struct RecordedResults(Vec<MadeCall>);

struct MadeCall {
    id: String,
    name: String,
    args: Value,
    /// The text, and whether it was an error.
    recorded: Option<(String, bool)>,
    /// The result as the app first sent it. One that it shortens or drops later is its own doing, and stays.
    first_sent: Option<Value>,
}

impl RecordedResults {
    /// `calls` are those of the reply that `steps` make. Gives their recorded results by id.
    pub fn add(&mut self, calls: &[ReplyCall], steps: &[Step]) -> BTreeMap<String, String> {
        let written = steps.iter().filter_map(|step| match &step.action {
            Action::Tool(call) => Some(call),
            _ => None,
        });
        let mut by_id = BTreeMap::new();
        for (made, call) in calls.iter().zip(written) {
            let text = call
                .recorded_result
                .as_ref()
                .map(|result| result_text(result, None));
            by_id.extend(text.clone().map(|text| (made.id.clone(), text)));
            self.0.push(MadeCall {
                id: made.id.clone(),
                name: call.name.clone(),
                args: json!(call.args),
                recorded: text.map(|text| (text, call.recorded_error)),
                first_sent: None,
            });
        }
        by_id
    }

    pub fn put_into(&mut self, body: &mut Value) {
        if self.0.iter().all(|call| call.recorded.is_none()) {
            return;
        }
        for message in list_at(body, "messages") {
            self.replace(message, "tool_call_id", "content");
            for block in list_at(message, "content") {
                let is_error = self.replace(block, "tool_use_id", "content");
                if is_error == Some(true) || (is_error.is_some() && block["is_error"] == true) {
                    block["is_error"] = json!(is_error);
                }
            }
        }
        for item in list_at(body, "input") {
            self.replace(item, "call_id", "output");
        }
        self.put_into_gemini(body);
    }

    /// Says whether the result that it put in is an error.
    fn replace(&mut self, holder: &mut Value, id_field: &str, field: &str) -> Option<bool> {
        let id = holder[id_field].as_str()?;
        let call = self.0.iter_mut().find(|call| call.id == id)?;
        let sent = holder.get_mut(field)?;
        let (text, is_error) = call.in_place_of(sent)?;
        match sent.as_array_mut().map(Vec::as_mut_slice) {
            // A block may carry a cache marker.
            Some([block]) if block["text"].is_string() => block["text"] = json!(text),
            _ => *sent = json!(text),
        }
        Some(is_error)
    }

    /// Gemini's calls need have no ids, so they are told by their arguments, and their results by name and order.
    fn put_into_gemini(&mut self, body: &mut Value) {
        let (mut next, mut unanswered) = (0, Vec::new());
        for part in list_at(body, "contents").flat_map(|turn| list_at(turn, "parts")) {
            let asked = &part["functionCall"];
            let args = asked.get("args").cloned().unwrap_or(json!({}));
            let is_it = |call: &MadeCall| call.name == string(&asked["name"]) && call.args == args;
            if let Some(found) = self.0[next..].iter().position(is_it) {
                unanswered.push(next + found);
                next += found + 1;
            }
            let name = &part["functionResponse"]["name"];
            let Some(at) = unanswered
                .iter()
                .position(|call| *name == self.0[*call].name)
            else {
                continue;
            };
            let sent = &mut part["functionResponse"]["response"];
            if let Some((text, is_error)) = self.0[unanswered.remove(at)].in_place_of(sent) {
                *sent = match serde_json::from_str(&text) {
                    _ if is_error => json!({ "error": text }),
                    Ok(object @ Value::Object(_)) => object,
                    _ => json!({ "output": text }),
                };
            }
        }
    }
}

impl MadeCall {
    fn in_place_of(&mut self, sent: &Value) -> Option<(String, bool)> {
        // Markers move from request to request, and a text becomes a block to take one.
        let words = match sent.as_array().map(Vec::as_slice) {
            Some([block]) if block["text"].is_string() => &block["text"],
            _ => sent,
        };
        let first = self.first_sent.get_or_insert_with(|| words.clone());
        self.recorded.clone().filter(|_| first == words)
    }
}

fn list_at<'v>(
    holder: &'v mut Value,
    field: &str,
) -> impl Iterator<Item = &'v mut Value> + use<'v> {
    let list = holder.get_mut(field).and_then(Value::as_array_mut);
    list.into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::ToolCall;

    fn one_call() -> RecordedResults {
        let step = Action::Tool(ToolCall {
            recorded_result: Some(json!("then").into()),
            ..ToolCall::written("look", "{\"at\": 1}")
        });
        let made = ReplyCall {
            id: "c1".to_owned(),
            ..ReplyCall::default()
        };
        let mut results = RecordedResults::default();
        results.add(&[made], &[step.into()]);
        results
    }

    #[test]
    fn each_api_gets_the_recorded_result_until_the_app_rewrites_its_own() {
        let bodies: [fn(&str) -> Value; 4] = [
            |text| json!({"messages": [{"role": "tool", "tool_call_id": "c1", "content": text}]}),
            |text| json!({"messages": [{"content": [{"tool_use_id": "c1", "content": [{"text": text}]}]}]}),
            |text| json!({"input": [{"call_id": "c1", "name": "look"}, {"call_id": "c1", "output": text}]}),
            |text| {
                let call = json!({"functionCall": {"name": "look", "args": {"at": 1}}});
                let result =
                    json!({"functionResponse": {"name": "look", "response": {"output": text}}});
                json!({"contents": [{"parts": [call]}, {"parts": [result]}]})
            },
        ];
        for body in bodies {
            let mut results = one_call();
            for (sent, read) in [("now", "then"), ("now", "then"), ("(cleared)", "(cleared)")] {
                let mut request = body(sent);
                results.put_into(&mut request);
                assert_eq!(request, body(read));
            }
        }
    }
}
