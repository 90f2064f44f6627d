//! Opens a file in the user's editor.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

pub fn open(file: &Path, line: Option<u32>) -> Result<(), String> {
    let named = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|value| !value.trim().is_empty());
    let words = shell_words::split(named.as_deref().unwrap_or("vi"))
        .map_err(|error| format!("$EDITOR cannot be read: {error}"))?;
    let (program, flags) = words.split_first().ok_or("$EDITOR names no program")?;
    let status = Command::new(program)
        .args(flags)
        .args(place(program, file, line))
        .status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{program} ended with {status}")),
        Err(error) => Err(format!(
            "cannot run {program} ({}): set $EDITOR",
            error.kind()
        )),
    }
}

fn place(program: &str, file: &Path, line: Option<u32>) -> Vec<OsString> {
    let Some(line) = line else {
        return vec![file.into()];
    };
    let mut joined = OsString::from(file);
    joined.push(format!(":{line}"));
    match Path::new(program)
        .file_name()
        .and_then(|name| name.to_str())
    {
        Some("code" | "codium" | "cursor") => vec!["--goto".into(), joined],
        Some("subl" | "zed") => vec![joined],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}
