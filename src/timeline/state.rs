//! An agent's fields at one step.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::base::Object;

/// Frames share the values that did not change, so a large field is kept once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State(Arc<[(Arc<str>, Arc<Value>)]>);

impl State {
    pub fn followed_by(&self, fields: Object) -> State {
        let shared = fields
            .into_iter()
            .enumerate()
            .map(|(index, (name, value))| match self.0.get(index) {
                Some((old_name, old)) if **old_name == name && **old == value => {
                    (old_name.clone(), old.clone())
                }
                Some((old_name, _)) if **old_name == name => (old_name.clone(), Arc::new(value)),
                _ => (name.into(), Arc::new(value)),
            });
        let next = State(shared.collect());
        if next == *self { self.clone() } else { next }
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.fields()
            .find(|(field, _)| *field == name)
            .map(|(_, value)| value)
    }

    pub fn changed_since<'a>(&'a self, before: &'a State) -> impl Iterator<Item = &'a str> {
        let same = |old: &Value, new: &Value| std::ptr::eq(old, new) || old == new;
        self.fields()
            .filter(move |(name, new)| !before.get(name).is_some_and(|old| same(old, new)))
            .map(|(name, _)| name)
    }

    /// The fields that changed, then those that are gone.
    pub fn differences_from<'a>(&'a self, before: &'a State) -> impl Iterator<Item = &'a str> {
        self.changed_since(before).chain(
            before
                .fields()
                .map(|(name, _)| name)
                .filter(|name| self.get(name).is_none()),
        )
    }

    pub fn stage(&self) -> Option<&str> {
        self.get("stage")?.as_str()
    }
}

impl Serialize for State {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.fields())
    }
}
