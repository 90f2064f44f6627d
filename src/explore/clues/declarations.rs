//! The names that a line declares: variables, with what they stand for, and functions.

use serde_json::Value;

use super::access::{AccessPath, TypeHint, items_of};
use super::tokens::Token;

const ENDS_OF_A_STATEMENT: [&str; 7] = [";", "}", "%}", "-%}", "%>", "-%>", ")"];
const WORDS_BEFORE_A_FUNCTION: &str =
    "def fn function get async override private protected public static export const let self";

/// A variable that is another name for a value, or for each item of a list.
pub struct Alias {
    pub variable: String,
    pub target: String,
}

impl Alias {
    fn new(variable: &str, target: String) -> Alias {
        Alias {
            variable: variable.to_owned(),
            target,
        }
    }
}

pub fn aliases_in(line: &[Token]) -> Vec<Alias> {
    let alias_at = |start: usize| {
        let tokens = &line[start..];
        block_parameter(tokens)
            .or_else(|| loop_variable(tokens))
            .or_else(|| assignment(tokens))
    };
    let words = (0..line.len()).filter(|index| line[*index].word().is_some());
    words.filter_map(alias_at).collect()
}

/// `jobs.map { |job|`, `jobs.each do |job|` and `jobs.map((job) =>`
fn block_parameter(tokens: &[Token]) -> Option<Alias> {
    let (list, after) = AccessPath::parse(tokens);
    let mut words = after.iter().take(4).filter_map(Token::word);
    let variable = words.find(|word| *word != "do")?;
    list.is_iterated()
        .then(|| Alias::new(variable, items_of(list.last())))
}

/// `for job in jobs` and `for (const job of this.jobs)`
fn loop_variable(tokens: &[Token]) -> Option<Alias> {
    let (_, head) = tokens
        .split_first()
        .filter(|(first, _)| first.is_word(&["for"]))?;
    let mut nearby = head.iter().take(6);
    let keyword = nearby.position(|token| token.is_word(&["in", "of"]))?;
    let mut words = head[..keyword].iter().filter_map(Token::word);
    let variable = words.find(|word| !["const", "let", "var"].contains(word))?;
    let (list, _) = AccessPath::parse(&head[keyword + 1..]);
    (!list.names.is_empty()).then(|| Alias::new(variable, items_of(list.last())))
}

/// `who = self.guest`, and JSX's `who={guest}`
fn assignment(tokens: &[Token]) -> Option<Alias> {
    let [Token::Word(variable), equals, value @ ..] = tokens else {
        return None;
    };
    let value = match value {
        [brace, inside @ ..] if brace.is_mark(&["{"]) => inside,
        _ => value,
    };
    let (value, after) = AccessPath::parse(value);
    let is_whole = after
        .first()
        .is_none_or(|next| next.is_mark(&ENDS_OF_A_STATEMENT));
    let is_a_copy = is_whole && !value.names.is_empty() && !value.is_transformed();
    (equals.is_mark(&["="]) && is_a_copy).then(|| Alias::new(variable, value.last().to_owned()))
}

/// The variable that the line fills by going through a list of another name, as `hours = rounds.map(…)` does.
pub fn variable_made_from_a_list(line: &[Token]) -> Option<&str> {
    let equals = line.iter().position(|token| token.is_mark(&["="]))?;
    let variable = line[..equals].last()?.word()?;
    let (list, _) = AccessPath::parse(&line[equals + 1..]);
    (list.hint == Some(TypeHint::List) && list.last() != variable).then_some(variable)
}

/// The name of the function, method, getter or derived field that starts on this line.
pub fn function_in(line: &[Token]) -> Option<&str> {
    // Ruby's `state(:total) { … }`
    if let [state, open, Token::Constant(Value::String(name)), ..] = line
        && state.is_word(&["state"])
        && open.is_mark(&["("])
    {
        return Some(name);
    }
    let is_keyword = |token: &&Token| {
        let mut keywords = WORDS_BEFORE_A_FUNCTION.split(' ');
        keywords.any(|keyword| token.word() == Some(keyword))
    };
    let keywords = line.iter().take_while(is_keyword).count();
    let name = line.get(keywords)?.word()?;
    (keywords > 0 || is_a_bare_method(line)).then_some(name)
}

/// JavaScript's `total() {`
fn is_a_bare_method(line: &[Token]) -> bool {
    let [name, open, rest @ ..] = line else {
        return false;
    };
    !name.is_word(&["if", "for", "while", "switch"])
        && open.is_mark(&["("])
        && rest.iter().any(|token| token.is_mark(&["{"]))
}
