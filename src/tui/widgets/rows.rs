//! A list of passages as wrapped rows. A row is found by walking from another, so only those nearby are ever wrapped.

use super::passage::Passage;

/// No window is taller than this, so a long passage is never wrapped far past the row that is asked for.
const TALLEST: usize = 300;

/// A list that is made on demand: how many passages it has, and how to make the one at an index.
pub struct Passages<'p, 't>(pub usize, pub &'p dyn Fn(usize) -> Passage<'t>);

/// One row of a wrapped list. An earlier row compares as less.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub passage: usize,
    /// How many rows of its passage come before it.
    pub offset: usize,
}

/// The passages as rows of one width.
pub struct Rows<'p, 't> {
    pub passage_count: usize,
    pub passage: &'p dyn Fn(usize) -> Passage<'t>,
    width: u16,
}

impl<'p, 't> Passages<'p, 't> {
    pub fn wrapped(&self, width: u16) -> Rows<'p, 't> {
        let Passages(passage_count, passage) = *self;
        Rows {
            passage_count,
            passage,
            width,
        }
    }

    /// How many rows they take, counting no further than `most`.
    pub fn rows_needed(&self, width: u16, most: u16) -> u16 {
        self.wrapped(width).count_from(Row::FIRST, most.into()) as u16
    }
}

impl Row {
    pub const FIRST: Row = Row::first_of(0);

    pub const fn first_of(passage: usize) -> Row {
        Row { passage, offset: 0 }
    }
}

impl Rows<'_, '_> {
    /// The last row of a passage, or of as much of it as fits in `height`.
    pub fn last_of(&self, passage: usize, height: usize) -> Row {
        let wrapped = (self.passage)(passage);
        let offset = wrapped.rows(self.width).take(height.max(1)).count() - 1;
        Row { passage, offset }
    }

    /// How many rows there are from `start` on, counting no further than `most`.
    pub fn count_from(&self, start: Row, most: usize) -> usize {
        self.walk_from(start).take(most).count()
    }

    /// The row that is `distance` below `start`, or else the last.
    pub fn below(&self, start: Row, distance: usize) -> Row {
        let reached = self.walk_from(start).take(distance + 1).last();
        reached.unwrap_or(start)
    }

    /// The row that is `distance` above `start`, or else the first.
    pub fn above(&self, start: Row, mut distance: usize) -> Row {
        let mut row = start;
        while distance > row.offset && row.passage > 0 {
            distance -= row.offset + 1;
            row = self.last_of(row.passage - 1, usize::MAX);
        }
        row.offset = row.offset.saturating_sub(distance);
        row
    }

    /// The top of a window that ends with the last row.
    pub fn last_page(&self, height: usize) -> Row {
        self.above(Row::first_of(self.passage_count), height)
    }

    fn walk_from(&self, start: Row) -> impl Iterator<Item = Row> {
        (start.passage..self.passage_count).flat_map(move |passage| {
            let first = if passage == start.passage {
                start.offset
            } else {
                0
            };
            let last = self.last_of(passage, first.saturating_add(TALLEST));
            (first..=last.offset).map(move |offset| Row { passage, offset })
        })
    }
}
