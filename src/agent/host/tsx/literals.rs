//! The strings and templates of an app's module, each piece with the line that it stands on.

use std::path::Path;
use std::sync::Arc;

use oxc::allocator::Allocator;
use oxc::ast::ast::{StringLiteral, TemplateElement};
use oxc::ast_visit::Visit;
use oxc::parser::Parser;
use oxc::span::{SourceType, Span};

use crate::agent::host::protocol::Literal;
use crate::base::limits;
use crate::files::read::{Lines, read_text};

pub fn literals_of(file: &Path) -> Vec<Literal> {
    literals_in(file, &read_text(file, limits::SOURCE).unwrap_or_default())
}

fn literals_in(file: &Path, source: &str) -> Vec<Literal> {
    let allocator = Allocator::default();
    let source_type = SourceType::from_path(file).unwrap_or(SourceType::tsx());
    let parsed = Parser::new(&allocator, source, source_type.with_module(true)).parse();
    let mut reader = LiteralReader {
        file: file.into(),
        source,
        lines: Lines::of(source),
        found: Vec::new(),
    };
    reader.visit_program(&parsed.program);
    reader.found
}

struct LiteralReader<'s> {
    file: Arc<Path>,
    source: &'s str,
    lines: Lines,
    found: Vec<Literal>,
}

impl LiteralReader<'_> {
    /// A line of the value ends at a line's end in the source, or at a `\n`, after which the source's line goes on.
    fn add(&mut self, span: Span, value: &str) {
        let mut line = self.lines.line_at(span.start as usize);
        let mut starts = vec![line];
        let mut is_escaped = false;
        for character in span.source_text(self.source).chars().filter(|c| *c != '\r') {
            line += u32::from(character == '\n');
            if matches!((is_escaped, character), (false, '\n') | (true, 'n')) {
                starts.push(line);
            }
            is_escaped = !is_escaped && character == '\\';
        }
        let lines = starts.into_iter().chain(std::iter::repeat(line));
        for (text, line) in value.split('\n').zip(lines) {
            if !text.trim().is_empty() {
                let (file, text) = (self.file.clone(), text.to_owned());
                self.found.push(Literal { file, line, text });
            }
        }
    }
}

impl<'a> Visit<'a> for LiteralReader<'_> {
    fn visit_string_literal(&mut self, string: &StringLiteral<'a>) {
        self.add(string.span, &string.value);
    }

    fn visit_template_element(&mut self, piece: &TemplateElement<'a>) {
        self.add(piece.span, &piece.value.cooked.unwrap_or(piece.value.raw));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_of_a_string_or_a_template_has_the_line_that_it_starts_on() {
        let source = "const a = 'one\\ntwo';\nconst b = `three ${a}\nfour\\nfive \\\nsix\n${a ? \"seven\" : 0} \\\\n`;";
        let found = literals_in(Path::new("agent.ts"), source);
        let mut found = Vec::from_iter(found.iter().map(|each| (each.line, &*each.text)));
        found.sort();
        let expected = [
            (1, "one"),
            (1, "two"),
            (2, "three "),
            (3, "five six"),
            (3, "four"),
            (5, " \\n"),
            (5, "seven"),
        ];
        assert_eq!(found, expected);
    }
}
