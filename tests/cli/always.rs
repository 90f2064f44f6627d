//! `[[always]]`, `refused`, and the arguments of the tools that a turn expects.

use serde_json::{Value, json};

use crate::support::{NONE, Project, Ran, assert_has, list, text};

/// `pay` is on line 4, and is open too early. The line about the sizes, on line 7, stays too long.
const SHOP: &str = "stage: 'ask' | 'pay' = 'ask'; sizes: string[] = []; tries = 0;
/** Picks a size. */ @tool({ stage: 'ask' }) pick(size: string) { this.sizes = [size]; this.stage = 'pay'; }
/** Takes the money. */ @tool() pay() { return 'Paid'; }
get isStuck() { return this.tries > 2; }
render() { return <>{this.stage === 'ask' ? <p>Ask what they want.</p> : <p>Name the price.</p>}
{this.sizes.length > 0 && <p>List the sizes: {this.sizes.join()}.</p>}</>; }";

const RULES: &str = "[[always]]
when = { stage = 'ask' }
closed_tools = ['pay']

[[always]]
when = { stage = 'pay' }
view_lacks = 'List the sizes'
";

fn shop(members: &str, rules: &str) -> Project {
    let project = Project::tsx(members);
    let steps = json!([
        { "caller": "A shirt." }, { "tool": "pick", "args": { "size": "M" } }, { "agent": "Ten." },
    ]);
    project.write("calls/shirt.json", json!({ "steps": steps }).to_string());
    project.write("cutline.toml", rules);
    project
}

fn mended() -> String {
    SHOP.replace("@tool()", "@tool({ stage: 'pay' })")
        .replace("{this.sizes.l", "{this.stage === 'ask' && this.sizes.l")
}

fn check(project: &Project) -> Ran {
    project.run(&["check", "--json"])
}

fn messages(ran: &Ran, rule: &str) -> Vec<String> {
    let json = ran.json();
    let problems = list(&json["problems"]).iter();
    let of_the_rule = problems.filter(|problem| problem["rule"] == rule);
    of_the_rule
        .map(|problem| text(&problem["message"]).to_owned())
        .collect()
}

#[test]
fn a_broken_rule_is_one_error_at_the_line_to_blame() {
    let project = shop(SHOP, RULES);
    let checked = check(&project);
    assert_eq!(
        checked.exits(1).findings(),
        ["error always agent.tsx:4", "error always agent.tsx:7"]
    );
    assert_eq!(
        messages(&checked, "always"),
        [
            "`pay` must be closed while `stage` is \"ask\"",
            "the view must not have \"List the sizes\" while `stage` is \"pay\""
        ]
    );
    checked.prints(&["the rule is at cutline.toml:5"]);
    assert_eq!(
        project
            .run(&["run", ".", "shirt", "--json"])
            .exits(1)
            .problems(),
        [
            "0 error always agent.tsx:4",
            "1 error always agent.tsx:4",
            "2 error always agent.tsx:7",
            "3 error always agent.tsx:7"
        ]
    );
    let mended = check(&shop(&mended(), RULES));
    assert_eq!(
        mended.exits(0).findings(),
        ["note never-rendered agent.tsx:7"]
    );
}

#[test]
fn a_tool_that_must_be_closed_is_blamed_at_its_gate() {
    let members = SHOP.replace("@tool() pay", "@tool({\nconfirm: true,\n})\npay");
    let checked = check(&shop(&members, "[[always]]\nclosed_tools = 'pay'"));
    assert_eq!(checked.findings(), ["error always agent.tsx:4"]);
}

#[test]
fn a_text_that_is_missing_is_an_error_at_its_rule() {
    let project = shop(SHOP, "\n[[always]]\nview_has = ['Ask what', '.']");
    assert_eq!(
        check(&project).exits(1).findings(),
        ["error always cutline.toml:2"]
    );
}

