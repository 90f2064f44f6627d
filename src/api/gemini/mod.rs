//! Google's `generateContent` API.

mod read;
mod reply;
mod respond;
mod write;

use super::{Api, Endpoint, Vendor};

pub static API: Api = Api {
    name: "gemini",
    vendor: Vendor::Gemini,
    recognises: read::recognises,
    read_body: read::body,
    read_usage: reply::usage,
    endpoint: Some(Endpoint {
        write_body: write::body,
        write_response: respond::response,
        path_ends: &[":generateContent", ":streamGenerateContent"],
        ask_for_stream: write::ask_for_stream,
        start_reply: || Box::<reply::GeminiChunks>::default(),
        base_url: "https://generativelanguage.googleapis.com",
        base_url_variable: "GOOGLE_GEMINI_BASE_URL",
        key_variables: &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
        key_header: ("x-goog-api-key", ""),
        custom_headers_variable: None,
        header_variables: &[],
        other_headers: &[],
    }),
};
