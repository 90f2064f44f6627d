//! `cutline compare` for an app, which has no layouts: its own bill, beside that of each remedy and each other model.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use super::CompareArgs;
use crate::base::{Problem, words};
use crate::billing::{Ledger, Overrides, dollars, per_1000};
use crate::cli::diagnostic;
use crate::cli::output::{self, BOLD, DIM, JSON_VERSION, Outcome, Verdict};
use crate::files::agent::AgentFile;
use crate::script::Script;
use crate::simulate::{Figures, Simulation, Simulator, bill_app};

const LABEL_WIDTH: usize = 46;

/// The mean call, as it is or with one thing changed.
#[derive(Serialize)]
struct Variant {
    /// The models, or the rule whose remedy is applied.
    name: String,
    remedy: Option<String>,
    cost_all: Option<f64>,
    monthly: Option<f64>,
    #[serde(skip)]
    approx: &'static str,
}

pub fn run(args: &CompareArgs, agent: AgentFile, title: &str, scripts: Vec<Script>) -> Outcome {
    if args.live {
        return Err(
            Problem::usage("--live measures layouts, and an app has none")
                .hint("`cutline live` asks its model")
                .into(),
        );
    }
    let other_models = if args.names() == [None] {
        Vec::new()
    } else {
        args.models_for(&agent)?
    };
    let mut simulator = Simulator::new(agent, args.play.host_options());
    let own_models = Overrides {
        warm: args.warm,
        ..Overrides::default()
    };
    let mut calls = Vec::new();
    for script in scripts {
        calls.push(simulator.simulate_afresh(script, &args.play.play_options(), &own_models)?);
    }

    let mut models = vec![Variant::of(
        calls
            .iter()
            .filter_map(|call| call.ledger.clone())
            .collect(),
    )];
    for model in &other_models {
        if model.name == models[0].name {
            continue;
        }
        let bill =
            |call: &Simulation| bill_app(&call.timeline, Some(model), &mut simulator.counter);
        models.push(Variant::of(
            calls.iter().map(bill).collect::<Result<_, _>>()?,
        ));
    }
    let mut remedies = remedies(&calls, &models[0]);
    let calls_a_month = args.volume().map(|volume| volume.calls_a_month);
    for variant in models.iter_mut().chain(&mut remedies) {
        variant.monthly = variant
            .cost_all
            .zip(calls_a_month)
            .map(|(cost, calls)| cost * calls as f64);
    }

    if args.json {
        output::print_json(
            &json!({ "version": JSON_VERSION, "warm": false, "calls": calls_a_month, "models": models, "remedies": remedies }),
        )?;
    } else {
        print(title, &models, &remedies, calls_a_month)?;
    }
    for call in &calls {
        diagnostic::report(&call.timeline, &call.review);
    }
    Ok(Verdict::of(
        calls.iter().any(|call| call.review.has_errors()),
    ))
}

impl Variant {
    fn of(ledgers: Vec<Ledger>) -> Variant {
        let names = ledgers
            .iter()
            .flat_map(Ledger::models)
            .map(|model| model.name.as_str());
        let names = std::collections::BTreeSet::from_iter(names);
        Variant {
            name: Vec::from_iter(names).join(", "),
            remedy: None,
            monthly: None,
            approx: ledgers
                .iter()
                .map(|ledger| ledger.approx)
                .max()
                .unwrap_or_default(),
            cost_all: Figures::mean(ledgers).totals.cost_all,
        }
    }
}

/// A finding that several calls have is one remedy, and a call without it saves nothing.
fn remedies(calls: &[Simulation], as_it_is: &Variant) -> Vec<Variant> {
    let mut remedies: Vec<Variant> = Vec::new();
    for finding in calls.iter().flat_map(|call| &call.review.findings.list) {
        let Some(saving) = finding.saving.filter(|_| finding.pays()) else {
            continue;
        };
        let place = finding
            .source
            .as_ref()
            .map(|place| format!(" at {}:{}", words::shown_path(&place.file), place.line));
        let name = format!("{}{}", finding.rule, place.unwrap_or_default());
        if remedies.iter().all(|known| known.name != name) {
            remedies.push(Variant {
                name: name.clone(),
                remedy: Some(finding.remedy.clone()),
                ..*as_it_is
            });
        }
        for remedy in remedies.iter_mut().filter(|known| known.name == name) {
            remedy.cost_all = remedy
                .cost_all
                .map(|cost| cost - saving / calls.len() as f64);
        }
    }
    remedies
}

fn print(
    title: &str,
    models: &[Variant],
    remedies: &[Variant],
    calls_a_month: Option<u64>,
) -> io::Result<()> {
    let mut out = output::stdout();
    writeln!(out, "{BOLD}{}{BOLD:#}\n", words::printable(title))?;
    let month = calls_a_month.map(|calls| format!("{} a month, at most", words::grouped(calls)));
    writeln!(
        out,
        "{DIM}{:LABEL_WIDTH$} {:>10} {:>16} {:>26}{DIM:#}",
        "",
        "per call",
        "per 1,000 calls",
        month.unwrap_or_default()
    )?;
    let labels = ["as it is, on"].into_iter().chain(std::iter::repeat("on"));
    let rows = labels
        .zip(models)
        .chain(remedies.iter().map(|remedy| ("mending", remedy)));
    for (label, variant) in rows {
        let shown = |sum: f64| format!("{}{}", variant.approx, dollars(sum));
        let [call, thousand] = [variant.cost_all, variant.cost_all.map(per_1000)]
            .map(|sum| sum.map_or("no price".to_owned(), shown));
        let label = words::cell(&format!("{label} {}", variant.name), LABEL_WIDTH);
        let row = format!(
            "{label} {call:>10} {thousand:>16} {:>26}",
            variant.monthly.map(shown).unwrap_or_default()
        );
        writeln!(out, "{}", row.trim_end())?;
        if let Some(remedy) = &variant.remedy {
            writeln!(out, "  {DIM}{}{DIM:#}", words::printable(remedy))?;
        }
    }
    writeln!(
        out,
        "\n{DIM}Input and output. Each call starts with a cold cache, so calls that share a prefix cost less than this."
    )?;
    if models.len() > 1 {
        writeln!(
            out,
            "Every model gets the same bodies, with only the cache markers that the app sets."
        )?;
    }
    write!(out, "{DIM:#}")?;
    out.flush()
}
