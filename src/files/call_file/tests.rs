//! A call that is saved and loaded is the same call.

use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use super::CallFile;
use crate::base::Object;
use crate::files::save::OutputFile;
use crate::script::{
    Action, BlockName, Channel, Chunk, Expect, Medium, Opening, Script, Step, ToolCall,
};

struct Random(Rng);

impl Random {
    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.0.bool().then(|| make(self))
    }

    fn some<T, All: FromIterator<T>>(&mut self, make: impl Fn(&mut Self) -> T) -> All {
        (0..self.0.usize(0..4)).map(|_| make(self)).collect()
    }

    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.0.usize(..from.len())]
    }

    fn text(&mut self) -> String {
        self.some(|random| {
            random.pick(&[
                "a", " ", "\"", "\\", "\r\n", "\u{0}", "e\u{301}", "予", "👍", "null", "expect",
            ])
        })
    }

    /// Names lose the spaces around them when they are read.
    fn name(&mut self) -> String {
        self.text().trim().to_owned()
    }

    fn value(&mut self) -> Value {
        match self.0.u8(0..9) {
            0 => Value::Null,
            1 => json!(self.0.bool()),
            2 => json!(self.0.i64(..)),
            3 => json!(self.0.f64() * 1e-7),
            4 => self.some(Self::value),
            5 => self.object().into(),
            _ => self.text().into(),
        }
    }

    /// `null` for an optional key says that the key is absent.
    fn present(&mut self) -> Option<Value> {
        Some(self.value()).filter(|value| !value.is_null())
    }

    fn object(&mut self) -> Object {
        self.some(|random| (random.text(), random.value()))
    }

    fn channel(&mut self) -> Channel {
        self.pick(&Channel::EVERY).0
    }

    fn medium(&mut self) -> Option<Medium> {
        self.pick(&[None, Some(Medium::Voice), Some(Medium::Text)])
    }

    fn expect(&mut self) -> Expect {
        Expect {
            replies: Default::default(),
            refused: false,
            resent: self.maybe(|random| random.some(|random| random.pick(&BlockName::ALL))),
            open_tools: self.maybe(|random| random.some(Self::name)),
            view_has: self.some(Self::text),
            view_lacks: self.some(Self::text),
            state: self.object(),
            min_read_share: self.maybe(|random| random.0.f64()),
        }
    }

    fn action(&mut self) -> Action {
        let chunk = |random: &mut Self| Chunk {
            path: random.text(),
            heading: random.text(),
            text: random.text(),
        };
        match self.0.u8(0..13) {
            0 => Action::Caller {
                caller: self.text(),
            },
            1 => Action::Agent { agent: self.text() },
            2 => Action::Recall {
                recall: self.some(Self::text),
            },
            3 => Action::Search {
                search: self.some(chunk),
            },
            4 => Action::Channel {
                channel: self.channel(),
                medium: self.medium(),
            },
            5 => Action::Claim { claim: self.text() },
            6 => Action::Event {
                event: self.name(),
                data: self.present(),
            },
            7 => Action::Set { set: self.object() },
            8 => Action::Collapse {
                collapse: self.text(),
            },
            9 => Action::Wait {
                wait: self.0.u16(..).into(),
            },
            10 => Action::Hangup { hangup: true },
            _ => Action::Tool(ToolCall {
                broken_args: None,
                name: self.name(),
                args: self.object(),
                result: self.maybe(Self::value),
                set: self.maybe(Self::object),
                recorded_result: self.maybe(Self::value).map(Into::into),
                recorded_error: self.0.bool(),
                run: self.0.bool(),
            }),
        }
    }

    fn step(&mut self) -> Step {
        Step {
            same_reply: false,
            typed: false,
            http: Default::default(),
            note: self.maybe(Self::text),
            expect: self.maybe(Self::expect).map(Box::new),
            ..self.action().into()
        }
    }

    fn script(&mut self) -> Script {
        let opening = Opening {
            http: Default::default(),
            schema: self.maybe(Self::text),
            note: self.maybe(Self::text),
            channel: self.maybe(Self::channel),
            medium: self.medium(),
            from: self.maybe(Self::text),
            today: self
                .maybe(|random| jiff::civil::date(random.0.i16(1..9999), random.0.i8(1..=12), 28)),
            made_up: self.0.bool(),
            imported: self.0.bool(),
            resumed: self.0.bool(),
            contact: self.present(),
            metadata: self.present(),
            shared: self.present(),
            state: self.object(),
            expect: self.maybe(Self::expect),
        };
        Script {
            opening,
            steps: self.some(Self::step),
            ..Script::default()
        }
    }
}

