//! What the protocol adds for apps, which build their own requests and wait for cutline to answer them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::Object;
use crate::files::app::Framework;

/// What the interpreter imports ahead of the first fork.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppBoot {
    pub framework: Framework,
    pub file: PathBuf,
    pub root: PathBuf,
}

/// How to find an app's agent, and what it starts with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppLoad {
    pub name: Option<String>,
    pub setup: Option<String>,
    pub state: Object,
    pub run_tools: bool,
}

/// A request to a model, as the app built it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppRequest {
    pub url: String,
    pub body: String,
}

/// The HTTP response that an app gets in place of its provider's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandInResponse {
    pub status: u16,
    pub content_type: String,
    pub body: String,
    /// What the reply says, and by the id of each call its tool, for a host that cannot see inside the body.
    #[serde(default)]
    pub words: String,
    #[serde(default)]
    pub tools: BTreeMap<String, String>,
    /// By the id of a tool call whose body is not to run.
    pub stubs: BTreeMap<String, Stub>,
    /// By the id of a tool call whose body runs, the result to go on with if it fails.
    pub recorded: BTreeMap<String, String>,
}

/// What a scripted tool comes to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stub {
    pub result: Value,
    pub set: Object,
}

/// One line of a string in the app's code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Literal {
    pub file: Arc<Path>,
    pub line: u32,
    pub text: String,
}
