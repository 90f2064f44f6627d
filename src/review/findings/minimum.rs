//! `below-minimum`: the prefix is too short to be cached. The remedy gets more unchanging text in front of the marker:
//! what the app has already, or else padding.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::draft::{ContentBlock, Draft};
use super::pairs::Evidence;
use super::{Edit, Fault, Occurrence, pricing};
use crate::api::Role;
use crate::base::Rule;
use crate::base::words::{clip, grouped};
use crate::billing::meter::Meter;
use crate::billing::miss::fork::sentences;
use crate::billing::segment::{Segment, WEIGHT_OF_TOKEN};
use crate::billing::{Cause, Counter, Model, Section};
use crate::timeline::Part;

/// A prompt that needs more than this many times its own length is a short one, and is better left so.
const MOST_PADDING: u64 = 3;

/// One app's requests on one model.
#[derive(Default)]
struct App {
    requests: Vec<usize>,
    short: Vec<usize>,
}

/// One block of the system text, across an app's requests.
struct Column<'e> {
    /// The sentences that every request has. None if the block never changes.
    staying: Option<HashSet<&'e str>>,
    /// The tokens of those.
    tokens: u64,
}

pub fn find(evidence: &Evidence, counter: &mut Counter) -> Vec<Fault> {
    let mut apps: BTreeMap<(usize, &str), App> = BTreeMap::new();
    for (index, entry) in evidence.requests.iter().enumerate() {
        let app = apps
            .entry((evidence.origins[index], &entry.model.name))
            .or_default();
        app.requests.push(index);
        let is_short = match entry.cause() {
            Some(Cause::BelowMinimum) => true,
            Some(Cause::NoMarker) => entry.bill.total < entry.model.minimum,
            _ => false,
        };
        // What could not be counted may well reach the minimum.
        if is_short && !entry.exchange.is_partial {
            app.short.push(index);
        }
    }
    let may_pay = |app: &App| app.requests.len() > 1 && !app.short.is_empty();
    pricing::most_frequent(apps.into_values().filter(may_pay), |app| app.short.len())
        .into_iter()
        .filter_map(|app| fault(evidence, app, counter))
        .collect()
}

fn fault(evidence: &Evidence, app: App, counter: &mut Counter) -> Option<Fault> {
    let draft = &evidence.drafts[app.short[0]];
    let model = &draft.model;
    let columns =
        Vec::from_iter((0..draft.system.len()).map(|at| column(evidence, &app, at, counter)));
    let ahead = draft.preamble.iter().chain(&draft.tools);
    let ahead = ahead.map(|block| block.weight).sum::<u64>() / WEIGHT_OF_TOKEN;
    let up_to = |end: usize| {
        ahead
            + columns[..end]
                .iter()
                .map(|column| column.tokens)
                .sum::<u64>()
    };
    // One more, since some caches leave out the token that closes a message.
    let needed = model.minimum.next_multiple_of(model.step) + 1;
    // How many of the system's blocks lie ahead of the last marker there or on the tools.
    let on_tools = draft
        .tools
        .iter()
        .any(|tool| tool.marker.is_some())
        .then_some(0);
    let on_system = draft
        .system
        .iter()
        .rposition(|block| block.marker.is_some());
    let marked = on_system.map(|last| last + 1).or(on_tools);
    let limit = format!(
        "the {} tokens that {} needs",
        grouped(model.minimum),
        clip(&model.name, 60)
    );
    let path = |block: &ContentBlock| evidence.path(app.short[0], block.position);

    let (place, sentence, remedy, edit) = match marked {
        Some(marked) if up_to(marked) < needed && up_to(columns.len()) >= needed => {
            let longest = (marked..columns.len()).max_by_key(|at| columns[*at].tokens)?;
            let place = path(draft.system[..marked].last().or(draft.tools.last())?);
            let sentence = format!(
                "the marked prefix, which ends at {place}, has {} tokens and is under {limit}, so nothing is cached",
                model.tokens(up_to(marked))
            );
            let remedy = format!(
                "move the text that never changes in {} in front of the marker",
                path(&draft.system[longest])
            );
            (
                place,
                sentence,
                remedy,
                moving(evidence, &app, marked, &columns, counter),
            )
        }
        _ => {
            let unchanging = columns
                .iter()
                .take_while(|column| column.staying.is_none())
                .count();
            let end = on_system
                .map(|last| last + 1)
                .or((unchanging > 0).then_some(unchanging));
            let end = end.unwrap_or(columns.len());
            let is_sensible = |lacking: &u64| (1..=MOST_PADDING * up_to(end)).contains(lacking);
            let lacking = needed.checked_sub(up_to(end)).filter(is_sensible)?;
            let block = draft.system[..end].last();
            let mut remedy = format!(
                "add {} tokens that never change, such as examples, to the start of the system text",
                model.tokens(lacking)
            );
            let to_mark = (model.takes_markers() && on_system.is_none()).then_some(end);
            if to_mark.is_some() {
                remedy += &format!(", and mark {}", block.map_or("it".to_owned(), path));
            }
            let place = path(block.or(draft.messages.first())?);
            let sentence = format!("the prefix is under {limit}, so nothing is cached");
            (
                place,
                sentence,
                remedy,
                padding(&app, model, lacking, to_mark, counter),
            )
        }
    };
    Some(Fault {
        rule: Rule::BelowMinimum,
        occurrences: app.short.iter().copied().map(Occurrence::of).collect(),
        place,
        sentence,
        remedy,
        edit,
    })
}

