//! The form for each kind of step. What a form makes is read as a call file's step is, so both refuse the same things.

use std::path::Path;

use serde_json::{Value, json};

use super::form::Refusal;
use super::{Dialog, Field, Form, Purpose};
use crate::base::{Problem, words};
use crate::files::call_file::{CallFile, read_step};
use crate::host::protocol::Tool;
use crate::script::Kind;
use crate::tui::shell::Effect;
use crate::tui::workbench::Workbench;
use crate::tui::workbench::seen::Pane;

impl Workbench {
    pub(in crate::tui::workbench) fn ask_for_step(&mut self, kind: Kind) {
        match kind {
            Kind::Tool => self.pick_tool(),
            Kind::Channel => self.pick_channel(),
            Kind::Set => self.pick_field(),
            Kind::Hangup => self.add_step(crate::script::Action::Hangup { hangup: true }.into()),
            _ => self.open_step_form(kind, &json!({}), false),
        }
    }

    pub(in crate::tui::workbench) fn ask_to_edit_step(&mut self) {
        if let Some(step) = self.draft.script.step(self.cursor) {
            return self.open_step_form(step.action.kind(), &json!(step), true);
        }
        let fields = [
            Field::text("channel", "phone, web or whatsapp"),
            Field::text("medium", "voice or text"),
            Field::text("from", "the caller's number"),
            Field::text("today", "YYYY-MM-DD"),
            Field::typed("resumed", "true or false", json!({"type": "boolean"})),
            Field::typed(
                "state",
                "fields to lay over the state, as JSON",
                Value::Null,
            ),
            Field::text("note", "a caption"),
        ];
        let opening = json!(self.draft.script.opening);
        self.dialog = Some(Dialog::Form(Form::new(
            "How the call opens",
            Purpose::EditOpening,
            fields.map(|field| field.filled_from(&opening)).into(),
        )));
    }

    pub(in crate::tui::workbench) fn ask_to_edit_field(&mut self) {
        let Some(scene) = self.scene() else { return };
        let state = &scene.timeline.frames[self.step()].state;
        let Some((name, value)) = state.fields().nth(self.seen.selected(Pane::State)) else {
            return;
        };
        if scene
            .timeline
            .agent
            .fields
            .iter()
            .any(|field| field.name == name && field.derived)
        {
            return self.say(format!(
                "`{name}` is derived. Edit the fields that it is worked out from."
            ));
        }
        let field = state_field(name).filled_from(&json!({"set": {name: value}}));
        self.dialog = Some(Dialog::Form(Form::new(
            &format!("The state at step {}", self.cursor),
            Purpose::SetInPlace,
            vec![field],
        )));
    }

    /// `step` is what the form starts from: a whole step, or only its tool or its fields.
    pub(super) fn open_step_form(&mut self, kind: Kind, step: &Value, edits: bool) {
        let scene = self.scene();
        let tool = scene
            .as_ref()
            .and_then(|scene| scene.timeline.agent.tool(step["tool"].as_str()?));
        let is_sandboxed = self
            .agent
            .as_ref()
            .is_some_and(|agent| agent.is_sandboxed());
        let (fixed, mut fields) = match kind {
            Kind::Tool => (
                json!({"tool": step["tool"]}),
                tool_fields(tool, step, is_sandboxed),
            ),
            Kind::Hangup => (json!({"hangup": true}), Vec::new()),
            _ => (json!({}), fields_of(kind, step)),
        };
        fields.push(Field::text("note", "a caption for this step"));
        let fields = fields
            .into_iter()
            .map(|field| field.filled_from(step))
            .collect();
        let name = step["tool"].as_str().unwrap_or(kind.into());
        let mut form = match edits {
            true => Form::new(
                &format!("Step {}: {name}", self.cursor),
                Purpose::EditStep(fixed),
                fields,
            ),
            false => Form::new(
                &format!("After step {}: {name}", self.cursor),
                Purpose::AddStep(fixed),
                fields,
            ),
        };
        form.about = tool
            .map_or(meaning(kind), |tool| &tool.description)
            .to_owned();
        self.dialog = Some(Dialog::Form(form));
    }

    pub(super) fn submit(&mut self, form: &Form) -> Result<Option<Effect>, Refusal> {
        let refusal = |problem: Problem| (None, problem.message);
        let typed = form.laid_over(json!({}))?;
        let step =
            |fixed: &Value| read_step(&form.laid_over(fixed.clone())?.to_string()).map_err(refusal);
        match &form.purpose {
            Purpose::AddStep(fixed) => self.add_step(step(fixed)?),
            Purpose::EditStep(fixed) => self.replace_step(step(fixed)?),
            Purpose::EditOpening => {
                let mut kept = json!(self.draft.script.opening);
                kept.as_object_mut().into_iter().for_each(|kept| {
                    kept.retain(|key, _| !form.fields.iter().any(|field| field.path[0] == *key))
                });
                let file = CallFile::parse(Path::new(""), form.laid_over(kept)?.to_string())
                    .map_err(refusal)?;
                self.replace_opening(file.into_case(Path::new(""), 0).map_err(refusal)?.0.opening);
            }
            Purpose::SetInPlace => {
                self.set_in_place(typed["set"].as_object().cloned().unwrap_or_default())
            }
            Purpose::Search => self.find(typed["find"].as_str().unwrap_or_default().to_owned()),
            Purpose::SaveAs(then) => {
                let path = self
                    .path_for(typed["name"].as_str().unwrap_or_default())
                    .map_err(|reason| (None, reason))?;
                return Ok(self.write(path, then.clone()));
            }
        }
        Ok(None)
    }
}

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

