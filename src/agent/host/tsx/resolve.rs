//! Finds the file that an import means, as a bundler would, and says which files decided it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{
    ResolveContext, ResolveError, ResolveOptions, ResolverGeneric, TsConfig, TsconfigDiscovery,
};

use super::installed::{NODE_MODULES, is_installed, package_folder, package_name};
use super::settings::SettingsFiles;
use crate::agent::host::protocol::Fault;
use crate::files::agent::Runtime;
use crate::files::bounds::{Bounds, OUTSIDE};
use crate::files::read::tidy_path;

/// Package managers write one of these last, so a change to it means that an install is over.
const INSTALL_RECORDS: [&str; 3] = [".package-lock.json", ".modules.yaml", ".yarn-integrity"];

/// Where an import leads.
pub enum FoundImport {
    /// A file, with the links in its path resolved.
    File {
        path: PathBuf,
        /// It was reached through `node_modules`. A workspace's package is, though it lives elsewhere.
        is_package: bool,
    },
    /// One of Node's own modules, as `node:name`.
    Builtin(String),
    /// A package that is not installed, or that does not export this path.
    Missing { why: &'static str },
}

/// Why an import cannot be followed: the import itself, or a settings file on the way.
pub enum ImportRefusal {
    /// Why the import itself is wrong.
    Import(String),
    /// A `tsconfig.json` or `package.json` that cannot be read.
    Settings(Fault),
}

/// Resolves imports inside the project's bounds, and notes the files that it looked at.
pub struct ImportFinder {
    resolver: ResolverGeneric<SettingsFiles>,
    settings: SettingsFiles,
    /// Read or looked for since they were last taken. Of an installed package, only its `package.json`.
    pub looked_at: BTreeSet<PathBuf>,
    /// Where the files must lie. On Node there are none.
    pub bounds: Option<Bounds>,
}

impl ImportFinder {
    pub fn new(runtime: Runtime) -> ImportFinder {
        let list = |names: &str| names.split(' ').map(str::to_owned).collect::<Vec<_>>();
        // A package's build for browsers needs none of Node's own modules, so it suits the sandbox.
        let (conditions, main_fields) = match runtime {
            Runtime::Sandbox => ("browser node module import", "module main"),
            Runtime::Node => ("node import", "main"),
        };
        let options = ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            condition_names: list(conditions),
            main_fields: list(main_fields),
            extensions: list(".ts .tsx .js .jsx .mts .mjs .json"),
            // TypeScript has people write `./x.js` for `x.ts`.
            extension_alias: vec![
                (".js".to_owned(), list(".ts .tsx .mts .js .jsx")),
                (".jsx".to_owned(), list(".tsx .ts .jsx")),
                (".mjs".to_owned(), list(".mts .ts .mjs")),
            ],
            builtin_modules: true,
            // Links are followed afterwards, as the path before tells a workspace's package from other source.
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        let settings = SettingsFiles::default();
        ImportFinder {
            resolver: ResolverGeneric::new_with_file_system(settings.clone(), options),
            settings,
            looked_at: BTreeSet::new(),
            bounds: None,
        }
    }

