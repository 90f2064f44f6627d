use std::fs;

use serde_json::{Value, json};

use super::{a_live_order, bakery, command, data_of, report, sample_report};
use crate::support::Project;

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

fn sample_page(agent: &str, call: &str) -> String {
    let (project, _) = sample_report(agent, call);
    fs::read_to_string(project.path("page.html")).unwrap()
}

#[test]
fn the_samples_spoken_numbers_are_masked() {
    let html = sample_page("vet-clinic", "ten-turns");
    assert_eq!(data_of(&html)["steps"][4]["gist"], "•••••.");
    assert!(!html.contains("one one seven") && html.contains("Seventy-eight dollars"));

    let html = sample_page("parcel-desk", "ten-turns");
    for said in ["four four one", "seven Q N", "four, seven, one"] {
        assert!(!html.contains(said), "{said}");
    }
    assert!(html.contains("five to nine, for four dollars"));
}

#[test]
#[ignore = "needs Python with the Pinecall SDK"]
fn a_spoken_number_is_masked_with_its_plus() {
    let page = data_of(&sample_page("hotel-desk", "ten-turns"));
    assert_eq!(page["steps"][3]["gist"], "•••••, on •••••.");
}

#[test]
fn the_author_s_words_are_never_masked() {
    assert!(sample_page("parcel-desk", "ten-turns").contains("Sorry we missed you."));

    let page = data_of(&sample_page("broadband-support", "dead-line"));
    let opening = page["steps"][0]["resent"].to_string();
    assert!(opening.contains("Fern 500") && !opening.contains('•'));
    assert!(!page["history"].to_string().contains("Fern 500"));

    // Each of these is in the view's own text, in the channel's note or in the knowledge page too.
    let customer = json!({"name": "Counter", "via": "WhatsApp", "likes": "a loaf that is baked"});
    let steps = json!([{"set": {"customer": customer}}, {"caller": "Hi"}, {"agent": "Hi"}, {"channel": "whatsapp"}, {"caller": "Hi"}]);
    let page = data_of(&report(&bakery(steps), &[]));
    let view = page["steps"][1]["resent"].to_string();
    assert!(
        view.contains("at the counter.") && !view.contains("Counter"),
        "{view}"
    );
    let note = page["steps"][4]["resent"][0].to_string();
    assert!(note.contains("WhatsApp") && !note.contains('•'), "{note}");
    let quote = page["steps"][5]["request"]["miss"]["after"].to_string();
    assert!(quote.contains("WhatsApp"), "{quote}");
}

#[test]
fn a_channel_note_that_is_made_from_the_state_is_masked() {
    let agent = r#"
        import { Agent, state } from "@pinecall/agents";
        /** You greet people. */
        export default class Greeter extends Agent {
          @state({ pii: true }) who = "";
          get channelRules() { return `Always address the caller as ${this.who}.`; }
          render() { return `Greet ${this.who}, and call ${this.call.from} back.`; }
        }"#;
    let call = r#"{"from": "+15550123", "state": {"who": "Quillon"}, "steps": [{"caller": "Hi"}]}"#;
    let html = report(
        &Project::with(&[("agent.tsx", agent), ("call.json", call)]),
        &[],
    );
    assert!(html.contains("Always address the caller as •••••."));
    assert!(html.contains("Greet •••••, and call ••••• back."));
    assert!(!html.contains("Quillon"));
}

#[test]
fn a_live_reply_is_masked_and_its_thinking_is_left_out() {
    let html = report(&bakery(a_live_order()), &[]);
    assert!(html.contains("text •••••.") && html.contains("goes to •••••."));
    assert!(!html.to_lowercase().contains("quill") && !html.contains("double oh"));
}

#[test]
fn the_command_says_what_it_masked_and_that_masking_can_miss() {
    let project = bakery(json!([
        {"set": {"customer": {"name": "Maria Okafor", "phone": "+447700900123"}}},
        {"caller": "Maria here, on 07700 900123 or mokafor@example.com."},
    ]));
    let said = command(&project, "report", &["-o", "page.html"]).stderr;
    for expected in [
        "Masked as pii: customer, checkCard(card, member).",
        "1 e-mail address, 2 phone numbers, 2 mentions",
        "Masking can miss",
        "English and Spanish",
    ] {
        assert!(said.contains(expected), "{said}");
    }
    let html = fs::read_to_string(project.path("page.html")).unwrap();
    assert!(html.contains("Masking can miss") && html.contains("••••• here, on ••••• or •••••."));

    let said = command(&project, "report", &["-o", "page.html", "--with-pii"]).stderr;
    assert!(said.contains("Nothing is masked"), "{said}");
}
