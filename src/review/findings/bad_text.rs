//! `bad-text`: a request has something in it that was never meant to be read.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use serde_json::Value;

use super::draft::ContentBlock;
use super::pairs::Evidence;
use super::{Fault, Occurrence};
use crate::api::Role;
use crate::base::Rule;
use crate::base::words::clip;
use crate::billing::meter::Meter;
use crate::billing::miss::{Difference, excerpt};
use crate::billing::segment::SegmentKind;
use crate::billing::{Counter, Model, Section};
use crate::review::leftovers::{Author, Flaw, flaws_in};
use crate::review::source::tool_of;

const MOST_QUOTED: usize = 3;

/// One sort of flaw in one block.
struct Flawed {
    flaw: Flaw,
    quotes: Vec<String>,
    /// The text around the first, and its line up to its end.
    excerpt: String,
    clue: String,
    /// By key, the block without it: as it was sent, and with any of its earlier flaws mended.
    mended: Vec<((u64, u64), ContentBlock)>,
}

/// One sort of flaw in one place of the prompt.
#[derive(Default)]
struct BadPlace {
    occurrences: Vec<Occurrence>,
    quotes: Vec<String>,
    /// By the key of a block, the same without the flaw.
    mended: HashMap<(u64, u64), ContentBlock>,
}

/// Blocks move from request to request, so all of one kind are one place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Area {
    Definitions,
    System,
    Turns,
    /// By the tool's name, where there is source to point at.
    Results(String),
}

pub fn find(evidence: &Evidence, counter: &mut Counter) -> Vec<Fault> {
    let mut scanned: HashMap<(u64, u64), Rc<[Flawed]>> = HashMap::new();
    let mut places: BTreeMap<(Area, Flaw), BadPlace> = BTreeMap::new();
    for (request, draft) in evidence.drafts.iter().enumerate() {
        for block in draft.blocks() {
            let Some(author) = author_of(block) else {
                continue;
            };
            // A composed request's spans say which text is a value, so its blocks are read in `review::bad_text`.
            if evidence.is_composed(request) && author != Author::Tool {
                continue;
            }
            let known = scanned.entry(block.key());
            let flaws = known.or_insert_with(|| scan(block, author, &draft.model, counter).into());
            for flawed in flaws.iter() {
                let area = area_of(evidence, request, block);
                places
                    .entry((area, flawed.flaw))
                    .or_default()
                    .add(request, block, flawed);
            }
        }
    }
    let faults = places.into_iter();
    faults
        .map(|((area, flaw), found)| fault(evidence, area, flaw, found))
        .collect()
}

fn author_of(block: &ContentBlock) -> Option<Author> {
    match block.kind {
        SegmentKind::Definition { .. } => Some(Author::App),
        SegmentKind::Text {
            role: Role::System, ..
        } => Some(Author::App),
        SegmentKind::Text {
            role: Role::User, ..
        } => Some(Author::User),
        SegmentKind::Result { .. } => Some(Author::Tool),
        _ => None,
    }
}

fn area_of(evidence: &Evidence, request: usize, block: &ContentBlock) -> Area {
    let has_source = evidence.requests[request].exchange.line.is_none();
    match (&block.kind, block.section) {
        (_, Section::Definitions) => Area::Definitions,
        (_, Section::System) => Area::System,
        (SegmentKind::Result { .. }, _) if has_source => {
            let tool = tool_of(&evidence.requests[request].sent.request, block);
            Area::Results(tool.unwrap_or_default().to_owned())
        }
        (SegmentKind::Result { .. }, _) => Area::Results(String::new()),
        _ => Area::Turns,
    }
}

