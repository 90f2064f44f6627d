//! The facts behind `Call.remembers`.

use std::collections::HashMap;

use crate::base::words;

#[derive(Default)]
pub struct RecalledFacts {
    /// Case-folded.
    facts: Vec<String>,
    /// How many facts are known not to hold a text. A view asks the same at every render, and
    /// reading all the facts each time would make a long call quadratic.
    searched: HashMap<String, usize>,
}

impl RecalledFacts {
    pub fn add(&mut self, facts: &[String]) {
        self.facts
            .extend(facts.iter().map(|fact| words::folded(fact)));
    }

    pub fn mention(&mut self, text: &str) -> bool {
        let wanted = words::folded(text);
        let searched = self.searched.entry(wanted.clone()).or_default();
        while let Some(fact) = self.facts.get(*searched) {
            if fact.contains(&wanted) {
                return true;
            }
            *searched += 1;
        }
        false
    }
}
