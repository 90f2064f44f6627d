//! What is in sight on a phone and on a laptop, both 800 pixels high.

use serde_json::{Value, json};

use super::browser::position;
use super::chromium::Tab;
use super::{a_live_order, bakery, report, sample_report};
use crate::support::Project;

const PHONE: u32 = 390;
const LAPTOP: u32 = 1280;

fn a_moved_visit(fragment: &str, width: u32) -> (Project, Tab) {
    let (project, _) = sample_report("vet-clinic", "a-moved-visit");
    let tab = Tab::open(&project.path("page.html"), fragment, width);
    (project, tab)
}

/// Whether all of the element can be seen: nothing covers it, and nothing cuts it off.
fn is_in_sight(tab: &mut Tab, selector: &str) -> bool {
    let script = format!(
        "{{ const target = document.querySelector({selector:?});
            const {{ left, right, top, bottom }} = target.getBoundingClientRect();
            const middle = [(left + right) / 2, (top + bottom) / 2];
            [[middle[0], top + 2], [middle[0], bottom - 2], [left + 2, middle[1]], [right - 2, middle[1]]]
                .every(([x, y]) => target.contains(document.elementFromPoint(x, y))) }}"
    );
    tab.eval(&script) == true
}

fn assert_shows(tab: &mut Tab, step: usize) {
    assert_eq!(position(tab), step);
    assert_eq!(tab.eval("location.hash"), format!("#step-{step}"));
    for selector in ["#steps [aria-current]", "#summary"] {
        assert!(is_in_sight(tab, selector), "{selector} at step {step}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_step_is_in_sight_and_agrees_with_the_address() {
    for width in [PHONE, LAPTOP] {
        let (_project, mut tab) = a_moved_visit("#step-8", width);
        assert_shows(&mut tab, 8);

        tab.click("#chart [href='#step-14']");
        assert_shows(&mut tab, 14);

        tab.eval("history.back()");
        tab.wait_until("position.textContent.startsWith('Step 8')");
        assert_shows(&mut tab, 8);

        tab.eval("location.hash = '#step-99'");
        tab.wait_until("position.textContent.startsWith('Step 16')");
        assert_shows(&mut tab, 16);
        tab.assert_quiet();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn every_step_stands_whole_beside_its_cost() {
    let (project, _) = sample_report("vet-clinic", "ten-turns");
    for width in [PHONE, LAPTOP] {
        let mut tab = Tab::open(&project.path("page.html"), "#step-1", width);
        let requests = tab.eval("JSON.parse(data.textContent).totals.requests");
        assert_eq!(json!(tab.texts("#steps .cost strong").len()), requests);
        assert_eq!(json!(tab.texts("#chart a").len()), requests);
        let cut = tab.eval(
            "[...document.querySelectorAll('#chart a, .words, .cost, .cost *, .figures dd, figcaption, .layouts *, #parts *')]
                .filter((one) => one.getBoundingClientRect().right > innerWidth
                    || (!one.matches('#chart a') && one.clientWidth > 0 && one.scrollWidth > one.clientWidth + 1))
                .map((one) => one.outerHTML)",
        );
        assert_eq!(cut, json!([]), "at {width}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_tallest_bar_is_the_dearest_request_and_is_marked() {
    for width in [PHONE, LAPTOP] {
        let (_project, mut tab) = a_moved_visit("", width);
        let tallest = tab.eval(
            "[...document.querySelectorAll('#chart .bar')].sort((a, b) => b.offsetHeight - a.offsetHeight)[0]
                .closest('.dearest').hash",
        );
        assert_eq!(tallest, "#step-8");
        tab.click("#dearest a");
        assert_shows(&mut tab, 8);
        assert_eq!(tab.texts("#steps [aria-current] .dearest"), ["dearest"]);
        assert!(tab.texts("#remarks")[0].contains("costs more than it would with no cache"));
        assert!(is_in_sight(&mut tab, "#part-definitions small"));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_laptop_has_one_steady_screen() {
    let (_project, mut tab) = a_moved_visit("#step-0", LAPTOP);
    let boxes = "['steps', 'next', 'remarks', 'parts', 'static', 'dynamic']
        .map((id) => document.getElementById(id).getBoundingClientRect().toJSON())";
    let at_first = tab.eval(boxes);
    for step in 0..=16 {
        assert_shows(&mut tab, step);
        assert_eq!(tab.eval(boxes), at_first, "step {step}");
        for selector in ["#next", "#part-view .resent", "#dynamic"] {
            assert!(is_in_sight(&mut tab, selector), "{selector} at step {step}");
        }
        tab.press("ArrowRight");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_change_that_does_not_fit_is_announced_and_end_scrolls_its_pane() {
    let order: Value = (0..40)
        .map(|number| json!(format!("loaf {number}")))
        .collect();
    let project = bakery(json!([{"set": {"order": order}}, {"caller": "That's all."}]));
    report(&project, &[]);
    for width in [PHONE, LAPTOP] {
        let mut tab = Tab::open(&project.path("page.html"), "#step-1", width);
        assert!(tab.texts("#view .cue:not([hidden])")[0].ends_with("more changes"));

        tab.click("#view .text");
        tab.press("End");
        tab.wait_until("document.querySelector('#view .cue').hidden");
        assert_eq!(position(&mut tab), 1);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_covers_what_has_the_focus() {
    for width in [PHONE, LAPTOP] {
        let (_project, mut tab) = a_moved_visit("#step-8", width);
        for _ in 0..14 {
            tab.press("Tab");
            let is_covered = tab.eval(
                "{ const focused = document.activeElement;
                   const { left, right, top } = focused.getBoundingClientRect();
                   top >= 0 && !focused.contains(document.elementFromPoint((left + right) / 2, top + 2)) }",
            );
            assert_eq!(
                is_covered,
                false,
                "{}",
                tab.eval("document.activeElement.outerHTML")
            );
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_live_step_shows_its_bill_and_a_reply_of_two_steps_is_one() {
    let project = bakery(a_live_order());
    report(&project, &[]);
    for width in [PHONE, LAPTOP] {
        let mut tab = Tab::open(&project.path("page.html"), "#step-1", width);
        assert!(is_in_sight(&mut tab, "#remarks .recorded"));
        assert!(tab.texts("#remarks .recorded")[0].contains("Prompt tokens 2,000 (predicted ≈"));
        tab.press("ArrowRight");
        assert!(tab.texts("#remarks")[0].contains("the request at step 1"));
        assert_eq!(tab.texts("#steps .joined b"), ["3"]);
        tab.assert_quiet();
    }
}