    pub fn find(&mut self, importer: &Path, specifier: &str) -> Result<FoundImport, ImportRefusal> {
        let folder = importer.parent().unwrap_or(importer);
        let is_path = specifier.starts_with(['.', '/']);
        if is_path && is_installed(importer) {
            // Nearly all of a package's hundreds of imports name their file exactly.
            let path = tidy_path(&folder.join(specifier));
            let is_plain_script = path
                .extension()
                .is_some_and(|end| end == "js" || end == "mjs")
                && path.symlink_metadata().is_ok_and(|found| found.is_file());
            if is_plain_script && is_installed(&path) {
                let is_package = true;
                return Ok(FoundImport::File { path, is_package });
            }
        }
        let tsconfig = if is_path || is_installed(importer) {
            None
        } else {
            self.tsconfig_of(importer)?
        };
        let mut context = ResolveContext::default();
        let resolved = self.resolver.resolve_with_context(
            folder,
            specifier,
            tsconfig.as_deref(),
            &mut context,
        );
        if !is_installed(importer) {
            self.note_lookups(context, is_path);
        }

        let is_alias = tsconfig
            .as_ref()
            .is_some_and(|tsconfig| is_alias(tsconfig, specifier));
        let can_be_package = !is_path && is_package_name(specifier);
        let is_own_file = matches!(&resolved, Ok(found) if !is_installed(found.path()));
        let is_builtin = matches!(resolved, Err(ResolveError::Builtin { .. }));
        if can_be_package && !is_own_file && !is_builtin && !is_installed(importer) {
            self.note_package(folder, specifier);
        }
        match resolved {
            Ok(found) => self.admit(found.path()),
            Err(ResolveError::Builtin { resolved, .. }) => Ok(FoundImport::Builtin(resolved)),
            Err(_) if !is_path && let Some(problem) = self.settings.refusal() => {
                self.looked_at.extend(problem.file.clone());
                Err(ImportRefusal::Settings(problem.into()))
            }
            Err(error) if can_be_package && !is_alias => missing_package(error),
            Err(error) => Err(refusal(error, is_path || is_alias, tsconfig.as_deref())),
        }
    }

    /// Follows the links of a file that was found, and refuses one that they or its path lead out of bounds.
    fn admit(&mut self, found: &Path) -> Result<FoundImport, ImportRefusal> {
        let path = found.canonicalize().unwrap_or(found.to_owned());
        if let Some(bounds) = &mut self.bounds {
            // A linked package lives elsewhere, and its files import one another there.
            let package = found.to_str().and_then(package_folder).map(Path::new);
            if let Some(package) = package.filter(|folder| folder.join("package.json").is_file())
                && let Ok(real) = package.canonicalize()
            {
                bounds.add(real);
            }
            if !bounds.hold(&path) && !is_installed(&path) {
                self.looked_at.remove(found);
                return Err(ImportRefusal::Import(OUTSIDE.to_owned()));
            }
        }
        let is_package = is_installed(found);
        Ok(FoundImport::File { path, is_package })
    }

    fn tsconfig_of(&mut self, importer: &Path) -> Result<Option<Arc<TsConfig>>, ImportRefusal> {
        for folder in importer.ancestors().skip(1) {
            let candidate = folder.join("tsconfig.json");
            let exists = candidate.is_file();
            self.looked_at.insert(candidate);
            if exists {
                break;
            }
        }
        let found = self.resolver.find_tsconfig(importer);
        let Some(tsconfig) = found.map_err(|error| self.settings_refusal(error))? else {
            return Ok(None);
        };
        self.looked_at.insert(tsconfig.path().to_owned());
        self.looked_at
            .extend(tsconfig.extended_paths().iter().cloned());
        // A shared config that is not installed yet is passed over, as its package would be.
        for diagnostic in tsconfig.diagnostics() {
            match &diagnostic.error {
                ResolveError::TsconfigNotFound(path) if path.is_absolute() => {
                    self.looked_at.insert(path.clone());
                }
                error if unreadable_settings(error).is_some() => {
                    return Err(self.settings_refusal(error.clone()));
                }
                _ => {}
            }
        }
        Ok(Some(tsconfig))
    }

    fn settings_refusal(&mut self, error: ResolveError) -> ImportRefusal {
        let file = unreadable_settings(&error).and_then(|fault| fault.file);
        self.looked_at.extend(file);
        refusal(error, false, None)
    }

    fn note_lookups(&mut self, context: ResolveContext, is_path: bool) {
        let all = context
            .file_dependencies
            .into_iter()
            .chain(context.missing_dependencies);
        // No manifest far above decides a relative import, and each one watched costs a little at every play.
        let matters = |path: &PathBuf| {
            let is_far_manifest = is_path && path.ends_with("package.json") && !path.is_file();
            !is_installed(path) && !is_far_manifest
        };
        self.looked_at.extend(all.filter(matters));
    }

