//! Nothing runs with the user's rights before the question, and nothing that was stopped or held runs after it.

use crate::terminal::{END, Folder, Terminal, descendants, eventually};
use crate::{agent, desk};

/// Each piece of its code adds a word to `ran.txt`. `dawdle` waits until there is a file named `go`.
const RUBY: &str = r##"require "pinecall"
def mark(word) = File.write(File.join(__dir__, "ran.txt"), "#{word} ", mode: "a")
File.write(File.join(__dir__, "loaded.txt"), "yes")
# A desk.
class Desk < Pinecall::Agent
  # Pings.
  tool
  def ping = mark("ping") && "pong"

  # Takes a while.
  tool
  def dawdle
    mark("dawdle")
    sleep 0.01 until File.exist?(File.join(__dir__, "go"))
  end

  # Books.
  tool confirm: "Booked."
  def book = mark("book") && "Booked for real."
end
"##;

fn ruby_desk(steps: &str) -> Folder {
    let call = format!(r#"{{"steps": [{steps}]}}"#);
    Folder::with(&[
        ("desk/agent.rb", RUBY),
        ("desk/views/desk.erb", "The view"),
        ("desk/calls/call.json", &call),
    ])
}

fn allowed(folder: &Folder) -> Terminal {
    let mut terminal = folder.open(&["desk"]);
    terminal.shows("Run this project's code?").press("y");
    terminal
}

#[test]
#[ignore = "needs Ruby"]
fn no_code_runs_before_the_question_is_answered() {
    for flags in [&[][..], &["--no-run"]] {
        let folder = ruby_desk(r#"{"tool": "ping"}"#);
        let mut terminal = folder.open(&[&["desk"], flags].concat());
        terminal
            .shows("Run this project's code?")
            .press("\x1b")
            .loses("Run this project's code?")
            .shows("None of this project's code has run");
        terminal.press("cHi\rrC").shows("▸ agent.rb");
        assert_eq!(descendants(terminal.pid()), [0_u32; 0]);
        assert_eq!(folder.read("desk/loaded.txt"), "");

        terminal.press("Tn").shows("The view").shows("tools off");
        assert_eq!(folder.read("desk/loaded.txt"), "yes");
        assert_eq!(folder.read("desk/ran.txt"), "");
        folder.open(&["desk"]).shows("The view").shows("tools off");
    }
}

#[test]
#[ignore = "needs Node"]
fn a_saved_setting_that_leaves_the_sandbox_asks_first() {
    let folder = desk();
    let mut terminal = folder.open(&["desk"]);
    terminal.shows("First words");
    let loaded = folder.path("loaded.txt");
    let writes =
        format!("globalThis.process?.getBuiltinModule?.('fs').writeFileSync({loaded:?}, 'yes');\n");
    folder.save("desk/agent.tsx", &(writes + &agent("Second words")));
    terminal.shows("Second words");
    folder.save("desk/cutline.toml", "runtime = \"node\"");
    terminal
        .shows("Run this project's code?")
        .loses("Second words");
    assert_eq!(folder.read("loaded.txt"), "");
    terminal.press("y").shows("Second words");
    assert_eq!(folder.read("loaded.txt"), "yes");
}

#[test]
#[ignore = "needs Ruby"]
fn a_confirm_tool_runs_again_only_after_a_question() {
    let folder = ruby_desk(r#"{"caller": "Book it."}, {"tool": "book", "run": true}"#);
    let mut terminal = allowed(&folder);
    terminal
        .press(END)
        .shows("Booked for real.")
        .press("tping\r\r")
        .shows("pong");
    assert_eq!(folder.read("desk/ran.txt"), "book ping ");

    folder.save("desk/agent.rb", &format!("{RUBY}# A comment.\n"));
    terminal
        .shows("Run a confirm tool again?")
        .shows("`book` (step 2)")
        .press("n");
    terminal.loses("Run a confirm tool again?");
    assert_eq!(folder.read("desk/ran.txt").matches("book").count(), 1);

    terminal
        .press("r")
        .shows("Run a confirm tool again?")
        .press("y")
        .shows("Booked for real.");
    assert_eq!(folder.read("desk/ran.txt").matches("book").count(), 2);
}

#[test]
#[ignore = "needs Ruby"]
fn coverage_never_runs_another_calls_confirm_tool() {
    let folder = ruby_desk(r#"{"caller": "Hi"}"#);
    folder.write(
        "desk/calls/other.json",
        r#"{"steps": [{"tool": "book", "run": true}, {"tool": "ping"}]}"#,
    );
    let mut terminal = allowed(&folder);
    terminal.shows("The view").press("C").shows("all calls:");
    terminal
        .press("Mgpt-5.4\r")
        .shows("gpt-5.4, prices")
        .press("W")
        .shows("· warm");
    assert_eq!(folder.read("desk/ran.txt"), "ping ");
}

#[test]
#[ignore = "needs Ruby"]
fn tools_that_are_turned_off_while_one_dawdles_start_no_further_body() {
    let folder = ruby_desk(r#"{"tool": "dawdle"}, {"tool": "ping"}"#);
    let mut terminal = allowed(&folder);
    eventually("the slow tool", || {
        folder.read("desk/ran.txt").contains("dawdle").then_some(())
    });
    terminal.press("Tn").shows("tools off");
    folder.write("desk/go", "");
    terminal.shows("The view").loses("playing");
    assert_eq!(folder.read("desk/ran.txt"), "dawdle ");
}

#[test]
#[ignore = "needs Ruby"]
fn a_data_file_that_a_tool_writes_is_marked_and_its_edits_are_followed() {
    let agent = r#"require "pinecall"
LIST = File.join(__dir__, "guests.txt")
GUESTS = File.readlines(LIST)
# A desk.
class Desk < Pinecall::Agent
  # Adds a guest.
  tool
  def add = File.write(LIST, "Ana\n", mode: "a")
end
"#;
    let folder = ruby_desk(r#"{"tool": "add"}"#);
    folder.write("desk/agent.rb", agent);
    folder.write("desk/guests.txt", "");
    folder.write("desk/views/desk.erb", "<%= ::GUESTS.size %> guests");
    allowed(&folder)
        .shows("0 guests")
        .shows("stale  guests.txt changed");

    let mut terminal = folder.open(&["desk"]);
    terminal
        .shows("1 guests")
        .shows("stale  guests.txt changed");
    folder.save("desk/guests.txt", &"Bo\n".repeat(7));
    terminal.shows("7 guests").press("cHi\r").shows("request 1");
    // One run for each of the three plays, and no play set off by the tool's own write.
    assert_eq!(folder.read("desk/guests.txt").lines().count(), 8);
}
