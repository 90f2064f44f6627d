//! Calls that are pieced together from logs of requests.

use serde_json::{Value, json};

use super::{DESK, answered, called, said};
use crate::support::{Project, list};

fn logged(time: u64, system: &str, turns: &[Value], reply: &Value) -> String {
    let messages = [&[said("system", system)], turns].concat();
    let response = json!({"choices": [{"message": reply}], "usage": {"prompt_tokens": 50, "completion_tokens": 5}});
    let request = json!({"model": "gpt-5.4", "messages": messages});
    json!({"time": 1_772_528_400 + time, "request": request, "response": response}).to_string()
}

#[test]
fn interleaved_callers_come_apart_without_retries_and_side_calls() {
    let system = "You run a desk, and are brief about it.";
    let ana = [
        said("user", "I am Ana."),
        called("a", "note", "{\"name\":\"Ana\"}"),
        answered("a", "Then."),
        said("assistant", "Hello, Ana."),
        said("user", "Bye."),
        said("assistant", "Goodbye."),
    ];
    let bo = [
        said("user", "Wrong number."),
        said("assistant", "No matter."),
    ];
    let lines = [
        logged(0, system, &ana[..1], &ana[1]),
        logged(1, system, &bo[..1], &bo[1]),
        logged(2, system, &ana[..3], &ana[3]),
        logged(3, system, &ana[..3], &ana[3]),
        logged(
            4,
            "Rate this text for rudeness.",
            &[said("user", "Ana said hello")],
            &said("assistant", "0"),
        ),
        "{\"request\": ".to_owned(),
        logged(403, system, &ana[..5], &ana[5]),
    ];
    let project = Project::tsx(DESK);
    let report = project
        .import("log.jsonl", lines.join("\n"))
        .exits(1)
        .json();
    assert_eq!(
        report["left_out"],
        json!({"side-call": 1, "repeated-request": 1})
    );
    assert_eq!(report["problems"][0]["line"], 6);
    assert_eq!(report["input_tokens"]["recorded"], 200);

    let steps_of = |name: &str| {
        let mut steps = list(&project.imported(name)["steps"]).to_vec();
        for step in &mut steps {
            step.as_object_mut().unwrap().shift_remove("live");
        }
        Value::from(steps)
    };
    let tool = json!({"tool": "note", "args": {"name": "Ana"}, "recorded_result": "Then."});
    assert_eq!(
        steps_of("log-1"),
        json!([{"caller": "I am Ana."}, tool, {"agent": "Hello, Ana."}, {"wait": 400}, {"caller": "Bye."}, {"agent": "Goodbye."}])
    );
    assert_eq!(
        steps_of("log-2"),
        json!([{"caller": "Wrong number."}, {"agent": "No matter."}])
    );
}

#[test]
fn a_calls_own_requests_give_the_call_again_in_each_api() {
    let steps = json!([
        {"caller": "I am Ana."},
        {"tool": "note", "args": {"name": "Ana"}, "recorded_result": "Then."},
        {"agent": "Hello."},
        {"caller": "Is it open?"},
        {"agent": "It is."},
        {"caller": "Bye."},
    ]);
    for model in [
        "claude-sonnet-5-5",
        "claude-haiku-4-5",
        "gpt-5.4",
        "gemini-3.8-flash",
    ] {
        let project = Project::tsx(DESK);
        project.write("call.json", json!({"steps": steps}).to_string());
        let log = project.run(&["run", ".", "call.json", "--requests", "--model", model]);
        let report = project.import("log.jsonl", &log.stdout).exits(0).json();
        assert_eq!(project.imported("log")["steps"], steps, "{model}");
        let all = json!({"same": 4, "of": 4});
        assert_eq!(
            report["same_prompt"],
            json!({"system text": all, "tail": all}),
            "{model}"
        );
    }
}
