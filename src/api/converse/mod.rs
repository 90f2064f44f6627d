//! Amazon Bedrock's Converse API. It is only read from logs: asking through it takes AWS's signatures.

mod read;

use super::{Api, Vendor};

pub static API: Api = Api {
    name: "converse",
    vendor: Vendor::Anthropic,
    recognises: read::recognises,
    read_body: read::body,
    read_usage: read::usage,
    endpoint: None,
};
