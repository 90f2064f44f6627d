//! The models that can be named: those of `assets/models.toml`, and the user's own.

use std::sync::{Arc, LazyLock};

use super::model::Model;
use super::spec::Spec;
use crate::api::Vendor;
use crate::base::{Problem, words};
use crate::files::config::{self, Config};

pub const DEFAULT_MODEL: &str = "claude-sonnet-5-5";

static BUILT_IN: LazyLock<Catalog> = LazyLock::new(|| {
    Catalog::parse(include_str!("../../assets/models.toml")).expect("the built-in models are valid")
});

/// The listed models, and the families whose rules the others get.
#[derive(Clone, Debug)]
pub struct Catalog {
    models: Vec<Arc<Model>>,
    families: Vec<Arc<Family>>,
}

#[derive(Debug)]
struct Family {
    /// How its members' names start, or end after a `*`.
    names: Vec<String>,
    rules: Model,
}

/// Tables come with their places, since the file's order is the order of the list of models.
#[derive(serde::Deserialize)]
struct ModelsFile {
    date: String,
    families: Tables,
    models: Tables,
}

type Tables = std::collections::BTreeMap<toml::Spanned<String>, toml::Table>;

fn in_file_order(tables: Tables) -> impl Iterator<Item = (String, toml::Table)> {
    let mut tables: Vec<_> = tables.into_iter().collect();
    tables.sort_by_key(|(name, _)| name.span().start);
    tables
        .into_iter()
        .map(|(name, table)| (name.into_inner(), table))
}

impl Catalog {
    pub fn new(config: &Config) -> Result<Catalog, Problem> {
        let mut catalog = BUILT_IN.clone();
        let mut own: Vec<_> = config.models.iter().collect();
        own.sort_by_key(|(_, setting)| setting.place.line);
        for (name, setting) in own {
            catalog
                .add(name, setting.value.clone(), config::FILE_NAME)
                .map_err(|cause| {
                    let message = format!("in [models.{}]: {cause}", words::clip(name, 60));
                    Problem::bad_file(&setting.place.file, Some(setting.place.line), message)
                })?;
        }
        Ok(catalog)
    }

