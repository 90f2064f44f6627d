//! A model as TOML describes it: the keys that differ from the model that it is like.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::Deserialize;

use super::counter::Extras;
use super::images::ImageRule;
use super::model::{CacheKind, Model, Surcharge, TierPrice};
use crate::api::{Api, Thinking, Tier};
use crate::base::today;
use crate::files::config::name_the_nearest;

/// No provider comes near these, and they keep sums of tokens far from overflow.
const MOST_TOKENS: u64 = 10_000_000;
const MOST_SCALE: f64 = 100.0;

/// One `[models.NAME]` or `[families.NAME]` table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    pub like: Option<String>,
    api: Option<String>,
    thinking: Option<Thinking>,
    binds_thinking: Option<bool>,
    one_system_message: Option<bool>,
    reply_limit: Option<u64>,
    retired: Option<Date>,
    cache: Option<CacheKind>,
    minimum: Option<u64>,
    step: Option<u64>,
    lifetime: Option<f64>,
    long_lifetime: Option<f64>,
    short_lifetime: Option<f64>,
    scale: Option<f64>,
    input: Option<f64>,
    read: Option<f64>,
    write: Option<f64>,
    long_write: Option<f64>,
    output: Option<f64>,
    surcharge: Option<Surcharge>,
    tiers: Option<BTreeMap<Tier, TierPrice>>,
    price_change: Option<PriceChange>,
    price_date: Option<String>,
    message_tokens: Option<u64>,
    call_tokens: Option<u64>,
    reply_tokens: Option<u64>,
    tool_listing: Option<bool>,
    tool_prompt: Option<u64>,
    tool_prompt_forced: Option<u64>,
    tool_prompt_alone: Option<u64>,
    tool_prompt_responses: Option<u64>,
    definition_tokens: Option<u64>,
    shared_prompt: Option<u64>,
    built_in_tokens: Option<BTreeMap<String, u64>>,
    finer_tokens: Option<FinerTokens>,
    images: Option<ImageRule>,
    defaults: Option<Vec<String>>,
    instructions_last: Option<bool>,
    settings_first: Option<bool>,
    caveat: Option<String>,
}

/// From this day on, every price is `times` as much.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct PriceChange {
    from: Date,
    times: f64,
}

/// Whether to count as Claude did up to 4.6, or with which weights.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected true, false, or `rare`, `line_break`, `joined`, `piece` and `after_number`"
)]
enum FinerTokens {
    Fitted(bool),
    With(Extras),
}

/// A date may be written with quotes or without.
fn quote_dates(table: &mut toml::Table) {
    for (_, value) in table.iter_mut() {
        match value {
            toml::Value::Datetime(date) => *value = date.to_string().into(),
            toml::Value::Table(inner) => quote_dates(inner),
            _ => {}
        }
    }
}

impl Spec {
    pub fn parse(mut table: toml::Table) -> Result<Spec, String> {
        quote_dates(&mut table);
        let spec: Spec = table.try_into().map_err(|error: toml::de::Error| {
            let message = error.to_string().trim().replace('\n', " ");
            name_the_nearest(
                &message
                    .replace("u64", "a whole number")
                    .replace("f64", "a number"),
            )
        })?;
        spec.check()?;
        Ok(spec)
    }

    fn check(&self) -> Result<(), String> {
        let require = |holds: bool, key: &str, what: &str| {
            holds.then_some(()).ok_or(format!("`{key}` must be {what}"))
        };
        for (key, price) in [
            ("input", self.input),
            ("read", self.read),
            ("write", self.write),
            ("long_write", self.long_write),
            ("output", self.output),
            (
                "price_change.times",
                self.price_change.map(|change| change.times),
            ),
            (
                "surcharge.output_times",
                self.surcharge.and_then(|surcharge| surcharge.output_times),
            ),
            (
                "surcharge.times",
                self.surcharge.map(|surcharge| surcharge.times),
            ),
        ] {
            require(
                price.is_none_or(|price| (0.0..=1e6).contains(&price)),
                key,
                "from 0 to 1,000,000",
            )?;
        }
        for (key, seconds) in [
            ("lifetime", self.lifetime),
            ("long_lifetime", self.long_lifetime),
            ("short_lifetime", self.short_lifetime),
        ] {
            require(
                seconds.is_none_or(|seconds| seconds > 0.0),
                key,
                "a number of seconds above 0",
            )?;
        }
        for (key, tokens) in [
            ("minimum", self.minimum),
            ("step", self.step),
            ("reply_limit", self.reply_limit),
            ("message_tokens", self.message_tokens),
            ("call_tokens", self.call_tokens),
            ("reply_tokens", self.reply_tokens),
            ("definition_tokens", self.definition_tokens),
            ("shared_prompt", self.shared_prompt),
            (
                "built_in_tokens",
                self.built_in_tokens
                    .as_ref()
                    .and_then(|table| table.values().copied().max()),
            ),
            ("tool_prompt", self.tool_prompt),
            ("tool_prompt_forced", self.tool_prompt_forced),
            ("tool_prompt_alone", self.tool_prompt_alone),
            ("tool_prompt_responses", self.tool_prompt_responses),
        ] {
            require(
                tokens.is_none_or(|tokens| tokens <= MOST_TOKENS),
                key,
                "at most 10,000,000",
            )?;
        }
        let is_factor = |number: f64| (0.0..=MOST_SCALE).contains(&number);
        let is_sound = |price: &TierPrice| match *price {
            TierPrice::Times(times) => is_factor(times),
            TierPrice::WithRead { times, read } => is_factor(times) && is_factor(read),
        };
        let mut tier_prices = self.tiers.iter().flat_map(BTreeMap::values);
        require(tier_prices.all(is_sound), "tiers", "from 0 to 100")?;
        if let Some(FinerTokens::With(extras)) = self.finer_tokens {
            require(
                extras.each().into_iter().all(is_factor),
                "finer_tokens",
                "from 0 to 100",
            )?;
        }
        if let Some(ImageRule::Patches { times, .. }) = self.images {
            require(is_factor(times), "images.patches.times", "from 0 to 100")?;
        }
        require(self.step != Some(0), "step", "at least 1")?;
        require(
            self.scale
                .is_none_or(|scale| (0.01..=MOST_SCALE).contains(&scale)),
            "scale",
            "from 0.01 to 100",
        )
    }

