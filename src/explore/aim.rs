//! Changes a candidate with one line in mind, by the conditions that stand above that line.
//!
//! Changing one thing at a time cannot pass `a == 3 && b == "x" && c > 100`, as no step on the way
//! renders anything new. This changes them together.

use fastrand::Rng;
use serde_json::Value;

use super::clues::{Clause, Clues, items_of};
use super::numbers::neighbours;
use super::shape::{Breadth, Variation};
use super::space::{Candidate, DimensionKind, Space};
use crate::base::Place;

/// The nearest conditions are nearly always acted on, and the others now and then.
const NEAR_CLAUSES: usize = 6;
const CHANCE_IF_NEAR: f32 = 0.8;
const CHANCE_IF_FAR: f32 = 0.25;
/// How often a value is one that the condition names, and not just any.
const CHANCE_OF_A_NAMED_VALUE: f32 = 0.8;
/// How often a candidate gets one more change that no condition asks for.
const CHANCE_OF_A_BLIND_CHANGE: f32 = 0.2;
const MOST_CLAUSES: usize = 40;

/// The clauses that may decide whether a line renders, the nearest first.
pub struct Aim(Vec<Clause>);

impl Aim {
    pub fn at(line: &Place, clues: &Clues, space: &Space, derived_fields: &[&str]) -> Aim {
        let mut clauses = Vec::new();
        for clause in clues.clauses_above(line) {
            clauses.push(clause.clone());
            for name in clause.names().filter(|name| derived_fields.contains(name)) {
                for mut inner in clues.clauses_reached_from(name) {
                    inner.constants.extend(clause.constants.iter().cloned());
                    clauses.push(inner);
                }
            }
        }
        let is_known = |name: &str| {
            space
                .dimensions
                .iter()
                .any(|dimension| dimension.shape.has_part(part_for(name)))
        };
        clauses.retain(|clause| clause.paths.iter().any(|path| is_known(path.last())));
        clauses.truncate(MOST_CLAUSES);
        Aim(clauses)
    }

    pub fn change(&self, mut candidate: Candidate, space: &Space, rng: &mut Rng) -> Candidate {
        // The nearest conditions go last, so that they have the last word.
        for (distance, clause) in self.0.iter().enumerate().rev() {
            let chance = if distance < NEAR_CLAUSES {
                CHANCE_IF_NEAR
            } else {
                CHANCE_IF_FAR
            };
            for path in &clause.paths {
                if rng.f32() < chance {
                    candidate = act_on(&path.names, &clause.constants, candidate, space, rng);
                }
            }
        }
        if self.0.is_empty() || rng.f32() < CHANCE_OF_A_BLIND_CHANGE {
            let index = rng.usize(..space.dimensions.len());
            let variations = space.dimensions[index]
                .shape
                .variations(space.value(&candidate, index), Breadth::Wide);
            if let Some(variation) = rng.choice(variations) {
                candidate = space.with(&candidate, index, variation.value);
            }
        }
        candidate
    }
}

/// The channel and the medium are one dimension.
fn part_for(name: &str) -> &str {
    if name == "medium" { "channel" } else { name }
}

/// Gives a new value to the part that a path of names ends in.
fn act_on(
    path: &[String],
    constants: &[Value],
    candidate: Candidate,
    space: &Space,
    rng: &mut Rng,
) -> Candidate {
    let part = part_for(path.last().map_or("", String::as_str));
    let mut owners: Vec<usize> = (0..space.dimensions.len())
        .filter(|index| space.dimensions[*index].shape.has_part(part))
        .collect();
    // `held.day` is about `held`, although `slots` has a `day` too.
    let is_in_path = |index: &usize| match &space.dimensions[*index].kind {
        DimensionKind::Field(field) => path.iter().any(|name| name.trim_end_matches("[]") == field),
        DimensionKind::Fact => constants.contains(&space.dimensions[*index].shape.example()),
        _ => false,
    };
    if owners.iter().any(is_in_path) {
        owners.retain(is_in_path);
    }
    let Some(index) = rng.choice(owners) else {
        return candidate;
    };

    let dimension = &space.dimensions[index];
    let current = space.value(&candidate, index);
    let wants_a_named_value = rng.f32() < CHANCE_OF_A_NAMED_VALUE;
    let named: Vec<Value> = constants
        .iter()
        .cloned()
        .chain(constants.iter().flat_map(neighbours))
        .collect();
    if wants_a_named_value && current.is_string() && named.contains(current) && rng.bool() {
        return candidate;
    }
    let breadth = if wants_a_named_value {
        Breadth::Likely
    } else {
        Breadth::Wide
    };
    let mut variations = dimension.shape.variations(current, breadth);
    variations.retain(|variation| variation.part == part || variation.part == items_of(part));
    let is_named = |variation: &Variation| named.contains(&variation.became);
    if wants_a_named_value && variations.iter().any(is_named) {
        variations.retain(is_named);
    }
    // A condition may also ask for the opening value, as `!held` does.
    let choice = rng.usize(..=variations.len() * 3);
    let value = match variations.get(choice / 3) {
        Some(variation) => variation.value.clone(),
        None => dimension.opening.clone(),
    };
    space.with(&candidate, index, value)
}
