//! What the sandbox has learned of the packages that an agent imports.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::cache::PackageCache;

/// What is known about packages. It outlasts one attempt to load the agent.
#[derive(Default)]
pub struct Packages {
    pub cache: PackageCache,
    /// By folder: the packages that threw when the agent's top-level code used them, and what they threw.
    pub set_aside: BTreeMap<String, String>,
    /// The folder of the project's zod, once that has been imported.
    pub zod: Option<String>,
    /// The project's folder, where a package such as dotenv would look for `.env`.
    pub root: PathBuf,
}
