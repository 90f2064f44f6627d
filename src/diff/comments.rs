//! Tells the lines of a source file that are only a comment from those that may reach the model.
//!
//! It is no parser. It follows the strings that span lines, where `# Hours` is a heading and no
//! comment, and whatever it is unsure of counts as code.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// How a language writes comments, and strings of several lines.
struct Syntax {
    line_comment: Option<&'static str>,
    block_comments: &'static [(&'static str, &'static str)],
    /// The longer ones first.
    quotes: &'static [&'static str],
}

/// What the end of a line is inside of.
enum Inside {
    Code,
    Comment(&'static str),
    Quotes(&'static str),
    Heredoc(String),
}

static HEREDOC: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"<<[~-]?["']?([A-Za-z_]\w*)"#).expect("the pattern is valid"));

/// For each line, whether it is a comment or a blank line of code. In a file that is no code, none is.
pub fn idle_lines(file: &Path, text: &str) -> Vec<bool> {
    let Some(syntax) = Syntax::of(file) else {
        return vec![false; text.lines().count()];
    };
    let mut inside = Inside::Code;
    text.lines()
        .map(|line| syntax.is_idle(line.trim(), &mut inside))
        .collect()
}

pub fn is_source(file: &Path) -> bool {
    Syntax::of(file).is_some()
}

pub fn is_template(file: &Path) -> bool {
    Syntax::of(file).is_some_and(|syntax| syntax.line_comment.is_none())
}

impl Syntax {
    fn of(file: &Path) -> Option<Syntax> {
        let (line_comment, block_comments, quotes): (_, &[_], &[_]) =
            match file.extension()?.to_str()? {
                "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => {
                    (Some("//"), &[("/*", "*/"), ("{/*", "*/}")], &["`"])
                }
                "stof" => (Some("//"), &[("/*", "*/")], &["`", "\""]),
                "py" | "toml" => (Some("#"), &[], &["\"\"\"", "'''"]),
                "rb" => (Some("#"), &[], &["\""]),
                "erb" => (None, &[("<%#", "%>")], &[]),
                "jinja" => (None, &[("{#", "#}")], &[]),
                _ => return None,
            };
        Some(Syntax {
            line_comment,
            block_comments,
            quotes,
        })
    }

    fn is_idle(&self, line: &str, inside: &mut Inside) -> bool {
        if let Inside::Code = inside {
            let is_comment = |mark| line.starts_with(mark) && !line.starts_with("#{");
            if (self.line_comment).is_some_and(|mark| line.is_empty() || is_comment(mark)) {
                return true;
            }
            let mut blocks = self.block_comments.iter();
            if let Some((_, end)) = blocks.find(|(start, _)| line.starts_with(start)) {
                *inside = Inside::Comment(end);
            }
        }
        match inside {
            Inside::Comment(end) => {
                let Some((_, rest)) = line.split_once(*end) else {
                    return true;
                };
                *inside = Inside::Code;
                self.follow_strings(rest, inside);
                return rest.is_empty();
            }
            Inside::Heredoc(end) if line == end => *inside = Inside::Code,
            Inside::Heredoc(_) => {}
            Inside::Code | Inside::Quotes(_) => self.follow_strings(line, inside),
        }
        false
    }

    fn follow_strings(&self, mut rest: &str, inside: &mut Inside) {
        if let (Inside::Code, Some("#")) = (&inside, self.line_comment)
            && let Some(found) = HEREDOC.captures(rest)
        {
            *inside = Inside::Heredoc(found[1].to_owned());
            return;
        }
        while let Some(character) = rest.chars().next() {
            let quote = self.quotes.iter().find(|quote| rest.starts_with(**quote));
            match (&inside, quote) {
                (Inside::Code, Some(quote)) => *inside = Inside::Quotes(quote),
                (Inside::Quotes(open), Some(quote)) if open == quote => *inside = Inside::Code,
                _ => {}
            }
            let mut characters = rest[quote.map_or(character.len_utf8(), |q| q.len())..].chars();
            if character == '\\' {
                characters.next();
            }
            rest = characters.as_str();
        }
    }
}
