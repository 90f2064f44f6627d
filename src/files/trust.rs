//! Whether the workbench may run a project's code.
//!
//! The answers live in the user's own config folder, so that a cloned project cannot answer for itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::read::{json_problem, read_text};
use super::save::save;
use crate::base::{Problem, limits};

/// How much of a project's code may run outside a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    /// None of it, not even what runs when a file is loaded.
    NotAsked,
    /// Its files load and its views render, but no hook or tool runs. It is stored as `false`.
    OnlyRender,
    /// Stored as `true`.
    Run,
}

type Answers = BTreeMap<String, bool>;

fn file() -> Result<PathBuf, Problem> {
    let folders = etcetera::choose_base_strategy()
        .map_err(|_| Problem::usage("there is no home folder to keep the answer in"))?;
    Ok(folders.config_dir().join("cutline/projects.json"))
}

fn answers(file: &Path) -> Result<Answers, Problem> {
    if !file.exists() {
        return Ok(Answers::new());
    }
    serde_json::from_str(&read_text(file, limits::SOURCE)?)
        .map_err(|error| json_problem(file, &error))
}

pub fn answer_for(project: &Path) -> Permission {
    // A file that cannot be read has no answer, so the user is asked.
    let answers = file().and_then(|file| answers(&file)).unwrap_or_default();
    match answers.get(project.to_string_lossy().as_ref()) {
        Some(true) => Permission::Run,
        Some(false) => Permission::OnlyRender,
        None => Permission::NotAsked,
    }
}

pub fn keep_answer(project: &Path, may_run: bool) -> Result<(), Problem> {
    let file = file()?;
    let mut answers = answers(&file)?;
    answers.insert(project.to_string_lossy().into_owned(), may_run);
    save(&file, &format!("{:#}\n", serde_json::json!(answers)))
}
