//! `cutline report`: writes a call as a page, and says what it masked.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::args::{BillArgs, CallArgs};
use super::output::{self, Outcome, Verdict};
use super::{diagnostic, open};
use crate::base::{Problem, words};
use crate::files::save::save;
use crate::report::{MaskSummary, Report};

#[derive(clap::Args)]
pub struct ReportArgs {
    #[command(flatten)]
    call: CallArgs,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Mask nothing: show the values that are marked pii, phone numbers and e-mail addresses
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
    if args.output.exists() && !call.simulator.agent().is_sandboxed() {
        may_write(&args.output, &call.rehearse()?.timeline.files)?;
    }
    let open::Billed {
        timeline,
        ledger,
        review,
    } = call.bill(&args.bill.wishes())?;
    may_write(&args.output, &timeline.files)?;

    let report = Report {
        title: &call.title,
        timeline: &timeline,
        ledger: &ledger,
        review: &review,
        with_pii: args.with_pii,
    };
    let page = report.write(&mut call.simulator.counter)?;
    save(&args.output, &page.html)?;

    diagnostic::report(&timeline, &review);
    let _ = writeln!(
        output::stderr(),
        "wrote {}\n{}",
        words::shown_path(&args.output),
        about_masking(page.masked.as_ref())
    );
    Ok(Verdict::of(review.has_errors()))
}

fn about_masking(masked: Option<&MaskSummary>) -> String {
    let Some(masked) = masked else {
        return "Nothing is masked, so take care where you send it.".to_owned();
    };
    format!(
        "{}\nMasking can miss, so read the page before you send it. It knows the number words of {}.",
        masked.what_was_masked(),
        MaskSummary::languages()
    )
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
