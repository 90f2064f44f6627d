//! What is in sight on a phone and on a laptop, both 800 pixels high.

use serde_json::{Value, json};

use super::browser::position;
use super::tab::{Browser, Tab, in_each_browser};
use super::{a_live_order, bakery, report, sample_report};
use crate::support::Project;

in_each_browser!(
    the_step_is_in_sight_and_agrees_with_the_address,
    every_step_stands_whole_beside_its_cost,
    an_apps_page_opens_on_its_first_request,
    the_tallest_bar_is_the_dearest_request_and_is_marked,
    a_laptop_has_one_steady_screen,
    a_change_that_does_not_fit_is_announced_and_end_scrolls_its_pane,
    a_live_step_shows_its_bill_and_a_reply_of_two_steps_is_one,
    the_reason_for_a_resend_is_whole,
    after_a_summary_what_is_read_comes_first_and_no_marker_shows,
);

pub const PHONE: u32 = 390;
pub const LAPTOP: u32 = 1280;

fn a_moved_visit<'a>(browser: &'a Browser, fragment: &str, width: u32) -> (Project, Tab<'a>) {
    let (project, _) = sample_report("vet-clinic", "a-moved-visit");
    let tab = browser.open(&project.path("page.html"), fragment, width);
    (project, tab)
}

fn assert_shows(tab: &mut Tab, step: usize) {
    assert_eq!(position(tab), step);
    assert_eq!(tab.eval("location.hash"), format!("#step-{step}"));
    for selector in ["#steps [aria-current]", "#summary"] {
        assert!(tab.is_in_sight(selector), "{selector} at step {step}");
    }
}

fn the_step_is_in_sight_and_agrees_with_the_address(browser: &Browser) {
    for width in [PHONE, LAPTOP] {
        let (_project, mut tab) = a_moved_visit(browser, "#step-8", width);
        assert_shows(&mut tab, 8);

        tab.click("#chart [href='#step-14']");
        assert_shows(&mut tab, 14);

        tab.go(-1);
        assert_eq!(position(&mut tab), 8);
        assert!(tab.is_in_sight("#chart"));
        tab.press("ArrowRight");
        assert_shows(&mut tab, 9);

        tab.eval("location.hash = '#step-99'");
        tab.wait_until("position.textContent.startsWith('Step 16')");
        assert_shows(&mut tab, 16);
        tab.assert_quiet();
    }
}

