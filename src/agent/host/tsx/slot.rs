//! One child of a JSX element as it is written, and how a rendered string divides among its lines.

use oxc::ast::ast::{Expression, JSXChild, JSXElement, JSXFragment};
use oxc::ast_visit::Visit;
use oxc::span::{GetSpan, Span};

use crate::files::read::Lines;
use crate::timeline::PieceKind;

/// A stretch of a rendered string, with its source line.
pub type LinePart<'t> = (&'t str, PieceKind, u32);

/// A JSX child in the source: a text or an expression.
pub enum Slot {
    /// Words between tags: how many stand on each line, and their source. JSX folds line breaks and
    /// entities, so words are what lasts.
    Text(Vec<(u32, usize)>, String),
    Expression(Hole),
}

/// What stands between braces.
pub struct Hole {
    pub line: u32,
    /// The strings that it can come to, through `?:`, `&&`, `||` and `??`.
    pub literals: Vec<Literal>,
    /// Only a name or a property, such as `this.patient?.name`.
    pub is_bare_read: bool,
    /// A component passing its own children on.
    pub forwards_children: bool,
    holds_markup: bool,
}

/// A string or template literal: its fixed texts, each with its first line. Values stand between them.
pub struct Literal(Vec<(String, u32, Breaks)>);

/// Whether a newline in a literal's text is a new line of the source, or only an escape.
type Breaks = bool;

impl Slot {
    pub fn of_child(child: &JSXChild, lines: &Lines) -> Option<Slot> {
        match child {
            JSXChild::Text(text) => Slot::of_text(text.span, &text.value, lines),
            JSXChild::ExpressionContainer(hole) => {
                Some(Slot::of_expression(hole.expression.as_expression()?, lines))
            }
            _ => Some(Slot::Text(Vec::new(), String::new())),
        }
    }

    pub fn of_text(span: Span, text: &str, lines: &Lines) -> Option<Slot> {
        let words = text
            .split('\n')
            .map(|line| line.split_ascii_whitespace().count());
        let words: Vec<_> = (lines.line_at(span.start as usize)..)
            .zip(words)
            .filter(|(_, words)| *words > 0)
            .collect();
        // The compiler drops white space that holds a line break.
        (!words.is_empty() || !text.contains('\n')).then(|| Slot::Text(words, without_space(text)))
    }

    pub fn of_expression(expression: &Expression, lines: &Lines) -> Slot {
        let inner = expression.get_inner_expression();
        let name = match inner {
            Expression::Identifier(name) => Some(name.name.as_str()),
            Expression::ChainExpression(chain) => chain
                .expression
                .member_expression()
                .map(|read| read.static_property_name().unwrap_or("")),
            _ => inner
                .as_member_expression()
                .map(|read| read.static_property_name().unwrap_or("")),
        };
        let mut markup = FindMarkup(false);
        markup.visit_expression(expression);
        Slot::Expression(Hole {
            line: lines.line_at(expression.span().start as usize),
            literals: Literal::results_of(expression, lines),
            is_bare_read: name.is_some_and(|name| name != "children" && name != "undefined"),
            forwards_children: name == Some("children"),
            holds_markup: markup.0,
        })
    }

    /// The lines of this slot that can put visible text in the view.
    pub fn view_lines(&self, in_sentence: bool) -> Vec<u32> {
        match self {
            Slot::Text(words, _) => words.iter().map(|(line, _)| *line).collect(),
            Slot::Expression(hole) if !hole.literals.is_empty() => {
                hole.literals.iter().flat_map(Literal::view_lines).collect()
            }
            Slot::Expression(hole)
                if in_sentence && !hole.holds_markup && !hole.forwards_children =>
            {
                vec![hole.line]
            }
            Slot::Expression(_) => Vec::new(),
        }
    }

    /// Divides the string among the lines that it is written on, if the author wrote it here.
    pub fn divide<'t>(&self, text: &'t str) -> Option<Vec<LinePart<'t>>> {
        let words = match self {
            // A spread child can push a value into the place of a text.
            Slot::Text(words, source) => is_written_as(text, source).then_some(words)?,
            Slot::Expression(hole) => return Literal::divide_by_any(&hole.literals, text),
        };
        let ((last_line, _), earlier) = words.split_last()?;
        let mut rest = text;
        let mut parts = Vec::new();
        for (line, count) in earlier {
            let next = rest.split_ascii_whitespace().nth(*count);
            let (own, after) = rest.split_at(next.map_or(rest.len(), |word| {
                word.as_ptr().addr() - rest.as_ptr().addr()
            }));
            parts.push((own, PieceKind::Literal, *line));
            rest = after;
        }
        parts.push((rest, PieceKind::Literal, *last_line));
        Some(parts)
    }
}

