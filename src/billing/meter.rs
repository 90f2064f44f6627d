//! Weighs the segments of a request as one model would, with what its provider adds to them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde_json::{Value, json};

use super::counter::paragraphs;
use super::model::Model;
use super::segment::{Section, Segment, SegmentKind, WEIGHT_OF_TOKEN};
use super::{Counter, listing};
use crate::api::json::{items, string};
use crate::api::{Role, Vendor};
use crate::timeline::{Item, JOINT, Part};

/// The share of Anthropic's hidden tool prompt that was measured to come before the system text's end.
const EARLY_TOOL_PROMPT_PERCENT: u64 = 37;

/// A model, with the counter that its texts are counted on.
pub struct Meter<'a> {
    pub model: &'a Model,
    pub counter: &'a mut Counter,
}

/// What a request asks for besides its segments, as far as that changes what the provider adds.
#[derive(Clone, Debug, Default)]
pub struct Overhead {
    pub has_tools: bool,
    pub has_system: bool,
    pub forces_tool: bool,
    pub responses_api: bool,
    /// The JSON Schema that the reply must fit.
    pub output_schema: Option<String>,
    /// The least that a cache which the body only names can hold.
    pub stored_tokens: u64,
    /// Those that lose the whole cache when they change, as text.
    pub ahead_of_all: String,
    pub ahead_of_messages: String,
}

