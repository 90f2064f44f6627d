//! Agents written for each release of Pinecall's TypeScript SDK, and what it refuses.

use serde_json::json;

use crate::support::{NONE, Project, tsx};

fn agent(source: &str) -> Project {
    Project::with(&[("agent.tsx", source)])
}

#[test]
fn the_oldest_keep_their_settings_in_fields() {
    let project = agent(
        "import { Agent, Stages } from 'pinecall';
         /** Old. */
         export default class Old extends Agent {
           phone = '+15550100'; voice = 'carolina'; llm = 'haiku'; language = 'es'; memory = { remember: [] };
           knowledge = './knowledge/page.md';
           stage: Stages<'a'> = 'a';
           helper = () => 1;
         }",
    );
    let opening = &project
        .write("knowledge/page.md", "Open at nine.\n")
        .play(json!([]))
        .steps()[0];
    assert_eq!(
        (&opening["state"], &opening["texts"]["knowledge"]),
        (&json!({"stage": "a"}), &json!("Open at nine."))
    );
}

#[test]
fn later_ones_use_statics_and_decorators() {
    let project = agent(
        "import { Agent, judge, llm, state, view, voice } from '@pinecall/agents';
         import { Card } from '@pinecall/agents/panels';
         const Panel = () => <Card>For the console.</Card>;
         /** Replaced by the static. */
         @voice('cartesia', 'x') @llm('openai', 'y') @judge({}) @view(Panel, 'Desk')
         export default class Middle extends Agent {
           static doc = 'From a static.';
           static knowledge = { path: 'none.md', text: 'By heart.' };
           static events = { paid: { from: ['app'] } };
           @state stage = 'a';
           @state({ pii: true }) name?: string;
           cache = new Map();
           onEvent(name: string) { this.stage = name; }
         }",
    );
    let ran = project.play(json!([{"event": "paid"}, {"event": "payed"}]));
    assert_eq!(
        ran.steps()[1]["state"],
        json!({"stage": "paid", "name": null})
    );
    assert_eq!(
        ran.says(&["the nearest is `paid`"]).problems(),
        ["2 error unknown-event call.json:1"]
    );
    assert!(
        project
            .block("identity", &[])
            .starts_with("From a static.\n\n")
    );
    assert_eq!(
        (project.block("knowledge", &[]), project.view()),
        ("By heart.".to_owned(), String::new())
    );
}

#[test]
fn the_newest_use_the_agent_decorator_and_unknown_api_is_only_a_note() {
    let project = agent(
        "import { Agent, agent, GetEmail, improvise, novelty, task } from '@pinecall/agents';
         /** New. */
         @agent({ greeting: improvise('Say hello'), channelRules: false, takes: [GetEmail, task({}), novelty()],
           marvels: true,
           judges: [] })
         export default class New extends Agent { render() { return <p>Here.</p>; } }",
    );
    let ran = project.prompt(&[]);
    ran.exits(0)
        .says(&[
            "agent.tsx:1: note[unknown-api]: `novelty`",
            "agent.tsx:4: note[unknown-api]: the @agent key `marvels`",
        ])
        .prints(&["New.\n", "</protocols>\n\n──", "Here."]);
    assert_eq!(ran.stderr.matches("note[").count(), 2, "{}", ran.stderr);
}

#[test]
fn the_class_may_be_exported_in_any_way() {
    let class =
        "class Desk extends Agent { /** Acts. */ @tool({}) act() {} render() { return 'Here.'; } }";
    for export in [
        format!("/** Doc. */ {class} export default Desk;"),
        format!("/** Doc. */ @agent({{}}) export {class} export {{ Desk as default }};"),
        format!("/** Doc. */ export default @agent({{}}) {class}"),
        format!("/** Doc. */ export default {}", class.replace("Desk ", "")),
    ] {
        let project = agent(&format!(
            "import {{ Agent, agent, tool }} from 'pinecall'; {export}"
        ));
        project
            .prompt(&[])
            .exits(0)
            .prints(&["──\nDoc.\n", "- act: Acts.", "Here."]);
    }
}