#[test]
fn a_random_call_saved_and_loaded_is_the_same_call() {
    for seed in 0..2000 {
        let script = Random(Rng::with_seed(seed)).script();
        let saved = script.to_json();
        let loaded = CallFile::parse(Path::new("call.json"), saved.clone()).map(|file| file.cases);
        assert_eq!(loaded, Ok(vec![script]), "seed {seed}: {saved}");
    }
}

#[test]
fn a_saved_step_takes_one_line_unless_it_is_long_and_has_several_keys() {
    let long = "word ".repeat(25);
    let tidy = format!(
        r#"{{
  "version": 1,
  "channel": "web",
  "steps": [
    {{"tool": "book", "args": {{"day": "Monday", "seats": [1, 2]}}}},
    {{"caller": "{long}"}},
    {{
      "caller": "{long}",
      "expect": {{"resent": []}}
    }}
  ]
}}
"#
    );
    let untidy = tidy.replace("\n", "").replace(": ", ":");
    assert_eq!(
        CallFile::parse(Path::new("call.json"), untidy)
            .unwrap()
            .cases[0]
            .to_json(),
        tidy
    );
}

const BY_HAND: &str = "\u{feff}{\r
\t\"steps\": [\r
\t\t{\"note\": \"first\", \"caller\": \"Ren\\u00e9e here\"},\r
\t\t{ \"tool\":\"pay\", \"args\": {\"sum\": 7.10, \"ref\": 123456789012345678901234, \"e\": 2E3} },\r
\t\t{\"channel\": \"WEB\"}\r
\t],\r
\t\"channel\": \"Phone\", \"state\": {\"b\": 0.50, \"a\": 1}\r
}";

/// The file's text once this change has been made to its call and saved.
fn saved_after(text: impl AsRef<[u8]>, change: impl FnOnce(&mut Script)) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut script = CallFile::case(file.path(), 0).unwrap();
    change(&mut script);
    super::save(&mut OutputFile::replacing(file.path()).unwrap(), &script).unwrap();
    assert_eq!(CallFile::case(file.path(), 0).unwrap(), script);
    std::fs::read_to_string(&file).unwrap()
}

#[test]
fn saving_changes_only_the_bytes_of_what_changed() {
    let turn = || {
        Step::from(Action::Caller {
            caller: "Bye".into(),
        })
    };
    let last = "\t\t{\"channel\": \"WEB\"}";
    assert_eq!(saved_after(BY_HAND, |_| {}), BY_HAND);
    assert_eq!(
        saved_after(BY_HAND, |script| script.steps.push(turn())),
        BY_HAND.replace(last, &format!("{last},\r\n\t\t{{\"caller\": \"Bye\"}}"))
    );
    assert_eq!(
        saved_after(BY_HAND, |script| drop(script.steps.pop())),
        BY_HAND.replace(&format!(",\r\n{last}"), "")
    );
    assert_eq!(
        saved_after(BY_HAND, |script| script.steps[0].note = Some("new".into())),
        BY_HAND.replace("first", "new")
    );
    assert_eq!(
        saved_after(BY_HAND, |script| script.opening.state["a"] = json!(2)),
        BY_HAND.replace("\"a\": 1", "\"a\": 2")
    );

    let mut lines: Vec<_> = BY_HAND.split_inclusive('\n').collect();
    lines.swap(2, 3);
    assert_eq!(
        saved_after(BY_HAND, |script| script.steps.swap(0, 1)),
        lines.concat()
    );
}

#[test]
fn any_call_can_be_edited_into_any_other() {
    let read = |text: String| {
        CallFile::parse(Path::new("call.json"), text)
            .unwrap()
            .cases
            .remove(0)
    };
    for seed in 0..500 {
        let mut random = Random(Rng::with_seed(seed));
        let (old, mut new) = (random.script(), random.script());
        new.steps.extend(old.steps.iter().cloned());
        random.0.shuffle(&mut new.steps);
        let edited = super::edit::edited(&old.to_json(), &old, &new).unwrap();
        assert_eq!(read(edited), new, "seed {seed}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_never_written_over() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in [
        &b"{\"note\": \"caf\xe9\"}"[..],
        b"{\"steps\": [",
        b"{\"input\": [\"a golden\"]}",
    ] {
        std::fs::write(&file, bytes).unwrap();
        assert!(
            super::save(
                &mut OutputFile::replacing(file.path()).unwrap(),
                &Script::default()
            )
            .is_err()
        );
        assert_eq!(std::fs::read(&file).unwrap(), bytes);
    }
}
