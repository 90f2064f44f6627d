//! The command that the recorder runs.

use super::answering;
use super::upstream::record;
use crate::support::{Project, Ran};

#[test]
fn the_command_gets_the_variables_its_output_and_signals_and_gives_the_exit_code() {
    let (project, provider) = (Project::with(&[]), answering());
    let run = |script: &str| -> Ran {
        record(
            &project,
            &provider,
            &["-o", "log.jsonl", "--", "sh", "-c", script],
        )
        .output()
        .unwrap()
        .into()
    };
    let ran = run("echo $ANTHROPIC_BASE_URL $OPENAI_BASE_URL $GOOGLE_GEMINI_BASE_URL; exit 7");
    let own = ran
        .exits(7)
        .says(&["recorded 0 exchanges"])
        .stdout
        .split("/anthropic")
        .next()
        .unwrap();
    assert_eq!(
        ran.stdout,
        format!("{own}/anthropic {own}/openai/v1 {own}/gemini\n")
    );
    assert_ne!(own, provider);
    run("kill -TERM $PPID; exec sleep 60").exits(128 + 15);
}

#[test]
fn what_cannot_work_is_refused_before_the_command_runs() {
    let project = Project::with(&[("app.py", "print()"), ("call.json", r#"{"steps": []}"#)]);
    let provider = answering();
    let port = provider.rsplit(':').next().unwrap();
    let touch = ["--", "touch", "ran"];
    for (upstream, flags, cause) in [
        (&*provider, &["-o", "app.py"][..], "is not a log"),
        (&provider, &["-o", "call.json"], "is not a log"),
        (&provider, &["-o", "gone/log.jsonl"], "cannot write the log"),
        (
            &provider,
            &["-o", "log.jsonl", "--port", port],
            "cannot listen",
        ),
        (
            "SECRET",
            &["-o", "log.jsonl"],
            "ANTHROPIC_BASE_URL is not an http",
        ),
    ] {
        let ran: Ran = record(&project, upstream, &[flags, &touch].concat())
            .output()
            .unwrap()
            .into();
        ran.is_refused(&[cause]);
        assert!(!ran.stderr.contains("SECRET"));
    }
    assert_eq!(
        (project.read("ran"), project.read("app.py").as_deref()),
        (None, Some("print()"))
    );
    let ran: Ran = record(&project, &provider, &["-o", "log.jsonl", "--", "./gone"])
        .output()
        .unwrap()
        .into();
    ran.is_refused(&["cannot run `./gone`: no such file"]);
}
