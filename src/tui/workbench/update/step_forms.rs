//! Asks for a new step, or for changes to one. What a form makes is read as a call file's step
//! is, so both refuse the same things.

use std::path::Path;

use serde_json::{Value, json};
use strum::VariantArray;

use super::step_fields::{self, meaning};
use super::{editing, scripting};
use crate::files::call_file::{CallFile, read_step, spaced};
use crate::script::{Action, Channel, Kind, Step};
use crate::tui::dialogs::{Dialog, Form, FormField, Picker, PickerEntry, Sequel, then};
use crate::tui::workbench::state::{Pane, Workbench};

fn pick(bench: &mut Workbench, title: &str, entries: Vec<PickerEntry<Sequel<Workbench>>>) {
    bench.dialog = Some(Dialog::Picker(Picker::new(title, entries)));
}

pub fn pick_kind(bench: &mut Workbench) {
    let mut entries = Vec::new();
    let is_possible =
        |kind: &&Kind| **kind != Kind::Open && (kind.is_for_apps() || !bench.is_app());
    for &kind in Kind::VARIANTS.iter().filter(is_possible) {
        entries.push(PickerEntry::new(
            kind,
            meaning(kind),
            then(move |bench| ask_for_step(bench, kind)),
        ));
    }
    pick(
        bench,
        &format!("Add a step after step {}", bench.cursor),
        entries,
    );
}

pub fn ask_for_step(bench: &mut Workbench, kind: Kind) {
    match kind {
        Kind::Tool => pick_tool(bench),
        Kind::Channel => pick_channel(bench),
        Kind::Set => pick_field(bench),
        Kind::Hangup => editing::add_step(bench, Action::Hangup { hangup: true }.into()),
        _ => ask_to_add(bench, kind, &json!({})),
    }
}

fn pick_tool(bench: &mut Workbench) {
    let (Some(scene), Some(frame)) = (bench.scene(), bench.frame()) else {
        return bench.complain("the agent has not loaded, so its tools are not known");
    };
    let mut entries = Vec::new();
    for tool in scene
        .timeline
        .agent
        .tools
        .iter()
        .filter(|tool| frame.open_tools.contains(&tool.name))
    {
        let start = json!({"tool": tool.name});
        entries.push(PickerEntry::new(
            &tool.name,
            &tool.description,
            then(move |bench| ask_to_add(bench, Kind::Tool, &start)),
        ));
    }
    if entries.is_empty() {
        return bench.say("No tool is open at this step.");
    }
    pick(bench, "Call an open tool", entries);
}

fn pick_field(bench: &mut Workbench) {
    let (Some(scene), Some(frame)) = (bench.scene(), bench.frame()) else {
        return bench.complain("the agent has not loaded, so its fields are not known");
    };
    let mut entries = Vec::new();
    for (name, value) in frame
        .state
        .fields()
        .filter(|(name, _)| !scripting::is_derived(&scene.timeline, name))
    {
        let start = json!({"set": {name: value}});
        entries.push(PickerEntry::new(
            name,
            spaced(value),
            then(move |bench| ask_to_add(bench, Kind::Set, &start)),
        ));
    }
    if entries.is_empty() {
        return bench.say("This agent has no state field.");
    }
    pick(bench, "Set a field", entries);
}

fn pick_channel(bench: &mut Workbench) {
    let now = bench.frame().map(|frame| (frame.channel, frame.medium));
    let mut entries = Vec::new();
    for (channel, medium, name) in Channel::EVERY {
        if Some((channel, medium)) == now {
            continue;
        }
        let unusual = Some(medium).filter(|medium| *medium != channel.medium_or_default(None));
        let add = move |bench: &mut Workbench| {
            editing::add_step(
                bench,
                Action::Channel {
                    channel,
                    medium: unusual,
                }
                .into(),
            )
        };
        entries.push(PickerEntry::new(
            name,
            format!("{channel}/{medium}"),
            then(add),
        ));
    }
    pick(bench, "Move the call to", entries);
}

