//! Tools' names as providers accept them: `free?` is sent as `free_`, and a long name is cut. Calls' ids too.

use std::collections::{HashMap, HashSet};
use std::hash::Hasher;

use fnv::FnvHasher;

use crate::timeline::Description;

const LONGEST_NAME: usize = 64;

/// An agent's tools, each with a name on the wire that no other has.
pub struct ToolNames {
    on_the_wire: HashMap<String, String>,
}

impl ToolNames {
    pub fn of(agent: &Description) -> ToolNames {
        let names = || agent.tools.iter().map(|tool| &tool.name);
        // A name that is acceptable as it stands is never given to another tool.
        let (kept, changed): (Vec<_>, Vec<_>) =
            names().partition(|name| acceptable(name) == **name);
        let mut taken: HashSet<String> = kept.into_iter().cloned().collect();
        let mut on_the_wire = HashMap::new();
        for name in changed {
            let stem = acceptable(name);
            let mut candidate = stem.clone();
            let mut number = 1;
            while taken.contains(&candidate) {
                number += 1;
                let suffix = format!("_{number}");
                let room = stem.len().min(LONGEST_NAME - suffix.len());
                candidate = format!("{}{suffix}", &stem[..room]);
            }
            taken.insert(candidate.clone());
            on_the_wire.insert(name.clone(), candidate);
        }
        ToolNames { on_the_wire }
    }

    /// The name to send. A history may call a tool that the agent does not have.
    pub fn sent(&self, name: &str) -> String {
        let known = self.on_the_wire.get(name).cloned();
        known.unwrap_or_else(|| acceptable(name))
    }

    /// The agent's own name for a tool that the model called.
    pub fn declared<'a>(&'a self, sent: &'a str) -> &'a str {
        let mut changed = self.on_the_wire.iter();
        let found = changed.find(|(_, on_the_wire)| *on_the_wire == sent);
        found.map_or(sent, |(declared, _)| declared)
    }
}

/// An id of nine letters and digits, the only kind that Mistral's chat templates take. It is the same in every request.
pub fn nine_character_id(id: &str) -> String {
    let mut hasher = FnvHasher::default();
    hasher.write(id.as_bytes());
    format!("{:09x}", hasher.finish() % 16u64.pow(9))
}

/// Letters, digits, `_` and `-`. Gemini also wants the first to be a letter or `_`.
fn acceptable(name: &str) -> String {
    let mut acceptable = String::new();
    if name.is_empty() || name.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        acceptable.push('_');
    }
    for character in name.chars() {
        let is_allowed = character.is_ascii_alphanumeric() || character == '-';
        acceptable.push(if is_allowed { character } else { '_' });
    }
    acceptable.truncate(LONGEST_NAME);
    acceptable
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timeline::Tool;

    #[test]
    fn each_tool_gets_an_acceptable_name_of_its_own() {
        let declared = ["free?", "free!", "free_", "予約", "変更", "2fa", "find"];
        let tool = |name: &str| Tool {
            name: name.to_owned(),
            ..Tool::default()
        };
        let names = ToolNames::of(&Description {
            tools: declared.map(tool).into(),
            ..Description::default()
        });
        let sent = declared.map(|name| names.sent(name));
        assert_eq!(
            sent,
            ["free__2", "free__3", "free_", "__", "___2", "_2fa", "find"]
        );
        assert_eq!(sent.each_ref().map(|name| names.declared(name)), declared);
    }
}
