//! The fields of the form for each kind of step.

use serde_json::{Value, json};

use crate::base::words;
use crate::script::Kind;
use crate::timeline::Tool;
use crate::tui::dialogs::FormField;
use crate::tui::schema;

pub fn meaning(kind: Kind) -> &'static str {
    match kind {
        Kind::Open => "The call opens.",
        Kind::Caller => "The caller's turn lands.",
        Kind::Agent => "The model replies.",
        Kind::Tool => "The model calls a tool.",
        Kind::Recall => "Memory recalls facts into the history.",
        Kind::Search => "The knowledge base returns chunks.",
        Kind::Channel => "The call moves to another channel.",
        Kind::Claim => "A page claims the call.",
        Kind::Event => "An outside event reaches the agent's hook.",
        Kind::Set => "The state is changed directly.",
        Kind::Collapse => "The history gives way to one sentence.",
        Kind::Wait => "Time passes.",
        Kind::Hangup => "The call ends, and the end hook runs.",
    }
}

pub fn of_opening() -> Vec<FormField> {
    vec![
        FormField::text("channel", "phone, web, whatsapp, sms or email"),
        FormField::text("medium", "voice or text"),
        FormField::text("from", "the caller's number"),
        FormField::text("today", "YYYY-MM-DD"),
        FormField::typed("resumed", "true or false", json!({"type": "boolean"})),
        FormField::typed(
            "state",
            "fields to lay over the state, as JSON",
            Value::Null,
        ),
        FormField::text("note", "a caption"),
    ]
}

pub fn state_field(name: &str) -> FormField {
    FormField::typed(name, "text, or JSON", Value::Null)
        .at([json!("set"), json!(name)])
        .required()
}

/// `step` is what the form starts from, which decides how many fields a list gets.
pub fn of_step(kind: Kind, step: &Value) -> Vec<FormField> {
    let key: &str = kind.into();
    let main = |hint| FormField::text(key, hint).required();
    let listed = step[key].as_array().map_or(0, Vec::len).max(1);
    match kind {
        Kind::Caller => vec![main("what the caller says")],
        Kind::Agent => vec![main("what the agent says")],
        Kind::Claim => vec![main("the page's code")],
        Kind::Collapse => vec![main("the sentence that stands for the call so far")],
        Kind::Channel => vec![
            main("phone, web, whatsapp, sms or email"),
            FormField::text("medium", "voice or text"),
        ],
        Kind::Event => vec![
            main("its name"),
            FormField::typed("data", "JSON", Value::Null),
        ],
        Kind::Wait => {
            let seconds = FormField::typed("seconds", "such as 360", json!({"type": "number"}));
            vec![seconds.at([json!(key)]).required()]
        }
        Kind::Set => {
            let fields = step[key].as_object().into_iter().flatten();
            fields.map(|(name, _)| state_field(name)).collect()
        }
        Kind::Recall => {
            let fact = |index: usize| {
                FormField::text("fact", "something known about this caller")
                    .at([json!(key), json!(index)])
            };
            let mut fields = vec![fact(0).required()];
            // One more than there are, for adding a fact.
            fields.extend((1..=listed).map(fact));
            fields
        }
        Kind::Search => {
            let mut fields = Vec::new();
            for index in 0..listed {
                let part = |name, hint| {
                    FormField::text(name, hint).at([json!(key), json!(index), json!(name)])
                };
                fields.extend([
                    part("text", "the chunk").required(),
                    part("heading", "its heading"),
                    part("path", "its document"),
                ]);
            }
            fields
        }
        Kind::Open | Kind::Tool | Kind::Hangup => Vec::new(),
    }
}

/// A field for each parameter, and for any other argument that the step has.
pub fn of_tool(tool: Option<&Tool>, step: &Value, is_sandboxed: bool) -> Vec<FormField> {
    let argument = |name: &str, hint: &str, schema: &Value| {
        FormField::typed(name, hint, schema.clone()).at([json!("args"), json!(name)])
    };
    let is_scripted = step.get("result").is_some() || step.get("set").is_some();
    let parameters: Vec<_> = tool.into_iter().flat_map(Tool::parameters).collect();
    let mut fields = Vec::new();
    for &(name, schema, is_required) in &parameters {
        let choices = tool.and_then(|tool| schema::choices(schema, &tool.schema));
        let field = argument(name, &hint_of(schema), schema).among(choices);
        fields.push(if is_required && !is_scripted {
            field.required()
        } else {
            field
        });
    }
    for (name, _) in step["args"].as_object().into_iter().flatten() {
        if parameters.iter().all(|(known, ..)| known != name) {
            fields.push(argument(
                name,
                "not one of the tool's parameters",
                &Value::Null,
            ));
        }
    }
    let is_held = !is_sandboxed && tool.is_some_and(|tool| tool.confirm);
    if is_held || step.get("run").is_some() {
        let run = FormField::typed(
            "→ run",
            "true runs this irreversible tool for real",
            json!({"type": "boolean"}),
        );
        fields.push(run.at([json!("run")]));
    }
    fields
}

fn hint_of(schema: &Value) -> String {
    let kind = match schema["properties"].as_object() {
        Some(properties) => {
            let names: Vec<_> = properties.keys().cloned().collect();
            format!("JSON object with {}", names.join(", "))
        }
        None => schema::type_in_words(schema),
    };
    match schema["description"].as_str() {
        Some(description) => format!("{kind}: {}", words::clip(description, 80)),
        None => kind,
    }
}