impl Literal {
    pub fn results_of(expression: &Expression, lines: &Lines) -> Vec<Literal> {
        let line_of = |span: Span| lines.line_at(span.start as usize);
        let both = |left, right| {
            [left, right]
                .into_iter()
                .flat_map(|side| Literal::results_of(side, lines))
                .collect()
        };
        match expression.get_inner_expression() {
            Expression::ConditionalExpression(choice) => {
                both(&choice.consequent, &choice.alternate)
            }
            Expression::LogicalExpression(logic) => both(&logic.left, &logic.right),
            Expression::StringLiteral(text) => vec![Literal(vec![(
                text.value.to_string(),
                line_of(text.span),
                false,
            )])],
            Expression::TemplateLiteral(template) => {
                let texts = template.quasis.iter().map(|quasi| {
                    let text = quasi
                        .value
                        .cooked
                        .map(|text| text.to_string())
                        .unwrap_or_default();
                    let breaks =
                        text.matches('\n').count() == quasi.value.raw.matches('\n').count();
                    (text, line_of(quasi.span), breaks)
                });
                vec![Literal(texts.collect())]
            }
            _ => Vec::new(),
        }
    }

    pub fn view_lines(&self) -> impl Iterator<Item = u32> {
        let parts = self
            .0
            .iter()
            .flat_map(|(text, line, breaks)| by_line(text, *line, *breaks));
        parts
            .filter(|(text, ..)| !text.trim().is_empty())
            .map(|(.., line)| line)
    }

    /// Of the literals that fit, the one with the most fixed text wrote the string.
    pub fn divide_by_any<'t, 'l>(
        literals: impl IntoIterator<Item = &'l Literal>,
        text: &'t str,
    ) -> Option<Vec<LinePart<'t>>> {
        let fixed = |parts: &Vec<LinePart>| {
            parts
                .iter()
                .filter(|part| part.1 == PieceKind::Literal)
                .map(|part| part.0.len())
                .sum::<usize>()
        };
        literals
            .into_iter()
            .filter_map(|literal| literal.divide(text))
            .min_by_key(|parts| usize::MAX - fixed(parts))
    }

    fn divide<'t>(&self, text: &'t str) -> Option<Vec<LinePart<'t>>> {
        let mut parts = Vec::new();
        let mut rest = text;
        for (index, (fixed, line, breaks)) in self.0.iter().enumerate() {
            let at = match index {
                0 => rest.starts_with(fixed).then_some(0)?,
                _ if index + 1 == self.0.len() => rest.strip_suffix(fixed)?.len(),
                _ => rest.find(fixed)?,
            };
            parts.push((&rest[..at], PieceKind::Value, *line));
            parts.extend(by_line(&rest[at..at + fixed.len()], *line, *breaks));
            rest = &rest[at + fixed.len()..];
        }
        rest.is_empty().then_some(parts)
    }
}

fn without_space(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Whether JSX makes this text of this source, in which each `&` or entity stands for at most one character.
fn is_written_as(text: &str, source: &str) -> bool {
    let text = without_space(text);
    let mut rest = text.as_str();
    let mut spare = 0;
    for (index, mut part) in source.split('&').enumerate() {
        if index > 0 {
            spare += 1;
            let after_name =
                part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#');
            part = after_name.strip_prefix(';').unwrap_or(part);
        }
        if part.is_empty() {
            continue;
        }
        let mut starts = rest.char_indices().take(spare + 1).map(|(at, _)| at);
        let Some(at) = starts.find(|at| rest[*at..].starts_with(part)) else {
            return false;
        };
        rest = &rest[at + part.len()..];
        spare = 0;
    }
    rest.chars().count() <= spare
}

fn by_line(text: &str, first: u32, breaks: Breaks) -> impl Iterator<Item = LinePart<'_>> {
    let lines = text.split_inclusive('\n').zip(0..);
    lines.map(move |(text, offset)| {
        (
            text,
            PieceKind::Literal,
            if breaks { first + offset } else { first },
        )
    })
}

struct FindMarkup(bool);

impl<'a> Visit<'a> for FindMarkup {
    fn visit_jsx_element(&mut self, _: &JSXElement<'a>) {
        self.0 = true;
    }

    fn visit_jsx_fragment(&mut self, _: &JSXFragment<'a>) {
        self.0 = true;
    }
}
