//! What the sandbox cannot know never decides the prompt: it fails at the user's line, and names `--node`.

use serde_json::json;

use super::viewing;
use crate::support::{NONE, Project, Ran, tsx};

const IMPORTS: &str = "import { existsSync, readFileSync, readdirSync } from 'node:fs'; import { Pool } from 'pg'; \
                       const settings = JSON.parse(readFileSync('settings.json', 'utf8'));";

fn view_of(project: &Project) -> Ran {
    let mut command = project.command(&["prompt", ".", "--block", "view"]);
    command
        .env("DESK_NAME", "Harbour")
        .env("DESK_EMPTY", "")
        .env_remove("DESK_UNSET");
    command.output().unwrap().into()
}

#[test]
fn a_value_that_only_node_knows_fails_at_load_or_in_the_view() {
    for value in [
        "existsSync('x') ? 'Shut.' : 'Open.'",
        "settings.shut && 'Shut.'",
        "String(!settings.shut)",
        "String(Boolean(settings.shut))",
        "String(settings.plan === 'gold')",
        "String(settings.plan == null)",
        "typeof settings.plan",
        "(() => { switch (settings.plan) { default: return 'Basic.'; } })()",
        "(() => { if (settings.shut) return 'Shut.'; })()",
        "({ gold: 'Gold.' })[settings.plan] ?? 'Basic.'",
        "String(settings.seats > 2)",
        "settings.seats * 2",
        "parseInt(settings.seats)",
        "`${settings.name}`.toUpperCase()",
        "JSON.stringify({ name: settings.name })",
        "({ name: 'Usual.', ...settings }).name",
        "[...readdirSync('.')].length",
        "process.cwd()",
        "Array.from({ length: 70 }, (_, n) => n).sort((a, b) => (a % 2 > b % 2 ? 1 : -1)).join()",
        "process.env.DESK_NAME ?? 'our desk'",
        "String(process.env.DESK_NAME === 'Harbour')",
        "String(Object.keys(process.env).length)",
        "(() => { try { return new FormData().has('a') ? 'Yes.' : 'No.'; } catch { return 'Fell back.'; } })()",
    ] {
        let at_load = viewing(&format!("{IMPORTS} const made = {value};"), "<p>{made}</p>");
        for agent in [at_load, viewing(IMPORTS, value)] {
            let ran = view_of(&Project::with(&[("agent.tsx", &agent)]));
            assert_ne!(ran.code, Some(0), "{agent}");
            assert_eq!(ran.stdout.trim(), "", "{agent}");
            ran.says(&["agent.tsx:", "is not available", "--node"]);
        }
    }
}

#[test]
fn what_is_the_same_on_node_still_renders() {
    let preamble = format!(
        "{IMPORTS} if (!process.env.DESK_NAME) throw new Error('Set it.'); \
         const address = `${{process.env.DESK_NAME}}/v1`, pool = new Pool({{ address }});"
    );
    let view = "[process.env.DESK_UNSET ?? 'usual', process.env.DESK_EMPTY || 'empty', pool ? 'pool' : '', \
                'DESK_NAME' in process.env, typeof nowhere].join()";
    let ran = view_of(&Project::with(&[("agent.tsx", &viewing(&preamble, view))]));
    assert_eq!(ran.exits(0).stdout, "usual,empty,pool,true,undefined\n");
}

#[test]
fn a_variable_that_dotenv_would_set_is_not_taken_for_unset() {
    let view = "process.env.DESK_UNSET ?? 'usual'";
    let project = Project::with(&[("agent.tsx", &viewing("import 'dotenv/config';", view))]);
    assert_eq!(view_of(&project).stdout, "usual\n");
    project.write(".env", "export DESK_UNSET = Quay\n");
    view_of(&project)
        .exits(1)
        .says(&["process.env.DESK_UNSET is not available"]);
}

#[test]
fn a_stand_in_reaches_no_result_and_opens_no_tool() {
    let members = "/** 1 */ @tool({}) name() { return { name: settings.name }; }
                   /** 2 */ @tool({}) polite() { try { return readFileSync('x'); } catch { throw new ToolFailed('Down.'); } }";
    let project = Project::with(&[("agent.tsx", &tsx(IMPORTS, members))]);
    let ran = project.play(json!([{"tool": "name"}, {"tool": "polite"}]));
    assert_eq!(
        ran.problems(),
        [
            "1 error tool-failed agent.tsx:2",
            "2 error tool-failed agent.tsx:3"
        ]
    );

    let gated = "/** 1 */ @tool({ when: () => settings.open }) book() {}";
    let ran = Project::with(&[("agent.tsx", &tsx(IMPORTS, gated))]).play(json!([]));
    assert_eq!(ran.problems(), ["0 error render-failed agent.tsx:2"]);
    assert_eq!(ran.steps()[0]["open_tools"], json!(NONE));
}
