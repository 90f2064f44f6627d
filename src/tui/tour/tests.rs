use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{LAP, Tour, TourSetup, TourStop};
use crate::agent::call::PlayOptions;
use crate::agent::host::{HostOptions, on_a_deep_stack};
use crate::base::Cancel;
use crate::billing::{Catalog, Overrides, Volume};
use crate::files::agent::AgentFile;
use crate::files::call_file::CallFile;
use crate::simulate::Simulator;
use crate::timeline::Layout;
use crate::tui::shell::{Screen, Shell};
use crate::tui::testing::{assert_fits, key, random_event, text_of, whole_help};

const SIZES: [(u16, u16); 3] = [(80, 24), (120, 35), (200, 50)];

fn tour_of(
    agent: &str,
    call: &str,
    overrides: Overrides,
    small_model: Option<&str>,
) -> Shell<Tour> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (setup, mut counter) = on_a_deep_stack(|| {
        let agent = AgentFile::at(&root.join("sample-agents").join(agent)).unwrap();
        let mut simulator = Simulator::new(agent, HostOptions::default());
        let script = Arc::new(CallFile::case(&root.join(call), 0).unwrap());
        let options = PlayOptions {
            run_code: true,
            ..PlayOptions::default()
        };
        let played = simulator
            .simulate(script, &options, Some(&overrides), &Cancel::default())
            .unwrap();
        assert!(!played.review.has_errors());
        let catalog = Catalog::new(&played.timeline.config).unwrap();
        let setup = TourSetup {
            timeline: played.timeline,
            ledger: played.ledger.unwrap(),
            review: played.review,
            volume: Volume {
                calls_a_month: 10_000,
                hours_a_day: 24.0,
            },
            traffic: Vec::new(),
            model_for_too_short: small_model.map(|name| catalog.find(name).unwrap()),
        };
        (setup, simulator.counter)
    });
    Shell::new(Tour::new(&setup, &mut counter, false))
}

fn tour() -> Shell<Tour> {
    tour_of(
        "vet-clinic",
        "assets/tour/tour.json",
        Overrides::default(),
        Some("claude-haiku-4-5"),
    )
}

/// Calls `look` on each slide, once any race on it is over.
fn visit(tour: &mut Shell<Tour>, mut look: impl FnMut(&mut Shell<Tour>)) {
    for _ in 0..tour.screen.stops.len() {
        if tour.screen.laps_left() > 0 {
            tour.input(&key('→'));
        }
        look(tour);
        tour.input(&key('→'));
    }
}

fn titles(mut tour: Shell<Tour>) -> Vec<&'static str> {
    let mut titles = Vec::new();
    visit(&mut tour, |tour| {
        titles.push(tour.screen.title_and_caption().0)
    });
    titles
}

#[test]
fn each_slide_shows_its_point_and_its_whole_caption_at_every_size() {
    let mut points = [
        &["You are the front desk", "the cut"][..],
        &["miss: nothing was cached yet", "125% of the full price"],
        &["hit:", "The app resends no block"],
        &["hit:", "+ Offer their usual vet's times first."],
        &["hit:", "tools: holdSlot opened"],
        &[
            "miss: the channel note changed",
            "- Everything you write is read aloud.",
            "+ You are writing on WhatsApp.",
            "tables.",
        ],
        &["miss: 7 min passed", "the cache lasts"],
        &[
            "before",
            "after",
            "Each later request is ≈",
            "so ≈181 tokens",
        ],
        &["this whole prompt", "the minimum  ", "█ 4,096"],
        &["one-prompt costs"],
        &["10,000 calls a month", "no cache"],
    ]
    .into_iter();
    visit(&mut tour(), |tour| {
        let (title, caption) = tour.screen.title_and_caption();
        let expected = points.next().unwrap();
        for size in SIZES {
            let screen = text_of(tour, size);
            for point in expected {
                assert!(screen.contains(point), "{point}:\n{screen}");
            }
            let heading: Vec<_> = screen.lines().skip(1).take(3).map(str::trim).collect();
            assert_eq!(heading.join(" ").trim(), caption, "{title} at {size:?}");
        }
    });
    assert_eq!(points.next(), None);
}

#[test]
fn the_steps_never_go_back_and_the_panes_never_move() {
    let mut last_step = 0;
    let mut corners_at_first = None;
    visit(&mut tour(), |tour| {
        let TourStop::Lesson(lesson, _) = &tour.screen.stops[tour.screen.cursor] else {
            return;
        };
        assert!(lesson.step >= last_step);
        last_step = lesson.step;
        let corners = SIZES.map(|size| {
            let screen = text_of(tour, size);
            assert!(screen.contains(&format!("▸{last_step:2} ")), "{screen}");
            let cells = screen
                .lines()
                .map(|row| row.chars().position(|cell| cell == '╭'));
            cells.collect::<Vec<_>>()
        });
        assert_eq!(corners_at_first.get_or_insert(corners.clone()), &corners);
    });
}