    /// Notes the files that change when this package is installed, upgraded or removed.
    fn note_package(&mut self, folder: &Path, specifier: &str) {
        let projects = folder.ancestors().filter(|above| {
            *above == folder
                || above.join("package.json").is_file()
                || above.join(NODE_MODULES).is_dir()
        });
        for project in projects {
            let installed = project.join(NODE_MODULES);
            let manifest = installed.join(package_name(specifier)).join("package.json");
            let is_here = manifest.is_file();
            self.looked_at.insert(manifest);
            self.looked_at
                .extend(INSTALL_RECORDS.map(|record| installed.join(record)));
            if is_here {
                break;
            }
        }
    }
}

fn is_package_name(specifier: &str) -> bool {
    !specifier.starts_with(['#', '~']) && !specifier.starts_with("@/")
}

/// A pattern that starts with `*` matches every package too, so it does not count.
fn is_alias(tsconfig: &TsConfig, specifier: &str) -> bool {
    let mut patterns = tsconfig
        .compiler_options
        .paths
        .iter()
        .flat_map(|paths| paths.keys());
    patterns.any(|pattern| match pattern.split_once('*') {
        Some((start, _)) => !start.is_empty() && specifier.starts_with(start),
        None => pattern == specifier,
    })
}

fn missing_package(error: ResolveError) -> Result<FoundImport, ImportRefusal> {
    let why = match (&error, unreadable_settings(&error)) {
        (_, Some(fault)) if !fault.file.as_deref().is_some_and(is_installed) => {
            return Err(ImportRefusal::Settings(fault));
        }
        (ResolveError::NotFound(_), _) => "it is not installed",
        (ResolveError::PackagePathNotExported { .. }, _) => "its package does not export that path",
        _ => "its package is installed, but the file that it names is not there",
    };
    Ok(FoundImport::Missing { why })
}

fn refusal(error: ResolveError, names_a_file: bool, tsconfig: Option<&TsConfig>) -> ImportRefusal {
    if let Some(fault) = unreadable_settings(&error) {
        return ImportRefusal::Settings(fault);
    }
    ImportRefusal::Import(match error {
        ResolveError::NotFound(_) if !names_a_file => {
            let why = "neither the `paths` of tsconfig.json nor the `imports` of package.json lead to a file for it";
            match tsconfig.and_then(missing_base) {
                Some(base) => format!("{why}, and the tsconfig {} is not there", base.display()),
                None => why.to_owned(),
            }
        }
        ResolveError::NotFound(_)
        | ResolveError::ExtensionAlias(..)
        | ResolveError::MatchedAliasNotFound(..) => "there is no such file".to_owned(),
        ResolveError::PackageImportNotDefined(..) => {
            "the `imports` of package.json do not have it".to_owned()
        }
        other => other.to_string(),
    })
}

/// A config that this one extends or refers to, and that may have had the alias.
fn missing_base(tsconfig: &TsConfig) -> Option<&Path> {
    tsconfig
        .diagnostics()
        .iter()
        .find_map(|diagnostic| match &diagnostic.error {
            ResolveError::TsconfigNotFound(path) => Some(path.as_path()),
            _ => None,
        })
}

fn unreadable_settings(error: &ResolveError) -> Option<Fault> {
    match error {
        ResolveError::TsconfigLoadFailed { source, .. } => unreadable_settings(source),
        ResolveError::Json(json) => {
            let cause = json.message.split(" at line ").next().unwrap_or_default();
            let line = u32::try_from(json.line).ok().filter(|line| *line > 0);
            let message = match cause.strip_prefix("invalid type: ") {
                Some(mismatch) => format!("a setting has the wrong type: {mismatch}"),
                None => format!("not valid JSON: {cause}"),
            };
            Some(Fault::new(message).at(&json.path, line))
        }
        _ => None,
    }
}
