//! Every rule, by what it reads. To add one, write its file, name it in `base::Rule`, and list it here.

use super::findings::{self, Evidence, Fault, Findings};
use super::new_block::NewBlock;
use super::{
    bad_text, below_minimum, expectation, outdated_reply, replies, settings, static_changed,
    tool_names,
};
use crate::base::Problem;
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

/// In the order in which remedies are applied together: what a request says first, then where it is marked.
const REQUEST_RULES: &[RequestRule] = &[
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
];

/// Runs the rules that read requests, and prices their remedies. The requests are in the order in which they were sent, from the first.
pub fn findings_in(requests: Vec<&Entry>, counter: &mut Counter) -> Findings {
    let evidence = Evidence::of(requests);
    let faults = REQUEST_RULES
        .iter()
        .flat_map(|rule| rule(&evidence, counter));
    findings::price(&evidence, faults.collect(), counter)
}
