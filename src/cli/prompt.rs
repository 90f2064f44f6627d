//! `cutline prompt`

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::PossibleValuesParser;
use serde_json::json;

use super::args::PlayArgs;
use super::output::{self, JSON_VERSION, Outcome, Verdict};
use super::{diagnostic, open};
use crate::agent::call::PlayOptions;
use crate::base::{Cancel, Problem, Rule, words};
use crate::files::agent::{AgentFile, Language};
use crate::files::call_file::CallFile;
use crate::script::{Action, Channel, Medium, Script};
use crate::simulate::{Simulation, Simulator};
use crate::timeline::{Part, Timeline, page};

/// The arguments of `cutline prompt`.
#[derive(clap::Args)]
pub struct PromptArgs {
    /// An agent's file or folder
    agent: PathBuf,
    /// Take the state from this call file or golden
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// The case of a golden that holds several, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    case: usize,
    /// The call's channel [default: phone]
    #[arg(long, ignore_case = true)]
    channel: Option<Channel>,
    /// The call's medium [default: voice on the phone and the web, else text]
    #[arg(long, ignore_case = true)]
    medium: Option<Medium>,
    /// A fact that memory has recalled. May be repeated
    #[arg(long, value_name = "FACT")]
    remember: Vec<String>,
    /// Render as for a call that was resumed
    #[arg(long)]
    resumed: bool,
    /// Play this call, and print the page at --step
    #[arg(long, value_name = "FILE")]
    call: Option<PathBuf>,
    /// The step of --call; 0 is the opening [default: the last]
    #[arg(long, value_name = "N", requires = "call")]
    step: Option<usize>,
    /// Print only this block's text. An app has definitions, system and tail
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = part_names())]
    block: Option<String>,
    /// List every tool after the page, with whether it is open and its gate
    #[arg(long)]
    show_machine: bool,
    /// Print a Stof agent's tree as Stof prints it
    #[arg(long, conflicts_with_all = ["block", "json", "show_machine"])]
    raw: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    play: PlayArgs,
}

fn part_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        Part::COMPOSED
            .into_iter()
            .chain(Part::CAPTURED)
            .map(Part::name),
    )
}

pub fn run(args: &PromptArgs) -> Outcome {
    let agent = args.play.one_agent(&args.agent)?;
    let mut simulator = Simulator::new(agent, args.play.host_options());
    if args.raw && simulator.agent().language != Language::Stof {
        return Err(Problem::usage("--raw prints a Stof tree, and this is no Stof agent").into());
    }
    let is_app = simulator.agent().app.is_some();
    let parts = chosen_parts(
        args,
        if is_app {
            &Part::CAPTURED
        } else {
            &Part::COMPOSED
        },
    )?;
    let mut script = script(args, simulator.agent())?;
    let usual = args.play.play_options();
    let plays = args.call.is_some();
    let options = PlayOptions {
        run_code: usual.run_code && plays,
        probe: plays,
        remembered: args.remember.clone(),
        ..usual
    };
    let mut simulate = |script: &Script| {
        simulator.simulate(Arc::new(script.clone()), &options, None, &Cancel::default())
    };
    let mut simulation = simulate(&script)?;
    // An app that does not greet builds no request until it is spoken to.
    if is_app
        && !plays
        && simulation
            .timeline
            .exchanges
            .iter()
            .all(|exchange| exchange.is_forecast)
    {
        script.steps.push(
            Action::Caller {
                caller: "Hello.".to_owned(),
            }
            .into(),
        );
        simulation = simulate(&script)?;
    }
    let Simulation {
        timeline,
        mut review,
        ..
    } = simulation;
    if let Some(last) = review.steps.last_mut() {
        last.retain(|problem| problem.rule != Rule::UnscriptedRequest);
    }

    diagnostic::report(&timeline, &review);
    if args.json {
        output::print_json(&as_json(&parts, &timeline))?;
    } else {
        // Tabs are kept, as the output may be going to a file.
        let text: Vec<_> = as_text(args, &parts, &timeline)
            .split('\t')
            .map(|part| words::printable(part).into_owned())
            .collect();
        writeln!(output::plain_stdout(), "{}", text.join("\t"))?;
    }
    Ok(Verdict::of(review.has_errors()))
}

fn script(args: &PromptArgs, agent: &AgentFile) -> Result<Script, Problem> {
    let read = |file| CallFile::case(&open::call_path(agent, file), args.case);
    let mut script = args
        .call
        .as_deref()
        .map(read)
        .transpose()?
        .unwrap_or_default();
    if let Some(step) = args.step {
        if step > script.steps.len() {
            return Err(Problem::usage(format!(
                "there is no step {step}: the call's last is {}",
                script.steps.len()
            )));
        }
        script.steps.truncate(step);
    }
    if let Some(from) = args.state.as_deref().map(read).transpose()? {
        script.opening.state.extend(from.opening.state);
        if args.call.is_none() {
            script.origin = from.origin;
        }
    }
    if args.channel.is_some() {
        script.opening.channel = args.channel;
        script.opening.medium = None;
    }
    script.opening.medium = args.medium.or(script.opening.medium);
    script.opening.resumed |= args.resumed;
    Ok(script)
}

/// All of the agent's parts, or the one that --block names.
fn chosen_parts(args: &PromptArgs, all: &[Part]) -> Result<Vec<Part>, Problem> {
    let Some(name) = &args.block else {
        return Ok(all.to_vec());
    };
    let part = all
        .iter()
        .find(|part| part.name().eq_ignore_ascii_case(name));
    let unknown = || {
        Problem::usage(words::unknown(
            "block",
            name,
            all.iter().map(|part| part.name()),
        ))
    };
    Ok(vec![*part.ok_or_else(unknown)?])
}

fn as_json(parts: &[Part], timeline: &Timeline) -> serde_json::Value {
    let frame = timeline.last();
    let blocks: Vec<_> = parts.iter()
        .map(|part| json!({"name": part.name(), "region": part.region(), "text": frame.blocks.text(*part)}))
        .collect();
    let history = frame.history.items();
    json!({"version": JSON_VERSION, "blocks": blocks, "history": history, "open_tools": *frame.open_tools, "stale": frame.stale})
}

fn as_text(args: &PromptArgs, parts: &[Part], timeline: &Timeline) -> String {
    let frame = timeline.last();
    let text = match parts {
        _ if args.raw => frame.raw.as_deref().unwrap_or_default().to_owned(),
        [only] => frame.blocks.text(*only).to_owned(),
        _ => page::page(timeline.parts(), &frame.blocks, &frame.history.items()),
    };
    if args.show_machine {
        return format!(
            "{text}\n\n{}",
            page::machine(
                &timeline.agent.tools,
                &frame.open_tools,
                frame.state.stage()
            )
        );
    }
    text
}
