//! The code that each Python and Node under the command loads first, and the variables that make it do so.

use std::ffi::OsString;
use std::hash::Hasher;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use include_dir::{Dir, include_dir};
use serde_json::json;

use crate::agent::host::strip_types;
use crate::base::Problem;
use crate::files::embedded::{files_of, write_missing};
use crate::log::records::MODEL_PATHS;

static OWN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/record");
/// What it has in common with the hook that plays apps.
const SHARED: [(&str, &str); 3] = [
    ("cutline_apps/__init__.py", ""),
    (
        "cutline_apps/httpx_hook.py",
        include_str!("../../assets/hosts/python/cutline_apps/httpx_hook.py"),
    ),
    (
        "cutline_apps/patching.py",
        include_str!("../../assets/hosts/python/cutline_apps/patching.py"),
    ),
];
const FETCH_HOOK: &str = include_str!("../../assets/hosts/node/fetch_hook.ts");
const PRELOAD: &str = "preload.cjs";
/// A model may be asked at these too: through a gateway, Bedrock, Ollama, Cohere or Vercel's gateway.
const OTHER_PATHS: [&str; 6] = [
    "/messages",
    "/completions",
    "/invoke",
    "/api/chat",
    "/v2/chat",
    "/language-model",
];

/// The folder that holds the hook.
pub struct Hook(PathBuf);

impl Hook {
    /// It stays in the user's cache, as a Node that outlives the recording could start no other without it.
    /// `otherwise` serves where there is no cache to write to.
    pub fn unpack(otherwise: &Path) -> Result<Hook, Problem> {
        let files = files();
        let mut hasher = fnv::FnvHasher::default();
        files.iter().for_each(|(_, bytes)| hasher.write(bytes));
        let name = format!("cutline/record-{:016x}", hasher.finish());
        let unpack_in = |parent: &Path| {
            let folder = parent.join(&name);
            let files = files.iter().map(|(path, bytes)| (*path, &bytes[..]));
            write_missing(files, &folder).map(|()| Hook(folder))
        };
        let cache = etcetera::choose_base_strategy().map(|folders| folders.cache_dir());
        match cache.ok().and_then(|cache| unpack_in(&cache).ok()) {
            Some(hook) => Ok(hook),
            None => unpack_in(otherwise),
        }
    }

    /// `replaced` are the variables that the command gets for other languages' sake, and that the hook puts back.
    pub fn variables(
        &self,
        socket: &Path,
        replaced: &[(&'static str, String)],
    ) -> [(&'static str, OsString); 3] {
        let replaced = replaced.iter().map(|(name, given)| {
            json!({ "name": name, "given": given, "original": std::env::var(name).ok() })
        });
        let settings = json!({
            "socket": socket.to_string_lossy(),
            "paths": Vec::from_iter(MODEL_PATHS.iter().chain(&OTHER_PATHS)),
            "replaced": Vec::from_iter(replaced),
        });
        let preload = self.0.join(PRELOAD).to_string_lossy().into_owned();
        let preload = preload.replace('\\', r"\\").replace('"', r#"\""#);
        [
            ("CUTLINE_RECORD", settings.to_string().into()),
            ahead_of_the_users("PYTHONPATH", self.0.clone().into(), ":"),
            ahead_of_the_users(
                "NODE_OPTIONS",
                format!("--require \"{preload}\"").into(),
                " ",
            ),
        ]
    }
}

fn files() -> Vec<(&'static Path, Vec<u8>)> {
    let mut files = Vec::from(SHARED.map(|(path, text)| (Path::new(path), Vec::from(text))));
    let as_common_js =
        strip_types("fetch_hook.ts", FETCH_HOOK).replacen("export default ", "module.exports=", 1);
    files.push((Path::new("fetch_hook.cjs"), as_common_js.into()));
    for (path, bytes) in files_of(&OWN) {
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("py") => files.push((path, bytes.to_vec())),
            Some("ts") => {
                let code = strip_types(&path.to_string_lossy(), &String::from_utf8_lossy(bytes));
                files.push((Path::new(PRELOAD), code.into()));
            }
            _ => {}
        }
    }
    files
}

fn ahead_of_the_users(
    name: &'static str,
    mut ours: OsString,
    separator: &str,
) -> (&'static str, OsString) {
    if let Some(theirs) = std::env::var_os(name).filter(|theirs| !theirs.is_empty()) {
        ours.push(separator);
        ours.push(theirs);
    }
    (name, ours)
}
