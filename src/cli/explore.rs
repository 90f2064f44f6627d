//! `cutline explore`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::args::PlayArgs;
use super::diagnostic::Printer;
use super::output::{self, BOLD, DIM, JSON_VERSION, Outcome, Verdict};
use super::progress::Progress;
use crate::base::{Cancel, Place, Problem, limits, words};
use crate::explore::{
    DEFAULT_TRIES, Exploration, ExploreOptions, Explorer, FoundLine, News, Recipe,
};
use crate::files::save::OutputFile;
use crate::script::Script;

/// The arguments of `cutline explore`.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline explore agents/clinic
  cutline explore agents/clinic --save    write calls that cover what was found
  cutline explore agents/clinic --tries 20000 --json")]
#[command(mut_arg("no_run", |flag| flag.hide(true)))]
pub struct ExploreArgs {
    /// An agent's file or folder
    agent: PathBuf,
    /// Write the fewest calls that cover what was found, into the agent's calls/. Nothing is overwritten
    #[arg(long)]
    save: bool,
    /// Stop the search after rendering this many states
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TRIES as u64)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=limits::EXPLORE_TRIES))]
    tries: u64,
    /// Play the agent's own calls with their hooks and tools, as `check` does, to leave out the lines that they render
    #[arg(long, conflicts_with = "no_run")]
    run_calls: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    play: PlayArgs,
}

pub fn run(args: &ExploreArgs) -> Outcome {
    let hosts = args.play.host_options();
    let agent = args.play.one_agent(&args.agent)?;
    if agent.app.is_some() {
        let message = "explore needs a composed agent, Pinecall's or Stof's, as an app has no view to render from a state";
        return Err(Problem::bad_file(&agent.file, None, message)
            .hint("write calls in the workbench, and run `cutline check`")
            .into());
    }
    let options = ExploreOptions {
        tries: args.tries as usize,
        run_calls: args.run_calls,
        knowledge: args.play.play_options().knowledge,
    };
    let mut explorer = Explorer::new(agent.clone(), hosts, options);
    let progress = Progress::new(args.tries, "exploring");
    let exploration = explorer.explore(&Cancel::default(), &mut |news| {
        if let News::Tried(tries) = news {
            progress.set(tries as u64);
        }
    })?;
    let found: Vec<&FoundLine> = exploration
        .findings
        .iter()
        .filter(|finding| !finding.is_in_a_call)
        .collect();
    let mut written = Vec::new();
    if args.save {
        for call in explorer.fewest_calls(&found) {
            written.push(save_as_new(&agent.folder().join("calls"), &call)?);
        }
    }
    drop(progress);

    for problem in &exploration.unread {
        let left_out = problem.clone().hint("this call is left out").as_note();
        Printer::default().print(&mut output::stderr(), &left_out, None)?;
    }
    let outcome = Explored {
        exploration: &exploration,
        found,
        written,
    };
    if args.json {
        output::print_json(&outcome.json())?;
    } else {
        outcome.print(&agent.slug, args)?;
    }
    Ok(Verdict::of(exploration.errors() > 0))
}

/// Writes `explored.json`, or the first of `explored-2.json` and so on that is free.
fn save_as_new(folder: &Path, call: &Script) -> Result<PathBuf, Problem> {
    let mut file = OutputFile::new(&folder.join("explored.json"));
    file.write_here_or_beside(&call.derived().to_json())?;
    Ok(file.path().to_owned())
}

struct Explored<'e> {
    exploration: &'e Exploration,
    /// The findings whose lines no call of the agent's renders.
    found: Vec<&'e FoundLine>,
    written: Vec<PathBuf>,
}

#[derive(Serialize)]
struct ExploredJson<'e> {
    version: u32,
    found: Vec<WithCall<&'e Place>>,
    unreached: &'e [Place],
    problems: Vec<WithCall<&'e Problem>>,
    view_lines: usize,
    tries: usize,
    written: &'e [PathBuf],
}

