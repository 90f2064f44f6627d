//! A play that goes on: it comes to the same as one that is played whole, and runs nothing twice.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{PlayOptions, Player};
use crate::agent::host::{HostOptions, Interpreters, on_a_deep_stack};
use crate::base::Cancel;
use crate::files::agent::AgentFile;
use crate::files::call_file::CallFile;
use crate::files::project;
use crate::script::Script;
use crate::timeline::{Timeline, Turn};

const RUBY_AGENT: &str = r##"require "pinecall"
BOOKINGS = File.read(File.join(__dir__, "bookings.txt"))
# You run a desk.
class Desk < Pinecall::Agent
  state :count, 0
  state(:bookings) { BOOKINGS }
  def mark(letter) = File.write("ran.log", letter, mode: "a")
  def on_call(_call) = mark("c")
  tool doc: "Pings."
  def ping = (self.count += 1) && mark("p")
  tool doc: "Books.", confirm: "Booked."
  def book = mark("b")
  tool doc: "Writes."
  def write = mark("w") && File.write("bookings.txt", "+", mode: "a")
end
"##;

fn running() -> PlayOptions {
    PlayOptions {
        run_code: true,
        ..PlayOptions::default()
    }
}

fn script(steps: &Value) -> Arc<Script> {
    let file = CallFile::parse(
        Path::new("call.json"),
        json!({ "steps": steps }).to_string(),
    );
    Arc::new(file.unwrap().cases.remove(0))
}

fn sample(name: &str) -> AgentFile {
    AgentFile::at(
        &Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("sample-agents")
            .join(name),
    )
    .unwrap()
}

struct Desk {
    player: Player,
    folder: TempDir,
}

impl Desk {
    fn new() -> Desk {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join("desk/views")).unwrap();
        for (name, text) in [
            ("agent.rb", RUBY_AGENT),
            ("views/desk.erb", "<%= count %> <%= bookings %>"),
            ("bookings.txt", "none"),
        ] {
            fs::write(folder.path().join("desk").join(name), text).unwrap();
        }
        let interpreters = Interpreters {
            ruby: std::env::var_os("CUTLINE_RUBY").map(Into::into),
            ..Interpreters::default()
        };
        let agent = AgentFile::at(&folder.path().join("desk")).unwrap();
        let player = Player::new(
            agent,
            HostOptions {
                interpreters,
                ..HostOptions::default()
            },
        );
        Desk { player, folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder
            .path()
            .canonicalize()
            .unwrap()
            .join("desk")
            .join(name)
    }

    /// The timeline, and a letter for each hook and tool that ran.
    fn play(&mut self, steps: Value) -> (Timeline, String) {
        fs::write(self.path("ran.log"), "").unwrap();
        let timeline = self
            .player
            .play(script(&steps), &running(), &Cancel::default())
            .unwrap();
        (timeline, fs::read_to_string(self.path("ran.log")).unwrap())
    }
}

fn view(timeline: &Timeline) -> &str {
    timeline.last().blocks.text(crate::script::BlockName::View)
}

#[test]
fn a_call_played_a_step_at_a_time_is_the_call_played_whole() {
    on_a_deep_stack(|| {
        for agent in ["vet-clinic", "parcel-desk"].map(sample) {
            for (call, whole) in project::calls(&agent) {
                let whole = Arc::new(whole.unwrap());
                let play = |player: &mut Player, script| {
                    player.play(script, &running(), &Cancel::default()).unwrap()
                };
                let new_player = || Player::new(agent.clone(), HostOptions::default());
                let at_once = play(&mut new_player(), whole.clone());

                let mut player = new_player();
                let mut so_far = Script {
                    steps: Vec::new(),
                    ..Script::clone(&whole)
                };
                let mut stepped = play(&mut player, Arc::new(so_far.clone()));
                for step in &whole.steps {
                    so_far.steps.push(step.clone());
                    let next = play(&mut player, Arc::new(so_far.clone()));
                    assert!(next.continues(&stepped));
                    stepped = next;
                }
                assert_eq!(
                    format!("{:?}", stepped.frames),
                    format!("{:?}", at_once.frames),
                    "{call:?}"
                );
            }
        }
    });
}

