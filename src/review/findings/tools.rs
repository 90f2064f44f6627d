//! `tool-order` and `tools-changed`. The tools come first in a prompt, so any change to them loses the whole cache.

use std::collections::{HashMap, HashSet};

use super::draft::{ContentBlock, Draft, is_reordered};
use super::pairs::{Evidence, Pair};
use super::{Fault, Occurrence, clock};
use crate::api::Vendor;
use crate::base::Rule;
use crate::base::words::clip;
use crate::billing::Counter;
use crate::billing::miss::Difference;
use crate::billing::segment::SegmentKind;

/// Nobody would send more than this many in every request. An app that has more keeps its own lists in the replay.
const MOST_TOOLS: usize = 256;

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    let mut reordered = Vec::new();
    let mut changed = Vec::new();
    let mut clocked = Vec::new();
    let in_one_job: HashSet<usize> = evidence.in_one_job().map(|(pair, ..)| pair.later).collect();
    for (pair, earlier, later) in evidence.on_one_model() {
        let (old, new) = (&earlier.tools, &later.tools);
        if is_unchanged(old, new) {
            continue;
        }
        let (old_names, new_names): (HashSet<_>, HashSet<_>) =
            (names(old).collect(), names(new).collect());
        if old_names != new_names && !in_one_job.contains(&pair.later) {
            continue;
        }
        if let Some(name) = names(new).find(|name| !old_names.contains(name)) {
            changed.push((
                listing(pair, old, new),
                format!("the tool `{}` is added", clip(name, 60)),
            ));
        } else if let Some(name) = names(old).find(|name| !new_names.contains(name)) {
            changed.push((
                listing(pair, old, new),
                format!("the tool `{}` is taken away", clip(name, 60)),
            ));
        } else if !names(old).eq(names(new)) {
            reordered.push(listing(pair, old, new));
        } else if let Some((old, new)) = redefined(old, new)
            .into_iter()
            .find(|(old, new)| !is_reordered(old, new))
        {
            let (occurrence, name) = (
                pair.occurrence(Some(old), Some(new)),
                clip(name_of(new), 60),
            );
            match clock::changed_in(&old.text, &new.text) {
                Some(what) => clocked.push((
                    occurrence,
                    format!("{what} changes in the definition of `{name}`"),
                )),
                None => changed.push((occurrence, format!("the definition of `{name}` changes"))),
            }
        }
    }
    let is_on_claude = |(first, _): &(Occurrence, _)| {
        evidence.drafts[first.request].model.vendor == Vendor::Anthropic
    };
    // Claude's cache depends on `tool_choice`.
    let fixed = match changed.first().is_some_and(is_on_claude) {
        true => "send the same tools in every request, and say in a last message which may be used",
        false => {
            "send the same tools in every request, and limit the choice with `tool_choice` or in a last message"
        }
    };
    let faults = [
        one_order(evidence, reordered),
        one_list(evidence, Rule::ToolsChanged, changed, fixed),
        one_list(
            evidence,
            Rule::Clock,
            clocked,
            "take it out of the definition, and put it after the history",
        ),
    ];
    faults.into_iter().flatten().collect()
}

/// A tool of the provider's own goes by its JSON.
fn name_of(tool: &ContentBlock) -> &str {
    match &tool.kind {
        SegmentKind::Definition { name } => name,
        _ => &tool.text,
    }
}

fn names(tools: &[ContentBlock]) -> impl Iterator<Item = &str> {
    tools.iter().map(name_of)
}

fn is_unchanged(old: &[ContentBlock], new: &[ContentBlock]) -> bool {
    let old_keys = old.iter().map(ContentBlock::key);
    old_keys.eq(new.iter().map(ContentBlock::key))
}

