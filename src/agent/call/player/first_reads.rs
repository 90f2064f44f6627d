//! A rehearsal shows what the earlier view lost. It cannot for a constant, a module's variable or a private field that
//! only the saved view reads, so such a view is not trusted on a restored state.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::agent::host::names_read;
use crate::base::limits;
use crate::files::read::read_text;
use crate::files::snapshot::Snapshot;
use crate::timeline::Description;

static ERB_TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<%[^#%].*?%>").unwrap());
static CONSTANT_OR_GLOBAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b[A-Z]\w*|\$[A-Za-z_]\w*").unwrap());

/// Whether a saved view is the first to name something that the agent's `code` keeps outside its fields.
pub fn has_any(
    earlier_texts: &BTreeMap<PathBuf, String>,
    agent: &Description,
    code: &Snapshot,
) -> bool {
    earlier_texts.iter().any(|(file, earlier)| {
        let saved = read_text(file, limits::SOURCE).unwrap_or_default();
        let (mut lines, mut earlier_lines) = (1..=u32::MAX, 1..=u32::MAX);
        if let Some(view) = agent.inline_view.as_ref().filter(|view| view.file == *file) {
            // What follows the view is the same in both.
            let after = (saved.lines().count() as u32).saturating_sub(view.last);
            lines = view.first..=view.last;
            earlier_lines = view.first..=(earlier.lines().count() as u32).saturating_sub(after);
        }
        let known = names_in(file, earlier, earlier_lines);
        names_in(file, &saved, lines)
            .difference(&known)
            .any(|name| is_kept_outside(name, agent, code))
    })
}

fn names_in(file: &Path, source: &str, lines: RangeInclusive<u32>) -> BTreeSet<String> {
    match file.extension().and_then(|ending| ending.to_str()) {
        Some("erb" | "rb") => ERB_TAG
            .find_iter(source)
            .flat_map(|tag| CONSTANT_OR_GLOBAL.find_iter(tag.as_str()))
            .map(|name| name.as_str().to_owned())
            .collect(),
        Some("tsx" | "ts" | "jsx" | "js") => names_read(file, source, lines),
        // A Jinja view has only the fields in scope.
        _ => BTreeSet::new(),
    }
}

fn is_kept_outside(name: &str, agent: &Description, code: &Snapshot) -> bool {
    let declaration = match name.strip_prefix('.') {
        Some(member) if agent.fields.iter().any(|field| field.name == member) => return false,
        Some(member) => format!(
            r"(?m)(^|[\s;{{]){}\([^()]*\)(:[^{{;]+)? *\{{",
            regex::escape(member)
        ),
        None if name.starts_with(['#', '$']) => return true,
        None => format!(
            r"(?m)\b(const|let|var|function|class|module) +{0}\b|^\s*{0} *=",
            regex::escape(name)
        ),
    };
    let declaration = regex::bytes::Regex::new(&declaration).expect("the name is escaped");
    code.files()
        .filter_map(|file| code.get(file)?.as_ref())
        .any(|source| declaration.is_match(source))
}
