use crate::support::{Project, Ran};

const AGENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-agents/vet-clinic");
const LAYOUTS: [&str; 5] = [
    "regions",
    "open-tools",
    "open-definitions",
    "one-prompt",
    "pinecall",
];

fn on_the_sample(command: &str, flags: &[&str]) -> Ran {
    Project::with(&[]).run(&[&[command, AGENT, "a-moved-visit"], flags].concat())
}

#[test]
fn each_layout_comes_to_what_run_says() {
    let compared = on_the_sample("compare", &["--warm", "--json"]).json();
    for (index, layout) in LAYOUTS.into_iter().enumerate() {
        let row = &compared["layouts"][index];
        assert_eq!(row["layout"], layout);
        let ran = on_the_sample("run", &["--warm", "--json", "--layout", layout]).json();
        for (key, figure) in ran["totals"].as_object().unwrap() {
            assert_eq!(
                (&row[key], &row["warm"][key]),
                (figure, figure),
                "{layout}: {key}"
            );
        }
        assert!(
            row["warm"]["cost_per_1000"].as_f64().unwrap()
                <= row["cold"]["cost_per_1000"].as_f64().unwrap()
        );
    }
}

#[test]
fn the_table_ranks_the_layouts_and_dates_its_prices() {
    let ran = on_the_sample("compare", &[]);
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    let row = |layout| {
        ran.stdout
            .lines()
            .find(|line| line.starts_with(layout))
            .unwrap()
    };
    let compared = on_the_sample("compare", &["--json"]).json();
    let cost = |index: &usize| compared["layouts"][index]["cost"].as_f64().unwrap();
    let cheapest = LAYOUTS[(0..LAYOUTS.len())
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))
        .unwrap()];
    assert!(
        row(cheapest).ends_with("cheapest") && row("one-prompt").ends_with('%'),
        "{}",
        ran.stdout
    );
    assert!(
        ran.stdout.contains("claude-sonnet-5-5, prices of 20"),
        "{}",
        ran.stdout
    );
}

#[test]
fn an_unknown_model_is_refused_with_the_nearest() {
    let ran = on_the_sample("compare", &["--model", "gpt-4.1-mimi"]);
    assert_eq!((ran.code, &*ran.stdout), (Some(2), ""));
    assert!(
        ran.stderr.contains("the nearest is `gpt-4.1-mini`"),
        "{}",
        ran.stderr
    );
}
