//! The workbench on ratatui's test backend. `tests/pty` runs the real binary.

mod editing;
#[path = "../../../../tests/git/mod.rs"]
mod git;
mod git_diff;
mod keys;
mod layout;
mod log;
mod looking;
mod random;
mod reruns;
mod screens;

use std::io::Read;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossterm::event::Event;
use tempfile::TempDir;

use super::state::Workbench;
use super::{Setup, WorkbenchScreen};
use crate::agent::call::PlayOptions;
use crate::agent::host::HostOptions;
use crate::billing::Overrides;
use crate::files::agent::AgentFile;
use crate::files::embedded::{SAMPLES, unpack};
use crate::live::{Client, ClientOptions};
use crate::tui::shell::{Effect, Screen, Shell, Waker};
use crate::tui::testing::{key, text_of};

const WIDE: (u16, u16) = (140, 40);
const PATIENCE: Duration = Duration::from_secs(60);

/// A workbench on its own copy of a sample.
struct Bench {
    shell: Shell<WorkbenchScreen>,
    woken: UnixStream,
    size: (u16, u16),
    effect: Option<Effect>,
    agent: PathBuf,
    _folder: TempDir,
}

impl Bench {
    fn new() -> Bench {
        Bench::after(|_| {})
    }

    fn after(prepare: impl FnOnce(&Path)) -> Bench {
        Bench::of("vet-clinic", prepare)
    }

    fn of(slug: &str, prepare: impl FnOnce(&Path)) -> Bench {
        let folder = tempfile::tempdir().unwrap();
        unpack(&SAMPLES, folder.path()).unwrap();
        let agent = folder.path().canonicalize().unwrap().join(slug);
        prepare(&agent);
        let file = AgentFile::at(&agent).unwrap();
        let play = PlayOptions {
            run_code: true,
            probe: true,
            ..PlayOptions::default()
        };
        let (hosts, overrides) = (HostOptions::default(), Overrides::default());
        let setup = Setup {
            agents: vec![file.clone()],
            first: Some((file, None)),
            hosts,
            play,
            overrides,
            poll: false,
            // No test here asks a model, and with no budget none could.
            client: Client::new(ClientOptions {
                budget: 0.0,
                max_requests: 0,
                ..ClientOptions::default()
            }),
        };
        let (waker, woken) = Waker::pair().unwrap();
        woken.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut bench = Bench {
            shell: Shell::new(WorkbenchScreen::new(setup, waker)),
            woken,
            size: WIDE,
            effect: None,
            agent,
            _folder: folder,
        };
        bench.wait_until(|bench| {
            bench.state().playback.watching != Ok(0) || bench.state().playback.needs_permission
        });
        bench
    }

    fn state(&mut self) -> &mut Workbench {
        &mut self.shell.screen.bench
    }

    /// Waits for the condition to hold with no play under way.
    fn wait_until(&mut self, holds: impl Fn(&mut Bench) -> bool) {
        loop {
            self.shell.screen.catch_up();
            let playback = &self.state().playback;
            let is_billed = playback
                .scene
                .as_ref()
                .is_none_or(|scene| scene.ledger.is_some());
            if !playback.is_busy() && is_billed && holds(self) {
                return;
            }
            let was_woken = self.woken.read(&mut [0; 64]).is_ok();
            assert!(was_woken, "{}", self.screen());
        }
    }

    fn send(&mut self, event: &Event) -> &mut Bench {
        self.screen();
        self.effect = self.shell.input(event);
        self.wait_until(|_| true);
        self
    }

    fn press(&mut self, keys: &str) -> &mut Bench {
        keys.chars()
            .fold(self, |bench, letter| bench.send(&key(letter)))
    }

    fn screen(&mut self) -> String {
        text_of(&mut self.shell, self.size)
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Bench {
        let screen = self.screen();
        assert!(screen.contains(text), "no {text:?} in\n{screen}");
        self
    }

    #[track_caller]
    fn lacks(&mut self, text: &str) -> &mut Bench {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} in\n{screen}");
        self
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.agent.join(file)).unwrap()
    }

    /// Saves the file with one text replaced, and waits for the screen to show `then`.
    fn save(&mut self, file: &str, [old, new]: [&str; 2], then: &str) -> &mut Bench {
        replace(&self.agent.join(file), old, new);
        self.wait_until(|bench| bench.screen().contains(then));
        self
    }
}

fn replace(file: &Path, old: &str, new: &str) {
    let text = std::fs::read_to_string(file).unwrap();
    assert!(text.contains(old), "{old}");
    crate::files::save::save(file, &text.replacen(old, new, 1)).unwrap();
}
