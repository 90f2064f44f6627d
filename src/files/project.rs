//! Finds agents, calls and goldens in each of Pinecall's project layouts. Nothing is run.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::agent::{AgentFile, no_agent};
use super::app;
use super::walk::{files_below, holds_packages};
use crate::base::{Problem, words};
use crate::files::call_file::CallFile;
use crate::script::Script;

const SIGNS_OF_AN_APP: [&str; 7] = [
    "main.py",
    "app.py",
    "bot.py",
    "pyproject.toml",
    "requirements.txt",
    "langgraph.json",
    "package.json",
];
const IMPORTED: &str = "imported";

/// One call, or one case of a golden.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallRef {
    pub path: PathBuf,
    pub case: usize,
}

impl CallRef {
    /// A golden's own name, or else the file's without its ending.
    pub fn name(&self, script: Option<&Script>) -> String {
        match script.and_then(|script| script.origin.golden.as_ref()) {
            Some(golden) => golden.name.clone(),
            None => self
                .path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        }
    }
}

/// The agent at the path, or every agent below it.
pub fn agents_at(path: &Path) -> Result<Vec<AgentFile>, Problem> {
    if !path.is_dir() {
        return AgentFile::at(path).map(|agent| vec![agent]);
    }
    app::configured_entry(path)?;
    let agents = agents_below(path, None);
    if agents.is_empty() {
        Err(no_agent(path))
    } else {
        Ok(agents)
    }
}

/// The agent at the path, or the only one below it.
pub fn one_agent(path: &Path) -> Result<AgentFile, Problem> {
    if let Ok(agent) = AgentFile::at(path) {
        return Ok(agent);
    }
    let mut agents = agents_at(path)?;
    if agents.len() > 1 {
        let folders: Vec<_> = agents
            .iter()
            .take(8)
            .map(|agent| words::shown_path(agent.folder()))
            .collect();
        let several = Problem::bad_file(
            path,
            None,
            format!("there are {} agents below this folder", agents.len()),
        );
        return Err(several.hint(format!("name one: {}", folders.join(", "))));
    }
    Ok(agents.remove(0))
}

pub fn agents_below(folder: &Path, depth: Option<usize>) -> Vec<AgentFile> {
    let mut agents: Vec<AgentFile> = Vec::new();
    let found = files_below(folder, depth)
        .into_iter()
        .filter(|path| path.file_stem().is_some_and(|stem| stem == "agent"));
    for agent in found.filter_map(|file| AgentFile::in_folder(file.parent()?)) {
        // The oldest layout keeps a view in `views/agent.tsx`.
        if agent.slug != "views" && !agents.contains(&agent) {
            agents.push(agent);
        }
    }
    // An app's entry may have any name.
    let own = AgentFile::in_folder(folder).filter(|own| !agents.contains(own));
    // On Node, an app's `agent.ts` is mostly a part of the route that stands for its project.
    if let Some(route) = own.as_ref().filter(|own| own.is_an_app_on_node()) {
        let has_calls = |agent: &AgentFile| agent.folder().join("calls").is_dir();
        agents.retain(|agent| agent.root != route.root || agent.app.is_none() || has_calls(agent));
    }
    agents.splice(..0, own);
    agents
}

/// The apps in a project's subfolders, such as `server/bot.py`. Only the workbench looks for them, as it asks before
/// it runs one.
pub fn apps_below(folder: &Path, depth: usize) -> Vec<AgentFile> {
    let is_a_sign = |file: &PathBuf| SIGNS_OF_AN_APP.iter().any(|name| file.ends_with(name));
    let signs = files_below(folder, Some(depth))
        .into_iter()
        .filter(is_a_sign);
    let mut apps: Vec<AgentFile> = Vec::new();
    for app in signs.filter_map(|sign| AgentFile::in_folder(sign.parent()?)) {
        if !apps.contains(&app) {
            apps.push(app);
        }
    }
    apps
}

/// Whether a search for agents would look in this folder, given from a project's root.
pub fn may_hold_an_agent(folder: &Path) -> bool {
    let is_skipped =
        |name: &OsStr| name.as_encoded_bytes().starts_with(b".") || holds_packages(name);
    !folder.iter().any(is_skipped) && !folder.ends_with("views")
}

/// Where `cutline import` writes, unless it is told otherwise.
pub fn imported_folder(agent: &AgentFile) -> PathBuf {
    agent.folder().join("calls").join(IMPORTED)
}

/// Whether the file is where imported calls are, which says that it holds real people even if it cannot be read.
pub fn is_among_imported(file: &Path) -> bool {
    file.parent()
        .is_some_and(|folder| folder.ends_with(IMPORTED))
}

/// The agent's call files, then its goldens, then its imported calls.
pub fn call_files(agent: &AgentFile) -> Vec<PathBuf> {
    let mut call_folders = vec![agent.folder().join("calls")];
    if agent.app.is_some() && agent.root != agent.folder() {
        call_folders.push(agent.root.join("calls"));
    }
    let mut files = Vec::new();
    for folder in &call_folders {
        files.extend(files_below(folder, Some(1)));
    }
    let mut test_folders = vec![agent.folder().join("test")];
    if agent.root != agent.folder() {
        test_folders.push(agent.root.join("test").join(&agent.slug));
    }
    for folder in test_folders {
        files.extend(
            files_below(&folder, Some(2))
                .into_iter()
                .filter(|file| is_golden(file)),
        );
    }
    let states = agent.folder().join("states.json");
    if states.is_file() {
        files.push(states);
    }
    for folder in &call_folders {
        files.extend(files_git_may_ignore(&folder.join(IMPORTED)));
    }
    files.retain(|file| {
        file.extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
    });
    files
}

fn is_golden(file: &Path) -> bool {
    let is_among_goldens = file
        .parent()
        .is_some_and(|folder| folder.ends_with("goldens"));
    // These two test Pinecall's search and memory, and hold no call.
    let is_other_test = file.ends_with("docs.json") || file.ends_with("memory.json");
    file.ends_with("states.json") || (is_among_goldens && !is_other_test)
}

/// Every case of every call file. A file that cannot be read is one entry, with its problem.
pub fn calls(agent: &AgentFile) -> Vec<(CallRef, Result<Script, Problem>)> {
    each_call(agent).collect()
}

/// The same, with one file in memory at a time.
pub fn each_call(
    agent: &AgentFile,
) -> impl Iterator<Item = (CallRef, Result<Script, Problem>)> + use<> {
    call_files(agent).into_iter().flat_map(cases_in)
}

/// The calls that the author wrote, for what must hold no real person.
pub fn written_calls(agent: &AgentFile) -> Vec<(CallRef, Result<Script, Problem>)> {
    let files = call_files(agent).into_iter();
    let calls = files
        .filter(|file| !is_among_imported(file))
        .flat_map(cases_in);
    calls
        .filter(|(_, script)| !script.as_ref().is_ok_and(Script::is_imported))
        .collect()
}

/// A file that cannot be read is one entry, with its problem.
pub fn cases_in(path: PathBuf) -> impl Iterator<Item = (CallRef, Result<Script, Problem>)> {
    let cases = match CallFile::read(&path) {
        Ok(file) => file.cases.into_iter().map(Ok).collect(),
        Err(problem) => vec![Err(problem)],
    };
    cases.into_iter().enumerate().map(move |(case, script)| {
        let path = path.clone();
        (CallRef { path, case }, script)
    })
}

/// One folder's files in the order of their names, without the hidden ones.
fn files_git_may_ignore(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<_> = shown.map(|entry| entry.path()).collect();
    files.retain(|file| file.is_file());
    files.sort();
    files
}
