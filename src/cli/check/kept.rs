//! `cutline check --live --keep`: each failed run as a call file, written as soon as the run ends.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::base::{Problem, lock};
use crate::cli::trials::TrialCall;
use crate::files::read::io_problem;
use crate::files::save::OutputFile;
use crate::live::{Run, RunOutcome};

/// In characters, which leaves room in a file's name even at four bytes each.
const LONGEST_NAME: usize = 60;

/// The folder that failed runs go to, and the files so far.
pub struct KeptRuns {
    folder: PathBuf,
    paths: Mutex<Vec<PathBuf>>,
}

impl KeptRuns {
    /// Refuses now what could not be saved later, when the replies have been paid for. It leaves nothing behind.
    pub fn in_folder(folder: &Path) -> Result<KeptRuns, Problem> {
        let cannot = |error| io_problem(folder, "cannot keep runs in it", &error);
        let folder = std::path::absolute(folder).map_err(cannot)?;
        let nearest = folder.ancestors().find(|above| above.exists());
        tempfile::tempfile_in(nearest.unwrap_or(&folder)).map_err(cannot)?;
        Ok(KeptRuns {
            folder,
            paths: Mutex::default(),
        })
    }

    pub fn keep_if_failed(&self, call: &TrialCall, run: &Run) -> Result<(), Problem> {
        if run.outcome() != RunOutcome::Failed {
            return Ok(());
        }
        let mut paths = lock(&self.paths);
        // A run repeats its call's turns, which may be a real person's.
        if !self.folder.exists() {
            OutputFile::new(&self.folder.join(".gitignore")).write("*\n")?;
        }
        let name = file_name(&format!("{}-{}", call.sides[0].agent.slug, call.name));
        let mut file = OutputFile::new(&self.folder.join(name)).private();
        file.write_here_or_beside(&run.as_a_call(&call.name).to_json())?;
        paths.push(file.path().to_owned());
        Ok(())
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        std::mem::take(&mut lock(&self.paths))
    }
}

/// A golden's name may be any text, such as a path.
fn file_name(name: &str) -> String {
    let words = name.split(|character: char| !character.is_alphanumeric() && character != '_');
    let joined = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    let stem: String = joined.chars().take(LONGEST_NAME).collect();
    format!("{}.json", if stem.is_empty() { "run" } else { &stem })
}
