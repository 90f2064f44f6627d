//! The paths and names of installed packages.

use std::path::Path;

pub const NODE_MODULES: &str = "node_modules";

pub fn is_installed(path: &Path) -> bool {
    path.components()
        .any(|part| part.as_os_str() == NODE_MODULES)
}

/// `@scope/name` of `@scope/name/part`, and `name` of `name/part`.
pub fn package_name(specifier: &str) -> &str {
    let slashes_in_name = usize::from(specifier.starts_with('@'));
    match specifier.match_indices('/').nth(slashes_in_name) {
        Some((end, _)) => &specifier[..end],
        None => specifier,
    }
}

/// The folder of the installed package that holds this file.
pub fn package_folder(file: &str) -> Option<&str> {
    let (_, inside) = file.rsplit_once("/node_modules/")?;
    Some(&file[..file.len() - inside.len() + package_name(inside).len()])
}
