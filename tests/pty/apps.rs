//! Another framework's app in the workbench.

use crate::terminal::{END, Folder, HOME, Terminal, descendants};

const APP: &str = r#"from pathlib import Path
from agents import Agent, function_tool

Path(__file__).with_name("loaded.log").write_text("yes")

@function_tool
def hours() -> str:
    """Gives the opening hours."""
    return "Nine to five"

repairs = Agent(name="repairs", model="gpt-5.4", instructions="You mend kettles.")
front = Agent(name="front", model="gpt-5.4", instructions="First words here.", tools=[hours], handoffs=[repairs])
"#;

fn open(folder: &Folder, args: &[&str]) -> Terminal {
    let mut command = folder.command(args);
    let python = std::env::var_os("CUTLINE_APP_PYTHON").expect("tests/run sets it");
    command.env("CUTLINE_PYTHON", python);
    Terminal::run(command, (140, 40))
}

#[test]
#[ignore = "needs the frameworks"]
fn a_call_is_typed_and_the_screen_follows_each_save() {
    let settings = "[app]\nentry = 'shop.py:front'";
    let folder = Folder::with(&[("shop.py", APP), ("cutline.toml", settings)]);
    let mut terminal = open(&folder, &[]);
    terminal.shows("Run this project's code?");
    assert_eq!(descendants(terminal.pid()), [0_u32; 0]);
    assert_eq!(folder.read("loaded.log"), "");

    terminal.press("y").shows("front ·").shows("Press c");
    terminal.press("cWhen are you open?\r").shows("First words");
    terminal.shows("● hours: Gives the").loses("properties");
    terminal
        .press("??")
        .shows("undo")
        .loses("choose the layout");
    terminal.press("x").loses("undo");
    terminal.shows("reply goes here").press("thours\r\r");
    terminal.shows("↳ Nine to five").press("ttransfer\r\r");
    terminal
        .shows("handoff to repairs")
        .shows("You mend kettles.");
    terminal.press("aRepairs here.\r").loses("reply goes here");

    terminal.press(HOME).press(" ").shows("1/4");
    folder.save("shop.py", &APP.replace("First", "Second"));
    terminal.shows("Second words").shows("1/4");
    folder.save("shop.py", &format!("{APP}front = (\n"));
    terminal
        .shows("shop.py:13")
        .shows("stale")
        .shows("Second words");
    folder.save("shop.py", &APP.replace("mend", "fix"));
    terminal.loses("stale").press(END).shows("You fix kettles.");
    terminal.leaves_no_child();
}

#[test]
#[ignore = "needs the frameworks"]
fn the_tour_shows_an_apps_finding() {
    let folder = Folder::with_sample("returns-desk");
    let mut terminal = open(&folder, &["demo", "returns-desk", "boots-too-small"]);
    terminal.shows("Two regions and a cut").press(END);
    terminal.shows("Here a time changes").shows("12:00:50");
}

const ON_NODE: &str = r#"import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { ToolLoopAgent } from "ai";
appendFileSync("loaded.log", "+");
spawn("sleep", ["600"], { detached: true, stdio: "ignore" }).unref();
const instructions = `First words here. ${readFileSync("rules.md", "utf8")} ${process.env.BRANCH}`;
export const front = new ToolLoopAgent({ model: "openai/gpt-5.4", instructions });
"#;

#[test]
#[ignore = "needs the frameworks"]
fn an_app_on_node_follows_each_save_though_its_next_process_is_ready() {
    let folder = Folder::with(&[
        ("package.json", r#"{"dependencies": {"ai": "*"}}"#),
        ("lib/shop.ts", ON_NODE),
        ("rules.md", "Sell kettles."),
        (".env.local", "BRANCH=Leeds"),
    ]);
    let packages = concat!(env!("CARGO_MANIFEST_DIR"), "/target/packages/node_modules");
    std::os::unix::fs::symlink(packages, folder.path("node_modules")).unwrap();
    let mut command = folder.command(&[]);
    let node = std::env::var_os("CUTLINE_APP_NODE").expect("tests/run sets it");
    command.env("CUTLINE_NODE", node);
    let mut terminal = Terminal::run(command, (140, 40));
    terminal.shows("Run this project's code?");
    assert_eq!(descendants(terminal.pid()), [0_u32; 0]);

    terminal.press("y").shows("front ·").shows("Press c");
    terminal.press("cHello\r").shows("Sell kettles. Leeds");
    terminal.press("aGood day.\r").loses("reply goes here");
    // Neither an added step nor the spare process has run the app's own code again.
    assert_eq!(folder.read("loaded.log"), "+");

    folder.save("lib/shop.ts", &ON_NODE.replace("First", "Second"));
    terminal.shows("Second words");
    folder.save("rules.md", "Sell pots.");
    terminal.shows("Sell pots.");
    folder.save(".env.local", "BRANCH=York");
    terminal.shows("Sell pots. York");
    folder.save("lib/shop.ts", &format!("{ON_NODE}front = (\n"));
    terminal
        .shows("shop.ts:8")
        .shows("stale")
        .shows("Second words");
    folder.save("lib/shop.ts", ON_NODE);
    terminal.loses("stale").shows("First words");
    terminal.leaves_no_child();
}
