//! One model's cache rules and prices.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::civil::Date;
use serde::Deserialize;
use serde_json::Value;

use super::counter::Extras;
use super::images::ImageRule;
use crate::api::{Dialect, Image, Marker, MarkerStyle, Tier, Vendor};
use crate::base::words::{counted, grouped};
use crate::base::{Place, today};

/// A model's name, cache rules, prices and dialect.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub name: String,
    /// The shortest prefix that is cached, in tokens.
    pub minimum: u64,
    /// The day on which the prices held, or the name of the file in which the user set them.
    pub price_date: String,
    /// The day from which the provider no longer serves it. Old logs still name it.
    pub retired: Option<Date>,
    /// Whose framing its tokens are counted with. A gateway may serve it through another vendor's API.
    pub vendor: Vendor,
    /// How its bodies are written.
    pub dialect: Dialect,
    pub cache: CacheKind,
    /// A prefix cache reads a multiple of this many tokens.
    pub step: u64,
    /// In seconds.
    pub lifetime: f64,
    pub long_lifetime: Option<f64>,
    pub short_lifetime: Option<f64>,
    /// Billed tokens per o200k token, for a model that has another tokenizer.
    pub scale: Option<f64>,
    /// Counts as Claude's tokenizer did up to 4.6, in place of `scale`: see `Counter::finer`.
    pub finer_tokens: Option<Extras>,
    pub images: ImageRule,
    /// The settings that it takes when a body leaves them out, each as `name: value`.
    pub defaults: Vec<String>,
    /// It reads `instructions` after the input, where they are never cached.
    pub instructions_last: bool,
    /// Its settings, such as the choice of tool, come ahead of the whole prompt and not only of the messages.
    pub settings_first: bool,
    pub framing: Framing,
    pub prices: Prices,
    /// The tiers that its prices are those of. A listed model has none.
    pub tiers: Vec<Tier>,
    pub caveat: Option<String>,
    /// What the built-in catalogue makes of the same name, where the project has a `[models]` table.
    pub built_in: Option<Arc<Model>>,
    /// The project's `model` key, if that chose it and the user did not.
    pub chosen_at: Option<Place>,
}

/// How a provider decides what is cached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CacheKind {
    /// Entries end at markers, and a read looks back a few blocks from each.
    Markers,
    /// Entries end at markers and at the newest input, and a read tries markers and the ends of messages.
    Breakpoints,
    /// Any prefix of an earlier request is read.
    #[default]
    Prefix,
    /// A prefix is read if it was a whole request, or if two requests had it in common.
    Units,
}

impl CacheKind {
    pub fn marker_style(self) -> Option<MarkerStyle> {
        match self {
            CacheKind::Markers => Some(MarkerStyle::CacheControl),
            CacheKind::Breakpoints => Some(MarkerStyle::Breakpoint),
            CacheKind::Prefix | CacheKind::Units => None,
        }
    }
}

/// The tokens that a provider adds around what it is sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Framing {
    pub message: u64,
    /// For a tool call with its result, beyond their two messages.
    pub call: u64,
    pub reply: u64,
    /// Whether tools reach the model as a TypeScript listing, not as JSON.
    pub tool_listing: bool,
    pub tool_prompt: u64,
    pub tool_prompt_forced: Option<u64>,
    /// Where there is no system message.
    pub tool_prompt_alone: Option<u64>,
    pub tool_prompt_responses: Option<u64>,
    /// Around each tool's definition.
    pub definition: u64,
    /// A system text of the provider's own. Every customer's requests start with it, so it is always cached.
    pub shared_prompt: u64,
    /// What a body does not show of the provider's own tools and their results, by how their `type` starts.
    pub built_in: BTreeMap<String, u64>,
}

/// What a model's tokens cost, by how they are billed.
#[derive(Clone, Debug, PartialEq)]
pub struct Prices {
    /// Dollars per million tokens. The next four are multiples of it.
    pub input: Option<f64>,
    pub read: f64,
    pub write: f64,
    pub long_write: f64,
    pub output: Option<f64>,
    pub surcharge: Option<Surcharge>,
    pub tiers: BTreeMap<Tier, TierPrice>,
}

/// What a tier does to the prices.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a number, or `times` and `read`"
)]
pub enum TierPrice {
    /// Each is this many times as much.
    Times(f64),
    /// The same, but a read costs this share of the tier's input price.
    WithRead { times: f64, read: f64 },
}

/// A request of more than `above` tokens costs `times` as much.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Surcharge {
    pub above: u64,
    pub times: f64,
    /// For the reply, where that differs from `times`.
    pub output_times: Option<f64>,
}

/// How a prefix compares with a model's minimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgainstMinimum {
    Under,
    /// Within 10%, which is more than a count can be trusted to.
    TooClose,
    Over,
}

impl Default for Prices {
    fn default() -> Self {
        Prices {
            input: None,
            read: 1.0,
            write: 1.0,
            long_write: 1.0,
            output: None,
            surcharge: None,
            tiers: BTreeMap::new(),
        }
    }
}

impl Prices {
    /// Dollars for one uncached token of a request of this size.
    pub fn per_token(&self, total: u64) -> Option<f64> {
        let times = self.surcharge_on(total).map_or(1.0, |extra| extra.times);
        Some(self.input? * times / 1e6)
    }

    /// Dollars for one token of the reply to a request of this size.
    pub fn per_output_token(&self, total: u64) -> Option<f64> {
        let times = match self.surcharge_on(total) {
            Some(extra) => extra.output_times.unwrap_or(extra.times),
            None => 1.0,
        };
        Some(self.input? * self.output? * times / 1e6)
    }