#[test]
fn no_slide_has_more_than_two_blank_rows_together() {
    visit(&mut tour(), |tour| {
        for size in SIZES {
            let screen = text_of(tour, size);
            let is_blank = |row: &&str| row.chars().all(|cell| " │".contains(cell));
            let rows: Vec<_> = screen.lines().collect();
            assert!(
                !rows.windows(3).any(|rows| rows.iter().all(is_blank)),
                "{screen}"
            );
        }
    });
}

#[test]
fn a_conversation_that_nearly_fills_its_side_leaves_no_blank_rows() {
    let mut tour = tour();
    for height in 44..56 {
        let screen = text_of(&mut tour, (200, height));
        let is_blank = |row: &&str| row.starts_with(&format!("│{:40}", ""));
        let rows: Vec<_> = screen.lines().collect();
        let below_the_last_step = rows.iter().skip_while(|row| !row.contains("27 hangup"));
        let blank = below_the_last_step.skip(1).copied().take_while(is_blank);
        assert!(blank.count() <= 2, "{screen}");
    }
}

#[test]
fn the_help_speaks_of_slides() {
    let mut tour = tour();
    tour.input(&key('G'));
    let help = whole_help(&mut tour);
    assert!(
        help.contains("Enter   next slide") && !help.contains("step"),
        "{help}"
    );
}

#[test]
fn the_slides_look_as_they_did() {
    visit(&mut tour(), |tour| {
        match tour.screen.title_and_caption().0 {
            "A channel switch" => {
                insta::assert_snapshot!("a_channel_switch", text_of(tour, (80, 24)))
            }
            "A collapse" => insta::assert_snapshot!("a_collapse", text_of(tour, (120, 35))),
            "A month of such calls" => insta::assert_snapshot!("a_month", text_of(tour, (80, 24))),
            _ => {}
        }
    });
}

#[test]
fn a_slide_that_the_call_cannot_show_is_left_out() {
    let call = "sample-agents/vet-clinic/calls/ten-turns.json";
    let shown = titles(tour_of("vet-clinic", call, Overrides::default(), None));
    for absent in ["A channel switch", "A long pause", "Too short to cache"] {
        assert!(!shown.contains(&absent), "{shown:?}");
    }
    assert!(shown.contains(&"A collapse"), "{shown:?}");
    assert_eq!(shown.last(), Some(&"A month of such calls"));
}

#[test]
fn the_captions_follow_the_model_and_the_layout() {
    let captions = |model: &str, layout| {
        let overrides = Overrides {
            model: Some(model.to_owned()),
            layout: Some(layout),
            ..Overrides::default()
        };
        let mut all = String::new();
        visit(
            &mut tour_of("vet-clinic", "assets/tour/tour.json", overrides, None),
            |tour| {
                all += &text_of(tour, (120, 35));
                all += &tour.screen.title_and_caption().1;
            },
        );
        all
    };
    let one_prompt = captions("claude-sonnet-5-5", Layout::OnePrompt);
    assert!(
        one_prompt.contains("a change comes ahead of cached text")
            && !one_prompt.contains("the cache holds")
    );
    let unpriced = captions("vllm", Layout::Regions);
    assert!(unpriced.contains("has no price") && !unpriced.contains('$'));
    assert!(!unpriced.contains("costs more than the full price"));
}

#[test]
fn it_takes_three_minutes_by_itself() {
    let mut tour = tour();
    tour.input(&key('A'));
    let mut length = Duration::ZERO;
    while let Some(due) = tour.screen.due() {
        let wait = due - tour.screen.shown_since;
        length += wait;
        tour.screen.shown_since -= wait + LAP;
        tour.screen.catch_up();
    }
    assert_eq!(tour.screen.cursor + 1, tour.screen.stops.len());
    assert!((150..200).contains(&length.as_secs()), "{length:?}");
}

#[test]
fn it_wakes_only_to_race_or_to_play_by_itself() {
    let mut tour = tour();
    assert_eq!(tour.screen.due(), None);
    tour.input(&key('G'));
    assert_eq!(tour.screen.due(), None);
    tour.input(&key('←'));
    assert!(tour.screen.due().is_some());
    tour.input(&key('→'));
    assert_eq!(tour.screen.due(), None);
}

#[test]
fn random_keys_and_sizes_never_panic() {
    let (mut tour, mut random, mut size) = (tour(), fastrand::Rng::with_seed(3), (80, 24));
    for _ in 0..400 {
        tour.input(&random_event(&mut random, &mut size));
        assert_fits(&text_of(&mut tour, size), size);
    }
}

#[test]
fn every_slide_can_be_drawn_at_odd_sizes() {
    let mut tour = tour();
    for size in [(30, 10), (31, 11), (110, 27), (250, 12), (32, 90)] {
        tour.input(&key('g'));
        visit(&mut tour, |tour| {
            assert!(text_of(tour, size).contains(" of 11"))
        });
    }
}
