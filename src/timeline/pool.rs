//! Makes captured requests share what they repeat.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::{ElementList, Part, SharedRequest, Stretch};
use crate::api::{Content, Element, Request};

/// Each distinct element of many requests, kept once.
#[derive(Default)]
pub struct ElementPool(HashMap<u64, Arc<ElementList>>);

impl ElementPool {
    pub fn share(&mut self, request: Request) -> SharedRequest {
        SharedRequest {
            tools: self.stretches(Part::Definitions, request.tools),
            system: self.stretches(Part::System, request.system),
            messages: self.stretches(Part::History, request.messages),
            settings: request.settings,
        }
    }

    fn stretches(&mut self, part: Part, elements: Vec<Element>) -> Vec<Stretch> {
        let stretch = |element: Element| {
            let known = self.0.entry(hash(&element.content));
            let list = known.or_insert_with(|| ElementList::of([element.content.into()]));
            Stretch {
                marker: element.marker,
                path: element.path,
                ..Stretch::of(part, list)
            }
        };
        elements.into_iter().map(stretch).collect()
    }
}

/// JSON is hashed as text, since the order of its keys matters to a cache.
fn hash(content: &Content) -> u64 {
    let hasher = &mut DefaultHasher::new();
    std::mem::discriminant(content).hash(hasher);
    match content {
        Content::Tool {
            name,
            description,
            schema,
        } => (name, description, schema.to_string()).hash(hasher),
        Content::Text { role, opens, text } => (role, opens, text).hash(hasher),
        Content::Call {
            id,
            name,
            arguments,
        } => (id, name, arguments).hash(hasher),
        Content::Result {
            id,
            name,
            text,
            error,
        } => (id, name, text, error).hash(hasher),
        Content::Opaque { role, kind, json } => (role, kind, json.to_string()).hash(hasher),
    }
    hasher.finish()
}
