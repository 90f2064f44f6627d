//! `stale-date`: the prompt says what day it is, and the request was sent on another.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use regex::{Captures, Regex};

use super::clock::CALENDAR;
use super::draft::ContentBlock;
use super::pairs::{Evidence, opening};
use super::{Fault, Occurrence};
use crate::api::Role;
use crate::base::Rule;
use crate::billing::Counter;
use crate::billing::miss::{Difference, excerpt};
use crate::timeline::Part;

const HOUR: f64 = 3600.0;
/// The prompt's time zone is not known. These are the hours by which one can differ from UTC.
const ZONES: [f64; 2] = [-12.0, 14.0];
/// An earlier time than this, in 2001, counts from the start of its log and not from 1970.
const EARLIEST: f64 = 1e9;
const SUPPOSES: [&str; 7] = [
    "if ", "when ", "suppos", "assum", "imagine", "example", "e.g",
];

static TODAY: LazyLock<Regex> = LazyLock::new(|| {
    let says =
        r"today is|today's date|today:|current[ _]date|current[ _]time|it is now|the date is";
    let between = r"[^0-9\n.]{0,32}?(?:[0-9]{1,2}:[0-9:]{2,5}[^0-9\n.]{0,24}?)?";
    let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
    let day = "(?:st|nd|rd|th)?";
    let dates = [
        "(?<y1>[0-9]{4})[-/](?<m1>[0-9]{1,2})[-/](?<d1>[0-9]{1,2})".to_owned(),
        format!(r"(?<m2>{month})\.? (?<d2>[0-9]{{1,2}}){day},? (?<y2>[0-9]{{4}})"),
        format!(r"(?<d3>[0-9]{{1,2}}){day} (?:of )?(?<m3>{month})\.?,? (?<y3>[0-9]{{4}})"),
        "(?<d4>[0-9]{1,2})[-/.](?<m4>[0-9]{1,2})[-/.](?<y4>[0-9]{4})".to_owned(),
    ];
    let pattern = format!("(?<says>(?i-u:{says})){between}(?i-u:{})", dates.join("|"));
    Regex::new(&pattern).expect("the pattern is valid")
});

/// A place where a text says what day it is.
#[derive(Clone)]
struct Claim {
    /// The bytes of the words that lead up to the date.
    words: std::ops::Range<usize>,
    /// 3/4/2026 can be read in two ways.
    days: Vec<Date>,
}

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    let Some(start) = evidence.start.filter(|start| *start > EARLIEST) else {
        return Vec::new();
    };
    let mut claims: HashMap<u64, Vec<Claim>> = HashMap::new();
    let mut occurrences = Vec::new();
    let mut first = None;
    for (request, draft) in evidence.drafts.iter().enumerate() {
        let time = start + draft.time;
        let [Some(earliest), Some(latest)] = ZONES.map(|hours| day_of(time + hours * HOUR)) else {
            continue;
        };
        let mut stale = None;
        let mut is_right = false;
        // An app may also put its context ahead of the user's first words, in the user's name.
        let context = opening(&draft.messages)
            .split_last()
            .map_or(&[][..], |(_, ahead)| ahead);
        let is_context = |block: &ContentBlock| {
            !evidence.is_composed(request)
                && context.iter().any(|ahead| ahead.position == block.position)
        };
        for block in draft
            .system
            .iter()
            .chain(&draft.messages)
            .filter(|block| !block.is_reply())
        {
            let known = claims.entry(block.fingerprint);
            for claim in known.or_insert_with(|| claims_in(&block.text)).iter() {
                is_right |= claim
                    .days
                    .iter()
                    .any(|day| (earliest..=latest).contains(day));
                // What a user or a tool once said may be out of date, and it may put the system text right.
                let is_standing = block.is_text_of(Role::System)
                    || matches!(block.part, Part::Block(_))
                    || is_context(block);
                // A composed call's day is made up, so only a date that was right when it opened can be judged.
                let was_right = claim.days.iter().any(|day| Some(*day) == day_of(start));
                if is_standing && (was_right || !evidence.is_composed(request)) {
                    stale = Some((block, claim.clone()));
                }
            }
        }
        if let Some((block, claim)) = stale.filter(|_| !is_right) {
            first.get_or_insert((claim.days[0], day_of(time).unwrap_or(latest)));
            occurrences.push(Occurrence {
                difference: Some(Difference {
                    before: String::new(),
                    after: excerpt(&block.text, claim.words.start),
                }),
                ..Occurrence::at(request, block.position).with_clue(&block.text[claim.words])
            });
        }
    }
    let Some((said, sent)) = first else {
        return Vec::new();
    };
    let place = evidence.place(&occurrences[0], "system");
    vec![Fault {
        rule: Rule::StaleDate,
        occurrences,
        sentence: format!(
            "{place} says that today is {said}, in a request that was sent on {sent}"
        ),
        place,
        remedy: "render the date anew for each request".to_owned(),
        edit: Box::new(|_, _, _| {}),
    }]
}

