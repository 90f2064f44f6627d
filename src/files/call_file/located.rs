//! A JSON value that knows its line, so that every complaint about it can name one.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::de::{DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use strum::VariantNames;

use crate::base::{Object, Problem, words};
use crate::files::config::name_the_nearest;
use crate::files::read::{Lines, blame_pasting, json_problem, without_position};

/// A JSON file's path and text.
pub struct Document<'t> {
    path: &'t Path,
    text: &'t str,
    lines: Lines,
}

/// One value in a document.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    document: &'t Document<'t>,
    json: &'t str,
    /// The key that it stands under, or that its list does.
    key: &'static str,
}

/// The members of an object in a document.
pub struct Fields<'t> {
    pub owner: Node<'t>,
    entries: Vec<(String, Node<'t>)>,
}

impl<'t> Document<'t> {
    pub fn new(path: &'t Path, text: &'t str) -> Result<Self, Problem> {
        if text.trim().is_empty() {
            return Err(Problem::bad_file(path, Some(1), "the file is empty")
                .hint("the shortest call is {}"));
        }
        serde_json::from_str::<Value>(text)
            .map_err(|error| blame_pasting(json_problem(path, &error), text))?;
        Ok(Document {
            path,
            text,
            lines: Lines::of(text),
        })
    }

    pub fn root(&'t self) -> Node<'t> {
        Node {
            document: self,
            json: self.text.trim(),
            key: "",
        }
    }
}

impl<'t> Node<'t> {
    pub fn line(&self) -> u32 {
        self.document
            .lines
            .line_at(words::range_in(self.document.text, self.json).start)
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::bad_file(self.document.path, Some(self.line()), message)
    }

    pub fn must_be(&self, wanted: &str) -> Problem {
        let subject = if self.key.is_empty() {
            "this".to_owned()
        } else {
            format!("`{}`", self.key)
        };
        self.problem(format!(
            "{subject} must be {wanted}, not {}",
            words::clip(self.json, 40)
        ))
    }

    pub fn is_list(&self) -> bool {
        self.json.starts_with('[')
    }

    pub fn is_object(&self) -> bool {
        self.json.starts_with('{')
    }

    pub fn read<T: DeserializeOwned>(&self, wanted: &str) -> Result<T, Problem> {
        serde_json::from_str(self.json).map_err(|error| match without_position(&error) {
            cause if cause.contains(" field `") => self.problem(name_the_nearest(&cause)),
            _ => self.must_be(wanted),
        })
    }

    pub fn text(self) -> Result<String, Problem> {
        self.read("a text in quotes")
    }

    pub fn flag(self) -> Result<bool, Problem> {
        self.read("true or false")
    }

    pub fn object(self) -> Result<Object, Problem> {
        self.read("an object")
    }

    pub fn value(self) -> Result<Value, Problem> {
        self.read("JSON")
    }

    /// One of an enum's names, in any case.
    pub fn choice<T: FromStr + VariantNames>(self, what: &str) -> Result<T, Problem> {
        let name = self.text()?;
        name.trim().parse().map_err(|_| {
            let unknown = self.problem(words::unknown(what, &name, T::VARIANTS.iter().copied()));
            unknown.hint(format!("use one of {}", T::VARIANTS.join(", ")))
        })
    }

    pub fn items(self) -> Result<Vec<Node<'t>>, Problem> {
        let items: Vec<&RawValue> =
            serde_json::from_str(self.json).map_err(|_| self.must_be("a list"))?;
        Ok(items
            .into_iter()
            .map(|item| Node {
                json: item.get(),
                ..self
            })
            .collect())
    }

    /// A list, where one item may stand without its brackets.
    pub fn each<T>(
        self,
        read: impl FnMut(Node<'t>) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        let items = if self.is_list() {
            self.items()?
        } else {
            vec![self]
        };
        items.into_iter().map(read).collect()
    }

    pub fn texts(self) -> Result<Vec<String>, Problem> {
        self.each(Node::text)
    }

    pub fn fields(self) -> Result<Fields<'t>, Problem> {
        let entries = serde_json::Deserializer::from_str(self.json).deserialize_map(Entries);
        let entries = entries.map_err(|_| self.must_be("an object"))?.into_iter();
        Ok(Fields {
            owner: self,
            entries: entries
                .map(|(key, raw)| {
                    (
                        key,
                        Node {
                            json: raw.get(),
                            ..self
                        },
                    )
                })
                .collect(),
        })
    }
}

impl<'t> Fields<'t> {
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(key, _)| key.as_str())
    }

    /// For an object whose keys are the user's own words.
    pub fn all(&self) -> impl Iterator<Item = (&str, Node<'t>)> {
        self.entries.iter().map(|(key, node)| (key.as_str(), *node))
    }

    /// The value under the key, even if it is `null`.
    pub fn raw(&self, key: &'static str) -> Option<Node<'t>> {
        self.entries
            .iter()
            .find(|(own, _)| own == key)
            .map(|(_, node)| Node { key, ..*node })
    }

    pub fn get(&self, key: &'static str) -> Option<Node<'t>> {
        self.raw(key).filter(|node| node.json != "null")
    }

    pub fn read<T>(
        &self,
        key: &'static str,
        read: impl FnOnce(Node<'t>) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.get(key).map(read).transpose()
    }

    pub fn need(&self, key: &'static str) -> Result<Node<'t>, Problem> {
        self.raw(key)
            .ok_or_else(|| self.owner.problem(format!("`{key}` is missing")))
    }

    /// A problem for each key that is not known, or is written twice.
    pub fn strays(&self, known: &[&str]) -> impl Iterator<Item = Problem> {
        let mut seen = Vec::new();
        self.entries.iter().filter_map(move |(key, node)| {
            if !known.contains(&key.as_str()) {
                return Some(node.problem(words::unknown("key", key, known.iter().copied())));
            }
            if seen.contains(&key) {
                return Some(node.problem(format!("the key `{key}` is written twice")));
            }
            seen.push(key);
            None
        })
    }

    pub fn only(self, known: &[&str]) -> Result<Self, Problem> {
        let stray = self.strays(known).next();
        stray.map_or(Ok(self), Err)
    }
}

struct Entries;

impl<'t> Visitor<'t> for Entries {
    type Value = Vec<(String, &'t RawValue)>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'t>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
