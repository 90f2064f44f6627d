//! A model as TOML describes it: the keys that differ from the model that it is like.

use serde::Deserialize;

use super::model::{Api, CacheKind, Model, Surcharge};
use crate::files::config::name_the_nearest;

/// No provider comes near these, and they keep sums of tokens far from overflow.
const MOST_TOKENS: u64 = 10_000_000;
const MOST_SCALE: f64 = 100.0;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    pub like: Option<String>,
    api: Option<Api>,
    cache: Option<CacheKind>,
    minimum: Option<u64>,
    step: Option<u64>,
    lifetime: Option<f64>,
    long_lifetime: Option<f64>,
    scale: Option<f64>,
    input: Option<f64>,
    read: Option<f64>,
    write: Option<f64>,
    long_write: Option<f64>,
    surcharge: Option<Surcharge>,
    price_date: Option<String>,
    message_tokens: Option<u64>,
    call_tokens: Option<u64>,
    reply_tokens: Option<u64>,
    tool_listing: Option<bool>,
    tool_prompt: Option<u64>,
    tool_prompt_forced: Option<u64>,
    tool_prompt_alone: Option<u64>,
    tool_prompt_responses: Option<u64>,
    caveat: Option<String>,
}

impl Spec {
    pub fn parse(mut table: toml::Table) -> Result<Spec, String> {
        if let Some(date) = table
            .get_mut("price_date")
            .filter(|date| date.is_datetime())
        {
            *date = date.to_string().into();
        }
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
            ("message_tokens", self.message_tokens),
            ("call_tokens", self.call_tokens),
            ("reply_tokens", self.reply_tokens),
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
        model.api = self.api.unwrap_or(model.api);
        model.cache = self.cache.unwrap_or(model.cache);
        model.minimum = self.minimum.unwrap_or(model.minimum);
        model.step = self.step.unwrap_or(model.step).max(1);
        model.lifetime = self.lifetime.unwrap_or(model.lifetime);
        model.long_lifetime = self.long_lifetime.or(model.long_lifetime);
        model.scale = self.scale.or(model.scale);
        model.caveat = self.caveat.or(model.caveat);
        let framing = &mut model.framing;
        framing.message = self.message_tokens.unwrap_or(framing.message);
        framing.call = self.call_tokens.unwrap_or(framing.call);
        framing.reply = self.reply_tokens.unwrap_or(framing.reply);
        framing.tool_listing = self.tool_listing.unwrap_or(framing.tool_listing);
        framing.tool_prompt = self.tool_prompt.unwrap_or(framing.tool_prompt);
        framing.tool_prompt_forced = self.tool_prompt_forced.or(framing.tool_prompt_forced);
        framing.tool_prompt_alone = self.tool_prompt_alone.or(framing.tool_prompt_alone);
        framing.tool_prompt_responses =
            self.tool_prompt_responses.or(framing.tool_prompt_responses);
        Ok(model)
    }

    fn set_prices(&self, model: &mut Model, undated: &str) -> Result<(), String> {
        let prices = &mut model.prices;
        prices.input = self.input.or(prices.input);
        prices.surcharge = self.surcharge.or(prices.surcharge);
        for (key, price, ratio) in [
            ("read", self.read, &mut prices.read),
            ("write", self.write, &mut prices.write),
            ("long_write", self.long_write, &mut prices.long_write),
        ] {
            match (price, prices.input) {
                (None, _) | (Some(0.0), Some(0.0)) => {}
                (Some(price), Some(input)) if input > 0.0 => *ratio = price / input,
                _ => return Err(format!("`{key}` needs an `input` price above 0")),
            }
        }
        if let Some(date) = &self.price_date {
            model.price_date.clone_from(date);
        } else if self
            .input
            .or(self.read)
            .or(self.write)
            .or(self.long_write)
            .is_some()
        {
            model.price_date = undated.to_owned();
        }
        Ok(())
    }
}
