//! Drives headless Chromium through its DevTools protocol, over a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-smooth-scrolling \
                     --disable-dev-shm-usage --password-store=basic --use-mock-keychain \
                     --remote-debugging-pipe about:blank";
/// Only so that a browser that hangs fails its test.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Tab {
    browser: Child,
    wire: BufReader<UnixStream>,
    session: Option<Value>,
    sent: u64,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Tab {
    pub fn open(file: &Path, fragment: &str, width: u32) -> Tab {
        let mut tab = Tab::launch();
        let target = tab.ask("Target.createTarget", json!({"url": "about:blank"}));
        let attached = tab.ask(
            "Target.attachToTarget",
            json!({"targetId": target["targetId"], "flatten": true}),
        );
        tab.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            tab.ask(&format!("{domain}.enable"), json!({}));
        }
        // The browser has a tab of its own, and a tab that is behind another draws no frame.
        tab.ask(
            "Emulation.setFocusEmulationEnabled",
            json!({"enabled": true}),
        );
        tab.resize(width);
        tab.ask("Page.setLifecycleEventsEnabled", json!({"enabled": true}));
        let loading = tab.ask(
            "Page.navigate",
            json!({"url": format!("file://{}{fragment}", file.display())}),
        );
        let is_loaded =
            |event: &Value| event["name"] == "load" && event["loaderId"] == loading["loaderId"];
        while !tab.events_named("Page.lifecycleEvent").any(is_loaded) {
            let event = tab.read("the page's load");
            tab.events.push(event);
        }
        tab
    }

    fn launch() -> Tab {
        let profile = tempfile::tempdir().unwrap();
        let (ours, theirs) = UnixStream::pair().unwrap();
        ours.set_read_timeout(Some(PATIENCE)).unwrap();
        let pipes = [3, 4].map(|child_fd| FdMapping {
            parent_fd: theirs.try_clone().unwrap().into(),
            child_fd,
        });
        let browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()))
            .args(FLAGS.split_whitespace())
            .args(
                rustix::process::geteuid()
                    .is_root()
                    .then_some("--no-sandbox"),
            )
            .arg(format!("--user-data-dir={}", profile.path().display()))
            // What it leaves behind when it is killed goes with the profile.
            .env("TMPDIR", profile.path())
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .fd_mappings(pipes.into())
            .unwrap()
            .spawn()
            .expect("`chromium` is on PATH, or CHROMIUM names it");
        Tab {
            browser,
            wire: BufReader::new(ours),
            session: None,
            sent: 0,
            events: Vec::new(),
            _profile: profile,
        }
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        let mut message = json!({"id": self.sent, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        let asked = message.to_string();
        write!(self.wire.get_mut(), "{asked}\0").unwrap();
        loop {
            let message = self.read(&asked);
            if message["id"] == self.sent {
                return message
                    .get("result")
                    .unwrap_or_else(|| panic!("{method}: {message}"))
                    .clone();
            }
            self.events.push(message);
        }
    }

    fn read(&mut self, awaited: &str) -> Value {
        let mut bytes = Vec::new();
        self.wire
            .read_until(0, &mut bytes)
            .unwrap_or_else(|error| panic!("waited in vain for {awaited}: {error}"));
        serde_json::from_slice(bytes.strip_suffix(&[0]).expect("Chromium is running")).unwrap()
    }

    pub fn eval(&mut self, script: &str) -> Value {
        let answer = self.ask(
            "Runtime.evaluate",
            json!({"expression": script, "returnByValue": true, "awaitPromise": true}),
        );
        assert!(
            answer.get("exceptionDetails").is_none(),
            "{script}: {answer}"
        );
        answer["result"]["value"].clone()
    }

    /// Tries the expression at each frame, until it is true.
    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        let started = Instant::now();
        while self.eval(condition) != true {
            assert!(
                started.elapsed() < PATIENCE,
                "waited in vain for {condition}"
            );
            self.wait_for_a_frame();
        }
    }

    /// Keys and clicks act on what was last drawn, which may lack a scroll or a change of focus.
    fn wait_for_a_frame(&mut self) {
        self.eval(
            "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))",
        );
    }

    /// The text of each element that the selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!(
            "[...document.querySelectorAll({selector:?})].map((found) => found.textContent)"
        );
        serde_json::from_value(self.eval(&script)).unwrap()
    }

    pub fn press(&mut self, key: &str) {
        self.wait_for_a_frame();
        let text = if key == "Enter" { "\r" } else { "" };
        // The browser's own response to a key goes by its code.
        let code = match key {
            "Tab" => 9,
            "Enter" => 13,
            "End" => 35,
            _ => 0,
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
            self.ask("Input.dispatchKeyEvent", event);
        }
    }

    pub fn click(&mut self, selector: &str) {
        let middle = self.eval(&format!(
            "{{ const target = document.querySelector({selector:?});
                target.scrollIntoView({{ block: 'center' }});
                const box = target.getBoundingClientRect();
                [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        self.wait_for_a_frame();
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": middle[0], "y": middle[1], "button": "left", "clickCount": 1});
            self.ask("Input.dispatchMouseEvent", event);
        }
    }

    pub fn resize(&mut self, width: u32) {
        let screen =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.ask("Emulation.setDeviceMetricsOverride", screen);
        self.wait_until(&format!("innerWidth === {width}"));
    }

    fn events_named(&self, method: &'static str) -> impl Iterator<Item = &Value> {
        self.events
            .iter()
            .filter(move |event| event["method"] == method)
            .map(|event| &event["params"])
    }

    /// Nothing was logged, thrown or refused, and nothing was fetched but the page.
    pub fn assert_quiet(&mut self) {
        self.eval("0");
        for method in [
            "Runtime.consoleAPICalled",
            "Runtime.exceptionThrown",
            "Log.entryAdded",
        ] {
            assert_eq!(self.events_named(method).next(), None);
        }
        let urls = self
            .events_named("Network.requestWillBeSent")
            .filter_map(|sent| sent["request"]["url"].as_str());
        let fetched: Vec<_> = urls.filter(|url| !url.starts_with("data:")).collect();
        assert!(
            matches!(fetched[..], [page] if page.starts_with("file:")),
            "{fetched:?}"
        );
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        // A browser that is asked to close may never do so.
        let _ = kill_process_group(Pid::from_child(&self.browser), Signal::KILL);
        let _ = self.browser.wait();
    }
}