#[derive(Serialize)]
struct WithCall<T> {
    #[serde(flatten)]
    subject: T,
    call: Value,
}

impl<T> WithCall<T> {
    fn new(subject: T, call: &Script) -> Self {
        let call = serde_json::from_str(&call.to_json()).unwrap_or_default();
        WithCall { subject, call }
    }
}

impl Explored<'_> {
    fn json(&self) -> ExploredJson<'_> {
        let breakages = self.exploration.breakages.iter();
        ExploredJson {
            version: JSON_VERSION,
            found: self
                .found
                .iter()
                .map(|finding| WithCall::new(&finding.line, &finding.recipe.call))
                .collect(),
            unreached: &self.exploration.unreached,
            problems: breakages
                .map(|broken| WithCall::new(&broken.problem, &broken.recipe.call))
                .collect(),
            view_lines: self.exploration.view_lines,
            tries: self.exploration.tries,
            written: &self.written,
        }
    }

    fn print(&self, slug: &str, args: &ExploreArgs) -> io::Result<()> {
        let mut out = output::stdout();
        let mut printer = Printer::default();
        // Lines in a row often have the same call, which is then printed once.
        for alike in self
            .found
            .chunk_by(|one, next| one.recipe.call == next.recipe.call)
        {
            for finding in alike {
                print_line(&mut out, &mut printer, &finding.line)?;
            }
            print_call(&mut out, &alike[0].recipe)?;
        }
        for broken in &self.exploration.breakages {
            printer.print(&mut out, &broken.problem, None)?;
            print_call(&mut out, &broken.recipe)?;
        }
        if !self.exploration.unreached.is_empty() {
            writeln!(
                out,
                "The search did not reach these lines. That does not show that nothing can:"
            )?;
            for line in &self.exploration.unreached {
                print_line(&mut out, &mut printer, line)?;
            }
            writeln!(out)?;
        }
        for path in &self.written {
            writeln!(out, "wrote {}", words::shown_path(path))?;
        }
        self.print_summary(&mut out, slug, args)?;
        out.flush()
    }

    fn print_summary(
        &self,
        out: &mut impl Write,
        slug: &str,
        args: &ExploreArgs,
    ) -> io::Result<()> {
        let Exploration {
            view_lines,
            unreached,
            tries,
            ..
        } = self.exploration;
        writeln!(
            out,
            "{BOLD}{}{BOLD:#}: of {}, {} in its calls, {} found and {} not reached; {} in {} states",
            words::printable(slug),
            words::counted(*view_lines, "view line"),
            view_lines - self.found.len() - unreached.len(),
            self.found.len(),
            unreached.len(),
            self.exploration.breakages_in_words(),
            words::grouped(*tries as u64),
        )?;
        if !self.found.is_empty() && self.exploration.has_skipped_code {
            let advice = "No hook or tool was run, so its calls may render some of those found. --run-calls runs them.";
            writeln!(out, "{DIM}{advice}{DIM:#}")?;
        }
        if !unreached.is_empty() && *tries as u64 >= args.tries {
            writeln!(
                out,
                "{DIM}The search stopped at its bound. --tries raises it.{DIM:#}"
            )?;
        }
        if !self.found.is_empty() && !args.save {
            writeln!(
                out,
                "{DIM}--save writes calls that cover what was found.{DIM:#}"
            )?;
        }
        Ok(())
    }
}

fn print_line(out: &mut impl Write, printer: &mut Printer, line: &Place) -> io::Result<()> {
    let source = printer
        .source_at(&line.file, line.line)
        .unwrap_or_default()
        .trim();
    let file = words::shown_path(&line.file);
    writeln!(
        out,
        "{BOLD}{file}:{}:{BOLD:#} {}",
        line.line,
        words::clip(source, 100)
    )
}

fn print_call(out: &mut impl Write, recipe: &Recipe) -> io::Result<()> {
    for (word, json) in recipe.rows() {
        writeln!(out, "{DIM}  {word}{DIM:#}  {}", words::printable(&json))?;
    }
    writeln!(out)
}
