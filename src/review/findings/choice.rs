//! Which remedies to advise: the set that saves the most, without those that add nothing to it.
//!
//! One fault can hide another, as a marker is of no use behind a clock, so some remedies pay only together. Others work
//! against each other. Every set cannot be tried, so two searches are made: one from all the remedies, and one from none.

use std::collections::HashMap;

use super::Fault;
use super::replay::{Amount, Replay};
use crate::base::Rule;
use crate::billing::Counter;

/// Some of the faults, with a bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Set(u32);

impl Set {
    pub const CAPACITY: usize = u32::BITS as usize;

    pub fn of(faults: impl IntoIterator<Item = usize>) -> Set {
        faults.into_iter().fold(Set::default(), Set::with)
    }

    pub fn has(self, fault: usize) -> bool {
        self.0 & (1 << fault) != 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    fn with(self, fault: usize) -> Set {
        Set(self.0 | 1 << fault)
    }

    pub fn without(self, fault: usize) -> Set {
        Set(self.0 & !(1 << fault))
    }
}

/// Prices sets of remedies, each set once.
pub struct Chooser<'c> {
    pub faults: &'c [Fault],
    /// For each fault, the least saving that is worth acting on.
    pub floors: Vec<f64>,
    pub replay: &'c Replay<'c>,
    pub counter: &'c mut Counter,
    pub known: HashMap<Set, Amount>,
}

impl Chooser<'_> {
    pub fn saving(&mut self, set: Set) -> Amount {
        let faults = self.faults.iter().enumerate();
        let edits =
            Vec::from_iter(faults.filter_map(|(at, fault)| set.has(at).then_some(&fault.edit)));
        if edits.is_empty() {
            return Amount::default();
        }
        let replay = || self.replay.saving(&edits, self.counter);
        *self.known.entry(set).or_insert_with(replay)
    }

    pub fn choose(&mut self) -> Set {
        let mut worst_first = Vec::from_iter(0..self.faults.len());
        let alone = Vec::from_iter(worst_first.iter().map(|fault| self.alone(*fault)));
        worst_first.sort_by(|one, other| alone[*one].total_cmp(&alone[*other]));

        // Without markers no other remedy would seem to matter, so taking them off is tried last.
        let caching = worst_first.iter().filter(|fault| !self.gives_up(**fault));
        let from_all = self.shrink(Set::of(caching.copied()), &worst_first);
        let [from_all, from_none] = [from_all, Set::default()].map(|start| {
            let grown = self.grow(start, &worst_first);
            self.shrink(grown, &worst_first)
        });
        // This keeps any one remedy from saving more than all of them.
        let pays = |fault: &&usize| alone[**fault] > self.floors[**fault];
        let best_alone = Set::of(worst_first.iter().rfind(pays).copied());
        let better = |best, other| match self.saving(other).worth > self.saving(best).worth {
            true => other,
            false => best,
        };
        [from_none, best_alone].into_iter().fold(from_all, better)
    }

    fn grow(&mut self, mut set: Set, worst_first: &[usize]) -> Set {
        for &fault in worst_first.iter().rev() {
            let may_pay = self.alone(fault) > 0.0;
            if may_pay && !set.has(fault) && self.earns_its_place(fault, set) {
                set = set.with(fault);
            }
        }
        set
    }

    fn shrink(&mut self, mut set: Set, worst_first: &[usize]) -> Set {
        loop {
            let before = set;
            for &fault in worst_first {
                if set.has(fault) && !self.earns_its_place(fault, set.without(fault)) {
                    set = set.without(fault);
                }
            }
            if set == before {
                return set;
            }
        }
    }

    /// A remedy that pays by itself may be the easier one to follow, so it stays where the others only make it needless.
    fn earns_its_place(&mut self, fault: usize, others: Set) -> bool {
        let with = others.with(fault);
        let added = self.saving(with).worth - self.saving(others).worth;
        let floor = self.floors[fault];
        let gives_up = (0..self.faults.len()).any(|any| with.has(any) && self.gives_up(any));
        let alone = self.alone(fault);
        // Two that save the same are two ways to say one fault.
        let mut rest = (0..self.faults.len()).filter(|other| others.has(*other));
        let has_twin = rest.any(|other| (self.alone(other) - alone).abs() <= floor);
        added > floor || (added >= 0.0 && alone > floor && !gives_up && !has_twin)
    }

    fn alone(&mut self, fault: usize) -> f64 {
        self.saving(Set::of([fault])).worth
    }

    fn gives_up(&self, fault: usize) -> bool {
        self.faults[fault].rule == Rule::NeverRead
    }
}
