//! A thousand saves, and doing nothing. It reads `/proc`, so it needs Linux.

use std::time::Duration;

use crate::measure::{Target, count_row, pause, row};
use crate::peer::Editor;
use crate::terminal::descendants;

const IDLE: Duration = Duration::from_secs(5);

fn family(pid: u32) -> Vec<u32> {
    [vec![pid], descendants(pid)].concat()
}

fn entries(pid: u32, folder: &str) -> Vec<std::path::PathBuf> {
    std::fs::read_dir(format!("/proc/{pid}/{folder}"))
        .unwrap()
        .flatten()
        .map(|entry| entry.path())
        .collect()
}

/// The sum of the numbers on the lines of a status file that have this key.
fn status(file: impl AsRef<std::path::Path>, key: &str) -> f64 {
    let text = std::fs::read_to_string(file).unwrap();
    text.lines()
        .filter(|line| line.contains(key))
        .filter_map(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok())
        .sum()
}

/// Megabytes, processes and descriptors.
pub fn holdings(pid: u32) -> [f64; 3] {
    pause();
    let family = family(pid);
    let megabytes = family
        .iter()
        .map(|pid| status(format!("/proc/{pid}/status"), "VmRSS") / 1024.0)
        .sum();
    [
        megabytes,
        family.len() as f64,
        entries(pid, "fd").len() as f64,
    ]
}

fn context_switches(pid: u32) -> f64 {
    let threads = family(pid).into_iter().flat_map(|pid| entries(pid, "task"));
    threads
        .map(|thread| status(thread.join("status"), "ctxt_switches"))
        .sum()
}

pub fn run() {
    let mut editor = Editor::vet_clinic();
    let pid = editor.terminal.pid();
    let mut after = |saves| {
        (0..saves).for_each(|_| _ = editor.save());
        holdings(pid)
    };
    let (early, late) = (after(10), after(990));
    row(
        "memory after 1,000 saves, against 10",
        [late[0], early[0]],
        "MB",
        Target::AtMostTimes(1.1),
    );
    count_row(
        "processes and descriptors gained in them",
        late[1] + late[2] - early[1] - early[2],
        0.0,
    );

    pause();
    let before = context_switches(pid);
    std::thread::sleep(IDLE);
    count_row(
        &format!("wake-ups of any thread in {} idle seconds", IDLE.as_secs()),
        context_switches(pid) - before,
        0.0,
    );
    count_row(
        "megabytes while idle, with the waiting host",
        holdings(pid)[0],
        150.0,
    );
}
