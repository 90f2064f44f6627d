//! Timelines to test with, which have no agent behind them.

use std::sync::Arc;

use fastrand::Rng;
use serde_json::json;

use crate::billing::tests::page;
use crate::script::{BlockName, Kind};
use crate::timeline::{Description, Frame, ModelTurn, Text, Timeline, Tool, ToolUse, Turn};

const TOOLS: [&str; 3] = ["findLoan", "renewLoan", "payFine"];

pub fn identity(channel: &str) -> String {
    format!(
        "You work at the desk of a library.\n\n<channel>\nThis is a {channel} conversation.\n</channel>"
    )
}

/// A timeline built step by step, with no agent behind it.
pub struct Call(pub Timeline);

impl Call {
    pub fn open(shelves: usize) -> Call {
        let tool = |name: &str| Tool {
            name: name.to_owned(),
            description: format!("Does the work of {name}."),
            schema: json!({ "type": "object", "properties": { "card": { "type": "string" } }, "required": ["card"] }),
            ..Tool::default()
        };
        let agent = Description {
            tools: TOOLS.map(tool).into(),
            ..Description::default()
        };
        let lines: String = agent
            .tools
            .iter()
            .map(|tool| format!("- {}: {}\n", tool.name, tool.description))
            .collect();
        Call(Timeline {
            agent: Arc::new(agent),
            frames: imbl::Vector::unit(Frame::default()),
            ..Timeline::default()
        })
        .with(BlockName::Identity, &identity("spoken"))
        .with(BlockName::Knowledge, &page(shelves))
        .with(BlockName::Tools, &format!("<tools>\n{lines}</tools>"))
        .with(BlockName::View, "Ask for the reader's card.")
        .opening(1)
    }

    pub fn last(&mut self) -> &mut Frame {
        self.0.frames.back_mut().unwrap()
    }

    /// Changes a block of the newest step.
    pub fn with(mut self, name: BlockName, text: &str) -> Call {
        self.last().blocks[name] = Arc::new(Text::plain(text));
        self
    }

    /// Leaves this many tools open at the newest step.
    pub fn opening(mut self, tools: usize) -> Call {
        self.last().open_tools = TOOLS[..tools]
            .iter()
            .map(|name| (*name).to_owned())
            .collect();
        self
    }

    pub fn step(mut self, kind: Kind, turn: Option<Turn>) -> Call {
        let mut frame = Frame {
            kind,
            added: Vec::new(),
            skipped: false,
            same_reply: false,
            ..self.last().clone()
        };
        if let Some(turn) = turn {
            frame.added = turn.items();
            frame.history.push(turn);
        }
        self.0.frames.push_back(frame);
        self
    }

    pub fn caller(self, text: &str) -> Call {
        self.step(Kind::Caller, Some(Turn::Caller(text.to_owned())))
    }

    pub fn agent(self, text: &str) -> Call {
        let reply = ModelTurn {
            words: Some(text.to_owned()),
            ..ModelTurn::default()
        };
        self.step(Kind::Agent, Some(Turn::Model(reply)))
    }

    pub fn turn(self) -> Call {
        self.caller("May I keep the atlas for longer?")
            .agent("Yes, for two more weeks.")
    }

    /// A tool's step, or a recall or a search if it is named so.
    pub fn tool(self, name: &str, result: &str) -> Call {
        let tool_use = ToolUse {
            id: format!("call_{}", self.0.frames.len()),
            name: name.to_owned(),
            args: json!({ "card": "L-204" }).as_object().unwrap().clone(),
            result: result.to_owned(),
            is_error: result.starts_with("No"),
        };
        if matches!(name, "recall" | "search") {
            return self.step(Kind::Recall, Some(Turn::Lookup(tool_use)));
        }
        let reply = ModelTurn {
            calls: vec![tool_use],
            ..ModelTurn::default()
        };
        self.step(Kind::Tool, Some(Turn::Model(reply)))
    }

    /// More words or another call in the model's last reply, or a new reply if the last step is none.
    pub fn same_reply(self, words: Option<&str>, tool: Option<&str>) -> Call {
        let joins = matches!(self.0.last().kind, Kind::Agent | Kind::Tool);
        let history = self.0.last().history.clone();
        let mut call = match tool {
            Some(name) => self.tool(name, "Done."),
            None => self.agent(words.unwrap_or_default()),
        };
        let frame = call.last();
        let newest = frame.history.turns().next_back().cloned();
        if let Some(Turn::Model(more)) = newest.filter(|_| joins) {
            frame.same_reply = true;
            frame.history = history;
            frame.history.extend_reply(more);
        }
        call
    }

    pub fn collapse(self) -> Call {
        let summary = Turn::summary(self.0.frames.len(), "The reader renewed an atlas.");
        self.step(Kind::Collapse, Some(summary))
    }

    pub fn wait(self, seconds: f64) -> Call {
        let mut call = self.step(Kind::Wait, None);
        call.last().elapsed += seconds;
        call
    }
}

pub fn random_call(random: &mut Rng) -> Call {
    let mut call = Call::open([0, 25, 130][random.usize(..3)]);
    for _ in 0..random.usize(1..25) {
        let words = [
            "",
            " ",
            "Yes.",
            "No such loan.",
            "Où est l'atlas ?\n\nAu premier.",
            &page(9),
        ][random.usize(..6)]
        .to_owned();
        call = match random.u8(..16) {
            0..3 => call.caller(&words),
            3..6 => call.agent(&words),
            6 => call.tool("findLoan", &words),
            7 => call.tool("not a tool?", &words),
            8 => call.tool(["recall", "search"][random.usize(..2)], &words),
            9 => call.collapse(),
            10 => call.wait([10.0, 280.0, 2000.0][random.usize(..3)]),
            11 => call.wait(0.0).with(
                BlockName::Identity,
                &identity(["spoken", "written"][random.usize(..2)]),
            ),
            13 => call.same_reply(Some(&words), None),
            14 => call.same_reply(None, Some("renewLoan")),
            12 => call.wait(0.0).opening(random.usize(..=3)),
            _ => call.wait(0.0).with(BlockName::View, &words),
        };
    }
    call
}
