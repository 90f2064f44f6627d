//! A problem as data: its rule, how grave it is, where it is, and what to do about it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::words::{printable, shown_path};

/// A line of one of the user's files, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: Arc<Path>,
    pub line: u32,
}

/// How grave a problem is. The gravest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// The id of a kind of problem or finding.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Rule {
    BadFile,
    Usage,
    LoadFailed,
    RenderFailed,
    ToolFailed,
    HookFailed,
    ClosedTool,
    ToolHeld,
    NetworkRefused,
    BadArgument,
    UnknownField,
    UnknownEvent,
    Expectation,
    Always,
    TranscriptDrift,
    OutsideText,
    BadText,
    StaticChanged,
    UnstableRender,
    UnseenWrite,
    IntlDiffers,
    MissingTool,
    UnknownModel,
    CountDiffers,
    NeverRendered,
    NeverOpen,
    BelowMinimum,
    UnknownApi,
    SandboxLimit,
    VagueParameter,
    NoView,
    OutdatedReply,
    UnfinishedReply,
    ToolRounds,
    ModelFailed,
    NotJudged,
    OverBudget,
    Skipped,
    OldTranscript,
    UnscriptedRequest,
    UnusedReply,
    UnsupportedStep,
    // These are found in requests, and come with a remedy and its price. So may `BadText` and `BelowMinimum`.
    Clock,
    ToolOrder,
    ToolsChanged,
    KeyOrder,
    ContextFirst,
    HistoryRewritten,
    MarkerOnPassingText,
    UnmarkedTail,
    NoMarker,
    OutOfReach,
    Expired,
    Setting,
    Duplicate,
    LineOrder,
    InstructionsLost,
    RepliesMissing,
    AskedTwice,
    OwnPrefix,
    NeverRead,
    CacheKey,
    StaleDate,
}

impl Rule {
    /// Whether `allow` could silence it in a call that is played in full.
    pub fn can_be_allowed(self) -> bool {
        // Under Stof's `memory` tag, outside text is a note.
        self.severity() != Severity::Error || self == Rule::OutsideText
    }

    fn severity(self) -> Severity {
        use Rule::*;
        match self {
            UnscriptedRequest | UnusedReply | BadText | StaticChanged | UnstableRender
            | UnseenWrite | IntlDiffers | MissingTool | UnknownModel | CountDiffers
            | UnfinishedReply => Severity::Warning,
            NeverRendered | NeverOpen | BelowMinimum | UnknownApi | SandboxLimit
            | VagueParameter | NoView | OutdatedReply | Skipped | OldTranscript => Severity::Note,
            Clock | ToolOrder | ToolsChanged | KeyOrder | ContextFirst | HistoryRewritten
            | MarkerOnPassingText | UnmarkedTail | NoMarker | OutOfReach | Expired | Setting
            | Duplicate | LineOrder | InstructionsLost | RepliesMissing | AskedTwice
            | OwnPrefix | NeverRead | CacheKey | StaleDate => Severity::Note,
            _ => Severity::Error,
        }
    }
}

/// Something wrong or worth knowing, for whichever front end is running to show.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Problem {
    pub rule: Rule,
    pub severity: Severity,
    pub message: String,
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    pub hint: Option<String>,
}

impl Problem {
    pub fn new(rule: Rule, message: impl Into<String>) -> Self {
        Problem {
            rule,
            severity: rule.severity(),
            message: message.into(),
            file: None,
            line: None,
            hint: None,
        }
    }

    pub fn bad_file(file: &Path, line: Option<u32>, message: impl Into<String>) -> Self {
        Problem::new(Rule::BadFile, message).at(file, line)
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Problem::new(Rule::Usage, message)
    }

    /// A newer play has taken this one's place.
    pub fn cancelled() -> Problem {
        Problem::usage("the play was cancelled")
    }

    /// For a step with a `recorded_result`, whose tool failed or was held.
    pub fn of_a_body_cut_short(tool: &str) -> Self {
        let message = format!(
            "`{tool}` did not run to its end, so the model gets the recorded result, and the prompt from here on may differ from the real call's"
        );
        Problem::new(Rule::Skipped, message)
            .hint("give the step a \"set\" with the fields that the tool assigned")
    }

    pub fn at(self, file: &Path, line: Option<u32>) -> Self {
        Problem {
            file: Some(file.to_owned()),
            line,
            ..self
        }
    }

    /// Gives the problem a place, unless it has one already.
    pub fn or_at(self, place: Option<&Place>) -> Self {
        match place {
            Some(place) if self.file.is_none() => self.at(&place.file, Some(place.line)),
            _ => self,
        }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Problem {
            hint: Some(hint.into()),
            ..self
        }
    }

    pub fn as_note(&self) -> Self {
        Problem {
            severity: Severity::Note,
            ..self.clone()
        }
    }

    pub fn place(&self) -> Option<Place> {
        Some(Place {
            file: self.file.as_deref()?.into(),
            line: self.line?,
        })
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// `file:line`, with the file relative to the working folder where it can be.
    pub fn location(&self) -> Option<String> {
        let file = shown_path(self.file.as_ref()?);
        Some(
            self.line
                .map_or(file.clone(), |line| format!("{file}:{line}")),
        )
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(location) = self.location() {
            write!(out, "{location}: ")?;
        }
        out.write_str(&printable(&self.message))
    }
}
