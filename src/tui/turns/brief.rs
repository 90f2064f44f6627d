//! JSON folded to one line that a person would read: no quotes and no braces, and a list's length first.

use serde_json::Value;

use crate::base::Object;
use crate::base::words::counted;

/// No row is wider, so a large value is not written out any further.
const ENOUGH: usize = 400;

/// A tool's result, which is text or JSON.
pub fn of_result(text: &str) -> String {
    // Parsing is done for each frame, so it is not worth it for a huge result.
    const MOST_PARSED: usize = 20_000;
    let parsed = (text.len() <= MOST_PARSED).then(|| serde_json::from_str(text));
    let Some(Ok(Value::Object(fields))) = parsed else {
        return text[..text.floor_char_boundary(ENOUGH)].to_owned();
    };
    match fields.values().next() {
        // A list comes wrapped, as in `{"items": […]}`.
        Some(Value::Array(items)) if fields.len() == 1 => {
            let mut line = counted(items.len(), "item");
            if !items.is_empty() {
                line.push_str(": ");
            }
            write_items(&mut line, items);
            line
        }
        _ => of_fields(&fields),
    }
}

/// `day: Tuesday, vet: Dr. Osei`
pub fn of_fields(fields: &Object) -> String {
    let mut line = String::new();
    for (name, value) in fields {
        if line.len() > ENOUGH {
            break;
        }
        if !line.is_empty() {
            line.push_str(", ");
        }
        line.push_str(name);
        line.push_str(": ");
        write_value(&mut line, value);
    }
    line
}

fn write_items(line: &mut String, items: &[Value]) {
    write_parted(line, items, "; ");
}

/// Within a field, only the values are written.
fn write_value(line: &mut String, value: &Value) {
    match value {
        Value::String(text) => line.push_str(&text[..text.floor_char_boundary(ENOUGH)]),
        Value::Array(items) if !items.is_empty() => write_items(line, items),
        Value::Object(fields) if !fields.is_empty() => write_parted(line, fields.values(), " "),
        other => line.push_str(&other.to_string()),
    }
}

fn write_parted<'v>(
    line: &mut String,
    values: impl IntoIterator<Item = &'v Value>,
    separator: &str,
) {
    for (index, value) in values.into_iter().enumerate() {
        if line.len() > ENOUGH {
            break;
        }
        if index > 0 {
            line.push_str(separator);
        }
        write_value(line, value);
    }
}

#[cfg(test)]
mod tests {
    use super::of_result;

    #[test]
    fn a_result_is_folded_to_its_words() {
        let slots =
            r#"{"items":[{"day":"Tuesday","time":"10:00"},{"day":"Friday","time":"9:30"}]}"#;
        assert_eq!(of_result(slots), "2 items: Tuesday 10:00; Friday 9:30");
        assert_eq!(
            of_result(r#"{"paid":true,"sum":10.50}"#),
            "paid: true, sum: 10.50"
        );
        assert_eq!(of_result(r#"{"items":[]}"#), "0 items");
        assert_eq!(of_result("Booked."), "Booked.");
    }
}
