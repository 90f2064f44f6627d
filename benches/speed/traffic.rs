//! An edit against 500 imported calls, and against 50.

use serde_json::{Value, json};

use crate::git;
use crate::measure::{Target, cutline, median, row, whole_process};
use crate::terminal::Folder;

const ROUNDS: usize = 3;

/// The sample's longest call as a list of messages, with words that no other caller says.
fn export(call: &Value, caller: usize) -> Value {
    let message = |step: &Value| match (step["caller"].as_str(), step["agent"].as_str()) {
        (Some(said), _) => {
            Some(json!({"role": "user", "content": format!("{said} (Caller {caller}.)")}))
        }
        (_, Some(said)) => Some(json!({"role": "assistant", "content": said})),
        _ => {
            Some(json!({"role": "tool_call", "name": step.get("tool")?, "arguments": step["args"]}))
        }
    };
    call["steps"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(message)
        .collect()
}

/// A repository with the sample and this many imported calls, and one sentence of the view changed.
fn with_calls(count: usize) -> Folder {
    let folder = Folder::with_sample("vet-clinic");
    git::commit_all(&folder.path(""));
    let call = serde_json::from_str(&folder.read("vet-clinic/calls/ten-turns.json")).unwrap();
    let exports = Value::from_iter((0..count).map(|caller| export(&call, caller)));
    folder.write("week.json", &exports.to_string());
    whole_process(cutline(&["import", "vet-clinic", "week.json"]).current_dir(folder.path("")));
    let agent = folder.read("vet-clinic/agent.tsx");
    folder.write(
        "vet-clinic/agent.tsx",
        &agent.replacen("<p>", "<p>Take your time. ", 1),
    );
    folder
}

pub fn run() {
    let folders = [500, 50].map(with_calls);
    let diff = |folder: &Folder| {
        whole_process(cutline(&["diff", "vet-clinic"]).current_dir(folder.path("")))
    };
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| folders.each_ref().map(diff)));
    let medians = |figure: usize| {
        [0, 1].map(|size| median(rounds.iter().map(|round| round[size][figure]).collect()))
    };
    row(
        "`diff` of 500 imported calls against 50: time",
        medians(0),
        "ms",
        Target::AtMostTimes(12.0),
    );
    row(
        "`diff` of 500 imported calls against 50: memory",
        medians(1),
        "MB",
        Target::AtMostTimes(2.0),
    );
}
