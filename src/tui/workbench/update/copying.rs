//! Sends parts of the prompt to the clipboard.

use crate::base::words;
use crate::timeline::{Part, page};
use crate::tui::shell::Effect;
use crate::tui::workbench::state::{Pane, Workbench};

pub fn copy(bench: &mut Workbench, what: &str, text: String) {
    // "Sent", because a terminal may refuse, and does not say so.
    let size = words::counted(text.chars().count(), "character");
    bench.say(format!("Sent {what} to the terminal's clipboard: {size}."));
    bench.effect = Some(Effect::Copy(text));
}

pub fn copy_page(bench: &mut Workbench) {
    if let Some(frame) = bench.frame() {
        let text = page::page(bench.parts(), &frame.blocks, &frame.history.items());
        copy(bench, "the page", text);
    }
}

pub fn copy_pane(bench: &mut Workbench) {
    let Some(frame) = bench.frame() else { return };
    let (what, text) = match bench.focus {
        Pane::Part(name) => (
            match name {
                Part::Block(_) => format!("the {name} block"),
                _ => format!("the {}", name.noun()),
            },
            frame.blocks.text(name).to_owned(),
        ),
        Pane::History => {
            let lines: Vec<_> = frame
                .history
                .items()
                .iter()
                .map(page::history_line)
                .collect();
            ("the history".to_owned(), lines.join("\n"))
        }
        Pane::Fields => (
            "the state".to_owned(),
            format!("{:#}", serde_json::json!(frame.state)),
        ),
        _ => (
            format!("the {}", bench.authored_part().noun()),
            frame.blocks.text(bench.authored_part()).to_owned(),
        ),
    };
    copy(bench, &what, text);
}
