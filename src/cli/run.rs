//! `cutline run`

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::args::{BillArgs, CallArgs};
use super::live::asking::BodyArgs;
use super::output::{self, BOLD, DIM, GREEN, JSON_VERSION, MAGENTA, Outcome, RED, Verdict};
use super::{diagnostic, open};
use crate::api::request_body;
use crate::base::{Problem, words};
use crate::billing::{Bill, Layout, Ledger, Totals, requests_of};
use crate::call::{State, Timeline};
use crate::check::Review;
use crate::prompt::Item;
use crate::script::{BlockName, Channel, Kind, Medium, Recorded};

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    call: CallArgs,
    #[command(flatten)]
    bill: BillArgs,
    /// Print the body of this step's request, as the provider would get it
    #[arg(long, value_name = "N")]
    request: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    body: BodyArgs,
}

#[derive(Serialize)]
pub struct RunJson<'r> {
    version: u32,
    model: &'r str,
    layout: Layout,
    warm: bool,
    price_date: String,
    lower_bound: bool,
    steps: Vec<StepJson<'r>>,
    totals: &'r Totals,
}

#[derive(Serialize)]
struct StepJson<'r> {
    index: usize,
    kind: Kind,
    channel: Channel,
    medium: Medium,
    state: &'r State,
    open_tools: &'r [String],
    resent: &'r [BlockName],
    texts: BTreeMap<BlockName, &'r str>,
    history: &'r [Item],
    request: Option<RequestJson<'r>>,
    problems: &'r [Problem],
    stale: bool,
}

#[derive(Serialize)]
struct RequestJson<'r> {
    #[serde(flatten)]
    predicted: &'r Bill,
    recorded: Option<Recorded>,
}

pub fn run(args: &RunArgs) -> Outcome {
    let mut call = open::Chosen::read(&args.call)?;
    let wishes = args.body.wishes(args.bill.wishes());
    if let Some(step) = args.request
        && !call.simulator.agent().is_sandboxed()
    {
        // Which steps have a request follows from the call alone, so no tool runs for a wrong one.
        has_a_request(&requests_of(&call.script), step)?;
    }
    let open::Billed {
        timeline,
        ledger,
        review,
    } = call.bill(&wishes)?;
    if let Some(step) = args.request {
        let asks: Vec<_> = ledger
            .steps
            .iter()
            .map(|entry| entry.request().is_some())
            .collect();
        has_a_request(&asks, step)?;
        output::print_json(&request_body(
            &timeline,
            step,
            &ledger.model.dialect,
            ledger.layout,
        ))?;
    } else if args.json {
        output::print_json(&as_json(&timeline, &ledger, &review))?;
    } else {
        print_table(&call.title, &timeline, &ledger, &review)?;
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

pub fn as_json<'r>(timeline: &'r Timeline, ledger: &'r Ledger, review: &'r Review) -> RunJson<'r> {
    let steps = timeline.frames.iter().enumerate().map(|(index, frame)| {
        let changed = BlockName::ALL
            .into_iter()
            .filter(|name| timeline.text_changed(index, *name));
        let entry = &ledger.steps[index];
        StepJson {
            index,
            kind: frame.kind,
            channel: frame.channel,
            medium: frame.medium,
            state: &frame.state,
            open_tools: &frame.open_tools,
            resent: &frame.resent,
            texts: changed
                .map(|name| (name, frame.blocks.text(name)))
                .collect(),
            history: timeline.added_at(index),
            request: entry.request().map(|predicted| RequestJson {
                predicted,
                recorded: entry.recorded,
            }),
            problems: &review.steps[index],
            stale: frame.stale,
        }
    });
    RunJson {
        version: JSON_VERSION,
        model: &ledger.model.name,
        layout: ledger.layout,
        warm: ledger.warm,
        price_date: ledger.model.price_date.to_string(),
        lower_bound: ledger.lower_bound,
        steps: steps.collect(),
        totals: &ledger.totals,
    }
}

fn print_table(
    title: &str,
    timeline: &Timeline,
    ledger: &Ledger,
    review: &Review,
) -> io::Result<()> {
    let mut out = output::stdout();
    let model = &ledger.model;
    let resent: Vec<_> = timeline
        .frames
        .iter()
        .map(|frame| {
            frame
                .resent
                .iter()
                .map(BlockName::to_string)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect();
    let wide = resent
        .iter()
        .map(String::len)
        .max()
        .unwrap_or(0)
        .max("resent".len());
    let figures = |[read, written, fresh]: [u64; 3], output: Option<u64>, cost: Option<f64>| {
        let [read, written, fresh, output] =
            [read, written, fresh, output.unwrap_or_default()].map(words::grouped);
        format!(
            "{GREEN}{read:>9}{GREEN:#} {written:>8} {fresh:>10} {output:>7} {:>10}",
            model.cost(cost)
        )
    };

    writeln!(out, "{BOLD}{}{BOLD:#}\n", words::printable(title))?;
    writeln!(
        out,
        "{DIM}step  {:28} {:wide$} {:>9} {:>8} {:>10} {:>7} {:>10}{DIM:#}",
        "", "resent", "read", "written", "full price", "output", "cost"
    )?;
    for (index, frame) in timeline.frames.iter().enumerate() {
        let gist = timeline
            .script
            .step(index)
            .map(|step| step.action.gist())
            .unwrap_or_default();
        let what = words::cell(&format!("{:8} {gist}", frame.kind), 28);
        let mut line = format!(
            "{index:>4}  {what} {MAGENTA}{:wide$}{MAGENTA:#}",
            resent[index]
        );
        if let Some(bill) = ledger.steps[index].request() {
            line += &format!(
                " {}",
                figures(
                    [bill.read, bill.written, bill.fresh],
                    bill.output,
                    bill.cost_all
                )
            );
            line.extend(
                bill.miss
                    .as_ref()
                    .map(|miss| format!("  miss: {}", words::printable(&miss.sentence()))),
            );
        }
        line.extend(
            review.steps[index]
                .iter()
                .find(|problem| problem.is_error())
                .map(|error| format!("  {RED}{}{RED:#}", error.rule)),
        );
        writeln!(out, "{line}")?;
    }
    let totals = &ledger.totals;
    let uncached = totals
        .cost_uncached
        .zip(totals.cost_output)
        .map(|(input, output)| input + output);
    let label = format!(
        "{}, {} uncached",
        words::counted(totals.requests, "request"),
        model.cost(uncached)
    );
    writeln!(
        out,
        "{BOLD}      {}{BOLD:#} {}",
        words::cell(&label, 29 + wide),
        figures(
            [totals.read, totals.written, totals.fresh],
            totals.output,
            totals.cost_all
        )
    )?;
    writeln!(
        out,
        "\n{DIM}{}{DIM:#}",
        words::printable(&ledger.terms_in_words())
    )?;
    out.flush()
}
