use insta::assert_snapshot;
use ratatui::style::Modifier;

use super::{Bench, replace};
use crate::script::BlockName;
use crate::tui::testing::buffer_of;

#[test]
fn each_screen_is_as_it_was() {
    let mut bench = Bench::new();
    assert_snapshot!("a_channel_switch", bench.press("→→→→→→→→").screen());
    assert_snapshot!("source", bench.press("←←←v↓").screen());
    bench.size = (80, 24);
    assert_snapshot!("every_channel", bench.press("vH").screen());
    assert_snapshot!("a_tool_opens", bench.press("⎋").screen());
    assert_snapshot!("presenter", bench.press("p").screen());
    assert_snapshot!("a_refused_form", bench.press("pt⏎Someday⏎").screen());
}

#[test]
fn resent_marks_exactly_the_resent_blocks_and_every_header_is_in_sight() {
    let mut bench = Bench::after(|agent| {
        std::fs::write(agent.join("knowledge.md"), "A long page.\n".repeat(9000)).unwrap()
    });
    for step in 0..=16 {
        let resent = bench.state().scene().unwrap().timeline.frames[step]
            .resent
            .clone();
        for size in [(80, 24), (100, 30), (200, 50), (60, 30)] {
            bench.size = size;
            let screen = bench.screen();
            assert_eq!(screen.matches("RESENT").count(), resent.len(), "{screen}");
            for name in BlockName::ALL {
                let mut cells = screen.split(['│', '┃', '▾', '▴', '\n']);
                let header =
                    cells.find(|cell| cell.starts_with(&format!(" {name} ")) && cell.contains('≈'));
                assert_eq!(
                    header.map(|header| header.contains("RESENT")),
                    Some(resent.contains(&name)),
                    "{screen}"
                );
            }
        }
        bench.press("→");
    }
}

#[test]
fn a_steps_words_and_a_saves_words_are_marked_apart_without_colour() {
    let mut bench = Bench::new();
    bench.press("G←←").save(
        "agent.tsx",
        ["then close the call", "then end the call"],
        "changed by your last save",
    );
    let buffer = buffer_of(&mut bench.shell, bench.size);
    let marked = |modifier| {
        let cells = buffer
            .content
            .iter()
            .filter(|cell| cell.modifier.contains(modifier));
        cells.map(|cell| cell.symbol()).collect::<String>()
    };
    assert_eq!(marked(Modifier::UNDERLINED), "end");
    assert!(
        marked(Modifier::REVERSED).contains("Tuesday"),
        "{}",
        marked(Modifier::REVERSED)
    );
    bench
        .shows("+~The visit is booked")
        .press("⎋")
        .lacks("changed by your last save");
}

#[test]
fn a_broken_save_keeps_the_last_prompt_marked_stale() {
    let mut bench = Bench::new();
    for (broken, cause) in [
        ("outcome } = = this;", "syntax error"),
        ("outcome } = this; held!.day;", "TypeError"),
    ] {
        bench.save("agent.tsx", ["outcome } = this;", broken], cause);
        bench
            .shows("agent.tsx:")
            .shows(broken)
            .shows("stale")
            .shows("Ask which day suits them.");
        replace(&bench.agent.join("agent.tsx"), broken, "outcome } = this;");
        bench.wait_until(|bench| !bench.screen().contains("stale"));
        bench.lacks("✗").shows("Ask which day suits them.");
    }
}

#[test]
fn users_text_is_shown_and_never_obeyed() {
    let mut bench = Bench::new();
    bench
        .press("c")
        .send(&crossterm::event::Event::Paste(
            "予約\t👩‍⚕️\x1b[2Jq\u{2028}.".to_owned(),
        ))
        .press("⏎");
    bench
        .shows("予約    👩‍⚕️␛[2Jq")
        .lacks("\u{2028}")
        .shows("q\\u{2028}");
}

#[test]
fn an_agent_with_no_call_and_no_page_says_what_to_do() {
    let mut bench = Bench::after(|agent| {
        std::fs::remove_dir_all(agent.join("calls")).unwrap();
        std::fs::remove_file(agent.join("knowledge.md")).unwrap();
        replace(
            &agent.join("agent.tsx"),
            "Greet the caller",
            "Welcome the caller",
        );
    });
    bench
        .shows("new call")
        .shows("Press c")
        .shows("Put the page in knowledge.md")
        .shows("Welcome the caller");
    bench
        .press("Mclaude-haiku-4-5⏎")
        .shows("of 4,096")
        .shows("under the minimum");
}
