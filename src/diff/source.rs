//! The files that make an agent, and what each of their lines is for.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::changes::Line;
use super::comments;
use crate::base::{Place, limits};
use crate::files::agent::AgentFile;
use crate::files::read::read_text;
use crate::timeline::{Description, Tool};

/// How far above a tool's name its gate may start.
const LONGEST_GATE: usize = 12;

/// One version of a file, without its comments.
#[derive(Default)]
pub struct SourceFile {
    pub lines: Vec<Line>,
    roles: HashMap<u32, Role>,
}

/// What a line of source is for, where the agent's description tells.
#[derive(Clone, PartialEq)]
pub enum Role {
    ViewText,
    /// It says when this tool is open.
    Gate(String),
    ToolBody(String),
}

impl SourceFile {
    /// A file that is not there has no lines. `None` if it is not text, or too long.
    pub fn read(file: &Path, agent: &Description) -> Option<SourceFile> {
        let mut source = SourceFile::default();
        if !file.is_file() {
            return Some(source);
        }
        let text = read_text(file, limits::KNOWLEDGE).ok()?;
        for place in agent.view_lines.iter().filter(|place| *place.file == *file) {
            source.roles.insert(place.line, Role::ViewText);
        }
        let file = std::sync::Arc::<Path>::from(file);
        let idle = comments::idle_lines(&file, &text);
        for ((text, is_idle), line) in text.lines().zip(idle).zip(1..) {
            if !is_idle || source.roles.contains_key(&line) {
                let file = file.clone();
                source
                    .lines
                    .push(Line::new(text, Some(Place { file, line })));
            }
        }
        for tool in &agent.tools {
            if tool.file.as_deref() == Some(&file) {
                source.mark_tool(tool);
            }
        }
        Some(source)
    }

    pub fn role_of(&self, line: &Line) -> Option<&Role> {
        self.roles.get(&line.source.as_ref()?.line)
    }

    /// The view's text within a few lines below this one, which may be its condition.
    pub fn view_text_below(&self, line: &Line) -> Option<&Line> {
        let start = self.lines.partition_point(|own| own.source <= line.source);
        let mut below = self.lines[start..].iter().take(3);
        below.find(|own| self.role_of(own) == Some(&Role::ViewText))
    }

    /// A gate runs from the word `tool` to the tool's name, and a body is what is indented below that.
    fn mark_tool(&mut self, tool: &Tool) -> Option<()> {
        let lines = &self.lines;
        let place = tool.place();
        let start = lines.partition_point(|line| line.source < place);
        let has_word = |index: &usize, word: &str| words_of(&lines[*index].text).any(|w| w == word);
        let named = (start..lines.len()).find(|index| has_word(index, &tool.name))?;
        let mut above = (0..=named).rev().take(LONGEST_GATE);
        let mut first = above.find(|index| has_word(index, "tool")).unwrap_or(named);
        while first > 0 && lines[first - 1].text.trim_start().starts_with("#[") {
            first -= 1;
        }
        let indent = |line: &Line| line.text.len() - line.text.trim_start().len();
        let is_inside = |line: &&Line| {
            indent(line) > indent(&lines[named]) || line.text.trim_start().starts_with(')')
        };
        let end = named + 1 + lines[named + 1..].iter().take_while(is_inside).count();

        self.mark(first..named.max(first + 1), Role::Gate(tool.name.clone()));
        self.mark(named..end, Role::ToolBody(tool.name.clone()));
        Some(())
    }

    fn mark(&mut self, lines: Range<usize>, role: Role) {
        for place in self.lines[lines].iter().flat_map(|line| &line.source) {
            self.roles.entry(place.line).or_insert(role.clone());
        }
    }
}

/// `files` are what the calls read or looked for. This adds what the agent's folder holds for a branch that none takes.
pub fn files_of(agent: &AgentFile, mut files: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    files.retain(|file| !super::mirror::is_installed(file));

    let walk = ignore::Walk::new(agent.folder()).flatten();
    let mut unread: Vec<PathBuf> = walk.map(ignore::DirEntry::into_path).collect();
    unread.retain(|file| !files.contains(file));
    let mut pending = Vec::from_iter(files.iter().cloned());
    while let Some(file) = pending.pop() {
        if comments::is_source(&file)
            && file.is_file()
            && let Ok(text) = read_text(&file, limits::SOURCE)
        {
            let names = names_of_files_in(&text);
            for named in unread.extract_if(.., |file| is_among(file, &names)) {
                files.insert(named.clone());
                pending.push(named);
            }
        }
    }
    files
}

/// Whatever may name a file: `policy.txt` anywhere, and `rules` on a line that imports.
fn names_of_files_in(text: &str) -> HashSet<&str> {
    let mut names = HashSet::new();
    for line in text.lines() {
        let parts = line.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
        let loads = ["import", "require", "require_relative", "load", "autoload"];
        if words_of(line).any(|word| loads.contains(&word)) {
            names.extend(parts.clone().flat_map(|part| part.split('.')));
        }
        names.extend(parts.filter(|part| part.contains('.')));
    }
    names
}

fn is_among(file: &Path, names: &HashSet<&str>) -> bool {
    let stem = file.file_stem().filter(|_| comments::is_source(file));
    let mut own = file.file_name().into_iter().chain(stem);
    own.any(|name| name.to_str().is_some_and(|name| names.contains(name))) && file.is_file()
}

pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}
