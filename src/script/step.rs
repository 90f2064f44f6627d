//! One step of a call, and what it is expected to come to.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Channel, Http, Live, Medium};
use crate::base::Object;
use crate::script::BlockName;

/// One action in a call, with what it expects.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    /// Joins this `agent` or `tool` step to the one before it, as one reply of the model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub same_reply: bool,
    /// On a `set` step of a Ruby or Python agent, builds the values as the fields' types, and does not
    /// leave them as JSON.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub typed: bool,
    /// Answers to `fetch` during this step. They come before the call's own.
    #[serde(default, skip_serializing_if = "Http::is_empty")]
    pub http: Http,
    /// A caption for this step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What this step must come to.
    #[serde(skip_serializing_if = "Option::is_none")]
    // Boxed, as few steps have one and each edit copies every step.
    pub expect: Option<Box<Expect>>,
    /// On the first step of a reply that a real model gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<Arc<Live>>,
    #[serde(skip)]
    pub line: WrittenAt,
}

impl Step {
    /// All of the step that the agent's code can tell from. Steps that are equal in this come to
    /// the same, so the second need not run.
    pub fn as_played(&self) -> impl Serialize + PartialEq + '_ {
        (&self.action, self.typed, &self.http)
    }

    /// Whether the two steps leave the same frame.
    pub fn plays_like(&self, other: &Step) -> bool {
        self.as_played() == other.as_played()
            && self.same_reply == other.same_reply
            && self.live == other.live
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Step {
            action,
            same_reply: false,
            typed: false,
            http: Http::default(),
            live: None,
            note: None,
            expect: None,
            line: WrittenAt(None),
        }
    }
}

/// The step's line in its file. A step that moves is still the same step, so lines always compare equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct WrittenAt(pub Option<u32>);

impl PartialEq for WrittenAt {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// What happens at a step.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Action {
    /// The caller's turn lands.
    Caller { caller: String },
    /// The model replies.
    Agent { agent: String },
    /// The model calls a tool.
    Tool(ToolCall),
    /// Memory recalls facts.
    Recall { recall: Vec<String> },
    /// The knowledge base returns chunks.
    Search { search: Vec<Chunk> },
    /// The call moves to another channel.
    Channel {
        channel: Channel,
        #[serde(skip_serializing_if = "Option::is_none")]
        medium: Option<Medium>,
    },
    /// A page claims the call.
    Claim { claim: String },
    /// An outside event reaches the agent's hook.
    Event {
        event: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        data: Option<Value>,
    },
    /// The state is changed directly.
    Set { set: Object },
    /// The history so far gives way to this sentence.
    Collapse { collapse: String },
    /// Seconds pass.
    Wait { wait: serde_json::Number },
    /// The end hook runs.
    Hangup { hangup: bool },
}

/// A call of a tool, which is run or else scripted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct ToolCall {
    #[serde(rename = "tool")]
    pub name: String,
    #[serde(default, skip_serializing_if = "Object::is_empty")]
    pub args: Object,
    /// What a model wrote in place of `args`, where that was not a JSON object. The model gets an error result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broken_args: Option<String>,
    /// The result to use. With it, or with `set`, the body does not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// Fields to assign in place of running the body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<Object>,
    /// What the tool gave in a real call. The body runs and moves the state, and the model is given this.
    #[serde(skip_serializing_if = "Option::is_none")]
    // Shared, as it may be long and each edit copies every step.
    pub recorded_result: Option<Arc<Value>>,
    /// The step's `recorded_result` was an error.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recorded_error: bool,
    /// Lets a tool that is marked `confirm` run in Ruby, in Python or on Node.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub run: bool,
}

impl ToolCall {
    /// `arguments` are as a model wrote them, so perhaps not JSON.
    pub fn written(name: &str, arguments: &str) -> ToolCall {
        let args = match arguments.trim() {
            "" | "null" => Some(Object::new()),
            text => serde_json::from_str(text).ok(),
        };
        ToolCall {
            name: name.to_owned(),
            broken_args: args.is_none().then(|| arguments.to_owned()),
            args: args.unwrap_or_default(),
            ..ToolCall::default()
        }
    }

    pub fn is_scripted(&self) -> bool {
        self.result.is_some() || self.set.is_some()
    }
}

