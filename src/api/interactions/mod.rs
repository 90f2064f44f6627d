//! Gemini's Interactions API, which is only read from logs.

mod read;

use super::{Api, Vendor};

pub const API: Api = Api {
    name: "interactions",
    vendor: Vendor::Gemini,
    recognises: read::recognises,
    read_body: read::body,
    read_usage: read::usage,
    endpoint: None,
};
