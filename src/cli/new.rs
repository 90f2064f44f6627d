//! `cutline new`

use std::io::Write;
use std::path::Path;

use super::output::{self, Outcome, Verdict};
use crate::base::words;
use crate::files::agent::Language;
use crate::files::embedded::write_starter;

pub fn run(folder: &Path, language: Language) -> Outcome {
    let mut out = output::stdout();
    for file in write_starter(language, folder)? {
        writeln!(out, "wrote {}", words::shown_path(&file))?;
    }
    writeln!(
        out,
        "\nOpen it with: cutline {}",
        shell_words::quote(&words::shown_path(folder))
    )?;
    out.flush()?;
    Ok(Verdict::Fine)
}
