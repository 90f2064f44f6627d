//! A web proxy that answers in the providers' names itself, so that an app keeps its real addresses and reaches none.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use crate::support::Project;
use crate::tls::{certified, read_request};

const HOSTS: &str = "DNS:api.openai.com,DNS:agent-gateway.livekit.cloud,DNS:ai-gateway.vercel.sh";

/// A reply: a call of a tool with its arguments, or words.
#[derive(Clone, Copy)]
pub enum Says {
    Tool(&'static str, &'static str),
    Words(&'static str),
}

pub struct Provider {
    pub address: String,
    /// The host and the body of each request to a model.
    pub asked: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Provider {
    /// Gives these replies in order. Its authority's certificate is `trusted/authority.pem` in the folder.
    pub fn start(folder: &Project, replies: &'static [Says]) -> Provider {
        let config = certified(folder, HOSTS);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let provider = Provider {
            address: listener.local_addr().unwrap().to_string(),
            asked: Arc::default(),
        };
        let asked = provider.asked.clone();
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (config, asked) = (config.clone(), asked.clone());
                std::thread::spawn(move || serve(socket, config, &asked, replies));
            }
        });
        provider
    }
}

fn serve(
    mut socket: TcpStream,
    config: Arc<ServerConfig>,
    asked: &Mutex<Vec<(String, Value)>>,
    replies: &[Says],
) -> std::io::Result<()> {
    // Node 20 knows no proxy variable, so its driver connects straight here.
    let mut first = [0];
    if socket.peek(&mut first)? == 1 && &first == b"C" {
        read_request(&mut socket)?;
        socket.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    }
    let mut stream = StreamOwned::new(ServerConnection::new(config).unwrap(), socket);
    let (kind, reply) = match serde_json::from_slice::<Value>(&read_request(&mut stream)?) {
        Ok(body) => {
            let mut asked = asked.lock().unwrap();
            let reply = reply(&body, replies[asked.len()], asked.len() + 1);
            asked.push((stream.conn.server_name().unwrap().to_owned(), body));
            reply
        }
        // LiveKit asks for the list of models, to warm up.
        Err(_) => ("application/json", json!({ "data": [] }).to_string()),
    };
    let length = reply.len();
    write!(
        stream,
        "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: {kind}\r\ncontent-length: {length}\r\n\r\n{reply}"
    )
}

/// Its type and its text. The ids are those that the workbench gives, as they come back in the history.
fn reply(body: &Value, says: Says, number: usize) -> (&'static str, String) {
    let id = format!("{number:05}");
    let (whole, events) = match (body.get("messages"), body.get("input")) {
        (Some(_), _) => of_chat(&body["model"], says, &id),
        (_, Some(_)) => of_responses(&body["model"], says, &id),
        _ => return as_a_stream(&of_vercels_gateway(says, &id)),
    };
    if body["stream"] != true {
        return ("application/json", whole.to_string());
    }
    as_a_stream(&events)
}

fn as_a_stream(events: &[Value]) -> (&'static str, String) {
    let events = events.iter().map(|event| format!("data: {event}\n\n"));
    ("text/event-stream", events.collect())
}

fn of_chat(model: &Value, says: Says, id: &str) -> (Value, Vec<Value>) {
    let (message, finish_reason) = match says {
        Says::Words(words) => (json!({ "role": "assistant", "content": words }), "stop"),
        Says::Tool(name, arguments) => {
            let function = json!({ "name": name, "arguments": arguments });
            let call = json!({ "index": 0, "id": format!("c{id}000"), "type": "function", "function": function });
            (
                json!({ "role": "assistant", "content": null, "tool_calls": [call] }),
                "tool_calls",
            )
        }
    };
    let usage = json!({ "prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11,
                        "prompt_tokens_details": { "cached_tokens": 0 } });
    let with = |object: &str, choice: Value| json!({ "id": format!("chatcmpl-{id}"), "object": object, "created": 1, "model": model, "choices": [choice], "usage": usage });
    let deltas = [
        json!({ "index": 0, "delta": message }),
        json!({ "index": 0, "delta": {}, "finish_reason": finish_reason }),
    ];
    (
        with(
            "chat.completion",
            json!({ "index": 0, "message": message, "finish_reason": finish_reason }),
        ),
        deltas
            .map(|delta| with("chat.completion.chunk", delta))
            .into(),
    )
}

fn of_vercels_gateway(says: Says, id: &str) -> Vec<Value> {
    let (mut events, reason) = match says {
        Says::Words(words) => {
            let events = ["text-start", "text-delta", "text-end"]
                .map(|kind| json!({ "type": kind, "id": "0", "delta": words }));
            (Vec::from(events), "stop")
        }
        Says::Tool(name, input) => {
            let call = json!({ "type": "tool-call", "toolCallId": format!("c{id}000"), "toolName": name, "input": input });
            (vec![call], "tool-calls")
        }
    };
    let usage =
        json!({ "inputTokens": { "total": 9, "cacheRead": 0 }, "outputTokens": { "total": 2 } });
    events.push(json!({ "type": "finish", "finishReason": { "unified": reason }, "usage": usage }));
    events
}

/// The item of the Responses API's reply with this number.
pub fn output_item(says: Says, number: usize) -> Value {
    of_responses(&Value::Null, says, &format!("{number:05}")).0["output"][0].take()
}

fn of_responses(model: &Value, says: Says, id: &str) -> (Value, Vec<Value>) {
    let (item, delta) = match says {
        Says::Words(words) => (
            json!({ "type": "message", "id": format!("msg_{id}"), "role": "assistant", "status": "completed",
                    "content": [{ "type": "output_text", "text": words, "annotations": [] }] }),
            json!({ "type": "response.output_text.delta", "content_index": 0, "delta": words, "logprobs": [] }),
        ),
        Says::Tool(name, arguments) => (
            json!({ "type": "function_call", "id": format!("fc_{id}_0"), "call_id": format!("c{id}000"),
                    "name": name, "arguments": arguments, "status": "completed" }),
            json!({ "type": "response.function_call_arguments.delta", "delta": arguments }),
        ),
    };
    let usage = json!({ "input_tokens": 9, "output_tokens": 2, "total_tokens": 11,
                        "input_tokens_details": { "cached_tokens": 0, "cache_write_tokens": 0 },
                        "output_tokens_details": { "reasoning_tokens": 0 } });
    let whole = json!({ "id": format!("resp_{id}"), "object": "response", "created_at": 1, "model": model,
                        "status": "completed", "output": [item], "usage": usage });
    let mut empty = item.clone();
    match says {
        Says::Words(_) => empty["content"] = json!([]),
        Says::Tool(..) => empty["arguments"] = json!(""),
    }
    let mut events = vec![
        json!({ "type": "response.output_item.added", "item": empty }),
        delta,
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": whole }),
    ];
    for event in &mut events {
        event["output_index"] = json!(0);
        event["item_id"] = item["id"].clone();
    }
    (whole, events)
}
