//! What `import` can reach: the user's source and JSON files, our own modules, and stand-ins for the rest.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::module::Declared;
use rquickjs::{Ctx, Exception, Module};

use super::classes::ClassFacts;
use super::compile::{Compiled, compile, strip_types};
use super::sites::Sites;
use super::stand_in;
use crate::base::{Place, limits};
use crate::files::read::{json_problem, read_text, tidy_path};
use crate::host::protocol::Fault;

static RUNTIME: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/hosts/tsx");

pub const OURS: &str = "cutline:";
const IMPORTABLE: [&str; 7] = ["ts", "tsx", "mts", "js", "jsx", "mjs", "json"];

#[derive(Clone, Default)]
pub struct Modules {
    /// By absolute path, which is also the module's name.
    compiled: BTreeMap<String, Rc<Compiled>>,
}

impl Modules {
    pub fn compiled(&self, name: &str) -> Option<&Compiled> {
        self.compiled.get(name).map(Rc::as_ref)
    }

    pub fn all_sites(&self) -> impl Iterator<Item = &Sites> {
        self.compiled.values().map(|module| &module.sites)
    }

    pub fn view_lines(&self) -> Vec<Place> {
        let is_panel = |owner: &str| {
            self.all_sites()
                .any(|sites| sites.panels.iter().any(|panel| panel == owner))
        };
        let places = self.all_sites().flat_map(|sites| {
            let lines = sites
                .view_lines
                .iter()
                .filter(|(_, owner)| !is_panel(owner));
            lines.map(|(line, _)| Place {
                file: sites.file.clone(),
                line: *line,
            })
        });
        places.collect()
    }

    /// The innermost frame of a stack trace that is in one of the user's files.
    pub fn place_in(&self, stack: &str) -> Option<Place> {
        stack.lines().find_map(|frame| {
            let mut from_the_end = frame.trim_end_matches(')').rsplitn(3, ':');
            let (column, line) = (
                from_the_end.next()?.parse().ok()?,
                from_the_end.next()?.parse().ok()?,
            );
            let location = from_the_end.next()?;
            let (_, module) = self
                .compiled
                .iter()
                .find(|(name, _)| location.ends_with(*name))?;
            Some(Place {
                file: module.sites.file.clone(),
                line: module.source_line(line, column)?,
            })
        })
    }
}

/// Everything that importing has learnt so far. The engine and the host share it.
#[derive(Default)]
pub struct Imported {
    pub modules: Modules,
    pub classes: Vec<ClassFacts>,
    /// Read or looked for since the last answer.
    pub files: Vec<PathBuf>,
    /// Why the latest import failed, with more of a place than an exception could carry.
    pub fault: Option<Fault>,
    stand_ins: BTreeMap<String, String>,
    resolved: Vec<Resolved>,
}

/// One import of a file: who asked, in what words, and the module that it got.
struct Resolved {
    base: String,
    specifier: String,
    name: String,
}

#[derive(Clone, Default)]
pub struct Importer(pub Rc<RefCell<Imported>>);

impl Imported {
    fn resolve(&mut self, base: &str, specifier: &str) -> Result<String, Fault> {
        if base.starts_with(OURS) || base.is_empty() {
            return Ok(specifier
                .strip_prefix("./")
                .map_or(specifier.to_owned(), |name| format!("{OURS}{name}")));
        }
        if !specifier.starts_with(['.', '/']) {
            let name = format!("{OURS}{specifier}#{}", self.stand_ins.len());
            let source =
                stand_in::for_package(specifier, &self.names(base, specifier).collect::<Vec<_>>());
            self.stand_ins.insert(name.clone(), source);
            return Ok(name);
        }
        let written = tidy_path(&Path::new(base).with_file_name("").join(specifier));
        let candidates = candidates(&written);
        let found = candidates.iter().position(|path| path.is_file());
        self.files
            .extend_from_slice(&candidates[..found.map_or(candidates.len(), |index| index + 1)]);
        let refusal = |reason| {
            at_import(
                base,
                specifier,
                format!("cannot import \"{specifier}\": {reason}"),
            )
        };
        let path = &candidates[found.ok_or_else(|| refusal("there is no such file"))?];
        // A link is judged by the file behind it too.
        if ![path, &path.canonicalize().unwrap_or_default()]
            .iter()
            .all(|path| has_extension(path, &IMPORTABLE))
        {
            return Err(refusal("only source and JSON files can be imported"));
        }
        let name = path.to_string_lossy().into_owned();
        self.resolved.push(Resolved {
            base: base.to_owned(),
            specifier: specifier.to_owned(),
            name: name.clone(),
        });
        Ok(name)
    }

