//! A stand-in for a provider on loopback, and a recorder in front of it. Both sides speak raw HTTP, to see every byte.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{Project, Ran};

const PATIENCE: Duration = Duration::from_secs(60);
const VARIABLES: [(&str, &str); 3] = [
    ("ANTHROPIC_BASE_URL", ""),
    ("OPENAI_BASE_URL", "/v1"),
    ("GOOGLE_GEMINI_BASE_URL", ""),
];

pub struct Peer(BufReader<TcpStream>);

/// A request or a reply. The body is there only if its length was given.
pub struct Message {
    pub head: String,
    pub body: Vec<u8>,
}

impl Peer {
    fn new(socket: TcpStream) -> Peer {
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_nodelay(true).unwrap();
        Peer(BufReader::new(socket))
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    /// Sends a first line and any headers, then a body with its length.
    pub fn send_whole(&mut self, head: &str, body: impl AsRef<[u8]>) {
        let head = format!(
            "{head}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n",
            body.as_ref().len()
        );
        self.send([head.as_bytes(), body.as_ref()].concat());
    }

    pub fn start_stream(&mut self) {
        self.send("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
    }

    /// An empty one ends the stream.
    pub fn send_chunk(&mut self, text: &str) {
        self.send(format!("{:x}\r\n{text}\r\n", text.len()));
    }

    /// None once the other side has closed.
    pub fn receive(&mut self) -> Option<Message> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            self.line(&mut head)?;
        }
        let lowered = head.to_lowercase();
        let length = lowered
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "));
        let body = self.bytes(length.map_or(0, |length| length.parse().unwrap()));
        Some(Message { head, body })
    }

    pub fn receive_chunk(&mut self) -> Option<String> {
        let mut size = String::new();
        self.line(&mut size)?;
        let size = usize::from_str_radix(size.trim(), 16).unwrap();
        Some(String::from_utf8(self.bytes(size + 2)[..size].to_vec()).unwrap())
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        self.0.read_exact(&mut bytes).unwrap();
        bytes
    }

    fn line(&mut self, text: &mut String) -> Option<()> {
        match self.0.read_line(text) {
            Ok(length) => (length > 0).then_some(()),
            Err(error) if error.kind() == std::io::ErrorKind::ConnectionReset => None,
            Err(error) => panic!("{error}"),
        }
    }
}

/// Answers each request on a thread for its connection, which stays open while `answer` returns true.
pub fn upstream(answer: impl Fn(Message, &mut Peer) -> bool + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let answer = Arc::new(answer);
    std::thread::spawn(move || {
        for socket in listener.incoming() {
            let (mut peer, answer) = (Peer::new(socket.unwrap()), answer.clone());
            std::thread::spawn(move || {
                while peer
                    .receive()
                    .is_some_and(|request| answer(request, &mut peer))
                {}
            });
        }
    });
    url
}

/// `cutline record`, with no base URL set.
pub fn record_alone(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command(&[&["record"], args].concat());
    // A gateway of whoever runs the tests must not become an upstream.
    command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME"))
        .env("XDG_CACHE_HOME", project.path("the user's \"cache\""));
    command
}

/// `cutline record`, with all three providers at the stand-in.
pub fn record(project: &Project, upstream: &str, args: &[&str]) -> Command {
    let mut command = record_alone(project, args);
    command.envs(VARIABLES.map(|(name, path)| (name, format!("{upstream}{path}"))));
    command
}

pub struct Recorder {
    pub project: Project,
    /// Its host and port.
    pub address: String,
    child: Option<Child>,
    /// The rest of the variables that it printed.
    printed: BufReader<ChildStdout>,
}

impl Recorder {
    pub fn start(upstream: &str) -> Recorder {
        let project = Project::with(&[]);
        let command = record(&project, upstream, &["-o", "log.jsonl"]);
        Recorder::of(project, command)
    }

    pub fn of(project: Project, mut command: Command) -> Recorder {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut first = String::new();
        let mut printed = BufReader::new(child.stdout.take().unwrap());
        printed.read_line(&mut first).unwrap();
        let address = first
            .strip_prefix("export ANTHROPIC_BASE_URL=http://")
            .unwrap()
            .split('/')
            .next()
            .unwrap();
        Recorder {
            project,
            address: address.to_owned(),
            child: Some(child),
            printed,
        }
    }

    /// The path of the base URL that it gives out in this variable.
    pub fn path_in(&mut self, variable: &str) -> String {
        let start = format!("export {variable}=http://{}", self.address);
        let mut lines = self.printed.by_ref().lines().map(Result::unwrap);
        lines
            .find_map(|line| line.strip_prefix(&start).map(str::to_owned))
            .unwrap()
    }

    pub fn connect(&self) -> Peer {
        Peer::new(TcpStream::connect(&self.address).unwrap())
    }

    /// Waits until the log has this many lines.
    pub fn logged(&self, count: usize) -> Vec<Value> {
        let started = Instant::now();
        loop {
            let log = self.project.read("log.jsonl").unwrap();
            if log.matches('\n').count() >= count {
                return log
                    .lines()
                    .map(|line| serde_json::from_str(line).unwrap())
                    .collect();
            }
            assert!(started.elapsed() < PATIENCE, "{log}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn end(&mut self, signal: Signal) -> Ran {
        let child = self.child.take().unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if self.child.is_some() {
            self.end(Signal::KILL);
        }
    }
}
