//! A step's `expect`: checking one, and making one from what the step came to.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::base::{Place, Problem, Rule, words};
use crate::billing::Ledger;
use crate::script::{Action, Expect};
use crate::timeline::{Frame, Part, Text, Timeline};

pub fn find(timeline: &Timeline, ledger: Option<&Ledger>) -> Vec<(usize, Problem)> {
    let mut problems = Vec::new();
    for index in 0..timeline.frames.len() {
        problems.extend(
            unmet(timeline, index, ledger)
                .into_iter()
                .map(|problem| (index, problem)),
        );
    }
    problems
}

fn unmet(timeline: &Timeline, index: usize, ledger: Option<&Ledger>) -> Vec<Problem> {
    let Some(expect) = timeline.script.expect_of(index) else {
        return Vec::new();
    };
    let frame = &timeline.frames[index];
    let view = View::of(timeline, frame);
    let mut unmet = Vec::new();

    let wanted = expect
        .resent
        .as_ref()
        .map(|blocks| Vec::from_iter(blocks.iter().copied().map(Part::Block)));
    unmet.extend(other_list(
        "resent",
        wanted.as_deref(),
        &Vec::from_iter(timeline.resent(index)),
    ));
    let other_tools = other_list("open", expect.open_tools.as_deref(), &frame.open_tools);
    unmet.extend(other_tools.clone());
    let absent = expect.view_has.iter().filter(|text| !view.has(text));
    unmet.extend(absent.map(|text| format!("expected the view to have {}", quoted(text))));
    let present = expect.view_lacks.iter().filter(|text| view.has(text));
    unmet.extend(present.map(|text| format!("expected the view to lack {}", quoted(text))));
    for (name, wanted) in &expect.state {
        let shown = |value: &Value| words::clip(&value.to_string(), 60);
        match frame.state.get(name) {
            Some(found) if holds(found, wanted) => {}
            Some(found) => unmet.push(format!(
                "expected `{name}` to be {}, and it is {}",
                shown(wanted),
                shown(found)
            )),
            None => unmet.push(words::unknown(
                "state field",
                name,
                frame.state.fields().map(|(name, _)| name),
            )),
        }
    }
    if let Some((least, ledger)) = expect.min_read_share.zip(ledger) {
        let share = ledger.at(index).bill.read_share();
        if share < least {
            // Rounded down, so that a share that falls short never reads as enough.
            let found = (share * 1000.0).floor() / 10.0;
            // 0.57 times 100 is not quite 57.
            let wanted = (least * 1e6).round() / 1e4;
            unmet.push(format!(
                "expected {wanted}% or more to be read from the cache, and {found:.1}% is"
            ));
        }
    }
    let action = timeline.script.step(index).map(|step| &step.action);
    let is_closed = |problem: &Problem| problem.rule == Rule::ClosedTool;
    if let Some(Action::Tool(call)) = action
        && expect.refused
        && !frame.problems.iter().any(is_closed)
    {
        let found = if frame.skipped { "not played" } else { "open" };
        let name = words::clip(&call.name, 60);
        unmet.push(format!(
            "expected `{name}` to be refused, and it is {found}"
        ));
    }

    let place = timeline.script.place_of(index);
    let hint = "if the change is meant, pin the step again in the workbench, or edit its `expect`";
    unmet
        .into_iter()
        .map(|message| {
            Problem::new(Rule::Expectation, message)
                .hint(hint)
                .or_at(place.as_ref())
        })
        // An import notes the tools that were open then, which is no wish of the author's.
        .map(|problem| {
            let is_of_then =
                timeline.script.is_imported() && other_tools.as_ref() == Some(&problem.message);
            if is_of_then {
                problem.as_note()
            } else {
                problem
            }
        })
        .collect()
}

/// The texts that `view_has` and `view_lacks` read.
pub struct View<'a>(pub Vec<&'a Text>);

