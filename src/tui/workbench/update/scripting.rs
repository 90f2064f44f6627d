//! Scripts a tool: the user writes its result and the fields that it sets, and its body does not run.

use serde_json::{Value, json};

use super::editing;
use crate::base::{Object, words};
use crate::files::call_file::read_step;
use crate::script::{Action, Step, ToolCall};
use crate::timeline::{Item, Timeline};
use crate::tui::dialogs::{Dialog, EditBox};
use crate::tui::workbench::state::Workbench;

pub fn is_derived(timeline: &Timeline, name: &str) -> bool {
    timeline
        .agent
        .fields
        .iter()
        .any(|field| field.name == name && field.derived)
}

/// Scripts the cursor's step. A tool that ran well starts from what it came to.
pub fn script_this_tool(bench: &mut Workbench) {
    let Some(Step {
        action: Action::Tool(call),
        ..
    }) = bench.call.script.step(bench.cursor)
    else {
        return bench.say("Only a tool step has a result to script. Go to one first.");
    };
    let mut call = call.clone();
    if !call.is_scripted() {
        fill_from_outcome(bench, &mut call);
    }
    ask(bench, Action::Tool(call).into(), |bench, scripted| {
        editing::change_step(bench, |step| step.action = scripted.action);
    });
}

fn fill_from_outcome(bench: &Workbench, call: &mut ToolCall) {
    let (Some(scene), Some(frame)) = (bench.scene(), bench.frame()) else {
        return;
    };
    let Some(Item::ToolResult {
        text, error: false, ..
    }) = frame.added.last()
    else {
        return;
    };
    call.result = match serde_json::from_str::<Value>(text) {
        Ok(object @ Value::Object(_)) => Some(object),
        _ => (!text.is_empty()).then(|| json!(text)),
    };
    let Some(before) = scene.timeline.before(bench.step()) else {
        return;
    };
    let changed: Vec<_> = frame.state.changed_since(&before.state).collect();
    let mut set = Object::new();
    for (name, value) in frame.state.fields() {
        if changed.contains(&name) && !is_derived(&scene.timeline, name) {
            set.insert(name.to_owned(), value.clone());
        }
    }
    call.set = (!set.is_empty()).then_some(set);
}

/// Opens the editing box on a tool step, and hands the scripted step to `take`.
pub fn ask(bench: &mut Workbench, step: Step, take: fn(&mut Workbench, Step)) {
    let Action::Tool(call) = &step.action else {
        return;
    };
    let title = format!("Script {}", call.name);
    let about = "With either box filled, the tool's body does not run. Empty both to run it again."
        .to_owned();
    let result = call.result.as_ref().map(text_of).unwrap_or_default();
    let set = call
        .set
        .as_ref()
        .map(|set| format!("{:#}", json!(set)))
        .unwrap_or_default();
    let boxes = EditBox::new(title, about)
        .part(
            "result",
            "what the model reads: text, or JSON",
            &result,
            "Done.",
        )
        .part(
            "set",
            "the fields that it changes, as a JSON object",
            &set,
            &example_of_fields(bench),
        );
    bench.dialog = Some(Dialog::edit_box(boxes, move |bench, boxes| {
        let mut scripted = step.clone();
        if let Action::Tool(call) = &mut scripted.action {
            call.result = read_result(boxes.text_of("result").trim())?;
            call.set = read_fields(boxes.text_of("set").trim())?;
        }
        // A step that a call file could not hold, such as one nested too deep, is refused now.
        read_step(&json!(scripted).to_string()).map_err(|problem| problem.message)?;
        take(bench, scripted);
        Ok(())
    }));
}

/// Text is shown bare, unless it would then be read back as something else.
fn text_of(result: &Value) -> String {
    match result {
        Value::String(text) if read_result(text.trim()) == Ok(Some(result.clone())) => text.clone(),
        other => format!("{other:#}"),
    }
}

fn read_result(text: &str) -> Result<Option<Value>, String> {
    match serde_json::from_str(text) {
        _ if text.is_empty() => Ok(None),
        Ok(value) => Ok(Some(value)),
        Err(error) if text.starts_with(['{', '[', '"']) => {
            Err(format!("`result` is not valid JSON: {error}"))
        }
        Err(_) => Ok(Some(json!(text))),
    }
}

fn read_fields(text: &str) -> Result<Option<Object>, String> {
    match serde_json::from_str(text) {
        _ if text.is_empty() => Ok(None),
        Ok(Value::Object(fields)) => Ok(Some(fields)),
        Ok(_) => Err("`set` must be a JSON object, with a key for each field".to_owned()),
        Err(error) => Err(format!("`set` is not valid JSON: {error}")),
    }
}

/// `{"stage": …, "slots": …}`
fn example_of_fields(bench: &Workbench) -> String {
    let fields = bench
        .scene()
        .into_iter()
        .flat_map(|scene| &scene.timeline.agent.fields);
    let keys: Vec<_> = fields
        .filter(|field| !field.derived)
        .map(|field| format!("{}: …", json!(field.name)))
        .collect();
    format!("{{{}}}", words::clip(&keys.join(", "), 200))
}