/// `start` has the tool or the field that was picked.
fn ask_to_add(bench: &mut Workbench, kind: Kind, start: &Value) {
    ask(
        bench,
        &format!("After step {}", bench.cursor),
        kind,
        start,
        editing::add_step,
    );
}

pub fn ask_to_edit_step(bench: &mut Workbench) {
    let Some(step) = bench.call.script.step(bench.cursor) else {
        return ask_to_edit_opening(bench);
    };
    let replace = |bench: &mut Workbench, edited: Step| {
        // The step keeps what the form does not show, such as what it expects.
        editing::change_step(bench, |step| {
            step.action = edited.action;
            step.note = edited.note;
        });
    };
    ask(
        bench,
        &format!("Step {}", bench.cursor),
        step.action.kind(),
        &json!(step),
        replace,
    );
}

fn ask(
    bench: &mut Workbench,
    place: &str,
    kind: Kind,
    step: &Value,
    take: fn(&mut Workbench, Step),
) {
    let tool_name = step["tool"].as_str();
    let tool = bench
        .scene()
        .zip(tool_name)
        .and_then(|(scene, name)| scene.timeline.agent.tool(name));
    let mut fields = match kind {
        Kind::Tool => step_fields::of_tool(tool, step, bench.is_sandboxed()),
        _ => step_fields::of_step(kind, step),
    };
    fields.push(FormField::text("note", "a caption for this step"));
    let mut form = filled_form(
        &format!("{place}: {}", tool_name.unwrap_or(kind.into())),
        fields,
        step,
    );
    form.about = tool
        .map_or(meaning(kind), |tool| &tool.description)
        .to_owned();
    form.further = (kind == Kind::Tool).then_some("script its result");

    let step = step.clone();
    bench.dialog = Some(Dialog::form(form, move |bench, form| {
        let typed = read_step(&form.laid_over(without_fields(&step, form))?.to_string())?;
        if form.goes_further {
            scripting::ask(bench, typed, take);
        } else {
            take(bench, typed);
        }
        Ok(())
    }));
}

fn filled_form(title: &str, fields: Vec<FormField>, whole: &Value) -> Form {
    Form::new(
        title,
        fields
            .into_iter()
            .map(|field| field.filled_from(whole))
            .collect(),
    )
}

/// The keys that the form has no field for.
fn without_fields(whole: &Value, form: &Form) -> Value {
    let mut rest = whole.as_object().cloned().unwrap_or_default();
    rest.retain(|key, _| form.fields.iter().all(|field| field.path[0] != *key));
    rest.into()
}

fn ask_to_edit_opening(bench: &mut Workbench) {
    let opening = json!(bench.call.script.opening);
    let form = filled_form("How the call opens", step_fields::of_opening(), &opening);
    bench.dialog = Some(Dialog::form(form, move |bench, form| {
        let text = form.laid_over(without_fields(&opening, form))?.to_string();
        let no_file = Path::new("");
        let (script, _) = CallFile::parse(no_file, text)?.into_case(no_file, 0)?;
        editing::change_opening(bench, |opening| *opening = script.opening);
        Ok(())
    }));
}

pub fn ask_to_edit_field(bench: &mut Workbench) {
    let (Some(scene), Some(frame)) = (bench.scene(), bench.frame()) else {
        return;
    };
    let Some((name, value)) = frame.state.fields().nth(bench.drawn.selected(Pane::Fields)) else {
        return;
    };
    if scripting::is_derived(&scene.timeline, name) {
        return bench.say(format!(
            "`{name}` is derived. Edit the fields that it is worked out from."
        ));
    }
    let title = format!("The state at step {}", bench.cursor);
    let form = filled_form(
        &title,
        vec![step_fields::state_field(name)],
        &json!({"set": {name: value}}),
    );
    bench.dialog = Some(Dialog::form(form, |bench, form| {
        let typed = form.laid_over(json!({}))?;
        editing::set_in_place(bench, typed["set"].as_object().cloned().unwrap_or_default());
        Ok(())
    }));
}
