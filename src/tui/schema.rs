//! JSON schemas in words, for a reader who wants to know what a tool takes.

use serde_json::Value;

use crate::files::call_file::spaced;

/// The keywords that the words stand for, and those that tell a reader nothing.
const SPOKEN_FOR: [&str; 14] = [
    "type",
    "description",
    "enum",
    "items",
    "properties",
    "required",
    "anyOf",
    "oneOf",
    "$ref",
    "$defs",
    "definitions",
    "$schema",
    "title",
    "additionalProperties",
];

/// A captured request's definitions, with a line for each parameter in place of each schema.
pub fn definitions_in_words(definitions: &str) -> String {
    let mut lines = Vec::new();
    let mut starts_a_tool = true;
    for line in definitions.lines().filter(|line| !line.trim().is_empty()) {
        let schema = line
            .strip_prefix("  ")
            .and_then(|json| serde_json::from_str::<Value>(json).ok())
            .filter(|schema| schema.is_object() || schema.is_null());
        match (&schema, line.strip_prefix("- ")) {
            (Some(schema), _) => add_parameters(schema, 1, &mut lines),
            (None, Some(tool)) if starts_a_tool => lines.push(format!("● {tool}")),
            (None, _) => lines.push(line.to_owned()),
        }
        starts_a_tool = schema.is_some() || line.starts_with("- {");
    }
    lines.join("\n")
}

fn add_parameters(schema: &Value, depth: usize, lines: &mut Vec<String>) {
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    for key in ["properties", "$defs", "definitions"] {
        for (name, inner) in schema[key].as_object().into_iter().flatten() {
            let is_optional = key == "properties" && !required.iter().any(|own| own == name);
            let mut line = format!(
                "{}{name}{}: {}",
                "  ".repeat(depth),
                if is_optional { "?" } else { "" },
                type_in_words(inner)
            );
            let keywords = inner.as_object().into_iter().flatten();
            for (keyword, value) in keywords.filter(|(key, _)| !SPOKEN_FOR.contains(&key.as_str()))
            {
                line += &format!(", {keyword} {}", spaced(value));
            }
            if let Some(description) = inner["description"].as_str() {
                line += &format!(" · {description}");
            }
            lines.push(line);
            add_parameters(inner, depth + 1, lines);
        }
    }
    for inner in alternatives(schema).iter().chain(schema.get("items")) {
        add_parameters(inner, depth, lines);
    }
}

/// `string`, `list of number` or `small | large`.
pub fn type_in_words(schema: &Value) -> String {
    let either = |kinds: &[Value], words: fn(&Value) -> String| {
        Vec::from_iter(kinds.iter().map(words)).join(" | ")
    };
    let bare = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    if let Some(kinds) = schema["enum"].as_array().or(schema["type"].as_array()) {
        return either(kinds, bare);
    }
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.rsplit('/').next().unwrap_or_default().to_owned();
    }
    match (schema["type"].as_str(), alternatives(schema)) {
        (Some("array"), _) => format!("list of {}", type_in_words(&schema["items"])),
        (Some("boolean"), _) => "true or false".to_owned(),
        (Some(kind), _) => kind.to_owned(),
        (None, []) => "any value".to_owned(),
        (None, kinds) => either(kinds, type_in_words),
    }
}

/// The values that it allows, if it lists them all. `whole` is the schema that it is part of.
pub fn choices(schema: &Value, whole: &Value) -> Option<Vec<Value>> {
    let listed = |schema: &Value| {
        let target = schema["$ref"]
            .as_str()
            .and_then(|reference| whole.pointer(reference.strip_prefix('#')?));
        match target.unwrap_or(schema) {
            schema if schema["type"] == "null" => Some(vec![Value::Null]),
            schema => schema["enum"].as_array().cloned(),
        }
    };
    listed(schema).or_else(|| {
        let lists: Option<Vec<_>> = alternatives(schema).iter().map(listed).collect();
        Some(lists?.concat()).filter(|values| !values.is_empty())
    })
}

fn alternatives(schema: &Value) -> &[Value] {
    let listed = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
    listed.map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn booking() -> Value {
        json!({
            "type": "object",
            "title": "BookArgs",
            "properties": {
                "guests": {"type": "array", "items": {"type": "object", "properties": {"age": {"type": "integer", "minimum": 0}}}},
                "room": {"anyOf": [{"$ref": "#/$defs/Room"}, {"type": "null"}], "description": "Where."},
            },
            "required": ["guests"],
            "$defs": {"Room": {"enum": ["bar", "terrace"]}},
        })
    }

    #[test]
    fn each_parameter_is_a_line_under_its_tool() {
        let text = format!(
            "- book: Books.\n- Ask first.\n  {}\n- end: Ends.\n  null",
            booking()
        );
        let lines = [
            "● book: Books.",
            "- Ask first.",
            "  guests: list of object",
            "    age?: integer, minimum 0",
            "  room?: Room | null · Where.",
            "  Room: bar | terrace",
            "● end: Ends.",
        ];
        assert_eq!(definitions_in_words(&text), lines.join("\n"));
    }

    #[test]
    fn choices_are_found_behind_a_reference() {
        let whole = booking();
        let of = |name: &str| choices(&whole["properties"][name], &whole).map(Value::from);
        assert_eq!(of("room"), Some(json!(["bar", "terrace", null])));
        assert_eq!(of("guests"), None);
    }
}
