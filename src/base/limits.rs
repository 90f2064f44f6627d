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
}

pub const SOURCE: Size = Size {
    bytes: 2 * MB,
    of: "a source file",
};
pub const KNOWLEDGE: Size = Size {
    bytes: 4 * MB,
    of: "a knowledge page",
};
pub const BLOCK: Size = Size {
    bytes: 4 * MB,
    of: "a rendered block",
};
pub const CALL: Size = Size {
    bytes: 32 * MB,
    of: "a call",
};
pub const TRACE_LINE: Size = Size {
    bytes: 32 * MB,
    of: "a trace line",
};
pub const TRANSCRIPT: Size = Size {
    bytes: 256 * MB,
    of: "a transcript",
};
pub const REPLY: Size = Size {
    bytes: 16 * MB,
    of: "a model's reply",
};
pub const TYPED_LINE: Size = Size {
    bytes: MB,
    of: "a caller's turn",
};
/// For the formats that cannot be read a line at a time. It applies after unpacking.
pub const TRACE_DOCUMENT: Size = Size {
    bytes: 256 * MB,
    of: "a log that is read whole",
};
pub const RECORDER_BACKLOG: Size = Size {
    bytes: 256 * MB,
    of: "exchanges that wait to be logged",
};
pub const ANSWER: Size = Size {
    bytes: 64 * MB,
    of: "a host's answer",
};

impl Size {
    pub fn refusal(self) -> String {
        format!("over the limit of {} MB for {}", self.bytes / MB, self.of)
    }
}

pub fn too_many_steps() -> String {
    let most = super::words::grouped(CALL_STEPS as u64);
    format!("the call is over the limit of {most} steps")
}
