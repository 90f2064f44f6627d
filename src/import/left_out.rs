//! What an import leaves out, in words.

use serde::Serialize;

use crate::base::words::counted;

/// What an export holds and a call file does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LeftOut {
    SideCall,
    RepeatedRequest,
    FailedRequest,
    EmptyCall,
    LastReply,
    MissingResult,
    StrayResult,
    CancelledCall,
    SystemMessage,
    NotText,
    StrayUsage,
    JoinedTurn,
    UnaskedWords,
    NotForApps,
}

impl LeftOut {
    pub fn in_words(self, count: usize) -> String {
        let (noun, rest) = match self {
            LeftOut::SideCall => ("side call", ", such as a summary or a guardrail"),
            LeftOut::RepeatedRequest => ("request", " made again for the same turn"),
            LeftOut::FailedRequest => ("request", " that failed or had no prompt"),
            LeftOut::EmptyCall => ("conversation", " in which nothing was said"),
            LeftOut::LastReply => ("last answer", " that the log does not hold"),
            LeftOut::MissingResult => ("tool result", " that the export lacks"),
            LeftOut::StrayResult => ("tool result", " with no call"),
            LeftOut::CancelledCall => ("cancelled tool call", ""),
            LeftOut::SystemMessage => (
                "system message",
                " amid the turns, which the agent writes itself",
            ),
            LeftOut::NotText => ("part", " other than text, such as an image or thinking"),
            LeftOut::StrayUsage => ("usage record", " that no one reply accounts for"),
            LeftOut::JoinedTurn => (
                "break",
                " between a caller's turns in a row, which an app gets as one",
            ),
            LeftOut::UnaskedWords => ("line", " that the app spoke without asking the model"),
            LeftOut::NotForApps => ("step", " that an app cannot take"),
        };
        counted(count, noun) + rest
    }
}
