//! What cutline asks of a host.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value, json};

use super::app::{AppBoot, AppLoad, StandInResponse};
use crate::agent::host::CannedResponse;
use crate::base::Object;
use crate::files::agent::AgentFile;
use crate::files::bounds::Bounds;
use crate::script::{Channel, Chunk, Medium, Opening};

/// One line from cutline to a host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum HostRequest {
    Boot {
        sources: BTreeMap<String, String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        app: Option<AppBoot>,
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
        entries: Vec<CannedResponse>,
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
    /// Answers the request to a model that an app is waiting on.
    Respond(StandInResponse),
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

/// The request to load an agent for one call.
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
    pub http: Vec<CannedResponse>,
    /// Load as if the clock were this many seconds on, and with other chance.
    #[serde(
        default,
        deserialize_with = "optional_seconds",
        skip_serializing_if = "Option::is_none"
    )]
    pub later: Option<f64>,
    /// Texts to take in place of what these files hold now: the views as they were before a save.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub earlier_texts: BTreeMap<PathBuf, String>,
    /// Where a sandboxed agent's imports must lie.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Bounds>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub app: Option<AppLoad>,
}

/// What an agent can know of its call from the start.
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
            http: CannedResponse::all_of(&opening.http),
            later: None,
            earlier_texts: BTreeMap::new(),
            bounds: agent.is_sandboxed().then(|| agent.bounds.clone()),
            app: None,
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

    /// The contact's id is sent beside the facts that it follows from, so that no host works it out for itself.
    pub fn for_a_host(&self) -> Value {
        let mut facts = json!(self);
        facts["contact_id"] = self.contact_id().into();
        facts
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

fn with_contact_id<S: Serializer>(facts: &CallFacts, to: S) -> Result<S::Ok, S::Error> {
    facts.for_a_host().serialize(to)
}

/// Whose turn a host is told of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    User,
    Agent,
}

/// A hook of the agent's to run, with its arguments.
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

/// The request to render: as the call stands, or as if on another channel or at a later time.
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
