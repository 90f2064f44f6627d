//! `instructions-lost`: standing instructions vanish, and nothing takes their place. The remedy keeps them.

use std::collections::{HashMap, HashSet};

use super::draft::{ContentBlock, Draft, with_markers_of};
use super::pairs::{Evidence, Pair, Tie};
use super::{Fault, Occurrence};
use crate::base::Rule;
use crate::base::words::{counted, range_in};
use crate::billing::Counter;
use crate::billing::miss::fork::sentences;
use crate::billing::miss::{Difference, excerpt};
use crate::log::conversations::Sequel;

/// A sentence or two may be meant for one stage of a call. It takes this many bytes of a text, or of a whole message.
const FEWEST_BYTES: usize = 300;
const FEWEST_BYTES_OF_A_MESSAGE: usize = 80;

/// What an earlier request's system text has, and a later one's lacks.
struct Loss<'e> {
    pair: &'e Pair,
    /// The first block to lose something, and the first sentence that it lost.
    block: &'e ContentBlock,
    sentence: &'e str,
    words: usize,
    /// No other sentence came in its place, such as another time.
    is_only_change: bool,
}

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    let conversations = evidence.conversations.lists();
    let by_opener: HashMap<usize, &[usize]> = conversations
        .iter()
        .map(|list| (list[0], &list[..]))
        .collect();
    let mut looked_at = HashSet::new();
    let mut first = None;
    let mut occurrences = Vec::new();
    // By request, the one whose system text it should have.
    let mut restored: HashMap<usize, usize> = HashMap::new();
    for (pair, earlier, later) in evidence.on_one_model() {
        if !may_lose(evidence, pair) {
            continue;
        }
        let Some(loss) = loss(pair, earlier, later) else {
            continue;
        };
        // Text that goes more than once in a conversation is context.
        let opener = evidence.conversations.openers[pair.later];
        if !looked_at.insert(opener) {
            continue;
        }
        let Some(lacking) = lacking(evidence, &loss, by_opener[&opener]) else {
            continue;
        };
        for request in lacking {
            if loss.is_only_change && is_same(&evidence.drafts[request].system, &later.system) {
                restored.insert(request, pair.earlier);
            }
            let at = range_in(&loss.block.text, loss.sentence).start;
            occurrences.push(Occurrence {
                difference: Some(Difference {
                    before: excerpt(&loss.block.text, at),
                    after: String::new(),
                }),
                ..Occurrence::of(request).with_clue(loss.sentence)
            });
        }
        first.get_or_insert(loss);
    }
    let Some(Loss {
        pair, block, words, ..
    }) = first
    else {
        return Vec::new();
    };
    let place = evidence.path(pair.earlier, block.position);
    let (words, had) = (counted(words, "word"), evidence.name(pair.earlier));
    let (sentence, remedy) = match pair.tie {
        Tie::SameCall => (
            format!(
                "{words} of instructions that {place} had up to {had} are gone from {} on, with no handoff",
                evidence.name(pair.later)
            ),
            "keep them in every request of the conversation",
        ),
        _ => (
            format!("after a handoff, this agent lacks {words} that its {place} had on {had}"),
            "give the agent the same instructions, however the call reaches it",
        ),
    };
    let systems: HashMap<usize, Vec<ContentBlock>> = restored
        .into_iter()
        .map(|(request, from)| (request, evidence.drafts[from].system.clone()))
        .collect();
    vec![Fault {
        rule: Rule::InstructionsLost,
        occurrences,
        place,
        sentence,
        remedy: remedy.to_owned(),
        edit: Box::new(move |index, draft, _| {
            if let Some(system) = systems.get(&index) {
                draft.system = match system.len() == draft.system.len() {
                    true => with_markers_of(system, &draft.system),
                    false => system.clone(),
                };
            }
        }),
    }]
}

fn is_same(old: &[ContentBlock], new: &[ContentBlock]) -> bool {
    old.iter()
        .map(ContentBlock::key)
        .eq(new.iter().map(ContentBlock::key))
}

