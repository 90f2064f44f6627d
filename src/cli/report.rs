//! `cutline report`: writes a call as a page, and says how much of its text that holds.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::args::{BillArgs, CallArgs};
use super::output::{self, Outcome, Verdict};
use super::{diagnostic, open};
use crate::base::{Problem, words};
use crate::files::save::OutputFile;
use crate::report::{Disclosure, Report, is_untouched_page};

const ABOUT_BLANKS: &str =
    "The page holds only the agent's own text and the figures. The rest is blank.
To show it all, write \"made_up\": true in a call that holds no real person, or pass --with-pii.";

#[derive(clap::Args)]
pub struct ReportArgs {
    #[command(flatten)]
    call: CallArgs,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Write over the file even if it is not a page as cutline left it
    #[arg(long)]
    force: bool,
    /// Show all of the call's text: its turns, arguments, results and state
    #[arg(long)]
    with_pii: bool,
    #[command(flatten)]
    bill: BillArgs,
}

pub fn run(args: &ReportArgs) -> Outcome {
    let mut call = open::Chosen::read(&args.call)?;
    // What can be refused is refused before any tool has run.
    let call_file = call.script.origin.file.as_deref().map(Path::to_owned);
    may_write(
        &args.output,
        &[call.simulator.files(), call_file.into_iter().collect()].concat(),
    )?;
    let may_replace = |file: &[u8]| args.force || is_untouched_page(file);
    let Some(mut file) = OutputFile::taking(&args.output, may_replace)? else {
        let why = "this is not a page as cutline left it, so it was not written over";
        let problem = Problem::bad_file(&args.output, None, why);
        return Err(problem
            .hint("give -o another name, or write over it with --force")
            .into());
    };
    if args.force && args.output.exists() && !call.simulator.agent().is_sandboxed() {
        may_write(&args.output, &call.rehearse()?.timeline.files)?;
    }
    let open::Billed {
        timeline,
        ledger,
        review,
    } = call.bill(&args.bill.overrides())?;
    may_write(&args.output, &timeline.files)?;

    let (disclosure, about) = if timeline.script.opening.made_up {
        (
            Disclosure::MadeUp,
            "The call says that it is made up, so the page shows all of its text.",
        )
    } else if args.with_pii {
        (
            Disclosure::WithPii,
            "The page shows all of the call's text, so take care where you send it.",
        )
    } else {
        (Disclosure::AuthoredOnly, ABOUT_BLANKS)
    };
    let report = Report {
        title: &call.title,
        timeline: &timeline,
        ledger: &ledger,
        review: &review,
        disclosure,
    };
    file.write(report.html(&mut call.simulator.counter)?)?;

    diagnostic::report(&timeline, &review);
    let _ = writeln!(
        output::stderr(),
        "wrote {}\n{about}",
        words::shown_path(&args.output)
    );
    Ok(Verdict::of(review.has_errors()))
}

fn may_write(output: &Path, inputs: &[PathBuf]) -> Result<(), Problem> {
    // A link, or another letter case, names the same file by another path.
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let is_input = identity(output)
        .is_some_and(|output| inputs.iter().any(|input| identity(input) == Some(output)));
    let why = match (output.is_dir(), is_input) {
        (true, _) => "it is a folder",
        (_, true) => "the report is made from this file, so it was not written over",
        _ => return Ok(()),
    };
    Err(Problem::bad_file(output, None, why).hint("give -o a name such as report.html"))
}
