use super::Tour;
use crate::host::{HostOptions, on_a_deep_stack};
use crate::tui::shell::{Screen, Shell};
use crate::tui::testing::{key, random_event, text_of};

fn tour() -> Shell<Tour> {
    Shell::new(on_a_deep_stack(|| Tour::new(&HostOptions::default(), false)).unwrap())
}

#[test]
fn each_slide_shows_what_its_caption_says() {
    let mut tour = tour();
    assert!(
        tour.screen
            .chapters
            .iter()
            .all(|chapter| !chapter.scene.review.has_errors())
    );
    let verdicts = [
        "the provider would bill",
        "miss: nothing was cached yet",
        "hit:",
        "hit:",
        "holdSlot opened · same text",
        "miss: the channel note changed",
        "miss: 7 min passed",
        "hit:",
        "miss: the history changed",
        "the minimum is 4,096",
        "per 1,000 calls",
    ];
    assert_eq!(tour.screen.stops.len(), verdicts.len());
    for verdict in verdicts {
        let screen = text_of(&mut tour, (80, 24));
        let last_word = tour
            .screen
            .slide()
            .caption
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap();
        assert!(screen.contains(verdict), "{verdict}:\n{screen}");
        assert!(
            screen.lines().take(4).any(|row| row.ends_with(last_word)),
            "the caption is cut:\n{screen}"
        );
        tour.input(&key('→'));
    }
    insta::assert_snapshot!("the_race_is_over", text_of(&mut tour, (80, 24)));
}

#[test]
fn it_wakes_only_to_race_or_to_play_by_itself() {
    let mut tour = tour();
    assert_eq!(tour.screen.due(), None);
    tour.input(&key('A'));
    tour.screen.shown_since -= std::time::Duration::from_secs(60);
    tour.screen.catch_up();
    assert_eq!(tour.screen.cursor, 1);
    tour.input(&key('G'));
    assert!(tour.screen.due().is_some());
    tour.input(&key('→'));
    assert_eq!(tour.screen.due(), None);
}

#[test]
fn random_keys_and_sizes_never_panic() {
    let (mut tour, mut random, mut size) = (tour(), fastrand::Rng::with_seed(3), (80, 24));
    for _ in 0..400 {
        tour.input(&random_event(&mut random, &mut size));
        assert!(text_of(&mut tour, size).lines().count() <= usize::from(size.1));
    }
}
