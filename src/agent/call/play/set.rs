//! Fields that a call file assigns directly.

use serde_json::Value;

use super::Play;
use crate::base::{Object, Problem, Rule, words};
use crate::files::agent::Language;

impl Play {
    pub fn set(&mut self, fields: &Object) {
        self.set_as(fields, false);
    }

    /// With `typed`, the host builds the values as the fields' types.
    pub fn set_as(&mut self, fields: &Object, typed: bool) {
        let agent = self.timeline.agent.clone();
        let state = self.frame.state.clone();
        let is_derived = |name: &str| {
            agent
                .fields
                .iter()
                .any(|field| field.name == name && field.derived)
        };
        let mut known = Object::new();
        for (name, value) in fields {
            if is_derived(name) {
                // A golden's state or a log's is often a whole snapshot, derived fields and all.
                if !self.timeline.script.is_golden() && !self.timeline.script.is_imported() {
                    let problem = Problem::new(
                        Rule::UnknownField,
                        format!("`{name}` is derived, so it cannot be set"),
                    );
                    self.report(problem.hint("set the fields that it is worked out from"));
                }
            } else if state.get(name).is_some()
                || agent.fields.iter().any(|field| field.name == *name)
            {
                known.insert(name.clone(), value.clone());
                self.session
                    .problems
                    .extend(self.mistyped_stage(name, value));
            } else {
                let settable = state
                    .fields()
                    .map(|(name, _)| name)
                    .filter(|name| !is_derived(name));
                self.report(Problem::new(
                    Rule::UnknownField,
                    words::unknown("state field", name, settable),
                ));
            }
        }
        if !known.is_empty() {
            let answer = self.session.set(known, typed);
            self.take_outcome(&answer);
            if let Some(fault) = answer.error {
                let problem = Problem::new(
                    Rule::UnknownField,
                    format!("the state cannot be set: {}", fault.message),
                );
                self.report(Problem {
                    hint: fault.hint,
                    ..problem
                });
            }
            self.needs_render = true;
        }
    }

    /// Ruby and Python refuse an unknown stage themselves. Elsewhere `Book` for `book` would just match no branch.
    fn mistyped_stage(&self, field: &str, value: &Value) -> Option<Problem> {
        let takes_any_stage = matches!(self.agent.language, Language::Tsx | Language::Stof);
        let typed = value
            .as_str()
            .filter(|_| field == "stage" && takes_any_stage)?;
        let of_tools = self
            .timeline
            .agent
            .tools
            .iter()
            .flat_map(|tool| &tool.stages)
            .map(String::as_str);
        let alike: Vec<_> = of_tools
            .chain(self.frame.state.stage())
            .filter(|known| words::look_alike(known, typed))
            .collect();
        let is_mistyped = !alike.is_empty() && !alike.contains(&typed);
        is_mistyped.then(|| Problem::new(Rule::UnknownField, words::unknown("stage", typed, alike)))
    }
}
