mod blanks;
mod browser;
mod logs;
mod place;
mod screens;
mod tab;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, Ran};

const AGENT: &str = r#"
import { Agent, state, tool } from "@pinecall/agents";

/** You take orders for a bakery. */
export default class Bakery extends Agent {
  @state({ pii: true }) customer: unknown = null;
  @state order: string[] = [];

  /** Checks a loyalty card. */
  @tool({ pii: ["card", "member"] })
  checkCard(card: string, member?: boolean) {
    return { valid: card };
  }

  /** Adds one thing to the order. */
  @tool({})
  add(item: string) {
    this.order = [...this.order, item];
  }

  /** Ends the order. */
  @tool({ when: ({ order }) => order.length > 0 })
  pay() {}

  render() {
    return (
      <>
        <p>🥐 The order so far has {this.order.length} things in it, which are {this.order.join(", ")} and no more.</p>
        {this.order.map((item) => <p>Wrap {item} in paper.</p>)}
        {this.customer && <p>Today you are serving {JSON.stringify(this.customer)} at the counter.</p>}
      </>
    );
  }
}
"#;

fn knowledge(lines: usize) -> String {
    (0..lines)
        .map(|line| format!("Shelf {line} holds a loaf that is baked at 4 in the morning.\n"))
        .collect()
}

fn bakery(steps: Value) -> Project {
    let call = json!({ "made_up": true, "steps": steps }).to_string();
    Project::with(&[
        ("agent.tsx", AGENT),
        ("knowledge.md", &knowledge(80)),
        ("call.json", &call),
    ])
}

fn an_order() -> Value {
    json!([
        {"caller": "A rye loaf, please."},
        {"tool": "add", "args": {"item": "rye"}, "note": "A tool opens."},
        {"agent": "Anything else?"},
        {"channel": "whatsapp"},
        {"caller": "And a bun."},
        {"tool": "add", "args": {"item": "🍞 bun"}},
        {"set": {"order": ["🍞 bun"]}},
        {"collapse": "They want a bun."},
        {"agent": "Done."},
    ])
}

fn command(project: &Project, name: &str, flags: &[&str]) -> Ran {
    project.run(&[&[name, ".", "call.json"], flags].concat())
}

fn report(project: &Project, flags: &[&str]) -> String {
    let ran = command(project, "report", &[&["-o", "page.html"], flags].concat());
    assert!(matches!(ran.code, Some(0 | 1)), "{}", ran.stderr);
    fs::read_to_string(project.path("page.html")).unwrap()
}

/// The page of a sample agent's call.
fn sample_report(agent: &str, call: &str) -> (Project, Ran) {
    let project = Project::with(&[]);
    let agent = format!("{}/sample-agents/{agent}", env!("CARGO_MANIFEST_DIR"));
    let ran = project.run(&["report", &agent, call, "-o", "page.html"]);
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    (project, ran)
}

/// A call that a real model answered: words with a tool's call, then words.
fn a_live_order() -> Value {
    let first = json!({
        "model": "claude-sonnet-5-5",
        "usage": {"total": 2000, "read": 0, "written": 1900, "output": 45},
        "first_token_ms": 612,
        "echo": {"ahead": [{"type": "thinking", "thinking": "Quillon wants rye"}]},
    });
    let second = json!({
        "model": "claude-sonnet-5-5",
        "usage": {"total": 2100, "read": 1900, "output": 10},
        "first_token_ms": 400,
    });
    json!([
        {"caller": "A rye loaf, please."},
        {"agent": "I'll text oh seven seven double oh, nine hundred, one two three.", "live": first},
        {"tool": "add", "args": {"item": "rye"}, "same_reply": true},
        {"agent": "The receipt goes to quill@example.com.", "live": second},
    ])
}

