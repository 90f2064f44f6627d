//! What the user decides of a live request.

use std::time::Duration;

use crate::base::limits;

/// What the flags say of where to ask, and for how much.
#[derive(Clone, Debug, PartialEq)]
pub struct ClientOptions {
    pub base_url: Option<String>,
    /// The user has named the API, and so the variable for its key.
    pub is_api_named: bool,
    /// In dollars.
    pub budget: f64,
    /// For models with no listed price.
    pub max_requests: usize,
    pub stall: Duration,
}

impl Default for ClientOptions {
    fn default() -> ClientOptions {
        ClientOptions {
            base_url: None,
            is_api_named: false,
            budget: limits::BUDGET_DOLLARS,
            max_requests: limits::UNPRICED_REQUESTS,
            stall: Duration::from_secs_f64(limits::STALL_SECONDS),
        }
    }
}
