//! What masking did to a page, in words for the command's output and for the page itself.

use std::collections::{BTreeMap, BTreeSet};

use super::languages::LANGUAGES;
use crate::base::words;

/// Why a text was masked. One that is masked for two reasons counts for the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Address,
    SpokenNumber,
    PhoneNumber,
    Held,
}

#[derive(Clone, Default)]
pub struct Summary {
    /// The fields and arguments that the agent marks pii.
    pub marked: Vec<String>,
    /// The different texts that were masked.
    texts: BTreeMap<Reason, BTreeSet<String>>,
}

impl Summary {
    pub fn count(&mut self, reason: Reason, text: &str) {
        self.texts
            .entry(reason)
            .or_default()
            .insert(text.to_owned());
    }

    /// What was masked. It quotes none of it.
    pub fn what_was_masked(&self) -> String {
        let mut found = Vec::new();
        for (reason, texts) in &self.texts {
            let (one, many) = match reason {
                Reason::Address => ("e-mail address", "e-mail addresses"),
                Reason::SpokenNumber => ("number in words", "numbers in words"),
                Reason::PhoneNumber => ("phone number", "phone numbers"),
                Reason::Held => (
                    "mention of the caller's data",
                    "mentions of the caller's data",
                ),
            };
            let noun = if texts.len() == 1 { one } else { many };
            found.push(format!("{} {noun}", words::grouped(texts.len() as u64)));
        }
        let marked = if self.marked.is_empty() {
            "The agent marks nothing as pii, so names are not masked.".to_owned()
        } else {
            format!(
                "Masked as pii: {}.",
                words::printable(&self.marked.join(", "))
            )
        };
        if found.is_empty() {
            return format!("{marked}\nThe text had nothing to mask.");
        }
        format!("{marked}\nMasked in the text: {}.", found.join(", "))
    }

    /// The languages whose number words are known.
    pub fn languages() -> String {
        LANGUAGES.map(|language| language.name).join(" and ")
    }
}
