//! OpenAI's Responses API, which the models that always reason need in order to call tools.

mod read;
mod reply;
mod respond;
mod write;

use super::{Api, Endpoint, Vendor, chat};

pub static API: Api = Api {
    name: "responses",
    vendor: Vendor::OpenAi,
    recognises: read::recognises,
    read_body: read::body,
    read_usage: reply::usage,
    endpoint: Some(Endpoint {
        write_body: write::body,
        write_response: respond::response,
        path_ends: &["/responses"],
        ask_for_stream: write::ask_for_stream,
        start_reply: || Box::<reply::ResponseEvents>::default(),
        // It has the address and the key of Chat.
        ..chat::WIRE
    }),
};
