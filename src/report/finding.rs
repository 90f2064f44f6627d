//! What the page knows of a finding. Its own words may quote a request, so a blank page has its rule's instead.

use serde::Serialize;

use super::mask::Mask;
use crate::base::Rule;
use crate::billing::Ledger;
use crate::review::findings::Finding;

const MOST_STEPS_LINKED: usize = 8;

/// A finding, with links to the first steps that show it.
#[derive(Serialize)]
pub struct FindingOnPage {
    rule: Rule,
    /// The part of the request and the author's line, as far as they may be shown.
    places: Vec<String>,
    sentence: String,
    remedy: String,
    verdict: String,
    pays: bool,
    is_between_calls: bool,
    saving: Option<f64>,
    before: Option<String>,
    after: Option<String>,
    requests: usize,
    steps: Vec<usize>,
}

impl FindingOnPage {
    pub fn new(finding: &Finding, ledger: &Ledger, mask: &Mask) -> Self {
        let first = &finding.occurrences[0];
        // A path in a body is cutline's own text. Any other place, such as a setting's name, may be an app's.
        let request = &ledger.request(first.request).sent.request;
        let is_path = (0..request.len()).any(|segment| request.place_of(segment) == finding.place);
        let place = (is_path || ledger.layout.is_some() || mask.shows_all())
            .then(|| mask.name(&finding.place, true));
        let source = finding
            .source
            .as_ref()
            .and_then(|source| Some(format!("{}:{}", mask.file_name(&source.file)?, source.line)));
        let step_of = |request| ledger.request(request).exchange.step;
        let mut steps = Vec::from_iter(finding.requests().take(MOST_STEPS_LINKED).map(step_of));
        steps.sort_unstable();
        steps.dedup();
        let sentence = finding.full_sentence();
        let (fault, remedy) = match finding.is_between_calls() {
            // Its words quote nothing.
            true => (&*sentence, &*finding.remedy),
            false => in_general(finding.rule),
        };
        let or_general =
            |own: &str, general: &str| mask.aside(Some(own)).unwrap_or(general.to_owned());
        let difference = first.difference.as_ref();
        FindingOnPage {
            rule: finding.rule,
            places: place.into_iter().chain(source).collect(),
            sentence: or_general(&sentence, fault),
            remedy: or_general(&finding.remedy, remedy),
            verdict: finding.verdict(),
            pays: finding.pays(),
            is_between_calls: finding.is_between_calls(),
            saving: finding.saving,
            before: mask.aside(difference.map(|difference| &*difference.before)),
            after: mask.aside(difference.map(|difference| &*difference.after)),
            requests: finding.occurrences.len(),
            steps,
        }
    }
}

/// The fault and its remedy.
fn in_general(rule: Rule) -> (&'static str, &'static str) {
    const MOVE_IT: &str = "put the text that changes after the history";
    const MARK_IT: &str = "mark the last block that the next request keeps";
    match rule {
        Rule::Clock => (
            "A time, a counter or an id changes ahead of the history.",
            MOVE_IT,
        ),
        Rule::ContextFirst => ("Text changes ahead of the history.", MOVE_IT),
        Rule::ToolOrder => ("The same tools come in another order.", "sort them by name"),
        Rule::ToolsChanged => (
            "The tools change between requests.",
            "send the same tools each time",
        ),
        Rule::KeyOrder => (
            "The same JSON has its keys in another order.",
            "keep them in one order",
        ),
        Rule::HistoryRewritten => (
            "An earlier message is changed or dropped.",
            "let the history grow, and cut it seldom",
        ),
        Rule::MarkerOnPassingText => ("A marker is on text that the next request lacks.", MARK_IT),
        Rule::UnmarkedTail => ("Unchanged text lies after the last marker.", MARK_IT),
        Rule::NoMarker => ("The model needs a marker, and there is none.", MARK_IT),
        Rule::OutOfReach => (
            "A marker is too far past the cached prefix.",
            "add one where that prefix ends",
        ),
        Rule::Expired => (
            "A pause outlasts the cache.",
            "ask for the longer lifetime, or repeat the request during the pause",
        ),
        Rule::BelowMinimum => (
            "The prefix is too short to be cached.",
            "lengthen it to the minimum",
        ),
        Rule::Setting => (
            "The model or a setting loses the cache.",
            "keep to one that does not",
        ),
        Rule::BadText => (
            "The prompt has text that looks like a mistake.",
            "mend it where it is made",
        ),
        Rule::Duplicate => ("The same text is in a request twice.", "send it once"),
        Rule::LineOrder => ("The same lines come in another order.", "sort them"),
        Rule::InstructionsLost => ("Standing instructions vanish during the call.", "keep them"),
        Rule::RepliesMissing => (
            "The model's replies never come back in the history.",
            "store them",
        ),
        Rule::AskedTwice => (
            "A request is dropped for another of the same turn, again and again.",
            "ask once",
        ),
        Rule::OwnPrefix => (
            "A request for a summary resends the history under another prefix.",
            "append the instruction to the conversation",
        ),
        Rule::NeverRead => (
            "What is written to the cache is never read.",
            "remove the markers that write it",
        ),
        Rule::CacheKey => (
            "The cache key differs on each request.",
            "keep one for the conversation",
        ),
        Rule::StaleDate => (
            "The prompt's date is not the day of the request.",
            "render it anew",
        ),
        _ => (
            "Its words are left out, as they may quote a request.",
            "`cutline trace` and `cutline run` print it",
        ),
    }
}
