//! A few named values to type. A bad one keeps the form open, with the reason.

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use ratatui::layout::Position;
use ratatui::text::Span;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::Intent;
use super::text_box::TextBox;
use crate::base::words::{self, cell};
use crate::call::check_argument;
use crate::files::call_file::spaced;
use crate::files::read::without_position;
use crate::tui::theme;
use crate::tui::widgets::{Passage, chrome};

const WIDTH: u16 = 72;

#[derive(Clone)]
pub enum Purpose {
    /// The fields are laid over this JSON, which is then read as a step.
    AddStep(Value),
    EditStep(Value),
    EditOpening,
    SetInPlace,
    SaveAs(Option<Intent>),
    Search,
}

pub struct Field {
    label: String,
    hint: String,
    /// The keys, or places in a list, under which its value goes.
    pub path: Vec<Value>,
    /// What the text is read as.
    schema: Value,
    is_required: bool,
    /// What it held when the form opened. If the text is untouched, so is the value.
    original: Option<(String, Value)>,
    text: TextBox,
}

/// The field at fault, if one is, and the reason.
pub type Refusal = (Option<usize>, String);

pub struct Form {
    title: String,
    pub purpose: Purpose,
    pub fields: Vec<Field>,
    pub about: String,
    current: usize,
    refusal: Option<String>,
}

impl Field {
    pub fn text(label: &str, hint: &str) -> Field {
        Field::typed(label, hint, json!({"type": "string"}))
    }

    pub fn typed(label: &str, hint: &str, schema: Value) -> Field {
        let (label, hint) = (label.to_owned(), hint.to_owned());
        Field {
            path: vec![json!(label)],
            label,
            hint,
            schema,
            is_required: false,
            original: None,
            text: TextBox::default(),
        }
    }

    pub fn required(self) -> Field {
        Field {
            is_required: true,
            ..self
        }
    }

    pub fn at(self, path: impl IntoIterator<Item = Value>) -> Field {
        Field {
            path: path.into_iter().collect(),
            ..self
        }
    }

    /// Fills the field from the JSON that the form edits.
    pub fn filled_from(self, whole: &Value) -> Field {
        let found = self
            .path
            .iter()
            .try_fold(whole, |within, key| match key.as_u64() {
                Some(index) => within.get(index as usize),
                None => within.get(key.as_str()?),
            });
        let Some(value) = found else { return self };
        let text = value.as_str().map_or_else(|| spaced(value), str::to_owned);
        Field {
            text: TextBox::holding(text.clone()),
            original: Some((text, value.clone())),
            ..self
        }
    }

    pub fn value(&self) -> Result<Option<Value>, String> {
        if let Some((_, value)) = self
            .original
            .as_ref()
            .filter(|(text, _)| text == self.text.text())
        {
            return Ok(Some(value.clone()));
        }
        let text = self.text.text().trim();
        if text.is_empty() {
            return if self.is_required {
                Err("is needed".to_owned())
            } else {
                Ok(None)
            };
        }
        let looks_like_json = text.starts_with(['{', '[', '"']);
        let value = match serde_json::from_str(text) {
            _ if self.schema["type"] == "string" => json!(text),
            Ok(Value::Number(_) | Value::Bool(_))
                if self
                    .original
                    .as_ref()
                    .is_some_and(|(_, was)| was.is_string()) =>
            {
                json!(text)
            }
            Ok(value) => value,
            Err(error) if looks_like_json => {
                return Err(format!("is not valid JSON: {}", without_position(&error)));
            }
            Err(_)
                if self.schema["type"] == "array" && self.schema["items"]["type"] == "string" =>
            {
                text.split(',').map(str::trim).collect()
            }
            Err(_) => json!(text),
        };
        check_argument(&self.schema, &value)?;
        match self.schema["enum"].as_array() {
            Some(allowed) if !allowed.contains(&value) => {
                Err(format!("must be one of {}", spaced(allowed)))
            }
            _ => Ok(Some(value)),
        }
    }
}

impl Form {
    pub fn new(title: &str, purpose: Purpose, fields: Vec<Field>) -> Form {
        Form {
            title: title.to_owned(),
            purpose,
            fields,
            about: String::new(),
            current: 0,
            refusal: None,
        }
    }

