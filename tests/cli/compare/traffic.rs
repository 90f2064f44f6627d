//! A month's figures are those of the traffic: what other calls keep cached, and what they cannot.

use serde_json::{Value, json};

use super::number;
use crate::git;
use crate::support::{NONE, Project, list, tsx};

const MODEL: &str = "model = 'desk'\n[models.desk]\nlike = 'anthropic'\ninput = 2\nread = 0.2\nwrite = 2.5\noutput = 10\n";
/// One call in five minutes, which is as long as the cache lasts.
const CALLS: f64 = 8640.0;
const SENTENCE: &str = "The desk opens at nine. ";

fn desk(file: &str, source: &str) -> Project {
    let page = SENTENCE.repeat(400);
    let project = Project::with(&[("cutline.toml", MODEL), ("knowledge.md", &page)]);
    let opening = json!({"from": "+15550100", "metadata": {"name": "Imelda", "line": "sales"}});
    project
        .write(file, source)
        .write("calls/a.json", call(opening, json!({"wait": 1})));
    project
}

fn tsx_desk(members: &str) -> Project {
    desk("agent.tsx", &tsx("", members))
}

/// Its `members` are on line 2, and `role` is pushed on line 4.
fn stof_desk(members: &str, role: &str) -> Project {
    let render = format!(
        "fn render() -> prompt {{ const all = prompt(tag = 'context');\nall.push({role}, 'role');\nall }}"
    );
    desk(
        "agent.stof",
        &format!("Agent: {{\n{members}\n{render}\n}}\n"),
    )
}

/// Two exchanges, with this step between them.
fn call(mut opening: Value, between: Value) -> String {
    opening["steps"] = json!([
        {"caller": "Hi"}, {"agent": "Hello"}, between, {"caller": "Bye"}, {"agent": "Goodbye"}
    ]);
    opening.to_string()
}

/// Each request's tokens as `[read, written, full price, output]`.
fn requests(project: &Project, flags: &[&str]) -> Vec<[f64; 4]> {
    let ran = project.run(&[&["run", ".", "a", "--json"], flags].concat());
    let all = ran.exits(0).each("/request");
    let sent = list(&all).iter().filter(|request| !request.is_null());
    sent.map(|request| ["read", "written", "fresh", "output"].map(|key| number(&request[key])))
        .collect()
}

fn dollars(requests: &[[f64; 4]]) -> f64 {
    let cost = |[read, written, fresh, output]: &[f64; 4]| {
        (read * 0.2 + written * 2.5 + fresh * 2.0 + output * 10.0) / 1e6
    };
    requests.iter().map(cost).sum()
}

/// The share of warm calls, and the month in the `regions` layout.
fn month(project: &Project, flags: &[&str]) -> (f64, f64) {
    let compare = ["compare", ".", "--json", "--calls", "8640"];
    let json = project.run(&[&compare, flags].concat()).exits(0).json();
    let model = &json["models"][0];
    let monthly = number(&model["layouts"][0]["monthly"]);
    (number(&model["warm_share"]), monthly)
}

#[track_caller]
fn assert_near(got: f64, expected: f64) {
    assert!((got - expected).abs() < 1e-6, "{got} is not {expected}");
}

fn findings(project: &Project, flags: &[&str]) -> Vec<String> {
    let mut found = project
        .run(&[&["check", ".", "--json"], flags].concat())
        .findings();
    found.retain(|finding| !finding.starts_with("note"));
    found
}

/// `check` gives this one warning, and the month is that of calls which all start cold.
#[track_caller]
fn assert_never_warm(project: &Project, flags: &[&str], warning: &str) {
    assert_eq!(findings(project, flags), [format!("warning {warning}")]);
    let warm = requests(project, &[flags, &["--warm"]].concat());
    assert_eq!(warm[0][0], 0.0);
    let (share, monthly) = month(project, flags);
    assert_eq!(share, 0.0);
    // A real clock's digits may come to a few tokens more or fewer in each run.
    let cold = CALLS * dollars(&requests(project, flags));
    assert!((monthly / cold - 1.0).abs() < 0.02, "{monthly}, {cold}");
}

