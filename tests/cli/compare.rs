mod traffic;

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

fn number(value: &serde_json::Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_month_follows_from_the_volume_and_the_caches_lifetime() {
    let flags = [
        "--models",
        "claude-sonnet-5-5, claude-haiku-4-5,vllm",
        "--calls",
        "2,880",
        "--hours",
        "8",
    ];
    let json = on_the_sample("compare", &[&flags[..], &["--json"]].concat())
        .exits(0)
        .json();
    // 2,880 calls in 240 hours are one in 5 minutes, which is as long as the cache lasts.
    let share = 1.0 - (-1.0f64).exp();
    let haiku = &json["models"][1];
    assert!((number(&haiku["warm_share"]) - share).abs() < 1e-9);

    let cost_all = |start: &[&str]| {
        let ran = on_the_sample(
            "run",
            &[
                &[
                    "--json",
                    "--model",
                    "claude-haiku-4-5",
                    "--layout",
                    "one-prompt",
                ],
                start,
            ]
            .concat(),
        );
        number(&ran.json()["totals"]["cost_all"])
    };
    let monthly = 2880.0 * (share * cost_all(&["--warm"]) + (1.0 - share) * cost_all(&[]));
    assert_eq!(haiku["layouts"][3]["layout"], "one-prompt");
    assert!((number(&haiku["layouts"][3]["monthly"]) - monthly).abs() < 1e-6);
    assert!(json["models"][2]["layouts"][0]["monthly"].is_null());

    let table = on_the_sample("compare", &flags);
    table.prints(&[
        "2,880 calls a month",
        "* The cheapest is claude-",
        "at random, 8 hours a day",
    ]);
    let unpriced = table
        .stdout
        .lines()
        .find(|line| line.starts_with("vllm"))
        .unwrap();
    assert_eq!(unpriced.matches("no price").count(), LAYOUTS.len());
}

#[test]
fn with_no_call_it_is_the_mean_of_the_agents_calls() {
    let project = Project::viewing("'Go on.'");
    project.run(&["compare", "."]).is_refused(&["no call"]);
    project.write(
        "calls/a.json",
        r#"{"steps": [{"caller": "Hi"}, {"agent": "Hello"}]}"#,
    );
    project.write(
        "calls/b.json",
        r#"{"steps": [{"caller": "Hi"}, {"agent": "Yes?"}, {"caller": "Bye"}]}"#,
    );
    project.write("test/goldens/c.json", r#"{"input": ["Hi"]}"#);
    let cost = |call: &[&str]| {
        number(
            &project
                .run(&[&["compare", ".", "--json"], call].concat())
                .json()["layouts"][0]["cost_all"],
        )
    };
    assert!((cost(&[]) - (cost(&["a"]) + cost(&["b"])) / 2.0).abs() < 1e-12);
}

#[test]
fn a_layout_that_does_not_apply_is_not_ranked() {
    let agent = format!("{}/parcel-desk", crate::support::SAMPLES);
    let ran = Project::with(&[]).run(&["compare", &agent, "ten-turns"]);
    ran.exits(0).prints(&["open-tools       does not apply: "]);
}
