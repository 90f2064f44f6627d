//! How many calls a month has, and so how near they come to each other.
//!
//! A call is cheaper when an earlier one has left the static region cached, and how often that is
//! so depends on how many calls there are.

use super::Model;

pub const DAYS_A_MONTH: f64 = 30.0;

/// What 1,000 calls cost, if one costs this. One call costs too little to compare by eye.
pub fn per_1000(cost: f64) -> f64 {
    cost * 1000.0
}

/// An agent's traffic: calls a month, and hours a day.
#[derive(Clone, Copy, Debug)]
pub struct Volume {
    pub calls_a_month: u64,
    /// The hours of each day in which the calls come.
    pub hours_a_day: f64,
}

impl Volume {
    pub const USUAL: Volume = Volume {
        calls_a_month: 10_000,
        hours_a_day: 24.0,
    };
    pub const MOST_CALLS: u64 = 1_000_000_000;

    /// The share of calls that come within the cache's lifetime of the one before.
    pub fn warm_share(&self, model: &Model) -> f64 {
        let calls_a_second = self.calls_a_month as f64 / (DAYS_A_MONTH * self.hours_a_day * 3600.0);
        // When calls come at random, the gaps between them are exponentially distributed.
        1.0 - (-calls_a_second * model.lifetime).exp()
    }
}
