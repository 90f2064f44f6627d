use super::finder::words_of;
use super::held::Held;
use super::search::{TextKind, TextSearch, merged};
use super::{MASK, cover};

const PROSE: &str = "you will answer the phone for a bike shop";

/// With `#` for the mask.
fn masked(values: &[&str], text: &str) -> String {
    let held = Held {
        values: values.iter().map(|value| value.to_string()).collect(),
        ..Held::default()
    };
    let search = TextSearch::new(held, &words_of(PROSE).collect()).unwrap();
    let found = merged(text, search.find(text, TextKind::Speech));
    cover(text, &found).replace(MASK, "#")
}

#[test]
fn case_accents_and_spacing_hide_nothing() {
    for written in [
        "José Straße",
        "JOSE STRASSE",
        "Jose\u{301}\n  Straße",
        "josé_straße",
        "Ｊｏｓé Straße",
    ] {
        assert_eq!(
            masked(&["José Straße"], &format!("I am {written}.")),
            "I am #.",
            "{written}"
        );
    }
    assert_eq!(masked(&["Işık"], "IŞIK, I-Ş-I-K"), "#, #");
}

#[test]
fn escapes_hide_nothing() {
    for written in [
        r"Zo\u00eb O'Hara",
        r"Zo\\u00EB\\nO\u0027Hara",
        "Zo&#xEB; O&#39;Hara",
        "Zo%C3%AB%20O%27Hara",
    ] {
        assert_eq!(
            masked(&["Zoë O'Hara"], &format!("({written})")),
            "(#)",
            "{written}"
        );
    }
    assert_eq!(
        masked(&["𠮷田", "Ann"], r"\ud842\udfb7\u7530 a\nAnn"),
        r"# a\n#"
    );
    assert_eq!(masked(&["nancy"], r"C:\nancy"), r"C:\#");
}

#[test]
fn a_number_is_found_in_any_grouping_and_without_its_prefix() {
    assert_eq!(
        masked(
            &["+14155550141"],
            "1 (415) 555-0141 or 415.555.0141 or 555 0141"
        ),
        "# or # or #"
    );
    assert_eq!(masked(&["1250"], "$1,250 of 31250"), "$# of 31250");
}

#[test]
fn the_words_of_a_name_are_masked_and_ordinary_words_are_not() {
    assert_eq!(
        masked(&["Will Okafor"], "Will, I will call mr okafor."),
        "#, I will call mr #."
    );
    assert_eq!(
        masked(&["Friday at noon"], "Friday at noon, or any Friday"),
        "#, or any Friday"
    );
    assert_eq!(
        masked(&["田中 太郎", "Li Wei"], "田中さん, Ms Li"),
        "#さん, Ms #"
    );
    assert_eq!(
        masked(&["red bike"], "A red bike is a bike."),
        "A # is a bike."
    );
    assert_eq!(
        masked(&["The flat above Dunmore garage"], "The flat in Dunmore"),
        "The flat in #"
    );
}

#[test]
fn a_short_value_is_masked_only_where_it_stands_alone() {
    assert_eq!(
        masked(&["Al", "4"], "Also call AL at 4, not 14 or a l."),
        "Also call # at #, not 14 or a l."
    );
    assert_eq!(
        masked(&["A", "B+"], "A is a type, as B+ is and B is not"),
        "# is a type, as # is and B is not"
    );
    assert_eq!(masked(&["李明"], "我是李明。"), "我是#。");
    assert_eq!(masked(&["", " ", "-", "\u{301}"], "a - b"), "a - b");
}

#[test]
fn a_value_that_is_cut_short_is_still_masked() {
    assert_eq!(masked(&["Bartholomew"], "it is \"Bartho…"), "it is \"#…");
    assert_eq!(masked(&["Bartholomew"], "…lomew, hello"), "…#, hello");
    let long = "has been treated for a heart murmur since spring and takes two tablets every morning with food";
    assert_eq!(masked(&[long], &format!("She {long}!")), "She #!");
    assert_eq!(masked(&[long], &format!("…{}…", &long[12..70])), "…#…");
}

#[test]
fn no_value_survives_in_any_surroundings() {
    let alphabet: Vec<_> = "abÉßİ李\u{301}7 \n\\u&#;%…\"".chars().collect();
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..500 {
        let mut text = || {
            (0..random.usize(..40))
                .filter_map(|_| random.choice(&alphabet))
                .collect::<String>()
        };
        let value = format!("q{}zzzz{}q", text(), text());
        let quoted = serde_json::to_string(&value).unwrap();
        let shown = masked(
            &[&value],
            &format!("{} {value} {} {quoted}", text(), text()),
        );
        assert!(!shown.contains('z'), "{value:?} in {shown:?}");
    }
}

