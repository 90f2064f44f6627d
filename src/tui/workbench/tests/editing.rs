use serde_json::{Value, json};

use super::{Bench, replace};
use crate::tui::shell::Effect;

const CALL: &str = "calls/a-moved-visit.json";

impl Bench {
    fn steps(&mut self) -> Value {
        json!(self.state().call.script.steps)
    }
}

#[test]
fn every_kind_of_step_can_be_typed_and_saved() {
    let mut bench = Bench::new();
    bench.press("FcHello⏎aHi⏎mLikes cats⏎tfindOwner⏎555 0100⏎hweb chat⏎sstage⏎⌫done⏎");
    bench.press("+search⏎Open late⏎+claim⏎A1⏎+event⏎paid⇥{\"sum\": 2}⏎+collapse⏎So far.⏎+wait⏎90⏎+hangup⏎wmine⏎");
    let saved: Value = serde_json::from_str(&bench.read("calls/mine.json")).unwrap();
    let steps = json!([
        {"caller": "Hello"}, {"agent": "Hi"}, {"recall": ["Likes cats"]},
        {"tool": "findOwner", "args": {"phone": "555 0100"}}, {"channel": "web", "medium": "text"},
        {"set": {"stage": "done"}}, {"search": [{"path": "", "heading": "", "text": "Open late"}]}, {"claim": "A1"},
        {"event": "paid", "data": {"sum": 2}}, {"collapse": "So far."}, {"wait": 90}, {"hangup": true},
    ]);
    assert_eq!(saved["steps"], steps);
    bench.lacks("(unsaved)").press("wq");
    assert_eq!(bench.effect, Some(Effect::Quit));
}

#[test]
fn a_bad_value_keeps_the_form_open_with_the_reason() {
    let mut bench = Bench::new();
    bench
        .press("+wait⏎soon⏎")
        .shows("must be a number")
        .press("⌫-1⏎")
        .shows("After step 0")
        .press("⎋")
        .lacks("(unsaved)");
    bench
        .press("c⏎")
        .shows("`caller` is needed")
        .press("⎋wfcX⏎wa-moved-visit⏎")
        .shows("exists already");
}

#[test]
fn steps_are_edited_moved_and_deleted_and_all_of_it_undone() {
    let mut bench = Bench::new();
    let original = bench.steps();
    bench.press("→⏎⌫Hi⏎J→d");
    let edited = bench.steps();
    assert_eq!(
        (&edited[0], &edited[1]["caller"], &edited[2]),
        (&original[1], &json!("Hi"), &original[3])
    );
    assert_eq!(bench.press("uuu").lacks("(unsaved)").steps(), original);
    assert_eq!(bench.press("UUU").steps(), edited);
}

#[test]
fn a_field_is_edited_in_place() {
    let mut bench = Bench::new();
    bench.press("⇥⏎⌫identify⏎").shows("Greet the caller");
    assert_eq!(bench.state().call.script.opening.state["stage"], "identify");
    bench.press("↓↓↓↓↓⏎").shows("`hasVisit` is derived");
}

#[test]
fn a_pinned_step_fails_when_the_view_changes() {
    let mut bench = Bench::new();
    bench.press("→→→→→xw");
    assert!(
        bench
            .read(CALL)
            .contains("Offer two times at most, then wait.")
    );
    bench.save(
        "agent.tsx",
        ["then wait.", "then listen."],
        "expected the view to have",
    );
}

#[test]
fn a_fork_keeps_the_steps_up_to_the_cursor_and_leaves_the_file() {
    let mut bench = Bench::new();
    let before = bench.read(CALL);
    bench.press("→→fwfork⏎");
    assert_eq!(
        (bench.steps().as_array().unwrap().len(), bench.read(CALL)),
        (2, before)
    );
    assert!(bench.read("calls/fork.json").contains("usual vet"));
}

#[test]
fn unsaved_steps_outlast_reloads_and_are_asked_about() {
    let mut bench = Bench::new();
    bench
        .press("cMine⏎")
        .save("agent.tsx", ["which day", "what day"], "what day")
        .shows("Mine");
    bench
        .save(CALL, ["Hello, I", "Theirs, I"], "changed on disk")
        .shows("Mine");
    for leaving in ["q", "F", "oten⏎"] {
        bench
            .press(leaving)
            .shows("Save the call?")
            .press("⎋")
            .shows("Mine");
    }
    bench.press("w").shows("Overwrite the file?").press("⎋");
    assert!(bench.read(CALL).contains("Theirs"));
    bench
        .press("wr")
        .shows("Theirs")
        .lacks("Mine")
        .press("u")
        .shows("Mine")
        .press("w");
    assert!(bench.read(CALL).contains("Mine"));
}

