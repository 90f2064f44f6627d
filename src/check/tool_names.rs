//! `missing-tool`: the view names a tool that the model cannot call.

use crate::base::{Problem, Rule};
use crate::host::protocol::Description;
use crate::prompt::Text;

const NEAR: f64 = 0.75;

pub fn find(view: &Text, agent: &Description, open_tools: &[String]) -> Vec<Problem> {
    let words = view
        .text
        .split(|character: char| !character.is_alphanumeric() && character != '_');
    let mut seen = std::collections::HashSet::new();
    let problems = words
        .filter(|word| is_code(word) && seen.insert(*word))
        .filter_map(|word| {
            let problem = match agent.tool(word) {
                Some(tool) if open_tools.contains(&tool.name) => return None,
                Some(_) => Problem::new(
                    Rule::MissingTool,
                    format!("the view names `{word}` while that tool is closed"),
                )
                .as_note(),
                None => Problem::new(
                    Rule::MissingTool,
                    format!("the view names `{word}`, which is no tool"),
                )
                .hint(format!("did you mean `{}`?", near_miss(word, agent)?)),
            };
            let at = word.as_ptr().addr() - view.text.as_ptr().addr();
            Some(problem.or_at(view.span_at(at).and_then(|span| span.place.as_ref())))
        });
    problems.collect()
}

/// camelCase or snake_case. A plain word such as "book" is prose, even where a tool has that name.
fn is_code(word: &str) -> bool {
    let has_a_joint = word.trim_matches('_').contains('_') || word.contains(char::is_uppercase);
    word.len() <= 80 && word.starts_with(char::is_lowercase) && has_a_joint
}

fn near_miss<'a>(word: &str, agent: &'a Description) -> Option<&'a str> {
    let is_parameter = agent
        .tools
        .iter()
        .any(|tool| tool.parameters().any(|(name, ..)| name == word));
    if is_parameter || agent.fields.iter().any(|field| field.name == word) {
        return None;
    }
    let bare = |name: &str| name.replace('_', "").to_lowercase();
    let likeness = agent.tools.iter().map(|tool| {
        (
            strsim::normalized_damerau_levenshtein(&bare(word), &bare(&tool.name)),
            &tool.name,
        )
    });
    likeness
        .filter(|(likeness, _)| *likeness >= NEAR)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name.as_str())
}
