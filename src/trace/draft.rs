//! Collects the pieces of a logged body, whatever its API, and makes a request of them.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::settings;
use crate::billing::Part;
use crate::billing::meter::Meter;
use crate::billing::model::CacheKind;
use crate::billing::piece::{Piece, Role, Section};
use crate::billing::request::{Request, Strip};
use crate::script::BlockName;

const MOST_MARKERS: usize = 4;

/// Each distinct piece of a log, kept once however many requests repeat it.
#[derive(Default)]
pub(super) struct Pool(HashMap<(u64, u64, Section), Arc<Strip>>);

impl Pool {
    fn share(&mut self, piece: Piece) -> Arc<Strip> {
        let key = (piece.fingerprint, piece.weight, piece.section);
        let strip = self
            .0
            .entry(key)
            .or_insert_with(|| Strip::of(vec![piece.clone()]));
        // Two definitions can read the same to the model and still differ as JSON.
        if strip.pieces()[0].text == piece.text {
            strip.clone()
        } else {
            Strip::of(vec![piece])
        }
    }
}

/// Definitions must be added first.
pub(super) struct Draft<'a> {
    meter: Meter<'a>,
    body: &'a Value,
    /// Each with its marker, if it has one: whether that asks for the longer lifetime.
    pieces: Vec<(Piece, Option<bool>)>,
    /// The names of the tools called so far, by the call's id.
    called: HashMap<&'a str, &'a str>,
    has_image: bool,
    pub partial: bool,
}

impl<'a> Draft<'a> {
    pub fn new(meter: Meter<'a>, body: &'a Value) -> Self {
        // These stand for text that the provider keeps or writes, and the body leaves out.
        let unseen = [
            "/previous_response_id",
            "/conversation",
            "/prompt",
            "/cachedContent",
            "/output_config/format",
        ];
        let partial = unseen
            .iter()
            .any(|pointer| body.pointer(pointer).is_some_and(|value| !value.is_null()));
        Draft {
            meter,
            body,
            pieces: Vec::new(),
            called: HashMap::new(),
            has_image: false,
            partial,
        }
    }

    pub fn definition(&mut self, name: &str, description: &str, schema: &Value) {
        self.pieces
            .push((self.meter.definition(name, description, schema), None));
    }

    /// A tool of the provider's own, whose description is not in the body.
    pub fn built_in_tool(&mut self, tool: &Value) {
        self.partial = true;
        let piece = self.meter.opaque(
            Role::System,
            "tool",
            &unmarked(tool),
            Part::Definitions,
            Section::Definitions,
        );
        self.pieces.push((piece, None));
    }

    pub fn text(&mut self, role: Role, opens: bool, text: &str) {
        let (part, section) = self.place(role);
        self.pieces.push((
            self.meter.text(role, opens, text.into(), part, section),
            None,
        ));
    }

    pub fn call(&mut self, id: &'a str, name: &'a str, arguments: &str) {
        self.called.insert(id, name);
        self.pieces
            .push((self.meter.call(id, name, arguments), None));
    }

    pub fn result(&mut self, id: &str, name: Option<&str>, text: &str, error: bool) {
        let name = self
            .called
            .get(id)
            .copied()
            .filter(|_| !id.is_empty())
            .or(name)
            .unwrap_or_default();
        self.pieces
            .push((self.meter.result(id, name, text, error), None));
    }

    pub fn opaque(&mut self, role: Role, kind: &str, content: &Value) {
        self.partial = true;
        self.has_image |= kind.contains("image");
        let (part, section) = self.place(role);
        self.pieces.push((
            self.meter
                .opaque(role, kind, &unmarked(content), part, section),
            None,
        ));
    }

    /// Marks the newest piece, if the holder has the kind of marker that this model obeys.
    pub fn mark_from(&mut self, holder: &Value) {
        let marker = match self.meter.model.cache {
            CacheKind::Markers => &holder["cache_control"],
            CacheKind::Breakpoints => &holder["prompt_cache_breakpoint"],
            CacheKind::Prefix | CacheKind::Units => return,
        };
        if let Some((_, mark)) = self.pieces.last_mut().filter(|_| marker.is_object()) {
            mark.get_or_insert(
                settings::is_long(&marker["ttl"]) || settings::asks_long_life(self.body),
            );
        }
    }

    pub fn finish(mut self, pool: &mut Pool) -> Result<Request, String> {
        self.mark_from(self.body);
        let model = self.meter.model;
        let has = |section| {
            self.pieces
                .iter()
                .any(|(piece, _)| piece.section == section)
        };
        let mut settings = settings::of(self.body, model, self.has_image);
        (settings.has_tools, settings.has_system) =
            (has(Section::Definitions), has(Section::System));
        let markers = self
            .pieces
            .iter()
            .filter(|(_, mark)| mark.is_some())
            .count();
        if model.cache == CacheKind::Markers && markers > MOST_MARKERS {
            return Err(format!(
                "the request has {markers} cache markers, and the API refuses more than {MOST_MARKERS}"
            ));
        }
        if self.pieces.is_empty() {
            return Err("the request has no messages".to_owned());
        }

        let messages = self.pieces.split_off(
            self.pieces
                .partition_point(|(piece, _)| piece.section < Section::Messages),
        );
        let preamble = self.meter.preamble(&settings).map(|piece| (piece, None));
        let interlude = self.meter.interlude(&settings).map(|piece| (piece, None));
        let mut request = Request::default();
        for (piece, mark) in preamble
            .into_iter()
            .chain(self.pieces)
            .chain(interlude)
            .chain(messages)
        {
            request.push(&pool.share(piece));
            if let Some(long) = mark {
                request.mark(long);
            }
        }
        request.explicit_only = self.body["prompt_cache_options"]["mode"] == "explicit";
        request.long = settings::asks_long_life(self.body);
        request.reply_tokens = model.framing.reply;
        Ok(request)
    }

    /// System messages are the system text until someone else has spoken.
    fn place(&self, role: Role) -> (Part, Section) {
        match role == Role::System
            && self
                .pieces
                .last()
                .is_none_or(|(last, _)| last.section < Section::Messages)
        {
            true => (Part::Block(BlockName::Identity), Section::System),
            false => (Part::History, Section::Messages),
        }
    }
}

/// The JSON without its marker, since moving a marker does not change a prefix.
fn unmarked(content: &Value) -> String {
    let mut content = content.clone();
    if let Some(fields) = content.as_object_mut() {
        fields.retain(|key, _| key != "cache_control" && key != "prompt_cache_breakpoint");
    }
    content.to_string()
}
