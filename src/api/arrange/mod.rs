//! Lays a frame out as a request. This is the one place that knows what each layout does.
//!
//! The result is a [`Plan`], which names stretches of the history and does not copy them. A body is written by
//! expanding a plan, and `billing` weighs the same plan, in a time that does not grow with the call.

mod lanes;
mod names;
mod plan;
mod tools;
mod turn;

use std::sync::Arc;

use serde_json::Value;

use super::{Content, Dialect, Element, Layout, MarkerStyle, Request, Role, Vendor, chat};
use crate::call::{Frame, Timeline};
use crate::script::BlockName;
pub use lanes::Lane;
use lanes::Lanes;
pub use names::ToolNames;
pub use plan::{JOINT, Plan, Planned};
use tools::Tools;

/// What stands in for the user where nobody has spoken, or an API wants the first or the last word to be theirs.
const OPENING_WORDS: &str = "(call connected)";
const CLOSING_WORDS: &str = "(continue)";

/// Arranges the frames of one play, oldest first. Frames may be passed over.
pub struct Arranger {
    layout: Layout,
    dialect: Dialect,
    tools: Tools,
    lanes: Lanes,
    /// Kept so that an unchanged text is the same `Arc` in every plan, and is weighed once.
    wrapped_view: Option<(Arc<str>, Arc<str>)>,
    opening_words: Arc<str>,
    closing_words: Arc<str>,
}

impl Request {
    /// The request that would be sent after this step.
    pub fn after(timeline: &Timeline, step: usize, dialect: &Dialect, layout: Layout) -> Request {
        let mut arranger = Arranger::new(timeline, dialect, layout);
        let plan = arranger.plan(&timeline.frames[step]);
        arranger.expand(&plan)
    }
}

pub fn request_body(timeline: &Timeline, step: usize, dialect: &Dialect, layout: Layout) -> Value {
    dialect.body(&Request::after(timeline, step, dialect, layout))
}

impl Arranger {
    pub fn new(timeline: &Timeline, dialect: &Dialect, layout: Layout) -> Arranger {
        let names = Arc::new(ToolNames::of(&timeline.agent));
        Arranger {
            layout,
            dialect: dialect.clone(),
            tools: Tools::new(timeline.agent.clone(), names.clone()),
            lanes: Lanes::new(layout, timeline.today, dialect.clone(), names),
            wrapped_view: None,
            opening_words: OPENING_WORDS.into(),
            closing_words: CLOSING_WORDS.into(),
        }
    }

    pub fn plan(&mut self, frame: &Frame) -> Plan {
        let blocks: &[BlockName] = match self.layout {
            Layout::OnePrompt => &BlockName::ALL,
            _ => &BlockName::STATIC,
        };
        let head = self.head(frame, blocks);
        let turns_kept = self.lanes.follow(&frame.history);
        Plan {
            messages: self.messages(frame),
            turns_kept,
            ..head
        }
    }

    /// The definitions and the static blocks, with nothing after them.
    pub fn static_region(&mut self, frame: &Frame) -> Plan {
        self.head(frame, &BlockName::STATIC)
    }

    pub fn lane(&self, lane: Lane) -> &[Element] {
        self.lanes.elements(lane)
    }

