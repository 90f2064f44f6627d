//! Imports point one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const LAYERS: [&str; 18] = [
    "base", "net", "script", "files", "host", "prompt", "call", "api", "billing", "check", "trace",
    "record", "live", "diff", "explore", "report", "tui", "cli",
];

#[test]
fn no_layer_imports_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (index, layer) in LAYERS.iter().enumerate() {
        let entries = ignore::Walk::new(source.join(layer))
            .flatten()
            .map(ignore::DirEntry::into_path);
        for file in entries.filter(|path| path.extension().is_some_and(|end| end == "rs")) {
            let text = std::fs::read_to_string(&file).unwrap();
            let later = LAYERS[index + 1..]
                .iter()
                .find(|later| text.contains(&format!("crate::{later}")));
            assert_eq!(later, None, "{}", file.display());
        }
    }
}

/// A module's path from the crate's root, such as `["tui", "shell", "task"]`.
type Module = Vec<String>;

/// For each module of the screens but their tests, the others that it imports from.
fn imports_of_the_screens() -> BTreeMap<Module, BTreeSet<Module>> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut texts = BTreeMap::new();
    for entry in ignore::Walk::new(source.join("tui")).flatten() {
        let name = entry
            .path()
            .strip_prefix(&source)
            .unwrap()
            .to_str()
            .unwrap();
        let Some(name) = name
            .strip_suffix(".rs")
            .filter(|name| !name.contains("/test"))
        else {
            continue;
        };
        let module: Module = name
            .trim_end_matches("/mod")
            .split('/')
            .map(String::from)
            .collect();
        texts.insert(module, std::fs::read_to_string(entry.path()).unwrap());
    }
    let import =
        regex::Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?use ([\w:]+)(?:\{([^;]*)\})?").unwrap();
    let mut imports = BTreeMap::new();
    for (module, text) in &texts {
        let mut imported = BTreeSet::new();
        for found in import.captures_iter(text) {
            let names = found.get(2).map_or("", |names| names.as_str());
            for name in names.trim().trim_end_matches(',').split(',') {
                let mut path = from_the_root(module, &format!("{}{}", &found[1], name.trim()));
                while !path.is_empty() && !texts.contains_key(&path) {
                    path.pop();
                }
                if !path.is_empty() && path != *module {
                    imported.insert(path);
                }
            }
        }
        imports.insert(module.clone(), imported);
    }
    imports
}

fn from_the_root(module: &Module, written: &str) -> Module {
    let mut path = module.clone();
    for part in written.split("::") {
        match part {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            "self" => {}
            name => path.push(name.to_owned()),
        }
    }
    path
}

#[test]
fn no_files_of_the_screens_import_each_other_in_a_circle() {
    let mut left = imports_of_the_screens();
    assert!(left.values().flatten().count() > 100);
    // Whatever imports nothing that is left cannot be part of a circle.
    while let Some((free, _)) = left
        .iter()
        .find(|(_, imported)| imported.iter().all(|other| !left.contains_key(other)))
    {
        left.remove(&free.clone());
    }
    assert_eq!(left.keys().collect::<Vec<_>>(), Vec::<&Module>::new());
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
    let room_of =
        |module: &Module| Some(module.get(2).filter(|_| module[1] == "workbench")?.clone());
    for (module, imported) in imports_of_the_screens() {
        let Some((room, allowed)) = may_import
            .iter()
            .find(|(room, _)| room_of(&module).as_deref() == Some(room))
        else {
            continue;
        };
        for other in imported.iter().filter_map(room_of) {
            assert!(
                other == *room || allowed.contains(&other.as_str()),
                "{module:?} imports {other}"
            );
        }
    }
}
