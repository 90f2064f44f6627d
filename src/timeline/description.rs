//! What an agent declares: its fields, its tools and where its view is written.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::Place;

/// An agent as it describes itself when it loads.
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
    pub fn has_hook(&self, name: &str) -> bool {
        self.hooks.iter().any(|hook| hook == name)
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }
}

/// The knowledge page that an agent names, by its path or its text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DeclaredKnowledge {
    pub path: Option<PathBuf>,
    pub text: Option<String>,
}

/// One field of an agent's state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    pub name: String,
    pub derived: bool,
    pub pii: bool,
}

/// A tool's definition, its gate and its place in the source.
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

/// Some consecutive lines of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineRange {
    pub file: PathBuf,
    pub first: u32,
    pub last: u32,
}
