//! A request as a cache sees it: a row of pieces, some of them marked.
//!
//! The pieces lie in strips that many requests share, and a strip carries running sums. So the tokens and the hash of
//! any prefix take no longer to find after ten thousand steps than after ten. A position is a count of pieces.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use super::Part;
use super::piece::{Piece, Section, WEIGHT_OF_TOKEN};

/// The base of the rolling hash: any large odd number does.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// What a row of pieces comes to.
#[derive(Clone, Copy, Debug, Default)]
struct Sum {
    pieces: usize,
    weight: u64,
    key: u64,
    /// The position after its last input, or 0.
    last_input: usize,
}

/// Pieces of one part and one section, in order.
#[derive(Debug)]
pub struct Strip {
    pieces: Vec<Piece>,
    /// One for each position, so one more than there are pieces.
    sums: Vec<Sum>,
}

impl Strip {
    pub fn of(pieces: Vec<Piece>) -> Arc<Strip> {
        let mut sums = Vec::with_capacity(pieces.len() + 1);
        let mut sum = Sum::default();
        sums.push(sum);
        for piece in &pieces {
            sum.pieces += 1;
            sum.weight += piece.weight;
            sum.key = sum.key.wrapping_mul(BASE).wrapping_add(piece.fingerprint);
            sum.last_input = if piece.is_input() {
                sum.pieces
            } else {
                sum.last_input
            };
            sums.push(sum);
        }
        Arc::new(Strip { pieces, sums })
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }
}

#[derive(Clone, Debug)]
struct Run {
    strip: Arc<Strip>,
    range: Range<usize>,
    before: Sum,
}

impl Run {
    /// The request up to a position within this run.
    fn sum_at(&self, position: usize) -> Sum {
        let taken = position - self.before.pieces;
        let (from, to) = (
            self.strip.sums[self.range.start],
            self.strip.sums[self.range.start + taken],
        );
        Sum {
            pieces: position,
            weight: self.before.weight + to.weight - from.weight,
            key: self
                .before
                .key
                .wrapping_sub(from.key)
                .wrapping_mul(BASE.wrapping_pow(taken as u32))
                .wrapping_add(to.key),
            last_input: match to.last_input > from.pieces {
                true => self.before.pieces + to.last_input - from.pieces,
                false => self.before.last_input,
            },
        }
    }

    fn end(&self) -> usize {
        self.before.pieces + self.range.len()
    }

    fn pieces_from(&self, position: usize) -> &[Piece] {
        &self.strip.pieces[self.range.start + position - self.before.pieces..self.range.end]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    pub position: usize,
    /// Whether it asks for the longer of the model's two lifetimes.
    pub long: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    runs: Vec<Run>,
    sum: Sum,
    /// In order.
    pub markers: Vec<Marker>,
    /// Turns off the breakpoint that a provider would place by itself.
    pub explicit_only: bool,
    /// Asks for the longer lifetime where no marker says.
    pub long: bool,
    /// The tokens after the last piece, which open the model's reply.
    pub reply_tokens: u64,
}

impl Request {
    pub fn push(&mut self, strip: &Arc<Strip>) {
        self.push_range(strip, 0..strip.pieces.len());
    }

    pub fn push_range(&mut self, strip: &Arc<Strip>, range: Range<usize>) {
        if !range.is_empty() {
            let run = Run {
                strip: strip.clone(),
                range,
                before: self.sum,
            };
            self.sum = run.sum_at(run.end());
            self.runs.push(run);
        }
    }

    /// Puts a marker on the last piece, unless it has one.
    pub fn mark(&mut self, long: bool) {
        if self.len() > self.markers.last().map_or(0, |marker| marker.position) {
            self.markers.push(Marker {
                position: self.len(),
                long,
            });
        }
    }

    pub fn is_marked(&self, index: usize) -> bool {
        self.markers
            .binary_search_by_key(&(index + 1), |marker| marker.position)
            .is_ok()
    }

    pub fn len(&self) -> usize {
        self.sum.pieces
    }

    pub fn total(&self) -> u64 {
        tokens(self.sum.weight) + self.reply_tokens
    }

    pub fn piece(&self, index: usize) -> Option<&Piece> {
        self.run_holding(index)?.pieces_from(index).first()
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.runs
            .iter()
            .flat_map(|run| &run.strip.pieces[run.range.clone()])
    }

    /// Each stretch's part, with the tokens up to its end.
    pub fn stretches(&self) -> impl Iterator<Item = (Part, u64)> {
        self.runs.iter().map(|run| {
            (
                run.strip.pieces[run.range.start].part,
                tokens(run.sum_at(run.end()).weight),
            )
        })
    }

    /// The position at which the section starts, or would.
    pub fn start_of(&self, section: Section) -> usize {
        let earlier = self
            .runs
            .partition_point(|run| run.strip.pieces[run.range.start].section < section);
        self.runs
            .get(earlier)
            .map_or(self.len(), |run| run.before.pieces)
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

    /// How many pieces the two requests start with in common.
    pub fn shared_pieces(&self, other: &Request) -> usize {
        let (mut our_runs, mut their_runs) =
            (self.runs.iter().peekable(), other.runs.iter().peekable());
        let mut position = 0;
        while let (Some(our_run), Some(their_run)) = (our_runs.peek(), their_runs.peek()) {
            let (ours, theirs) = (
                our_run.pieces_from(position),
                their_run.pieces_from(position),
            );
            let overlap = ours.len().min(theirs.len());
            let alike = match std::ptr::eq(ours.as_ptr(), theirs.as_ptr()) {
                true => overlap,
                false => ours
                    .iter()
                    .zip(theirs)
                    .take_while(|(a, b)| a.fingerprint == b.fingerprint)
                    .count(),
            };
            position += alike;
            if alike < overlap {
                break;
            }
            our_runs.next_if(|run| run.end() == position);
            their_runs.next_if(|run| run.end() == position);
        }
        position
    }

    fn run_holding(&self, index: usize) -> Option<&Run> {
        self.runs
            .get(self.runs.partition_point(|run| run.end() <= index))
    }

    fn sum_at(&self, position: usize) -> Sum {
        self.run_holding(position)
            .map_or(self.sum, |run| run.sum_at(position))
    }
}

pub fn tokens(weight: u64) -> u64 {
    (weight + WEIGHT_OF_TOKEN / 2) / WEIGHT_OF_TOKEN
}

/// Requests sort like words in a dictionary, so the one with the longest prefix in common is always a neighbour.
impl Ord for Request {
    fn cmp(&self, other: &Self) -> Ordering {
        let shared = self.shared_pieces(other);
        match (self.piece(shared), other.piece(shared)) {
            (Some(ours), Some(theirs)) => ours.order(theirs),
            _ => self.len().cmp(&other.len()),
        }
    }
}

impl PartialOrd for Request {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Request {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Request {}
