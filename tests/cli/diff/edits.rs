//! Edits that no call shows, and gates.

use serde_json::{Value, json};

use super::{agents, changes, commit, edit};
use crate::support::{Project, assert_has, list, text, tsx};

/// One agent in one language. Its `vip` is false, and `upgrade` opens only with it.
struct Desk {
    project: Project,
    code: &'static str,
    view: &'static str,
    /// The line that only a `vip` gets.
    branch: &'static str,
    comment: &'static str,
    /// The gate of `upgrade`, and one that opens it.
    gate: [&'static str; 2],
    flags: &'static [&'static str],
}

fn tsx_desk(flags: &'static [&'static str]) -> Desk {
    let members = "vip = false;
// A remark.
get perk() { return 'the lounge'; }
/** Upgrades. */
@tool({
  when: (state) => state.vip,
})
upgrade() {
  return 'Upgraded.';
}
render() { return <>
  <p>Offer two times.</p>
  {this.vip && <p>Offer two drinks in {this.perk}.</p>}
</>; }";
    Desk {
        project: Project::with(&[("desk/agent.tsx", &tsx("", members))]),
        code: "desk/agent.tsx",
        view: "desk/agent.tsx",
        branch: "  {this.vip && <p>Offer two drinks in {this.perk}.</p>}\n",
        comment: "// A remark.",
        gate: ["=> state.vip", "=> !state.vip"],
        flags,
    }
}

fn stof_desk() -> Desk {
    let agent = "Agent: {
    vip: false
    // A remark.
    fn perk() -> str { 'the lounge' }
    #[tool]
    #[stage('later')]
    fn upgrade() -> str {
        'Upgraded.'
    }
    stage: 'first'
    fn render() -> prompt {
        const tree = prompt(tag = 'context');
        tree.push('Offer two times.');
        if (self.vip) tree.push(`Offer two drinks in ${self.perk()}.`);
        tree
    }
}";
    Desk {
        project: Project::with(&[("desk/agent.stof", agent)]),
        code: "desk/agent.stof",
        view: "desk/agent.stof",
        branch: "        if (self.vip) tree.push(`Offer two drinks in ${self.perk()}.`);\n",
        comment: "// A remark.",
        gate: ["stage('later')", "stage('first')"],
        flags: &[],
    }
}

fn no_edit_is_lost(desk: Desk) {
    let Desk {
        code, view, branch, ..
    } = desk;
    let project = commit(desk.project);
    // Each change and edit as `part before => after`, with a `*` if a call shows it.
    let after = |edits: &[(&str, &str, &str)]| -> Vec<String> {
        crate::git::run(&project.path(""), &["checkout", "-q", "."]);
        for (file, old, new) in edits {
            edit(&project, file, old, new);
        }
        let agent = &agents(&project, desk.flags)[0];
        let in_brief = |change: &Value| {
            let [part, before, after] = ["part", "before", "after"].map(|key| text(&change[key]));
            let mark = if change["steps"] == json!([]) {
                ""
            } else {
                "*"
            };
            format!("{part}{mark} {before} => {after}")
        };
        let all = [list(&agent["changes"]), list(&agent["source_edits"])].concat();
        all.iter().map(in_brief).collect()
    };
    let line = branch.trim();
    let changed = |old, new| format!("view {line} => {}", line.replace(old, new));

    let remark = desk.comment.replace("A remark", "Other words");
    assert_eq!(after(&[(code, desk.comment, &remark)]), [""; 0]);
    let (times, drinks) = (
        (view, "two times", "three times"),
        (view, "two drinks", "three drinks"),
    );
    let shown = "view* Offer two times. => Offer three times.";
    assert_eq!(after(&[times]), [shown]);
    assert_eq!(after(&[times, drinks]), [shown, &changed("two", "three")]);
    assert_eq!(after(&[(view, branch, "")]), [format!("view {line} => ")]);
    let more = branch.replace("drinks", "snacks");
    assert_eq!(
        after(&[(view, branch, &format!("{branch}{more}"))]),
        [format!("view  => {}", more.trim())]
    );
    let stricter = branch.replacen("vip", "vip == 7", 1);
    assert_eq!(
        after(&[(view, branch, &stricter)]),
        [format!("view {line} => {}", stricter.trim())]
    );
    for (old, new) in [("lounge", "garden"), ("Upgraded.", "Moved up.")] {
        let found = after(&[(code, old, new)]);
        assert_eq!(found.len(), 1, "{found:?}");
        assert!(!found[0].contains('*'), "{found:?}");
        assert_has(&found[0], &[old, new]);
    }

    assert_eq!(
        after(&[(code, desk.gate[0], desk.gate[1])]),
        ["tools* upgrade is closed => upgrade is open"]
    );
    let gate = &agents(&project, desk.flags)[0]["changes"][0];
    let source = project.read(code).unwrap();
    let index = source.lines().position(|line| line.contains(desk.gate[1]));
    assert_eq!(gate["line"], index.unwrap() + 1);
    assert!(text(&gate["file"]).ends_with(code));
}

#[test]
fn in_tsx() {
    no_edit_is_lost(tsx_desk(&[]));
}

#[test]
#[ignore = "needs Node"]
fn in_tsx_on_node() {
    no_edit_is_lost(tsx_desk(&["--node"]));
}

#[test]
fn in_stof() {
    no_edit_is_lost(stof_desk());
}

