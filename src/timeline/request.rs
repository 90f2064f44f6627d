//! A request as a timeline keeps it.
//!
//! Each request repeats nearly all of the one before. So it names stretches of lists that many requests share, and a
//! long call costs memory in line with its steps and not with their square.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use imbl::Vector;

use super::Part;
use crate::api::{BodyPath, Content, Element, Marker, Request, Settings};

/// Between the blocks of one system text.
pub const JOINT: &str = "\n\n";

/// A [`Request`] whose elements are shared with other requests, and labelled.
#[derive(Clone, Debug, Default)]
pub struct SharedRequest {
    pub tools: Vec<Stretch>,
    pub system: Vec<Stretch>,
    pub messages: Vec<Stretch>,
    pub settings: Settings,
}

/// Elements that follow each other in a request, and are of one part.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub part: Part,
    pub list: Arc<ElementList>,
    pub range: Range<usize>,
    /// On its last element.
    pub marker: Option<Marker>,
    /// It is one text, which goes on with the text before it after a [`JOINT`].
    pub is_joined: bool,
    /// Where a logged body had it.
    pub path: Option<BodyPath>,
}

/// A list that changes only at its end, such as a history. A clone shares its elements and its id.
#[derive(Clone, Debug)]
pub struct ElementList {
    id: u64,
    pub elements: Vector<Arc<Element>>,
}

impl ElementList {
    pub fn of(elements: impl IntoIterator<Item = Element>) -> Arc<ElementList> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(ElementList {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            elements: elements.into_iter().map(Arc::new).collect(),
        })
    }

    /// The same for the shorter and the longer versions of one list.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// How many elements it starts with in common with another version of itself.
    pub fn shared_with(&self, other: &ElementList) -> usize {
        let is_shared = |at: &usize| Arc::ptr_eq(&self.elements[*at], &other.elements[*at]);
        let shorter = self.elements.len().min(other.elements.len());
        (0..shorter).rfind(is_shared).map_or(0, |last| last + 1)
    }
}

impl Stretch {
    pub fn of(part: Part, list: &Arc<ElementList>) -> Stretch {
        Stretch {
            part,
            list: list.clone(),
            range: 0..list.elements.len(),
            marker: None,
            is_joined: false,
            path: None,
        }
    }

    pub fn elements(&self) -> impl DoubleEndedIterator<Item = &Element> {
        self.range.clone().map(|index| &*self.list.elements[index])
    }

    /// The words of its last element, if that is a text.
    pub fn text(&self) -> Option<&Arc<str>> {
        match &self.elements().next_back()?.content {
            Content::Text { text, .. } => Some(text),
            _ => None,
        }
    }
}

impl SharedRequest {
    /// The whole request, to write a body from.
    pub fn to_request(&self) -> Request {
        Request {
            tools: elements_of(&self.tools),
            system: elements_of(&self.system),
            messages: elements_of(&self.messages),
            settings: self.settings.clone(),
        }
    }
}

fn elements_of(stretches: &[Stretch]) -> Vec<Element> {
    let mut elements: Vec<Element> = Vec::new();
    for stretch in stretches {
        let before = elements.last_mut().map(|last| &mut last.content);
        match (before, stretch.text()) {
            (Some(Content::Text { text, .. }), Some(more)) if stretch.is_joined => {
                *text = format!("{text}{JOINT}{more}").into();
            }
            _ => elements.extend(stretch.elements().cloned()),
        }
        if let Some(last) = elements.last_mut() {
            last.marker = stretch.marker.or(last.marker);
        }
    }
    elements
}
