//! Runs `agent.tsx` on oxc and QuickJS, with the runtime in `assets/hosts/tsx/` behind `@pinecall/agents`.

mod classes;
mod compile;
mod engine;
mod imports;
mod landmarks;
mod modules;
mod native;
mod schema;
mod sites;
mod slot;
mod stand_in;
mod text;

use std::time::Duration;

use rquickjs::{Module, Value};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::compile::strip_types;
use self::engine::{Engine, OVERTIME};
use super::protocol::{Answer, Description, Fault, FaultKind, HostBlocks, Load, Notice, Request};
use super::{Host, gates};
use crate::base::Rule;

pub struct TsxHost {
    engine: Result<Engine, Fault>,
}

/// What `finish` in `host.ts` reports.
#[derive(Default, Deserialize)]
struct Journal {
    printed: Vec<String>,
    log: Vec<String>,
    notices: Vec<JournalNotice>,
    collapse: Option<String>,
    assigned: Vec<String>,
}

#[derive(Deserialize)]
struct JournalNotice {
    rule: Rule,
    message: String,
    stack: String,
}

impl Default for TsxHost {
    fn default() -> Self {
        TsxHost {
            engine: Engine::new()
                .map_err(|error| Fault::new(format!("QuickJS did not start: {error}"))),
        }
    }
}

impl Host for TsxHost {
    fn ask(&mut self, request: &Request) -> Answer {
        let engine = match &mut self.engine {
            Ok(engine) => engine,
            Err(fault) => return fault.clone().into(),
        };
        if let Request::Load(load) = request {
            engine.timeout = Duration::from_secs_f64(load.timeout);
        }
        let mut answer = Answer::default();
        answer.error = handle(engine, request, &mut answer).err();

        let changes_state = !matches!(
            request,
            Request::Turn { .. }
                | Request::Recall { .. }
                | Request::Search { .. }
                | Request::Channel { .. }
                | Request::Claim { .. }
                | Request::Render(_)
                | Request::Gates { .. }
        );
        let is_unloaded = matches!(request, Request::Load(_)) && answer.error.is_some();
        let timed_out = answer
            .error
            .as_ref()
            .is_some_and(|fault| fault.kind == FaultKind::Timeout);
        if changes_state && !is_unloaded {
            let limit = if timed_out { OVERTIME } else { engine.timeout };
            match engine
                .run_within(limit, |js| js.call::<String>("stateJson", ()))
                .and_then(|json| parsed(&json))
            {
                Ok(state) => answer.state = Some(state),
                Err(fault) => answer.error = answer.error.or(Some(fault)),
            }
        }
        finish(engine, answer)
    }
}

fn handle(engine: &Engine, request: &Request, answer: &mut Answer) -> Result<(), Fault> {
    let json = serde_json::to_string(request).map_err(|error| Fault::new(error.to_string()))?;
    let result = engine.run(|js| {
        let result = js.settle::<Value>(js.call("handle", (json,))?)?;
        if matches!(
            request,
            Request::Tool { .. } | Request::Hook(_) | Request::Wait { .. }
        ) {
            js.run_leftovers()?;
        }
        result
            .as_string()
            .map(rquickjs::String::to_string)
            .transpose()
    })?;
    match request {
        Request::Load(load) => answer.agent = Some(Box::new(load_agent(engine, load)?)),
        Request::Tool { .. } => answer.result = parsed(&result.unwrap_or_default())?,
        Request::Render(_) => render(engine, answer)?,
        Request::Gates { tools } => {
            answer.gates = gates::evaluate(tools, |name| {
                engine.run(|js| js.call("gateAgrees", (name,)))
            });
        }
        _ => {}
    }
    Ok(())
}

fn load_agent(engine: &Engine, load: &Load) -> Result<Description, Fault> {
    let json = engine.run(|js| {
        let source = format!("export * as agent from {};", serde_json::json!(load.file));
        let (entry, done) = Module::declare(js.ctx.clone(), "cutline:entry", source)?.eval()?;
        js.settle::<Value>(done.into_value())?;
        js.call::<String>("instantiate", (entry.get::<_, Value>("agent")?,))
    })?;
    let mut description: Description = parsed(&json)?;
    description.view_lines = engine.importer.0.borrow().modules.view_lines();
    Ok(description)
}

fn render(engine: &Engine, answer: &mut Answer) -> Result<(), Fault> {
    answer.stage = Some(engine.run(|js| js.call("stage", ()))?);
    let rules: String = engine.run(|js| js.call("channelRules", ()))?;
    answer.channel_rules = Some(parsed(&rules)?);
    // A copy, as the view may import while it renders.
    let modules = engine.importer.0.borrow().modules.clone();
    let view =
        engine.run(|js| text::render(&js.ctx, js.call("viewTree", ())?, &modules, js.deadline))?;
    answer.blocks = Some(Box::new(HostBlocks {
        view,
        ..HostBlocks::default()
    }));
    Ok(())
}

fn finish(engine: &Engine, answer: Answer) -> Answer {
    let journal = engine
        .run(|js| js.call::<String>("finish", ()))
        .and_then(|json| parsed(&json));
    let Journal {
        printed,
        log,
        notices,
        collapse,
        assigned,
    } = journal.unwrap_or_default();
    let mut imported = engine.importer.0.borrow_mut();
    let notices = notices.into_iter().map(
        |JournalNotice {
             rule,
             message,
             stack,
         }| {
            let fault = Fault::new(message);
            let fault = imported
                .modules
                .place_in(&stack)
                .map_or(fault.clone(), |at| fault.at(&at.file, Some(at.line)));
            Notice { rule, fault }
        },
    );
    let notices = notices.collect();
    Answer {
        printed,
        log,
        notices,
        collapse,
        assigned,
        files: std::mem::take(&mut imported.files),
        ..answer
    }
}

fn parsed<T: DeserializeOwned>(json: &str) -> Result<T, Fault> {
    serde_json::from_str(json).map_err(|error| {
        Fault::new(format!(
            "the agent declares something that cannot be read: {error}"
        ))
    })
}
