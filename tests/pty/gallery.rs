//! `X`, the gallery of views.

use crate::terminal::Folder;

const DOWN: &str = "\x1b[B";

fn agent(last_words: &str) -> String {
    format!(
        "import {{ Agent }} from '@pinecall/agents';
/** A desk. */
export default class Desk extends Agent {{
  rings = 0; pet: {{ name: string }} | null = null;
  render() {{ return <>
    <p>Rung {{this.rings}} times.</p>
    {{this.rings > 6 && <p>Fetch {{this.pet!.name}}.</p>}}
    {{this.rings > 2 && this.rings < 1 && <p>{last_words}</p>}}
  </>; }}
}}
"
    )
}

#[test]
fn it_lists_each_line_beside_its_view_and_enter_adds_the_steps() {
    let folder = Folder::with(&[
        ("desk/agent.tsx", &agent("Never.")),
        ("desk/calls/call.json", "{}"),
    ]);
    let mut terminal = folder.open(&["desk"]);
    terminal
        .shows("Rung 0 times.")
        .press("X")
        .shows("2 of 3 lines · done, 1 warning");
    terminal.press(DOWN).shows("Fetch Ana Ruiz.");
    terminal
        .press(DOWN)
        .shows("The search did not reach this line.");
    terminal.press(DOWN).shows("this state was set");

    folder.save("desk/agent.tsx", &agent("Still not."));
    terminal.shows("Still not.").shows("2 of 3 lines · done");
    terminal
        .press(&"\x1b[A".repeat(4))
        .press(DOWN)
        .shows("Fetch Ana Ruiz.");
    terminal
        .press("\r")
        .loses("Explore")
        .shows("Rung 7 times.")
        .press("w")
        .shows("Saved");
    let saved = folder.read("desk/calls/call.json");
    assert!(
        saved.contains(r#"{"set": {"rings": 7, "pet": {"name": "Ana Ruiz"}}}"#),
        "{saved}"
    );
}
