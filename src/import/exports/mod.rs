//! What platforms keep of a finished call. A record is told by its own shape.

mod livekit;
pub mod messages;
mod pinecall;
mod record;

use std::io::{BufRead, BufReader};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use self::record::{Document, Record};
use super::Import;
use super::folder::name_in;
use crate::base::limits::TRACE_DOCUMENT;
use crate::files::read::{open, text_of};

/// How many of a file's first records are looked at, to tell an export from a log.
const RECORDS_TRIED: usize = 10;
/// No export has its calls deeper in lists than this.
const DEEPEST_LIST: usize = 3;

/// Reads one export after another. The pages of a Pinecall call may be in several.
#[derive(Default)]
pub struct Exports {
    pinecall: pinecall::CallLogs,
}

/// What a record is.
enum Shape<'d> {
    /// Records of any of these shapes: a page of Pinecall's log, or many calls in one array.
    List(Vec<Record<'d>>),
    PinecallEntry,
    /// A report or a history, with its items.
    LiveKit(Vec<Record<'d>>),
    Messages(Vec<Record<'d>>),
    /// A line of a transcript.
    Message,
}

impl Exports {
    /// False if the file is no export. It may be a log then, whose reader also says what is wrong with any other file.
    pub fn read(&mut self, file: &Path, import: &mut Import) -> bool {
        let Some(text) = text_in(file) else {
            return false;
        };
        let document = Document::new(&text);
        let records = document.records();
        if !is_an_export(&records, 0) {
            return false;
        }
        let (mut calls, mut transcript) = (Vec::new(), Vec::new());
        let mut waiting = Vec::from_iter(records.into_iter().rev().map(|record| (record, 0)));
        while let Some((record, depth)) = waiting.pop() {
            match shape_of(record) {
                Some(Shape::List(parts)) if depth < DEEPEST_LIST => {
                    waiting.extend(parts.into_iter().rev().map(|part| (part, depth + 1)));
                }
                Some(Shape::PinecallEntry) => self.pinecall.add(file, record, import),
                Some(Shape::LiveKit(items)) => {
                    calls.push(livekit::read(file, record, &items, import))
                }
                Some(Shape::Messages(all)) => {
                    calls.push(messages::read(file, record, &all, import))
                }
                Some(Shape::Message) => transcript.push(record),
                Some(Shape::List(_)) | None => {
                    let unknown = "this record is of no known export".to_owned();
                    import.skip(
                        file,
                        record.line(),
                        &record.value().err().unwrap_or(unknown),
                    );
                }
            }
        }
        if let Some(first) = transcript.first() {
            calls.push(messages::read(file, *first, &transcript, import));
        }
        let count = calls.len();
        for (index, mut call) in calls.into_iter().enumerate() {
            if call.name.is_empty() || count == 1 {
                call.name = name_in(file, index, count);
            }
            import.calls.push(call);
        }
        true
    }

    pub fn finish(self, import: &mut Import) {
        self.pinecall.finish(import);
    }
}

/// A pipe can be read only once, so it is left to the reader of logs.
fn text_in(file: &Path) -> Option<String> {
    let size = file.metadata().ok().filter(|file| file.is_file())?.len();
    if size > TRACE_DOCUMENT.bytes as u64 {
        return None;
    }
    let mut bytes = BufReader::new(open(file).ok()?);
    if bytes.fill_buf().ok()?.starts_with(&[0x1f, 0x8b]) {
        text_of(file, MultiGzDecoder::new(bytes), TRACE_DOCUMENT).ok()
    } else {
        text_of(file, bytes, TRACE_DOCUMENT).ok()
    }
}

/// A log's bodies have `messages` too. They name a model or end in a question, where a finished call ends in an answer.
fn is_an_export(records: &[Record], depth: usize) -> bool {
    let is_exported = |record: &Record| match shape_of(*record) {
        Some(Shape::List(parts)) => depth < DEEPEST_LIST && is_an_export(&parts, depth + 1),
        Some(Shape::Messages(all)) if record.field("messages").is_some() => {
            let ends_in_an_answer = all
                .last()
                .is_some_and(|last| last.value_of("role") == "assistant");
            let is_alone = records.len() == 1;
            record
                .field("model")
                .map_or(ends_in_an_answer || is_alone, |_| {
                    ends_in_an_answer && is_alone
                })
        }
        shape => shape.is_some(),
    };
    records.iter().take(RECORDS_TRIED).any(is_exported)
}

fn shape_of(record: Record) -> Option<Shape> {
    if let Some(items) = record.items() {
        let is_a_message = |item: &Record| item.field("role").is_some();
        return Some(match items.iter().take(RECORDS_TRIED).any(is_a_message) {
            true => Shape::Messages(items),
            false => Shape::List(items),
        });
    }
    let fields = record.fields();
    let has = |key: &str| fields.contains_key(key);
    let list = |key: &str| fields.get(key)?.items();
    let history = fields
        .get("chat_history")
        .and_then(|history| history.field("items")?.items());
    if has("seq") && has("type") {
        Some(Shape::PinecallEntry)
    } else if has("role") {
        Some(Shape::Message)
    } else if let Some(items) = history.or_else(|| list("items")) {
        Some(Shape::LiveKit(items))
    } else {
        let page = list("entries").map(Shape::List);
        page.or_else(|| list("messages").map(Shape::Messages))
    }
}
