//! What a provider's reply says about its request: which model answered, and what it counted.
//!
//! A logged reply may be whole or streamed, compressed, or cut short, and its API is not always known. So this takes
//! the usage from wherever any API puts it, and ignores the rest.

use std::borrow::Cow;
use std::io::Read;

use serde_json::{Map, Value};

use super::values::{first, from_base64, header, text};
use crate::api::json::either;
use crate::api::{self, Tiers, Usage};
use crate::base::limits::TRACE_LINE;

/// What a logged reply says of itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReplySummary {
    pub model: Option<String>,
    pub usage: Option<Usage>,
    /// How it was served, which may not be what was asked for.
    pub tiers: Tiers,
    /// What a later request names it by.
    pub id: Option<String>,
    /// Its items, where its API lets a later request leave them out.
    pub output: Option<Box<Value>>,
    /// It is an error, and nothing was billed.
    pub is_error: bool,
}

const USAGE_KEYS: [&str; 3] = ["usage", "usageMetadata", "usage_metadata"];
const MODEL_KEYS: [&str; 3] = ["model", "modelVersion", "model_version"];
const OTHER_KEYS: [&str; 2] = ["id", "service_tier"];

impl ReplySummary {
    /// From a reply as a log stores it: JSON, a list of a stream's events, text, or bytes in base64.
    pub fn stored(body: &Value, headers: &Value) -> ReplySummary {
        let summary = match body.as_str() {
            Some(text) => match from_base64(text) {
                Some(bytes) => gathered(&bytes, header(headers, "content-encoding")),
                None => gathered(text.as_bytes(), ""),
            },
            None => {
                let mut summary = Map::new();
                gather(body, &mut summary);
                summary
            }
        };
        ReplySummary::of_json(&summary.into())
    }

    pub fn of_json(summary: &Value) -> ReplySummary {
        let counts = first(summary, &USAGE_KEYS);
        let usage = read_usage(counts);
        ReplySummary {
            model: text(first(summary, &MODEL_KEYS)),
            usage,
            tiers: Tiers::of(summary).or(Tiers::of(counts)),
            id: text(&summary["id"]),
            output: summary.get("output").cloned().map(Box::new),
            is_error: usage.is_none() && summary.get("error").is_some(),
        }
    }
}

/// From any API's usage object.
pub fn read_usage(usage: &Value) -> Option<Usage> {
    let counts = api::read_usage(usage)?;
    // Gemini alone leaves the cached count out on a miss. From any other server, no count means that it is not known.
    let is_gemini = !either(usage, "promptTokenCount").is_null();
    Some(usage_of(
        counts.total?,
        counts.read.or(is_gemini.then_some(0)),
        counts.written,
        counts.output,
    ))
}

/// Where either cache count is given, the other is taken as 0: most providers have no writes to report.
pub fn usage_of(total: u64, read: Option<u64>, written: Option<u64>, output: Option<u64>) -> Usage {
    let tells_of_cache = read.is_some() || written.is_some();
    Usage {
        total: Some(total),
        read: tells_of_cache.then(|| read.unwrap_or(0)),
        written: tells_of_cache.then(|| written.unwrap_or(0)),
        output,
    }
}

/// For tools that pass on each provider's own count of the input. That of Anthropic leaves the cached tokens out, which
/// shows when it is the smaller.
pub fn usage_from_input(
    input: u64,
    read: Option<u64>,
    written: Option<u64>,
    output: Option<u64>,
) -> Usage {
    let cached = read.unwrap_or(0).saturating_add(written.unwrap_or(0));
    usage_of(
        if input < cached {
            input.saturating_add(cached)
        } else {
            input
        },
        read,
        written,
        output,
    )
}

/// A reply's model and usage, under the provider's own keys, with a stream's events merged. It has none of the words.
pub fn summary(bytes: &[u8], encoding: &str) -> Value {
    let mut summary = gathered(bytes, encoding);
    let is_interaction = summary
        .get("usage")
        .is_some_and(|usage| !usage["total_input_tokens"].is_null());
    let can_be_continued = summary.shift_remove("output").is_some() || is_interaction;
    summary.retain(|key, _| key != "error" && (key != "id" || can_be_continued));
    summary.into()
}

