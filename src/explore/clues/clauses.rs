//! Splits a line into clauses: `age > 17 && plan == "gold"` ties 17 to `age`, and "gold" to `plan`.

use serde_json::Value;

use super::access::{AccessPath, TypeHint};
use super::tokens::Token;

const SEPARATING_MARKS: [&str; 13] = [
    "&&", "||", ";", "{", "}", "=>", "<%", "<%-", "<%=", "%>", "-%>", "%}", "-%}",
];
const SEPARATING_WORDS: [&str; 9] = [
    "and", "or", "if", "elif", "elsif", "else", "unless", "return", "do",
];

/// A stretch of a line between `&&`, `or`, braces and the like. Its constants say something about its paths.
#[derive(Clone, Debug, Default)]
pub struct Clause {
    pub paths: Vec<AccessPath>,
    pub constants: Vec<Value>,
}

impl Clause {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let names = self.paths.iter().flat_map(|path| &path.names);
        names.map(String::as_str)
    }
}

pub fn clauses_of(tokens: &[Token]) -> Vec<Clause> {
    let mut clauses = Vec::new();
    let mut clause = Clause::default();
    for (index, token) in tokens.iter().enumerate() {
        let (before, from_here) = tokens.split_at(index);
        if separates(token, tokens.get(index + 1), &clause) {
            clauses.push(std::mem::take(&mut clause));
        } else if let Token::Constant(constant) = token {
            clause.constants.push(with_its_sign(constant, before));
        } else if let Token::Word(_) = token {
            clause.paths.push(path_in_context(before, from_here));
        }
    }
    clauses.push(clause);
    clauses.retain(|clause| !clause.paths.is_empty() || !clause.constants.is_empty());
    clauses
}

fn separates(token: &Token, next: Option<&Token>, clause: &Clause) -> bool {
    if token.is_mark(&[","]) {
        // Before a word it starts another argument. Between constants it is part of a list.
        return next.and_then(Token::word).is_some();
    }
    if token.is_mark(&["?"]) {
        // It is a ternary's, unless it ends Ruby's `remembers?`.
        return clause.paths.last().map(AccessPath::last) != Some("remembers");
    }
    token.is_mark(&SEPARATING_MARKS) || token.is_word(&SEPARATING_WORDS)
}

/// The path at the start of `tokens`, with what the tokens around it add.
fn path_in_context(before: &[Token], tokens: &[Token]) -> AccessPath {
    let (mut path, after) = AccessPath::parse(tokens);
    let mut neighbours = before.last().into_iter().chain(after.first());
    if neighbours.any(|token| token.is_mark(&["*"])) && !path.is_counted {
        path.hint = Some(TypeHint::Number);
    }
    // Python's `len(slots)`
    if matches!(before, [.., function, _] if function.is_word(&["len"])) {
        path.is_counted = true;
    }
    // `this.remembers("…")` is known by its method.
    if path.calls_one_of("remembers") {
        path.names = vec!["remembers".to_owned()];
    }
    path
}

/// The minus of `x < -5` belongs to the number, and that of `x - 5` does not.
fn with_its_sign(constant: &Value, before: &[Token]) -> Value {
    let [.., Token::Mark(operator), minus] = before else {
        return constant.clone();
    };
    if constant.is_number() && minus.is_mark(&["-"]) && operator.contains(['<', '>', '=']) {
        return format!("-{constant}").parse().unwrap_or_default();
    }
    constant.clone()
}
