//! Reads what each module of `src/` imports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

/// A path from the crate's root, such as `["tui", "shell", "task"]`.
pub type Module = Vec<String>;

/// For each module, the others that define something that it names.
pub type Imports = BTreeMap<Module, BTreeSet<Module>>;

pub fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The text of each file in a room, by its path inside `src/`.
pub fn source_files() -> Vec<(String, String)> {
    let source = source_folder();
    let mut files = Vec::new();
    for entry in ignore::Walk::new(&source) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&source).unwrap().to_str().unwrap();
        if name.contains('/') && name.ends_with(".rs") {
            files.push((name.to_owned(), std::fs::read_to_string(&path).unwrap()));
        }
    }
    files
}

/// Tests are left out, as they may use any part of their room.
pub fn imports_of(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Imports {
    let mut modules = BTreeMap::new();
    for (name, text) in files {
        let name = name.as_ref().trim_end_matches(".rs");
        let module = split(name.trim_end_matches("/mod"), "/");
        let is_a_test = |part: &String| part.ends_with("tests") || part == "testing";
        if !module.iter().any(is_a_test) {
            modules.insert(module, Names::in_code(&code_of(text.as_ref())));
        }
    }
    let mut imports = Imports::new();
    for (module, names) in &modules {
        let homes = names.paths.iter().map(|path| home(&modules, module, path));
        let others = homes.filter(|home| home != module && !home.is_empty());
        imports.insert(module.clone(), others.collect());
    }
    imports
}

/// A file without its comments and its closing module of tests.
fn code_of(text: &str) -> String {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code.lines().filter(|line| !line.trim().starts_with("//"));
    lines.collect::<Vec<_>>().join("\n")
}

/// The paths that a file writes, as it writes them.
#[derive(Default)]
struct Names {
    paths: Vec<Vec<String>>,
    /// What each name of a `use` stands for.
    bound: BTreeMap<String, Vec<String>>,
}

impl Names {
    fn in_code(code: &str) -> Names {
        static USE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^ *(?:pub\S* )?use ([^;]+);").unwrap());
        static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\w+(?:::\w+)+").unwrap());
        let mut names = Names::default();
        for found in USE.captures_iter(code) {
            for leaf in leaves_of(&found[1]) {
                let (written, alias) = leaf.split_once(" as ").unzip();
                let path = split(written.unwrap_or(&leaf).trim_end_matches("::self"), "::");
                let name = alias.unwrap_or(path.last().unwrap());
                names.bound.insert(name.to_owned(), path.clone());
                names.paths.push(path);
            }
        }
        for found in PATH.find_iter(&USE.replace_all(code, "")) {
            names.paths.push(split(found.as_str(), "::"));
        }
        names
    }
}

/// `a::{b, c::{d, e}}` has the leaves `a::b`, `a::c::d` and `a::c::e`.
fn leaves_of(tree: &str) -> Vec<String> {
    let (mut leaves, mut prefixes) = (Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let words = piece.trim_end_matches(['{', '}', ',']).trim();
        if piece.ends_with('{') {
            prefixes.push(words);
        } else if !words.is_empty() {
            leaves.push(prefixes.concat() + words);
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    leaves
}

/// The module that defines what `path` names in `from`, however often that is exported again.
fn home(modules: &BTreeMap<Module, Names>, from: &Module, path: &[String]) -> Module {
    let Some((first, rest)) = path.split_first() else {
        return from.clone();
    };
    let child = [from.as_slice(), std::slice::from_ref(first)].concat();
    let bound = modules.get(from).and_then(|names| names.bound.get(first));
    match (first.as_str(), bound) {
        ("crate", _) => home(modules, &Module::new(), rest),
        ("super", _) => home(modules, &from[..from.len() - 1].to_vec(), rest),
        ("self", _) => home(modules, from, rest),
        _ if modules.contains_key(&child) => home(modules, &child, rest),
        // A name that is also its crate's, as in `use include_dir::include_dir`, leads nowhere.
        (_, Some(bound)) if bound[0] != *first => home(modules, from, &[bound, rest].concat()),
        _ => from.clone(),
    }
}

fn split(text: &str, separator: &str) -> Vec<String> {
    text.split(separator).map(String::from).collect()
}
