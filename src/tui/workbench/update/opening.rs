//! Opens agents and calls, and quits.

use super::{cursor, drafts, playing, saving};
use crate::base::{Problem, words};
use crate::files::agent::AgentFile;
use crate::files::call_file::CallFile;
use crate::files::project::{self, CallRef};
use crate::files::trust::{self, Permission};
use crate::script::{Action, Kind, Script};
use crate::tui::dialogs::{Contents, Dialog, Picker, PickerEntry, Sequel, then};
use crate::tui::keymap::KeyAction;
use crate::tui::shell::{Effect, Task};
use crate::tui::workbench::state::{Drawn, OpenCall, Workbench};

const CALLS_AND_AGENTS: &str = "Open a call or an agent";

/// Without a call, the agent's first one opens.
pub fn open_agent(bench: &mut Workbench, agent: AgentFile, call: Option<CallRef>) {
    let call = call.or_else(|| {
        let path = project::call_files(&agent).into_iter().next()?;
        Some(CallRef { path, case: 0 })
    });
    // Where the answers cannot be read, the user is asked.
    bench.permission = trust::answer_for(&agent.root).unwrap_or(Permission::NotAsked);
    // Its settings may have changed since the agents were listed.
    bench.take_up(agent);
    bench.drawn = Drawn::default();
    bench.source.path = None;
    open_call(bench, OpenCall::open(call), 0);
    drafts::offer(bench);
}

pub fn open_call(bench: &mut Workbench, call: OpenCall, cursor: usize) {
    bench.call = call;
    bench.talk.asking = None;
    bench.talk.trouble = None;
    bench.playback.start_over();
    cursor::go_to(bench, cursor);
    playing::play(bench);
}

pub fn new_call(bench: &mut Workbench) {
    saving::leave_call(
        bench,
        then(|bench| open_call(bench, OpenCall::default(), 0)),
    );
}

pub fn fork(bench: &mut Workbench) {
    let fork_here = |bench: &mut Workbench| {
        let at = bench.cursor;
        let mut fork = bench.call.script.derived();
        fork.steps.truncate(at);
        open_call(bench, OpenCall::unnamed(fork), at);
        bench.say(format!(
            "Forked at step {at}. {} saves it under a new name.",
            KeyAction::Save.key()
        ));
    };
    saving::leave_call(bench, then(fork_here));
}

pub fn quit(bench: &mut Workbench) {
    // A second Ctrl-C does not wait for an answer. The steps are still kept, in the user's own folder.
    if saving::is_asking_before_leaving(bench) {
        bench.effect = Some(Effect::Quit);
        return;
    }
    let leave = |bench: &mut Workbench| bench.effect = Some(Effect::Quit);
    saving::leave_call(bench, then(leave));
}

/// Lists the agent's calls, then the other agents. There may be thousands of imported calls, so they are read meanwhile.
pub fn pick(bench: &mut Workbench) {
    let mut entries = Vec::new();
    let mut open_one = None;
    let mut unread = Vec::new();
    let mut add = |call: CallRef, script: Option<&Result<Script, Problem>>| {
        if Some(&call) == bench.call.file.as_ref() {
            open_one = Some(entries.len());
        }
        let name = call.name(script.and_then(|script| script.as_ref().ok()));
        let (detail, contents) =
            script.map_or_else(|| ("imported".to_owned(), Contents::default()), describe);
        let open =
            move |bench: &mut Workbench| open_call(bench, OpenCall::open(Some(call.clone())), 0);
        let mut entry = PickerEntry::new(name, detail, after_leaving(then(open)));
        entry.contents = contents;
        entries.push(entry);
        entries.len() - 1
    };
    for path in bench.agent.iter().flat_map(project::call_files) {
        if project::is_among_imported(&path) {
            unread.push((
                add(
                    CallRef {
                        path: path.clone(),
                        case: 0,
                    },
                    None,
                ),
                path,
            ));
            continue;
        }
        for (call, script) in project::cases_in(path) {
            add(call, Some(&script));
        }
    }
    bench.listing = (!unread.is_empty()).then(|| {
        Task::start(&bench.waker, move |cancel| {
            let unread = unread.into_iter().take_while(|_| !cancel.is_set());
            let read = unread.map(|(row, path)| {
                let (detail, contents) = describe(&CallFile::case(&path, 0));
                (row, detail, contents)
            });
            Ok(read.collect())
        })
    });
    if bench.agent.is_some() {
        entries.push(PickerEntry::new(
            "new call",
            "an empty call",
            then(new_call),
        ));
    }
    for agent in bench.agents.clone() {
        if bench
            .agent
            .as_ref()
            .is_some_and(|open| open.file == agent.file)
        {
            continue;
        }
        let language: &str = agent.language.into();
        let detail = format!("agent · {language} · {}", agent.shown());
        let slug = agent.slug.clone();
        let open = move |bench: &mut Workbench| open_agent(bench, agent.clone(), None);
        entries.push(PickerEntry::new(slug, detail, after_leaving(then(open))));
    }
    let title = if bench.agent.is_some() {
        CALLS_AND_AGENTS
    } else {
        "Open an agent"
    };
    bench.dialog = Some(Dialog::Picker(
        Picker::new(title, entries).starting_at(open_one),
    ));
}

fn after_leaving(next: Sequel<Workbench>) -> Sequel<Workbench> {
    then(move |bench| saving::leave_call(bench, next.clone()))
}

/// Fills in the imported calls once they have been read, and stops reading them when the picker has closed.
pub fn show_imported_calls(bench: &mut Workbench) {
    let picker = match &mut bench.dialog {
        Some(Dialog::Picker(picker)) if picker.title == CALLS_AND_AGENTS => picker,
        _ => {
            bench.listing = None;
            return;
        }
    };
    let Some(read) = bench.listing.as_ref().and_then(Task::take_result) else {
        return;
    };
    bench.listing = None;
    for (row, detail, contents) in read.unwrap_or_default() {
        (picker.entries[row].detail, picker.entries[row].contents) = (detail, contents);
    }
    picker.match_again();
}

/// What a row says of a call, and its turns and tools, which typing finds it by.
fn describe(script: &Result<Script, Problem>) -> (String, Contents) {
    let script = match script {
        Ok(script) => script,
        Err(problem) => return (format!("✗ {}", problem.message), Contents::default()),
    };
    let kind = match script {
        _ if script.is_golden() => "golden",
        _ if script.is_imported() => "imported",
        _ => "call",
    };
    let actions = script.steps.iter().map(|step| &step.action);
    let turns =
        actions.filter(|action| action.kind() == Kind::Caller || action.kind().is_the_models());
    let detail = format!("{kind} · {}", words::counted(script.steps.len(), "step"));
    (detail, Contents::of(turns.map(Action::gist)))
}
