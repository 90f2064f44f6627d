//! Reads from a line's tokens what it does with names: which it reads, binds and compares.

use serde_json::Value;

use super::tokens::Token;

const COUNTING: [&str; 4] = ["length", "size", "count", "len"];
/// These go through a list, and hand each item to a block.
const ITERATING: &str = "each each_with_index forEach map flatMap flat_map filter filter_map select reject find \
    some every any all none sum sort_by min_by max_by group_by";
const OF_LISTS: &str = "join sort uniq compact take slice empty";
const OF_TEXTS: &str = "upcase downcase capitalize strip split trim upper lower title toUpperCase toLowerCase \
    startsWith endsWith startswith endswith start_with end_with starts_with ends_with";
const OF_NUMBERS: &str = "positive negative zero even odd round floor ceil abs times toFixed";
const OF_ANYTHING: &str = "nil present blank to_s to_i to_f to_h to_a to_sym inspect";

/// The name under which the items of a list are known.
pub fn items_of(list: &str) -> String {
    format!("{list}[]")
}

/// What the code shows a value to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    List,
    Text,
    Number,
}

/// A chain of reads, such as `this.order.lines[0].price`.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    /// `this`, `order`, `lines`, `lines[]`, `price`.
    pub names: Vec<String>,
    /// What the last of them is.
    pub sign: Option<Sign>,
    /// It ends by taking the length of the last.
    pub is_counted: bool,
}

impl Chain {
    pub fn last(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }
}

/// A stretch of a line between `&&`, `or`, braces and the like. Its constants say something about its chains.
#[derive(Clone, Debug, Default)]
pub struct Clause {
    pub chains: Vec<Chain>,
    pub constants: Vec<Value>,
}

impl Clause {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.chains
            .iter()
            .flat_map(|chain| &chain.names)
            .map(String::as_str)
    }
}

pub fn clauses_of(tokens: &[Token]) -> Vec<Clause> {
    let mut clauses = Vec::new();
    let mut clause = Clause::default();
    for (index, token) in tokens.iter().enumerate() {
        if ends_a_clause(token, &tokens[index + 1..], &clause) {
            clauses.push(std::mem::take(&mut clause));
        } else if let Token::Constant(constant) = token {
            clause.constants.push(signed(constant, &tokens[..index]));
        } else if let Token::Word(_) = token {
            let (mut chain, rest) = chain_at(&tokens[index..]);
            let is_in_arithmetic = rest.first().is_some_and(|next| next.is_mark(&["*"]))
                || tokens[..index]
                    .last()
                    .is_some_and(|before| before.is_mark(&["*"]));
            if is_in_arithmetic && !chain.is_counted {
                chain.sign = Some(Sign::Number);
            }
            // `this.remembers("…")` is known by its method.
            if tokens[index..tokens.len() - rest.len()]
                .contains(&Token::Method("remembers".to_owned()))
            {
                chain.names = vec!["remembers".to_owned()];
            }
            chain.is_counted |= index >= 2 && tokens[index - 2].is_word(&["len"]);
            clause.chains.push(chain);
        }
    }
    clauses.push(clause);
    clauses.retain(|clause| !clause.chains.is_empty() || !clause.constants.is_empty());
    clauses
}

fn ends_a_clause(token: &Token, rest: &[Token], clause: &Clause) -> bool {
    // A comma between constants is part of a list, and Ruby's `remembers?` is one word.
    let starts_another_argument =
        token.is_mark(&[","]) && rest.first().and_then(Token::word).is_some();
    let is_ternary = token.is_mark(&["?"])
        && clause
            .chains
            .last()
            .is_none_or(|chain| chain.last() != "remembers");
    starts_another_argument
        || is_ternary
        || token.is_mark(&[
            "&&", "||", ";", "{", "}", "=>", "<%", "<%-", "<%=", "%>", "-%>", "%}", "-%}",
        ])
        || token.is_word(&[
            "and", "or", "if", "elif", "elsif", "else", "unless", "return", "do",
        ])
}

/// The minus of `x < -5` belongs to the number, and that of `x - 5` does not.
fn signed(constant: &Value, before: &[Token]) -> Value {
    match before {
        [.., operator, minus]
            if constant.is_number()
                && minus.is_mark(&["-"])
                && matches!(operator, Token::Mark(mark) if mark.contains(['<', '>', '='])) =>
        {
            format!("-{constant}").parse().unwrap_or_default()
        }
        _ => constant.clone(),
    }
}

/// The chain that starts with the first token, and the tokens after it.
fn chain_at(tokens: &[Token]) -> (Chain, &[Token]) {
    let mut chain = Chain::default();
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Token::Word(name) if index == 0 => chain.names.push(name.clone()),
            Token::Item => chain.names.push(items_of(chain.last())),
            Token::Member(name) if !is_built_in(name) => chain.names.push(name.clone()),
            Token::Member(method) | Token::Method(method) => {
                chain.is_counted = COUNTING.contains(&method.as_str());
                chain.sign = sign_of(method);
                return (chain, &tokens[index + 1..]);
            }
            _ => return (chain, &tokens[index..]),
        }
    }
    (chain, &[])
}

