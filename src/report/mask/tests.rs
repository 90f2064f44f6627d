use super::finder::Finder;
use super::{MASK, cover};

const PROSE: &str = "You will answer the phone for a bike shop.";

/// With `#` for the mask.
fn masked(values: &[&str], text: &str) -> String {
    let finder = Finder::new(
        &values.iter().map(|value| value.to_string()).collect(),
        PROSE,
    )
    .unwrap();
    cover(
        text,
        finder
            .find(text)
            .into_iter()
            .map(|found| found.bytes)
            .collect(),
    )
    .replace(MASK, "#")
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
