//! What has been spent, and whether another request may start. One budget serves every thread of a command.

use std::fmt;
use std::sync::Mutex;

use crate::base::{Problem, Rule, lock, words};
use crate::billing::{Model, dollars};

pub struct Budget {
    most_dollars: f64,
    /// Dollars cannot bound a model that has no price.
    most_unpriced_requests: usize,
    spent: Mutex<Spent>,
}

/// It is shown as `$0.0123 in 4 requests`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    pub dollars: f64,
    pub requests: usize,
    /// Those that went to a model with no price.
    pub unpriced_requests: usize,
    /// Some reply came with no usage, so its cost was guessed from its size.
    pub is_estimate: bool,
}

impl Budget {
    pub fn new(most_dollars: f64, most_unpriced_requests: usize) -> Budget {
        Budget {
            most_dollars,
            most_unpriced_requests,
            spent: Mutex::default(),
        }
    }

    pub fn spent(&self) -> Spent {
        *lock(&self.spent)
    }

    /// What to tell the user before starting, if dollars cannot bound this model.
    pub fn notice(&self, model: &Model) -> Option<String> {
        (!is_priced(model)).then(|| {
            format!(
                "`{}` has no price, so --budget cannot count it; at most {} will be sent (--max-requests)",
                words::clip(&model.name, 60),
                words::counted(self.most_unpriced_requests, "request")
            )
        })
    }

    /// Counts a request that is about to start, or refuses it.
    pub fn admit(&self, model: &Model) -> Result<(), Problem> {
        let mut spent = lock(&self.spent);
        let costs_something = is_priced(model) || spent.dollars > 0.0;
        if costs_something && spent.dollars >= self.most_dollars {
            let (used, budget) = (dollars(spent.dollars), dollars(self.most_dollars));
            let message = format!("{used} has been spent, which reaches the budget of {budget}");
            return Err(Problem::new(Rule::OverBudget, message).hint("raise it with --budget"));
        }
        if !is_priced(model) {
            if spent.unpriced_requests >= self.most_unpriced_requests {
                let sent = words::counted(spent.unpriced_requests, "request");
                let message = format!("the budget of {sent} for a model with no price is used up");
                return Err(
                    Problem::new(Rule::OverBudget, message).hint("raise it with --max-requests")
                );
            }
            spent.unpriced_requests += 1;
        }
        spent.requests += 1;
        Ok(())
    }

    pub fn charge(&self, recorded: Option<f64>, guessed: Option<f64>) {
        let mut spent = lock(&self.spent);
        spent.dollars += recorded.or(guessed).unwrap_or(0.0);
        spent.is_estimate |= recorded.is_none() && guessed.is_some();
    }
}

/// A price of 0 would never reach a budget, so it counts as none.
fn is_priced(model: &Model) -> bool {
    model
        .prices
        .per_output_token(0)
        .is_some_and(|price| price > 0.0)
}

impl fmt::Display for Spent {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let requests = words::counted(self.requests, "request");
        if self.unpriced_requests > 0 && self.dollars == 0.0 {
            return write!(out, "{requests}, no price");
        }
        let qualifier = match (self.unpriced_requests > 0, self.is_estimate) {
            (true, _) => "at least ",
            (false, true) => "≈",
            (false, false) => "",
        };
        write!(out, "{qualifier}{} in {requests}", dollars(self.dollars))
    }
}
