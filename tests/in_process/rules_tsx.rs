//! Each rule fires on a TSX agent, and stays quiet on a near miss.

use serde_json::{Value, json};

use crate::cli::tests::support::{NONE, Project};

fn problems(members: &str, steps: Value) -> Vec<String> {
    Project::tsx(members).play(steps).problems()
}

fn in_view(expression: &str) -> Vec<String> {
    problems(
        &format!("pet?: {{ name: string }}; owner = {{}}; render() {{ return {expression}; }}"),
        json!([]),
    )
}

#[test]
fn a_failed_view_stays_as_it_was_and_the_call_goes_on() {
    let project =
        Project::tsx("pet: any = { name: 'Rex' };\nrender() { return <p>{this.pet.name}</p>; }");
    let ran = project
        .play(json!([{"set": {"pet": null}}, {"agent": "Hm"}, {"set": {"pet": {"name": "Tom"}}}]));
    assert_eq!(
        ran.exits(1).problems(),
        ["1 error render-failed agent.tsx:3"]
    );
    assert_eq!(ran.each("/stale"), json!([false, true, true, false]));
    assert_eq!(ran.each("/texts/view"), json!(["Rex", null, null, "Tom"]));
}

#[test]
fn a_gate_that_throws_is_reported_at_its_line() {
    let members = "pet: any = null;\n/** 1 */ @tool({ when: (state) => state.pet.name }) feed() {}";
    assert_eq!(
        problems(members, json!([])),
        ["0 error render-failed agent.tsx:3"]
    );
}

#[test]
fn only_broken_code_fails_a_tool() {
    let with_body = |body: &str| {
        problems(
            &format!("/** 1 */ @tool({{}}) act() {{\n{body} }}"),
            json!([{"tool": "act"}]),
        )
    };
    for broken in [
        "return misspelt;",
        "return this.gone.name;",
        "const down = () => [down()]; down();",
    ] {
        assert_eq!(
            with_body(broken),
            ["1 error tool-failed agent.tsx:3"],
            "{broken}"
        );
    }
    for meant in [
        "throw new Error('Closed.');",
        "throw new ToolFailed('Closed.');",
        "throw 'Closed.';",
        "throw null;",
        "JSON.parse('{');",
    ] {
        assert_eq!(with_body(meant), NONE, "{meant}");
    }
}

#[test]
fn any_throw_fails_a_hook() {
    let members = "onCall() { throw new Error('a'); }\nasync onMemory() { throw new Error('b'); }\nonEnd() { try { a.b; } catch {} }";
    let found = problems(members, json!([{"recall": ["Cat"]}, {"hangup": true}]));
    assert_eq!(
        found,
        [
            "0 error hook-failed agent.tsx:2",
            "1 error hook-failed agent.tsx:3"
        ]
    );
}

#[test]
fn a_closed_tool_does_not_run() {
    let project = Project::tsx(
        "stage = 'a'; runs = 0; /** 1 */ @tool({ stage: 'b' }) book() { this.runs++; }",
    );
    let ran = project.play(
        json!([{"tool": "book"}, {"set": {"stage": "b"}}, {"tool": "book"}, {"tool": "boook"}]),
    );
    assert_eq!(
        ran.problems(),
        [
            "1 error closed-tool call.json:1",
            "4 error closed-tool call.json:1"
        ]
    );
    assert_eq!(ran.each("/state/runs"), json!([0, 0, 0, 1, 1]));
    assert_eq!(
        ran.says(&["the nearest is `book`"]).steps()[1]["history"][1]["error"],
        true
    );
}

#[test]
fn a_confirm_tool_is_not_held_in_the_sandbox() {
    assert_eq!(
        problems(
            "/** 1 */ @tool({ confirm: 'Done.' }) book() {}",
            json!([{"tool": "book"}])
        ),
        NONE
    );
}

#[test]
fn an_unknown_or_derived_field_is_named_and_the_rest_is_set() {
    let project = Project::tsx("stage = 'a'; name?: string; get known() { return !!this.name; }");
    let ran = project
        .play(json!({"state": {"stge": "b", "name": "Ana"}, "steps": [{"set": {"known": false}}]}));
    assert_eq!(
        ran.problems(),
        [
            "0 error unknown-field call.json:1",
            "1 error unknown-field call.json:1"
        ]
    );
    ran.says(&["the nearest is `stage`", "`known` is derived"]);
    assert_eq!(
        ran.steps()[1]["state"],
        json!({"stage": "a", "name": "Ana", "known": true})
    );
}

#[test]
fn each_expectation_can_hold_and_can_fail() {
    let project = Project::tsx(
        "pet = { name: 'Rex', age: 2 }; /** 1 */ @tool({}) feed() {} render() { return this.pet.name; }",
    );
    project.write("knowledge.md", "We are open every day. ".repeat(400));
    let unmet = |expect: Value| {
        let step = json!({"set": {"pet": {"name": "Tom", "age": 2}}, "expect": expect});
        project
            .play(json!([{"caller": "Hi"}, {"agent": "Hello"}, step, {"agent": "Yes"}]))
            .problems()
    };
    let met = json!({
        "resent": ["view"], "open_tools": ["feed"], "view_has": ["Tom"], "view_lacks": ["Rex"],
        "state": {"pet": {"age": 2.0}}, "min_read_share": 0.9
    });
    assert_eq!(unmet(met), NONE);
    let wrong = json!({
        "resent": [], "open_tools": [], "view_has": ["Rex"], "view_lacks": ["Tom"],
        "state": {"pet": {"age": 3}}, "min_read_share": 1
    });
    assert_eq!(unmet(wrong), ["3 error expectation call.json:1"; 6]);
}

