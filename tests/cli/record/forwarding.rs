//! The app sees what it would have seen without the recorder.

use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Barrier, mpsc};

use rustix::process::Signal;

use super::upstream::{Recorder, record, upstream};
use super::{BODY, EVENT, POST, answering};
use crate::support::{Project, assert_has};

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
            .all(|line| line["response"]["usage"]["prompt_tokens"] == 9 && line["error"].is_null())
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
    let line = &recorder.logged(1)[0];
    assert_eq!(line["response"]["usage"]["prompt_tokens"], 9);
    assert_eq!(line["error"], "the reply was aborted");
}

#[test]
fn a_stream_is_whole_once_its_last_event_has_come_and_aborted_if_the_recorder_stops_before() {
    let last = "data: {\"choices\": [{\"finish_reason\": \"stop\"}]}\n\ndata: [DONE]\n\n";
    for (event, error) in [(last, None), (EVENT, Some("the reply was aborted"))] {
        let mut recorder = Recorder::start(&upstream(move |_, peer| {
            peer.start_stream();
            peer.send_chunk(event);
            true
        }));
        let mut app = recorder.connect();
        app.send_whole(POST, BODY);
        app.receive().unwrap();
        app.receive_chunk().unwrap();
        recorder.end(Signal::TERM);
        assert_eq!(recorder.logged(1)[0]["error"].as_str(), error);
    }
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
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let holder = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let provider = format!("http://{}", holder.local_addr().unwrap());
    let mut recorder = Recorder::start(&provider);
    for _ in 0..2 {
        let mut app = recorder.connect();
        app.send_whole(POST, BODY);
        assert!(app.receive().is_none());
    }
    let ran = recorder.end(Signal::TERM);
    assert_eq!(ran.stderr.matches("cannot reach 127.0.0.1:").count(), 1);
}

#[test]
fn an_https_provider_is_reached_through_the_apps_proxy_unless_it_is_exempt() {
    const TLS_HANDSHAKE: u8 = 22;
    let (seen, tunnels) = mpsc::channel();
    let web_proxy = upstream(move |request, peer| {
        peer.send("HTTP/1.1 200 OK\r\n\r\n");
        seen.send((request.head, peer.bytes(1)[0])).unwrap();
        false
    });
    let provider = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = provider.local_addr().unwrap();
    let asked_with = |exempt: &str| {
        let project = Project::with(&[]);
        let mut command = record(&project, &format!("https://{host}"), &["-o", "log.jsonl"]);
        command.env("HTTPS_PROXY", web_proxy.replace("//", "//me:secret@"));
        command.env("NO_PROXY", exempt);
        let recorder = Recorder::of(project, command);
        let mut app = recorder.connect();
        app.send_whole(POST, BODY);
        (recorder, app)
    };

    let (mut recorder, mut app) = asked_with("other.example");
    assert!(app.receive().is_none());
    let (head, first_byte) = tunnels.try_recv().unwrap();
    assert_has(&head, &[&format!("CONNECT {host} "), "Basic bWU6c2VjcmV0"]);
    assert_eq!(first_byte, TLS_HANDSHAKE);
    let ran = recorder.end(Signal::TERM);
    ran.says(&[&format!(
        "cannot reach {host} through the proxy at 127.0.0.1"
    )]);
    assert!(!ran.stderr.contains("secret"));

    let (_recorder, mut app) = asked_with("127.0.0.1");
    std::thread::spawn(move || drop(provider.accept()));
    assert!(app.receive().is_none());
    assert!(tunnels.try_recv().is_err());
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
fn a_websocket_is_passed_through_and_counted() {
    let mut recorder = Recorder::start(&upstream(|_, peer| {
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
    recorder
        .end(Signal::TERM)
        .says(&["Not logged: 1 WebSocket to 127.0.0.1:"]);
}
