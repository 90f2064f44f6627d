//! The engine behind `--node` and of apps: the user's own Node, with the user's rights.
//!
//! We find and compile the user's files and turn the view into text, as for the sandbox. Node only runs
//! the JavaScript and loads packages. While it works on a call of ours, it asks us for what it needs.

mod app;
mod process;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

pub use self::app::NodeApp;
use self::process::NodeProcess;
use super::network::Network;
use super::process::BOOT_PATIENCE;
use super::protocol::Fault;
use super::tsx::{
    Engine, ExportCall, Import, Importer, Thrown, cannot_import, is_installed, package_folder,
    package_name, stand_in_for_zod,
};
use super::wire::NoAnswer;
use crate::base::{limits, words};
use crate::files::agent::Runtime;
use crate::files::read::read_text;

const WITHOUT_NODE: &str = "without --node, and without `runtime = \"node\"` in cutline.toml, the agent runs in the sandbox and needs no Node";
const WITHOUT_BUNDLER: &str = "if only a bundler can load that package, open the file that exports the agent, \
                               or name a function that builds it: `setup = \"FILE:FUNCTION\"` under [app] in cutline.toml";

/// Runs a TSX agent's or an app's JavaScript in a Node process.
pub struct NodeEngine {
    process: NodeProcess,
    importer: Importer,
    /// The project's root. Data files below it are watched.
    root: PathBuf,
    purpose: Purpose,
    ending: Option<String>,
}

/// Whose code a Node runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Pinecall,
    App,
}

/// What `boot.ts` and `main.ts` send. The first two end a call, and each of the others gets a reply.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum NodeMessage {
    Returned(String),
    Threw(String),
    Resolve {
        base: String,
        specifier: String,
    },
    Source(String),
    PackageFailed {
        base: String,
        specifier: String,
        why: String,
    },
    ClassFacts(usize),
    Folded(String),
    Read(Vec<PathBuf>),
}

impl NodeEngine {
    /// Starts Node in the project's root, and waits until our runtime has loaded.
    pub fn start(root: &Path, network: &Network, purpose: Purpose) -> Result<NodeEngine, Fault> {
        let process = NodeProcess::start(root, network).map_err(|fault| match purpose {
            Purpose::Pinecall => fault.hint(WITHOUT_NODE),
            Purpose::App => fault,
        })?;
        let mut node = NodeEngine {
            process,
            purpose,
            importer: Importer::new(Runtime::Node),
            root: root.to_owned(),
            ending: None,
        };
        node.serve_until_done(BOOT_PATIENCE)?;
        Ok(node)
    }

    fn serve_until_done(&mut self, limit: Duration) -> Result<String, Fault> {
        let deadline = Instant::now() + limit;
        loop {
            let line = match self.process.receive(deadline) {
                Ok(line) => line,
                Err(NoAnswer::TimedOut) => return Err(self.stop_for_time(limit)),
                Err(_) => return Err(self.note_ending()),
            };
            let reply = match serde_json::from_str(&line) {
                Ok(NodeMessage::Returned(text)) => return Ok(text),
                Ok(NodeMessage::Threw(json)) => {
                    return Err(Thrown::read(&json).into_fault(&self.importer));
                }
                Ok(question) => self.answer(question),
                Err(_) => return Err(self.note_ending()),
            };
            let reply = reply.unwrap_or_else(|fault| {
                let refusal = json!({"refused": fault.message});
                self.importer.0.borrow_mut().fault.get_or_insert(fault);
                refusal
            });
            self.process.send(&reply);
        }
    }

