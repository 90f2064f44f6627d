//! Past these, cutline refuses at once. `docs/limits.md` lists them for users.

pub const MB: usize = 1024 * 1024;

pub const CALL_STEPS: usize = 20_000;
/// Findings take a time that grows with the square of a call, so only this many of its first requests are looked at.
pub const REQUESTS_WITH_FINDINGS: usize = 200;
pub const EXPLORE_TRIES: u64 = 200_000;
pub const HOST_MEMORY: usize = 512 * MB;
pub const ANSWER_SECONDS: f64 = 5.0;

/// For asking a real model. Flags change the first three.
pub const BUDGET_DOLLARS: f64 = 1.0;
pub const UNPRICED_REQUESTS: usize = 200;
pub const STALL_SECONDS: f64 = 30.0;
pub const TOOL_ROUNDS: usize = 10;
pub const CALLS_IN_A_REPLY: usize = 128;

/// A size in bytes, with the name that a refusal gives it.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub bytes: usize,
    pub of: &'static str,
    /// What to do about a file that is over it.
    pub hint: Option<&'static str>,
}

const fn megabytes(count: usize, of: &'static str) -> Size {
    let (bytes, hint) = (count * MB, None);
    Size { bytes, of, hint }
}

pub const SOURCE: Size = megabytes(2, "a source file");
pub const KNOWLEDGE: Size = megabytes(4, "a knowledge page");
pub const BLOCK: Size = megabytes(4, "a rendered block");
pub const CALL: Size = megabytes(32, "a call");
pub const TRACE_LINE: Size = megabytes(32, "a trace line");
pub const TRANSCRIPT: Size = megabytes(256, "a transcript");
pub const REPLY: Size = megabytes(16, "a model's reply");
pub const TYPED_LINE: Size = megabytes(1, "a caller's turn");
/// For the formats that cannot be read a line at a time. It applies after unpacking.
pub const TRACE_DOCUMENT: Size = Size {
    hint: Some("split it, or write one request a line: JSON Lines may have any length"),
    ..megabytes(256, "a log that is read whole")
};
pub const RECORDER_BACKLOG: Size = megabytes(256, "exchanges that wait to be logged");
pub const ANSWER: Size = megabytes(64, "a host's answer");

impl Size {
    pub fn refusal(self) -> String {
        format!("over the limit of {} MB for {}", self.bytes / MB, self.of)
    }
}

pub fn too_many_steps() -> String {
    let most = super::words::grouped(CALL_STEPS as u64);
    format!("the call is over the limit of {most} steps")
}
