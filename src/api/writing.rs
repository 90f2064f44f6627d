//! The parts of a body that several APIs write alike.

use serde_json::{Value, json};

use super::{Content, Element, MarkerStyle};

/// A tool as `{name, description, …}`, with its schema under the API's own name for it.
pub fn function(tool: &Element, schema_field: &str) -> Value {
    let Content::Tool {
        name,
        description,
        schema,
    } = &tool.content
    else {
        return Value::Null;
    };
    let mut function = json!({ "name": name });
    if !description.is_empty() {
        function["description"] = json!(description);
    }
    function[schema_field] = schema.clone();
    function
}

/// A call's arguments, for the APIs that take them as an object.
pub fn arguments_object(arguments: &str) -> Value {
    Value::Object(serde_json::from_str(arguments).unwrap_or_default())
}

/// Puts the element's marker on the block that it was written as.
pub fn with_marker(mut block: Value, element: &Element) -> Value {
    if let Some(marker) = element.marker {
        block[marker.style.field()] = match marker.style {
            MarkerStyle::CacheControl => json!({ "type": "ephemeral" }),
            MarkerStyle::Breakpoint => json!({ "mode": "explicit" }),
        };
    }
    block
}

/// Puts back the fields that the provider had put on this element.
pub fn with_echo(mut block: Value, element: &Element) -> Value {
    for (field, value) in &element.echoed_fields {
        block[field] = value.clone();
    }
    block
}

/// A text as OpenAI's APIs take it: a plain string, unless it needs a part of this type to hold a marker.
pub fn string_or_marked_part(text: &str, part_type: &str, element: &Element) -> Value {
    if element.marker.is_none() {
        return json!(text);
    }
    let part = json!({ "type": part_type, "text": text });
    json!([with_marker(part, element)])
}
