//! `cutline run`

mod json;
mod log;
mod table;

pub use self::json::as_json;
use super::args::{BillArgs, CallArgs};
use super::asking::BodyArgs;
use super::output::{self, Outcome, Verdict};
use super::{diagnostic, open};
use crate::agent::requests_of;
use crate::base::Problem;
use crate::billing::Entry;

/// The arguments of `cutline run`.
#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    call: CallArgs,
    #[command(flatten)]
    bill: BillArgs,
    /// Print the body of this step's request, as the provider would get it
    #[arg(long, value_name = "N")]
    request: Option<usize>,
    /// Print every request of the call, as a log for `cutline trace`
    #[arg(long, conflicts_with_all = ["request", "json", "warm"])]
    requests: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    body: BodyArgs,
}

pub fn run(args: &RunArgs) -> Outcome {
    let mut call = open::Chosen::read(&args.call)?;
    let overrides = args.body.overrides(args.bill.overrides());
    if let Some(step) = args.request
        && !call.simulator.agent().is_sandboxed()
        && call.simulator.agent().app.is_none()
    {
        // Which steps have a request follows from the call alone, so no tool runs for a wrong one.
        has_a_request(&requests_of(&call.script), step)?;
    }
    let open::Billed {
        timeline,
        ledger,
        review,
    } = call.bill(&overrides)?;
    if let Some(step) = args.request {
        let has_one = |step| ledger.all_at(step).any(|entry| entry.number.is_some());
        has_a_request(
            &Vec::from_iter((0..timeline.frames.len()).map(has_one)),
            step,
        )?;
        let first = ledger.all_at(step).find(|entry| entry.number.is_some());
        output::print_json(&first.map(Entry::body))?;
    } else if args.requests {
        log::print(&timeline, &ledger)?;
    } else if args.json {
        output::print_json(&as_json(&timeline, &ledger, &review))?;
    } else {
        table::print(&call.title, &timeline, &ledger, &review)?;
    }
    diagnostic::report(&timeline, &review);
    Ok(Verdict::of(review.has_errors()))
}

fn has_a_request(asks: &[bool], step: usize) -> Result<(), Problem> {
    if asks.get(step) == Some(&true) {
        return Ok(());
    }
    let asked = asks.iter().enumerate().filter(|(_, asks)| **asks);
    let steps: Vec<_> = asked.map(|(index, _)| index.to_string()).take(30).collect();
    let hint = if steps.is_empty() {
        "this call makes none".to_owned()
    } else {
        format!("these steps have one: {}", steps.join(", "))
    };
    Err(Problem::usage(format!("no request belongs to step {step}")).hint(hint))
}
