//! Reads an access path, such as `order.lines[0].price`, and what its last method says of its type.

use super::tokens::Token;

/// These go through a list, and hand each item to a block.
const ITERATORS: &str = "each each_with_index forEach map flatMap flat_map filter filter_map select reject find \
    some every any all none sum sort_by min_by max_by group_by";
const LENGTHS: &str = "length size count len";
const METHODS: [(TypeHint, &str); 6] = [
    (TypeHint::List, ITERATORS),
    (TypeHint::List, LENGTHS),
    (TypeHint::List, "join sort uniq compact take slice empty"),
    (
        TypeHint::Text,
        "upcase downcase capitalize strip split trim upper lower title toUpperCase toLowerCase \
         startsWith endsWith startswith endswith start_with end_with starts_with ends_with",
    ),
    (
        TypeHint::Number,
        "positive negative zero even odd round floor ceil abs times toFixed",
    ),
    (
        TypeHint::Date,
        "strftime iso8601 isoformat isoweekday wday yday to_date to_time saturday sunday",
    ),
];
const METHODS_OF_ANYTHING: &str = "nil present blank to_s to_i to_f to_h to_a to_sym inspect";
/// With no brackets after them, these are more often a key of the user's than a method.
const LIKELY_KEYS: &str = "title times all floor round filter saturday sunday";

/// The type that the code's use of a value suggests.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TypeHint {
    List,
    Text,
    Number,
    /// A day, or a moment.
    Date,
}

/// A variable and the members that are read from it, such as `this.order.lines[0].price`.
#[derive(Clone, Debug, Default)]
pub struct AccessPath {
    /// `this`, `order`, `lines`, `lines[]`, `price`.
    pub names: Vec<String>,
    /// The method that is called on the last of them.
    pub method: Option<String>,
    /// The type of the last of them.
    pub hint: Option<TypeHint>,
    /// The length of the last is taken.
    pub is_counted: bool,
}

/// The name under which the items of a list are known.
pub fn items_of(list: &str) -> String {
    format!("{list}[]")
}

impl AccessPath {
    /// The path that starts with the first token, and the tokens after it. A method ends it.
    pub fn parse(tokens: &[Token]) -> (AccessPath, &[Token]) {
        let mut path = AccessPath::default();
        for (index, token) in tokens.iter().enumerate() {
            match token {
                Token::Word(name) if index == 0 => path.names.push(name.clone()),
                Token::Item => path.names.push(items_of(path.last())),
                Token::Member(name) if !is_built_in(name) => path.names.push(name.clone()),
                Token::Member(method) | Token::Method(method) => {
                    path.method = Some(method.clone());
                    path.hint = hint_of(method);
                    path.is_counted = is_among(method, LENGTHS);
                    return (path, &tokens[index + 1..]);
                }
                _ => return (path, &tokens[index..]),
            }
        }
        (path, &[])
    }

    pub fn last(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    pub fn is_iterated(&self) -> bool {
        self.calls_one_of(ITERATORS)
    }

    /// Whether a method makes something else of the value. `to_s` and the like leave it as good as it was.
    pub fn is_transformed(&self) -> bool {
        self.method.is_some() && !self.calls_one_of(METHODS_OF_ANYTHING)
    }

    pub fn calls_one_of(&self, methods: &str) -> bool {
        self.method
            .as_ref()
            .is_some_and(|method| is_among(method, methods))
    }
}

/// Ruby calls methods with no brackets, so they look like members.
fn is_built_in(name: &str) -> bool {
    let is_a_method = hint_of(name).is_some() || is_among(name, METHODS_OF_ANYTHING);
    is_a_method && !is_among(name, LIKELY_KEYS)
}

fn hint_of(method: &str) -> Option<TypeHint> {
    let row = METHODS.iter().find(|(_, names)| is_among(method, names));
    row.map(|(hint, _)| *hint)
}

fn is_among(name: &str, names: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}
