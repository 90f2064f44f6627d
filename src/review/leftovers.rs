//! `bad-text`: what a template engine leaves behind, a placeholder or the escapes of HTML.

use std::sync::LazyLock;

use regex::{Match, Regex};

use super::source::source_of_text;
use crate::base::{Problem, Rule, words};
use crate::script::BlockName;
use crate::timeline::{PieceKind, Text, Timeline};

/// A page that is full of placeholders is one fault, and each is looked for in the files.
const MOST_PLACEHOLDERS: usize = 10;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"`[^`\n]*`|\{\{ *[A-Za-z_][A-Za-z0-9_.]* *\}\}|\$\{[A-Za-z_][A-Za-z0-9_.]*\}")
});
static ENTITY: LazyLock<Regex> =
    LazyLock::new(|| pattern("&(amp|quot|apos|lt|gt|nbsp|#[0-9]{2,6}|#[xX][0-9A-Fa-f]{2,5});"));

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// `{{NAME}}` and `${NAME}`. One between backticks is being talked about, so it does not count.
pub fn placeholders(text: &str) -> impl Iterator<Item = Match<'_>> {
    // Most prompts have no brace, and then the pattern need not be compiled.
    let found = text.contains('{').then(|| PLACEHOLDER.find_iter(text));
    found
        .into_iter()
        .flatten()
        .filter(|found| !found.as_str().starts_with('`'))
}

/// `&amp;`, `&#x2F;` and the like.
pub fn entities(text: &str) -> impl Iterator<Item = Match<'_>> {
    text.contains('&')
        .then(|| ENTITY.find_iter(text))
        .into_iter()
        .flatten()
}

pub fn find(block: &Text, name: BlockName, timeline: &Timeline) -> Vec<Problem> {
    let mut problems = Vec::new();
    for found in placeholders(&block.text).take(MOST_PLACEHOLDERS) {
        let mapped = block
            .spans_in(found.range())
            .iter()
            .find_map(|span| span.place.clone());
        let place = mapped.or_else(|| source_of_text(found.as_str(), timeline));
        let message = format!(
            "the placeholder `{}` in `{name}` was never filled in",
            words::clip(found.as_str(), 40)
        );
        let hint = "fill it in or leave its line out. If the model is meant to read it, put it between backticks";
        problems.push(
            Problem::new(Rule::BadText, message)
                .hint(hint)
                .or_at(place.as_ref()),
        );
    }
    // An entity in the author's own words is there on purpose.
    for span in block
        .spans
        .iter()
        .filter(|span| span.kind != PieceKind::Literal)
    {
        if let Some(found) = entities(&block.text[span.range.clone()]).next() {
            let message = format!(
                "a value put the HTML entity `{}` into `{name}`",
                found.as_str()
            );
            let hint = "a prompt is no web page, so turn off the escaping where the value is made";
            problems.push(
                Problem::new(Rule::BadText, message)
                    .hint(hint)
                    .or_at(span.place.as_ref()),
            );
        }
    }
    problems
}
