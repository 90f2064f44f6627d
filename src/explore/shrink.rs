//! Makes a candidate as small and as plain as it can be while it still shows what it was found for.

use serde_json::Value;

use super::examples;
use super::renderer::{RenderOutcome, Renderer};
use super::shape::{Breadth, Shape};
use super::space::{Candidate, Space};

/// How many other values of a dimension are tried, to learn whether a line depends on it.
const VALUES_TO_LEARN_FROM: usize = 4;
const CHOICES_TO_LEARN_FROM: usize = 12;

/// Simplifies candidates for as long as they pass one test.
pub struct Shrinker<'s, 'v> {
    pub space: &'s Space,
    pub renderer: &'s mut Renderer<'v>,
    /// Whether an outcome still shows what the candidate was found for.
    pub still_shows: &'s dyn Fn(&RenderOutcome) -> bool,
}

impl Shrinker<'_, '_> {
    /// Leaves out every dimension that is not needed, and gives the rest their plainest values.
    pub fn shrink(&mut self, mut candidate: Candidate) -> Candidate {
        loop {
            let before = candidate.clone();
            // A field may be needed only because of another, so the last ones go first and all are tried again.
            self.leave_out(&Vec::from_iter(before.keys().copied()), &mut candidate);
            if candidate == before {
                break;
            }
        }
        for index in candidate.clone().into_keys() {
            while let Some(plainer) = self.plainer(&candidate, index) {
                candidate = plainer;
            }
        }
        candidate
    }

    /// Drops the guessed members that make no difference to the text, and makes flags of those that are only tested.
    pub fn trim(&mut self, mut candidate: Candidate) -> Candidate {
        let text = self.renderer.see(self.space, &candidate).text;
        for index in candidate.clone().into_keys() {
            if !self.space.dimensions[index].is_guessed || candidate[&index].is_string() {
                continue;
            }
            // What could not be dropped once is not tried again.
            let mut kept = 0;
            while let Some(value) = trimmed_values(&candidate[&index]).into_iter().nth(kept) {
                let mut trimmed = candidate.clone();
                trimmed.insert(index, value);
                if self.works(&trimmed) && self.renderer.see(self.space, &trimmed).text == text {
                    candidate = trimmed;
                } else {
                    kept += 1;
                }
            }
        }
        candidate
    }

    /// States each opening value that is needed, where a hook or the calendar could change it.
    pub fn pin(&mut self, candidate: Candidate) -> Candidate {
        if !self.space.dimensions.iter().any(|one| one.is_unsure) {
            return candidate;
        }
        // Another stage often fails for want of other fields, which says nothing of this line.
        let mut filled_in = self.space.filled_in();
        filled_in.extend(candidate.clone());
        let starts = if self.works(&filled_in) {
            vec![&candidate, &filled_in]
        } else {
            vec![&candidate]
        };

        let mut pinned = candidate.clone();
        for (index, dimension) in self.space.dimensions.iter().enumerate() {
            if !dimension.is_unsure || candidate.contains_key(&index) {
                continue;
            }
            let others = dimension
                .shape
                .variations(&dimension.opening, Breadth::Likely);
            let is_a_choice = others.first().is_some_and(|first| first.is_a_choice);
            let most = if is_a_choice {
                CHOICES_TO_LEARN_FROM
            } else {
                VALUES_TO_LEARN_FROM
            };
            let matters = others.into_iter().take(most).any(|other| {
                let mut changed = starts
                    .iter()
                    .map(|start| self.space.with(start, index, other.value.clone()));
                let mut outcomes = changed
                    .by_ref()
                    .map(|changed| self.renderer.see(self.space, &changed));
                match outcomes.find(|outcome| outcome.has_rendered || (self.still_shows)(outcome)) {
                    Some(outcome) => !(self.still_shows)(&outcome),
                    None => starts.len() == 1,
                }
            });
            if matters {
                pinned.insert(index, dimension.opening.clone());
            }
        }
        pinned
    }