    fn surcharge_on(&self, total: u64) -> Option<Surcharge> {
        self.surcharge.filter(|extra| total > extra.above)
    }
}

impl Model {
    /// The model as no project has changed it. This alone decides where a live request goes.
    pub fn built_in(&self) -> &Model {
        self.built_in.as_deref().unwrap_or(self)
    }

    /// The model at the prices of these tiers. It has no price at a tier that it does not list.
    pub fn at_tiers(&self, tiers: Vec<Tier>) -> Model {
        let mut prices = self.prices.clone();
        for tier in &tiers {
            let times = match self.prices.tiers.get(tier) {
                Some(TierPrice::Times(times)) => Some(times),
                Some(TierPrice::WithRead { times, read }) => {
                    prices.read = *read;
                    Some(times)
                }
                None => None,
            };
            prices.input = prices.input.zip(times).map(|(input, times)| input * times);
        }
        Model {
            prices,
            tiers,
            ..self.clone()
        }
    }

    /// `gpt-6-sol (batch)`
    pub fn name_and_tiers(&self) -> String {
        let tiers: Vec<String> = self.tiers.iter().map(Tier::to_string).collect();
        match tiers.is_empty() {
            true => self.name.clone(),
            false => format!("{} ({})", self.name, tiers.join(", ")),
        }
    }

    /// None for a block that is no image, or one that cannot be counted.
    pub fn image_tokens(&self, block: &Value) -> Option<u64> {
        self.images.tokens(&Image::of(block)?)
    }

    /// What goes before a count of this model's tokens.
    pub fn approx(&self) -> &'static str {
        if self.scale.is_some() { "≈" } else { "" }
    }

    /// What is uncertain about this provider's cache, in a sentence.
    pub fn caveat(&self) -> Option<&str> {
        self.caveat.as_deref()
    }

    pub fn against_minimum(&self, tokens: u64) -> AgainstMinimum {
        if tokens.abs_diff(self.minimum) <= self.minimum / 10 {
            AgainstMinimum::TooClose
        } else if tokens < self.minimum {
            AgainstMinimum::Under
        } else {
            AgainstMinimum::Over
        }
    }

    /// One short line for a list of models.
    pub fn summary(&self) -> String {
        let price = self
            .prices
            .input
            .map_or("no price".to_owned(), |input| format!("{}/M", rate(input)));
        let lifetime = if self.lifetime.is_finite() {
            duration(self.lifetime)
        } else {
            "no expiry".to_owned()
        };
        let retired = if self.is_retired() { " · retired" } else { "" };
        format!(
            "{price} · minimum {} · {lifetime}{retired}",
            grouped(self.minimum)
        )
    }

    pub fn is_retired(&self) -> bool {
        self.retired.is_some_and(|day| day <= today())
    }

    /// What a reader should know before trusting this model's figures.
    pub fn assumptions(&self) -> Vec<String> {
        let counts = match self.scale {
            _ if self.finer_tokens.is_some() => {
                "Token counts are estimates: o200k tokens, more for rare words, parts of words and line breaks, plus the provider's framing.".to_owned()
            }
            Some(scale) => {
                format!("Token counts are estimates: o200k tokens times {scale}, plus the provider's framing.")
            }
            None => "Token counts are o200k tokens, plus the framing that the provider was measured to add.".to_owned(),
        };
        let expiry = self
            .lifetime
            .is_finite()
            .then(|| format!(", and lasts {} unused", duration(self.lifetime)));
        let cache = format!(
            "A cached prefix has at least {}{}.",
            counted(self.minimum as usize, "token"),
            expiry.unwrap_or_default()
        );
        let best_effort = (self.cache == CacheKind::Prefix && self.caveat.is_none()).then(|| {
            "The provider's hits are best effort; every possible hit is counted.".to_owned()
        });
        [counts, self.price_sentence(), cache]
            .into_iter()
            .chain(best_effort)
            .chain(self.caveat.clone())
            .collect()
    }

    fn price_sentence(&self) -> String {
        let Prices {
            input: Some(input),
            read,
            write,
            ..
        } = self.prices
        else {
            return format!(
                "No price is known for {}; set `input` for it in cutline.toml.",
                self.name
            );
        };
        let written = if self.takes_markers() {
            format!(", {} written", rate(input * write))
        } else {
            String::new()
        };
        let output = self
            .prices
            .output
            .map(|ratio| format!(", and {} per million output tokens", rate(input * ratio)));
        let output = output.unwrap_or_default();
        format!(
            "Costs are at the prices of {}: {} per million input tokens, {} read from the cache{written}{output}.",
            self.price_date,
            rate(input),
            rate(input * read)
        )
    }

    pub fn takes_markers(&self) -> bool {
        self.cache.marker_style().is_some()
    }

    pub fn obeys(&self, marker: Marker) -> bool {
        self.cache.marker_style() == Some(marker.style)
    }

    pub fn lifetime_of(&self, long: bool) -> f64 {
        self.long_lifetime.filter(|_| long).unwrap_or(self.lifetime)
    }
}

/// A price per million tokens, in cents unless it needs more digits.
fn rate(dollars: f64) -> String {
    let digits = format!("{dollars:.4}");
    let (cents, rest) = digits.split_at(digits.len() - 2);
    format!("${cents}{}", rest.trim_end_matches('0'))
}

pub fn duration(seconds: f64) -> String {
    let whole = seconds.ceil() as u64;
    let units = [
        (whole / 3600, "h"),
        (whole / 60 % 60, "min"),
        (whole % 60, "s"),
    ];
    let named: Vec<_> = units
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, unit)| format!("{count} {unit}"))
        .collect();
    if named.is_empty() {
        "0 s".to_owned()
    } else {
        named.join(" ")
    }
}
