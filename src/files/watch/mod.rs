//! Says when a file that the last play read, or looked for, changes.
//!
//! Editors replace files and checkouts replace folders, so it is folders that are watched, and
//! `folders` chooses them. Where the system cannot report changes, the files are polled.

mod folders;

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, SystemTime};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use crate::base::lock;

const POLL_EVERY: Duration = Duration::from_millis(200);
/// File times come from a clock that may lag by a tick.
const CLOCK_LAG: Duration = Duration::from_millis(10);
/// macOS reports on whole trees, and allows few of them. Linux reports on one folder at a time.
const WATCHES_TREES: bool = cfg!(target_os = "macos");

/// What the watcher shares with the thread that hears of changes.
#[derive(Default)]
struct Wanted {
    /// A folder among them stands for its list of entries.
    files: BTreeSet<PathBuf>,
    /// A folder above a file was made, moved or removed, so the watches on folders may be dead.
    folders_changed: bool,
    /// Why the system's reports cannot be relied on any more.
    failure: Option<String>,
}

type OnChange = Arc<dyn Fn() + Send + Sync>;

/// Watches a changing set of files, and calls back when one changes.
pub struct Watcher {
    wanted: Arc<Mutex<Wanted>>,
    on_change: OnChange,
    /// `None` when polling.
    system: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new(poll: bool, on_change: impl Fn() + Send + Sync + 'static) -> Watcher {
        let mut watcher = Watcher {
            wanted: Arc::default(),
            on_change: Arc::new(on_change),
            system: None,
            folders: BTreeSet::new(),
        };
        if poll {
            watcher.start_polling();
            return watcher;
        }
        let wanted = watcher.wanted.clone();
        let on_change = watcher.on_change.clone();
        let handler = move |event| {
            if lock(&wanted).is_changed_by(event) {
                on_change();
            }
        };
        match RecommendedWatcher::new(
            handler,
            Config::default().with_event_kinds(EventKindMask::CORE),
        ) {
            Ok(system) => watcher.system = Some(system),
            Err(error) => {
                lock(&watcher.wanted).failure = Some(reason_of(error));
                watcher.start_polling();
            }
        }
        watcher
    }

    /// Watches these files too. It costs next to nothing if they are watched already.
    pub fn add(&mut self, files: &[PathBuf], read_at: SystemTime) {
        let wanted = lock(&self.wanted);
        if !wanted.folders_changed && files.iter().all(|file| wanted.files.contains(file)) {
            return;
        }
        let all: Vec<_> = wanted.files.iter().chain(files).cloned().collect();
        drop(wanted);
        // A failure is kept, and the next `watch` gives it.
        let _ = self.watch(&all, read_at);
    }

    /// Watches just these files, which were read at `read_at`. The error says why the system will
    /// not report on them, and they are then polled.
    pub fn watch(&mut self, files: &[PathBuf], read_at: SystemTime) -> Result<(), String> {
        let behind_links = files.iter().filter_map(|file| file.canonicalize().ok());
        let files: BTreeSet<_> = files.iter().cloned().chain(behind_links).collect();
        let mut wanted = lock(&self.wanted);
        let old_files = std::mem::replace(&mut wanted.files, files.clone());
        let folders_changed = std::mem::take(&mut wanted.folders_changed);
        drop(wanted);

        if let Err(why) = self.watch_folders(&files, folders_changed) {
            lock(&self.wanted).failure = Some(why);
        }
        let failure = lock(&self.wanted).failure.clone();
        let falls_back = failure.is_some() && self.system.take().is_some();
        if falls_back {
            self.start_polling();
        }

        // A file may have changed after it was read and before its watch began.
        let mut unwatched: Vec<_> = files
            .iter()
            .filter(|file| folders_changed || falls_back || !old_files.contains(*file))
            .collect();
        // So may a folder have been moved into place, which leaves the times of its files as they were.
        if folders_changed {
            unwatched.extend(
                self.folders
                    .iter()
                    .filter(|folder| !folders::is_busy(folder)),
            );
        }
        if unwatched
            .into_iter()
            .filter_map(|path| changed_at(path))
            .any(|time| time + CLOCK_LAG > read_at)
        {
            (self.on_change)();
        }
        failure.map_or(Ok(()), Err)
    }

