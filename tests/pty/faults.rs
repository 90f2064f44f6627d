//! Each fault strikes while there is an unsaved step, which must still be there to save.

use std::fs;

use portable_pty::PtySize;
use rustix::process::{Pid, Signal, kill_process};

use crate::terminal::{Folder, Terminal, descendants, eventually};
use crate::{CALL, agent, desk, open, signal, wait_for_the_end_of};

fn with_an_unsaved_step(flags: &[&str], fault: impl FnOnce(&Folder, &mut Terminal)) {
    let folder = desk();
    let mut terminal = open(&folder, flags);
    terminal.press("cKeep me\r").shows("(unsaved)");
    fault(&folder, &mut terminal);
    folder.save("desk/agent.tsx", &agent("All is well"));
    terminal.shows("All is well").press("w").shows("Saved");
    assert!(folder.read("desk/calls/call.json").contains("Keep me"));
}

#[test]
fn a_storm_of_saves() {
    with_an_unsaved_step(&[], |folder, _| {
        (0..300).for_each(|save| {
            folder.write(
                "desk/agent.tsx",
                &agent(&format!("Save {save} {}", ["", "{"][save % 2])),
            )
        });
    });
}

#[test]
fn a_checkout_that_swaps_the_folder() {
    with_an_unsaved_step(&[], |folder, terminal| {
        fs::rename(folder.path("desk"), folder.path("old")).unwrap();
        terminal.shows("stale");
        folder.write("new/agent.tsx", &agent("Another branch"));
        folder.write("new/calls/call.json", CALL);
        fs::rename(folder.path("new"), folder.path("desk")).unwrap();
        terminal.shows("Another branch");
    });
}

#[test]
fn the_projects_own_folder_going_and_coming_back() {
    with_an_unsaved_step(&[], |folder, terminal| {
        let (here, away) = (
            folder.path("desk/..").canonicalize().unwrap(),
            Folder::with(&[]),
        );
        fs::rename(&here, away.path("project")).unwrap();
        terminal.shows("stale");
        away.write("project/desk/agent.tsx", &agent("Cloned again"));
        fs::rename(away.path("project"), &here).unwrap();
        terminal.shows("Cloned again");
    });
}

#[test]
fn a_host_killed_in_the_middle_of_a_play() {
    with_an_unsaved_step(&["--timeout", "600"], |folder, terminal| {
        folder.save(
            "desk/agent.tsx",
            &agent("Looping").replace("this.rings += 1", "for (;;) {}"),
        );
        terminal.shows("playing…");
        // A host that is killed before the loop is followed by another, which reaches it.
        eventually("the problem", || {
            let is_reported = terminal
                .wait_until("any screen", |_| true)
                .contents()
                .contains("signal 9");
            let hosts = descendants(terminal.pid());
            for host in hosts.iter().filter_map(|pid| Pid::from_raw(*pid as i32)) {
                let _ = kill_process(host, Signal::KILL);
            }
            // Or the next save could go to a host that is still dying.
            wait_for_the_end_of(&hosts);
            is_reported.then_some(())
        });
    });
}

#[test]
fn an_endless_loop_gives_way_to_the_next_save() {
    with_an_unsaved_step(&["--timeout", "600"], |folder, terminal| {
        folder.save("desk/agent.tsx", &agent("{(() => { for (;;) {} })()}"));
        terminal.shows("playing…").shows("Dynamic · stale");
    });
}

#[test]
fn a_first_play_that_never_ends_gives_way_to_a_save() {
    let looping = format!("{}for (;;) {{}}", agent("Never"));
    let folder = Folder::with(&[("desk/agent.tsx", &looping)]);
    let mut terminal = folder.open(&["desk", "--timeout", "600"]);
    terminal.shows("playing…");
    folder.save("desk/agent.tsx", &agent("All is well"));
    terminal.shows("All is well");
}

#[test]
fn a_loop_in_a_file_that_was_just_imported_gives_way_to_its_save() {
    let folder = desk();
    let mut terminal = open(&folder, &["--timeout", "600"]);
    folder.write("desk/words.ts", "export function words() { for (;;) {} }");
    let importing = format!("import {{ words }} from './words';\n{}", agent("{words()}"));
    folder.save("desk/agent.tsx", &importing);
    terminal.shows("playing…");
    folder.save("desk/words.ts", "export const words = () => 'All is well';");
    terminal.shows("All is well");
}

#[test]
fn a_resize_to_one_cell_and_back() {
    with_an_unsaved_step(&[], |_, terminal| {
        terminal
            .master
            .resize(PtySize {
                rows: 1,
                cols: 1,
                ..PtySize::default()
            })
            .unwrap();
        terminal
            .loses("Static")
            .master
            .resize(PtySize {
                rows: 40,
                cols: 140,
                ..PtySize::default()
            })
            .unwrap();
        terminal.shows("Static");
    });
}

#[test]
fn a_signal_keeps_unsaved_steps_in_the_users_own_folder() {
    for ending in [Signal::TERM, Signal::QUIT] {
        let folder = desk();
        let mut terminal = open(&folder, &[]);
        terminal.press("cKeep me\r").shows("(unsaved)");
        signal(terminal.pid(), ending);
        terminal.shows("The unsaved call is kept in").exit_code();
        let mut kept = folder.path(".home/cutline/unsaved").read_dir().unwrap();
        let kept = kept.next().unwrap().unwrap().path();
        assert!(fs::read_to_string(kept).unwrap().contains("Keep me"));
    }
}

#[test]
fn a_host_in_an_endless_loop_does_not_outlive_the_workbench() {
    let folder = Folder::with(&[("desk/agent.tsx", "for (;;) {}")]);
    folder
        .open(&["desk", "--timeout", "600"])
        .shows("playing…")
        .leaves_no_child();
}
