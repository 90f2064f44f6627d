//! Answers an engine's two questions about `import`: which module is meant, and what its JavaScript is.
//!
//! A module's name is its absolute path, or starts with `cutline:` if it is ours or made up here. What
//! becomes of a package is for each engine to say.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use super::classes::ClassFacts;
use super::compile::{compile, strip_types};
use super::imports::{is_commonjs, names_imported_by};
use super::installed::{is_installed, package_name};
use super::modules::Modules;
use super::resolve::{FoundImport, ImportFinder, ImportRefusal};
use super::stand_in;
use crate::agent::host::protocol::Fault;
use crate::base::limits;
use crate::files::agent::Runtime;
use crate::files::read::{json_problem, read_text, tidy_path};

static TSX_RUNTIME: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/hosts/tsx");
static NODE_RUNTIME: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/hosts/node");

pub const OURS: &str = "cutline:";
const SDK_PACKAGES: [&str; 2] = ["@pinecall/agents", "pinecall"];
const JAVASCRIPT: [&str; 2] = ["js", "mjs"];
const COMPILED: [&str; 5] = ["ts", "tsx", "mts", "jsx", "json"];

/// What an `import` turned out to mean.
pub enum Import {
    /// A module whose JavaScript `Imported::javascript` gives.
    Module(String),
    /// An ES module in `node_modules`, which needs no compiling.
    Package(String),
    CommonJs(PathBuf),
    /// One of Node's own modules, as `node:name`.
    Builtin(String),
    Missing {
        why: &'static str,
    },
}

/// Everything that importing has learnt so far. The engine and the host share it.
#[derive(Clone)]
pub struct Importer(pub Rc<RefCell<Imported>>);

/// All that is known of the modules that one load has imported.
pub struct Imported {
    pub modules: Modules,
    pub classes: Vec<ClassFacts>,
    pub finder: ImportFinder,
    /// Why the latest import failed, with more of a place than an exception could carry.
    pub fault: Option<Fault>,
    /// Texts to compile in place of what these files hold now.
    pub earlier_texts: BTreeMap<PathBuf, String>,
    runtime: Runtime,
    made_up: BTreeMap<String, MadeUp>,
    /// The files of packages that are compiled as the user's own are, such as a workspace's.
    of_packages: BTreeSet<String>,
    resolved: Vec<Resolved>,
}

struct MadeUp {
    source: String,
    /// The module that it was made for. Its own imports of packages are found from there.
    importer: String,
}

/// One import in a compiled file: who asked, in what words, and the module that it got.
struct Resolved {
    base: String,
    specifier: String,
    name: String,
}

impl Importer {
    pub fn new(runtime: Runtime) -> Importer {
        Importer(Rc::new(RefCell::new(Imported {
            modules: Modules::default(),
            classes: Vec::new(),
            finder: ImportFinder::new(runtime),
            fault: None,
            earlier_texts: BTreeMap::new(),
            runtime,
            made_up: BTreeMap::new(),
            of_packages: BTreeSet::new(),
            resolved: Vec::new(),
        })))
    }
}

impl Imported {
    /// What `specifier` means in the module `base`. An empty `base` is cutline itself.
    pub fn resolve(&mut self, base: &str, specifier: &str) -> Result<Import, Fault> {
        if base.is_empty() {
            return Ok(Import::Module(specifier.to_owned()));
        }
        let Some(ours) = base.strip_prefix(OURS) else {
            return self.resolve_in_file(base, specifier);
        };
        if specifier.starts_with('.') {
            let path = tidy_path(&Path::new("/").join(ours).with_file_name(specifier));
            let name = path.to_string_lossy().replacen('/', OURS, 1);
            return Ok(Import::Module(name));
        }
        match self.made_up.get(base) {
            Some(made_up) => self.resolve_in_file(&made_up.importer.clone(), specifier),
            None if specifier.starts_with("node:") => Ok(Import::Builtin(specifier.to_owned())),
            None => Ok(Import::Module(specifier.to_owned())),
        }
    }

    fn resolve_in_file(&mut self, base: &str, specifier: &str) -> Result<Import, Fault> {
        if SDK_PACKAGES.contains(&package_name(specifier)) {
            let source = stand_in::for_sdk(base, specifier, &self.names(base, specifier));
            return Ok(Import::Module(self.make_up(base, source)));
        }
        let (path, is_package) = match self.finder.find(Path::new(base), specifier) {
            Ok(FoundImport::File { path, is_package }) => (path, is_package),
            Ok(FoundImport::Builtin(name)) => return Ok(Import::Builtin(name)),
            Ok(FoundImport::Missing { why }) => return Ok(Import::Missing { why }),
            Err(ImportRefusal::Import(why)) => return Err(cannot_import(base, specifier, &why)),
            Err(ImportRefusal::Settings(fault)) => return Err(fault),
        };
        let is_javascript = has_extension(&path, &JAVASCRIPT);
        // Inside a package, the file that was its way in has been judged for all of them.
        let is_way_in = !is_installed(Path::new(base)) || !specifier.starts_with('.');
        if has_extension(&path, &["cjs"]) || is_javascript && is_way_in && is_commonjs(&path) {
            return Ok(Import::CommonJs(path));
        }
        if !is_javascript && !has_extension(&path, &COMPILED) {
            let why = "only source and JSON files can be imported";
            return Err(cannot_import(base, specifier, why));
        }

        let name = self.name_of(&path);
        if self.modules.compiled(base).is_some() {
            self.resolved.push(Resolved {
                base: base.to_owned(),
                specifier: specifier.to_owned(),
                name: name.clone(),
            });
        }
        if is_package && is_javascript && is_installed(&path) {
            return Ok(Import::Package(name));
        }
        if is_package || self.of_packages.contains(base) {
            self.of_packages.insert(name.clone());
        }
        if !is_installed(&path) {
            self.finder.looked_at.insert(path);
        }
        Ok(Import::Module(name))
    }