#[test]
fn same_reply_joins_words_and_calls_into_one_turn() {
    let steps = json!([
        {"caller": "Help"},
        {"agent": "One moment."},
        {"tool": "alertDutyVet", "result": "a", "same_reply": true},
        {"tool": "alertDutyVet", "result": "b", "same_reply": true},
        {"agent": "Done."},
    ]);
    let timeline = on_a_deep_stack(|| {
        let mut player = Player::new(sample("vet-clinic"), HostOptions::default());
        player
            .play(script(&steps), &running(), &Cancel::default())
            .unwrap()
    });
    let reply_at = |step: usize| match timeline.frames[step].history.turns().nth(1) {
        Some(Turn::Model(reply)) => {
            let calls = reply
                .calls
                .iter()
                .map(|call| format!("{}={}", call.id, call.result));
            (reply.words.clone().unwrap(), calls.collect::<Vec<_>>())
        }
        other => panic!("{other:?}"),
    };
    assert_eq!(reply_at(2), ("One moment.".into(), vec![]));
    assert_eq!(
        reply_at(5),
        (
            "One moment.".into(),
            vec!["call_3=a".into(), "call_5=b".into()]
        )
    );
    assert_eq!(timeline.last().history.turns().len(), 3);
}

#[test]
#[ignore = "needs Ruby"]
fn a_shared_start_runs_once_whatever_follows_it() {
    let mut desk = Desk::new();
    let ping = json!({"tool": "ping"});
    assert_eq!(desk.play(json!([ping])).1, "cp");
    assert_eq!(desk.play(json!([ping, ping])).1, "p");
    assert_eq!(desk.play(json!([ping])).1, "");

    let (timeline, ran) = desk.play(json!([ping, {"caller": "Hi"}, ping]));
    assert_eq!((view(&timeline), &*ran), ("2 none", "p"));

    fs::write(desk.path("views/desk.erb"), "<%= count %> pings").unwrap();
    let (timeline, ran) = desk.play(json!([ping, {"tool": "ping", "note": "again"}, ping]));
    assert_eq!((view(&timeline), &*ran), ("3 pings", "p"));
}

#[test]
#[ignore = "needs Ruby"]
fn a_confirm_tool_runs_again_only_once_that_is_confirmed() {
    let mut desk = Desk::new();
    let steps = json!([{"tool": "book", "run": true}, {"tool": "book", "run": true}]);
    assert_eq!(desk.play(steps.clone()).1, "cbb");

    fs::write(desk.path("agent.rb"), format!("{RUBY_AGENT}# A comment.\n")).unwrap();
    let (timeline, ran) = desk.play(steps.clone());
    assert_eq!(ran, "c");
    assert!(timeline.frames[1].awaits_confirmation);

    desk.player.forget_outcomes();
    assert_eq!(desk.play(steps.clone()).1, "c");

    desk.player.confirm_again();
    let (timeline, ran) = desk.play(steps);
    assert_eq!(ran, "bb");
    assert!(!timeline.frames[1].awaits_confirmation);
}

#[test]
#[ignore = "needs Ruby"]
fn a_cancelled_play_starts_no_body() {
    let mut desk = Desk::new();
    desk.play(json!([]));
    let cancel = Cancel::default();
    cancel.set();
    let steps = json!([{"tool": "ping"}]);
    assert!(
        desk.player
            .play(script(&steps), &running(), &cancel)
            .is_err()
    );
    assert_eq!(fs::read_to_string(desk.path("ran.log")).unwrap(), "c");
    assert_eq!(desk.play(steps).1, "p");
}

#[test]
#[ignore = "needs Ruby"]
fn data_that_a_tool_writes_is_named_and_still_followed() {
    let mut desk = Desk::new();
    let steps = json!([{"tool": "write"}]);
    let (timeline, ran) = desk.play(steps.clone());
    assert_eq!(ran, "cw");
    assert_eq!(timeline.changed_data, [desk.path("bookings.txt")]);
    assert_eq!(desk.play(steps.clone()).1, "");

    fs::write(desk.path("bookings.txt"), "edited").unwrap();
    assert_eq!(view(&desk.play(steps).0), "0 edited");
}
