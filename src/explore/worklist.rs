//! The single changes that wait to be tried, with those first that most often show something.

use std::collections::VecDeque;
use std::rc::Rc;

use serde_json::Value;

use super::shape::Breadth;
use super::space::{Candidate, DimensionKind, Space};

/// A candidate that is built only when its turn comes, as most never get one.
enum Pending {
    Whole(Candidate),
    /// Another, with a new value for one dimension.
    Changed(Rc<Candidate>, usize, Value),
}

/// The candidates that wait to be rendered.
#[derive(Default)]
pub struct Worklist {
    /// The candidates to start from.
    starts: VecDeque<Pending>,
    /// Any plain change to the opening. Then taking away or emptying what a candidate needs, and
    /// the other stages and choices in it.
    soon: VecDeque<Pending>,
    /// Choices in what it does not need.
    later: VecDeque<Pending>,
    /// Other texts and numbers.
    last: VecDeque<Pending>,
}

impl Worklist {
    pub fn new(space: &Space, seeds: Vec<Candidate>) -> Worklist {
        let opening = Candidate::new();
        let mut worklist = Worklist::default();
        worklist
            .starts
            .extend([opening.clone(), space.filled_in()].map(Pending::Whole));
        worklist.add_changes_to(&opening, space);
        worklist.soon.extend(seeds.into_iter().map(Pending::Whole));
        worklist.add_changes_to(&space.filled_in(), space);
        worklist
    }

    pub fn add_starts(&mut self, candidates: Vec<Candidate>) {
        self.starts
            .extend(candidates.into_iter().map(Pending::Whole));
    }

    pub fn add_changes_to(&mut self, candidate: &Candidate, space: &Space) {
        let shared = Rc::new(candidate.clone());
        for (index, dimension) in space.dimensions.iter().enumerate() {
            let is_needed = candidate.contains_key(&index);
            if is_needed {
                self.soon.push_back(Pending::Changed(
                    shared.clone(),
                    index,
                    dimension.opening.clone(),
                ));
            }
            let variations = dimension
                .shape
                .variations(space.value(candidate, index), Breadth::Likely);
            for (position, variation) in variations.into_iter().enumerate() {
                let is_whole = variation.value.is_object() || variation.value.is_array();
                let is_inside =
                    is_whole && position > 0 && dimension.kind != DimensionKind::Channel;
                let is_telling = variation.is_a_choice || variation.is_an_edge() || position == 0;
                let queue = if candidate.is_empty() {
                    if is_inside {
                        &mut self.last
                    } else {
                        &mut self.soon
                    }
                } else if is_inside && !is_needed {
                    // The insides of an object or a list are varied where it is needed.
                    continue;
                } else if !is_telling {
                    &mut self.last
                } else if is_needed {
                    &mut self.soon
                } else {
                    &mut self.later
                };
                queue.push_back(Pending::Changed(shared.clone(), index, variation.value));
            }
        }
    }

    pub fn take_next(&mut self, space: &Space) -> Option<Candidate> {
        let queues = [
            &mut self.starts,
            &mut self.soon,
            &mut self.later,
            &mut self.last,
        ];
        Some(match queues.into_iter().find_map(VecDeque::pop_front)? {
            Pending::Whole(candidate) => candidate,
            Pending::Changed(candidate, index, value) => space.with(&candidate, index, value),
        })
    }
}
