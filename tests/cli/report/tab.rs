//! A page in headless Chromium or Firefox, which `driver.mjs` drives with Puppeteer.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

/// Makes two tests of each function that takes a [`Browser`].
macro_rules! in_each_browser {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use crate::report::tab::{CHROMIUM, FIREFOX};

            #[test]
            #[ignore = "needs Chromium"]
            fn chromium() {
                super::$test(&CHROMIUM);
            }

            #[test]
            #[ignore = "needs Firefox"]
            fn firefox() {
                super::$test(&FIREFOX);
            }
        }
    )+};
}
pub(super) use in_each_browser;

pub static CHROMIUM: Browser = Browser::named("chromium");
pub static FIREFOX: Browser = Browser::named("firefox");

/// It starts once, and has one tab at a time, as only one can have the focus.
pub struct Browser {
    name: &'static str,
    driver: Mutex<Option<Driver>>,
}

struct Driver {
    process: Child,
    answers: BufReader<ChildStdout>,
}

/// The next one opens when this one is dropped.
pub struct Tab<'a>(MutexGuard<'a, Option<Driver>>);

impl Browser {
    const fn named(name: &'static str) -> Browser {
        Browser {
            name,
            driver: Mutex::new(None),
        }
    }

    pub fn open(&self, file: &Path, fragment: &str, width: u32) -> Tab<'_> {
        self.tab(json!(["open", file, fragment, width, false]))
    }

    pub fn open_dark(&self, file: &Path, fragment: &str, width: u32) -> Tab<'_> {
        self.tab(json!(["open", file, fragment, width, true]))
    }

    fn tab(&self, opening: Value) -> Tab<'_> {
        // A test that failed leaves nothing behind but its tab.
        let mut driver = self.driver.lock().unwrap_or_else(PoisonError::into_inner);
        driver.get_or_insert_with(|| self.start());
        let mut tab = Tab(driver);
        tab.ask(opening);
        tab
    }

    fn start(&self) -> Driver {
        let mut process = Command::new(env::var_os("CUTLINE_APP_NODE").expect("tests/run sets it"))
            .arg(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/tests/cli/report/driver.mjs"
            ))
            .arg(self.name)
            .arg(self.program())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        Driver { process, answers }
    }

    fn program(&self) -> PathBuf {
        let variable = self.name.to_uppercase();
        let name = env::var_os(&variable).unwrap_or(self.name.into());
        env::split_paths(&env::var_os("PATH").unwrap())
            .map(|folder| folder.join(&name))
            .find(|program| program.is_file())
            .unwrap_or_else(|| panic!("{name:?} is not on PATH. Name one with {variable}"))
    }
}

impl Tab<'_> {
    #[track_caller]
    fn ask(&mut self, command: Value) -> Value {
        let driver = self.0.as_mut().unwrap();
        writeln!(driver.process.stdin.as_mut().unwrap(), "{command}").unwrap();
        let mut line = String::new();
        driver.answers.read_line(&mut line).unwrap();
        let answer: Value = serde_json::from_str(&line).expect("the driver is running");
        assert!(answer["error"].is_null(), "{command}: {answer}");
        answer["value"].clone()
    }

    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        self.ask(json!(["eval", script]))
    }

    /// Tries the expression at each frame, until it is true.
    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        self.ask(json!(["waitUntil", condition]));
    }

    /// The text of each element that the selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!(
            "[...document.querySelectorAll({selector:?})].map((found) => found.textContent)"
        );
        serde_json::from_value(self.eval(&script)).unwrap()
    }

    pub fn press(&mut self, key: &str) {
        self.ask(json!(["press", key]));
    }

    pub fn scroll_to(&mut self, selector: &str) {
        self.eval(&format!(
            "document.querySelector({selector:?}).scrollIntoView({{ block: 'center' }})"
        ));
    }

    /// Where the element is on the screen.
    pub fn middle_of(&mut self, selector: &str) -> [f64; 2] {
        let middle = self.eval(&format!(
            "{{ const box = document.querySelector({selector:?}).getBoundingClientRect();
                [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        serde_json::from_value(middle).unwrap()
    }

    pub fn click(&mut self, selector: &str) {
        self.scroll_to(selector);
        let middle = self.middle_of(selector);
        self.click_at(middle);
    }

    pub fn click_at(&mut self, [x, y]: [f64; 2]) {
        self.ask(json!(["clickAt", x, y]));
    }

    /// Whether all of the element can be seen: nothing covers it, and nothing cuts it off.
    pub fn is_in_sight(&mut self, selector: &str) -> bool {
        let script = format!(
            "{{ const target = document.querySelector({selector:?});
                const {{ left, right, top, bottom }} = target.getClientRects()[0];
                const middle = [(left + right) / 2, (top + bottom) / 2];
                [[middle[0], top + 2], [middle[0], bottom - 2], [left + 2, middle[1]], [right - 2, middle[1]]]
                    .every(([x, y]) => target.contains(document.elementFromPoint(x, y))) }}"
        );
        self.eval(&script) == true
    }

    pub fn resize(&mut self, width: u32) {
        self.ask(json!(["resize", width]));
    }

    pub fn reload(&mut self) {
        self.ask(json!(["reload"]));
    }

    /// Back for -1, and Forward for 1.
    pub fn go(&mut self, entries: i32) {
        self.eval(&format!(
            "new Promise((done) => {{ addEventListener('popstate', () => done()); history.go({entries}) }})"
        ));
        self.wait_until("true");
    }

    /// What was logged, thrown or refused, and what was fetched besides the page.
    pub fn noise(&mut self) -> Value {
        self.ask(json!(["noise"]))
    }

    #[track_caller]
    pub fn assert_quiet(&mut self) {
        assert_eq!(self.noise(), json!([]));
    }
}