#[test]
#[ignore = "needs Ruby"]
fn in_ruby() {
    let members = "# A remark.\n\nstate :vip, false\nstate(:perk) { 'the lounge' }\n\
                   tool doc: 'Upgrades.', when: -> { vip }\ndef upgrade\n  'Upgraded.'\nend";
    let branch = "<% if vip %>Offer two drinks in <%= perk %>.<% end %>\n";
    no_edit_is_lost(Desk {
        project: Project::ruby(members, &format!("Offer two times.\n{branch}")),
        code: "desk/agent.rb",
        view: "desk/views/desk.erb",
        branch,
        comment: "# A remark.",
        gate: ["{ vip }", "{ !vip }"],
        flags: &[],
    });
}

#[test]
#[ignore = "needs Python with pinecall"]
fn in_python() {
    let members = "vip: bool = False\n# A remark.\n@property\ndef perk(self): return 'the lounge'\n\
                   @tool(when=lambda self: self.vip)\ndef upgrade(self):\n    'Upgrades.'\n    return 'Upgraded.'";
    let branch = "{% if vip %}Offer two drinks in {{ perk }}.{% endif %}\n";
    no_edit_is_lost(Desk {
        project: Project::python(members, &format!("Offer two times.\n{branch}")),
        code: "desk/agent.py",
        view: "desk/views/desk.jinja",
        branch,
        comment: "# A remark.",
        gate: [": self.vip", ": not self.vip"],
        flags: &[],
    });
}

#[test]
fn every_format_has_the_edit() {
    let project = commit(tsx_desk(&[]).project);
    edit(&project, "desk/agent.tsx", "two drinks", "no drinks");
    for (format, words) in [
        ("text", ["agent.tsx:14", "[-two-] drinks", "{+no+} drinks"]),
        ("markdown", ["agent.tsx:14", "<del>two<", "<ins>no<"]),
        ("github", ["line=14", "two drinks", "no drinks"]),
    ] {
        project
            .run(&["diff", "--format", format, "--max-increase", "0"])
            .exits(0)
            .prints(&["1 edit that no call shows"])
            .prints(&words);
    }
}

#[test]
fn a_constant_that_shows_is_said_once_and_one_that_does_not_is_said_too() {
    let agent = tsx(
        "import { SHOWN, HIDDEN, PAGE } from './texts'; import keys from './keys.json';",
        "vip = false; render() { return this.vip ? HIDDEN + PAGE + keys.key : SHOWN; }",
    );
    let texts = "export const SHOWN = 'Wait two days.';\n\nexport const KEPT = 1;\n\
                 export const HIDDEN = 'Wait two hours.';\nexport const PAGE = `\n// Rules\n`;";
    let project = commit(Project::with(&[
        ("agent.tsx", &agent),
        ("texts.ts", texts),
        ("keys.json", r#"{"key": "first-secret"}"#),
    ]));
    let printed = || project.run(&["diff"]).exits(0).stdout.clone();
    edit(&project, "texts.ts", "two days", "three days");
    assert_has(&printed(), &[": 1 change\n"]);
    edit(&project, "texts.ts", "two hours", "three hours");
    assert_has(&printed(), &["{+three+} hours"]);
    edit(&project, "texts.ts", "// Rules", "// Laws");
    assert_has(&printed(), &["Laws"]);
    edit(&project, "keys.json", "first", "second");
    assert_has(&printed(), &["keys.json:1", "this data file has changed"]);
    assert!(!printed().contains("secret"));
}

#[test]
fn the_wording_of_a_channel_that_no_call_takes_is_an_edit() {
    let project = Project::tsx("");
    project.write("cutline.toml", "[wording]\nwhatsapp = 'No lists.'\n");
    let project = commit(project);
    edit(&project, "cutline.toml", "lists", "tables");
    project.run(&["diff"]).prints(&["cutline.toml:2", "tables"]);
}

#[test]
fn a_gate_that_moves_both_ways_is_one_change() {
    let project = tsx_desk(&[]).project;
    let call = json!({"steps": [{"set": {"vip": true}}]});
    project.write("desk/calls/a.json", call.to_string());
    let project = commit(project);
    edit(&project, "desk/agent.tsx", "=> state.vip", "=> !state.vip");
    assert_eq!(
        changes(&agents(&project, &[])[0]),
        ["tools: upgrade is open in a step 1 => upgrade is open in a step 0"]
    );
}

#[test]
#[ignore = "needs Ruby"]
fn a_file_that_only_an_untaken_branch_reads_is_compared() {
    let members = "tool doc: 'Reads.'\ndef rules = File.read(File.join(__dir__, 'rules.txt'))";
    let project = Project::ruby(members, "Hello.");
    project.write("desk/rules.txt", "No dogs.");
    project.write("desk/notes.txt", "Buy milk.");
    let project = commit(project);
    project.write("desk/notes.txt", "Buy tea.");
    project.run(&["diff"]).prints(&["no change to the prompt"]);
    project.write("desk/rules.txt", "No cats.");
    project.run(&["diff"]).prints(&["rules.txt:1", "cats"]);
}

#[test]
#[ignore = "needs Ruby"]
fn an_edited_tool_that_ran_on_one_side_fails_the_limit() {
    let project = Project::ruby("tool doc: 'Books.'\ndef book\n  'Booked.'\nend", "Hello.");
    project.write("desk/calls/a.json", r#"{"steps": [{"tool": "book"}]}"#);
    let project = commit(project);
    let gate = ["diff", "--max-increase", "5"];
    project.run(&gate).exits(0);
    edit(&project, "desk/agent.rb", "'Booked.'", "'Booked.' * 2000");
    project
        .run(&gate)
        .exits(1)
        .prints(&["* 2000", "`book` has been edited"]);
}
