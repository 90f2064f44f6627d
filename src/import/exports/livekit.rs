//! LiveKit's session report, or the history alone. The Node SDK's history has other names for the same fields.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::record::Record;
use crate::api::Usage;
use crate::api::json::{count, either, items, string, text_of};
use crate::base::words::grouped;
use crate::import::builder::CallBuilder;
use crate::import::evidence::Evidence;
use crate::import::{Import, LeftOut, RealCall};
use crate::log::records::time;
use crate::log::records::values::first;
use crate::script::Kind;

struct History {
    builder: CallBuilder,
    instructions: Option<Arc<str>>,
    /// The calls of one reply have the same group.
    last_group: Value,
    /// Some reply says how long its model took, so one that does not came from `session.say`.
    has_model_times: bool,
}

pub fn read(file: &Path, report: Record, records: &[Record], import: &mut Import) -> RealCall {
    // A room is often named after the caller's number, and a job never is.
    let name = string(&report.value_of("job_id")).to_owned();
    let all = Vec::from_iter(records.iter().map(|record| record.value()));
    let mut history = History {
        builder: CallBuilder::new(name, file, report.line()),
        instructions: None,
        last_group: Value::Null,
        has_model_times: all.iter().flatten().any(is_timed_by_a_model),
    };
    for (record, item) in records.iter().zip(all) {
        if let Err(cause) = item.and_then(|item| history.add(&item)) {
            import.skip(file, record.line(), &cause);
        }
    }
    let mut call = history.builder.finish();
    add_usage(&mut call, &report.value_of("usage"));
    call
}

impl History {
    fn add(&mut self, item: &Value) -> Result<(), String> {
        self.builder.at(time::seconds(either(item, "createdAt")));
        let known = self.builder.steps().len();
        let (id, name) = (string(either(item, "callId")), string(&item["name"]));
        match string(&item["type"]) {
            "message" => self.add_message(item)?,
            "function_call" if name.is_empty() => return Err("this tool call has no `name`".into()),
            "function_call" => {
                let group = either(item, "groupId");
                if !group.is_null() && *group == self.last_group {
                    self.builder.resume_reply();
                }
                self.last_group = group.clone();
                let arguments = text_of(first(item, &["arguments", "args"]));
                self.builder.tool_call(id, name, &arguments);
            }
            "function_call_output" => {
                let is_error = *either(item, "isError") == true;
                self.builder
                    .result(id, name, &text_of(&item["output"]), is_error);
            }
            "agent_config_update" => {
                let new = item["instructions"].as_str().map(Arc::from);
                self.instructions = new.or(self.instructions.take());
            }
            // The tool that made the handoff makes it again, and the new agent's instructions follow.
            "agent_handoff" if known > 0 => self.instructions = None,
            "" => return Err("this item has no `type`".into()),
            _ => {}
        }
        for reply in self.builder.replies_from(known) {
            if let Some(text) = &self.instructions {
                self.builder
                    .read_before(reply, Evidence::Instructions(text.clone()));
            }
        }
        Ok(())
    }

    fn add_message(&mut self, item: &Value) -> Result<(), String> {
        let parts = match &item["content"] {
            Value::Array(parts) => parts,
            text @ Value::String(_) => std::slice::from_ref(text),
            _ => return Err("this message has no `content`".into()),
        };
        let mut texts = Vec::new();
        for part in parts {
            match part.as_str().or(part["transcript"].as_str()) {
                Some(text) => texts.push(text),
                None => self.builder.leave_out(LeftOut::NotText),
            }
        }
        let text = texts.join("\n");
        match string(&item["role"]) {
            "user" => self.builder.caller(&text),
            "assistant" if self.has_model_times && !is_timed_by_a_model(item) => {
                self.builder.unasked_words(&text);
            }
            "assistant" => {
                let with_the_calls = self.builder.last_kind() == Kind::Tool;
                self.builder.words(&text, with_the_calls);
            }
            "system" | "developer" if self.builder.steps().is_empty() => {
                self.instructions.get_or_insert(text.into());
            }
            "system" | "developer" => self.builder.leave_out(LeftOut::SystemMessage),
            _ => return Err("this message has no known `role`".into()),
        }
        Ok(())
    }
}

fn is_timed_by_a_model(item: &Value) -> bool {
    !either(&item["metrics"], "llmNodeTtft").is_null()
}

/// A report has one row for each model over the whole call, with the zeros left out.
fn add_usage(call: &mut RealCall, usage: &Value) {
    let rows = Vec::from_iter(items(usage).iter().filter(|row| row["type"] == "llm_usage"));
    let sum = |key: &str| {
        let counts = rows.iter().filter_map(|row| count(&row[key]));
        counts.fold(0, u64::saturating_add)
    };
    let [total, read, output] = ["input_tokens", "input_cached_tokens", "output_tokens"].map(sum);
    if total == 0 {
        return;
    }
    call.model = rows[0]["model"].as_str().map(str::to_owned);
    call.whole_usage = Some(Usage {
        total: Some(total),
        read: Some(read),
        written: Some(sum("input_cache_creation_tokens")),
        output: Some(output),
    });
    let [total, read, output] = [total, read, output].map(grouped);
    call.script.opening.note = Some(format!(
        "Recorded for the whole call: {total} input tokens, {read} of them read from the cache, and {output} output tokens."
    ));
}
