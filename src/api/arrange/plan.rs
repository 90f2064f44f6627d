//! A request in outline, and how it becomes a whole one.

use std::ops::Range;
use std::sync::Arc;

use super::{Arranger, Lane};
use crate::api::{Content, Element, Marker, Request, Role};
use crate::script::BlockName;

/// Between the blocks of one system text.
pub const JOINT: &str = "\n\n";

#[derive(Clone, Debug)]
pub struct Plan {
    pub tools: Arc<[Element]>,
    pub system: Vec<Planned>,
    pub messages: Vec<Planned>,
    /// How many elements of [`Lane::Turns`] are as they were in the plan before. A `same_reply` step rewrites the end.
    pub turns_kept: usize,
}

#[derive(Clone, Debug)]
pub enum Planned {
    /// A block of the prompt, or words that stand in for the user.
    Text {
        block: Option<BlockName>,
        role: Role,
        opens: bool,
        text: Arc<str>,
    },
    /// A block that goes on with the text before it, after a [`JOINT`].
    Joined {
        block: BlockName,
        text: Arc<str>,
    },
    History(Lane, Range<usize>),
    /// A cache marker on what came last.
    Marker,
}

impl Arranger {
    /// The whole request of the newest plan.
    pub fn expand(&self, plan: &Plan) -> Request {
        Request {
            tools: plan.tools.to_vec(),
            system: self.elements(&plan.system),
            messages: self.elements(&plan.messages),
            ..Request::default()
        }
    }

    fn elements(&self, stretches: &[Planned]) -> Vec<Element> {
        let mut elements: Vec<Element> = Vec::new();
        for stretch in stretches {
            match stretch {
                Planned::Text {
                    role, opens, text, ..
                } => {
                    let content = Content::Text {
                        role: *role,
                        opens: *opens,
                        text: text.clone(),
                    };
                    elements.push(content.into());
                }
                Planned::Joined { text: more, .. } => {
                    let last = elements.last_mut().map(|last| &mut last.content);
                    if let Some(Content::Text { text, .. }) = last {
                        *text = format!("{text}{JOINT}{more}").into();
                    }
                }
                Planned::History(lane, range) => {
                    elements.extend_from_slice(&self.lane(*lane)[range.clone()]);
                }
                Planned::Marker => {
                    if let (Some(last), Some(style)) = (elements.last_mut(), self.dialect.marker) {
                        last.marker = Some(Marker { style, long: false });
                    }
                }
            }
        }
        elements
    }
}
