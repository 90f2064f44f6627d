//! The model and the layout that a call is billed on.

use std::sync::Arc;

use super::{Catalog, DEFAULT_MODEL, Model, dollars};
use crate::api::{Api, Effort, MarkerStyle, Thinking, Vendor, chat, responses};
use crate::base::Problem;
use crate::files::config::{Config, Setting};
use crate::timeline::Layout;

/// What flags and keys asked for. They beat `cutline.toml`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub model: Option<String>,
    pub layout: Option<Layout>,
    pub warm: bool,
    /// The API to write bodies for, in place of the model's own.
    pub api: Option<&'static Api>,
    pub effort: Option<Effort>,
    /// Accept a model that is not listed, as a real server may have any.
    pub any_model: bool,
}

/// The model and layout to bill on, and whether the cache starts warm.
#[derive(Clone, Debug, PartialEq)]
pub struct BillingTerms {
    pub model: Arc<Model>,
    pub layout: Layout,
    pub warm: bool,
}

impl BillingTerms {
    pub fn new(overrides: &Overrides, config: &Config) -> Result<BillingTerms, Problem> {
        let catalog = Catalog::new(config)?;
        let vendor = overrides.api.map(|api| api.vendor).unwrap_or_default();
        let find = |name: &str| {
            if overrides.any_model && !name.trim().is_empty() {
                Ok(catalog.find_or_guess(name, vendor))
            } else {
                catalog.find(name)
            }
        };
        let mut model = match &overrides.model {
            Some(name) => find(name)?,
            None => match configured(config.model.as_ref(), find)? {
                Some(model) => model,
                None => catalog.find(DEFAULT_MODEL)?,
            },
        };
        let own = Arc::make_mut(&mut model);
        adapt_dialect(own, overrides);
        if !config.models.is_empty() {
            let mut built_in = Catalog::built_in().find_or_guess(&own.dialect.model_id, vendor);
            adapt_dialect(Arc::make_mut(&mut built_in), overrides);
            own.built_in = Some(built_in);
        }
        if let (None, Some(setting)) = (&overrides.model, &config.model) {
            own.chosen_at = Some(setting.place.clone());
        }
        let layout = match overrides.layout {
            Some(layout) => layout,
            None => configured(config.layout.as_ref(), Layout::named)?.unwrap_or_default(),
        };
        Ok(BillingTerms {
            model,
            layout,
            warm: overrides.warm,
        })
    }
}

/// Makes the model's bodies follow `--api` and `--effort`.
fn adapt_dialect(model: &mut Model, overrides: &Overrides) {
    let dialect = &mut model.dialect;
    dialect.effort = overrides.effort;
    // While OpenAI's newer models reason, Chat refuses their tools.
    let is_openais_own = *dialect.api == chat::API && !dialect.one_system_message;
    if is_openais_own && overrides.effort.is_some() && dialect.thinking != Thinking::Never {
        dialect.api = &responses::API;
    }
    let Some(api) = overrides.api else {
        return;
    };
    dialect.api = api;
    if api.vendor != model.vendor {
        // A gateway gathers all system messages at the front, which would move the view.
        dialect.one_system_message |= api.vendor == Vendor::OpenAi;
        // Gateways take Anthropic's markers in a Chat body. No other marker crosses to another vendor's API.
        let crosses = *api == chat::API && dialect.marker == Some(MarkerStyle::CacheControl);
        dialect.marker = dialect.marker.filter(|_| crosses);
    }
}

fn configured<T>(
    setting: Option<&Setting<String>>,
    find: impl Fn(&str) -> Result<T, Problem>,
) -> Result<Option<T>, Problem> {
    setting
        .map(|setting| find(&setting.value).map_err(|problem| problem.or_at(Some(&setting.place))))
        .transpose()
}

impl Model {
    /// `≈$0.0051`
    pub fn cost(&self, sum: Option<f64>) -> String {
        sum.map_or("no price".to_owned(), |sum| {
            format!("{}{}", self.approx(), dollars(sum))
        })
    }

    /// `≈2,410`
    pub fn tokens(&self, count: u64) -> String {
        format!(
            "{}{}",
            if count > 0 { self.approx() } else { "" },
            crate::base::words::grouped(count)
        )
    }

    /// For the line under a table of costs.
    pub fn what_costs_cover(&self) -> &'static str {
        if self.approx().is_empty() {
            "input and output"
        } else {
            "input and output · counts are estimates"
        }
    }

    /// What a figure in dollars is shown with.
    pub fn price_label(&self) -> String {
        if self.name.is_empty() {
            return "no model was asked".to_owned();
        }
        format!("{}, prices of {}", self.name_and_tiers(), self.price_date)
    }
}
