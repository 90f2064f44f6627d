//! An agent's file, and what its place on disk says about it.

use std::path::{Path, PathBuf};

use super::app::{self, App};
use super::bounds::Bounds;
use super::config::Config;
pub use super::config::Runtime;
use super::node_app;
use super::read::io_problem;
use crate::base::{Problem, words};

/// In the order in which they are looked for.
pub const FILE_NAMES: [&str; 5] = [
    "agent.tsx",
    "agent.ts",
    "agent.rb",
    "agent.py",
    "agent.stof",
];

/// The language that an agent is written in.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    Tsx,
    Ruby,
    Stof,
    Python,
}

impl Language {
    /// Its host sends `identity` and `tools`, and none of our wording is added.
    pub fn writes_static_blocks(self) -> bool {
        matches!(self, Language::Python | Language::Stof)
    }

    fn of(file: &Path) -> Option<Language> {
        match file.extension()?.to_str()? {
            "tsx" | "ts" => Some(Language::Tsx),
            "rb" => Some(Language::Ruby),
            "py" => Some(Language::Python),
            "stof" => Some(Language::Stof),
            _ => None,
        }
    }
}

/// An agent on disk, with its project and what it may do when it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AgentFile {
    /// Absolute, with the links in its folder's path resolved.
    pub file: PathBuf,
    pub language: Language,
    /// Set for an agent of another framework than Pinecall and Stof.
    pub app: Option<App>,
    pub slug: String,
    /// The project's root: the folder that holds `agents/`, or else the agent's own.
    pub root: PathBuf,
    /// As `cutline.toml` had it when this was last asked, or as `--node` says.
    pub runtime: Runtime,
    /// Where its knowledge page and imports must lie, while it is sandboxed.
    pub bounds: Bounds,
    /// The user has granted it the network and the real keys. The sandbox has neither even so.
    pub has_network: bool,
    /// False where the user's stored answer keeps a command from running its hooks and tools.
    pub runs_tools: bool,
}

impl AgentFile {
    /// The agent at a path, which is its file or its folder. `FILE:NAME` picks one of an app's agents.
    pub fn at(path: &Path) -> Result<AgentFile, Problem> {
        let (path, name) = &app::file_and_name(path);
        let metadata = path
            .metadata()
            .map_err(|error| io_problem(path, "cannot open it", &error))?;
        if metadata.is_dir() {
            app::configured_entry(path)?;
            return AgentFile::in_folder(path).ok_or_else(|| no_agent(path));
        }
        let not_an_agent = || {
            Problem::bad_file(
                path,
                None,
                "an agent's file ends in .tsx, .ts, .rb, .py or .stof",
            )
        };
        AgentFile::of_file(path, name.clone()).ok_or_else(not_an_agent)
    }

    pub fn in_folder(folder: &Path) -> Option<AgentFile> {
        let mut usual = FILE_NAMES.iter().map(|name| folder.join(name));
        let file = app::configured_entry(folder)
            .ok()?
            .or_else(|| {
                let usual = usual.find(|file| file.is_file())?;
                app::bot_beside(&usual).or(Some(usual))
            })
            .or_else(|| app::entry_in(folder))
            .or_else(|| node_app::only_entry_in(folder));
        AgentFile::of_file(&file?, None)
    }

    fn of_file(file: &Path, name: Option<String>) -> Option<AgentFile> {
        let folder = std::path::absolute(file)
            .ok()?
            .parent()?
            .canonicalize()
            .ok()?;
        let in_a_project = folder
            .parent()
            .filter(|parent| parent.ends_with("agents"))
            .and_then(Path::parent);
        let file = folder.join(file.file_name()?);
        let is_for_node = node_app::is_source(&file);
        let app = (is_for_node || Language::of(&file) == Some(Language::Python))
            .then(|| App::of(&file, name))
            .flatten();
        // Only an app may be written in plain JavaScript.
        let language = Language::of(&file).or(app.as_ref().map(|_| Language::Tsx))?;
        let (root, named_after) = match &app {
            Some(_) if is_for_node => (node_app::root_of(&folder), node_app::root_of(&folder)),
            Some(_) => (app::root_of(&folder), app::root_of(&folder)),
            None => (in_a_project.unwrap_or(&folder), &*folder),
        };
        let agent = AgentFile {
            runtime: Runtime::Sandbox,
            bounds: Bounds::default(),
            has_network: false,
            runs_tools: true,
            language,
            slug: named_after
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            root: root.to_owned(),
            file,
            app,
        };
        Some(agent.with_current_settings())
    }

    /// The agent with the bounds that its project has now, and the runtime that `cutline.toml` asks
    /// for. A file that cannot be read changes nothing, as no play gets past it.
    pub fn with_current_settings(mut self) -> AgentFile {
        self.bounds = Bounds::around(&self.root);
        // Its own file may be a link to an agent elsewhere, but to no other kind of file.
        if self.file.is_symlink()
            && let Ok(real) = self.file.canonicalize()
            && Language::of(&real) == Some(self.language)
        {
            self.bounds.add(real);
        }
        if self.language == Language::Tsx
            && let Ok(config) = Config::nearest(self.folder())
        {
            self.runtime = config.runtime;
        }
        self
    }

    /// This agent, which lies in a copy of another's project, with the other's rights and no more.
    pub fn with_rights_of(
        self,
        other: &AgentFile,
        copy_of: impl Fn(&Path) -> PathBuf,
    ) -> AgentFile {
        AgentFile {
            runtime: other.runtime,
            bounds: other.bounds.with_copy(copy_of),
            // An app's tools make its prompt, so a copy runs them too. They must not act a second time.
            has_network: other.has_network && other.app.is_none(),
            app: self.app.clone().map(|app| App {
                name: other.app.as_ref().and_then(|other| other.name.clone()),
                ..app
            }),
            runs_tools: other.runs_tools,
            ..self
        }
    }

    /// Whether the sandbox keeps this file from it.
    pub fn may_not_read(&self, file: &Path) -> bool {
        self.is_sandboxed() && self.bounds.exclude(file)
    }

    pub fn runs_on_node(&self) -> bool {
        self.language == Language::Tsx && (self.runtime == Runtime::Node || self.app.is_some())
    }

    pub fn is_an_app_on_node(&self) -> bool {
        self.language == Language::Tsx && self.app.is_some()
    }

    /// It can reach no file and no network, so running its tools changes nothing.
    pub fn is_sandboxed(&self) -> bool {
        matches!(self.language, Language::Tsx | Language::Stof) && !self.runs_on_node()
    }

    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.root)
    }

    pub fn shown(&self) -> String {
        words::shown_path(&self.file)
    }
}

pub fn no_agent(folder: &Path) -> Problem {
    if let Some(several) = node_app::several_entries_in(folder) {
        return several;
    }
    let message = format!(
        "there is no agent in this folder. cutline looked for {}; for langgraph.json; for a Python file, here or in src/, that \
         imports LiveKit, Pipecat, LangGraph, Pydantic AI or OpenAI Agents; and for a route or an agent of the Vercel AI SDK",
        FILE_NAMES.join(", ")
    );
    Problem::bad_file(folder, None, message)
        .hint("name your agent's file, or write one with `cutline new DIR`. `cutline record` takes an app of any framework")
}
