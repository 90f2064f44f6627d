//! Finds the user's Ruby or Python, and starts our host in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use include_dir::{Dir, include_dir};

use super::network::Network;
use super::process::{BOOT_PATIENCE, cannot_start, from_any_folder};
use super::protocol::{Answer, AppBoot, Fault, HostRequest};
use super::wire::{NoAnswer, Wire};
use crate::base::Cancel;
use crate::files::agent::{AgentFile, Language};

static RUBY_HOST: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/hosts/ruby");
static PYTHON_HOST: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/hosts/python");

/// The Ruby and the Python that the user has named, if any.
#[derive(Clone, Debug, Default)]
pub struct Interpreters {
    pub ruby: Option<PathBuf>,
    pub python: Option<PathBuf>,
}

impl Interpreters {
    fn program(&self, agent: &AgentFile) -> PathBuf {
        let named = if agent.language == Language::Ruby {
            &self.ruby
        } else {
            &self.python
        };
        match named {
            Some(program) => from_any_folder(program),
            None if agent.language == Language::Ruby => "ruby".into(),
            None => virtual_python(agent.folder()).unwrap_or("python3".into()),
        }
    }

    /// Starts the process that forks for each play.
    pub fn boot(
        &self,
        agent: &AgentFile,
        network: &Network,
        cancel: &Cancel,
    ) -> Result<Wire, Fault> {
        let (host, flag, boot, needed) = match agent.language {
            Language::Ruby => (
                &RUBY_HOST,
                "-e",
                "boot.rb",
                "install Ruby 3.1 or later, or name one with --ruby",
            ),
            _ => (
                &PYTHON_HOST,
                "-c",
                "boot.py",
                "install Python 3.11 or later, or name one with --python",
            ),
        };
        let mut sources = BTreeMap::new();
        collect(host, &mut sources);
        let program = self.program(agent);
        let mut command = Command::new(&program);
        // The same order of sets and the same text on every machine.
        command.env("PYTHONHASHSEED", "0").env("PYTHONUTF8", "1");
        // macOS kills a forked process that starts to use Objective-C, as many gems and packages do.
        command.env("OBJC_DISABLE_INITIALIZE_FORK_SAFETY", "YES");
        command
            .args([flag, &sources[boot]])
            .current_dir(&agent.root);
        let failed = |why: &str| {
            Fault::new(format!(
                "cannot run `{}` ({why}): {needed}",
                program.display()
            ))
        };

        let mut wire = Wire::start(command, None, |command| network.spawn(command))
            .map_err(|error| Fault::new(cannot_start(&program, &error, needed)))?;
        let framework = agent
            .app
            .as_ref()
            .and_then(|app| app.framework.clone().ok());
        let app = framework.map(|framework| AppBoot {
            framework,
            file: agent.file.clone(),
            root: agent.root.clone(),
        });
        match wire.ask(&HostRequest::Boot { sources, app }, BOOT_PATIENCE, cancel) {
            Ok(Answer {
                error: Some(fault), ..
            }) => Err(fault),
            Ok(_) => Ok(wire),
            Err(NoAnswer::TimedOut) => Err(failed("it does not answer")),
            Err(_) => {
                let how = wire.process.end();
                Err(failed(&wire.take_printed().pop().unwrap_or(how)))
            }
        }
    }
}

fn virtual_python(folder: &Path) -> Option<PathBuf> {
    let active = std::env::var_os("VIRTUAL_ENV").map(PathBuf::from);
    let environments = active
        .into_iter()
        .chain(folder.ancestors().map(|folder| folder.join(".venv")));
    environments
        .map(|environment| environment.join("bin/python"))
        .find(|python| python.is_file())
}

fn collect(folder: &Dir, sources: &mut BTreeMap<String, String>) {
    for file in folder.files().filter(|file| {
        file.path()
            .extension()
            .is_some_and(|end| end == "rb" || end == "py")
    }) {
        sources.insert(
            file.path().to_string_lossy().into_owned(),
            String::from_utf8_lossy(file.contents()).into_owned(),
        );
    }
    folder.dirs().for_each(|inner| collect(inner, sources));
}
