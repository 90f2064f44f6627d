//! Works out the regions of a request that an app made.
//!
//! The definitions and the system text are static. Then comes the history, and the dynamic region is the tail that the
//! next request of the conversation does not keep.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::json;

use super::{Frame, Item, JOINT, Part, SharedRequest, Stretch, Text, Turn};
use crate::api::{Content, Element, Role};

/// Puts requests into frames. Each distinct text is made once.
pub struct Regions<'m> {
    /// By the ids of the elements that it joins.
    texts: HashMap<Vec<u64>, Arc<Text>>,
    /// Gives a text its spans.
    map: &'m dyn Fn(Arc<str>) -> Text,
}

impl<'m> Regions<'m> {
    pub fn new(map: &'m dyn Fn(Arc<str>) -> Text) -> Regions<'m> {
        Regions {
            texts: HashMap::new(),
            map,
        }
    }

    /// Makes the frame show this request, whose last `tail` messages are its dynamic region.
    pub fn show(&mut self, frame: &mut Frame, request: &SharedRequest, tail: usize) {
        let (history, tail) = request.messages.split_at(request.messages.len() - tail);
        frame.blocks[Part::Definitions] = self.text(&request.tools, "\n");
        frame.blocks[Part::System] = self.text(&request.system, JOINT);
        frame.blocks[Part::Tail] = self.text(tail, JOINT);

        let items: Vec<Item> = contents(history).map(item).collect();
        let is_kept =
            |(turn, item): &(&Turn, &Item)| matches!(turn, Turn::Captured(known) if known == *item);
        let kept = frame
            .history
            .turns()
            .zip(&items)
            .take_while(is_kept)
            .count();
        let own_kept = kept.saturating_sub(frame.history.turns().len() - frame.added.len());
        frame.added.truncate(own_kept);
        frame.history = frame.history.first(kept);
        for item in items.into_iter().skip(kept) {
            add(frame, item);
        }
    }

    fn text(&mut self, stretches: &[Stretch], joint: &str) -> Arc<Text> {
        let ids = stretches.iter().map(|stretch| stretch.list.id()).collect();
        let known = self.texts.entry(ids).or_insert_with(|| {
            let texts: Vec<Arc<str>> = contents(stretches).map(words).collect();
            Arc::new((self.map)(match &texts[..] {
                [only] => only.clone(),
                _ => texts.join(joint).into(),
            }))
        });
        known.clone()
    }
}

/// Adds one item to the end of the frame's history.
pub fn add(frame: &mut Frame, item: Item) {
    frame.history.push(Turn::Captured(item.clone()));
    frame.added.push(item);
}

/// For each request of a conversation, how many messages at its end are only for that request.
pub fn tails(requests: &[&SharedRequest]) -> Vec<usize> {
    // A side call, such as a tool's own agent, may come between a request and the one that goes on from it.
    const LOOKED_AHEAD: usize = 8;
    let mut tails = Vec::new();
    let mut last_tail: &[Stretch] = &[];
    for (index, request) in requests.iter().enumerate() {
        let messages = &request.messages;
        let later = requests[index + 1..].iter().take(LOOKED_AHEAD);
        let going_on = later.filter_map(|later| Some((kept_by(messages, &later.messages)?, later)));
        let tail = match going_on.max_by_key(|(kept, _)| *kept) {
            Some((kept, _)) => messages.len() - kept,
            None => likely_tail(messages, last_tail),
        };
        last_tail = &messages[messages.len() - tail..];
        tails.push(tail);
    }
    tails
}

/// How many messages a later request keeps, if it goes on with a reply and drops no more than passing text.
fn kept_by(messages: &[Stretch], later: &[Stretch]) -> Option<usize> {
    let shared = messages
        .iter()
        .zip(later)
        .take_while(|(old, new)| old.list.id() == new.list.id())
        .count();
    let is_passing = |content: &Content| {
        content.role() != Role::Assistant && !matches!(content, Content::Result { .. })
    };
    let goes_on = contents(&later[shared..]).any(|content| content.role() == Role::Assistant);
    // A message that changes ahead of others that stay was edited, and not dropped.
    let is_edit = messages
        .get(shared + 1)
        .zip(later.get(shared + 1))
        .is_some_and(|(old, new)| old.list.id() == new.list.id());
    (goes_on && !is_edit && contents(&messages[shared..]).all(is_passing)).then_some(shared)
}

/// With nothing to go by, a request ends as the one before it did, or else in as many system messages as it has there.
fn likely_tail(messages: &[Stretch], last_tail: &[Stretch]) -> usize {
    let roles = |stretches| contents(stretches).rev().map(Content::role);
    if !last_tail.is_empty() && roles(messages).take(last_tail.len()).eq(roles(last_tail)) {
        return last_tail.len();
    }
    roles(messages)
        .take_while(|role| *role == Role::System)
        .count()
}

fn contents(stretches: &[Stretch]) -> impl DoubleEndedIterator<Item = &Content> {
    stretches
        .iter()
        .flat_map(Stretch::elements)
        .map(|element: &Element| &element.content)
}

fn words(content: &Content) -> Arc<str> {
    match content {
        Content::Text { text, .. } | Content::Result { text, .. } => text.clone(),
        Content::Tool {
            name,
            description,
            schema,
        } => format!("- {name}: {description}\n  {}", json!(schema)).into(),
        Content::Call {
            name, arguments, ..
        } => format!("{name} {arguments}").into(),
        Content::Opaque { json, kind, .. } if kind == "tool" => format!("- {json}").into(),
        Content::Opaque { kind, .. } => format!("({kind})").into(),
    }
}

fn item(content: &Content) -> Item {
    let other = |label| Item::Captured {
        label,
        text: words(content),
    };
    match content {
        Content::Text {
            role: Role::User,
            text,
            ..
        } => Item::Caller {
            text: text.to_string(),
        },
        Content::Text {
            role: Role::Assistant,
            text,
            ..
        } => Item::Agent {
            text: text.to_string(),
        },
        Content::Text {
            role: Role::System, ..
        } => other("system"),
        Content::Call {
            name, arguments, ..
        } => match serde_json::from_str(arguments) {
            Ok(args) => Item::ToolCall {
                name: name.clone(),
                args,
                lookup: false,
            },
            Err(_) => other("tool"),
        },
        Content::Result {
            name, text, error, ..
        } => Item::ToolResult {
            name: name.clone(),
            text: text.to_string(),
            error: *error,
            lookup: false,
        },
        Content::Tool { .. } | Content::Opaque { .. } => other("other"),
    }
}