#[test]
fn other_calls_keep_the_static_region_cached_through_a_pause() {
    let project = tsx_desk("render() { return 'Help.'; }");
    project.write("calls/a.json", call(json!({}), json!({"wait": 420})));
    let cold = requests(&project, &[]);
    assert_eq!((cold[0][0], cold[1][0]), (0.0, 0.0));
    let region = requests(&project, &["--warm"])[0][0];
    assert!(region > 2400.0 && cold[0][1] - region < 20.0, "{region}");

    let reading_it =
        |&[_, written, fresh, output]: &[f64; 4]| [region, written - region, fresh, output];
    let warm: Vec<_> = cold.iter().map(reading_it).collect();
    let share = 1.0 - (-1.0f64).exp();
    let one_call = share * dollars(&warm) + (1.0 - share) * dollars(&cold);
    assert_near(month(&project, &[]).1, CALLS * one_call);
}

#[test]
fn other_calls_keep_each_channels_and_each_stages_region_cached() {
    let by_stage = stof_desk("stage: 'greet'", "`You are at ${self.stage}.`");
    for (project, between) in [
        (tsx_desk(""), json!({"channel": "whatsapp"})),
        (by_stage, json!({"set": {"stage": "close"}})),
    ] {
        project.write("calls/a.json", call(json!({}), between));
        for model in ["desk", "gpt-6-sol", "gpt-4.1", "deepseek-flash"] {
            let [read, written, fresh, _] = requests(&project, &["--warm", "--model", model])[1];
            assert!(read > 2300.0 && written + fresh < 200.0, "{model}: {read}");
        }
    }
}

#[test]
fn no_other_call_has_what_this_one_learns() {
    let project = stof_desk("name: 'somebody'", "`You talk to ${self.name}.`");
    let learning = json!({"set": {"name": "Imelda"}});
    project.write("calls/a.json", call(json!({}), learning));
    let warm = requests(&project, &["--warm"]);
    assert!(warm[0][0] > 2400.0);
    assert_eq!(warm[1][0], 0.0);
}

const KNOWING: &str =
    "knowledge = { text: `It is now ${VALUE}.\\n` + 'The desk opens at nine. '.repeat(400) };";

fn a_clock_or_chance_in_tsx(flags: &[&str]) {
    let note = |value| format!("\nget channelRules() {{\nreturn `Your mark is ${{{value}}}.`; }}");
    let of_a_hook = "mark = 0; onCall() { this.mark = Date.now(); }";
    for (members, line) in [
        (KNOWING.replace("VALUE", "new Date().toISOString()"), 2),
        (KNOWING.replace("VALUE", "Math.random()"), 2),
        (note("Date.now()"), 4),
        (format!("id = crypto.randomUUID(); {}", note("this.id")), 4),
    ] {
        let project = tsx_desk(&format!("{members}\nrender() {{ return 'Help.'; }}"));
        assert_never_warm(
            &project,
            flags,
            &format!("unstable-render agent.tsx:{line}"),
        );
    }
    // On Node the hook is not run again, so its value is only known to be this call's.
    let rule = if flags.is_empty() {
        "unstable-render"
    } else {
        "static-changed"
    };
    let project = tsx_desk(&format!("{of_a_hook} {}", note("this.mark")));
    assert_never_warm(&project, flags, &format!("{rule} agent.tsx:4"));
}

#[test]
fn a_clock_or_chance_in_a_static_block_is_never_warm() {
    a_clock_or_chance_in_tsx(&[]);
    for (members, role) in [
        ("", "`Now ${Time.now()}`"),
        ("at: Time.now()", "`Since ${self.at}`"),
        ("id: nanoid()", "`Call ${self.id}`"),
    ] {
        assert_never_warm(
            &stof_desk(members, role),
            &[],
            "unstable-render agent.stof:4",
        );
    }
}

#[test]
#[ignore = "needs Node"]
fn a_clock_or_chance_on_node_is_never_warm() {
    a_clock_or_chance_in_tsx(&["--node"]);
}

#[test]
#[ignore = "needs Ruby"]
fn a_clock_or_chance_in_ruby_is_never_warm() {
    for member in [
        "knowledge text: \"It is now #{Time.now.strftime('%H:%M')}.\" + 'The desk opens at nine. ' * 400",
        "channel_rules voice: \"Your mark is #{rand(10**9)}.\"",
    ] {
        let source = format!(
            "require 'pinecall'\n# You run a desk.\nclass Desk < Pinecall::Agent\n{member}\nend\n"
        );
        assert_never_warm(
            &desk("agent.rb", &source),
            &[],
            "unstable-render agent.rb:4",
        );
    }
}

