//! Tools as OpenAI's models read them: TypeScript types in a namespace.

use serde_json::Value;

/// The text around the types.
pub const NAMESPACE: &str = "namespace functions {\n\n} // namespace functions";

pub fn declaration(name: &str, description: &str, schema: &Value) -> String {
    let fields = fields(schema);
    let parameter = if fields.is_empty() {
        String::new()
    } else {
        format!("_: {{\n{fields}}}")
    };
    format!(
        "{}type {name} = ({parameter}) => any;\n\n",
        comment(description)
    )
}

fn comment(text: &str) -> String {
    text.lines().map(|line| format!("// {line}\n")).collect()
}

fn fields(schema: &Value) -> String {
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let field = |(name, field): (&String, &Value)| {
        let optional = if required.iter().any(|required| required == name) {
            ""
        } else {
            "?"
        };
        let default = field
            .get("default")
            .map(|value| format!(" // default: {value}"))
            .unwrap_or_default();
        let description = comment(field["description"].as_str().unwrap_or_default());
        format!(
            "{description}{name}{optional}: {},{default}\n",
            type_of(field)
        )
    };
    schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(field)
        .collect()
}

fn type_of(schema: &Value) -> String {
    let union = |members: &Value, name: &dyn Fn(&Value) -> String| {
        Some(
            members
                .as_array()?
                .iter()
                .map(name)
                .collect::<Vec<_>>()
                .join(" | "),
        )
    };
    let named = |kind: &Value| match kind.as_str() {
        Some("integer") => "number".to_owned(),
        Some("array") => format!(
            "{}[]",
            schema.get("items").map_or("any".to_owned(), type_of)
        ),
        Some("object") if schema.get("properties").is_some() => format!("{{\n{}}}", fields(schema)),
        other => other.unwrap_or("any").to_owned(),
    };
    // A list of types is cut down to distinct ones, or nested lists that repeat `array` would multiply the text.
    let kinds = schema["type"].as_array().map(|kinds| {
        let known = [
            "string", "number", "integer", "boolean", "array", "object", "null",
        ];
        known
            .into_iter()
            .filter(|known| kinds.iter().any(|kind| kind == known))
            .collect::<Value>()
    });
    union(&schema["enum"], &Value::to_string)
        .or_else(|| union(&schema["anyOf"], &type_of))
        .or_else(|| union(&schema["oneOf"], &type_of))
        .or_else(|| union(kinds.as_ref()?, &named))
        .unwrap_or_else(|| named(&schema["type"]))
}
