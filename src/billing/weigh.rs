//! Weighs a whole request, such as one that was read from a log.

use std::collections::HashMap;
use std::sync::Arc;

use super::Part;
use super::meter::{Meter, Overhead};
use super::model::{CacheKind, Model};
use super::segment::{Section, Segment};
use super::weighed::{Strip, WeighedRequest};
use crate::api::{BodyPath, Content, Element, Marker, Request, Vendor};
use crate::script::BlockName;

const MOST_MARKERS: usize = 4;

/// Each distinct segment of a log, kept once however many requests repeat it.
#[derive(Default)]
pub struct Pool(HashMap<(u64, u64, Section), Arc<Strip>>);

impl Pool {
    fn share(&mut self, segment: Segment) -> Arc<Strip> {
        let key = (segment.fingerprint, segment.weight, segment.section);
        let known = self.0.entry(key);
        let strip = known.or_insert_with(|| Strip::of([segment.clone()]));
        // Two definitions can read the same to the model and still differ as JSON.
        if strip.segment(0).text == segment.text {
            strip.clone()
        } else {
            Strip::of([segment])
        }
    }
}

pub struct Weighed {
    pub request: WeighedRequest,
    /// For each segment, where the body has it.
    pub paths: Vec<Option<BodyPath>>,
}

/// Each element becomes one segment, in order. The provider's own words add up to two more, of `SegmentKind::Hidden`.
pub fn weigh(request: &Request, meter: &mut Meter, pool: &mut Pool) -> Result<Weighed, String> {
    let model = meter.model;
    let obeyed = |element: &Element| -> Option<Marker> {
        let marker = element.marker?;
        (Some(marker.style) == model.cache.marker_style()).then_some(marker)
    };
    let markers = request.elements().filter_map(obeyed).count();
    if model.cache == CacheKind::Markers && markers > MOST_MARKERS {
        return Err(format!(
            "the request has {markers} cache markers, and the API refuses more than {MOST_MARKERS}"
        ));
    }
    if request.elements().next().is_none() {
        return Err("the request has no messages".to_owned());
    }

    let settings = &request.settings;
    let overhead = overhead_of(request, model);
    let mut weighed = WeighedRequest::default();
    weighed.explicit_only = settings.explicit_only;
    // From GPT-5.6, `prompt_cache_retention` has no bearing on the lifetime that is billed.
    weighed.long = settings.long_lifetime || (settings.long_retention && !model.takes_markers());
    weighed.skips_cache = settings.skips_cache && !model.takes_markers();
    weighed.has_server_tool = request
        .tools
        .iter()
        .any(|tool| matches!(tool.content, Content::Opaque { .. }));
    weighed.stored_tokens = overhead.stored_tokens;
    weighed.short = settings.short_lifetime;
    weighed.reply_tokens = model.framing.reply;
    // A log has no blocks, so all of its system text counts as `identity`.
    let system_part = Part::Block(BlockName::Identity);
    let comes_last = |element: &&Element| {
        model.instructions_last
            && element
                .path
                .is_some_and(|path| path.field == "instructions")
    };
    let (last, system): (Vec<_>, Vec<_>) = request.system.iter().partition(comes_last);
    let mut paths = Vec::new();
    for (section, part, elements) in [
        (
            Section::Definitions,
            Part::Definitions,
            request.tools.iter().collect(),
        ),
        (Section::System, system_part, system),
        (
            Section::Messages,
            Part::History,
            request.messages.iter().chain(last).collect(),
        ),
    ] {
        let hidden = match section {
            Section::Definitions => meter.preamble(&overhead),
            Section::System => None,
            Section::Messages => meter.interlude(&overhead),
        };
        if let Some(hidden) = hidden {
            weighed.push(&pool.share(hidden));
            paths.push(None);
        }
        for element in elements {
            let segment = segment_of(&element.content, part, section, meter);
            weighed.push(&pool.share(segment));
            paths.push(element.path);
            if let Some(marker) = obeyed(element) {
                weighed.mark(marker.long || settings.long_lifetime);
            }
        }
    }
    Ok(Weighed {
        request: weighed,
        paths,
    })
}

pub fn segment_of(content: &Content, part: Part, section: Section, meter: &mut Meter) -> Segment {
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
fn overhead_of(request: &Request, model: &Model) -> Overhead {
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