fn state_field(name: &str) -> Field {
    Field::typed(name, "text, or JSON", Value::Null)
        .at([json!("set"), json!(name)])
        .required()
}

fn fields_of(kind: Kind, step: &Value) -> Vec<Field> {
    let key: &str = kind.into();
    let main = |hint| Field::text(key, hint).required();
    let listed = step[key].as_array().map_or(0, Vec::len);
    let first_is_needed =
        |index: usize, field: Field| if index == 0 { field.required() } else { field };
    match kind {
        Kind::Caller => vec![main("what the caller says")],
        Kind::Agent => vec![main("what the agent says")],
        Kind::Claim => vec![main("the page's code")],
        Kind::Collapse => vec![main("the sentence that stands for the call so far")],
        Kind::Channel => vec![
            main("phone, web or whatsapp"),
            Field::text("medium", "voice or text"),
        ],
        Kind::Event => vec![main("its name"), Field::typed("data", "JSON", Value::Null)],
        Kind::Wait => {
            vec![
                Field::typed("seconds", "such as 360", json!({"type": "number"}))
                    .at([json!(key)])
                    .required(),
            ]
        }
        Kind::Set => step[key]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| state_field(name))
            .collect(),
        Kind::Recall => (0..=listed.max(1))
            .map(|index| {
                first_is_needed(
                    index,
                    Field::text("fact", "something known about this caller")
                        .at([json!(key), json!(index)]),
                )
            })
            .collect(),
        Kind::Search => (0..listed.max(1))
            .flat_map(|index| {
                let part = |name, hint| {
                    Field::text(name, hint).at([json!(key), json!(index), json!(name)])
                };
                [
                    part("text", "the chunk").required(),
                    part("heading", "its heading"),
                    part("path", "its document"),
                ]
            })
            .collect(),
        Kind::Open | Kind::Tool | Kind::Hangup => Vec::new(),
    }
}

fn tool_fields(tool: Option<&Tool>, step: &Value, is_sandboxed: bool) -> Vec<Field> {
    let argument = |name: &str, hint: &str, schema: &Value| {
        Field::typed(name, hint, schema.clone()).at([json!("args"), json!(name)])
    };
    let is_scripted = step.get("result").or(step.get("set")).is_some();
    let mut fields = Vec::new();
    for (name, schema, is_required) in tool.iter().flat_map(|tool| tool.parameters()) {
        let field = argument(name, &type_in_words(schema), schema);
        fields.push(if is_required && !is_scripted {
            field.required()
        } else {
            field
        });
    }
    let is_declared =
        |name: &str| tool.is_some_and(|tool| tool.parameters().any(|(known, ..)| known == name));
    let extras = step["args"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !is_declared(name));
    fields.extend(
        extras.map(|(name, _)| argument(name, "not one of the tool's parameters", &Value::Null)),
    );
    fields.push(
        Field::typed(
            "→ result",
            "script the result, and skip the body",
            Value::Null,
        )
        .at([json!("result")]),
    );
    fields.push(
        Field::typed(
            "→ set",
            "script the fields that it sets, as JSON",
            Value::Null,
        )
        .at([json!("set")]),
    );
    if step.get("run").is_some() || !is_sandboxed && tool.is_some_and(|tool| tool.confirm) {
        fields.push(
            Field::typed(
                "→ run",
                "true runs this irreversible tool for real",
                json!({"type": "boolean"}),
            )
            .at([json!("run")]),
        );
    }
    fields
}

fn type_in_words(schema: &Value) -> String {
    let names = |values: &Vec<Value>| {
        values
            .iter()
            .map(|value| value.as_str().map_or(value.to_string(), str::to_owned))
            .collect::<Vec<_>>()
    };
    let kind = match (
        schema["enum"].as_array(),
        schema["properties"].as_object(),
        schema["type"].as_str(),
    ) {
        (Some(allowed), ..) => names(allowed).join(" | "),
        (_, Some(properties), _) => {
            format!(
                "JSON object with {}",
                properties.keys().cloned().collect::<Vec<_>>().join(", ")
            )
        }
        (_, _, Some("array")) => format!("list of {}", type_in_words(&schema["items"])),
        (_, _, Some("boolean")) => "true or false".to_owned(),
        (_, _, kind) => kind.unwrap_or("any value").to_owned(),
    };
    schema["description"]
        .as_str()
        .map_or(kind.clone(), |description| {
            format!("{kind}: {}", words::clip(description, 80))
        })
}
