use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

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
pub enum Channel {
    #[default]
    Phone,
    Web,
    Whatsapp,
}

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
pub enum Medium {
    #[default]
    Voice,
    Text,
}

impl Channel {
    /// The four ways in which a caller meets an agent, with their names.
    pub const EVERY: [(Channel, Medium, &str); 4] = [
        (Channel::Phone, Medium::Voice, "phone"),
        (Channel::Web, Medium::Voice, "web voice"),
        (Channel::Web, Medium::Text, "web chat"),
        (Channel::Whatsapp, Medium::Text, "WhatsApp"),
    ];

    pub fn medium_or_default(self, medium: Option<Medium>) -> Medium {
        medium.unwrap_or(if self == Channel::Whatsapp { Medium::Text } else { Medium::Voice })
    }
}
