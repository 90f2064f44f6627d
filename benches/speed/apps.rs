//! Apps, whose frameworks take seconds to import: a save and an added step, against a cold run of the same call.

use serde_json::json;

use crate::endurance::holdings;
use crate::measure::{Target, alternating, cutline, milliseconds, pause, row, whole_process};
use crate::peer::Editor;
use crate::terminal::{END, Folder, HOME, RIGHT, Terminal};

const ROUNDS: usize = 5;
const PYTHON: &str = "target/frameworks/bin/python";

/// A sample, with the file of its instructions and some words from their first line.
struct Sample {
    framework: &'static str,
    name: &'static str,
    page: &'static str,
    words: &'static str,
    greets: bool,
}

const SAMPLES: [Sample; 2] = [
    Sample {
        framework: "LiveKit",
        name: "table-booking",
        page: "house.md",
        words: "You answer",
        greets: true,
    },
    Sample {
        framework: "OpenAI Agents",
        name: "returns-desk",
        page: "policy.md",
        words: "You are the returns",
        greets: false,
    },
];

pub fn is_a_sample(name: &str) -> bool {
    SAMPLES.iter().any(|sample| sample.name == name)
}

impl Sample {
    fn with_a_call_of_40_steps(&self) -> Folder {
        let step = |index: usize| match index.is_multiple_of(2) == self.greets {
            true => json!({ "agent": format!("This is reply {index}.") }),
            false => json!({ "caller": format!("This is question {index}.") }),
        };
        let folder = Folder::with_sample(self.name);
        let call = json!({ "version": 1, "steps": Vec::from_iter((0..40).map(step)) });
        folder.write(format!("{}/calls/long.json", self.name), &call.to_string());
        folder
    }

    /// The workbench, with its cursor on the first request.
    fn open(&self) -> Editor {
        let folder = self.with_a_call_of_40_steps();
        let mut command = folder.command(&[self.name, "--call", "long"]);
        command.env("CUTLINE_PYTHON", std::path::absolute(PYTHON).unwrap());
        let mut terminal = Terminal::run(command, (200, 50));
        terminal.shows("Run this project's code?").press("y");
        terminal.shows("● watching").shows("question");
        terminal.wait_until("the first play", |screen| {
            screen.contents().contains("definitions")
        });
        go_to_the_first_request(&mut terminal, self.greets);
        Editor::on_a_step(
            folder,
            terminal,
            format!("{}/{}", self.name, self.page),
            self.words,
        )
    }
}

fn go_to_the_first_request(terminal: &mut Terminal, greets: bool) {
    terminal.press(HOME).press(if greets { "" } else { RIGHT });
    terminal.shows("\n request 1 ");
}

/// The whole call has been played by the time that it returns, so that the next round starts from rest.
fn save(editor: &mut Editor) -> f64 {
    let time = editor.save_after_a_pause();
    editor.terminal.shows("● watching");
    time
}

pub fn run() {
    for sample in &SAMPLES {
        let framework = sample.framework;
        let folder = sample.with_a_call_of_40_steps();
        let mut cold_run = || {
            let mut command = cutline(&["run", "--python", PYTHON]);
            whole_process(command.arg(folder.path(sample.name)).arg("long"))[0]
        };
        let mut editor = sample.open();
        let times = alternating(ROUNDS, [&mut || save(&mut editor), &mut cold_run]);
        row(
            &format!("save to screen at the first of 40 steps, {framework}"),
            times,
            "ms",
            Target::TimesFaster(5.0),
        );

        editor.terminal.press(END).shows("40/40");
        let times = alternating(ROUNDS, [&mut || save(&mut editor), &mut cold_run]);
        row(
            &format!("the same at the last step, {framework}"),
            times,
            "ms",
            Target::TimesFaster(5.0),
        );

        let added = alternating(
            ROUNDS,
            [&mut || add_a_turn(&mut editor.terminal, sample.greets)],
        );
        row(
            &format!("a turn added at the end, against that save, {framework}"),
            [added[0], times[0]],
            "ms",
            Target::AtMostTimes(0.25),
        );
    }
    memory();
}

/// From the Enter that adds a caller's turn until the app's request is on the screen.
fn add_a_turn(terminal: &mut Terminal, ends_in_a_turn: bool) -> f64 {
    const WAITING: &str = "reply goes here";
    let reply = |terminal: &mut Terminal| {
        terminal.press("aGo on.\r");
        terminal.wait_until("the reply", |screen| !screen.contents().contains(WAITING));
    };
    if ends_in_a_turn {
        reply(terminal);
    }
    terminal.press("cOne more thing.").shows("Esc cancel");
    pause();
    let time = milliseconds(|| _ = terminal.press("\r").shows(WAITING));
    if !ends_in_a_turn {
        reply(terminal);
    }
    time
}

fn memory() {
    let mut editor = SAMPLES[1].open();
    let pid = editor.terminal.pid();
    let mut after = |saves| {
        (0..saves).for_each(|_| _ = editor.save());
        save(&mut editor);
        holdings(pid)[0]
    };
    let (early, late) = (after(9), after(189));
    row(
        "an app's memory after 200 saves, against 10",
        [late, early],
        "MB",
        Target::AtMostTimes(1.1),
    );
}
