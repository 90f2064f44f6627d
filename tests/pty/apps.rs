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