    /// QuickJS says which export is missing, with the start of its module's name, but not who asked for it.
    pub fn missing_export(&self, message: &str) -> Option<Fault> {
        let rest = message
            .strip_prefix("Could not find export '")?
            .strip_suffix('\'')?;
        let (export, module) = rest.split_once("' in module '")?;
        let Resolved {
            base, specifier, ..
        } = self.resolved.iter().rfind(|import| {
            import.name.starts_with(module)
                && self
                    .names(&import.base, &import.specifier)
                    .any(|name| name == export)
        })?;
        Some(at_import(
            base,
            specifier,
            format!("\"{specifier}\" does not export `{export}`"),
        ))
    }

    /// The names that `base` takes from a specifier.
    fn names(&self, base: &str, specifier: &str) -> impl Iterator<Item = &str> {
        let names = self
            .modules
            .compiled(base)
            .and_then(|module| module.imports.get(specifier));
        names.into_iter().flatten().map(String::as_str)
    }

    fn javascript(&mut self, name: &str) -> Result<String, Fault> {
        if let Some(source) = self.stand_ins.get(name) {
            return Ok(source.clone());
        }
        if let Some(ours) = name.strip_prefix(OURS) {
            let source = RUNTIME.get_file(ours).and_then(|file| file.contents_utf8());
            let source = source.ok_or_else(|| Fault::new(format!("cannot import {ours}")))?;
            return Ok(strip_types(ours, source));
        }
        let file: Arc<Path> = Path::new(name).into();
        let source = read_text(&file, limits::SOURCE)?;
        if has_extension(&file, &["json"]) {
            return Ok(stand_in::for_json(&source).map_err(|error| json_problem(&file, &error))?);
        }
        let (code, compiled) = compile(&file, &source, &mut self.classes)?;
        self.modules
            .compiled
            .insert(name.to_owned(), Rc::new(compiled));
        Ok(code)
    }
}

fn at_import(base: &str, specifier: &str, message: String) -> Fault {
    let importer = read_text(Path::new(base), limits::SOURCE).unwrap_or_default();
    let line = importer
        .lines()
        .position(|line| line.contains(specifier))
        .map(|index| index as u32 + 1);
    Fault::new(message).at(Path::new(base), line)
}

/// The files that a specifier may mean, in TypeScript's order: `./x.js` is `x.ts` first.
fn candidates(written: &Path) -> Vec<PathBuf> {
    if has_extension(written, &["js", "jsx", "mjs"]) {
        return ["ts", "tsx", "mts"]
            .map(|extension| written.with_extension(extension))
            .into_iter()
            .chain([written.into()])
            .collect();
    }
    if has_extension(written, &["ts", "tsx", "mts", "json"]) {
        return vec![written.to_owned()];
    }
    let beside = ["ts", "tsx", "js"].map(|extension| written.with_added_extension(extension));
    let inside = ["index.ts", "index.tsx", "index.js"].map(|index| written.join(index));
    beside
        .into_iter()
        .chain(inside)
        .chain([written.to_owned()])
        .collect()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|extension| own == *extension))
}

impl Importer {
    fn or_throw<T>(&self, ctx: &Ctx, result: Result<T, Fault>) -> rquickjs::Result<T> {
        result.map_err(|fault| {
            let error = Exception::throw_reference(ctx, &fault.message);
            self.0.borrow_mut().fault = Some(fault);
            error
        })
    }
}

impl Resolver for Importer {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        base: &str,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<String> {
        let resolved = self.0.borrow_mut().resolve(base, name);
        self.or_throw(ctx, resolved)
    }
}

impl Loader for Importer {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<Module<'js, Declared>> {
        let code = self.0.borrow_mut().javascript(name);
        Module::declare(ctx.clone(), name, self.or_throw(ctx, code)?)
    }
}
