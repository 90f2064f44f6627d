//! `cutline import`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::args::PlayArgs;
use super::diagnostic::Printer;
use super::output::{self, BOLD, DIM, JSON_VERSION, Outcome, Verdict};
use super::progress::Progress;
use crate::agent::call::PlayOptions;
use crate::base::words::{self, counted, grouped};
use crate::base::{Problem, Rule, Severity};
use crate::billing::{Catalog, Counter, Overrides};
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::files::project;
use crate::import::{Agreement, Import, LeftOut, PrivateFolder, RealCall};
use crate::review::CHECK_DATE;
use crate::simulate::{Simulation, Simulator, side_by_side, threads_for};

const MOST_CALLS_LISTED: usize = 5;
const MOST_PROBLEMS_LISTED: usize = 20;

/// The arguments of `cutline import`.
#[derive(clap::Args)]
pub struct ImportArgs {
    /// An agent's file or folder
    agent: PathBuf,
    /// Pinecall's call log, LiveKit's report or history, a list of messages, or any log that `trace` opens
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The folder to write to [default: calls/imported/ beside the agent]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    play: PlayArgs,
}

/// What an import came to, which is also its JSON.
#[derive(Default, Serialize)]
struct Imported {
    version: u32,
    calls: Vec<ImportedCall>,
    left_out: BTreeMap<LeftOut, usize>,
    same_prompt: BTreeMap<&'static str, Agreement>,
    /// Of the requests that have a recorded usage.
    input_tokens: Option<InputTokens>,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct ImportedCall {
    file: PathBuf,
    steps: usize,
    new: bool,
    /// The rules by which it no longer fits the agent.
    misfits: Vec<Rule>,
}

#[derive(Default, Serialize)]
struct InputTokens {
    recorded: u64,
    predicted: u64,
    #[serde(skip)]
    approx: &'static str,
}

pub fn run(args: &ImportArgs) -> Outcome {
    std::thread::spawn(Counter::load_tokenizer);
    let agent = args.play.one_agent(&args.agent)?;
    let import = Import::read(&args.files, &agent)?;
    let mut imported = Imported {
        version: JSON_VERSION,
        left_out: import.left_out,
        problems: import.problems,
        ..Imported::default()
    };
    if import.calls.is_empty() {
        imported.print_problems(&args.files)?;
        return Err(Problem::usage("there is no call to import").into());
    }

    let usual = project::imported_folder(&agent);
    let path = args.output.as_ref().unwrap_or(&usual);
    let mut folder = PrivateFolder::open(path, args.output.is_none())?;
    let mut calls = import.calls;
    calls.retain(|call| imported.save(call, &mut folder));
    if let Err(problem) = imported.play(&calls, &agent, &args.play) {
        imported.problems.push(problem);
    }

    if args.json {
        output::print_json(&imported)?;
    } else {
        imported.print(path, &args.agent)?;
        imported.print_problems(&args.files)?;
    }
    if !folder.is_ignored() {
        let path = words::shown_path(path);
        writeln!(
            output::stderr(),
            "{path} had other files, so it got no .gitignore. These calls hold real people: keep them out of git."
        )?;
    }
    Ok(Verdict::of(!imported.problems.is_empty()))
}

impl Imported {
    fn save(&mut self, call: &RealCall, folder: &mut PrivateFolder) -> bool {
        match folder.save(call) {
            Ok(saved) => self.calls.push(ImportedCall {
                file: saved.path,
                steps: call.script.steps.len(),
                new: saved.is_new,
                misfits: Vec::new(),
            }),
            Err(problem) => {
                self.problems.push(problem);
                return false;
            }
        }
        true
    }

    /// Plays each call once, on the model that answered it. The problem is one that keeps the agent from loading.
    fn play(
        &mut self,
        calls: &[RealCall],
        agent: &AgentFile,
        args: &PlayArgs,
    ) -> Result<(), Problem> {
        let catalog = &Catalog::new(&Config::nearest(agent.folder())?)?;
        let hosts = args.host_options();
        let options = &PlayOptions {
            today: Some(CHECK_DATE),
            probe: false,
            ..args.play_options()
        };
        let start = || {
            let mut simulator = Simulator::new(agent.clone(), hosts.clone());
            move |call: &RealCall| {
                let known = call.model.as_ref().and_then(|name| catalog.known(name));
                let overrides = Overrides {
                    model: known
                        .filter(|_| agent.app.is_none())
                        .map(|model| model.name.clone()),
                    ..Overrides::default()
                };
                simulator.simulate_if_it_opens(call.script.clone(), options, &overrides)
            }
        };
        let progress = Progress::new(calls.len() as u64, "playing");
        let mut index = 0;
        side_by_side(
            calls,
            threads_for(calls.len(), &hosts),
            start,
            |call, played| {
                match played? {
                    Ok(played) => self.add_play(index, call, &played),
                    Err(problem) => self.calls[index].misfits.push(problem.rule),
                }
                index += 1;
                progress.advance();
                Ok(())
            },
        )
    }

