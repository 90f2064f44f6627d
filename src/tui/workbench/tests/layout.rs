//! What owns the screen at each size, and what gives way.

use super::{Bench, replace};

const SIZES: [(u16, u16); 3] = [(80, 24), (120, 35), (200, 50)];

#[test]
fn the_conversation_and_both_regions_are_in_sight_at_every_size() {
    let mut bench = Bench::new();
    bench.press("→→→→→");
    for size in SIZES {
        bench.size = size;
        bench
            .shows("Static")
            .shows("Dynamic")
            .shows("## Free on Tuesday");
        bench
            .shows("Tuesday, if you can.")
            .shows("↳ 3 items: Tuesday")
            .lacks("{\"items\"");
        let screen = bench.screen();
        let footer = screen.lines().last().unwrap();
        assert!(
            footer.split("  ").filter(|hint| !hint.is_empty()).count() <= 8,
            "{footer}"
        );
    }
}

#[test]
fn the_regions_stand_side_by_side_from_110_columns() {
    let mut bench = Bench::new();
    for (width, is_side_by_side) in [(109, false), (110, true)] {
        bench.size = (width, 30);
        let screen = bench.screen();
        let has_both = |row: &str| row.contains("Static") && row.contains("Dynamic");
        assert_eq!(screen.lines().any(has_both), is_side_by_side, "{screen}");
    }
}

#[test]
fn while_talking_on_a_small_screen_the_static_region_gives_way_to_the_view() {
    let mut bench = Bench::after(|agent| {
        let more = "<p>A line.</p>".repeat(5) + "<p>Offer two times";
        replace(
            &agent.join("agent.tsx"),
            "<p>Offer two times",
            &format!("<>{more}"),
        );
        replace(
            &agent.join("agent.tsx"),
            "then wait.</p>",
            "then wait.</p></>",
        );
    });
    bench.size = (80, 24);
    bench
        .press("→→→→→→")
        .shows(" knowledge ")
        .lacks("all parts");
    bench.press("i").shows("all parts").lacks(" knowledge ");
}

#[test]
fn the_source_opens_on_the_lines_that_the_step_rendered() {
    let mut bench = Bench::new();
    bench.size = (160, 48);
    bench
        .press("→→→→→v")
        .shows("<p>Offer two times")
        .lacks("cancelVisit(");
}

#[test]
fn a_warning_takes_one_row_until_it_is_asked_for_and_leaves_the_tick() {
    let mut bench = Bench::after(|agent| {
        replace(
            &agent.join("agent.tsx"),
            "{held!.vet} is held",
            "{`${held!.vt}`} is held",
        )
    });
    bench.size = (80, 24);
    let rows_of_panes = |bench: &mut Bench| {
        bench
            .screen()
            .lines()
            .filter(|row| row.starts_with('│'))
            .count()
    };
    let without = rows_of_panes(bench.press(&"→".repeat(10)));
    assert_eq!(
        rows_of_panes(bench.press("→").shows("! bad-text")),
        without - 1
    );
    bench.shows("! ✓ ↻").lacks("agent.tsx:");
    bench.press("!").shows("agent.tsx:").shows("held!.vt");
}

#[test]
fn the_state_is_a_tab_away_on_a_small_screen() {
    let mut bench = Bench::new();
    bench.size = (80, 24);
    bench.lacks("hasVisit").press("⇥").shows("hasVisit");
}

#[test]
fn the_history_shows_what_the_model_reads_once_it_has_the_focus() {
    let mut bench = Bench::new();
    bench
        .press("→→→→→")
        .lacks("{\"items\"")
        .press("⇥⇥⇥⇥⇥")
        .shows("result {\"items\":[{\"day\":\"Tuesday\"");
}

#[test]
fn a_colon_finds_an_action_by_any_of_its_words() {
    let mut bench = Bench::new();
    bench
        .press(":body⏎")
        .shows("Request body")
        .press(":every channel⏎")
        .shows("WhatsApp");
    bench
        .press(":turn caller⏎Hi⏎")
        .shows("1/17")
        .press(":undo⏎")
        .shows("0/16");
    bench
        .press(":unicorn")
        .shows("Nothing matches")
        .press("⎋:quit⏎");
    assert_eq!(bench.effect, Some(crate::tui::shell::Effect::Quit));
}

#[test]
fn a_saved_component_is_shown_with_its_change_marked() {
    let mut bench = Bench::after(|agent| {
        let component = "export const Sign = () => (\n  <p>Keep it short.</p>\n);\n";
        std::fs::write(agent.join("sign.tsx"), component).unwrap();
        replace(
            &agent.join("agent.tsx"),
            "import ",
            "import { Sign } from './sign';\nimport ",
        );
        replace(&agent.join("agent.tsx"), "<>", "<><Sign />");
    });
    bench.press("v↓↓").shows("╭ agent.tsx");
    bench.save(
        "sign.tsx",
        ["short", "sweet"],
        "sign.tsx · ~ changed by your last save",
    );
    bench.shows("~▸2▌").shows("<p>Keep it sweet.</p>");
}

#[test]
fn the_pickers_show_this_calls_cost_beside_each_choice() {
    let mut bench = Bench::new();
    let row_of = |bench: &mut Bench, name: &str| {
        bench.wait_until(|bench| bench.state().costing.is_none());
        let screen = bench.screen();
        screen
            .lines()
            .find(|row| row.contains(&format!("▸ {name}")))
            .unwrap()
            .to_owned()
    };
    let offered = row_of(bench.press("Lone-prompt"), "one-prompt");
    let ledger = bench.press("⏎").state().ledger().unwrap().clone();
    assert!(ledger.totals.cost_all > ledger.totals.cost);
    assert!(
        offered.contains(&ledger.model.cost(ledger.totals.cost_all)),
        "{offered}"
    );
    let unpriced = row_of(bench.press("Mvllm"), "vllm");
    assert!(
        unpriced.contains("no price") && !unpriced.contains("$0"),
        "{unpriced}"
    );
}
