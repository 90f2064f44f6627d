//! Values stay within a field's declared type.

use serde_json::json;

use super::{call_for, lines, problems};
use crate::support::{NONE, Project, tsx};

#[test]
fn typescript_types_are_followed_through_imports() {
    let members = "order: Order | null = null; size: Size = 'small'; opened = new Date(0); level: Level = 0;
        render() { return <>
          {this.order && <p>{this.order.id.toUpperCase()} has {this.order.lines.length} lines, {this.opened.getFullYear()}.</p>}
          {this.order?.kind === 'gift' && <p>{`For ${this.order.to}.`}</p>}
          {(this.size as string) === 'huge' && <p>No such size.</p>}
          {this.size !== 'small' && this.level === 5 && <p>{PRICES[this.size].toFixed(2)}</p>}
        </>; }";
    let imports = "import type { Order, Level } from './types'; const PRICES = { small: 1, large: 2 }; type Size = keyof typeof PRICES;";
    let project = Project::with(&[
        ("agent.tsx", &tsx(imports, members)),
        (
            "types/index.ts",
            "export * from './order'; export enum Level { Low, High = 5 }",
        ),
        (
            "types/order.ts",
            "interface Base { id: string; lines: Array<{ count: number }>; parent?: Order }
             export interface Order extends Base { kind: 'own' | 'gift'; to?: string }",
        ),
    ]);
    let explored = project.explore(&["--tries", "600"]);
    assert_eq!(lines(&explored["unreached"]), [6]);
    assert_eq!(
        call_for(&explored, 7)["steps"],
        json!([{"set": {"size": "large", "level": 5}}])
    );
    // Only the member that the type lets be absent is ever missing.
    assert_eq!(problems(&explored), ["warning bad-text 5"]);
}

#[test]
#[ignore = "needs Python with pinecall"]
fn python_values_are_built_as_their_annotations_only_in_a_typed_step() {
    let agent = "import dataclasses, datetime, enum\nfrom pinecall import Agent\n\
        class Size(enum.Enum):\n    BIG = 'big'\n\
        @dataclasses.dataclass\nclass Stay:\n    arrival: datetime.date\n    size: Size\n\
        class Desk(Agent):\n    '''You run a desk.'''\n    stay: 'Stay | None' = None\n    count: int = 0\n";
    let view = "{% if stay %}{{ stay.arrival.strftime('%A') }} {{ stay.size.name }}{% endif %}\n{% if count %}Some.{% endif %}";
    let project = Project::with(&[("desk/agent.py", agent), ("desk/views/desk.jinja", view)]);
    let explored = project.explore(&[]);
    let set = json!({"stay": {"arrival": "2026-01-06", "size": "big"}});
    assert_eq!(
        call_for(&explored, 1)["steps"],
        json!([{"set": set, "typed": true}])
    );
    assert_eq!(
        call_for(&explored, 2)["steps"],
        json!([{"set": {"count": 2}}])
    );
    assert_eq!(problems(&explored), NONE);

    let played = project.play(json!([{"set": set, "typed": true}, {"set": set}]));
    assert_eq!(played.steps()[1]["texts"]["view"], "Tuesday BIG");
    let played = project.play(json!([{"set": set}]));
    assert_eq!(played.problems(), ["1 error render-failed desk.jinja:1"]);
}

#[test]
#[ignore = "needs Ruby"]
fn ruby_shapes_and_symbols_come_from_the_code_and_a_wrong_guess_is_no_warning() {
    let members =
        "state :outcome\nstate :jobs, []\nstate(:total) { jobs.sum { |job| job[:labour] } }";
    let view =
        "<% if outcome == :booked %>Booked.<% end %>\n<% if total > 500 %>Offer terms.<% end %>";
    let explored = Project::ruby(members, view).explore(&[]);
    assert_eq!(
        call_for(&explored, 1)["steps"],
        json!([{"set": {"outcome": "booked"}, "typed": true}])
    );
    assert_eq!(
        call_for(&explored, 2)["steps"],
        json!([{"set": {"jobs": [{"labour": 501}]}}])
    );
    assert_eq!(problems(&explored), NONE);
}

#[test]
fn a_member_is_not_taken_for_a_list_because_a_variable_collects_it() {
    let members = "rounds = [];
        render() { const hours = this.rounds.map((round) => round.hours);
          return this.rounds.length > 0 && <p>Offer {hours.join(' or ')}.</p>; }";
    assert_eq!(
        call_for(&Project::tsx(members).explore(&[]), 4)["steps"],
        json!([{"set": {"rounds": [{"hours": "9 to 12"}]}}])
    );
}
