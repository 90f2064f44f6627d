//! The host for `agent.tsx`. oxc compiles the user's files, an engine runs them with the runtime in
//! `assets/hosts/tsx/` behind `@pinecall/agents`, and the view's tree comes back here to become text.

mod classes;
mod compile;
mod conditions;
mod engine;
mod field_types;
mod importer;
mod imports;
mod installed;
mod landmarks;
mod literals;
mod locale;
mod modules;
mod outline;
pub mod outside;
mod reads;
mod resolve;
mod sandbox;
mod schema;
mod settings;
mod sites;
mod slot;
mod stand_in;
mod text;
mod tree;

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::compile::strip_types;
pub use self::engine::{Engine, ExportCall, Thrown};
use self::importer::at_import;
pub use self::importer::{Import, Importer, cannot_import, our_javascript};
pub use self::installed::{is_installed, package_folder, package_name};
pub use self::literals::literals_of;
pub use self::reads::names_read;
pub use self::sandbox::{PackageCache, Sandbox};
pub use self::stand_in::for_zod as stand_in_for_zod;
use super::protocol::{Answer, Fault, FaultKind, HostBlocks, HostRequest, Load, Notice};
use super::{Host, gates};
use crate::base::{Rule, limits};
use crate::timeline::Description;

/// What is allowed for tidying up, once the time for an answer may be spent.
const OVERTIME: Duration = Duration::from_millis(200);

/// The host of a TSX agent, on the engine `E`.
pub struct TsxHost<E> {
    engine: E,
    timeout: Duration,
    agent_file: PathBuf,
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
    #[serde(flatten)]
    fault: Fault,
    stack: String,
    /// The module, the specifier and the name, if it is about an import.
    import: Option<(String, String, String)>,
}

impl<E: Engine> Host for TsxHost<E> {
    fn ask(&mut self, request: &HostRequest) -> Answer {
        let mut answer = Answer::default();
        answer.error = self.handle(request, &mut answer).err();
        let is_unloaded = matches!(request, HostRequest::Load(_)) && answer.error.is_some();
        if may_change_state(request) && !is_unloaded {
            let outcome = self.add_state(&mut answer);
            answer.error = answer.error.or(outcome.err());
        }
        add_journal(&mut self.engine, self.timeout, &mut answer);
        self.add_files(&mut answer);
        answer.exited = self.engine.ending();
        answer
    }

    fn is_alive(&self) -> bool {
        self.engine.ending().is_none()
    }
}

impl<E: Engine> TsxHost<E> {
    pub fn new(engine: E) -> Self {
        TsxHost {
            engine,
            timeout: Duration::from_secs_f64(limits::ANSWER_SECONDS),
            agent_file: PathBuf::new(),
        }
    }

    fn call(&mut self, export: &str, argument: &str) -> Result<String, Fault> {
        self.engine
            .call(ExportCall::of(export, argument, self.timeout))
    }

    fn handle(&mut self, request: &HostRequest, answer: &mut Answer) -> Result<(), Fault> {
        let json = serde_json::to_string(request).map_err(|error| Fault::new(error.to_string()))?;
        match request {
            HostRequest::Load(load) => {
                answer.agent = Some(Box::new(self.load(load, &json)?));
                return Ok(());
            }
            HostRequest::Restore {
                snapshot: Some(snapshot),
                ..
            } if self.engine.takes_snapshots() => {
                return self.call("restoreSnapshot", snapshot).map(drop);
            }
            HostRequest::Types => {
                let finder = &mut self.engine.importer().0.borrow_mut().finder;
                answer.types = field_types::field_types(&self.agent_file, finder);
                return Ok(());
            }
            HostRequest::Suppose(supposed) => {
                self.timeout = Duration::from_secs_f64(supposed.timeout)
            }
            _ => {}
        }
        let runs_code = matches!(
            request,
            HostRequest::Tool { .. } | HostRequest::Hook(_) | HostRequest::Wait { .. }
        );
        let result = self.engine.call(ExportCall {
            leftovers: runs_code,
            ..ExportCall::of("handle", &json, self.timeout)
        })?;
        match request {
            HostRequest::Tool { .. } => answer.result = parsed(&result)?,
            HostRequest::Render(_) => self.render(answer)?,
            HostRequest::Gates { tools } => {
                answer.gates =
                    gates::evaluate(tools, |name| parsed(&self.call("gateAgrees", name)?));
            }
            _ => {}
        }
        Ok(())
    }

