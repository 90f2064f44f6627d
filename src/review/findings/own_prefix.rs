//! `own-prefix`: a request for a summary sends the history again under a prefix of its own, so it reads none of it.
//! The remedy sends the conversation's request with the instruction appended.

use std::collections::HashMap;

use super::draft::{ContentBlock, Draft};
use super::pairs::{Evidence, Tie};
use super::{Fault, Occurrence};
use crate::base::Rule;
use crate::billing::Counter;
use crate::billing::miss::Difference;
use crate::billing::segment::SegmentKind;

/// How the words for a summary start, in a few languages.
const ASKS_FOR_ONE: [&str; 10] = [
    "summar",
    "compact",
    "condens",
    "recap",
    "resum",
    "résum",
    "zusammenfass",
    "riassum",
    "总结",
    "要約",
];
/// An instruction is looked for within this many bytes of either end of a text.
const INSTRUCTION_BYTES: usize = 400;
/// The conversation is looked for among this many requests before it, by this many bytes of this many messages.
const REQUESTS_TRIED: usize = 32;
const BYTES_MATCHED: usize = 60;
const MESSAGES_MATCHED: usize = 12;

pub fn find(evidence: &Evidence, counter: &mut Counter) -> Vec<Fault> {
    let mut is_continued = vec![false; evidence.drafts.len()];
    let mut forerunners = HashMap::new();
    for pair in evidence
        .pairs
        .iter()
        .filter(|pair| pair.tie == Tie::SameCall)
    {
        is_continued[pair.earlier] = true;
        forerunners.insert(pair.later, pair.earlier);
    }
    let mut mended: HashMap<usize, Draft> = HashMap::new();
    let mut occurrences = Vec::new();
    let mut first = None;
    for (request, draft) in evidence.drafts.iter().enumerate() {
        // A user may ask the agent itself for a summary.
        let has_its_tools =
            |earlier: &usize| evidence.drafts[*earlier].tools.len() == draft.tools.len();
        let is_a_turn = forerunners.get(&request).is_some_and(has_its_tools);
        if is_continued[request]
            || is_a_turn
            || evidence.is_composed(request)
            || !asks_for_a_summary(draft)
        {
            continue;
        }
        let is_a_source = |earlier: &usize| {
            let theirs = &evidence.drafts[*earlier];
            let is_own_agent = evidence.origins[*earlier] == evidence.origins[request];
            theirs.model.name == draft.model.name
                && !mended.contains_key(earlier)
                && !(is_own_agent && has_its_tools(earlier))
                && is_held_in(theirs, draft)
        };
        let recent = (request.saturating_sub(REQUESTS_TRIED)..request).rev();
        let Some(source) = recent
            .chain(evidence.requests[request].compared_with)
            .find(is_a_source)
        else {
            continue;
        };
        let theirs = &evidence.drafts[source];
        let [old, new] = [theirs, draft].map(|draft| draft.system.first());
        occurrences.push(Occurrence {
            request,
            segment: new.or(draft.messages.first()).map(|block| block.position),
            difference: Some(Difference::between(
                old.map(|old| &**old),
                new.map(|new| &**new),
            )),
            clue: new.map(|block| block.text.to_string()),
        });
        first.get_or_insert((request, source));
        mended.insert(request, appended(theirs, draft, counter));
    }
    let Some((request, source)) = first else {
        return Vec::new();
    };
    vec![Fault {
        rule: Rule::OwnPrefix,
        place: evidence.place(&occurrences[0], "system"),
        occurrences,
        sentence: format!(
            "{} asks for a summary, and resends the history of {} under another prefix, so none of it is read from the cache",
            evidence.name(request),
            evidence.name(source)
        ),
        remedy: "keep the conversation's tools, system text and history, and append the instruction as a last message".to_owned(),
        edit: Box::new(move |index, draft, _| {
            if let Some(mended) = mended.get(&index) {
                draft.clone_from(mended);
            }
        }),
    }]
}

fn asks_for_a_summary(draft: &Draft) -> bool {
    let last = draft.messages.last();
    let last = last.filter(|block| matches!(block.kind, SegmentKind::Text { .. }));
    draft.system.first().into_iter().chain(last).any(|block| {
        let text = &*block.text;
        let start = &text[..text.floor_char_boundary(INSTRUCTION_BYTES)];
        let end = &text[text.ceil_char_boundary(text.len().saturating_sub(INSTRUCTION_BYTES))..];
        let ends = format!("{start} {end}").to_lowercase();
        ASKS_FOR_ONE.iter().any(|word| ends.contains(word))
    })
}

/// The start of a message, as far as it reads the same in a transcript, in JSON or in XML.
fn start_of(block: &ContentBlock) -> Option<&str> {
    let text = block.text.trim_start();
    let start = &text[..text.floor_char_boundary(BYTES_MATCHED)];
    let plain = start.split(['\n', '"', '\\', '<', '&']).next()?;
    let is_said = matches!(
        block.kind,
        SegmentKind::Text { .. } | SegmentKind::Result { .. }
    );
    Some(plain).filter(|plain| is_said && !plain.is_empty())
}

/// Whether the summary's request has three quarters of a conversation's messages, as they are or written out.
fn is_held_in(conversation: &Draft, summary: &Draft) -> bool {
    let step = conversation
        .messages
        .len()
        .div_ceil(MESSAGES_MATCHED)
        .max(1);
    let starts = Vec::from_iter(
        conversation
            .messages
            .iter()
            .step_by(step)
            .filter_map(start_of),
    );
    let is_missing = |start: &&&str| {
        let mut blocks = summary.system.iter().chain(&summary.messages);
        !blocks.any(|block| block.text.contains(**start))
    };
    starts.len() > 1
        && starts
            .iter()
            .filter(is_missing)
            .nth(starts.len() / 4)
            .is_none()
}

/// The conversation's request, then what the summary's request has besides: the last reply and the instruction.
fn appended(conversation: &Draft, summary: &Draft, counter: &mut Counter) -> Draft {
    let mut draft = Draft {
        time: summary.time,
        is_side_call: true,
        ..conversation.clone()
    };
    let starts = Vec::from_iter(
        conversation
            .messages
            .iter()
            .filter_map(|said| Some((start_of(said)?, said))),
    );
    let own = |block: &&ContentBlock| {
        conversation
            .blocks()
            .all(|theirs| theirs.key() != block.key())
    };
    for block in summary.system.iter().chain(&summary.messages).filter(own) {
        // A transcript has the history between an instruction, if any, and the last reply.
        let text = &*block.text;
        let held = starts.iter().filter_map(|(start, said)| {
            let at = text.find(start)?;
            Some(at..text.ceil_char_boundary(at + said.text.len()))
        });
        let held = held.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end));
        let rest = match held {
            Some(held) => [&text[..held.start], &text[held.end..]].concat(),
            None => text.to_owned(),
        };
        let rest = ContentBlock::after_history(&rest, &draft.model, counter);
        draft.messages.push(rest);
    }
    if summary
        .messages
        .last()
        .is_some_and(|last| last.marker.is_some())
    {
        draft.mark_before_last(0);
    }
    draft
}
