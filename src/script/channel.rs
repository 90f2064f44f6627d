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
    /// Text messages
    Sms,
    /// Email
    Email,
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

/// Cutline's own notes on how to write on each channel, under the keys of an agent's `channelRules`.
pub const CHANNEL_RULES: [(&str, &str); 5] = [
    ("voice", include_str!("../../assets/wording/spoken.txt")),
    ("chat", include_str!("../../assets/wording/web.txt")),
    (
        "whatsapp",
        include_str!("../../assets/wording/whatsapp.txt"),
    ),
    ("sms", include_str!("../../assets/wording/sms.txt")),
    ("email", include_str!("../../assets/wording/email.txt")),
];

impl Channel {
    /// The four ways of meeting an agent that every Pinecall release has, with their names.
    pub(crate) const EVERY: [(Channel, Medium, &str); 4] = [
        (Channel::Phone, Medium::Voice, "phone"),
        (Channel::Web, Medium::Voice, "web voice"),
        (Channel::Web, Medium::Text, "web chat"),
        (Channel::Whatsapp, Medium::Text, "WhatsApp"),
    ];

    pub(crate) fn medium_or_default(self, medium: Option<Medium>) -> Medium {
        medium.unwrap_or(match self {
            Channel::Phone | Channel::Web => Medium::Voice,
            Channel::Whatsapp | Channel::Sms | Channel::Email => Medium::Text,
        })
    }
}
