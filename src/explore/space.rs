//! All that the search can vary, and the candidates that it makes of them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::clues::Clues;
use super::examples;
use super::infer::{Inference, schema_like};
use super::shape::Shape;
use crate::base::Object;
use crate::review::CHECK_DATE;
use crate::script::{Channel, Medium, Opening};
use crate::timeline::Timeline;

/// The likelier first. A call that names none is a spoken phone call.
const CHANNELS: [(Channel, Medium); 4] = [
    (Channel::Web, Medium::Text),
    (Channel::Whatsapp, Medium::Text),
    (Channel::Web, Medium::Voice),
    (Channel::Whatsapp, Medium::Voice),
];

/// One thing that a call can set.
pub struct Dimension {
    pub kind: DimensionKind,
    pub shape: Shape,
    /// What it is in a call that does not set it.
    pub opening: Value,
    /// Its shape is partly a guess, as no type is declared.
    pub is_guessed: bool,
    /// A hook may change it, so a call that depends on its opening value must say so.
    pub is_unsure: bool,
}

/// Which field or which fact of the call a dimension is.
#[derive(Clone, Debug, PartialEq)]
pub enum DimensionKind {
    Field(String),
    Channel,
    Fact,
    Claimed,
    Resumed,
    From,
    Today,
    Metadata,
    Shared,
}

/// The value of each dimension that is set, by its place in the space.
pub type Candidate = BTreeMap<usize, Value>;

/// The dimensions of one agent.
pub struct Space {
    pub dimensions: Vec<Dimension>,
}

/// A candidate in the terms of a call.
#[derive(Clone, Debug, Default)]
pub struct CallSetup {
    pub opening: Opening,
    pub facts: Vec<String>,
    pub claimed: Option<String>,
    pub fields: Object,
    /// The values must be built as the fields' declared types, and not left as JSON.
    pub typed: bool,
}

impl Space {
    /// `opened` is an empty call, and `types` has a JSON schema for each field that declares one.
    pub fn of(opened: &Timeline, types: &Object, clues: &Clues) -> Space {
        let mut space = Space {
            dimensions: Vec::new(),
        };
        let named_in_hooks = names_in_hooks(opened, clues);
        for field in opened.agent.fields.iter().filter(|field| !field.derived) {
            let name = &field.name;
            let opening = opened.last().state.get(name).cloned().unwrap_or_default();
            let schema = types
                .get(name)
                .cloned()
                .unwrap_or_else(|| schema_like(&opening));
            let mut inference = Inference::new(clues, &schema);
            if let Some(shape) = inference.shape(name, &schema, 0) {
                let is_named = named_in_hooks
                    .as_ref()
                    .is_none_or(|names| names.contains(name));
                space.dimensions.push(Dimension {
                    kind: DimensionKind::Field(name.clone()),
                    is_guessed: inference.has_guessed,
                    // JavaScript's `undefined` reads as null, and cannot be written back.
                    is_unsure: is_named && (!opening.is_null() || shape.fits(&opening)),
                    shape,
                    opening,
                });
            }
        }
        space.add_the_call(clues);
        space
    }

    fn add_the_call(&mut self, clues: &Clues) {
        let channels = CHANNELS.iter().map(|pair| json!(pair)).collect();
        self.add(DimensionKind::Channel, Shape::choice("channel", channels));
        for words in clues.remembered() {
            self.add(
                DimensionKind::Fact,
                Shape::choice("remembers", vec![words.into()]),
            );
        }
        self.add(
            DimensionKind::Claimed,
            Shape::choice("claimed", vec![json!("4821")]),
        );
        self.add(
            DimensionKind::Resumed,
            Shape::choice("resumed", vec![json!(true)]),
        );

        let mut numbers = vec![json!(examples::PHONE)];
        for start in clues
            .usage("from")
            .constants
            .iter()
            .filter_map(Value::as_str)
        {
            numbers.extend(
                start
                    .starts_with('+')
                    .then(|| json!(format!("{start:5<10}"))),
            );
        }
        self.add(DimensionKind::From, Shape::choice("from", numbers));

        if clues.is_named("today") {
            let days = examples::dates(&clues.constants);
            let today = self.add(DimensionKind::Today, Shape::choice("today", days));
            // Only `check` plays a call that names no date on this one.
            today.opening = json!(CHECK_DATE);
            today.is_unsure = true;
        }
        let any_object = json!({"type": "object"});
        for (kind, name) in [
            (DimensionKind::Metadata, "metadata"),
            (DimensionKind::Shared, "shared"),
        ] {
            if !clues.usage(name).members.is_empty()
                && let Some(shape) = Inference::new(clues, &any_object).shape(name, &any_object, 0)
            {
                self.add(kind, shape).is_guessed = true;
            }
        }
    }

