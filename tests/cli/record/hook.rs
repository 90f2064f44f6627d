//! Python and Node, which send their requests themselves and hand the recorder copies.

use std::process::Command;
use std::sync::{Mutex, mpsc};

use serde_json::{Value, json};

use super::upstream::{Message, Peer, record_alone, upstream};
use super::{EVENT, REPLY};
use crate::support::{Project, Ran, gzip};

const PYTHON: &str = concat!(
    "$CUTLINE_APP_PYTHON ",
    env!("CARGO_MANIFEST_DIR"),
    "/tests/cli/record/clients.py"
);
const NODE: &str = concat!(
    "node --experimental-websocket ",
    env!("CARGO_MANIFEST_DIR"),
    "/tests/cli/record/clients.mjs"
);
const CLIENTS: [(&str, &[&str]); 2] = [
    (
        PYTHON,
        &["httpx", "httpx2", "aiohttp", "requests", "urllib"],
    ),
    (NODE, &["fetch", "Request", "http"]),
];

/// Records a command. A provider's address would be asked of a web proxy that goes nowhere, and none may be.
fn recorded(project: &Project, command: &[&str], variables: &[(&str, &str)]) -> (Ran, Vec<Value>) {
    let (seen, tunnels) = mpsc::channel();
    let web_proxy = upstream(move |request, _| seen.send(request.head).is_err());
    let python = std::env::var("CUTLINE_APP_PYTHON").expect("tests/run sets it");
    let ran: Ran = record_alone(project, &[&["-o", "log.jsonl", "--"], command].concat())
        .envs([("HTTPS_PROXY", web_proxy), ("CUTLINE_APP_PYTHON", python)])
        .envs(variables.iter().copied())
        .output()
        .unwrap()
        .into();
    assert_eq!(tunnels.try_recv().ok(), None);
    let log = project.read("log.jsonl").unwrap();
    assert!(
        !log.contains("SECRET") && !ran.stderr.contains("SECRET"),
        "{log}{}",
        ran.stderr
    );
    std::fs::remove_file(project.path("log.jsonl")).unwrap();
    (ran, log.lines().map(|line| line.parse().unwrap()).collect())
}

fn in_a_shell(line: &str) -> (Ran, Vec<Value>) {
    recorded(&Project::with(&[]), &["sh", "-c", line], &[])
}

