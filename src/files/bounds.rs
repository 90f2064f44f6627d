//! Which files a sandboxed agent may name. A project may be a stranger's, and what it names ends up in a prompt.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::config;

/// The nearest of each marks a folder of the project, where there is no repository to do so.
const MARKERS: [&str; 3] = [config::FILE_NAME, "package.json", "tsconfig.json"];

pub const OUTSIDE: &str = "it is outside the project and its git repository";

/// The folders and files that knowledge pages and imports must lie in, with their links resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds(Vec<PathBuf>);

impl Bounds {
    /// The project with this root, and its git repository.
    pub fn around(root: &Path) -> Bounds {
        // Dotfiles in git or a stray package.json do not make a project of all that a user has.
        let shared = [std::env::home_dir(), Some(std::env::temp_dir())];
        let shared = shared.map(|folder| folder?.canonicalize().ok());
        let is_shared = |folder: &Path| shared.iter().flatten().any(|own| own.starts_with(folder));
        let above = || root.ancestors().take_while(|folder| !is_shared(folder));

        let mut folders = vec![root];
        for marker in MARKERS {
            folders.extend(above().find(|folder| folder.join(marker).is_file()));
        }
        // A submodule's `.git` is a file, and the repository goes on above it.
        for folder in above().filter(|folder| folder.join(".git").exists()) {
            folders.push(folder);
            if folder.join(".git").is_dir() {
                break;
            }
        }
        let outermost = folders.into_iter().min().unwrap_or(root);
        Bounds(vec![outermost.to_owned()])
    }

    pub fn add(&mut self, real_path: PathBuf) {
        if !self.0.contains(&real_path) {
            self.0.push(real_path);
        }
    }

    /// These bounds, and the places that stand for them in a copy of the project.
    pub fn with_copy(&self, copy_of: impl Fn(&Path) -> PathBuf) -> Bounds {
        let copies = self.0.iter().map(|path| copy_of(path));
        Bounds(self.0.iter().cloned().chain(copies).collect())
    }

    /// Whether the file, or what it links to, is outside. One that is not there is for its reader to report.
    pub fn exclude(&self, file: &Path) -> bool {
        file.canonicalize().is_ok_and(|real| !self.hold(&real))
    }

    /// Git's own folder is no part of a project: in CI it holds the token of the checkout.
    pub fn hold(&self, real_path: &Path) -> bool {
        let mut within = self.0.iter().flat_map(|path| real_path.strip_prefix(path));
        within.any(|rest| rest.iter().all(|name| name != ".git"))
    }
}
