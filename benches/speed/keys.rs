//! A key at the far end of a huge call, against one early in a sample.

use crate::measure::{Target, alternating, milliseconds, row};
use crate::scale::{KILOBYTE, clinic};
use crate::terminal::{END, Folder, LEFT, RIGHT, Terminal};

fn step_back_and_on(terminal: &mut Terminal, step: usize) -> f64 {
    let mut press = |key, step| milliseconds(|| _ = terminal.press(key).shows(&format!("▸{step}")));
    (press(LEFT, format!(" {}", step - 1)) + press(RIGHT, step.to_string())) / 2.0
}

pub fn run() {
    let (small, large) = (
        Folder::with_sample("vet-clinic"),
        clinic(10_000, 200 * KILOBYTE),
    );
    let mut sample = small.open(&["vet-clinic", "--call", "ten-turns"]);
    sample
        .shows("prices of")
        .press(&RIGHT.repeat(10))
        .shows("10/40");
    let mut huge = large.open(&["vet-clinic", "--call", "long.json"]);
    huge.shows("prices of").press(END).shows("10000/10000");
    let times = alternating(
        201,
        [&mut || step_back_and_on(&mut huge, 10_000), &mut || {
            step_back_and_on(&mut sample, 10)
        }],
    );
    row(
        "a key at step 10,000 with 200 KB of knowledge, against step 10",
        times,
        "ms",
        Target::AtMostTimes(2.0),
    );
}
