//! Turns a timeline's frames into requests, in one layout and for one model.

mod history;
mod tools;

use std::collections::HashMap;
use std::sync::Arc;

use super::meter::{Meter, Settings};
use super::model::{Api, CacheKind};
use super::piece::{Piece, Role, Section};
use super::request::{Request, Strip};
use super::{Layout, Part};
use crate::call::{Frame, Timeline};
use crate::script::BlockName;
use history::History;
use tools::Tools;

/// What stands in for the user where nobody has spoken, or an API wants the first or the last word to be theirs.
const OPENING_WORDS: &str = "(call connected)";
const CLOSING_WORDS: &str = "(continue)";

pub struct Arranger<'a> {
    pub meter: Meter<'a>,
    timeline: &'a Timeline,
    layout: Layout,
    history: History,
    ranges: Vec<std::ops::Range<usize>>,
    tools: Tools<'a>,
    /// Each is weighed once, however many requests hold it.
    strips: HashMap<Key, Arc<Strip>>,
}

/// A text is known by its address, which holds while the timeline and `tools` keep it alive.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Block { name: BlockName, text: *const u8 },
    Joined { name: BlockName, text: *const u8 },
    Joint { name: BlockName, after: *const u8 },
    Preamble { has_tools: bool },
    Interlude { has_tools: bool, has_system: bool },
    StandIn(&'static str),
}

impl<'a> Arranger<'a> {
    /// Ready to arrange the frames up to `last`.
    pub fn new(timeline: &'a Timeline, last: usize, layout: Layout, mut meter: Meter<'a>) -> Self {
        let (items, ranges) = timeline.all_items();
        let items = &items[..ranges[last].end];
        let history = History::new(items, layout, timeline.today, &mut meter);
        Arranger {
            meter,
            timeline,
            layout,
            history,
            ranges,
            tools: Tools::of(&timeline.agent),
            strips: HashMap::new(),
        }
    }

    /// The definitions and the static blocks, with nothing after them.
    pub fn static_region(&mut self, index: usize) -> Request {
        self.head(&self.timeline.frames[index], &BlockName::STATIC)
    }

    pub fn request(&mut self, index: usize) -> Request {
        let frame = &self.timeline.frames[index];
        let model = self.meter.model;
        let one_prompt = self.layout == Layout::OnePrompt;
        let mut request = self.head(
            frame,
            if one_prompt {
                &BlockName::ALL
            } else {
                &BlockName::STATIC
            },
        );
        let system_start = request.start_of(Section::System);
        let (has_tools, has_system) = (system_start > 0, system_start < request.len());
        let settings = Settings {
            has_tools,
            has_system,
            ..Settings::default()
        };
        request.push(self.strip(
            Key::Interlude {
                has_tools,
                has_system,
            },
            |meter| meter.interlude(&settings),
        ));

        let view = (!one_prompt).then(|| self.view(frame)).flatten();
        let plan = self.history.plan(self.ranges[index].clone(), view);
        let wants_user = model.api != Api::OpenAi;
        let first_role = plan.first_role();
        // With no turn before it, a view would be taken for more of the system text.
        if first_role != Some(Role::User) && (wants_user || first_role != Some(Role::Assistant)) {
            request.push(self.stand_in(OPENING_WORDS));
        }
        let messages_start = request.len();
        plan.lasting
            .iter()
            .for_each(|(strip, range)| request.push_range(strip, range.clone()));
        // OpenAI puts its own breakpoint on the newest input, and would not look for one anywhere else.
        if model.cache == CacheKind::Markers && request.len() > messages_start {
            request.mark(false);
        }
        plan.passing
            .iter()
            .for_each(|(strip, range)| request.push_range(strip, range.clone()));
        if wants_user && request.last_input(request.len()) != Some(request.len()) {
            request.push(self.stand_in(CLOSING_WORDS));
        }
        request.reply_tokens = model.framing.reply;
        request
    }

