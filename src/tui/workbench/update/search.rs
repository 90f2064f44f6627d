//! Finds text in the prompt and in the steps.

use std::collections::HashSet;

use serde_json::json;

use super::{cursor, looking};
use crate::base::diff::line_ranges;
use crate::base::words;
use crate::files::call_file::spaced;
use crate::script;
use crate::timeline::{Item, Timeline};
use crate::tui::dialogs::{Dialog, Form, FormField};
use crate::tui::keymap::KeyAction;
use crate::tui::widgets::find_all;
use crate::tui::workbench::state::{Match, Pane, Search, Workbench};

/// Which way a search moves.
#[derive(Clone, Copy)]
pub enum Direction {
    Forward,
    Backward,
}

pub fn ask(bench: &mut Workbench) {
    let field =
        FormField::text("find", "in the prompt and the steps, whatever its case").required();
    bench.dialog = Some(Dialog::form(
        Form::new("Search", vec![field]),
        |bench: &mut Workbench, form| {
            let typed = form.laid_over(json!({}))?;
            bench.search = Search {
                query: typed["find"].as_str().unwrap_or_default().to_owned(),
                revealed: None,
                first_step: bench.step(),
            };
            go_to_match(bench, Direction::Forward);
            Ok(())
        },
    ));
}

pub fn go_to_match(bench: &mut Workbench, direction: Direction) {
    if bench.search.query.is_empty() {
        return bench.say(format!("Press {} to search.", KeyAction::Search.key()));
    }
    let matches = bench
        .scene()
        .map(|scene| matches_in(&scene.timeline, &bench.search))
        .unwrap_or_default();
    if matches.is_empty() {
        let query = words::clip(&bench.search.query, 40);
        return bench.say(format!("Nothing in this call has “{query}”."));
    }
    let here = bench.search.revealed.unwrap_or(Match {
        step: bench.step(),
        line: None,
    });
    let earlier = matches.partition_point(|found| *found < here);
    let is_on_a_match = bench.search.revealed.is_some() && matches.get(earlier) == Some(&here);
    let index = match direction {
        Direction::Forward => earlier + usize::from(is_on_a_match),
        Direction::Backward => earlier + matches.len() - 1,
    } % matches.len();

    let found = matches[index];
    if bench.shows_source || bench.mode.is_some() {
        looking::show_regions(bench);
    }
    cursor::go_to(bench, found.step);
    bench.search.revealed = Some(found);
    let (pane, within) = match found.line {
        Some((name, _)) => (Pane::Part(name), format!(", in {name}")),
        None => (Pane::Conversation, String::new()),
    };
    bench.focus = pane;
    bench.drawn.viewport(pane).follow_anchor();
    bench.say(format!(
        "Match {} of {}: step {}{within}. {} next, {} previous.",
        index + 1,
        matches.len(),
        found.step,
        KeyAction::NextMatch.key(),
        KeyAction::PreviousMatch.key()
    ));
}

fn matches_in(timeline: &Timeline, search: &Search) -> Vec<Match> {
    let has_query = |text: &str| find_all(text, &search.query).next().is_some();
    let mut matches = Vec::new();
    for (step, frame) in timeline.frames.iter().enumerate() {
        if texts_of_step(timeline, step)
            .iter()
            .any(|text| has_query(text))
        {
            matches.push(Match { step, line: None });
        }
        let is_first = step == search.first_step;
        // The frame whose lines have had their match already.
        let searched = match step {
            _ if is_first => None,
            0 => timeline.frames.get(search.first_step),
            _ => timeline.before(step),
        };
        for name in timeline.parts() {
            if !is_first && !timeline.text_changed(step, name) {
                continue;
            }
            let known: HashSet<_> = searched
                .iter()
                .flat_map(|frame| frame.blocks.text(name).lines())
                .collect();
            let text = frame.blocks.text(name);
            for bytes in line_ranges(text) {
                let line = &text[bytes.clone()];
                if !known.contains(line) && has_query(line) {
                    matches.push(Match {
                        step,
                        line: Some((name, bytes.start)),
                    });
                }
            }
        }
    }
    matches
}

/// Its words, its note, and a tool's arguments and result.
fn texts_of_step(timeline: &Timeline, step: usize) -> Vec<String> {
    let mut texts = Vec::new();
    texts.extend(timeline.script.note_of(step).map(str::to_owned));
    texts.extend(timeline.added_at(step).iter().map(Item::body));
    if let Some(written) = timeline.script.step(step) {
        texts.push(written.action.gist());
        if let script::Action::Tool(call) = &written.action {
            texts.push(spaced(&call.args));
        }
    }
    texts
}
