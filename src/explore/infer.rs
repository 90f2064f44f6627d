//! Works out a field's shape: from its declared type as far as that goes, and then from the clues.

use serde_json::{Value, json};

use super::clues::{Clues, NameUse, TypeHint, items_of, keep};
use super::examples;
use super::numbers::{is_in_bounds, lengths_near, neighbours};
use super::shape::{Member, Scalar, Shape};

/// A type may hold itself, so a shape stops at this depth, and at this many parts in all.
const DEEPEST: usize = 5;
const MOST_PARTS: usize = 200;
const PARTS_OF_A_DATE: [&str; 6] = ["year", "month", "day", "hour", "min", "minute"];

/// Builds the shape of one field.
pub struct Inference<'a> {
    clues: &'a Clues,
    /// The field's whole schema, which holds what a `$ref` points to.
    root: &'a Value,
    parts: usize,
    /// Some part has no declared type, so a value may be one that the author never meant.
    pub has_guessed: bool,
}

impl<'a> Inference<'a> {
    pub fn new(clues: &'a Clues, root: &'a Value) -> Self {
        Inference {
            clues,
            root,
            parts: 0,
            has_guessed: false,
        }
    }

    /// `None` if JSON can hold no value of the type, as with a JavaScript `Date`.
    pub fn shape(&mut self, name: &str, schema: &Value, depth: usize) -> Option<Shape> {
        self.parts += 1;
        if depth > 2 * DEEPEST || self.parts > MOST_PARTS || schema.get("not").is_some() {
            return None;
        }
        if let Some(pointer) = schema["$ref"].as_str() {
            return self.shape(
                name,
                self.root.pointer(pointer.strip_prefix('#')?)?,
                depth + 1,
            );
        }
        if let Some(options) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            return self.options(name, options, depth).map(Shape::OneOf);
        }
        if let Some(only) = schema.get("const") {
            return Some(Shape::choice(name, vec![only.clone()]));
        }
        if let Some(values) = schema["enum"]
            .as_array()
            .filter(|values| !values.is_empty())
        {
            return Some(Shape::choice(name, values.clone()));
        }
        let usage = self.clues.usage(name);
        match schema["type"].as_str() {
            Some("null") => Some(Shape::choice(name, vec![Value::Null])),
            Some("boolean") => Some(flag(name)),
            Some("string") => Some(self.text(name, schema, &usage)),
            Some("number" | "integer") => self.number(name, schema, &usage),
            Some("array") if depth <= DEEPEST => Some(self.list(name, schema, &usage, depth)),
            Some("object") if depth <= DEEPEST => Some(self.object(name, schema, &usage, depth)),
            Some(_) => None,
            None => self.guess(name, &usage, depth),
        }
    }

    fn options(&mut self, name: &str, options: &[Value], depth: usize) -> Option<Vec<Shape>> {
        let mut shapes: Vec<Shape> = options
            .iter()
            .filter_map(|option| self.shape(name, option, depth + 1))
            .collect();
        shapes.sort_by_key(|shape| shape.example().is_null());
        (!shapes.is_empty()).then_some(shapes)
    }

    fn guess(&mut self, name: &str, usage: &NameUse, depth: usize) -> Option<Shape> {
        self.has_guessed = true;
        let known = || {
            usage
                .seen
                .iter()
                .chain(&usage.constants)
                .chain(&usage.inherited)
        };
        // A variable that holds a date in one place may hold an object in another.
        let mut members = usage.members.iter();
        let has_only_parts_of_a_date = members.all(|member| PARTS_OF_A_DATE.contains(&&**member));
        let kinds: &[&str] = match usage.hint {
            Some(TypeHint::Date) if has_only_parts_of_a_date => return Some(self.date(name)),
            Some(TypeHint::Text) => &["string"],
            // A text has a length too.
            Some(TypeHint::List) if known().any(Value::is_string) => &["array", "string"],
            Some(TypeHint::List) => &["array"],
            _ if !usage.members.is_empty() => &["object"],
            Some(TypeHint::Number) => &["integer"],
            None | Some(TypeHint::Date) => match known().next() {
                Some(Value::Number(_)) => &["integer", "string"],
                Some(Value::Bool(_)) => &["boolean"],
                Some(_) => &["string", "array"],
                None if examples::sounds_like_a_flag(name) => &["boolean"],
                None if examples::number_by_name(name).is_some() => &["integer", "string"],
                None => &["string", "integer", "boolean"],
            },
        };
        let options: Vec<Value> = kinds.iter().map(|kind| json!({ "type": kind })).collect();
        self.options(name, &options, depth).map(Shape::Guess)
    }

    fn text(&self, name: &str, schema: &Value, usage: &NameUse) -> Shape {
        if let Some(format) = schema["format"].as_str() {
            return self.formatted_text(name, format);
        }
        let mut likely = Vec::from_iter(examples::text_by_name(name));
        let known = usage.seen.iter().chain(&usage.constants);
        known
            .filter(|value| value.as_str().is_some_and(|text| !text.is_empty()))
            .for_each(|value| keep(&mut likely, value));
        // A stage is one of the names that the code uses, even where its type is any text.
        if name == "stage" && !likely.is_empty() {
            return Shape::choice(name, likely);
        }
        keep(&mut likely, &examples::any_text(name));
        keep(&mut likely, &json!(""));
        for length in lengths_near(&usage.lengths) {
            let digits: String = "1234567890".chars().cycle().take(length).collect();
            keep(&mut likely, &digits.into());
        }
        let mut unlikely = vec![json!(examples::DATE)];
        unlikely.extend(
            self.clues
                .constants
                .iter()
                .filter(|value| value.is_string())
                .cloned(),
        );
        open_scalar(name, likely, unlikely)
    }

    /// A `typed` step makes a date or a time of the text. One with the hour serves for both.
    fn date(&self, name: &str) -> Shape {
        let is_a_day = examples::text_by_name(name).is_some_and(|text| text == examples::DATE);
        let mut formats = ["date-time", "date"];
        if is_a_day {
            formats.reverse();
        }
        Shape::Guess(
            formats
                .map(|format| self.formatted_text(name, format))
                .into(),
        )
    }

    /// Any other text would be outside the type, so only those that are known to fit are tried.
    fn formatted_text(&self, name: &str, format: &str) -> Shape {
        let example = match format {
            "date" => examples::DATE,
            "date-time" => examples::DATE_AND_TIME,
            "time" => examples::TIME,
            "duration" => "PT30M",
            "uuid" => "00000000-0000-4000-8000-000000000001",
            "email" => "ana@example.com",
            _ => "https://example.com/page",
        };
        let mut values = vec![json!(example)];
        if format == "date" {
            values.extend(examples::dates(&self.clues.constants));
        }
        Shape::choice(name, values)
    }

    fn number(&self, name: &str, schema: &Value, usage: &NameUse) -> Option<Shape> {
        let mut likely = Vec::new();
        let plain = [
            examples::number_by_name(name).unwrap_or(json!(2)),
            json!(1),
            json!(0),
        ];
        let seen = usage
            .seen
            .iter()
            .filter(|value| value.is_number() && **value != 0)
            .cloned();
        let near = usage
            .constants
            .iter()
            .chain(&usage.inherited)
            .flat_map(neighbours);
        seen.take(3)
            .chain(plain)
            .chain(near)
            .for_each(|value| keep(&mut likely, &value));
        let mut unlikely = vec![json!(1000)];
        self.clues
            .constants
            .iter()
            .flat_map(neighbours)
            .for_each(|value| keep(&mut unlikely, &value));

        for values in [&mut likely, &mut unlikely] {
            values.retain(|value| is_in_bounds(value, schema));
        }
        if likely.is_empty() {
            likely.extend(
                ["minimum", "maximum"]
                    .iter()
                    .find_map(|bound| schema.get(bound))
                    .cloned(),
            );
        }
        (!likely.is_empty()).then(|| open_scalar(name, likely, unlikely))
    }

    fn list(&mut self, name: &str, schema: &Value, usage: &NameUse, depth: usize) -> Shape {
        let items = items_of(name);
        // In `"dog" in extras`, the constant is an item.
        let tested: Vec<Value> = usage
            .constants
            .iter()
            .filter(|value| value.is_string())
            .cloned()
            .collect();
        let Some(mut item) = self.shape(&items, &schema["items"], depth + 1) else {
            return Shape::choice(name, vec![json!([])]);
        };
        add_texts(&mut item, &tested);
        let mut lengths = vec![1, 0, 2];
        let counted = lengths_near(&usage.lengths)
            .into_iter()
            .chain(lengths_near(&usage.inherited));
        counted
            .chain([3])
            .for_each(|length| keep(&mut lengths, &length));
        Shape::List {
            name: name.to_owned(),
            item: Box::new(item),
            lengths,
        }
    }

    fn object(&mut self, name: &str, schema: &Value, usage: &NameUse, depth: usize) -> Shape {
        let declared = schema["properties"].as_object();
        let mut members = Vec::new();
        for (member, of) in declared.into_iter().flatten() {
            let is_optional = schema["required"]
                .as_array()
                .is_none_or(|all| !all.contains(&json!(member)));
            match self.shape(member, of, depth + 1) {
                Some(shape) => members.push(Member {
                    name: member.clone(),
                    shape,
                    is_optional,
                }),
                None => self.has_guessed |= !is_optional,
            }
        }
        // An object that may hold anything gets the members that the code reads from it.
        let others = &schema["additionalProperties"];
        if declared.is_none() || others.is_object() {
            let is_new =
                |member: &&String| declared.is_none_or(|known| !known.contains_key(*member));
            for member in usage.members.iter().filter(is_new) {
                self.has_guessed = true;
                let shape = self.shape(member, others, depth + 1);
                members.extend(shape.map(|shape| Member {
                    name: member.clone(),
                    shape,
                    is_optional: false,
                }));
            }
            self.has_guessed |= members.is_empty();
        }
        Shape::Object {
            name: name.to_owned(),
            members,
        }
    }
}