/// The distinct wordings that the app's requests have of the system's block with this index.
fn versions<'e>(evidence: &'e Evidence, app: &App, at: usize) -> Vec<&'e ContentBlock> {
    let mut seen = HashSet::new();
    let all = app
        .requests
        .iter()
        .filter_map(|request| evidence.drafts[*request].system.get(at));
    all.filter(|block| seen.insert(block.key())).collect()
}

fn column<'e>(evidence: &'e Evidence, app: &App, at: usize, counter: &mut Counter) -> Column<'e> {
    let draft = &evidence.drafts[app.short[0]];
    let block = &draft.system[at];
    let versions = versions(evidence, app, at);
    if versions.len() == 1 {
        return Column {
            staying: None,
            tokens: block.weight / WEIGHT_OF_TOKEN,
        };
    }
    let mut staying: HashSet<&str> = sentences(&block.text).collect();
    for version in versions {
        staying = sentences(&version.text)
            .filter(|one| staying.contains(one))
            .collect();
    }
    let kept: String = sentences(&block.text)
        .filter(|one| staying.contains(one))
        .collect();
    Column {
        staying: Some(staying),
        tokens: block.reworded(&kept, &draft.model, counter).weight / WEIGHT_OF_TOKEN,
    }
}

/// Takes the marker past the system's blocks from `marked` on, and leaves only what changes in them after it.
fn moving(
    evidence: &Evidence,
    app: &App,
    marked: usize,
    columns: &[Column],
    counter: &mut Counter,
) -> Edit {
    let model = &evidence.drafts[app.short[0]].model;
    let mut splits: HashMap<(u64, u64), [Option<ContentBlock>; 2]> = HashMap::new();
    for (at, column) in columns.iter().enumerate().skip(marked) {
        let Some(staying) = &column.staying else {
            continue;
        };
        for version in versions(evidence, app, at) {
            let parts: (String, String) =
                sentences(&version.text).partition(|one| staying.contains(one));
            let reworded =
                |text: String| (!text.is_empty()).then(|| version.reworded(&text, model, counter));
            splits.insert(version.key(), <[String; 2]>::from(parts).map(reworded));
        }
    }
    for_app(app, move |draft| {
        let mut changing = Vec::new();
        for block in draft.system.split_off(marked.min(draft.system.len())) {
            let [kept, rest] = splits
                .get(&block.key())
                .cloned()
                .unwrap_or([Some(block), None]);
            draft.system.extend(kept);
            changing.extend(rest);
        }
        draft.mark_static_end();
        draft.system.extend(changing);
    })
}

/// `to_mark` is set if the padding needs a marker. It then says how many of the app's blocks that comes after.
fn padding(
    app: &App,
    model: &Arc<Model>,
    tokens: u64,
    to_mark: Option<usize>,
    counter: &mut Counter,
) -> Edit {
    let words = Meter { model, counter }.text(
        Role::System,
        true,
        "(examples)".into(),
        Part::System,
        Section::System,
    );
    let padding = ContentBlock::new(Segment {
        weight: tokens * WEIGHT_OF_TOKEN,
        ..words
    });
    for_app(app, move |draft| {
        draft.system.insert(0, padding.clone());
        if let Some(end) = to_mark {
            let last = draft.system.len() - 1;
            draft.system[end.min(last)].marker.get_or_insert(false);
        }
    })
}

fn for_app(app: &App, edit: impl Fn(&mut Draft) + 'static) -> Edit {
    let requests = app.requests.clone();
    Box::new(move |index, draft, _| {
        if requests.binary_search(&index).is_ok() {
            edit(draft);
        }
    })
}
