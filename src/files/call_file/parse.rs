//! Reads call files, and tells them from goldens.

use std::path::Path;

use jiff::civil::Date;
use serde_json::Value;
use strum::VariantArray;

use super::http::http;
use super::located::{Document, Fields, Node};
use super::{VERSION, golden};
use crate::base::{Problem, limits, words};
use crate::files::read::read_text;
use crate::script::{
    Action, Expect, Kind, Opening, Origin, ReplyExpect, Script, Step, ToolCall, WrittenAt,
};

const CALL_KEYS: [&str; 15] = [
    "$schema",
    "version",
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
const ON_ANY_STEP: [&str; 3] = ["note", "expect", "http"];
const EXPECT_KEYS: [&str; 6] = [
    "resent",
    "open_tools",
    "view_has",
    "view_lacks",
    "state",
    "min_read_share",
];
/// These are for a caller's step alone.
const REPLY_KEYS: [&str; 5] = ["tools", "not_tools", "says", "says_any", "not"];
/// A year. Past this, a date could leave the range that an agent's clock can hold.
const LONGEST_WAIT: f64 = 366.0 * 24.0 * 3600.0;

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

/// Reads one step that stands alone, as the workbench's forms make them.
pub fn read_step(json: &str) -> Result<Step, Problem> {
    let step = step(Document::new(Path::new(""), json)?.root())?;
    Ok(Step {
        line: WrittenAt(None),
        ..step
    })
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
        return Err(too_many_steps(*extra));
    }
    let opening = Opening {
        schema: fields.read("$schema", Node::text)?,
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

pub fn origin(path: &Path, fields: &Fields) -> Origin {
    let state_line = fields
        .get("state")
        .or(fields.get("expect_open"))
        .unwrap_or(fields.owner)
        .line();
    Origin {
        file: Some(path.into()),
        state_line: Some(state_line),
        golden: None,
    }
}

pub fn too_many_steps(first_extra: Node) -> Problem {
    first_extra.problem(format!(
        "the call is over the limit of {} steps",
        words::grouped(limits::CALL_STEPS as u64)
    ))
}

pub fn date(node: Node) -> Result<Date, Problem> {
    node.text()?
        .trim()
        .parse()
        .map_err(|_| node.must_be("a date such as \"2026-03-03\""))
}

fn companions(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Agent => &["same_reply", "live"],
        Kind::Tool => &[
            "args",
            "broken_args",
            "result",
            "set",
            "run",
            "same_reply",
            "live",
        ],
        Kind::Channel => &["medium"],
        Kind::Event => &["data"],
        Kind::Set => &["typed"],
        _ => &[],
    }
}

fn kind_of(fields: &Fields) -> Result<Kind, Problem> {
    let kinds = &Kind::VARIANTS[1..];
    let present: Vec<_> = kinds
        .iter()
        .filter(|kind| fields.raw((*kind).into()).is_some())
        .collect();
    match present[..] {
        [only] => Ok(*only),
        [Kind::Tool, Kind::Set] => Ok(Kind::Tool),
        [first, second, ..] => {
            let both = fields.owner.problem(format!(
                "a step is of one kind, and this has both `{first}` and `{second}`"
            ));
            Err(both.hint("make two steps of it"))
        }
        [] => {
            let names: Vec<&str> = kinds.iter().map(Into::into).collect();
            let is_companion =
                |key: &&str| kinds.iter().any(|kind| companions(*kind).contains(key));
            let stray = fields
                .keys()
                .find(|key| !is_companion(key) && !ON_ANY_STEP.contains(key));
            let message = stray.map_or("this step does nothing".to_owned(), |key| {
                words::unknown("key", key, names.clone())
            });
            Err(fields
                .owner
                .problem(message)
                .hint(format!("a step has one of {}", names.join(", "))))
        }
    }
}

fn step(node: Node) -> Result<Step, Problem> {
    if !node.is_object() {
        return Err(node.problem("a step is an object, such as {\"caller\": \"Hello\"}"));
    }
    let fields = node.fields()?;
    let kind = kind_of(&fields)?;
    let fields = fields.only(&[&[kind.into()], &ON_ANY_STEP[..], companions(kind)].concat())?;
    let main = fields.need(kind.into())?;
    let action = match kind {
        Kind::Caller => Action::Caller {
            caller: main.text()?,
        },
        Kind::Agent => Action::Agent {
            agent: main.text()?,
        },
        Kind::Tool => Action::Tool(ToolCall {
            name: main.text()?.trim().to_owned(),
            args: fields.read("args", Node::object)?.unwrap_or_default(),
            broken_args: fields.read("broken_args", Node::text)?,
            result: fields.raw("result").map(Node::value).transpose()?,
            set: fields.read("set", Node::object)?,
            run: fields.read("run", Node::flag)?.unwrap_or_default(),
        }),
        Kind::Recall => Action::Recall {
            recall: main.texts()?,
        },
        Kind::Search => Action::Search {
            search: main.each(|chunk| chunk.read("a list of {\"path\", \"heading\", \"text\"}"))?,
        },
        Kind::Channel => Action::Channel {
            channel: main.choice("channel")?,
            medium: fields.read("medium", |node| node.choice("medium"))?,
        },
        Kind::Claim => Action::Claim {
            claim: main
                .text()
                .or(main.read::<u64>("a code").map(|code| code.to_string()))?,
        },
        Kind::Event => Action::Event {
            event: main.text()?.trim().to_owned(),
            data: fields.read("data", Node::value)?,
        },
        Kind::Set => Action::Set {
            set: main.object()?,
        },
        Kind::Collapse => Action::Collapse {
            collapse: main.text()?,
        },
        Kind::Wait => Action::Wait {
            wait: number_within(main, LONGEST_WAIT, "a number of seconds, from 0 to a year")?,
        },
        Kind::Hangup | Kind::Open if main.flag() == Ok(true) => Action::Hangup { hangup: true },
        Kind::Hangup | Kind::Open => return Err(main.must_be("true")),
    };
    let (note, expect) = (
        fields.read("note", Node::text)?,
        fields.read("expect", |node| expect(node, kind))?,
    );
    Ok(Step {
        action,
        http: fields.read("http", http)?.unwrap_or_default(),
        typed: fields.read("typed", Node::flag)?.unwrap_or_default(),
        same_reply: fields.read("same_reply", Node::flag)?.unwrap_or_default(),
        note,
        expect: expect.map(Box::new),
        live: fields.read("live", |live| {
            live.read("what cutline recorded of a real reply")
        })?,
        line: WrittenAt(Some(node.line())),
    })
}

fn number_within(node: Node, most: f64, wanted: &str) -> Result<serde_json::Number, Problem> {
    let number: serde_json::Number = node.read(wanted)?;
    if number
        .as_f64()
        .is_some_and(|value| (0.0..=most).contains(&value))
    {
        Ok(number)
    } else {
        Err(node.must_be(wanted))
    }
}

fn expect(node: Node, kind: Kind) -> Result<Expect, Problem> {
    let fields = node
        .fields()?
        .only(&[&EXPECT_KEYS[..], &REPLY_KEYS].concat())?;
    for key in REPLY_KEYS {
        if let Some(misplaced) = fields.get(key).filter(|_| kind != Kind::Caller) {
            let message = format!("`{key}` is about the replies to a caller's turn");
            return Err(misplaced
                .problem(message)
                .hint("move it to the `expect` of a `caller` step"));
        }
    }
    let texts = |key| Ok::<_, Problem>(fields.read(key, Node::texts)?.unwrap_or_default());
    let share = fields.read("min_read_share", |node| {
        number_within(node, 1.0, "a number from 0 to 1")
    })?;
    Ok(Expect {
        resent: fields.read("resent", |list| list.each(|name| name.choice("block")))?,
        open_tools: fields.read("open_tools", Node::texts)?,
        view_has: texts("view_has")?,
        view_lacks: texts("view_lacks")?,
        state: fields.read("state", Node::object)?.unwrap_or_default(),
        min_read_share: share.and_then(|share| share.as_f64()),
        replies: ReplyExpect {
            tools: texts("tools")?,
            not_tools: texts("not_tools")?,
            says: texts("says")?,
            says_any: texts("says_any")?,
            not: texts("not")?,
        },
    })
}