    /// The models of `assets/models.toml` alone.
    pub fn built_in() -> &'static Catalog {
        &BUILT_IN
    }

    pub fn models(&self) -> &[Arc<Model>] {
        &self.models
    }

    /// The model with this name or dated id, in any case. Its bodies name it as it was typed.
    pub fn find(&self, name: &str) -> Result<Arc<Model>, Problem> {
        let Some(known) = self.known(name) else {
            let names = self.models.iter().map(|model| &*model.name);
            return Err(Problem::usage(words::unknown("model", name, names))
                .hint("a model of your own goes under [models.NAME] in cutline.toml"));
        };
        let mut model = Model::clone(known);
        name.trim().clone_into(&mut model.dialect.model_id);
        Ok(Arc::new(model))
    }

    /// As [`Catalog::find`], but a model that is not listed gets the rules of the family that its name or else its
    /// vendor points to, and no price.
    pub fn find_or_guess(&self, name: &str, vendor: Vendor) -> Arc<Model> {
        self.find(name).unwrap_or_else(|_| {
            let name = name.trim().to_owned();
            // OpenAI's own models have telling names, so any other on its API is taken for an open one.
            let names = match vendor {
                Vendor::OpenAi => vec![name.clone(), "llama".to_owned()],
                _ => vec![name.clone()],
            };
            let mut model = self.guess(&names, vendor).clone();
            model.dialect.model_id.clone_from(&name);
            Arc::new(Model { name, ..model })
        })
    }

    pub fn known(&self, name: &str) -> Option<&Arc<Model>> {
        // One snapshot may be listed by its date, where its price differs from the others'.
        let own_name = without_vendor(name);
        let names = [name, &own_name, undated(&own_name)];
        let index = names.into_iter().find_map(|name| self.position(name))?;
        Some(&self.models[index])
    }

    /// Rules without prices for a model that is not listed, under the name of the family that they come from.
    pub fn guess(&self, names: &[String], vendor: Vendor) -> &Model {
        names
            .iter()
            .find_map(|name| self.family_of(name))
            .unwrap_or_else(|| {
                let mut all = self.families.iter().map(|family| &family.rules);
                all.find(|rules| rules.vendor == vendor)
                    .expect("every vendor has a family")
            })
    }

    fn position(&self, name: &str) -> Option<usize> {
        // Gateways write `claude-sonnet-4.5` for `claude-sonnet-4-5`.
        let plain = |name: &str| name.trim().to_lowercase().replace('.', "-");
        let wanted = plain(name);
        self.models
            .iter()
            .position(|model| plain(&model.name) == wanted)
    }

    fn family_of(&self, name: &str) -> Option<&Model> {
        let name = without_vendor(name);
        let fit = |pattern: &String| match pattern.strip_prefix('*') {
            Some(ending) => name.ends_with(ending).then_some(usize::MAX),
            None => name.starts_with(pattern).then_some(pattern.len()),
        };
        let fits = self
            .families
            .iter()
            .filter_map(|family| Some((family.names.iter().filter_map(fit).max()?, family)));
        fits.max_by_key(|(fit, _)| *fit)
            .map(|(_, family)| &family.rules)
    }

    fn parse(text: &str) -> Result<Catalog, String> {
        let written: ModelsFile = toml::from_str(text).map_err(|error| error.to_string())?;
        let mut catalog = Catalog {
            models: Vec::new(),
            families: Vec::new(),
        };
        let blank = Model {
            price_date: written.date.clone(),
            ..Model::default()
        };
        for (name, mut table) in in_file_order(written.families) {
            let names = table
                .remove("names")
                .and_then(|names| names.try_into().ok())
                .ok_or("a family has no names")?;
            let spec = Spec::parse(table)?;
            let base = spec
                .like
                .as_deref()
                .map_or(Ok(&blank), |like| catalog.liked(like))?;
            let mut rules = spec.over(base, &name, &written.date)?;
            rules.prices.input = None;
            catalog.families.push(Arc::new(Family { names, rules }));
        }
        for (name, table) in in_file_order(written.models) {
            catalog.add(&name, table, &written.date)?;
        }
        Ok(catalog)
    }

    fn add(&mut self, name: &str, table: toml::Table, undated: &str) -> Result<(), String> {
        let spec = Spec::parse(table)?;
        let base = match &spec.like {
            Some(like) => self.liked(like)?,
            None => (self
                .known(name)
                .map(|model| &**model)
                .or_else(|| self.family_of(name)))
            .ok_or("say whose rules it follows, as in `like = \"gpt-4.1\"` or `like = \"vllm\"`")?,
        };
        let model = Arc::new(spec.over(base, name, undated)?);
        match self.position(name) {
            Some(index) => self.models[index] = model,
            None => self.models.push(model),
        }
        Ok(())
    }

    fn liked(&self, name: &str) -> Result<&Model, String> {
        let families = self.families.iter().map(|family| &family.rules);
        let family = families
            .clone()
            .find(|rules| rules.name.eq_ignore_ascii_case(name));
        family
            .or_else(|| self.known(name).map(|model| &**model))
            .ok_or_else(|| {
                let all = families.chain(self.models.iter().map(|model| &**model));
                words::unknown("model", name, all.map(|model| &*model.name))
            })
    }
}

/// The name in lower case, without a gateway's `openai/` or a cloud's `us.anthropic.`.
fn without_vendor(name: &str) -> String {
    let name = name
        .trim()
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let vendors = [
        "anthropic.",
        "openai.",
        "amazon.",
        "meta.",
        "xai.",
        "moonshotai.",
    ];
    match vendors.iter().find_map(|vendor| name.rsplit_once(vendor)) {
        Some((_, own)) => own.to_owned(),
        None => name,
    }
}

/// The name without `-20250929`, `@20250929`, `-2024-07-18`, `-0813`, `-001` and the like.
fn undated(name: &str) -> &str {
    const ENDINGS: [&str; 12] = [
        "-v#:#",
        "-v1",
        ".gguf",
        "-latest",
        "-########",
        "@########",
        "-####-##-##",
        "-##-####",
        "-####",
        "-###",
        "-preview",
        "-0",
    ];
    ENDINGS.iter().fold(name, |name, ending| {
        let fits = |(found, wanted): (u8, u8)| {
            if wanted == b'#' {
                found.is_ascii_digit()
            } else {
                found == wanted
            }
        };
        match name
            .len()
            .checked_sub(ending.len())
            .and_then(|start| name.split_at_checked(start))
        {
            Some((stem, end)) if end.bytes().zip(ending.bytes()).all(fits) => stem,
            _ => name,
        }
    })
}
