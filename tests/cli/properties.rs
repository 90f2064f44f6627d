//! What holds for any call, on seeded random ones.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Project, list, text};

const DESK: &str = "stage = 'a'; n = 0; items: number[] = [];
    onEvent() { this.n++; }
    /** Adds. */ @tool({ stage: 'a' }) add(by: number) { this.n += by; }
    /** Pushes. */ @tool({ when: ({ n }) => n % 2 }) push() { this.items.push(1); }
    /** Sums up. */ @tool({}) sum() { this.collapse(`At ${this.n}.`); }
    render() {
      if (this.n === 3) throw new Error('Not three.');
      return this.stage !== 'c' && <p>{this.n % 4} {this.items.length} {this.call.medium} {this.remembers('cat') && 'cat'}</p>;
    }";

fn random_step(rng: &mut Rng) -> Value {
    let steps = [
        json!({"caller": "Hi"}),
        json!({"agent": "Hello"}),
        json!({"tool": "add", "args": {"by": rng.u8(0..3)}}),
        json!({"tool": rng.choice(["push", "sum"])}),
        json!({"recall": [rng.choice(["cat", "dog"])]}),
        json!({"search": [{"path": "a.md", "heading": "A", "text": "Parking"}]}),
        json!({"channel": rng.choice(["phone", "web", "whatsapp"]), "medium": rng.choice(["voice", "text"])}),
        json!({"claim": "4821"}),
        json!({"event": "tick", "data": {}}),
        json!({"set": {"stage": rng.choice(["a", "b", "c"])}, "expect": {"min_read_share": 0, "view_lacks": ["x"]}}),
        json!({"collapse": "So far."}),
        json!({"wait": rng.u16(0..600)}),
    ];
    rng.choice(steps).unwrap()
}

fn random_call(rng: &mut Rng, steps: usize) -> Value {
    json!({"today": "2026-03-03", "state": {"n": 1}, "steps": (0..steps).map(|_| random_step(rng)).collect::<Value>()})
}

#[test]
fn the_resent_texts_alone_rebuild_every_steps_prompt() {
    let project = Project::tsx(DESK);
    project.write("knowledge.md", "Open at nine.");
    for seed in 0..3 {
        let mut sent = json!({"identity": "", "knowledge": "", "tools": "", "view": ""});
        let mut open = json!([]);
        for step in project
            .play(random_call(&mut Rng::with_seed(seed), 20))
            .steps()
        {
            let at = step["index"].to_string();
            for name in list(&step["resent"]).iter().map(text) {
                let now = step["texts"].get(name).unwrap_or(&sent[name]).clone();
                let is_needed = now != sent[name] || name == "tools" && open != step["open_tools"];
                assert!(
                    is_needed,
                    "seed {seed}, step {at}: {name} is resent for nothing"
                );
                sent[name] = now;
                if name == "tools" {
                    open = step["open_tools"].clone();
                }
            }
            let page = project
                .prompt(&["--call", "call.json", "--step", &at, "--json"])
                .json();
            let blocks = list(&page["blocks"])
                .iter()
                .map(|block| (text(&block["name"]), block["text"].clone()));
            assert_eq!(
                (&sent, &open),
                (&blocks.collect(), &page["open_tools"]),
                "seed {seed}, step {at}"
            );
        }
    }
}