#[test]
#[ignore = "needs Python with pinecall"]
fn a_clock_or_chance_in_python_is_never_warm() {
    let knowing = |value: &str| {
        let source = format!(
            "import random; from datetime import date, datetime; from pinecall import Agent, knowledge, tool\n\
             @knowledge(path='page.md', text=f'It is now {{{value}}}.' + '{SENTENCE}' * 400)\n\
             class Desk(Agent):\n  '''You run a desk.'''\n  @tool\n  def book(self, day: date) -> None:\n    '''Books.'''\n"
        );
        desk("agent.py", &source)
    };
    for value in ["datetime.now():%H:%M", "random.random()"] {
        assert_never_warm(&knowing(value), &[], "unstable-render agent.py:2");
    }
    assert_eq!(findings(&knowing("date(2020, 1, 1)"), &[]), NONE);
}

#[test]
fn the_callers_own_data_in_a_static_block_is_never_warm() {
    let noting = |note: &str| tsx_desk(&format!("get channelRules() {{ return {note}; }}"));
    for value in ["this.call.from", "this.call.metadata.name.toUpperCase()"] {
        let project = noting(&format!("`You talk to ${{{value}}}.`"));
        assert_never_warm(&project, &[], "static-changed agent.tsx:2");
    }
    let one_of_two = noting("this.call.metadata.line === 'sales' ? 'Sell.' : 'Mend.'");
    assert_eq!(findings(&one_of_two, &[]), NONE);
    assert!(requests(&one_of_two, &["--warm"])[0][0] > 2400.0);
}

#[test]
fn a_date_is_warned_of_and_is_shared_by_the_days_calls() {
    let project = tsx_desk(&KNOWING.replace("VALUE", "new Date().toDateString()"));
    assert_eq!(
        findings(&project, &[]),
        ["warning unstable-render agent.tsx:2"]
    );
    assert!(requests(&project, &["--warm"])[0][0] > 2400.0);
}

#[test]
fn compare_diff_and_the_page_agree_and_count_only_calls_with_a_reply() {
    let project = tsx_desk("vip = false; render() { return this.vip ? 'Pamper.' : 'Help.'; }");
    project
        .write("calls/a.json", call(json!({}), json!({"wait": 420})))
        .write("calls/state.json", r#"{"steps": [{"set": {"vip": true}}]}"#)
        .write("calls/unanswered.json", r#"{"steps": [{"caller": "Hi"}]}"#)
        .write("test/goldens/g.json", r#"{"input": ["Hi"]}"#);
    git::commit_all(&project.path(""));
    project
        .run(&["report", ".", "a", "-o", "page.html"])
        .exits(0);
    let page = project.read("page.html").unwrap();

    for (start, flags) in [("cold", &[][..]), ("warm", &["--warm"])] {
        let expected = 1000.0 * dollars(&requests(&project, flags));
        let json = |command| {
            project
                .run(&[&[command, ".", "--json"], flags].concat())
                .json()
        };
        assert_near(
            number(&json("compare")["layouts"][0]["cost_all_per_1000"]),
            expected,
        );
        for side in ["before", "after"] {
            assert_near(
                number(&json("diff")["agents"][0][side]["cost_all_per_1000"]),
                expected,
            );
        }
        let (_, figure) = page
            .split_once(&format!("1,000 {start} calls</dt><dd>≈$"))
            .unwrap();
        let figure: f64 = figure.split_once('<').unwrap().0.parse().unwrap();
        assert!((figure - expected).abs() <= 0.005, "{figure}, {expected}");
    }
}

#[test]
fn a_static_region_that_is_too_short_is_shown_at_its_page() {
    let project = tsx_desk("render() { return 'Help.'; }");
    project.write("knowledge.md", SENTENCE);
    let ran = project.run(&["check", "."]);
    crate::support::assert_has(
        &(ran.stdout + &ran.stderr),
        &["below-minimum", "knowledge.md:1"],
    );
}
