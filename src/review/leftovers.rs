//! What a template engine leaves behind, for `bad-text` in a composed block and in a captured request alike.

use std::sync::LazyLock;

use regex::{Match, Regex};

const HTML_ENDS: [&str; 5] = ["</p>", "</div>", "</a>", "</td>", "</li>"];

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

/// `&amp;`, `&#x2F;` and the like, but not one between backticks, or in a page of HTML, which has entities of its own.
pub fn entities(text: &str) -> impl Iterator<Item = Match<'_>> {
    let is_html = || HTML_ENDS.iter().any(|tag| text.contains(tag));
    let found = (text.contains('&') && !is_html()).then(|| ENTITY.find_iter(text));
    found
        .into_iter()
        .flatten()
        .filter(|found| !text[..found.start()].ends_with('`'))
}
