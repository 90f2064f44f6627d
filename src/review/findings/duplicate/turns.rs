//! Whole messages that are in a request twice.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::Copies;
use crate::billing::Counter;
use crate::billing::segment::SegmentKind;
use crate::review::findings::Fault;
use crate::review::findings::draft::ContentBlock;
use crate::review::findings::pairs::Evidence;

/// A caller may say "Hello?" twice. One message that comes twice in a row is the app's doing if it has this many bytes,
/// or if others do so too.
const FEWEST_BYTES_OF_A_TURN: usize = 60;
const FEWEST_BYTES_OF_A_HISTORY: usize = 80;

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    // A composed call's history is its script.
    let requests = (0..evidence.drafts.len()).filter(|request| !evidence.is_composed(*request));
    let found = Vec::from_iter(requests.map(|request| (request, repeats(evidence, request))));
    let mut doubled: HashMap<usize, HashSet<u64>> = HashMap::new();
    for (request, repeats) in &found {
        for repeat in repeats.iter().filter(|repeat| repeat.len() == 1) {
            let block = &evidence.drafts[*request].messages[repeat.start];
            let opener = evidence.conversations.openers[*request];
            doubled.entry(opener).or_default().insert(block.fingerprint);
        }
    }
    let mut copies = Copies::default();
    let mut longest = 0;
    let mut first = None;
    for (request, repeats) in found {
        let messages = &evidence.drafts[request].messages;
        for repeat in repeats {
            let is_by_chance = repeat.len() == 1
                && messages[repeat.start].text.len() < FEWEST_BYTES_OF_A_TURN
                && doubled[&evidence.conversations.openers[request]].len() == 1;
            if !is_by_chance {
                longest = longest.max(repeat.len());
                first.get_or_insert((&messages[repeat.start], repeat.end == messages.len()));
                for block in &messages[repeat] {
                    copies.add(request, block, 0, None);
                }
            }
        }
    }
    let what = |place: &str| match first {
        Some((block, is_last)) if longest == 1 => {
            let which = if is_last { "the last" } else { "a" };
            let role = block
                .role()
                .map(|role| role.to_string())
                .unwrap_or_default();
            format!("{which} {role} message repeats the one before it")
        }
        _ => format!("from {place} on, up to {longest} earlier messages are in the history again"),
    };
    Vec::from_iter(copies.fault(evidence, what))
}

/// The messages that repeat the one before them, and the runs that repeat earlier turns.
fn repeats(evidence: &Evidence, request: usize) -> Vec<Range<usize>> {
    let messages = &evidence.drafts[request].messages;
    // If the model was asked just ahead of a reply, it really said that again.
    let asked_after = LazyCell::new(|| {
        evidence
            .conversations
            .asked_after(evidence.requests[request])
    });
    let is_answer = |index: usize| messages[index].is_reply() && asked_after[index - 1];
    let mut firsts: HashMap<u64, usize> = HashMap::new();
    let mut repeats = Vec::new();
    let mut at = 0;
    while let Some(block) = messages.get(at) {
        let first = *firsts.entry(block.fingerprint).or_insert(at);
        let both = messages[first..at].iter().zip(&messages[at..]);
        let same = both.take_while(|(old, new)| old.fingerprint == new.fingerprint);
        let is_again = at > 0 && is_said_again(&messages[at - 1], block);
        // Each of a row of equal messages would be compared with all the others.
        let is_in_a_row = is_again
            && messages
                .get(at + 1)
                .is_some_and(|next| is_said_again(block, next));
        let length = if is_in_a_row { 1 } else { same.count() };
        let run = at..at + length.max(1);
        if is_a_history(&messages[run.clone()]) {
            if !run.clone().any(is_answer) {
                repeats.push(run.clone());
            }
            at = run.end;
            continue;
        }
        if is_again && !is_answer(at) {
            repeats.push(at..at + 1);
        }
        at += 1;
    }
    repeats
}

fn is_a_history(run: &[ContentBlock]) -> bool {
    let bytes: usize = run.iter().map(|block| block.text.len()).sum();
    bytes >= FEWEST_BYTES_OF_A_HISTORY
        && run.iter().any(|block| block.is_reply())
        && run.iter().any(|block| block.is_input())
}

fn is_said_again(old: &ContentBlock, new: &ContentBlock) -> bool {
    match &new.kind {
        SegmentKind::Text { role, .. } => {
            old.is_text_of(*role) && old.text == new.text && !new.text.trim().is_empty()
        }
        SegmentKind::Call { id, .. } | SegmentKind::Result { id, .. } => {
            !id.is_empty() && old.fingerprint == new.fingerprint
        }
        _ => false,
    }
}
