//! The words that each known language has for numbers. A new language is one more table.

/// What a word does in a spoken number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// A number below a thousand.
    Number(u32),
    /// A hundred or a thousand, which multiplies what is before it.
    Times(u32),
    /// `double`: the next digit comes this many times.
    Repeat(usize),
    /// The `and` of `a hundred and ten`.
    And,
    /// The letter `o`, which is a zero only between two numbers.
    LetterO,
    /// The `plus` ahead of a country's code.
    Plus,
}

/// Words are in lower case and without accents, and `/` parts the words for one number.
pub struct NumberWords {
    pub name: &'static str,
    /// From 0 up, one by one.
    ones: &'static str,
    /// From 20 up, by tens.
    tens: &'static str,
    /// From 100 up, by hundreds, where they are one word.
    hundreds: &'static str,
    others: &'static [(&'static str, Meaning)],
    /// It says `thirty and four`.
    pub has_and_after_tens: bool,
}

pub const LANGUAGES: [NumberWords; 2] = [
    NumberWords {
        name: "English",
        ones: "zero/oh/nought/naught one two three four five six seven eight nine/niner ten eleven twelve \
               thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
        tens: "twenty thirty forty fifty sixty seventy eighty ninety",
        hundreds: "",
        others: &[
            ("hundred", Meaning::Times(100)),
            ("thousand", Meaning::Times(1000)),
            ("double", Meaning::Repeat(2)),
            ("triple", Meaning::Repeat(3)),
            ("treble", Meaning::Repeat(3)),
            ("and", Meaning::And),
            ("o", Meaning::LetterO),
            ("plus", Meaning::Plus),
        ],
        has_and_after_tens: false,
    },
    NumberWords {
        name: "Spanish",
        ones: "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince \
               dieciseis diecisiete dieciocho diecinueve veinte veintiuno veintidos veintitres veinticuatro \
               veinticinco veintiseis veintisiete veintiocho veintinueve",
        tens: "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa",
        hundreds: "cien/ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos \
                   ochocientos novecientos",
        others: &[
            ("mil", Meaning::Times(1000)),
            ("doble", Meaning::Repeat(2)),
            ("triple", Meaning::Repeat(3)),
            ("y", Meaning::And),
            ("mas", Meaning::Plus),
        ],
        has_and_after_tens: true,
    },
];

impl NumberWords {
    pub fn words(&self) -> Vec<(&'static str, Meaning)> {
        let mut words = self.others.to_vec();
        for (list, first, step) in [
            (self.ones, 0, 1),
            (self.tens, 20, 10),
            (self.hundreds, 100, 100),
        ] {
            for (place, spellings) in (0..).zip(list.split_whitespace()) {
                let meaning = Meaning::Number(first + place * step);
                words.extend(spellings.split('/').map(|word| (word, meaning)));
            }
        }
        words
    }
}
