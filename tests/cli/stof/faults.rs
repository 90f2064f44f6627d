//! Code that breaks, hangs or runs away.

use serde_json::json;

use super::{NONE, agent, check, play, play_with, problems, result, view};
use crate::support::Project;

#[test]
fn a_throw_is_an_error_result_and_a_slip_is_a_failure_at_its_line() {
    let source = "#[tool] fn refuse() { throw('Sold out.'); }
        #[tool] fn insist() { assert(false); }
        #[tool] fn slip() { self.helper(); }
        fn helper() {
            self.nobody.upper();
        }
        #[tool] fn cut() -> str { 'é'.substring(0, 1) }
        fn render() -> prompt { prompt('Go.') }";
    let steps = play(
        source,
        json!([{"tool": "refuse"}, {"tool": "insist"}, {"tool": "slip"}, {"tool": "cut"}]),
    );
    assert_eq!(result(&steps[1]), ("Sold out.", true));
    assert!(result(&steps[2]).1);
    let found: Vec<_> = steps[1..].iter().map(problems).collect();
    assert_eq!(
        found,
        [
            vec![],
            vec![],
            vec!["error tool-failed 5"],
            vec!["error tool-failed 7"]
        ]
    );
}

#[test]
fn a_hook_fails_only_when_nothing_catches_its_error() {
    assert_eq!(
        check(&agent("fn on_call() { throw('no'); }", ""), json!([])),
        ["error hook-failed 2"]
    );
    assert_eq!(
        check(
            &agent("fn on_call() { try { throw('no'); } catch {} }", ""),
            json!([])
        ),
        NONE
    );
}

#[test]
fn a_failed_view_stays_as_it_was_and_recovers() {
    let source = agent("name: 'ada'", "ctx.push(self.name.upper());");
    let steps = play(
        &source,
        json!([{"set": {"name": null}}, {"set": {"name": "bo"}}]),
    );
    assert_eq!(
        (problems(&steps[1]), &steps[1]["resent"]),
        (vec!["error render-failed 4".to_owned()], &json!([]))
    );
    assert_eq!((view(&steps[2]), problems(&steps[2])), ("BO", vec![]));
}

#[test]
fn a_failed_gate_closes_its_tool_and_spares_the_view() {
    let source = agent(
        "#[tool] #[when((): bool => self.nobody.any())] fn a() {} #[tool] fn b() {}",
        "ctx.push('Go.');",
    );
    let steps = play(&source, json!([]));
    assert_eq!(
        (view(&steps[0]), &steps[0]["open_tools"]),
        ("Go.", &json!(["b"]))
    );
    assert_eq!(problems(&steps[0]), ["error render-failed 2"]);
}

#[test]
fn an_agent_that_cannot_load_says_why_and_where() {
    let cases = [
        (agent("", "let a = ;"), "agent.stof:4"),
        (String::new(), "no object here has a `render`"),
        (
            agent("#[init] fn start() { throw('not today'); }", ""),
            "agent.stof:2: error[load-failed]: not today",
        ),
        (
            agent("#[tool] #[stage('a')] fn a() {}", ""),
            "no `stage` field",
        ),
        (
            agent("stage: 'a' #[tool] #[stage(a)] fn a() {}", ""),
            "in quotes",
        ),
        (
            agent("#[tool] #[when(true)] fn a() {}", ""),
            "must hold a function",
        ),
        (
            format!("deep: {}1{}", "[".repeat(5000), "]".repeat(5000)),
            "nested too deeply",
        ),
    ];
    for (source, expected) in cases {
        let ran = Project::with(&[("agent.stof", &source)]).run(&["prompt", "."]);
        assert!(
            ran.code == Some(2) && ran.stderr.contains(expected),
            "{expected} is not in {}",
            ran.stderr
        );
    }
}

#[test]
fn a_render_that_gives_no_prompt_fails() {
    assert_eq!(
        check("\nfn render() -> int { 4 }", json!([])),
        ["error render-failed 2"]
    );
}

/// The runaway step fails with these words, and the next one goes on from the same state.
fn survives(body: &str, timeout: &str, expected: &str) {
    let members = format!(
        "count: 0 #[tool] fn add() {{ self.count += 1; }} #[tool] fn run_away() {{ {body} }}"
    );
    let call = json!({"steps": [{"tool": "add"}, {"tool": "run_away"}, {"tool": "add"}]});
    let steps = play_with(
        &agent(&members, "ctx.push(self.count);"),
        &call,
        &["--timeout", timeout],
    );
    assert_eq!(problems(&steps[2]), ["error tool-failed 2"]);
    assert!(result(&steps[2]).0.contains(expected), "{}", steps[2]);
    assert_eq!(view(&steps[3]), "2");
}

#[test]
fn an_endless_loop_is_stopped_even_inside_try() {
    survives(
        "loop { try { loop { pln('again'); } } catch {} }",
        "2",
        "endless loop",
    );
}

#[test]
fn endless_recursion_is_stopped() {
    survives("self.run_away();", "60", "nested too deeply");
}

#[test]
#[cfg_attr(
    not(target_os = "linux"),
    ignore = "only Linux enforces the limit on a process's data"
)]
fn runaway_memory_is_stopped() {
    survives(
        "let text = 'x'; loop { text += text; }",
        "60",
        "out of memory",
    );
}

#[test]
fn a_view_past_the_limit_is_refused() {
    let source = agent(
        "",
        "let text = 'x'; while (text.len() < 5000000) text += text; ctx.push(text);",
    );
    let ran = Project::with(&[("agent.stof", &source)]).run(&["prompt", ".", "--timeout", "60"]);
    assert!(
        ran.code == Some(1) && ran.stderr.contains("limit of 4 MB"),
        "{}",
        ran.stderr
    );
}
