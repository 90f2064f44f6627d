//! `langgraph.json`, in which a LangGraph project names its graphs.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::read::{json_problem, line_at, read_text, tidy_path};
use crate::base::{Problem, limits, words};

pub const FILE_NAME: &str = "langgraph.json";

/// An entry of `graphs`.
#[derive(Debug, PartialEq, Eq)]
pub struct Graph {
    pub file: PathBuf,
    /// The variable or the function in that file.
    pub name: String,
}

/// The folder's one graph. `None` if the folder has no `langgraph.json`.
pub fn only_graph(folder: &Path) -> Option<Result<Graph, Problem>> {
    let path = folder.join(FILE_NAME);
    path.is_file().then(|| {
        let (mut graphs, line) = read(&path)?;
        if graphs.len() == 1 {
            return graphs.remove(0);
        }
        let entries = graphs.iter().flatten().take(8);
        let entries: Vec<String> = entries
            .map(|graph| format!("{}:{}", words::shown_path(&graph.file), graph.name))
            .collect();
        let message = format!("it names {} graphs", graphs.len());
        let hint = format!(
            "open one, or make it `entry` under [app] in cutline.toml: {}",
            entries.join(", ")
        );
        match entries.is_empty() {
            true => graphs.remove(0),
            false => Err(Problem::bad_file(&path, line, message).hint(hint)),
        }
    })
}

/// The nearest folder, from this one up, whose `langgraph.json` names graphs in it, and those graphs.
pub fn graphs_in(folder: &Path) -> Option<(&Path, Vec<Graph>)> {
    let root = folder
        .ancestors()
        .find(|above| above.join(FILE_NAME).is_file())?;
    let (graphs, _) = read(&root.join(FILE_NAME)).ok()?;
    let is_here = |graph: &Graph| graph.file.parent() == Some(folder);
    let graphs: Vec<Graph> = graphs.into_iter().flatten().filter(is_here).collect();
    (!graphs.is_empty()).then_some((root, graphs))
}

/// At least one entry, and the line of `graphs`.
type Entries = (Vec<Result<Graph, Problem>>, Option<u32>);

fn read(path: &Path) -> Result<Entries, Problem> {
    let text = read_text(path, limits::SOURCE)?;
    let manifest: Value =
        serde_json::from_str(&text).map_err(|error| json_problem(path, &error))?;
    let line_of = |words: &str| Some(line_at(&text, text.find(&format!("\"{words}\""))?));
    let bad = |at: &str, message: String| {
        Problem::bad_file(path, line_of(at), message)
            .hint(r#"write "graphs": {"agent": "./agent.py:graph"}, or open the graph's own file"#)
    };
    let entries = manifest["graphs"].as_object().filter(|all| !all.is_empty());
    let entries = entries.ok_or_else(|| bad("graphs", "it names no graph".to_owned()))?;
    let graph = |(id, entry): (&String, &Value)| {
        let target = entry.as_str().or(entry["path"].as_str()).unwrap_or(id);
        let (module, name) = target
            .rsplit_once(':')
            .ok_or_else(|| bad(target, format!("the graph `{id}` is not FILE:NAME")))?;
        let file =
            file_of(path.parent().unwrap_or(path), module).map_err(|why| bad(target, why))?;
        let name = name.to_owned();
        Ok(Graph { file, name })
    };
    Ok((entries.iter().map(graph).collect(), line_of("graphs")))
}

/// `module` is a file, or the dotted name of one.
fn file_of(folder: &Path, module: &str) -> Result<PathBuf, String> {
    let candidates = match module.rsplit_once('.') {
        Some((_, "py")) => vec![module.to_owned()],
        Some((_, "ts" | "mts" | "js" | "mjs")) => {
            return Err(format!(
                "{module} is not Python, and cutline cannot run LangGraph.js"
            ));
        }
        _ => {
            let stem = module.replace('.', "/");
            let forms = |top| {
                [
                    format!("{top}{stem}.py"),
                    format!("{top}{stem}/__init__.py"),
                ]
            };
            ["", "src/"].into_iter().flat_map(forms).collect()
        }
    };
    let mut files = candidates.iter().map(|file| tidy_path(&folder.join(file)));
    files
        .find(|file| file.is_file())
        .ok_or_else(|| format!("there is no {module}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project(graphs: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(folder.path().join("src/shop")).unwrap();
        std::fs::write(folder.path().join("src/shop/flow.py"), "").unwrap();
        let text = format!("{{\n\"graphs\": {{\n{graphs}\n}}\n}}");
        std::fs::write(folder.path().join(FILE_NAME), text).unwrap();
        folder
    }

    #[test]
    fn a_graph_is_named_by_its_file_its_module_or_a_table() {
        for entry in [
            r#""a": "./src/shop/flow.py:made""#,
            r#""a": "shop.flow:made""#,
            r#""a": {"path": "src/shop/flow.py:made"}"#,
        ] {
            let folder = project(entry);
            let graph = Graph {
                file: folder.path().join("src/shop/flow.py"),
                name: "made".to_owned(),
            };
            assert_eq!(only_graph(folder.path()).unwrap().as_ref(), Ok(&graph));
            let inner = folder.path().join("src/shop");
            assert_eq!(graphs_in(&inner), Some((folder.path(), vec![graph])));
        }
    }

    #[test]
    fn what_names_no_one_graph_is_refused_at_its_line() {
        for (entries, line, words) in [
            ("", 2, "it names no graph"),
            (r#""a": "shop.flow:a", "b": "shop.flow:b""#, 2, "2 graphs"),
            (r#""a": "./gone.py:graph""#, 3, "there is no ./gone.py"),
            (r#""a": "./flow.ts:graph""#, 3, "LangGraph.js"),
            (r#""a": 7"#, 3, "is not FILE:NAME"),
            (r#""a" "b""#, 3, "expected"),
        ] {
            let problem = only_graph(project(entries).path()).unwrap().unwrap_err();
            assert_eq!(problem.line, Some(line), "{problem:?}");
            assert!(problem.message.contains(words), "{problem:?}");
        }
    }
}