    fn add_play(&mut self, index: usize, call: &RealCall, played: &Simulation) {
        let misfits = &mut self.calls[index].misfits;
        for problem in played
            .timeline
            .frames
            .iter()
            .flat_map(|frame| &frame.problems)
        {
            let is_a_misfit = problem.severity != Severity::Note || problem.rule == Rule::Skipped;
            if is_a_misfit && !misfits.contains(&problem.rule) {
                misfits.push(problem.rule);
            }
        }
        let Some(ledger) = &played.ledger else { return };
        call.compare_prompts(&played.timeline, ledger, &mut self.same_prompt);
        let whole = call
            .whole_usage
            .and_then(|usage| Some((usage.total?, ledger.totals.total)));
        let each = ledger
            .sent()
            .filter_map(|entry| Some((entry.usage()?.total?, entry.bill.total)));
        for (recorded, predicted) in whole.into_iter().chain(each) {
            let tokens = self.input_tokens.get_or_insert_default();
            tokens.recorded = tokens.recorded.saturating_add(recorded);
            tokens.predicted += predicted;
            tokens.approx = tokens.approx.max(ledger.approx);
        }
    }

    fn print(&self, folder: &Path, agent: &Path) -> io::Result<()> {
        let mut out = output::stdout();
        let new = self.calls.iter().filter(|call| call.new).count();
        let mut headline = format!(
            "Imported {} into {}",
            counted(new, "call"),
            words::shown_path(folder)
        );
        if new < self.calls.len() {
            headline += &format!(
                ", which had {} already",
                grouped((self.calls.len() - new) as u64)
            );
        }
        writeln!(out, "{BOLD}{headline}{BOLD:#}")?;
        for call in self.calls.iter().take(MOST_CALLS_LISTED) {
            writeln!(
                out,
                "  {}  {DIM}{}{DIM:#}",
                call.name(),
                counted(call.steps, "step")
            )?;
        }
        if self.calls.len() > MOST_CALLS_LISTED {
            writeln!(
                out,
                "  and {} more",
                grouped((self.calls.len() - MOST_CALLS_LISTED) as u64)
            )?;
        }
        if !self.left_out.is_empty() {
            writeln!(out, "Left out:")?;
        }
        for (what, count) in &self.left_out {
            writeln!(out, "  {}", what.in_words(*count))?;
        }
        for sentence in self.sentences(agent) {
            writeln!(out, "{sentence}")?;
        }
        out.flush()
    }

    fn sentences(&self, agent: &Path) -> Vec<String> {
        let mut sentences = Vec::new();
        for (part, Agreement { same, of }) in &self.same_prompt {
            let (same, of) = (grouped(*same as u64), counted(*of, "step"));
            sentences.push(format!(
                "Today's agent builds the same {part} at {same} of {of}."
            ));
        }
        if let Some(InputTokens {
            recorded,
            predicted,
            approx,
        }) = self.input_tokens
        {
            let [recorded, predicted] = [recorded, predicted].map(grouped);
            sentences.push(format!(
                "Input tokens: {recorded} recorded, {approx}{predicted} predicted."
            ));
        }
        let misfits = Vec::from_iter(self.calls.iter().filter(|call| !call.misfits.is_empty()));
        if let Some(first) = misfits.first() {
            let rules = Vec::from_iter(first.misfits.iter().map(Rule::to_string)).join(", ");
            sentences.push(format!(
                "Today's agent does not fit {} of {}, such as {} ({rules}). `cutline run {} {}` says where.",
                grouped(misfits.len() as u64),
                counted(self.calls.len(), "call"),
                first.name(),
                words::shown_path(agent),
                words::shown_path(&first.file),
            ));
        }
        sentences
    }

    /// An export's lines are never quoted, as they hold real people.
    fn print_problems(&self, exports: &[PathBuf]) -> io::Result<()> {
        let (mut out, mut printer) = (output::stderr(), Printer::default());
        exports.iter().for_each(|file| printer.keep_unquoted(file));
        for problem in self.problems.iter().take(MOST_PROBLEMS_LISTED) {
            printer.print(&mut out, problem, None)?;
        }
        if let Some(more @ 1..) = self.problems.len().checked_sub(MOST_PROBLEMS_LISTED) {
            writeln!(
                out,
                "and {}, which --json lists",
                counted(more, "more problem")
            )?;
        }
        Ok(())
    }
}

impl ImportedCall {
    fn name(&self) -> String {
        self.file
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }
}
