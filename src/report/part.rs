//! The parts of a request, as the page names them.

use serde::Serialize;

use crate::timeline::{Part, Timeline};

/// A row in the table of a request's parts.
#[derive(Serialize)]
pub struct PartOnPage {
    name: &'static str,
    about: &'static str,
    /// The region that shows its text. A part that has none is billed, but never resent.
    region: Option<&'static str>,
}

/// In the order of a request.
pub fn billed_parts(timeline: &Timeline) -> Vec<Part> {
    let mut parts = vec![Part::Definitions];
    parts.extend(timeline.static_parts());
    parts.extend([Part::History, timeline.dynamic_part()]);
    parts.dedup();
    parts
}

impl PartOnPage {
    pub fn new(part: Part, timeline: &Timeline) -> Self {
        let region = if part.is_static() {
            "static"
        } else {
            "dynamic"
        };
        PartOnPage {
            name: part.name(),
            about: match part {
                Part::Definitions => "each tool's parameters",
                Part::System => "the standing instructions",
                Part::IDENTITY => "who it is, and its rules",
                Part::KNOWLEDGE => "what it knows by heart",
                Part::TOOLS => "what it can do",
                Part::History => "the conversation so far",
                Part::VIEW => "what matters right now",
                Part::Tail => "what the next request drops",
            },
            region: timeline.parts().any(|text| text == part).then_some(region),
        }
    }
}
