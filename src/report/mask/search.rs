//! Looks through one text for every kind of personal data, in every way that the text can be read.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use aho_corasick::BuildError;

use super::contacts;
use super::finder::ValueFinder;
use super::folded::{Folded, Keep};
use super::glyphs::readings;
use super::held::Held;
use super::spoken::Spoken;
use super::summary::Reason;

#[derive(Clone, Copy, PartialEq)]
pub enum TextKind {
    /// Somebody's sentences, where an everyday word is most likely just that.
    Speech,
    Data,
}

pub struct PersonalText {
    pub bytes: Range<usize>,
    pub reason: Reason,
}

impl PersonalText {
    pub fn is_by_shape(&self) -> bool {
        self.reason != Reason::Held
    }
}

pub struct TextSearch {
    values: ValueFinder,
    /// A parcel's status may be `missed`, and `Sorry we missed you` is still no secret.
    everyday_statuses: ValueFinder,
}

impl TextSearch {
    /// `ordinary` has the words that are known not to be names.
    pub fn new(held: Held, ordinary: &HashSet<&str>) -> Result<TextSearch, BuildError> {
        let mut values = held.values;
        let mut everyday = BTreeSet::new();
        for status in held.statuses {
            if ordinary.contains(status.as_str()) {
                everyday.insert(status);
            } else {
                values.insert(status);
            }
        }
        Ok(TextSearch {
            values: ValueFinder::new(&values, ordinary)?,
            everyday_statuses: ValueFinder::new(&everyday, ordinary)?,
        })
    }

    /// In no order, and some may overlap.
    pub fn find(&self, text: &str, wording: TextKind) -> Vec<PersonalText> {
        let mut all = Vec::new();
        let mut add = |reason, ranges: Vec<Range<usize>>| {
            all.extend(
                ranges
                    .into_iter()
                    .map(|bytes| PersonalText { bytes, reason }),
            );
        };
        for glyphs in readings(text) {
            add(Reason::Held, self.values.find(&glyphs));
            if wording == TextKind::Data {
                add(Reason::Held, self.everyday_statuses.find(&glyphs));
            }

            let folded = Folded::of(&glyphs, Keep::Everything);
            add(Reason::Address, contacts::addresses(&folded));
            add(Reason::PhoneNumber, contacts::phone_numbers(&folded));

            let spoken = Spoken::of(&glyphs, &folded);
            add(Reason::SpokenNumber, spoken.long_numbers);
            for reading in &spoken.readings {
                // A held 2 is not the `two` of `two or three`, so short values are left out.
                add(Reason::Held, self.values.find_distinctive(reading));
            }
        }
        all
    }
}

/// In order. Finds that overlap, or have only spaces between them, become one.
pub fn merged(text: &str, mut all: Vec<PersonalText>) -> Vec<PersonalText> {
    all.sort_by_key(|found| found.bytes.start);
    let mut merged: Vec<PersonalText> = Vec::new();
    for found in all {
        let is_beside = |last: &PersonalText| {
            let between = &text[last.bytes.end..found.bytes.start.max(last.bytes.end)];
            between.bytes().all(|byte| byte == b' ')
        };
        match merged.last_mut() {
            Some(last) if is_beside(last) => {
                last.bytes.end = last.bytes.end.max(found.bytes.end);
                last.reason = last.reason.min(found.reason);
            }
            _ => merged.push(found),
        }
    }
    merged
}
