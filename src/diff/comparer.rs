//! Holds the two sides of each call against each other, and keeps only what that comes to.

use std::sync::Arc;

use super::base::Base;
use super::changes::{CallName, Changes, Reading, Topic, source_of_change};
use super::files::Footprint;
use super::gates::Gates;
use super::{CallsBill, Comparison, Status, source, static_cache};
use crate::base::Problem;
use crate::base::words::counted;
use crate::billing::{Totals, per_1000};
use crate::files::agent::AgentFile;
use crate::simulate::{Simulation, likeness_to_traffic};
use crate::timeline::Timeline;

/// One call on both sides, with their bills.
pub struct PlayedCall {
    pub today: Simulation,
    pub then: Then,
}

/// What a call came to at the base.
pub enum Then {
    /// With what the model reads there, and today.
    Played(Box<Simulation>, [Reading; 2]),
    /// The base has no such agent.
    Absent,
    /// The base's agent does not load.
    Failed(Problem),
    /// It loads, and does not open this imported call.
    Unopened,
}

/// Takes an agent's calls in order.
pub struct Comparer {
    comparison: Comparison,
    /// One call's two sides, for what they say of the agent.
    sample: Option<[Arc<Timeline>; 2]>,
    changes: Changes,
    gates: Gates,
    footprint: Footprint,
    before: TrafficBill,
    after: TrafficBill,
    misfits: Misfits,
}

/// The bill of the calls so far that are most like traffic.
#[derive(Default)]
struct TrafficBill {
    likeness: (bool, bool),
    bill: Option<CallsBill>,
}

/// The imported calls that cannot be compared whole. They are counted, and never named.
#[derive(Default)]
struct Misfits {
    unopened_today: usize,
    unopened_then: usize,
    fail_on_both_sides: usize,
    fail_on_one_side: usize,
}

impl Then {
    pub fn played(then: Simulation, today: &Simulation) -> Then {
        let masks = &today.timeline.config.masks.0;
        let readings = [&then, today].map(|side| Reading::of(&side.timeline).masked(masks));
        Then::Played(Box::new(then), readings)
    }
}

impl Comparer {
    pub fn new(comparison: Comparison) -> Comparer {
        Comparer {
            comparison,
            sample: None,
            changes: Changes::default(),
            gates: Gates::default(),
            footprint: Footprint::default(),
            before: TrafficBill::default(),
            after: TrafficBill::default(),
            misfits: Misfits::default(),
        }
    }

    /// `None` stands for an imported call that today's agent does not open.
    pub fn add(&mut self, name: &CallName, call: Option<PlayedCall>) {
        let Some(PlayedCall { today, then }) = call else {
            self.misfits.unopened_today += 1;
            return;
        };
        match then {
            Then::Played(then, readings) => self.compare(name, &then, &today, &readings),
            Then::Absent => {}
            Then::Failed(problem) => self.comparison.status = Status::BaseFailed(problem),
            Then::Unopened => {
                self.misfits.unopened_then += 1;
                return;
            }
        }
        self.after.add(&today);
    }

    fn compare(
        &mut self,
        name: &CallName,
        then: &Simulation,
        today: &Simulation,
        [before, after]: &[Reading; 2],
    ) {
        let mut topics = Topic::ALL.to_vec();
        topics.retain(|topic| *topic != Topic::OpenTools);
        self.changes.add_call(name, before, after, &topics);
        self.gates.add_call(name, [&then.timeline, &today.timeline]);
        self.footprint.add(&today.timeline);
        self.before.add(then);
        self.comparison.imported += usize::from(name.is_imported);
        self.comparison.shares_outcomes |= !today.outcomes.is_empty();
        self.comparison.static_cache_lost =
            self.comparison.static_cache_lost || static_cache::is_lost(then, today);
        self.sample
            .get_or_insert_with(|| [then, today].map(|side| side.timeline.clone()));

        let [failed_then, failed_today] = [then, today].map(first_failed_view);
        if !name.is_imported {
            self.note_failed_view(&name.name, "at the base", then);
            self.note_failed_view(&name.name, "today", today);
        } else if failed_then != failed_today {
            self.misfits.fail_on_one_side += 1;
        } else if failed_today.is_some() {
            self.misfits.fail_on_both_sides += 1;
        }
    }

