//! `cutline record` beside mitmproxy as a reverse proxy, whose `mitmdump` is named by `CUTLINE_MITMDUMP`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Barrier};

use serde_json::json;

use crate::measure::{Target, alternating, count_row, cutline, milliseconds, row};
use crate::terminal::{Folder, eventually};

const STREAMS: usize = 100;
const FIRST_EVENT: &str = "data: {\"usage\": {\"prompt_tokens\": 2000}}";
const LAST_EVENT: &str = "data: [DONE]";

/// A process of ours that serves on a port, and ends when this is dropped.
struct Proxy {
    child: Child,
    port: u16,
}

impl Proxy {
    fn start(command: impl FnOnce(u16) -> Command) -> Proxy {
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let child = command(port)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let proxy = Proxy { child, port };
        eventually("the proxy listens", || {
            TcpStream::connect(("127.0.0.1", port)).ok()
        });
        proxy
    }

    fn recorder(folder: &Folder, provider: u16) -> Proxy {
        Proxy::start(|port| {
            let mut command = cutline(&["record", "-o", "log.jsonl", "--port", &port.to_string()]);
            command
                .current_dir(folder.path(""))
                .env("OPENAI_BASE_URL", format!("http://127.0.0.1:{provider}/v1"));
            command
        })
    }

    fn megabytes(&self) -> f64 {
        let ps = Command::new("ps")
            .args(["-o", "rss=", "-p", &self.child.id().to_string()])
            .output()
            .unwrap();
        String::from_utf8(ps.stdout)
            .unwrap()
            .trim()
            .parse::<f64>()
            .unwrap()
            / 1024.0
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Streams two events to each request. With a gate, the second waits there.
fn provider(gate: Option<Arc<Barrier>>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let serve = |socket: TcpStream, gate: Option<Arc<Barrier>>| -> Option<()> {
        socket.set_nodelay(true).ok()?;
        let mut socket = BufReader::new(socket);
        let chunk = |event: &str| format!("{:x}\r\n{event}\n\n\r\n", event.len() + 2);
        loop {
            let head: Vec<String> = socket
                .by_ref()
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let length = head.iter().find_map(|line| {
                line.to_lowercase()
                    .strip_prefix("content-length: ")?
                    .parse()
                    .ok()
            })?;
            socket.read_exact(&mut vec![0; length]).ok()?;
            let start = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n";
            socket
                .get_mut()
                .write_all((start.to_owned() + &chunk(FIRST_EVENT)).as_bytes())
                .ok()?;
            if let Some(gate) = &gate {
                gate.wait();
            }
            socket
                .get_mut()
                .write_all((chunk(LAST_EVENT) + "0\r\n\r\n").as_bytes())
                .ok()?;
        }
    };
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let gate = gate.clone();
            std::thread::spawn(move || serve(socket, gate));
        }
    });
    port
}

/// One connection, kept alive as an SDK keeps it.
struct App {
    socket: BufReader<TcpStream>,
    request: String,
}

impl App {
    fn connect(port: u16) -> App {
        let socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
        socket.set_nodelay(true).unwrap();
        socket
            .set_read_timeout(Some(std::time::Duration::from_secs(10)))
            .unwrap();
        let body = json!({"model": "gpt-5.4", "messages": [{"role": "user", "content": "A visit can be moved. ".repeat(400)}]}).to_string();
        let head = "POST /openai/v1/chat/completions HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json";
        let request = format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        App {
            socket: BufReader::new(socket),
            request,
        }
    }

    fn ask(&mut self) {
        self.socket
            .get_mut()
            .write_all(self.request.as_bytes())
            .unwrap();
    }

    fn receives(&mut self, wanted: &str) -> bool {
        self.socket
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .any(|line| line == wanted)
    }

    fn receives_the_rest(&mut self) -> bool {
        self.receives(LAST_EVENT) && self.receives("0") && self.receives("")
    }

    fn microseconds_to_first_event(&mut self) -> f64 {
        // A proxy's work on the last exchange is over by then, as it would be between a caller's turns.
        std::thread::sleep(std::time::Duration::from_millis(5));
        let time = milliseconds(|| {
            self.ask();
            assert!(self.receives(FIRST_EVENT));
        });
        assert!(self.receives_the_rest());
        time * 1000.0
    }
}

fn first_byte() {
    let work = "delay that the recorder adds to a first byte, against mitmproxy";
    let Some(mitmdump) = std::env::var_os("CUTLINE_MITMDUMP") else {
        return println!("| {work} | not run: CUTLINE_MITMDUMP is not set | | | | |");
    };
    let (folder, provider) = (Folder::with(&[]), provider(None));
    let recorder = Proxy::recorder(&folder, provider);
    let mitmproxy = Proxy::start(|port| {
        let mut command = Command::new(mitmdump);
        command.current_dir(folder.path("")).args([
            "-q",
            "-w",
            "flows",
            "--listen-host",
            "127.0.0.1",
            "-p",
            &port.to_string(),
        ]);
        // Without `stream_large_bodies` it would hold a reply back until its end.
        command.args([
            "--set",
            "confdir=.",
            "--set",
            "stream_large_bodies=1",
            "--mode",
            &format!("reverse:http://127.0.0.1:{provider}"),
        ]);
        command
    });
    let [mut direct, mut ours, mut theirs] =
        [provider, recorder.port, mitmproxy.port].map(App::connect);
    let [direct, ours, theirs] = alternating(
        300,
        [
            &mut || direct.microseconds_to_first_event(),
            &mut || ours.microseconds_to_first_event(),
            &mut || theirs.microseconds_to_first_event(),
        ],
    );
    row(
        work,
        [ours - direct, theirs - direct],
        "µs",
        Target::TimesFaster(5.0),
    );
}

fn streams() {
    // No stream goes on until every app has had its first event, so one that is held back is seen.
    let gate = Arc::new(Barrier::new(STREAMS + 1));
    let folder = Folder::with(&[]);
    let recorder = Proxy::recorder(&folder, provider(Some(gate.clone())));
    let mut apps: Vec<App> = (0..STREAMS).map(|_| App::connect(recorder.port)).collect();
    let (mut failed, mut megabytes) = (0, Vec::new());
    for round in 1..=100 {
        apps.iter_mut().for_each(App::ask);
        failed += apps
            .iter_mut()
            .map(|app| usize::from(!app.receives(FIRST_EVENT)))
            .sum::<usize>();
        gate.wait();
        failed += apps
            .iter_mut()
            .map(|app| usize::from(!app.receives_the_rest()))
            .sum::<usize>();
        // The log catches up after each thousand, so that both figures follow an equal burst.
        if round % 10 == 0 {
            eventually("every exchange is logged", || {
                (folder.read("log.jsonl").lines().count() == round * STREAMS).then_some(())
            });
            megabytes.push(recorder.megabytes());
        }
    }
    count_row(
        "streams lost or held back, of 10,000 recorded 100 at a time",
        failed as f64,
        0.0,
    );
    row(
        "the recorder's memory after 10,000 streams against 1,000",
        [megabytes[9], megabytes[0]],
        "MB",
        Target::AtMostTimes(1.25),
    );
}

pub fn run() {
    first_byte();
    streams();
}
