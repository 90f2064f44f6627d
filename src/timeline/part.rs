//! The labels of a request's parts.

use std::fmt;

use crate::script::BlockName;

/// What a stretch of a request is, and so whose tokens it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// The tools' schemas, and what the provider adds to explain them.
    Definitions,
    /// A captured request's system text, which has no blocks.
    System,
    Block(BlockName),
    History,
    /// The end of a captured request, which the next one does not keep.
    Tail,
}

impl From<BlockName> for Part {
    fn from(name: BlockName) -> Part {
        Part::Block(name)
    }
}

impl Part {
    pub const IDENTITY: Part = Part::Block(BlockName::Identity);
    pub const KNOWLEDGE: Part = Part::Block(BlockName::Knowledge);
    pub const TOOLS: Part = Part::Block(BlockName::Tools);
    pub const VIEW: Part = Part::Block(BlockName::View);

    pub const COMPOSED: [Part; 4] = [Part::IDENTITY, Part::KNOWLEDGE, Part::TOOLS, Part::VIEW];
    pub const CAPTURED: [Part; 3] = [Part::Definitions, Part::System, Part::Tail];

    /// Whether it lies before the cut.
    pub fn is_static(self) -> bool {
        !matches!(self, Part::History | Part::VIEW | Part::Tail)
    }

    pub fn region(self) -> &'static str {
        if self.is_static() {
            "static"
        } else {
            "dynamic"
        }
    }

    /// Its name as it goes after "the" in a sentence.
    pub fn noun(self) -> &'static str {
        match self {
            Part::System => "system text",
            _ => self.name(),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Part::Definitions => "definitions",
            Part::Block(name) => name.into(),
            Part::System => "system",
            Part::History => "history",
            Part::Tail => "tail",
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}
