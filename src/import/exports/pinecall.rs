//! Pinecall's call log. It has the state itself, so its tools are scripted and no body runs.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::record::Record;
use crate::api::json::{count, items, number, string, text_of};
use crate::base::Object;
use crate::import::builder::CallBuilder;
use crate::import::evidence::Evidence;
use crate::import::folder::name_in;
use crate::import::{Import, LeftOut, RealCall};
use crate::log::records::reply::usage_of;
use crate::script::{Action, BlockName, Chunk, Kind, Live};

/// By a call's id, its entries by their `seq`. Pages may overlap, and come in any order.
#[derive(Default)]
pub struct CallLogs(BTreeMap<String, BTreeMap<u64, Entry>>);

struct Entry {
    file: PathBuf,
    line: u32,
    time: Option<f64>,
    kind: String,
    data: Value,
}

struct CallLog {
    builder: CallBuilder,
    /// The steps of the tool calls, by id.
    tools: HashMap<String, usize>,
    hashes: BTreeMap<BlockName, String>,
    /// The index of the step that the caller's last turn is, and the requests that have been measured since.
    turn: (usize, Vec<Live>),
    last_speech: Value,
    has_ended: bool,
}

impl CallLogs {
    pub fn add(&mut self, file: &Path, record: Record, import: &mut Import) {
        let mut entry = match record.value() {
            Ok(entry) => entry,
            Err(cause) => return import.skip(file, record.line(), &cause),
        };
        // An entry whose call is null is the agent's own.
        if entry["ephemeral"] == true || entry.get("call") == Some(&Value::Null) {
            return;
        }
        let Some(seq) = count(&entry["seq"]).filter(|_| entry["data"].is_object()) else {
            let cause = "this entry lacks a number in `seq` or an object in `data`";
            return import.skip(file, record.line(), cause);
        };
        let call = entry["call"]
            .as_str()
            .map_or_else(|| name_in(file, 0, 1), str::to_owned);
        let entry = Entry {
            file: file.to_owned(),
            line: record.line(),
            time: number(&entry["ts"]),
            kind: string(&entry["type"]).to_owned(),
            data: entry["data"].take(),
        };
        self.0.entry(call).or_default().insert(seq, entry);
    }

    pub fn finish(self, import: &mut Import) {
        for (id, entries) in self.0 {
            let Some((_, first)) = entries.first_key_value() else {
                continue;
            };
            let mut log = CallLog {
                builder: CallBuilder::new(id, &first.file, first.line),
                tools: HashMap::new(),
                hashes: BTreeMap::new(),
                turn: (0, Vec::new()),
                last_speech: Value::Null,
                has_ended: false,
            };
            for entry in entries.values() {
                if let Err(cause) = log.add(entry) {
                    import.skip(&entry.file, entry.line, &cause);
                }
            }
            import.calls.push(log.finish());
        }
    }
}

impl CallLog {
    fn add(&mut self, entry: &Entry) -> Result<(), String> {
        let data = &entry.data;
        let need = |key: &str| {
            data[key]
                .as_str()
                .ok_or_else(|| format!("this entry has no text in `{key}`"))
        };
        if entry.kind == "metrics.llm" {
            self.add_usage(data);
        }
        if self.has_ended {
            return Ok(());
        }
        if ["call.", "turn.", "tool.", "event."]
            .iter()
            .any(|start| entry.kind.starts_with(start))
        {
            self.builder.at(entry.time);
        }
        let known = self.builder.steps().len();
        match &*entry.kind {
            "call.started" => self.open(data),
            "turn.user" => {
                let text = need("text")?;
                self.end_turn();
                self.builder.caller(text);
            }
            "turn.agent" => self
                .builder
                .words(need("text")?, data["speech_id"] == self.last_speech),
            "tool.call" => self.add_tool_call(string(&data["call_id"]), need("name")?, data),
            "tool.result" => self.add_result(data),
            "state.changed" => self.change_state(data),
            "memory.ops" => self.add_recalls(data),
            "docs.sources" => self.add_search(data),
            "event.received" => self.builder.add(Action::Event {
                event: need("name")?.to_owned(),
                data: data.get("data").cloned(),
            }),
            "call.claimed" => self.builder.add(Action::Claim {
                claim: need("code")?.to_owned(),
            }),
            "call.ended" => {
                self.builder.add(Action::Hangup { hangup: true });
                self.has_ended = true;
            }
            "prompt.changed" => {
                if let Ok(name) = need("name")?.parse() {
                    self.hashes.insert(name, need("hash")?.to_owned());
                }
            }
            "tools.changed" => self.expect_open(data),
            _ => {}
        }
        if matches!(&*entry.kind, "turn.agent" | "tool.call") {
            self.last_speech = data["speech_id"].clone();
        }
        for reply in self.builder.replies_from(known) {
            for (name, hash) in &self.hashes {
                self.builder
                    .read_before(reply, Evidence::Hash(*name, hash.clone()));
            }
        }
        Ok(())
    }

