//! Pinecall's goldens, in both formats, and `states.json`, read as calls.

use std::path::Path;

use super::located::{Fields, Node};
use super::opening::{date, origin};
use crate::base::{Problem, Rule, limits};
use crate::script::{
    Action, Channel, Golden, Kind, Medium, Opening, Origin, Script, Step, Then, ToolCall, WrittenAt,
};

const CASE_KEYS: [&str; 9] = [
    "name",
    "state",
    "memory",
    "today",
    "promoted_from",
    "expect",
    "input",
    "events",
    "turns",
];
const THEN_KEYS: [&str; 7] = [
    "tool",
    "args",
    "within_ms",
    "no_tool",
    "reply",
    "end",
    "nothing_else",
];

pub fn is_golden(root: Node) -> bool {
    let has_a_mark = |fields: Fields| {
        let is_named = fields.raw("name").is_some() && fields.raw("steps").is_none();
        is_named
            || fields
                .keys()
                .any(|key| ["input", "turns", "memory", "expect"].contains(&key))
    };
    root.is_list() || root.fields().is_ok_and(has_a_mark)
}

pub fn cases(path: &Path, root: Node) -> Result<Vec<Script>, Problem> {
    let nodes = root.each(Ok)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = |index: usize| {
        if nodes.len() == 1 {
            stem.to_string()
        } else {
            format!("{stem} #{index}")
        }
    };
    nodes
        .iter()
        .enumerate()
        .map(|(index, node)| case(path, *node, name(index)))
        .collect()
}

fn case(path: &Path, node: Node, name: String) -> Result<Script, Problem> {
    let fields = node.fields()?;
    if let Some(steps) = ["steps", "caller"]
        .into_iter()
        .find_map(|key| fields.raw(key))
    {
        let message = "a list, or a top-level `input`, `turns`, `memory` or `expect`, makes this file a golden, which has no steps";
        return Err(steps
            .problem(message)
            .hint("a call is {\"steps\": […]}, and step 0's expectation is `expect_open`"));
    }
    let mut steps = Vec::new();
    old_turns(&fields, &mut steps)?;
    let mut then = Vec::new();
    for turn in fields.read("turns", Node::items)?.unwrap_or_default() {
        let step = steps.len() + 1;
        let items = new_turn(turn, &mut steps)?;
        if !items.is_empty() {
            then.push(Then { step, items });
        }
    }
    if let Some(memory) = fields.get("memory") {
        let recall = memory.each(|fact| {
            if fact.is_object() {
                fact.fields()?.need("text")?.text()
            } else {
                fact.text()
            }
        })?;
        let after = steps
            .iter()
            .position(|step| step.action.kind() == Kind::Caller)
            .map_or(0, |first| first + 1);
        if !recall.is_empty() {
            steps.insert(after, at(memory, Action::Recall { recall }));
            for moved in then.iter_mut().filter(|then| then.step > after) {
                moved.step += 1;
            }
        }
    }
    if steps.len() > limits::CALL_STEPS {
        return Err(node.problem(limits::too_many_steps()));
    }
    let opening = Opening {
        channel: Some(Channel::Web),
        medium: Some(Medium::Text),
        today: fields.read("today", date)?,
        state: fields.read("state", Node::object)?.unwrap_or_default(),
        ..Opening::default()
    };
    let golden = Golden {
        name: fields.read("name", Node::text)?.unwrap_or(name),
        expect: fields.read("expect", Node::value)?,
        then,
        // Pinecall's format keeps growing, so a key that is new to us must not lock a golden out.
        notes: fields
            .strays(&CASE_KEYS)
            .map(|stray| Problem {
                rule: Rule::UnknownApi,
                ..stray.as_note()
            })
            .collect(),
    };
    Ok(Script {
        opening,
        steps,
        origin: Origin {
            golden: Some(golden),
            ..origin(path, &fields)
        },
    })
}

fn at(node: Node, action: Action) -> Step {
    Step {
        line: WrittenAt(Some(node.line())),
        ..action.into()
    }
}

fn event(fields: &Fields) -> Result<Step, Problem> {
    Ok(at(
        fields.owner,
        Action::Event {
            event: fields.need("name")?.text()?,
            data: fields.read("data", Node::value)?,
        },
    ))
}

fn old_turns(fields: &Fields, steps: &mut Vec<Step>) -> Result<(), Problem> {
    let turns = fields.read("input", |input| {
        input.each(|turn| {
            Ok(at(
                turn,
                Action::Caller {
                    caller: turn.text()?,
                },
            ))
        })
    })?;
    let mut ordered: Vec<(u64, Step)> = (1..).zip(turns.unwrap_or_default()).collect();
    for node in fields.read("events", Node::items)?.unwrap_or_default() {
        let fields = node.fields()?.only(&["after_turn", "name", "data"])?;
        let after = fields.read("after_turn", |turn| turn.read("a turn's number"))?;
        ordered.push((after.unwrap_or_default(), event(&fields)?));
    }
    // The sort is stable, so an event lands after the turn that has its number.
    ordered.sort_by_key(|(turn, _)| *turn);
    steps.extend(ordered.into_iter().map(|(_, step)| step));
    Ok(())
}

/// Adds the turn's steps, and gives its `then` as it is written.
fn new_turn(node: Node, steps: &mut Vec<Step>) -> Result<Vec<serde_json::Value>, Problem> {
    let fields = node.fields()?.only(&["say", "then", "event"])?;
    steps.push(match fields.get("event") {
        Some(happening) => event(&happening.fields()?)?,
        None => at(
            node,
            Action::Caller {
                caller: fields.need("say")?.text()?,
            },
        ),
    });
    for then in fields
        .read("then", |then| then.each(Ok))?
        .unwrap_or_default()
    {
        let fields = then.fields()?.only(&THEN_KEYS)?;
        if let Some(name) = fields.read("tool", Node::text)? {
            let args = fields.read("args", Node::object)?.unwrap_or_default();
            steps.push(at(
                then,
                Action::Tool(ToolCall {
                    name,
                    args,
                    ..ToolCall::default()
                }),
            ));
        } else if fields.get("end").is_some() {
            steps.push(at(then, Action::Hangup { hangup: true }));
        }
    }
    let items = fields.read("then", |then| then.each(Node::value))?;
    Ok(items.unwrap_or_default())
}
