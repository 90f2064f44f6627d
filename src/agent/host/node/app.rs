//! The host for an app of the Vercel AI SDK. `assets/hosts/node/app/` is its other end.
//!
//! Node cannot fork, so each play has a process of its own, which loads the app's packages while it waits for that play.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde_json::json;

use super::{NodeEngine, Purpose};
use crate::agent::host::Host;
use crate::agent::host::network::Network;
use crate::agent::host::process::BOOT_PATIENCE;
use crate::agent::host::protocol::{Answer, AppRequest, Fault, HostRequest, Load};
use crate::agent::host::tsx::{
    Engine, ExportCall, Importer, Thrown, add_journal, is_installed, literals_of,
};
use crate::base::Object;
use crate::files::agent::Runtime;
use crate::files::watch::changed_at;

/// An app in a Node process that serves one play.
pub struct NodeApp {
    engine: NodeEngine,
    network: Network,
    file: PathBuf,
    timeout: Duration,
    /// What the packages that were loaded ahead depend on, and when each of those files last changed.
    loaded_ahead: BTreeMap<PathBuf, Option<SystemTime>>,
    started: SystemTime,
    files_told: BTreeSet<PathBuf>,
}

/// What `standing` in `main.ts` reports.
#[derive(Deserialize)]
struct Standing {
    state: Object,
    speaker: Option<String>,
    request: Option<AppRequest>,
    thrown: Option<Thrown>,
    entry_line: Option<u32>,
}

impl NodeApp {
    pub fn start(root: &Path, file: &Path, network: &Network) -> Result<NodeApp, Fault> {
        let started = SystemTime::now();
        let mut app = NodeApp {
            engine: NodeEngine::start(root, network, Purpose::App)?,
            network: network.clone(),
            file: file.to_owned(),
            timeout: BOOT_PATIENCE,
            loaded_ahead: BTreeMap::new(),
            started,
            files_told: BTreeSet::new(),
        };
        app.call("serveApp", "", BOOT_PATIENCE)?;
        // A fault shows again at the load, unless a save has mended it by then.
        let _ = app.link(None);
        let imported = app.engine.importer.0.borrow();
        let is_read_again = |file: &Path| {
            let is_compiled = imported.modules.compiled(&file.to_string_lossy()).is_some();
            is_compiled || file.extension().is_some_and(|end| end == "ts") || file.is_dir()
        };
        let files = imported.finder.looked_at.iter();
        let kept = files.filter(|file| !is_read_again(file));
        app.loaded_ahead = kept.map(|file| (file.clone(), changed_at(file))).collect();
        drop(imported);
        Ok(app)
    }

    fn call(&mut self, export: &str, argument: &str, limit: Duration) -> Result<String, Fault> {
        self.engine.call(ExportCall::of(export, argument, limit))
    }

    /// Compiles the app's modules as they are now and loads their packages, which is not the app's time.
    fn link(&mut self, setup: Option<&str>) -> Result<(), Fault> {
        let entry = json!({"file": self.file, "setup": setup}).to_string();
        self.call("linkApp", &entry, BOOT_PATIENCE).map(drop)
    }

    fn prepare(&mut self, load: &Load) -> Result<(), Fault> {
        let has_changed = |(file, time): (&PathBuf, &Option<SystemTime>)| {
            changed_at(file) != *time || time.is_some_and(|time| time >= self.started)
        };
        if self.loaded_ahead.iter().any(has_changed) || self.engine.ending.is_some() {
            *self = NodeApp::start(&load.root, &load.file, &self.network)?;
        }
        self.timeout = Duration::from_secs_f64(load.timeout);
        self.engine.importer = Importer::new(Runtime::Node);
        let mut imported = self.engine.importer.0.borrow_mut();
        let read_ahead = self.loaded_ahead.keys().cloned();
        imported.finder.looked_at.extend(read_ahead);
        drop(imported);
        self.link(load.app.as_ref().and_then(|app| app.setup.as_deref()))
    }

    /// Lets the app run until it waits for the caller or for a model.
    fn play(&mut self, request: &HostRequest, answer: &mut Answer) -> Result<(), Fault> {
        if let HostRequest::Load(load) = request {
            self.prepare(load)?;
        }
        let played = self.engine.call(ExportCall {
            leftovers: true,
            ..ExportCall::of("play", &json!(request).to_string(), self.timeout)
        });
        if self.engine.ending.is_some() {
            return played.map(drop).map_err(|fault| self.placed(fault, None));
        }
        let standing = self.call("standing", "", self.timeout)?;
        let standing: Standing = serde_json::from_str(&standing)
            .map_err(|error| Fault::new(format!("the app's state cannot be read: {error}")))?;
        answer.state = Some(standing.state);
        answer.speaker = standing.speaker;
        answer.request = standing.request;
        let thrown = standing.thrown;
        let fault = thrown.map(|thrown| thrown.into_fault(&self.engine.importer));
        match fault.or(played.err()) {
            Some(fault) => Err(self.placed(fault, standing.entry_line)),
            None => Ok(()),
        }
    }

    fn placed(&self, fault: Fault, entry_line: Option<u32>) -> Fault {
        match fault.file {
            Some(_) => fault,
            None => fault.at(&self.file, entry_line),
        }
    }

    fn add_files(&mut self, answer: &mut Answer) {
        let mut imported = self.engine.importer.0.borrow_mut();
        let mut files = std::mem::take(&mut imported.finder.looked_at);
        files.extend(
            imported
                .modules
                .all_sites()
                .map(|sites| sites.file.to_path_buf()),
        );
        for file in files {
            let is_module = imported.modules.compiled(&file.to_string_lossy()).is_some();
            if !self.files_told.insert(file.clone()) {
                continue;
            }
            if is_module && !is_installed(&file) {
                answer.literals.extend(literals_of(&file));
            }
            answer.files.push(file);
        }
    }
}

impl Host for NodeApp {
    fn ask(&mut self, request: &HostRequest) -> Answer {
        let mut answer = Answer::default();
        answer.error = self.play(request, &mut answer).err();
        add_journal(&mut self.engine, self.timeout, &mut answer);
        self.add_files(&mut answer);
        answer.exited = self.engine.ending();
        answer
    }

    fn is_alive(&self) -> bool {
        self.engine.ending.is_none()
    }
}
