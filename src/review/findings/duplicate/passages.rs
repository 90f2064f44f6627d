//! Passages that are in a request twice, within one text or in two.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::Copies;
use crate::api::Role;
use crate::base::words::{counted, range_in};
use crate::billing::miss::fork::sentences;
use crate::billing::segment::SegmentKind;
use crate::billing::{Counter, Model, Section};
use crate::review::findings::Fault;
use crate::review::findings::draft::{ContentBlock, Draft};
use crate::review::findings::pairs::Evidence;
use crate::timeline::Part;

/// An author may say a rule twice for stress, so a copy has this many bytes.
const FEWEST_BYTES: usize = 300;
/// And this many if it is of an earlier message, as each turn may be stored with the same reminder.
const FEWEST_BYTES_OF_A_MESSAGE: usize = 500;
/// A copy of the whole system text needs only this many.
const FEWEST_BYTES_OF_ALL: usize = 60;
/// A text that says the same few things many times is filler, as is written to reach a cache's minimum.
const FILLER_COPIES: usize = 4;

/// A block that has copies in it.
struct Cut {
    /// Its index among the blocks that were searched.
    block: usize,
    /// The bytes of its first copy, and how many copies it has.
    first: Range<usize>,
    copies: usize,
    is_of_all: bool,
    rest: Option<ContentBlock>,
}

pub fn find(evidence: &Evidence, counter: &mut Counter) -> Vec<Fault> {
    let mut known: HashMap<Vec<_>, Rc<[Cut]>> = HashMap::new();
    let mut copies = Copies::default();
    let mut first = None;
    let mut most = 0;
    for (request, draft) in evidence.drafts.iter().enumerate() {
        let opener = &evidence.drafts[evidence.conversations.openers[request]];
        let original = opener.system.first().map(|block| &*block.text);
        for blocks in searched_together(draft, evidence.is_composed(request)) {
            let keys = blocks
                .iter()
                .map(|block| (block.section, block.key()))
                .collect();
            let cuts = known
                .entry(keys)
                .or_insert_with(|| cuts(&blocks, original, &draft.model, counter).into());
            for cut in cuts.iter() {
                let block = blocks[cut.block];
                let words = || block.text[cut.first.clone()].split_whitespace().count();
                first.get_or_insert_with(|| (words(), cut.is_of_all, cut.rest.is_none()));
                most = most.max(cut.copies + 1);
                copies.add(request, block, cut.first.start, cut.rest.clone());
            }
        }
    }
    let what = |place: &str| match first.unwrap_or_default() {
        (_, true, true) => format!("{place} has the system text again"),
        (_, true, false) if most > 2 => format!("the system text holds itself up to {most} times"),
        (_, true, false) => "the system text holds itself twice".to_owned(),
        (words, ..) => format!("{place} repeats a passage of {}", counted(words, "word")),
    };
    Vec::from_iter(copies.fault(evidence, what))
}

/// The texts that the app writes are one list. Each result is another, as a model may well ask for the same one twice.
fn searched_together(draft: &Draft, is_composed: bool) -> Vec<Vec<&ContentBlock>> {
    // The view and the list of tools say again what they must.
    let is_standing = |block: &&ContentBlock| ![Part::VIEW, Part::TOOLS].contains(&block.part);
    let mut lists = vec![Vec::from_iter(draft.system.iter().filter(is_standing))];
    for block in draft.messages.iter().filter(|_| !is_composed) {
        let is_long = block.text.len() >= FEWEST_BYTES;
        let is_system_text = draft.system.iter().any(|system| system.text == block.text);
        match block.kind {
            SegmentKind::Result { .. } if is_long => lists.push(vec![block]),
            SegmentKind::Text { .. } if !block.is_reply() && (is_long || is_system_text) => {
                lists[0].push(block);
            }
            _ => {}
        }
    }
    lists
}