    fn load(&mut self, load: &Load, request: &str) -> Result<Description, Fault> {
        self.timeout = Duration::from_secs_f64(load.timeout);
        self.agent_file.clone_from(&load.file);
        self.engine.importer().0.borrow_mut().earlier_texts = load.earlier_texts.clone();
        self.engine.importer().0.borrow_mut().finder.bounds = load.bounds.clone();
        let json = self.engine.load(request, &load.file, self.timeout)?;
        let modules = &self.engine.importer().0.borrow().modules;
        Ok(Description {
            view_lines: modules.view_lines(),
            inline_view: modules.inline_view(),
            ..parsed(&json)?
        })
    }

    fn render(&mut self, answer: &mut Answer) -> Result<(), Fault> {
        answer.stage = Some(self.call("stage", "")?);
        answer.channel_rules = Some(parsed(&self.call("channelRules", "")?)?);
        let tokens = parsed(&self.call("viewTree", "")?)?;
        let view = text::render(tokens, &self.engine.importer().0.borrow().modules)?;
        answer.blocks = Some(Box::new(HostBlocks {
            view,
            ..HostBlocks::default()
        }));
        Ok(())
    }

    fn add_state(&mut self, answer: &mut Answer) -> Result<(), Fault> {
        let error = answer.error.as_ref();
        let timed_out = error.is_some_and(|fault| fault.kind == FaultKind::Timeout);
        let limit = if timed_out { OVERTIME } else { self.timeout };
        answer.state = Some(parsed(&self.engine.call(ExportCall::of(
            "stateJson",
            "",
            limit,
        ))?)?);
        if self.engine.takes_snapshots() {
            answer.snapshot = Some(self.call("takeSnapshot", "")?);
        }
        Ok(())
    }

    fn add_files(&mut self, answer: &mut Answer) {
        let mut imported = self.engine.importer().0.borrow_mut();
        for file in std::mem::take(&mut imported.finder.looked_at) {
            if imported.modules.is_view(&file) {
                answer.views.push(file);
            } else {
                answer.files.push(file);
            }
        }
    }
}

/// Ends a request, and adds what was printed, done and noticed in it.
pub fn add_journal(engine: &mut impl Engine, limit: Duration, answer: &mut Answer) {
    let json = engine.call(ExportCall::of("finish", "", limit));
    let journal: Journal = json.and_then(|json| parsed(&json)).unwrap_or_default();
    answer.printed = journal.printed;
    answer.log = journal.log;
    answer.collapse = journal.collapse;
    answer.assigned = journal.assigned;
    let modules = &engine.importer().0.borrow().modules;
    for notice in journal.notices {
        let mut fault = notice.fault;
        if let Some((base, specifier, name)) = notice.import {
            fault = at_import(&base, &specifier, &name, fault.message);
        } else {
            fault = fault.or_at(modules.place_in(&notice.stack));
        }
        let rule = notice.rule;
        answer.notices.push(Notice { rule, fault });
    }
}

fn may_change_state(request: &HostRequest) -> bool {
    matches!(
        request,
        HostRequest::Load(_)
            | HostRequest::Wait { .. }
            | HostRequest::Hook(_)
            | HostRequest::Tool { .. }
            | HostRequest::Set { .. }
            | HostRequest::Restore { .. }
    )
}

fn parsed<T: DeserializeOwned>(json: &str) -> Result<T, Fault> {
    serde_json::from_str(json).map_err(|error| {
        Fault::new(format!(
            "the agent declares something that cannot be read: {error}"
        ))
    })
}
