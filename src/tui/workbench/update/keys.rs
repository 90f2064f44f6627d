//! What each action does.

use super::search::{self, Direction};
use super::{
    asking, choosing, copying, cursor, editing, looking, opening, permission, playing, saving,
    scripting, source, step_forms, talking,
};
use crate::tui::dialogs::then;
use crate::tui::keymap::Action;
use crate::tui::shell::Effect;
use crate::tui::workbench::state::{KEEP_NEW, KEEP_OLD, Pane, Workbench};

pub fn act(bench: &mut Workbench, action: Action) {
    match action {
        Action::Next | Action::Previous | Action::First | Action::Last => {
            if let Some(step) = action.step_from(bench.cursor, bench.call.script.steps.len()) {
                cursor::go_to(bench, step);
            }
        }
        Action::Up | Action::Down | Action::PageUp | Action::PageDown => {
            if let Some(rows) = action.rows(bench.drawn.viewport(bench.focus).page()) {
                cursor::move_in(bench, bench.focus, rows);
            }
        }
        Action::FocusNext => cursor::move_focus(bench, 1),
        Action::FocusPrevious => cursor::move_focus(bench, -1),
        Action::Zoom => bench.is_zoomed = !bench.is_zoomed,
        Action::Choose => choose(bench),
        Action::Back => looking::back_out(bench),
        Action::Search => search::ask(bench),
        Action::NextMatch => search::go_to_match(bench, Direction::Forward),
        Action::PreviousMatch => search::go_to_match(bench, Direction::Backward),

        Action::Talk => talking::open_line(bench),
        Action::AskAgain => talking::ask_at_cursor(bench),
        _ if action == KEEP_NEW.action => asking::keep_new(bench),
        _ if action == KEEP_OLD.action => talking::keep_old(bench),

        Action::Add(kind) => step_forms::ask_for_step(bench, kind),
        Action::AddAny => step_forms::pick_kind(bench),
        Action::ScriptTool => scripting::script_this_tool(bench),
        Action::Delete => editing::delete_step(bench),
        Action::MoveUp => editing::move_step(bench, bench.cursor.saturating_sub(1)),
        Action::MoveDown => editing::move_step(bench, bench.cursor + 1),
        Action::Pin => editing::pin(bench),
        Action::Undo => editing::undo(bench),
        Action::Redo => editing::redo(bench),
        Action::Save => saving::save(bench, then(|_| {})),
        Action::Fork => opening::fork(bench),
        Action::NewCall => opening::new_call(bench),

        Action::Source => looking::toggle_source(bench),
        Action::NextFile => looking::turn_file(bench, 1),
        Action::PreviousFile => looking::turn_file(bench, -1),
        Action::Coverage => looking::toggle_coverage(bench),

        Action::Model => choosing::pick_model(bench),
        Action::Layout => choosing::pick_layout(bench),
        Action::Warm => choosing::toggle_warm(bench),

        Action::Open => opening::pick(bench),
        Action::Edit => {
            bench.effect = source::place_to_edit(bench).map(|(file, line)| Effect::Edit(file, line))
        }
        Action::EditCall => edit_call_file(bench),
        Action::CopyPane => copying::copy_pane(bench),
        Action::CopyPage => copying::copy_page(bench),
        Action::Rerun => playing::run_again(bench),
        Action::Trust => permission::ask(bench),

        // These are the shell's, the tour's and the modes'.
        Action::Commands
        | Action::Help
        | Action::Suspend
        | Action::Quit
        | Action::Autoplay
        | Action::Own(_) => {}
    }
}

fn choose(bench: &mut Workbench) {
    match bench.focus {
        Pane::Conversation => step_forms::ask_to_edit_step(bench),
        Pane::Fields => step_forms::ask_to_edit_field(bench),
        Pane::Source => cursor::go_to_next_render(bench),
        Pane::Rendered => bench.focus = Pane::Source,
        _ => bench.is_zoomed = !bench.is_zoomed,
    }
}

fn edit_call_file(bench: &mut Workbench) {
    match &bench.call.file {
        Some(file) if !bench.call.is_unsaved => {
            let line = bench
                .call
                .script
                .place_of(bench.cursor)
                .map(|place| place.line);
            bench.effect = Some(Effect::Edit(file.path.clone(), line));
        }
        _ => bench.say(format!("Save the call first, with {}.", Action::Save.key())),
    }
}