fn every_step_stands_whole_beside_its_cost(browser: &Browser) {
    let (project, _) = sample_report("vet-clinic", "ten-turns");
    for width in [PHONE, LAPTOP] {
        let mut tab = browser.open(&project.path("page.html"), "#step-1", width);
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

fn the_tallest_bar_is_the_dearest_request_and_is_marked(browser: &Browser) {
    for width in [PHONE, LAPTOP] {
        let (_project, mut tab) = a_moved_visit(browser, "", width);
        let tallest = tab.eval(
            "[...document.querySelectorAll('#chart .bar')].sort((a, b) => b.offsetHeight - a.offsetHeight)[0]
                .closest('.dearest').hash",
        );
        assert_eq!(tallest, "#step-8");
        tab.click("#dearest a");
        assert_shows(&mut tab, 8);
        assert_eq!(tab.texts("#steps [aria-current] .dearest"), ["dearest"]);
        assert!(tab.texts("#remarks")[0].contains("costs more than it would with no cache"));
        assert!(tab.is_in_sight("#part-definitions small"));
    }
}

fn a_laptop_has_one_steady_screen(browser: &Browser) {
    let (_project, mut tab) = a_moved_visit(browser, "#step-0", LAPTOP);
    let boxes = "['steps', 'next', 'remarks', 'parts', 'static', 'dynamic']
        .map((id) => document.getElementById(id).getBoundingClientRect().toJSON())";
    let at_first = tab.eval(boxes);
    for step in 0..=16 {
        assert_shows(&mut tab, step);
        assert_eq!(tab.eval(boxes), at_first, "step {step}");
        for selector in ["#next", "#part-view .resent", "#dynamic"] {
            assert!(tab.is_in_sight(selector), "{selector} at step {step}");
        }
        tab.press("ArrowRight");
    }
}

fn a_change_that_does_not_fit_is_announced_and_end_scrolls_its_pane(browser: &Browser) {
    let order: Value = (0..40)
        .map(|number| json!(format!("loaf {number}")))
        .collect();
    let project = bakery(json!([{"set": {"order": order}}, {"caller": "That's all."}]));
    report(&project, &[]);
    for width in [PHONE, LAPTOP] {
        let mut tab = browser.open(&project.path("page.html"), "#step-1", width);
        assert!(tab.texts("#view .cue:not([hidden])")[0].ends_with("more changes"));

        tab.click("#view .text");
        tab.press("End");
        tab.wait_until("document.querySelector('#view .cue').hidden");
        assert_eq!(position(&mut tab), 1);
    }
}

fn a_live_step_shows_its_bill_and_a_reply_of_two_steps_is_one(browser: &Browser) {
    let project = bakery(a_live_order());
    report(&project, &[]);
    for width in [PHONE, LAPTOP] {
        let mut tab = browser.open(&project.path("page.html"), "#step-1", width);
        assert!(tab.is_in_sight("#remarks .recorded"));
        assert!(tab.texts("#remarks .recorded")[0].contains("Prompt tokens 2,000 (predicted ≈"));
        tab.press("ArrowRight");
        assert!(tab.texts("#remarks")[0].contains("the request at step 1"));
        assert_eq!(tab.texts("#steps .joined b"), ["3"]);
        tab.assert_quiet();
    }
}

fn the_reason_for_a_resend_is_whole(browser: &Browser) {
    let (project, _) = sample_report("vet-clinic", "ten-turns");
    let mut tab = browser.open(&project.path("page.html"), "#step-5", 1024);
    assert!(tab.texts("#part-tools .why")[0].ends_with("findOwner closed"));
    for step in 5..=34 {
        let cut = tab.eval(
            "[...document.querySelectorAll('.why')]
                .filter((why) => why.scrollHeight > Math.min(why.clientHeight, why.closest('[role=row]').clientHeight) + 1)
                .map((why) => why.textContent)",
        );
        assert_eq!(cut, json!([]), "step {step}");
        tab.press("ArrowRight");
    }
}

fn after_a_summary_what_is_read_comes_first_and_no_marker_shows(browser: &Browser) {
    let (project, _) = sample_report("vet-clinic", "ten-turns");
    let mut tab = browser.open(&project.path("page.html"), "#step-34", LAPTOP);
    let names = tab.texts("#parts b");
    let billed = tab.texts("#parts .billed");
    let first_unread = billed.iter().position(|cell| !cell.ends_with(" read"));
    assert_eq!(names[first_unread.unwrap()], "provider's own text");
    assert!(
        billed[first_unread.unwrap()..]
            .iter()
            .all(|cell| !cell.contains("read"))
    );

    let tokens = billed.iter().flat_map(|cell| cell.split(' '));
    let counts = tokens.filter_map(|word| word.replace(['≈', ','], "").parse::<u64>().ok());
    let total = tab.eval("JSON.parse(data.textContent).steps[34].requests[0].total");
    assert_eq!(json!(counts.sum::<u64>()), total);

    assert_eq!(tab.texts("#history .entry b")[0], "summary");
    assert!(!tab.texts("#detail")[0].contains("collapsed:"));
}

fn an_apps_page_opens_on_its_first_request(browser: &Browser) {
    let project = Project::with(&[]);
    let app = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-agents/returns-desk");
    let args = ["report", app, "boots-too-small", "-o", "page.html"];
    crate::apps::run(&project, &args).exits(0);
    let mut tab = browser.open(&project.path("page.html"), "", LAPTOP);
    assert_eq!(position(&mut tab), 1);
    assert!(tab.texts("#system .text")[0].contains("You are the returns desk"));
    assert_eq!(tab.texts("#static [aria-pressed='true']"), ["system"]);
    assert!(tab.texts("#system ins").is_empty());
    assert_eq!(tab.texts("#dynamic .tabs button"), ["history", "state"]);
    tab.assert_quiet();
}
