//! The one door through which a call's or a log's text reaches the page. Unless all is to be shown, only what
//! `authored` has proof of goes through, and the rest becomes blanks.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::authored::Authored;
use super::blank::blanked;
use crate::base::words;
use crate::billing::Catalog;
use crate::timeline::{Item, Part, Text, Timeline, Turn};

/// How much of a call's text its page holds.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Disclosure {
    AuthoredOnly,
    /// All of it, as the call file says that it holds no real person.
    MadeUp,
    /// All of it, as the user asked.
    WithPii,
}

/// Gives each kind of text as the page may hold it.
pub struct Mask<'a> {
    timeline: &'a Timeline,
    catalog: Catalog,
    /// `None` where all is shown.
    authored: Option<Authored<'a>>,
}

impl<'a> Mask<'a> {
    pub fn new(timeline: &'a Timeline, catalog: Catalog, disclosure: Disclosure) -> Self {
        let authored = (disclosure == Disclosure::AuthoredOnly).then(|| Authored::of(timeline));
        Mask {
            timeline,
            catalog,
            authored,
        }
    }

    pub fn shows_all(&self) -> bool {
        self.authored.is_none()
    }

    /// For a text of which no part is known to be the author's.
    pub fn text(&self, text: &str) -> String {
        self.name(text, false)
    }

    /// For a text that is the author's whole, or not at all.
    pub fn name(&self, name: &str, is_declared: bool) -> String {
        if is_declared || self.shows_all() {
            printable(name)
        } else {
            printable(&blanked(name, &[]))
        }
    }

    /// For a text that would say nothing as a blank, and so is left out.
    pub fn aside(&self, text: Option<&str>) -> Option<String> {
        let shown = text.filter(|_| self.shows_all());
        shown.map(Turn::without_marker).map(printable)
    }

    pub fn block(&self, part: Part, block: &Text) -> String {
        match &self.authored {
            Some(authored) => printable(&blanked(&block.text, &authored.in_block(part, block))),
            None => printable(&block.text),
        }
    }

    pub fn shows_field(&self, name: &str) -> bool {
        self.authored
            .as_ref()
            .is_none_or(|authored| authored.is_field(name))
    }

    pub fn field_name(&self, name: &str) -> String {
        self.name(name, self.shows_field(name))
    }

    pub fn field_value(&self, name: &str, value: &Value) -> String {
        let is_stage = match (&self.authored, value) {
            (Some(authored), Value::String(stage)) => name == "stage" && authored.is_stage(stage),
            _ => false,
        };
        self.name(&value.to_string(), is_stage)
    }

    /// A model can make a tool's name up.
    pub fn tool_name(&self, name: &str) -> String {
        self.name(name, self.timeline.agent.tool(name).is_some())
    }

    /// The id of a tuned model, or of a deployment, names its owner.
    pub fn model_name(&self, name: &str) -> String {
        match self.catalog.known(name) {
            Some(known) if !self.shows_all() => printable(&known.name),
            _ => self.text(name),
        }
    }

    pub fn event_name(&self, name: &str) -> String {
        let mut declared = self.timeline.agent.events.iter().flatten();
        self.name(name, declared.any(|event| event == name))
    }

    pub fn item(&self, item: &Item) -> String {
        match item {
            Item::ToolCall { name, args, lookup } if !self.shows_all() => {
                let tool = self.timeline.agent.tool(name);
                let mut arguments = Vec::new();
                for (key, value) in args {
                    let mut declared = tool.iter().flat_map(|tool| tool.parameters());
                    let key = self.name(key, declared.any(|(name, ..)| name == key));
                    arguments.push(format!("{key}: {}", self.text(&value.to_string())));
                }
                let name = self.name(name, *lookup || tool.is_some());
                format!("{name} {{{}}}", arguments.join(", "))
            }
            Item::Summary { text } => self.text(Turn::without_marker(text)),
            _ => self.text(&item.body()),
        }
    }

    /// Folders are nothing to the reader, and a call or a data file may be named after a caller.
    pub fn file_name(&self, file: &Path) -> Option<String> {
        match &self.authored {
            Some(_) if self.timeline.script.origin.file.as_deref() == Some(file) => {
                Some("the call file".to_owned())
            }
            Some(authored) if !authored.is_code(file) => None,
            _ => Some(printable(&file.file_name()?.to_string_lossy())),
        }
    }
}

fn printable(text: &str) -> String {
    words::printable(&text.replace("\r\n", "\n")).into_owned()
}
