//! A request goes where it would have gone without the recorder.

use std::sync::mpsc;

use super::upstream::{Recorder, record, upstream};
use super::{BODY, REPLY, answering};
use crate::support::{Project, assert_has};

/// A server, and the first line of each request that it gets.
fn watched() -> (String, mpsc::Receiver<String>) {
    let (seen, requests) = mpsc::channel();
    let url = upstream(move |request, peer| {
        seen.send(request.head.lines().next().unwrap().to_owned())
            .unwrap();
        peer.send_whole("HTTP/1.1 200 OK", REPLY);
        true
    });
    (url, requests)
}

#[test]
fn each_gateway_variable_points_at_the_recorder_and_keeps_its_own_server() {
    let (gateway, requests) = watched();
    for (variable, base, added, arrives) in [
        (
            "OPENAI_API_BASE",
            "/team/v1",
            "/chat/completions",
            "/team/v1/chat/completions",
        ),
        (
            "ANTHROPIC_API_URL",
            "/team",
            "/v1/messages",
            "/team/v1/messages",
        ),
        (
            "ANTHROPIC_API_BASE",
            "/team/v1/messages",
            "",
            "/team/v1/messages",
        ),
        (
            "GEMINI_API_BASE",
            "/team/v1beta",
            "/models/m:generateContent",
            "/team/v1beta/models/m:generateContent",
        ),
    ] {
        let project = Project::with(&[]);
        let mut command = record(&project, &answering(), &["-o", "log.jsonl"]);
        command.env(variable, format!("{gateway}{base}"));
        let mut recorder = Recorder::of(project, command);
        let path = recorder.path_in(variable);
        let mut app = recorder.connect();
        app.send_whole(&format!("POST {path}{added} HTTP/1.1\r\nHost: here"), BODY);
        app.receive().unwrap();
        assert_eq!(
            requests.try_recv().unwrap(),
            format!("POST {arrives} HTTP/1.1")
        );
        assert_eq!(recorder.logged(1)[0]["request"]["model"], "gpt-4.1");
    }
}

#[test]
fn an_sdk_that_leaves_out_anthropics_version_gets_it_only_at_a_bare_host() {
    let (server, requests) = watched();
    for (base, arrives) in [
        ("", " /v1/messages "),
        ("/v1", " /v1/messages "),
        ("/own", " /own/messages "),
    ] {
        let recorder = Recorder::start(&format!("{server}{base}"));
        let mut app = recorder.connect();
        app.send_whole("POST /anthropic/messages HTTP/1.1\r\nHost: here", BODY);
        app.receive().unwrap();
        assert_has(&requests.try_recv().unwrap(), &[arrives]);
        assert!(recorder.logged(1)[0]["request"].is_object());
    }
}
