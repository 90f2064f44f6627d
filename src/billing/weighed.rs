//! A request as a cache sees it: a row of segments, each with its weight, and some of them marked.
//!
//! The segments lie in strips that many requests share, and a strip carries running sums. So the tokens and the hash of
//! any prefix are as quick to find after ten thousand steps as after ten. A position is a count of segments.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use imbl::Vector;

use super::segment::{Section, Segment, SegmentKind, WEIGHT_OF_TOKEN};
use crate::api::BodyPath;
use crate::timeline::Part;

/// The base of the rolling hash: any large odd number does.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// What a row of segments comes to.
#[derive(Clone, Copy, Debug, Default)]
struct Sum {
    segments: usize,
    weight: u64,
    /// A rolling hash of the fingerprints, so that the hash of a range follows from the sums at its two ends.
    key: u64,
    /// The position after its last input, or 0.
    last_input: usize,
}

/// Segments of one part and one section, in order. A clone shares them, so a history's strip can grow while earlier
/// requests keep the shorter one.
#[derive(Clone, Debug, Default)]
pub struct Strip {
    /// Each with the sum up to its end.
    segments: Vector<Arc<(Segment, Sum)>>,
}

impl Strip {
    pub fn of(segments: impl IntoIterator<Item = Segment>) -> Arc<Strip> {
        let mut strip = Strip::default();
        for segment in segments {
            strip.push(segment);
        }
        Arc::new(strip)
    }

    pub fn push(&mut self, segment: Segment) {
        let mut sum = self.sum_at(self.len());
        sum.segments += 1;
        sum.weight += segment.weight;
        sum.key = sum.key.wrapping_mul(BASE).wrapping_add(segment.fingerprint);
        if segment.is_input() {
            sum.last_input = sum.segments;
        }
        self.segments.push_back(Arc::new((segment, sum)));
    }

    pub fn truncate(&mut self, length: usize) {
        while self.len() > length {
            self.segments.pop_back();
        }
    }

    pub fn len(&self) -> usize {
        self.segments.len()
    }

    pub fn segment(&self, index: usize) -> &Segment {
        &self.segments[index].0
    }

    fn sum_at(&self, position: usize) -> Sum {
        match position.checked_sub(1) {
            Some(last) => self.segments[last].1,
            None => Sum::default(),
        }
    }
}

/// A range of one strip, as it lies in a request. It is never empty.
#[derive(Clone, Debug)]
struct Run {
    strip: Arc<Strip>,
    range: Range<usize>,
    /// The request up to this run.
    before: Sum,
    path: Option<BodyPath>,
}

impl Run {
    /// The request up to a position within this run.
    fn sum_at(&self, position: usize) -> Sum {
        let taken = position - self.before.segments;
        let from = self.strip.sum_at(self.range.start);
        let to = self.strip.sum_at(self.range.start + taken);
        // The strip's hash at `to` includes its hash at `from`, shifted. That is swapped for the request's own.
        let swap = self.before.key.wrapping_sub(from.key);
        let shift = BASE.wrapping_pow(taken as u32);
        let last_input = if to.last_input > from.segments {
            self.before.segments + to.last_input - from.segments
        } else {
            self.before.last_input
        };
        Sum {
            segments: position,
            weight: self.before.weight + to.weight - from.weight,
            key: swap.wrapping_mul(shift).wrapping_add(to.key),
            last_input,
        }
    }

    fn end(&self) -> usize {
        self.before.segments + self.range.len()
    }

    fn first(&self) -> &Segment {
        self.strip.segment(self.range.start)
    }
}

/// A cache marker, by the position at which the marked prefix ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MarkedAt {
    pub position: usize,
    /// Whether it asks for the longer of the model's two lifetimes.
    pub long: bool,
}

/// A request as one model's cache sees it.
#[derive(Clone, Debug, Default)]
pub struct WeighedRequest {
    runs: Vec<Run>,
    sum: Sum,
    /// In order.
    pub markers: Vec<MarkedAt>,
    /// Turns off the breakpoint that a provider would place by itself.
    pub explicit_only: bool,
    /// Asks for the longer lifetime where no marker says.
    pub long: bool,
    /// Asks for a lifetime that is shorter than the model's usual one.
    pub short: bool,
    /// Asks the server to read nothing from its cache.
    pub skips_cache: bool,
    /// It has a tool that the provider runs itself, such as a web search.
    pub has_server_tool: bool,
    /// The tokens at its start that the provider holds for it, so that they are always read.
    pub stored_tokens: u64,
    /// The tokens after the last segment, which open the model's reply.
    pub reply_tokens: u64,
}

