//! Bodies and logs for the tests of `trace`.

use serde_json::{Value, json};

use crate::cli::tests::support::Project;
pub use crate::cli::tests::support::gzip;
pub use crate::log::tests::{log_text as lines, marked, text};

/// Some 17 tokens for each shelf.
pub fn page(shelves: usize) -> String {
    let sentence =
        |shelf| format!("Shelf {shelf} holds maps and atlases, which are lent for two weeks.");
    (0..shelves).map(sentence).collect::<Vec<_>>().join("\n")
}

/// A body for Claude, in which the user and the assistant speak in turn.
pub fn asking(system: &[Value], turns: &[impl AsRef<str>]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    let messages = turns
        .iter()
        .zip(roles)
        .map(|(turn, role)| json!({ "role": role, "content": [text(turn.as_ref())] }));
    json!({ "model": "claude-sonnet-4-6", "system": system, "messages": messages.collect::<Value>() })
}

/// `trace --json` on a file whose name gives nothing away.
#[track_caller]
pub fn traced(log: impl AsRef<[u8]>) -> Value {
    Project::with(&[])
        .write("log", log)
        .run(&["trace", "log", "--json"])
        .exits(0)
        .json()
}
