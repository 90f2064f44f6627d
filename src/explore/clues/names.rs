//! Sees through variables and named constants: in `jobs.map { |job| job[:price] > LIMIT }`, the items of
//! `jobs` have a `price`, and the value of `LIMIT` matters to it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::MOST_VALUES;
use super::access::items_of;
use super::clauses::{Clause, clauses_of};
use super::declarations::{Alias, aliases_in, variable_made_from_a_list};
use super::tokens::Token;

/// In a field, these would pass for bad text that the view made.
const NEVER_TRIED: [&str; 4] = ["undefined", "null", "NaN", "None"];

/// What the variables and the named constants of all the files stand for.
#[derive(Default)]
pub struct Names {
    variables: BTreeMap<String, BTreeSet<String>>,
    constants: BTreeMap<String, Vec<Value>>,
}

impl Names {
    pub fn read(&mut self, line: &[Token]) {
        for Alias { variable, target } in aliases_in(line) {
            self.variables.entry(variable).or_default().insert(target);
        }
        let name = line
            .iter()
            .filter_map(Token::word)
            .find(|word| !["export", "const"].contains(word));
        let is_a_constant = |name: &&str| name.len() > 1 && **name == name.to_uppercase();
        if let Some(name) = name.filter(is_a_constant)
            && line.iter().any(|token| token.is_mark(&["=", ":"]))
        {
            let constants = clauses_of(line)
                .into_iter()
                .flat_map(|clause| clause.constants);
            self.constants
                .entry(name.to_owned())
                .or_default()
                .extend(constants.take(MOST_VALUES));
        }
    }

    pub fn clauses_by_line(&self, tokens: &[Vec<Token>]) -> Vec<Vec<Clause>> {
        // What the last `switch`, `case` or `match` was about. Its arms have only the constants.
        let mut subject = Vec::new();
        // Such a variable is often named after the member that it collects, which is no list for that.
        let mut made_from_lists = BTreeSet::new();
        let mut lines = Vec::new();
        for line in tokens {
            made_from_lists.extend(variable_made_from_a_list(line));
            let mut clauses = clauses_of(line);
            for clause in &mut clauses {
                let opens_with = |words: &[&str]| {
                    clause
                        .names()
                        .next()
                        .is_some_and(|first| words.contains(&first))
                };
                if opens_with(&["case", "when"]) && !clause.constants.is_empty() {
                    clause.paths.clone_from(&subject);
                } else if opens_with(&["switch", "case", "match"]) {
                    subject.clone_from(&clause.paths);
                }
                for path in &mut clause.paths {
                    if matches!(&path.names[..], [name] if made_from_lists.contains(name.as_str()))
                    {
                        path.hint = None;
                    }
                }
                self.resolve(clause);
            }
            lines.push(clauses);
        }
        lines
    }

    /// Adds what the clause's variables and named constants stand for.
    fn resolve(&self, clause: &mut Clause) {
        for path in clause.paths.clone() {
            clause.constants.extend(
                self.constants
                    .get(path.last())
                    .into_iter()
                    .flatten()
                    .cloned(),
            );
            for meaning in self.variables.get(&path.names[0]).into_iter().flatten() {
                let mut resolved = path.clone();
                resolved.names[0].clone_from(meaning);
                // The name of an item follows from that of its list.
                if resolved.names.get(1) == Some(&items_of(&path.names[0])) {
                    resolved.names[1] = items_of(meaning);
                }
                clause.paths.push(resolved);
            }
        }
        clause
            .constants
            .retain(|constant| !NEVER_TRIED.iter().any(|word| constant == word));
    }
}
