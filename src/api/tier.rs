//! The ways of serving a request that have a price of their own.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json::either;

/// One way of serving a request.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Tier {
    #[serde(skip_deserializing)]
    Standard,
    Batch,
    Flex,
    Priority,
    Ultrafast,
    /// Anthropic's `speed`.
    Fast,
    /// Anthropic's `inference_geo`.
    Us,
}

/// What a body asks for, or a reply says that it got. Each is None where nothing is said.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tiers {
    service: Option<Tier>,
    speed: Option<Tier>,
    region: Option<Tier>,
}

impl Tiers {
    /// From a body, a reply or a reply's usage, which all have the same names for them.
    pub fn of(object: &Value) -> Tiers {
        let tier = |value: &Value, priced: &[(&str, Tier)]| {
            let word = value.as_str()?;
            let found = priced
                .iter()
                .find(|(name, _)| word.eq_ignore_ascii_case(name));
            Some(found.map_or(Tier::Standard, |(_, tier)| *tier))
        };
        let services = [
            ("batch", Tier::Batch),
            ("flex", Tier::Flex),
            ("priority", Tier::Priority),
            // OpenAI's other name for it.
            ("fast", Tier::Priority),
            ("ultrafast", Tier::Ultrafast),
        ];
        Tiers {
            service: tier(either(object, "serviceTier"), &services),
            speed: tier(&object["speed"], &[("fast", Tier::Fast)]),
            region: tier(&object["inference_geo"], &[("us", Tier::Us)]),
        }
    }

    /// These, and the other's where these say nothing.
    pub fn or(self, other: Tiers) -> Tiers {
        Tiers {
            service: self.service.or(other.service),
            speed: self.speed.or(other.speed),
            region: self.region.or(other.region),
        }
    }

    pub fn in_batch(self) -> Tiers {
        Tiers {
            service: Some(Tier::Batch),
            ..self
        }
    }

    /// Those that change the price.
    pub fn priced(self) -> Vec<Tier> {
        let all = [self.service, self.speed, self.region]
            .into_iter()
            .flatten();
        all.filter(|tier| *tier != Tier::Standard).collect()
    }
}
