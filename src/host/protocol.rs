//! The messages between cutline and a host. `docs/host-protocol.md` explains each field.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value, json};

use super::Route;
use crate::base::{Object, Place, Problem, Rule, limits};
use crate::files::agent::AgentFile;
use crate::script::{Channel, Chunk, Medium, Opening};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Request {
    Boot {
        sources: BTreeMap<String, String>,
    },
    Fork,
    Load(Box<Load>),
    Turn {
        who: Speaker,
        text: String,
    },
    Recall {
        facts: Vec<String>,
    },
    Search {
        chunks: Vec<Chunk>,
    },
    Channel {
        channel: Channel,
        medium: Medium,
    },
    Claim {
        code: String,
    },
    Wait {
        #[serde(deserialize_with = "seconds")]
        seconds: f64,
    },
    /// The `http` entries of the step at hand, in place of the last step's.
    Http {
        entries: Vec<Route>,
    },
    Hook(Hook),
    Tool {
        name: String,
        args: Object,
    },
    Set {
        fields: Object,
        /// Build the values as the fields' declared types, where the language would leave them as JSON.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        typed: bool,
    },
    Restore {
        fields: Object,
        snapshot: Option<String>,
    },
    Render(Render),
    /// Evaluates the `when` gates of these tools.
    Gates {
        tools: Vec<String>,
    },
    /// Asks for the fields' declared types.
    Types,
    Suppose(Box<Supposition>),
}

/// Takes the agent back to how it loaded, and then puts it in this call with these fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Supposition {
    #[serde(serialize_with = "with_contact_id")]
    pub call: CallFacts,
    pub claimed: Option<String>,
    /// All that has been recalled.
    pub facts: Vec<String>,
    pub fields: Object,
    pub typed: bool,
    /// The seconds that each answer may take from now on.
    #[serde(deserialize_with = "seconds")]
    pub timeout: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub file: PathBuf,
    pub root: PathBuf,
    pub slug: String,
    #[serde(deserialize_with = "seconds")]
    pub timeout: f64,
    #[serde(serialize_with = "with_contact_id")]
    pub call: CallFacts,
    /// The `http` entries of the whole call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub http: Vec<Route>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallFacts {
    pub channel: Channel,
    pub medium: Medium,
    pub from: Option<String>,
    pub contact: Option<Value>,
    pub metadata: Option<Value>,
    pub shared: Option<Value>,
    pub today: Date,
    pub resumed: bool,
}

impl Load {
    /// `today` is the date of a call that names none.
    pub fn of(agent: &AgentFile, opening: &Opening, today: Date, timeout: Duration) -> Load {
        Load {
            file: agent.file.clone(),
            root: agent.root.clone(),
            slug: agent.slug.clone(),
            timeout: timeout.as_secs_f64(),
            call: CallFacts::of(opening, today),
            http: Route::all_of(&opening.http),
        }
    }
}

impl CallFacts {
    pub fn of(opening: &Opening, today: Date) -> CallFacts {
        let (channel, medium) = opening.channel_and_medium();
        CallFacts {
            channel,
            medium,
            from: opening.from.clone(),
            contact: opening.contact.clone(),
            metadata: opening.metadata.clone(),
            shared: opening.shared.clone(),
            today: opening.today.unwrap_or(today),
            resumed: opening.resumed,
        }
    }

    /// What Pinecall's `call.contact` holds, which is always a text: the contact's id, else the caller's number.
    pub fn contact_id(&self) -> String {
        let contact = self.contact.as_ref().unwrap_or(&Value::Null);
        match contact.get("id").unwrap_or(contact) {
            Value::String(id) if !id.is_empty() => id.clone(),
            Value::Number(id) => id.to_string(),
            _ => self.from.clone().unwrap_or_default(),
        }
    }
}

