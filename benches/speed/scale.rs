//! Ten times the input, against the time and the memory that it takes.

use std::io::Write;

use serde_json::{Value, json};

use crate::measure::{Target, cutline, median, row, whole_process};
use crate::terminal::Folder;

pub const KILOBYTE: usize = 1000;

/// Every paragraph differs, so that none is counted for free.
fn page(bytes: usize) -> String {
    let mut page = String::new();
    while page.len() < bytes {
        page += &format!(
            "Rule {}: a visit can be moved for free until two hours before it starts.\n\n",
            page.len()
        );
    }
    page
}

/// The sample, with this much knowledge and a `long.json` in which every fourth step changes the view.
pub fn clinic(steps: usize, knowledge: usize) -> Folder {
    let folder = Folder::with_sample("vet-clinic");
    let step = |index: usize| match index % 4 {
        0 => json!({"caller": format!("What about option {index}?")}),
        1 => {
            json!({"tool": "freeSlots", "args": {"day": if index % 8 == 1 { "Tuesday" } else { "Friday" }}})
        }
        2 => json!({"agent": format!("Option {index} is free.")}),
        _ => json!({"wait": 2}),
    };
    folder.write(
        "long.json",
        &json!({"from": "+15550100", "steps": (0..steps).map(step).collect::<Value>()}).to_string(),
    );
    folder.write("vet-clinic/knowledge.md", &page(knowledge));
    folder
}

fn with_tools(count: usize) -> Folder {
    let folder = clinic(40, 8 * KILOBYTE);
    let tool = |index| {
        format!(
            "/** Does job {index}. */\n@tool({{ stage: 'choose' }}) job{index}(what: string) {{ return what; }}\n"
        )
    };
    let tools: String = (0..count).map(tool).collect();
    let agent = folder
        .read("vet-clinic/agent.tsx")
        .replace("override render", &format!("{tools}override render"));
    folder.write("vet-clinic/agent.tsx", &agent);
    folder
}

/// Conversations of ten requests, on one long system text.
fn log(requests: usize) -> Folder {
    let folder = Folder::with(&[]);
    let mut file =
        std::io::BufWriter::new(std::fs::File::create(folder.path("log.jsonl")).unwrap());
    let system = json!([{"type": "text", "text": page(8 * KILOBYTE), "cache_control": {"type": "ephemeral"}}]);
    for request in 0..requests {
        let message = |turn| json!({"role": if turn % 2 == 0 { "user" } else { "assistant" }, "content": format!("Call {}, turn {turn}.", request / 10)});
        let messages: Value = (0..=request % 10 * 2).map(message).collect();
        writeln!(
            file,
            "{}",
            json!({"model": "claude-sonnet-5-5", "system": system, "messages": messages})
        )
        .unwrap();
    }
    folder
}

const MEASURES: [(&str, &str); 2] = [("time", "ms"), ("memory", "MB")];

/// For each of the measures, its median in each folder.
fn medians<const N: usize>(args: &[&str], folders: &[Folder; N]) -> [[f64; N]; 2] {
    let run_in = |folder: &Folder| whole_process(cutline(args).current_dir(folder.path("")));
    let rounds: Vec<_> = (0..5).map(|_| folders.each_ref().map(run_in)).collect();
    [0, 1].map(|measure| {
        std::array::from_fn(|folder| {
            median(rounds.iter().map(|round| round[folder][measure]).collect())
        })
    })
}

fn compare(what: &str, args: &[&str], small: usize, make: impl Fn(usize) -> Folder) {
    let measured = medians(args, &[make(small * 10), make(small)]);
    for ((measure, unit), figures) in MEASURES.into_iter().zip(measured) {
        row(
            &format!("{what}: {measure}"),
            figures,
            unit,
            Target::AtMostTimes(12.0),
        );
    }
}

/// A call in which every fourth step is a recall of a new fact, and every fourth a tool.
fn with_recalls(steps: usize) -> Folder {
    let folder = clinic(steps, 8 * KILOBYTE);
    let mut call: Value = serde_json::from_str(&folder.read("long.json")).unwrap();
    for index in (3..steps).step_by(4) {
        call["steps"][index] =
            json!({"recall": [format!("They asked about option {index} before")]});
    }
    folder.write("long.json", &call.to_string());
    folder
}

/// Start-up is most of a short call, and would hide how the rest grows.
fn steps_without_start_up(args: &[&str]) {
    let measured = medians(args, &[20_000, 2000, 0].map(with_recalls));
    for ((measure, unit), [long, short, empty]) in MEASURES.into_iter().zip(measured) {
        let what =
            format!("20,000 steps with recalls and tools against 2,000, less start-up: {measure}");
        row(
            &what,
            [long - empty, short - empty],
            unit,
            Target::AtMostTimes(12.0),
        );
    }
}

pub fn run() {
    let play = ["run", "vet-clinic", "long.json", "--json"];
    steps_without_start_up(&play);
    compare(
        "2 MB of knowledge against 200 KB",
        &play,
        200 * KILOBYTE,
        |bytes| clinic(40, bytes),
    );
    compare("3,000 tools against 300", &play, 300, with_tools);
    compare(
        "a trace of 10,000 requests against 1,000",
        &["trace", "log.jsonl", "--json"],
        1000,
        log,
    );
}
