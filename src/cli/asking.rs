//! The flags of every command that can ask a real model, and what those commands do alike.

use std::io::Write;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::api::{self, Api, Effort};
use crate::base::{Cancel, Problem, Rule, limits, words};
use crate::billing::{Model, Overrides};
use crate::cli::diagnostic::Printer;
use crate::cli::output::{self, DIM, Outcome, Verdict};
use crate::live::{AskError, AskEvent, Client, ClientOptions};

/// What a shell reports for a command that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// The flags that change what a request's body is.
#[derive(clap::Args)]
#[command(next_help_heading = "Asking a model")]
pub struct BodyArgs {
    /// The API to use, and so the key to send [default: the model's own]
    #[arg(long, value_name = "API", ignore_case = true, value_parser = api_parser())]
    api: Option<&'static Api>,
    /// Let the model think [default: as little as it can]
    #[arg(long, ignore_case = true)]
    effort: Option<Effort>,
}

/// The flags that say where a model is asked, and for how much.
#[derive(clap::Args)]
#[command(next_help_heading = "Asking a model")]
pub struct AskArgs {
    /// The server to ask [default: the SDK's variable, such as OPENAI_BASE_URL, or else the provider]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Start no request once this much has been spent
    #[arg(long, value_name = "DOLLARS", default_value_t = limits::BUDGET_DOLLARS, value_parser = dollars)]
    budget: f64,
    /// The most requests to send to a model that has no listed price
    #[arg(long, value_name = "N", default_value_t = limits::UNPRICED_REQUESTS)]
    max_requests: usize,
    /// Give up a reply that is silent for this long, or for ten times as long before its first word
    #[arg(long, value_name = "SECONDS", default_value_t = limits::STALL_SECONDS, value_parser = crate::cli::args::seconds)]
    stall: f64,
    #[command(flatten)]
    body: BodyArgs,
}

impl BodyArgs {
    pub fn overrides(&self, overrides: Overrides) -> Overrides {
        Overrides {
            api: self.api,
            effort: self.effort,
            // With the API named, there is enough to write a body for a model that is not listed.
            any_model: self.api.is_some(),
            ..overrides
        }
    }
}

impl AskArgs {
    /// Sends nothing, and reads no key.
    pub fn client(&self) -> Client {
        Client::new(ClientOptions {
            base_url: self.base_url.clone(),
            is_api_named: self.body.api.is_some(),
            budget: self.budget,
            max_requests: self.max_requests,
            stall: Duration::from_secs_f64(self.stall),
        })
    }

    /// With `will_ask`, or with a server named, a model that is not listed is accepted.
    pub fn overrides(&self, overrides: Overrides, will_ask: bool) -> Overrides {
        let mut overrides = self.body.overrides(overrides);
        overrides.any_model |= will_ask || self.base_url.is_some();
        overrides
    }
}

fn api_parser() -> impl TypedValueParser<Value = &'static Api> {
    let can_be_asked = api::ALL.iter().filter(|api| api.endpoint.is_some());
    PossibleValuesParser::new(can_be_asked.map(|api| api.name)).try_map(|name| Api::named(&name))
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let sum = text.trim().trim_start_matches('$').parse().ok();
    sum.filter(|sum| (0.0..=1e6).contains(sum))
        .ok_or("give dollars, from 0 to 1000000")
}

/// Makes sure that the model can be asked, says so if it has no price, and gives `model at address`.
pub fn announce(client: &Client, model: &Model) -> Result<String, Problem> {
    let address = client.address(model)?;
    if let Some(notice) = client.notice(model) {
        remark(&notice);
    }
    Ok(format!(
        "{} at {address}",
        words::clip(&model.dialect.model_id, 80)
    ))
}

/// A line for the person at the terminal, which is no part of the result.
pub fn remark(line: &str) {
    let _ = writeln!(output::stderr(), "{DIM}{}{DIM:#}", words::printable(line));
}

/// Shows a pause before a retry, and no words.
pub fn show_waiting(event: AskEvent) {
    if let AskEvent::Waiting { pause, why } = event {
        remark(&format!(
            "{why}; trying again in {:.1} s",
            pause.as_secs_f64()
        ));
    }
}

/// From now on Ctrl-C sets the flag, so that the command can keep what it has. A second one ends the process.
pub fn cancel_on_interrupt() -> Cancel {
    let cancel = Cancel::default();
    if let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGHUP]) {
        let cancel = cancel.clone();
        std::thread::spawn(move || {
            for _ in signals.forever() {
                if cancel.is_set() {
                    std::process::exit(INTERRUPTED);
                }
                cancel.set();
            }
        });
    }
    cancel
}

/// How a command ends that had to stop asking. Call it last, once the agent's processes have been dropped.
pub fn halted(halt: AskError) -> Outcome {
    match halt {
        AskError::Cancelled => std::process::exit(INTERRUPTED),
        AskError::Failed(problem)
            if matches!(problem.rule, Rule::OverBudget | Rule::RenderFailed) =>
        {
            Printer::default().print(&mut output::stderr(), &problem, None)?;
            Ok(Verdict::FoundErrors)
        }
        AskError::Failed(problem) => Err((*problem).into()),
    }
}
