//! `cutline compare`

mod app;
mod grid;
mod layouts;
mod live;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use self::grid::Grid;
use self::live::Measurements;
use super::args::{PlayArgs, calls_a_month, hours_a_day};
use super::asking::{self, AskArgs};
use super::output::{self, BOLD, DIM, JSON_VERSION, Outcome, Verdict};
use super::{diagnostic, open};
use crate::agent::requests_of;
use crate::base::{Problem, words};
use crate::billing::{BillingTerms, Counter, Model, Overrides, Volume};
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::files::project;
use crate::script::Script;
use crate::simulate::{ModelCosts, Simulator, keep_traffic};

/// The arguments of `cutline compare`.
#[derive(clap::Args)]
pub struct CompareArgs {
    /// An agent's file or folder
    agent: PathBuf,
    /// A call file or a golden, or the name of one of the agent's [default: the mean of its calls that have a reply]
    call: Option<PathBuf>,
    /// The case of a golden that holds several, from 0
    #[arg(long, value_name = "N", default_value_t = 0, requires = "call")]
    case: usize,
    /// The model whose cache and prices to use [default: claude-sonnet-5-5]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Assume that other calls keep the static region cached
    #[arg(long)]
    warm: bool,
    /// Print what a month costs on each of these models, in each layout
    #[arg(
        long,
        value_name = "A,B,C",
        value_delimiter = ',',
        conflicts_with = "model"
    )]
    models: Vec<String>,
    /// The calls in a month [default: 10000]
    #[arg(long, value_name = "N", value_parser = calls_a_month)]
    calls: Option<u64>,
    /// The hours of each day in which calls come [default: 24]
    #[arg(long, value_name = "H", value_parser = hours_a_day)]
    hours: Option<f64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Send the call's requests to a real model in each layout, and print what was billed and how long it took
    #[arg(long, requires = "call", conflicts_with_all = ["warm", "models", "calls", "hours"], help_heading = "Asking a model")]
    live: bool,
    #[command(flatten)]
    ask: AskArgs,
    #[command(flatten)]
    play: PlayArgs,
}

pub fn run(args: &CompareArgs) -> Outcome {
    std::thread::spawn(Counter::load_tokenizer);
    let agent = args.play.one_agent(&args.agent)?;
    let models = args.models_for(&agent)?;
    let (what, scripts) = args.calls_of(&agent)?;
    let title = format!("{} · {what}", agent.slug);
    if agent.app.is_some() {
        return app::run(args, agent, &title, scripts);
    }
    let client = args.ask.client();
    let asked = args
        .live
        .then(|| asking::announce(&client, &models[0]))
        .transpose()?;

    // Each call is played once, and then billed on every model and layout.
    let mut simulator = Simulator::new(agent, args.play.host_options());
    let overrides = args.wishes_for(args.names().swap_remove(0));
    let options = args.play.play_options();
    let mut simulations = Vec::new();
    for script in scripts {
        simulations.push(simulator.simulate_afresh(script, &options, &overrides)?);
    }
    let calls: Vec<_> = simulations.iter().map(|call| &*call.timeline).collect();
    let costs = models
        .into_iter()
        .map(|model| ModelCosts::of(&calls, model, &mut simulator.counter));
    let costs: Vec<_> = costs.collect();
    let is_lower_bound = calls.iter().any(|call| call.is_lower_bound());

    let model = &costs[0].model;
    let measured = asked
        .map(|asked| Measurements::take(asked, &client, calls[0], model, &mut simulator.counter));
    drop(simulator);

    if args.json {
        let mut json = as_json(args, &costs, is_lower_bound);
        if let Some(measured) = &measured {
            measured.add_to(&mut json["layouts"]);
        }
        output::print_json(&json)?;
    } else {
        print(args, &title, &costs, is_lower_bound, measured.as_ref())?;
    }
    for call in &simulations {
        diagnostic::report(&call.timeline, &call.review);
    }
    if let Some(halt) = measured.and_then(|measured| measured.halt) {
        return asking::halted(halt);
    }
    Ok(Verdict::of(
        simulations.iter().any(|call| call.review.has_errors()),
    ))
}

