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
        let mut resent = bench.state().scene().unwrap().timeline.frames[step]
            .resent
            .clone();
        // The opening sends every block, and changes none.
        resent.retain(|_| step > 0);
        for size in [(80, 24), (100, 30), (110, 30), (200, 50), (60, 30)] {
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
fn the_rows_add_up_to_the_bill_at_every_step_and_in_every_layout() {
    let figures = |text: &str| -> u64 {
        let figure = |rest: &str| rest.split(' ').next()?.replace(',', "").parse::<u64>().ok();
        text.split('≈').skip(1).filter_map(figure).sum()
    };
    let mut bench = Bench::new();
    for layout in ["regions", "one-prompt"] {
        bench.press(&format!("L{layout}⏎g"));
        for _ in 0..=16 {
            for size in [(80, 24), (120, 36)] {
                bench.size = size;
                let screen = bench.screen();
                let cells = screen.split(['│', '┃', '▾', '▴', '\n']);
                let priced =
                    cells.filter(|cell| cell.contains('≈') && cell.contains(['█', '▒', '░']));
                let (bill, rows): (Vec<_>, Vec<_>) =
                    priced.partition(|cell| cell.contains("▒ written ≈"));
                assert_eq!(figures(&rows.concat()), figures(bill[0]), "{screen}");
            }
            bench.press("→");
        }
    }
}

#[test]
fn a_reply_shows_the_request_that_produced_it_and_marks_nothing() {
    let mut bench = Bench::new();
    bench.press("→→→→→").shows("request 3").shows("5 turns");
    bench.press("→").shows("request 3").shows("5 turns");
    bench.lacks("RESENT").lacks("kept").lacks("billed again");
    bench.press("b").shows("Request body · request 3");
}

#[test]
fn an_enum_is_chosen_by_the_arrows_or_by_its_first_letters() {
    let mut bench = Bench::new();
    bench.press("→→→→t⏎→→").shows("[Tuesday]");
    bench
        .press("←")
        .shows("[Monday]")
        .press("th")
        .shows("[Thursday]");
    bench.press("⏎").shows("freeSlots(day: Thursday)");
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