    /// True when the user submits it.
    pub fn input(&mut self, event: &Event) -> bool {
        let count = self.fields.len();
        let lacks_text = |field: &Field| {
            field.is_required && field.original.is_none() && field.text.text().trim().is_empty()
        };
        match event.as_key_event().map(|key| key.code) {
            Some(KeyCode::Enter) => {
                match (self.current + 1..count).find(|later| lacks_text(&self.fields[*later])) {
                    Some(later) => self.current = later,
                    None => return true,
                }
            }
            Some(KeyCode::Tab | KeyCode::Down) => self.current = (self.current + 1) % count,
            Some(KeyCode::BackTab | KeyCode::Up) => {
                self.current = (self.current + count - 1) % count
            }
            _ => self.fields[self.current].text.input(event),
        }
        false
    }

    /// Lays each field's value over the JSON.
    pub fn laid_over(&self, mut whole: Value) -> Result<Value, Refusal> {
        for (index, field) in self.fields.iter().enumerate() {
            let value = field.value().map_err(|why| {
                (
                    Some(index),
                    format!("`{}` {why}", words::clip(&field.label, 30)),
                )
            })?;
            if let Some(value) = value {
                put(&mut whole, &field.path, value);
            }
        }
        Ok(whole)
    }

    pub fn refuse(&mut self, (field, reason): Refusal) {
        (self.current, self.refusal) = (field.unwrap_or(self.current), Some(reason));
    }

    pub fn draw(&self, buffer: &mut Buffer) -> Option<Position> {
        let width = WIDTH.min(buffer.area.width.saturating_sub(4));
        let about: Vec<_> = (!self.about.is_empty())
            .then(|| Passage::new(&*self.about, theme::FAINT))
            .into_iter()
            .collect();
        let refusal: Vec<_> = self
            .refusal
            .iter()
            .map(|reason| Passage::new(&**reason, theme::ERROR).after("✗ ", theme::ERROR))
            .collect();
        let (above, below) = (
            chrome::prose_rows(&about, width, 3),
            chrome::prose_rows(&refusal, width, 3).max(1),
        );
        let mut area = chrome::dialog(
            buffer,
            &self.title,
            "",
            width,
            (above + below + 1).saturating_add(self.fields.len() as u16),
        );
        chrome::prose(buffer, chrome::take_top(&mut area, above), &about);
        let mut hints = vec![("Enter".to_owned(), "done"), ("Esc".to_owned(), "cancel")];
        hints.extend((self.fields.len() > 1).then(|| ("Tab".to_owned(), "next field")));
        chrome::row(
            buffer,
            chrome::take_bottom(&mut area, 1),
            Vec::new(),
            chrome::hint_spans(&hints),
        );
        chrome::prose(buffer, chrome::take_bottom(&mut area, below), &refusal);

        let label_width = self
            .fields
            .iter()
            .map(|field| field.label.width())
            .max()
            .unwrap_or(0)
            .min(22)
            + 2;
        let first = (self.current + 1).saturating_sub(area.height.into());
        let mut cursor = None;
        for ((index, field), mut row) in self.fields.iter().enumerate().skip(first).zip(area.rows())
        {
            let style = if index == self.current {
                theme::FOCUS
            } else {
                theme::PLAIN
            };
            let label = chrome::take_left(&mut row, label_width as u16);
            chrome::row(
                buffer,
                label,
                vec![Span::styled(cell(&field.label, label_width - 2), style)],
                Vec::new(),
            );
            let hint = format!(
                "{}{}",
                if field.is_required { "" } else { "optional: " },
                field.hint
            );
            cursor = field
                .text
                .draw(buffer, row, &hint)
                .filter(|_| index == self.current)
                .or(cursor);
        }
        cursor
    }
}

/// A place in a list that is past its end, because fields before it were left empty, is its next place.
fn put(whole: &mut Value, path: &[Value], value: Value) {
    let Some((key, deeper)) = path.split_first() else {
        return *whole = value;
    };
    if let Some(key) = key.as_str() {
        return put(&mut whole[key], deeper, value);
    }
    let mut items = whole.as_array_mut().map(std::mem::take).unwrap_or_default();
    let index = items.len().min(key.as_u64().unwrap_or(0) as usize);
    items.extend((index == items.len()).then_some(Value::Null));
    put(&mut items[index], deeper, value);
    *whole = items.into();
}
