//! Writes a call for diffs: a step on each line, or a key on each line where the step is long.

use std::io;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::VERSION;
use crate::script::Script;

/// The most characters of a step on one line, which leaves its indent and comma inside 120 columns.
const WIDEST_STEP: usize = 115;

impl Script {
    pub fn to_json(&self) -> String {
        let mut lines = vec![format!("  \"version\": {VERSION}")];
        lines.extend(members(&self.opening, "  "));
        let steps: Vec<_> = self
            .steps
            .iter()
            .map(|step| format!("\n    {}", laid_out(step, "    ")))
            .collect();
        lines.push(format!(
            "  \"steps\": [{}{}]",
            steps.join(","),
            if steps.is_empty() { "" } else { "\n  " }
        ));
        format!("{{\n{}\n}}\n", lines.join(",\n"))
    }
}

/// A step on one line if it fits, and else with a key on each line. The first line has no indent.
pub fn laid_out(step: &impl Serialize, indent: &str) -> String {
    let line = spaced(step);
    let members = members(step, &format!("{indent}  "));
    if line.chars().count() <= WIDEST_STEP || members.len() <= 1 {
        return line;
    }
    format!("{{\n{}\n{indent}}}", members.join(",\n"))
}

fn members(object: &impl Serialize, indent: &str) -> Vec<String> {
    let object = serde_json::to_value(object).unwrap_or_default();
    object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| format!("{indent}{}: {}", spaced(key), spaced(value)))
        .collect()
}

/// JSON on one line, with a space after each comma and colon.
pub fn spaced(value: &impl Serialize) -> String {
    let mut json = Vec::new();
    let _ = value.serialize(&mut Serializer::with_formatter(&mut json, Spaced));
    String::from_utf8(json).unwrap_or_default()
}

struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        first: bool,
    ) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
