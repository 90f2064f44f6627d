//! Which folders to watch for a set of files, so that every save is seen and little else wakes us.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// For a system that watches one folder at a time: every folder on the way to each file.
pub fn above(files: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::new();
    for file in files {
        if file.is_dir() {
            folders.insert(file.clone());
        }
        for (entry, folder) in file.ancestors().zip(file.ancestors().skip(1)) {
            // A busy folder is left alone, unless the file is in it or the way to the file is missing from it.
            let is_needed = if entry == file {
                entry.exists()
            } else {
                !entry.exists()
            };
            if !folders.contains(folder) && folder.is_dir() && (is_needed || !is_busy(folder)) {
                folders.insert(folder.to_owned());
            }
        }
    }
    folders
}

/// For a system that watches whole trees: the fewest that hold the files.
///
/// A file that was only looked for above the project, such as `/cutline.toml`, is left out, as
/// its tree would report every write on the disk.
pub fn trees_holding(files: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let nearest_folders: BTreeSet<&Path> = files
        .iter()
        .filter_map(|file| nearest_folder(file))
        .collect();
    let mut trees = BTreeSet::new();
    for file in files {
        let Some(folder) = nearest_folder(file) else {
            continue;
        };
        let is_above_others = nearest_folders
            .iter()
            .any(|other| *other != folder && other.starts_with(folder));
        let is_too_wide = is_busy(folder) || folder.components().count() <= 2;
        match (file.exists(), is_too_wide) {
            (true, true) => trees.insert(file.clone()),
            (true, false) => trees.insert(folder.to_owned()),
            (false, _) if is_above_others => continue,
            (false, _) => trees.insert(folder.to_owned()),
        };
    }
    let all = trees.clone();
    trees.retain(|tree| !tree.ancestors().skip(1).any(|above| all.contains(above)));
    trees
}

fn nearest_folder(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.is_dir())
}

/// Other programs write to the home folder and to shared ones such as `/tmp` all day, and each write would wake us.
pub fn is_busy(folder: &Path) -> bool {
    const STICKY: u32 = 0o1000;
    let is_shared = folder
        .metadata()
        .is_ok_and(|folder| folder.mode() & STICKY != 0);
    is_shared || std::env::home_dir().is_some_and(|home| home == folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_of_many_folders_is_one_tree_and_nothing_above_it_is_watched() {
        let folder = tempfile::tempdir().unwrap();
        let project = folder.path().join("code/desk");
        let mut files: BTreeSet<_> = project
            .ancestors()
            .map(|above| above.join("cutline.toml"))
            .collect();
        for name in (0..30)
            .map(|index| format!("part{index}/view.tsx"))
            .chain(["agent.tsx".to_owned()])
        {
            let file = project.join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(&file, "").unwrap();
            files.insert(file);
        }
        assert_eq!(trees_holding(&files), BTreeSet::from([project.clone()]));

        // While a checkout has the project away, the folder that it will come back to is watched.
        std::fs::remove_dir_all(&project).unwrap();
        assert_eq!(
            trees_holding(&files),
            BTreeSet::from([folder.path().join("code")])
        );
    }
}
