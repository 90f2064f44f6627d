//! Holds a tool call's arguments against the tool's parameters.

use serde_json::Value;

use crate::base::{Object, Problem, Rule, words};
use crate::files::agent::Language;
use crate::timeline::Tool;

pub fn check_arguments(tool: &Tool, args: &Object, language: Language) -> Result<(), Problem> {
    for (parameter, schema, is_required) in tool.parameters() {
        let checked = match args.get(parameter) {
            None if is_required => Err("is missing".to_owned()),
            Some(Value::Null) if !is_required => Ok(()),
            // The other languages' own frameworks cast or check.
            Some(value) if language == Language::Tsx => check_argument(schema, value),
            _ => Ok(()),
        };
        if let Err(why) = checked {
            let known: Vec<_> = tool.parameters().map(|(name, ..)| name).collect();
            let message = format!("the argument `{parameter}` of `{}` {why}", tool.name);
            let hint = format!("it takes: {}", known.join(", "));
            return Err(Problem::new(Rule::BadArgument, message).hint(hint));
        }
    }
    Ok(())
}

/// Checks a value's outermost type, as Pinecall does. The error finishes a sentence about the argument.
pub fn check_argument(schema: &Value, value: &Value) -> Result<(), String> {
    let (fits, wanted) = match schema["type"].as_str() {
        Some("string") => (value.is_string(), "a string"),
        Some("number") => (value.is_number(), "a number"),
        Some("integer") => (
            value.as_f64().is_some_and(|number| number.fract() == 0.0),
            "a whole number",
        ),
        Some("boolean") => (value.is_boolean(), "true or false"),
        Some("array") => (value.is_array(), "a list"),
        // An open object stands for a type that could not be read, which may be anything.
        Some("object") if schema.get("properties").is_some() => (value.is_object(), "an object"),
        _ => return Ok(()),
    };
    if fits {
        Ok(())
    } else {
        Err(format!(
            "must be {wanted}, not {}",
            words::clip(&value.to_string(), 40)
        ))
    }
}
