//! Chooses what the call is billed on: the model, the layout, and a warm or a cold start.

use super::playing;
use crate::billing::{Catalog, Layout};
use crate::tui::dialogs::{Dialog, Entry, Picker, then};
use crate::tui::workbench::state::Workbench;

pub fn pick_model(bench: &mut Workbench) {
    let config = bench
        .scene()
        .map(|scene| scene.timeline.config.clone())
        .unwrap_or_default();
    let catalog = match Catalog::new(&config) {
        Ok(catalog) => catalog,
        Err(problem) => return bench.complain(problem),
    };
    let ledger = bench.scene().and_then(|scene| scene.ledger.as_ref());
    let models = catalog.models();
    let current = ledger.and_then(|ledger| {
        models
            .iter()
            .position(|model| model.name == ledger.model.name)
    });
    let mut entries = Vec::new();
    for model in models {
        let name = model.name.clone();
        let choose = then(move |bench: &mut Workbench| {
            bench.wishes.model = Some(name.clone());
            playing::play(bench);
        });
        entries.push(Entry::new(
            &model.name,
            format!("{} · {}", model.summary(), model.price_date),
            choose,
        ));
    }
    bench.dialog = Some(Dialog::Picker(
        Picker::new("Model", entries).starting_at(current),
    ));
}

pub fn pick_layout(bench: &mut Workbench) {
    let ledger = bench.scene().and_then(|scene| scene.ledger.as_ref());
    let current = ledger.and_then(|ledger| {
        Layout::ALL
            .iter()
            .position(|layout| *layout == ledger.layout)
    });
    let mut entries = Vec::new();
    for layout in Layout::ALL {
        let choose = then(move |bench: &mut Workbench| {
            bench.wishes.layout = Some(layout);
            playing::play(bench);
        });
        entries.push(Entry::new(layout, layout.about(), choose));
    }
    bench.dialog = Some(Dialog::Picker(
        Picker::new("Layout", entries).starting_at(current),
    ));
}

pub fn toggle_warm(bench: &mut Workbench) {
    bench.wishes.warm = !bench.wishes.warm;
    if bench.wishes.warm {
        bench.say("Warm: an earlier call left the static region cached.");
    } else {
        bench.say("Cold: nothing is cached when the call opens.");
    }
    playing::play(bench);
}
