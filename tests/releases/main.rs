//! Holds today's build to what each release promised. The README here has the layout.

mod commands;
#[path = "ec30613/library.rs"]
mod ec30613;
mod json;
mod stored;
#[allow(dead_code, reason = "the workbench's own tests use the rest")]
#[path = "../pty/terminal.rs"]
mod terminal;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use terminal::Folder;

/// The folder of each release.
fn releases() -> Vec<PathBuf> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases");
    let entries = here.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<PathBuf> = entries.filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

/// The project's files, by their paths inside it.
fn files_of(release: &Path) -> Vec<PathBuf> {
    let project = release.join("project");
    let walk = ignore::WalkBuilder::new(&project)
        .standard_filters(false)
        .build();
    walk.map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .map(|path| path.strip_prefix(&project).unwrap().to_owned())
        .collect()
}

fn copy_of_project(release: &Path) -> Folder {
    let copy = Folder::with(&[]);
    for file in files_of(release) {
        fs::create_dir_all(copy.path(&file).parent().unwrap()).unwrap();
        fs::copy(release.join("project").join(&file), copy.path(&file)).unwrap();
    }
    copy
}

/// The copy's path as cutline prints it.
fn root_of(project: &Folder) -> String {
    project
        .path("")
        .canonicalize()
        .unwrap()
        .display()
        .to_string()
}

fn run(project: &Folder, command: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_cutline"))
        .args(command.split(' '))
        .current_dir(project.path(""))
        .env_remove("CLICOLOR_FORCE")
        .output()
        .unwrap()
}