#[test]
fn a_rule_that_could_never_fail_does_not_pass_in_silence() {
    for (rule, finding, words) in [
        (
            "closed_tools = ['pai']",
            "error always",
            "the nearest is `pay`",
        ),
        (
            "when = { stge = 'ask' }\nview_has = 'x'",
            "error always",
            "the nearest is `stage`",
        ),
        (
            "agent = 'nobody'\nview_has = 'x'",
            "error always",
            "unknown agent `nobody`",
        ),
        (
            "when = { stage = 'Pay' }\nview_has = 'x'",
            "note skipped",
            "no call has a prompt while",
        ),
    ] {
        let checked = check(&shop(SHOP, &format!("[[always]]\n{rule}")));
        assert_eq!(checked.findings(), [format!("{finding} cutline.toml:1")]);
        checked.prints(&[words]);
    }
    for (rule, line, cause) in [
        ("when = { stage = 'ask' }", 1, "asks for nothing"),
        ("view_has = ['']", 1, "an empty text"),
        ("view_lack = ['x']", 2, "the nearest is `view_lacks`"),
        ("view_lacks = 3", 2, "a text, or a list of texts"),
    ] {
        let project = shop(SHOP, &format!("[[always]]\n{rule}"));
        let place = format!("cutline.toml:{line}");
        project.prompt(&[]).is_refused(&[&place, cause]);
    }
}

#[test]
fn agents_that_share_a_file_can_have_rules_of_their_own() {
    let project = Project::with(&[
        ("agents/shop/agent.tsx", &crate::support::tsx("", SHOP)),
        (
            "agents/desk/agent.tsx",
            &crate::support::tsx("", "render() { return <p>Hi.</p>; }"),
        ),
    ]);
    let always = |rule: &str| {
        let mut findings = check(project.write("cutline.toml", rule)).findings();
        findings.retain(|finding| finding.contains("always"));
        findings
    };
    assert_eq!(
        always("[[always]]\nclosed_tools = 'pay'"),
        ["warning always cutline.toml:1", "error always agent.tsx:4"]
    );
    assert_eq!(
        always("[[always]]\nagent = 'shop'\nclosed_tools = 'pay'"),
        ["error always agent.tsx:4"]
    );
}

/// The calls that `explore` gives for broken rules, each of which breaks one when it is played.
fn counterexamples(project: &Project) -> Vec<Value> {
    let explored = project.run(&["explore", ".", "--json", "--tries", "600"]);
    let problems = explored.json()["problems"].clone();
    let broken = list(&problems).iter().filter(|one| one["rule"] == "always");
    let calls = Vec::from_iter(broken.map(|problem| problem["call"].clone()));
    explored.exits(i32::from(!calls.is_empty()));
    for call in &calls {
        project.play(call.clone()).exits(1).says(&["error[always]"]);
    }
    calls
}

#[test]
fn explore_finds_a_state_that_breaks_a_rule_and_none_once_it_is_mended() {
    let project = Project::tsx(SHOP);
    let calls = counterexamples(project.write("cutline.toml", RULES));
    assert_eq!(calls.len(), 2);
    assert_eq!(calls[0]["steps"], json!([]));
    assert_eq!(calls[1]["steps"][0]["set"]["stage"], "pay");
    assert_eq!(counterexamples(&shop(&mended(), RULES)), [Value::Null; 0]);
}

#[test]
fn explore_aims_at_gates_and_knows_derived_fields() {
    let gate = "@tool({ when: ({ stage, tries, sizes }) => stage === 'pay' || (tries === 7 && sizes.length > 1) })";
    let project = shop(&mended().replace("@tool({ stage: 'pay' })", gate), RULES);
    check(&project).exits(0);
    assert_eq!(counterexamples(&project)[0]["steps"][0]["set"]["tries"], 7);

    let rule = "[[always]]\nwhen = { isStuck = true }\nview_has = 'Offer a person'";
    let calls = counterexamples(&shop(SHOP, rule));
    assert!(calls[0]["steps"][0]["set"]["tries"].as_f64() > Some(2.0));
}

#[test]
#[ignore = "needs Ruby and Python"]
fn explore_holds_the_other_languages_to_rules_too() {
    let rule = "[[always]]\nwhen = { paid = true }\nview_lacks = 'Name the price'";
    for project in [
        Project::ruby(
            "state :paid\nstate :total",
            "<% if total && total > 5 %>Name the price.<% end %>",
        ),
        Project::python(
            "paid: bool = False\ntotal: int = 0",
            "{% if total > 5 %}Name the price.{% endif %}",
        ),
    ] {
        let calls = counterexamples(project.write("cutline.toml", rule));
        assert_eq!(calls[0]["steps"][0]["set"]["paid"], true);
    }
}

