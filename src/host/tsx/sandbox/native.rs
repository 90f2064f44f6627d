//! The few functions that our runtime takes from Rust in the sandbox. `native.d.ts` declares them.

use std::cell::RefCell;
use std::collections::HashMap;

use icu_collator::options::{CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::CollationNumericOrdering;
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;
use rquickjs::{Ctx, Function, Module, Object, Result, Value};

use super::web;
use crate::base::words;
use crate::host::tsx::importer::{Importer, OURS};

pub fn install<'js>(ctx: &Ctx<'js>, importer: Importer) -> Result<()> {
    let native = Object::new(ctx.clone())?;
    let class_facts =
        move |id: usize| serde_json::to_string(&importer.0.borrow().classes.get(id)).ok();
    native.set("classFacts", Function::new(ctx.clone(), class_facts))?;
    native.set(
        "folded",
        Function::new(ctx.clone(), |text: String| words::folded(&text)),
    )?;

    let collators = RefCell::new(HashMap::new());
    let collate =
        move |left: String, right: String, locale: String, sensitivity: String, numeric: bool| {
            let mut collators = collators.borrow_mut();
            let known = collators
                .entry((locale, sensitivity, numeric))
                .or_insert_with_key(|key| collator(&key.0, &key.1, key.2));
            known
                .as_ref()
                .map(|collator| collator.compare(&left, &right) as i32)
        };
    let native_web = web::functions(ctx)?;
    native_web.set("collate", Function::new(ctx.clone(), collate))?;
    ctx.globals().set("nativeWeb", native_web)?;

    let lazy = |ctx: Ctx<'js>, name: String| -> Result<Object<'js>> {
        let key = format!("{OURS}{name}");
        if let Some(module) = ctx.globals().get(&key)? {
            return Ok(module);
        }
        let module = evaluate_ours(&ctx, &name)?;
        ctx.globals().set(key, module.clone())?;
        Ok(module)
    };
    native.set("lazy", Function::new(ctx.clone(), lazy))?;
    ctx.globals().set("native", native)
}

pub fn on_rejection<'js>(ctx: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, is_handled: bool) {
    let listener = ctx
        .globals()
        .get::<_, Object>("native")
        .and_then(|native| native.get::<_, Function>("onRejection"));
    if listener
        .and_then(|listener| listener.call::<_, ()>((promise, reason, is_handled)))
        .is_err()
    {
        ctx.catch();
    }
}

/// Evaluates one of our modules now, and gives its exports.
pub fn evaluate_ours<'js>(ctx: &Ctx<'js>, name: &str) -> Result<Object<'js>> {
    let source = format!(
        "export * as all from {};",
        serde_json::json!(format!("{OURS}tsx/{name}"))
    );
    let (module, done) =
        Module::declare(ctx.clone(), format!("{OURS}open {name}"), source)?.eval()?;
    done.finish::<()>()?;
    module.get("all")
}

/// The same CLDR collation that Node uses.
fn collator(locale: &str, sensitivity: &str, numeric: bool) -> Option<CollatorBorrowed<'static>> {
    let mut preferences = CollatorPreferences::from(&locale.parse::<Locale>().ok()?);
    if numeric {
        preferences.numeric_ordering = Some(CollationNumericOrdering::True);
    }
    let mut options = CollatorOptions::default();
    options.case_level = (sensitivity == "case").then_some(CaseLevel::On);
    options.strength = Some(match sensitivity {
        "base" | "case" => Strength::Primary,
        "accent" => Strength::Secondary,
        _ => Strength::Tertiary,
    });
    CollatorBorrowed::try_new(preferences, options).ok()
}
