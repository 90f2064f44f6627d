//! `replies-missing`: the history grows by the user's messages only, so the model never sees what it said.

use std::collections::BTreeMap;

use super::draft::ContentBlock;
use super::pairs::Evidence;
use super::{Fault, Occurrence};
use crate::api::Role;
use crate::base::Rule;
use crate::billing::Counter;

/// A user may speak twice before a reply. It takes this many turns with none to show that replies are never stored, and
/// this many at the end of a conversation that used to store them.
const FEWEST_TURNS: usize = 2;
const FEWEST_TURNS_LATER: usize = 4;

#[derive(Default)]
struct Conversation {
    /// Since the last reply that was stored.
    unanswered: Vec<Occurrence>,
    has_stored_one: bool,
}

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    let mut conversations: BTreeMap<usize, Conversation> = BTreeMap::new();
    // A composed call has the replies that its author wrote, and a golden has none.
    for (pair, earlier, later) in evidence.within_calls() {
        if evidence.is_composed(pair.later) {
            continue;
        }
        let opener = evidence.conversations.openers[pair.later];
        let conversation = conversations.entry(opener).or_default();
        let added = &later.messages[pair.shared..];
        let is_text_of = |role| move |block: &ContentBlock| block.is_text_of(role);
        if added.iter().any(is_text_of(Role::Assistant)) {
            conversation.unanswered.clear();
            conversation.has_stored_one = true;
            continue;
        }
        let Some((last, next)) = earlier.messages[..pair.shared].last().zip(added.first()) else {
            continue;
        };
        // One message that gains parts is a document, and no history.
        let [ends, starts] = [last, next].map(|block| evidence.path(pair.later, block.position));
        if next.is_text_of(Role::User) && !last.is_reply() && ends != starts {
            conversation
                .unanswered
                .push(pair.occurrence(None, Some(next)));
        }
    }
    let is_at_fault = |conversation: &Conversation| {
        conversation.unanswered.len()
            >= match conversation.has_stored_one {
                true => FEWEST_TURNS_LATER,
                false => FEWEST_TURNS,
            }
    };
    let at_fault = conversations.into_values().filter(is_at_fault);
    let occurrences = Vec::from_iter(at_fault.flat_map(|conversation| conversation.unanswered));
    let Some(first) = occurrences.first() else {
        return Vec::new();
    };
    let place = evidence.place(first, "messages");
    vec![Fault {
        rule: Rule::RepliesMissing,
        occurrences,
        sentence: format!(
            "from {place} on, the history grows by user messages only: no reply of the model is sent back, so it cannot know what it has said"
        ),
        place,
        remedy: "store each of the model's replies in the history".to_owned(),
        edit: Box::new(|_, _, _| {}),
    }]
}
