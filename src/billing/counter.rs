//! Counts o200k tokens, and remembers what it has counted.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

use super::segment::WEIGHT_OF_TOKEN;

/// A count is forgotten after this many ledgers without it. That outlasts a comparison of every layout, cold and warm.
const ROUNDS_KEPT: u64 = 16;

/// o200k numbers its tokens from the most common. One past this is mostly two in a vocabulary a third of the size.
const FIRST_RARE_TOKEN: u32 = 70_000;
/// What Claude's older tokenizer adds, in weight: it splits rare words, keeps each line break apart from the
/// punctuation before it, and takes more tokens for a number.
const FOR_RARE_TOKEN: u64 = 750;
const FOR_LINE_BREAK: u64 = 1500;
const FOR_NUMBER: u64 = 1000;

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
    finer: Option<u64>,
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
    pub fn finer(&mut self, text: &str) -> (u64, u64) {
        self.sum(text, |paragraph, count| {
            *count.finer.get_or_insert_with(|| finer_weight(paragraph))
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

fn finer_weight(text: &str) -> u64 {
    let tokenizer = bpe_openai::o200k_base();
    let weight = |token: u32| {
        let bytes = tokenizer.bpe.token_bytes(token);
        let extras = [
            (token >= FIRST_RARE_TOKEN, FOR_RARE_TOKEN),
            (bytes.contains(&b'\n'), FOR_LINE_BREAK),
            (bytes.first().is_some_and(u8::is_ascii_digit), FOR_NUMBER),
        ];
        WEIGHT_OF_TOKEN
            + extras
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, extra)| extra)
                .sum::<u64>()
    };
    tokenizer.encode(text).into_iter().map(weight).sum()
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
