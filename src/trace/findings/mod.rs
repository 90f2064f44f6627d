//! What is wrong in a log, each fault said once, with its remedy and what that saves.
//!
//! A rule looks at each request beside the one that it follows from (`pairs`), and returns [`RequestFault`]s. A fault
//! carries its remedy as an edit to a request. `pricing` replays the whole log with that edit, which gives the saving.
//! To add a rule, write its file and list it in [`RULES`].

mod bad_text;
mod changing_text;
mod clock;
mod history;
mod instructions;
mod key_order;
mod lifetime;
mod markers;
mod minimum;
mod pairs;
mod pricing;
mod row;
mod setting;
mod tools;

use serde::Serialize;

use super::Traced;
use crate::billing::Counter;
use crate::billing::miss::Difference;
use pairs::Evidence;
use row::Row;

type Finder = fn(&Evidence, &mut Counter) -> Vec<RequestFault>;

/// In the order in which remedies are applied together: what a request says first, then where it is marked.
const RULES: [Finder; 10] = [
    history::find,
    key_order::find,
    tools::find,
    changing_text::find,
    bad_text::find,
    setting::find,
    markers::find,
    instructions::find,
    minimum::find,
    lifetime::find,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FindingKind {
    Clock,
    ToolOrder,
    ToolsChanged,
    KeyOrder,
    ContextFirst,
    HistoryRewritten,
    MarkerOnPassingText,
    UnmarkedTail,
    NoMarker,
    OutOfReach,
    Expired,
    BelowMinimum,
    Setting,
    BadText,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The dearest first.
    pub list: Vec<Finding>,
    /// What all the remedies that pay would save together, where there are several.
    pub saving_together: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    /// In order, and never empty.
    pub sightings: Vec<Sighting>,
    /// A path in the body, such as `system[1]`.
    pub place: String,
    pub sentence: String,
    pub remedy: String,
    /// In dollars, for this remedy alone. None where the model has no price, or the log has lost its markers.
    pub saving: Option<f64>,
    /// For a remedy that does not pay alone, what it adds once the others are applied.
    pub saving_with_others: Option<f64>,
    /// How many fewer tokens would miss the cache. None where the log has lost its markers.
    pub tokens_saved: Option<i64>,
}

/// One request that shows a fault.
#[derive(Clone, Debug)]
pub struct Sighting {
    /// Its index in the trace.
    pub request: usize,
    /// The index of the segment that is at fault, where it is one.
    pub segment: Option<usize>,
    pub difference: Option<Difference>,
}

/// Applies a remedy to the request with this index.
type Edit = Box<dyn Fn(usize, &mut Row, &mut Counter)>;

/// A finding that has not been priced yet.
struct RequestFault {
    kind: FindingKind,
    sightings: Vec<Sighting>,
    place: String,
    sentence: String,
    remedy: String,
    edit: Edit,
}

pub fn find(requests: &[Traced], counter: &mut Counter) -> Findings {
    let evidence = Evidence::of(requests);
    let faults = RULES
        .iter()
        .flat_map(|rule| rule(&evidence, counter))
        .collect();
    pricing::price(&evidence, faults, counter)
}

impl Sighting {
    fn of(request: usize) -> Sighting {
        Sighting {
            request,
            segment: None,
            difference: None,
        }
    }

    fn at(request: usize, segment: usize) -> Sighting {
        Sighting {
            segment: Some(segment),
            ..Sighting::of(request)
        }
    }
}

impl Finding {
    /// The indexes in the trace of the requests that show it.
    pub fn requests(&self) -> impl ExactSizeIterator<Item = usize> {
        self.sightings.iter().map(|sighting| sighting.request)
    }

    /// Whether its remedy saves money, alone or with the others.
    pub fn pays(&self) -> bool {
        self.saving.is_some_and(|saving| saving > 0.0) || self.saving_with_others.is_some()
    }

    /// With a full stop, and a capital unless it starts with a name from the body.
    pub fn full_sentence(&self) -> String {
        let mut sentence = format!("{}.", self.sentence);
        if !self.sentence.starts_with(&self.place)
            && let Some(first) = sentence.get_mut(..1)
        {
            first.make_ascii_uppercase();
        }
        sentence
    }
}