    fn watch_folders(&mut self, files: &BTreeSet<PathBuf>, anew: bool) -> Result<(), String> {
        let Some(system) = &mut self.system else {
            return Ok(());
        };
        let wanted = if WATCHES_TREES {
            folders::trees_holding(files)
        } else {
            folders::above(files)
        };
        let kept = if anew {
            BTreeSet::new()
        } else {
            &self.folders & &wanted
        };
        // In one batch, as macOS builds its stream again for each.
        let mut changes: Vec<_> = self
            .folders
            .difference(&kept)
            .map(PathOp::unwatch)
            .collect();
        for folder in wanted.difference(&kept) {
            changes.push(if WATCHES_TREES {
                PathOp::watch_recursive(folder)
            } else {
                PathOp::watch_non_recursive(folder)
            });
        }
        self.folders = wanted;
        while !changes.is_empty() {
            let Err(error) = system.update_paths(changes) else {
                break;
            };
            match error.origin {
                // The folder is gone, and its watch went with it.
                Some(PathOp::Unwatch(_)) => {}
                // A distant folder that may not be read costs little. One that holds a file in use does.
                Some(PathOp::Watch(folder, _))
                    if !files
                        .iter()
                        .any(|file| file.parent() == Some(&folder) && file.exists()) =>
                {
                    self.folders.remove(&folder);
                }
                _ => return Err(reason_of(error.source)),
            }
            changes = error.remaining;
        }
        Ok(())
    }

    fn start_polling(&self) {
        let wanted = Arc::downgrade(&self.wanted);
        let on_change = self.on_change.clone();
        std::thread::spawn(move || keep_polling(&wanted, &on_change));
    }
}

impl Wanted {
    fn is_changed_by(&mut self, event: notify::Result<Event>) -> bool {
        let event = match event {
            Ok(event) => event,
            // A save may have been missed. The play that follows goes over to polling.
            Err(error) => return self.failure.replace(reason_of(error)).is_none(),
        };
        let is_touch = matches!(event.kind, EventKind::Modify(ModifyKind::Metadata(_)));
        let is_above_a_file = |path: &PathBuf| {
            self.files
                .iter()
                .any(|file| file != path && file.starts_with(path))
        };
        if event.need_rescan() || (!is_touch && event.paths.iter().any(is_above_a_file)) {
            self.folders_changed = true;
            return true;
        }
        let is_wanted = |path: &PathBuf| {
            path.ancestors()
                .take(2)
                .any(|path| self.files.contains(path))
        };
        event.paths.iter().any(is_wanted)
    }
}

fn reason_of(error: notify::Error) -> String {
    error.set_paths(Vec::new()).to_string()
}

/// Unlike the time of modification, no program can set this back.
pub fn changed_at(file: &Path) -> Option<SystemTime> {
    let metadata = file.metadata().ok()?;
    let seconds = metadata.ctime().try_into().ok()?;
    let nanoseconds = metadata.ctime_nsec().try_into().ok()?;
    Some(SystemTime::UNIX_EPOCH + Duration::new(seconds, nanoseconds))
}

/// It ends once the watcher has been dropped.
fn keep_polling(wanted: &Weak<Mutex<Wanted>>, on_change: &OnChange) {
    let mut times = BTreeMap::new();
    let mut last_look = SystemTime::now();
    while let Some(files) = wanted.upgrade().map(|wanted| lock(&wanted).files.clone()) {
        let this_look = SystemTime::now();
        let earlier_times = std::mem::take(&mut times);
        let mut has_changed = false;
        for file in files {
            let time = changed_at(&file);
            has_changed |= match earlier_times.get(&file) {
                Some(earlier) => *earlier != time,
                None => time.is_some_and(|time| time + CLOCK_LAG > last_look),
            };
            times.insert(file, time);
        }
        if has_changed {
            on_change();
        }
        last_look = this_look;
        std::thread::sleep(POLL_EVERY);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn after_the_system_reports_an_error_saves_are_found_by_polling() {
        let folder = tempfile::tempdir().unwrap();
        let files = [folder.path().join("agent.tsx")];
        let (sender, changes) = mpsc::channel();
        let mut watcher = Watcher::new(false, move || _ = sender.send(()));
        assert_eq!(watcher.watch(&files, SystemTime::now()), Ok(()));

        let error = notify::Error::generic("the stream broke");
        assert!(lock(&watcher.wanted).is_changed_by(Err(error)));
        assert_eq!(
            watcher.watch(&files, SystemTime::now()),
            Err("the stream broke".to_owned())
        );
        assert!(watcher.system.is_none());

        let is_seen = |_| {
            std::fs::write(&files[0], "saved").unwrap();
            changes.recv_timeout(POLL_EVERY).is_ok()
        };
        assert!((0..300).any(is_seen));
    }
}