fn gathered(bytes: &[u8], encoding: &str) -> Map<String, Value> {
    let bytes = decompressed(bytes, encoding);
    let mut summary = Map::new();
    if let Ok(whole) = serde_json::from_slice(&bytes) {
        gather(&whole, &mut summary);
    } else if bytes.first() == Some(&0) {
        for event in aws_events(&bytes) {
            gather(&event, &mut summary);
        }
    } else {
        for line in bytes.split(|byte| matches!(byte, b'\n' | b'\r')) {
            let data = line.strip_prefix(b"data:").unwrap_or(line);
            // Most events hold only words, and need not be parsed.
            if memchr::memmem::find(data, b"\"usage").is_some()
                && let Ok(event) = serde_json::from_slice(data)
            {
                gather(&event, &mut summary);
            }
        }
    }
    summary
}

/// Lays an event's counts over the earlier ones. No API sums them from event to event.
fn gather(event: &Value, summary: &mut Map<String, Value>) {
    if let Value::Array(events) = event {
        return events.iter().for_each(|event| gather(event, summary));
    }
    if event["error"].is_object() {
        summary.insert("error".to_owned(), true.into());
    }
    // Anthropic's first event has them under `message`, and the Responses API's last under `response`.
    for holder in [
        event,
        &event["message"],
        &event["response"],
        &event["interaction"],
        &event["x_groq"],
    ] {
        let keys = MODEL_KEYS.into_iter().chain(OTHER_KEYS);
        for key in keys.filter(|key| holder[key].is_string()) {
            summary.insert(key.to_owned(), holder[key].clone());
        }
        if let output @ Value::Array(_) = first(holder, &["output", "steps"]) {
            summary.insert("output".to_owned(), output.clone());
        }
        for key in USAGE_KEYS {
            let counts = holder[key].as_object().into_iter().flatten();
            for (name, count) in counts.filter(|(_, count)| !count.is_null()) {
                summary.entry(key).or_insert(Value::Null)[name] = count.clone();
            }
        }
    }
}

/// The events of Bedrock's binary stream. A frame is two lengths, a checksum, headers, JSON and another checksum.
fn aws_events(mut bytes: &[u8]) -> impl Iterator<Item = Value> {
    std::iter::from_fn(move || {
        let length =
            |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
        let (whole, headers) = (length(0)?, length(4)?);
        let payload = bytes.get(12 + headers..whole.checked_sub(4)?)?;
        let event: Value = serde_json::from_slice(payload).ok()?;
        bytes = bytes.get(whole..)?;
        // `invoke` wraps the model's own event.
        match event["bytes"].as_str().and_then(from_base64) {
            Some(inner) => serde_json::from_slice(&inner).ok(),
            None => Some(event),
        }
    })
}

/// As much as can be unpacked, since a stream that was cut short still has its first events.
pub fn decompressed<'a>(bytes: &'a [u8], encoding: &str) -> Cow<'a, [u8]> {
    // Recorders often unpack a body and keep its header, so the bytes are believed first.
    let reader: Box<dyn Read> = match (bytes, encoding.trim()) {
        ([0x1f, 0x8b, ..], _) => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
        ([0x28, 0xb5, 0x2f, 0xfd, ..], _) => match ruzstd::decoding::StreamingDecoder::new(bytes) {
            Ok(reader) => Box::new(reader),
            Err(_) => return bytes.into(),
        },
        (_, "deflate") => Box::new(flate2::read::ZlibDecoder::new(bytes)),
        (_, "br") => Box::new(brotli_decompressor::Decompressor::new(bytes, 4096)),
        _ => return bytes.into(),
    };
    let mut unpacked = Vec::new();
    let _cut_short = reader
        .take(TRACE_LINE.bytes as u64)
        .read_to_end(&mut unpacked);
    if unpacked.is_empty() {
        bytes.into()
    } else {
        unpacked.into()
    }
}
