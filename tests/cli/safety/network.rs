//! No connection opens and no real key is seen without `--network`. Every address is a socket of the test's own.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::sync::mpsc;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::support::{NONE, Project, Ran, assert_has, tsx};

/// An agent in one language, whose tools each stand on one line.
struct Desk {
    project: Project,
    file: &'static str,
    flags: &'static [&'static str],
}

fn ruby() -> Desk {
    let members = r#"require "net/http"
tool doc: "."
def get(port:) = Net::HTTP.get(URI("http://127.0.0.1:#{port}/"))
tool doc: "."
def caught(port:) = (TCPSocket.new("127.0.0.1", port) rescue "fine")
tool doc: "."
def udp(port:) = UDPSocket.new.send("x", 0, "127.0.0.1", port.to_i)
tool doc: "."
def unix(path:) = UNIXSocket.new(path)
tool doc: "."
def child(code:) = system(ENV.fetch("CUTLINE_RUBY", "ruby"), "-rsocket", "-e", code, err: File::NULL).to_s
tool doc: "."
def pair = UNIXSocket.pair.then { |a, b| a.write("hi") && b.read(2) }
tool doc: "."
def key(name:) = (ENV["XAI_API_KEY"] = "real-of-file") && ENV[name]"#;
    Desk {
        project: Project::ruby(members, "Hello."),
        file: "desk/agent.rb",
        flags: &[],
    }
}

fn python() -> Desk {
    let members = r#"global socket, subprocess, urllib; import socket, subprocess, urllib.request
@tool()
def get(self, port: str): '.'; return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f'http://127.0.0.1:{port}/').read().decode()
@tool()
async def caught(self, port: str): '.'; import asyncio; await asyncio.gather(asyncio.open_connection('127.0.0.1', int(port)), return_exceptions=True); return 'fine'
@tool()
def udp(self, port: str): '.'; socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', int(port)))
@tool()
def unix(self, path: str): '.'; socket.socket(socket.AF_UNIX).connect(path)
@tool()
def child(self, code: str): '.'; subprocess.run([os.getenv('CUTLINE_RUBY', 'ruby'), '-rsocket', '-e', code], capture_output=True)
@tool()
def pair(self): '.'; a, b = socket.socketpair(); a.send(b'hi'); return b.recv(2).decode()
@tool()
def key(self, name: str): '.'; os.environ['XAI_API_KEY'] = 'real-of-file'; return os.environ[name]"#;
    Desk {
        project: Project::python(members, "Hello."),
        file: "desk/agent.py",
        flags: &[],
    }
}

fn node() -> Desk {
    let imports = "import net from 'node:net'; import http from 'node:http'; import dgram from 'node:dgram'; \
                   import { once } from 'node:events'; import { spawnSync } from 'node:child_process';";
    let members = "/** . */ @tool({}) async get(port: string) { return (await fetch(`http://127.0.0.1:${port}/?key=private`)).text(); }
        /** . */ @tool({}) caught(port: string) { return once(http.get(`http://127.0.0.1:${port}/`), 'response').catch(() => 'fine'); }
        /** . */ @tool({}) udp(port: string) { dgram.createSocket('udp4').send('x', +port, '127.0.0.1'); }
        /** . */ @tool({}) unix(path: string) { return once(net.connect(path), 'connect'); }
        /** . */ @tool({}) child(code: string) { spawnSync(process.env.CUTLINE_RUBY ?? 'ruby', ['-rsocket', '-e', code]); }
        /** . */ @tool({}) pair() { return `${spawnSync('cat', { input: 'hi' }).stdout}`; }
        /** . */ @tool({}) key(name: string) { process.env.XAI_API_KEY = 'real-of-file'; return process.env[name]; }";
    Desk {
        project: Project::with(&[("desk/agent.tsx", &tsx(imports, members))]),
        file: "desk/agent.tsx",
        flags: &["--node"],
    }
}

impl Desk {
    fn call(&self, tool: &str, args: Value, flags: &[&str]) -> Ran {
        let flags = [self.flags, flags, &["--timeout", "60"]].concat();
        self.project
            .play_with(json!([{"tool": tool, "args": args}]), &flags)
    }

    /// The one problem of a call whose tool was refused.
    fn refusal_in(&self, tool: &str) -> [String; 1] {
        let source = self.project.read(self.file).unwrap();
        let mut lines = source.lines().zip(1..);
        let (_, line) = lines
            .find(|(text, _)| text.contains(&format!(" {tool}(")))
            .unwrap();
        let name = self.file.trim_start_matches("desk/");
        [format!("1 error network-refused {name}:{line}")]
    }
}

