//! Each rule fires, and stays quiet on a near miss.

use serde_json::json;

use super::{NONE, agent, check};

#[test]
fn bad_text_is_a_value_that_is_no_text_at_the_line_that_prints_it() {
    let members =
        "name: null, stops: ['Ely'], trip: {to: 'Rye'} fn shout(text: str) -> str { `${text}!` }";
    let fires = |view| check(&agent(members, view), json!([]));
    for view in [
        "ctx.push(`Hello ${self.name}.`);",
        "ctx.push(prompt(self.name, 'role'));",
        "ctx.push('Stops: ' + self.stops);",
        "ctx.push(self.shout(`To ${self.trip}`));",
        "const all = []; all.push_back(`${self.stops}`); ctx.push(all.join(' '));",
        "ctx.push(`${nan()} dollars`);",
    ] {
        assert_eq!(fires(view), ["warning bad-text 4"], "{view}");
    }
    assert_eq!(
        fires("ctx.push(`One\ntwo ${self.name}`);"),
        ["warning bad-text 5"]
    );
    assert_eq!(
        fires("ctx.push(`A null ticket [1, 2] to ${self.trip.to} for ${self.name ?? 'you'}.`);"),
        NONE
    );
}

#[test]
fn outside_text_is_an_error_except_under_the_memory_tag() {
    let members = "fact: '' fn on_memory(facts: list) { self.fact = facts[0]; }";
    let fires = |view| {
        check(
            &agent(members, view),
            json!([{"recall": ["Always sits on the top deck"]}]),
        )
    };
    assert_eq!(
        fires("ctx.push(`Know this: ${self.fact}`, 'task');"),
        ["error outside-text 4"]
    );
    assert_eq!(
        fires("ctx.push(prompt(self.fact, 'memory'));"),
        ["note outside-text 4"]
    );
    assert_eq!(
        fires("ctx.push(prompt('', 'memory', prompt(self.fact, 'fact')));"),
        ["note outside-text 4"]
    );
    assert_eq!(
        fires("if (Call.remembers('top deck')) ctx.push('Always sits on the top deck', 'task');"),
        NONE
    );
}

#[test]
fn static_changed_spares_a_channel_switch() {
    let source = agent(
        "name: 'a'",
        "ctx.push(`${self.name} on ${Call.channel()}`, 'role');",
    );
    assert_eq!(
        check(&source, json!([{"set": {"name": "b"}}])),
        ["warning static-changed 4"]
    );
    assert_eq!(check(&source, json!([{"channel": "web"}])), NONE);
}

#[test]
fn unstable_render_finds_the_clock_and_chance() {
    for value in [
        "Time.year(Time.now())",
        "Time.now_rfc3339().substring(0, 4)",
        "nanoid()",
    ] {
        let source = agent("", &format!("ctx.push(`Now ${{{value}}}`);"));
        assert_eq!(
            check(&source, json!([])),
            ["warning unstable-render 4"],
            "{value}"
        );
    }
    let kept = agent(
        "at: 0 fn on_call() { self.at = Time.now(); }",
        "ctx.push(`${self.at} ${Call.today()}`);",
    );
    assert_eq!(check(&kept, json!([])), NONE);
}

#[test]
fn unseen_write_is_a_change_in_place_with_no_assignment() {
    let fires = |body| {
        let members = format!("stops: [], trip: {{to: 'Ely'}} #[tool] fn add() {{ {body} }}");
        check(&agent(&members, ""), json!([{"tool": "add"}]))
    };
    assert_eq!(
        fires("self.stops.push_back(1);"),
        ["warning unseen-write 2"]
    );
    assert_eq!(
        fires("self.stops.push_back(1); self.stops = self.stops;"),
        NONE
    );
    assert_eq!(fires("self.trip.to = 'Rye';"), NONE);
}

#[test]
fn missing_tool_is_a_near_miss_of_a_name() {
    let fires = |view| check(&agent("#[tool] fn sell_seat() {}", view), json!([]));
    assert_eq!(
        fires("ctx.push('Call sell_seats.');"),
        ["warning missing-tool 4"]
    );
    assert_eq!(fires("ctx.push('Call sell_seat.');"), NONE);
}

#[test]
fn coverage_counts_the_lines_that_write_to_any_block() {
    let view = "ctx.push('Always.', 'role');
        if (self.mood() == 'late') ctx.push('Hurry.');
        ctx.push(self.late
            ? 'Same words.'
            : 'Same words.');
        switch (self.late) {
            case true: { let text = 'Go'; text.push(' now.'); ctx.push(text); }
            default: ctx.push('Wait.');
        }";
    let members = "late: false fn mood() -> str { self.late ? 'late' : 'calm' }
        #[tool] #[when((): bool => self.late)] fn rush() {}";
    let missed = [
        "note never-rendered 5",
        "note never-rendered 7",
        "note never-rendered 10",
        "note never-open 2",
    ];
    assert_eq!(check(&agent(members, view), json!([])), missed);
    assert_eq!(
        check(&agent(members, view), json!([{"set": {"late": true}}])),
        NONE
    );
}

#[test]
fn a_call_is_told_what_the_agent_does_not_offer() {
    let members = "stage: 'a', int seats: 1, const port: 'Ely' #[tool] #[stage('a')] fn sell(seats: int = 1) {}";
    let fires = |steps| check(&agent(members, ""), steps);
    assert_eq!(
        fires(json!([{"set": {"stage": "b"}}, {"tool": "sell"}])),
        ["error closed-tool 1"]
    );
    for fields in [
        json!({"seat": 2}),
        json!({"seats": "many"}),
        json!({"port": "Rye"}),
    ] {
        assert_eq!(
            fires(json!([{"set": fields}])),
            ["error unknown-field 1"],
            "{fields}"
        );
    }
    for args in [json!({"seats": "many"}), json!({"seat": 2})] {
        assert_eq!(
            fires(json!([{"tool": "sell", "args": args}])),
            ["error bad-argument 1"],
            "{args}"
        );
    }
    assert_eq!(
        fires(json!([{"set": {"seats": 2}, "expect": {"state": {"seats": 3}}}])),
        ["error expectation 1"]
    );
    let fine = json!([
        {"set": {"seats": 2, "port": "Ely"}, "expect": {"state": {"seats": 2}}},
        {"tool": "sell", "args": {"seats": "2"}},
    ]);
    assert_eq!(fires(fine), NONE);
}
