use super::Author::{App, Tool, User};
use super::{Author, Flaw, flaws_in};

fn found(text: &str, author: Author) -> Vec<&str> {
    let flaws = flaws_in(text, author).into_iter();
    flaws.map(|(_, range)| &text[range]).collect()
}

#[test]
fn what_a_template_or_a_serialiser_left_is_found() {
    for (author, text, flaw) in [
        (App, "Welcome {guest} aboard.", "{guest}"),
        (App, "Give information to {guest.name}.", "{guest.name}"),
        (App, "The fare is %(fare)s.", "%(fare)s"),
        (App, "Say \"Welcome, {{ guest }}\".", "{{ guest }}"),
        (App, "The guest's cabin is undefined.", "undefined"),
        (App, "Berths, if any: undefined", "undefined"),
        (App, "Deck: [object Promise]", "[object Promise]"),
        (Tool, "Sails at undefined from pier 2", "undefined"),
        (Tool, r#"{"note": "Dear {guest}"}"#, "{guest}"),
        (Tool, r#"{"error": "[object Object]"}"#, "[object Object]"),
        (
            Tool,
            "<ferry.Berth object at 0x10ab>",
            "<ferry.Berth object at 0x10ab>",
        ),
        (
            Tool,
            "<coroutine object fare at 0x10ab>",
            "<coroutine object fare at 0x10ab>",
        ),
        (
            Tool,
            "#<Ferry::Berth:0x000055d0>",
            "#<Ferry::Berth:0x000055d0",
        ),
        (User, "I&#39;m on deck two.", "&#39;"),
    ] {
        assert_eq!(found(text, author), [flaw], "{text}");
    }
}

#[test]
fn prose_code_and_the_users_own_words_are_left_alone() {
    for (author, text) in [
        (App, "When a fare is undefined, ask the purser."),
        (App, "The order of sailings is undefined."),
        (App, "Explain undefined terms."),
        (App, "Calls GET /berths/{berth_id}."),
        (App, "Answer in the format {day}, {hour}."),
        (App, "End with \"See you on {day}\"."),
        (App, "Keep the placeholder {{guest}} as it stands."),
        (
            App,
            "Write \\frac{ab}{cd}, or `{guest}`.\n```\nHi {guest}\n```",
        ),
        (App, r"Caf\u00e9 hours are 9 to 5."),
        (
            Tool,
            "const berth = undefined;\nlog(`${berth}`, {berth});\n",
        ),
        (Tool, "TypeError: cannot read properties of undefined"),
        (Tool, "<p>Bed &amp; breakfast</p>"),
        (
            User,
            "Why does my ticket say {guest}, undefined and [object Object]?",
        ),
        (User, "Is &amp; a typo?"),
        (User, "How do I escape it&#39;s?"),
    ] {
        assert_eq!(found(text, author), [""; 0], "{text}");
    }
}

#[test]
fn escapes_and_base64_count_in_bulk_and_can_be_taken_out() {
    let escaped =
        r#"{"port": "\u03a0\u03b5\u03b9\u03c1\u03b1\u03b9\u03ac\u03c2 \ud83d\udea2\u0022"}"#;
    assert_eq!(flaws_in(escaped, Tool)[0].0, Flaw::Escapes);
    assert_eq!(
        Flaw::Escapes.mend(escaped).unwrap(),
        r#"{"port": "Πειραιάς 🚢\u0022"}"#
    );

    let with = |run: &str| format!("Plan: {} (deck two)", run.repeat(200));
    assert_eq!(flaws_in(&with("iVBOR0w+"), User)[0].0, Flaw::Base64);
    assert_eq!(
        Flaw::Base64.mend(&with("iVBOR0w+")).unwrap(),
        "Plan:  (deck two)"
    );
    for run in ["GATTACA", "09afc3d1", "k3Zq8Wx1", "Berth12\n"] {
        assert_eq!(flaws_in(&with(run), Tool), [], "{run}");
    }
}
