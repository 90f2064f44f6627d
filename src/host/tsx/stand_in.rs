//! The source of the modules that stand in for packages and JSON files.

use serde_json::{Value, json};

/// A JSON file with more keys than this is a table to look things up in, not a module.
const MOST_JSON_EXPORTS: usize = 1000;

/// A module that exports just the names that are taken from a package.
pub fn for_package(specifier: &str, names: &[&str]) -> String {
    let is_package = |name: &str| {
        specifier
            .strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let (is_sdk, is_zod) = (
        is_package("@pinecall/agents") || is_package("pinecall"),
        is_package("zod"),
    );
    let package = json!(specifier);
    let mut source = String::new();
    if is_sdk {
        source += "import * as sdk from './sdk.ts'; export * from './sdk.ts';";
    }
    if is_zod || is_sdk && names.contains(&"z") {
        source += "import {z} from './z.ts';";
    }
    if !is_sdk && !is_zod {
        // The names that `await import(…)` takes cannot be read ahead, so `then` hands it the whole stand-in.
        source += "import {fromPackage} from './packages.ts';";
        source += &format!(
            "export const then = (resolve) => resolve(fromPackage({package}, 'default'));"
        );
    }
    source
        + &exports(names.iter().copied(), |name, quoted| match name {
            "z" if is_sdk || is_zod => "z".to_owned(),
            "default" if is_zod => "z".to_owned(),
            _ if is_zod => format!("z[{quoted}]"),
            _ if is_sdk => format!("sdk[{quoted}] ?? sdk.standInFor({quoted}, {package})"),
            _ => format!("fromPackage({package}, {quoted})"),
        })
}

/// The file's value is the default export. An object's keys are exports too, as bundlers have it.
pub fn for_json(text: &str) -> serde_json::Result<String> {
    let data: Value = serde_json::from_str(text)?;
    let object = data
        .as_object()
        .filter(|object| object.len() <= MOST_JSON_EXPORTS);
    let keys = object
        .into_iter()
        .flatten()
        .map(|(key, _)| key.as_str())
        .filter(|key| *key != "default");
    let named = exports(keys, |_, quoted| format!("data[{quoted}]"));
    Ok(format!(
        "const data = JSON.parse({}); export default data; {named}",
        json!(text)
    ))
}

fn exports<'n>(
    names: impl Iterator<Item = &'n str>,
    value: impl Fn(&str, &Value) -> String,
) -> String {
    let statements = names.enumerate().map(|(index, name)| {
        let quoted = json!(name);
        format!(
            "const v{index} = {}; export {{v{index} as {quoted}}};",
            value(name, &quoted)
        )
    });
    statements.collect()
}
