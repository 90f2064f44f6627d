//! Gathers what a call puts in the fields and arguments that are marked pii.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::Object;
use crate::call::{State, Timeline};
use crate::host::protocol::Description;
use crate::script::Action;

pub fn is_personal_field(agent: &Description, name: &str) -> bool {
    agent
        .fields
        .iter()
        .any(|field| field.pii && field.name == name)
}

pub fn is_personal_argument(agent: &Description, tool: &str, name: &str) -> bool {
    let mut tools = agent.tools.iter();
    match agent.tool(tool) {
        Some(tool) => tool.pii.iter().any(|marked| marked == name),
        // A call may misspell the tool and still pass it a real number.
        None => tools.any(|tool| tool.pii.iter().any(|marked| marked == name)),
    }
}

/// Every string and number in them, at any step and any depth.
pub fn personal_values(timeline: &Timeline) -> BTreeSet<String> {
    let (agent, script) = (&timeline.agent, &timeline.script);
    let mut found = BTreeSet::new();

    let empty = State::default();
    for (index, frame) in timeline.frames.iter().enumerate() {
        let before = timeline
            .before(index)
            .map_or(&empty, |before| &before.state);
        let changed = frame
            .state
            .changed_since(before)
            .filter(|name| is_personal_field(agent, name));
        changed
            .filter_map(|name| frame.state.get(name))
            .for_each(|value| gather(value, &mut found));
    }

    // A value that the call only asks for never reaches the state, yet a problem may quote it.
    let mut asked: Vec<&Object> = vec![&script.opening.state];
    asked
        .extend((0..=script.steps.len()).filter_map(|index| Some(&script.expect_of(index)?.state)));
    for step in &script.steps {
        match &step.action {
            Action::Set { set } => asked.push(set),
            Action::Tool(call) => {
                asked.extend(&call.set);
                let personal = call
                    .args
                    .iter()
                    .filter(|(name, _)| is_personal_argument(agent, &call.name, name));
                personal.for_each(|(_, value)| gather(value, &mut found));
            }
            _ => {}
        }
    }
    let personal = asked
        .into_iter()
        .flatten()
        .filter(|(name, _)| is_personal_field(agent, name));
    personal.for_each(|(_, value)| gather(value, &mut found));
    found
}

fn gather(value: &Value, found: &mut BTreeSet<String>) {
    match value {
        Value::String(text) => found.extend([text.clone()]),
        // Languages differ on whether a whole number ends in `.0`.
        Value::Number(number) => {
            found.extend(
                number
                    .as_f64()
                    .map(|float| float.to_string())
                    .into_iter()
                    .chain([number.to_string()]),
            );
        }
        Value::Array(items) => items.iter().for_each(|item| gather(item, found)),
        Value::Object(fields) => {
            found.extend(fields.keys().filter(|key| !is_a_label(key)).cloned());
            fields.values().for_each(|field| gather(field, found));
        }
        Value::Null | Value::Bool(_) => {}
    }
}

/// A key such as `firstName` is the author's. One such as an address or a number is data.
fn is_a_label(key: &str) -> bool {
    key.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && key
            .chars()
            .all(|character| character.is_alphanumeric() || "_-".contains(character))
}