    /// Leaves out as many of these dimensions as it can. Most are not needed, so it tries them by halves.
    fn leave_out(&mut self, dimensions: &[usize], candidate: &mut Candidate) {
        let mut without = candidate.clone();
        without.retain(|index, _| dimensions.binary_search(index).is_err());
        if self.works(&without) {
            *candidate = without;
        } else if dimensions.len() > 1 {
            let (first, last) = dimensions.split_at(dimensions.len() / 2);
            self.leave_out(last, candidate);
            self.leave_out(first, candidate);
        }
    }

    fn works(&mut self, candidate: &Candidate) -> bool {
        (self.still_shows)(&self.renderer.see(self.space, candidate))
    }

    fn plainer(&mut self, candidate: &Candidate, index: usize) -> Option<Candidate> {
        let values = plainer_values(&self.space.dimensions[index].shape, candidate.get(&index)?);
        let mut changed = values
            .into_iter()
            .map(|value| self.space.with(candidate, index, value));
        changed.find(|changed| self.works(changed))
    }
}

/// Values that are nearer the shape's example than this one is.
fn plainer_values(shape: &Shape, value: &Value) -> Vec<Value> {
    let example = shape.example();
    if *value == example || value.is_null() {
        return Vec::new();
    }
    let mut plainer = vec![example];
    match (shape, value) {
        (Shape::Scalar(scalar), _) if scalar.is_closed => {
            plainer = scalar
                .likely
                .iter()
                .take_while(|earlier| *earlier != value)
                .cloned()
                .collect();
        }
        (Shape::OneOf(options) | Shape::Guess(options), _) => {
            let own = options.iter().find(|option| option.fits(value));
            plainer.extend(own.into_iter().flat_map(|own| plainer_values(own, value)));
        }
        (Shape::List { .. }, Value::Array(items)) if items.is_empty() => plainer.clear(),
        (Shape::List { item, .. }, Value::Array(items)) => {
            if items.len() > 1 {
                plainer.extend([items[1..].into(), items[..items.len() - 1].into()]);
                // One large item can often do what several small ones did.
                let alone = item
                    .variations(&items[0], Breadth::Likely)
                    .into_iter()
                    .take(CHOICES_TO_LEARN_FROM);
                plainer.extend(alone.map(|other| Value::Array(vec![other.value])));
            }
            for (index, old) in items.iter().enumerate() {
                plainer.extend(
                    plainer_values(item, old)
                        .into_iter()
                        .map(|new| replaced(value, index, new)),
                );
            }
        }
        (Shape::Object { members, .. }, Value::Object(given)) => {
            for member in members {
                let Some(old) = given.get(&member.name) else {
                    continue;
                };
                let news = plainer_values(&member.shape, old).into_iter();
                plainer.extend(news.map(|new| replaced(value, &member.name, new)));
            }
        }
        _ => {}
    }
    plainer
}

/// The value with one member less, or with `true` for one of our made-up texts.
fn trimmed_values(value: &Value) -> Vec<Value> {
    let mut trimmed = Vec::new();
    match value {
        Value::String(text) if examples::is_any_text(text) => trimmed.push(Value::Bool(true)),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                trimmed.extend(
                    trimmed_values(item)
                        .into_iter()
                        .map(|new| replaced(value, index, new)),
                );
            }
        }
        Value::Object(members) => {
            for name in members.keys().rev().filter(|_| members.len() > 1) {
                let mut fewer = members.clone();
                fewer.shift_remove(name);
                trimmed.push(fewer.into());
            }
            for (name, member) in members.iter().filter(|(_, member)| !member.is_null()) {
                trimmed.extend(
                    trimmed_values(member)
                        .into_iter()
                        .map(|new| replaced(value, name, new)),
                );
            }
        }
        _ => {}
    }
    trimmed
}

fn replaced(whole: &Value, at: impl serde_json::value::Index, part: Value) -> Value {
    let mut changed = whole.clone();
    changed[at] = part;
    changed
}