#[test]
fn a_held_number_is_found_in_words() {
    for (held, said, shown) in [
        ("EL4 7QN", "it's E L four, seven Q N.", "it's #."),
        ("40117", "forty, one seventeen, yes", "#, yes"),
        ("40117", "forty thousand one hundred and seventeen", "#"),
        ("900123", "nine hundred one two three", "#"),
        ("901", "flat nine hundred and one", "flat #"),
        ("700", "room seven double oh", "room #"),
        ("305", "room three o five", "room #"),
        ("FW-2048", "twenty forty-eight, I think", "#, I think"),
        ("234", "piso doscientos treinta y cuatro", "piso #"),
        ("126", "el uno, veintiséis", "el #"),
    ] {
        assert_eq!(masked(&[held], said), shown, "{said}");
    }
}

#[test]
fn a_held_number_is_found_by_its_end() {
    assert_eq!(
        masked(&["+447700900123"], "It ends in 0123."),
        "It ends in #."
    );
    assert_eq!(masked(&["TW4471"], "Number 4471?"), "Number #?");
    assert_eq!(masked(&["1984-11-30"], "At 11:30."), "At 11:30.");
}

#[test]
fn a_phone_number_or_a_code_is_masked_though_it_is_not_held() {
    for number in [
        "07700 900123",
        "+44 (0)7700 900-123",
        "(415) 555-0141",
        "555.0141",
        "06.12.34.56.78",
        "030/123 4567",
        "５５５‑０１４１",
        "4111 1111 1111 1111",
        "Five five five, oh one one seven",
        "plus one, five five five, oh one four eight",
        "oh seven seven double oh, nine hundred, one two three",
        "five fifty-five, zero one forty-eight",
        "triple five 0117",
        "eight hundred, nine hundred, twelve",
        "four eight two one",
        "seis cero cero, doce, treinta y cuatro, cincuenta y seis",
    ] {
        let text = format!("Try {number}. Thanks");
        assert_eq!(masked(&[], &text), "Try #. Thanks", "{number}");
    }
}

#[test]
fn an_address_is_masked_though_it_is_not_held() {
    for address in [
        "mokafor@example.com",
        "M.O'Kafor+vet@mail.example.co.uk",
        "mokafor%40example.com",
        "mokafor@…",
        "maria dot okafor at example dot com",
        "m okafor at example dot co dot uk",
        "mokafor at example.com",
        "maria punto okafor arroba ejemplo punto es",
    ] {
        let text = format!("It's {address}, thanks.");
        assert_eq!(masked(&[], &text), "It's #, thanks.", "{address}");
    }
}

#[test]
fn ordinary_numbers_are_left_alone() {
    for text in [
        "Two or three nights, for two of us. Oh, one more thing.",
        "One, two, three, go.",
        "One o'clock, or five to nine, for four dollars.",
        "I have nine thirty, ten fifteen, eleven forty-five.",
        "It comes to five hundred and ninety-seven dollars.",
        "Twelve thousand five hundred, or a hundred and twenty thousand four hundred and ten.",
        "A double room, once, in nineteen ninety-nine.",
        "On 2026-03-03 10:30, 03/04/2026 or 2026-03-03T10:30:00.000Z, 9.00-17.00, in 2020-2026.",
        "Free:\n08:00\n10:30\n13:00 14:00 15:00 16:00",
        "It is $1250000, 1,250,000 or 3.1415926.",
        "Book online at example.com, 2 @ $5.",
        "Son dos o tres, a las once y media.",
    ] {
        assert_eq!(masked(&["+15550117"], text), text);
    }
    assert_eq!(masked(&["2", "3"], "two or three"), "two or three");
}

#[test]
fn any_row_of_number_words_can_be_read() {
    let words = [
        "oh", "o", "one", "nine", "twenty", "hundred", "thousand", "and", "double", "plus", "7",
        "y", "mil", "ciento", "treinta", ",", "…", "½", "㎒", "é", "\\n", "@", "at", "dot",
    ];
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..2000 {
        let row: Vec<_> = (0..random.usize(..12))
            .filter_map(|_| random.choice(words))
            .collect();
        let text = format!("{} is five five five oh one one seven", row.join(" "));
        assert!(!masked(&["901"], &text).contains("five"), "{text}");
    }
}
