//! Anthropic's Messages API.

mod read;
mod reply;
mod respond;
mod write;

use super::{Api, Endpoint, Vendor};

pub static API: Api = Api {
    name: "anthropic",
    vendor: Vendor::Anthropic,
    recognises: read::recognises,
    read_body: read::body,
    read_usage: reply::usage,
    endpoint: Some(Endpoint {
        write_body: write::body,
        write_response: respond::response,
        path_ends: &["/messages"],
        ask_for_stream: write::ask_for_stream,
        start_reply: || Box::<reply::MessageEvents>::default(),
        base_url: "https://api.anthropic.com",
        base_url_variable: "ANTHROPIC_BASE_URL",
        key_variables: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
        key_header: ("authorization", "Bearer "),
        custom_headers_variable: Some("ANTHROPIC_CUSTOM_HEADERS"),
        header_variables: &[],
        other_headers: &[("anthropic-version", "2026-10-21")],
    }),
};