impl CompareArgs {
    /// The models that are asked for. `None` is the usual one.
    fn names(&self) -> Vec<Option<String>> {
        let mut names = Vec::new();
        for name in self.models.iter().map(|name| Some(name.trim().to_owned())) {
            if name.as_deref() != Some("") && !names.contains(&name) {
                names.push(name);
            }
        }
        if names.is_empty() {
            vec![self.model.clone()]
        } else {
            names
        }
    }

    fn wishes_for(&self, model: Option<String>) -> Overrides {
        let overrides = Overrides {
            model,
            warm: self.warm,
            ..Overrides::default()
        };
        self.ask.overrides(overrides, self.live)
    }

    fn models_for(&self, agent: &AgentFile) -> Result<Vec<Arc<Model>>, Problem> {
        let config = Config::nearest(agent.folder())?;
        let terms = self
            .names()
            .into_iter()
            .map(|name| BillingTerms::new(&self.wishes_for(name), &config));
        terms.map(|terms| Ok(terms?.model)).collect()
    }

    /// The calls to play, and what to call them.
    fn calls_of(&self, agent: &AgentFile) -> Result<(String, Vec<Script>), Problem> {
        if let Some(given) = &self.call {
            let (name, script) = open::read_call(agent, given, self.case)?;
            return Ok((name, vec![script]));
        }
        let scripts = project::calls(agent).into_iter().map(|(_, script)| script);
        let mut scripts = scripts.collect::<Result<Vec<_>, _>>()?;
        scripts.retain(|script| requests_of(script).contains(&true));
        keep_traffic(&mut scripts, |script| script);
        if scripts.is_empty() {
            let problem = Problem::bad_file(
                &agent.file,
                None,
                "this agent has no call to work out a cost from",
            );
            return Err(problem.hint("save one in calls/ beside it, or name a call file"));
        }
        Ok((
            format!("the mean of {}", words::counted(scripts.len(), "call")),
            scripts,
        ))
    }

    /// The volume of calls, if any flag asks for a month's cost.
    fn volume(&self) -> Option<Volume> {
        let is_asked = !self.models.is_empty() || self.calls.is_some() || self.hours.is_some();
        is_asked.then(|| Volume {
            calls_a_month: self.calls.unwrap_or(Volume::USUAL.calls_a_month),
            hours_a_day: self.hours.unwrap_or(Volume::USUAL.hours_a_day),
        })
    }
}

fn as_json(args: &CompareArgs, costs: &[ModelCosts], is_lower_bound: bool) -> serde_json::Value {
    let first = &costs[0];
    let mut json = json!({
        "version": JSON_VERSION,
        "model": first.model.name,
        "warm": args.warm,
        "price_date": first.model.price_date,
        "lower_bound": is_lower_bound,
        "layouts": layouts::as_json(first, args.warm),
    });
    if let Some(volume) = args.volume() {
        json["calls"] = json!(volume.calls_a_month);
        json["hours"] = json!(volume.hours_a_day);
        json["models"] = Grid::new(costs, volume).as_json();
    }
    json
}

fn print(
    args: &CompareArgs,
    title: &str,
    costs: &[ModelCosts],
    is_lower_bound: bool,
    measured: Option<&Measurements>,
) -> std::io::Result<()> {
    let mut out = output::stdout();
    let requests = words::counted(costs[0].layouts[0].cold.totals.requests, "request");
    writeln!(
        out,
        "{BOLD}{}{BOLD:#} · {requests}\n",
        words::printable(title)
    )?;
    match args.volume() {
        Some(volume) => Grid::new(costs, volume).print(&mut out)?,
        None => layouts::print(&mut out, &costs[0], args.warm)?,
    }
    if is_lower_bound {
        writeln!(
            out,
            "{DIM}Every figure is a lower bound, as a golden has no replies.{DIM:#}"
        )?;
    }
    if let Some(measured) = measured {
        measured.print(&mut out)?;
    }
    out.flush()
}