    fn open(&mut self, data: &Value) {
        let opening = self.builder.opening();
        let given = |key: &str| Some(data[key].clone()).filter(|value| !value.is_null());
        opening.channel = string(&data["channel"]).parse().ok();
        opening.medium = string(&data["medium"]).parse().ok();
        opening.from = data["from"].as_str().map(str::to_owned);
        opening.today = string(&data["today"]).parse().ok().or(opening.today);
        opening.contact = given("caller");
        opening.metadata = given("metadata");
        // What the call hook has set already came later than this.
        for (field, value) in data["state"].as_object().into_iter().flatten() {
            opening.state.entry(field).or_insert(value.clone());
        }
    }

    fn add_tool_call(&mut self, id: &str, name: &str, data: &Value) {
        if data["speech_id"] != self.last_speech {
            self.builder.end_reply();
        }
        self.builder
            .tool_call(id, name, &text_of(&data["arguments"]));
        let step = self.builder.steps().len() - 1;
        self.tools.insert(id.to_owned(), step);
        if let Some(call) = self.builder.tool_at(step) {
            call.result = Some(Value::Null);
        }
    }

    fn add_result(&mut self, data: &Value) {
        let Some(call) = self
            .builder
            .answered(string(&data["call_id"]), string(&data["name"]))
        else {
            return;
        };
        match data["error"].as_str() {
            Some(error) => {
                (call.recorded_result, call.recorded_error) = (Some(json!(error).into()), true)
            }
            None => call.result = Some(data["output"].clone()),
        }
    }

    /// The whole state travels, and only what has changed is kept.
    fn change_state(&mut self, data: &Value) {
        let mut fields: Object = data["state"].as_object().cloned().unwrap_or_default();
        let has_begun = self
            .builder
            .steps()
            .iter()
            .any(|step| step.action.kind() != Kind::Recall);
        if !has_begun {
            return self.builder.opening().state.extend(fields);
        }
        if let Some(changed) = data["changed"].as_array() {
            fields.retain(|field, _| changed.iter().any(|name| name == field));
        }
        let cause = self.tools.get(string(&data["cause"]["call_id"])).copied();
        if let Some(call) = cause.and_then(|step| self.builder.tool_at(step)) {
            call.set.get_or_insert_default().extend(fields);
        } else if !fields.is_empty() {
            self.builder.add(Action::Set { set: fields });
        }
    }

    fn add_recalls(&mut self, data: &Value) {
        let recalls = items(&data["ops"]).iter().filter(|op| op["op"] == "recall");
        let facts = recalls.flat_map(|op| items(&op["facts"]));
        let recall =
            Vec::from_iter(facts.filter_map(|fact| Some(fact["text"].as_str()?.to_owned())));
        if !recall.is_empty() {
            self.builder.add(Action::Recall { recall });
        }
    }

    fn add_search(&mut self, data: &Value) {
        let chunk = |source: &Value| Chunk {
            path: string(&source["path"]).to_owned(),
            heading: string(&source["heading"]).to_owned(),
            text: string(&source["excerpt"]).to_owned(),
        };
        let search = Vec::from_iter(items(&data["sources"]).iter().map(chunk));
        if !search.is_empty() {
            self.builder.add(Action::Search { search });
        }
    }

    fn expect_open(&mut self, data: &Value) {
        let names = items(&data["visible"]).iter().filter_map(Value::as_str);
        let script = &mut self.builder.call.script;
        let expect = match script.steps.last_mut() {
            Some(step) => &mut **step.expect.get_or_insert_default(),
            None => script.opening.expect.get_or_insert_default(),
        };
        expect.open_tools = Some(names.map(str::to_owned).collect());
    }

    fn add_usage(&mut self, data: &Value) {
        let total = count(&data["prompt_tokens"]).filter(|_| data["cancelled"] != true);
        let Some(total) = total else {
            return self.builder.leave_out(LeftOut::StrayUsage);
        };
        let milliseconds = |key: &str| {
            let seconds = number(&data[key]).filter(|seconds| *seconds >= 0.0)?;
            Some((seconds * 1000.0).round() as u64)
        };
        let [read, written, output] = [
            "prompt_cached_tokens",
            "cache_creation_tokens",
            "completion_tokens",
        ]
        .map(|key| count(&data[key]));
        self.turn.1.push(Live {
            model: string(&data["metadata"]["model_name"]).to_owned(),
            usage: usage_of(total, read, written, output),
            first_token_ms: milliseconds("ttft"),
            total_ms: milliseconds("duration"),
            ..Live::default()
        });
    }

    /// A request is measured before or after its reply is logged. So the two are paired by their order in a turn, and only
    /// if there are as many of each.
    fn end_turn(&mut self) {
        let next = (self.builder.steps().len(), Vec::new());
        let (first, measured) = std::mem::replace(&mut self.turn, next);
        let replies = self.builder.replies_from(first);
        if replies.len() != measured.len() {
            return measured
                .iter()
                .for_each(|_| self.builder.leave_out(LeftOut::StrayUsage));
        }
        for (reply, live) in replies.into_iter().zip(measured) {
            self.builder.bill(reply, live);
        }
    }

    fn finish(mut self) -> RealCall {
        self.end_turn();
        self.builder.finish()
    }
}
