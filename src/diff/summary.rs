//! A comparison in words, for every format of `cutline diff` and for the workbench.

use super::changes::Change;
use super::{CallsBill, Comparison, Status};
use crate::base::words::{self, counted};
use crate::billing::Volume;

/// One figure on both sides.
pub struct FigureRow {
    pub label: &'static str,
    pub before: String,
    pub after: String,
}

/// What became of the agent and of its cost, such as `2 changes, $41.20 → $41.90 per 1,000 calls (+1.7%)`.
pub fn headline(agent: &Comparison, base: &str) -> String {
    let edits = agent.changes.iter().filter(|change| change.is_edit());
    let edits = edits.count();
    let changes = match (agent.changes.len() - edits, edits) {
        (0, 0) if !agent.is_complete() || !agent.caveats.is_empty() => {
            "not all of it could be compared".to_owned()
        }
        (0, 0) => "no change to the prompt".to_owned(),
        (0, edits) => format!("{} that no call shows", counted(edits, "edit")),
        (shown, 0) => counted(shown, "change"),
        (shown, edits) => format!(
            "{} and {} in the source",
            counted(shown, "change"),
            counted(edits, "more edit")
        ),
    };
    let what = match &agent.status {
        Status::Compared => changes,
        Status::Renamed { from } => format!("renamed from {from}, {changes}"),
        Status::Added => "added".to_owned(),
        Status::Removed => "removed".to_owned(),
        Status::BaseFailed(_) => format!("it does not load at {base}, so nothing is compared"),
    };
    match cost_in_words(agent) {
        Some(cost) => format!("{what}, {cost}"),
        None => what,
    }
}

fn cost_in_words(agent: &Comparison) -> Option<String> {
    let after = agent
        .after
        .as_ref()
        .filter(|after| after.totals.requests > 0)?;
    let has_prices = [&agent.before, &agent.after]
        .into_iter()
        .flatten()
        .all(|side| side.cost_all_per_1000.is_some());
    let figure = if has_prices { cost } else { tokens };
    let unit = if has_prices {
        "per 1,000 calls"
    } else {
        "tokens a call, with no price"
    };
    Some(match (&agent.before, agent.increase()) {
        (Some(before), Some(increase)) if increase != 0.0 => {
            let (before, after) = (figure(before), figure(after));
            format!("{before} → {after} {unit} ({})", percent(increase))
        }
        _ => format!("{} {unit}", figure(after)),
    })
}

/// How far the change reaches into real traffic, and what a month costs. It names no call.
pub fn traffic(agent: &Comparison, calls_a_month: Option<u64>) -> Vec<String> {
    let mut sentences = Vec::new();
    if agent.imported > 0 {
        sentences.push(format!(
            "This changes what the model reads in {} of {}.",
            words::grouped(agent.imported_that_differ().len() as u64),
            counted(agent.imported, "imported call")
        ));
    }
    if let Some(calls) = month_of(agent, calls_a_month)
        && let (Some(before), Some(after)) = (&agent.before, &agent.after)
        && let (Some(then), Some(now)) = (before.cost_of(calls), after.cost_of(calls))
    {
        let (then, now) = (before.model.cost(Some(then)), after.model.cost(Some(now)));
        let costs = if then == now {
            now
        } else {
            format!("{then} → {now}")
        };
        let start = if after.is_warm { "warm" } else { "cold" };
        let calls = counted(calls as usize, "call");
        sentences.push(format!(
            "A month of {calls}, each starting {start}, costs {costs}."
        ));
    }
    sentences
}

/// The calls in a month. Without a number from the user, only real traffic is worth that sum.
pub fn month_of(agent: &Comparison, calls_a_month: Option<u64>) -> Option<u64> {
    calls_a_month.or((agent.imported > 0).then_some(Volume::USUAL.calls_a_month))
}

