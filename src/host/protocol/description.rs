//! What an agent declares, which a host sends once, when it has loaded it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fault::Fault;
use crate::base::{Place, limits};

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
