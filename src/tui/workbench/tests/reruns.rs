//! A tool outside the sandbox acts on real systems, so it must run once for the steps that lead to it.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::Bench;
use crate::files::save::save;
use crate::files::trust::Permission;
use crate::script::{Action, Script};
use crate::tui::testing::key;
use crate::tui::workbench::update::playing;

/// Each run of the tool writes down the letters of all the tool steps up to it.
const AGENT: &str = r##"require "pinecall"
# A desk.
class Desk < Pinecall::Agent
  state :trail, ""
  def on_call(_call) = note

  # Leaves a mark.
  tool
  def mark(letter:)
    self.trail = trail + letter
    note
  end

  private

  def note = File.write(File.join(__dir__, "runs.log"), "#{trail}\n", mode: "a")
end
"##;
const CALL: &str = "calls/call.json";
const VIEW: &str = "views/desk.erb";

fn desk() -> Bench {
    let mut bench = Bench::of("desk", |desk| {
        save(&desk.join("agent.rb"), AGENT).unwrap();
        save(&desk.join(VIEW), "So far: <%= trail %>").unwrap();
        save(
            &desk.join(CALL),
            r#"{"steps": [{"tool": "mark", "args": {"letter": "a"}}]}"#,
        )
        .unwrap();
    });
    // Answering the question would write to the real user's folder.
    bench.press("⎋").state().permission = Permission::Run;
    playing::play(bench.state());
    bench.wait_until(|bench| bench.state().scene().is_some());
    bench
}

/// For each trail, the different starts that have led to it.
#[derive(Default)]
struct Starts(HashMap<String, HashSet<String>>);

impl Starts {
    fn note(&mut self, script: &Script) {
        let mut trail = String::new();
        self.0
            .entry(trail.clone())
            .or_default()
            .insert(String::new());
        for (index, step) in script.steps.iter().enumerate() {
            if let Action::Tool(call) = &step.action {
                trail += call.args["letter"].as_str().unwrap();
                let start: Vec<_> = script.steps[..=index]
                    .iter()
                    .map(|step| &step.action)
                    .collect();
                self.0
                    .entry(trail.clone())
                    .or_default()
                    .insert(json!(start).to_string());
            }
        }
    }
}

#[test]
#[ignore = "needs Ruby"]
fn any_edits_saves_and_moves_run_each_tool_at_most_once_for_its_start() {
    const KEYS: [&str; 19] = [
        "t⏎a⏎",
        "t⏎b⏎",
        "Gt⏎a⏎",
        "cHi⏎",
        "aYes⏎",
        "d",
        "J",
        "K",
        "u",
        "U",
        "x",
        "→",
        "←",
        "g",
        "G",
        "w⎋",
        "H",
        "W",
        "Lone⏎",
    ];
    for seed in 0..3 {
        let mut bench = desk();
        let mut random = fastrand::Rng::with_seed(seed);
        let mut starts = Starts::default();
        for round in 0..60 {
            starts.note(&bench.state().call.script);
            match random.u8(..10) {
                0 => save(
                    &bench.agent.join(VIEW),
                    &format!("Round {round}: <%= trail %>"),
                )
                .unwrap(),
                1 => save(&bench.agent.join("knowledge.md"), &format!("Page {round}")).unwrap(),
                2 => {
                    let mut script = Script::clone(&bench.state().call.script);
                    script.steps.extend(script.steps.first().cloned());
                    starts.note(&script);
                    save(&bench.agent.join(CALL), &script.to_json()).unwrap();
                }
                // With no wait between the keys, so that they cancel plays that are under way.
                _ => KEYS[random.usize(..KEYS.len())]
                    .chars()
                    .for_each(|letter| _ = bench.shell.input(&key(letter))),
            }
            if random.bool() {
                bench.wait_until(|_| true);
            }
        }
        bench.wait_until(|_| true);
        starts.note(&bench.state().call.script);

        let runs = bench.read("runs.log");
        assert!(runs.lines().count() > 5, "seed {seed}: {runs}");
        for trail in runs.lines() {
            let count = runs.lines().filter(|other| *other == trail).count();
            assert!(
                count <= starts.0[trail].len(),
                "seed {seed}: `{trail}` ran {count} times"
            );
        }
    }
}
