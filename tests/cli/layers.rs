//! Imports point one way.

use std::path::Path;

const LAYERS: [&str; 16] = [
    "base", "script", "files", "host", "prompt", "call", "api", "billing", "check", "trace",
    "live", "diff", "explore", "report", "tui", "cli",
];

#[test]
fn no_layer_imports_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (index, layer) in LAYERS.iter().enumerate() {
        let entries = ignore::Walk::new(source.join(layer))
            .flatten()
            .map(ignore::DirEntry::into_path);
        for file in entries.filter(|path| path.extension().is_some_and(|end| end == "rs")) {
            let text = std::fs::read_to_string(&file).unwrap();
            let later = LAYERS[index + 1..]
                .iter()
                .find(|later| text.contains(&format!("crate::{later}")));
            assert_eq!(later, None, "{}", file.display());
        }
    }
}
