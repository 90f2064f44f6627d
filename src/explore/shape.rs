//! The values that a field may take, and how to get from one of them to the next.

use serde_json::Value;

use crate::base::Object;

/// The type of a value, with examples of each of its parts.
#[derive(Clone, Debug)]
pub enum Shape {
    Scalar(Scalar),
    List {
        name: String,
        item: Box<Shape>,
        /// The lengths to try.
        lengths: Vec<usize>,
    },
    Object {
        name: String,
        members: Vec<Member>,
    },
    /// The first gives the example.
    OneOf(Vec<Shape>),
    /// Nothing says what it is. It is most likely the first of these.
    Guess(Vec<Shape>),
}

/// A text, a number or a flag, with the values to try.
#[derive(Clone, Debug)]
pub struct Scalar {
    pub name: String,
    /// Never empty. The first is the example.
    pub likely: Vec<Value>,
    /// Constants from anywhere in the source, for when the likely values do not reach a line.
    pub unlikely: Vec<Value>,
    /// No other value is within the type.
    pub is_closed: bool,
}

/// One key of an object.
#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub shape: Shape,
    pub is_optional: bool,
}

/// A value that differs from another in one place.
#[derive(Clone, Debug)]
pub struct Variation<'s> {
    pub value: Value,
    /// The name of the part that changed.
    pub part: &'s str,
    /// What that part became. For a list it is the length.
    pub became: Value,
    /// It is one of a few that the type lists, as a stage or a flag is.
    pub is_a_choice: bool,
}

/// How far afield to look for values.
#[derive(Clone, Copy, PartialEq)]
pub enum Breadth {
    Likely,
    /// Constants from anywhere in the source too, and every value of every guess.
    Wide,
}

impl Shape {
    /// Exactly these values.
    pub fn choice(name: &str, values: Vec<Value>) -> Shape {
        Shape::Scalar(Scalar {
            name: name.to_owned(),
            likely: values,
            unlikely: Vec::new(),
            is_closed: true,
        })
    }

    /// An ordinary value, with every part filled in.
    pub fn example(&self) -> Value {
        match self {
            Shape::Scalar(scalar) => scalar.likely[0].clone(),
            Shape::List { item, .. } => Value::Array(vec![item.example()]),
            Shape::Object { members, .. } => members
                .iter()
                .map(|member| (member.name.clone(), member.shape.example()))
                .collect(),
            Shape::OneOf(options) | Shape::Guess(options) => options[0].example(),
        }
    }

    /// Whether it, or anything inside it, has this name.
    pub fn has_part(&self, part: &str) -> bool {
        match self {
            Shape::Scalar(scalar) => scalar.name == part,
            Shape::List { name, item, .. } => name == part || item.has_part(part),
            Shape::Object { name, members } => {
                name == part || members.iter().any(|member| member.shape.has_part(part))
            }
            Shape::OneOf(options) | Shape::Guess(options) => {
                options.iter().any(|option| option.has_part(part))
            }
        }
    }

    pub fn fits(&self, value: &Value) -> bool {
        match (self, value) {
            (Shape::Scalar(scalar), _) if scalar.is_closed => scalar.likely.contains(value),
            (Shape::Scalar(scalar), _) => {
                let kind = std::mem::discriminant(value);
                scalar
                    .likely
                    .iter()
                    .any(|known| std::mem::discriminant(known) == kind)
            }
            (Shape::List { item, .. }, Value::Array(items)) => {
                items.iter().all(|each| item.fits(each))
            }
            (Shape::Object { members, .. }, Value::Object(given)) => {
                members.iter().all(|member| match given.get(&member.name) {
                    Some(value) => member.shape.fits(value),
                    None => member.is_optional,
                })
            }
            (Shape::OneOf(options) | Shape::Guess(options), _) => {
                options.iter().any(|option| option.fits(value))
            }
            _ => false,
        }
    }

    /// Whether each part of the value whose kind was guessed is of the likeliest kind.
    pub fn is_first_guess(&self, value: &Value) -> bool {
        match (self, value) {
            (Shape::Guess(options), _) => {
                options[0].fits(value) && options[0].is_first_guess(value)
            }
            (Shape::OneOf(options), _) => options
                .iter()
                .any(|option| option.fits(value) && option.is_first_guess(value)),
            (Shape::List { item, .. }, Value::Array(items)) => {
                items.iter().all(|each| item.is_first_guess(each))
            }
            (Shape::Object { members, .. }, Value::Object(given)) => members.iter().all(|member| {
                given
                    .get(&member.name)
                    .is_none_or(|value| member.shape.is_first_guess(value))
            }),
            _ => true,
        }
    }