/// Within a call, or for an agent that is handed one, and that has more to read where it takes a call itself.
fn may_lose(evidence: &Evidence, pair: &Pair) -> bool {
    let conversations = &evidence.conversations;
    let is_handed_over =
        conversations.links[pair.later].is_some_and(|link| link.sequel == Sequel::Handoff);
    let opened_itself = || {
        let opener = conversations.openers[pair.earlier];
        evidence.origins[opener] == evidence.origins[pair.earlier]
    };
    let settings = &evidence.requests[pair.later].exchange.request.settings;
    // A composed agent's static blocks have a rule of their own, and its view is meant to change.
    !evidence.is_composed(pair.later)
        && !settings.has_unseen_text
        && (pair.tie == Tie::SameCall || (is_handed_over && opened_itself()))
}

fn loss<'e>(pair: &'e Pair, earlier: &'e Draft, later: &'e Draft) -> Option<Loss<'e>> {
    let bytes = |draft: &Draft| {
        draft
            .system
            .iter()
            .map(|block| block.text.len())
            .sum::<usize>()
    };
    let is_all = later.system.is_empty();
    let least = match earlier.system.len() > later.system.len() {
        true if is_all => 1,
        true => FEWEST_BYTES_OF_A_MESSAGE,
        false => FEWEST_BYTES,
    };
    // Other tools mean another stage of the call.
    if bytes(earlier) < bytes(later) + least || earlier.tools.len() != later.tools.len() {
        return None;
    }
    let worded = |draft: &'e Draft| {
        let all = draft.system.iter();
        let all = all.flat_map(|block| sentences(&block.text).map(move |one| (block, one.trim())));
        all.filter(|(_, sentence)| !sentence.is_empty())
    };
    let [old, new] = [earlier, later]
        .map(|draft| HashSet::<&str>::from_iter(worded(draft).map(|(_, sentence)| sentence)));
    let lost = Vec::from_iter(worded(earlier).filter(|(_, sentence)| !new.contains(sentence)));
    let lost_bytes: usize = lost.iter().map(|(_, sentence)| sentence.len() + 1).sum();
    let gained: usize = new.difference(&old).map(|sentence| sentence.len()).sum();
    // A clock that changes beside it is lost too, and is not what to quote.
    let is_prose = |(_, sentence): &&(_, &str)| !sentence.contains(|c: char| c.is_ascii_digit());
    let (block, sentence) = *lost.iter().find(is_prose).or(lost.first())?;
    (lost_bytes >= least && 8 * gained < lost_bytes).then(|| Loss {
        pair,
        block,
        sentence,
        words: lost
            .iter()
            .map(|(_, lost)| lost.split_whitespace().count())
            .sum(),
        is_only_change: gained == 0,
    })
}

/// The agent's requests from the loss on, if the text stood from the conversation's start and never comes back.
fn lacking(evidence: &Evidence, loss: &Loss, conversation: &[usize]) -> Option<Vec<usize>> {
    let Pair { later, tie, .. } = *loss.pair;
    let has_it = |request: &usize| {
        let mut system = evidence.drafts[*request].system.iter();
        system.any(|block| block.text.contains(loss.sentence))
    };
    let is_the_agents = |request: &usize| evidence.origins[*request] == evidence.origins[later];
    let own = conversation.iter().copied().filter(is_the_agents);
    let (before, after): (Vec<usize>, Vec<usize>) = own.partition(|request| *request < later);
    // Words for the first request alone are a greeting's, and one last request with no system text is a side call.
    let is_established = match evidence.drafts[later].system.is_empty() {
        true => after.len() > 1 || !evidence.drafts[later].tools.is_empty(),
        false => before.len() > 1 || tie != Tie::SameCall,
    };
    (is_established && before.iter().all(has_it) && !after.iter().any(has_it)).then_some(after)
}