fn data_of(html: &str) -> Value {
    let (_, rest) = html.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn the_figures_are_those_of_run_and_compare() {
    let project = bakery(an_order());
    for flags in [
        &[][..],
        &["--model", "gpt-4.1", "--layout", "one-prompt", "--warm"],
        &["--model", "vllm"],
    ] {
        let page = data_of(&report(&project, flags));
        let ran = command(&project, "run", &[flags, &["--json"]].concat()).json();
        assert_eq!(page["totals"], ran["totals"]);
        for (index, step) in ran["steps"].as_array().unwrap().iter().enumerate() {
            let shown = &page["steps"][index];
            let resent: Value = shown["resent"]
                .as_array()
                .unwrap()
                .iter()
                .map(|sent| sent["part"].clone())
                .collect();
            assert_eq!(resent, step["resent"], "step {index}");
            for key in [
                "/total",
                "/read",
                "/written",
                "/fresh",
                "/cost",
                "/cost_uncached",
                "/cost_all",
                "/output",
                "/miss/cause",
            ] {
                assert_eq!(
                    shown["requests"][0].pointer(key),
                    step["request"].pointer(key),
                    "step {index}: {key}"
                );
            }
        }
        let compared = command(
            &project,
            "compare",
            &["--model", ran["model"].as_str().unwrap(), "--json"],
        )
        .json();
        for (index, row) in compared["layouts"].as_array().unwrap().iter().enumerate() {
            for start in ["cold", "warm"] {
                let mut totals = row[start].clone();
                let fields = totals.as_object_mut().unwrap();
                fields.retain(|name, _| !name.ends_with("_per_1000"));
                assert_eq!(
                    page["layouts"][index][start], totals,
                    "{}, {start}",
                    row["layout"]
                );
            }
        }
    }
}

#[test]
fn the_assumptions_are_stated() {
    let project = bakery(an_order());
    let html = report(&project, &[]);
    for stated in [
        "claude-sonnet-5-5, prices of 20",
        "counts are estimates",
        "starts <strong>cold",
    ] {
        assert!(html.contains(stated), "{stated}");
    }
    assert!(report(&project, &["--warm"]).contains("starts <strong>warm"));
    assert!(report(&project, &["--model", "vllm"]).contains("No price is known"));
}

#[test]
fn the_page_leads_with_the_whole_cost_and_shows_none_without_a_price() {
    let project = bakery(an_order());
    let page = data_of(&report(&project, &[]));
    assert_eq!(page["cost"], page["totals"]["cost_all"]);
    assert!(page["cost"].as_f64() > page["totals"]["cost"].as_f64());

    let html = report(&project, &["--model", "vllm"]);
    let (shown, _) = html.split_once("<script").unwrap();
    let (_, shown) = shown.split_once("</style>").unwrap();
    assert!(shown.contains(">no price<") && !shown.contains('$'));
    assert!(shown.contains("The largest request") && !shown.contains("cheapest"));
}

#[test]
fn the_dearest_request_is_found_by_its_cost_and_explained() {
    let (project, _) = sample_report("vet-clinic", "a-moved-visit");
    let html = fs::read_to_string(project.path("page.html")).unwrap();
    let page = data_of(&html);
    let request = |index: usize| &page["steps"][index]["requests"][0];
    let most = |key: &str| {
        let figure = |index: &usize| request(*index)[key].as_f64().unwrap_or(0.0);
        (0..17).max_by(|one, other| figure(one).total_cmp(&figure(other)))
    };
    assert_eq!(page["dearest"][0], json!(most("cost_all")));
    assert_ne!(most("cost_all"), most("total"));
    let bar = request(8)["bar"]["length"].as_f64().unwrap();
    assert!((bar - request(8)["cost_all"].as_f64().unwrap()).abs() < 1e-9);
    assert!(html.contains("It missed the cache: the channel note changed"));
    assert!(html.contains("writing to the cache costs 125% of the full price"));
}

#[test]
fn a_near_tie_is_called_a_tie() {
    let (project, _) = sample_report("vet-clinic", "a-moved-visit");
    let page = data_of(&fs::read_to_string(project.path("page.html")).unwrap());
    let [regions, one_prompt, pinecall] = [0, 3, 4].map(|row| &page["layouts"][row]);
    assert_ne!(regions["cold_cost"], pinecall["cold_cost"]);
    assert_eq!(regions["verdict"], "tied for cheapest");
    assert_eq!(pinecall["verdict"], "tied for cheapest");
    assert!(one_prompt["verdict"].as_str().unwrap().ends_with("% more"));
}

#[test]
fn a_layout_that_does_not_apply_is_not_ranked() {
    let (project, _) = sample_report("parcel-desk", "ten-turns");
    let html = fs::read_to_string(project.path("page.html")).unwrap();
    let page = data_of(&html);
    let rows = page["layouts"].as_array().unwrap();
    for row in rows {
        assert_eq!(row["verdict"].is_null(), row["idle"].is_string(), "{row}");
    }
    assert!(html.contains("It does not apply to this call"));
}

#[test]
fn a_live_call_shows_what_was_billed_beside_what_was_predicted() {
    let project = bakery(a_live_order());
    let html = report(&project, &[]);
    let page = data_of(&html);
    assert_eq!(page["totals"]["requests"], 2);
    let billed = |comparison: &Value| -> Vec<Value> {
        let rows = comparison["rows"].as_array().unwrap();
        rows.iter().map(|row| row[2].clone()).collect()
    };
    // 100 tokens at $2 a million, 1,900 at $2.50 and 45 at $10.
    assert_eq!(
        billed(&page["steps"][1]["requests"][0]["recorded"]),
        ["$0.0054", "2,000", "0", "1,900", "45", "612 ms"]
    );
    assert_eq!(
        billed(&page["recorded"])[1..],
        ["4,100", "1,900", "not given", "55", "506 ms"]
    );
    assert!(html.contains("Predicted and billed") && !html.contains("No model was asked"));

    // What was billed keeps the prices of the model that answered.
    let other = report(&project, &["--model", "gpt-4.1"]);
    assert_eq!(
        billed(&data_of(&other)["recorded"]),
        billed(&page["recorded"])
    );
    assert!(other.contains("is for another model") && !html.contains("is for another model"));
}

#[test]
fn a_share_that_is_read_is_never_rounded_up_to_all_of_it() {
    let project = bakery(json!([{"caller": "Hi"}]));
    project.write("knowledge.md", knowledge(4000));
    let html = report(&project, &["--warm"]);
    let totals = &data_of(&html)["totals"];
    let [read, total] = ["read", "total"].map(|count| totals[count].as_f64().unwrap());
    assert!((0.995..1.0).contains(&(read / total)), "{totals}");
    assert!(html.contains(r#""figure">99%<"#) && html.contains("It read 99% of"));
}

#[test]
fn a_call_with_no_steps_has_a_page() {
    let html = report(&bakery(json!([])), &[]);
    assert!(html.contains("makes 0 requests") && !html.contains("NaN"));
}

#[test]
fn users_text_never_becomes_markup() {
    let typed = "</script><!--<img src=x>";
    let project =
        bakery(json!([{"caller": typed, "note": typed}, {"tool": "add", "args": {"item": typed}}]));
    fs::write(
        project.path("cutline.toml"),
        "[models.claude-sonnet-5-5]\ncaveat = '<img src=x>'",
    )
    .unwrap();
    let html = report(&project, &[]);
    assert_eq!(
        (
            html.matches("</script").count(),
            html.matches("<img").count()
        ),
        (2, 0)
    );
    assert_eq!(data_of(&html)["history"][0][1], typed);
}

/// The view gains a line, and another line grows, at every third step.
#[test]
fn the_size_follows_the_steps_and_not_their_square() {
    let size = |turns: usize| {
        let turn = |n| {
            let add = json!({"tool": "add", "args": {"item": format!("seeded sourdough loaf number {n}")}});
            [
                json!({"caller": "One more."}),
                add,
                json!({"agent": "Added."}),
            ]
        };
        report(&bakery((0..turns).flat_map(turn).collect()), &[]).len()
    };
    let [fixed, short, long] = [0, 20, 200].map(size);
    assert!(
        long - fixed <= 11 * (short - fixed),
        "{fixed}, {short} and {long} bytes"
    );
}

#[test]
fn a_long_knowledge_page_is_stored_once() {
    let (project, page) = (bakery(an_order()), knowledge(3500));
    fs::write(project.path("knowledge.md"), &page).unwrap();
    let html = report(&project, &[]);
    assert_eq!(html.matches("Shelf 1234 holds").count(), 1);
    assert!(
        page.len() > 200_000 && html.len() < page.len() + 100_000,
        "{} bytes",
        html.len()
    );
}

#[test]
fn the_files_that_it_is_made_from_are_never_written_over() {
    let project = bakery(an_order());
    std::os::unix::fs::symlink("agent.tsx", project.path("link.html")).unwrap();
    for name in ["agent.tsx", "./call.json", "knowledge.md", "link.html"] {
        let before = fs::read(project.path(name)).unwrap();
        let ran = command(&project, "report", &["-o", name, "--force"]);
        assert!(
            ran.code == Some(2) && ran.stderr.contains("not written over"),
            "{name}: {}",
            ran.stderr
        );
        assert_eq!(fs::read(project.path(name)).unwrap(), before);
    }
    assert!(
        command(&project, "report", &["-o", "."])
            .stderr
            .contains("it is a folder")
    );
}

#[test]
fn only_a_page_that_nobody_has_changed_is_replaced_without_force() {
    let project = bakery(an_order());
    let edited = report(&project, &[]).replace("One call", "Our call");
    for text in [edited.as_str(), r#"{"steps": []}"#] {
        project.write("page.html", text);
        command(&project, "report", &["-o", "page.html"]).is_refused(&["page.html", "--force"]);
        assert_eq!(project.read("page.html").as_deref(), Some(text));
    }
    let forced = report(&project, &["--force"]);
    assert_ne!(report(&project, &["--warm"]), forced);
}

#[test]
fn a_call_that_cannot_be_played_leaves_the_last_page() {
    let project = bakery(an_order());
    let html = report(&project, &[]);
    fs::write(project.path("call.json"), "{").unwrap();
    assert_eq!(
        command(&project, "report", &["-o", "page.html"]).code,
        Some(2)
    );
    assert_eq!(fs::read_to_string(project.path("page.html")).unwrap(), html);
}

#[test]
fn a_step_that_fails_is_on_the_page_without_its_folder() {
    let project = bakery(json!([{"tool": "pay"}]));
    assert_eq!(
        command(&project, "report", &["-o", "page.html"]).code,
        Some(1)
    );
    let problem = &data_of(&report(&project, &[]))["steps"][1]["problems"][0];
    assert_eq!(
        (&problem["rule"], &problem["place"]),
        (&json!("closed-tool"), &json!("call.json:1"))
    );
}
