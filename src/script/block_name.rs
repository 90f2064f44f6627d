//! The names of the blocks, and the region that each is in.

use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

/// One of the prompt's four blocks.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
    clap::ValueEnum,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum BlockName {
    Identity,
    Knowledge,
    Tools,
    View,
}

impl BlockName {
    /// In send order.
    pub const ALL: [BlockName; 4] = [
        BlockName::Identity,
        BlockName::Knowledge,
        BlockName::Tools,
        BlockName::View,
    ];
    pub const STATIC: [BlockName; 3] =
        [BlockName::Identity, BlockName::Knowledge, BlockName::Tools];

    pub fn region(self) -> &'static str {
        if self == BlockName::View {
            "dynamic"
        } else {
            "static"
        }
    }
}
