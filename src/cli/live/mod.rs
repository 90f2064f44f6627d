//! `cutline live`, and what `check` and `compare` do with `--live`.

mod callers;
mod destination;
mod printing;

use std::path::PathBuf;

use super::args::{BillArgs, PlayArgs};
use super::asking::{self, AskArgs};
use super::output::{self, Outcome, Verdict};
use super::{diagnostic, open, run};
use crate::base::Problem;
use crate::billing::{BillingTerms, Counter, Overrides};
use crate::files::config::Config;
use crate::live::{AskError, Client, Conversation, ConversationContext, ModelCaller};
use crate::script::Script;
use crate::simulate::Simulator;
use callers::{Caller, PrintedConversation};
use destination::Destination;
use printing::Dialogue;

/// The arguments of `cutline live`.
#[derive(clap::Args)]
pub struct LiveArgs {
    /// An agent's file or folder
    agent: PathBuf,
    /// A call file or a golden, whose caller's turns the model answers [default: lines of standard input]
    call: Option<PathBuf>,
    /// The case of a golden that holds several, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    case: usize,
    /// Have a model play a caller who wants this
    #[arg(long, value_name = "GOAL", conflicts_with = "call")]
    caller: Option<String>,
    /// The model that plays the caller [default: the agent's]
    #[arg(long, value_name = "NAME", requires = "caller")]
    caller_model: Option<String>,
    /// The most turns that the model's caller takes
    #[arg(long, value_name = "N", default_value_t = 12, requires = "caller", value_parser = clap::value_parser!(u16).range(1..=1000))]
    turns: u16,
    /// Write the call, with the model's replies, to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write over the file if it exists
    #[arg(long, requires = "output")]
    force: bool,
    /// Print JSON at the end, as `run --json` does
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    ask: AskArgs,
    #[command(flatten)]
    bill: BillArgs,
    #[command(flatten)]
    play: PlayArgs,
}

pub fn run(args: &LiveArgs) -> Outcome {
    converse(args).or_else(asking::halted)
}

fn converse(args: &LiveArgs) -> Result<Verdict, AskError> {
    std::thread::spawn(Counter::load_tokenizer);
    // All that can be refused is, before any of the agent's code has run or anything is spent.
    let agent = args.play.one_agent(&args.agent)?;
    let mut title = vec![agent.slug.clone()];
    let mut source = Script::default();
    if let Some(given) = &args.call {
        let (name, script) = open::read_call(&agent, given, args.case)?;
        title.push(name);
        source = script;
    }
    let destination = match &args.output {
        Some(path) => Some(Destination::new(path, args.force, &source)?),
        None => None,
    };
    let config = Config::nearest(agent.folder())?;
    let overrides = args.ask.overrides(args.bill.overrides(), true);
    let client = args.ask.client();
    // An app's models are known only once it has built a request.
    if agent.app.is_none() || overrides.model.is_some() {
        title.push(asking::announce(
            &client,
            &BillingTerms::new(&overrides, &config)?.model,
        )?);
    }
    let caller = args.caller(&overrides, &config, &client)?;

    let cancel = asking::cancel_on_interrupt();
    let mut simulator = Simulator::new(agent, args.play.host_options());
    let equipment = ConversationContext {
        simulator: &mut simulator,
        options: &args.play.play_options(),
        overrides: &overrides,
        client: &client,
        cancel: &cancel,
    };
    let mut talk = PrintedConversation {
        conversation: Conversation::open(equipment, &source)?,
        dialogue: Dialogue::new(&title.join(" · "), args.json),
        destination,
        client: &client,
        cancel: &cancel,
    };
    let ended = talk.hold(&caller, &source);
    let saved = talk.save(ended.is_ok());

    let simulation = talk.conversation.reviewed();
    let (timeline, review) = (&simulation.timeline, &simulation.review);
    let saved_to = saved.as_ref().ok().and_then(Option::as_deref);
    talk.dialogue.close(client.spent(), saved_to);
    if args.json {
        let json = run::as_json(timeline, talk.conversation.ledger(), review);
        output::print_json(&json).map_err(|failure| AskError::Failed(failure.0))?;
    }
    diagnostic::report(timeline, review);
    saved?;
    ended?;
    Ok(Verdict::of(review.has_errors()))
}

impl LiveArgs {
    fn caller(
        &self,
        overrides: &Overrides,
        config: &Config,
        client: &Client,
    ) -> Result<Caller, Problem> {
        let Some(goal) = &self.caller else {
            return Ok(match self.call {
                Some(_) => Caller::Written,
                None => Caller::Typing,
            });
        };
        if goal.trim().is_empty() {
            return Err(Problem::usage(
                "--caller needs a goal, such as 'move my visit to Friday'",
            ));
        }
        let callers_wishes = Overrides {
            model: self.caller_model.clone().or(overrides.model.clone()),
            effort: None,
            ..overrides.clone()
        };
        let model = BillingTerms::new(&callers_wishes, config)?.model;
        if callers_wishes.model != overrides.model {
            asking::announce(client, &model)?;
        }
        let goal = goal.clone();
        Ok(Caller::Model(ModelCaller { goal, model }, self.turns))
    }
}
