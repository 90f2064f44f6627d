//! What call files and goldens say in the same way of how a call opens.

use std::path::Path;

use jiff::civil::Date;

use super::located::{Fields, Node};
use crate::base::Problem;
use crate::script::Origin;

pub fn origin(path: &Path, fields: &Fields) -> Origin {
    let state_line = fields
        .get("state")
        .or(fields.get("expect_open"))
        .unwrap_or(fields.owner)
        .line();
    Origin {
        file: Some(path.into()),
        state_line: Some(state_line),
        golden: None,
    }
}

pub fn date(node: Node) -> Result<Date, Problem> {
    node.text()?
        .trim()
        .parse()
        .map_err(|_| node.must_be("a date such as \"2026-03-03\""))
}
