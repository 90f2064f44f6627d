//! Splits a line of any of the four languages into the few kinds of token that give clues.
//!
//! It is no parser. A view mixes code with prose, whose apostrophes would derail a real lexer, so each
//! line is read alone. A wrong token costs only a wasted try.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

/// A word, a read, a constant or a mark, in any of the languages.
#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(String),
    /// `.name`, `[:name]`, `["name"]` or `.get("name")`.
    Member(String),
    /// `.name(`, Ruby's `.name?`, or Jinja's `| name`.
    Method(String),
    /// `[0]`, or another way to take one item of a list.
    Item,
    /// A text, a symbol or a number.
    Constant(Value),
    Mark(String),
}

/// A longer text is something to say, and not a value to compare with.
const LONGEST_CONSTANT: usize = 48;
/// A longer line is generated code or data.
const LONGEST_LINE: usize = 2000;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        // Stof gives the call's facts as functions, where the other languages have members.
        r"Call\.(?<fact>[a-z_]+)\(\)",
        r#"[!?&]?\.(?:get|fetch|dig)\(\s*[:"'](?<key>[[:word:]]+)["']?"#,
        r#"(?:!|\?\.)?\[\s*[:"'](?<index>[[:word:]]+)["']?\s*\]"#,
        r"(?<item>(?:!|\?\.)?\[-?[0-9]+\]|[!?&]?\.at\(-?[0-9]+\)|&?\.(?:first|last)(?-u:\b)(?:\(\))?)",
        r"[!?&]?\.(?<member>[a-zA-Z_][[:word:]]*)(?<call>\(|\?(?:[^.?]|$))?",
        r"\|\s*(?<filter>length|count|join|sum|first|last|sort|upper|lower|title|round)(?-u:\b)",
        r"%[wi]\[(?<words>[^\]]*)\]",
        r#""(?<double>[^"]*)""#,
        r"'(?<single>[^']*)'",
        r":(?<symbol>[a-z_][[:word:]]*)",
        r"(?<number>[0-9]+(?:_[0-9]{3})*(?:\.[0-9]+)?)",
        // The apostrophe of "don't" opens no text.
        r"(?<word>[a-zA-Z_][[:word:]]*)(?:'[a-z]+)?",
        r"(?<mark><%[=-]?|-?%>|\{%-?|-?%\}|[=!]==?|[<>]=|=>|&&|\|\||::|[[:punct:]])",
    ];
    Regex::new(&kinds.join("|")).expect("the pattern is valid")
});

/// The names of modules are no values of anything.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*(import |require(_relative)? |(export .*|\}) from ["'])"#)
        .expect("the pattern is valid")
});

pub fn tokens_of(line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    if line.len() <= LONGEST_LINE && !IMPORT.is_match(line) {
        for found in TOKEN.captures_iter(line) {
            add(&found, line, &mut tokens);
        }
    }
    tokens
}

fn add(found: &Captures, line: &str, tokens: &mut Vec<Token>) {
    let part = |name: &str| found.name(name).map(|part| part.as_str());
    if let Some(fact) = part("fact") {
        tokens.extend([
            Token::Word("Call".to_owned()),
            Token::Member(fact.to_owned()),
        ]);
    } else if let Some(key) = part("key") {
        tokens.push(Token::Member(key.to_owned()));
    } else if let Some(key) = part("index") {
        // After a space it is a list of one, as in `pii: ["phone"]`.
        let before = &line[..found.get_match().start()];
        if before.ends_with(|last: char| last.is_alphanumeric() || ")]".contains(last)) {
            tokens.push(Token::Member(key.to_owned()));
        } else {
            tokens.push(Token::Constant(key.into()));
        }
    } else if part("item").is_some() {
        tokens.push(Token::Item);
    } else if let Some(name) = part("member") {
        tokens.push(match part("call") {
            Some(_) => Token::Method(name.to_owned()),
            None => Token::Member(name.to_owned()),
        });
    } else if let Some(name) = part("filter") {
        tokens.push(Token::Method(name.to_owned()));
    } else if let Some(words) = part("words") {
        tokens.extend(
            words
                .split_whitespace()
                .map(|word| Token::Constant(word.into())),
        );
    } else if let Some(text) = part("double").or(part("single")).or(part("symbol")) {
        add_text(text, tokens);
    } else if let Some(digits) = part("number") {
        // JSON has no leading zeros, and a number that has one is part of a date or a time.
        let number = digits.replace('_', "").parse().ok();
        tokens.extend(number.map(|number| Token::Constant(Value::Number(number))));
    } else if let Some(word) = part("word") {
        tokens.push(Token::Word(word.to_owned()));
    } else if let Some(mark) = part("mark") {
        tokens.push(Token::Mark(mark.to_owned()));
    }
}

fn add_text(text: &str, tokens: &mut Vec<Token>) {
    let has_code = text.contains('{') || text.contains("<%");
    let is_sentence = text.contains(' ') && text.ends_with(['.', '!', '?', ':']);
    if has_code {
        tokens.push(Token::Mark(";".to_owned()));
        tokens.extend(tokens_of(text));
    } else if !is_sentence && text.len() <= LONGEST_CONSTANT && !text.contains('\\') {
        tokens.push(Token::Constant(text.into()));
    }
}

impl Token {
    pub fn is_mark(&self, marks: &[&str]) -> bool {
        matches!(self, Token::Mark(mark) if marks.contains(&mark.as_str()))
    }

    pub fn is_word(&self, words: &[&str]) -> bool {
        self.word().is_some_and(|word| words.contains(&word))
    }

    pub fn word(&self) -> Option<&str> {
        match self {
            Token::Word(word) => Some(word),
            _ => None,
        }
    }
}