#[test]
fn a_plain_ts_agent_needs_no_jsx() {
    let source = "import * as sdk from 'pinecall'; enum Mood { Calm = 'calm' }
        export default class extends sdk.Agent { #mood = <Mood>'calm'; render() { return this.#mood + Mood.Calm; } }";
    assert_eq!(Project::with(&[("agent.ts", source)]).view(), "calmcalm");
}

#[test]
fn what_pinecall_refuses_is_refused_at_its_line() {
    let cases = [
        ("@tool({}) quiet() {}", "needs a /** doc comment */"),
        (
            "/** Doc. */ @tool({}) field = () => 1;",
            "`field` is a field",
        ),
        ("/** Doc. */ @tool({}) $odd() {}", "cannot name a tool"),
        (
            "/** Doc. */ @tool({ pii: ['nmae'] }) note(name: string) {}",
            "`nmae` as pii",
        ),
        (
            "/** Doc. */ @tool({ stage: 'a' }) note() {}",
            "no `stage` field",
        ),
        ("/** Doc. */ @tool note() {}", "must be called"),
        (
            "/** Doc. */ @tool({}) note(say: string) {}",
            "a parameter named `say`",
        ),
        (
            "@state({ pii: true, visibility: 'public' }) name = '';",
            "`name` is pii",
        ),
    ];
    for (members, cause) in cases {
        agent(&tsx("import { state } from 'pinecall';", members))
            .prompt(&[])
            .is_refused(&["agent.tsx:2:", cause]);
    }
    let two_panels = tsx(
        "import { view } from 'pinecall'; @view(() => 1) @view(() => 2)",
        "",
    );
    agent(&two_panels)
        .prompt(&[])
        .is_refused(&["agent.tsx:1:", "one @view"]);
    agent("export class Desk {}")
        .prompt(&[])
        .is_refused(&["agent.tsx", "default export"]);
}

#[test]
fn hooks_get_their_arguments() {
    let project = Project::tsx(
        "seen: unknown = null;
         async onCall(call) { this.seen = call; }
         onMemory([op], call) { this.seen = [op.op, op.query, op.facts[0].text, call.channel]; }
         onEvent(name, data, meta) { this.seen = [name, data, meta]; }
         onEnd(call) { this.seen = call.from; }",
    );
    let steps = json!([{"caller": "Hi"}, {"recall": ["Cat"]}, {"event": "paid", "data": {"sum": 3}}, {"hangup": true}]);
    let ran =
        project.play(json!({"channel": "web", "from": "+1555", "contact": "c1", "steps": steps}));
    let call = json!({"id": "call_simulated", "contact": "c1", "from": "+1555", "channel": "web", "medium": "voice"});
    let event = json!(["paid", {"sum": 3}, {"source": "app", "seq": 1}]);
    assert_eq!(
        ran.each("/state/seen"),
        json!([call, call, ["recall", "Hi", "Cat", "web"], event, "+1555"])
    );
}

#[test]
fn the_call_answers_every_verb_at_once() {
    let project = Project::tsx(
        "/** 1 */ @tool({}) async act() {
           const { call } = this;
           call.hold(); call.unhold(); call.dtmf('1'); call.callback('+1', {}); call.optOut(); call.send('t', {});
           call.invite(); call.participant('a').mute(); call.claim('4821'); call.hangup(); this.log('x', 1);
           const { history: { length, last }, today, claimed, metadata, shared } = call;
           return [await this.say('Hi'), await call.reply('Go'), (await call.transfer('+2')).ok, (await call.attention('?')).ok,
             await this.last('c'), await this.knowledge.search('q', { k: 1 }), length, last.who, today, claimed, metadata, shared];
         }",
    );
    let chunks = json!([{"path": "a.md", "heading": "A", "text": "One"}, {"text": "Two"}]);
    let steps = json!([{"caller": "Hi"}, {"search": chunks}, {"tool": "act"}]);
    let ran = project.play(
        json!({"today": "2026-03-03", "metadata": {"a": 1}, "shared": {"b": 2}, "steps": steps}),
    );
    let items = json!([true, true, true, true, null, [chunks[0]], 1, "user", "2026-03-03", "4821", {"a": 1}, {"b": 2}]);
    assert_eq!(ran.results()[1], json!({ "items": items }).to_string());
    assert_eq!(ran.problems(), NONE);
}

#[test]
fn a_tool_that_asks_a_task_is_told_to_script_its_step() {
    let project = agent(
        "import { Agent, GetEmail, tool } from '@pinecall/agents';
         export default class Desk extends Agent {
           /** Asks. */ @tool() async receipt() { return this.ask(GetEmail); } }",
    );
    let ran = project.play(serde_json::json!([{"tool": "receipt"}]));
    assert_eq!(ran.problems(), ["1 error tool-failed agent.tsx:3"]);
    ran.says(&["`this.ask`", "script this step"]);
}

#[test]
fn an_agents_note_may_build_on_the_usual_one() {
    let agent = crate::support::tsx(
        "import { CHANNEL_RULES } from '@pinecall/agents';",
        "channelRules = { sms: `${CHANNEL_RULES.sms} Sign it.` }; render() { return this.call.medium; }",
    );
    let ran = Project::with(&[("agent.tsx", &agent)]).prompt(&["--channel", "sms"]);
    ran.exits(0)
        .prints(&["links out in full. Sign it.", "──\ntext"]);
    assert!(!ran.stderr.contains("unknown-api"), "{}", ran.stderr);
}
