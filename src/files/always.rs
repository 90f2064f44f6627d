//! The `[[always]]` tables of `cutline.toml`: what must hold at every step of every call.

use serde::Deserialize;
use serde_json::Value;

use crate::base::{Object, Place, Problem, Rule};

/// One rule that always holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Always {
    /// The line of its `[[always]]`.
    pub place: Place,
    /// The slug of the one agent that it is for, where several share the file.
    pub agent: Option<String>,
    /// It applies where the state has these values.
    pub when: Object,
    pub view_has: Vec<String>,
    pub view_lacks: Vec<String>,
    pub closed_tools: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct WrittenAlways {
    agent: Option<String>,
    when: toml::Table,
    view_has: Texts,
    view_lacks: Texts,
    closed_tools: Texts,
}

/// As in a call file, one item may stand without its brackets.
#[derive(Deserialize)]
#[serde(untagged, expecting = "this must be a text, or a list of texts")]
enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Default for Texts {
    fn default() -> Texts {
        Texts::Many(Vec::new())
    }
}

impl Texts {
    fn into_list(self) -> Vec<String> {
        match self {
            Texts::One(text) => vec![text],
            Texts::Many(texts) => texts,
        }
    }
}

impl WrittenAlways {
    /// Refuses a rule that could never fail, or never hold.
    pub fn at(self, place: Place) -> Result<Always, Problem> {
        let rule = Always {
            place,
            agent: self.agent,
            when: object_of(self.when),
            view_has: self.view_has.into_list(),
            view_lacks: self.view_lacks.into_list(),
            closed_tools: self.closed_tools.into_list(),
        };
        let lists = [&rule.view_has, &rule.view_lacks, &rule.closed_tools];
        let refuse = |message| Problem::new(Rule::BadFile, message).or_at(Some(&rule.place));
        if lists.iter().all(|list| list.is_empty()) {
            return Err(refuse("this rule asks for nothing")
                .hint("give it `view_has`, `view_lacks` or `closed_tools`"));
        }
        if lists.into_iter().flatten().any(|one| one.trim().is_empty()) {
            return Err(refuse("this rule has an empty text"));
        }
        Ok(rule)
    }
}

fn object_of(table: toml::Table) -> Object {
    let members = table.into_iter();
    members.map(|(key, value)| (key, json_of(value))).collect()
}

/// A state holds a date as its text.
fn json_of(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(json_of).collect(),
        toml::Value::Table(table) => object_of(table).into(),
    }
}
