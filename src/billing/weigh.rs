//! Weighs requests, one after another. Each element is weighed once, however many requests hold it.

use std::collections::HashMap;
use std::sync::Arc;

use super::meter::{Meter, Overhead};
use super::model::{CacheKind, Model};
use super::segment::{Section, Segment};
use super::weighed::{Strip, WeighedRequest};
use crate::api::{Content, Vendor};
use crate::timeline::{ElementList, Part, SharedRequest, Stretch};

/// A list's id, and its place in a request.
type ListInPlace = (u64, Part, Section, bool);

/// The segments that one model's requests have had so far.
#[derive(Default)]
pub struct Weigher {
    /// With the version of the list that was weighed.
    lists: HashMap<ListInPlace, (Arc<ElementList>, Arc<Strip>)>,
    /// By the id of the text before it, and the part that it counts toward.
    joints: HashMap<(u64, Part), Arc<Strip>>,
    /// What the provider adds, by its fingerprint.
    hidden: HashMap<u64, Arc<Strip>>,
}

impl Weigher {
    /// Each element becomes one segment, in order. The provider's own words add up to two more.
    pub fn weigh(&mut self, request: &SharedRequest, meter: &mut Meter) -> WeighedRequest {
        let model = meter.model;
        let mut weighed = self.weigh_static_region(request, meter);
        self.push_hidden(meter.interlude(&overhead_of(request, model)), &mut weighed);
        let late = request
            .system
            .iter()
            .filter(|stretch| is_read_last(stretch, model));
        self.push_all(
            request.messages.iter().chain(late),
            Section::Messages,
            &mut weighed,
            meter,
        );
        weighed.reply_tokens = model.framing.reply;
        weighed
    }

    /// The prefix that ends with the system text.
    pub fn weigh_static_region(
        &mut self,
        request: &SharedRequest,
        meter: &mut Meter,
    ) -> WeighedRequest {
        let (model, settings) = (meter.model, &request.settings);
        let overhead = overhead_of(request, model);
        let mut weighed = WeighedRequest::default();
        weighed.explicit_only = settings.explicit_only;
        // From GPT-5.6, `prompt_cache_retention` has no bearing on the lifetime that is billed.
        weighed.long =
            settings.long_lifetime || (settings.long_retention && !model.takes_markers());
        weighed.short = settings.short_lifetime;
        weighed.skips_cache = settings.skips_cache && !model.takes_markers();
        weighed.has_server_tool = settings.has_server_tool;
        weighed.stored_tokens = overhead.stored_tokens;

        self.push_hidden(meter.preamble(&overhead), &mut weighed);
        self.push_all(
            request.tools.iter(),
            Section::Definitions,
            &mut weighed,
            meter,
        );
        let early = request
            .system
            .iter()
            .filter(|stretch| !is_read_last(stretch, model));
        self.push_all(early, Section::System, &mut weighed, meter);
        weighed
    }

    fn push_hidden(&mut self, segment: Option<Segment>, weighed: &mut WeighedRequest) {
        if let Some(segment) = segment {
            let known = self.hidden.entry(segment.fingerprint);
            weighed.push(known.or_insert_with(|| Strip::of([segment])), 0..1, None);
        }
    }

    fn push_all<'s>(
        &mut self,
        stretches: impl Iterator<Item = &'s Stretch>,
        section: Section,
        weighed: &mut WeighedRequest,
        meter: &mut Meter,
    ) {
        let mut previous: Option<&Stretch> = None;
        for stretch in stretches {
            if let Some(before) = previous.filter(|_| stretch.is_joined)
                && let Some(text) = before.text()
            {
                let known = self.joints.entry((before.list.id(), stretch.part));
                let joint = known.or_insert_with(|| Strip::of([meter.joint(text, stretch.part)]));
                weighed.push(joint, 0..1, None);
            }
            let strip = self.strip(stretch, section, meter);
            weighed.push(strip, stretch.range.clone(), stretch.path);
            if let Some(marker) = stretch.marker.filter(|marker| meter.model.obeys(*marker)) {
                weighed.mark(marker.long || weighed.long);
            }
            previous = Some(stretch);
        }
    }

    /// The stretch's whole list. Only the elements that it has gained are weighed.
    fn strip(&mut self, stretch: &Stretch, section: Section, meter: &mut Meter) -> &Arc<Strip> {
        let Stretch { list, part, .. } = stretch;
        let known = self
            .lists
            .entry((list.id(), *part, section, stretch.is_joined));
        let (weighed_list, strip) = known.or_insert_with(|| (list.clone(), Arc::default()));
        let kept = list.shared_with(weighed_list).min(strip.len());
        if kept < list.elements.len() {
            let strip = Arc::make_mut(strip);
            strip.truncate(kept);
            for index in kept..list.elements.len() {
                strip.push(match &list.elements[index].content {
                    Content::Text { text, .. } if stretch.is_joined => {
                        meter.continuation(text.clone(), *part)
                    }
                    content => segment_of(content, *part, section, meter),
                });
            }
            *weighed_list = list.clone();
        }
        strip
    }
}

fn is_read_last(stretch: &Stretch, model: &Model) -> bool {
    model.instructions_last
        && stretch
            .path
            .is_some_and(|path| path.field == "instructions")
}

fn segment_of(content: &Content, part: Part, section: Section, meter: &mut Meter) -> Segment {
    match content {
        Content::Tool {
            name,
            description,
            schema,
        } => meter.definition(name, description, schema),
        Content::Text { role, opens, text } => {
            meter.text(*role, *opens, text.clone(), part, section)
        }
        Content::Call {
            id,
            name,
            arguments,
        } => meter.call(id, name, arguments),
        Content::Result {
            id,
            name,
            text,
            error,
        } => meter.result(id, name, text, *error),
        Content::Opaque { role, kind, json } => meter.opaque(*role, kind, json, part, section),
    }
}

/// Picks the settings that this model's cache heeds.
fn overhead_of(request: &SharedRequest, model: &Model) -> Overhead {
    let settings = &request.settings;
    let mut ahead_of_all = Vec::new();
    let mut ahead_of_messages = Vec::new();
    match model.vendor {
        Vendor::Anthropic => {
            let changed = settings
                .anthropic
                .iter()
                .filter(|setting| !model.defaults.contains(setting));
            ahead_of_messages.extend(changed.cloned());
            if settings.has_image {
                ahead_of_messages.push("images: present".to_owned());
            }
        }
        Vendor::OpenAi if model.framing.tool_listing => {
            ahead_of_all.extend_from_slice(&settings.openai);
        }
        Vendor::OpenAi | Vendor::Gemini => {}
    }
    if model.settings_first {
        ahead_of_all.append(&mut ahead_of_messages);
    }
    if model.cache == CacheKind::Breakpoints {
        ahead_of_all.extend_from_slice(&settings.partition);
    }
    ahead_of_all.extend(
        settings
            .stored_cache
            .iter()
            .map(|name| format!("cachedContent: {name}")),
    );
    Overhead {
        stored_tokens: if settings.stored_cache.is_some() {
            model.minimum
        } else {
            0
        },
        has_tools: !request.tools.is_empty(),
        has_system: !request.system.is_empty(),
        forces_tool: settings.forces_tool,
        responses_api: settings.responses_api,
        output_schema: settings.output_schema.clone(),
        ahead_of_all: ahead_of_all.join("\n"),
        ahead_of_messages: ahead_of_messages.join("\n"),
    }
}
