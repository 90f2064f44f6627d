//! Live mode against a stand-in server, so that the time is cutline's own.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::measure::{Target, alternating, cutline, row, whole_process};
use crate::stand_in::{StandIn, Turn};
use crate::terminal::Folder;

const REPLY: &str =
    "Of course. We have Tuesday at ten or Friday at half past four. Which suits you?";

pub fn run() {
    beside_the_sdk();
    side_by_side();
}

fn sdk_python() -> PathBuf {
    let named = std::env::var_os("CUTLINE_SDK_PYTHON");
    let python = std::path::absolute(named.unwrap_or("target/sdks/bin/python".into())).unwrap();
    assert!(
        python.exists(),
        "run `source tests/setup.sh; need_sdks`, or set CUTLINE_SDK_PYTHON to a Python that has openai"
    );
    python
}

/// The milliseconds of a command that asks this server.
fn asking(server: &StandIn, folder: &Folder, args: &[&str]) -> f64 {
    let mut command = cutline(args);
    command.args(["--model", "gpt-6-sol", "--base-url", &server.url()]);
    whole_process(
        command
            .current_dir(folder.path(""))
            .env_remove("OPENAI_API_KEY"),
    )[0]
}

fn beside_the_sdk() {
    let folder = Folder::with_sample("vet-clinic");
    let server = StandIn::with(|_| Turn::says(REPLY));
    let mut ours = || asking(&server, &folder, &["live", "vet-clinic", "ten-turns"]);
    ours();
    let bodies: Value = server.asked().into_iter().map(|asked| asked.body).collect();
    folder.write("bodies.json", &bodies.to_string());
    let mut theirs = || {
        let mut script = Command::new(sdk_python());
        script.args(["tests/providers/send_with_sdk.py", &server.url()]);
        whole_process(script.arg(folder.path("bodies.json")))[0]
    };
    let times = alternating(9, [&mut ours, &mut theirs]);
    let work = "a ten-turn `live`, against the same requests from OpenAI's Python SDK";
    row(work, times, "ms", Target::TimesFaster(5.0));
}

fn side_by_side() {
    let folder = Folder::with_sample("vet-clinic");
    let turn = json!({ "caller": "Can I move my visit?", "expect": { "says": ["Tuesday"] } });
    let call = json!({ "steps": [turn, turn] });
    folder.write("vet-clinic/calls/expecting.json", &call.to_string());
    let server = StandIn::with(|_| Turn::says(REPLY).after(Duration::from_millis(400)));
    let check = ["check", "vet-clinic", "--live", "--repeat", "8"];
    let mut usual = || asking(&server, &folder, &check);
    let mut one_at_a_time = || asking(&server, &folder, &[&check[..], &["--jobs", "1"]].concat());
    let times = alternating(3, [&mut usual, &mut one_at_a_time]);
    let work = "`check --live` of 8 runs at 400 ms a request, 4 at a time against 1";
    row(work, times, "ms", Target::TimesFaster(3.0));
}
