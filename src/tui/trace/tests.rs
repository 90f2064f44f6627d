use std::path::Path;

use serde_json::json;

use super::TraceViewer;
use crate::billing::Catalog;
use crate::files::config::Config;
use crate::trace::log::Unfinished;
use crate::trace::{LogReader, Trace};
use crate::tui::shell::Shell;
use crate::tui::testing::{key, random_event, text_of, whole_help};

/// A request for each time, with an `undefined` in its system text.
fn trace(times: &[&str]) -> Trace {
    let line = |time: &&str| {
        let text = format!(
            "It is {time}. {}Their name is undefined.",
            "Be brief. ".repeat(300)
        );
        let system =
            json!([{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]);
        let request = json!({"model": "claude-sonnet-5-5", "system": system, "messages": [{"role": "user", "content": "Hi\u{1b}[2J"}]});
        let usage =
            json!({"input_tokens": 9, "cache_creation_input_tokens": 1290, "output_tokens": 20});
        format!(
            "{}\n",
            json!({"request": request, "response": {"usage": usage}, "time": 0})
        )
    };
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &log,
        times.iter().map(line).collect::<String>() + "not JSON\n",
    )
    .unwrap();
    let mut reader = LogReader::new(log.path(), Catalog::new(&Config::default()).unwrap());
    reader.read_on(Unfinished::Report, &mut |_| {}).unwrap();
    reader.trace()
}

fn viewer(times: &[&str]) -> Shell<TraceViewer> {
    Shell::new(TraceViewer::new(Path::new("requests.jsonl"), trace(times)))
}

#[test]
fn choosing_a_finding_shows_its_requests_and_the_text_that_differs() {
    let mut viewer = viewer(&["10:00", "10:00", "10:01", "10:01", "10:02"]);
    viewer.input(&key('⏎'));
    viewer.input(&key('→'));
    insta::assert_snapshot!(text_of(&mut viewer, (80, 24)));
}

#[test]
fn a_log_that_grows_keeps_the_selection_unless_it_was_at_the_end() {
    let times = ["10:00", "10:01", "10:02", "10:03", "10:04"];
    let mut viewer = viewer(&times[..3]);
    viewer.input(&key('⏎'));
    viewer.screen.viewing.replace(trace(&times[..4]));
    assert!(text_of(&mut viewer, (80, 24)).contains("Line 2 against line 1"));
    viewer.input(&key('G'));
    viewer.screen.viewing.replace(trace(&times));
    assert!(text_of(&mut viewer, (80, 24)).contains("Line 5 against line 4"));
}

#[test]
fn the_help_speaks_of_requests() {
    assert!(whole_help(&mut viewer(&["10:00"])).contains("next request"));
}

#[test]
fn random_keys_sizes_and_logs_never_panic() {
    let times = ["10:00", "10:01", "10:01", "10:02"];
    let traces: Vec<_> = (0..=times.len())
        .map(|count| trace(&times[..count]))
        .collect();
    let (mut viewer, mut random, mut size) =
        (viewer(&times), fastrand::Rng::with_seed(4), (80, 24));
    for _ in 0..600 {
        if random.usize(..20) == 0 {
            viewer
                .screen
                .viewing
                .replace(traces[random.usize(..traces.len())].clone());
        }
        viewer.input(&random_event(&mut random, &mut size));
        assert!(!text_of(&mut viewer, size).contains('\x1b'));
    }
}
