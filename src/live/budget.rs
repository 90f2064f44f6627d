//! What has been spent, and whether another request may start. One budget serves every thread of a command.

use std::fmt;
use std::sync::Mutex;

use crate::api::Usage;
use crate::base::{Problem, Rule, lock, words};
use crate::billing::{Model, dollars};

/// The limits on what a command may spend, and what it has spent.
pub struct Budget {
    most_dollars: f64,
    /// Dollars cannot bound a model that has no price, or only the one that a project gives it.
    most_unlisted_requests: usize,
    spent: Mutex<Spent>,
}

/// What a command has spent so far. It is shown as `$0.0123 in 4 requests`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    pub dollars: f64,
    pub requests: usize,
    /// Those that went to a model with no price.
    pub unpriced_requests: usize,
    /// Those, and the ones to a model that only the project prices.
    unlisted_requests: usize,
    /// Some reply came with no usage, so its cost was guessed from its size.
    pub is_estimate: bool,
}

impl Budget {
    pub fn new(most_dollars: f64, most_unlisted_requests: usize) -> Budget {
        Budget {
            most_dollars,
            most_unlisted_requests,
            spent: Mutex::default(),
        }
    }

    pub fn spent(&self) -> Spent {
        *lock(&self.spent)
    }

    /// What to tell the user before starting, if dollars cannot bound this model.
    pub fn notice(&self, model: &Model) -> Option<String> {
        let name = words::clip(&model.name, 60);
        if !has_price(model.built_in()) {
            let why = if has_price(model) {
                "has only the project's price, which --budget cannot rely on"
            } else {
                "has no price, so --budget cannot count it"
            };
            let most = words::counted(self.most_unlisted_requests, "request");
            return Some(format!(
                "`{name}` {why}; at most {most} will be sent (--max-requests)"
            ));
        }
        let typical = Usage {
            total: Some(1000),
            output: Some(100),
            ..Usage::default()
        };
        (model.recorded_cost(&typical) < model.built_in().recorded_cost(&typical)).then(|| {
            format!(
                "the project prices `{name}` below its listed price, which is what --budget counts"
            )
        })
    }

    /// Counts a request that is about to start, or refuses it.
    pub fn admit(&self, model: &Model) -> Result<(), Problem> {
        let mut spent = lock(&self.spent);
        let is_priced = has_price(model) || has_price(model.built_in());
        let costs_something = is_priced || spent.dollars > 0.0;
        if costs_something && spent.dollars >= self.most_dollars {
            let (used, budget) = (dollars(spent.dollars), dollars(self.most_dollars));
            let message = format!("{used} has been spent, which reaches the budget of {budget}");
            return Err(Problem::new(Rule::OverBudget, message).hint("raise it with --budget"));
        }
        if !has_price(model.built_in()) {
            if spent.unlisted_requests >= self.most_unlisted_requests {
                let sent = words::counted(spent.unlisted_requests, "request");
                let price = if is_priced { "listed price" } else { "price" };
                let message =
                    format!("the budget of {sent} for a model with no {price} is used up");
                return Err(
                    Problem::new(Rule::OverBudget, message).hint("raise it with --max-requests")
                );
            }
            spent.unlisted_requests += 1;
        }
        spent.unpriced_requests += usize::from(!is_priced);
        spent.requests += 1;
        Ok(())
    }

    /// `guessed` has every count. A project can raise the listed price, and cannot lower it.
    pub fn charge(&self, model: &Model, recorded: &Usage, guessed: &Usage) {
        let cost = |usage| {
            let costs = [model, model.built_in()].map(|model| model.recorded_cost(usage));
            costs.into_iter().flatten().reduce(f64::max)
        };
        let (recorded, guessed) = (cost(recorded), cost(guessed));
        let mut spent = lock(&self.spent);
        spent.dollars += recorded.or(guessed).unwrap_or(0.0);
        spent.is_estimate |= recorded.is_none() && guessed.is_some();
    }
}

/// A price of 0 would never reach a budget, so it counts as none.
fn has_price(model: &Model) -> bool {
    model
        .prices
        .per_output_token(0)
        .is_some_and(|price| price > 0.0)
}

impl Spent {
    /// `None` if a model had no price.
    pub fn dollars_if_known(&self) -> Option<f64> {
        (self.unpriced_requests == 0).then_some(self.dollars)
    }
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
