//! `cutline record`, between a client and a provider that the tests play themselves.

mod sdks;
mod upstream;

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::sync::{Arc, Barrier, mpsc};

use rustix::process::{Resource, Rlimit, Signal, setrlimit};
use serde_json::json;

use self::upstream::{Peer, Recorder, record, upstream};
use crate::support::{Project, Ran, assert_has, list};

const POST: &str = "POST /openai/v1/chat/completions HTTP/1.1\r\nHost: here";
const BODY: &str =
    r#"{ "model": "gpt-4.1",  "messages": [{"role": "user", "content": "Maps?"}], "seed": 1.50 }"#;
const REPLY: &str =
    r#"{"model": "gpt-4.1", "usage": {"prompt_tokens": 9, "completion_tokens": 2}}"#;
const EVENT: &str = "data: {\"usage\": {\"prompt_tokens\": 9}}\n\n";

fn answering() -> String {
    upstream(|_, peer| {
        peer.send_whole("HTTP/1.1 200 OK", REPLY);
        true
    })
}

fn ask(app: &mut Peer, body: &str) -> Vec<u8> {
    app.send_whole(POST, body);
    app.receive().unwrap().body
}

#[test]
fn bytes_pass_unchanged_and_no_key_is_logged() {
    let (seen, requests) = mpsc::channel();
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(REPLY.as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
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
    assert!(line["first_byte_ms"].as_f64().unwrap() <= line["total_ms"].as_f64().unwrap());
    let ran = recorder.end(Signal::TERM);
    ran.exits(0)
        .says(&["recorded 2 exchanges", "below-minimum"]);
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
fn a_hundred_streams_side_by_side_are_none_of_them_held_back() {
    // No stream goes on until every client has its first event.
    let all_begun = Arc::new(Barrier::new(101));
    let begun = all_begun.clone();
    let recorder = Recorder::start(&upstream(move |_, peer| {
        peer.start_stream();
        peer.send_chunk("data: {}\n\n");
        begun.wait();
        peer.send_chunk(EVENT);
        peer.send_chunk("");
        true
    }));
    let mut apps: Vec<_> = (0..100).map(|_| recorder.connect()).collect();
    apps.iter_mut().for_each(|app| app.send_whole(POST, BODY));
    for app in &mut apps {
        app.receive().unwrap();
        assert_eq!(app.receive_chunk().unwrap(), "data: {}\n\n");
    }
    all_begun.wait();
    for app in &mut apps {
        assert_eq!(
            [app.receive_chunk().unwrap(), app.receive_chunk().unwrap()],
            [EVENT, ""]
        );
    }
    let lines = recorder.logged(100);
    assert!(
        lines
            .iter()
            .all(|line| line["response"]["usage"]["prompt_tokens"] == 9)
    );
}

#[test]
fn a_client_that_hangs_up_hangs_up_on_the_provider() {
    let (closed, closings) = mpsc::channel();
    let recorder = Recorder::start(&upstream(move |_, peer| {
        peer.start_stream();
        peer.send_chunk(EVENT);
        closed.send(peer.receive().is_none()).is_err()
    }));
    let mut app = recorder.connect();
    app.send_whole(POST, BODY);
    app.receive().unwrap();
    app.receive_chunk().unwrap();
    drop(app);
    assert!(closings.recv().unwrap());
    assert_eq!(
        recorder.logged(1)[0]["response"]["usage"]["prompt_tokens"],
        9
    );
}

#[test]
fn a_stream_that_breaks_off_breaks_off_for_the_app() {
    let recorder = Recorder::start(&upstream(|_, peer| {
        peer.start_stream();
        peer.send_chunk(EVENT);
        false
    }));
    let mut app = recorder.connect();
    app.send_whole(POST, BODY);
    app.receive().unwrap();
    assert_eq!(
        (app.receive_chunk().as_deref(), app.receive_chunk()),
        (Some(EVENT), None)
    );
    assert_eq!(recorder.logged(1)[0]["error"], "the reply broke off");
}

#[test]
fn a_provider_that_is_down_is_a_failed_connection_and_is_said_once() {
    // The port is held by a connection of our own, so nothing can listen on it.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let holder = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let mut recorder = Recorder::start(&format!("http://{}", holder.local_addr().unwrap()));
    for _ in 0..2 {
        let mut app = recorder.connect();
        app.send_whole(POST, BODY);
        assert!(app.receive().is_none());
    }
    assert_eq!(
        recorder
            .end(Signal::TERM)
            .stderr
            .matches("cannot reach 127.0.0.1:")
            .count(),
        1
    );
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
        (1, &json!({ "no-model-request": 2, "failed": 1 }))
    );
}

#[test]
fn it_forwards_to_its_own_addresses_only() {
    let (seen, requests) = mpsc::channel();
    let other = upstream(move |_, _| seen.send(()).is_err());
    let host = other.trim_start_matches("http://");
    let recorder = Recorder::start(&answering());
    assert!(recorder.address.starts_with("127.0.0.1:"));
    for (target, status) in [
        (format!("POST {other}/openai/v1/chat/completions"), "403"),
        (format!("CONNECT {host}"), "403"),
        (format!("POST //{host}/"), "403"),
        ("POST /openai/v1/chat/completions".to_owned(), "200"),
    ] {
        let mut app = recorder.connect();
        app.send_whole(&format!("{target} HTTP/1.1\r\nHost: {host}"), "");
        assert_has(
            &app.receive().unwrap().head,
            &[&format!("HTTP/1.1 {status}")],
        );
    }
    assert!(requests.try_recv().is_err());
}

#[test]
fn a_websocket_is_passed_through() {
    let recorder = Recorder::start(&upstream(|_, peer| {
        peer.send(
            "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n",
        );
        let said = peer.bytes(4);
        peer.send(said.repeat(2));
        false
    }));
    let mut app = recorder.connect();
    app.send("GET /openai/v1/realtime HTTP/1.1\r\nHost: here\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
    assert_has(&app.receive().unwrap().head, &["101"]);
    app.send("ping");
    assert_eq!(app.bytes(8), b"pingping");
}

#[test]
fn a_full_disk_is_said_once_and_breaks_neither_the_app_nor_the_log() {
    let project = Project::with(&[]);
    let mut command = record(&project, &answering(), &["-o", "log.jsonl"]);
    let room = Rlimit {
        current: Some(400),
        maximum: Some(400),
    };
    // SAFETY: setting a limit is one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Fsize, room)?)) };
    let mut recorder = Recorder::of(project, command);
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
fn the_command_gets_the_variables_its_output_and_signals_and_gives_the_exit_code() {
    let (project, provider) = (Project::with(&[]), answering());
    let run = |script: &str| -> Ran {
        record(
            &project,
            &provider,
            &["-o", "log.jsonl", "--", "sh", "-c", script],
        )
        .output()
        .unwrap()
        .into()
    };
    let ran = run("echo $ANTHROPIC_BASE_URL $OPENAI_BASE_URL $GOOGLE_GEMINI_BASE_URL; exit 7");
    let own = ran
        .exits(7)
        .says(&["recorded 0 exchanges"])
        .stdout
        .split("/anthropic")
        .next()
        .unwrap();
    assert_eq!(
        ran.stdout,
        format!("{own}/anthropic {own}/openai/v1 {own}/gemini\n")
    );
    assert_ne!(own, provider);
    run("kill -TERM $PPID; exec sleep 60").exits(128 + 15);
}

#[test]
fn what_cannot_work_is_refused_before_the_command_runs() {
    let project = Project::with(&[("app.py", "print()")]);
    let provider = answering();
    let port = provider.rsplit(':').next().unwrap();
    let touch = ["--", "touch", "ran"];
    for (upstream, flags, cause) in [
        (&*provider, &["-o", "app.py"][..], "is not a log"),
        (&provider, &["-o", "gone/log.jsonl"], "cannot write the log"),
        (
            &provider,
            &["-o", "log.jsonl", "--port", port],
            "cannot listen",
        ),
        (
            "SECRET",
            &["-o", "log.jsonl"],
            "ANTHROPIC_BASE_URL is not an http",
        ),
    ] {
        let ran: Ran = record(&project, upstream, &[flags, &touch].concat())
            .output()
            .unwrap()
            .into();
        ran.is_refused(&[cause]);
        assert!(!ran.stderr.contains("SECRET"));
    }
    assert_eq!(
        (project.read("ran"), project.read("app.py").as_deref()),
        (None, Some("print()"))
    );
    let ran: Ran = record(&project, &provider, &["-o", "log.jsonl", "--", "./gone"])
        .output()
        .unwrap()
        .into();
    ran.is_refused(&["cannot run `./gone`: no such file"]);
}
