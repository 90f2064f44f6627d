//! Fills the templates in `assets/report/`, which escape all that they are given.

use std::hash::Hasher;

use include_dir::{Dir, include_dir};
use minijinja::{Environment, HtmlEscape, UndefinedBehavior, Value, context};
use serde_json::{Value as Json, json};

use super::Report;
use super::blank::BLANK_WORD;
use super::mask::Mask;
use super::page::Page;
use crate::agent::host::strip_types;
use crate::base::{Problem, words};
use crate::billing::{Catalog, Counter, dollars};

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/report");

const STYLES: [&str; 4] = ["page.css", "bars.css", "steps.css", "detail.css"];
/// Each comes after those that it imports.
const SCRIPTS: [&str; 9] = [
    "dom.ts",
    "replay.ts",
    "focus.ts",
    "place.ts",
    "cue.ts",
    "bill.ts",
    "remarks.ts",
    "prompt.ts",
    "main.ts",
];

impl Report<'_> {
    pub fn html(&self, counter: &mut Counter) -> Result<String, Problem> {
        let catalog = Catalog::new(&self.timeline.config)?;
        let mask = Mask::new(self.timeline, catalog, self.disclosure);
        let page = Page::of(self, &mask, counter);
        let context = context! {
            page => template_value(json!(page)),
            style => Value::from_safe_string(STYLES.into_iter().filter_map(asset).collect()),
            script => Value::from_safe_string(script()),
            version => env!("CARGO_PKG_VERSION"),
        };
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.set_loader(|name| Ok(asset(name).map(str::to_owned)));
        let approx = self.ledger.approx;
        templates.add_filter("cost", move |sum: f64| format!("{approx}{}", dollars(sum)));
        templates.add_filter("tokens", move |count: u64| {
            format!("{approx}{}", words::grouped(count))
        });
        templates.add_filter("with_bars", with_bars);
        templates.add_filter("counted", |number: usize, noun: &str| {
            words::counted(number, noun)
        });
        let html = templates
            .get_template("page.html")
            .and_then(|template| template.render(context));
        let html =
            html.map_err(|error| Problem::usage(format!("cannot make the page: {error}")))?;
        Ok(format!("{html}{}", seal(html.as_bytes())))
    }
}

/// Whether the file is a page as cutline wrote it, with nobody's edits in it.
pub fn is_untouched_page(file: &[u8]) -> bool {
    let (page, last_line) = file.split_at(file.len().saturating_sub(seal(&[]).len()));
    last_line == seal(page).as_bytes()
}

fn seal(page: &[u8]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(page);
    format!("\n<!-- cutline report {:016x} -->\n", hasher.finish())
}

/// Escapes the text, and marks each blank in it to be drawn as a bar.
fn with_bars(text: &str) -> Value {
    let escaped = HtmlEscape(text).to_string();
    let bars = escaped.replace(BLANK_WORD, &format!("<s>{BLANK_WORD}</s>"));
    Value::from_safe_string(bars.replace("</s> <s>", " "))
}

/// An inline script cannot import, so the modules become one. Each import must be on a line of its own.
fn script() -> String {
    let modules = SCRIPTS.into_iter().filter_map(asset);
    let lines = modules.flat_map(|module| module.split_inclusive('\n'));
    let source: String = lines.filter(|line| !line.starts_with("import ")).collect();
    strip_types("report.ts", &source)
}

fn asset(name: &str) -> Option<&'static str> {
    ASSETS.get_file(name)?.contents_utf8()
}

fn template_value(json: Json) -> Value {
    match json {
        Json::Null => Value::from(()),
        Json::Bool(flag) => flag.into(),
        Json::Number(number) => number
            .as_u64()
            .map_or_else(|| number.as_f64().into(), Value::from),
        Json::String(text) => text.into(),
        Json::Array(items) => items.into_iter().map(template_value).collect(),
        Json::Object(fields) => Value::from_pairs(
            fields
                .into_iter()
                .map(|(key, value)| (key, template_value(value))),
        ),
    }
}
