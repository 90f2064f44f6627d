//! What the log holds, and that it stays whole.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::sync::mpsc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustix::process::{Resource, Rlimit, Signal, setrlimit};
use serde_json::{Value, json};

use super::upstream::{Recorder, record, upstream};
use super::{BODY, REPLY, answering, ask};
use crate::support::gzip;
use crate::support::{Project, assert_has, list};

#[test]
fn bytes_pass_unchanged_and_no_key_is_logged() {
    let (seen, requests) = mpsc::channel();
    let packed = gzip(REPLY);
    let reply = packed.clone();
    let mut recorder = Recorder::start(&upstream(move |request, peer| {
        seen.send(request).unwrap();
        peer.send_whole(
            "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nSet-Cookie: sid=SECRET-cookie",
            &reply,
        );
        true
    }));
    let body = BODY.replace("Maps?", "My key is SECRET-header").replace(
        "\"seed\"",
        r#""mcp_servers": [{"authorization_token": "SECRET-mcp"}], "seed""#,
    );
    let mut app = recorder.connect();
    // Both go over one connection.
    for _ in 0..2 {
        app.send_whole("POST /openai/v1/chat/completions?key=SECRET-query HTTP/1.1\r\nHost: here\r\nAuthorization: Bearer SECRET-header", &body);
        let reply = app.receive().unwrap();
        assert_has(
            &reply.head,
            &["Content-Encoding: gzip", "Set-Cookie: sid=SECRET-cookie"],
        );
        assert_eq!(reply.body, packed);
        let request = requests.recv().unwrap();
        assert_has(
            &request.head,
            &[
                "POST /v1/chat/completions?key=SECRET-query ",
                "Authorization: Bearer SECRET-header",
                ": 127.0.0.1:",
            ],
        );
        assert_eq!(request.body, body.as_bytes());
    }
    let line = &recorder.logged(2)[1];
    assert_eq!(line["response"]["usage"]["prompt_tokens"], 9);
    assert_eq!(line.get("error"), None);
    assert!(line["first_byte_ms"].as_f64().unwrap() <= line["total_ms"].as_f64().unwrap());
    let ran = recorder.end(Signal::TERM);
    ran.exits(0).says(&["recorded 2 exchanges", "2 requests"]);
    let log = recorder.project.read("log.jsonl").unwrap();
    assert!(
        !log.contains("SECRET") && !ran.stderr.contains("SECRET") && log.contains("\"seed\":1.50"),
        "{log}"
    );
    let mode = recorder
        .project
        .path("log.jsonl")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn a_packed_reply_passes_as_it_is_and_its_usage_is_logged() {
    // `REPLY` as the zstd command and Node's zlib pack it.
    for (encoding, packed) in [
        (
            "zstd",
            "KLUv/QRYLQIAEgQPFoBrG0tRNru9/77aiKI03aVFB5IzwECtDWqVzsS6yO8Uh18ql22jWZfhs8MnOlbzOxcCAmhGP3zKZPUsAQC+24QCP6SRFg==",
        ),
        (
            "br",
            "G0oAEIzUYq0wbAbittSXr6BYfCtGk3j07TxAYANOBLKMVtzHYQOOIAyjbQLxULZ5GbUh1BMN7N1jvvbLR6fwJ8ieCQ==",
        ),
        (
            "deflate",
            "eJyrVsrNT0nNUbJSUEovKNE10TNU0lFQKi1OTE9VslKoViooys8tKIkvyc9OzStWslKw1FFQSs7PLchJLcnMz0OIG9XWAgCBeRij",
        ),
    ] {
        let packed = BASE64_STANDARD.decode(packed).unwrap();
        let head = format!("HTTP/1.1 200 OK\r\nContent-Encoding: {encoding}");
        let reply = packed.clone();
        let recorder = Recorder::start(&upstream(move |_, peer| {
            peer.send_whole(&head, &reply);
            true
        }));
        assert_eq!(ask(&mut recorder.connect(), BODY), packed, "{encoding}");
        let expected: Value = REPLY.parse().unwrap();
        assert_eq!(recorder.logged(1)[0]["response"], expected, "{encoding}");
    }
}

#[test]
fn errors_and_unreadable_bodies_are_forwarded_and_left_out_of_the_trace() {
    let mut recorder = Recorder::start(&upstream(|request, peer| {
        match request.body.starts_with(b"{ ") {
            true => peer.send_whole("HTTP/1.1 200 OK", REPLY),
            false => peer.send_whole("HTTP/1.1 400 Bad Request", "no"),
        }
        true
    }));
    let mut app = recorder.connect();
    for body in ["{oops", "{oops", &BODY.replace("{ ", "{")] {
        assert_eq!(ask(&mut app, body), b"no");
    }
    ask(&mut app, BODY);
    assert_eq!(
        recorder
            .end(Signal::INT)
            .stderr
            .matches("cannot be read as JSON")
            .count(),
        1
    );
    let trace = recorder
        .project
        .run(&["trace", "log.jsonl", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        (list(&trace["requests"]).len(), &trace["passed_over"]),
        (1, &json!({ "no-prompt": 2, "failed": 1 }))
    );
}

fn with_room_for(bytes: u64) -> Recorder {
    let project = Project::with(&[]);
    let mut command = record(&project, &answering(), &["-o", "log.jsonl"]);
    let room = Rlimit {
        current: Some(bytes),
        maximum: Some(bytes),
    };
    // SAFETY: setting a limit is one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Fsize, room)?)) };
    Recorder::of(project, command)
}

#[test]
fn a_log_that_took_nothing_is_blamed_on_the_disk_and_not_on_the_app() {
    let mut recorder = with_room_for(1);
    ask(&mut recorder.connect(), BODY);
    let ran = recorder.end(Signal::TERM);
    ran.says(&["1 more exchange went through and could not be written"]);
    assert!(!ran.stderr.contains("takes its base URL"));
}

#[test]
fn a_full_disk_is_said_once_and_breaks_neither_the_app_nor_the_log() {
    let mut recorder = with_room_for(400);
    let mut app = recorder.connect();
    for _ in 0..4 {
        assert_eq!(ask(&mut app, BODY), REPLY.as_bytes());
    }
    let ran = recorder.end(Signal::TERM);
    assert_eq!(
        ran.exits(0).stderr.matches("cannot write the log").count(),
        1
    );
    let trace = recorder
        .project
        .run(&["trace", "log.jsonl", "--json"])
        .exits(0)
        .json();
    assert_eq!(list(&trace["requests"]).len(), 1);
}

#[test]
fn a_killed_recorder_leaves_a_log_that_opens_and_can_be_added_to() {
    let provider = answering();
    let mut recorder = Recorder::start(&provider);
    ask(&mut recorder.connect(), BODY);
    recorder.logged(1);
    recorder.end(Signal::KILL);
    recorder.project.run(&["trace", "log.jsonl"]).exits(0);

    let cut_short = recorder.project.read("log.jsonl").unwrap() + "{\"time\":\"20";
    let project = Project::with(&[("log.jsonl", &cut_short)]);
    let command = record(&project, &provider, &["-o", "log.jsonl"]);
    let mut recorder = Recorder::of(project, command);
    ask(&mut recorder.connect(), BODY);
    recorder.end(Signal::TERM);
    let trace = recorder
        .project
        .run(&["trace", "log.jsonl", "--json"])
        .says(&["log.jsonl:2"])
        .json();
    assert_eq!(list(&trace["requests"]).len(), 2);
}

#[test]
fn a_log_that_was_written_by_hand_can_be_added_to() {
    let project = Project::with(&[("log.jsonl", BODY)]);
    let command = record(&project, &answering(), &["-o", "log.jsonl"]);
    let recorder = Recorder::of(project, command);
    ask(&mut recorder.connect(), BODY);
    assert_eq!(recorder.logged(2)[1]["status"], 200);
}
