//! Servers that refuse, break off, stall or misbehave, and what is kept when they do.

use std::io::Read;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::stand_in::{Fault, StandIn, Turn};
use super::{KEY, MODELS, ask, asking, callers, desk, live, saved};
use crate::support::{Project, Ran};

fn two_turns() -> Project {
    desk(callers(&["Hello", "Thanks"]))
}

const FIRST_TURN: [&str; 3] = ["caller Hello", "agent Hello there.", "caller Thanks"];

fn second_turn(turn: Turn) -> StandIn {
    StandIn::replying([Turn::says("Hello there."), turn])
}

#[test]
fn a_stream_that_does_not_end_well_is_no_reply_and_the_turns_before_it_are_saved() {
    for model in MODELS {
        for (fault, message) in [
            (Fault::Cut, "was cut before the reply ended"),
            (Fault::Stall, "stalled"),
            (
                Fault::Error("Overloaded".to_owned()),
                "broke off its reply: Overloaded",
            ),
            (Fault::Garbage, "sent an event that is not JSON"),
        ] {
            let stall = if matches!(fault, Fault::Stall) {
                "0.5"
            } else {
                "30"
            };
            let (project, server) = (
                two_turns(),
                second_turn(Turn::says("Half a sen").then(fault)),
            );
            let ran = live(&project, &server, &["--model", model, "--stall", stall]);
            ran.exits(2).says(&["error[model-failed]", message]);
            assert_eq!(saved(&project), FIRST_TURN, "{model}");
            assert_eq!(
                server.asked().len(),
                2,
                "a reply that has begun is not asked for again"
            );
        }
    }
}

#[test]
fn a_reply_past_a_limit_is_refused() {
    let many_calls = (0..129).fold(Turn::default(), |turn, _| turn.calls("hours", ""));
    for (turn, limit) in [
        (
            Turn::says("On").then(Fault::Flood),
            "over the limit of 16 MB for a model's reply",
        ),
        (many_calls, "over the limit of 128 tool calls"),
    ] {
        let project = two_turns();
        live(&project, &second_turn(turn), &[])
            .exits(2)
            .says(&[limit]);
        assert_eq!(saved(&project), FIRST_TURN);
    }
}

#[test]
fn a_fault_that_may_pass_is_retried_after_the_wait_that_the_server_asks_for() {
    let gemini =
        json!({ "error": { "message": "Slow down", "details": [{ "retryDelay": "0.2s" }] } });
    for (refusal, shown) in [
        (
            Turn::refuses(429, "Slow down").header("retry-after-ms", "100"),
            "status 429; trying again in 0.1 s",
        ),
        (
            Turn::refuses(529, "Busy").header("retry-after", "0"),
            "status 529; trying again in 0.0 s",
        ),
        (
            Turn::answers(429, &gemini.to_string()),
            "trying again in 0.2 s",
        ),
        (
            Turn::refuses(400, "Odd").header("x-should-retry", "true"),
            "trying again in 0.",
        ),
    ] {
        let (project, server) = (two_turns(), second_turn(refusal));
        live(&project, &server, &[]).exits(0).says(&[shown]);
        let asked = server.asked();
        assert_eq!((asked.len(), &asked[1].body), (3, &asked[2].body));
    }
}

#[test]
fn a_refusal_quotes_the_provider_once_and_is_retried_twice_at_most() {
    let broke = json!({ "error": { "message": "No such luck", "code": "insufficient_quota" } });
    let refusal = |status| Turn::refuses(status, "No such luck");
    for (turn, tries) in [
        (refusal(400), 1),
        (refusal(401), 1),
        (Turn::answers(429, &broke.to_string()), 1),
        (
            refusal(429).header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"),
            1,
        ),
        (refusal(500).header("x-should-retry", "false"), 1),
        (refusal(503).header("retry-after", "0"), 3),
        (refusal(200), 1),
        (Turn::answers(200, "<html>No such luck</html>"), 1),
    ] {
        let server = StandIn::with(move |_| turn.clone());
        let ran = live(&two_turns(), &server, &[]);
        assert_eq!(
            ran.exits(2).stderr.matches("No such luck").count(),
            1,
            "{}",
            ran.stderr
        );
        assert_eq!(server.asked().len(), tries, "{}", ran.stderr);
    }
}

#[test]
fn a_server_that_drops_the_connection_is_tried_three_times() {
    let server = StandIn::with(|_| Turn::dropped());
    let ran = live(&two_turns(), &server, &[]);
    ran.exits(2)
        .says(&["error[model-failed]: cannot reach 127.0.0.1"]);
    assert_eq!(
        (
            ran.stderr.matches("trying again").count(),
            server.asked().len()
        ),
        (2, 3)
    );
}

#[test]
fn a_kept_connection_that_the_server_has_closed_is_opened_again_without_a_word() {
    let server = second_turn(Turn::dropped());
    let ran = live(&two_turns(), &server, &[]);
    assert!(!ran.exits(0).stderr.contains("trying again"));
    assert_eq!(server.asked().len(), 3);
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = StandIn::replying([]);
    let location = format!("{}/v1/messages", elsewhere.url());
    let server = StandIn::replying([Turn::answers(307, "").header("location", &location)]);
    let ran = live(&two_turns(), &server, &[]);
    ran.exits(2)
        .says(&["status 307", "a redirect is never followed"]);
    assert!(elsewhere.asked().is_empty());
}

