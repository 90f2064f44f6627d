//! The one door through which users' text reaches a report. It masks what is marked pii.

mod finder;
mod shadow;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;

use serde_json::Value;

use self::finder::Finder;
use crate::base::{Problem, words};
use crate::call::Timeline;
use crate::host::protocol::{Description, PieceKind};
use crate::prompt::{Item, Text};
use crate::script::BlockName;

/// The same for every value, so that it gives away no length.
pub const MASK: &str = "•••••";

pub struct Mask<'a> {
    agent: &'a Description,
    /// `None` where personal data is to be shown, or the agent marks none.
    finder: Option<Finder>,
}

impl<'a> Mask<'a> {
    pub fn new(timeline: &'a Timeline, with_pii: bool) -> Result<Self, Problem> {
        let finder = (!with_pii && marks_pii(&timeline.agent))
            .then(|| Finder::new(&values::personal_values(timeline), &own_prose(timeline)))
            .transpose()
            .map_err(|error| {
                Problem::usage(format!("there is too much personal data to mask: {error}"))
            })?;
        Ok(Mask {
            agent: &timeline.agent,
            finder,
        })
    }

    /// Give it a whole text: a value that is cut in two first may not be found.
    pub fn text(&self, text: &str) -> String {
        self.sparing(text, |_| false)
    }

    /// For a name that the author chose, such as a tool's.
    pub fn name(&self, name: &str) -> String {
        self.sparing(name, |_| true)
    }

    pub fn block(&self, name: BlockName, block: &Text) -> String {
        let is_authored = |bytes: &Range<usize>| {
            let span = block
                .span_at(bytes.start)
                .filter(|span| span.range.start < bytes.end);
            name != BlockName::View && span.is_none_or(|span| span.kind == PieceKind::Literal)
        };
        self.sparing(&block.text, is_authored)
    }

    pub fn field(&self, name: &str, value: &Value) -> String {
        if self.hides(value) && values::is_personal_field(self.agent, name) {
            return MASK.to_owned();
        }
        self.text(&value.to_string())
    }

    pub fn item(&self, item: &Item) -> String {
        let mut item = item.clone();
        if let Item::ToolCall {
            name: tool, args, ..
        } = &mut item
        {
            let personal = args
                .iter_mut()
                .filter(|(name, _)| values::is_personal_argument(self.agent, tool, name));
            personal
                .filter(|(_, value)| self.hides(value))
                .for_each(|(_, value)| *value = MASK.into());
        }
        self.text(&item.body())
    }

    fn hides(&self, value: &Value) -> bool {
        self.finder.is_some() && !value.is_null()
    }

    /// Where the author wrote "4", that is not the caller's 4, and masking it would only give the value away.
    fn sparing(&self, text: &str, is_authored: impl Fn(&Range<usize>) -> bool) -> String {
        let found = self.finder.iter().flat_map(|finder| finder.find(text));
        let hidden = found
            .filter(|found| !(found.is_slight && is_authored(&found.bytes)))
            .map(|found| found.bytes);
        words::printable(&cover(text, hidden.collect()).replace("\r\n", "\n")).into_owned()
    }
}

pub fn marks_pii(agent: &Description) -> bool {
    agent.fields.iter().any(|field| field.pii)
        || agent.tools.iter().any(|tool| !tool.pii.is_empty())
}

/// The opening's static blocks, less what the agent interpolated into them.
fn own_prose(timeline: &Timeline) -> String {
    let blocks = BlockName::STATIC.map(|name| {
        let block = &timeline.frames[0].blocks[name];
        let values = block
            .spans
            .iter()
            .filter(|span| span.kind != PieceKind::Literal);
        cover(&block.text, values.map(|span| span.range.clone()).collect())
    });
    blocks.join("\n")
}

/// Ranges that overlap, or have only spaces between them, get one mask.
fn cover(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_by_key(|range| range.start);
    let (mut covered, mut end) = (String::new(), 0);
    for (index, range) in ranges.into_iter().enumerate() {
        let between = &text[end..range.start.max(end)];
        if index == 0 || between.bytes().any(|byte| byte != b' ') {
            covered.extend([between, MASK]);
        }
        end = end.max(range.end);
    }
    covered + &text[end..]
}
