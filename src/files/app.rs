//! Finds an app, and tells its framework from its imports. Nothing is run.

use std::path::{Path, PathBuf};

use super::config::{self, Config};
use super::langgraph;
use super::node_app;
use super::read::read_text;
use crate::base::{Problem, Rule, limits};

/// Where an app's entry is looked for, after `agent.py`.
const ENTRIES: [&str; 6] = [
    "src/agent.py",
    "main.py",
    "app.py",
    "bot.py",
    "src/main.py",
    "src/app.py",
];
const PROJECT_FILES: [&str; 3] = [config::FILE_NAME, "pyproject.toml", "requirements.txt"];
/// Packages of frameworks that cutline cannot drive, to point at.
const OTHER_FRAMEWORKS: [&str; 8] = [
    "langchain",
    "crewai",
    "autogen",
    "llama_index",
    "smolagents",
    "agno",
    "strands",
    "google.adk",
];

/// A framework whose agents cutline runs unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Framework {
    Livekit,
    Pipecat,
    Langgraph,
    PydanticAi,
    OpenaiAgents,
    VercelAi,
}

/// An agent that is not Pinecall's or Stof's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct App {
    /// The problem is for a framework that cutline does not know.
    pub framework: Result<Framework, Problem>,
    /// Which of the file's agents it is.
    pub name: Option<String>,
    /// `FILE:FUNCTION`, which builds the agent and its deps.
    pub setup: Option<String>,
}

impl App {
    /// `None` for a file of Pinecall's.
    pub fn of(file: &Path, name: Option<String>) -> Option<App> {
        let source = read_text(file, limits::SOURCE).ok()?;
        let (_, mut graphs) = langgraph::graphs_in(file.parent()?).unzip();
        let graphs = graphs.get_or_insert_default();
        graphs.retain(|graph| graph.file == file);
        let only_graph = graphs.first().filter(|_| graphs.len() == 1);
        let framework = match framework_in(&source, file) {
            _ if node_app::is_source(file) => {
                node_app::recognise(&source, file)?.map(|()| Framework::VercelAi)
            }
            _ if imports(&source).any(|(_, module)| is_in(module, "pinecall")) => return None,
            _ if !graphs.is_empty() => Ok(Framework::Langgraph),
            Some(framework) => Ok(framework),
            None => framework_nearby(&source, file)?,
        };
        let config = Config::nearest(file.parent()?).unwrap_or_default();
        let configured = config.app.entry.as_deref().map(file_and_name);
        let configured =
            configured.filter(|(entry, _)| entry.canonicalize().is_ok_and(|entry| entry == file));
        Some(App {
            framework,
            name: name
                .or(configured.and_then(|(_, name)| name))
                .or(only_graph.map(|graph| graph.name.clone())),
            setup: config
                .app
                .setup
                .map(|setup| setup.to_string_lossy().into_owned()),
        })
    }
}

/// Splits `FILE:NAME`.
pub fn file_and_name(path: &Path) -> (PathBuf, Option<String>) {
    let is_source = |file: &str| file.ends_with(".py") || node_app::is_source(Path::new(file));
    match path.to_str().and_then(|path| path.rsplit_once(':')) {
        Some((file, name)) if is_source(file) && !path.exists() => {
            (file.into(), Some(name.to_owned()))
        }
        _ => (path.to_owned(), None),
    }
}

/// The entry that the folder's own `cutline.toml` names, or else its `langgraph.json`.
pub fn configured_entry(folder: &Path) -> Result<Option<PathBuf>, Problem> {
    let own = folder.join(config::FILE_NAME).is_file();
    match own
        .then(|| Config::nearest(folder).ok()?.app.entry)
        .flatten()
    {
        Some(entry) => Ok(Some(file_and_name(&entry).0)),
        None => Ok(langgraph::only_graph(folder)
            .transpose()?
            .map(|graph| graph.file)),
    }
}

/// The first of the usual entries that imports a framework, or else the only file that does.
pub fn entry_in(folder: &Path) -> Option<PathBuf> {
    let imports_one = |file: &PathBuf| {
        read_text(file, limits::SOURCE).is_ok_and(|source| framework_in(&source, file).is_some())
    };
    if let Some(usual) = ENTRIES
        .iter()
        .map(|name| folder.join(name))
        .find(imports_one)
    {
        return Some(usual);
    }
    let mut found = python_files(folder)
        .into_iter()
        .chain(python_files(&folder.join("src")))
        .filter(imports_one);
    found.next().filter(|_| found.next().is_none())
}

