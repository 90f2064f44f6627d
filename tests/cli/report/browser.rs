use serde_json::{Value, json};

use super::tab::{Browser, Tab, in_each_browser};
use super::{an_order, bakery, command, report};
use crate::support::Project;

in_each_browser!(
    a_log_an_error_and_a_refused_request_are_heard,
    keys_clicks_and_the_address_step_through_the_call,
    every_step_shows_the_prompt_and_the_bill_that_run_gives,
    markup_in_a_call_is_shown_as_typed,
    a_phone_never_scrolls_sideways,
    dollars_come_with_their_model_and_date_in_light_and_dark,
    a_long_history_shows_its_end_and_the_rest_on_request,
);

fn open<'a>(browser: &'a Browser, project: &Project, fragment: &str) -> Tab<'a> {
    report(project, &[]);
    browser.open(&project.path("page.html"), fragment, 1280)
}

/// The step that is shown, which the list must mark too.
pub fn position(tab: &mut Tab) -> usize {
    let position = tab.texts("#position").remove(0);
    let number = position.split(' ').nth(1).unwrap();
    assert_eq!(tab.texts("#steps [aria-current] > b"), [number]);
    number.parse().unwrap()
}

fn keys_clicks_and_the_address_step_through_the_call(browser: &Browser) {
    let project = bakery(an_order());
    let mut tab = open(browser, &project, "#step-3");
    assert_eq!(position(&mut tab), 3);
    tab.press("ArrowRight");
    assert_eq!(position(&mut tab), 4);
    // The link to the dearest request is one stop and the list another.
    tab.press("Tab");
    tab.press("Tab");
    for (key, step) in [
        ("End", 9),
        ("ArrowRight", 9),
        ("ArrowLeft", 8),
        ("Home", 0),
        ("ArrowLeft", 0),
    ] {
        tab.press(key);
        assert_eq!(position(&mut tab), step, "{key}");
    }
    // Then come the two buttons.
    for key in ["Tab", "Tab", "Enter"] {
        tab.press(key);
    }
    assert_eq!(position(&mut tab), 1);
    for (target, step) in [
        ("#next", 2),
        ("#steps [href='#step-6']", 6),
        ("#previous", 5),
    ] {
        tab.click(target);
        assert_eq!(position(&mut tab), step, "{target}");
    }
    assert_eq!(tab.eval("location.hash"), "#step-5");
    tab.assert_quiet();
}

fn every_step_shows_the_prompt_and_the_bill_that_run_gives(browser: &Browser) {
    let project = bakery(an_order());
    let ran = command(&project, "run", &["--json"]).json();
    let steps = ran["steps"].as_array().unwrap();
    let mut tab = open(browser, &project, "");
    for (index, key) in (0..9)
        .map(|index| (index, "ArrowRight"))
        .chain((0..=9).rev().map(|index| (index, "ArrowLeft")))
    {
        for block in ["identity", "knowledge", "tools", "view"] {
            let text = steps[..=index]
                .iter()
                .rev()
                .find_map(|step| step["texts"][block].as_str())
                .unwrap();
            let runs = tab.texts(&format!("#{block} .text > :is(div, ins)"));
            let lines: Vec<_> = runs
                .iter()
                .map(|run| run.strip_suffix('\n').unwrap_or(run))
                .collect();
            assert_eq!(lines.join("\n"), text, "step {index}");
        }
        assert_eq!(
            json!(tab.texts("#parts > :has(.tag.sent) b")),
            steps[index]["resent"],
            "step {index}"
        );
        let billed = tab.texts("#summary")[0].replace(',', "");
        let expected = steps[index]["request"]["total"]
            .as_u64()
            .map(|total| format!("≈{total} tokens"));
        assert!(
            billed.contains(expected.as_deref().unwrap_or("not asked")),
            "step {index}: {billed}"
        );
        tab.press(key);
    }
    tab.click("#steps [href='#step-2']");
    assert_eq!(tab.texts("#view del mark")[0], "0");
    assert_eq!(tab.texts("#view ins mark")[0], "1");
    assert_eq!(tab.texts("#tools .moved"), ["● pay opened"]);
    tab.click("#steps [href='#step-5']");
    assert!(tab.texts("#remarks .miss")[0].contains("knowledge, tools and view get no discount"));
    tab.assert_quiet();
}

