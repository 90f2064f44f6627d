//! A list of messages in OpenAI's or Anthropic's shape, which Pipecat's dumps, evals and transcripts have too.

use std::path::Path;

use serde_json::{Value, json};

use super::record::Record;
use crate::api::json::{string, text_of};
use crate::api::{Api, Content, Request, Role};
use crate::import::builder::CallBuilder;
use crate::import::evidence::{Evidence, texts_of};
use crate::import::{Import, LeftOut, RealCall};
use crate::log::records::time;
use crate::log::records::values::first;
use crate::script::Kind;
use crate::timeline::JOINT;

/// `whole` is the record that holds the messages, or else the first of them.
pub fn read(file: &Path, whole: Record, messages: &[Record], import: &mut Import) -> RealCall {
    let mut builder = CallBuilder::new(String::new(), file, whole.line());
    builder.call.model = whole.value_of("model").as_str().map(str::to_owned);
    let apart = request_of(json!({ "system": whole.value_of("system"), "messages": [] }));
    let mut system = texts_of(&apart.unwrap_or_default().system);
    for record in messages {
        match record
            .value()
            .and_then(|message| add(message, &mut builder))
        {
            Ok(request) if builder.steps().is_empty() => system.extend(texts_of(&request.system)),
            Ok(request) => request
                .system
                .iter()
                .for_each(|_| builder.leave_out(LeftOut::SystemMessage)),
            Err(cause) => import.skip(file, record.line(), &cause),
        }
    }
    // The list is the context as the model last read it, so it says nothing of the earlier prompts.
    if let Some(last) = builder
        .replies_from(0)
        .last()
        .filter(|_| !system.is_empty())
    {
        builder.read_before(*last, Evidence::System(system.join(JOINT).into()));
    }
    builder.finish()
}

/// Gives the message as a request, whose system text is not yet dealt with.
fn add(mut message: Value, builder: &mut CallBuilder) -> Result<Request, String> {
    builder.at(time::seconds(first(
        &message,
        &["timestamp", "created_at", "time"],
    )));
    if message["role"] == "tool_call" {
        if message["cancelled"] == true {
            builder.leave_out(LeftOut::CancelledCall);
        } else {
            let name = message["name"]
                .as_str()
                .ok_or("this tool call has no `name`")?;
            builder.tool_call("", name, &text_of(&message["arguments"]));
        }
        return Ok(Request::default());
    }
    let thinking = message
        .as_object_mut()
        .and_then(|fields| fields.shift_remove("reasoning_content"));
    if thinking.is_some_and(|thinking| !string(&thinking).is_empty()) {
        builder.leave_out(LeftOut::NotText);
    }
    if message["role"] == "assistant" && builder.last_kind() == Kind::Tool {
        builder.end_reply();
    }
    let request = read_one(message)?;
    add_message(
        request.messages.iter().map(|element| &element.content),
        builder,
    );
    Ok(request)
}

/// Reads one message, in the shape of whichever API.
pub fn read_one(message: Value) -> Result<Request, String> {
    let field = match &message {
        _ if message["parts"].is_array() => "contents",
        _ if message["role"].is_null() && message["type"].is_string() => "input",
        _ => "messages",
    };
    request_of(json!({ field: [message] })).map_err(|cause| {
        let cause = cause.split_once("`, ").map_or(&*cause, |(_, cause)| cause);
        format!("this message cannot be read ({cause})")
    })
}

pub fn add_message<'c>(contents: impl Iterator<Item = &'c Content>, builder: &mut CallBuilder) {
    let mut follows = false;
    for content in contents {
        builder.content(content, follows);
        follows |= match content {
            Content::Text { role, text, .. } => *role != Role::System && !text.trim().is_empty(),
            other => matches!(other, Content::Call { .. }),
        };
    }
}

fn request_of(body: Value) -> Result<Request, String> {
    Api::of_body(&body).ok_or("it is no message")?.read(&body)
}
