//! `cutline trace`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::diagnostic::Printer;
use super::output::{self, BOLD, DIM, GREEN, JSON_VERSION, Outcome, RED, Verdict, YELLOW};
use super::progress::Progress;
use crate::base::{Problem, words};
use crate::billing::{Bill, Catalog, Counter, Totals, dollars};
use crate::files::config::Config;
use crate::files::read::tidy_path;
use crate::trace::{Trace, Traced, Usage};
use crate::tui::{self, TraceViewer};

#[derive(clap::Args)]
pub struct TraceArgs {
    /// JSON Lines: each a request body, or {"request", "response", "time"}
    log: PathBuf,
    /// Step through the log in the workbench
    #[arg(long, conflicts_with = "json")]
    open: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A file that is not a log has a problem on every line.
const MOST_PROBLEMS_SHOWN: usize = 50;
const WIDEST_MODEL: usize = 28;
const WIDEST_QUOTE: usize = 100;

#[derive(Serialize)]
struct TraceJson<'t> {
    version: u32,
    requests: Vec<RequestJson<'t>>,
    totals: Totals,
    problems: &'t [Problem],
}

#[derive(Serialize)]
struct RequestJson<'t> {
    line: u32,
    model: &'t str,
    price_date: &'t str,
    predicted: &'t Bill,
    recorded: Option<Usage>,
    partial: bool,
    compared_with: Option<usize>,
}

pub fn run(args: &TraceArgs) -> Outcome {
    if args.open {
        tui::need_a_terminal("leave out --open to print the log's requests")?;
    }
    let trace = read(&args.log)?;
    if args.json {
        output::print_json(&as_json(&trace))?;
    } else if args.open && !trace.requests.is_empty() {
        tui::run(|_| TraceViewer::new(&args.log, &trace))?;
    } else if !trace.requests.is_empty() {
        print_table(&args.log, &trace)?;
    }
    let _ = print_problems(&trace.problems);
    Ok(Verdict::of(trace.problems.iter().any(Problem::is_error)))
}

/// Reads a log with the models of the nearest `cutline.toml`: the log's own, or else the working folder's.
fn read(log: &Path) -> Result<Trace, Problem> {
    std::thread::spawn(Counter::load_tokenizer);
    let log = tidy_path(log);
    let mut config = Config::nearest(log.parent().unwrap_or(&log))?;
    if config.models.is_empty() {
        config = Config::nearest(&tidy_path(Path::new(".")))?;
    }
    let progress = Progress::new(
        log.metadata().map_or(0, |file| file.len()),
        "reading the log",
    );
    Trace::read(&log, &Catalog::new(&config)?, &mut |bytes| {
        progress.set(bytes)
    })
}

fn as_json(trace: &Trace) -> TraceJson<'_> {
    let requests = trace.requests.iter().map(|traced| RequestJson {
        line: traced.line,
        model: &traced.model.name,
        price_date: &traced.model.price_date,
        predicted: &traced.predicted,
        recorded: traced.recorded,
        partial: traced.partial,
        compared_with: traced.compared_with,
    });
    TraceJson {
        version: JSON_VERSION,
        requests: requests.collect(),
        totals: trace.totals(),
        problems: &trace.problems,
    }
}

fn print_table(log: &Path, trace: &Trace) -> io::Result<()> {
    let mut out = output::stdout();
    let wide = trace
        .requests
        .iter()
        .map(|traced| traced.model.name.len())
        .fold(0, usize::max)
        .clamp(5, WIDEST_MODEL);
    let has_usage = trace
        .requests
        .iter()
        .any(|traced| traced.recorded.is_some());
    let if_recorded = |text: String| if has_usage { text } else { String::new() };
    let columns = |[total, read, written]: [&str; 3]| format!("{total:>9} {read:>8} {written:>8}");
    let heads = columns(["total", "read", "written"]);

    writeln!(out, "{BOLD}{}{BOLD:#}\n", words::shown_path(log))?;
    writeln!(
        out,
        "{DIM}{:6}{:wide$} {:>27}{}",
        "",
        "",
        "predicted",
        if_recorded(format!("{:>40}", "recorded"))
    )?;
    writeln!(
        out,
        "line  {:wide$} {heads} {:>10}{}{DIM:#}",
        "model",
        "cost",
        if_recorded(format!("  {heads}"))
    )?;
    for traced in &trace.requests {
        let Traced {
            line,
            model,
            predicted,
            recorded,
            partial,
            ..
        } = traced;
        let total = format!(
            "{}{}",
            model.tokens(predicted.total),
            if *partial { "+" } else { "" }
        );
        let counts = columns([
            &total,
            &words::grouped(predicted.read),
            &words::grouped(predicted.written),
        ]);
        write!(
            out,
            "{line:>4}  {} {counts} {:>10}",
            words::cell(&model.name, wide),
            model.cost(predicted.cost)
        )?;
        if let Some(usage) = recorded {
            let [total, read, written] =
                [usage.total, usage.read, usage.written].map(words::grouped);
            write!(out, "  {}", columns([&total, &read, &written]))?;
        }
        writeln!(out)?;
        explain(&mut out, traced, trace)?;
    }
    print_summary(&mut out, trace)?;
    out.flush()
}

