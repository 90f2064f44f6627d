use serde_json::{Value, json};

use super::{bakery, data_of, report};

/// Pieces of the values below, none of which the page has for another reason.
const TRACES: [&str; 9] = [
    "quill", "vantr", "xyloph", "88213", "zx81", "wobbl", "jinks", "fizzg", "9047113",
];

fn a_call_full_of_personal_data() -> Value {
    let address = "Flat 9, \"Xylophone\" Mews\nVantrø";
    // Long enough for a problem to cut it inside the name.
    let about = "a regular for many years, known to all as Jinksworth";
    json!([
        {"caller": "I'm QUILLON VANTRESS, card zx81 4477.", "note": "Quillon gives his card."},
        {"tool": "checkCard", "args": {"card": "ZX81-4477", "member": true}},
        {"set": {"customer": {"name": "Quillon Vantress", "homes": [{"address": address, "code": 8821345}]}}},
        {"agent": "Thanks, Quillon. Is the door code 8,821,345?"},
        {"recall": [format!("Lives at {address}")]},
        {"set": {"customer": {"name": "Quillon Wobbleton", "phones": {"+15559047113": "home"}}}},
        {"caller": "It's Wobbleton now, on 904 7113."},
        {"agent": "Noted.", "expect": {"state": {"customer": {"about": about}}}},
        {"tool": "chekCard", "args": {"card": "FIZZGIG-1"}},
        {"collapse": "Mr Vantress is now Mr Wobbleton."},
        {"set": {"customer": null}},
        {"agent": "Goodbye."},
    ])
}

#[test]
fn personal_values_are_nowhere_in_the_file() {
    let project = bakery(a_call_full_of_personal_data());
    // In this layout a miss quotes the view.
    for layout in ["regions", "one-prompt"] {
        let html = report(&project, &["--layout", layout]).to_lowercase();
        for trace in TRACES {
            let around = html
                .find(trace)
                .map(|at| html[at..].chars().take(80).collect::<String>());
            assert_eq!(around, None, "{layout}");
        }
    }
    let history = &data_of(&report(&project, &[]))["history"];
    assert_eq!(history[0][1], "I'm •••••, card •••••.");
    assert_eq!(
        history[1][1],
        r#"checkCard {"card":"•••••","member":"•••••"}"#
    );
    assert_eq!(history[3][1], "Thanks, •••••. Is the door code •••••?");
}

#[test]
fn with_pii_shows_them_and_says_so_and_changes_no_figure() {
    let project = bakery(a_call_full_of_personal_data());
    let html = report(&project, &["--with-pii"]);
    assert!(html.contains("This page shows personal data"));
    for trace in TRACES {
        assert!(html.to_lowercase().contains(trace), "{trace}");
    }
    assert_eq!(
        data_of(&html)["totals"],
        data_of(&report(&project, &[]))["totals"]
    );
}

#[test]
fn short_values_and_the_page_s_own_words_leave_the_page_whole() {
    let customer =
        json!({"initial": "e", "visits": 4, "job": "script", "likes": "read", "note": ""});
    let html = report(
        &bakery(json!([{"set": {"customer": customer}}, {"caller": "Here 4 times, not 14."}])),
        &[],
    );
    let page = data_of(&html);
    assert_eq!(page["history"][0][1], "Here ••••• times, not 14.");
    assert_eq!(page["steps"][1]["state"], json!([["customer", "•••••"]]));
    assert!(
        page["totals"]["read"].is_u64()
            && html.contains("Shelf 4 holds a loaf that is baked at 4 in the morning.")
    );
}
