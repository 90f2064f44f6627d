//! OpenAI's Chat Completions API, which most other servers speak too.

mod read;
mod reply;
mod respond;
mod write;

use super::{Api, Dialect, Endpoint, Thinking, Vendor};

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
    write_response: respond::response,
    path_ends: &["/chat/completions"],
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

/// A server that cutline knows nothing of most likely speaks this API.
impl Default for Dialect {
    fn default() -> Dialect {
        Dialect {
            api: &API,
            model_id: String::new(),
            marker: None,
            thinking: Thinking::default(),
            effort: None,
            one_system_message: false,
            binds_thinking: false,
            reply_limit: None,
        }
    }
}
