//! What the agent's own text gives away about the values that matter to its view.
//!
//! Clues are kept by name, whatever object the name is read from: all that is learnt about `day`
//! serves `held.day` and `slots[0].day` alike.

mod access;
mod clauses;
mod declarations;
mod names;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

pub use self::access::{TypeHint, items_of};
pub use self::clauses::Clause;
use self::declarations::function_in;
use self::names::Names;
use self::tokens::{Token, tokens_of};
use crate::base::Place;

/// The most values that are kept of each sort, so that a table of data does not drown the rest.
const MOST_VALUES: usize = 64;
/// How far above a line its conditions are looked for.
const LINES_ABOVE: usize = 40;

/// What the agent's source and calls say of each name in them.
#[derive(Default)]
pub struct Clues {
    usages: BTreeMap<String, NameUse>,
    /// The clauses of each line of each file.
    lines: BTreeMap<PathBuf, Vec<Vec<Clause>>>,
    /// The clauses in the body of each function, getter and derived field.
    bodies: BTreeMap<String, Vec<Clause>>,
    /// Every constant, those of the first file first.
    pub constants: Vec<Value>,
}

/// What the code does with one name.
#[derive(Clone, Default)]
pub struct NameUse {
    pub members: Vec<String>,
    pub hint: Option<TypeHint>,
    /// The constants that it is compared with, tested for or given.
    pub constants: Vec<Value>,
    /// The numbers that a field which is worked out from it is compared with.
    pub inherited: Vec<Value>,
    /// The numbers that its length is compared with.
    pub lengths: Vec<Value>,
    /// Values that it has in calls.
    pub seen: Vec<Value>,
}

impl Clues {
    /// `sources` has each file's path and text, the view's first.
    pub fn of(sources: &[(PathBuf, String)]) -> Clues {
        let tokens: Vec<Vec<Vec<Token>>> = sources
            .iter()
            .map(|(_, text)| text.lines().map(tokens_of).collect())
            .collect();
        let mut names = Names::default();
        tokens.iter().flatten().for_each(|line| names.read(line));

        let mut clues = Clues::default();
        for ((path, text), tokens) in sources.iter().zip(&tokens) {
            let lines = names.clauses_by_line(tokens);
            for clause in lines.iter().flatten() {
                clues.read_clause(clause);
            }
            clues.read_bodies(text, tokens, &lines);
            clues.lines.insert(path.clone(), lines);
        }
        clues
    }

    pub fn usage(&self, name: &str) -> NameUse {
        self.usages.get(name).cloned().unwrap_or_default()
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.usages.contains_key(name)
    }

    pub fn has_body(&self, name: &str) -> bool {
        self.bodies.contains_key(name)
    }

    /// Takes in a value that a call gives this name.
    pub fn learn(&mut self, name: &str, value: &Value) {
        let usage = self.usages.entry(name.to_owned()).or_default();
        match value {
            Value::Null => {}
            Value::Array(items) => {
                usage.hint = Some(TypeHint::List);
                items
                    .iter()
                    .for_each(|item| self.learn(&items_of(name), item));
            }
            Value::Object(members) => {
                members
                    .keys()
                    .for_each(|member| keep(&mut usage.members, member));
                members
                    .iter()
                    .for_each(|(member, value)| self.learn(member, value));
            }
            scalar => keep(&mut usage.seen, scalar),
        }
    }

    /// With `total > 100` in the view, 100 is worth trying in whatever `total` is worked out from.
    pub fn pass_down_constants_of(&mut self, derived_field: &str) {
        let constants = self.usage(derived_field).constants;
        for clause in self.clauses_reached_from(derived_field) {
            for name in clause.names() {
                let usage = self.usages.entry(name.to_owned()).or_default();
                for constant in constants.iter().filter(|constant| constant.is_number()) {
                    keep(&mut usage.inherited, constant);
                }
            }
        }
    }

    /// The clauses of a function's body, and of the functions that it names.
    pub fn clauses_reached_from(&self, function: &str) -> Vec<Clause> {
        let mut visited = BTreeSet::from([function]);
        let mut pending = vec![function];
        let mut clauses = Vec::new();
        while let Some(name) = pending.pop() {
            for clause in self.bodies.get(name).into_iter().flatten() {
                pending.extend(clause.names().filter(|name| visited.insert(name)));
                clauses.push(clause.clone());
            }
        }
        clauses
    }

    /// The clauses on a line and above it, the nearest first. The line's conditions are among them.
    pub fn clauses_above(&self, place: &Place) -> impl Iterator<Item = &Clause> {
        let lines = self.lines_of(&place.file);
        let up_to_it = &lines[..lines.len().min(place.line as usize)];
        up_to_it.iter().rev().take(LINES_ABOVE).flatten()
    }

    /// The texts that `remembers` is asked about.
    pub fn remembered(&self) -> Vec<String> {
        let asks = |clause: &&Clause| clause.names().any(|name| name == "remembers");
        let mut texts = Vec::new();
        for clause in self.lines.values().flatten().flatten().filter(asks) {
            // An argument that is worked out may be any text in the source.
            let constants = if clause.constants.is_empty() {
                &self.constants
            } else {
                &clause.constants
            };
            for text in constants.iter().filter_map(Value::as_str) {
                keep(&mut texts, &text.to_owned());
            }
        }
        texts.retain(|text| !text.trim().is_empty());
        texts
    }

    fn lines_of(&self, file: &Path) -> &[Vec<Clause>] {
        self.lines.get(file).map_or(&[], Vec::as_slice)
    }

    fn read_clause(&mut self, clause: &Clause) {
        for constant in &clause.constants {
            keep(&mut self.constants, constant);
        }
        for path in &clause.paths {
            for pair in path.names.windows(2) {
                let owner = self.usages.entry(pair[0].clone()).or_default();
                if pair[1] == items_of(&pair[0]) {
                    owner.hint = Some(TypeHint::List);
                } else {
                    keep(&mut owner.members, &pair[1]);
                }
            }
            if let Some(list) = path.names[0].strip_suffix("[]") {
                self.usages.entry(list.to_owned()).or_default().hint = Some(TypeHint::List);
            }
            let usage = self.usages.entry(path.last().to_owned()).or_default();
            // A text has a length too, so any other hint is the better one.
            if usage.hint.is_none() || matches!(path.hint, Some(TypeHint::Text | TypeHint::Date)) {
                usage.hint = path.hint;
            }
            for constant in &clause.constants {
                keep(
                    if path.is_counted {
                        &mut usage.lengths
                    } else {
                        &mut usage.constants
                    },
                    constant,
                );
            }
        }
    }

    /// A body is the line that opens it, and those below that are indented further.
    fn read_bodies(&mut self, text: &str, tokens: &[Vec<Token>], lines: &[Vec<Clause>]) {
        let indents: Vec<Option<usize>> = text
            .lines()
            .map(|line| line.find(|character: char| !character.is_whitespace()))
            .collect();
        for (start, line) in tokens.iter().enumerate() {
            let Some(name) = function_in(line) else {
                continue;
            };
            let is_inside = |indent: &&Option<usize>| indent.is_none() || **indent > indents[start];
            let length = 1 + indents[start + 1..].iter().take_while(is_inside).count();
            let body = self.bodies.entry(name.to_owned()).or_default();
            body.extend(lines[start..start + length].iter().flatten().cloned());
        }
    }
}

/// Adds a value to a list, unless it is there or the list is full.
pub fn keep<T: PartialEq + Clone>(list: &mut Vec<T>, value: &T) {
    if list.len() < MOST_VALUES && !list.contains(value) {
        list.push(value.clone());
    }
}
