//! What runs the JavaScript: the sandbox, or the user's Node. Both load the same runtime of ours, and
//! the host reaches it through the exports of `host.ts`, which take a text and give one.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use super::importer::Importer;
use crate::agent::host::protocol::{Fault, FaultKind};
use crate::base::Place;

/// One call of an export.
#[derive(Clone, Copy)]
pub struct ExportCall<'c> {
    pub export: &'c str,
    pub argument: &'c str,
    /// Also run what the agent starts and does not await.
    pub leftovers: bool,
    pub limit: Duration,
}

impl<'c> ExportCall<'c> {
    pub fn of(export: &'c str, argument: &'c str, limit: Duration) -> Self {
        ExportCall {
            export,
            argument,
            leftovers: false,
            limit,
        }
    }
}

/// A JavaScript engine that can load an agent and call our runtime's exports.
pub trait Engine {
    /// Handles the `load` request, imports the agent's file, and gives the description of its class as JSON.
    fn load(&mut self, request: &str, file: &Path, limit: Duration) -> Result<String, Fault>;

    /// Calls an export. If that gives a promise, this waits until it has settled.
    fn call(&mut self, call: ExportCall) -> Result<String, Fault>;

    fn importer(&self) -> &Importer;

    /// Whether the runtime exports `takeSnapshot` and `restoreSnapshot`. Only outcomes outside the
    /// sandbox are recorded, so only they need one.
    fn takes_snapshots(&self) -> bool {
        false
    }

    /// How its process ended, once it has.
    fn ending(&self) -> Option<String> {
        None
    }
}

/// What `explain` in `host.ts` says about a value that was thrown.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Thrown {
    #[serde(flatten)]
    fault: Fault,
    /// The error's class.
    pub name: String,
    pub stack: String,
    /// The place of the JSX element that was being used.
    element: Option<ElementPlace>,
    is_meant: bool,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ElementPlace {
    file_name: String,
    line_number: u32,
}

impl Thrown {
    pub fn read(json: &str) -> Thrown {
        serde_json::from_str(json).unwrap_or_default()
    }

    /// The fault, at the innermost line of the user's own.
    pub fn into_fault(self, importer: &Importer) -> Fault {
        let mut imported = importer.0.borrow_mut();
        if let Some(failed_import) = imported.failure_behind(&self.fault.message) {
            return failed_import;
        }
        let mut fault = self.fault;
        if self.is_meant {
            fault.kind = FaultKind::Meant;
        }
        let element = self.element.map(|element| Place {
            file: Path::new(&element.file_name).into(),
            line: element.line_number,
        });
        fault.or_at(imported.modules.place_in(&self.stack).or(element))
    }
}
