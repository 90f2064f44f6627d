use super::Bench;
use crate::tui::keymap::{self, Binding};
use crate::tui::testing::whole_help;
use crate::tui::workbench::modes;

fn every_key() -> Vec<&'static str> {
    let bindings = keymap::bindings().chain(modes::bindings());
    bindings
        .flat_map(|binding: Binding| binding.keys.split(' '))
        .collect()
}

#[test]
fn no_key_is_bound_twice() {
    let keys = every_key();
    for (index, key) in keys.iter().enumerate() {
        assert!(!keys[..index].contains(key), "{key}");
    }
}

#[test]
fn the_manual_lists_every_key() {
    let manual = include_str!("../../../../docs/workbench.md");
    for key in every_key() {
        assert!(manual.contains(&format!("`{key}`")), "{key}");
    }
}

#[test]
fn the_help_cuts_no_meaning_short() {
    assert!(whole_help(&mut Bench::new().shell).contains("diff with the last commit"));
}
