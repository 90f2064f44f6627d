//! The samples and starters that travel inside the binary. Agents run from disk, so these are written out first.

use std::fs;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use include_dir::{Dir, include_dir};

use super::agent::{AgentFile, Language};
use super::read::io_problem;
use super::save::OutputFile;
use crate::base::Problem;

pub static SAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/sample-agents");
pub static TOUR: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/tour");
static STARTERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/starters");

/// What `cutline types` prints. The TSX starter has a copy, so that it is typed with nothing installed.
pub const SDK_TYPES: &str = include_str!("../../assets/starters/tsx/pinecall.d.ts");

pub const SKILL: &str = include_str!("../../assets/SKILL.md");

pub const FIRST_SAMPLE: &str = "vet-clinic";

/// The samples' folder in the user's data folder. What the user changed or added there stays.
pub fn unpacked_samples() -> Result<PathBuf, Problem> {
    let data = etcetera::choose_base_strategy()
        .map_or_else(|_| std::env::temp_dir(), |folders| folders.data_dir());
    let folder = data.join(concat!("cutline/samples-", env!("CARGO_PKG_VERSION")));
    unpack(&SAMPLES, &folder).map(|()| folder)
}

pub fn unpack(source: &'static Dir, folder: &Path) -> Result<(), Problem> {
    write_missing(files_of(source), folder)
}

pub fn write_missing<'a>(
    files: impl IntoIterator<Item = (&'a Path, &'a [u8])>,
    folder: &Path,
) -> Result<(), Problem> {
    files
        .into_iter()
        .map(|(path, bytes)| (folder.join(path), bytes))
        .filter(|(path, _)| !path.exists())
        .try_for_each(|(path, bytes)| match OutputFile::new(&path).write(bytes) {
            // Another cutline is unpacking them too.
            Err(_) if path.exists() => Ok(()),
            written => written,
        })
}

/// Writes a starter agent, and gives its files. It writes all of them or none, and none if any exists.
pub fn write_starter(language: Language, folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    let name: &str = language.into();
    fs::create_dir_all(folder)
        .map_err(|error| io_problem(folder, "cannot make the folder", &error))?;
    let real = folder
        .canonicalize()
        .map_err(|error| io_problem(folder, "cannot open it", &error))?;
    let slug = real.file_name().unwrap_or_default().to_string_lossy();
    let mut files = Vec::new();
    for (path, bytes) in files_of(&STARTERS) {
        if let Ok(own) = path.strip_prefix(name) {
            let named = own.to_string_lossy().replace("SLUG", &slug);
            files.push((folder.join(named), bytes));
        }
    }

    let paths: Vec<_> = files.iter().map(|(path, _)| path.clone()).collect();
    let other_agent = AgentFile::in_folder(folder).map(|agent| agent.file);
    let taken = paths.iter().find(|path| path.symlink_metadata().is_ok());
    if let Some(taken) = taken.or(other_agent.as_ref()) {
        let problem = Problem::bad_file(taken, None, "it exists already, so nothing was written");
        return Err(problem.hint("name a new folder"));
    }
    for (index, (path, bytes)) in files.iter().enumerate() {
        if let Err(problem) = OutputFile::new(path).write(bytes) {
            // Half a starter would refuse the next try.
            for written in &paths[..index] {
                let _ = fs::remove_file(written);
            }
            return Err(problem);
        }
    }
    Ok(paths)
}

pub fn files_of(folder: &'static Dir) -> Vec<(&'static Path, &'static [u8])> {
    let own = folder.files().map(|file| (file.path(), file.contents()));
    own.chain(
        folder
            .dirs()
            .filter(|inner| !inner.path().ends_with("__pycache__"))
            .flat_map(files_of),
    )
    .collect()
}
