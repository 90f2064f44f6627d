//! One value of a form: where it goes in the JSON that the form edits, and how its text is read.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use serde_json::{Value, json};

use super::choices::Choices;
use super::text_box::TextBox;
use crate::agent::call::check_argument;
use crate::files::call_file::spaced;
use crate::files::read::without_position;

/// One labelled line of a form.
pub struct FormField {
    pub(super) label: String,
    hint: String,
    is_required: bool,
    text: TextBox,
    /// The only values that it takes, if there is a list.
    pub(super) choices: Option<Choices>,
    /// The keys, or places in a list, under which its value goes.
    pub path: Vec<Value>,
    /// What the text is read as.
    schema: Value,
    /// Its value when the form opened. If the text is untouched, so is the value.
    original: Option<Value>,
}

impl FormField {
    pub fn text(label: &str, hint: &str) -> FormField {
        FormField::typed(label, hint, json!({"type": "string"}))
    }

    /// With a null schema, it takes text or any JSON.
    pub fn typed(label: &str, hint: &str, schema: Value) -> FormField {
        FormField {
            label: label.to_owned(),
            hint: hint.to_owned(),
            is_required: false,
            text: TextBox::default(),
            choices: None,
            path: vec![json!(label)],
            schema,
            original: None,
        }
    }

    pub fn required(mut self) -> FormField {
        self.is_required = true;
        self
    }

    pub fn among(mut self, values: Option<Vec<Value>>) -> FormField {
        let named = |value: Value| (text_of(&value), value);
        self.choices = values.map(|values| Choices(values.into_iter().map(named).collect()));
        self
    }

    pub fn at(mut self, path: impl IntoIterator<Item = Value>) -> FormField {
        self.path = path.into_iter().collect();
        self
    }

    /// Fills the field from the JSON that the form edits.
    pub fn filled_from(mut self, whole: &Value) -> FormField {
        if let Some(value) = get(whole, &self.path) {
            self.text = TextBox::holding(text_of(value));
            self.original = Some(value.clone());
        }
        self
    }

    pub(super) fn input(&mut self, event: &Event) {
        let choices = self.choices.as_ref();
        match choices.and_then(|choices| choices.text_after(event, self.text.text())) {
            Some(text) => self.text = TextBox::holding(text),
            None => self.text.input(event),
        }
    }

    /// Gives the place of the text cursor.
    pub(super) fn draw(&self, buffer: &mut Buffer, area: Rect) -> Option<Position> {
        let typed = self.text.text();
        if let Some(choices) = &self.choices
            && (typed.is_empty() || choices.chosen(typed).is_some())
        {
            choices.draw(buffer, area, typed);
            return None;
        }
        let optional = if self.is_required { "" } else { "optional: " };
        self.text
            .draw(buffer, area, &format!("{optional}{}", self.hint))
    }

    pub(super) fn still_needs_text(&self) -> bool {
        self.is_required && self.original.is_none() && self.text.text().trim().is_empty()
    }

    /// Puts its value, if it has one, in its place. The error finishes a sentence about the field.
    pub(super) fn put_into(&self, whole: &mut Value) -> Result<(), String> {
        if let Some(value) = self.value()? {
            put(whole, &self.path, value);
        }
        Ok(())
    }

    fn value(&self) -> Result<Option<Value>, String> {
        if let Some(original) = &self.original
            && text_of(original) == self.text.text()
        {
            return Ok(Some(original.clone()));
        }
        let text = self.text.text().trim();
        if text.is_empty() && self.is_required {
            return Err("is needed".to_owned());
        }
        if text.is_empty() {
            return Ok(None);
        }
        if let Some(choices) = &self.choices {
            return choices.value(text).map(Some);
        }
        let value = self.read(text)?;
        check_argument(&self.schema, &value)?;
        Ok(Some(value))
    }

    /// Nobody should have to quote a word, so what is not JSON is text.
    fn read(&self, text: &str) -> Result<Value, String> {
        if self.schema["type"] == "string" {
            return Ok(json!(text));
        }
        let was_text = self.original.as_ref().is_some_and(Value::is_string);
        let lists_texts =
            self.schema["type"] == "array" && self.schema["items"]["type"] == "string";
        match serde_json::from_str(text) {
            // Such as a phone number that was edited.
            Ok(Value::Number(_) | Value::Bool(_)) if was_text => Ok(json!(text)),
            Ok(value) => Ok(value),
            Err(error) if text.starts_with(['{', '[', '"']) => {
                Err(format!("is not valid JSON: {}", without_position(&error)))
            }
            Err(_) if lists_texts => Ok(text.split(',').map(str::trim).collect()),
            Err(_) => Ok(json!(text)),
        }
    }
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => spaced(other),
    }
}

fn get<'v>(whole: &'v Value, path: &[Value]) -> Option<&'v Value> {
    let mut found = whole;
    for key in path {
        found = match key.as_u64() {
            Some(index) => found.get(index as usize)?,
            None => found.get(key.as_str()?)?,
        };
    }
    Some(found)
}

/// A place in a list that is past its end, because fields before it were left empty, is its next place.
fn put(whole: &mut Value, path: &[Value], value: Value) {
    let Some((key, deeper)) = path.split_first() else {
        *whole = value;
        return;
    };
    if let Some(key) = key.as_str() {
        return put(&mut whole[key], deeper, value);
    }
    let mut items = whole.as_array_mut().map(std::mem::take).unwrap_or_default();
    let index = items.len().min(key.as_u64().unwrap_or(0) as usize);
    if index == items.len() {
        items.push(Value::Null);
    }
    put(&mut items[index], deeper, value);
    *whole = items.into();
}
