//! QuickJS's `import`. An ES-module package is loaded for real, and whatever cannot be gets a stand-in.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use rquickjs::loader::{self, ImportAttributes};
use rquickjs::module::{Declared, WriteOptions};
use rquickjs::{Ctx, Exception, Module};
use url::Url;

use super::{Deadline, QuickJs};
use crate::agent::host::protocol::Fault;
use crate::agent::host::tsx::importer::{Import, Importer, cannot_import};
use crate::agent::host::tsx::installed::{is_installed, package_folder, package_name};
use crate::agent::host::tsx::sandbox::cache::Key;
use crate::agent::host::tsx::sandbox::packages::Packages;
use crate::agent::host::tsx::stand_in;
use crate::base::limits;
use crate::files::read::read_text;

const INSTALL_IT: &str = "install the project's packages, or script this step with \"result\" and \"set\". \
                          A package that needs files or the network also needs --node";

/// Resolves and loads modules for QuickJS.
#[derive(Clone)]
pub struct Loader {
    pub importer: Importer,
    pub packages: Rc<RefCell<Packages>>,
    pub deadline: Deadline,
}

impl Loader {
    fn module_for(&self, base: &str, specifier: &str) -> Result<String, Fault> {
        let import = self.importer.0.borrow_mut().resolve(base, specifier)?;
        let is_path = specifier.starts_with(['.', '/']);
        let is_zod = package_name(specifier) == "zod";
        let (why, hint) = match import {
            Import::Module(name) => return Ok(name),
            // A package's own imports were tried along with it.
            Import::Package(name) if is_installed(Path::new(base)) => return Ok(name),
            Import::Package(name) => {
                if is_zod {
                    self.packages.borrow_mut().zod = package_folder(&name).map(str::to_owned);
                }
                match self.obstacle_to(&name) {
                    None => return Ok(name),
                    why => (why, None),
                }
            }
            Import::CommonJs(_) if is_path => {
                let why = "it is CommonJS, and the sandbox loads only ES modules";
                let hint = "run the agent on Node with --node";
                return Err(cannot_import(base, specifier, why).hint(hint));
            }
            Import::CommonJs(_) => {
                let why = "its package is CommonJS, and the sandbox loads only ES modules";
                (Some(why.to_owned()), None)
            }
            Import::Builtin(_) => (None, None),
            Import::Missing { why } => (Some(why.to_owned()), Some(INSTALL_IT)),
        };
        let mut imported = self.importer.0.borrow_mut();
        let names = imported.names(base, specifier);
        let source = if is_zod {
            stand_in::for_zod(&names)
        } else {
            stand_in::for_package(specifier, &names, why.as_deref(), hint)
        };
        Ok(imported.make_up(base, source))
    }

    /// Why this module of a package cannot serve. A module that fails takes its importer down with
    /// it, so it is first tried alone, in an engine of its own.
    fn obstacle_to(&self, module: &str) -> Option<String> {
        let key = Key::of("loads", Path::new(module))?;
        {
            let packages = self.packages.borrow();
            if let Some(thrown) = packages.set_aside.get(package_folder(module)?) {
                return Some(format!("its package threw as the agent loaded ({thrown})"));
            }
            if packages.cache.get(key).is_some() {
                return None;
            }
        }
        let trial = QuickJs::new(self.packages.clone()).and_then(|engine| {
            engine.importer.0.borrow_mut().finder.bounds =
                self.importer.0.borrow().finder.bounds.clone();
            engine.run(self.deadline.time_left(), |js| js.import(module).map(drop))
        });
        let Err(fault) = trial else {
            self.packages.borrow_mut().cache.put(key, &[]);
            return None;
        };
        // QuickJS's own words for this hold a path, which differs from machine to machine.
        let cause = if fault.message.starts_with("Could not find export") {
            "it takes a name from a file that is CommonJS, or that lacks it"
        } else {
            &fault.message
        };
        Some(format!(
            "its package does not load in the sandbox ({cause})"
        ))
    }

    fn declare<'js>(&self, ctx: &Ctx<'js>, name: &str) -> rquickjs::Result<Module<'js, Declared>> {
        let file = Path::new(name);
        let is_javascript = name.ends_with(".js") || name.ends_with(".mjs");
        let key = (is_installed(file) && is_javascript)
            .then(|| Key::of("bytecode", file))
            .flatten();
        let Some(key) = key else {
            let code = self.importer.0.borrow_mut().javascript(name);
            return Module::declare(ctx.clone(), name, self.or_throw(ctx, code)?);
        };
        let cached = self.packages.borrow().cache.get(key);
        if let Some(bytecode) = cached {
            // SAFETY: this same binary wrote these bytes from a module, and the cache has checked them.
            return unsafe { Module::load(ctx.clone(), &bytecode) };
        }
        let source = read_text(file, limits::SOURCE).map_err(Fault::from);
        let module = Module::declare(ctx.clone(), name, self.or_throw(ctx, source)?)?;
        let bytecode = module.write(WriteOptions::default())?;
        self.packages.borrow_mut().cache.put(key, &bytecode);
        Ok(module)
    }

    fn or_throw<T>(&self, ctx: &Ctx, result: Result<T, Fault>) -> rquickjs::Result<T> {
        result.map_err(|fault| {
            let error = Exception::throw_reference(ctx, &fault.message);
            self.importer.0.borrow_mut().fault = Some(fault);
            error
        })
    }
}

impl loader::Resolver for Loader {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        base: &str,
        specifier: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<String> {
        self.or_throw(ctx, self.module_for(base, specifier))
    }
}

impl loader::Loader for Loader {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<Module<'js, Declared>> {
        let module = self.declare(ctx, name)?;
        if let Ok(url) = Url::from_file_path(name) {
            module.meta()?.set("url", url.as_str())?;
        }
        Ok(module)
    }
}
