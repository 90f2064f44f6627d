//! `fetch`, answered by a call's `http` entries.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::TcpListener;

use serde_json::json;

use super::ENGINES;
use crate::support::{NONE, Project};

const FETCHES: &str = "/** Fetches. */ @tool({}) async get(url: string, method = 'GET') {
    const answer = await fetch(url, {
        method, signal: AbortSignal.timeout(60_000) });
    return [answer.status, answer.headers.get('content-type'), await answer.text()].join('|'); }";

/// A server of the test's own, so that a request that slips through goes nowhere else.
fn listener() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    (listener, address)
}

#[track_caller]
fn assert_never_reached(listener: &TcpListener) {
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

fn entries_answer(flags: &[&str]) {
    let (listener, api) = listener();
    let get = |path: &str| json!({"tool": "get", "args": {"url": format!("{api}{path}")}});
    let mut with_its_own = get("/drivers/7");
    with_its_own["http"] = json!({"*/drivers/*": {"status": 503}});
    let call = json!({
        "http": {
            format!("GET {api}/drivers?phone=+353*"): {"json": {"tier": "gold"}},
            format!("GET {api}/drivers?name=Zoë O Neill"): {"text": "Zoë"},
            format!("post {api}/drivers*"): {"status": 201, "text": "Made.", "headers": {"Content-Type": "text/x-note"}},
            format!("GET {api}/drivers*"): {"status": 404, "json": null},
        },
        "steps": [
            get("/drivers?phone=%2B353851"),
            {"tool": "get", "args": {"url": format!("{api}/drivers"), "method": "POST"}},
            with_its_own,
            get("/drivers/7"),
            get("/drivers?name=Zo%C3%AB+O+Neill"),
        ],
    });
    let ran = Project::tsx(FETCHES).play_with(call, flags);
    assert_eq!(ran.exits(0).problems(), NONE);
    let expected = [
        r#"200|application/json|{"tier":"gold"}"#,
        "201|text/x-note|Made.",
        "503||",
        "404|application/json|null",
        "200|text/plain;charset=UTF-8|Zoë",
    ];
    assert_eq!(ran.results(), expected);
    assert_never_reached(&listener);
}

#[test]
fn the_first_entry_that_matches_answers_and_a_steps_comes_first() {
    entries_answer(ENGINES[0]);
}

#[test]
#[ignore = "needs Node"]
fn entries_answer_on_node_too() {
    entries_answer(ENGINES[1]);
}

#[test]
fn the_sandbox_sends_nothing_and_its_hint_is_an_entry_that_works() {
    let (listener, api) = listener();
    let steps = json!([{"tool": "get", "args": {"url": format!("{api}/drivers?phone=1")}}]);
    let project = Project::tsx(FETCHES);
    let ran = project.play(steps.clone());
    assert_eq!(
        ran.says(&["--node"]).problems(),
        ["1 error tool-failed agent.tsx:3"]
    );
    assert_never_reached(&listener);

    let (_, hint) = ran.stderr.split_once("hint: add ").unwrap();
    let (entry, _) = hint.split_once(" to the call").unwrap();
    let call = serde_json::from_str(&format!(r#"{{{entry}, "steps": {steps}}}"#)).unwrap();
    assert_eq!(
        project.play(call).exits(0).results(),
        ["200|application/json|{}"]
    );
}

#[test]
#[ignore = "needs Node"]
fn with_the_network_a_request_with_no_entry_is_sent() {
    let (listener, api) = listener();
    let server = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(stream.try_clone().unwrap())
            .lines()
            .map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        stream
            .write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nReal.")
            .unwrap();
        head[0].clone()
    });
    let steps = json!([{"tool": "get", "args": {"url": format!("{api}/live?key=private")}}]);
    let ran = Project::tsx(FETCHES).play_with(steps, &["--node", "--network", "--timeout", "60"]);
    assert_eq!(ran.exits(0).results(), ["200||Real."]);
    assert_eq!(server.join().unwrap(), "GET /live?key=private HTTP/1.1");
}

#[test]
fn a_bad_entry_is_refused_at_its_line() {
    let cases = [
        (r#""GTE https://a.test": {}"#, "the nearest is `GET`"),
        (r#""GET /drivers": {}"#, "can match no request"),
        (r#""GET *": {"body": "x"}"#, "`json` or `text`"),
        (r#""GET *": {"status": 99}"#, "200 to 599"),
        (r#""GET *": {"json": 1, "text": "1"}"#, "one body"),
        (r#""GET *": {"status": 204, "json": {}}"#, "has no body"),
        (
            r#""GET *": {"headers": {"a b": "c"}}"#,
            "not a valid header",
        ),
        (r#""GET *": {}, "GET *": {}"#, "twice"),
        (r#""GET *": [1]"#, "an answer is an object"),
    ];
    let project = Project::tsx("");
    for (entry, why) in cases {
        project
            .write(
                "call.json",
                format!("{{\"steps\": [], \"http\": {{\n{entry}}}}}"),
            )
            .run(&["run", ".", "call.json"])
            .is_refused(&["call.json:2:", why]);
    }
}

#[test]
#[ignore = "needs Ruby"]
fn entries_in_another_language_are_said_to_do_nothing() {
    let ran = Project::ruby("", "Hello.").play(json!({"http": {"GET *": {}}, "steps": []}));
    ran.exits(0).says(&["unknown-api", "`http` answers only"]);
}
