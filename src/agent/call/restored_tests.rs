//! What an agent keeps outside its fields is lost in a new process, and the view is then never shown as fresh.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{PlayOptions, Player};
use crate::agent::host::{HostOptions, Interpreters, on_a_deep_stack};
use crate::base::Cancel;
use crate::files::agent::{AgentFile, Runtime};
use crate::files::call_file::CallFile;
use crate::script::BlockName;
use crate::timeline::Timeline;

/// The view is in the last file. `quote` puts 40 outside the fields, and `note` only assigns one.
type Files = &'static [(&'static str, &'static str)];

const RUBY: Files = &[
    (
        "agent.rb",
        r#"require "pinecall"
PRICES = Hash.new(0)
# You run a desk.
class Desk < Pinecall::Agent
  state :item, ""
  state(:twice) { PRICES[item] * 2 }
  tool doc: "Notes."
  def note = self.item = "bell"
  tool doc: "Quotes."
  def quote = File.write("ran.log", "q", mode: "a") && (PRICES[self.item = "tyre"] = 40)
  tool doc: "Crashes."
  def crash = exit!(3)
end
"#,
    ),
    (
        "views/desk.erb",
        "Price <%= PRICES[item] %> for <%= item %>",
    ),
];

const RUBY_INLINE: Files = &[(
    "agent.rb",
    r#"require "pinecall"
# You run a desk.
class Desk < Pinecall::Agent
  state :item, ""
  tool doc: "Notes."
  def note = self.item = "bell"
  tool doc: "Quotes."
  def quote = File.write("ran.log", "q", mode: "a") && (self.item = "tyre") && $price = 40
  view template: <<~ERB
    Price <%= $price || 0 %> for <%= item %>
  ERB
end
"#,
)];

const PYTHON: Files = &[
    (
        "agent.py",
        r#"from pinecall import Agent, tool
PRICES = {}
class Desk(Agent):
    """You run a desk."""
    item: str = ""
    @property
    def price(self): return PRICES.get(self.item, 0)
    @tool()
    def note(self):
        """Notes."""
        self.item = "bell"
    @tool()
    def quote(self):
        """Quotes."""
        with open("ran.log", "a") as log: log.write("q")
        PRICES["tyre"], self.item = 40, "tyre"
"#,
    ),
    ("views/desk.jinja", "Price {{ price }} for {{ item }}"),
];

const NODE: Files = &[(
    "agent.tsx",
    r#"import { appendFileSync } from "node:fs";
import { Agent, tool } from "@pinecall/agents";
class Till { #sum = 0; add(sum: number) { this.#sum += sum; } get sum() { return this.#sum; } }
/** You run a desk. */
export default class Desk extends Agent {
  item = "";
  till = new Till();
  /** Notes. */ @tool({}) note() { this.item = "bell"; }
  /** Quotes. */ @tool({}) quote() { appendFileSync("ran.log", "q"); this.till.add(40); this.item = "tyre"; }
  render() {
    return <p>Price {this.till.sum} for {this.item}</p>;
  }
}
"#,
)];

struct Desk {
    player: Player,
    files: Files,
    folder: TempDir,
}

impl Desk {
    fn new(files: Files) -> Desk {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join("desk/views")).unwrap();
        for (name, text) in files {
            fs::write(folder.path().join("desk").join(name), text).unwrap();
        }
        let named = |name| std::env::var_os(name).map(Into::into);
        let interpreters = Interpreters {
            ruby: named("CUTLINE_RUBY"),
            python: named("CUTLINE_PYTHON"),
        };
        let agent = AgentFile {
            runtime: Runtime::Node,
            ..AgentFile::at(&folder.path().join("desk")).unwrap()
        };
        let player = Player::new(
            agent,
            HostOptions {
                interpreters,
                ..HostOptions::default()
            },
        );
        Desk {
            player,
            files,
            folder,
        }
    }

    fn save_view(&self, from: &str, to: &str) {
        let file = self
            .folder
            .path()
            .join("desk")
            .join(self.files[self.files.len() - 1].0);
        fs::write(&file, fs::read_to_string(&file).unwrap().replace(from, to)).unwrap();
    }

    fn play(&mut self, steps: &Value) -> Timeline {
        let file = CallFile::parse(
            Path::new("call.json"),
            json!({ "steps": steps }).to_string(),
        );
        let options = PlayOptions {
            run_code: true,
            ..PlayOptions::default()
        };
        let script = Arc::new(file.unwrap().cases.remove(0));
        self.player
            .play(script, &options, &Cancel::default())
            .unwrap()
    }

    fn quotes_run(&self) -> usize {
        fs::read(self.folder.path().join("desk/ran.log")).map_or(0, |log| log.len())
    }
}