impl<'a> View<'a> {
    /// An app has no view, so its instructions and its tail stand for one.
    pub fn of(timeline: &Timeline, frame: &'a Frame) -> View<'a> {
        let parts: &[Part] = if timeline.is_captured() {
            &[Part::System, Part::Tail]
        } else {
            &[Part::VIEW]
        };
        View(parts.iter().map(|part| &*frame.blocks[*part]).collect())
    }

    fn text(&self) -> String {
        Vec::from_iter(self.0.iter().map(|text| &*text.text)).join("\n")
    }

    /// Accents typed as one character or as two are the same text.
    pub fn has(&self, text: &str) -> bool {
        let view = self.text();
        if view.is_ascii() && text.is_ascii() {
            return view.contains(text);
        }
        let composed = |text: &str| text.nfc().collect::<String>();
        composed(&view).contains(&composed(text))
    }

    /// Each source line that puts the text in the view. `None` stands for one that is not known.
    pub fn places_of(&self, text: &str) -> BTreeSet<Option<Place>> {
        let mut places = BTreeSet::new();
        if !self.has(text) {
            return places;
        }
        for form in BTreeSet::<String>::from([text.nfc().collect(), text.nfd().collect()]) {
            for part in &self.0 {
                for (start, _) in part.text.match_indices(&form) {
                    let mut spans = part.spans_in(start..start + form.len()).iter();
                    places.insert(spans.find_map(|span| span.place.clone()));
                }
            }
        }
        if places.is_empty() {
            places.insert(None);
        }
        places
    }
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", words::clip(text, 60))
}

fn other_list<T: Display + Ord>(what: &str, wanted: Option<&[T]>, found: &[T]) -> Option<String> {
    let list = |items: &[T]| {
        format!(
            "[{}]",
            items
                .iter()
                .map(T::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    let wanted =
        wanted.filter(|wanted| BTreeSet::from_iter(*wanted) != BTreeSet::from_iter(found))?;
    Some(format!(
        "expected {} to be {what}, and found {}",
        list(wanted),
        list(found)
    ))
}

/// An object may hold more than is wanted, at any depth.
pub fn holds(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (Value::Object(found), Value::Object(wanted)) => wanted
            .iter()
            .all(|(key, wanted)| holds(found.get(key).unwrap_or(&Value::Null), wanted)),
        (Value::Array(found), Value::Array(wanted)) => {
            found.len() == wanted.len()
                && found
                    .iter()
                    .zip(wanted)
                    .all(|(found, wanted)| holds(found, wanted))
        }
        (Value::Number(found), Value::Number(wanted)) => found.as_f64() == wanted.as_f64(),
        _ => found == wanted,
    }
}

/// What the step came to: what was resent, the open tools, the fields that changed, and the lines that came and went.
pub fn outcome_of(timeline: &Timeline, index: usize) -> Expect {
    let frame = &timeline.frames[index];
    let before = timeline.before(index).cloned().unwrap_or_default();
    let [now, then] = &[frame, &before].map(|frame| View::of(timeline, frame).text());
    let only_in = |text: &str, other: &str| {
        text.lines()
            .filter(|line| !other.contains(line))
            .map(str::to_owned)
            .collect()
    };
    let changed = frame.state.changed_since(&before.state);
    Expect {
        // `resent` names blocks, so of an app it can say only that nothing is resent.
        resent: Some(frame.resent.clone())
            .filter(|blocks| blocks.len() == timeline.resent(index).count()),
        open_tools: Some(frame.open_tools.to_vec()),
        view_has: only_in(now, then),
        view_lacks: only_in(then, now),
        state: changed
            .filter_map(|name| Some((name.to_owned(), frame.state.get(name)?.clone())))
            .collect(),
        refused: timeline.is_refused(index),
        // What the user asks of the cache and of the model is not an outcome, and stays.
        ..timeline
            .script
            .expect_of(index)
            .cloned()
            .unwrap_or_default()
    }
}
