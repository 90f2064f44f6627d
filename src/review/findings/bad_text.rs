//! `bad-text`: a template left something in the prompt that was never meant to be read.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use regex::Regex;

use super::draft::ContentBlock;
use super::pairs::Evidence;
use super::{Fault, Occurrence};
use crate::api::Role;
use crate::base::Rule;
use crate::base::words::clip;
use crate::billing::miss::{Difference, excerpt};
use crate::billing::segment::SegmentKind;
use crate::billing::{Counter, Section};
use crate::review::leftovers::{entities, placeholders};

const MOST_QUOTED: usize = 3;
const MOST_LOOKED_AT: usize = 16;
/// What template engines escape. `&amp;` comes last, so that what it turns into is not read again.
const ENTITIES: [(&str, &str); 9] = [
    ("&quot;", "\""),
    ("&#34;", "\""),
    ("&#39;", "'"),
    ("&#x27;", "'"),
    ("&apos;", "'"),
    ("&#x2F;", "/"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&amp;", "&"),
];

/// How JavaScript prints a value that is missing, and an object.
static PRINTED_VALUE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"undefined|\[object Object\]").expect("the pattern is valid"));

/// What was found at one place in the prompt.
#[derive(Default)]
struct BadPlace {
    occurrences: Vec<Occurrence>,
    leftovers: Vec<String>,
    /// By the key of a block that has entities, the same without them.
    unescaped: HashMap<(u64, u64), ContentBlock>,
}

pub fn find(evidence: &Evidence, counter: &mut Counter) -> Vec<Fault> {
    let mut scanned: HashMap<(u64, u64), Vec<regex::Match>> = HashMap::new();
    // A user's turn moves on with each request, so all of those are one place.
    let mut places: BTreeMap<Option<String>, BadPlace> = BTreeMap::new();
    // A composed request's spans say which text is a value, so its blocks are read in `review::bad_text`.
    let is_captured =
        |(index, _): &(usize, _)| evidence.requests[*index].exchange.composed.is_none();
    for (index, draft) in evidence.drafts.iter().enumerate().filter(is_captured) {
        for block in draft.system.iter().chain(&draft.messages) {
            if !matches!(
                block.kind,
                SegmentKind::Text {
                    role: Role::System | Role::User,
                    ..
                }
            ) {
                continue;
            }
            let leftovers = scanned
                .entry(block.key())
                .or_insert_with(|| leftovers_in(block));
            let Some(first) = leftovers.first() else {
                continue;
            };
            let place =
                (block.section == Section::System).then(|| evidence.path(index, block.position));
            let found = places.entry(place).or_default();
            let quote = Difference {
                before: String::new(),
                after: excerpt(&block.text, first.start()),
            };
            found.occurrences.push(Occurrence {
                difference: Some(quote),
                ..Occurrence::at(index, block.position)
            });
            for leftover in leftovers.iter().map(regex::Match::as_str) {
                if found.leftovers.len() < MOST_QUOTED
                    && !found.leftovers.iter().any(|known| known == leftover)
                {
                    found.leftovers.push(leftover.to_owned());
                }
            }
            if leftovers
                .iter()
                .any(|leftover| is_entity(leftover.as_str()))
            {
                found.unescaped.entry(block.key()).or_insert_with(|| {
                    block.reworded(&unescaped(&block.text), &draft.model, counter)
                });
            }
        }
    }
    places
        .into_values()
        .map(|found| fault(evidence, found))
        .collect()
}

fn is_entity(leftover: &str) -> bool {
    leftover.starts_with('&')
}

/// The first few of each sort. A user may type anything, so only entities count there: those are the app's doing.
fn leftovers_in(block: &ContentBlock) -> Vec<regex::Match<'_>> {
    let text = &*block.text;
    let mut found: Vec<_> = entities(text).take(MOST_LOOKED_AT).collect();
    if block.role() == Some(Role::System) {
        let is_a_value = |found: &regex::Match| {
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            let is_whole_word = !before.ends_with(char::is_alphanumeric)
                && !after.starts_with(char::is_alphanumeric);
            is_whole_word && !before.ends_with('`') && !after.starts_with(" behavio")
        };
        found.extend(placeholders(text).take(MOST_LOOKED_AT));
        found.extend(
            PRINTED_VALUE
                .find_iter(text)
                .filter(is_a_value)
                .take(MOST_LOOKED_AT),
        );
    }
    found.sort_by_key(regex::Match::start);
    found
}

fn unescaped(text: &str) -> String {
    ENTITIES
        .iter()
        .fold(text.to_owned(), |text, (entity, character)| {
            text.replace(entity, character)
        })
}

fn fault(evidence: &Evidence, found: BadPlace) -> Fault {
    let BadPlace {
        occurrences,
        leftovers,
        unescaped,
    } = found;
    let place = evidence.place(&occurrences[0], "system");
    let quoted: Vec<_> = leftovers
        .iter()
        .map(|leftover| format!("`{}`", clip(leftover, 40)))
        .collect();
    let (what, remedy) = if leftovers.iter().all(|leftover| is_entity(leftover)) {
        (
            "HTML entities",
            "turn off HTML escaping in the template that writes it",
        )
    } else {
        (
            "what a template left unfilled",
            "give the template every value, and leave out a line whose value is missing",
        )
    };
    Fault {
        rule: Rule::BadText,
        occurrences,
        sentence: format!("the model reads {what} in {place}: {}", quoted.join(", ")),
        place,
        remedy: remedy.to_owned(),
        edit: Box::new(move |_, draft, _| {
            for block in draft.blocks_mut() {
                if let Some(plain) = unescaped.get(&block.key()) {
                    block.replace(plain);
                }
            }
        }),
    }
}