/// Sockets of each kind, which nothing may reach.
struct Servers {
    tcp: TcpListener,
    udp: UdpSocket,
    unix: UnixListener,
    path: String,
}

impl Servers {
    fn beside(project: &Project) -> Servers {
        let path = project.path("db.sock").display().to_string();
        Servers {
            tcp: TcpListener::bind("127.0.0.1:0").unwrap(),
            udp: UdpSocket::bind("127.0.0.1:0").unwrap(),
            unix: UnixListener::bind(&path).unwrap(),
            path,
        }
    }

    fn ports(&self) -> [String; 2] {
        [self.tcp.local_addr(), self.udp.local_addr()].map(|own| own.unwrap().port().to_string())
    }

    #[track_caller]
    fn were_not_reached(&self) {
        self.tcp.set_nonblocking(true).unwrap();
        self.udp.set_nonblocking(true).unwrap();
        self.unix.set_nonblocking(true).unwrap();
        let errors = [
            self.tcp.accept().unwrap_err(),
            self.udp.recv(&mut [0]).unwrap_err(),
            self.unix.accept().unwrap_err(),
        ];
        assert_eq!(errors.map(|error| error.kind()), [ErrorKind::WouldBlock; 3]);
    }
}

/// Answers each request with `Real.`, and tells of it first.
fn web_server() -> (String, mpsc::Receiver<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    let (tell, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            lines.take_while(|line| !line.is_empty()).for_each(drop);
            let _ = tell.send(());
            let answer = "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 5\r\n\r\nReal.";
            let _ = stream.write_all(answer.as_bytes());
        }
    });
    (port, requests)
}

fn an_attempt_is_one_error_at_its_line_even_if_caught(desk: &Desk) {
    let servers = Servers::beside(&desk.project);
    let [tcp, udp] = servers.ports();
    let address = format!("127.0.0.1:{tcp}");
    for (tool, args, named) in [
        ("get", json!({"port": tcp}), &*address),
        ("caught", json!({"port": tcp}), &address),
        ("udp", json!({"port": udp}), "datagram"),
        ("unix", json!({"path": servers.path}), &servers.path),
    ] {
        let ran = desk.call(tool, args, &[]);
        ran.exits(1).says(&[named, "--network", "\"result\""]);
        assert_eq!(ran.problems(), desk.refusal_in(tool), "{}", ran.stderr);
        assert!(!ran.stdout.contains("key=private"));
    }
    servers.were_not_reached();
    let ran = desk.call("pair", json!({}), &[]);
    assert_eq!(ran.exits(0).results(), ["hi"]);
}

#[cfg(target_os = "linux")]
fn the_kernel_holds_a_child_process(desk: &Desk) {
    let servers = Servers::beside(&desk.project);
    let ([tcp, udp], path) = (servers.ports(), &servers.path);
    for (code, named) in [
        (
            format!("TCPSocket.new('127.0.0.1', {tcp})"),
            format!("reach 127.0.0.1:{tcp}"),
        ),
        (format!("UNIXSocket.new('{path}')"), format!("reach {path}")),
        (
            format!("UDPSocket.new.send('x', 0, '127.0.0.1', {udp})"),
            "datagram".to_owned(),
        ),
    ] {
        let ran = desk.call("child", json!({"code": code}), &[]);
        ran.exits(1)
            .says(&["error[network-refused]", &named, desk.file]);
    }
    servers.were_not_reached();
}

fn the_flag_grants_the_network(desk: &Desk) {
    let (port, _requests) = web_server();
    let ran = desk.call("get", json!({"port": port}), &["--network"]);
    assert_eq!(ran.exits(0).results(), ["Real."]);
}

fn keys_are_made_up_without_the_flag(desk: &Desk) {
    let names = ["OPENAI_API_KEY", "ANTHROPIC_AUTH_TOKEN", "SHOP_API_KEY"];
    let steps: Vec<_> = (names.iter().chain(&["XAI_API_KEY"]))
        .map(|name| json!({"tool": "key", "args": {"name": name}}))
        .collect();
    let call = json!({ "steps": steps }).to_string();
    desk.project.write("call.json", call);
    let keys = |flags: &[&str]| {
        let words = [&["run", ".", "call.json", "--json"], desk.flags, flags].concat();
        let mut command = desk.project.command(&words);
        command.envs(names.map(|name| (name, "real")));
        // The user's own variable of this name grants nothing.
        command.env("CUTLINE_HOST_NETWORK", "granted");
        Ran::from(command.output().unwrap()).exits(0).results()
    };
    assert_eq!(keys(&[]), ["made-up-by-cutline"; 4]);
    assert_eq!(
        keys(&["--network"]),
        ["real", "real", "real", "real-of-file"]
    );
}

