//! Every rule, by what it reads. To add one, write its file, name it in `base::Rule`, and list it here.

use super::findings::{self, Evidence, Fault, Findings, Occurrence};
use super::new_block::NewBlock;
use super::{
    bad_text, below_minimum, expectation, outdated_reply, replies, settings, static_changed,
    tool_names,
};
use crate::base::{Problem, Rule};
use crate::billing::{Counter, Entry, Ledger};
use crate::timeline::Timeline;

/// Reads a block at the step where its text changes. A problem is said once, where it enters the prompt.
type BlockRule = fn(&mut NewBlock) -> Vec<Problem>;

pub const BLOCK_RULES: &[BlockRule] = &[
    |new| bad_text::find(new.text, new.name, new.prose),
    |new| new.outside.find(new.text, new.name, new.step),
    tool_names::in_the_view,
];

/// Reads the whole call, and gives each problem with its step. These run again whenever a step is added, so they do next
/// to nothing for a step that does not concern them.
type CallRule = fn(&Timeline, Option<&Ledger>) -> Vec<(usize, Problem)>;

pub const CALL_RULES: &[CallRule] = &[
    settings::find,
    expectation::find,
    replies::find,
    below_minimum::find,
    outdated_reply::find,
    static_changed::between_calls,
];

/// Reads requests, whoever made them. Each fault has a remedy, which is priced.
type RequestRule = fn(&Evidence, &mut Counter) -> Vec<Fault>;

/// These name the cause of a change, and each later rule sees the requests as they would be with that mended.
const CAUSE_RULES: &[RequestRule] = &[
    findings::duplicate::in_history,
    findings::duplicate::in_texts,
    findings::own_prefix::find,
    findings::line_order::find,
    findings::instructions_lost::find,
    findings::unstored_text::find,
    findings::hoisted_notes::find,
    findings::cache_key::find,
];

/// In the order in which remedies are applied together: what a request says first, then where it is marked.
const REQUEST_RULES: &[RequestRule] = &[
    findings::replies_missing::find,
    findings::stale_date::find,
    findings::asked_twice::find,
    findings::history::find,
    findings::key_order::find,
    findings::tools::find,
    findings::changing_text::find,
    findings::bad_text::find,
    findings::setting::find,
    findings::markers::find,
    findings::instructions::find,
    findings::minimum::find,
    findings::lifetime::find,
    findings::never_read::find,
];

/// Runs the rules that read requests, and prices their remedies. The requests are in the order in which they were sent,
/// from the first. Their times count from `start`, in seconds since 1970, where that is known.
/// A fault that is not wanted is left out, and counts toward no saving.
pub fn findings_in(
    requests: Vec<&Entry>,
    start: Option<f64>,
    is_wanted: &dyn Fn(Rule, &[Occurrence]) -> bool,
    counter: &mut Counter,
) -> Findings {
    let mut evidence = Evidence::of(requests, start);
    let mut faults = Vec::new();
    for rule in CAUSE_RULES {
        let found = rule(&evidence, counter);
        evidence.mend(&found, counter);
        faults.extend(found);
    }
    for rule in REQUEST_RULES {
        faults.extend(rule(&evidence, counter));
    }
    faults.retain(|fault| is_wanted(fault.rule, &fault.occurrences));
    findings::price(&evidence, faults, counter)
}
