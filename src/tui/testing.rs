//! Drives a screen without a terminal.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use unicode_width::UnicodeWidthStr;

use super::shell::{Screen, Shell};

pub fn buffer_of(screen: &mut Shell<impl Screen>, (width, height): (u16, u16)) -> Buffer {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal
        .draw(|frame| screen.draw(frame))
        .unwrap()
        .buffer
        .clone()
}

pub fn text_of(screen: &mut Shell<impl Screen>, size: (u16, u16)) -> String {
    let buffer = buffer_of(screen, size);
    let rows = buffer.content.chunks(size.0.max(1).into()).map(|cells| {
        let mut row = String::new();
        for (column, cell) in cells.iter().enumerate() {
            // The cell after a wide character is covered by it.
            row.push_str(if row.width() > column {
                ""
            } else {
                cell.symbol()
            });
        }
        row.trim_end().to_owned()
    });
    rows.collect::<Vec<_>>().join("\n")
}

/// Opens the help, which must say what each key does in full, and gives its screen.
pub fn whole_help(screen: &mut Shell<impl Screen>) -> String {
    screen.input(&key('?'));
    if text_of(screen, (200, 50)).contains("? shows all") {
        screen.input(&key('?'));
    }
    let help = text_of(screen, (200, 50));
    for binding in screen.screen.offered() {
        assert!(help.contains(binding.meaning), "{}", binding.meaning);
    }
    help
}

/// Letters are themselves, and `→ ← ↑ ↓ ⇥ ⏎ ⎋` are the keys that they stand for.
/// `⌫` clears a line, `✓` is ^S and `…` is ^E.
pub fn key(letter: char) -> Event {
    let code = match letter {
        '→' => KeyCode::Right,
        '←' => KeyCode::Left,
        '↑' => KeyCode::Up,
        '↓' => KeyCode::Down,
        '⇥' => KeyCode::Tab,
        '⏎' => KeyCode::Enter,
        '⎋' => KeyCode::Esc,
        '⌫' => return Event::Key(KeyEvent::new(KeyCode::Char('u'), KeyModifiers::CONTROL)),
        '✓' => return Event::Key(KeyEvent::new(KeyCode::Char('s'), KeyModifiers::CONTROL)),
        '…' => return Event::Key(KeyEvent::new(KeyCode::Char('e'), KeyModifiers::CONTROL)),
        letter => KeyCode::Char(letter),
    };
    Event::Key(code.into())
}

pub fn mouse(kind: MouseEventKind, column: u16, row: u16) -> Event {
    Event::Mouse(MouseEvent {
        kind,
        column,
        row,
        modifiers: KeyModifiers::NONE,
    })
}

/// Any key, paste or click, and now and then a new size.
pub fn random_event(random: &mut fastrand::Rng, size: &mut (u16, u16)) -> Event {
    let keys: Vec<_> = "→→→→←↑↓↓⇥⇥⏎⏎⏎⏎⎋⌫ gGzvnN/catmhs+dKJxuUwfF[]CHb!l$pMLWoyYr?:iRS✓…A1{\"予"
        .chars()
        .collect();
    let pastes = [
        "",
        "<\x1b[2J\t\r\n",
        "予約👩‍⚕️e\u{301}",
        "{\"a\": [1, 2]}",
        "-1e999",
        "Tuesday",
    ];
    if random.u8(..6) == 0 {
        let most = [(4, 4), (45, 14), (100, 30), (220, 60)][random.usize(..4)];
        *size = (random.u16(..=most.0), random.u16(..=most.1));
    }
    let clicks = [
        MouseEventKind::Down(MouseButton::Left),
        MouseEventKind::ScrollUp,
        MouseEventKind::ScrollDown,
    ];
    match random.u8(..12) {
        0 => Event::Paste(pastes[random.usize(..pastes.len())].repeat(random.usize(1..40))),
        1 | 2 => mouse(
            clicks[random.usize(..3)],
            random.u16(..=size.0),
            random.u16(..=size.1),
        ),
        3 => Event::Key(
            [KeyCode::PageUp, KeyCode::PageDown, KeyCode::BackTab][random.usize(..3)].into(),
        ),
        _ => key(keys[random.usize(..keys.len())]),
    }
}

/// A screen that has room keeps its footer, and one that has none says so and draws nothing else.
#[track_caller]
pub fn assert_fits(screen: &str, (width, height): (u16, u16)) {
    let has_room = width >= 30 && height >= 10;
    let letters = screen.replace([' ', '\n'], "");
    let is_the_notice = "Toosmall:30x10istheleast.".starts_with(&letters);
    assert_eq!(has_room, !is_the_notice, "{width}x{height}:\n{screen}");
    let footer = screen.rsplit('\n').next().unwrap_or_default();
    assert!(
        !has_room || !footer.is_empty(),
        "{width}x{height}:\n{screen}"
    );
}
