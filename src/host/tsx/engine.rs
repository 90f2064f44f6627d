//! QuickJS with our runtime loaded: its limits, its event loop, and its exceptions as faults.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rquickjs::function::IntoArgs;
use rquickjs::{
    Context, Ctx, Exception, FromJs, Function, Object, Persistent, Result, Runtime, Value,
};
use serde::Deserialize;

use super::modules::Importer;
use super::native;
use crate::base::limits;
use crate::host::memory::peak_memory;
use crate::host::protocol::{Fault, FaultKind};

/// Deep enough for any honest recursion, and well inside the stack that hosts run on.
const STACK_BYTES: usize = 8 * limits::MB;

/// What is allowed for tidying up, once the time for an answer may be spent.
pub const OVERTIME: Duration = Duration::from_millis(200);

pub struct Engine {
    // Declared first, as it must be dropped before its runtime.
    exports: Persistent<Object<'static>>,
    context: Context,
    deadline: Rc<Cell<Instant>>,
    pub importer: Importer,
    pub timeout: Duration,
}

/// The exports of `host.ts`, inside one request.
pub struct Js<'js> {
    pub ctx: Ctx<'js>,
    pub deadline: Instant,
    exports: Object<'js>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Thrown {
    #[serde(flatten)]
    fault: Fault,
    stack: String,
    is_meant: bool,
}

impl Engine {
    pub fn new() -> Result<Engine> {
        let runtime = Runtime::new()?;
        runtime.set_memory_limit(limits::HOST_MEMORY);
        runtime.set_max_stack_size(STACK_BYTES);
        // Start-up makes no garbage worth a collection.
        runtime.set_gc_threshold(4 * limits::MB);
        runtime.set_host_promise_rejection_tracker(Some(Box::new(native::on_rejection)));
        let importer = Importer::default();
        runtime.set_loader(importer.clone(), importer.clone());
        let context = Context::full(&runtime)?;
        let exports = context.with(|ctx| -> Result<_> {
            native::install(&ctx, importer.clone())?;
            Ok(Persistent::save(
                &ctx,
                native::evaluate_ours(&ctx, "host.ts")?,
            ))
        })?;
        let deadline = Rc::new(Cell::new(Instant::now()));
        let watched = deadline.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || Instant::now() > watched.get())));
        Ok(Engine {
            exports,
            context,
            deadline,
            importer,
            timeout: Duration::from_secs_f64(limits::ANSWER_SECONDS),
        })
    }

    /// Runs the agent's code within the time limit.
    pub fn run<T>(
        &self,
        work: impl for<'js> FnOnce(&Js<'js>) -> Result<T>,
    ) -> std::result::Result<T, Fault> {
        self.run_within(self.timeout, work)
    }

    pub fn run_within<T>(
        &self,
        limit: Duration,
        work: impl for<'js> FnOnce(&Js<'js>) -> Result<T>,
    ) -> std::result::Result<T, Fault> {
        self.deadline.set(Instant::now() + limit);
        self.importer.0.borrow_mut().fault = None;
        self.context.with(|ctx| {
            let exports = self
                .exports
                .clone()
                .restore(&ctx)
                .map_err(|error| Fault::new(error.to_string()))?;
            let js = Js {
                ctx,
                exports,
                deadline: self.deadline.get(),
            };
            work(&js).map_err(|error| self.fault(&js, &error))
        })
    }

    fn fault(&self, js: &Js, error: &rquickjs::Error) -> Fault {
        if !error.is_exception() {
            return Fault::new(error.to_string());
        }
        let value = js.ctx.catch();
        let timed_out = Instant::now() > js.deadline;
        self.deadline.set(Instant::now() + OVERTIME);
        // With memory used up, the engine cannot make an error to throw, and throws null. So may an agent.
        let used_up = value.is_null() && peak_memory() > limits::HOST_MEMORY / 2;
        let explained = js
            .call::<String>("explain", (value,))
            .ok()
            .and_then(|json| serde_json::from_str(&json).ok());
        js.ctx.catch();
        let Thrown {
            mut fault,
            stack,
            is_meant,
        } = explained.unwrap_or_default();
        let mut imported = self.importer.0.borrow_mut();
        if let Some(failed_import) = imported
            .fault
            .take()
            .or_else(|| imported.missing_export(&fault.message))
        {
            return failed_import;
        }
        if let Some(place) = imported
            .modules
            .place_in(&stack)
            .filter(|_| fault.file.is_none())
        {
            fault = fault.at(&place.file, Some(place.line));
        }
        if timed_out {
            return Fault {
                file: fault.file,
                line: fault.line,
                ..Fault::timeout(self.timeout)
            };
        }
        if used_up
            || fault.message.is_empty() && !is_meant
            || fault.message.ends_with("out of memory")
        {
            return Fault {
                file: fault.file,
                line: fault.line,
                ..Fault::out_of_memory()
            };
        }
        Fault {
            kind: if is_meant {
                FaultKind::Meant
            } else {
                FaultKind::Broken
            },
            ..fault
        }
    }
}

impl<'js> Js<'js> {
    pub fn call<T: FromJs<'js>>(&self, export: &str, args: impl IntoArgs<'js>) -> Result<T> {
        self.exports.get::<_, Function>(export)?.call(args)
    }

    /// Runs jobs and timers until the value, if it is a promise, has settled. Timers take no real time.
    pub fn settle<T: FromJs<'js>>(&self, value: Value<'js>) -> Result<T> {
        let Some(promise) = value.as_promise() else {
            return value.get();
        };
        loop {
            self.run_jobs()?;
            if let Some(result) = promise.result() {
                return result;
            }
            if !self.call::<bool>("fireAwaitedTimer", ())? {
                let message = "it awaits a promise that never settles, or not within its timeout";
                return Err(Exception::throw_type(&self.ctx, message));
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
        if Instant::now() > self.deadline {
            Err(Exception::throw_internal(&self.ctx, "interrupted"))
        } else {
            Ok(())
        }
    }
}