/// A passage that a search found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Chunk {
    #[serde(default)]
    pub path: String,
    #[serde(default)]
    pub heading: String,
    pub text: String,
}

/// What must hold after a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    /// Exactly these blocks are resent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resent: Option<Vec<BlockName>>,
    /// Exactly these tools are open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open_tools: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub view_has: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub view_lacks: Vec<String>,
    /// The state holds these values, and maybe more.
    #[serde(skip_serializing_if = "Object::is_empty")]
    pub state: Object,
    /// The least share of the request, from 0 to 1, that is read from the cache.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 1))]
    pub min_read_share: Option<f64>,
    /// On a tool step: the tool is closed there, so the model gets an error result.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
    #[serde(flatten)]
    pub replies: ReplyExpect,
}

/// What a caller's step expects of the replies up to the next caller's turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(default)]
pub struct ReplyExpect {
    /// Each of these tools is called.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<ExpectedCall>,
    /// None of these tools is called.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_tools: Vec<String>,
    /// The agent says each of these, in any case.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub says: Vec<String>,
    /// The agent says at least one of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub says_any: Vec<String>,
    /// The agent says none of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not: Vec<String>,
    /// With `--live`, a model finds each of these sentences true of the replies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub judge: Vec<String>,
}

/// A tool that the replies must call.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum ExpectedCall {
    /// At any point of the turn, with any arguments.
    Named(String),
    /// After those that are listed in this form before it, with at least these arguments.
    InOrder {
        tool: String,
        #[serde(default, skip_serializing_if = "Object::is_empty")]
        args: Object,
    },
}

impl ExpectedCall {
    pub fn tool(&self) -> &str {
        let (ExpectedCall::Named(tool) | ExpectedCall::InOrder { tool, .. }) = self;
        tool.trim()
    }
}

impl ReplyExpect {
    pub fn is_empty(&self) -> bool {
        *self == ReplyExpect::default()
    }
}

/// The kind of a step or frame, without its data.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    #[default]
    Open,
    Caller,
    Agent,
    Tool,
    Recall,
    Search,
    Channel,
    Claim,
    Event,
    Set,
    Collapse,
    Wait,
    Hangup,
}

impl Kind {
    /// Whether an app can take it. The other kinds need Pinecall's runtime.
    pub fn is_for_apps(self) -> bool {
        self.is_the_models() || matches!(self, Kind::Caller | Kind::Set | Kind::Wait | Kind::Hangup)
    }

    /// Whether it is the model that takes such a step.
    pub fn is_the_models(self) -> bool {
        matches!(self, Kind::Agent | Kind::Tool)
    }
}

impl Action {
    pub fn kind(&self) -> Kind {
        match self {
            Action::Caller { .. } => Kind::Caller,
            Action::Agent { .. } => Kind::Agent,
            Action::Tool(_) => Kind::Tool,
            Action::Recall { .. } => Kind::Recall,
            Action::Search { .. } => Kind::Search,
            Action::Channel { .. } => Kind::Channel,
            Action::Claim { .. } => Kind::Claim,
            Action::Event { .. } => Kind::Event,
            Action::Set { .. } => Kind::Set,
            Action::Collapse { .. } => Kind::Collapse,
            Action::Wait { .. } => Kind::Wait,
            Action::Hangup { .. } => Kind::Hangup,
        }
    }

    /// What the step is about, in a few words.
    pub fn gist(&self) -> String {
        match self {
            Action::Caller { caller: text }
            | Action::Agent { agent: text }
            | Action::Collapse { collapse: text } => text.clone(),
            Action::Claim { claim: name } | Action::Event { event: name, .. } => name.clone(),
            Action::Tool(call) => call.name.clone(),
            Action::Recall { recall } => recall.join("; "),
            Action::Search { search } => {
                let names = search.iter().map(|chunk| {
                    if chunk.heading.is_empty() {
                        &chunk.text
                    } else {
                        &chunk.heading
                    }
                });
                names.cloned().collect::<Vec<_>>().join("; ")
            }
            Action::Channel { channel, medium } => {
                format!("{channel}/{}", channel.medium_or_default(*medium))
            }
            Action::Set { set } => set.keys().cloned().collect::<Vec<_>>().join(", "),
            Action::Wait { wait } => format!("{wait} s"),
            Action::Hangup { .. } => String::new(),
        }
    }
}