#[test]
fn outside_text_is_a_value_that_repeats_a_fact_or_a_chunk() {
    let recall = json!([{"recall": ["Prefers Dr. Osei on Mondays"]}]);
    let keeping = "fact = ''; onMemory([op]) { this.fact = op.facts[0].text; }\n";
    let showing = |view: &str| {
        problems(
            &format!("{keeping}render() {{ return {view}; }}"),
            recall.clone(),
        )
    };
    assert_eq!(
        showing("<p>Known: {this.fact.toUpperCase()}</p>"),
        ["1 error outside-text agent.tsx:3"]
    );
    assert_eq!(
        showing("`Known: ${this.fact}`"),
        ["1 error outside-text agent.tsx:3"]
    );
    assert_eq!(
        showing("this.fact && <p>Prefers Dr. Osei on Mondays</p>"),
        NONE
    );

    let members =
        "found = ''; /** 1 */ @tool({}) async look() { this.found = (await this.knowledge.search('x'))[0].text; }
        render() { return <p>{this.found}</p>; }";
    let steps = json!([{"search": [{"text": "Parking is behind the church."}]}, {"tool": "look"}]);
    assert_eq!(
        problems(members, steps),
        ["2 error outside-text agent.tsx:3"]
    );
}

#[test]
fn bad_text_is_a_value_and_never_the_authors_prose() {
    for bad in [
        "<p>Hello {this.pet?.name}.</p>",
        "<p>{`Hello ${this.pet}`}</p>",
        "<p>{'Hello ' + this.pet}</p>",
        "<p>Total {Number('x')}</p>",
        "<p>{this.owner}</p>",
        "`For ${this.owner} and ${null}`.trim()",
    ] {
        assert_eq!(in_view(bad), ["0 warning bad-text agent.tsx:2"], "{bad}");
    }
    for fine in [
        "<p>None of it is null or undefined.</p>",
        "<p>{this.pet ? 'some' : 'None'}</p>",
        "<p>{['The deal is null and void.'].join()}</p>",
        "<p>Hello{this.pet && ' again'}.</p>",
        "<>{this.pet?.name}<p>Hello.</p></>",
        "<p>{['nullify', 'Nancy'].join()}</p>",
    ] {
        assert_eq!(in_view(fine), NONE, "{fine}");
    }
}

#[test]
fn a_static_block_may_change_only_with_the_channel() {
    let members = "plain = false; get channelRules() { return !this.plain; }";
    let found = problems(
        members,
        json!([{"channel": "whatsapp"}, {"set": {"plain": true}}]),
    );
    assert_eq!(found, ["2 warning static-changed agent.tsx:2"]);
}

#[test]
fn a_view_that_reads_the_clock_or_chance_is_unstable() {
    for unstable in [
        "Math.random()",
        "new Date().getHours()",
        "new Date().getFullYear()",
        "crypto.randomUUID()",
    ] {
        assert_eq!(
            in_view(&format!("<p>It is {{{unstable}}}</p>")),
            ["0 warning unstable-render agent.tsx:2"]
        );
    }
    assert_eq!(
        in_view("<p>{this.call.today} {new Date(0).getHours()}</p>"),
        NONE
    );
    assert_eq!(
        problems(
            "at = 0; onCall() { this.at = Date.now(); } render() { return this.at; }",
            json!([])
        ),
        NONE
    );
}

#[test]
fn a_write_in_place_is_unseen_unless_a_field_is_assigned_too() {
    let project = Project::tsx(
        "items: number[] = []; n = 0; render() { return this.items.length; }
         /** 1 */ @tool({}) push() { this.items.push(1); }
         /** 2 */ @tool({}) count() { this.items.push(1); this.n++; }",
    );
    let ran = project.play(json!([{"tool": "push"}, {"tool": "count"}]));
    assert_eq!(
        ran.exits(0).problems(),
        ["1 warning unseen-write agent.tsx:3"]
    );
    assert_eq!(ran.each("/texts/view"), json!(["0", null, "2"]));
    let deleting = "name?: string = 'Ana'; /** 1 */ @tool({}) forget() { delete this.name; }";
    assert_eq!(
        problems(deleting, json!([{"tool": "forget"}])),
        ["1 warning unseen-write agent.tsx:2"]
    );
}

#[test]
fn a_near_miss_of_a_tools_name_and_a_closed_tool_are_warnings() {
    let naming = |words: &str| {
        let tools = "stage = 'a'; /** 1 */ @tool({}) freeSlots() {} /** 2 */ @tool({ stage: 'b' }) bookSlot() {}";
        problems(
            &format!("{tools}\nrender() {{ return <p>Use {words}.</p>; }}"),
            json!([]),
        )
    };
    for wrong in ["freeSlot", "free_slots"] {
        assert_eq!(naming(wrong), ["0 warning missing-tool agent.tsx:3"]);
    }
    assert_eq!(naming("bookSlot"), ["0 warning missing-tool agent.tsx:3"]);
    assert_eq!(
        naming("freeSlots, free slots, an iPhone or snake_case"),
        NONE
    );
}

#[test]
fn a_short_static_region_is_below_the_minimum() {
    let project = Project::tsx("");
    assert_eq!(
        project.play(json!([])).exits(0).each("/problems/0/rule"),
        json!(["below-minimum"])
    );
    project.write("knowledge.md", "We are open every day. ".repeat(400));
    assert_eq!(project.play(json!([])).each("/problems"), json!([[]]));
}