fn explain(out: &mut impl Write, traced: &Traced, trace: &Trace) -> io::Result<()> {
    if let Some(miss) = &traced.predicted.miss {
        let quotes = miss.before.as_deref().zip(miss.after.as_deref());
        let at = miss.at.map(|at| format!(" at {at}")).unwrap_or_default();
        let earlier = traced
            .compared_with
            .filter(|_| quotes.is_some())
            .map(|index| trace.requests[index].line);
        let since = earlier
            .map(|line| format!(" since line {line}"))
            .unwrap_or_default();
        writeln!(
            out,
            "      {YELLOW}{}{at}{YELLOW:#}{since}: {}",
            miss.cause,
            words::printable(&miss.sentence())
        )?;
        if let Some((before, after)) = quotes {
            // A line break is shown, since it may be the whole difference.
            let quoted = |text: &str| match text {
                "" => "(nothing)".to_owned(),
                _ => words::clip(&text.replace('\n', "↵"), WIDEST_QUOTE),
            };
            writeln!(
                out,
                "      {RED}- {}{RED:#}\n      {GREEN}+ {}{GREEN:#}",
                quoted(before),
                quoted(after)
            )?;
        }
    }
    traced.surprise().map_or(Ok(()), |surprise| {
        writeln!(out, "      {DIM}{surprise}{DIM:#}")
    })
}

fn print_summary(out: &mut impl Write, trace: &Trace) -> io::Result<()> {
    let totals = trace.totals();
    let models: BTreeMap<_, _> = trace
        .requests
        .iter()
        .map(|traced| (&traced.model.name, &traced.model))
        .collect();
    let approx = models
        .values()
        .map(|model| model.approx())
        .max()
        .unwrap_or_default();
    let requests = words::counted(totals.requests, "request");
    write!(
        out,
        "\n{BOLD}{requests}, {:.0}% of their tokens read from the cache",
        totals.read_share() * 100.0
    )?;
    if let Some((cost, uncached)) = totals.cost.zip(totals.cost_uncached) {
        write!(
            out,
            ": {approx}{}, uncached {approx}{}",
            dollars(cost),
            dollars(uncached)
        )?;
    }
    writeln!(out, "{BOLD:#}")?;

    let mut causes = BTreeMap::new();
    for miss in trace
        .requests
        .iter()
        .filter_map(|traced| traced.predicted.miss.as_ref())
    {
        *causes.entry(miss.cause).or_insert(0) += 1;
    }
    let causes: Vec<_> = causes
        .iter()
        .map(|(cause, count)| format!("{} {cause}", words::grouped(*count)))
        .collect();
    writeln!(out, "misses: {}{DIM}", causes.join(", "))?;
    if trace.requests.iter().any(|traced| traced.partial) {
        writeln!(
            out,
            "+ marks a partial count: images and text that the provider keeps are left out"
        )?;
    }
    for model in models.values() {
        let caveat = model
            .caveat()
            .map(|caveat| format!(" · {caveat}"))
            .unwrap_or_default();
        writeln!(
            out,
            "{}",
            words::printable(&format!("{} · input only{caveat}", model.price_label()))
        )?;
    }
    write!(out, "{DIM:#}")
}

fn print_problems(problems: &[Problem]) -> io::Result<()> {
    let (mut out, mut printer) = (output::stderr(), Printer::default());
    let (shown, rest) = problems.split_at(problems.len().min(MOST_PROBLEMS_SHOWN));
    for problem in shown {
        printer.print(&mut out, problem, None)?;
    }
    if !rest.is_empty() {
        writeln!(
            out,
            "and {}, which --json lists",
            words::counted(rest.len(), "more problem")
        )?;
    }
    out.flush()
}