impl Meter<'_> {
    pub fn definition(&mut self, name: &str, description: &str, schema: &Value) -> Segment {
        let text =
            json!({ "name": name, "description": description, "input_schema": schema }).to_string();
        let kind = SegmentKind::Definition {
            name: name.to_owned(),
        };
        if !self.model.framing.tool_listing {
            return self.segment(
                kind,
                text.into(),
                Part::Definitions,
                Section::Definitions,
                self.model.framing.definition,
            );
        }
        let (weight, hash) = self.weigh(&listing::declaration(name, description, schema));
        let fingerprint = fingerprint(&kind, hash);
        Segment {
            kind,
            text: text.into(),
            part: Part::Definitions,
            section: Section::Definitions,
            weight,
            fingerprint,
        }
    }

    pub fn text(
        &mut self,
        role: Role,
        opens: bool,
        text: Arc<str>,
        part: Part,
        section: Section,
    ) -> Segment {
        // The other providers run a speaker's messages together, so only blocks count there.
        let opens = opens || self.model.vendor != Vendor::OpenAi;
        let framing = if opens { self.model.framing.message } else { 0 };
        self.segment(
            SegmentKind::Text { role, opens },
            text,
            part,
            section,
            framing,
        )
    }

    /// The blank line after `before`, and then more of the same system text.
    pub fn joint(&mut self, before: &str, part: Part) -> Segment {
        let last = paragraphs(before).last().unwrap_or_default();
        let with_joint = self.weigh(&format!("{last}{JOINT}")).0;
        Segment {
            weight: with_joint.saturating_sub(self.weigh(last).0),
            ..self.continuation(JOINT.into(), part)
        }
    }

    pub fn continuation(&mut self, text: Arc<str>, part: Part) -> Segment {
        self.segment(SegmentKind::Continuation, text, part, Section::System, 0)
    }

    pub fn call(&mut self, id: &str, name: &str, arguments: &str) -> Segment {
        let framing = self.model.framing.message + self.model.framing.call;
        let kind = SegmentKind::Call {
            id: self.id(id),
            name: name.to_owned(),
        };
        let segment = self.segment(
            kind,
            arguments.into(),
            Part::History,
            Section::Messages,
            framing,
        );
        self.with_name(segment, name)
    }

    pub fn result(&mut self, id: &str, name: &str, text: &str, error: bool) -> Segment {
        let kind = SegmentKind::Result {
            id: self.id(id),
            name: name.to_owned(),
            error,
        };
        let segment = self.segment(
            kind,
            text.into(),
            Part::History,
            Section::Messages,
            self.model.framing.message,
        );
        if self.model.vendor == Vendor::Anthropic {
            segment
        } else {
            self.with_name(segment, name)
        }
    }

    /// A part with no text. It weighs nothing, unless it is an image that can be counted or its like has been measured.
    pub fn opaque(
        &self,
        role: Role,
        block_type: &str,
        json: &Value,
        part: Part,
        section: Section,
    ) -> Segment {
        let built_in = &self.model.framing.built_in;
        let tokens = if let Some(tokens) = self.model.image_tokens(json) {
            tokens
        } else if section == Section::Definitions {
            // A tool's type ends in its version.
            let is_its = |(name, _): &(&String, &u64)| string(&json["type"]).starts_with(*name);
            built_in
                .iter()
                .find(is_its)
                .map_or(0, |(_, tokens)| *tokens)
        } else {
            let results = items(&json["content"]).iter();
            results
                .filter_map(|result| built_in.get(string(&result["type"])))
                .sum()
        };
        let kind = SegmentKind::Opaque {
            role,
            kind: block_type.to_owned(),
        };
        let text = json.to_string();
        Segment {
            fingerprint: fingerprint(&kind, &text),
            kind,
            text: text.into(),
            part,
            section,
            weight: tokens * WEIGHT_OF_TOKEN,
        }
    }

    /// What the model has to write for this item: what it weighs in the next request, without a message's framing.
    pub fn output(&mut self, item: &Item) -> u64 {
        match item {
            Item::Agent { text } => self.weigh(text).0,
            Item::ToolCall { name, args, .. } => {
                let call = self.call("", name, &json!(args).to_string());
                call.weight - self.model.framing.message * WEIGHT_OF_TOKEN
            }
            _ => 0,
        }
    }

    /// What the provider puts before the definitions.
    pub fn preamble(&mut self, overhead: &Overhead) -> Option<Segment> {
        let listed = overhead.has_tools && self.model.framing.tool_listing;
        let namespace = if listed {
            self.counter.measure(listing::NAMESPACE).0
        } else {
            0
        };
        let schema = overhead
            .output_schema
            .as_ref()
            .map_or(0, |schema| self.counter.measure(schema).0);
        hidden(
            self.model.framing.shared_prompt
                + overhead.stored_tokens
                + self.tool_prompt(overhead).0
                + namespace
                + schema,
            &overhead.ahead_of_all,
            Section::Definitions,
        )
    }

    /// What the provider puts between the system text and the messages.
    pub fn interlude(&self, overhead: &Overhead) -> Option<Segment> {
        hidden(
            self.tool_prompt(overhead).1,
            &overhead.ahead_of_messages,
            Section::Messages,
        )
    }

    /// The tokens of the provider's own words about tools, before the system text's end and after it.
    fn tool_prompt(&self, overhead: &Overhead) -> (u64, u64) {
        let framing = &self.model.framing;
        if !overhead.has_tools {
            (0, 0)
        } else if self.model.vendor == Vendor::Anthropic {
            let early = framing.tool_prompt * EARLY_TOOL_PROMPT_PERCENT / 100;
            let whole = framing
                .tool_prompt_forced
                .filter(|_| overhead.forces_tool)
                .unwrap_or(framing.tool_prompt);
            (early, whole.saturating_sub(early))
        } else if let Some(tokens) = framing
            .tool_prompt_responses
            .filter(|_| overhead.responses_api)
        {
            (tokens, 0)
        } else {
            // The tools share the system message, and need one of their own where there is none.
            let whole = framing
                .tool_prompt_alone
                .filter(|_| !overhead.has_system)
                .unwrap_or(framing.tool_prompt);
            (
                framing.tool_prompt,
                whole.saturating_sub(framing.tool_prompt),
            )
        }
    }

    /// The weight of the start of a segment's text.
    pub fn opening_weight(&mut self, segment: &Segment, start: &str) -> u64 {
        let framing = match segment.kind {
            SegmentKind::Text { opens: true, .. } | SegmentKind::Result { .. } => {
                self.model.framing.message
            }
            SegmentKind::Text { .. } | SegmentKind::Continuation | SegmentKind::Call { .. } => 0,
            SegmentKind::Definition { .. } | SegmentKind::Opaque { .. } | SegmentKind::Hidden => {
                return 0;
            }
        };
        (self.weigh(start).0 + framing * WEIGHT_OF_TOKEN).min(segment.weight)
    }

    fn segment(
        &mut self,
        kind: SegmentKind,
        text: Arc<str>,
        part: Part,
        section: Section,
        framing: u64,
    ) -> Segment {
        let (words, hash) = self.weigh(&text);
        let weight = words + framing * WEIGHT_OF_TOKEN;
        Segment {
            fingerprint: fingerprint(&kind, hash),
            kind,
            text,
            part,
            section,
            weight,
        }
    }

    /// Gemini pairs a result with its call by name and order.
    fn id(&self, id: &str) -> String {
        if self.model.vendor == Vendor::Gemini {
            String::new()
        } else {
            id.to_owned()
        }
    }

    fn with_name(&mut self, segment: Segment, name: &str) -> Segment {
        Segment {
            weight: segment.weight + self.weigh(name).0,
            ..segment
        }
    }

    /// The text's weight on this model, and a hash of it.
    fn weigh(&mut self, text: &str) -> (u64, u64) {
        if let Some(extras) = self.model.finer_tokens {
            return self.counter.finer(text, extras);
        }
        let (tokens, hash) = self.counter.measure(text);
        let scale = self.model.scale.unwrap_or(1.0) * WEIGHT_OF_TOKEN as f64;
        (tokens * scale.round() as u64, hash)
    }
}

fn hidden(tokens: u64, settings: &str, section: Section) -> Option<Segment> {
    (tokens > 0 || !settings.is_empty()).then(|| Segment {
        kind: SegmentKind::Hidden,
        text: settings.into(),
        part: Part::Definitions,
        section,
        weight: tokens * WEIGHT_OF_TOKEN,
        fingerprint: fingerprint(&SegmentKind::Hidden, (settings, tokens, section)),
    })
}

fn fingerprint(kind: &SegmentKind, content: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    (kind, content).hash(&mut hasher);
    hasher.finish()
}
