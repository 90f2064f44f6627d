//! A short hash of all that the model reads at a step, so that a recorded reply can be told from an outdated one.
//!
//! It covers the tools, which of them are open, the four blocks and the history. It leaves out the model and the layout,
//! which change how the prompt is sent and not what it says. Call files store it, so the hash must never change.

use std::hash::Hasher;
use std::sync::Arc;

use fnv::FnvHasher;
use serde_json::json;

use super::{Item, SharedRequest, Stretch, Timeline};
use crate::api::Content;
use crate::script::BlockName;

/// Takes the fingerprints of one play's frames, oldest first, and hashes each text once.
#[derive(Default)]
pub struct Fingerprinter {
    tools: Option<u64>,
    blocks: [Option<(Arc<str>, u64)>; 4],
    history: u64,
    frames_read: usize,
}

impl Fingerprinter {
    pub fn at(&mut self, timeline: &Timeline, step: usize) -> String {
        for index in self.frames_read..=step {
            for item in &timeline.frames[index].added {
                if matches!(item, Item::Summary { .. }) {
                    self.history = 0;
                }
                self.history = hash(&format!("{} {}", self.history, json!(item)));
            }
        }
        self.frames_read = step + 1;

        let tools = *self.tools.get_or_insert_with(|| {
            let tools = timeline.agent.tools.iter();
            let defined = tools.map(|tool| json!([tool.name, tool.description, tool.schema]));
            hash(&defined.collect::<serde_json::Value>().to_string())
        });
        let frame = &timeline.frames[step];
        let blocks = BlockName::ALL.map(|name| self.block(name, &frame.blocks[name].text));
        let whole = json!([tools, frame.open_tools, blocks, self.history]);
        format!("{:016x}", hash(&whole.to_string()))
    }

    fn block(&mut self, name: BlockName, text: &Arc<str>) -> u64 {
        let known = &mut self.blocks[name as usize];
        known.take_if(|(known_text, _)| !Arc::ptr_eq(known_text, text));
        known.get_or_insert_with(|| (text.clone(), hash(text))).1
    }
}

impl SharedRequest {
    /// The same for a captured request. It leaves out the ids of tool calls, which say nothing to the model.
    pub fn fingerprint(&self) -> String {
        let stretches = self.tools.iter().chain(&self.system).chain(&self.messages);
        let read = stretches
            .flat_map(Stretch::elements)
            .map(|element| match &element.content {
                Content::Tool {
                    name,
                    description,
                    schema,
                } => json!([name, description, schema]),
                Content::Text { role, text, .. } => json!([role.to_string(), text]),
                Content::Call {
                    name, arguments, ..
                } => json!(["call", name, arguments]),
                Content::Result { name, text, .. } => json!(["result", name, text]),
                Content::Opaque { kind, .. } => json!(kind),
            });
        format!(
            "{:016x}",
            hash(&read.collect::<serde_json::Value>().to_string())
        )
    }
}

fn hash(text: &str) -> u64 {
    let mut hasher = FnvHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}
