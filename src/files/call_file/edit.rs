//! Turns a call file's text into that of a changed call, and touches nothing else in it.
//!
//! People lay their files out by hand and review them as diffs. So the old and the new call are
//! compared as values, and only what differs is changed in the file's syntax tree.

use std::collections::HashMap;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::write::{laid_out, spaced};
use crate::base::Object;
use crate::script::Script;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// `text` must be a call file that reads as `old`.
pub fn edited(text: &str, old: &Script, new: &Script) -> Option<String> {
    let json = text.trim_start_matches(BYTE_ORDER_MARK);
    let mark = &text[..text.len() - json.len()];
    let tree = CstRootNode::parse(json, &ParseOptions::default()).ok()?;
    let editor = Editor {
        line_end: if json.contains("\r\n") { "\r\n" } else { "\n" },
    };
    let root = tree.object_value()?;

    editor.object(
        &root,
        json!(old.opening).as_object()?,
        json!(new.opening).as_object()?,
    );
    if old.steps != new.steps {
        let steps = root.array_value_or_set("steps");
        if old.steps.is_empty() && json.trim().contains('\n') {
            steps.ensure_multiline();
        }
        editor.list(
            &steps,
            json!(old.steps).as_array()?,
            json!(new.steps).as_array()?,
        );
    }
    Some(format!("{mark}{tree}"))
}

struct Editor {
    line_end: &'static str,
}

impl Editor {
    fn object(&self, node: &CstObject, old: &Object, new: &Object) {
        for key in old.keys().filter(|key| !new.contains_key(*key)) {
            if let Some(property) = node.get(key) {
                property.remove();
            }
        }
        for (key, value) in new
            .iter()
            .filter(|(key, value)| old.get(*key) != Some(value))
        {
            let Some(property) = node.get(key) else {
                // The steps stay last, as they are long.
                let place = node
                    .get("steps")
                    .map_or(node.properties().len(), |steps| steps.property_index());
                node.insert(place, key, verbatim(spaced(value)));
                continue;
            };
            let was_edited = property
                .value()
                .zip(old.get(key))
                .is_some_and(|(node, old)| self.edit_inside(&node, old, value));
            if !was_edited {
                property.set_value(verbatim(spaced(value)));
            }
        }
    }

    /// Changes the members of an object or a list. False if the value must be replaced whole.
    fn edit_inside(&self, node: &CstNode, old: &Value, new: &Value) -> bool {
        match (old, new, node.as_object(), node.as_array()) {
            (Value::Object(old), Value::Object(new), Some(node), _) => self.object(&node, old, new),
            (Value::Array(old), Value::Array(new), _, Some(node)) => self.list(&node, old, new),
            _ => return false,
        }
        true
    }

    fn list(&self, node: &CstArray, old: &[Value], new: &[Value]) {
        let elements = node.elements();
        let old_texts: Vec<_> = old.iter().map(Value::to_string).collect();
        let new_texts: Vec<_> = new.iter().map(Value::to_string).collect();
        let mut changes = capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts);
        changes.retain(|change| change.tag() != DiffTag::Equal);

        // An element that moves keeps the way in which it was written.
        let removed = changes.iter().flat_map(|change| change.old_range());
        let written: HashMap<_, _> = removed
            .map(|index| (&old_texts[index], elements[index].to_string()))
            .collect();

        for change in changes {
            let mut replaced = change.old_range();
            for index in change.new_range() {
                let moved = written.get(&new_texts[index]);
                let before = replaced.next();
                if let Some(before) = before
                    && moved.is_none()
                    && first_key(&old[before]) == first_key(&new[index])
                    && self.edit_inside(&elements[before], &old[before], &new[index])
                {
                    continue;
                }
                let text = moved
                    .cloned()
                    .unwrap_or_else(|| self.element(node, &new[index]));
                node.insert(index, verbatim(text));
                if let Some(before) = before {
                    elements[before].clone().remove();
                }
            }
            for index in replaced {
                elements[index].clone().remove();
            }
        }
    }

    /// A new element, broken over lines only in a list that has a line for each.
    fn element(&self, list: &CstArray, value: &Value) -> String {
        if !list.children().iter().any(CstNode::is_newline) {
            return spaced(value);
        }
        let indent = list.elements().first().and_then(CstNode::indent_text);
        laid_out(value, indent.as_deref().unwrap_or("    ")).replace('\n', self.line_end)
    }
}

/// For a step, this is its kind.
fn first_key(value: &Value) -> Option<&String> {
    value.as_object()?.keys().next()
}

/// The tree writes a number's text as it is given, which lets us choose the layout of any value.
fn verbatim(json: String) -> CstInputValue {
    CstInputValue::Number(json)
}
