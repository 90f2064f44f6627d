//! The real binary in a pseudo-terminal, in a folder of its own. The benchmarks use this too.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use tempfile::TempDir;

pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const HOME: &str = "\x1b[H";
pub const END: &str = "\x1b[F";
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn with_sample(name: &str) -> Folder {
        let folder = Folder::with(&[]);
        folder.copy_in(
            &Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("sample-agents")
                .join(name),
            name.as_ref(),
        );
        folder
    }

    pub fn copy_in(&self, from: &Path, to: &Path) {
        for entry in from.read_dir().unwrap().flatten() {
            let to = to.join(entry.file_name());
            match fs::read_to_string(entry.path()) {
                Ok(text) => self.write(to, &text),
                Err(_) if entry.path().is_dir() => self.copy_in(&entry.path(), &to),
                Err(_) => {}
            }
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Writes in place.
    pub fn write(&self, name: impl AsRef<Path>, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Writes beside the file and renames over it, as most editors do.
    pub fn save(&self, name: &str, text: &str) {
        self.write(format!("{name}~"), text);
        fs::rename(self.path(format!("{name}~")), self.path(name)).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> CommandBuilder {
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_cutline"));
        command.args(args);
        command.cwd(self.0.path());
        for name in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
            command.env(name, self.path(".home"));
        }
        // No test may find a provider's key or address, which are in such variables.
        for (name, _) in std::env::vars() {
            if name.ends_with("_API_KEY")
                || name.ends_with("_BASE_URL")
                || name.ends_with("_AUTH_TOKEN")
            {
                command.env_remove(name);
            }
        }
        command.env_remove("NO_COLOR");
        command.env_remove("VISUAL");
        command
    }

    pub fn open(&self, args: &[&str]) -> Terminal {
        Terminal::run(self.command(args), (140, 40))
    }
}

pub struct Terminal {
    pub child: Box<dyn Child + Send + Sync>,
    pub master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    screen: Arc<(Mutex<vt100::Parser>, Condvar)>,
}

impl Terminal {
    pub fn run(command: CommandBuilder, (cols, rows): (u16, u16)) -> Terminal {
        let pty = portable_pty::native_pty_system()
            .openpty(PtySize {
                rows,
                cols,
                ..PtySize::default()
            })
            .unwrap();
        let child = pty.slave.spawn_command(command).unwrap();
        let screen = Arc::new((
            Mutex::new(vt100::Parser::new(
                rows.try_into().unwrap(),
                cols.try_into().unwrap(),
                0,
            )),
            Condvar::new(),
        ));
        let (mut output, painted) = (pty.master.try_clone_reader().unwrap(), screen.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 65536];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                painted.0.lock().unwrap().process(&bytes[..count]);
                painted.1.notify_all();
            }
        });
        Terminal {
            child,
            keyboard: pty.master.take_writer().unwrap(),
            master: pty.master,
            screen,
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn press(&mut self, keys: &str) -> &mut Terminal {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Gives the screen on which the condition held.
    #[track_caller]
    pub fn wait_until(&self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> vt100::Screen {
        let is_early = |parser: &mut vt100::Parser| !holds(parser.screen());
        let (parser, wait) = self
            .screen
            .1
            .wait_timeout_while(self.screen.0.lock().unwrap(), PATIENCE, is_early)
            .unwrap();
        let screen = parser.screen().clone();
        drop(parser);
        assert!(
            !wait.timed_out(),
            "waited in vain for {what}:\n{}",
            screen.contents()
        );
        screen
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Terminal {
        self.wait_until(text, |screen| screen.contents().contains(text));
        self
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // The id of a process that has been reaped may be another's by now.
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

/// For what the screen does not show, such as a process.
#[track_caller]
pub fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        match found() {
            Some(found) => return found,
            None => assert!(started.elapsed() < PATIENCE, "waited in vain for {what}"),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The process's children, and theirs, with those that have ended but were not reaped.
pub fn descendants(pid: u32) -> Vec<u32> {
    let listed = std::process::Command::new("pgrep")
        .args(["-P", &pid.to_string()])
        .output()
        .unwrap()
        .stdout;
    let children: Vec<u32> = String::from_utf8_lossy(&listed)
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    children
        .iter()
        .flat_map(|child| descendants(*child))
        .chain(children.clone())
        .collect()
}
