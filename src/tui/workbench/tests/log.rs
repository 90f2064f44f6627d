//! A log in the workbench.

use serde_json::json;

use crate::billing::Counter;
use crate::billing::tests::catalog;
use crate::log::LogReader;
use crate::log::records::Unfinished;
use crate::simulate::Trace;
use crate::tui::shell::{Shell, Waker};
use crate::tui::testing::{key, random_event, text_of, whole_help};
use crate::tui::workbench::WorkbenchScreen;
use crate::tui::workbench::update::following;

/// One conversation, with a request for each time and an `undefined` in its system text.
fn read(times: &[&str]) -> (LogReader, Trace) {
    let line = |(turn, time): (usize, &&str)| {
        let text = format!(
            "It is {time}.\n{}\nTheir name is undefined.",
            "Be brief. ".repeat(300)
        );
        let system =
            json!([{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]);
        let message = |at: usize| json!({"role": (["user", "assistant"][at % 2]), "content": format!("Turn {at}.")});
        let messages = Vec::from_iter((0..=2 * turn).map(message));
        let request = json!({"model": "claude-sonnet-5-5", "system": system, "messages": messages});
        let usage =
            json!({"input_tokens": 9, "cache_creation_input_tokens": 1290, "output_tokens": 20});
        format!(
            "{}\n",
            json!({"request": request, "response": {"usage": usage}, "time": 0})
        )
    };
    let log = tempfile::NamedTempFile::new().unwrap();
    let lines: String = times.iter().enumerate().map(line).collect();
    std::fs::write(&log, lines + "not JSON\n").unwrap();
    let mut reader = LogReader::new(log.path(), catalog());
    reader.read_on(Unfinished::Report, &mut |_| {}).unwrap();
    let trace = Trace::of(&reader, &mut Counter::default());
    (reader, trace)
}

/// The file is gone by now, so nothing follows it.
fn opened(times: &[&str]) -> Shell<WorkbenchScreen> {
    let (reader, trace) = read(times);
    let (waker, _) = Waker::pair().unwrap();
    let mut screen = WorkbenchScreen::on_a_log(reader, Counter::default(), trace, waker);
    screen.bench.log.as_mut().unwrap().path = "requests.jsonl".into();
    Shell::new(screen)
}

fn grow(shell: &mut Shell<WorkbenchScreen>, trace: Trace) {
    let simulation = trace.simulation();
    following::show(&mut shell.screen.bench, trace, simulation);
}

#[test]
fn choosing_a_finding_shows_its_requests_and_the_text_that_differs() {
    let mut shell = opened(&["10:00", "10:00", "10:01", "10:01", "10:02"]);
    for letter in "↓⏎→".chars() {
        shell.input(&key(letter));
    }
    insta::assert_snapshot!("a_log_at_80_columns", text_of(&mut shell, (80, 24)));
    insta::assert_snapshot!("a_log_at_140_columns", text_of(&mut shell, (140, 40)));
    shell.input(&key('B'));
    insta::assert_snapshot!("a_logs_request_part_by_part", text_of(&mut shell, (80, 24)));
}

#[test]
fn a_log_that_grows_keeps_the_selection_unless_it_was_at_the_end() {
    let times = ["10:00", "10:01", "10:02", "10:03", "10:04"];
    let mut shell = opened(&times[..3]);
    shell.input(&key('↓'));
    shell.input(&key('⏎'));
    grow(&mut shell, read(&times[..4]).1);
    assert!(text_of(&mut shell, (80, 24)).contains("line 2 + It is 10:01"));
    shell.input(&key('G'));
    grow(&mut shell, read(&times).1);
    assert!(text_of(&mut shell, (80, 24)).contains("line 5 + It is 10:04"));
}

#[test]
fn the_help_speaks_of_requests_and_has_no_key_that_writes() {
    let help = whole_help(&mut opened(&["10:00"]));
    assert!(
        help.contains("next request") && !help.contains("save"),
        "{help}"
    );
}

#[test]
fn random_keys_sizes_and_logs_leave_the_log_as_it_is() {
    let times = ["10:00", "10:01", "10:01", "10:02"];
    let traces = Vec::from_iter((0..=times.len()).map(|count| read(&times[..count]).1));
    let (mut shell, mut random, mut size) = (opened(&times), fastrand::Rng::with_seed(4), (80, 24));
    for _ in 0..600 {
        if random.usize(..20) == 0 {
            grow(&mut shell, traces[random.usize(..traces.len())].clone());
        }
        shell.input(&random_event(&mut random, &mut size));
        text_of(&mut shell, size);
        let bench = &shell.screen.bench;
        assert!(bench.call.script.steps.is_empty() && bench.cursor <= bench.last_step());
    }
}
