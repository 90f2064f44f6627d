//! Tools, gates, hooks, state and the `Call` library.

use serde_json::json;

use super::{NONE, agent, play, play_with, problems, project, result, view};

#[test]
fn gates_follow_the_stage_and_the_state() {
    let members = "stage: 'a', paid: false
        #[tool] #[stage('a')] fn start() { self.stage = 'b'; }
        #[tool] #[stage(['a', 'b'])] fn pay() { self.paid = true; }
        #[tool] #[stage('b')] #[when((): bool => self.paid)] fn ship() {}
        #[tool] #[when((): bool => Call.channel() == 'web')] fn link() {}";
    let steps = play(
        &agent(members, ""),
        json!([{"tool": "start"}, {"tool": "pay"}, {"channel": "web"}]),
    );
    let open: Vec<_> = steps
        .iter()
        .map(|step| step["open_tools"].clone())
        .collect();
    assert_eq!(
        json!(open),
        json!([
            ["start", "pay"],
            ["pay"],
            ["pay", "ship"],
            ["pay", "ship", "link"]
        ])
    );
}

#[test]
fn arguments_go_by_name_and_results_come_back_as_json() {
    let members =
        "#[tool] fn quote(to: obj, kilos: float = 1.5, tags: map = map(), note?: str) -> obj {
            new { town: to.town, kilos, fragile: tags.get('fragile'), note } }
        #[tool] async fn slow() -> list { await [async { return 1; }, async { return 2; }] }";
    let args = json!({"tags": {"fragile": true}, "kilos": null, "to": {"town": "Ely"}});
    let steps = play(
        &agent(members, ""),
        json!([{"tool": "quote", "args": args}, {"tool": "slow"}]),
    );
    assert_eq!(
        result(&steps[1]),
        (
            r#"{"town":"Ely","kilos":1.5,"fragile":true,"note":null}"#,
            false
        )
    );
    assert_eq!(result(&steps[2]), (r#"{"items":[1,2]}"#, false));
}

#[test]
fn hooks_get_as_many_arguments_as_they_declare() {
    let members = "last: ''
        fn on_call(call: obj) { self.last = `call ${call.from}`; }
        fn on_memory(facts: list) { self.last = `memory ${facts.len()}`; }
        fn on_event(name: str, details: obj) { self.last = `${name} ${details.sum}`; }
        fn on_end() { self.last = 'end'; }";
    let steps =
        json!([{"recall": ["a", "b"]}, {"event": "paid", "data": {"sum": 4}}, {"hangup": true}]);
    let source = agent(members, "ctx.push(self.last);");
    let steps = play_with(&source, &json!({"from": "+15550100", "steps": steps}), &[]);
    assert_eq!(
        steps.iter().map(view).collect::<Vec<_>>(),
        ["call +15550100", "memory 2", "paid 4", "end"]
    );
}

#[test]
fn the_view_reads_the_call() {
    let source = agent(
        "",
        "ctx.push(`${Call.channel()}/${Call.medium()} ${Call.remembers('ÉCOLE')} ${Call.claimed() ?? '-'}`);
         ctx.push(`${Call.resumed()} ${Call.today()} ${Call.contact().name}`, 'role');",
    );
    let steps = json!([{"recall": ["Teaches at the école"]}, {"recall": ["Other"]}, {"channel": "whatsapp"}, {"claim": "K7"}]);
    let call =
        json!({"resumed": true, "today": "2026-03-03", "contact": {"name": "Ada"}, "steps": steps});
    let steps = play_with(&source, &call, &[]);
    assert_eq!(
        steps[0]["texts"]["identity"],
        "<role>true 2026-03-03 Ada</role>"
    );
    let views = [0, 1, 3, 4].map(|index| view(&steps[index]));
    assert_eq!(
        views,
        [
            "phone/voice false -",
            "phone/voice true -",
            "whatsapp/text true -",
            "whatsapp/text true K7"
        ]
    );
}

#[test]
fn a_tool_collapses_the_history_and_a_view_cannot() {
    let members = "#[tool] fn wrap() { Call.collapse('All agreed.'); } #[tool] fn idle() {}";
    let steps = play(
        &agent(members, "Call.collapse('No.');"),
        json!([{"tool": "idle"}, {"tool": "wrap"}]),
    );
    assert_eq!(steps[1]["history"][0]["role"], "tool_call");
    assert_eq!(steps[2]["history"][0]["role"], "summary");
    assert!(
        steps[2]["history"][0]["text"]
            .as_str()
            .unwrap()
            .ends_with("All agreed.")
    );
}

#[test]
fn set_keeps_each_fields_type_and_place_and_replaces_objects_whole() {
    let members =
        "int seats: 0, delay: 5s, fares: map(), stops: set(), trip: { to: 'Ely', late: true }
        #[tool] fn turn() { self.trip.back = 'Diss'; }";
    let source = agent(
        members,
        "ctx.push(`${self.delay} ${typeof self.fares} ${typeof self.stops} ${self.trip.late ?? '-'}`);",
    );
    let fields = json!({"trip": {"to": "Rye"}, "seats": "3", "delay": 7, "fares": {"a": 1}, "stops": [2, 2]});
    let steps = play(&source, json!([{"set": fields}, {"tool": "turn"}]));
    assert_eq!(view(&steps[1]), "7s map set -");
    let state =
        r#"{"seats":3,"delay":7.0,"fares":{"a":1},"stops":[2],"trip":{"to":"Rye","back":"Diss"}}"#;
    assert_eq!(steps[2]["state"].to_string(), state);
}

#[test]
fn a_value_that_holds_itself_is_cut_short() {
    let members = "trip: {}, legs: []
        #[tool] fn knot() { self.trip.me = self.trip; self.legs.push_back(self.legs); }";
    let steps = play(&agent(members, ""), json!([{"tool": "knot"}]));
    assert_eq!(
        steps[1]["state"],
        json!({"trip": {"me": "…"}, "legs": ["…"]})
    );
    assert_eq!(problems(&steps[1]), NONE);
}

#[test]
fn init_runs_before_the_first_render() {
    let source = agent(
        "ready: 'no' #[init] fn prepare() { self.ready = 'yes'; }",
        "ctx.push(self.ready);",
    );
    assert_eq!(view(&play(&source, json!([]))[0]), "yes");
}

#[test]
fn a_view_that_counts_or_draws_lots_runs_at_every_turn() {
    for view_code in [
        "self.count += 1; ctx.push(self.count);",
        "ctx.push(nanoid());",
        "ctx.push(`${Time.now_ns()}`);",
    ] {
        let steps = play(
            &agent("count: 0", view_code),
            json!([{"caller": "a"}, {"caller": "b"}]),
        );
        assert_ne!(view(&steps[1]), view(&steps[2]), "{view_code}");
    }
}

#[test]
fn what_the_agent_prints_stays_out_of_the_json() {
    let members = "#[tool] fn chatter() { pln('one ', 1); err('two'); dbg('three'); trace(1); let x = mistyped; }";
    let project = project(
        &agent(members, ""),
        &json!({"steps": [{"tool": "chatter"}]}),
    );
    let ran = project.run(&["run", ".", "calls/call.json", "--json"]);
    assert_eq!(result(&ran.json()["steps"][1]), ("", false));
    for line in [
        "one 1\n",
        "two\n",
        "three\n",
        "agent.stof:2: warning: unknown name 'mistyped'",
    ] {
        assert!(ran.stderr.contains(line), "{line} is not in {}", ran.stderr);
    }
}