fn day_of(seconds: f64) -> Option<Date> {
    let time = Timestamp::from_second(seconds as i64).ok()?;
    Some(Offset::UTC.to_datetime(time).date())
}

fn claims_in(text: &str) -> Vec<Claim> {
    // Most texts have none of these, and then the pattern need not be compiled.
    let signs = ["oday", "ODAY", "urrent", "URRENT", "is now", "date is"];
    let has = |sign: &str| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
    if !has("20") || !signs.into_iter().any(has) {
        return Vec::new();
    }
    let claim = |found: Captures| {
        let words = found.name("says")?.range();
        let ahead = &text[text.ceil_char_boundary(words.start.saturating_sub(120))..words.start];
        let line = ahead.rsplit('\n').next().unwrap_or_default();
        let sentence = line.to_lowercase().replace("e.g. ", "e.g ");
        let sentence = sentence.rsplit(". ").next().unwrap_or_default();
        let days = days_in(&found);
        let is_meant = !SUPPOSES.iter().any(|word| sentence.contains(word));
        (is_meant && !days.is_empty()).then_some(Claim { words, days })
    };
    TODAY.captures_iter(text).filter_map(claim).collect()
}

fn days_in(found: &Captures) -> Vec<Date> {
    let part =
        |name: char| (1..=4).find_map(|form| Some(found.name(&format!("{name}{form}"))?.as_str()));
    let (Some(year), Some(month), Some(day)) = (part('y'), part('m'), part('d')) else {
        return Vec::new();
    };
    let date = |month: &str, day: &str| {
        let is_named = |name: &&str| name.starts_with(&month.to_lowercase());
        let by_name = || Some(CALENDAR[..12].iter().position(is_named)? as i8 + 1);
        let month = month.parse().ok().or_else(by_name)?;
        Date::new(year.parse().ok()?, month, day.parse().ok()?).ok()
    };
    let swapped = found.name("y4").and_then(|_| date(day, month));
    date(month, day).into_iter().chain(swapped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days(text: &str) -> Vec<String> {
        let claims = claims_in(text).into_iter();
        claims
            .flat_map(|claim| claim.days)
            .map(|day| day.to_string())
            .collect()
    }

    #[test]
    fn a_date_is_read_in_its_usual_forms_and_only_where_it_is_said_to_be_today() {
        for text in [
            "Today is Friday, 2027-04-16.",
            "Today's date is April 16th, 2027",
            "Current date and time: Fri Apr 16 2027 09:00",
            "CURRENT_DATE=2027-04-16T09:00:00Z",
            "It is now 09:15 on Friday, 16 April 2027.",
            "Ask if you may. Today is 4/16/2027.",
        ] {
            assert_eq!(days(text), ["2027-04-16"], "{text}");
        }
        assert_eq!(days("Today is 3/4/2027."), ["2027-04-03", "2027-03-04"]);
        for text in [
            "If today is 2027-04-16, tomorrow is the 17th.",
            "Work from the date, e.g. today is 2027-04-16.",
            "Today is busy. We opened on 2019-04-16.",
            "Today is 2027-13-45.",
        ] {
            assert_eq!(days(text), [""; 0], "{text}");
        }
    }
}
