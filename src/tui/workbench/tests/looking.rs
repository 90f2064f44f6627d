use crossterm::event::{MouseButton, MouseEventKind};

use super::{Bench, replace};
use crate::tui::shell::Effect;
use crate::tui::testing::mouse;
use crate::tui::workbench::update::messages;
use crate::tui::workbench::worker::WorkerMessage;

impl Bench {
    fn line_of(&self, text: &str) -> u32 {
        1 + self
            .read("agent.tsx")
            .lines()
            .position(|line| line.contains(text))
            .unwrap() as u32
    }

    fn copied(&self) -> &str {
        let Some(Effect::Copy(text)) = &self.effect else {
            panic!("{:?}", self.effect)
        };
        text
    }
}

#[test]
fn the_source_follows_the_view_and_the_editor_opens_there() {
    let mut bench = Bench::new();
    let (asked, offered) = (
        bench.line_of("Ask which day"),
        bench.line_of("usual vet's times"),
    );
    bench
        .press("v↓")
        .shows(&format!("{asked}▌"))
        .lacks(&format!("{offered}▌"))
        .press("e");
    assert_eq!(
        bench.effect,
        Some(Effect::Edit(bench.agent.join("agent.tsx"), Some(asked)))
    );
    bench
        .press("⏎")
        .press(&"↓".repeat((offered - asked) as usize))
        .press("⏎");
    bench
        .shows(&format!("Step 2 renders line {offered}"))
        .shows(&format!("{offered}▌"));
}

#[test]
fn coverage_marks_the_lines_that_no_call_renders() {
    let mut bench = Bench::after(|agent| {
        std::fs::remove_file(agent.join("calls/swallowed-chocolate.json")).unwrap()
    });
    let (missed, reached) = (
        bench.line_of("come straight in"),
        bench.line_of("The visit is cancelled"),
    );
    bench
        .press("C")
        .press(&"↓".repeat(40))
        .wait_until(|bench| bench.screen().contains("12/13 lines"));
    bench
        .shows(&format!("○ {missed}"))
        .shows(&format!("✓ {reached}"));
}

#[test]
fn enter_on_a_problem_goes_to_its_step_and_line() {
    let mut bench = Bench::after(|agent| {
        replace(
            &agent.join("agent.tsx"),
            "{held!.vet} is held",
            "{`${held!.vt}`} is held",
        )
    });
    let line = bench.line_of("held!.vt");
    bench
        .press("!")
        .shows("bad-text step 11")
        .press("⏎")
        .shows(&format!("!▸{line}"));
    assert_eq!(bench.state().cursor, 11);
}

#[test]
fn search_finds_text_deep_in_a_block_and_in_later_steps() {
    let mut bench = Bench::new();
    bench
        .lacks("antifreeze")
        .press("/ANTIFREEZE⏎")
        .shows("antifreeze")
        .shows("Match 1 of 1: step 0, in knowledge");
    bench
        .press("/about to drive⏎")
        .shows("Match 1 of 1: step 7")
        .press("/unicorn⏎")
        .shows("Nothing in this call");
}

#[test]
fn a_block_the_page_and_the_request_can_be_copied() {
    let mut bench = Bench::new();
    assert!(
        bench
            .press("y")
            .copied()
            .ends_with("Ask which day suits them.")
    );
    assert!(
        bench
            .press("Y")
            .copied()
            .starts_with("── identity (static) ──")
    );
    assert!(bench.press("→→by").copied().contains("\"cache_control\""));
}

#[test]
fn the_model_and_the_layout_change_the_bill_and_not_what_is_resent() {
    let mut bench = Bench::new();
    bench
        .press("→→→→→")
        .lacks("miss:")
        .press("Lone-prompt⏎")
        .shows("miss: the view changed");
    bench
        .press("Mgpt-5.4⏎")
        .shows("gpt-5.4, prices of")
        .lacks("≈");
    assert_eq!(bench.screen().matches("RESENT").count(), 2);
}

#[test]
fn the_mouse_chooses_a_step_and_scrolls_a_block() {
    let mut bench = Bench::new();
    let screen = bench.screen();
    let step = screen.lines().position(|row| row.contains(" 5 tool"));
    let click = MouseEventKind::Down(MouseButton::Left);
    bench.send(&mouse(click, 10, step.unwrap() as u16));
    assert_eq!(bench.state().cursor, 5);
    let page = bench
        .screen()
        .lines()
        .position(|row| row.contains("# Alder Lane"))
        .unwrap() as u16;
    bench
        .send(&mouse(MouseEventKind::ScrollDown, 80, page))
        .lacks("# Alder Lane");
    bench
        .send(&mouse(MouseEventKind::Down(MouseButton::Left), 80, page))
        .press("z")
        .shows("## The vets")
        .lacks("Dynamic");
}

#[test]
fn a_small_screen_shows_the_log_on_a_key() {
    let mut bench = Bench::new();
    bench.size = (80, 24);
    bench
        .press("oswallowed⏎G")
        .lacks("attention")
        .press("l")
        .shows("attention")
        .press("l")
        .shows("Dynamic");
}

#[test]
fn a_watch_that_cannot_start_says_that_it_polls() {
    let mut bench = Bench::new();
    bench.press("cKeep me\r");
    messages::take(
        bench.state(),
        vec![WorkerMessage::Watching(Err("too many watches".to_owned()))],
    );
    bench
        .shows("cannot report saves: too many watches")
        .shows("--poll")
        .shows("Keep me");
}

#[test]
fn coverage_follows_a_call_file_that_is_added() {
    let mut bench = Bench::after(|agent| {
        std::fs::rename(
            agent.join("calls/swallowed-chocolate.json"),
            agent.join("spare"),
        )
        .unwrap()
    });
    bench
        .press("C")
        .wait_until(|bench| bench.screen().contains("12/13 lines"));
    std::fs::rename(
        bench.agent.join("spare"),
        bench.agent.join("calls/added.json"),
    )
    .unwrap();
    bench.wait_until(|bench| bench.screen().contains("13/13 lines"));
}

#[test]
fn the_editor_opens_the_knowledge_page_that_is_in_use() {
    let mut bench = Bench::after(|agent| {
        std::fs::remove_file(agent.join("knowledge.md")).unwrap();
        std::fs::create_dir(agent.join("pages")).unwrap();
        std::fs::write(agent.join("pages/clinic.md"), "Open at nine.").unwrap();
        replace(
            &agent.join("agent.tsx"),
            "override render",
            "knowledge = './pages/clinic.md';\noverride render",
        );
    });
    bench.shows("Open at nine.").press("⇥⇥⇥e");
    assert_eq!(
        bench.effect,
        Some(Effect::Edit(bench.agent.join("pages/clinic.md"), None))
    );
}

#[test]
fn the_picker_finds_an_imported_call_by_what_was_said_in_it() {
    let mut bench = Bench::after(|agent| {
        for (name, said) in [
            ("a1", "My cat is sneezing."),
            ("b2", "Well, you see, it is about my TORTOISE again."),
        ] {
            let call = serde_json::json!({"imported": true, "steps": [{"caller": said}]});
            let file = agent.join(format!("calls/imported/{name}.json"));
            crate::files::save::save(&file, &call.to_string()).unwrap();
        }
    });
    bench.press("otortoise");
    bench.wait_until(|bench| bench.state().listing.is_none());
    bench.shows("…is about my TORTOISE again.").lacks("a1");
    bench.press("⏎").shows("b2").shows("Well, you see");
}
