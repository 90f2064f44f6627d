//! How much of a project's code the user lets run.
//!
//! The answers live in the user's own config folder, so that a cloned project cannot answer for itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::agent::AgentFile;
use super::config::Config;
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
    /// All of it, with no network. It is stored as `true`.
    Run,
    /// The workbench also gives it the network and the real keys.
    RunWithNetwork,
}

impl Permission {
    pub fn runs_tools(self) -> bool {
        matches!(self, Permission::Run | Permission::RunWithNetwork)
    }
}

/// An answer as `projects.json` has it.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "an answer is true, false or {\"network\": true}"
)]
enum Stored {
    MayRun(bool),
    Runs { network: bool },
}

type Answers = BTreeMap<String, Stored>;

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

/// A file that cannot be read is a problem, as it may hold a no.
pub fn answer_for(project: &Path) -> Result<Permission, Problem> {
    let answers = file().map_or(Ok(Answers::new()), |file| answers(&file))?;
    Ok(match answers.get(project.to_string_lossy().as_ref()) {
        Some(Stored::Runs { network: true }) => Permission::RunWithNetwork,
        Some(Stored::MayRun(true) | Stored::Runs { .. }) => Permission::Run,
        Some(Stored::MayRun(false)) => Permission::OnlyRender,
        None => Permission::NotAsked,
    })
}

pub fn keep_answer(project: &Path, permission: Permission) -> Result<(), Problem> {
    let file = file()?;
    let mut answers = answers(&file)?;
    let stored = match permission {
        Permission::RunWithNetwork => Stored::Runs { network: true },
        other => Stored::MayRun(other.runs_tools()),
    };
    answers.insert(project.to_string_lossy().into_owned(), stored);
    save(&file, &format!("{:#}\n", serde_json::json!(answers)))
}

/// Why an agent that its project puts on Node is not run.
pub fn node_not_allowed(agent: &AgentFile) -> Problem {
    if agent.app.is_some() {
        let message =
            "this app would run on Node, outside the sandbox, and you have not allowed that";
        return Problem::usage(message).at(&agent.file, None);
    }
    let message = "`runtime = \"node\"` would run this project's code outside the sandbox, and you have not allowed that";
    let settings = Config::candidates(agent.folder()).pop();
    Problem::usage(message).at(settings.as_ref().unwrap_or(&agent.file), None)
}
