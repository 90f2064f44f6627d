//! A key, and an added step, at the far end of a huge call, against the same in a short one.

use crate::measure::{Target, alternating, milliseconds, pause, row};
use crate::scale::{KILOBYTE, clinic};
use crate::terminal::{END, Folder, LEFT, RIGHT, Terminal};

fn step_back_and_on(terminal: &mut Terminal, step: usize) -> f64 {
    let mut press = |key, step| milliseconds(|| _ = terminal.press(key).shows(&format!("▸{step}")));
    (press(LEFT, format!(" {}", step - 1)) + press(RIGHT, step.to_string())) / 2.0
}

/// The number of the request that the bill shows.
fn request_on(screen: &vt100::Screen) -> Option<usize> {
    let contents = screen.contents();
    let (_, rest) = contents.split_once("\n request ")?;
    rest.split(' ').next()?.parse().ok()
}

/// From the Enter that adds a caller's turn until its request has been billed on the screen.
fn add_a_step(terminal: &mut Terminal) -> f64 {
    // A turn at the end has a request of its own, and the reply before it shows the one before.
    terminal.press("aGo on.\r");
    terminal.press("cOne more thing.").shows("Esc cancel");
    pause();
    let answered =
        request_on(&terminal.wait_until("the reply's bill", |screen| request_on(screen).is_some()));
    milliseconds(|| {
        let is_billed = |screen: &vt100::Screen| request_on(screen) > answered;
        terminal.press("\r").wait_until("the bill", is_billed);
    })
}

fn added_steps() {
    let folders = [4000, 40].map(|steps| clinic(steps, 8 * KILOBYTE));
    let [mut long, mut short] = folders.each_ref().map(|folder| {
        let mut terminal = folder.open(&["vet-clinic", "--call", "long.json"]);
        terminal.shows("prices of").press(END);
        terminal
    });
    let times = alternating(
        15,
        [&mut || add_a_step(&mut long), &mut || {
            add_a_step(&mut short)
        }],
    );
    row(
        "a step added at the end of 4,000, to the screen, against 40",
        times,
        "ms",
        Target::AtMostTimes(2.0),
    );
}

pub fn run() {
    keys();
    added_steps();
}

fn keys() {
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
