//! Imports point one way.

use std::collections::{BTreeMap, BTreeSet};

use crate::imports::{Imports, Module, imports_of, source_files, source_folder};

/// The folders of `src/`. Each imports only from the levels before its own.
const LEVELS: &[&[&str]] = &[
    &["base"],
    &["api"],
    &["script"],
    &["files"],
    &["timeline"],
    &["billing"],
    &["net"],
    &["agent", "log"],
    &["app"],
    &["review"],
    &["simulate"],
    &["live", "record", "import", "diff", "explore"],
    &["report", "tui"],
    &["cli"],
];

fn level_of(room: &str) -> Option<usize> {
    LEVELS.iter().position(|level| level.contains(&room))
}

/// Tests count here. Whatever is no room, such as a name that `lib.rs` exports, is above them all.
fn imports_against_the_order(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Vec<String> {
    let from_the_root = regex::Regex::new(r"\bcrate::(\w*)").unwrap();
    let mut wrong = Vec::new();
    for (name, text) in files {
        let (room, _) = name.as_ref().split_once('/').unwrap();
        for found in from_the_root.captures_iter(text.as_ref()) {
            let other = &found[1];
            let is_below = level_of(other).is_some() && level_of(other) < level_of(room);
            if other != room && !is_below {
                wrong.push(format!("{} imports {other}", name.as_ref()));
            }
        }
    }
    wrong
}

/// The imports that lie on a circle. A folder counts as one module among its siblings, and a module
/// and those inside it may import each other.
fn circles(imports: &Imports) -> Vec<String> {
    let mut between_siblings: BTreeMap<(&[String], &[String]), String> = BTreeMap::new();
    for (from, imported) in imports {
        for to in imported {
            if let Some(fork) = from
                .iter()
                .zip(to)
                .position(|(ours, theirs)| ours != theirs)
            {
                let example = format!("{} imports {}", from.join("/"), to.join("/"));
                between_siblings.insert((&from[..=fork], &to[..=fork]), example);
            }
        }
    }
    // On a circle, every module both imports and is imported.
    loop {
        let (importers, imported): (BTreeSet<_>, BTreeSet<_>) =
            between_siblings.keys().copied().unzip();
        if importers == imported {
            return between_siblings.into_values().collect();
        }
        between_siblings.retain(|(from, to), _| imported.contains(from) && importers.contains(to));
    }
}

#[test]
fn the_rooms_are_the_folders_of_the_source() {
    let entries = source_folder().read_dir().unwrap().map(Result::unwrap);
    let found: BTreeSet<String> = entries
        .map(|entry| entry.file_name().into_string().unwrap())
        .filter(|name| !name.starts_with('.'))
        .collect();
    let listed = [&LEVELS.concat()[..], &["lib.rs", "library.rs", "main.rs"]].concat();
    assert_eq!(found, listed.into_iter().map(String::from).collect());
}

#[test]
fn the_map_in_the_docs_has_the_rooms_in_their_order() {
    let levels: Vec<String> = LEVELS.iter().map(|level| level.join(" · ")).collect();
    let map = format!("\n{}\n", levels.join(" ► "));
    assert!(
        include_str!("../../docs/architecture.md").contains(&map),
        "{map}"
    );
}

#[test]
fn a_room_imports_only_those_below_it() {
    assert_eq!(imports_against_the_order(&source_files()), [""; 0]);
}

#[test]
fn an_import_from_above_beside_or_outside_is_found() {
    let files = [
        ("api/a.rs", "use crate::base::A;\nuse crate::script::B;"),
        ("tui/a.rs", "crate::tui::a(crate::report::b())"),
        ("log/a.rs", "use crate::Channel;"),
    ];
    let wrong = [
        "api/a.rs imports script",
        "tui/a.rs imports report",
        "log/a.rs imports Channel",
    ];
    assert_eq!(imports_against_the_order(&files), wrong);
}

#[test]
fn the_wire_formats_import_only_the_base() {
    let imports = imports_of(&source_files());
    let of_the_api = imports.iter().filter(|(module, _)| module[0] == "api");
    let imported = of_the_api.flat_map(|(_, imported)| imported);
    let rooms: BTreeSet<&str> = imported.map(|module| module[0].as_str()).collect();
    assert_eq!(rooms, BTreeSet::from(["api", "base"]));
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let imports = imports_of(&source_files());
    assert!(imports.values().flatten().count() > imports.len());
    assert_eq!(circles(&imports), [""; 0]);
}

#[test]
fn a_circle_is_found_through_a_parents_export_and_a_folder() {
    let circles_with = |in_c: &str| {
        circles(&imports_of(&[
            ("r/mod.rs", "pub use a::{A as Renamed};\npub struct Own;"),
            ("r/a.rs", "use super::{Own, b::{self, inner::Inner}};"),
            ("r/b/mod.rs", "use inner::Inner;"),
            ("r/b/inner.rs", "fn f() { crate::r::c::g() }"),
            ("r/c.rs", in_c),
        ]))
    };
    assert_eq!(circles_with("use super::Own;"), [""; 0]);
    let circle = [
        "r/a imports r/b/inner",
        "r/b/inner imports r/c",
        "r/c imports r/a",
    ];
    assert_eq!(circles_with("use super::Renamed;"), circle);
}

#[test]
fn the_workbenchs_state_knows_nothing_of_its_updates_or_panes() {
    let may_import: [(&str, &[&str]); 5] = [
        ("worker", &[]),
        ("state", &["worker"]),
        ("update", &["worker", "state"]),
        ("panes", &["state"]),
        ("modes", &["worker", "state", "update", "panes"]),
    ];
    let part_of =
        |module: &Module| Some(module.get(2).filter(|_| module[1] == "workbench")?.clone());
    let imports = imports_of(&source_files());
    for (part, allowed) in may_import {
        let mut modules = imports.clone();
        modules.retain(|module, _| part_of(module).as_deref() == Some(part));
        assert!(!modules.is_empty(), "the workbench has no `{part}`");
        for (module, imported) in modules {
            for other in imported.iter().filter_map(part_of) {
                assert!(
                    other == part || allowed.contains(&other.as_str()),
                    "{module:?} imports {other}"
                );
            }
        }
    }
}