    /// Why the layout has made no difference to any frame so far, if it has made none.
    pub fn why_layout_is_idle(&self) -> Option<&'static str> {
        match self.layout {
            Layout::OpenTools | Layout::OpenDefinitions if !self.tools.has_met_a_closed_one => {
                Some("no tool is ever closed")
            }
            Layout::OpenTools if !self.tools.has_cut_a_line => {
                Some("the agent writes its own tools block")
            }
            _ => None,
        }
    }

    /// The definitions, then these blocks as the system text.
    fn head(&mut self, frame: &Frame, blocks: &[BlockName]) -> Plan {
        let as_one_text = self.layout == Layout::OnePrompt || self.dialect.one_system_message;
        let mut system = Vec::new();
        for &block in blocks {
            let text = match (block, self.layout) {
                (BlockName::Tools, Layout::OpenTools) => self.tools.open_lines(frame),
                _ => frame.blocks[block].text.clone(),
            };
            if is_blank(&text) {
                // Providers refuse a text that is all white space.
            } else if as_one_text && !system.is_empty() {
                system.push(Planned::Joined { block, text });
            } else {
                system.push(Planned::Text {
                    block: Some(block),
                    role: Role::System,
                    opens: true,
                    text,
                });
            }
            // The knowledge page has a marker of its own, as it is long and outlasts the tools block.
            let is_last = Some(&block) == blocks.last();
            let wants_marker = is_last || (block == BlockName::Knowledge && !as_one_text);
            if wants_marker && self.dialect.marker.is_some() && !system.is_empty() {
                system.push(Planned::Marker);
            }
        }
        let tools = match self.layout {
            Layout::OpenDefinitions => self.tools.open_definitions(frame),
            _ => self.tools.all_definitions(),
        };
        Plan {
            tools,
            system,
            messages: Vec::new(),
            turns_kept: self.lane(Lane::Turns).len(),
        }
    }

    fn messages(&mut self, frame: &Frame) -> Vec<Planned> {
        let view = self.view(frame);
        let order = self.lanes.order(view);
        let mut messages = order.lasting;
        // OpenAI puts its own breakpoint on the newest input, and would not look for one anywhere else.
        if self.dialect.marker == Some(MarkerStyle::CacheControl) && !messages.is_empty() {
            messages.push(Planned::Marker);
        }
        for stretch in order.passing {
            let stretch = self.joined_to_users_text(stretch, &messages);
            messages.push(stretch);
        }

        let first_role = messages.iter().find_map(|stretch| self.roles(stretch));
        let needs_opening = match first_role.map(|(first, _)| first) {
            Some(Role::User) => false,
            Some(Role::Assistant) => !self.takes_any_order(),
            // With no turn before it, a view would be taken for more of the system text.
            Some(Role::System) | None => true,
        };
        if needs_opening {
            messages.insert(0, stand_in(&self.opening_words));
        }
        let last_role = messages
            .iter()
            .rev()
            .find_map(|stretch| self.roles(stretch));
        if !self.takes_any_order() && last_role.is_some_and(|(_, last)| last != Role::User) {
            messages.push(stand_in(&self.closing_words));
        }
        messages
    }

    /// Only OpenAI's own models take a system message among the turns, or a first or last turn that is not the user's.
    fn takes_any_order(&self) -> bool {
        self.dialect.api.vendor == Vendor::OpenAi && !self.dialect.one_system_message
    }

    /// The view as a message, in the layouts that keep it out of the system text.
    fn view(&mut self, frame: &Frame) -> Option<Planned> {
        let mut text = frame.blocks[BlockName::View].text.clone();
        if self.layout == Layout::OnePrompt || is_blank(&text) {
            return None;
        }
        let role = if self.takes_any_order() {
            Role::System
        } else {
            Role::User
        };
        if role == Role::User && self.layout == Layout::Pinecall {
            text = self.in_instructions_tag(text);
        }
        Some(Planned::Text {
            block: Some(BlockName::View),
            role,
            opens: true,
            text,
        })
    }

    fn in_instructions_tag(&mut self, view: Arc<str>) -> Arc<str> {
        self.wrapped_view.take_if(|(known, _)| *known != view);
        let (_, wrapped) = self.wrapped_view.get_or_insert_with(|| {
            let wrapped = format!("<instructions>\n{view}\n</instructions>");
            (view, wrapped.into())
        });
        wrapped.clone()
    }

    /// Some chat templates refuse two user's messages in a row, so there the view is a part of the caller's.
    fn joined_to_users_text(&self, mut stretch: Planned, before: &[Planned]) -> Planned {
        let last_element = before.iter().rev().find_map(|stretch| match stretch {
            Planned::History(lane, range) => self.lane(*lane)[range.clone()].last(),
            _ => None,
        });
        let follows_users_text = last_element.is_some_and(|last| {
            matches!(last.content, Content::Text { .. }) && last.content.role() == Role::User
        });
        let must_alternate = self.dialect.one_system_message && *self.dialect.api == chat::API;
        if let Planned::Text { opens, .. } = &mut stretch {
            *opens = !(must_alternate && follows_users_text);
        }
        stretch
    }

    /// Who has the first word in a stretch, and who the last.
    fn roles(&self, stretch: &Planned) -> Option<(Role, Role)> {
        match stretch {
            Planned::Text { role, .. } => Some((*role, *role)),
            Planned::History(lane, range) => {
                let elements = &self.lane(*lane)[range.clone()];
                let (first, last) = (elements.first()?, elements.last()?);
                Some((first.content.role(), last.content.role()))
            }
            Planned::Joined { .. } | Planned::Marker => None,
        }
    }
}

fn stand_in(words: &Arc<str>) -> Planned {
    Planned::Text {
        block: None,
        role: Role::User,
        opens: true,
        text: words.clone(),
    }
}

fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}
