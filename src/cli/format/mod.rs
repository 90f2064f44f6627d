//! The forms that `check` and `diff` write in: for a terminal, a pull request, or a workflow.

pub mod github;
pub mod markdown;
pub mod terminal;

/// The flags that choose a format.
#[derive(clap::Args)]
pub struct FormatArgs {
    /// What to write the result for
    #[arg(
        long,
        default_value = "text",
        ignore_case = true,
        conflicts_with = "json"
    )]
    pub format: Format,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// Whom the output is written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    #[default]
    Text,
    /// A pull request's comment
    Markdown,
    /// Annotations in a GitHub workflow
    Github,
}