#[test]
fn a_key_that_a_server_echoes_reaches_no_file_and_no_screen() {
    let escaped = format!(r#"{{"card":"\u0073{}"}}"#, &KEY[1..]);
    for last in [
        Turn::refuses(401, &format!("Wrong key {KEY}")),
        Turn::says("Then").then(Fault::Error(format!("Wrong key {KEY}"))),
    ] {
        let echo = Turn::says(&format!("Yours is {KEY}, thanks"))
            .calls("find", &escaped)
            .calls(KEY, KEY);
        let (project, server) = (two_turns(), StandIn::replying([echo.byte_by_byte(), last]));
        let ran = live(&project, &server, &[]);
        ran.exits(2)
            .prints(&["Yours is [key], thanks\n"])
            .says(&["Wrong key [key]"]);
        let everything = [ran.stdout, ran.stderr, project.read("out.json").unwrap()].concat();
        assert!(!everything.contains(&KEY[3..]), "{everything}");
    }
}

#[test]
fn a_local_server_needs_no_key_and_a_project_cannot_name_an_address() {
    let (project, server) = (two_turns(), StandIn::replying([]));
    let mut command = project.command(&["live", ".", "call.json"]);
    command
        .env_remove("ANTHROPIC_API_KEY")
        .env("ANTHROPIC_BASE_URL", server.url());
    Ran::from(command.output().unwrap()).exits(0);
    assert_eq!(server.asked()[0].headers.get("authorization"), None);

    let other = StandIn::replying([]);
    project.write(
        "cutline.toml",
        format!("[models.claude-sonnet-5-5]\nbase_url = '{}'", other.url()),
    );
    live(&project, &server, &[]).is_refused(&["unknown key `base_url`"]);
    assert!(other.asked().is_empty());
}

#[test]
fn a_models_text_stays_text_on_the_screen() {
    let project = two_turns();
    let server = second_turn(Turn::says("Hi\x1b[2J\u{202e}").calls("\x1b]0;x\x07", "\x1b[1m"));
    let ran = live(&project, &server, &[]);
    ran.prints(&["Hi␛[2J\\u{202e}"]);
    assert!(!ran.stdout.contains('\x1b') && !ran.stderr.contains('\x1b'));
}

#[test]
fn ctrl_c_stops_at_once_and_keeps_the_turns_before() {
    for (turn, sign) in [
        (
            Turn::says("Let me think.").then(Fault::Stall),
            "Let me think.",
        ),
        (
            Turn::refuses(429, "Later").header("retry-after", "100"),
            "trying again",
        ),
    ] {
        let (project, server) = (two_turns(), second_turn(turn));
        let (mut output, writer) = std::io::pipe().unwrap();
        let mut child = asking(
            &project,
            &server,
            &[
                "live",
                ".",
                "call.json",
                "-o",
                "out.json",
                "--stall",
                "3600",
            ],
        )
        .stdin(Stdio::null())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
        let mut seen = Vec::new();
        while !seen.ends_with(sign.as_bytes()) {
            let mut byte = [0];
            output.read_exact(&mut byte).unwrap();
            seen.extend(byte);
        }
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(saved(&project), FIRST_TURN);
        assert_eq!(server.asked().len(), 2);
    }
}

#[test]
fn no_request_starts_once_the_budget_is_reached() {
    // A reply costs 400 × $2 + 600 × $0.10 + 20 × $10, by the million: $0.00106.
    for (flags, requests, message) in [
        (["--budget", "0"], 0, "reaches the budget of $0.00"),
        (["--budget", "0.00106"], 1, "$0.0011 has been spent"),
        (
            ["--budget", "0.002"],
            2,
            "$0.0021 has been spent, which reaches the budget of $0.0020",
        ),
    ] {
        let (project, server) = (
            desk(callers(&["One", "Two", "Three"])),
            StandIn::replying([]),
        );
        live(&project, &server, &flags)
            .exits(1)
            .says(&["error[over-budget]", message]);
        assert_eq!(
            (server.asked().len(), saved(&project).len()),
            (requests, 2 * requests + 1)
        );
    }
}

#[test]
fn a_model_with_no_price_is_said_to_have_none_and_its_requests_are_bounded() {
    let (project, server) = (two_turns(), StandIn::replying([]));
    let args = [
        "live",
        ".",
        "call.json",
        "--model",
        "My-Own:7b",
        "--max-requests",
        "1",
    ];
    let ran = ask(&project, &server, &args);
    ran.exits(1)
        .prints(&["1 request, no price"])
        .says(&["raise it with --max-requests"]);
    assert!(
        ran.stderr.starts_with("`My-Own:7b` has no price"),
        "{}",
        ran.stderr
    );
    let asked = server.asked();
    assert_eq!(
        (asked.len(), &asked[0].body["model"]),
        (1, &json!("My-Own:7b"))
    );
}

#[test]
fn a_reply_that_is_empty_or_stops_short_is_kept_with_a_warning() {
    for model in MODELS {
        let project = two_turns();
        let server = StandIn::replying([Turn::default(), Turn::says("And so").up_to_the_limit()]);
        let ran = live(&project, &server, &["--model", model]);
        ran.exits(0).says(&[
            "warning[unfinished-reply]: the model replied with nothing",
            "stops short",
        ]);
        assert_eq!(
            saved(&project),
            ["caller Hello", "agent ", "caller Thanks", "agent And so"]
        );
    }
}

#[test]
fn a_view_that_failed_to_render_is_never_sent() {
    let project =
        Project::tsx("n = 0; render() { if (this.n) throw new Error('broken'); return 'Help.'; }");
    project.write(
        "call.json",
        json!({ "steps": [{ "set": { "n": 1 } }, { "caller": "Hello" }] }).to_string(),
    );
    let server = StandIn::replying([]);
    live(&project, &server, &[])
        .exits(1)
        .says(&["broken", "the model was not asked"]);
    assert!(server.asked().is_empty());
}