/// `original` is the system text that the conversation started with.
fn cuts(
    blocks: &[&ContentBlock],
    original: Option<&str>,
    model: &Model,
    counter: &mut Counter,
) -> Vec<Cut> {
    let mut read = Read::default();
    let mut cuts = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let text = &*block.text;
        let is_standing = block.section == Section::System;
        let ahead = &blocks[..index];
        let mut system = ahead
            .iter()
            .filter(|other| other.section == Section::System);
        let is_twin = text.len() >= FEWEST_BYTES_OF_ALL
            && system.clone().any(|other| other.text == block.text)
            && !(block.is_text_of(Role::User) && is_filler(&sentences_of(text)));
        let (ranges, is_of_all) = if is_twin {
            (
                std::iter::once(0..text.len()).collect(),
                blocks[0].text == block.text,
            )
        } else if let Some(ranges) = original
            .filter(|_| is_standing)
            .and_then(|one| copies_of(one, text))
        {
            (ranges, true)
        } else {
            read.copies_in(block)
        };
        let copied: usize = ranges.iter().map(Range::len).sum();
        // Documents and data repeat themselves a little, and a user may ask the same again.
        let is_slight = !is_standing && 10 * copied < text.len();
        let is_users = block.is_text_of(Role::User)
            && copied == text.len()
            && !system.any(|other| text.starts_with(&*other.text));
        if ranges.is_empty() || is_slight || is_users {
            continue;
        }
        let mut rest = String::new();
        let mut kept_from = 0;
        for range in &ranges {
            rest += &text[kept_from..range.start];
            kept_from = range.end;
        }
        rest += &text[kept_from..];
        cuts.push(Cut {
            block: index,
            first: ranges[0].clone(),
            copies: ranges.len(),
            is_of_all,
            rest: (!rest.trim().is_empty()).then(|| block.reworded(&rest, model, counter)),
        });
    }
    cuts
}

/// The further copies, if a text is nothing but another one several times.
fn copies_of(original: &str, text: &str) -> Option<Vec<Range<usize>>> {
    let one = Some(original.trim()).filter(|one| one.len() >= FEWEST_BYTES_OF_ALL)?;
    let mut rest = text.strip_prefix(original)?;
    let mut ranges = Vec::new();
    while !rest.trim_start().is_empty() {
        let start = text.len() - rest.len();
        rest = rest.trim_start().strip_prefix(one)?;
        ranges.push(start..text.len() - rest.len());
    }
    ranges.last_mut()?.end = text.len();
    Some(ranges)
}

/// The sentences that a request has had so far, without their copies.
#[derive(Default)]
struct Read<'t> {
    sentences: Vec<&'t str>,
    firsts: HashMap<&'t str, usize>,
    /// How many of them are the system text's.
    of_system: usize,
}

impl<'t> Read<'t> {
    /// The bytes of each run of sentences that has been read before, and whether the first is all of the system text.
    fn copies_in(&mut self, block: &'t ContentBlock) -> (Vec<Range<usize>>, bool) {
        let text = &*block.text;
        let own = sentences_of(text);
        if is_filler(&own) {
            return (Vec::new(), false);
        }
        let is_standing = block.section == Section::System;
        let own_start = self.sentences.len();
        let end_of = |count: usize| {
            count
                .checked_sub(1)
                .map_or(0, |last| range_in(text, own[last]).end)
        };
        let (mut ranges, mut is_of_all) = (Vec::new(), false);
        let mut at = 0;
        while let Some(sentence) = own.get(at) {
            let first = *self.firsts.entry(sentence).or_insert(self.sentences.len());
            let both = self.sentences[first..].iter().zip(&own[at..]);
            let length = both.take_while(|(old, new)| old == new).count();
            let run = &own[at..at + length.max(1)];
            let is_all = is_standing && length > 1 && length == self.sentences.len();
            let range = end_of(at)..end_of(at + length);
            let least = match first {
                _ if is_all => FEWEST_BYTES_OF_ALL,
                _ if (self.of_system..own_start).contains(&first) => FEWEST_BYTES_OF_A_MESSAGE,
                _ => FEWEST_BYTES,
            };
            let is_long = range.len() >= least;
            if is_long && is_prose(&text[range.clone()]) && (is_all || !is_repetitive(run, 2)) {
                is_of_all |= is_all && ranges.is_empty();
                ranges.push(range);
                at += length;
            } else {
                // A long run of data is not compared again from each of its lines.
                let taken = if is_long { run } else { &run[..1] };
                self.sentences.extend(taken);
                at += taken.len();
            }
        }
        if is_standing {
            self.of_system = self.sentences.len();
        }
        (ranges, is_of_all)
    }
}

fn sentences_of(text: &str) -> Vec<&str> {
    let all = sentences(text).map(str::trim);
    all.filter(|one| !one.is_empty()).collect()
}

/// Whether it has each of its sentences this many times, on the whole.
fn is_repetitive(sentences: &[&str], times: usize) -> bool {
    let distinct: HashSet<&&str> = sentences.iter().collect();
    distinct.len() * times <= sentences.len()
}

fn is_filler(sentences: &[&str]) -> bool {
    // A sentence or two of its own do not make it anything else.
    is_repetitive(sentences, FILLER_COPIES - 1) && {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        sentences
            .iter()
            .for_each(|one| *counts.entry(one).or_default() += 1);
        counts.values().any(|count| *count >= FILLER_COPIES)
    }
}

/// Schemas, tables and code have the same lines for good reasons.
fn is_prose(text: &str) -> bool {
    let signs = text.bytes().filter(|byte| b"{}[]<>|=\"_".contains(byte));
    20 * signs.count() < text.len()
}
