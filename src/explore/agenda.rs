//! The single changes that wait to be tried, with those first that most often show something.

use std::collections::VecDeque;

use super::shape::Breadth;
use super::space::{Candidate, DimensionKind, Space};

#[derive(Default)]
pub struct Agenda {
    /// The candidates to start from.
    starts: VecDeque<Candidate>,
    /// Any plain change to the opening. Then taking away or emptying what a candidate needs, and
    /// the other stages and choices in it.
    soon: VecDeque<Candidate>,
    /// Choices in what it does not need.
    later: VecDeque<Candidate>,
    /// Other texts and numbers.
    last: VecDeque<Candidate>,
}

impl Agenda {
    pub fn new(space: &Space, seeds: Vec<Candidate>) -> Agenda {
        let opening = Candidate::new();
        let mut agenda = Agenda::default();
        agenda.starts.extend([opening.clone(), space.filled_in()]);
        agenda.add_changes_to(&opening, space);
        agenda.soon.extend(seeds);
        agenda.add_changes_to(&space.filled_in(), space);
        agenda
    }

    pub fn add_changes_to(&mut self, candidate: &Candidate, space: &Space) {
        for (index, dimension) in space.dimensions.iter().enumerate() {
            let is_needed = candidate.contains_key(&index);
            if is_needed {
                self.soon
                    .push_back(space.with(candidate, index, dimension.opening.clone()));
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
                queue.push_back(space.with(candidate, index, variation.value));
            }
        }
    }

    pub fn take_next(&mut self) -> Option<Candidate> {
        let queues = [
            &mut self.starts,
            &mut self.soon,
            &mut self.later,
            &mut self.last,
        ];
        queues.into_iter().find_map(VecDeque::pop_front)
    }
}
