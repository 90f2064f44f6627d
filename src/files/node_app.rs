//! Finds an app of the Vercel AI SDK in a project of TypeScript or JavaScript. Nothing is run.

use std::path::{Path, PathBuf};

use super::read::read_text;
use super::walk::files_below;
use crate::base::{Problem, Rule, limits, words};

const ENDINGS: [&str; 6] = ["ts", "tsx", "mts", "js", "jsx", "mjs"];
/// Where `useChat` posts to, unless it is told otherwise.
const USUAL_ROUTE: &str = "api/chat/route";
/// Deep enough for `src/app/(group)/api/chat/[id]/route.ts`.
const DEEPEST: usize = 8;
/// Packages of frameworks that cutline cannot drive, to point at.
const OTHER_FRAMEWORKS: [&str; 5] = [
    "@mastra/",
    "@langchain/",
    "langchain",
    "@openai/agents",
    "@livekit/agents",
];

pub fn is_source(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    ENDINGS.iter().any(|known| ending == *known)
}

/// `None` for a file that may be Pinecall's. The problem is for a framework that cutline does not know.
pub fn recognise(source: &str, file: &Path) -> Option<Result<(), Problem>> {
    let is_pinecall = |package: &str| package.starts_with("@pinecall/") || package == "pinecall";
    if imports(source).any(|(_, package)| is_pinecall(package))
        || source.contains("export default class")
    {
        return None;
    }
    if imports(source).any(|(_, package)| package == "ai" || package.starts_with("@ai-sdk/")) {
        return Some(Ok(()));
    }
    let is_other = |package: &str| {
        OTHER_FRAMEWORKS
            .iter()
            .any(|other| package.starts_with(other))
    };
    if let Some((line, package)) = imports(source).find(|(_, package)| is_other(package)) {
        let message = format!(
            "cutline cannot run `{package}`: on Node it opens agents of the Vercel AI SDK and Pinecall"
        );
        let hint = "to see any app's requests, run it under `cutline record`, and open the log";
        let problem = Problem::new(Rule::LoadFailed, message);
        return Some(Err(problem.at(file, Some(line)).hint(hint)));
    }
    // The file may leave the SDK to the project's other modules.
    let packages = packages_of(root_of(file.parent()?));
    let has_only_the_sdk = packages.iter().any(|package| package == "ai")
        && !packages.iter().any(|package| is_pinecall(package));
    has_only_the_sdk.then_some(Ok(()))
}

/// The nearest folder that has a `package.json`.
pub fn root_of(folder: &Path) -> &Path {
    let is_root = |folder: &&Path| folder.join("package.json").is_file();
    folder.ancestors().find(is_root).unwrap_or(folder)
}

pub fn only_entry_in(folder: &Path) -> Option<PathBuf> {
    let [only] = entries_in(folder).try_into().ok()?;
    Some(only)
}

pub fn several_entries_in(folder: &Path) -> Option<Problem> {
    let entries = Some(entries_in(folder)).filter(|entries| entries.len() > 1)?;
    let message = format!("this project has {} routes or agents", entries.len());
    let first = Vec::from_iter(entries.iter().take(8).map(|file| words::shown_path(file)));
    let hint = format!(
        "name one, here or as `entry` under [app] in cutline.toml: {}",
        first.join(", ")
    );
    Some(Problem::bad_file(folder, None, message).hint(hint))
}

/// What the project's folder may stand for: its usual chat route, or else the routes that ask a model, or else the
/// files that export an agent.
fn entries_in(folder: &Path) -> Vec<PathBuf> {
    if !packages_of(folder).iter().any(|package| package == "ai") {
        return Vec::new();
    }
    let (mut usual, mut routes, mut agents) = (Vec::new(), Vec::new(), Vec::new());
    for file in files_below(folder, Some(DEEPEST)) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if is_another_kind_of_agent(&file) {
            return Vec::new();
        }
        if !is_source(&file) || name.contains(".test.") || name.contains(".spec.") {
            continue;
        }
        let source = read_text(&file, limits::SOURCE).unwrap_or_default();
        let exports = |name| {
            source
                .lines()
                .any(|line| line.starts_with("export ") && line.contains(name))
        };
        let is_route = exports(" POST");
        if is_route && file.with_extension("").ends_with(USUAL_ROUTE) {
            usual.push(file);
        } else if is_route && imports(&source).any(|(_, package)| package == "ai") {
            routes.push(file);
        } else if source.contains("new ToolLoopAgent") && exports("") {
            agents.push(file);
        }
    }
    let mut kinds = [usual, routes, agents].into_iter();
    kinds.find(|files| !files.is_empty()).unwrap_or_default()
}

/// A project that has one stands for that, whatever its web pages use.
fn is_another_kind_of_agent(file: &Path) -> bool {
    let is_no_app =
        || recognise(&read_text(file, limits::SOURCE).unwrap_or_default(), file).is_none();
    match file.file_name().and_then(|name| name.to_str()) {
        Some("agent.rb" | "agent.py" | "agent.stof") => true,
        Some("agent.ts" | "agent.tsx") => is_no_app(),
        _ => false,
    }
}

fn packages_of(folder: &Path) -> Vec<String> {
    let manifest = read_text(&folder.join("package.json"), limits::SOURCE).unwrap_or_default();
    let manifest: serde_json::Value = serde_json::from_str(&manifest).unwrap_or_default();
    let lists = ["dependencies", "devDependencies", "peerDependencies"].iter();
    let lists = lists.filter_map(|list| manifest[list].as_object());
    lists.flat_map(|list| list.keys().cloned()).collect()
}

/// The specifier after each `from` that ends an import, with the number of its line.
fn imports(source: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(source.lines()).filter_map(|(number, line)| {
        let is_import = line.trim_start().starts_with(['}'])
            || line.starts_with("import")
            || line.starts_with("export");
        let (_, quoted) = line.rsplit_once("from").filter(|_| is_import)?;
        let specifier = quoted.trim_start().strip_prefix(['"', '\''])?;
        Some((number, specifier.split(['"', '\'']).next()?))
    })
}
