//! The model and the layout that a call is billed on.

use std::sync::Arc;

use super::{Catalog, Counter, DEFAULT_MODEL, Layout, Ledger, Model, dollars};
use crate::base::Problem;
use crate::call::Timeline;
use crate::files::config::{Config, Setting};

/// What flags and keys asked for. They beat `cutline.toml`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wishes {
    pub model: Option<String>,
    pub layout: Option<Layout>,
    pub warm: bool,
}

#[derive(Clone, Debug)]
pub struct Terms {
    pub model: Arc<Model>,
    pub layout: Layout,
    pub warm: bool,
}

impl Terms {
    pub fn new(wishes: &Wishes, config: &Config) -> Result<Terms, Problem> {
        let catalog = Catalog::new(config)?;
        let model = match &wishes.model {
            Some(name) => catalog.find(name)?,
            None => configured(config.model.as_ref(), |name| catalog.find(name))?
                .map_or_else(|| catalog.find(DEFAULT_MODEL), Ok)?,
        };
        let layout = match wishes.layout {
            Some(layout) => layout,
            None => configured(config.layout.as_ref(), Layout::named)?.unwrap_or_default(),
        };
        Ok(Terms {
            model,
            layout,
            warm: wishes.warm,
        })
    }

    pub fn ledger(&self, timeline: &Timeline, counter: &mut Counter) -> Ledger {
        Ledger::of(timeline, &self.model, self.layout, self.warm, counter)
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

    /// What a figure in dollars is shown with.
    pub fn price_label(&self) -> String {
        format!("{}, prices of {}", self.name, self.price_date)
    }
}

impl Ledger {
    /// The line that goes under a table of this ledger's figures.
    pub fn terms_in_words(&self) -> String {
        let start = if self.warm { "warm" } else { "cold" };
        let counts = if self.model.approx().is_empty() {
            ""
        } else {
            " · counts are estimates"
        };
        let bound = if self.lower_bound {
            " · a lower bound, as a golden has no replies"
        } else {
            ""
        };
        format!(
            "{} · {} layout · {start} start · input only{counts}{bound}",
            self.model.price_label(),
            self.layout
        )
    }
}
