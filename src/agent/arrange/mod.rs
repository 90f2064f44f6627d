//! Lays a frame out as a request. This is the one place that knows what each layout does.
//!
//! The request names stretches of the history and does not copy them, so the time that it takes does not grow with the call.

mod lanes;
mod names;
mod tools;
mod turn;

use std::collections::HashMap;
use std::sync::Arc;

use crate::api::{
    Content, Dialect, Marker, MarkerStyle, Request, Role, Settings, Vendor, chat, responses,
};
use crate::script::BlockName;
use crate::timeline::{ElementList, Frame, Layout, Part, SharedRequest, Stretch, Timeline};
use lanes::Lanes;
pub use names::ToolNames;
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
    /// Kept so that an unchanged text is the same list in every request, and is weighed once. The key has the text's
    /// address, as hashing a long page at every step would be slow.
    texts: HashMap<(usize, Role, bool), Arc<ElementList>>,
    wrapped_view: Option<(Arc<str>, Arc<str>)>,
    opening_words: Arc<str>,
    closing_words: Arc<str>,
}

/// The request that would be sent after this step.
pub fn request_after(
    timeline: &Timeline,
    step: usize,
    dialect: &Dialect,
    layout: Layout,
) -> Request {
    let mut arranger = Arranger::new(timeline, dialect, layout);
    arranger.request(&timeline.frames[step]).to_request()
}

impl Arranger {
    pub fn new(timeline: &Timeline, dialect: &Dialect, layout: Layout) -> Arranger {
        let names = Arc::new(ToolNames::of(&timeline.agent));
        Arranger {
            layout,
            dialect: dialect.clone(),
            tools: Tools::new(timeline.agent.clone(), names.clone()),
            lanes: Lanes::new(layout, timeline.today, dialect.clone(), names),
            texts: HashMap::new(),
            wrapped_view: None,
            opening_words: OPENING_WORDS.into(),
            closing_words: CLOSING_WORDS.into(),
        }
    }

    pub fn request(&mut self, frame: &Frame) -> SharedRequest {
        let blocks: &[BlockName] = match self.layout {
            Layout::OnePrompt => &BlockName::ALL,
            _ => &BlockName::STATIC,
        };
        let head = self.head(frame, blocks);
        self.lanes.follow(&frame.history);
        SharedRequest {
            messages: self.messages(frame),
            ..head
        }
    }

    /// The definitions and the static blocks, with nothing after them.
    pub fn static_region(&mut self, frame: &Frame) -> SharedRequest {
        self.head(frame, &BlockName::STATIC)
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
    fn head(&mut self, frame: &Frame, blocks: &[BlockName]) -> SharedRequest {
        let as_one_text = self.layout == Layout::OnePrompt || self.dialect.one_system_message;
        let mut system = Vec::new();
        for &block in blocks {
            let text = match (block, self.layout) {
                (BlockName::Tools, Layout::OpenTools) => self.tools.open_lines(frame),
                _ => frame.blocks[block].text.clone(),
            };
            // Providers refuse a text that is all white space.
            if !is_blank(&text) {
                system.push(Stretch {
                    is_joined: as_one_text && !system.is_empty(),
                    ..self.text(Part::Block(block), Role::System, true, text)
                });
            }
            // The knowledge page has a marker of its own, as it is long and outlasts the tools block.
            let is_last = Some(&block) == blocks.last();
            if is_last || (block == BlockName::Knowledge && !as_one_text) {
                self.mark_end(&mut system);
            }
        }
        let tools = match self.layout {
            Layout::OpenDefinitions => self.tools.open_definitions(frame),
            _ => self.tools.all_definitions(),
        };
        let has_tools = !tools.elements.is_empty();
        SharedRequest {
            tools: Vec::from_iter(has_tools.then(|| Stretch::of(Part::Definitions, &tools))),
            system,
            messages: Vec::new(),
            settings: Settings {
                responses_api: *self.dialect.api == responses::API,
                ..Settings::default()
            },
        }
    }

    fn messages(&mut self, frame: &Frame) -> Vec<Stretch> {
        let view = self.view(frame);
        let order = self.lanes.order(view);
        let mut messages = order.lasting;
        // OpenAI puts its own breakpoint on the newest input, and would not look for one anywhere else.
        if self.dialect.marker == Some(MarkerStyle::CacheControl) {
            self.mark_end(&mut messages);
        }
        for stretch in order.passing {
            let stretch = self.joined_to_users_text(stretch, &messages);
            messages.push(stretch);
        }

        let first = messages.iter().flat_map(Stretch::elements).next();
        let needs_opening = match first.map(|first| first.content.role()) {
            Some(Role::User) => false,
            Some(Role::Assistant) => !self.takes_any_order(),
            // With no turn before it, a view would be taken for more of the system text.
            Some(Role::System) | None => true,
        };
        if needs_opening {
            messages.insert(0, self.stand_in(self.opening_words.clone()));
        }
        let last = messages.iter().flat_map(Stretch::elements).next_back();
        if !self.takes_any_order() && last.is_some_and(|last| last.content.role() != Role::User) {
            messages.push(self.stand_in(self.closing_words.clone()));
        }
        messages
    }

    fn text(&mut self, part: Part, role: Role, opens: bool, text: Arc<str>) -> Stretch {
        let known = self.texts.entry((text.as_ptr().addr(), role, opens));
        let list =
            known.or_insert_with(|| ElementList::of([Content::Text { role, opens, text }.into()]));
        Stretch::of(part, list)
    }

    fn stand_in(&mut self, words: Arc<str>) -> Stretch {
        self.text(Part::History, Role::User, true, words)
    }

    fn mark_end(&self, stretches: &mut [Stretch]) {
        if let Some(last) = stretches.last_mut() {
            last.marker = self
                .dialect
                .marker
                .map(|style| Marker { style, long: false });
        }
    }

    /// Only OpenAI's own models take a system message among the turns, or a first or last turn that is not the user's.
    fn takes_any_order(&self) -> bool {
        self.dialect.api.vendor == Vendor::OpenAi && !self.dialect.one_system_message
    }

    /// The view as a message, in the layouts that keep it out of the system text.
    fn view(&mut self, frame: &Frame) -> Option<Stretch> {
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
        Some(self.text(Part::Block(BlockName::View), role, true, text))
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
    fn joined_to_users_text(&mut self, stretch: Stretch, before: &[Stretch]) -> Stretch {
        let must_alternate = self.dialect.one_system_message && *self.dialect.api == chat::API;
        let last = before.iter().flat_map(Stretch::elements).next_back();
        let follows_users_text = last.is_some_and(|last| {
            matches!(
                last.content,
                Content::Text {
                    role: Role::User,
                    ..
                }
            )
        });
        match stretch
            .text()
            .filter(|_| stretch.part == Part::Block(BlockName::View))
        {
            Some(view) if must_alternate && follows_users_text => {
                self.text(stretch.part, Role::User, false, view.clone())
            }
            _ => stretch,
        }
    }
}

fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}
