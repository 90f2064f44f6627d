//! Where a call takes place, and whether it is spoken or written.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// Where a call takes place.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
    clap::ValueEnum,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Channel {
    /// A telephone call
    #[default]
    Phone,
    /// A website, by voice or in a chat
    Web,
    /// WhatsApp
    Whatsapp,
}

/// Whether a call is spoken or written.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
    clap::ValueEnum,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Medium {
    /// What the agent writes is read aloud
    #[default]
    Voice,
    /// What the agent writes is shown
    Text,
}

impl Channel {
    /// The four ways in which a caller meets an agent, with their names.
    pub(crate) const EVERY: [(Channel, Medium, &str); 4] = [
        (Channel::Phone, Medium::Voice, "phone"),
        (Channel::Web, Medium::Voice, "web voice"),
        (Channel::Web, Medium::Text, "web chat"),
        (Channel::Whatsapp, Medium::Text, "WhatsApp"),
    ];

    pub(crate) fn medium_or_default(self, medium: Option<Medium>) -> Medium {
        medium.unwrap_or(if self == Channel::Whatsapp {
            Medium::Text
        } else {
            Medium::Voice
        })
    }
}
