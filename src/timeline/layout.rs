//! The ways of turning a frame into a request, by name. `arrange` knows what each of them does.

use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use crate::base::{Problem, words};

/// Where a request puts the blocks, the tools and the history.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Display,
    EnumString,
    VariantNames,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Layout {
    #[default]
    Regions,
    OpenTools,
    OpenDefinitions,
    OnePrompt,
    Pinecall,
}

impl Layout {
    pub const ALL: [Layout; 5] = [
        Layout::Regions,
        Layout::OpenTools,
        Layout::OpenDefinitions,
        Layout::OnePrompt,
        Layout::Pinecall,
    ];

    pub fn named(name: &str) -> Result<Layout, Problem> {
        let known = Layout::VARIANTS.iter().copied();
        let layout = name.trim().parse();
        layout.map_err(|_| Problem::usage(words::unknown("layout", name, known)))
    }

    pub fn about(self) -> &'static str {
        match self {
            Layout::Regions => "static blocks, then the history, then the view",
            Layout::OpenTools => "the tools block lists only open tools",
            Layout::OpenDefinitions => "only open tools are defined",
            Layout::OnePrompt => "all four blocks in one text, ahead of the history",
            Layout::Pinecall => "the view follows the caller's newest words",
        }
    }
}