fn markup_in_a_call_is_shown_as_typed(browser: &Browser) {
    let typed = "</script><script>console.log(1)</script><!-- <img src=x.png> &amp; {{ 7 }}";
    let project = bakery(json!([{"set": {"order": [typed]}}, {"caller": typed, "note": typed}]));
    let mut tab = open(browser, &project, "#step-2");
    for place in [
        "#steps [aria-current]",
        "#remarks",
        "#history",
        "#view",
        "#state",
    ] {
        assert!(tab.texts(place)[0].contains(typed), "{place}");
    }
    tab.assert_quiet();
}

fn a_phone_never_scrolls_sideways(browser: &Browser) {
    let word = "w".repeat(300);
    let mut steps = vec![
        json!({"caller": word, "note": word}),
        json!({"set": {"order": [word]}}),
        json!({"tool": word}),
    ];
    steps.extend(
        an_order()
            .as_array()
            .unwrap()
            .iter()
            .cycle()
            .take(27)
            .cloned(),
    );
    let project = bakery(Value::Array(steps));
    let mut tab = open(browser, &project, "");
    for width in [320, 768] {
        tab.resize(width);
        tab.wait_until("!document.querySelector('.beside')");
        tab.click("#steps [href='#step-1']");
        tab.press("Home");
        for step in 0..12 {
            let overflow = tab.eval(
                "document.documentElement.scrollWidth - document.documentElement.clientWidth",
            );
            assert_eq!(overflow, 0, "step {step} at {width}");
            tab.press("ArrowRight");
        }
    }
}

fn dollars_come_with_their_model_and_date_in_light_and_dark(browser: &Browser) {
    let project = bakery(an_order());
    let mut tab = open(browser, &project, "#step-2");
    let priced: Vec<_> = tab
        .texts(".card, .assumptions > li")
        .into_iter()
        .filter(|text| text.contains('$'))
        .collect();
    assert_eq!(priced.len(), 6);
    for text in priced {
        assert!(
            text.contains("claude-sonnet-5-5") && text.contains("prices of 20"),
            "{text}"
        );
    }
    let red_of_the_paper = |mut tab: Tab| {
        tab.eval("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])")
            .as_u64()
            .unwrap()
    };
    let light = red_of_the_paper(tab);
    let dark = red_of_the_paper(browser.open_dark(&project.path("page.html"), "", 1280));
    assert!(light > 200 && dark < 50, "{light} and {dark}");
}

fn a_long_history_shows_its_end_and_the_rest_on_request(browser: &Browser) {
    let project = bakery(
        (0..230)
            .map(|turn| json!({"caller": format!("Turn {turn}")}))
            .collect(),
    );
    let mut tab = open(browser, &project, "#step-9999");
    assert_eq!(tab.texts("#history .entry span")[0], "Turn 30");
    tab.click("#history-tab");
    tab.click("#history button");
    assert_eq!(tab.texts("#history .entry").len(), 230);
}

/// So that `assert_quiet` can fail in both browsers.
fn a_log_an_error_and_a_refused_request_are_heard(browser: &Browser) {
    let project = bakery(an_order());
    let mut tab = open(browser, &project, "");
    tab.eval(
        "new Promise((done) => {
            addEventListener('securitypolicyviolation', () => done());
            const script = document.createElement('script');
            script.textContent = 'console.log(`said`); fetch(`data:,`).catch(() => {}); throw new Error(`thrown`)';
            document.body.append(script);
        })",
    );
    let noise = tab.noise().to_string();
    for word in ["said", "thrown", "default-src"] {
        assert!(noise.contains(word), "{word} in {noise}");
    }
}
