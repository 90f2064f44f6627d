//! `cutline.toml`: finding the nearest one, and reading it with the line of each setting.

use std::path::{Path, PathBuf};

use regex::Regex;
use serde::Deserialize;
use strum::VariantNames;
use toml::Spanned;

use super::always::{Always, WrittenAlways};
use super::read::{Lines, blame_pasting, read_text};
use crate::base::{Place, Problem, Rule, limits, words};

pub const FILE_NAME: &str = "cutline.toml";

/// A value, with the line that set it, so that a later layer can point at it.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting<T> {
    pub value: T,
    pub place: Place,
}

/// The settings of one `cutline.toml`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    pub knowledge: Option<Setting<PathBuf>>,
    pub model: Option<Setting<String>>,
    pub layout: Option<Setting<String>>,
    pub runtime: Runtime,
    pub wording: Wording,
    pub app: AppSettings,
    /// The rules whose warnings and notes are not shown.
    pub allow: Vec<Rule>,
    /// An error for each entry of `allow` that cannot apply. The entry is left out, and the rest of the file holds.
    pub refused: Vec<Problem>,
    pub always: Vec<Always>,
    pub masks: Masks,
    /// The `[models.NAME]` tables, which `billing` reads.
    pub models: Vec<(String, Setting<toml::Table>)>,
}

/// What runs a TSX agent. It means nothing for the other languages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Runtime {
    #[default]
    Sandbox,
    /// The user's own Node, with the user's rights.
    Node,
}

/// A project's replacements for the texts that cutline writes into the identity.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub rules: Option<String>,
    pub protocols: Option<String>,
    pub spoken: Option<String>,
    pub web: Option<String>,
    pub whatsapp: Option<String>,
}

/// The `[app]` table, with its paths made absolute.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AppSettings {
    /// `FILE[:NAME]`
    pub entry: Option<PathBuf>,
    /// `FILE:FUNCTION`
    pub setup: Option<PathBuf>,
}

/// What transcripts and diffs leave blank, as it differs from run to run.
#[derive(Clone, Debug, Default)]
pub struct Masks(pub Vec<Regex>);