    /// Every value that is one change away from `current`, the plainest first.
    pub fn variations(&self, current: &Value, breadth: Breadth) -> Vec<Variation<'_>> {
        let mut found = match (self, current) {
            (Shape::Scalar(scalar), _) => scalar.variations(breadth),
            (
                Shape::List {
                    name,
                    item,
                    lengths,
                },
                Value::Array(items),
            ) => {
                let mut found = resized(name, item, lengths, items);
                found.extend(item_variations(item, items, breadth));
                found
            }
            (Shape::Object { members, .. }, Value::Object(given)) => {
                object_variations(members, given, breadth)
            }
            // One value of each other kind is enough to learn whether a guess was wrong.
            (Shape::Guess(options), _) if breadth == Breadth::Likely => {
                option_variations(options, current, breadth, 1)
            }
            (Shape::OneOf(options) | Shape::Guess(options), _) => {
                option_variations(options, current, breadth, usize::MAX)
            }
            (Shape::List { name, .. } | Shape::Object { name, .. }, _) => {
                let example = self.example();
                let mut found = vec![Variation::of(name, example.clone(), Value::Bool(true))];
                found.extend(self.variations(&example, breadth));
                found
            }
        };
        found.retain(|variation| variation.value != *current);
        found
    }
}

impl Scalar {
    fn variations(&self, breadth: Breadth) -> Vec<Variation<'_>> {
        let unlikely = self.unlikely.iter().filter(|_| breadth == Breadth::Wide);
        let variation = |value: &Value| Variation {
            is_a_choice: self.is_closed,
            ..Variation::of(&self.name, value.clone(), value.clone())
        };
        self.likely.iter().chain(unlikely).map(variation).collect()
    }
}

impl<'s> Variation<'s> {
    fn of(part: &'s str, value: Value, became: Value) -> Self {
        Variation {
            value,
            part,
            became,
            is_a_choice: false,
        }
    }

    /// Something became absent, empty or zero, which is what breaks most views.
    pub fn is_an_edge(&self) -> bool {
        self.became.is_null() || self.became == 0 || self.became == ""
    }
}

/// Each option that `current` does not fit gives at most `most_of_others` variations.
fn option_variations<'s>(
    options: &'s [Shape],
    current: &Value,
    breadth: Breadth,
    most_of_others: usize,
) -> Vec<Variation<'s>> {
    let own = options.iter().position(|option| option.fits(current));
    let mut found = Vec::new();
    for (index, option) in options.iter().enumerate() {
        if index == own.unwrap_or(0) {
            found.extend(option.variations(current, breadth));
            continue;
        }
        // Another option starts from its own example, even if it is an object too.
        let start = if matches!(option, Shape::Scalar(_)) {
            current
        } else {
            &Value::Null
        };
        found.extend(
            option
                .variations(start, breadth)
                .into_iter()
                .take(most_of_others),
        );
    }
    found
}

fn resized<'s>(
    name: &'s str,
    item: &Shape,
    lengths: &[usize],
    items: &[Value],
) -> Vec<Variation<'s>> {
    let of_length = |&length: &usize| {
        let mut resized = items.to_vec();
        resized.resize(length, item.example());
        Variation::of(name, resized.into(), length.into())
    };
    lengths.iter().map(of_length).collect()
}

/// Views single out a list's first item and its last, so those two are varied.
fn item_variations<'s>(item: &'s Shape, items: &[Value], breadth: Breadth) -> Vec<Variation<'s>> {
    let mut items = items.to_vec();
    if items.is_empty() {
        items.push(item.example());
    }
    let mut ends = vec![0, items.len() - 1];
    ends.dedup();
    let mut found = Vec::new();
    for index in ends {
        for mut variation in item.variations(&items[index], breadth) {
            let mut changed = items.clone();
            changed[index] = variation.value;
            variation.value = changed.into();
            found.push(variation);
        }
    }
    found
}

fn object_variations<'s>(
    members: &'s [Member],
    given: &Object,
    breadth: Breadth,
) -> Vec<Variation<'s>> {
    let mut found = Vec::new();
    for member in members {
        let current = given.get(&member.name).unwrap_or(&Value::Null);
        for mut variation in member.shape.variations(current, breadth) {
            let mut changed = given.clone();
            changed.insert(member.name.clone(), variation.value);
            variation.value = changed.into();
            found.push(variation);
        }
        if member.is_optional {
            let mut without = given.clone();
            without.shift_remove(&member.name);
            found.push(Variation::of(&member.name, without.into(), Value::Null));
        }
    }
    found
}
