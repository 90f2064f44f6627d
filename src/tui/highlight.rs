//! Syntax colours, worked out on a thread of their own so that no frame waits for them.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, mpsc};

use ratatui::style::Style;
use syntect::parsing::{
    ParseState, Scope, ScopeStack, SyntaxDefinition, SyntaxReference, SyntaxSet, SyntaxSetBuilder,
};

/// Minified code takes the regular expressions too long, and nobody reads it.
const LONGEST_LINE: usize = 2000;
const MOST_LINES: usize = 5000;

static USUAL: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static STOF: LazyLock<SyntaxSet> = LazyLock::new(|| {
    let mut builder = SyntaxSetBuilder::new();
    let written = include_str!("../../assets/syntaxes/stof.sublime-syntax");
    if let Ok(syntax) = SyntaxDefinition::load_from_str(written, true, None) {
        builder.add(syntax);
    }
    builder.build()
});

/// Only the terminal's own colours, and none that fades on white.
static STYLES: LazyLock<Vec<(Scope, Style)>> = LazyLock::new(|| {
    let styles = [
        ("comment", Style::new().dim().italic()),
        ("string", Style::new().green()),
        ("constant", Style::new().cyan()),
        ("keyword.operator", Style::new()),
        ("keyword", Style::new().magenta()),
        ("storage", Style::new().magenta()),
        ("variable.language", Style::new().magenta()),
        ("punctuation.section.embedded", Style::new().magenta()),
        ("entity.name.tag", Style::new().cyan()),
        ("punctuation.definition.tag", Style::new().cyan()),
        ("support.class", Style::new().cyan()),
        ("support.type", Style::new().cyan()),
        ("entity.name.type", Style::new().cyan()),
        ("entity.name", Style::new().bold()),
        ("meta.template.expression", Style::new()),
    ];
    styles
        .into_iter()
        .filter_map(|(scope, style)| Some((Scope::new(scope).ok()?, style)))
        .collect()
});

/// Byte ranges of a text, each with its style.
pub type Marks = Vec<(Range<usize>, Style)>;

/// By a line's number and text. After an edit, the lines that only moved keep their colours until new ones come.
#[derive(Default)]
pub struct Colours {
    lines: Vec<(String, Marks)>,
    by_text: HashMap<String, usize>,
}

impl Colours {
    pub fn of_line(&self, index: usize, text: &str) -> Marks {
        let index = match self.lines.get(index) {
            Some((known, _)) if known == text => Some(index),
            _ => self.by_text.get(text).copied(),
        };
        index
            .map(|index| self.lines[index].1.clone())
            .unwrap_or_default()
    }
}

/// Starts the thread. Of several files that wait for it, it colours only the last.
pub fn start(done: impl Fn(Colours) + Send + 'static) -> mpsc::Sender<(PathBuf, Arc<str>)> {
    let (sender, requests) = mpsc::channel::<(PathBuf, Arc<str>)>();
    std::thread::spawn(move || {
        while let Ok(first) = requests.recv() {
            let (file, text) = requests.try_iter().last().unwrap_or(first);
            done(colour(&file, &text));
        }
    });
    sender
}

fn syntax_of(file: &Path) -> Option<(&'static SyntaxSet, &'static SyntaxReference)> {
    let (set, extension) = match file.extension()?.to_str()? {
        "stof" => (&*STOF, "stof"),
        "jinja" => (&*USUAL, "j2"),
        "jsx" => (&*USUAL, "tsx"),
        other => (&*USUAL, other),
    };
    Some((set, set.find_syntax_by_extension(extension)?))
}

fn colour(file: &Path, text: &str) -> Colours {
    let Some((set, syntax)) = syntax_of(file) else {
        return Colours::default();
    };
    let mut parser = ParseState::new(syntax);
    let mut scopes = ScopeStack::new();
    let mut colours = Colours::default();
    for (index, line) in text.lines().take(MOST_LINES).enumerate() {
        let mut changes = Vec::new();
        if line.len() <= LONGEST_LINE
            && let Ok(parsed) = parser.parse_line(&format!("{line}\n"), set)
        {
            changes = parsed;
        }
        let mut marks = Marks::new();
        let mut start = 0;
        for (end, change) in changes {
            mark(&mut marks, start..end, &scopes);
            let _ = scopes.apply(&change);
            start = end;
        }
        mark(&mut marks, start..line.len(), &scopes);
        colours.by_text.insert(line.to_owned(), index);
        colours.lines.push((line.to_owned(), marks));
    }
    colours
}

/// The innermost scope that has a style gives it.
fn mark(marks: &mut Marks, bytes: Range<usize>, scopes: &ScopeStack) {
    if bytes.is_empty() {
        return;
    }
    for scope in scopes.as_slice().iter().rev() {
        if let Some((_, style)) = STYLES.iter().find(|(known, _)| known.is_prefix_of(*scope)) {
            return marks.push((bytes, *style));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_gets_its_keywords_coloured() {
        let lines = [
            ("a.tsx", "const a = <p>Hi</p>;", "const"),
            ("a.rb", "def a; end", "def"),
            ("a.erb", "Hi <% if a -%>", "if"),
            ("a.py", "def a(): pass", "def"),
            ("a.jinja", "Hi {% if a %}", "if"),
            ("a.stof", "fn a() -> str { 'x' }", "fn"),
        ];
        for (file, line, keyword) in lines {
            let marks = colour(Path::new(file), line).of_line(0, line);
            let is_keyword = |(range, style): &(Range<usize>, Style)| {
                line.get(range.clone()) == Some(keyword) && *style == Style::new().magenta()
            };
            assert!(marks.iter().any(is_keyword), "{file}: {marks:?}");
        }
    }
}
