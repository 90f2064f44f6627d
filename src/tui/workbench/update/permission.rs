//! The two questions before code runs with the user's rights: once for a project, and each time
//! that a `confirm` tool would run again.

use super::playing;
use crate::base::words;
use crate::files::trust::{self, Permission};
use crate::tui::dialogs::{Dialog, Question, then};
use crate::tui::workbench::state::Workbench;

/// The worker will not load the agent until the user has answered.
pub fn wait_for_it(bench: &mut Workbench) {
    let was_waiting = bench.playback.needs_permission;
    bench.playback.wait_for_permission();
    if !was_waiting && !bench.is_typing() {
        ask(bench);
    }
}

pub fn ask(bench: &mut Workbench) {
    let Some(agent) = bench.agent.as_ref().filter(|agent| !agent.is_sandboxed()) else {
        return;
    };
    let nothing_yet = match bench.permission {
        Permission::NotAsked => "\n\nNone of it has run yet, and with Esc none will.",
        _ => "",
    };
    let network = if bench.hosts.network {
        "with the network, as --network says"
    } else {
        "with no network"
    };
    let (with_yes, with_no) = match agent.app {
        Some(_) => (
            format!("starts the app and runs its tools, again at each save, {network}."),
            "starts the app, and runs no tool's body.",
        ),
        None => (
            format!(
                "loads the agent, and runs its hooks and tools when a call opens or its code changes, {network}. \
                 A tool marked confirm runs only where its step says so."
            ),
            "loads the agent and renders its view, which runs the top-level code of its files, but no hook and no tool.",
        ),
    };
    let text = format!(
        "The code in {} runs with your rights, and may read and write your files.\n\n\
         y {with_yes}\n\n\
         w does so with the network and your real keys, so its tools act on real systems.\n\n\
         n {with_no}{nothing_yet}",
        words::shown_path(&agent.root)
    );
    let question = Question::new("Run this project's code?", text)
        .choice('y', "run it", then(|bench| answer(bench, Permission::Run)))
        .choice(
            'w',
            "with the network",
            then(|bench| answer(bench, Permission::RunWithNetwork)),
        )
        .choice(
            'n',
            "only render",
            then(|bench| answer(bench, Permission::OnlyRender)),
        );
    bench.dialog = Some(Dialog::Question(question));
}

fn answer(bench: &mut Workbench, permission: Permission) {
    bench.permission = permission;
    bench.playback.needs_permission = false;
    if let Some(agent) = bench.agent.take() {
        bench.take_up(agent);
    }
    // First, as it stops a play that is running tools.
    playing::play(bench);
    if let Some(agent) = &bench.agent
        && let Err(problem) = trust::keep_answer(&agent.root, permission)
    {
        bench.complain(problem);
    }
}

/// Asks once about the `confirm` tools that are held. After a no, `r` asks again.
pub fn ask_about_held_tools(bench: &mut Workbench) {
    let playback = &bench.playback;
    if playback.has_asked_to_confirm
        || playback.is_busy()
        || bench.is_typing()
        || bench.failure().is_some()
    {
        return;
    }
    let Some(scene) = bench.scene().filter(|scene| !scene.held.is_empty()) else {
        return;
    };
    let mut tools = Vec::new();
    for index in &scene.held {
        if let Some(step) = scene.timeline.script.step(*index) {
            tools.push(format!("`{}` (step {index})", step.action.gist()));
        }
    }
    let text = format!(
        "{} may have run for real before, since you opened cutline or earlier. \
         It is marked confirm, so running it again may book, charge or send a second time.",
        words::clip(&tools.join(", "), 300)
    );
    let run_again = then(|bench: &mut Workbench| {
        bench.playback.confirmations += 1;
        playing::play(bench);
    });
    let question = Question::new("Run a confirm tool again?", text)
        .choice('y', "run it again", run_again)
        .choice('n', "hold it", then(|_| {}));
    bench.dialog = Some(Dialog::Question(question));
    bench.playback.has_asked_to_confirm = true;
}
