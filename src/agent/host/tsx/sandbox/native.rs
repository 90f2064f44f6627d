//! The few functions that our runtime takes from Rust in the sandbox. `native.d.ts` declares them.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use rquickjs::{Ctx, Function, Module, Object, Result, Value};

use super::cache::Key;
use super::packages::Packages;
use super::web;
use crate::agent::host::protocol::Question;
use crate::agent::host::tsx::importer::{Importer, OURS};
use crate::agent::host::tsx::outside;
use crate::base::{limits, words};
use crate::files::read::read_text;

pub fn install<'js>(
    ctx: &Ctx<'js>,
    importer: Importer,
    packages: Rc<RefCell<Packages>>,
) -> Result<()> {
    let native = Object::new(ctx.clone())?;
    let class_facts =
        move |id: usize| serde_json::to_string(&importer.0.borrow().classes.get(id)).ok();
    native.set("classFacts", Function::new(ctx.clone(), class_facts))?;
    native.set(
        "folded",
        Function::new(ctx.clone(), |text: String| words::folded(&text)),
    )?;

    let native_web = web::functions(ctx)?;
    let root = packages.clone();
    let is_filled = move |name: String, with_env_files: bool| {
        let own = outside::ask(Question::Variable(name.clone()));
        let in_a_file = || with_env_files && is_in_env_file(&root.borrow().root, &name);
        let own = own.ok().map(|value| !value.is_empty());
        own.or_else(|| in_a_file().then_some(true))
    };
    native_web.set("isVariableFilled", Function::new(ctx.clone(), is_filled))?;
    let ask_node = move |call: String| ask_node(call, &mut packages.borrow_mut());
    native_web.set("askNode", Function::new(ctx.clone(), ask_node))?;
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

/// Answers are kept beside the compiled packages, so that a save asks nothing twice.
fn ask_node(call: String, packages: &mut Packages) -> String {
    let key = Key::of_text(&call);
    if let Some(answer) = packages.cache.get(key) {
        return String::from_utf8_lossy(&answer).into_owned();
    }
    match outside::ask(Question::Locale(call)) {
        Ok(answer) => {
            packages.cache.put(key, answer.as_bytes());
            answer
        }
        Err(why) => serde_json::json!({ "refused": why }).to_string(),
    }
}

fn is_in_env_file(root: &Path, name: &str) -> bool {
    let sets_it = |line: &str| {
        let before = line.split_once('=').map(|(before, _)| before);
        before.is_some_and(|before| before.trim().trim_start_matches("export ") == name)
    };
    [".env", ".env.local", ".env.development", ".env.production"]
        .iter()
        .filter_map(|file| read_text(&root.join(file), limits::SOURCE).ok())
        .any(|text| text.lines().any(sets_it))
}