/// The type that a field with no declared one has, to judge by its opening value.
pub fn schema_like(value: &Value) -> Value {
    match value {
        Value::Null => json!({"anyOf": [{}, {"type": "null"}]}),
        Value::Bool(_) => json!({"type": "boolean"}),
        Value::Number(_) => json!({"type": "number"}),
        Value::String(_) => json!({"type": "string"}),
        Value::Array(items) => {
            json!({"type": "array", "items": items.first().map_or(json!({}), schema_like)})
        }
        Value::Object(members) => {
            let properties: Value = members
                .iter()
                .map(|(name, value)| (name.clone(), schema_like(value)))
                .collect();
            let required = Vec::from_iter(members.keys());
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": {}})
        }
    }
}

fn flag(name: &str) -> Shape {
    Shape::choice(name, vec![json!(false), json!(true)])
}

fn open_scalar(name: &str, likely: Vec<Value>, mut unlikely: Vec<Value>) -> Shape {
    unlikely.retain(|value| !likely.contains(value));
    Shape::Scalar(Scalar {
        name: name.to_owned(),
        likely,
        unlikely,
        is_closed: false,
    })
}

fn add_texts(shape: &mut Shape, texts: &[Value]) {
    match shape {
        Shape::Scalar(scalar) if !scalar.is_closed && scalar.likely[0].is_string() => {
            texts.iter().for_each(|text| keep(&mut scalar.likely, text));
        }
        Shape::OneOf(options) | Shape::Guess(options) => options
            .iter_mut()
            .for_each(|option| add_texts(option, texts)),
        _ => {}
    }
}
