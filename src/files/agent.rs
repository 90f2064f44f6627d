//! An agent's file, and what its place on disk says about it.

use std::path::{Path, PathBuf};

use super::config::Config;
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

/// What runs a TSX agent. It means nothing for the other languages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Runtime {
    #[default]
    Sandbox,
    /// The user's own Node, with the user's rights.
    Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AgentFile {
    /// Absolute, with the links in its folder's path resolved.
    pub file: PathBuf,
    pub language: Language,
    pub slug: String,
    /// The project's root: the folder that holds `agents/`, or else the agent's own.
    pub root: PathBuf,
    /// As `cutline.toml` had it when this was last asked, or as `--node` says.
    pub runtime: Runtime,
}

impl AgentFile {
    /// The agent at a path, which is its file or its folder.
    pub fn at(path: &Path) -> Result<AgentFile, Problem> {
        let metadata = path
            .metadata()
            .map_err(|error| io_problem(path, "cannot open it", &error))?;
        if metadata.is_dir() {
            return AgentFile::in_folder(path).ok_or_else(|| no_agent(path));
        }
        let not_an_agent = || {
            Problem::bad_file(
                path,
                None,
                "an agent's file ends in .tsx, .ts, .rb, .py or .stof",
            )
        };
        AgentFile::of_file(path).ok_or_else(not_an_agent)
    }

    pub fn in_folder(folder: &Path) -> Option<AgentFile> {
        AgentFile::of_file(
            &FILE_NAMES
                .iter()
                .map(|name| folder.join(name))
                .find(|file| file.is_file())?,
        )
    }

    fn of_file(file: &Path) -> Option<AgentFile> {
        let folder = std::path::absolute(file)
            .ok()?
            .parent()?
            .canonicalize()
            .ok()?;
        let in_a_project = folder
            .parent()
            .filter(|parent| parent.ends_with("agents"))
            .and_then(Path::parent);
        let agent = AgentFile {
            runtime: Runtime::Sandbox,
            language: Language::of(file)?,
            slug: folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            root: in_a_project.unwrap_or(&folder).to_owned(),
            file: folder.join(file.file_name()?),
        };
        Some(agent.with_configured_runtime())
    }

    /// The agent with the runtime that `cutline.toml` asks for now. A file that cannot be read
    /// changes nothing, as no play gets past it.
    pub fn with_configured_runtime(mut self) -> AgentFile {
        if self.language == Language::Tsx
            && let Ok(config) = Config::nearest(self.folder())
        {
            self.runtime = config.runtime;
        }
        self
    }

    pub fn runs_on_node(&self) -> bool {
        self.language == Language::Tsx && self.runtime == Runtime::Node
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
    let message = format!(
        "there is no agent in this folder (looked for {})",
        FILE_NAMES.join(", ")
    );
    Problem::bad_file(folder, None, message)
        .hint("`cutline new DIR` writes one, and `cutline demo` needs none")
}
