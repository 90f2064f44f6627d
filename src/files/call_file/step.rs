//! Reads one step of a call, and what it expects.

use std::path::Path;

use strum::VariantArray;

use super::http::http;
use super::located::{Document, Fields, Node};
use crate::base::{Problem, words};
use crate::script::{Action, Expect, ExpectedCall, Kind, ReplyExpect, Step, ToolCall, WrittenAt};

const ON_ANY_STEP: [&str; 3] = ["note", "expect", "http"];
const EXPECT_KEYS: [&str; 7] = [
    "resent",
    "open_tools",
    "view_has",
    "view_lacks",
    "state",
    "min_read_share",
    "refused",
];
/// These are for a caller's step alone.
const REPLY_KEYS: [&str; 6] = ["tools", "not_tools", "says", "says_any", "not", "judge"];
/// A year. Past this, a date could leave the range that an agent's clock can hold.
const LONGEST_WAIT: f64 = 366.0 * 24.0 * 3600.0;

/// Reads one step that stands alone, as the workbench's forms make them.
pub fn read_step(json: &str) -> Result<Step, Problem> {
    let step = step(Document::new(Path::new(""), json)?.root())?;
    Ok(Step {
        line: WrittenAt(None),
        ..step
    })
}

/// The other keys that a step of this kind may have.
fn companions(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Agent => &["same_reply", "live"],
        Kind::Tool => &[
            "args",
            "broken_args",
            "result",
            "set",
            "recorded_result",
            "recorded_error",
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

pub fn step(node: Node) -> Result<Step, Problem> {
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
            recorded_result: fields
                .raw("recorded_result")
                .map(Node::value)
                .transpose()?
                .map(Into::into),
            recorded_error: fields
                .read("recorded_error", Node::flag)?
                .unwrap_or_default(),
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
    let note = fields.read("note", Node::text)?;
    let expect = fields.read("expect", |node| expect(node, kind))?;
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

pub fn expect(node: Node, kind: Kind) -> Result<Expect, Problem> {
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
    if let Some(misplaced) = fields.get("refused").filter(|_| kind != Kind::Tool) {
        return Err(misplaced
            .problem("`refused` is about a call of a tool")
            .hint("move it to the `expect` of a `tool` step"));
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
        refused: fields.read("refused", Node::flag)?.unwrap_or_default(),
        replies: ReplyExpect {
            tools: fields
                .read("tools", |list| list.each(expected_call))?
                .unwrap_or_default(),
            not_tools: texts("not_tools")?,
            says: texts("says")?,
            says_any: texts("says_any")?,
            not: texts("not")?,
            judge: fields
                .read("judge", |list| list.each(sentence))?
                .unwrap_or_default(),
        },
    })
}

fn expected_call(node: Node) -> Result<ExpectedCall, Problem> {
    if !node.is_object() {
        let name = node.read("a tool's name, or {\"tool\", \"args\"}");
        return name.map(ExpectedCall::Named);
    }
    let fields = node.fields()?.only(&["tool", "args"])?;
    Ok(ExpectedCall::InOrder {
        tool: fields.need("tool")?.text()?,
        args: fields.read("args", Node::object)?.unwrap_or_default(),
    })
}

fn sentence(node: Node) -> Result<String, Problem> {
    let text = Some(node.text()?).filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| node.must_be("a sentence"))
}