    fn add(&mut self, kind: DimensionKind, shape: Shape) -> &mut Dimension {
        self.dimensions.push(Dimension {
            kind,
            shape,
            opening: Value::Null,
            is_guessed: false,
            is_unsure: false,
        });
        self.dimensions.last_mut().expect("one was just added")
    }

    pub fn value<'a>(&'a self, candidate: &'a Candidate, index: usize) -> &'a Value {
        candidate
            .get(&index)
            .unwrap_or(&self.dimensions[index].opening)
    }

    /// The candidate with one dimension changed. An opening value is left unsaid.
    pub fn with(&self, candidate: &Candidate, index: usize, value: Value) -> Candidate {
        let mut changed = candidate.clone();
        if value == self.dimensions[index].opening {
            changed.remove(&index);
        } else {
            changed.insert(index, value);
        }
        changed
    }

    /// Every empty field filled in. Most lines need a few of them, and are not hindered by the rest.
    pub fn filled_in(&self) -> Candidate {
        let mut candidate = Candidate::new();
        for (index, dimension) in self.dimensions.iter().enumerate() {
            let is_empty =
                [json!(null), json!([]), json!({}), json!("")].contains(&dimension.opening);
            if is_empty && matches!(dimension.kind, DimensionKind::Field(_)) {
                candidate = self.with(&candidate, index, dimension.shape.example());
            }
        }
        candidate
    }

    /// The fields of a state that a call has been in, as far as they are within their types.
    pub fn candidate_of(&self, state: &Object) -> Candidate {
        let mut candidate = Candidate::new();
        for (index, dimension) in self.dimensions.iter().enumerate() {
            if let DimensionKind::Field(name) = &dimension.kind
                && let Some(value) = state.get(name)
                && (dimension.is_guessed || dimension.shape.fits(value))
            {
                candidate = self.with(&candidate, index, value.clone());
            }
        }
        candidate
    }

    pub fn setup(&self, candidate: &Candidate) -> CallSetup {
        let mut setup = CallSetup {
            typed: true,
            ..CallSetup::default()
        };
        for (&index, value) in candidate {
            let text = value.as_str().map(str::to_owned);
            let opening = &mut setup.opening;
            match &self.dimensions[index].kind {
                DimensionKind::Field(name) => {
                    drop(setup.fields.insert(name.clone(), value.clone()))
                }
                DimensionKind::Channel => {
                    if let Some((channel, medium)) =
                        CHANNELS.into_iter().find(|pair| json!(pair) == *value)
                    {
                        opening.channel = Some(channel);
                        opening.medium =
                            (medium != channel.medium_or_default(None)).then_some(medium);
                    }
                }
                DimensionKind::Fact => setup
                    .facts
                    .extend(text.map(|words| format!("Noted: {words}"))),
                DimensionKind::Claimed => setup.claimed = text,
                DimensionKind::Resumed => opening.resumed = true,
                DimensionKind::From => opening.from = text,
                DimensionKind::Today => opening.today = text.and_then(|day| day.parse().ok()),
                DimensionKind::Metadata => opening.metadata = Some(value.clone()),
                DimensionKind::Shared => opening.shared = Some(value.clone()),
            }
        }
        setup
    }
}

/// The names that occur in the hooks which our calls set off. `None` if such a hook's code was not found.
fn names_in_hooks(opened: &Timeline, clues: &Clues) -> Option<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for (hook, spellings) in [
        ("call", ["onCall", "on_call"]),
        ("memory", ["onMemory", "on_memory"]),
    ] {
        if opened.agent.has_hook(hook) {
            let function = spellings.into_iter().find(|name| clues.has_body(name))?;
            for clause in clues.clauses_reached_from(function) {
                names.extend(clause.names().map(str::to_owned));
            }
        }
    }
    Some(names)
}
