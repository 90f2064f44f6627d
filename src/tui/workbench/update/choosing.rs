//! Chooses what the call is billed on: the model, the layout, and a warm or a cold start.
//!
//! A picker opens at once, and what the call would cost with each choice is filled in from another thread.

use std::sync::Arc;

use super::playing;
use crate::billing::{BillingTerms, Catalog, Counter, Overrides};
use crate::simulate::{bill_again, bill_app};
use crate::timeline::Layout;
use crate::tui::dialogs::{Dialog, Picker, PickerEntry, then};
use crate::tui::shell::Task;
use crate::tui::widgets::bill::whole_cost;
use crate::tui::workbench::state::{Costing, Workbench};

struct Choice {
    label: String,
    detail: String,
    is_current: bool,
    overrides: Overrides,
}

pub fn pick_model(bench: &mut Workbench) {
    let config = bench
        .scene()
        .map(|scene| scene.timeline.config.clone())
        .unwrap_or_default();
    let catalog = match Catalog::new(&config) {
        Ok(catalog) => catalog,
        Err(problem) => return bench.complain(problem),
    };
    let current = bench.model().map(|model| &model.name);
    let mut choices = Vec::new();
    for model in catalog.models() {
        let is_current = Some(&model.name) == current;
        if is_current || !model.is_retired() {
            choices.push(Choice {
                label: model.name.clone(),
                detail: format!("{} · {}", model.summary(), model.price_date),
                is_current,
                overrides: Overrides {
                    model: Some(model.name.clone()),
                    ..bench.overrides.clone()
                },
            });
        }
    }
    pick(bench, "Model", choices);
}

pub fn pick_layout(bench: &mut Workbench) {
    let current = bench.ledger().and_then(|ledger| ledger.layout);
    let choices = Layout::ALL.map(|layout| Choice {
        label: layout.to_string(),
        detail: layout.about().to_owned(),
        is_current: Some(layout) == current,
        overrides: Overrides {
            layout: Some(layout),
            ..bench.overrides.clone()
        },
    });
    pick(bench, "Layout", choices.into());
}

fn pick(bench: &mut Workbench, title: &'static str, choices: Vec<Choice>) {
    let current = choices.iter().position(|choice| choice.is_current);
    start_costing(
        bench,
        title,
        choices
            .iter()
            .map(|choice| choice.overrides.clone())
            .collect(),
    );
    let mut entries = Vec::new();
    for Choice {
        label,
        detail,
        overrides,
        ..
    } in choices
    {
        let choose = then(move |bench: &mut Workbench| {
            bench.overrides = overrides.clone();
            playing::play(bench);
        });
        let mut entry = PickerEntry::new(label, detail, choose);
        if bench.costing.is_some() {
            entry.figure = "…".to_owned();
        }
        entries.push(entry);
    }
    let mut picker = Picker::new(title, entries).starting_at(current);
    if bench.costing.is_some() {
        picker.aside = "what this call would cost".to_owned();
    }
    bench.dialog = Some(Dialog::Picker(picker));
}

/// A call that is stale, or asks the model nothing, has no cost to show.
fn start_costing(bench: &mut Workbench, picker: &'static str, choices: Vec<Overrides>) {
    bench.costing = None;
    let Some(scene) = bench
        .scene()
        .filter(|scene| !scene.requests.is_empty() && !scene.has_stale_frame)
    else {
        return;
    };
    if bench.failure().is_some() {
        return;
    }
    let timeline = Arc::clone(&scene.timeline);
    let task = Task::start(&bench.waker, move |cancel| {
        let mut counter = Counter::default();
        let mut figures = Vec::new();
        for overrides in choices.iter().take_while(|_| !cancel.is_set()) {
            let BillingTerms {
                model,
                layout,
                warm,
            } = BillingTerms::new(overrides, &timeline.config)?;
            let ledger = match timeline.is_captured() {
                true => bill_app(&timeline, Some(&model), &mut counter)?,
                false => bill_again(&timeline, &model, layout, warm, &mut counter),
            };
            figures.push(match ledger.idle_layout {
                Some(_) if picker == "Layout" => "does not apply".to_owned(),
                _ => whole_cost(&ledger),
            });
        }
        Ok(figures)
    });
    bench.costing = Some(Costing { picker, task });
}

/// Fills in the open picker's costs once they are known, and stops working on them when it has closed.
pub fn show_costs(bench: &mut Workbench) {
    let Some(costing) = bench.costing.take() else {
        return;
    };
    let picker = match &mut bench.dialog {
        Some(Dialog::Picker(picker)) if picker.title == costing.picker => picker,
        _ => return,
    };
    let Some(figures) = costing.task.take_result() else {
        bench.costing = Some(costing);
        return;
    };
    let mut figures = figures.unwrap_or_default().into_iter();
    for entry in &mut picker.entries {
        entry.figure = figures.next().unwrap_or_default();
    }
}

pub fn toggle_warm(bench: &mut Workbench) {
    bench.overrides.warm = !bench.overrides.warm;
    if bench.overrides.warm {
        bench.say("Warm: other calls keep the static region cached.");
    } else {
        bench.say("Cold: nothing is cached when the call opens.");
    }
    playing::play(bench);
}
