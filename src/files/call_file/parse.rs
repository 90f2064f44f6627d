//! Reads call files, and tells them from goldens.

use std::path::Path;

use serde_json::Value;

use super::http::http;
use super::located::{Document, Node};
use super::opening::{date, origin};
use super::step::{expect, step};
use super::{VERSION, golden};
use crate::base::{Problem, limits, words};
use crate::files::read::read_text;
use crate::script::{Kind, Opening, Script};

const CALL_KEYS: [&str; 17] = [
    "$schema",
    "version",
    "made_up",
    "imported",
    "note",
    "channel",
    "medium",
    "from",
    "today",
    "resumed",
    "contact",
    "metadata",
    "shared",
    "http",
    "state",
    "expect_open",
    "steps",
];
/// A call file, which holds one call, or a golden, which may hold several.
#[derive(Clone, Debug)]
pub struct CallFile {
    pub text: String,
    pub cases: Vec<Script>,
}

impl CallFile {
    pub fn read(path: &Path) -> Result<CallFile, Problem> {
        CallFile::parse(path, read_text(path, limits::CALL)?)
    }

    pub fn parse(path: &Path, text: String) -> Result<CallFile, Problem> {
        let document = Document::new(path, &text)?;
        let root = document.root();
        let cases = if golden::is_golden(root) {
            golden::cases(path, root)?
        } else {
            vec![call(path, root)?]
        };
        Ok(CallFile { cases, text })
    }

    /// Cases are counted from 0.
    pub fn case(path: &Path, index: usize) -> Result<Script, Problem> {
        CallFile::read(path)?
            .into_case(path, index)
            .map(|(script, _)| script)
    }

    pub fn into_case(mut self, path: &Path, index: usize) -> Result<(Script, String), Problem> {
        if index >= self.cases.len() {
            let count = words::counted(self.cases.len(), "case");
            return Err(Problem::bad_file(
                path,
                None,
                format!("there is no case {index}: it has {count}, counted from 0"),
            ));
        }
        Ok((self.cases.swap_remove(index), self.text))
    }
}

fn call(path: &Path, root: Node) -> Result<Script, Problem> {
    let fields = root.fields()?;
    if let Some(version) = fields.get("version")
        && version.read::<f64>("the number 1")? != VERSION as f64
    {
        return Err(version
            .must_be("1")
            .hint("a newer cutline may have written this file"));
    }
    let may_be_a_state = fields.raw("state").is_none() && fields.raw("steps").is_none();
    let fields = fields.only(&CALL_KEYS).map_err(|stray| {
        if may_be_a_state {
            stray.hint("an agent's fields go inside {\"state\": {…}}")
        } else {
            stray
        }
    })?;
    let steps = fields.read("steps", Node::items)?.unwrap_or_default();
    if let Some(extra) = steps.get(limits::CALL_STEPS) {
        return Err(extra.problem(limits::too_many_steps()));
    }
    let opening = Opening {
        schema: fields.read("$schema", Node::text)?,
        made_up: fields.read("made_up", Node::flag)?.unwrap_or_default(),
        imported: fields.read("imported", Node::flag)?.unwrap_or_default(),
        note: fields.read("note", Node::text)?,
        channel: fields.read("channel", |node| node.choice("channel"))?,
        medium: fields.read("medium", |node| node.choice("medium"))?,
        from: fields.read("from", Node::text)?,
        today: fields.read("today", date)?,
        resumed: fields.read("resumed", Node::flag)?.unwrap_or_default(),
        contact: fields.read("contact", fact_of_the_call)?,
        metadata: fields.read("metadata", fact_of_the_call)?,
        shared: fields.read("shared", fact_of_the_call)?,
        http: fields.read("http", http)?.unwrap_or_default(),
        state: fields.read("state", Node::object)?.unwrap_or_default(),
        expect: fields.read("expect_open", |node| expect(node, Kind::Open))?,
    };
    let steps = steps.into_iter().map(step).collect::<Result<_, _>>()?;
    Ok(Script {
        opening,
        steps,
        origin: origin(path, &fields),
    })
}

/// A host gets these inside a message, one level deeper than they stand in the file.
fn fact_of_the_call(node: Node) -> Result<Value, Problem> {
    let value = node.value()?;
    match serde_json::from_str::<Value>(&format!("[[{value}]]")) {
        Ok(_) => Ok(value),
        Err(_) => Err(node.problem("this value is nested past the limit of 125 levels")),
    }
}
