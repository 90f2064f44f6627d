//! Timing, and a row of the table.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Lets the work that follows a frame end, as it would before a person's next save or key.
pub fn pause() {
    std::thread::sleep(Duration::from_millis(150));
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1000.0
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs each in turn, round after round, so that a busy spell slows all alike. The first round only warms up.
pub fn alternating<const N: usize>(
    rounds: usize,
    mut works: [&mut dyn FnMut() -> f64; N],
) -> [f64; N] {
    let taken: Vec<_> = (0..=rounds)
        .map(|_| works.each_mut().map(|work| work()))
        .collect();
    std::array::from_fn(|index| median(taken[1..].iter().map(|round| round[index]).collect()))
}

pub fn cutline(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cutline"));
    command.args(args);
    command
}

/// The milliseconds and the peak megabytes of a whole process, which must succeed.
pub fn whole_process(command: &mut Command) -> [f64; 2] {
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    let time = milliseconds(|| {
        let pid = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(|child| child.id())
            .unwrap();
        // SAFETY: both pointers are to live values. The standard library's wait does not give the memory used.
        unsafe { libc::wait4(pid as i32, &mut status, 0, &mut usage) };
    });
    assert_eq!(status, 0, "{command:?} failed");
    let unit = if cfg!(target_os = "macos") {
        1024.0 * 1024.0
    } else {
        1024.0
    };
    [time, usage.ru_maxrss as f64 / unit]
}

pub enum Target {
    TimesFaster(f64),
    AtMostTimes(f64),
    None,
}

pub fn row(work: &str, [ours, other]: [f64; 2], unit: &str, target: Target) {
    let (ratio, wanted, holds) = match target {
        Target::TimesFaster(times) => (
            format!("{:.0}x faster", other / ours),
            format!("{times}x"),
            Some(other / ours >= times),
        ),
        Target::AtMostTimes(times) => (
            format!("{:.2}x", ours / other),
            format!("at most {times}x"),
            Some(ours / other <= times),
        ),
        Target::None => (format!("{:.1}x faster", other / ours), String::new(), None),
    };
    let verdict = holds.map_or("", |holds| if holds { "yes" } else { "**no**" });
    println!("| {work} | {ours:.1} {unit} | {other:.1} {unit} | {ratio} | {wanted} | {verdict} |");
}

/// For a count that has a ceiling of its own.
pub fn count_row(work: &str, count: f64, most: f64) {
    println!(
        "| {work} | {count:.0} | | | at most {most:.0} | {} |",
        if count <= most { "yes" } else { "**no**" }
    );
}