fn scan(block: &ContentBlock, author: Author, model: &Model, counter: &mut Counter) -> Vec<Flawed> {
    let tool = (block.section == Section::Definitions)
        .then(|| serde_json::from_str::<Value>(&block.text).unwrap_or_default());
    let described = tool.as_ref().map(|tool| descriptions(tool).join("\n"));
    let text = described.as_deref().unwrap_or(&block.text);
    let mut all: Vec<Flawed> = Vec::new();
    for (flaw, range) in flaws_in(text, author) {
        let quote = clip(
            &text[range.start..text.floor_char_boundary(range.end.min(range.start + 200))],
            40,
        );
        if let Some(known) = all.iter_mut().find(|known| known.flaw == flaw) {
            known.quotes.push(quote);
            continue;
        }
        let line = text[..range.start].rfind('\n').map_or(0, |end| end + 1);
        all.push(Flawed {
            flaw,
            excerpt: excerpt(text, range.start),
            clue: text
                [line.max(text.ceil_char_boundary(range.start.saturating_sub(24)))..range.end]
                .to_owned(),
            quotes: vec![quote],
            mended: Vec::new(),
        });
    }
    // That is the order in which their remedies are applied together.
    all.sort_by_key(|flawed| flawed.flaw);
    let mut versions = vec![block.clone()];
    for flawed in &mut all {
        for version in versions.clone() {
            if let Some(mended) = without(flawed.flaw, &version, model, counter) {
                flawed.mended.push((version.key(), mended.clone()));
                versions.push(mended);
            }
        }
    }
    all
}

/// A tool's own, and those of its parameters.
fn descriptions(value: &Value) -> Vec<&str> {
    let own = value["description"].as_str();
    let inner: Vec<&Value> = match value {
        Value::Object(fields) => fields.values().collect(),
        Value::Array(items) => items.iter().collect(),
        _ => Vec::new(),
    };
    own.into_iter()
        .chain(inner.into_iter().flat_map(descriptions))
        .collect()
}

fn without(
    flaw: Flaw,
    block: &ContentBlock,
    model: &Model,
    counter: &mut Counter,
) -> Option<ContentBlock> {
    let SegmentKind::Definition { name } = &block.kind else {
        return Some(block.reworded(&flaw.mend(&block.text)?, model, counter));
    };
    let tool: Value = serde_json::from_str(&block.text).ok()?;
    let description = flaw.mend(tool["description"].as_str()?)?;
    let segment = Meter { model, counter }.definition(name, &description, &tool["input_schema"]);
    Some(ContentBlock::new(segment))
}

impl BadPlace {
    fn add(&mut self, request: usize, block: &ContentBlock, flawed: &Flawed) {
        if self
            .occurrences
            .last()
            .is_none_or(|last| last.request != request)
        {
            self.occurrences.push(Occurrence {
                difference: Some(Difference {
                    before: String::new(),
                    after: flawed.excerpt.clone(),
                }),
                ..Occurrence::at(request, block.position).with_clue(&flawed.clue)
            });
        }
        for quote in &flawed.quotes {
            if self.quotes.len() < MOST_QUOTED && !self.quotes.contains(quote) {
                self.quotes.push(quote.clone());
            }
        }
        for (key, mended) in &flawed.mended {
            self.mended.entry(*key).or_insert_with(|| mended.clone());
        }
    }
}

fn fault(evidence: &Evidence, area: Area, flaw: Flaw, found: BadPlace) -> Fault {
    let place = match area {
        Area::Results(tool) if !tool.is_empty() => format!("the result of {}", clip(&tool, 60)),
        _ => evidence.place(&found.occurrences[0], "system"),
    };
    let quoted = Vec::from_iter(found.quotes.iter().map(|quote| format!("`{quote}`")));
    let (what, remedy) = match flaw {
        Flaw::Unfilled => (
            "what a template left unfilled",
            "give the template every value, and leave out a line whose value is missing",
        ),
        Flaw::Dump => (
            "an object's default print, and not its contents,",
            "write the object's fields, or its JSON",
        ),
        Flaw::Entities => (
            "HTML entities",
            "turn off HTML escaping in the template that writes it",
        ),
        Flaw::Escapes => (
            "`\\uXXXX` escapes, each of several tokens,",
            "write the characters themselves, as `json.dumps` does with `ensure_ascii=False`",
        ),
        Flaw::Base64 => (
            "base64 as text",
            "leave it out; a file that the model must see goes in a part of its own, which is billed apart",
        ),
    };
    let mended = found.mended;
    Fault {
        rule: Rule::BadText,
        occurrences: found.occurrences,
        sentence: format!("the model reads {what} in {place}: {}", quoted.join(", ")),
        place,
        remedy: remedy.to_owned(),
        edit: Box::new(move |_, draft, _| {
            for block in draft.blocks_mut() {
                if let Some(plain) = mended.get(&block.key()) {
                    block.replace(plain);
                }
            }
        }),
    }
}
