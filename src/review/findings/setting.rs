//! `setting`: the model, or a setting that the cache depends on, changed. The remedy keeps the first one.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::draft::{ContentBlock, Draft};
use super::pairs::{Evidence, Pair, Tie};
use super::{Fault, Occurrence};
use crate::base::Rule;
use crate::base::words::clip;
use crate::billing::Counter;
use crate::billing::meter::Meter;
use crate::billing::miss::Difference;
use crate::billing::segment::SegmentKind;

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    [
        changed_setting(evidence),
        changed_model(evidence),
        turned_off(evidence),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn turned_off(evidence: &Evidence) -> Option<Fault> {
    let skipping = (0..evidence.drafts.len()).filter(|index| evidence.drafts[*index].skips_cache);
    let occurrences: Vec<_> = skipping.map(Occurrence::of).collect();
    (!occurrences.is_empty()).then(|| Fault {
        rule: Rule::Setting,
        occurrences,
        place: "cache_prompt".to_owned(),
        sentence: "`cache_prompt` is false, so the server reads nothing from its cache".to_owned(),
        remedy: "leave `cache_prompt` out".to_owned(),
        edit: Box::new(|_, draft, _| draft.skips_cache = false),
    })
}

/// Each setting that differs from its default, as `name: value`. They are the text of what the provider adds.
fn settings(draft: &Draft) -> Vec<&str> {
    draft
        .preamble
        .iter()
        .chain(&draft.interlude)
        .flat_map(|block| block.text.lines())
        .collect()
}

/// By request, the one whose settings it would have if they had never changed.
type Originals = HashMap<usize, usize>;

fn templates(evidence: &Evidence, originals: &Originals) -> HashMap<usize, Draft> {
    let bare = |draft: &Draft| Draft {
        tools: Vec::new(),
        system: Vec::new(),
        messages: Vec::new(),
        ..draft.clone()
    };
    let mut drafts = HashMap::new();
    for original in originals.values() {
        drafts
            .entry(*original)
            .or_insert_with(|| bare(&evidence.drafts[*original]));
    }
    drafts
}

fn changed_setting(evidence: &Evidence) -> Option<Fault> {
    let mut originals = Originals::new();
    let mut occurrences = Vec::new();
    let mut name = None;
    for (pair, earlier, later) in evidence.in_one_job() {
        let (old, new) = (settings(earlier), settings(later));
        if old != new || originals.contains_key(&pair.earlier) {
            originals.insert(
                pair.later,
                *originals.get(&pair.earlier).unwrap_or(&pair.earlier),
            );
        }
        let changed = new
            .iter()
            .find(|line| !old.contains(line))
            .or(old.iter().find(|line| !new.contains(line)));
        if let Some(line) = changed {
            name.get_or_insert_with(|| {
                line.split([':', '.']).next().unwrap_or_default().to_owned()
            });
            let [before, after] = [old, new].map(|lines| {
                if lines.is_empty() {
                    "(the defaults)".to_owned()
                } else {
                    lines.join(", ")
                }
            });
            occurrences.push(Occurrence {
                difference: Some(Difference::of_texts(&before, &after)),
                ..Occurrence::of(pair.later).with_clue(name.as_deref().unwrap_or_default())
            });
        }
    }
    let name = name?;
    let (place, what, remedy) = match &*name {
        "images" => (
            "messages".to_owned(),
            "a first image comes or a last one goes".to_owned(),
            "send images from the first request on, or in a request of their own".to_owned(),
        ),
        "tool_choice" => (
            name.clone(),
            format!("`{name}` changes"),
            format!("keep `{name}` the same, and say in a last message which tools may be used"),
        ),
        _ => (
            name.clone(),
            format!("`{name}` changes"),
            format!("keep `{name}` the same from request to request"),
        ),
    };
    let templates = templates(evidence, &originals);
    Some(Fault {
        rule: Rule::Setting,
        occurrences,
        place,
        sentence: format!("{what}, and the provider's cache depends on that"),
        remedy,
        edit: Box::new(move |index, draft, _| {
            if let Some(original) = originals.get(&index) {
                draft.preamble = templates[original].preamble.clone();
                draft.interlude = templates[original].interlude.clone();
            }
        }),
    })
}

/// The requests that went to a fallback: as a retry, or as a conversation's only one on another model before it came back.
fn detours(evidence: &Evidence) -> HashSet<usize> {
    let mut detours = HashSet::new();
    let mut changes: HashMap<usize, Vec<&Pair>> = HashMap::new();
    for pair in evidence.pairs.iter().filter(|pair| !pair.is_same_model) {
        let opener = evidence.conversations.openers[pair.later];
        match pair.tie {
            Tie::SameTurn => detours.extend([pair.later]),
            Tie::SameCall => changes.entry(opener).or_default().push(pair),
            Tie::OtherCall | Tie::OneShots => {}
        }
    }
    for changes in changes.values() {
        let model = |request: usize| &evidence.requests[request].model.name;
        if let [away, back] = changes[..]
            && away.later == back.earlier
            && model(away.earlier) == model(back.later)
        {
            detours.insert(away.later);
        }
    }
    detours
}

fn changed_model(evidence: &Evidence) -> Option<Fault> {
    let mut originals = Originals::new();
    let mut occurrences = Vec::new();
    let detours = detours(evidence);
    // A new conversation may well be meant for another model, and a retry on one is a fallback.
    let is_meant = |pair: &Pair| {
        pair.tie != Tie::SameCall
            || detours.contains(&pair.earlier)
            || detours.contains(&pair.later)
    };
    for pair in evidence.pairs.iter().filter(|pair| !is_meant(pair)) {
        if !pair.is_same_model || originals.contains_key(&pair.earlier) {
            originals.insert(
                pair.later,
                *originals.get(&pair.earlier).unwrap_or(&pair.earlier),
            );
        }
        if !pair.is_same_model {
            let [before, after] = [pair.earlier, pair.later]
                .map(|index| clip(&evidence.requests[index].model.name, 60));
            occurrences.push(Occurrence {
                difference: Some(Difference { before, after }),
                ..Occurrence::of(pair.later).with_clue(&evidence.requests[pair.later].model.name)
            });
        }
    }
    let Difference { before, after } = occurrences.first()?.difference.clone()?;
    let templates = templates(evidence, &originals);
    Some(Fault {
        rule: Rule::Setting,
        occurrences,
        place: "model".to_owned(),
        sentence: format!(
            "the model changes from {before} to {after} within a conversation, and each model has its own cache"
        ),
        remedy: "keep a conversation on its first model, at that model's price".to_owned(),
        edit: Box::new(move |index, draft, counter| {
            let Some(template) = originals.get(&index).map(|original| &templates[original]) else {
                return;
            };
            draft.model = template.model.clone();
            draft.preamble = template.preamble.clone();
            draft.interlude = template.interlude.clone();
            let mut meter = Meter {
                model: &template.model,
                counter,
            };
            for block in draft.blocks_mut() {
                weigh_again(block, &mut meter);
            }
        }),
    })
}

fn weigh_again(block: &mut ContentBlock, meter: &mut Meter) {
    let segment = match &block.kind {
        SegmentKind::Definition { name } => {
            let tool: Value = serde_json::from_str(&block.text).unwrap_or_default();
            meter.definition(
                name,
                tool["description"].as_str().unwrap_or_default(),
                &tool["input_schema"],
            )
        }
        SegmentKind::Text { role, opens } => {
            meter.text(*role, *opens, block.text.clone(), block.part, block.section)
        }
        SegmentKind::Call { id, name } => meter.call(id, name, &block.text),
        SegmentKind::Result { id, name, error } => meter.result(id, name, &block.text, *error),
        SegmentKind::Opaque { .. } | SegmentKind::Continuation | SegmentKind::Hidden => return,
    };
    block.replace(&ContentBlock::new(segment));
}
