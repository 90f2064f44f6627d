//! What each picker lists, and what choosing does.

use serde_json::json;
use strum::VariantArray;

use super::picker::{Entry, Picker};
use super::steps::meaning;
use super::{Dialog, Intent};
use crate::base::words;
use crate::billing::{Catalog, Layout};
use crate::files::call_file::spaced;
use crate::files::project;
use crate::script::{Action, Channel, Kind, Medium};
use crate::tui::shell::Effect;
use crate::tui::workbench::Workbench;

#[derive(Clone)]
pub enum Choice {
    Leave(Intent),
    Kind(Kind),
    /// The start of a step, which a form completes.
    Step(Kind, serde_json::Value),
    Channel(Channel, Medium),
    Model(String),
    Layout(Layout),
}

fn entry(label: impl ToString, detail: impl ToString, choice: Choice) -> Entry {
    Entry {
        label: label.to_string(),
        detail: detail.to_string(),
        choice,
    }
}

impl Workbench {
    fn pick(&mut self, title: &str, entries: Vec<Entry>, selected: Option<usize>) {
        self.dialog = Some(Dialog::Picker(Picker::new(
            title,
            entries,
            selected.unwrap_or(0),
        )));
    }

    pub(in crate::tui::workbench) fn pick_what_to_open(&mut self) {
        let calls = self.agent.as_ref().map(project::calls).unwrap_or_default();
        let selected = calls
            .iter()
            .position(|(call, _)| Some(call) == self.draft.call.as_ref());
        let calls = calls.into_iter().map(|(call, script)| {
            let detail = match &script {
                Ok(script) if script.origin.golden.is_some() => {
                    format!("golden · {}", words::counted(script.steps.len(), "step"))
                }
                Ok(script) => format!("call · {}", words::counted(script.steps.len(), "step")),
                Err(problem) => format!("✗ {}", problem.message),
            };
            entry(
                call.name(script.as_ref().ok()),
                detail,
                Choice::Leave(Intent::OpenCall(Some(call))),
            )
        });
        let new = self.agent.iter().map(|_| {
            entry(
                "new call",
                "an empty call",
                Choice::Leave(Intent::OpenCall(None)),
            )
        });
        let others = self
            .agents
            .iter()
            .filter(|agent| Some(*agent) != self.agent.as_ref())
            .map(|agent| {
                let language: &str = agent.language.into();
                entry(
                    &agent.slug,
                    format!("agent · {language} · {}", agent.shown()),
                    Choice::Leave(Intent::OpenAgent(agent.clone())),
                )
            });
        let title = if self.agent.is_some() {
            "Open a call or an agent"
        } else {
            "Open an agent"
        };
        self.pick(title, calls.chain(new).chain(others).collect(), selected);
    }

    pub(in crate::tui::workbench) fn pick_kind(&mut self) {
        let entries = Kind::VARIANTS[1..]
            .iter()
            .map(|kind| entry(kind, meaning(*kind), Choice::Kind(*kind)));
        self.pick(
            &format!("Add a step after step {}", self.cursor),
            entries.collect(),
            None,
        );
    }

    pub(super) fn pick_tool(&mut self) {
        let Some(scene) = self.scene() else {
            return self.complain("the agent has not loaded, so its tools are not known");
        };
        let open = &scene.timeline.frames[self.step()].open_tools;
        let tools = scene
            .timeline
            .agent
            .tools
            .iter()
            .filter(|tool| open.contains(&tool.name));
        let entries: Vec<_> = tools
            .map(|tool| {
                entry(
                    &tool.name,
                    &tool.description,
                    Choice::Step(Kind::Tool, json!({"tool": tool.name})),
                )
            })
            .collect();
        if entries.is_empty() {
            return self.say("No tool is open at this step.");
        }
        self.pick("Call an open tool", entries, None);
    }

    pub(super) fn pick_field(&mut self) {
        let Some(scene) = self.scene() else {
            return self.complain("the agent has not loaded, so its fields are not known");
        };
        let is_derived = |name: &str| {
            scene
                .timeline
                .agent
                .fields
                .iter()
                .any(|field| field.name == name && field.derived)
        };
        let fields = scene.timeline.frames[self.step()]
            .state
            .fields()
            .filter(|(name, _)| !is_derived(name));
        let entries: Vec<_> = fields
            .map(|(name, value)| {
                entry(
                    name,
                    spaced(value),
                    Choice::Step(Kind::Set, json!({"set": {name: value}})),
                )
            })
            .collect();
        if entries.is_empty() {
            return self.say("This agent has no state field.");
        }
        self.pick("Set a field", entries, None);
    }

    pub(super) fn pick_channel(&mut self) {
        let now = self
            .scene()
            .map(|scene| scene.timeline.frames[self.step()].clone())
            .map(|frame| (frame.channel, frame.medium));
        let others = Channel::EVERY
            .into_iter()
            .filter(|(channel, medium, _)| Some((*channel, *medium)) != now);
        let entries = others.map(|(channel, medium, name)| {
            entry(
                name,
                format!("{channel}/{medium}"),
                Choice::Channel(channel, medium),
            )
        });
        self.pick("Move the call to", entries.collect(), None);
    }

    pub(in crate::tui::workbench) fn pick_model(&mut self) {
        let catalog = match Catalog::new(&self.replay.config) {
            Ok(catalog) => catalog,
            Err(problem) => return self.complain(problem),
        };
        let now = self
            .scene()
            .and_then(|scene| Some(scene.ledger.as_ref()?.model.name.clone()));
        let entries = catalog.models().iter().map(|model| {
            entry(
                &model.name,
                format!("{} · {}", model.summary(), model.price_date),
                Choice::Model(model.name.clone()),
            )
        });
        self.pick(
            "Model",
            entries.collect(),
            catalog
                .models()
                .iter()
                .position(|model| Some(&model.name) == now.as_ref()),
        );
    }

    pub(in crate::tui::workbench) fn pick_layout(&mut self) {
        let now = self
            .scene()
            .and_then(|scene| Some(scene.ledger.as_ref()?.layout));
        let entries =
            Layout::ALL.map(|layout| entry(layout, layout.about(), Choice::Layout(layout)));
        self.pick(
            "Layout",
            entries.into(),
            Layout::ALL.iter().position(|layout| Some(*layout) == now),
        );
    }

    pub(super) fn take_choice(&mut self, choice: Choice) -> Option<Effect> {
        match choice {
            Choice::Leave(intent) => return self.leave_call(intent),
            Choice::Kind(kind) => self.ask_for_step(kind),
            Choice::Step(kind, start) => self.open_step_form(kind, &start, false),
            Choice::Channel(channel, medium) => {
                let medium =
                    Some(medium).filter(|medium| *medium != channel.medium_or_default(None));
                self.add_step(Action::Channel { channel, medium }.into());
            }
            Choice::Model(name) => {
                self.wishes.model = Some(name);
                self.play();
            }
            Choice::Layout(layout) => {
                self.wishes.layout = Some(layout);
                self.play();
            }
        }
        None
    }
}
