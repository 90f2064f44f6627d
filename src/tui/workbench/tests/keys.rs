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

#[test]
fn the_help_opens_on_a_dozen_keys_and_offers_none_that_does_nothing() {
    let mut bench = Bench::new();
    bench.size = (80, 24);
    insta::assert_snapshot!("help", bench.press("?").lacks("undo").screen());
    bench.size = (200, 50);
    bench.press("?").shows("undo").lacks("allow or stop tools");
    bench.press("⎋T").shows("runs in a sandbox");
}
