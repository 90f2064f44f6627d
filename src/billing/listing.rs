//! Tools as OpenAI's models read them: TypeScript types in a namespace.

use std::collections::HashSet;

use serde_json::Value;

use crate::api::json::{items, string};

/// The text around the types.
pub const NAMESPACE: &str = "namespace functions {\n\n} // namespace functions";

/// References that refer to one another can multiply a schema without end. Past these, one is listed as `any`.
const MOST_REFERENCES: usize = 500;
const DEEPEST_REFERENCE: usize = 8;
const TYPES: [&str; 7] = [
    "string", "number", "integer", "boolean", "array", "object", "null",
];

pub fn declaration(name: &str, description: &str, schema: &Value) -> String {
    let mut lister = Lister {
        root: schema,
        open_references: Vec::new(),
        references: 0,
    };
    let fields = lister.fields(lister.target_of(schema).unwrap_or(schema));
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

/// Billed counts show that only a description's first line gets the slashes.
fn comment(text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else {
        format!("// {text}\n")
    }
}

struct Lister<'a> {
    /// What a `$ref` points into.
    root: &'a Value,
    /// The references that are being written out, which a recursive type must not enter again.
    open_references: Vec<&'a str>,
    references: usize,
}

impl<'a> Lister<'a> {
    fn fields(&mut self, schema: &'a Value) -> String {
        let required: HashSet<&str> = items(&schema["required"]).iter().map(string).collect();
        let mut listed = String::new();
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            let described = match self.target_of(field) {
                Some(target) if field.get("description").is_none() => target,
                _ => field,
            };
            listed += &comment(string(&described["description"]));
            let optional = if required.contains(name.as_str()) {
                ""
            } else {
                "?"
            };
            listed += &format!("{name}{optional}: {},", self.type_of(field));
            if let Some(default) = field.get("default") {
                listed += &format!(" // default: {default}");
            }
            listed.push('\n');
        }
        listed
    }

    fn type_of(&mut self, schema: &'a Value) -> String {
        if schema.get("$ref").is_some() {
            return self.referred_type(schema);
        }
        let mut alternatives = ["anyOf", "oneOf", "allOf"]
            .iter()
            .filter_map(|key| schema[key].as_array());
        let members: Vec<String> = if let Some(values) = schema["enum"].as_array() {
            values.iter().map(Value::to_string).collect()
        } else if let Some(schemas) = alternatives.next() {
            schemas.iter().map(|schema| self.type_of(schema)).collect()
        } else if let Some(names) = schema["type"].as_array() {
            // Each type is listed once, or nested lists that repeat `array` would multiply the text.
            let given = TYPES
                .into_iter()
                .filter(|known| names.iter().any(|name| name == known));
            given.map(|name| self.named_type(name, schema)).collect()
        } else {
            vec![self.named_type(schema["type"].as_str().unwrap_or("any"), schema)]
        };
        members.join(" | ")
    }

    fn named_type(&mut self, name: &str, schema: &'a Value) -> String {
        match name {
            "integer" => "number".to_owned(),
            "array" => format!("{}[]", self.type_of(&schema["items"])),
            "object" if schema.get("properties").is_some() => {
                format!("{{\n{}}}", self.fields(schema))
            }
            other => other.to_owned(),
        }
    }

    /// A reference is written out where it is used.
    fn referred_type(&mut self, schema: &'a Value) -> String {
        let reference = string(&schema["$ref"]);
        self.references += 1;
        let may_enter = self.references <= MOST_REFERENCES
            && self.open_references.len() < DEEPEST_REFERENCE
            && !self.open_references.contains(&reference);
        let Some(target) = self.target_of(schema).filter(|_| may_enter) else {
            return "any".to_owned();
        };
        self.open_references.push(reference);
        let listed = self.type_of(target);
        self.open_references.pop();
        listed
    }

    fn target_of(&self, schema: &Value) -> Option<&'a Value> {
        self.root
            .pointer(schema["$ref"].as_str()?.strip_prefix('#')?)
    }
}
