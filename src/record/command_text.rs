//! What a command's words, and the scripts that they name, say about where its requests go.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::base::{limits, words};
use crate::files::read::read_text;

/// These may read variables from a file before any hook runs, and let one that is set win.
const LAUNCHERS: [&str; 5] = ["python", "node", "nodejs", "uv", "uvx"];
/// The command, a script that it names, and a file that the script names.
const DEPTH: usize = 3;

/// Such a command needs the hook alone, and no variable of its is touched.
pub fn is_python_or_node(command: &[OsString]) -> bool {
    LAUNCHERS
        .contains(&program_of(command).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// The working folder, and those of the files that the command names.
pub fn folders_of(command: &[OsString]) -> Vec<PathBuf> {
    let files = command.iter().map(Path::new).filter(|path| path.is_file());
    let folders =
        files.filter_map(|file| Some(std::path::absolute(file).ok()?.parent()?.to_owned()));
    std::env::current_dir().into_iter().chain(folders).collect()
}

/// The command's words and the files that it names, each with what to call it.
pub struct CommandText(Vec<(Option<PathBuf>, String)>);

impl CommandText {
    pub fn read(command: &[OsString]) -> CommandText {
        let mut words = Vec::from_iter(command.iter().map(|word| word.to_string_lossy()));
        if program_of(command) == "make" {
            words.push("Makefile".into());
        }
        let mut texts = vec![(None, words.join("\n"))];
        let (mut seen, mut searched) = (HashSet::new(), 0);
        for _ in 1..DEPTH {
            let named: Vec<PathBuf> = texts[searched..]
                .iter()
                .flat_map(|(_, text)| files_named_in(text))
                .filter(|file| seen.insert(file.clone()) && file.is_file())
                .collect();
            searched = texts.len();
            texts.extend(named.into_iter().filter_map(|file| {
                let text = read_text(&file, limits::SOURCE).ok()?;
                Some((Some(file), text))
            }));
        }
        CommandText(texts)
    }

    /// The first line that has one of these variables and then an address, as `${NAME:-https://…}` does.
    pub fn address_for(&self, names: &[&str]) -> Option<String> {
        self.0.iter().find_map(|(file, text)| {
            let (name, number) = text.lines().zip(1..).find_map(|(line, number)| {
                let is_comment = ["#", "//"]
                    .iter()
                    .any(|start| line.trim().starts_with(start));
                let (ahead, _) = line.rsplit_once("://").filter(|_| !is_comment)?;
                Some((names.iter().find(|name| ahead.contains(**name))?, number))
            })?;
            let place = match file {
                Some(file) => format!("{}:{number}", words::shown_path(file)),
                None => "the command".to_owned(),
            };
            Some(format!("{place} has an address for {name}"))
        })
    }
}

fn program_of(command: &[OsString]) -> &str {
    let name = command.first().and_then(|path| Path::new(path).file_name());
    name.and_then(|name| name.to_str()).unwrap_or_default()
}

fn files_named_in(text: &str) -> impl Iterator<Item = PathBuf> {
    let words = text.split(|c: char| c.is_whitespace() || "=\"';&|()".contains(c));
    // A whole line may be one of the command's words, with spaces in it.
    words.chain(text.lines()).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(words: &[&str]) -> Vec<OsString> {
        words.iter().map(OsString::from).collect()
    }

    #[test]
    fn python_and_node_are_known_by_any_path_and_version() {
        for (program, is_one) in [
            (".venv/bin/python3.12", true),
            ("uv", true),
            ("/usr/bin/node", true),
            ("sh", false),
            ("python-tools/ruby", false),
        ] {
            assert_eq!(is_python_or_node(&command(&[program])), is_one, "{program}");
        }
    }

    #[test]
    fn an_address_is_found_in_the_words_or_in_a_file_that_a_script_names() {
        let folder = tempfile::tempdir().unwrap();
        let [script, settings] = ["run.sh", "prod.env"].map(|name| folder.path().join(name));
        let line = format!("node --env-file={} app.js", settings.display());
        std::fs::write(&script, line).unwrap();
        std::fs::write(&settings, "# URL=https://old\nURL=https://gateway/SECRET").unwrap();
        let found = |words: &[&str]| CommandText::read(&command(words)).address_for(&["URL"]);

        let in_file = found(&["sh", script.to_str().unwrap()]).unwrap();
        assert!(
            in_file.ends_with("prod.env:2 has an address for URL"),
            "{in_file}"
        );
        assert_eq!(
            found(&["sh", "-c", "URL=${URL:-https://gateway} ./app"]).as_deref(),
            Some("the command has an address for URL")
        );
        assert_eq!(found(&["sh", "-c", "curl $URL/responses"]), None);
    }
}
