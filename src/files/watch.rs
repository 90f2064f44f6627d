//! Says when a file that the last play read, or looked for, changes.
//!
//! Editors replace files and checkouts replace folders, so it is the folders above each file that are watched.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, SystemTime};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

const POLL_EVERY: Duration = Duration::from_millis(200);
/// File times come from a clock that may lag by a tick.
const CLOCK_LAG: Duration = Duration::from_millis(10);

#[derive(Default)]
struct Wanted {
    files: BTreeSet<PathBuf>,
    /// A folder above a file was made, moved or removed, so the watches on folders may be dead.
    folders_changed: bool,
}

type OnChange = Arc<dyn Fn() + Send + Sync>;

pub struct Watcher {
    wanted: Arc<Mutex<Wanted>>,
    on_change: OnChange,
    /// `None` when polling.
    system: Option<notify::Result<RecommendedWatcher>>,
    folders: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new(poll: bool, on_change: impl Fn() + Send + Sync + 'static) -> Watcher {
        let (wanted, on_change): (Arc<Mutex<Wanted>>, OnChange) =
            (Arc::default(), Arc::new(on_change));
        let (seen, tell) = (Arc::downgrade(&wanted), on_change.clone());
        let system = if poll {
            std::thread::spawn(move || keep_polling(&seen, &tell));
            None
        } else {
            let handler = move |event: notify::Result<Event>| {
                if seen.upgrade().is_some_and(|wanted| {
                    wanted.lock().is_ok_and(|mut wanted| wanted.minds(&event))
                }) {
                    tell();
                }
            };
            Some(RecommendedWatcher::new(
                handler,
                Config::default().with_event_kinds(EventKindMask::CORE),
            ))
        };
        Watcher {
            wanted,
            on_change,
            system,
            folders: BTreeSet::new(),
        }
    }

    /// Watches just these files, which were read at `read_at`. The error says why the system will not.
    pub fn watch(&mut self, files: &[PathBuf], read_at: SystemTime) -> Result<(), String> {
        let behind_links = files.iter().filter_map(|file| file.canonicalize().ok());
        let files: BTreeSet<_> = files.iter().cloned().chain(behind_links).collect();
        let old = self.wanted.lock().map(|mut wanted| {
            std::mem::replace(
                &mut *wanted,
                Wanted {
                    files: files.clone(),
                    folders_changed: false,
                },
            )
        });
        let old = old.unwrap_or_default();
        let watching = self.watch_folders(&files, old.folders_changed);

        // A file may have changed after it was read and before its watch began.
        // So may a folder have been moved into place, which leaves the times of its files as they were.
        let unwatched = files
            .iter()
            .filter(|file| old.folders_changed || !old.files.contains(*file));
        let moved = self
            .folders
            .iter()
            .filter(|folder| old.folders_changed && !is_busy(folder));
        if unwatched
            .chain(moved)
            .any(|file| changed_at(file).is_some_and(|time| time + CLOCK_LAG > read_at))
        {
            (self.on_change)();
        }
        watching
    }

    fn watch_folders(&mut self, files: &BTreeSet<PathBuf>, anew: bool) -> Result<(), String> {
        let Some(system) = &mut self.system else {
            return Ok(());
        };
        let system = system.as_mut().map_err(|error| error.to_string())?;
        let above: BTreeSet<&Path> = files.iter().flat_map(|file| folders_above(file)).collect();
        self.folders.retain(|folder| {
            let stays = !anew && above.contains(folder.as_path());
            if !stays {
                let _ = system.unwatch(folder);
            }
            stays
        });
        let mut outcome = Ok(());
        for folder in above
            .into_iter()
            .filter(|folder| !self.folders.contains(*folder) && folder.is_dir())
            .collect::<Vec<_>>()
        {
            match system.watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) => drop(self.folders.insert(folder.to_owned())),
                // A distant folder that may not be read costs little. One that holds a file in use does.
                Err(error)
                    if files
                        .iter()
                        .any(|file| file.parent() == Some(folder) && file.exists()) =>
                {
                    outcome = Err(error.set_paths(Vec::new()).to_string());
                }
                Err(_) => {}
            }
        }
        outcome
    }
}

impl Wanted {
    fn minds(&mut self, event: &notify::Result<Event>) -> bool {
        let Ok(event) = event else { return false };
        let is_touch = matches!(
            event.kind,
            notify::EventKind::Modify(notify::event::ModifyKind::Metadata(_))
        );
        let is_above = |path: &PathBuf| {
            self.files
                .iter()
                .any(|file| file != path && file.starts_with(path))
        };
        let moved_folder = event.need_rescan() || !is_touch && event.paths.iter().any(is_above);
        self.folders_changed |= moved_folder;
        moved_folder || event.paths.iter().any(|path| self.files.contains(path))
    }
}

pub fn changed_at(file: &Path) -> Option<SystemTime> {
    let metadata = file.metadata().ok()?;
    Some(
        SystemTime::UNIX_EPOCH
            + Duration::new(
                metadata.ctime().try_into().ok()?,
                metadata.ctime_nsec().try_into().ok()?,
            ),
    )
}

/// A busy folder is left alone, unless the file is in it or the way to the file is missing from it.
fn folders_above(file: &Path) -> impl Iterator<Item = &Path> {
    let entries = file.ancestors().zip(file.ancestors().skip(1));
    entries
        .filter(move |(entry, folder)| !is_busy(folder) || entry.exists() == (*entry == file))
        .map(|(_, folder)| folder)
}

/// Other programs write to the home folder and to shared ones such as `/tmp` all day, and each write would wake us.
fn is_busy(folder: &Path) -> bool {
    const STICKY: u32 = 0o1000;
    folder
        .metadata()
        .is_ok_and(|folder| folder.mode() & STICKY != 0)
        || std::env::home_dir().is_some_and(|home| home == folder)
}

fn keep_polling(wanted: &Weak<Mutex<Wanted>>, on_change: &OnChange) {
    let mut seen = std::collections::BTreeMap::new();
    let mut looked_at = SystemTime::now();
    while let Some(files) = wanted
        .upgrade()
        .and_then(|wanted| Some(wanted.lock().ok()?.files.clone()))
    {
        let since = std::mem::replace(&mut looked_at, SystemTime::now());
        let before = std::mem::replace(
            &mut seen,
            files
                .into_iter()
                .map(|file| (changed_at(&file), file))
                .map(|(time, file)| (file, time))
                .collect(),
        );
        let differs = |(file, time): (&PathBuf, &Option<SystemTime>)| {
            before
                .get(file)
                .map_or(time.is_some_and(|time| time > since), |old| old != time)
        };
        if seen.iter().any(differs) {
            on_change();
        }
        std::thread::sleep(POLL_EVERY);
    }
}
