//! `history-rewritten`, for words that are added to the user's last message and left out when it is stored. The remedy
//! stores the message as it was sent.

use std::collections::HashMap;

use super::draft::ContentBlock;
use super::pairs::{Evidence, after_last_reply};
use super::{Fault, Occurrence};
use crate::api::Role;
use crate::base::Rule;
use crate::billing::Counter;

/// More than this many bytes are better left out of the history, with a marker ahead of them.
const WORTH_STORING: usize = 400;

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    // By request, the messages that it should have as they were sent, each with its index.
    let mut as_sent: HashMap<usize, Vec<(usize, ContentBlock)>> = HashMap::new();
    let mut occurrences: Vec<Occurrence> = Vec::new();
    for (pair, earlier, later) in evidence.within_calls() {
        let mut kept = as_sent.get(&pair.earlier).cloned().unwrap_or_default();
        kept.retain(|(index, _)| *index < pair.shared);
        let is_last_turn = after_last_reply(&earlier.messages).unwrap_or(0) <= pair.shared;
        let parting = earlier.messages.get(pair.shared);
        if let Some((old, new)) = parting.zip(later.messages.get(pair.shared))
            && is_last_turn
            && !evidence.is_composed(pair.later)
            && let Some(added) = added_to(old, new)
        {
            occurrences.push(pair.occurrence(Some(old), Some(new)).with_clue(added));
            kept.push((pair.shared, old.clone()));
        }
        if !kept.is_empty() {
            as_sent.insert(pair.later, kept);
        }
    }
    let Some(first) = occurrences.first() else {
        return Vec::new();
    };
    let place = evidence.place(first, "messages");
    vec![Fault {
        rule: Rule::HistoryRewritten,
        occurrences,
        sentence: format!(
            "{place} is sent with added words and stored without them, so the next request does not read what was cached"
        ),
        place,
        remedy: "store each message as it was sent".to_owned(),
        edit: Box::new(move |index, draft, _| {
            for (at, original) in as_sent.get(&index).into_iter().flatten() {
                let stored = draft.messages.get_mut(*at);
                if let Some(stored) = stored.filter(|stored| added_to(original, stored).is_some()) {
                    stored.replace(original);
                }
            }
        }),
    }]
}

/// What a user's message had, ahead of the words that were stored or after them.
fn added_to<'b>(sent: &'b ContentBlock, stored: &ContentBlock) -> Option<&'b str> {
    let extra = sent.text.len().checked_sub(stored.text.len())?;
    if sent.kind != stored.kind
        || !sent.is_text_of(Role::User)
        || !(1..=WORTH_STORING).contains(&extra)
    {
        return None;
    }
    let (ahead, after) = sent.text.split_once(&*stored.text)?;
    Some(if after.len() > ahead.len() {
        after
    } else {
        ahead
    })
}
