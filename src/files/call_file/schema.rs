//! The JSON Schema of a call file, made from the types that hold one.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use crate::script::{Opening, Step};

/// A simulated call, for cutline to play.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its shape is used")]
struct Call {
    #[schemars(range(min = 1, max = 1))]
    version: Option<u64>,
    #[schemars(flatten)]
    opening: Opening,
    /// Step 1 onward. Step 0 is the opening.
    steps: Option<Vec<Step>>,
}

pub fn json_schema() -> serde_json::Value {
    // Draft 7 is the one that every editor reads.
    SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<Call>()
        .to_value()
}