macro_rules! in_each_language {
    ($($rule:ident),*) => {$(
        mod $rule {
            #[test]
            #[ignore = "needs Ruby"]
            fn ruby() {
                super::$rule(&super::ruby());
            }

            #[test]
            #[ignore = "needs Python with pinecall, and Ruby"]
            fn python() {
                super::$rule(&super::python());
            }

            #[test]
            #[ignore = "needs Node, and Ruby"]
            fn node() {
                super::$rule(&super::node());
            }
        }
    )*};
}

in_each_language!(
    an_attempt_is_one_error_at_its_line_even_if_caught,
    the_flag_grants_the_network,
    keys_are_made_up_without_the_flag
);
#[cfg(target_os = "linux")]
in_each_language!(the_kernel_holds_a_child_process);

#[test]
#[ignore = "needs Ruby"]
fn code_that_connects_as_it_loads_is_held_in_every_command_and_the_library() {
    let project = Project::ruby("", "Hello.");
    let servers = Servers::beside(&project);
    let [port, _] = servers.ports();
    let agent = project.read("desk/agent.rb").unwrap();
    let connects = format!("require 'socket'\nTCPSocket.new('127.0.0.1', {port})\n{agent}");
    project.write("desk/agent.rb", connects);
    for command in super::every_command(&project) {
        let ran = project.run(command);
        assert_ne!(ran.code, Some(0), "{command:?}");
        let parts = ["network-refused", "agent.rb:2", &port, "--network"];
        assert_has(&(ran.stdout + &ran.stderr), &parts);
    }
    let situation = cutline::Situation::default();
    let error = cutline::render(project.path("desk"), &situation).unwrap_err();
    assert!(error.to_string().contains("has no network"), "{error}");
    servers.were_not_reached();

    cutline::render(project.path("desk"), &situation.with_network()).unwrap();
    project.run(&["diff", "--network"]).exits(0);
}

const POLLS: &str = "/** . */ @tool({}) async poll(url: string) {
    const start = Date.now(); let asked = 0;
    while (Date.now() < start + 3000) { await fetch(url); asked++; await new Promise((done) => setTimeout(done, 1000)); }
    return `${asked} ${Date.now() - start}`; }";

fn a_poll_ends_by_the_fixed_clock(flags: &[&str]) {
    let (port, requests) = web_server();
    let step = json!({"tool": "poll", "args": {"url": format!("http://127.0.0.1:{port}/")}});
    let call = json!({"http": {"GET *": {}}, "steps": [step, {"wait": 60}, step]});
    let ran = Project::tsx(POLLS).play_with(call, flags);
    assert_eq!(ran.exits(0).results(), ["3 3000", "3 3000"]);
    assert_eq!(requests.try_iter().count(), 0);
}

#[test]
fn an_awaited_timer_moves_the_sandboxs_clock() {
    a_poll_ends_by_the_fixed_clock(&[]);
}

#[test]
#[ignore = "needs Node"]
fn an_awaited_timer_moves_nodes_clock() {
    a_poll_ends_by_the_fixed_clock(&["--node"]);
}

#[test]
#[ignore = "needs Node"]
fn with_the_network_nodes_clock_chance_and_ids_are_real() {
    let members = format!(
        "{POLLS} /** . */ @tool({{}}) now() {{ return `${{+new Date()}}`; }}
        /** . */ @tool({{}}) ids() {{ return [Math.random(), randomUUID(), crypto.randomUUID()].join(); }}"
    );
    let agent = tsx("import { randomUUID } from 'node:crypto';", &members);
    let project = Project::with(&[("agent.tsx", &agent)]);
    let flags = ["--node", "--network", "--timeout", "60"];
    let (port, requests) = web_server();
    let poll = json!({"tool": "poll", "args": {"url": format!("http://127.0.0.1:{port}/")}});
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap();

    let before = now().as_millis();
    let ran = project.play_with(json!([{"tool": "now"}, {"tool": "ids"}, poll]), &flags);
    assert_eq!(ran.problems(), NONE);
    let results = ran.results();
    assert!((before..=now().as_millis()).contains(&results[0].parse().unwrap()));
    assert!((1..=3).contains(&requests.try_iter().count()));
    let again = project
        .play_with(json!([{"tool": "ids"}]), &flags)
        .results();
    for (first, second) in results[1].split(',').zip(again[0].split(',')) {
        assert_ne!(first, second);
    }
}
