//! `cutline report`: writes a call or a log as a page, and says how much of its text that holds.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::args::{BillArgs, CallArgs, PlayArgs};
use super::output::{self, Outcome, Verdict};
use super::workbench::is_a_log;
use super::{diagnostic, open, trace};
use crate::base::{Problem, words};
use crate::billing::Counter;
use crate::files::config::Config;
use crate::files::read::tidy_path;
use crate::files::save::OutputFile;
use crate::report::{Disclosure, Report, is_untouched_page};

const ABOUT_BLANKS: &str =
    "The page holds only the agent's own text and the figures. The rest is blank.
To show it all, write \"made_up\": true in a call that holds no real person, or pass --with-pii.";
const ABOUT_A_BLANK_LOG: &str = "The page holds only the figures, as a log does not say which text is yours. To show its text, pass --with-pii.";

/// The arguments of `cutline report`.
#[derive(clap::Args)]
pub struct ReportArgs {
    /// An agent's file or folder, or a log of requests
    path: PathBuf,
    /// A call file or a golden, or the name of one of the agent's. After a log, a batch's file of results
    call: Option<PathBuf>,
    /// The case of a golden that holds several, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    case: usize,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Write over the file even if it is not a page as cutline left it
    #[arg(long)]
    force: bool,
    /// Show all of the text: turns, arguments, results and state, and a log's prompts
    #[arg(long)]
    with_pii: bool,
    #[command(flatten)]
    bill: BillArgs,
    #[command(flatten)]
    play: PlayArgs,
}

pub fn run(args: ReportArgs) -> Outcome {
    if is_a_log(&args.path) || (args.call.is_none() && !args.path.exists()) {
        return trace::without_quoting(of_a_log(&args));
    }
    of_a_call(args)
}

fn of_a_log(args: &ReportArgs) -> Outcome {
    let asked = args.bill.overrides();
    if asked.model.is_some() || asked.layout.is_some() || asked.warm {
        let why = "a log is billed as it was sent, so --model, --layout and --warm do not apply";
        return Err(Problem::usage(why).into());
    }
    let mut inputs = vec![args.path.clone()];
    inputs.extend(args.call.clone());
    for folder in [
        tidy_path(&args.path).with_file_name(""),
        tidy_path(Path::new(".")),
    ] {
        inputs.extend(Config::candidates(&folder));
    }
    let mut file = take_output(&args.output, args.force, &inputs)?;
    let trace = trace::read(&args.path, args.call.as_deref())?;
    let Some(simulation) = trace.simulation() else {
        return trace::report_problems(&trace);
    };
    let (disclosure, about) = match args.with_pii {
        true => (
            Disclosure::WithPii,
            "The page shows all of the log's text, so take care where you send it.",
        ),
        false => (Disclosure::AuthoredOnly, ABOUT_A_BLANK_LOG),
    };
    let mut caveats = trace.log.caveats();
    let skipped = trace
        .log
        .problems
        .iter()
        .filter(|problem| problem.is_error())
        .count();
    if skipped > 0 {
        caveats.push(format!(
            "The figures leave out {} that could not be read.",
            words::counted(skipped, "record")
        ));
    }
    let name = args.path.file_name().unwrap_or_default().to_string_lossy();
    let report = Report {
        title: &format!("Logged requests · {name}"),
        timeline: &simulation.timeline,
        ledger: simulation.ledger.as_ref().expect("a log is always billed"),
        review: &simulation.review,
        caveats: &caveats,
        disclosure,
    };
    file.write(report.html(&mut Counter::default())?)?;
    let outcome = trace::report_problems(&trace);
    say_written(&args.output, about);
    outcome
}

fn of_a_call(args: ReportArgs) -> Outcome {
    let no_call = || {
        Problem::usage("an agent's page is that of one call").hint("name the call after the agent")
    };
    let mut call = open::Chosen::read(&CallArgs {
        agent: args.path,
        call: args.call.ok_or_else(no_call)?,
        case: args.case,
        play: args.play,
    })?;
    // What can be refused is refused before any tool has run.
    let mut inputs = call.simulator.files();
    inputs.extend(call.script.origin.file.as_deref().map(Path::to_owned));
    let mut file = take_output(&args.output, args.force, &inputs)?;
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
        caveats: &[],
        disclosure,
    };
    file.write(report.html(&mut call.simulator.counter)?)?;

    diagnostic::report(&timeline, &review);
    say_written(&args.output, about);
    Ok(Verdict::of(review.has_errors()))
}

fn say_written(page: &Path, about: &str) {
    let _ = writeln!(
        output::stderr(),
        "wrote {}\n{about}",
        words::shown_path(page)
    );
}

fn take_output(output: &Path, force: bool, inputs: &[PathBuf]) -> Result<OutputFile, Problem> {
    may_write(output, inputs)?;
    let may_replace = |file: &[u8]| force || is_untouched_page(file);
    OutputFile::taking(output, may_replace)?.ok_or_else(|| {
        let why = "this is not a page as cutline left it, so it was not written over";
        Problem::bad_file(output, None, why)
            .hint("give -o another name, or write over it with --force")
    })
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
