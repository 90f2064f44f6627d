//! What is wrong in a run of requests, each fault said once, with its remedy and what that saves.
//!
//! A rule looks at each request beside the one that it follows from (`pairs`), and returns [`Fault`]s. A fault carries
//! its remedy as an edit to a `draft` of a request. `replay` bills all the requests again with some edits, `choice` picks
//! the remedies that pay, and `pricing` makes findings of them.

pub(super) mod asked_twice;
pub(super) mod bad_text;
pub(super) mod cache_key;
pub(super) mod changing_text;
mod choice;
mod clock;
mod draft;
pub(super) mod duplicate;
pub(super) mod history;
pub(super) mod hoisted_notes;
pub(super) mod instructions;
pub(super) mod instructions_lost;
pub(super) mod key_order;
pub(super) mod lifetime;
pub(super) mod line_order;
pub(super) mod markers;
pub(super) mod minimum;
pub(super) mod never_read;
pub(super) mod own_prefix;
mod pairs;
mod pricing;
mod replay;
pub(super) mod replies_missing;
pub(super) mod setting;
pub(super) mod stale_date;
pub(super) mod tools;
pub(super) mod unstored_text;

use std::cmp::Ordering;

use crate::base::words::{grouped, shown_path};
use crate::base::{Place, Rule};
use crate::billing::miss::Difference;
use crate::billing::{Counter, dollars};
use draft::Draft;
pub(super) use pairs::Evidence;
pub(super) use pricing::price;

/// A line of source is found by no more of its text than this.
const LONGEST_CLUE: usize = 60;

/// All that was found in one call or log.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// In [`Finding::order`].
    pub list: Vec<Finding>,
    /// What all the remedies that pay would save together, where there are several.
    pub saving_together: Option<f64>,
    /// How many requests were looked at, if not all were.
    pub of_the_first: Option<usize>,
}

/// A problem with a priced remedy.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    /// In order, and never empty.
    pub occurrences: Vec<Occurrence>,
    /// A path in the body, such as `system[1]`, or a block.
    pub place: String,
    /// The author's line, where there is source.
    pub source: Option<Place>,
    pub sentence: String,
    pub remedy: String,
    /// In dollars, for this remedy alone. None where the model has no price, or the log has lost its markers.
    pub saving: Option<f64>,
    /// For a remedy that does not pay alone, what it adds once the others are applied.
    pub saving_with_others: Option<f64>,
    /// How many fewer tokens would miss the cache. None where the log has lost its markers.
    pub tokens_saved: Option<i64>,
    /// `≈` if its figures are estimates.
    pub approx: &'static str,
}

/// One request that shows a fault.
#[derive(Clone, Debug)]
pub struct Occurrence {
    /// How many were sent before it.
    pub request: usize,
    /// The index of the segment that is at fault, where it is one.
    pub segment: Option<usize>,
    pub difference: Option<Difference>,
    /// Words to find the author's line by.
    pub clue: Option<String>,
}

/// Applies a remedy to the request with this index.
type Edit = Box<dyn Fn(usize, &mut Draft, &mut Counter)>;

/// A finding that has not been priced yet.
pub(super) struct Fault {
    pub rule: Rule,
    pub occurrences: Vec<Occurrence>,
    place: String,
    sentence: String,
    remedy: String,
    edit: Edit,
}

impl Occurrence {
    pub(super) fn of(request: usize) -> Occurrence {
        Occurrence {
            request,
            segment: None,
            difference: None,
            clue: None,
        }
    }

    fn at(request: usize, segment: usize) -> Occurrence {
        Occurrence {
            segment: Some(segment),
            ..Occurrence::of(request)
        }
    }

    fn with_clue(self, text: &str) -> Occurrence {
        let line = text.trim_start().lines().next().unwrap_or_default();
        Occurrence {
            clue: Some(line[..line.floor_char_boundary(LONGEST_CLUE)].to_owned()),
            ..self
        }
    }
}

/// Whether the model reads something wrong, which is worth mending whatever that does to the bill.
fn is_wrong_text(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        BadText | Duplicate | InstructionsLost | RepliesMissing | StaleDate
    )
}

impl Finding {
    /// The indexes of the requests that show it.
    pub fn requests(&self) -> impl ExactSizeIterator<Item = usize> {
        self.occurrences.iter().map(|occurrence| occurrence.request)
    }

    /// Whether its remedy saves money, alone or with the others.
    pub fn pays(&self) -> bool {
        self.saving.is_some_and(|saving| saving > 0.0) || self.saving_with_others.is_some()
    }

    /// Wrong texts come first, and then the dearest.
    pub fn order(&self, other: &Finding) -> Ordering {
        let dollars =
            |finding: &Finding| finding.saving_with_others.or(finding.saving).unwrap_or(0.0);
        (is_wrong_text(other.rule).cmp(&is_wrong_text(self.rule)))
            .then(dollars(other).total_cmp(&dollars(self)))
            .then(
                other
                    .saving
                    .unwrap_or(0.0)
                    .total_cmp(&self.saving.unwrap_or(0.0)),
            )
            .then(other.tokens_saved.cmp(&self.tokens_saved))
    }

    /// What its remedy is worth, as a phrase.
    pub fn verdict(&self) -> String {
        let money = |sum: f64| format!("{}{}", self.approx, dollars(sum.abs()));
        match (self.saving, self.saving_with_others, self.tokens_saved) {
            (Some(saving), ..) if saving > 0.0 => format!("saves {}", money(saving)),
            (_, Some(added), _) => format!(
                "would not pay alone; saves {} with the other remedies",
                money(added)
            ),
            (None, _, Some(tokens)) if tokens > 0 => format!(
                "no price; {} fewer tokens would miss the cache",
                grouped(tokens as u64)
            ),
            (Some(saving), ..) if saving < 0.0 && is_wrong_text(self.rule) => {
                format!("harms the replies; mending it costs {}", money(saving))
            }
            _ if self.rule == Rule::BadText => "harms the replies, not the bill".to_owned(),
            _ if is_wrong_text(self.rule) => "harms the replies".to_owned(),
            (None, _, Some(_)) => "no price; pays with the other remedies".to_owned(),
            _ => "the saving cannot be told from this log".to_owned(),
        }
    }

    /// `identity, agent.tsx:19`
    pub fn place_and_source(&self) -> String {
        match &self.source {
            Some(source) => format!(
                "{}, {}:{}",
                self.place,
                shown_path(&source.file),
                source.line
            ),
            None => self.place.clone(),
        }
    }

    /// The author's line, without the folders.
    pub fn short_source(&self) -> Option<String> {
        let source = self.source.as_ref()?;
        Some(format!(
            "{}:{}",
            source.file.file_name()?.to_string_lossy(),
            source.line
        ))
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
