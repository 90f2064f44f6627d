//! Talking to a model in the workbench. A stand-in on loopback plays the provider.

use portable_pty::PtySize;
use serde_json::{Value, json};

use crate::stand_in::{Fault, StandIn, Turn};
use crate::terminal::{Folder, LEFT, RIGHT, Terminal};
use crate::{agent, desk};

const ESC: &str = "\x1b";

fn empty_desk() -> Folder {
    let folder = desk();
    folder.write("desk/calls/call.json", r#"{"steps": []}"#);
    folder
}

fn open(folder: &Folder, server: &StandIn, flags: &[&str]) -> Terminal {
    let url = server.url();
    let mut terminal = folder.open(&[&["desk", "--base-url", &url], flags].concat());
    terminal.shows("forecast");
    terminal
}

/// Closes the line, and saves.
fn saved_steps(folder: &Folder, terminal: &mut Terminal) -> Value {
    terminal
        .press(ESC)
        .loses("caller ›")
        .press("w")
        .shows("Saved");
    let call: Value = serde_json::from_str(&folder.read("desk/calls/call.json")).unwrap();
    call["steps"].clone()
}

#[test]
fn the_model_answers_on_each_api_and_its_tools_play() {
    for flags in [
        &[][..],
        &["--model", "gpt-5.4"],
        &["--model", "gpt-5.4", "--api", "responses"],
        &["--model", "gemini-3.8-flash"],
    ] {
        let server = StandIn::replying([
            Turn::says("One moment.").calls("ring", json!({})),
            Turn::says("It rang."),
        ]);
        let folder = empty_desk();
        let mut terminal = open(&folder, &server, flags);
        terminal
            .press("i")
            .shows("nothing spent")
            .shows(&server.url().replace("http://", "at "));
        assert_eq!(server.asked().len(), 0);

        terminal
            .press("Please ring.\r")
            .shows("It rang.")
            .shows("4/4")
            .shows("First words, 1 rings");
        terminal
            .shows("in 2 requests")
            .shows(" · predicted ")
            .shows("first token");
        terminal.press("Thanks.\r").shows("Goodbye.").shows("6/6");
        let steps = saved_steps(&folder, &mut terminal);
        assert_eq!(steps[1]["live"]["usage"]["total"], 1000);
        assert_eq!(steps[2], json!({"tool": "ring", "same_reply": true}));
        assert_eq!(server.asked().len(), 3);
    }
}

#[test]
fn a_projects_table_chooses_neither_the_api_nor_the_price_that_is_spent() {
    let server = StandIn::replying([]);
    let folder = empty_desk();
    folder.write(
        "desk/cutline.toml",
        "[models.claude-sonnet-5-5]\napi = 'gemini'\ninput = 0.000002",
    );
    let mut terminal = open(&folder, &server, &[]);
    terminal.press("i").shows("a project cannot choose the API");
    terminal
        .press("Hello.\r")
        .shows("Goodbye.")
        .shows("spent $0.0011");
    assert_eq!(server.asked()[0].path, "/v1/messages");
}

#[test]
fn on_a_reply_the_screen_says_which_request_and_model_each_figure_is_for() {
    let server = StandIn::replying([Turn::says("Good day.")]);
    let folder = empty_desk();
    let mut terminal = open(&folder, &server, &[]);
    terminal
        .press("iHello\r")
        .shows("2/2")
        .shows("request 1  billed $")
        .shows("1 turn ")
        .press(LEFT)
        .shows("1/2")
        .shows("1 turn ");
    terminal
        .press(ESC)
        .loses("caller ›")
        .press("Mgpt-5.4\r")
        .shows(" by claude-sonnet-5-5 · predicted $");
}

#[test]
fn keys_work_while_words_stream_in() {
    let server = StandIn::replying([Turn::says("So far \x1b[2J so good").then(Fault::Stall)]);
    let folder = desk();
    let mut terminal = open(&folder, &server, &[]);
    terminal.press("iHello\r").shows("So far ␛[2J so good▍");
    terminal
        .press(&RIGHT.repeat(2))
        .shows("3/4")
        .shows("First words, 1 rings");
    terminal.press("Next\r").shows("still answering");
    folder.save("desk/agent.tsx", &agent("Saved meanwhile"));
    terminal.shows("Saved meanwhile");

    server.resume();
    // The cursor stays on its step, and the reply was for the view as it was.
    terminal.shows("4/5").shows("outdated").shows("› Next");
    assert_eq!(server.asked().len(), 1);
}

#[test]
fn esc_and_ctrl_c_stop_a_reply_and_keep_the_turns_before_it() {
    let server = StandIn::with(|_| Turn::says("Half a rep").then(Fault::Stall));
    let folder = empty_desk();
    let mut terminal = open(&folder, &server, &[]);
    terminal
        .press("iHello\r")
        .shows("Half a rep")
        .press(ESC)
        .shows("Stopped")
        .loses("Half a rep");
    terminal
        .shows("caller ›")
        .press("Again\r")
        .shows("Half a rep");
    terminal
        .press("\x03")
        .shows("Save the call?")
        .loses("Half a rep")
        .press("s");
    assert_eq!(terminal.exit_code(), 0);
    let call: Value = serde_json::from_str(&folder.read("desk/calls/call.json")).unwrap();
    assert_eq!(
        call["steps"],
        json!([{"caller": "Hello"}, {"caller": "Again"}])
    );
}

#[test]
fn an_edit_before_the_reply_stops_it() {
    let server = StandIn::with(|_| Turn::says("Half a rep").then(Fault::Stall));
    let folder = desk();
    let mut terminal = open(&folder, &server, &[]);
    terminal
        .press("GR")
        .shows("Half a rep")
        .press("d")
        .shows("so it was stopped")
        .loses("Half a rep");
}

#[test]
fn an_outdated_reply_is_asked_again_and_the_user_keeps_one() {
    let server = StandIn::replying(["Good day.", "Howdy.", "Hiya."].map(Turn::says));
    let folder = empty_desk();
    let mut terminal = open(&folder, &server, &[]);
    terminal
        .press("iHello\r")
        .shows("2/2")
        .shows("request 1  billed $");
    saved_steps(&folder, &mut terminal);
    folder.save("desk/agent.tsx", &agent("Be casual"));
    terminal.shows("outdated").shows("R ask again");
    terminal.press(LEFT).shows("1/2").press(RIGHT).shows("2/2");
    assert_eq!(server.asked().len(), 1);

    terminal
        .press("R")
        .shows("keep old")
        .wait_until("both replies on one row", |screen| {
            screen
                .contents()
                .lines()
                .any(|row| row.contains("Good day.") && row.contains("Howdy."))
        });
    terminal.press("o").loses("Howdy.").shows("outdated");
    terminal
        .press("R")
        .shows("Hiya.")
        .shows("keep new")
        .press("n")
        .loses("Good day.")
        .loses("outdated");
    assert!(server.asked()[2].body.to_string().contains("Be casual"));
    terminal.press("u").shows("Good day.").shows("outdated");
}

#[test]
fn a_retry_shows_its_wait_and_a_refusal_its_reason() {
    // The wait outlasts the test, so it is on the screen however late the test looks.
    let server = StandIn::replying([
        Turn::refuses(429, "Slow down").header("retry-after", "110"),
        Turn::refuses(400, "No such thing"),
        Turn::says("At last."),
    ]);
    let folder = empty_desk();
    let mut terminal = open(&folder, &server, &[]);
    terminal
        .press("iHello\r")
        .shows("trying again")
        .press(ESC)
        .shows("Stopped")
        .press("Again\r")
        .shows("No such thing")
        .shows("2/2");
    terminal
        .shows("Enter try again")
        .press("\r")
        .shows("At last.")
        .loses("No such thing");
}

#[test]
fn the_budget_and_the_limit_on_tool_rounds_hold() {
    let server = StandIn::with(|_| Turn::says("").calls("ring", json!({})));
    let folder = empty_desk();
    open(&folder, &server, &[])
        .press("iHello\r")
        .shows("for 10 rounds")
        .shows("10 rings");
    assert_eq!(server.asked().len(), 10);
    open(&empty_desk(), &server, &["--budget", "0.000001"])
        .press("iHello\r")
        .shows("reaches the budget");
    assert_eq!(server.asked().len(), 11);
}

#[test]
fn a_model_with_no_price_says_so_before_anything_is_sent() {
    let server = StandIn::replying([Turn::says("Hi.").without_usage()]);
    let folder = empty_desk();
    let mut terminal = open(&folder, &server, &["--model", "my-own", "--api", "openai"]);
    terminal
        .press("i")
        .shows("`my-own` has no price")
        .press("Hello\r");
    terminal.shows("1 request, no price").shows("█ read  –");
}

#[test]
fn a_missing_key_is_named_and_what_was_typed_is_kept() {
    // With no key, nothing is sent anywhere. The line is never submitted, all the same.
    let folder = desk();
    let mut terminal = folder.open(&["desk"]);
    terminal
        .shows("forecast")
        .press("iquite deliberate")
        .shows("ANTHROPIC_API_KEY");
    terminal.shows("› quite deliberate").shows("0/3");
}

#[test]
fn a_long_reply_beside_the_old_one_is_drawn_at_any_size() {
    let long = "Many 予約 words. ".repeat(300) + "The end.";
    let server = StandIn::replying([Turn::says(&long).calls("ring", json!({}))]);
    let folder = desk();
    let mut terminal = open(&folder, &server, &[]);
    terminal
        .press(RIGHT)
        .press("R")
        .shows("written by hand")
        .shows("z shows more");
    for (cols, rows) in [(30, 10), (31, 12), (70, 11), (140, 40)] {
        let size = PtySize {
            rows,
            cols,
            ..PtySize::default()
        };
        terminal.master.resize(size).unwrap();
        terminal.press("?").shows("Keys").press("x").loses("Keys");
    }
    // Its tool is played only once it is kept, and then the model goes on.
    assert_eq!(server.asked().len(), 1);
    terminal.press("n").shows("Goodbye.").shows("4/5");
}
