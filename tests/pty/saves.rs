use std::fs;

use crate::terminal::Folder;
use crate::{CALL, agent, desk, open};

#[test]
fn every_way_of_saving_shows_on_the_same_step() {
    for flags in [&[][..], &["--poll"]] {
        let folder = desk();
        let mut terminal = open(&folder, flags);
        for words in ["Renamed once", "Renamed twice"] {
            folder.save("desk/agent.tsx", &agent(words));
            terminal.shows(words);
        }
        folder.write("desk/agent.tsx", &agent("In place"));
        terminal.shows("In place");
        fs::remove_file(folder.path("desk/agent.tsx")).unwrap();
        terminal.shows("stale").shows("In place");
        folder.write("desk/agent.tsx", &agent("Restored, {this.rings} rings"));
        terminal
            .shows("Restored, 1 rings")
            .loses("stale")
            .shows("2/3");
    }
}

#[test]
fn files_that_did_not_exist_are_watched_too() {
    let folder = desk();
    let mut terminal = open(&folder, &[]);
    folder.write("desk/knowledge.md", "Opens at nine.");
    terminal.shows("Opens at nine.");
    folder.write("cutline.toml", "model = \"gpt-5.4\"");
    terminal.shows("gpt-5.4, prices");
    folder.save(
        "desk/agent.tsx",
        &format!(
            "import {{ words }} from './lib/words.js';\n{}",
            agent("{words}")
        ),
    );
    terminal.shows("stale");
    folder.write("desk/lib/words.ts", "export const words = 'From a helper';");
    terminal.shows("From a helper");
    folder.save("desk/calls/call.json", &CALL.replace("One", "Uno"));
    terminal.shows("Uno");
    folder.save("desk/calls/call.json", &CALL.replace("caller", "callr"));
    terminal.shows("call.json:1").shows("stale");
}

#[test]
fn the_editor_gets_the_terminal_and_the_line() {
    let folder = desk();
    folder.write(
        "edit.sh",
        "printf 'editing %s:' \"$1\"; read words; sed \"s/First words/$words/\" \"$2\" > new; mv new \"$2\"",
    );
    let mut command = folder.command(&["desk"]);
    command.env("EDITOR", "sh edit.sh");
    let mut terminal = crate::Terminal::run(command, (100, 30));
    terminal
        .shows("First words")
        .press("e")
        .shows("editing +7:")
        .press("quite new\r")
        .shows("quite new, 0 rings");
}

#[test]
fn a_stof_agent_follows_its_saves_and_shows_its_tree() {
    let folder = Folder::with(&[]);
    assert_eq!(
        folder.open(&["new", "desk", "--lang", "stof"]).exit_code(),
        0
    );
    let mut terminal = folder.open(&["desk"]);
    terminal.shows("Greet the caller");
    folder.save(
        "desk/agent.stof",
        &folder
            .read("desk/agent.stof")
            .replace("Greet the", "Welcome the"),
    );
    terminal
        .shows("Welcome the caller")
        .press("v")
        .shows("Tree")
        .shows("</");
}

#[test]
fn a_stof_import_is_watched() {
    let folder = Folder::with_sample("parcel-desk");
    let original = folder.read("parcel-desk/depot.stof");
    let mut terminal = folder.open(&["parcel-desk"]);
    terminal.shows("forecast");
    folder.save(
        "parcel-desk/depot.stof",
        &format!("{original}\nfn broken( {{"),
    );
    terminal.shows("depot.stof:").shows("stale");
    folder.save("parcel-desk/depot.stof", &original);
    terminal.loses("stale");
}
