//! Writes a call with one step on each line, so that a change to a step is a change to a line.

use std::io;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::{Script, VERSION};

impl Script {
    pub fn to_json(&self) -> String {
        let mut lines = vec![format!("  \"version\": {VERSION}")];
        let opening = serde_json::to_value(&self.opening).unwrap_or_default();
        lines.extend(
            opening.as_object().into_iter().flatten().map(|(key, value)| format!("  \"{key}\": {}", spaced(value))),
        );
        let steps: Vec<_> = self.steps.iter().map(|step| format!("\n    {}", spaced(step))).collect();
        lines.push(format!("  \"steps\": [{}{}]", steps.join(","), if steps.is_empty() { "" } else { "\n  " }));
        format!("{{\n{}\n}}\n", lines.join(",\n"))
    }
}

/// JSON on one line, with a space after each comma and colon.
pub fn spaced(value: &impl Serialize) -> String {
    let mut json = Vec::new();
    let _ = value.serialize(&mut Serializer::with_formatter(&mut json, Spaced));
    String::from_utf8(json).unwrap_or_default()
}

struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + io::Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + io::Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
