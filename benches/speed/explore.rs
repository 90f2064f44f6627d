//! How much of each sample's view `explore` reaches with the sample's calls taken away, and how soon.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::apps;
use crate::measure::{self, Target, alternating, count_row, row, whole_process};
use crate::peer::python;
use crate::terminal::Folder;

/// It must reach 95% of the lines.
const MOST_UNREACHED_PERCENT: f64 = 5.0;

fn cutline(args: &[&str]) -> Command {
    let mut command = measure::cutline(args);
    command.env("CUTLINE_PYTHON", python());
    command
}

pub fn run() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample-agents");
    let mut names: Vec<String> = samples
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.retain(|name| !apps::is_a_sample(name));
    names.sort();
    for name in names {
        let copy = Folder::with_sample(&name);
        std::fs::remove_dir_all(copy.path(&name).join("calls")).unwrap();
        let without_calls = copy.path(&name).display().to_string();
        let whole = samples.join(&name).display().to_string();

        let output = cutline(&["explore", &without_calls, "--json"])
            .output()
            .unwrap();
        let explored: Value = serde_json::from_slice(&output.stdout).unwrap();
        let lines = explored["view_lines"].as_f64().unwrap();
        let found = explored["found"].as_array().unwrap().len() as f64;
        count_row(
            &format!("`explore`, {name}: percent of {lines} view lines not reached"),
            100.0 * (lines - found) / lines,
            MOST_UNREACHED_PERCENT,
        );

        let mut explore = || whole_process(&mut cutline(&["explore", &without_calls]))[0];
        let mut check = || whole_process(&mut cutline(&["check", &whole]))[0];
        let times = alternating(5, [&mut explore, &mut check]);
        row(
            &format!("`explore`, {name}, against `check`"),
            times,
            "ms",
            Target::AtMostTimes(10.0),
        );
    }
}
