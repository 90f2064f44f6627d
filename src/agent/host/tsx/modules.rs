//! The modules that were compiled for this play, and what their source says about the view.

use std::collections::BTreeMap;
use std::path::Path;

use super::compile::Compiled;
use super::installed::is_installed;
use super::sites::Sites;
use crate::base::Place;
use crate::timeline::LineRange;

/// A play's compiled modules, and which of them is the agent's.
#[derive(Default)]
pub struct Modules {
    /// By absolute path, which is also the module's name.
    compiled: BTreeMap<String, Compiled>,
    /// The name of the first, from which all others were imported.
    agent: Option<String>,
}

impl Modules {
    pub fn add(&mut self, name: &str, module: Compiled) {
        self.agent.get_or_insert_with(|| name.to_owned());
        self.compiled.insert(name.to_owned(), module);
    }

    pub fn agent_file(&self) -> Option<&Path> {
        self.agent.as_deref().map(Path::new)
    }

    pub fn compiled(&self, name: &str) -> Option<&Compiled> {
        self.compiled.get(name)
    }

    pub fn all_sites(&self) -> impl Iterator<Item = &Sites> {
        self.compiled.values().map(|module| &module.sites)
    }

    /// The lines that coverage counts. A package serves other agents too, so its lines are left out.
    pub fn view_lines(&self) -> Vec<Place> {
        let is_panel = |owner: &str| {
            self.all_sites()
                .any(|sites| sites.panels.iter().any(|panel| panel == owner))
        };
        let mut places = Vec::new();
        for module in self.compiled.values() {
            let Sites {
                file, view_lines, ..
            } = &module.sites;
            for (line, owner) in view_lines {
                if !module.is_of_a_package && !is_panel(owner) {
                    let (file, line) = (file.clone(), *line);
                    places.push(Place { file, line });
                }
            }
        }
        places
    }

    /// Whether the file holds components and nothing that a hook or tool could use.
    pub fn is_view(&self, file: &Path) -> bool {
        let module = file.to_str().and_then(|name| self.compiled(name));
        module.is_some_and(|module| module.outline.is_only_components)
    }

    /// The lines of the agent's own file that hold its view.
    pub fn inline_view(&self) -> Option<LineRange> {
        let agent = self.compiled(self.agent.as_ref()?)?;
        let (first, last) = agent.outline.view_lines?;
        let file = agent.sites.file.to_path_buf();
        Some(LineRange { file, first, last })
    }

    /// The innermost frame of a stack trace that is in one of the user's files.
    pub fn place_in(&self, stack: &str) -> Option<Place> {
        stack.lines().find_map(|frame| self.place_of(frame))
    }

    /// A frame ends in `file:line:column`, with or without a closing bracket.
    fn place_of(&self, frame: &str) -> Option<Place> {
        let (rest, column) = frame.trim_end_matches(')').rsplit_once(':')?;
        let (location, line) = rest.rsplit_once(':')?;
        let (name, module) = self
            .compiled
            .iter()
            .find(|(name, _)| location.ends_with(*name))?;
        if is_installed(Path::new(name)) && self.agent.as_ref() != Some(name) {
            return None;
        }
        Some(Place {
            file: module.sites.file.clone(),
            line: module.source_line(line.parse().ok()?, column.parse().ok()?)?,
        })
    }
}
