//! An app of the Vercel AI SDK. Node cannot fork, so a save is held against what Node itself needs to start and import.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::endurance::holdings;
use crate::measure::{Target, alternating, row, whole_process};
use crate::peer::Editor;
use crate::terminal::{END, Folder, HOME, RIGHT, Terminal};

const ROUNDS: usize = 7;
const ROUTE: &str = "app/api/chat/route.ts";
const WORDS: &str = "You serve";
/// Long enough for the next process to load its packages, as it is between two saves by hand.
const TYPING: Duration = Duration::from_secs(2);

const IMPORTS: &str =
    "import { openai } from '@ai-sdk/openai'; import * as ai from 'ai'; import { z } from 'zod';";
const HANDLER: &str = "
const hours = ai.tool({ description: 'Gives the hours.', inputSchema: z.object({}), execute: () => 'Nine to five' });
export async function POST(request: Request) {
  const messages = await ai.convertToModelMessages((await request.json()).messages);
  const { stream } = ai.streamText({ model: openai('gpt-5.4'), instructions: 'You serve a shop.', messages, tools: { hours } });
  return ai.createUIMessageStreamResponse({ stream: ai.toUIMessageStream({ stream }) });
}";

fn node() -> std::ffi::OsString {
    let installed = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/app-nodejs/bin/node");
    let installed = installed.exists().then(|| installed.into());
    let named = std::env::var_os("CUTLINE_APP_NODE");
    named.or(installed).unwrap_or("node".into())
}

fn project() -> Folder {
    let step = |index: usize| match index.is_multiple_of(2) {
        true => json!({ "caller": format!("This is question {index}.") }),
        false => json!({ "agent": format!("This is reply {index}.") }),
    };
    let call = json!({ "version": 1, "steps": Vec::from_iter((0..40).map(step)) });
    let folder = Folder::with(&[
        ("package.json", r#"{"dependencies": {"ai": "*"}}"#),
        (ROUTE, &format!("{IMPORTS}{HANDLER}")),
        ("calls/long.json", &call.to_string()),
    ]);
    let packages = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/packages/node_modules");
    assert!(
        packages.join("ai").is_dir(),
        "run tests/run once: it installs the packages"
    );
    std::os::unix::fs::symlink(packages, folder.path("node_modules")).unwrap();
    folder
}

fn open() -> Editor {
    let folder = project();
    let mut command = folder.command(&[".", "--call", "long"]);
    command.env("CUTLINE_NODE", node());
    let mut terminal = Terminal::run(command, (200, 50));
    terminal.shows("Run this project's code?").press("y");
    terminal.shows("● watching").shows("definitions");
    terminal.press(HOME).press(RIGHT).shows("1/40");
    Editor::on_a_step(folder, terminal, ROUTE.to_owned(), WORDS)
}

/// It returns at rest, so that neither side of a round shares the processor with a process that is getting ready.
fn save(editor: &mut Editor) -> f64 {
    let time = editor.save();
    editor.terminal.shows("● watching");
    std::thread::sleep(TYPING);
    time
}

pub fn run() {
    let folder = project();
    let mut alone = Command::new(node());
    alone.args(["--input-type=module", "-e", IMPORTS]);
    alone.current_dir(folder.path("."));
    let mut node_alone = || whole_process(&mut alone)[0];
    let mut editor = open();
    save(&mut editor);
    for (step, key) in [("first", ""), ("last", END)] {
        editor.terminal.press(key);
        row(
            &format!(
                "save to screen at the {step} of 40 steps, Vercel AI SDK, against Node's start and imports"
            ),
            alternating(ROUNDS, [&mut || save(&mut editor), &mut node_alone]),
            "ms",
            Target::AtMostTimes(2.0),
        );
    }

    editor.terminal.press(HOME).press(RIGHT);
    let pid = editor.terminal.pid();
    let early = holdings(pid)[0];
    (0..184).for_each(|_| _ = editor.save());
    save(&mut editor);
    row(
        "memory after 200 saves, against 15, Vercel AI SDK",
        [holdings(pid)[0], early],
        "MB",
        Target::AtMostTimes(1.1),
    );
}
