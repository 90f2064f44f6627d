//! What a host answers, and the rendered text in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::app::{AppRequest, Literal};
use super::fault::{Fault, Notice};
use crate::base::{Object, limits};
use crate::timeline::{Description, PieceKind};

/// One shape answers every request; each fills the fields that it needs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub error: Option<Fault>,
    pub files: Vec<PathBuf>,
    pub views: Vec<PathBuf>,
    pub log: Vec<String>,
    pub notices: Vec<Notice>,

    pub agent: Option<Box<Description>>,
    /// A JSON schema for each field that declares its type.
    pub types: Object,

    pub state: Option<Object>,
    pub assigned: Vec<String>,
    pub collapse: Option<String>,
    pub snapshot: Option<String>,
    pub result: Value,

    pub blocks: Option<Box<HostBlocks>>,
    pub channel_rules: Option<ChannelRules>,
    /// The stage that a render saw, or an empty text. From it and the `gates`, cutline works out `open_tools`.
    pub stage: Option<String>,
    pub gates: BTreeMap<String, GateVerdict>,
    /// No host says this: the `Gatekeeper` fills it in.
    #[serde(skip)]
    pub open_tools: Option<Vec<String>>,
    pub raw: Option<String>,
    /// The render read neither the clock nor chance, so there is no need to try it at another time.
    pub repeatable: bool,

    /// This is no answer yet: the TSX sandbox waits for a reply.
    pub question: Option<Question>,

    /// An app waits for the model's reply to this. Without one, it waits for the caller.
    pub request: Option<AppRequest>,
    pub speaker: Option<String>,
    pub literals: Vec<Literal>,

    pub pid: Option<i32>,
    pub exited: Option<String>,

    /// What the agent printed. cutline adds what came through the process's own descriptors.
    pub printed: Vec<String>,
}

/// What the TSX sandbox asks cutline while it works on a request.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// A locale call for Node, as JSON.
    Locale(String),
    /// Whether this variable is set. Its value is never told.
    Variable(String),
}

impl Description {
    /// A class can compute its texts, so the limit on its source does not bound them.
    pub fn check_sizes(&self) -> Result<(), Fault> {
        let page = self
            .knowledge
            .as_ref()
            .and_then(|page| page.text.as_ref())
            .map_or(0, String::len);
        let sizes = [
            ("knowledge", page, limits::KNOWLEDGE),
            ("description", self.doc.len(), limits::BLOCK),
        ];
        for (what, bytes, limit) in sizes {
            if bytes > limit.bytes {
                return Err(Fault::new(format!(
                    "the class's {what} is {}",
                    limit.refusal()
                )));
            }
        }
        Ok(())
    }
}

impl From<Fault> for Answer {
    fn from(fault: Fault) -> Self {
        Answer {
            error: Some(fault),
            ..Answer::default()
        }
    }
}

/// The blocks that a host rendered. cutline writes those that it leaves out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HostBlocks {
    pub identity: Option<Rendered>,
    pub knowledge: Option<Rendered>,
    pub tools: Option<Rendered>,
    pub view: Rendered,
}

impl HostBlocks {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let blocks = [&self.identity, &self.knowledge, &self.tools]
            .into_iter()
            .flatten()
            .chain([&self.view]);
        blocks.map(|block| block.text.as_str())
    }
}

/// What a tool's `when` gate came to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum GateVerdict {
    Open(bool),
    Failed(Fault),
}

/// What the agent declares about the channel's note in its identity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ChannelRules {
    /// Whether to keep cutline's note.
    Ours(bool),
    Own(String),
    /// A note, or `false`, under `voice`, `chat`, `whatsapp`, `sms` or `email`.
    ByChannel(Object),
}

/// A block's final text, and the pieces that it was made from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rendered {
    pub text: String,
    pub pieces: Vec<Piece>,
}

/// A stretch of a rendered text, with the line that wrote it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Piece {
    pub text: String,
    pub kind: PieceKind,
    pub file: Option<Arc<Path>>,
    pub line: Option<u32>,
}
