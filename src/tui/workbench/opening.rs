//! Opening agents and calls, saving, and asking before anything could be lost or run.

use std::path::PathBuf;

use super::Workbench;
use super::dialogs::{Dialog, Field, Form, Intent, Purpose, Question, Reply};
use super::draft::Draft;
use crate::base::words;
use crate::files::agent::AgentFile;
use crate::files::project::{self, CallRef};
use crate::files::trust;
use crate::script::Script;
use crate::tui::keymap::Action;
use crate::tui::shell::Effect;

impl Workbench {
    pub(super) fn open_agent(&mut self, agent: AgentFile, call: Option<CallRef>) {
        let answer = if agent.is_sandboxed() {
            Some(true)
        } else {
            trust::answer_for(&agent.root)
        };
        let call = call.or_else(|| {
            Some(CallRef {
                path: project::call_files(&agent).into_iter().next()?,
                case: 0,
            })
        });
        (self.agent, self.is_trusted) = (Some(agent), answer == Some(true));
        self.seen.start_over();
        self.open_draft(Draft::open(call), 0);
        if answer.is_none() && self.options.run_code {
            self.ask_for_trust();
        }
    }

    fn open_draft(&mut self, draft: Draft, cursor: usize) {
        self.draft = draft;
        self.replay.start_over();
        self.go_to(cursor);
        self.play();
    }

    pub(super) fn ask_for_trust(&mut self) {
        let Some(agent) = self.agent.as_ref().filter(|agent| !agent.is_sandboxed()) else {
            return self
                .say("This agent runs in a sandbox, so its tools can change nothing outside it.");
        };
        let text = format!(
            "The hooks and tools in {} run with your rights, and may write to real systems.\n\n\
             If you allow it, they run when a call opens and when its code or its steps change. Saving a view never runs them, \
             and a tool marked confirm runs only where its step says so.",
            words::shown_path(&agent.root)
        );
        let replies = vec![
            ('y', "run them", Reply::Trust(true)),
            ('n', "only render", Reply::Trust(false)),
        ];
        self.dialog = Some(Dialog::Question(Question {
            title: "Run this project's code?",
            text,
            replies,
        }));
    }

    /// Does something that closes the open call, asking first if it has unsaved steps.
    pub(super) fn leave_call(&mut self, intent: Intent) -> Option<Effect> {
        if !self.draft.is_unsaved {
            return self.carry_out(intent);
        }
        let text = format!("“{}” has changes that are not saved.", self.draft.name());
        let replies = vec![
            ('s', "save", Reply::Save(intent.clone())),
            ('d', "discard", Reply::Discard(intent)),
        ];
        self.dialog = Some(Dialog::Question(Question {
            title: "Save the call?",
            text,
            replies,
        }));
        None
    }

    fn carry_out(&mut self, intent: Intent) -> Option<Effect> {
        match intent {
            Intent::Quit => {
                self.draft = Draft::default();
                return Some(Effect::Quit);
            }
            Intent::OpenAgent(agent) => self.open_agent(agent, None),
            Intent::OpenCall(call) => self.open_draft(Draft::open(call), 0),
            Intent::Fork => {
                let script = &self.draft.script;
                let fork = Script {
                    steps: script.steps[..self.cursor].to_vec(),
                    ..Script::clone(script)
                };
                self.open_draft(Draft::unnamed(fork), self.cursor);
                self.say(format!(
                    "Forked at step {}. {} saves it under a new name.",
                    self.cursor,
                    Action::Save.key()
                ));
            }
        }
        None
    }

    pub(super) fn take_reply(&mut self, reply: Reply) -> Option<Effect> {
        match reply {
            Reply::Save(then) => return self.save(Some(then)),
            Reply::Discard(then) => return self.carry_out(then),
            Reply::Overwrite(then) => return self.write(self.draft.own_file()?.to_owned(), then),
            Reply::SaveAs(then) => self.ask_for_a_name(then),
            Reply::TakeTheirs => {
                self.draft.take_from_disk(self.cursor);
                self.go_to(self.cursor);
                self.play();
            }
            Reply::Trust(answer) => {
                self.is_trusted = answer;
                if let Err(problem) = trust::keep_answer(&self.agent.as_ref()?.root, answer) {
                    self.complain(problem);
                }
                self.play();
            }
        }
        None
    }

    pub(super) fn save(&mut self, then: Option<Intent>) -> Option<Effect> {
        match self.draft.own_file().map(PathBuf::from) {
            None => self.ask_for_a_name(then),
            Some(path) if self.draft.changed_on_disk() => {
                let text = format!(
                    "{} has changed on disk since it was opened here.",
                    words::shown_path(&path)
                );
                let replies = vec![
                    ('a', "save as another", Reply::SaveAs(then.clone())),
                    ('o', "overwrite", Reply::Overwrite(then)),
                    ('r', "reload it", Reply::TakeTheirs),
                ];
                self.dialog = Some(Dialog::Question(Question {
                    title: "Overwrite the file?",
                    text,
                    replies,
                }));
            }
            Some(path) => return self.write(path, then),
        }
        None
    }

    fn ask_for_a_name(&mut self, then: Option<Intent>) {
        let field = Field::text(
            "name",
            "it goes in the agent's calls folder, unless it is a path",
        )
        .required();
        self.dialog = Some(Dialog::Form(Form::new(
            "Save the call as",
            Purpose::SaveAs(then),
            vec![field],
        )));
    }

    pub(super) fn path_for(&self, name: &str) -> Result<PathBuf, String> {
        let calls = self
            .agent
            .as_ref()
            .ok_or("no agent is open")?
            .folder()
            .join("calls");
        let path = calls.join(format!(
            "{}.json",
            name.strip_suffix(".json").unwrap_or(name)
        ));
        if path.symlink_metadata().is_ok() {
            Err(format!("{} exists already", words::shown_path(&path)))
        } else {
            Ok(path)
        }
    }

    pub(super) fn write(&mut self, path: PathBuf, then: Option<Intent>) -> Option<Effect> {
        let shown = words::shown_path(&path);
        if let Err(problem) = self.draft.save_to(path) {
            let text = format!("{problem}\n\nYour steps are still here.");
            let replies = vec![('a', "save somewhere else", Reply::SaveAs(then))];
            self.dialog = Some(Dialog::Question(Question {
                title: "Not saved",
                text,
                replies,
            }));
            return None;
        }
        self.say(format!("Saved {shown}"));
        self.play();
        self.carry_out(then?)
    }
}