    /// The agent's file keeps the name that it was opened by, even if that is a link.
    fn name_of(&self, real_path: &Path) -> String {
        let agent = self.modules.agent_file();
        let is_agent = |file: &&Path| {
            file.file_name() == real_path.file_name()
                && file.canonicalize().is_ok_and(|real| real == real_path)
        };
        let path = agent.filter(is_agent).unwrap_or(real_path);
        path.to_string_lossy().into_owned()
    }

    /// Keeps the source of a module that is made for one import in `base`, and gives its name.
    pub fn make_up(&mut self, base: &str, source: String) -> String {
        let name = format!("{OURS}tsx/made-up-{}", self.made_up.len());
        let importer = base.to_owned();
        self.made_up
            .insert(name.clone(), MadeUp { source, importer });
        name
    }

    /// The names that `base` takes from a specifier.
    pub fn names(&self, base: &str, specifier: &str) -> BTreeSet<String> {
        if self.made_up.contains_key(base) {
            return BTreeSet::new();
        }
        let names = match self.modules.compiled(base) {
            Some(module) => module.imports.get(specifier).cloned(),
            None => names_imported_by(Path::new(base)).remove(specifier),
        };
        names.unwrap_or_default()
    }

    pub fn javascript(&mut self, name: &str) -> Result<String, Fault> {
        if let Some(made_up) = self.made_up.get(name) {
            return Ok(made_up.source.clone());
        }
        if let Some(ours) = name.strip_prefix(OURS) {
            return our_javascript(ours).ok_or_else(|| Fault::new(format!("cannot import {ours}")));
        }
        let file: Arc<Path> = Path::new(name).into();
        let source = match self.earlier_texts.get(&*file) {
            Some(text) => text.clone(),
            None => read_text(&file, limits::SOURCE)?,
        };
        if has_extension(&file, &["json"]) {
            return Ok(stand_in::for_json(&source).map_err(|error| json_problem(&file, &error))?);
        }
        let (code, mut compiled) = compile(&file, &source, self.runtime, &mut self.classes)?;
        compiled.is_of_a_package = self.of_packages.contains(name) || is_installed(&file);
        self.modules.add(name, compiled);
        Ok(code)
    }

    /// The import that an exception with this message stands for, if it stands for one.
    pub fn failure_behind(&mut self, message: &str) -> Option<Fault> {
        self.fault.take().or_else(|| self.missing_export(message))
    }

    /// An engine says which export is missing, but not who asked for it. QuickJS gives the start of
    /// the module's name, and Node the specifier.
    fn missing_export(&self, message: &str) -> Option<Fault> {
        let quoted: Vec<&str> = message.split('\'').collect();
        let (export, module) = match quoted[..] {
            ["Could not find export ", export, " in module ", module, ""] => (export, module),
            [_, module, " does not provide an export named ", export, ""] => (export, module),
            _ => return None,
        };
        let Resolved {
            base, specifier, ..
        } = self.resolved.iter().rfind(|import| {
            (import.name.starts_with(module) || import.specifier == module)
                && self.names(&import.base, &import.specifier).contains(export)
        })?;
        let message = format!("\"{specifier}\" does not export `{export}`");
        Some(at_import(base, specifier, export, message))
    }
}

/// One of our own modules, by its path under `assets/hosts/`.
pub fn our_javascript(path: &str) -> Option<String> {
    let file = match path.split_once('/')? {
        ("tsx", inside) => TSX_RUNTIME.get_file(inside),
        ("node", inside) => NODE_RUNTIME.get_file(inside),
        _ => None,
    };
    Some(strip_types(path, file?.contents_utf8()?))
}

pub fn cannot_import(base: &str, specifier: &str, why: &str) -> Fault {
    let message = format!("cannot import \"{specifier}\": {why}");
    at_import(base, specifier, "", message)
}

/// At the line that imports from this specifier. Of several, it is the one that takes `name`.
pub fn at_import(base: &str, specifier: &str, name: &str, message: String) -> Fault {
    let importer = read_text(Path::new(base), limits::SOURCE).unwrap_or_default();
    let quoted = ['"', '\'', '`'].map(|quote| format!("{quote}{specifier}{quote}"));
    let names_it = |line: &str| {
        !line.trim_start().starts_with("import type ")
            && quoted.iter().any(|quoted| line.contains(quoted))
    };
    let takes_name = |line: &str| names_it(line) && line.contains(name);
    let line = importer.lines().position(takes_name);
    let line = line.or_else(|| importer.lines().position(names_it));
    Fault::new(message).at(Path::new(base), line.map(|index| index as u32 + 1))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|extension| own == *extension))
}