#[test]
fn a_refusal_that_is_expected_is_a_passing_test_with_a_transcript() {
    let project = Project::tsx(&mended());
    let guard = |tool: &str| json!([{ "tool": tool, "expect": { "refused": true } }]);
    let refused = project.play(guard("pay"));
    assert_eq!(refused.exits(0).problems(), NONE);
    assert_eq!(refused.results(), ["pay is not available now"]);
    let slip = project.play(guard("pai"));
    assert_eq!(
        slip.exits(1).problems(),
        ["1 error closed-tool call.json:1"]
    );

    project.write(
        "calls/guard.json",
        json!({ "steps": guard("pay") }).to_string(),
    );
    project.run(&["check", "--update"]).exits(0);
    let transcript = project.read("calls/guard.transcript.txt").unwrap();
    assert_has(&transcript, &["pay is not available now"]);

    let open = Project::tsx(SHOP).play(guard("pay"));
    open.exits(1)
        .says(&["expected `pay` to be refused, and it is open"]);
    let misplaced = project.play(json!([{ "caller": "Hi", "expect": { "refused": true } }]));
    misplaced.is_refused(&["`refused` is about a call of a tool"]);
}

#[test]
fn an_allow_that_cannot_apply_fails_the_check_and_the_rest_of_the_file_holds() {
    let settings = "model = 'claude-haiku-4-5'\nallow = ['closed-tool', 'below-minimum']";
    let project = shop(SHOP, settings);
    let checked = check(&project);
    assert_eq!(
        checked.exits(1).findings(),
        ["error bad-file cutline.toml:2"]
    );
    assert_eq!(messages(&checked, "below-minimum"), NONE);
    checked.prints(&["cannot silence `closed-tool`", "refused"]);

    let ran = project.run(&["run", ".", "shirt", "--json"]);
    assert_eq!(
        ran.exits(0).problems(),
        ["0 warning bad-file cutline.toml:2"]
    );
    assert_eq!(ran.json()["model"], "claude-haiku-4-5");
}

#[test]
fn expected_tools_may_have_arguments_and_then_an_order() {
    let unmet = |tools: Value| {
        let steps = json!([
            { "caller": "A shirt.", "expect": { "tools": tools } },
            { "tool": "pick", "args": { "size": "M", "note": { "gift": true, "to": "Bo" } }, "set": {} },
            { "tool": "pay" },
        ]);
        let project = Project::tsx(SHOP);
        project.write("calls/a.json", json!({ "steps": steps }).to_string());
        check(&project)
    };
    let pick = |args: Value| json!({ "tool": "pick", "args": args });
    unmet(json!(["pay", "pick"])).exits(0);
    unmet(json!(["pay", pick(json!({ "note": { "gift": true } })), { "tool": "pay" }])).exits(0);
    let wrong = unmet(json!([pick(json!({ "size": "L" }))]));
    assert_eq!(
        messages(&wrong, "expectation"),
        ["expected `pick` to be called with {\"size\":\"L\"}"]
    );
    assert_has(
        text(&wrong.json()["problems"][0]["hint"]),
        &["pick {\"size\":\"M\""],
    );
    assert_eq!(
        messages(
            &unmet(json!([{ "tool": "pay" }, { "tool": "pick" }])),
            "expectation"
        ),
        ["expected `pick` to be called, after the tools that are listed before it"]
    );
    let slip = unmet(json!([{ "tool": "pick", "arg": {} }]));
    slip.exits(2).prints(&["the nearest is `args`"]);
}

#[test]
fn the_schema_knows_every_expectation() {
    let schema = Project::with(&[]).run(&["schema"]).json();
    let expect = &schema["definitions"]["Expect"]["properties"];
    assert_eq!(expect["refused"]["type"], "boolean");
    assert_eq!(expect["judge"]["items"]["type"], "string");
    let forms = &schema["definitions"]["ExpectedCall"]["anyOf"];
    assert_eq!(forms[0]["type"], "string");
    assert_eq!(forms[1]["required"], json!(["tool"]));
}