impl PartialEq for Masks {
    fn eq(&self, other: &Masks) -> bool {
        self.0
            .iter()
            .map(Regex::as_str)
            .eq(other.0.iter().map(Regex::as_str))
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenTranscript {
    #[serde(default)]
    mask: Vec<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    allow: Vec<Spanned<String>>,
    #[serde(default)]
    always: Vec<Spanned<WrittenAlways>>,
    #[serde(default)]
    transcript: WrittenTranscript,
    knowledge: Option<Spanned<PathBuf>>,
    model: Option<Spanned<String>>,
    layout: Option<Spanned<String>>,
    #[serde(default)]
    runtime: Runtime,
    #[serde(default)]
    wording: Wording,
    #[serde(default)]
    app: AppSettings,
    #[serde(default)]
    models: std::collections::BTreeMap<Spanned<String>, toml::Table>,
}

impl Config {
    /// Where the settings for this folder may be, nearest first, up to the one that exists.
    pub fn candidates(folder: &Path) -> Vec<PathBuf> {
        let mut paths: Vec<_> = folder
            .ancestors()
            .map(|folder| folder.join(FILE_NAME))
            .collect();
        if let Some(found) = paths.iter().position(|path| path.is_file()) {
            paths.truncate(found + 1);
        }
        paths
    }

    /// Whether `allow` silences the problem. An error is never silenced.
    pub fn allows(&self, problem: &Problem) -> bool {
        !problem.is_error() && self.allow.contains(&problem.rule)
    }

    /// Without the rules that are for other agents.
    pub fn for_agent(mut self, slug: &str) -> Config {
        self.always
            .retain(|rule| rule.agent.as_ref().is_none_or(|own| own == slug));
        self
    }

    pub fn nearest(folder: &Path) -> Result<Config, Problem> {
        match Config::candidates(folder)
            .last()
            .filter(|path| path.is_file())
        {
            Some(path) => Config::parse(path, &read_text(path, limits::SOURCE)?),
            None => Ok(Config::default()),
        }
    }

    pub fn parse(path: &Path, text: &str) -> Result<Config, Problem> {
        let lines = Lines::of(text);
        let written: Written = toml::from_str(text).map_err(|error| {
            let line = error.span().map(|span| lines.line_at(span.start));
            blame_pasting(
                Problem::bad_file(path, line, name_the_nearest(error.message())),
                text,
            )
        })?;
        let place = |span: std::ops::Range<usize>| Place {
            file: path.into(),
            line: lines.line_at(span.start),
        };
        let setting = |text: Spanned<String>| Setting {
            place: place(text.span()),
            value: text.into_inner(),
        };
        let (mut allow, mut refused) = (Vec::new(), Vec::new());
        for name in written.allow.into_iter().map(setting) {
            match rule(&name)? {
                rule if rule.can_be_allowed() => allow.push(rule),
                rule => refused.push(cannot_allow(rule).or_at(Some(&name.place))),
            }
        }
        let always = written.always.into_iter().map(|rule| {
            let place = place(rule.span());
            rule.into_inner().at(place)
        });
        let masks = written
            .transcript
            .mask
            .into_iter()
            .map(|pattern| mask(&setting(pattern)));
        let mut models = Vec::new();
        for (name, value) in written.models {
            let place = place(name.span());
            models.push((name.into_inner(), Setting { value, place }));
        }
        Ok(Config {
            allow,
            refused,
            always: always.collect::<Result<_, _>>()?,
            masks: Masks(masks.collect::<Result<_, _>>()?),
            knowledge: written.knowledge.map(|page| Setting {
                place: place(page.span()),
                value: path.with_file_name("").join(page.get_ref()),
            }),
            model: written.model.map(setting),
            layout: written.layout.map(setting),
            runtime: written.runtime,
            wording: written.wording,
            app: AppSettings {
                entry: written
                    .app
                    .entry
                    .map(|entry| path.with_file_name("").join(entry)),
                setup: written
                    .app
                    .setup
                    .map(|setup| path.with_file_name("").join(setup)),
            },
            models,
        })
    }
}

fn rule(name: &Setting<String>) -> Result<Rule, Problem> {
    name.value.trim().replace('_', "-").parse().map_err(|_| {
        let message = words::unknown("rule", &name.value, Rule::VARIANTS.iter().copied());
        Problem::new(Rule::BadFile, message).or_at(Some(&name.place))
    })
}

fn cannot_allow(rule: Rule) -> Problem {
    let message = format!("`allow` cannot silence `{rule}`, which is an error");
    Problem::new(Rule::BadFile, message).hint(match rule {
        Rule::ClosedTool => {
            "remove it, and give a step that is meant to be refused \"expect\": {\"refused\": true}"
        }
        _ => "remove it",
    })
}

fn mask(pattern: &Setting<String>) -> Result<Regex, Problem> {
    let cause = match Regex::new(&pattern.value) {
        Ok(mask) if !mask.is_match("") => return Ok(mask),
        Ok(_) => "it matches where there is no text".to_owned(),
        // The last line has the cause, and those before it draw the pattern.
        Err(error) => error
            .to_string()
            .lines()
            .last()
            .unwrap_or_default()
            .replace("error: ", ""),
    };
    let message = format!(
        "the mask `{}` cannot be used: {cause}",
        words::clip(&pattern.value, 60)
    );
    let problem = Problem::new(Rule::BadFile, message)
        .hint("a mask is a regular expression, such as '[0-9a-f]{6}'");
    Err(problem.or_at(Some(&pattern.place)))
}

/// Rewrites serde's ``unknown field `x`, expected one of …`` to name the nearest key.
pub fn name_the_nearest(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(key) if message.starts_with("unknown field") => words::unknown("key", key, quoted),
        _ => message.to_owned(),
    }
}
