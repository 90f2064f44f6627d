//! An agent's tools in a request: their definitions, and their lines in the `tools` block.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::json;

use crate::billing::meter::Meter;
use crate::billing::request::Strip;
use crate::call::Frame;
use crate::host::protocol::{Description, Tool};
use crate::script::BlockName;

const LONGEST_NAME: usize = 64;

pub struct Tools<'a> {
    all: &'a [Tool],
    /// By the tools that are open; None stands for all.
    definitions: HashMap<Option<&'a [String]>, Arc<Strip>>,
    /// By the whole block's address and the tools that are open.
    blocks: HashMap<(*const u8, &'a [String]), Arc<str>>,
}

impl<'a> Tools<'a> {
    pub fn of(agent: &'a Description) -> Self {
        Tools {
            all: &agent.tools,
            definitions: HashMap::new(),
            blocks: HashMap::new(),
        }
    }

    pub fn definitions(&mut self, only: Option<&'a [String]>, meter: &mut Meter) -> Arc<Strip> {
        let weigh = || {
            let only: Option<HashSet<_>> = only.map(|names| names.iter().collect());
            let no_arguments = json!({ "type": "object", "properties": {} });
            let defined = self
                .all
                .iter()
                .filter(|tool| only.as_ref().is_none_or(|only| only.contains(&tool.name)));
            let pieces = defined.map(|tool| {
                let schema = if tool.schema.is_object() {
                    &tool.schema
                } else {
                    &no_arguments
                };
                meter.definition(&wire_name(&tool.name), &tool.description, schema)
            });
            Strip::of(pieces.collect())
        };
        self.definitions.entry(only).or_insert_with(weigh).clone()
    }

    /// The `tools` block without the entries of closed tools.
    pub fn open_lines(&mut self, frame: &'a Frame) -> Arc<str> {
        let block = frame.blocks.text(BlockName::Tools);
        let cut = || {
            let open: HashSet<&str> = frame.open_tools.iter().map(String::as_str).collect();
            let tools: HashMap<&str, &Tool> =
                self.all.iter().map(|tool| (&*tool.name, tool)).collect();
            let mut closed: Option<&Tool> = None;
            let kept = block.split('\n').filter(|line| {
                let named = line
                    .strip_prefix("- ")
                    .and_then(|entry| tools.get(entry.split(':').next()?.trim_end()));
                closed = match named {
                    Some(tool) => Some(*tool).filter(|tool| !open.contains(&*tool.name)),
                    // A comment of several lines goes with its tool.
                    None => closed.filter(|tool| tool.description.contains(line.trim())),
                };
                closed.is_none()
            });
            kept.collect::<Vec<_>>().join("\n").into()
        };
        self.blocks
            .entry((block.as_ptr(), &frame.open_tools))
            .or_insert_with(cut)
            .clone()
    }
}

/// The name as providers accept it: Ruby's `free?` is sent as `free_`.
pub fn wire_name(name: &str) -> String {
    let allowed = |character: char| {
        if character.is_ascii_alphanumeric() || character == '-' {
            character
        } else {
            '_'
        }
    };
    if name.is_empty() {
        "_".to_owned()
    } else {
        name.chars().take(LONGEST_NAME).map(allowed).collect()
    }
}