#[test]
#[ignore = "needs Python with the frameworks, and Node"]
fn each_client_reaches_the_gateway_in_its_code_and_is_logged_without_its_keys() {
    type Answer = fn(&mut Peer) -> bool;
    let packed: Answer = |peer| {
        peer.send_whole("HTTP/1.1 200 OK\r\nContent-Encoding: gzip", gzip(REPLY));
        true
    };
    let streamed: Answer = |peer| {
        peer.start_stream();
        for chunk in [&EVENT[..9], &EVENT[9..], ""] {
            peer.send_chunk(chunk);
        }
        true
    };
    let broken: Answer = |peer| {
        peer.start_stream();
        peer.send_chunk(EVENT);
        false
    };
    for (answer, read) in [
        (packed, REPLY),
        (streamed, EVENT.trim()),
        (broken, "failed"),
    ] {
        for (app, clients) in CLIENTS {
            let (seen, requests) = mpsc::channel();
            let gateway = upstream(move |request, peer| {
                // urllib and `node:http` unpack nothing.
                let takes_it = read != REPLY || request.head.contains("gzip");
                seen.send(request).unwrap();
                if takes_it {
                    return answer(peer);
                }
                peer.send_whole("HTTP/1.1 200 OK", REPLY);
                true
            });
            let (ran, log) = in_a_shell(&format!("{app} {gateway}/SECRET-path/v1 ask"));
            assert_eq!(
                ran.exits(0).stdout,
                format!("{read}\n").repeat(clients.len())
            );
            assert!(!ran.stderr.contains("Not logged"), "{}", ran.stderr);
            assert_eq!(log.len(), clients.len());

            for (client, sent) in clients.iter().zip(requests.iter()) {
                assert!(
                    sent.head
                        .starts_with("POST /SECRET-path/v1/chat/completions?key=SECRET-query ")
                );
                let mut body: Value = serde_json::from_slice(&sent.body).unwrap();
                body["messages"][0]["content"] = json!("[key] [key] [key] é");
                let line = log
                    .iter()
                    .find(|line| line["request"]["user"] == *client)
                    .unwrap();
                assert_eq!(line["request"], body);
                assert!(
                    read == "failed" || line["total_ms"].as_f64() > Some(0.0),
                    "{line}"
                );
                assert_eq!(line["url"], "/chat/completions");
                assert_eq!(line["error"].is_string(), read == "failed", "{line}");
                // A client may drop what it has not yet read of a stream that breaks.
                assert!(
                    read == "failed" || line["response"]["usage"]["prompt_tokens"] == 9,
                    "{line}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs Python with the frameworks, and Node"]
fn a_fetch_that_is_cancelled_hangs_up_on_the_provider() {
    let (closed, closings) = mpsc::channel();
    let closings = Mutex::new(closings);
    let gateway = upstream(move |request, peer| {
        if request.head.starts_with("GET") {
            closings.lock().unwrap().recv().unwrap();
            peer.send_whole("HTTP/1.1 200 OK", "{}");
            return true;
        }
        peer.start_stream();
        peer.send_chunk(EVENT);
        assert!(peer.receive().is_none());
        closed.send(()).is_err()
    });
    let (ran, log) = in_a_shell(&format!("{NODE} {gateway} hang_up"));
    ran.exits(0);
    assert_eq!(log[0]["error"], "the reply was aborted");
    assert_eq!(log[0]["response"]["usage"]["prompt_tokens"], 9);
}

fn accept_websocket(request: &Message, peer: &mut Peer) {
    let key = request.head.lines().find_map(|line| {
        let (name, value) = line.split_once(": ")?;
        name.eq_ignore_ascii_case("sec-websocket-key")
            .then_some(value)
    });
    let hash = r#"printf %s "$0"258EAFA5-E914-47DA-95CA-C5AB0DC85B11 | openssl sha1 -binary | openssl base64"#;
    let accept = Command::new("sh").args(["-c", hash, key.unwrap()]).output();
    let accept = Ran::from(accept.unwrap()).stdout;
    peer.send(format!(
        "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: {}\r\n\r\n",
        accept.trim()
    ));
}

#[test]
#[ignore = "needs Python with the frameworks, Node and openssl"]
fn what_cannot_be_logged_is_counted_and_named_at_the_end() {
    let gateway = upstream(|request, peer| {
        let is_websocket = request.head.starts_with("GET");
        match is_websocket {
            true => accept_websocket(&request, peer),
            false => peer.send_whole("HTTP/1.1 200 OK", "{}"),
        }
        !is_websocket
    });
    let host = gateway.trim_start_matches("http://");
    for app in [PYTHON, NODE] {
        let (ran, log) = in_a_shell(&format!("{app} {gateway}/SECRET do_what_is_not_logged"));
        ran.exits(0).says(&[&format!(
            "Not logged: 2 WebSockets to {host}\n\
             Not logged: 1 request to {host}, in an API that cutline does not read\n"
        )]);
        assert!(log.is_empty());
    }
}

#[test]
#[ignore = "needs Python with the frameworks, and Node with npm"]
fn the_app_has_its_own_variables_and_its_own_start_up_code() {
    let project = Project::with(&[
        (
            "own/sitecustomize.py",
            "import os; os.environ['OWN'] = 'ran'",
        ),
        (
            "own/first.cjs",
            "process.env.OWN = process.env.OPENAI_BASE_URL ? 'too soon' : 'ran';",
        ),
        (
            "app.py",
            "import os, sys; print(*(os.getenv(name, 'unset') for name in sys.argv[1:]))",
        ),
        (
            "app.js",
            "console.log(...process.argv.slice(2).map((name) => process.env[name] ?? 'unset'));",
        ),
        ("package.json", r#"{"scripts": {"start": "node app.js"}}"#),
    ]);
    let variables = [
        ("PYTHONPATH", "own"),
        ("NODE_OPTIONS", "--require ./own/first.cjs"),
        ("ANTHROPIC_BASE_URL", "http://127.0.0.1:9/own"),
        ("npm_config_update_notifier", "false"),
    ];
    let names = "OWN OPENAI_BASE_URL ANTHROPIC_BASE_URL NO_PROXY";
    for app in [
        "$CUTLINE_APP_PYTHON app.py",
        "node app.js",
        "npm run -s start",
    ] {
        let line =
            format!("{app} {names}; GOOGLE_GEMINI_BASE_URL=changed {app} GOOGLE_GEMINI_BASE_URL");
        let (ran, _) = recorded(&project, &["sh", "-c", &line], &variables);
        assert_eq!(
            ran.exits(0).stdout,
            "ran unset http://127.0.0.1:9/own unset\nchanged\n",
            "{app}"
        );
    }
}

#[test]
#[ignore = "needs Python with the frameworks, and Node"]
fn a_gateway_that_is_named_before_the_hook_runs_is_not_overridden() {
    let gateway = super::answering();
    let project = Project::with(&[("prod.env", &format!("OPENAI_BASE_URL={gateway}"))]);
    let with_the_file = format!(
        "{} unused ask",
        NODE.replacen(' ', " --env-file=prod.env ", 1)
    );
    let with_a_default =
        format!("export OPENAI_BASE_URL=${{OPENAI_BASE_URL:-{gateway}}}; {NODE} unused ask");
    for command in [
        &Vec::from_iter(with_the_file.split(' '))[..],
        &["sh", "-c", &with_the_file],
        &["sh", "-c", &with_a_default],
    ] {
        let (ran, log) = recorded(&project, command, &[]);
        assert_eq!(ran.exits(0).stdout, format!("{REPLY}\n").repeat(3));
        assert_eq!(log.len(), 3);
    }
}

#[test]
#[ignore = "needs Python with the frameworks, and Node"]
fn a_process_that_lost_the_hook_is_forwarded_only_to_an_address_that_the_user_gave() {
    let gateway = super::answering();
    let project = Project::with(&[]);
    let fetch = "node -e 'fetch(process.env.OPENAI_BASE_URL + `/responses`, { method: `POST` })'";
    for (line, count) in [
        (format!("PYTHONPATH=src {PYTHON} unused ask"), "5 requests"),
        (format!("NODE_OPTIONS= {fetch}"), "1 request"),
    ] {
        let (ran, log) = recorded(&project, &["sh", "-c", &line], &[]);
        ran.says(&[
            "without the recorder's hook",
            &format!("Not logged: {count} for OPENAI_BASE_URL"),
        ]);
        assert!(log.is_empty());
    }
    let line = format!("NODE_OPTIONS= {fetch}");
    let (ran, log) = recorded(
        &project,
        &["sh", "-c", &line],
        &[("OPENAI_BASE_URL", &gateway)],
    );
    ran.says(&["may leave out cache fields"]);
    assert_eq!(log[0]["status"], 200);
}

#[test]
#[ignore = "needs Python with the frameworks, and Node"]
fn a_request_that_a_hooked_app_sends_to_the_proxy_is_logged_once() {
    let project = Project::with(&[]);
    let line = format!("PROXY=$OPENAI_BASE_URL; unset OPENAI_BASE_URL; {NODE} $PROXY ask");
    let gateway = super::answering();
    let mut command = record_alone(&project, &["-o", "log.jsonl", "--", "sh", "-c", &line]);
    let ran = Ran::from(command.env("OPENAI_BASE_URL", gateway).output().unwrap());
    ran.exits(0).says(&["recorded 3 exchanges"]);
}

#[test]
#[ignore = "needs Python with the frameworks, and Node"]
fn the_socket_is_the_users_alone_and_an_app_goes_on_without_it() {
    let gateway = super::answering();
    let folder = "os.path.dirname(json.loads(os.environ['CUTLINE_RECORD'])['socket'])";
    let remove = format!(
        "import json, os, shutil; print(oct(os.stat({folder}).st_mode)); shutil.rmtree({folder})"
    );
    let (ran, log) = in_a_shell(&format!(
        "$CUTLINE_APP_PYTHON -c \"{remove}\"; {PYTHON} {gateway} ask; {NODE} {gateway} ask"
    ));
    assert_eq!(
        ran.exits(0).stdout,
        format!("0o40700\n{}", format!("{REPLY}\n").repeat(8))
    );
    assert!(log.is_empty());
}
