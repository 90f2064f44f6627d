//! QuickJS with our runtime loaded: its limits, its event loop, and its exceptions as faults.

mod loader;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rquickjs::function::IntoArgs;
use rquickjs::{
    Context, Ctx, Exception, FromJs, Function, Module, Object, Persistent, Result, Value,
};

use self::loader::Loader;
use super::native;
use super::packages::Packages;
use crate::agent::host::memory::peak_memory;
use crate::agent::host::protocol::{Fault, FaultKind};
use crate::agent::host::tsx::OVERTIME;
use crate::agent::host::tsx::engine::Thrown;
use crate::agent::host::tsx::importer::{Importer, OURS};
use crate::base::limits;
use crate::files::agent::Runtime;

/// Deep enough for any honest recursion, and well inside the stack that hosts run on.
const STACK_BYTES: usize = 8 * limits::MB;

/// When the code that is running will be interrupted.
#[derive(Clone)]
pub struct Deadline(Rc<Cell<Instant>>);

impl Deadline {
    fn set_in(&self, time: Duration) {
        self.0.set(Instant::now() + time);
    }

    pub fn time_left(&self) -> Duration {
        self.0.get().saturating_duration_since(Instant::now())
    }

    fn has_passed(&self) -> bool {
        self.time_left().is_zero()
    }
}

/// One QuickJS context, with the exports of our runtime.
pub struct QuickJs {
    // Declared first, as it must be dropped before its runtime.
    exports: Persistent<Object<'static>>,
    context: Context,
    deadline: Deadline,
    pub importer: Importer,
    /// The exception behind the latest fault.
    pub last_thrown: RefCell<Thrown>,
}

/// The exports of `host.ts`, for the length of one piece of work.
pub struct Js<'js> {
    ctx: Ctx<'js>,
    deadline: Deadline,
    exports: Object<'js>,
}

impl QuickJs {
    pub fn new(packages: Rc<RefCell<Packages>>) -> std::result::Result<QuickJs, Fault> {
        QuickJs::start(packages)
            .map_err(|error| Fault::new(format!("QuickJS did not start: {error}")))
    }

    fn start(packages: Rc<RefCell<Packages>>) -> Result<QuickJs> {
        let runtime = rquickjs::Runtime::new()?;
        runtime.set_memory_limit(limits::HOST_MEMORY);
        runtime.set_max_stack_size(STACK_BYTES);
        // Start-up makes no garbage worth a collection.
        runtime.set_gc_threshold(4 * limits::MB);
        runtime.set_host_promise_rejection_tracker(Some(Box::new(native::on_rejection)));
        let importer = Importer::new(Runtime::Sandbox);
        let deadline = Deadline(Rc::new(Cell::new(Instant::now())));
        let loader = Loader {
            importer: importer.clone(),
            packages: packages.clone(),
            deadline: deadline.clone(),
        };
        runtime.set_loader(loader.clone(), loader);
        let context = Context::full(&runtime)?;
        let exports = context.with(|ctx| -> Result<_> {
            native::install(&ctx, importer.clone(), packages)?;
            let exports = native::evaluate_ours(&ctx, "sandbox/main.ts")?;
            Ok(Persistent::save(&ctx, exports))
        })?;
        let watched = deadline.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || watched.has_passed())));
        Ok(QuickJs {
            exports,
            context,
            deadline,
            importer,
            last_thrown: RefCell::default(),
        })
    }

    /// Runs the agent's code within a time limit.
    pub fn run<T>(
        &self,
        limit: Duration,
        work: impl for<'js> FnOnce(&Js<'js>) -> Result<T>,
    ) -> std::result::Result<T, Fault> {
        self.deadline.set_in(limit);
        self.importer.0.borrow_mut().fault = None;
        self.context.with(|ctx| {
            let exports = self.exports.clone().restore(&ctx);
            let js = Js {
                exports: exports.map_err(|error| Fault::new(error.to_string()))?,
                deadline: self.deadline.clone(),
                ctx,
            };
            work(&js).map_err(|error| self.fault(&js, &error, limit))
        })
    }

    fn fault(&self, js: &Js, error: &rquickjs::Error, limit: Duration) -> Fault {
        if !error.is_exception() {
            return Fault::new(error.to_string());
        }
        let value = js.ctx.catch();
        let timed_out = self.deadline.has_passed();
        self.deadline
            .set_in(self.deadline.time_left().max(OVERTIME));
        // With memory used up, the engine cannot make an error to throw, and throws null. So may an agent.
        let used_up = value.is_null() && peak_memory() > limits::HOST_MEMORY / 2;
        let explained = js.call::<String>("explain", (value,));
        js.ctx.catch();
        let thrown = Thrown::read(&explained.unwrap_or_default());
        self.last_thrown.replace(thrown.clone());

        let fault = thrown.into_fault(&self.importer);
        let is_unexplained = fault.message.is_empty() && fault.kind != FaultKind::Meant;
        let cause = if timed_out {
            Fault::timeout(limit)
        } else if used_up || is_unexplained || fault.message.ends_with("out of memory") {
            Fault::out_of_memory()
        } else {
            return fault;
        };
        Fault {
            file: fault.file,
            line: fault.line,
            ..cause
        }
    }
}

impl<'js> Js<'js> {
    pub fn call<T: FromJs<'js>>(&self, export: &str, args: impl IntoArgs<'js>) -> Result<T> {
        self.exports.get::<_, Function>(export)?.call(args)
    }

    /// Evaluates the module at this path, and gives its exports.
    pub fn import(&self, file: &str) -> Result<Value<'js>> {
        let source = format!("export * as all from {};", serde_json::json!(file));
        let entry = Module::declare(self.ctx.clone(), format!("{OURS}entry"), source)?;
        let (entry, done) = entry.eval()?;
        self.settle(done.into_value())?;
        entry.get("all")
    }

    /// Runs jobs and timers until the value, if it is a promise, has settled. Timers take no real time.
    pub fn settle(&self, value: Value<'js>) -> Result<Value<'js>> {
        let Some(promise) = value.as_promise() else {
            return Ok(value);
        };
        loop {
            self.run_jobs()?;
            if let Some(result) = promise.result() {
                return result;
            }
            if !self.call::<bool>("fireAwaitedTimer", ())? {
                return self.call("neverSettles", ());
            }
        }
    }

    /// Runs what the agent started and did not await.
    pub fn run_leftovers(&self) -> Result<()> {
        self.run_jobs()?;
        while self.call("fireLeftoverTimer", ())? {
            self.run_jobs()?;
        }
        self.call("throwUnhandled", ())
    }

    fn run_jobs(&self) -> Result<()> {
        let drained = self.ctx.drain_jobs();
        if drained.is_err() && self.ctx.has_exception() {
            return Err(rquickjs::Error::Exception);
        }
        if self.deadline.has_passed() {
            Err(Exception::throw_internal(&self.ctx, "interrupted"))
        } else {
            Ok(())
        }
    }
}