/// The tools that are in both lists and are defined differently.
pub fn redefined<'a>(
    old: &'a [ContentBlock],
    new: &'a [ContentBlock],
) -> Vec<(&'a ContentBlock, &'a ContentBlock)> {
    if is_unchanged(old, new) {
        return Vec::new();
    }
    let by_name: HashMap<_, _> = names(old).zip(old).collect();
    let both = new
        .iter()
        .filter_map(|tool| Some((*by_name.get(name_of(tool))?, tool)));
    both.filter(|(old, new)| old.fingerprint != new.fingerprint)
        .collect()
}

/// Shows the two lists by their names.
fn listing(pair: &Pair, old: &[ContentBlock], new: &[ContentBlock]) -> Occurrence {
    let shared = names(old)
        .zip(names(new))
        .take_while(|(old, new)| old == new)
        .count();
    let [before, after] = [old, new].map(|tools| names(tools).collect::<Vec<_>>().join(", "));
    Occurrence {
        request: pair.later,
        segment: new.get(shared).map(|tool| tool.position),
        difference: Some(Difference::of_texts(&before, &after)),
        clue: None,
    }
}

/// Puts the tools in place of a draft's own. A marker on the list stays at its end.
fn set_tools(draft: &mut Draft, mut tools: Vec<ContentBlock>) {
    let marker = draft.tools.iter().find_map(|tool| tool.marker);
    tools.iter_mut().for_each(|tool| tool.marker = None);
    if let Some(last) = tools.last_mut() {
        last.marker = marker;
    }
    draft.tools = tools;
}

fn one_order(evidence: &Evidence, occurrences: Vec<Occurrence>) -> Option<Fault> {
    Some(Fault {
        rule: Rule::ToolOrder,
        place: evidence.place(occurrences.first()?, "tools"),
        occurrences,
        sentence: "the same tools come in another order, so nothing is read from the cache"
            .to_owned(),
        remedy: "sort the tools by name".to_owned(),
        edit: Box::new(|_, draft, _| {
            let mut tools = draft.tools.clone();
            tools.sort_by(|one, other| name_of(one).cmp(name_of(other)));
            set_tools(draft, tools);
        }),
    })
}

/// The remedy gives each of an app's requests every tool that the app ever sends, as it was first defined.
fn one_list(
    evidence: &Evidence,
    rule: Rule,
    found: Vec<(Occurrence, String)>,
    remedy: &str,
) -> Option<Fault> {
    let (first, what) = found.first()?;
    let apps: HashSet<usize> = found
        .iter()
        .map(|(occurrence, _)| evidence.origins[occurrence.request])
        .collect();
    // For each app, its first request that has tools, with all the others' tools added.
    let mut fullest: HashMap<usize, Draft> = HashMap::new();
    let mut listed = HashSet::new();
    for (draft, app) in evidence
        .drafts
        .iter()
        .zip(&evidence.origins)
        .filter(|(_, app)| apps.contains(app))
    {
        for tool in draft
            .tools
            .iter()
            .filter(|tool| listed.insert((*app, name_of(tool))))
        {
            let all = fullest.entry(*app).or_insert_with(|| Draft {
                tools: Vec::new(),
                ..draft.clone()
            });
            all.tools.push(tool.clone());
        }
    }
    fullest.retain(|_, all| all.tools.len() <= MOST_TOOLS);
    let origins = evidence.origins.clone();
    Some(Fault {
        rule,
        place: evidence.place(first, "tools"),
        sentence: format!("{what}, and the tools come first, so nothing is read from the cache"),
        occurrences: found
            .into_iter()
            .map(|(occurrence, _)| occurrence)
            .collect(),
        remedy: remedy.to_owned(),
        edit: Box::new(move |index, draft, _| {
            let Some(all) = fullest
                .get(&origins[index])
                .filter(|all| all.model.name == draft.model.name)
            else {
                return;
            };
            // A request that had no tools gains the provider's words about them too.
            if draft.tools.is_empty() {
                draft.preamble = all.preamble.clone();
                draft.interlude = all.interlude.clone();
            }
            set_tools(draft, all.tools.clone());
        }),
    })
}
