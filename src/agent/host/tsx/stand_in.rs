//! The source of the modules that stand in for the SDK, for packages that do not load, and for JSON files.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::script::CHANNEL_RULES;

/// A JSON file with more keys than this is a table to look things up in, not a module.
const MOST_JSON_EXPORTS: usize = 1000;

/// Our SDK, with a stand-in for each name that is taken from it and that it does not have.
pub fn for_sdk(importer: &str, specifier: &str, names: &BTreeSet<String>) -> String {
    let import = json!([importer, specifier]);
    let mut source = "import * as sdk from './sdk.ts'; export * from './sdk.ts';".to_owned();
    if names.contains("z") {
        // The SDK's `z` is zod's, so it is the project's own zod if there is one.
        source += "export {z} from 'zod';";
    }
    let notes = CHANNEL_RULES.map(|(key, note)| (key.to_owned(), json!(note.trim())));
    source += &format!(
        "export const CHANNEL_RULES = {};",
        Value::Object(notes.into_iter().collect())
    );
    let others = names
        .iter()
        .filter(|name| !["z", "CHANNEL_RULES"].contains(&name.as_str()));
    source
        + &exports(others, |name| {
            format!("sdk[{name}] ?? sdk.standInFor({name}, {import})")
        })
}

/// Our own small zod, for a project that has none.
pub fn for_zod(names: &BTreeSet<String>) -> String {
    let others = names
        .iter()
        .filter(|name| !["z", "default"].contains(&name.as_str()));
    let named = exports(others, |name| format!("z[{name}]"));
    format!("import {{z}} from './z.ts'; export {{z, z as default}}; {named}")
}

/// A module that exports just the names that are taken from a package. `why` ends the message that
/// using one of them gives.
pub fn for_package(
    specifier: &str,
    names: &BTreeSet<String>,
    why: Option<&str>,
    hint: Option<&str>,
) -> String {
    let (package, reason) = (json!(specifier), json!({"why": why, "hint": hint}));
    let named = exports(names.iter(), |name| {
        format!("fromPackage({package}, {name}, {reason})")
    });
    // The names that `await import(…)` takes cannot be read ahead, so `then` hands it the whole stand-in.
    format!(
        "import {{fromPackage, noteImport}} from './sandbox/packages.ts'; noteImport({package}); {named} \
         export const then = (resolve) => resolve(fromPackage({package}, 'default', {reason}));"
    )
}

/// The file's value is the default export. An object's keys are exports too, as bundlers have it.
pub fn for_json(text: &str) -> serde_json::Result<String> {
    let data: Value = serde_json::from_str(text)?;
    let object = data
        .as_object()
        .filter(|object| object.len() <= MOST_JSON_EXPORTS);
    let keys = object.into_iter().flat_map(|object| object.keys());
    let named = exports(keys.filter(|key| *key != "default"), |key| {
        format!("data[{key}]")
    });
    Ok(format!(
        "const data = JSON.parse({}); export default data; {named}",
        json!(text)
    ))
}

/// Exports each name. `value` is given it as a JavaScript string, and gives an expression.
fn exports<'n>(
    names: impl Iterator<Item = &'n String>,
    value: impl Fn(&Value) -> String,
) -> String {
    let mut source = String::new();
    for (index, name) in names.enumerate() {
        let name = json!(name);
        source += &format!(
            "const v{index} = {}; export {{v{index} as {name}}};",
            value(&name)
        );
    }
    source
}
