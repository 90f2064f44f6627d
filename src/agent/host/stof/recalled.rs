//! The facts behind `Call.remembers`.

use std::collections::HashMap;

use crate::base::words;

/// The facts that have been recalled in a call so far.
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
        let wanted = words::folded(text.trim());
        if wanted.is_empty() {
            return false;
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_text_is_in_no_fact_as_in_the_other_languages() {
        let mut recalled = RecalledFacts::default();
        recalled.add(&["Has a Cat".to_owned()]);
        let asked = ["cat ", "dog", "", " "].map(|text| recalled.mention(text));
        assert_eq!(asked, [true, false, false, false]);
    }
}