/// The id is sent beside the facts that it follows from, so that no host works it out for itself.
fn with_contact_id<S: Serializer>(facts: &CallFacts, to: S) -> Result<S::Ok, S::Error> {
    let mut sent = json!(facts);
    sent["contact_id"] = facts.contact_id().into();
    sent.serialize(to)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    User,
    Agent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum Hook {
    Call,
    Memory { facts: Vec<String>, query: String },
    Event { event: String, data: Value },
    End,
}

impl Hook {
    pub fn name(&self) -> &'static str {
        match self {
            Hook::Call => "call",
            Hook::Memory { .. } => "memory",
            Hook::Event { .. } => "event",
            Hook::End => "end",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Render {
    pub channel: Option<Channel>,
    pub medium: Option<Medium>,
    #[serde(default, deserialize_with = "optional_seconds")]
    pub later: Option<f64>,
}

/// JSON numbers are kept as they were written, and inside a tagged enum serde then gives no `f64` by itself.
fn seconds<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    Ok(optional_seconds(from)?.unwrap_or_default())
}

fn optional_seconds<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    Ok(Option::<Number>::deserialize(from)?.and_then(|number| number.as_f64()))
}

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
    pub gates: BTreeMap<String, Verdict>,
    pub open_tools: Option<Vec<String>>,
    pub raw: Option<String>,
    /// The render read neither the clock nor chance, so there is no need to try it at another time.
    pub repeatable: bool,

    pub pid: Option<i32>,
    pub exited: Option<String>,

    /// What the agent printed. cutline adds what came through the process's own descriptors.
    pub printed: Vec<String>,
}

impl From<Fault> for Answer {
    fn from(fault: Fault) -> Self {
        Answer {
            error: Some(fault),
            ..Answer::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    #[default]
    Broken,
    Meant,
    Timeout,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Fault {
            message: message.into(),
            ..Fault::default()
        }
    }

    pub fn timeout(limit: Duration) -> Self {
        let message = format!(
            "no answer within the limit of {} s: is there an endless loop?",
            limit.as_secs_f64()
        );
        let hint = Some("if it is only slow, raise --timeout".to_owned());
        Fault {
            kind: FaultKind::Timeout,
            hint,
            ..Fault::new(message)
        }
    }

    pub fn out_of_memory() -> Self {
        Fault::new(format!(
            "out of memory: the limit is {} MB",
            limits::HOST_MEMORY / limits::MB
        ))
    }

    pub fn at(self, file: &Path, line: Option<u32>) -> Self {
        Fault {
            file: Some(file.to_owned()),
            line,
            ..self
        }
    }

    pub fn into_problem(self, rule: Rule) -> Problem {
        Problem {
            file: self.file,
            line: self.line,
            hint: self.hint,
            ..Problem::new(rule, self.message)
        }
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        let Problem {
            message,
            file,
            line,
            hint,
            ..
        } = problem;
        Fault {
            kind: FaultKind::Broken,
            message,
            file,
            line,
            hint,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub rule: Rule,
    #[serde(flatten)]
    pub fault: Fault,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Description {
    pub name: String,
    pub doc: String,
    pub knowledge: Option<DeclaredKnowledge>,
    pub fields: Vec<Field>,
    pub tools: Vec<Tool>,
    pub hooks: Vec<String>,
    pub events: Option<Vec<String>>,
    pub view: Option<Place>,
    pub view_lines: Vec<Place>,
    pub inline_view: Option<LineRange>,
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
        let over = sizes
            .into_iter()
            .find(|(_, bytes, limit)| *bytes > limit.bytes);
        over.map_or(Ok(()), |(what, _, limit)| {
            Err(Fault::new(format!(
                "the class's {what} is {}",
                limit.refusal()
            )))
        })
    }

    pub fn has_hook(&self, name: &str) -> bool {
        self.hooks.iter().any(|hook| hook == name)
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DeclaredKnowledge {
    pub path: Option<PathBuf>,
    pub text: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    pub name: String,
    pub derived: bool,
    pub pii: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
    pub stages: Vec<String>,
    pub when: bool,
    pub confirm: bool,
    pub preview: Option<usize>,
    pub pii: Vec<String>,
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
}

impl Tool {
    /// Each parameter's name and schema, and whether it is required.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, &Value, bool)> {
        let is_required = |name: &str| {
            self.schema["required"]
                .as_array()
                .is_some_and(|all| all.contains(&name.into()))
        };
        let properties = self.schema["properties"].as_object().into_iter().flatten();
        properties.map(move |(name, schema)| (name.as_str(), schema, is_required(name)))
    }

    pub fn place(&self) -> Option<Place> {
        Some(Place {
            file: self.file.as_deref()?.into(),
            line: self.line?,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineRange {
    pub file: PathBuf,
    pub first: u32,
    pub last: u32,
}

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
pub enum Verdict {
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
    /// A note, or `false`, under `voice`, `chat` or `whatsapp`.
    ByChannel(Object),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rendered {
    pub text: String,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Piece {
    pub text: String,
    pub kind: PieceKind,
    pub file: Option<Arc<Path>>,
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PieceKind {
    #[default]
    Literal,
    Value,
    Dump,
    Nothing,
    Memory,
}
