//! Which of several costs is the lowest, and which are too near it to tell apart.

use std::fmt;

/// Token counts are off by about this many percent, so a smaller gap decides nothing.
pub const NEAR_TIE_PERCENT: f64 = 2.0;

/// How a cost stands among others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rank {
    Cheapest,
    /// Dearer than the cheapest by this many percent.
    Tie(f64),
    Dearer(f64),
}

/// The rank of each cost. One that is not known has none.
pub fn rank(costs: &[Option<f64>]) -> Vec<Option<Rank>> {
    let least = costs.iter().flatten().copied().reduce(f64::min);
    let first_of_the_least = costs.iter().position(|cost| *cost == least);
    let rank_of = |(index, cost): (usize, &Option<f64>)| {
        let percent = ((*cost)? / least.filter(|least| *least > 0.0)? - 1.0) * 100.0;
        Some(if Some(index) == first_of_the_least {
            Rank::Cheapest
        } else if percent <= NEAR_TIE_PERCENT {
            Rank::Tie(percent)
        } else {
            Rank::Dearer(percent)
        })
    };
    costs.iter().enumerate().map(rank_of).collect()
}

impl Rank {
    pub fn name(self) -> &'static str {
        match self {
            Rank::Cheapest => "cheapest",
            Rank::Tie(_) => "tie",
            Rank::Dearer(_) => "dearer",
        }
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Rank::Cheapest => out.write_str("cheapest"),
            Rank::Tie(percent) => write!(out, "a tie, +{percent:.1}%"),
            Rank::Dearer(percent) => write!(out, "+{percent:.1}%"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_gap_is_a_tie_and_no_price_has_no_rank() {
        let ranks = rank(&[Some(101.0), None, Some(100.0), Some(100.0), Some(150.0)]);
        let shown: Vec<_> = ranks
            .iter()
            .map(|rank| rank.map(|rank| rank.to_string()).unwrap_or_default())
            .collect();
        assert_eq!(
            shown,
            ["a tie, +1.0%", "", "cheapest", "a tie, +0.0%", "+50.0%"]
        );
    }
}
