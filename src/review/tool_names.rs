//! `missing-tool`: the view names a tool that the model cannot call.

use std::collections::HashSet;

use super::new_block::NewBlock;
use crate::base::{Problem, Rule, words};
use crate::script::BlockName;
use crate::timeline::{Description, Text};

/// How alike, from 0 to 1, a word and a tool's name must be for the word to count as a slip.
const LEAST_LIKENESS: f64 = 0.75;
const LONGEST_NAME: usize = 80;

pub fn in_the_view(new: &mut NewBlock) -> Vec<Problem> {
    let frame = &new.timeline.frames[new.step];
    // A stale view was written for other gates.
    if new.name != BlockName::View || frame.stale {
        return Vec::new();
    }
    find(new.text, &new.timeline.agent, &frame.open_tools)
}

fn find(view: &Text, agent: &Description, open_tools: &[String]) -> Vec<Problem> {
    let is_between_words = |character: char| !character.is_alphanumeric() && character != '_';
    let mut seen = HashSet::new();
    let mut problems = Vec::new();
    for word in view.text.split(is_between_words) {
        if is_code(word)
            && seen.insert(word)
            && let Some(problem) = problem_with(word, agent, open_tools)
        {
            let start = words::range_in(&view.text, word).start;
            problems.push(problem.or_at(view.place_at(start)));
        }
    }
    problems
}

fn problem_with(word: &str, agent: &Description, open_tools: &[String]) -> Option<Problem> {
    match agent.tool(word) {
        Some(tool) if open_tools.contains(&tool.name) => None,
        Some(_) => {
            let message = format!("the view names `{word}` while that tool is closed");
            let hint = "a model that calls it gets an error: show this text only while the tool is open, or open the tool";
            Some(Problem::new(Rule::MissingTool, message).hint(hint))
        }
        None => {
            let hint = format!("did you mean `{}`?", near_miss(word, agent)?);
            let message = format!("the view names `{word}`, which is no tool");
            Some(Problem::new(Rule::MissingTool, message).hint(hint))
        }
    }
}

/// camelCase or snake_case. A plain word such as "book" is prose, even where a tool has that name.
fn is_code(word: &str) -> bool {
    let has_a_joint = word.trim_matches('_').contains('_') || word.contains(char::is_uppercase);
    word.len() <= LONGEST_NAME && word.starts_with(char::is_lowercase) && has_a_joint
}

fn near_miss<'a>(word: &str, agent: &'a Description) -> Option<&'a str> {
    let mut parameters = agent.tools.iter().flat_map(|tool| tool.parameters());
    let is_parameter = parameters.any(|(name, ..)| name == word);
    if is_parameter || agent.fields.iter().any(|field| field.name == word) {
        return None;
    }
    // `free_slots` for `freeSlots` is the commonest slip of all.
    let bare = |name: &str| name.replace('_', "").to_lowercase();
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&bare(word), &bare(name));
    let names = agent.tools.iter().map(|tool| tool.name.as_str());
    let nearest = names.max_by(|one, other| likeness(one).total_cmp(&likeness(other)))?;
    (likeness(nearest) >= LEAST_LIKENESS).then_some(nearest)
}
