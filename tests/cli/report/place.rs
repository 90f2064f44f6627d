//! The reader keeps their place: the focus is in sight, and Back and a reload return to where they were.

use serde_json::json;

use super::browser::position;
use super::screens::{LAPTOP, PHONE};
use super::tab::{Browser, Tab, in_each_browser};
use super::{bakery, report, sample_report};

in_each_browser!(
    a_link_takes_the_focus_to_its_step_and_back_returns_it,
    the_focus_follows_a_pane_that_is_replaced,
    the_list_has_its_own_keys_and_end_is_the_pages_elsewhere,
    every_stop_of_the_tab_key_is_in_sight,
    a_button_that_goes_hands_the_focus_on,
    back_forward_and_reload_keep_the_place,
    the_arrows_stay_under_the_thumb,
    a_row_that_is_closed_keeps_the_focus,
);

fn at_both_widths(browser: &Browser, fragment: &str, check: impl Fn(&mut Tab)) {
    let (project, _) = sample_report("vet-clinic", "ten-turns");
    for width in [PHONE, LAPTOP] {
        println!("at {width} pixels");
        let mut tab = browser.open(&project.path("page.html"), fragment, width);
        check(&mut tab);
        tab.assert_quiet();
    }
}

fn has_focus(tab: &mut Tab, selector: &str) -> bool {
    tab.eval(&format!("document.activeElement.matches({selector:?})")) == true
}

#[track_caller]
fn assert_focus_on(tab: &mut Tab, selector: &str) {
    let focused = tab.eval("document.activeElement.cloneNode().outerHTML");
    assert!(has_focus(tab, selector), "{focused} has the focus");
    assert!(tab.is_in_sight(":focus"), "{focused} is out of sight");
}

fn tab_to(tab: &mut Tab, selector: &str) {
    for _ in 0..40 {
        tab.press("Tab");
        if has_focus(tab, selector) {
            return;
        }
    }
    panic!("Tab never reaches {selector}");
}

#[track_caller]
fn assert_stands_at(tab: &mut Tab, selector: &str, [_, then]: [f64; 2]) {
    let [_, now] = tab.middle_of(selector);
    assert!(
        (now - then).abs() <= 2.0,
        "{selector} went from {then} to {now}"
    );
}

fn a_link_takes_the_focus_to_its_step_and_back_returns_it(browser: &Browser) {
    at_both_widths(browser, "", |tab| {
        tab_to(tab, "#dearest a");
        tab.press("Enter");
        assert_focus_on(tab, "#steps [aria-current]");
        let dearest = position(tab);
        tab.press("ArrowRight");
        assert_eq!(position(tab), dearest + 1);
        assert_focus_on(tab, "#steps [aria-current]");

        tab.go(-1);
        assert_focus_on(tab, "#dearest a");
        tab.press("ArrowRight");
        assert_focus_on(tab, "#steps [aria-current]");
    });
}

fn the_focus_follows_a_pane_that_is_replaced(browser: &Browser) {
    at_both_widths(browser, "#step-1", |tab| {
        tab_to(tab, "#identity .text");
        for _ in 0..5 {
            tab.press("ArrowRight");
            assert_focus_on(tab, "#static .text");
        }
        assert_eq!(position(tab), 6);
        assert_focus_on(tab, "#tools .text");
        tab.resize(800);
        assert_focus_on(tab, "#tools .text");
    });
}

fn the_list_has_its_own_keys_and_end_is_the_pages_elsewhere(browser: &Browser) {
    at_both_widths(browser, "#step-0", |tab| {
        let last = tab.texts("#steps > li").len() - 1;
        tab_to(tab, "#steps [aria-current]");
        for (key, step) in [
            ("ArrowDown", 1),
            ("PageDown", 11),
            ("PageDown", 21),
            ("ArrowDown", 22),
            ("Space", 22),
            ("End", last),
            ("ArrowUp", last - 1),
            ("PageUp", last - 11),
            ("Home", 0),
        ] {
            tab.press(key);
            assert_eq!(position(tab), step, "{key}");
            assert_focus_on(tab, "#steps [aria-current]");
        }
        tab.click("h1");
        tab.press("End");
        tab.wait_until(
            "document.querySelector('footer').getBoundingClientRect().bottom <= innerHeight",
        );
        assert_eq!(position(tab), 0);
    });
}

fn every_stop_of_the_tab_key_is_in_sight(browser: &Browser) {
    at_both_widths(browser, "#step-34", |tab| {
        for stop in 0.. {
            tab.press("Tab");
            assert_focus_on(tab, "a, button, .scroller");
            if has_focus(tab, "#dynamic .text") {
                break;
            }
            assert!(stop < 40, "Tab goes round in a circle");
        }
    });
}

fn a_button_that_goes_hands_the_focus_on(browser: &Browser) {
    let turns = (0..210).map(|turn| json!({"caller": format!("Turn {turn}")}));
    let project = bakery(turns.collect());
    report(&project, &[]);
    let mut tab = browser.open(&project.path("page.html"), "#step-210", LAPTOP);
    tab.click("#history-tab");
    tab_to(&mut tab, "#history .text button");
    tab.press("Enter");
    assert_focus_on(&mut tab, "#history .text");
    tab.click("#history .cue");
    assert_focus_on(&mut tab, "#history .text");
}

fn back_forward_and_reload_keep_the_place(browser: &Browser) {
    at_both_widths(browser, "", |tab| {
        let bar = "#chart [href='#step-34']";
        tab.scroll_to(bar);
        let at_the_chart = tab.middle_of(bar);
        tab.click_at(at_the_chart);
        let at_the_step = tab.middle_of("#next");
        tab.go(-1);
        assert_stands_at(tab, bar, at_the_chart);
        assert!(has_focus(tab, "body") || tab.is_in_sight(":focus"));
        tab.go(1);
        assert_eq!(position(tab), 34);
        assert_stands_at(tab, "#next", at_the_step);
        assert_focus_on(tab, "#steps [aria-current]");

        tab.click("#state-tab");
        tab.scroll_to(".layouts");
        let at_the_layouts = tab.middle_of(".layouts");
        tab.reload();
        assert_stands_at(tab, ".layouts", at_the_layouts);
        assert_eq!(position(tab), 34);
        assert_eq!(tab.texts("#dynamic [aria-pressed='true']"), ["state"]);
    });
}

fn the_arrows_stay_under_the_thumb(browser: &Browser) {
    at_both_widths(browser, "#step-0", |tab| {
        let last = tab.texts("#steps > li").len() - 1;
        let [next, previous] = ["#next", "#previous"].map(|button| tab.middle_of(button));
        for step in 1..=last {
            tab.click_at(next);
            assert_stands_at(tab, "#next", next);
            assert!(tab.is_in_sight("#steps [aria-current]"), "step {step}");
        }
        assert_eq!(position(tab), last);
        tab.click_at(previous);
        assert_eq!(position(tab), last - 1);
        assert_stands_at(tab, "#previous", previous);
    });
}

fn a_row_that_is_closed_keeps_the_focus(browser: &Browser) {
    let (project, _) = sample_report("vet-clinic", "ten-turns");
    let mut tab = browser.open(&project.path("page.html"), "#step-30", PHONE);
    tab.click("#steps [aria-current]");
    assert_eq!(tab.eval("detail.hidden"), true);
    assert_focus_on(&mut tab, "#steps [href='#step-30']");
    tab.press("ArrowDown");
    assert_eq!(position(&mut tab), 31);
}
