//! `cutline record`, between a client and a provider that the tests play themselves.

mod command;
mod forwarding;
mod frameworks;
mod gateways;
mod hook;
mod log;
mod provider;
mod sdks;
mod secrets;
pub mod upstream;

use self::upstream::{Peer, upstream};

const POST: &str = "POST /openai/v1/chat/completions HTTP/1.1\r\nHost: here";
const BODY: &str =
    r#"{ "model": "gpt-4.1",  "messages": [{"role": "user", "content": "Maps?"}], "seed": 1.50 }"#;
const REPLY: &str =
    r#"{"model": "gpt-4.1", "usage": {"prompt_tokens": 9, "completion_tokens": 2}}"#;
const EVENT: &str = "data: {\"usage\": {\"prompt_tokens\": 9}}\n\n";

fn answering() -> String {
    upstream(|_, peer| {
        peer.send_whole("HTTP/1.1 200 OK", REPLY);
        true
    })
}

fn ask(app: &mut Peer, body: &str) -> Vec<u8> {
    app.send_whole(POST, body);
    app.receive().unwrap().body
}