/// Swaps one value for an awkward one, or damages the text itself.
fn mutated(rng: &mut Rng, original: &Value) -> Vec<u8> {
    if rng.u8(0..4) == 0 {
        let mut bytes = original.to_string().into_bytes();
        let at = rng.usize(..bytes.len());
        bytes.splice(
            at..bytes.len().min(at + rng.usize(0..9)),
            rng.bool().then(|| rng.u8(11..)),
        );
        return bytes;
    }
    let mut copy = original.clone();
    let mut place = &mut copy;
    loop {
        let inside: Vec<_> = match place {
            Value::Array(items) if !items.is_empty() => items.iter_mut().collect(),
            Value::Object(fields) if !fields.is_empty() => fields.values_mut().collect(),
            _ => unreachable!("only a value with something inside is entered"),
        };
        place = rng.choice(inside).unwrap();
        let is_leaf = place.as_array().is_none_or(Vec::is_empty)
            && place.as_object().is_none_or(|map| map.is_empty());
        if is_leaf || rng.u8(0..5) == 0 {
            break;
        }
    }
    let awkward = json!([null, true, -1, 0.5, 1e308, u64::MAX, "", " ", "é\u{0}👍", "9999-12-31", [], [[]], [null], {}, {"": {}}]);
    *place = rng.choice(list(&awkward)).unwrap().clone();
    copy.to_string().into_bytes()
}

#[test]
fn mutated_calls_and_goldens_end_in_a_result_or_a_problem() {
    let rng = &mut Rng::with_seed(1);
    let goldens = [
        json!({"state": {"n": 1}, "memory": ["cat"], "input": ["Hi"], "events": [{"after_turn": 1, "name": "a", "data": {}}]}),
        json!([{"today": "2026-03-03", "turns": [{"say": "Hi", "then": [{"tool": "add", "args": {"by": 1}}, {"end": "agent"}]}]}]),
    ];
    let project = Project::tsx(DESK);
    for index in 0..240 {
        let original = goldens
            .get(index % 4)
            .cloned()
            .unwrap_or_else(|| random_call(rng, 3));
        project.write(&format!("calls/{index}.json"), mutated(rng, &original));
    }
    let ran = project.run(&["check", "--json"]);
    let checked = ran.exits(2).json();
    assert_eq!(ran.stderr, "error: not everything could be checked\n");
    let problems = list(&checked["problems"]);
    assert!(
        problems
            .iter()
            .all(|problem| problem["file"].is_string() && problem["line"].is_u64()),
        "{checked:#}"
    );
    let refused = problems
        .iter()
        .filter(|problem| problem["rule"] == "bad-file")
        .count();
    assert!(
        (40..200).contains(&refused),
        "{refused} of 240 were refused, so one outcome is hardly tried"
    );
}

#[test]
fn mutated_traces_end_in_a_result_or_a_problem() {
    let rng = &mut Rng::with_seed(2);
    let marked = json!([{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral", "ttl": "1h"}}]);
    let turns = json!([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": [{"type": "tool_use", "input": {}}]}]);
    let originals = [
        json!({
            "request": {"model": "claude-haiku-4-5", "system": marked, "messages": turns, "tools": [{"name": "a"}]},
            "response": {"usage": {"input_tokens": 9, "cache_read_input_tokens": 1, "cache_creation_input_tokens": 2}},
            "time": "2026-03-03T10:00:00Z"
        }),
        json!({
            "request": {"model": "gpt-4.1", "messages": turns},
            "response": {"usage": {"prompt_tokens": 9, "prompt_tokens_details": {"cached_tokens": 1}}},
            "time": 1_772_532_000
        }),
        json!({"model": "gpt-4.1", "instructions": "Be brief.", "input": turns}),
        json!({"model": "gemini-2.5-flash", "contents": [{"role": "user", "parts": [{"text": "Hi"}]}]}),
    ];
    let lines: Vec<_> = (0..1200)
        .map(|index| mutated(rng, &originals[index % 4]))
        .collect();
    let project = Project::with(&[]);
    project.write("log.jsonl", lines.join(&b'\n'));
    project.run(&["trace", "log.jsonl"]).exits(1);
    let traced = project
        .run(&["trace", "log.jsonl", "--json"])
        .exits(1)
        .json();
    assert!(list(&traced["requests"]).len() > 300);
    for request in list(&traced["requests"]) {
        let [total, parts @ ..] = ["total", "read", "written", "fresh"]
            .map(|key| request["predicted"][key].as_u64().unwrap());
        assert_eq!(total, parts.iter().sum::<u64>(), "{request}");
    }
}
