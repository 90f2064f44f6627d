//! Keeps the search from waiting for the same loop or crash over and over.

use std::collections::{BTreeMap, BTreeSet};

use super::space::Candidate;

/// A dimension that has failed this often to end a hang is taken to have nothing to do with it.
const STRIKES: usize = 2;

/// The candidates that are known to loop or crash.
#[derive(Default)]
pub struct Hangs(Vec<Hang>);

struct Hang {
    /// The smallest candidate that hangs.
    cause: Candidate,
    /// How often each other dimension was set too, and it still hung.
    strikes: BTreeMap<usize, usize>,
    /// The other dimensions that were set when it did not.
    cures: BTreeSet<usize>,
}

impl Hangs {
    pub fn add(&mut self, cause: Candidate) {
        self.0.push(Hang {
            cause,
            strikes: BTreeMap::new(),
            cures: BTreeSet::new(),
        });
    }

    pub fn causes(&self) -> impl Iterator<Item = &Candidate> {
        self.0.iter().map(|hang| &hang.cause)
    }

    pub fn is_sure_to_hang(&self, candidate: &Candidate) -> bool {
        self.0.iter().any(|hang| {
            let is_beside_the_point = |index: &usize| {
                !hang.cures.contains(index) && hang.strikes.get(index) >= Some(&STRIKES)
            };
            hang.additions_in(candidate)
                .is_some_and(|added| added.iter().all(is_beside_the_point))
        })
    }

    /// Learns from a candidate that was rendered, and says whether it holds a known cause.
    pub fn note(&mut self, candidate: &Candidate, has_hung: bool) -> bool {
        let mut is_known = false;
        for hang in &mut self.0 {
            let Some(added) = hang.additions_in(candidate) else {
                continue;
            };
            is_known = true;
            for index in added {
                if has_hung {
                    *hang.strikes.entry(index).or_default() += 1;
                    hang.cures.remove(&index);
                } else {
                    hang.cures.insert(index);
                }
            }
        }
        is_known
    }
}

impl Hang {
    /// The dimensions that the candidate sets beside the cause, if it holds the cause.
    fn additions_in(&self, candidate: &Candidate) -> Option<Vec<usize>> {
        let holds_it = self
            .cause
            .iter()
            .all(|(index, value)| candidate.get(index) == Some(value));
        let added = candidate
            .keys()
            .filter(|index| !self.cause.contains_key(index));
        holds_it.then(|| added.copied().collect())
    }
}
