//! OpenAI's Chat Completions API, which most other servers speak too.

mod read;
mod reply;
mod write;

use super::{Api, Endpoint, Vendor};

pub static API: Api = Api {
    name: "openai",
    vendor: Vendor::OpenAi,
    recognises: read::recognises,
    read_body: read::body,
    read_usage: reply::usage,
    endpoint: Some(WIRE),
};

pub(super) const WIRE: Endpoint = Endpoint {
    write_body: write::body,
    ask_for_stream: write::ask_for_stream,
    start_reply: || Box::<reply::ChatChunks>::default(),
    base_url: "https://api.openai.com/v1",
    base_url_variable: "OPENAI_BASE_URL",
    key_variables: &["OPENAI_API_KEY"],
    key_header: ("authorization", "Bearer "),
    custom_headers_variable: Some("OPENAI_CUSTOM_HEADERS"),
    header_variables: &[
        ("OPENAI_ORG_ID", "openai-organization"),
        ("OPENAI_PROJECT_ID", "openai-project"),
    ],
    other_headers: &[],
};
