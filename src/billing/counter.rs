//! Counts o200k tokens, and remembers what it has counted.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

use serde::Deserialize;

use super::segment::WEIGHT_OF_TOKEN;

/// A count is forgotten after this many ledgers without it. That outlasts a comparison of every layout, cold and warm.
const ROUNDS_KEPT: u64 = 16;

/// o200k numbers its tokens from the most common. One past this is mostly two in a vocabulary a third of the size.
const FIRST_RARE_TOKEN: u32 = 70_000;

/// The tokens that Claude's older tokenizer adds for each o200k token of a kind. `benches/fit_counts.py` fits them.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Extras {
    rare: f64,
    line_break: f64,
    /// Punctuation with the word after it, as in `-edge`.
    joined: f64,
    /// Letters that go on from those before them: the later parts of a word, or of an id.
    piece: f64,
    /// A space after a number, which o200k makes a part of the next word.
    after_number: f64,
}

impl Extras {
    pub const FITTED: Extras = Extras {
        rare: 0.74,
        line_break: 0.9,
        joined: 0.47,
        piece: 0.3,
        after_number: 1.0,
    };

    pub fn each(self) -> [f64; 5] {
        [
            self.rare,
            self.line_break,
            self.joined,
            self.piece,
            self.after_number,
        ]
    }
}

/// Counts are kept by paragraph, so an edit to a long page recounts one paragraph. Only hashes are kept, never texts.
#[derive(Debug, Default)]
pub struct Counter {
    paragraphs: HashMap<u64, Count>,
    round: u64,
}

#[derive(Debug, Default)]
struct Count {
    /// Each count is worked out when it is first asked for.
    tokens: Option<u64>,
    /// All its tokens, and those of each kind of [`Extras`].
    kinds: Option<(u32, [u32; 5])>,
    last_used: u64,
}

impl Counter {
    /// Does the slow part of the first count, so that another thread can do it ahead of time.
    pub fn load_tokenizer() {
        bpe_openai::o200k_base();
    }

    #[cfg(test)]
    pub fn count(&mut self, text: &str) -> u64 {
        self.measure(text).0
    }

    /// The text's tokens, and a hash of it.
    pub fn measure(&mut self, text: &str) -> (u64, u64) {
        let tokens = |paragraph: &str| bpe_openai::o200k_base().count(paragraph) as u64;
        self.sum(text, |paragraph, count| {
            *count.tokens.get_or_insert_with(|| tokens(paragraph))
        })
    }

    /// The text's weight for Claude up to 4.6, whose tokenizer is not public, and the same hash.
    ///
    /// One scale does not do for it: plain words take as many tokens as in o200k, and lists or ids a quarter more.
    pub fn finer(&mut self, text: &str, extras: Extras) -> (u64, u64) {
        let weights = extras
            .each()
            .map(|extra| (extra * WEIGHT_OF_TOKEN as f64).round() as u64);
        self.sum(text, |paragraph, count| {
            let (all, kinds) = *count.kinds.get_or_insert_with(|| count_kinds(paragraph));
            let added = kinds
                .into_iter()
                .zip(weights)
                .map(|(count, weight)| u64::from(count) * weight);
            u64::from(all) * WEIGHT_OF_TOKEN + added.sum::<u64>()
        })
    }

    fn sum(&mut self, text: &str, of_paragraph: impl Fn(&str, &mut Count) -> u64) -> (u64, u64) {
        let mut whole = DefaultHasher::new();
        let mut sum = 0;
        for paragraph in paragraphs(text) {
            let mut hasher = DefaultHasher::new();
            hasher.write(paragraph.as_bytes());
            let hash = hasher.finish();
            let count = self.paragraphs.entry(hash).or_default();
            count.last_used = self.round;
            sum += of_paragraph(paragraph, count);
            whole.write_u64(hash);
        }
        (sum, whole.finish())
    }

    pub fn next_round(&mut self) {
        self.round += 1;
        self.paragraphs
            .retain(|_, count| self.round - count.last_used <= ROUNDS_KEPT);
    }
}

fn count_kinds(text: &str) -> (u32, [u32; 5]) {
    let tokenizer = bpe_openai::o200k_base();
    let tokens = tokenizer.encode(text);
    let mut counts = [0; 5];
    let mut before = b' ';
    for token in &tokens {
        let bytes = tokenizer.bpe.token_bytes(*token);
        let is_joined = matches!(bytes, [mark, letter, ..]
            if mark.is_ascii_punctuation() && *mark != b'_' && letter.is_ascii_alphabetic());
        let kinds = [
            *token >= FIRST_RARE_TOKEN,
            bytes.contains(&b'\n'),
            is_joined,
            before.is_ascii_alphabetic() && bytes.iter().all(u8::is_ascii_alphabetic),
            before.is_ascii_digit() && bytes.starts_with(b" "),
        ];
        before = bytes.last().copied().unwrap_or(before);
        for (count, is_of_kind) in counts.iter_mut().zip(kinds) {
            *count += u32::from(is_of_kind);
        }
    }
    (tokens.len() as u32, counts)
}

/// Cuts the text after blank lines, where o200k ends a token too, so that the parts' counts add up to the whole's.
pub fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    let starts_token = |next: char| !next.is_whitespace() && next != '/';
    let mut paragraphs = Vec::new();
    let mut start = 0;
    for (line_end, _) in text.match_indices('\n') {
        let (before, after) = text.split_at(line_end + 1);
        if before.ends_with("\n\n") && after.starts_with(starts_token) {
            paragraphs.push(&before[start..]);
            start = before.len();
        }
    }
    if !text.is_empty() {
        paragraphs.push(&text[start..]);
    }
    paragraphs.into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_by_paragraph_gives_the_tokenizers_own_count() {
        let bits = [
            "\n", "\n\n", " ", "\t", "\r", "/", ".", "'s", "word", "Été", "予約", "12", "#",
            "\u{301}", "\u{a0}",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut counter = Counter::default();
        for _ in 0..2000 {
            let text: String = (0..random.usize(..14))
                .map(|_| bits[random.usize(..bits.len())])
                .collect();
            assert_eq!(
                counter.count(&text),
                bpe_openai::o200k_base().count(text.as_str()) as u64,
                "{text:?}"
            );
        }
    }

    #[test]
    fn a_thousand_saves_leave_only_recent_counts() {
        let mut counter = Counter::default();
        for save in 0..1000 {
            counter.next_round();
            counter.count(&format!("A paragraph that stays.\n\nEdit number {save}."));
        }
        assert_eq!(counter.paragraphs.len() as u64, ROUNDS_KEPT + 2);
    }
}