/// The view of each step after the opening, or `stale`.
fn views(timeline: &Timeline) -> Vec<&str> {
    let frames = timeline.frames.iter().skip(1);
    frames
        .map(|frame| {
            if frame.stale {
                "stale"
            } else {
                frame.blocks.text(BlockName::View)
            }
        })
        .collect()
}

fn is_never_fresh_and_wrong(files: Files) {
    let steps = json!([{"tool": "note"}, {"tool": "quote"}, {"caller": "Hi"}]);
    let played = ["Price 0 for bell", "Price 40 for tyre", "Price 40 for tyre"];
    let mut desk = Desk::new(files);
    let today = desk.play(&steps);
    assert_eq!(views(&today), played);

    let mut copy = Desk::new(files);
    copy.player.run_nothing_but_replay(&desk.player.outcomes());
    assert_eq!(views(&copy.play(&steps)), played);
    copy.save_view("Price ", "Fee ");
    copy.player.run_nothing_but_replay(&desk.player.outcomes());
    assert_eq!(
        views(&copy.play(&steps)),
        ["Fee 0 for bell", "stale", "stale"]
    );

    let other_end = json!([{"tool": "note"}, {"tool": "quote"}, {"caller": "Bye"}]);
    assert_eq!(
        views(&desk.play(&other_end)),
        [played[0], played[1], "stale"]
    );
    desk.player.forget_outcomes();
    assert_eq!(views(&desk.play(&steps)), played);

    for (from, to) in [("Price ", "Cost "), ("Cost ", "Sum ")] {
        desk.save_view(from, to);
        assert_eq!(
            views(&desk.play(&steps)),
            [&format!("{to}0 for bell"), "stale", "stale"]
        );
    }
    assert_eq!((desk.quotes_run(), copy.quotes_run()), (2, 0));
}

#[test]
#[ignore = "needs Ruby"]
fn a_ruby_constant_or_global_is_missed() {
    is_never_fresh_and_wrong(RUBY);
    is_never_fresh_and_wrong(RUBY_INLINE);
}

#[test]
#[ignore = "needs Python"]
fn a_python_modules_variable_is_missed() {
    is_never_fresh_and_wrong(PYTHON);
}

#[test]
#[ignore = "needs Node"]
fn a_private_field_on_node_is_missed() {
    on_a_deep_stack(|| is_never_fresh_and_wrong(NODE));
}

#[test]
#[ignore = "needs Ruby"]
fn what_no_view_reads_may_be_lost_until_one_does() {
    let steps = json!([{"tool": "quote"}]);
    let mut desk = Desk::new(RUBY);
    desk.save_view("<%= PRICES[item] %>", "?");
    desk.play(&steps);
    desk.save_view("Price", "Cost");
    assert_eq!(views(&desk.play(&steps)), ["Cost ? for tyre"]);
    desk.save_view("?", "<%= twice %>");
    assert_eq!(views(&desk.play(&steps)), ["stale"]);
}

#[test]
#[ignore = "needs Ruby and Node"]
fn a_view_that_is_the_first_to_read_what_was_lost_is_stale() {
    let cases = [
        (RUBY, "<%= PRICES[item] %>", "<%= Integer(item.size) %>"),
        (
            RUBY_INLINE,
            "<%= $price || 0 %>",
            "<%= Integer(item.size) %>",
        ),
        (NODE, "{this.till.sum}", "{Number(this.item.length)}"),
    ];
    let steps = json!([{"tool": "quote"}]);
    for (files, lost, harmless) in cases {
        on_a_deep_stack(|| {
            let mut desk = Desk::new(files);
            desk.save_view(lost, "unknown");
            desk.play(&steps);
            desk.save_view("unknown", harmless);
            assert_eq!(views(&desk.play(&steps)), ["Price 4 for tyre"]);
            desk.save_view(harmless, lost);
            assert_eq!(views(&desk.play(&steps)), ["stale"], "{lost}");
            desk.player.forget_outcomes();
            assert_eq!(views(&desk.play(&steps)), ["Price 40 for tyre"]);
        });
    }
}

#[test]
#[ignore = "needs Ruby"]
fn a_crash_makes_the_view_stale_only_if_it_lost_something() {
    for (tool, after) in [("note", "Price 0 for bell"), ("quote", "stale")] {
        let steps = json!([{"tool": tool}, {"tool": "crash"}, {"caller": "Hi"}]);
        assert_eq!(views(&Desk::new(RUBY).play(&steps))[2], after);
    }
}