    /// `base` with these keys laid over it. Prices that come without a date get `undated`.
    pub fn over(self, base: &Model, name: &str, undated: &str) -> Result<Model, String> {
        let mut model = Model {
            name: name.to_owned(),
            ..base.clone()
        };
        self.set_prices(&mut model, undated)?;
        model.cache = self.cache.unwrap_or(model.cache);
        self.set_dialect(&mut model)?;
        // A model that only follows a retired one's rules is not retired itself.
        model.retired = self
            .retired
            .or(model.retired.filter(|_| self.like.is_none()));
        model.short_lifetime = self.short_lifetime.or(model.short_lifetime);
        model.minimum = self.minimum.unwrap_or(model.minimum);
        model.step = self.step.unwrap_or(model.step).max(1);
        model.lifetime = self.lifetime.unwrap_or(model.lifetime);
        model.long_lifetime = self.long_lifetime.or(model.long_lifetime);
        model.scale = self.scale.or(model.scale);
        model.finer_tokens = match self.finer_tokens {
            Some(FinerTokens::Fitted(is_on)) => is_on.then_some(Extras::FITTED),
            Some(FinerTokens::With(extras)) => Some(extras),
            // Whoever gives a scale means it to be used.
            None => model.finer_tokens.filter(|_| self.scale.is_none()),
        };
        model.images = self.images.unwrap_or(model.images);
        model.settings_first = self.settings_first.unwrap_or(model.settings_first);
        model.defaults = self.defaults.unwrap_or(model.defaults);
        model.instructions_last = self.instructions_last.unwrap_or(model.instructions_last);
        model.caveat = self.caveat.or(model.caveat);
        let framing = &mut model.framing;
        framing.message = self.message_tokens.unwrap_or(framing.message);
        framing.call = self.call_tokens.unwrap_or(framing.call);
        framing.definition = self.definition_tokens.unwrap_or(framing.definition);
        framing.shared_prompt = self.shared_prompt.unwrap_or(framing.shared_prompt);
        framing
            .built_in
            .extend(self.built_in_tokens.unwrap_or_default());
        framing.reply = self.reply_tokens.unwrap_or(framing.reply);
        framing.tool_listing = self.tool_listing.unwrap_or(framing.tool_listing);
        framing.tool_prompt = self.tool_prompt.unwrap_or(framing.tool_prompt);
        framing.tool_prompt_forced = self.tool_prompt_forced.or(framing.tool_prompt_forced);
        framing.tool_prompt_alone = self.tool_prompt_alone.or(framing.tool_prompt_alone);
        framing.tool_prompt_responses =
            self.tool_prompt_responses.or(framing.tool_prompt_responses);
        Ok(model)
    }

    fn set_dialect(&self, model: &mut Model) -> Result<(), String> {
        let dialect = &mut model.dialect;
        if let Some(name) = &self.api {
            dialect.api = Api::named(name)?;
            model.vendor = dialect.api.vendor;
        }
        dialect.model_id.clone_from(&model.name);
        dialect.marker = model.cache.marker_style();
        dialect.thinking = self.thinking.unwrap_or(dialect.thinking);
        dialect.binds_thinking = self.binds_thinking.unwrap_or(dialect.binds_thinking);
        dialect.one_system_message = self
            .one_system_message
            .unwrap_or(dialect.one_system_message);
        dialect.reply_limit = self.reply_limit.or(dialect.reply_limit);
        Ok(())
    }

    fn set_prices(&self, model: &mut Model, undated: &str) -> Result<(), String> {
        let prices = &mut model.prices;
        prices.input = self.input.or(prices.input);
        prices.surcharge = self.surcharge.or(prices.surcharge);
        if let Some(tiers) = &self.tiers {
            prices.tiers.clone_from(tiers);
        }
        let input = prices.input;
        let ratio = |key: &str, price: Option<f64>| match (price, input) {
            (None, _) => Ok(None),
            (Some(0.0), Some(0.0)) => Ok(Some(1.0)),
            (Some(price), Some(input)) if input > 0.0 => Ok(Some(price / input)),
            _ => Err(format!("`{key}` needs an `input` price above 0")),
        };
        prices.read = ratio("read", self.read)?.unwrap_or(prices.read);
        prices.write = ratio("write", self.write)?.unwrap_or(prices.write);
        prices.long_write = ratio("long_write", self.long_write)?.unwrap_or(prices.long_write);
        prices.output = ratio("output", self.output)?.or(prices.output);

        let own_prices = [
            self.input,
            self.read,
            self.write,
            self.long_write,
            self.output,
        ];
        if let Some(date) = &self.price_date {
            model.price_date.clone_from(date);
        } else if own_prices.iter().any(Option::is_some) {
            model.price_date = undated.to_owned();
        }
        if let Some(change) = self.price_change.filter(|change| change.from <= today()) {
            prices.input = input.map(|input| input * change.times);
            model.price_date = change.from.to_string();
        }
        Ok(())
    }
}
