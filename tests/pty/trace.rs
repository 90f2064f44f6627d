//! The workbench on a log that changes under it.

use crate::terminal::Folder;

#[test]
fn a_trace_follows_its_log_as_it_grows_is_replaced_or_goes() {
    let request = |time: &str| {
        let system = format!(
            "It is {time}. {}",
            "Maps are lent for two weeks. ".repeat(300)
        );
        format!(r#"{{"model": "gpt-5.4", "instructions": "{system}", "input": "Hello"}}"#) + "\n"
    };
    let folder = Folder::with(&[("log.jsonl", "")]);
    let append = |text: &str| {
        let log = std::fs::OpenOptions::new()
            .append(true)
            .open(folder.path("log.jsonl"));
        std::io::Write::write_all(&mut log.unwrap(), text.as_bytes()).unwrap();
    };
    let mut terminal = folder.open(&["log.jsonl"]);
    terminal.shows("no request to a model yet");
    // A line that is still being written is no error.
    let second = request("09:15");
    append(&(request("09:14") + &second[..100]));
    terminal.shows("1 request ");
    append(&second[100..]);
    terminal
        .shows("clock at instructions")
        .press("\x1b[Z")
        .shows("▸ Findings")
        .press("\r")
        .shows("Conversation · clock")
        .shows("+ It is 09:15.");
    folder.write("log.jsonl", &request("10:00").repeat(3));
    terminal.shows("3 requests").shows("No findings");
    std::fs::remove_file(folder.path("log.jsonl")).unwrap();
    terminal.shows("cannot read it").press("q");
    assert_eq!(terminal.exit_code(), 0);
}