#[test]
fn a_save_that_fails_is_a_message_and_keeps_the_steps() {
    let mut bench = Bench::new();
    let mut permissions = bench.agent.join(CALL).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(bench.agent.join(CALL), permissions).unwrap();
    bench
        .press("cMine⏎qs")
        .shows("permission denied")
        .shows("Your steps are still here");
    assert_eq!(bench.effect, None);
    bench.press("aelsewhere⏎");
    assert!(
        bench.read("calls/elsewhere.json").contains("Mine") && !bench.read(CALL).contains("Mine")
    );
}

#[test]
fn a_golden_is_saved_as_a_new_call() {
    let golden = r#"{"name": "asks the price", "input": ["How much is a booster?"], "expect": {"says": ["78"]}}"#;
    let mut bench = Bench::after(|agent| {
        std::fs::create_dir_all(agent.join("test/goldens")).unwrap();
        std::fs::write(agent.join("test/goldens/price.json"), golden).unwrap();
        replace(&agent.join("agent.tsx"), "Greet", "Welcome");
    });
    bench
        .press("oasks⏎")
        .shows("at least ≈$")
        .shows("The golden expects")
        .press("GaIt is $78.⏎wprice⏎");
    assert_eq!(bench.read("test/goldens/price.json"), golden);
    assert!(
        bench
            .read("calls/price.json")
            .contains("How much is a booster?")
    );
}

#[test]
fn a_file_that_could_not_be_read_is_never_written_over() {
    let latin_1 = b"{\"steps\": [{\"caller\": \"Caf\xe9\"}]}";
    let mut bench = Bench::after(|agent| std::fs::write(agent.join(CALL), latin_1).unwrap());
    bench
        .press("w")
        .shows("Not saved")
        .shows("UTF-8")
        .press("⎋");
    bench
        .press("cMine⏎wo")
        .shows("Not saved")
        .press("aelsewhere⏎");
    assert_eq!(std::fs::read(bench.agent.join(CALL)).unwrap(), latin_1);
    assert!(bench.read("calls/elsewhere.json").contains("Mine"));
}

#[test]
fn a_tool_that_fails_offers_a_box_to_script_it_in() {
    let mut bench = Bench::after(|agent| {
        replace(
            &agent.join("agent.tsx"),
            "this.slots = ",
            "this.held!.day; this.slots = ",
        )
    });
    bench
        .press("→→→→→")
        .shows("tool-failed")
        .shows("S script it");
    bench
        .press("SNothing free.⏎Try Friday.⇥{⏎\"stage\": done}✓")
        .shows("`set` is not valid JSON")
        .shows("line 2");
    bench
        .press("←←←←←\"→→→→\"✓")
        .shows("scripted: Nothing free.")
        .lacks("tool-failed");
    let step = &bench.steps()[4];
    assert_eq!(step["result"], "Nothing free.\nTry Friday.");
    assert_eq!(step["set"], json!({"stage": "done"}));
    assert_eq!(step["args"], json!({"day": "Tuesday"}));
}

#[test]
fn scripting_a_tool_that_ran_starts_from_its_outcome_and_changes_nothing() {
    let mut bench = Bench::new();
    let before = bench.press("→→→→→").state().frame().unwrap().clone();
    bench
        .press("S")
        .shows("\"slots\": [")
        .press("✓")
        .shows("scripted:");
    let after = bench.state().frame().unwrap();
    assert_eq!(after.added, before.added);
    assert_eq!(json!(after.state), json!(before.state));
}

#[test]
fn a_new_tool_step_can_be_scripted_before_it_ever_runs() {
    let mut bench = Bench::new();
    bench.press("FtfindOwner⏎555…No such file.✓");
    assert_eq!(
        bench.steps(),
        json!([{"tool": "findOwner", "args": {"phone": "555"}, "result": "No such file."}])
    );
    bench.press("⏎⌫556⏎");
    assert_eq!(bench.steps()[0]["result"], "No such file.");
}
