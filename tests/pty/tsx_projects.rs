//! A TypeScript project in the workbench: what is watched, and what `--node` may run.

use crate::terminal::{END, Folder};

const CALL: &str = r#"{"steps": [{"caller": "Hi"}, {"tool": "ring"}]}"#;

fn viewing(imports: &str, view: &str) -> String {
    format!(
        "import {{ Agent }} from '@pinecall/agents'; {imports}\n\
         /** A desk. */ export default class Desk extends Agent {{ render() {{ return <p>{view}</p>; }} }}"
    )
}

#[test]
fn tsconfig_package_json_and_an_install_are_followed() {
    let paths = |folder: &str| {
        format!(r#"{{"compilerOptions": {{"paths": {{"@/*": ["./{folder}/*"]}}}}}}"#)
    };
    let imports = |file: &str| format!(r##"{{"imports": {{"#b": "./{file}"}}}}"##);
    let agent = viewing(
        "import { a } from '@/a'; import { a as b } from '#b'; import { c } from 'kit';",
        "{a}-{b}-{b === 'two' && a === 'one' ? typeof c : ''}",
    );
    let folder = Folder::with(&[
        ("desk/agent.tsx", &agent),
        ("desk/tsconfig.json", r#"{"extends": "./base.json"}"#),
        ("desk/base.json", &paths("one")),
        ("desk/package.json", &imports("one/a.ts")),
        ("desk/one/a.ts", "export const a = 'one';"),
        ("desk/two/a.ts", "export const a = 'two';"),
    ]);
    let mut terminal = folder.open(&["desk"]);
    terminal.shows("one-one-");
    folder.save("desk/base.json", &paths("two"));
    terminal.shows("two-one-");
    folder.save("desk/package.json", &imports("two/a.ts"));
    terminal.shows("two-two-");
    folder.save("desk/tsconfig.json", &paths("one"));
    terminal.shows("install the project's packages");

    // An install, and then an upgrade, whose files must not be taken from the cache.
    for (version, value, shown) in [(1, "1", "one-two-number"), (2, "''", "one-two-string")] {
        folder.write("desk/node_modules/kit/index.js", "export * from './c.js';");
        folder.write(
            "desk/node_modules/kit/c.js",
            &format!("export const c = {value};"),
        );
        folder.write(
            "desk/node_modules/kit/package.json",
            &format!(r#"{{"version": "{version}"}}"#),
        );
        terminal.shows(shown);
    }
}

const WRITES: &str = r#"import { Agent, tool } from "@pinecall/agents";
import { appendFileSync } from "node:fs";
import { Rings } from "./Rings";
try { appendFileSync("ran.txt", ""); } catch {}
/** A desk. */
export default class Desk extends Agent {
  rung: Date[] = [];
  /** Rings. */
  @tool({})
  ring() {
    appendFileSync("ran.txt", "T");
    this.rung = [new Date(0)];
  }
  render() {
    return <p>Outer <Rings rung={this.rung} /></p>;
  }
}
"#;

fn component(word: &str) -> String {
    format!(
        "export const Rings = ({{ rung }}) => <>{word} {{rung[0]?.getFullYear() ?? 'never'}}</>;"
    )
}

fn writing_project() -> Folder {
    Folder::with(&[
        ("desk/agent.tsx", WRITES),
        ("desk/Rings.tsx", &component("first")),
        ("desk/calls/call.json", CALL),
    ])
}

#[test]
#[ignore = "needs Node"]
fn on_node_saving_a_component_or_the_view_runs_no_tool() {
    let folder = writing_project();
    let mut terminal = folder.open(&["desk", "--node"]);
    terminal.shows("Run this project's code?");
    assert!(!folder.path("desk/ran.txt").exists());
    terminal
        .press("y")
        .shows("Outer first never")
        .press(END)
        .shows("Outer first 1970");

    folder.save("desk/Rings.tsx", "export const Rings = <");
    terminal.shows("syntax error");
    folder.save("desk/Rings.tsx", &component("second"));
    terminal.shows("second 1970");
    let edited = WRITES.replace("Outer", "Edited");
    folder.save("desk/agent.tsx", &edited);
    terminal.shows("Edited");
    assert_eq!(folder.read("desk/ran.txt"), "T");

    folder.save(
        "desk/agent.tsx",
        &edited.replace("new Date(0)", "new Date(4e10)"),
    );
    terminal.shows("1971");
    assert_eq!(folder.read("desk/ran.txt"), "TT");
    terminal.leaves_no_child();
}

#[test]
#[ignore = "needs Node"]
fn a_project_that_begins_to_ask_for_node_is_asked_about_before_any_of_it_runs() {
    let folder = writing_project();
    let mut terminal = folder.open(&["desk"]);
    terminal.shows("Outer first never").press(END).shows("2/2");
    folder.save("desk/cutline.toml", "runtime = \"node\"\n");
    terminal.shows("Run this project's code?");
    assert!(!folder.path("desk/ran.txt").exists());
    terminal.press("y").shows("1970");
    assert_eq!(folder.read("desk/ran.txt"), "T");
}
