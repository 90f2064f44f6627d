//! The terminal is given back as it was found.

use rustix::process::{Pid, Signal, kill_process_group};

use crate::terminal::{Terminal, eventually};
use crate::{desk, open, signal, state_of};

fn wait_for_the_terminal(terminal: &Terminal) {
    terminal.wait_until("the terminal's own modes", |screen| {
        let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
        !(screen.alternate_screen()
            || screen.bracketed_paste()
            || screen.hide_cursor()
            || has_mouse)
    });
    eventually("echo", || {
        format!("{:?}", terminal.master.get_termios()?.local_flags)
            .contains("ICANON")
            .then_some(())
    });
}

fn wait_for_the_stop(terminal: &Terminal) {
    eventually("the stop", || {
        state_of(terminal.pid()).starts_with('T').then_some(())
    });
}

#[test]
fn after_a_quit_or_a_signal() {
    let endings: [fn(&mut Terminal); 5] = [
        |terminal| _ = terminal.press("q"),
        |terminal| _ = terminal.press("c\x03"),
        |terminal| signal(terminal.pid(), Signal::TERM),
        |terminal| signal(terminal.pid(), Signal::INT),
        |terminal| signal(terminal.pid(), Signal::QUIT),
    ];
    for end in endings {
        let folder = desk();
        let mut terminal = open(&folder, &[]);
        terminal.wait_until("our modes", |screen| {
            screen.alternate_screen() && screen.bracketed_paste()
        });
        end(&mut terminal);
        wait_for_the_terminal(&terminal);
        assert_eq!(terminal.exit_code(), 0);
    }
}

#[test]
fn while_suspended() {
    let folder = desk();
    let mut terminal = open(&folder, &[]);
    wait_for_the_terminal(terminal.press("\x1a"));
    wait_for_the_stop(&terminal);
    signal(terminal.pid(), Signal::CONT);
    terminal
        .shows("First words, 1 rings")
        .press("g")
        .shows("0/3");
}

#[test]
fn ctrl_z_in_the_editor_stops_the_workbench_too() {
    let folder = desk();
    folder.write("edit.sh", "echo editing; read line");
    let mut command = folder.command(&["desk"]);
    command.env("EDITOR", "sh edit.sh");
    let mut terminal = Terminal::run(command, (100, 30));
    terminal
        .shows("First words")
        .press("e")
        .shows("editing")
        .press("\x1a");
    wait_for_the_stop(&terminal);
    // As `fg` does.
    kill_process_group(Pid::from_raw(terminal.pid() as i32).unwrap(), Signal::CONT).unwrap();
    terminal
        .press("\r")
        .shows("First words")
        .press("G")
        .shows("3/3");
}

#[test]
fn a_paste_is_text_and_no_color_is_obeyed() {
    let folder = desk();
    let mut command = folder.command(&["desk"]);
    command.env("NO_COLOR", "1");
    let mut terminal = Terminal::run(command, (100, 30));
    terminal
        .shows("First words")
        .press("\x1b[200~qd\x1b[201~")
        .shows("To paste");
    terminal
        .press("c\x1b[200~q 予約\x1b[201~\r")
        .shows("1/4")
        .shows("q 予約")
        .press("  ");
    let screen = terminal.wait_until("the tool's step", |screen| {
        screen.contents().contains("RESENT")
    });
    let cells: Vec<_> = (0..30)
        .flat_map(|row| (0..100).map(move |column| (row, column)))
        .filter_map(|(row, column)| screen.cell(row, column))
        .collect();
    assert!(
        cells
            .iter()
            .all(|cell| cell.fgcolor() == vt100::Color::Default)
    );
    assert!(
        cells
            .iter()
            .filter(|cell| cell.inverse())
            .map(|cell| cell.contents())
            .collect::<String>()
            .contains("RESENT")
    );
}