    fn note_failed_view(&mut self, call: &str, when: &str, side: &Simulation) {
        let Some(step) = first_failed_view(side) else {
            return;
        };
        self.comparison.gaps.insert(if side.outcomes.has_lost_state() {
            format!("From step {step} of {call} the view reads what a hook or tool kept outside the agent's fields, so it could not be compared.")
        } else {
            format!("The view fails {when} at step {step} of {call}, so an earlier view stands in for it.")
        });
    }

    pub fn finish(mut self, base: &mut Base, agent: &AgentFile) -> Comparison {
        let mut comparison = self.comparison;
        comparison.after = self.after.bill;
        if matches!(comparison.status, Status::BaseFailed(_)) {
            comparison.imported = 0;
            return comparison;
        }
        self.misfits.note_in(&mut comparison, self.sample.is_some());
        let Some([then, today]) = self.sample else {
            return comparison;
        };
        comparison.before = self.before.bill;
        comparison.changes = self.changes.finish();
        let mut of_all_calls = Timeline::clone(&today);
        let read_by_others = self
            .footprint
            .files
            .iter()
            .filter(|file| !today.files.contains(file));
        of_all_calls.files.extend(read_by_others.cloned());
        for change in &mut comparison.changes {
            change.source = source_of_change(change, &of_all_calls);
        }
        self.footprint.files = source::files_of(agent, self.footprint.files);
        match comparison.add_gates_and_edits(base, &self.footprint, self.gates, [&then, &today]) {
            Ok(()) => comparison.note_gaps(base, &self.footprint.files, [&then, &today]),
            Err(problem) => comparison.status = Status::BaseFailed(problem),
        }
        comparison
    }
}

fn first_failed_view(side: &Simulation) -> Option<usize> {
    side.timeline.frames.iter().position(|frame| frame.stale)
}

impl TrafficBill {
    fn add(&mut self, call: &Simulation) {
        let likeness = likeness_to_traffic(&call.timeline.script);
        let Some(ledger) = call.ledger.as_ref().filter(|_| likeness >= self.likeness) else {
            return;
        };
        if likeness > std::mem::replace(&mut self.likeness, likeness) {
            self.bill = None;
        }
        let bill = self.bill.get_or_insert_with(|| CallsBill {
            model: ledger.model.clone(),
            layout: ledger.layout,
            calls: 0,
            totals: Totals::none(),
            cost_all_per_1000: None,
            is_warm: ledger.warm,
        });
        bill.calls += 1;
        ledger.sent().for_each(|entry| bill.totals.add(&entry.bill));
        bill.cost_all_per_1000 = bill
            .totals
            .cost_all
            .map(|sum| per_1000(sum / bill.calls as f64));
    }
}

impl Misfits {
    /// What fails alike on both sides is no doing of the change, so it leaves the comparison complete.
    fn note_in(&self, comparison: &mut Comparison, has_compared_any: bool) {
        let say = |count: usize, before: &str, after: &str| {
            (count > 0).then(|| format!("{before} {}{after}.", counted(count, "imported call")))
        };
        let left_out = ", which the figures leave out";
        let unopened = say(self.unopened_today, "Today's agent does not open", left_out);
        if has_compared_any {
            comparison.caveats.extend(unopened);
        } else {
            comparison.gaps.extend(unopened);
        }
        let stands_in = ", so an earlier one stands in for it";
        comparison.caveats.extend(say(
            self.fail_on_both_sides,
            "The prompt fails on both sides in",
            stands_in,
        ));
        comparison.gaps.extend(say(
            self.fail_on_one_side,
            "The prompt fails on one side only in",
            stands_in,
        ));
        comparison
            .gaps
            .extend(say(self.unopened_then, "The base does not open", left_out));
    }
}
