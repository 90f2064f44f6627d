//! Calls and logs to test the provider layer with.

mod catalog;
mod ledger;
mod logs;
mod misses;
mod properties;
mod rules;

use std::io::Write;
use std::sync::Arc;

use serde_json::{Value, json};

use super::Trace;
use crate::billing::{Bill, Catalog, Cause, Counter, Layout, Ledger, Model};
use crate::call::{Frame, Timeline};
use crate::files::config::Config;
use crate::host::protocol::{Description, Tool};
use crate::prompt::{ModelTurn, Text, ToolUse, Turn};
use crate::script::{BlockName, Kind};

const TOOLS: [&str; 3] = ["findLoan", "renewLoan", "payFine"];

fn catalog() -> Catalog {
    Catalog::new(&Config::default()).unwrap()
}

fn model(name: &str) -> Arc<Model> {
    catalog().find(name).unwrap()
}

/// Some 17 tokens for each shelf.
fn page(shelves: usize) -> String {
    let paragraph =
        |shelf| format!("Shelf {shelf} holds maps and atlases, which are lent for two weeks.");
    (0..shelves).map(paragraph).collect::<Vec<_>>().join("\n\n")
}

fn identity(channel: &str) -> String {
    format!(
        "You work at the desk of a library.\n\n<channel>\nThis is a {channel} conversation.\n</channel>"
    )
}

/// A timeline built step by step, with no agent behind it.
struct Call(Timeline);

impl Call {
    fn open(shelves: usize) -> Call {
        let tool = |name: &str| Tool {
            name: name.to_owned(),
            description: format!("Does the work of {name}."),
            schema: json!({ "type": "object", "properties": { "card": { "type": "string" } }, "required": ["card"] }),
            ..Tool::default()
        };
        let agent = Description {
            tools: TOOLS.map(tool).into(),
            ..Description::default()
        };
        let lines: String = agent
            .tools
            .iter()
            .map(|tool| format!("- {}: {}\n", tool.name, tool.description))
            .collect();
        Call(Timeline {
            agent: Arc::new(agent),
            frames: imbl::Vector::unit(Frame::default()),
            ..Timeline::default()
        })
        .with(BlockName::Identity, &identity("spoken"))
        .with(BlockName::Knowledge, &page(shelves))
        .with(BlockName::Tools, &format!("<tools>\n{lines}</tools>"))
        .with(BlockName::View, "Ask for the reader's card.")
        .opening(1)
    }

    fn last(&mut self) -> &mut Frame {
        self.0.frames.back_mut().unwrap()
    }

    /// Changes a block of the newest step.
    fn with(mut self, name: BlockName, text: &str) -> Call {
        self.last().blocks[name] = Arc::new(Text::plain(text));
        self
    }

    /// Leaves this many tools open at the newest step.
    fn opening(mut self, tools: usize) -> Call {
        self.last().open_tools = TOOLS[..tools]
            .iter()
            .map(|name| (*name).to_owned())
            .collect();
        self
    }

    fn step(mut self, kind: Kind, turn: Option<Turn>) -> Call {
        let mut frame = Frame {
            kind,
            added: Vec::new(),
            skipped: false,
            ..self.last().clone()
        };
        if let Some(turn) = turn {
            frame.added = turn.items();
            frame.history.push(turn);
        }
        self.0.frames.push_back(frame);
        self
    }

    fn caller(self, text: &str) -> Call {
        self.step(Kind::Caller, Some(Turn::Caller(text.to_owned())))
    }

    fn agent(self, text: &str) -> Call {
        let reply = ModelTurn {
            words: Some(text.to_owned()),
            ..ModelTurn::default()
        };
        self.step(Kind::Agent, Some(Turn::Model(reply)))
    }

    fn turn(self) -> Call {
        self.caller("May I keep the atlas for longer?")
            .agent("Yes, for two more weeks.")
    }

    /// A tool's step, or a recall or a search if it is named so.
    fn tool(self, name: &str, result: &str) -> Call {
        let tool_use = ToolUse {
            id: format!("call_{}", self.0.frames.len()),
            name: name.to_owned(),
            args: json!({ "card": "L-204" }).as_object().unwrap().clone(),
            result: result.to_owned(),
            is_error: result.starts_with("No"),
        };
        if matches!(name, "recall" | "search") {
            return self.step(Kind::Recall, Some(Turn::Lookup(tool_use)));
        }
        let reply = ModelTurn {
            calls: vec![tool_use],
            ..ModelTurn::default()
        };
        self.step(Kind::Tool, Some(Turn::Model(reply)))
    }

    fn collapse(self) -> Call {
        let summary = Turn::summary(self.0.frames.len(), "The reader renewed an atlas.");
        self.step(Kind::Collapse, Some(summary))
    }

    fn wait(self, seconds: f64) -> Call {
        let mut call = self.step(Kind::Wait, None);
        call.last().elapsed += seconds;
        call
    }

    fn ledger(&self, name: &str, layout: Layout) -> Ledger {
        Ledger::of(
            &self.0,
            &model(name),
            layout,
            false,
            &mut Counter::default(),
        )
    }

    fn bills(&self, name: &str, layout: Layout) -> Vec<Bill> {
        self.ledger(name, layout)
            .steps
            .iter()
            .filter_map(|entry| entry.request().cloned())
            .collect()
    }
}

fn read_bytes(bytes: &[u8]) -> Result<Trace, crate::base::Problem> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    Trace::read(file.path(), &catalog(), &mut |_| {})
}

fn log_text(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn trace(lines: &[Value]) -> Trace {
    read_bytes(log_text(lines).as_bytes()).unwrap()
}

/// The prediction for a clean log's last line.
fn last_bill(lines: &[Value]) -> Bill {
    let mut trace = trace(lines);
    assert_eq!(trace.problems, []);
    trace.requests.pop().unwrap().predicted
}

fn why(bill: &Bill) -> Option<(Cause, &'static str)> {
    bill.miss
        .as_ref()
        .map(|miss| (miss.cause, miss.at.unwrap_or_default()))
}

fn at(time: f64, request: &Value) -> Value {
    json!({ "request": request, "time": time })
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn marked(mut block: Value) -> Value {
    block["cache_control"] = json!({ "type": "ephemeral" });
    block
}

/// Messages of one block each, from the user and the assistant in turn.
fn turns(blocks: &[Value]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    blocks
        .iter()
        .zip(roles)
        .map(|(block, role)| json!({ "role": role, "content": [block] }))
        .collect()
}

fn claude(system: Value, blocks: &[Value]) -> Value {
    json!({ "model": "claude-sonnet-4-6", "max_tokens": 100, "system": [system], "messages": turns(blocks) })
}

fn chat(model: &str, system: &str, texts: &[&str]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    let messages = [(&system, "system")]
        .into_iter()
        .chain(texts.iter().zip(roles));
    let messages: Value = messages
        .map(|(text, role)| json!({ "role": role, "content": text }))
        .collect();
    json!({ "model": model, "messages": messages })
}

/// The body with one more field.
fn plus(body: &Value, key: &str, value: Value) -> Value {
    let mut body = body.clone();
    body[key] = value;
    body
}
