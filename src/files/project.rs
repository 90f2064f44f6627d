//! Finds agents, calls and goldens in each of Pinecall's project layouts. Nothing is run.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::agent::{AgentFile, no_agent};
use super::read::tidy_path;
use crate::base::Problem;
use crate::files::call_file::CallFile;
use crate::script::Script;

/// Full of other people's `agent.py`, whether or not git ignores them.
const PACKAGE_FOLDERS: [&str; 4] = ["node_modules", "site-packages", "vendor", "target"];

/// One call, or one case of a golden.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallRef {
    pub path: PathBuf,
    pub case: usize,
}

impl CallRef {
    pub fn name(&self, script: Option<&Script>) -> String {
        let golden = script.and_then(|script| script.origin.golden.as_ref());
        golden.map_or_else(
            || {
                self.path
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned()
            },
            |golden| golden.name.clone(),
        )
    }
}

/// The agent at the path, or every agent below it.
pub fn agents_at(path: &Path) -> Result<Vec<AgentFile>, Problem> {
    if !path.is_dir() {
        return AgentFile::at(path).map(|agent| vec![agent]);
    }
    let agents = agents_below(path, None);
    if agents.is_empty() {
        Err(no_agent(path))
    } else {
        Ok(agents)
    }
}

pub fn agents_below(folder: &Path, depth: Option<usize>) -> Vec<AgentFile> {
    let mut agents: Vec<AgentFile> = Vec::new();
    let found =
        walk(folder, depth).filter(|path| path.file_stem().is_some_and(|stem| stem == "agent"));
    for agent in found.filter_map(|file| AgentFile::in_folder(file.parent()?)) {
        // The oldest layout keeps a view in `views/agent.tsx`.
        if agent.slug != "views" && !agents.contains(&agent) {
            agents.push(agent);
        }
    }
    agents
}

/// Whether a search for agents would look in this folder, given from a project's root.
pub fn may_hold_an_agent(folder: &Path) -> bool {
    let is_skipped = |name: &std::ffi::OsStr| {
        name.as_encoded_bytes().starts_with(b".")
            || PACKAGE_FOLDERS.iter().any(|packages| name == *packages)
    };
    !folder.iter().any(is_skipped) && !folder.ends_with("views")
}

/// The agent's call files, then its goldens.
pub fn call_files(agent: &AgentFile) -> Vec<PathBuf> {
    let is_json = |path: &PathBuf| {
        path.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("json"))
    };
    let mut files: Vec<_> = walk(&agent.folder().join("calls"), Some(1))
        .filter(is_json)
        .collect();
    let mut tests = vec![agent.folder().join("test")];
    tests.extend((agent.root != agent.folder()).then(|| agent.root.join("test").join(&agent.slug)));
    let is_golden = |path: &PathBuf| {
        let in_goldens = path
            .parent()
            .is_some_and(|folder| folder.ends_with("goldens"));
        path.ends_with("states.json")
            || in_goldens && !path.ends_with("docs.json") && !path.ends_with("memory.json")
    };
    files.extend(
        tests
            .iter()
            .flat_map(|tests| walk(tests, Some(2)))
            .filter(is_json)
            .filter(is_golden),
    );
    files.extend(Some(agent.folder().join("states.json")).filter(|states| states.is_file()));
    files
}

/// Every case of every call file. A file that cannot be read is one entry, with its problem.
pub fn calls(agent: &AgentFile) -> Vec<(CallRef, Result<Script, Problem>)> {
    let cases = call_files(agent).into_iter().flat_map(|path| {
        let cases = CallFile::read(&path).map_or_else(
            |problem| vec![Err(problem)],
            |file| file.cases.into_iter().map(Ok).collect(),
        );
        cases.into_iter().enumerate().map(move |(case, script)| {
            (
                CallRef {
                    path: path.clone(),
                    case,
                },
                script,
            )
        })
    });
    cases.collect()
}

fn walk(folder: &Path, depth: Option<usize>) -> impl Iterator<Item = PathBuf> + use<> {
    // Setting a walk up reads git's settings, which is slow beside a look at a folder that is not there.
    let walker = folder.is_dir().then(|| {
        let mut builder = WalkBuilder::new(folder);
        // Git reads no ignore file above a repository. Outside one, only those in the folder itself count.
        let in_a_repository = tidy_path(folder)
            .ancestors()
            .any(|above| above.join(".git").exists());
        builder
            .require_git(in_a_repository)
            .parents(in_a_repository);
        builder
            .max_depth(depth)
            .follow_links(true)
            .sort_by_file_name(Ord::cmp);
        builder.filter_entry(|entry| {
            entry.depth() == 0
                || !PACKAGE_FOLDERS
                    .iter()
                    .any(|name| entry.file_name() == *name)
        });
        builder.build()
    });
    let entries = walker.into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
        .map(ignore::DirEntry::into_path)
}
