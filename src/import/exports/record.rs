//! A part of an export's JSON that knows its line, and is parsed only when it is needed.

use std::collections::HashMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::files::read::{Lines, without_position};

/// An export's text.
pub struct Document<'t> {
    text: &'t str,
    lines: Lines,
}

/// One JSON value of a document, or a line that should have been one.
#[derive(Clone, Copy)]
pub struct Record<'d> {
    document: &'d Document<'d>,
    text: &'d str,
}

impl<'t> Document<'t> {
    pub fn new(text: &'t str) -> Document<'t> {
        let lines = Lines::of(text);
        Document { text, lines }
    }

    /// Its values, one after another. Where that fails, each line is one, so that a bad line costs only itself.
    pub fn records(&self) -> Vec<Record<'_>> {
        let record = |text| Record {
            document: self,
            text,
        };
        let values = serde_json::Deserializer::from_str(self.text).into_iter::<&RawValue>();
        match values.collect::<Result<Vec<_>, _>>() {
            Ok(values) => values
                .into_iter()
                .map(|value| record(value.get()))
                .collect(),
            Err(_) => {
                let lines = self.text.lines();
                // The lines of an indented document are no records, though one of them may look like one.
                let is_indented = self
                    .text
                    .lines()
                    .any(|line| line.starts_with([' ', '\t']) && !line.trim().is_empty());
                lines
                    .filter(|line| !is_indented && !line.trim().is_empty())
                    .map(record)
                    .collect()
            }
        }
    }
}

impl<'d> Record<'d> {
    pub fn line(self) -> u32 {
        let offset = self.text.as_ptr().addr() - self.document.text.as_ptr().addr();
        self.document.lines.line_at(offset)
    }

    /// The error quotes nothing of the record.
    pub fn value(self) -> Result<Value, String> {
        serde_json::from_str(self.text)
            .map_err(|error| format!("this record is not JSON ({})", without_position(&error)))
    }

    pub fn items(self) -> Option<Vec<Record<'d>>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.text).ok()?;
        Some(items.into_iter().map(|item| self.part(item)).collect())
    }

    /// Empty for what is no object.
    pub fn fields(self) -> HashMap<String, Record<'d>> {
        let fields: HashMap<String, &RawValue> =
            serde_json::from_str(self.text).unwrap_or_default();
        let fields = fields.into_iter();
        fields.map(|(key, value)| (key, self.part(value))).collect()
    }

    pub fn field(self, key: &str) -> Option<Record<'d>> {
        self.fields().remove(key)
    }

    /// Null if it is not there.
    pub fn value_of(self, key: &str) -> Value {
        let value = self.field(key).and_then(|field| field.value().ok());
        value.unwrap_or_default()
    }

    fn part(self, value: &'d RawValue) -> Record<'d> {
        Record {
            text: value.get(),
            ..self
        }
    }
}
