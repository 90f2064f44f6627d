//! The table of what a provider billed beside what was predicted.

use serde::Serialize;

use super::mask::Mask;
use crate::base::words;
use crate::live::median;
use crate::simulate::Answered;

/// A small table, for one request or for all that were answered.
#[derive(Serialize)]
pub struct BilledBesidePredicted {
    requests: usize,
    /// The models that answered.
    answered_by: String,
    /// One of them is not the model that the prediction is for.
    is_other_model: bool,
    /// A label, what was predicted and what was billed.
    rows: Vec<(&'static str, Option<String>, String)>,
}

impl BilledBesidePredicted {
    pub fn new(answered: Answered, mask: &Mask) -> Self {
        let not_given = || "not given".to_owned();
        let cost = answered.cost.billed.unwrap_or("not known".to_owned());
        let mut rows = vec![("Cost", answered.cost.predicted, cost)];
        for (label, figure) in [
            ("Prompt tokens", answered.total),
            ("Read", answered.read),
            ("Written", answered.written),
        ] {
            rows.push((
                label,
                figure.predicted,
                figure.billed.unwrap_or_else(not_given),
            ));
        }
        rows.push((
            "Reply tokens",
            None,
            answered.output.unwrap_or_else(not_given),
        ));
        if let Some(median) = median(answered.first_tokens_ms.iter().copied()) {
            let label = match answered.first_tokens_ms.len() {
                1 => "First word",
                _ => "First word, median",
            };
            rows.push((label, None, format!("{} ms", words::grouped(median))));
        }
        let names = Vec::from_iter(answered.models.iter().map(|name| mask.model_name(name)));
        BilledBesidePredicted {
            requests: answered.requests,
            is_other_model: answered.is_other_model,
            answered_by: words::clip(&names.join(", "), 120),
            rows,
        }
    }
}
