//! `trace` with its findings, on ten times the requests.

use std::io::Write;

use serde_json::{Value, json};

use crate::measure::{Target, alternating, cutline, row, whole_process};
use crate::terminal::Folder;

const TRACE: [&str; 3] = ["trace", "log.jsonl", "--json"];

/// Conversations of ten requests on 8 KB of system text. With `faults`, the log has a clock, tools in changing order, a
/// sliding history, no marker on the messages and long pauses, so that many remedies are replayed.
fn log(requests: usize, faults: bool) -> Folder {
    let folder = Folder::with(&[]);
    let mut file =
        std::io::BufWriter::new(std::fs::File::create(folder.path("log.jsonl")).unwrap());
    let page: String = (0..110)
        .map(|rule| {
            format!(
                "Rule {rule}: a visit can be moved for free until two hours before it starts.\n\n"
            )
        })
        .collect();
    for request in 0..requests {
        let (call, turns) = (request / 10, request % 10 * 2);
        let message = |turn| json!({"role": if turn % 2 == 0 { "user" } else { "assistant" }, "content": format!("Call {call}, turn {turn}.")});
        let mut tools = ["book", "move", "cancel"]
            .map(|name| json!({"name": name, "input_schema": {"type": "object"}}));
        let (mut text, mut first_turn, mut time) = (page.clone(), 0, request);
        if faults {
            text.insert_str(0, &format!("This is request {request}.\n\n"));
            tools.rotate_left(request % 3);
            first_turn = turns.saturating_sub(12);
            time += call * 400;
        }
        let system =
            json!([{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]);
        let messages: Value = (first_turn..=turns).map(message).collect();
        let body = json!({"model": "claude-sonnet-5-5", "tools": tools, "system": system, "messages": messages});
        writeln!(file, "{}", json!({"time": time, "request": body})).unwrap();
    }
    folder
}

fn milliseconds(folder: &Folder) -> f64 {
    whole_process(cutline(&TRACE).current_dir(folder.path("")))[0]
}

pub fn run() {
    for (faults, name) in [(false, "sound"), (true, "faulty")] {
        let (small, large) = (log(1000, faults), log(10_000, faults));
        let on_large = &mut || milliseconds(&large);
        let times = alternating(5, [on_large, &mut || milliseconds(&small)]);
        row(
            &format!("findings on 10,000 {name} requests against 1,000"),
            times,
            "ms",
            Target::AtMostTimes(12.0),
        );
    }
}