/// The Pipecat bot beside an `agent.py` that is only one of its modules.
pub fn bot_beside(file: &Path) -> Option<PathBuf> {
    file.ends_with("agent.py").then_some(())?;
    let bot = file.with_file_name("bot.py");
    let framework = framework_in(&read_text(&bot, limits::SOURCE).ok()?, &bot)?;
    let own = read_text(file, limits::SOURCE).ok()?;
    let is_a_module = !own.contains("pinecall") && framework_in(&own, file).is_none();
    (is_a_module && framework == Framework::Pipecat).then_some(bot)
}

/// The folder of the app's project, which is its own unless it lies in `src/` or in a package.
pub fn root_of(folder: &Path) -> &Path {
    if let Some((root, _)) = langgraph::graphs_in(folder) {
        return root;
    }
    let is_root = |folder: &&Path| PROJECT_FILES.iter().any(|name| folder.join(name).is_file());
    let is_inner = |folder: &Path| {
        folder.ends_with("src")
            || folder.join("__init__.py").is_file()
            || folder.parent().is_some_and(|above| above.ends_with("src"))
    };
    let mut root = folder;
    while !is_root(&root)
        && is_inner(root)
        && let Some(above) = root.parent()
    {
        root = above;
    }
    root
}

fn framework_in(source: &str, file: &Path) -> Option<Framework> {
    let has_own_agents = || {
        ["agents", "agents.py"]
            .iter()
            .any(|own| file.with_file_name(own).exists())
    };
    let of = |package| imports(source).any(|(_, module)| is_in(module, package));
    // A voice agent may use a text framework in a tool, and never the other way round.
    if of("livekit") {
        Some(Framework::Livekit)
    } else if of("pipecat") {
        Some(Framework::Pipecat)
    } else if imports(source).any(|(_, module)| builds_graphs(module)) {
        Some(Framework::Langgraph)
    } else if of("pydantic_ai") {
        Some(Framework::PydanticAi)
    } else if of("agents") && !has_own_agents() {
        Some(Framework::OpenaiAgents)
    } else {
        None
    }
}

/// For a file that imports no framework itself. `None` if it may be Pinecall's, through a base class.
fn framework_nearby(source: &str, file: &Path) -> Option<Result<Framework, Problem>> {
    let folder = file.parent()?;
    let own_modules = imports(source).flat_map(|(_, module)| {
        let path = folder.join(module.trim_start_matches('.').replace('.', "/"));
        [path.with_extension("py"), path.join("__init__.py")]
    });
    for own in own_modules.filter(|own| own.is_file()) {
        let source = read_text(&own, limits::SOURCE).unwrap_or_default();
        if let Some(framework) = framework_in(&source, &own) {
            return Some(Ok(framework));
        }
    }
    let is_other = |module: &str| {
        OTHER_FRAMEWORKS
            .iter()
            .any(|package| module.starts_with(package))
    };
    let (line, module) = imports(source).find(|(_, module)| is_other(module))?;
    let message = format!(
        "cutline cannot run `{module}`: it opens agents of LiveKit, Pipecat, LangGraph, Pydantic AI, OpenAI Agents and Pinecall"
    );
    let hint = "to see any app's requests, run it under `cutline record`, and open the log";
    Some(Err(Problem::new(Rule::LoadFailed, message)
        .at(file, Some(line))
        .hint(hint)))
}

/// The module of each `import` and `from` line, with its number.
fn imports(source: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(source.lines()).filter_map(|(number, line)| {
        let mut words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        matches!(words.next()?, "import" | "from").then_some((number, words.next()?))
    })
}

/// The rest of LangChain serves apps of every framework.
fn builds_graphs(module: &str) -> bool {
    is_in(module, "langgraph")
        || is_in(module, "deepagents")
        || module.starts_with("langchain.agents")
}

fn is_in(module: &str, package: &str) -> bool {
    module.split('.').next() == Some(package)
}

fn python_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let files = entries.map(|entry| entry.path());
    files
        .filter(|file| file.extension().is_some_and(|ending| ending == "py"))
        .collect()
}