    fn answer(&self, question: NodeMessage) -> Result<Value, Fault> {
        Ok(match question {
            NodeMessage::Resolve { base, specifier } => self.resolve(&base, &specifier)?,
            NodeMessage::Source(name) => {
                json!({"code": self.importer.0.borrow_mut().javascript(&name)?})
            }
            NodeMessage::PackageFailed {
                base,
                specifier,
                why,
            } => {
                let fault = cannot_import(&base, &specifier, &why);
                let needs_a_bundler =
                    self.purpose == Purpose::App && why.contains("ERR_MODULE_NOT_FOUND");
                return Err(if needs_a_bundler {
                    fault.hint(WITHOUT_BUNDLER)
                } else {
                    fault
                });
            }
            NodeMessage::ClassFacts(id) => {
                json!(json!(self.importer.0.borrow().classes.get(id)).to_string())
            }
            NodeMessage::Folded(text) => json!(words::folded(&text)),
            NodeMessage::Read(files) => {
                let is_own = |file: &PathBuf| file.starts_with(&self.root) && !is_installed(file);
                let looked_at = &mut self.importer.0.borrow_mut().finder.looked_at;
                looked_at.extend(files.into_iter().filter(is_own));
                Value::Null
            }
            NodeMessage::Returned(_) | NodeMessage::Threw(_) => Value::Null,
        })
    }

    fn resolve(&self, base: &str, specifier: &str) -> Result<Value, Fault> {
        let mut imported = self.importer.0.borrow_mut();
        // It throws unless a bundler has replaced it, and Next.js needs it not to be installed.
        if specifier == "server-only" {
            return Ok(json!({"module": imported.make_up(base, String::new())}));
        }
        let package = match imported.resolve(base, specifier)? {
            Import::Module(name) => return Ok(json!({"module": name})),
            Import::Package(name) if builds_on_the_sdk(&name) => {
                return Ok(json!({"module": name}));
            }
            Import::Package(name) => file_url(Path::new(&name)),
            Import::CommonJs(path) => file_url(&path),
            Import::Builtin(name) => name,
            Import::Missing { .. }
                if package_name(specifier) == "zod" && self.purpose == Purpose::Pinecall =>
            {
                let source = stand_in_for_zod(&imported.names(base, specifier));
                return Ok(json!({"module": imported.make_up(base, source)}));
            }
            Import::Missing { why } => {
                let hint = "install the project's packages, as with `npm install`";
                return Err(cannot_import(base, specifier, why).hint(hint));
            }
        };
        Ok(json!({"package": package, "names": imported.names(base, specifier)}))
    }

    /// Node cannot be stopped and go on, so a time limit ends it.
    fn stop_for_time(&mut self, limit: Duration) -> Fault {
        let stack = self.process.interrupt();
        self.ending = Some(self.process.end());
        Fault::timeout(limit).or_at(self.importer.0.borrow().modules.place_in(&stack))
    }

    fn note_ending(&mut self) -> Fault {
        self.process.finish_printing();
        let how = self.ending.insert(self.process.end());
        Fault::new(format!("the agent's process ended with {how}"))
    }
}

impl Engine for NodeEngine {
    fn load(&mut self, request: &str, file: &Path, limit: Duration) -> Result<String, Fault> {
        self.call(ExportCall::of("handle", request, limit))?;
        self.call(ExportCall::of(
            "importAgent",
            &file.to_string_lossy(),
            limit,
        ))
    }

    fn call(&mut self, call: ExportCall) -> Result<String, Fault> {
        if self.ending.is_some() {
            return Err(Fault::new("the agent's process has ended"));
        }
        self.importer.0.borrow_mut().fault = None;
        self.process.send(&json!({
            "export": call.export,
            "argument": call.argument,
            "leftovers": call.leftovers,
        }));
        self.serve_until_done(call.limit)
    }

    fn importer(&self) -> &Importer {
        &self.importer
    }

    fn takes_snapshots(&self) -> bool {
        true
    }

    fn ending(&self) -> Option<String> {
        self.ending.clone()
    }
}

/// Such a package must get our SDK in place of Pinecall's, so we link it as we do the user's files.
fn builds_on_the_sdk(module: &str) -> bool {
    let Some(folder) = package_folder(module) else {
        return false;
    };
    let manifest = read_text(&Path::new(folder).join("package.json"), limits::SOURCE);
    let manifest = manifest.unwrap_or_default();
    manifest.contains("\"@pinecall/agents\"") || manifest.contains("\"pinecall\":")
}

fn file_url(path: &Path) -> String {
    Url::from_file_path(path)
        .map(String::from)
        .unwrap_or_default()
}