/// The two bills, if there are two and they differ.
pub fn rows(agent: &Comparison) -> Vec<FigureRow> {
    let (Some(before), Some(after)) = (&agent.before, &agent.after) else {
        return Vec::new();
    };
    let row = |label, figure: fn(&CallsBill) -> String| FigureRow {
        label,
        before: figure(before),
        after: figure(after),
    };
    let mut rows = vec![
        row("model", |side| side.model.name.clone()),
        row("layout", |side| side.layout.unwrap_or_default().to_string()),
    ];
    rows.retain(|row| row.before != row.after);
    if rows.is_empty() && before.totals == after.totals {
        return rows;
    }
    rows.extend([
        row("input tokens a call", |side| {
            per_call(side, side.totals.total)
        }),
        row("of them read from the cache", |side| {
            per_call(side, side.totals.read)
        }),
        row("output tokens a call", |side| {
            per_call(side, side.totals.output.unwrap_or_default())
        }),
        row("cost per 1,000 calls", cost),
    ]);
    rows
}

/// Whether the static cache survives a deploy, and whatever else there is to know.
pub fn remarks(agent: &Comparison, base: &str) -> Vec<String> {
    let mut remarks = Vec::new();
    if let Status::BaseFailed(problem) = &agent.status {
        remarks.push(format!("At {base}: {problem}"));
    } else if agent.static_cache_lost {
        remarks.push(
            "Deploying this empties the static cache, so the next calls write it again.".to_owned(),
        );
    } else if agent.is_complete() && agent.changes.iter().any(|change| !change.is_edit()) {
        remarks.push("Deploying this keeps the static cache.".to_owned());
    }
    remarks.extend(caveats(agent));
    remarks
}

/// What limits the comparison.
pub fn caveats(agent: &Comparison) -> Vec<String> {
    let mut caveats = Vec::from_iter(agent.gaps.iter().chain(&agent.caveats).cloned());
    if agent.changes.iter().any(Change::is_edit) {
        let mut sentence = "The figures leave out the edits that no call shows.".to_owned();
        if agent.shares_outcomes {
            sentence += " Hooks and tools ran on today's side only.";
        }
        if agent
            .after
            .as_ref()
            .is_none_or(|bill| bill.layout.is_some())
        {
            sentence += " `cutline explore` finds calls for the view's other lines.";
        }
        caveats.push(sentence);
    }
    caveats
}

/// Why the agent fails `--max-increase`, if it does.
pub fn past_the_limit(agent: &Comparison, max_increase: Option<f64>) -> Option<String> {
    if !agent.is_complete() {
        return max_increase.map(|limit| {
            format!("Not all could be compared, so the rise may be past the limit of {limit}%.")
        });
    }
    let (increase, limit) = agent.increase().zip(max_increase)?;
    let of = if increase.is_finite() { "of " } else { "" };
    let rise = percent(increase);
    (increase > limit).then(|| format!("The rise {of}{rise} is past the limit of {limit}%."))
}

/// What the figures rest on.
pub fn terms(agent: &Comparison) -> Option<String> {
    let side = agent.after.as_ref()?;
    let model = words::printable(&side.model.price_label()).into_owned();
    Some(format!(
        "the mean of {} · {model}{} · {}",
        counted(side.calls, "call"),
        side.layout
            .map(|layout| format!(" · {layout} layout"))
            .unwrap_or_default(),
        side.model.what_costs_cover()
    ))
}

fn cost(side: &CallsBill) -> String {
    side.model.cost(side.cost_all_per_1000)
}

fn tokens(side: &CallsBill) -> String {
    per_call(
        side,
        side.totals.total + side.totals.output.unwrap_or_default(),
    )
}

fn per_call(side: &CallsBill, tokens: u64) -> String {
    side.model
        .tokens((tokens as f64 / side.calls as f64).round() as u64)
}

fn percent(increase: f64) -> String {
    if increase.is_infinite() {
        return "from nothing".to_owned();
    }
    // A small rise must not read as none.
    let decimals = if increase.abs() < 0.1 { 3 } else { 1 };
    format!("{increase:+.decimals$}%")
}
