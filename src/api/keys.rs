//! Tells a key from what only stands in its place, so that hiding keys alters no ordinary words.

/// What is shown and stored in place of a key.
pub const HIDDEN: &str = "[key]";

const SHORTEST_KEY: usize = 6;
/// From this length, a run of letters or of digits is no word or number that a text would have by chance.
const LONGEST_WORD: usize = 15;
/// What guides to local servers tell people to set, as SDKs insist on some key.
const PLACEHOLDERS: [&str; 5] = [
    "not-needed",
    "not-required",
    "no-key",
    "lm-studio",
    "api-key",
];
/// How the name of a header, a field or a variable ends if it holds a secret.
const SECRET_WORDS: [&str; 15] = [
    "key",
    "apikey",
    "token",
    "secret",
    "secrets",
    "password",
    "passphrase",
    "auth",
    "authorization",
    "credential",
    "credentials",
    "signature",
    "sig",
    "cookie",
    "jwt",
];
const OTHER_SECRETS: [&str; 2] = ["connection_string", "access_key_id"];
const NOT_SECRETS: [&str; 2] = ["cache_key", "idempotency_key"];

/// False for a value such as `none`, `anything` or `12345678`.
pub fn looks_like_a_key(value: &str) -> bool {
    let is_word = value.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    value.len() >= SHORTEST_KEY
        && (value.len() > LONGEST_WORD || !(is_word || is_number))
        && !PLACEHOLDERS.contains(&value)
}

/// True for `x-api-key` and `accessToken`, and false for `x-portkey-provider` and `max_tokens`.
pub fn names_a_secret(name: &str) -> bool {
    let name = heck::AsSnakeCase(name).to_string();
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let last_word = name.rsplit('_').next().unwrap_or_default();
    (SECRET_WORDS.contains(&last_word) || ends_in(&OTHER_SECRETS)) && !ends_in(&NOT_SECRETS)
}

/// The key that a header carries, if it carries one. It follows its scheme, as in `Bearer KEY`.
pub fn in_header<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let key = value.split_whitespace().last()?;
    (names_a_secret(name) && looks_like_a_key(key)).then_some(key)
}