impl WeighedRequest {
    /// `path` is where a logged body had these segments.
    pub fn push(&mut self, strip: &Arc<Strip>, range: Range<usize>, path: Option<BodyPath>) {
        if !range.is_empty() {
            let run = Run {
                strip: strip.clone(),
                range,
                before: self.sum,
                path,
            };
            self.sum = run.sum_at(run.end());
            self.runs.push(run);
        }
    }

    /// Puts a marker on the last segment, unless it has one.
    pub fn mark(&mut self, long: bool) {
        let position = self.len();
        if position > self.markers.last().map_or(0, |marker| marker.position) {
            self.markers.push(MarkedAt { position, long });
        }
    }

    pub fn is_marked(&self, index: usize) -> bool {
        self.markers
            .binary_search_by_key(&(index + 1), |marker| marker.position)
            .is_ok()
    }

    pub fn len(&self) -> usize {
        self.sum.segments
    }

    pub fn total(&self) -> u64 {
        tokens(self.sum.weight) + self.reply_tokens
    }

    pub fn segment(&self, index: usize) -> Option<&Segment> {
        let run = self.run_holding(index)?;
        let within = index - run.before.segments;
        Some(run.strip.segment(run.range.start + within))
    }

    pub fn segments(&self) -> impl Iterator<Item = &Segment> {
        let runs = self.runs.iter();
        runs.flat_map(|run| run.range.clone().map(|index| run.strip.segment(index)))
    }

    /// Each segment as a strip and its index there.
    pub fn strips(&self) -> impl Iterator<Item = (&Arc<Strip>, usize)> {
        let runs = self.runs.iter();
        runs.flat_map(|run| run.range.clone().map(move |index| (&run.strip, index)))
    }

    /// Where a segment is, in words: its path in a logged body, or else its part.
    pub fn place_of(&self, index: usize) -> String {
        match self.run_holding(index) {
            Some(Run {
                path: Some(path), ..
            }) => path.to_string(),
            Some(run) if run.first().kind != SegmentKind::Hidden => run.first().part.to_string(),
            _ => Section::Messages.to_string(),
        }
    }

    /// The parts from first to last, each with the tokens up to its end. A part may come twice in a row.
    pub fn part_ends(&self) -> impl Iterator<Item = (Part, u64)> {
        let runs = self.runs.iter();
        runs.map(|run| (run.first().part, tokens(run.sum_at(run.end()).weight)))
    }

    /// The position at which the section starts, or would.
    pub fn start_of(&self, section: Section) -> usize {
        let earlier = self
            .runs
            .partition_point(|run| run.first().section < section);
        match self.runs.get(earlier) {
            Some(run) => run.before.segments,
            None => self.len(),
        }
    }

    pub fn weight_at(&self, position: usize) -> u64 {
        self.sum_at(position).weight
    }

    pub fn tokens_at(&self, position: usize) -> u64 {
        tokens(self.weight_at(position))
    }

    /// A hash of everything before the position.
    pub fn key_at(&self, position: usize) -> u64 {
        self.sum_at(position).key
    }

    /// The position after the last user's text or tool result up to here.
    pub fn last_input(&self, position: usize) -> Option<usize> {
        Some(self.sum_at(position).last_input).filter(|position| *position > 0)
    }

    /// How many segments the two requests start with in common.
    pub fn shared_segments(&self, other: &WeighedRequest) -> usize {
        // Once two prefixes differ, all longer ones do, so the place can be found by halving.
        let mut alike = 0;
        let mut at_most = self.len().min(other.len());
        while alike < at_most {
            let middle = (alike + at_most).div_ceil(2);
            if self.key_at(middle) == other.key_at(middle) {
                alike = middle;
            } else {
                at_most = middle - 1;
            }
        }
        alike
    }

    fn run_holding(&self, index: usize) -> Option<&Run> {
        let earlier = self.runs.partition_point(|run| run.end() <= index);
        self.runs.get(earlier)
    }

    fn sum_at(&self, position: usize) -> Sum {
        match self.run_holding(position) {
            Some(run) => run.sum_at(position),
            None => self.sum,
        }
    }
}

/// A weight as whole tokens, to the nearest.
pub fn tokens(weight: u64) -> u64 {
    (weight + WEIGHT_OF_TOKEN / 2) / WEIGHT_OF_TOKEN
}

/// Requests sort like words in a dictionary, so the one with the longest prefix in common is always a neighbour.
impl Ord for WeighedRequest {
    fn cmp(&self, other: &Self) -> Ordering {
        let shared = self.shared_segments(other);
        match (self.segment(shared), other.segment(shared)) {
            (Some(ours), Some(theirs)) => ours.order(theirs),
            _ => self.len().cmp(&other.len()),
        }
    }
}

impl PartialOrd for WeighedRequest {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for WeighedRequest {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for WeighedRequest {}