fn is_among(method: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == method)
}

/// Ruby calls methods with no brackets, so they look like members.
fn is_built_in(name: &str) -> bool {
    let is_a_likely_key = ["title", "times", "all", "floor", "round", "filter"].contains(&name);
    !is_a_likely_key && (sign_of(name).is_some() || is_among(name, OF_ANYTHING))
}

fn sign_of(method: &str) -> Option<Sign> {
    if COUNTING.contains(&method) || is_among(method, ITERATING) || is_among(method, OF_LISTS) {
        Some(Sign::List)
    } else if is_among(method, OF_TEXTS) {
        Some(Sign::Text)
    } else {
        is_among(method, OF_NUMBERS).then_some(Sign::Number)
    }
}

/// Each variable that the line binds, with the name of what it stands for.
pub fn bindings_of(tokens: &[Token]) -> Vec<(String, String)> {
    let mut bindings = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let Some(word) = token.word() else { continue };
        let (chain, rest) = chain_at(&tokens[index..]);
        let ending = &tokens[tokens.len() - rest.len() - 1];
        let iterates = matches!(ending, Token::Member(name) | Token::Method(name) if is_among(name, ITERATING));
        if iterates {
            // `jobs.map { |job|`, `jobs.each do |job|` and `jobs.map((job) =>`
            let variable = rest
                .iter()
                .take(4)
                .filter_map(Token::word)
                .find(|word| *word != "do");
            bindings.extend(variable.map(|variable| (variable.to_owned(), items_of(chain.last()))));
        } else if word == "for" {
            bindings.extend(loop_binding(rest));
        } else if chain.names.len() == 1 && rest.first().is_some_and(|next| next.is_mark(&["="])) {
            // `who = self.guest`, and JSX's `who={guest}`
            let start = if rest.get(1).is_some_and(|next| next.is_mark(&["{"])) {
                2
            } else {
                1
            };
            let (value, after) = chain_at(&rest[start..]);
            let is_whole = after
                .first()
                .is_none_or(|next| next.is_mark(&[";", "}", "%}", "-%}", "%>", "-%>", ")"]));
            let is_a_call = matches!(
                rest[..rest.len() - after.len()].last(),
                Some(Token::Method(_))
            );
            if is_whole && !is_a_call && value.sign.is_none() && !value.names.is_empty() {
                bindings.push((word.to_owned(), value.last().to_owned()));
            }
        }
    }
    bindings
}

/// The variable that the line fills by going through a list of another name, as `hours = rounds.map(…)` does.
pub fn variable_made_from_a_list(tokens: &[Token]) -> Option<&str> {
    let equals = tokens.iter().position(|token| token.is_mark(&["="]))?;
    let variable = tokens[..equals].last()?.word()?;
    let (list, _) = chain_at(&tokens[equals + 1..]);
    (list.sign == Some(Sign::List) && list.last() != variable).then_some(variable)
}

/// From what follows `for`: `job in jobs`, or `(const job of this.jobs)`.
fn loop_binding(tokens: &[Token]) -> Option<(String, String)> {
    let keyword = tokens
        .iter()
        .take(6)
        .position(|token| token.is_word(&["in", "of"]))?;
    let mut before = tokens[..keyword].iter().filter_map(Token::word);
    let variable = before.find(|word| !["const", "let", "var"].contains(word))?;
    let (list, _) = chain_at(&tokens[keyword + 1..]);
    (!list.names.is_empty()).then(|| (variable.to_owned(), items_of(list.last())))
}

/// The name of the function, method, getter or derived field that starts on this line.
pub fn definition_of(tokens: &[Token]) -> Option<&str> {
    const MODIFIERS: [&str; 14] = [
        "def",
        "fn",
        "function",
        "get",
        "async",
        "override",
        "private",
        "protected",
        "public",
        "static",
        "export",
        "const",
        "let",
        "self",
    ];
    if let [state, open, Token::Constant(Value::String(name)), ..] = tokens
        && state.is_word(&["state"])
        && open.is_mark(&["("])
    {
        return Some(name);
    }
    let start = tokens.iter().position(|token| !token.is_word(&MODIFIERS))?;
    let name = tokens[start].word()?;
    let is_a_method = tokens
        .get(start + 1)
        .is_some_and(|next| next.is_mark(&["("]))
        && tokens.iter().any(|token| token.is_mark(&["{"]))
        && !["if", "for", "while", "switch"].contains(&name);
    (start > 0 || is_a_method).then_some(name)
}
