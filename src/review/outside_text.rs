//! `outside-text`: a recalled fact or a searched chunk, which belongs in the history, has reached a block.

use std::collections::HashSet;

use aho_corasick::AhoCorasick;

use crate::base::{Problem, Rule, words};
use crate::script::{Action, BlockName, Script};
use crate::timeline::{PieceKind, Text};

/// A text is known by its opening, so that one that was cut short is still found.
const OPENING_CHARACTERS: usize = 48;
/// A shorter text, such as "gold", may well be the agent's own word too.
const FEWEST_CHARACTERS: usize = 8;

/// Finds a call's recalled and searched texts in a block.
#[derive(Default)]
pub struct OutsideText {
    finder: Option<AhoCorasick>,
    sources: Vec<Source>,
}

struct Source {
    step: usize,
    what: &'static str,
    opening: String,
    /// It was in a block before it was looked up, so it is the agent's own.
    is_own: bool,
}

impl OutsideText {
    pub fn of(script: &Script) -> OutsideText {
        let mut sources = Vec::new();
        let mut seen = HashSet::new();
        for (step, written) in (1..).zip(&script.steps) {
            let (what, texts): (_, Vec<&String>) = match &written.action {
                Action::Recall { recall } => ("recalled fact", recall.iter().collect()),
                Action::Search { search } => (
                    "searched chunk",
                    search.iter().map(|chunk| &chunk.text).collect(),
                ),
                _ => continue,
            };
            for opening in texts.into_iter().filter_map(|text| opening_of(text)) {
                if seen.insert(opening.clone()) {
                    sources.push(Source {
                        step,
                        what,
                        opening,
                        is_own: false,
                    });
                }
            }
        }
        if sources.is_empty() {
            return OutsideText::default();
        }
        let finder = AhoCorasick::new(sources.iter().map(|source| &source.opening)).ok();
        OutsideText { finder, sources }
    }

    /// Give it the blocks in the order of their steps, as it learns from the earlier ones.
    pub fn find(&mut self, block: &Text, name: BlockName, step: usize) -> Vec<Problem> {
        let Some(finder) = &self.finder else {
            return Vec::new();
        };
        let mut problems = Vec::new();
        // Values that stand side by side are read as one, as a text may be printed in parts.
        let values = block
            .spans
            .chunk_by(|a, b| a.kind == b.kind)
            .filter(|run| run[0].kind != PieceKind::Literal);
        for run in values {
            // A view may change a text's case and rewrap it.
            let value = words::folded_on_one_line(
                &block.text[run[0].range.start..run[run.len() - 1].range.end],
            );
            for found in finder.find_iter(&value) {
                let source = &mut self.sources[found.pattern().as_usize()];
                source.is_own |= step < source.step;
                if source.is_own {
                    continue;
                }
                let message = format!(
                    "a value put the {} \"{}\" into `{name}`",
                    source.what,
                    words::clip(&source.opening, 40)
                );
                let problem = Problem::new(Rule::OutsideText, message)
                    .hint("the model has it in the history already; ask `remembers` and write a sentence of your own")
                    .or_at(run[0].place.as_ref());
                problems.push(if run[0].kind == PieceKind::Memory {
                    problem.as_note()
                } else {
                    problem
                });
            }
        }
        problems
    }
}

/// What the text is known by, if it is long enough to be known.
fn opening_of(text: &str) -> Option<String> {
    let opening: String = words::folded_on_one_line(text)
        .chars()
        .take(OPENING_CHARACTERS)
        .collect();
    let opening = opening.trim_end_matches(['.', ' ']);
    (opening.chars().count() >= FEWEST_CHARACTERS).then(|| opening.to_owned())
}
