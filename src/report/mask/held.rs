//! Gathers what a call puts in the fields and arguments that are marked pii.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::Object;
use crate::call::{State, Timeline};
use crate::host::protocol::Description;
use crate::script::{Action, ToolCall};

/// The marked fields and arguments, as `owner` and `findOwner(phone)`.
pub fn marked_names(agent: &Description) -> Vec<String> {
    let fields = agent.fields.iter().filter(|field| field.pii);
    let mut names: Vec<_> = fields.map(|field| field.name.clone()).collect();
    for tool in agent.tools.iter().filter(|tool| !tool.pii.is_empty()) {
        names.push(format!("{}({})", tool.name, tool.pii.join(", ")));
    }
    names
}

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

/// Keys under which a record says how far along it is, and not who it is about.
const STATUS_KEYS: [&str; 5] = ["status", "state", "stage", "kind", "type"];

/// Every string and number that a call holds about its caller, at any step and any depth.
#[derive(Default)]
pub struct Held {
    pub values: BTreeSet<String>,
    /// Those under one of the [`STATUS_KEYS`], such as a parcel's `missed`.
    pub statuses: BTreeSet<String>,
}

impl Held {
    pub fn of(timeline: &Timeline) -> Held {
        let (agent, script) = (&timeline.agent, &timeline.script);
        let mut held = Held::default();

        // These two are the caller's, whatever the agent marks.
        held.values.extend(script.opening.from.clone());
        if let Some(contact) = &script.opening.contact {
            held.gather(contact);
        }

        let mut before = &State::default();
        for frame in &timeline.frames {
            for name in frame.state.changed_since(before) {
                if is_personal_field(agent, name)
                    && let Some(value) = frame.state.get(name)
                {
                    held.gather(value);
                }
            }
            before = &frame.state;
        }

        // A value that the call only asks for never reaches the state, yet a problem may quote it.
        held.gather_fields(agent, &script.opening.state);
        for index in 0..=script.steps.len() {
            if let Some(expect) = script.expect_of(index) {
                held.gather_fields(agent, &expect.state);
            }
        }
        for step in &script.steps {
            match &step.action {
                Action::Set { set } => held.gather_fields(agent, set),
                Action::Tool(call) => held.gather_call(agent, call),
                _ => {}
            }
        }
        held
    }

    fn gather_call(&mut self, agent: &Description, call: &ToolCall) {
        if let Some(set) = &call.set {
            self.gather_fields(agent, set);
        }
        for (name, value) in &call.args {
            if is_personal_argument(agent, &call.name, name) {
                self.gather(value);
            }
        }
    }

    fn gather_fields(&mut self, agent: &Description, fields: &Object) {
        for (name, value) in fields {
            if is_personal_field(agent, name) {
                self.gather(value);
            }
        }
    }

    fn gather(&mut self, value: &Value) {
        match value {
            Value::String(text) => {
                self.values.insert(text.clone());
            }
            // Languages differ on whether a whole number ends in `.0`.
            Value::Number(number) => {
                self.values.insert(number.to_string());
                self.values
                    .extend(number.as_f64().map(|float| float.to_string()));
            }
            Value::Array(items) => items.iter().for_each(|item| self.gather(item)),
            Value::Object(fields) => {
                for (key, field) in fields {
                    if !is_a_label(key) {
                        self.values.insert(key.clone());
                    }
                    match field {
                        Value::String(word) if STATUS_KEYS.contains(&key.as_str()) => {
                            self.statuses.insert(word.clone());
                        }
                        _ => self.gather(field),
                    }
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }
}

/// A key such as `firstName` is the author's. One such as an address or a number is data.
fn is_a_label(key: &str) -> bool {
    key.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && key
            .chars()
            .all(|character| character.is_alphanumeric() || "_-".contains(character))
}
