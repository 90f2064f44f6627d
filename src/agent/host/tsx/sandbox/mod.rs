//! The default engine: QuickJS, which gives an agent no file, no variable and no network.

mod cache;
mod native;
mod packages;
mod quickjs;
mod web;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rquickjs::Value;

pub use self::cache::PackageCache;
use self::packages::Packages;
use self::quickjs::QuickJs;
use super::engine::{Engine, ExportCall};
use super::importer::Importer;
use super::installed::package_folder;
use crate::agent::host::protocol::{Fault, FaultKind, HostRequest};
use crate::base::words;

/// Runs a TSX agent's JavaScript in QuickJS.
pub struct Sandbox {
    quickjs: QuickJs,
    packages: Rc<RefCell<Packages>>,
}

impl Sandbox {
    pub fn new(cache: PackageCache) -> Result<Sandbox, Fault> {
        let packages = Rc::new(RefCell::new(Packages {
            cache,
            ..Packages::default()
        }));
        let quickjs = QuickJs::new(packages.clone())?;
        Ok(Sandbox { quickjs, packages })
    }

    fn try_to_load(&self, request: &str, file: &Path, limit: Duration) -> Result<String, Fault> {
        self.quickjs.run(limit, |js| {
            js.call::<Value>("handle", (request,))?;
            let description = js.call("instantiate", (js.import(&file.to_string_lossy())?,))?;
            js.call::<()>("throwCaughtLimit", ())?;
            Ok(description)
        })
    }

    /// The folder of the package that the user's code had called when the latest fault came about.
    fn package_at_fault(&self) -> Option<String> {
        let thrown = self.quickjs.last_thrown.borrow();
        // zod takes its own frames out of the stack, and is often given `process.env` to check.
        if thrown.name == "ZodError" {
            return self.packages.borrow().zod.clone();
        }
        let outermost = thrown.stack.lines().rev().find_map(|frame| {
            let path = &frame[frame.find('/')?..];
            package_folder(path)
        });
        outermost.map(str::to_owned)
    }

    /// Starts afresh with a stand-in for this package.
    fn set_aside(&mut self, package: String, thrown: &Fault) -> Result<(), Fault> {
        self.packages
            .borrow_mut()
            .set_aside
            .insert(package, gist(thrown));
        let earlier = std::mem::replace(&mut self.quickjs, QuickJs::new(self.packages.clone())?);
        // The finder keeps its bounds, and what it has looked at.
        std::mem::swap(
            &mut earlier.importer.0.borrow_mut().finder,
            &mut self.importer().0.borrow_mut().finder,
        );
        Ok(())
    }

    fn note_set_aside(&self, package: &str, thrown: &Fault) {
        let name = package.rsplit("/node_modules/").next().unwrap_or(package);
        let message = format!(
            "the package {name} is replaced by a stand-in, as it threw when the agent loaded: {}",
            gist(thrown)
        );
        let hint =
            "the sandbox has no variables, files or network: run the agent on Node with --node";
        let note = serde_json::json!(Fault {
            message,
            hint: Some(hint.to_owned()),
            ..thrown.clone()
        });
        let _ = self.quickjs.run(super::OVERTIME, |js| {
            js.call::<()>("noteLimit", (note.to_string(),))
        });
    }
}

impl Engine for Sandbox {
    /// A client that is made at the top of a module often throws for want of its key, as
    /// no variable has a value here. The view seldom needs it, so its package then becomes a stand-in.
    fn load(&mut self, request: &str, file: &Path, limit: Duration) -> Result<String, Fault> {
        let started = Instant::now();
        if let Ok(HostRequest::Load(load)) = serde_json::from_str(request) {
            self.packages.borrow_mut().root = load.root;
        }
        let mut outcome = self.try_to_load(request, file, limit);
        let mut thrown_by: Vec<(String, Fault)> = Vec::new();
        while let Err(fault) = &outcome
            && fault.kind != FaultKind::Timeout
            && let Some(package) = self.package_at_fault()
            && !thrown_by.iter().any(|(known, _)| *known == package)
        {
            self.set_aside(package.clone(), fault)?;
            thrown_by.push((package, fault.clone()));
            outcome = self.try_to_load(request, file, limit.saturating_sub(started.elapsed()));
        }
        for (package, thrown) in &thrown_by {
            self.note_set_aside(package, thrown);
        }
        outcome
    }

    fn call(&mut self, call: ExportCall) -> Result<String, Fault> {
        self.quickjs.run(call.limit, |js| {
            let result = js.settle(js.call(call.export, (call.argument,))?)?;
            if call.leftovers {
                js.run_leftovers()?;
            }
            js.call::<()>("throwCaughtLimit", ())?;
            Ok(result.get::<Option<String>>()?.unwrap_or_default())
        })
    }

    fn importer(&self) -> &Importer {
        &self.quickjs.importer
    }
}

/// A package's message may run to many lines.
fn gist(thrown: &Fault) -> String {
    let words: Vec<&str> = thrown.message.split_whitespace().collect();
    words::clip(&words.join(" "), 200).to_string()
}
