use super::Bench;
use crate::files::call_file::CallFile;
use crate::tui::testing::{assert_fits, key, random_event};

#[test]
fn random_keys_pastes_and_sizes_never_panic_or_spoil_the_call() {
    for seed in 0..4 {
        let (mut bench, mut random) = (Bench::new(), fastrand::Rng::with_seed(seed));
        for _ in 0..300 {
            let event = random_event(&mut random, &mut bench.size);
            // In a file's name, a slash would save outside the test's folder.
            if event != key('/') || bench.state().dialog.is_none() {
                let screen = bench.send(&event).lacks("cutline itself failed").screen();
                assert_fits(&screen, bench.size);
                // ratatui drops an escape that reaches it, which would join the two ends of this paste.
                assert!(!screen.contains("<[2J"), "{screen}");
            }
        }
        let script = &bench.state().call.script;
        let reread = CallFile::parse("call.json".as_ref(), script.to_json()).unwrap();
        assert_eq!(reread.cases[0], **script, "seed {seed}");
    }
}

#[test]
fn every_screen_draws_at_every_small_size() {
    let mut bench = Bench::new();
    for keys in [
        "→→→→→",
        "v",
        "H",
        "b",
        "p",
        "⎋$",
        "⎋t",
        "⏎",
        "⎋?",
        "⎋S",
        "⎋:",
        "⎋!",
        "⎋i",
        "⎋⎋⇥⇥z",
    ] {
        bench.press(keys);
        for size in [0, 1, 29, 30, 31, 56, 80]
            .into_iter()
            .flat_map(|width| (0..14).map(move |height| (width, height)))
        {
            bench.size = size;
            assert_fits(&bench.screen(), size);
        }
    }
}