    /// The definitions, then these blocks as the system text.
    fn head(&mut self, frame: &'a Frame, names: &[BlockName]) -> Request {
        let open = (self.layout == Layout::OpenDefinitions).then_some(&*frame.open_tools);
        let definitions = self.tools.definitions(open, &mut self.meter);
        let has_tools = !definitions.pieces().is_empty();
        let mut request = Request::default();
        let settings = Settings {
            has_tools,
            ..Settings::default()
        };
        request.push(self.strip(Key::Preamble { has_tools }, |meter| {
            meter.preamble(&settings)
        }));
        request.push(&definitions);

        let takes_markers = self.meter.model.takes_markers();
        let one_prompt = self.layout == Layout::OnePrompt;
        let mut previous: Option<Arc<str>> = None;
        for &name in names {
            let text = match (name, self.layout) {
                (BlockName::Tools, Layout::OpenTools) => self.tools.open_lines(frame),
                _ => frame.blocks[name].text.clone(),
            };
            if !is_blank(&text) {
                self.push_block(
                    &mut request,
                    name,
                    &text,
                    previous.as_deref().filter(|_| one_prompt),
                );
                previous = Some(text);
            }
            let ends_stretch =
                Some(&name) == names.last() || (name == BlockName::Knowledge && !one_prompt);
            if takes_markers && ends_stretch && previous.is_some() {
                request.mark(false);
            }
        }
        request
    }

    fn push_block(
        &mut self,
        request: &mut Request,
        name: BlockName,
        text: &Arc<str>,
        joined_to: Option<&str>,
    ) {
        let part = Part::Block(name);
        let Some(before) = joined_to else {
            let weigh = |meter: &mut Meter| {
                Some(meter.text(Role::System, true, text.clone(), part, Section::System))
            };
            return request.push(self.strip(
                Key::Block {
                    name,
                    text: text.as_ptr(),
                },
                weigh,
            ));
        };
        request.push(self.strip(
            Key::Joint {
                name,
                after: before.as_ptr(),
            },
            |meter| Some(meter.joint(before, part)),
        ));
        let weigh = |meter: &mut Meter| Some(meter.continuation(text.clone(), part));
        request.push(self.strip(
            Key::Joined {
                name,
                text: text.as_ptr(),
            },
            weigh,
        ));
    }

    /// The view as a message. Only OpenAI's API takes a system message among the turns on every model.
    fn view(&mut self, frame: &Frame) -> Option<Arc<Strip>> {
        let name = BlockName::View;
        let text = Some(&frame.blocks[name].text).filter(|text| !is_blank(text))?;
        let layout = self.layout;
        let weigh = |meter: &mut Meter| {
            let (role, text) = match (meter.model.api, layout) {
                (Api::OpenAi, _) => (Role::System, text.clone()),
                (_, Layout::Pinecall) => (
                    Role::User,
                    format!("<instructions>\n{text}\n</instructions>").into(),
                ),
                _ => (Role::User, text.clone()),
            };
            Some(meter.text(role, true, text, Part::Block(name), Section::Messages))
        };
        Some(
            self.strip(
                Key::Block {
                    name,
                    text: text.as_ptr(),
                },
                weigh,
            )
            .clone(),
        )
    }

    fn stand_in(&mut self, words: &'static str) -> &Arc<Strip> {
        let weigh = |meter: &mut Meter| {
            Some(meter.text(
                Role::User,
                true,
                words.into(),
                Part::History,
                Section::Messages,
            ))
        };
        self.strip(Key::StandIn(words), weigh)
    }

    fn strip(&mut self, key: Key, weigh: impl FnOnce(&mut Meter) -> Option<Piece>) -> &Arc<Strip> {
        self.strips
            .entry(key)
            .or_insert_with(|| Strip::of(weigh(&mut self.meter).into_iter().collect()))
    }
}

/// Providers refuse a text that is all white space.
fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}
