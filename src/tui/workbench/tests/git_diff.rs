//! `D`: the cursor's step against the last commit.

use super::{Bench, git};

fn wait_for(bench: &mut Bench, text: &str) {
    bench.wait_until(|bench| bench.screen().contains(text));
}

#[test]
fn a_saved_change_shows_against_the_last_commit() {
    let mut bench = Bench::after(git::commit_all);
    wait_for(bench.press("D"), "no change to the prompt");
    bench.save(
        "agent.tsx",
        ["two times at most", "three times at most"],
        "1 change",
    );
    bench
        .shows("Nothing new differs at this step.")
        .shows("in this call steps 5-7");
    bench
        .press("→→→→→")
        .shows("Step 5 against HEAD")
        .shows("- Offer two times")
        .shows("+ Offer three times");
}

#[test]
fn with_no_repository_it_says_so() {
    wait_for(Bench::new().press("D"), "no git repository");
}

#[test]
fn an_edit_that_the_call_does_not_render_shows_as_its_source() {
    let mut bench = Bench::after(git::commit_all);
    wait_for(bench.press("D"), "no change to the prompt");
    bench.save(
        "agent.tsx",
        ["side door", "back door"],
        "1 edit that no call shows",
    );
    bench.shows("back");
}
