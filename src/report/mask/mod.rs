//! The one door through which users' text reaches a report, and loses its personal data.
//!
//! Three things are masked: the values that the call holds about its caller (`held`, `finder`),
//! whatever has the shape of an e-mail address or a phone number (`contacts`), and either kind of
//! number in words (`spoken`). The author's own text never is (`authored`).

mod authored;
mod contacts;
mod finder;
mod folded;
mod glyphs;
mod held;
mod languages;
mod search;
mod spoken;
mod summary;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::ops::Range;

use serde_json::Value;

use self::authored::Authored;
use self::held::Held;
use self::search::{PersonalText, TextKind, TextSearch};
pub use self::summary::Summary;
use crate::base::{Problem, words};
use crate::call::Timeline;
use crate::host::protocol::Description;
use crate::prompt::{Item, Text};
use crate::script::BlockName;

/// The same for every value, so that it gives away no length.
pub const MASK: &str = "•••••";

pub struct Mask<'a> {
    agent: &'a Description,
    authored: Authored,
    /// `None` where personal data is to be shown.
    search: Option<TextSearch>,
    summary: RefCell<Summary>,
}

impl<'a> Mask<'a> {
    pub fn new(timeline: &'a Timeline, with_pii: bool) -> Result<Self, Problem> {
        let authored = Authored::of(timeline);
        let mut search = None;
        if !with_pii {
            let built = TextSearch::new(Held::of(timeline), &authored.ordinary_words());
            search = Some(built.map_err(|error| {
                Problem::usage(format!("there is too much personal data to mask: {error}"))
            })?);
        }
        let mut summary = Summary::default();
        summary.marked = held::marked_names(&timeline.agent);
        Ok(Mask {
            agent: &timeline.agent,
            authored,
            search,
            summary: RefCell::new(summary),
        })
    }

    /// What has been masked so far, or `None` where personal data is shown.
    pub fn summary(&self) -> Option<Summary> {
        self.search.as_ref().map(|_| self.summary.borrow().clone())
    }

    /// Give it a whole text: a value that is cut in two first may not be found.
    pub fn text(&self, text: &str) -> String {
        self.hide(text, self.find(text, TextKind::Data))
    }

    /// For what somebody says.
    pub fn speech(&self, text: &str) -> String {
        self.hide(text, self.find(text, TextKind::Speech))
    }

    /// For a few lines out of a request, which may be the author's.
    pub fn quote(&self, text: &str) -> String {
        let mut found = self.find(text, TextKind::Data);
        found.retain(|found| !self.authored.has_line_around(text, &found.bytes));
        self.hide(text, found)
    }

    pub fn block(&self, name: BlockName, block: &Text) -> String {
        let text = &*block.text;
        let filled = authored::filled_in(name, block);
        if filled.is_empty() {
            return self.hide(text, Vec::new());
        }
        let note = authored::channel_note(name, block).unwrap_or_default();
        let mut hidden = Vec::new();
        // The whole text is searched, as one value may be filled in as several: `{first} {last}`.
        for found in self.find(text, TextKind::Data) {
            let Range { start, end } = found.bytes;
            let first = filled.partition_point(|range| range.end <= start);
            let touched = filled[first..].iter().take_while(|range| range.start < end);
            for range in touched {
                let is_own_contact = found.is_by_shape() && self.authored.has(&text[start..end]);
                let is_own_note =
                    note.contains(&start) && self.authored.has_line_around(text, &found.bytes);
                if !is_own_contact && !is_own_note && !range.is_empty() {
                    hidden.push(PersonalText {
                        bytes: range.start.max(start)..range.end.min(end),
                        reason: found.reason,
                    });
                }
            }
        }
        self.hide(text, hidden)
    }

    pub fn field(&self, name: &str, value: &Value) -> String {
        if self.hides(value) && held::is_personal_field(self.agent, name) {
            return MASK.to_owned();
        }
        self.text(&value.to_string())
    }

    pub fn item(&self, item: &Item) -> String {
        match item {
            Item::Caller { text } | Item::Agent { text } => self.speech(text),
            Item::ToolCall { name, args, .. } => {
                let mut args = args.clone();
                for (argument, value) in &mut args {
                    if self.hides(value) && held::is_personal_argument(self.agent, name, argument) {
                        *value = MASK.into();
                    }
                }
                let args = self.text(&Value::Object(args).to_string());
                format!("{} {args}", self.tool_name(name))
            }
            _ => self.text(&item.body()),
        }
    }

    /// A tool's name is the author's, unless a model made it up.
    pub fn tool_name(&self, name: &str) -> String {
        match self.agent.tool(name) {
            Some(_) => words::printable(name).into_owned(),
            None => self.text(name),
        }
    }

    fn hides(&self, value: &Value) -> bool {
        self.search.is_some() && !value.is_null()
    }

    fn find(&self, text: &str, wording: TextKind) -> Vec<PersonalText> {
        match &self.search {
            Some(search) => search.find(text, wording),
            None => Vec::new(),
        }
    }

    fn hide(&self, text: &str, found: Vec<PersonalText>) -> String {
        let found = search::merged(text, found);
        for PersonalText { bytes, reason } in &found {
            self.summary
                .borrow_mut()
                .count(*reason, &text[bytes.clone()]);
        }
        words::printable(&cover(text, &found).replace("\r\n", "\n")).into_owned()
    }
}

/// `found` is in order, and does not overlap.
fn cover(text: &str, found: &[PersonalText]) -> String {
    let mut covered = String::new();
    let mut end = 0;
    for PersonalText { bytes, .. } in found {
        covered.push_str(&text[end..bytes.start]);
        covered.push_str(MASK);
        end = bytes.end;
    }
    covered + &text[end..]
}
