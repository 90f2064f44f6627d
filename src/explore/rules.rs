//! Steers candidates into the states that an `[[always]]` rule is about, where it may turn out broken.

use fastrand::Rng;
use serde_json::Value;

use super::aim::Aim;
use super::space::{Candidate, DimensionKind, Space};
use crate::base::Object;

/// The states in which the rules apply, and what may break them there.
#[derive(Default)]
pub struct RuleAims {
    /// Each rule's `when`.
    pub conditions: Vec<Object>,
    /// At each line of the view, and at the gate of each tool that must be closed.
    pub aims: Vec<Aim>,
}

impl RuleAims {
    /// The candidate under each rule's condition.
    pub fn under_each(&self, candidate: &Candidate, space: &Space) -> Vec<Candidate> {
        let conditions = self.conditions.iter();
        conditions
            .map(|when| under(when, candidate.clone(), space))
            .collect()
    }

    /// The candidate, changed with some line or gate in mind, under some rule's condition.
    pub fn change(&self, mut start: Candidate, space: &Space, rng: &mut Rng) -> Option<Candidate> {
        let when = rng.choice(&self.conditions)?;
        if let Some(aim) = rng.choice(&self.aims) {
            start = aim.change(start, space, rng);
        }
        Some(under(when, start, space))
    }
}

/// A derived field cannot be set, so the search must come upon its value.
fn under(when: &Object, mut candidate: Candidate, space: &Space) -> Candidate {
    for (index, dimension) in space.dimensions.iter().enumerate() {
        if let DimensionKind::Field(name) = &dimension.kind
            && let Some(wanted) = when.get(name)
        {
            let mut value = space.value(&candidate, index).clone();
            if value.is_null() {
                value = dimension.shape.example();
            }
            lay_over(&mut value, wanted);
            if dimension.is_guessed || dimension.shape.fits(&value) {
                candidate = space.with(&candidate, index, value);
            }
        }
    }
    candidate
}

/// A condition names only some of an object's members.
fn lay_over(value: &mut Value, wanted: &Value) {
    match (value, wanted) {
        (Value::Object(members), Value::Object(wanted)) => {
            for (name, wanted) in wanted {
                lay_over(members.entry(name).or_insert(Value::Null), wanted);
            }
        }
        (value, _) => value.clone_from(wanted),
    }
}
