//! The one door to the disk: `.stof` and `.json` files of the project, and only while the agent loads.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use stof::model::{Format, Graph, NodeRef, Profile};
use stof::parser::context::ParseContext;
use stof::parser::doc::document;
use stof::runtime::Error;

use crate::base::{Problem, limits, lock};
use crate::files::bounds::{Bounds, OUTSIDE};
use crate::files::read::{json_problem, read_text, tidy_path};

pub const REFUSAL: &str =
    "only .stof and .json files can be imported, and only while the agent loads";
/// Stof skips a repeated import, unless a cycle puts it on a new object each time round.
const DEEPEST: usize = 32;

/// What a Stof agent has imported so far, and whether it may import more.
#[derive(Debug, Default)]
pub struct Imports {
    /// Every file that was read or looked for.
    pub files: Vec<PathBuf>,
    /// Each source's text, under the name that Stof's locations give it.
    pub sources: Vec<(String, Arc<str>)>,
    /// What was wrong inside a file. Stof would put it at the import.
    pub problem: Option<Problem>,
    is_sealed: bool,
    depth: usize,
}

impl Imports {
    /// Refuses every later import, and gives what was read.
    pub fn seal(&mut self) -> Imports {
        std::mem::replace(
            self,
            Imports {
                is_sealed: true,
                ..Imports::default()
            },
        )
    }
}

/// One of Stof's formats, reading through cutline. The others have no file system and refuse every import.
#[derive(Debug)]
struct WatchedFormat {
    format: Arc<dyn Format>,
    imports: Arc<Mutex<Imports>>,
    bounds: Bounds,
}

pub fn install(graph: &mut Graph, bounds: &Bounds) -> Arc<Mutex<Imports>> {
    let imports = Arc::<Mutex<Imports>>::default();
    for format in [graph.get_format("stof"), graph.get_format("json")]
        .into_iter()
        .flatten()
    {
        graph.load_format(Arc::new(WatchedFormat {
            format,
            imports: imports.clone(),
            bounds: bounds.clone(),
        }));
    }
    imports
}

impl WatchedFormat {
    fn read(&self, path: &Path) -> Result<Arc<str>, Error> {
        let mut imports = lock(&self.imports);
        if imports.is_sealed
            || path
                .extension()
                .is_none_or(|end| end != "stof" && end != "json")
        {
            return Err(Error::Custom(REFUSAL.into()));
        }
        if imports.depth > DEEPEST {
            return Err(Error::Custom(
                format!("imports are nested past the limit of {DEEPEST}: is it a cycle?").into(),
            ));
        }
        if self.bounds.exclude(path) {
            return Err(Error::Custom(OUTSIDE.into()));
        }
        imports.files.push(path.to_owned());
        read_text(path, limits::SOURCE)
            .map(Arc::from)
            .map_err(|problem| {
                let error = Error::Custom(problem.message.as_str().into());
                imports.problem = Some(problem).filter(|problem| problem.line.is_some());
                error
            })
    }
}

impl Format for WatchedFormat {
    fn identifiers(&self) -> Vec<String> {
        self.format.identifiers()
    }

    fn content_type(&self) -> String {
        self.format.content_type()
    }

    fn string_import(
        &self,
        graph: &mut Graph,
        format: &str,
        text: &str,
        node: Option<NodeRef>,
        profile: &Profile,
    ) -> Result<(), Error> {
        self.format
            .string_import(graph, format, text, node, profile)
    }

    fn string_export(
        &self,
        graph: &Graph,
        format: &str,
        node: Option<NodeRef>,
    ) -> Result<String, Error> {
        self.format.string_export(graph, format, node)
    }

    fn parser_import(
        &self,
        format: &str,
        name: &str,
        context: &mut ParseContext,
    ) -> Result<(), Error> {
        let path = tidy_path(Path::new(name));
        let text = self.read(&path)?;
        if format == "json" {
            let node = context.self_ptr();
            return self
                .string_import(context.graph, format, &text, Some(node), &context.profile)
                .inspect_err(|_| {
                    let error = serde_json::from_str::<serde_json::Value>(&text).err();
                    lock(&self.imports).problem = error.map(|error| json_problem(&path, &error));
                });
        }
        lock(&self.imports)
            .sources
            .push((name.to_owned(), text.clone()));
        lock(&self.imports).depth += 1;
        let parsed = if text.is_empty() {
            Ok(())
        } else {
            document(&text, context)
        };
        lock(&self.imports).depth -= 1;
        parsed
    }
}
